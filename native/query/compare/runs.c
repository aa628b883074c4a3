/* Opens the runs of a comparison, and refuses those that do not measure the same thing. */
#include "query/compare/runs.h"

#include "base/text.h"
#include "query/cells.h"
#include "source/recording.h"

const char *pl_run_name(struct pl_runs *runs, const struct pl_compared_run *run)
{
    bool is_before = run->side == PL_BEFORE;
    const char *alone = is_before ? "the base run" : "the new run";
    if ((is_before ? runs->comparison.before_count : runs->comparison.after_count) == 1)
        return alone;
    uint32_t number = (uint32_t)(run - runs->items) + 1;
    const char *name = pl_arena_format(&runs->arena, "%s run %u", is_before ? "base" : "new",
                                       is_before ? number : number - runs->comparison.before_count);
    return name ? name : alone;
}

/* Drops the modifiers that only ask for precision: "cycles:ppu" becomes "cycles:u". */
static const char *plain_event(struct pl_arena *arena, const char *name)
{
    char *plain = pl_arena_string(arena, name);
    char *colon = plain ? strrchr(plain, ':') : NULL;
    if (!colon || colon[1 + strspn(colon + 1, "ukhpPHG")])
        return name;
    char *end = colon + 1;
    for (const char *next = end; *next; next++) {
        if (*next != 'p' && *next != 'P')
            *end++ = *next;
    }
    *(end == colon + 1 ? colon : end) = '\0';
    return plain;
}

static bool are_alike(struct pl_runs *runs, const struct pl_report_source *left,
                      const struct pl_report_source *right)
{
    if (left->kind != right->kind || !pl_equals(left->unit, right->unit))
        return false;
    return left->kind == PL_DATA_SOURCE_TIMER || left->kind == PL_DATA_SOURCE_OFF_CPU ||
           pl_equals(plain_event(&runs->arena, left->name), plain_event(&runs->arena, right->name));
}

static bool names_source(const struct pl_compared_run *run)
{
    return run->request.selection.source && *run->request.selection.source;
}

/* A run whose selection names no data source takes the one that is like the leader's. */
static struct pl_error *follow_source(struct pl_runs *runs, const struct pl_compared_run *leader,
                                      struct pl_compared_run *run)
{
    const struct pl_model *model = run->request.model;
    const struct pl_report_source *wanted = pl_run_source(leader);
    for (uint32_t source = 0; !names_source(run) && source < model->sources.count; source++) {
        if (!are_alike(runs, wanted, pl_run_source(run)) &&
            are_alike(runs, wanted, &model->sources.items[source]))
            run->request.source = source;
    }
    bool is_alike = are_alike(runs, wanted, pl_run_source(run));
    if (is_alike && !names_source(run)) {
        run->request.measure = leader->request.measure;
        run->request.selection.source = leader->request.measure != PL_NONE
                                            ? leader->request.selection.source
                                            : pl_run_source(run)->name;
    }
    if (is_alike && run->request.measure == leader->request.measure)
        return NULL;
    return pl_error_advise(
        pl_error_create(PL_ERROR_UNSUPPORTED, "%s sampled %s and %s %s, which cannot be compared",
                        pl_run_name(runs, leader), pl_request_source_name(&leader->request),
                        pl_run_name(runs, run), pl_request_source_name(&run->request)),
        "choose a data source that all runs have, or record them with the same events");
}

/* A timer that samples a whole system may sample its idle cores too. */
static struct pl_error *leave_out_idle(struct pl_request *request)
{
    const struct pl_model *model = request->model;
    if (request->selection.tid_count ||
        model->sources.items[request->source].kind != PL_DATA_SOURCE_TIMER)
        return NULL;
    uint32_t *tids;
    uint32_t count = 0;
    PL_TRY_ARRAY(&request->arena, tids, model->threads.count);
    for (size_t index = 0; index < model->threads.count; index++) {
        if (model->threads.items[index].tid)
            tids[count++] = model->threads.items[index].tid;
    }
    if (count < model->threads.count) {
        tids[count] = PL_NONE; /* so that the list is never empty */
        request->selection.tids = tids;
        request->selection.tid_count = count + 1;
    }
    return NULL;
}

static struct pl_error *no_samples(struct pl_runs *runs, const struct pl_compared_run *run)
{
    return pl_error_advise(
        pl_error_create(PL_ERROR_NOT_FOUND, "%s has no samples in its selection",
                        pl_run_name(runs, run)),
        "widen its selection, or record it for longer while the program is busy");
}

static struct pl_error *measure(struct pl_runs *runs, struct pl_compared_run *run)
{
    const struct pl_profile *profile;
    PL_TRY(leave_out_idle(&run->request));
    PL_TRY(pl_profile_get(&run->request, run->request.source, &profile));
    run->whole = profile->whole;
    /* An event that no longer happens is a result. A timer without samples is a failed run. */
    if (!run->whole.cost.samples && pl_run_source(run)->kind == PL_DATA_SOURCE_TIMER)
        return no_samples(runs, run);
    double amount = pl_run_amount(runs, run, run->whole.cost);
    struct pl_estimate *total = &runs->totals[run->side];
    total->sum += amount;
    total->squares += amount * amount;
    total->runs++;
    if (amount > 0)
        total->grain += amount * amount / run->whole.effective_samples;
    return NULL;
}

/* Until now a grain is the sum of the samples' squared weights. */
static struct pl_error *settle_grains(struct pl_runs *runs)
{
    struct pl_estimate *before = &runs->totals[PL_BEFORE];
    struct pl_estimate *after = &runs->totals[PL_AFTER];
    if (before->sum == 0 && after->sum == 0)
        return no_samples(runs, &runs->items[0]);
    double common = (before->grain + after->grain) / (before->sum + after->sum);
    for (struct pl_estimate *total = before; total <= after; total++)
        total->grain = (total->sum > 0 ? total->grain / total->sum : common) / total->runs;
    return NULL;
}

static struct pl_error *check_comparison(const struct pl_comparison *comparison)
{
    PL_TRY(pl_flags_check(comparison->flags, PL_COMPARE_BY_SHARE));
    if (!comparison->before_count || !comparison->after_count || !comparison->before ||
        !comparison->after || comparison->before_count > PL_MAX_RUNS ||
        comparison->after_count > PL_MAX_RUNS)
        return pl_error_create(PL_ERROR_ARGUMENT, "each side of a comparison takes 1 to %u runs",
                               PL_MAX_RUNS);
    if (!(comparison->limit_percent >= 0))
        return pl_error_create(PL_ERROR_ARGUMENT, "the limit of a comparison cannot be negative");
    return NULL;
}

static struct pl_error *open_run(struct pl_runs *runs, enum pl_side side, uint32_t index,
                                 struct pl_cancel *cancel)
{
    struct pl_run given;
    PL_TRY(
        pl_options_copy_item(side == PL_BEFORE ? runs->comparison.before : runs->comparison.after,
                             index, &given, sizeof given));
    PL_TRY(pl_flags_check(given.reserved, 0));
    if (!given.report)
        return pl_error_create(PL_ERROR_ARGUMENT, "a run of the comparison has no report");
    struct pl_query query = runs->query;
    query.size = sizeof query;
    query.function = 0;
    query.selection = given.selection;
    struct pl_compared_run *run = &runs->items[runs->count++];
    run->side = side;
    PL_TRY(pl_request_init(&run->request, given.report, &query, cancel));
    run->request.selection = pl_request_selection(&run->request);
    return run->request.source == PL_NONE ? no_samples(runs, run) : NULL;
}

struct pl_error *pl_runs_init(struct pl_runs *runs, const struct pl_comparison *comparison,
                              const struct pl_query *query, struct pl_cancel *cancel)
{
    *runs = (struct pl_runs){0};
    const struct pl_comparison *copy = &runs->comparison;
    PL_TRY(pl_options_copy(comparison, &runs->comparison, sizeof runs->comparison));
    PL_TRY(pl_options_copy(query, &runs->query, sizeof runs->query));
    PL_TRY(check_comparison(copy));
    PL_TRY_ARRAY(&runs->arena, runs->items, copy->before_count + copy->after_count);
    for (uint32_t index = 0; index < copy->before_count; index++)
        PL_TRY(open_run(runs, PL_BEFORE, index, cancel));
    for (uint32_t index = 0; index < copy->after_count; index++)
        PL_TRY(open_run(runs, PL_AFTER, index, cancel));

    const struct pl_compared_run *leader = runs->items;
    for (uint32_t index = 1; index < runs->count && !names_source(leader); index++) {
        if (names_source(&runs->items[index]))
            leader = &runs->items[index];
    }
    runs->is_time = pl_equals(pl_run_source(leader)->unit, "ns");
    for (uint32_t index = 0; index < runs->count; index++) {
        PL_TRY(follow_source(runs, leader, &runs->items[index]));
        PL_TRY(measure(runs, &runs->items[index]));
    }
    return settle_grains(runs);
}

void pl_runs_deinit(struct pl_runs *runs)
{
    for (uint32_t index = 0; index < runs->count; index++)
        pl_request_deinit(&runs->items[index].request);
    pl_vector_deinit(&runs->functions);
    pl_arena_deinit(&runs->arena);
}
