/* Checking a query's options, and holding what it uses. */
#include "query/request.h"

#include "base/text.h"
#include "query/spe/measures.h"

static struct pl_error *unknown_source(const struct pl_model *model, const char *name)
{
    PL_AUTO_BUFFER struct pl_buffer names = {0};
    for (size_t source = 0; source < model->sources.count; source++)
        pl_buffer_print(&names, "%s%s", source ? ", " : "", model->sources.items[source].name);
    struct pl_error *error =
        pl_error_create(PL_ERROR_NOT_FOUND, "the report has no data source \"%s\"", name);
    return names.size ? pl_error_advise(error, "choose one of: %s", pl_buffer_text(&names)) : error;
}

/* Whether `name` is the source's without the modifiers that perf adds, as in "cycles:ppp". */
static bool is_short_name(const char *name, const char *full_name)
{
    const char *colon = strrchr(full_name, ':');
    return colon && strlen(name) == (size_t)(colon - full_name) && pl_starts_with(full_name, name);
}

static struct pl_error *choose_source(const struct pl_model *model, const char *name,
                                      uint32_t *chosen)
{
    bool is_named = name && *name;
    uint32_t second_best = !is_named && model->sources.count ? 0 : PL_NONE;
    for (uint32_t index = 0; index < model->sources.count; index++) {
        const struct pl_report_source *source = &model->sources.items[index];
        if (is_named ? pl_equals(source->name, name) : source->samples > 0) {
            *chosen = index;
            return NULL;
        }
        if (is_named && second_best == PL_NONE && is_short_name(name, source->name))
            second_best = index;
    }
    if (is_named && second_best == PL_NONE)
        return unknown_source(model, name);
    *chosen = second_best;
    return NULL;
}

static struct pl_error *check_options(const struct pl_request *request)
{
    const uint32_t known_flags = PL_QUERY_NO_INLINE | PL_QUERY_BOTTOM_UP | PL_QUERY_MERGE_THREADS |
                                 PL_QUERY_HOTTEST_PATH | PL_QUERY_ALL_SOURCES | PL_QUERY_BY_CORE |
                                 PL_QUERY_NO_INSTANCES;
    const struct pl_selection *selection = &request->selection;
    const struct pl_query *query = &request->query;
    PL_TRY(pl_flags_check(query->flags, known_flags));
    if ((selection->pid_count && !selection->pids) || (selection->tid_count && !selection->tids) ||
        (selection->cpu_count && !selection->cpus) || (query->expanded_count && !query->expanded) ||
        (query->source_rule_count && !query->source_rules) ||
        (query->series_count && !query->series))
        return pl_error_create(PL_ERROR_ARGUMENT, "a list of the query has a count but no items");
    for (uint32_t index = 0; index < query->series_count; index++) {
        if (!query->series[index])
            return pl_error_create(PL_ERROR_ARGUMENT, "a series of the query is null");
    }
    if (selection->to_ns && selection->to_ns <= selection->from_ns)
        return pl_error_create(PL_ERROR_ARGUMENT, "the time range ends before it starts");
    if (query->function > request->model->functions.count)
        return pl_error_create(PL_ERROR_ARGUMENT, "the report has no function %u", query->function);
    return NULL;
}

static struct pl_error *copy_source_rules(struct pl_request *request)
{
    struct pl_query *query = &request->query;
    struct pl_source_rule *rules;
    if (!query->source_rule_count)
        return NULL;
    PL_TRY_ARRAY(&request->arena, rules, query->source_rule_count);
    for (size_t index = 0; index < query->source_rule_count; index++) {
        PL_TRY(pl_options_copy_item(query->source_rules, index, &rules[index], sizeof *rules));
        PL_TRY(pl_flags_check(rules[index].reserved, 0));
        rules[index].size = sizeof *rules;
    }
    query->source_rules = rules;
    return NULL;
}

struct pl_error *pl_request_init(struct pl_request *request, struct pl_report *report,
                                 const struct pl_query *query, struct pl_cancel *cancel)
{
    *request =
        (struct pl_request){.report = report, .model = &report->reader->model, .cancel = cancel};
    PL_TRY(pl_options_copy(query, &request->query, sizeof request->query));
    PL_TRY(
        pl_options_copy(request->query.selection, &request->selection, sizeof request->selection));
    PL_TRY(check_options(request));
    PL_TRY(copy_source_rules(request));
    request->function = request->query.function ? request->query.function - 1 : PL_NONE;
    request->shows_inlines = !pl_request_has(request, PL_QUERY_NO_INLINE);
    if (request->query.filter && !*request->query.filter)
        request->query.filter = NULL;
    if (request->query.file && !*request->query.file)
        request->query.file = NULL;
    const char *source = request->selection.source;
    request->measure = PL_NONE;
    PL_TRY(pl_measure_parse(request->model, source, &request->source, &request->measure));
    if (request->measure == PL_NONE)
        PL_TRY(choose_source(request->model, source, &request->source));
    PL_TRY(pl_ranges_select(request));
    return pl_cancel_check(cancel);
}

void pl_request_deinit(struct pl_request *request)
{
    for (size_t index = 0; index < request->held.count; index++)
        pl_cache_release(&request->report->cache, request->held.items[index]);
    pl_vector_deinit(&request->held);
    pl_arena_deinit(&request->arena);
}

bool pl_request_matches(const struct pl_request *request, const char *text)
{
    return !request->query.filter || strcasestr(text, request->query.filter);
}

struct pl_error *pl_request_need_function(const struct pl_request *request)
{
    if (request->function == PL_NONE)
        return pl_error_create(PL_ERROR_ARGUMENT, "this view needs a function");
    return NULL;
}

static void put_ids(struct pl_buffer *key, const uint32_t *ids, uint32_t count)
{
    pl_buffer_put_u32(key, count);
    for (uint32_t index = 0; index < count; index++)
        pl_buffer_put_u32(key, ids[index]);
}

struct pl_error *pl_request_derive(struct pl_request *request, enum pl_derived_kind kind,
                                   uint64_t variant, pl_cache_builder *build, void *context,
                                   const void **value)
{
    return pl_request_derive_for(request, &request->selection, kind, variant, build, context,
                                 value);
}

struct pl_error *pl_request_derive_for(struct pl_request *request,
                                       const struct pl_selection *selection,
                                       enum pl_derived_kind kind, uint64_t variant,
                                       pl_cache_builder *build, void *context, const void **value)
{
    PL_AUTO_BUFFER struct pl_buffer key = {0};
    pl_buffer_put_u32(&key, kind);
    pl_buffer_put_u64(&key, variant);
    if (kind != PL_DERIVED_FACTS) {
        pl_buffer_put_u64(&key, selection->from_ns);
        pl_buffer_put_u64(&key, selection->to_ns);
        put_ids(&key, selection->pids, selection->pid_count);
        put_ids(&key, selection->tids, selection->tid_count);
        put_ids(&key, selection->cpus, selection->cpu_count);
    }
    /* A sheet covers all its window, and is read only where the spans are. */
    if (kind != PL_DERIVED_FACTS && kind != PL_DERIVED_SHEET) {
        pl_buffer_put_string(&key, selection->span);
        pl_buffer_put_u64(&key, selection->span_min_ns);
        pl_buffer_put_u64(&key, selection->span_count);
    }
    PL_TRY_ALLOC(!key.failed);
    struct pl_cache *cache = &request->report->cache;
    struct pl_cache_entry *entry;
    PL_TRY(pl_cache_acquire(cache, pl_buffer_bytes(&key), build, context, request->cancel, &entry));
    if (!pl_vector_push(&request->held, entry)) {
        pl_cache_release(cache, entry);
        return pl_error_no_memory();
    }
    *value = pl_cache_value(entry);
    return NULL;
}
