/* Finds the spans that a selection names, and joins their times. */
#include "query/annotations/ranges.h"

#include "query/annotations/entries.h"
#include "query/annotations/pattern.h"

struct search {
    struct pl_request everything;
    const struct pl_selection *selection;
    PL_VECTOR(struct pl_range) found;
    bool has_name;
    uint64_t longest_ns;
};

static void search_deinit(struct search *search)
{
    pl_vector_deinit(&search->found);
}

static int compare_longer_first(const void *left_item, const void *right_item)
{
    const struct pl_range *left = left_item;
    const struct pl_range *right = right_item;
    int order = PL_COMPARE(right->to_ns - right->from_ns, left->to_ns - left->from_ns);
    return order ? order : PL_COMPARE(left->from_ns, right->from_ns);
}

static void keep_slowest(struct search *search)
{
    pl_vector_sort(&search->found, compare_longer_first);
    search->found.count = (size_t)PL_MIN(search->found.count, search->selection->span_count);
}

static struct pl_error *take_entry(void *context, const struct pl_entry *entry)
{
    struct search *search = context;
    const struct pl_selection *selection = search->selection;
    if (!pl_track_has_spans(&search->everything.model->tracks.items[entry->track]) ||
        !pl_pattern_matches(selection->span, entry->text))
        return NULL;
    uint64_t duration_ns = entry->end_ns - entry->start_ns;
    search->has_name = true;
    search->longest_ns = PL_MAX(search->longest_ns, duration_ns);
    if (!duration_ns || duration_ns < selection->span_min_ns)
        return NULL;
    PL_TRY_ALLOC(pl_vector_push(&search->found, (struct pl_range){entry->start_ns, entry->end_ns}));
    if (selection->span_count && search->found.count / 2 > selection->span_count)
        keep_slowest(search);
    return NULL;
}

static struct pl_error *explain_absence(const struct search *search)
{
    const char *name = search->selection->span;
    if (!search->has_name)
        return pl_error_advise(
            pl_error_create(PL_ERROR_NOT_FOUND, "no span is called \"%s\"", name),
            "the spans view lists them; * stands for any text, and # for a number");
    return pl_error_advise(
        pl_error_create(PL_ERROR_NOT_FOUND, "no span called \"%s\" lasts that long", name),
        "the longest takes %.6f s", (double)search->longest_ns / PL_NS_PER_SECOND);
}

static struct pl_error *build_ranges(void *context, struct pl_cached *cached)
{
    const struct pl_request *request = context;
    PL_CLEANUP(search_deinit)
    struct search search = {{request->report, request->model, .cancel = request->cancel},
                            .selection = &request->selection};
    PL_TRY(pl_entries_visit(&search.everything, NULL, take_entry, &search));
    if (!search.found.count)
        return explain_absence(&search);
    if (request->selection.span_count)
        keep_slowest(&search);
    pl_vector_sort_by_key(&search.found);
    struct pl_range *items = search.found.items;
    size_t count = 1;
    for (size_t index = 1; index < search.found.count; index++) {
        if (items[index].from_ns > items[count - 1].to_ns)
            items[count++] = items[index];
        else
            items[count - 1].to_ns = PL_MAX(items[count - 1].to_ns, items[index].to_ns);
    }
    struct pl_ranges *ranges = pl_arena_allocate(&cached->arena, 1, sizeof *ranges);
    struct pl_range *kept = pl_arena_allocate(&cached->arena, count, sizeof *kept);
    PL_TRY_ALLOC(ranges && kept);
    *ranges = (struct pl_ranges){memcpy(kept, items, count * sizeof *kept), count};
    cached->value = ranges;
    cached->bytes = count * sizeof *kept;
    return NULL;
}

struct pl_error *pl_ranges_select(struct pl_request *request)
{
    struct pl_selection *selection = &request->selection;
    if (selection->span && !*selection->span)
        selection->span = NULL;
    if (!selection->span && (selection->span_min_ns || selection->span_count))
        return pl_error_advise(
            pl_error_create(PL_ERROR_ARGUMENT, "a length or a number of spans needs their name"),
            "add --span; * stands for any");
    if (!selection->span)
        return NULL;
    struct pl_selection spans = {.span = selection->span,
                                 .span_min_ns = selection->span_min_ns,
                                 .span_count = selection->span_count};
    const void *value;
    PL_TRY(pl_request_derive_for(request, &spans, PL_DERIVED_RANGES, 0, build_ranges, request,
                                 &value));
    request->ranges = value;
    return NULL;
}

struct pl_range pl_selected_range(const struct pl_request *request)
{
    const struct pl_selection *selection = &request->selection;
    const struct pl_report_info *info = &request->model->info;
    uint64_t to_ns = selection->to_ns ? selection->to_ns : info->end_ns - info->start_ns;
    return (struct pl_range){selection->from_ns, PL_MAX(selection->from_ns, to_ns)};
}
