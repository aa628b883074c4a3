/* The view `findings`, and the means that its rules share. */
#include "query/findings/findings.h"

#include <math.h>

#include "base/text.h"
#include "query/timeline/wait_site.h"
#include "query/views.h"

enum {
    LONGEST_NAME = 80
};

struct pl_error *pl_findings_add(struct pl_findings *findings, struct pl_finding finding)
{
    if (finding.place && finding.place->function == PL_NONE)
        finding.place = NULL;
    if (finding.place) {
        struct pl_place *copy;
        PL_TRY_ARRAY(&findings->request->arena, copy, 0);
        *copy = *finding.place;
        finding.place = copy;
    }
    PL_TRY_ALLOC(finding.title && finding.evidence && finding.advice &&
                 pl_vector_push(&findings->found, finding));
    return NULL;
}

uint32_t pl_findings_source(const struct pl_findings *findings, uint32_t kind)
{
    const struct pl_model *model = findings->request->model;
    for (uint32_t source = 0; source < model->sources.count; source++) {
        if (model->sources.items[source].kind == kind && model->sources.items[source].samples)
            return source;
    }
    return PL_NONE;
}

static uint64_t nanoseconds(double seconds)
{
    return (uint64_t)llround(seconds * PL_NS_PER_SECOND);
}

struct pl_error *pl_findings_chart(const struct pl_findings *findings, const char *series,
                                   const struct pl_selection *selection, struct pl_table **bins)
{
    struct pl_query query = {.view = PL_VIEW_TIMELINE,
                             .selection = selection,
                             .series = &series,
                             .series_count = 1,
                             .bins = PL_FINDING_BINS};
    return pl_request_view(findings->request, query, bins);
}

struct pl_stretch pl_findings_bins(const struct pl_findings *findings, uint32_t first, uint32_t end)
{
    double width = (findings->stretch.to - findings->stretch.from) / PL_FINDING_BINS;
    return (struct pl_stretch){findings->stretch.from + first * width,
                               findings->stretch.from + end * width};
}

struct suspect {
    struct pl_cost cost;
    const struct pl_leaf *costliest;
};

static struct pl_error *blame(struct pl_request *request, const struct pl_search *search,
                              struct pl_culprit *culprit)
{
    const struct pl_model *model = request->model;
    const struct pl_profile *profile;
    struct suspect *suspects;
    PL_TRY(pl_profile_get(request, search->source, &profile));
    PL_TRY_ARRAY(&request->arena, suspects, model->functions.count);
    const struct suspect *worst = NULL;
    for (uint32_t index = 0; index < profile->leaf_count; index++) {
        PL_TRY(pl_request_poll(request, index));
        const struct pl_leaf *leaf = &profile->leaves[index];
        if (search->test && !search->test(model, leaf->stack))
            continue;
        pl_cost_add(&culprit->whole, leaf->cost);
        uint32_t function =
            pl_wait_site_of(model, leaf->stack, request->shows_inlines).place.function;
        if (function == PL_NONE)
            continue;
        struct suspect *suspect = &suspects[function];
        pl_cost_add(&suspect->cost, leaf->cost);
        if (!suspect->costliest || pl_cost_order(leaf->cost, suspect->costliest->cost) < 0)
            suspect->costliest = leaf;
        if (!worst || pl_cost_order(suspect->cost, worst->cost) < 0)
            worst = suspect;
    }
    if (worst) {
        culprit->place =
            pl_wait_site_of(model, worst->costliest->stack, request->shows_inlines).place;
        culprit->thread = worst->costliest->thread;
        culprit->cost = worst->cost;
    }
    return NULL;
}

struct pl_error *pl_findings_blame(const struct pl_findings *findings, struct pl_search search,
                                   struct pl_culprit *culprit)
{
    const struct pl_request *outer = findings->request;
    *culprit = (struct pl_culprit){pl_place_at(outer->model, PL_NONE), .thread = PL_NONE};
    if (search.source == PL_NONE)
        return NULL;
    struct pl_selection selection = pl_request_selection(outer);
    if (search.stretch.to > search.stretch.from) {
        selection.from_ns = nanoseconds(search.stretch.from);
        selection.to_ns = nanoseconds(search.stretch.to);
    }
    if (search.tid) {
        selection.tids = &search.tid;
        selection.tid_count = 1;
    }
    struct pl_query query = {.size = sizeof query,
                             .flags = outer->query.flags & PL_QUERY_NO_INLINE,
                             .selection = &selection};
    PL_AUTO_REQUEST struct pl_request request;
    PL_TRY(pl_request_init(&request, outer->report, &query, outer->cancel));
    return blame(&request, &search, culprit);
}

static const char *or_unknown(const struct pl_findings *findings, const char *text)
{
    *findings->lacks_memory |= !text;
    return text ? text : "?";
}

const char *pl_findings_function(const struct pl_findings *findings, uint32_t function)
{
    const char *name = pl_function_name(findings->request->model, function);
    size_t length = LONGEST_NAME;
    if (strlen(name) <= length)
        return name;
    while (length && ((unsigned char)name[length] & 0xc0) == 0x80) /* within a character */
        length--;
    return or_unknown(findings, PL_SENTENCE(findings, "%.*s…", (int)length, name));
}

const char *pl_findings_place(const struct pl_findings *findings, const struct pl_place *place)
{
    const char *function = pl_findings_function(findings, place->function);
    if (place->file == PL_NONE || !place->line)
        return *function ? function : "unknown code";
    return or_unknown(findings,
                      PL_SENTENCE(findings, "%s (%s:%u)", function,
                                  pl_path_name(pl_file_path(findings->request->model, place->file)),
                                  place->line));
}

const char *pl_findings_thread(const struct pl_findings *findings, const char *name, uint32_t tid)
{
    return or_unknown(findings, PL_SENTENCE(findings, "%s (%u)", *name ? name : "thread", tid));
}

/* Doubts come first, since they bear on all the rest. */
static int compare_findings(const void *left_item, const void *right_item)
{
    const struct pl_finding *left = left_item;
    const struct pl_finding *right = right_item;
    int order = pl_equals(right->kind, "untrusted") - pl_equals(left->kind, "untrusted");
    if (!order)
        order = pl_equals(right->kind, "unoptimized") - pl_equals(left->kind, "unoptimized");
    if (!order)
        order = PL_COMPARE(right->percent, left->percent);
    return order ? order : strcmp(left->title, right->title);
}

static void put_finding(struct pl_table *table, const struct pl_model *model,
                        const struct pl_finding *finding)
{
    bool has_stretch = finding->stretch.to > finding->stretch.from;
    struct pl_place place = finding->place ? *finding->place : pl_place_at(model, PL_NONE);
    pl_table_put_lasting_text(table, finding->kind);
    pl_table_put_text(table, finding->title);
    pl_table_put_text(table, finding->evidence);
    pl_table_put_text(table, finding->advice);
    pl_table_put_real(table, finding->percent);
    pl_table_put_lasting_text(table, finding->view);
    pl_table_put_real(table, has_stretch ? finding->stretch.from : NAN);
    pl_table_put_real(table, has_stretch ? finding->stretch.to : NAN);
    pl_table_put_id(table, finding->tid ? finding->tid : PL_NONE);
    pl_table_put_text(table, finding->source);
    pl_table_put_text(table, finding->series);
    pl_table_put_lasting_text(table, pl_function_name(model, place.function));
    pl_table_put_function_id(table, place.function);
    pl_table_put_lasting_text(table,
                              finding->place ? pl_function_image(model, place.function)->name : "");
    pl_table_put_line(table, model, place.file, place.line);
}

static void findings_deinit(struct pl_findings *findings)
{
    pl_vector_deinit(&findings->found);
}

struct pl_error *pl_view_findings(struct pl_request *request, struct pl_table **result)
{
    static pl_finding_rule *const rules[] = {pl_find_doubts, pl_find_hot_line,
                                             pl_find_unoptimized_code, pl_find_core_waits,
                                             pl_find_lock_waits};
    /* These need one unbroken stretch of time, which a selection of spans is not. */
    static pl_finding_rule *const rules_of_time[] = {pl_find_serial_phase, pl_find_spikes,
                                                     pl_find_frequency_drop};
    static const struct pl_column columns[] = {
        {"kind", PL_FORMAT_TEXT},    {"finding", PL_FORMAT_TEXT},    {"evidence", PL_FORMAT_TEXT},
        {"advice", PL_FORMAT_TEXT},  {"percent", PL_FORMAT_PERCENT}, {"view", PL_FORMAT_TEXT},
        {"from", PL_FORMAT_SECONDS}, {"to", PL_FORMAT_SECONDS},      {"tid", PL_FORMAT_NUMBER},
        {"source", PL_FORMAT_TEXT},  {"series", PL_FORMAT_TEXT},     PL_FUNCTION_COLUMNS,
    };
    bool lacks_memory = false;
    PL_CLEANUP(findings_deinit)
    struct pl_findings findings = {request, .stretch = pl_request_stretch(request),
                                   .lacks_memory = &lacks_memory};
    /* Bins would otherwise reach past the recording's end. */
    if (request->selection.to_ns > nanoseconds(findings.stretch.to))
        request->selection.to_ns = 0;
    PL_AUTO_TABLE struct pl_table *times = NULL;
    PL_TRY(pl_request_thread_times(request, NULL, &times));
    findings.thread_times = times;
    for (uint32_t row = 0; times && row < pl_table_row_count(times); row++)
        findings.busy_seconds += fmax(0, pl_cell_real(times, row, "running"));
    for (size_t index = 0; index < PL_COUNT_OF(rules); index++)
        PL_TRY(rules[index](&findings));
    for (size_t index = 0; !request->ranges && index < PL_COUNT_OF(rules_of_time); index++)
        PL_TRY(rules_of_time[index](&findings));
    PL_TRY_ALLOC(!lacks_memory);
    pl_vector_sort(&findings.found, compare_findings);

    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &table));
    for (size_t index = 0; index < findings.found.count; index++)
        put_finding(table, request->model, &findings.found.items[index]);
    return pl_table_finish(&table, result);
}
