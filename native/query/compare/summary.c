/* A comparison's views `summary`, which holds the gate, and `warnings`. */
#include <math.h>

#include "base/text.h"
#include "query/cells.h"
#include "query/compare/ledger.h"
#include "query/facts.h"
#include "query/phrase.h"
#include "query/quality.h"
#include "source/recording.h"

enum {
    NOTABLE_PERCENT = 1,
    NOTABLE_KERNEL_PERCENT = 3,
};

/* The most that a run can have missed, as a share of what it should have. */
static struct pl_error *find_missed_share(struct pl_compared_run *run, double *share)
{
    struct pl_quality quality;
    PL_TRY(pl_quality_measure(&run->request, run->request.source, &quality));
    double percent =
        pl_lost_percent(&quality) + pl_throttled_percent(run->request.model, run->request.source);
    *share = percent > 0 ? fmin(percent / 100, 1) : 0;
    return NULL;
}

/* A rise counts only if it would remain with all the samples that the base runs missed. */
static struct pl_error *check_gate(struct pl_runs *runs, bool *is_regression)
{
    struct pl_estimate before = runs->totals[PL_BEFORE];
    const struct pl_estimate *after = &runs->totals[PL_AFTER];
    double kept = 1;
    for (uint32_t index = 0; index < before.runs; index++) {
        double missed;
        PL_TRY(find_missed_share(&runs->items[index], &missed));
        kept -= missed / before.runs;
    }
    *is_regression = false;
    if (!(kept > 0))
        return NULL;
    before.sum /= kept;
    before.squares /= kept * kept;
    const double rounding = 1e-12;
    double allowed =
        pl_estimate_mean(&before) * (1 + runs->comparison.limit_percent / 100 + rounding);
    *is_regression =
        pl_estimate_mean(after) > allowed && pl_noise_chance(&before, after) < PL_SIGNIFICANCE;
    return NULL;
}

static const char *subject_of(const struct pl_compared_run *run)
{
    const struct pl_report_source *source = pl_run_source(run);
    if (source->kind == PL_DATA_SOURCE_TIMER)
        return "CPU time";
    return source->kind == PL_DATA_SOURCE_OFF_CPU ? "Time off the cores"
                                                  : pl_request_source_name(&run->request);
}

static void put_sentence(struct pl_table *table, const struct pl_runs *runs, double chance,
                         double margin)
{
    const char *subject = subject_of(runs->items);
    double before = pl_estimate_mean(&runs->totals[PL_BEFORE]);
    double after = pl_estimate_mean(&runs->totals[PL_AFTER]);
    struct pl_phrase from = pl_say_amount(before, pl_runs_unit(runs));
    struct pl_phrase to = pl_say_amount(after, pl_runs_unit(runs));
    if (before == 0)
        pl_table_put_format(table, "%s went from none to %s", subject, to.text);
    else if (chance < PL_SIGNIFICANCE)
        pl_table_put_format(table, "%s %s by %.1f%% (±%.1f), from %s to %s", subject,
                            after > before ? "rose" : "fell", 100 * fabs(after - before) / before,
                            100 * margin / before, from.text, to.text);
    else
        pl_table_put_format(table, "%s went from %s to %s: %+.1f%% is within the noise of ±%.1f%%",
                            subject, from.text, to.text, 100 * (after - before) / before,
                            100 * margin / before);
}

struct pl_error *pl_compare_summary(struct pl_runs *runs, struct pl_table **result)
{
    enum pl_column_format amount = runs->is_time ? PL_FORMAT_SECONDS : PL_FORMAT_REAL;
    const struct pl_column columns[] = {
        {"source", PL_FORMAT_TEXT},
        {"unit", PL_FORMAT_TEXT},
        {"before", amount},
        {"before_runs", PL_FORMAT_COUNT},
        {"before_spread", amount},
        {"after", amount},
        {"after_runs", PL_FORMAT_COUNT},
        {"after_spread", amount},
        {"difference", amount},
        {"change_percent", PL_FORMAT_PERCENT},
        {"noise_percent", PL_FORMAT_PERCENT},
        {"p_value", PL_FORMAT_REAL},
        {"verdict", PL_FORMAT_TEXT},
        {"is_regression", PL_FORMAT_FLAG},
        {"text", PL_FORMAT_TEXT},
    };
    const struct pl_estimate *totals = runs->totals;
    bool is_regression;
    PL_TRY(check_gate(runs, &is_regression));
    double before = pl_estimate_mean(&totals[PL_BEFORE]);
    double difference = pl_estimate_mean(&totals[PL_AFTER]) - before;
    double chance = pl_noise_chance(&totals[PL_BEFORE], &totals[PL_AFTER]);
    double margin = pl_noise_margin(&totals[PL_BEFORE], &totals[PL_AFTER]);

    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &table));
    pl_table_put_text(table, pl_request_source_name(&runs->items->request));
    pl_table_put_lasting_text(table, pl_runs_unit(runs));
    for (unsigned side = 0; side < PL_SIDE_COUNT; side++) {
        pl_table_put_real(table, pl_estimate_mean(&totals[side]));
        pl_table_put_unsigned(table, totals[side].runs);
        pl_table_put_real(table, pl_estimate_spread(&totals[side]));
    }
    pl_table_put_real(table, difference);
    pl_table_put_real(table, before > 0 ? 100 * difference / before : NAN);
    pl_table_put_real(table, before > 0 ? 100 * margin / before : NAN);
    pl_table_put_real(table, chance);
    pl_table_put_lasting_text(table, pl_verdict(difference, chance));
    pl_table_put_integer(table, is_regression);
    put_sentence(table, runs, chance, margin);
    return pl_table_finish(&table, result);
}

/* Those of a run's own warnings that bend its totals, or hide a good part of its functions. */
static struct pl_error *pass_on_warnings(struct pl_runs *runs, struct pl_compared_run *run,
                                         struct pl_table *table)
{
    PL_AUTO_TABLE struct pl_table *own = NULL;
    PL_TRY(pl_request_view(&run->request, (struct pl_query){.view = PL_VIEW_WARNINGS}, &own));
    for (uint32_t row = 0; row < pl_table_row_count(own); row++) {
        const char *kind = pl_cell_text(own, row, "kind");
        double percent = pl_cell_real(own, row, "percent");
        bool bends_totals = pl_equals(kind, "lost") || pl_equals(kind, "throttled");
        if (bends_totals ? percent < NOTABLE_PERCENT
                         : !isnan(percent) && !pl_cell_integer(own, row, "is_severe"))
            continue;
        pl_table_put_text(table, kind);
        pl_table_put_format(table, "in %s, %s", pl_run_name(runs, run),
                            pl_cell_text(own, row, "text"));
        pl_table_put_text(table, pl_cell_text(own, row, "remedy"));
    }
    return NULL;
}

static struct pl_error *find_kernel_percent(struct pl_compared_run *run, double *percent)
{
    const struct pl_model *model = run->request.model;
    struct pl_quality quality;
    struct pl_cost kernel = {0};
    PL_TRY(pl_quality_measure(&run->request, run->request.source, &quality));
    for (size_t image = 0; image < model->images.count; image++) {
        if (pl_image_is_kernel(&model->images.items[image]))
            pl_cost_add(&kernel, quality.images[image].self);
    }
    *percent = pl_cost_percent(kernel, run->whole.cost);
    return NULL;
}

static struct pl_error *warn_of_unlike_runs(struct pl_runs *runs, struct pl_table *table)
{
    struct pl_compared_run *ends[] = {runs->items, pl_runs_latest(runs)};
    const struct pl_report_info *before = &ends[0]->request.model->info;
    const struct pl_report_info *after = &ends[1]->request.model->info;
    if (before->arch != after->arch || before->cpu_count != after->cpu_count) {
        pl_table_put_lasting_text(table, "other-machine");
        pl_table_put_lasting_text(table, "the runs were recorded on different kinds of machine");
        pl_table_put_lasting_text(table, "compare their shares, or record both on one machine");
    }
    double kernel[PL_COUNT_OF(ends)];
    for (size_t index = 0; index < PL_COUNT_OF(ends); index++)
        PL_TRY(find_kernel_percent(ends[index], &kernel[index]));
    if (fmin(kernel[0], kernel[1]) == 0 && fmax(kernel[0], kernel[1]) >= NOTABLE_KERNEL_PERCENT) {
        pl_table_put_lasting_text(table, "kernel");
        pl_table_put_format(table, "only %s has samples in the kernel (%.0f%%)",
                            pl_run_name(runs, ends[kernel[1] > 0]), fmax(kernel[0], kernel[1]));
        pl_table_put_lasting_text(table,
                                  "check that both were recorded with the same rights and options");
    }
    return NULL;
}

struct pl_error *pl_compare_warnings(struct pl_runs *runs, struct pl_table **result)
{
    static const struct pl_column columns[] = {
        {"kind", PL_FORMAT_TEXT}, {"text", PL_FORMAT_TEXT}, {"remedy", PL_FORMAT_TEXT}};
    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &table));
    PL_TRY(warn_of_unlike_runs(runs, table));
    for (uint32_t index = 0; index < runs->count; index++)
        PL_TRY(pass_on_warnings(runs, &runs->items[index], table));
    return pl_table_finish(&table, result);
}
