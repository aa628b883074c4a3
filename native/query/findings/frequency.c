/* The finding of a core whose clock slows down while it is busy. */
#include <math.h>

#include "base/text.h"
#include "query/findings/findings.h"

enum {
    BUSY_PERCENT = 80,
    /* A speed counts once it has been held this long, so that a brief boost sets no standard. */
    HELD_BINS = 3,
    SHORTEST_BINS = PL_FINDING_BINS / 10,
};

static const char FREQUENCY[] = "cpu.frequency";
static const double DROPPED = 0.85;

struct drop {
    int64_t cpu;
    uint32_t first;
    uint32_t end;
    uint32_t bins; /* between those, the ones that are busy and slow */
    double held;   /* the highest speed before it */
    double sum;
};

static struct drop examine_core(const struct pl_table *speeds, uint32_t first_speed,
                                const struct pl_table *loads, uint32_t first_load)
{
    struct drop drop = {.cpu = pl_cell_integer(loads, first_load, "cpu")};
    double recent[HELD_BINS] = {0};
    double held = 0;
    uint32_t busy_bins = 0;
    for (uint32_t bin = 0; bin < PL_FINDING_BINS; bin++) {
        double speed = pl_cell_real(speeds, first_speed + bin, "mean");
        if (!(pl_cell_real(loads, first_load + bin, "mean") >= BUSY_PERCENT && speed > 0)) {
            /* After a rest a governor starts low, which is no drop. */
            held = 0;
            busy_bins = 0;
            continue;
        }
        recent[busy_bins++ % HELD_BINS] = speed;
        if (busy_bins >= HELD_BINS)
            held = fmax(held, fmin(recent[0], fmin(recent[1], recent[2])));
        if (speed > DROPPED * held)
            continue;
        drop.first = drop.bins++ ? drop.first : bin;
        drop.end = bin + 1;
        drop.held = fmax(drop.held, held);
        drop.sum += speed;
    }
    return drop;
}

static struct pl_error *find_drop(const struct pl_findings *findings, struct drop *worst)
{
    /* A core for which a thread waits is busy too, with whatever was not recorded. */
    const char *const series[] = {FREQUENCY, "$activity + 100 * $contention"};
    struct pl_selection selection = pl_request_selection(findings->request);
    selection.pid_count = selection.tid_count = 0;
    struct pl_query query = {.view = PL_VIEW_TIMELINE,
                             .flags = PL_QUERY_BY_CORE,
                             .selection = &selection,
                             .series = &series[0],
                             .series_count = 1,
                             .bins = PL_FINDING_BINS};
    PL_AUTO_TABLE struct pl_table *speeds = NULL;
    PL_AUTO_TABLE struct pl_table *loads = NULL;
    PL_TRY(pl_request_view(findings->request, query, &speeds));
    query.series = &series[1];
    query.selection = NULL;
    PL_TRY(pl_request_view(findings->request, query, &loads));
    /* Both list the same cores in the same order, unless one clock stands for all. */
    bool is_shared = pl_table_row_count(speeds) == PL_FINDING_BINS;
    for (uint32_t row = 0; row < pl_table_row_count(loads); row += PL_FINDING_BINS) {
        struct drop drop = examine_core(speeds, is_shared ? 0 : row, loads, row);

        if (drop.bins > worst->bins)
            *worst = drop;
    }
    return NULL;
}

static struct pl_error *mention_heat(struct pl_findings *findings, const char **words)
{
    PL_AUTO_TABLE struct pl_table *counters = NULL;
    PL_TRY(pl_request_view(findings->request,
                           (struct pl_query){.view = PL_VIEW_COUNTERS, .filter = "temperature."},
                           &counters));
    PL_TRY(pl_table_sort(counters, pl_table_find_column(counters, "maximum"), true));
    *words = "";
    if (pl_cell_integer(counters, 0, "readings") > 0)
        PL_TRY_ALLOC(*words = PL_SENTENCE(findings, " The hottest sensor, %s, reaches %.0f °C.",
                                          pl_cell_text(counters, 0, "counter"),
                                          pl_cell_real(counters, 0, "maximum")));
    return NULL;
}

struct pl_error *pl_find_frequency_drop(struct pl_findings *findings)
{
    const struct pl_model *model = findings->request->model;
    bool is_recorded = false;
    for (size_t counter = 0; counter < model->counters.count; counter++)
        is_recorded |= pl_equals(model->counters.items[counter].name, FREQUENCY);
    struct drop drop = {0};
    if (is_recorded && findings->thread_times &&
        findings->stretch.to - findings->stretch.from >= PL_SHORTEST_FINDING_SECONDS)
        PL_TRY(find_drop(findings, &drop));
    if (drop.bins < SHORTEST_BINS)
        return NULL;
    const char *heat;
    PL_TRY(mention_heat(findings, &heat));
    struct pl_stretch stretch = pl_findings_bins(findings, drop.first, drop.end);
    double percent = 100.0 * drop.bins / PL_FINDING_BINS;
    return pl_findings_add(
        findings,
        (struct pl_finding){
            .kind = "frequency",
            .title = PL_SENTENCE(findings, "The clock drops from %s to %s under load",
                                 pl_say_amount(drop.held, "Hz").text,
                                 pl_say_amount(drop.sum / drop.bins, "Hz").text),
            .evidence = PL_SENTENCE(
                findings,
                "From %.2f s on, core %d is busy and that slow for %.0f%% of the selected time.%s",
                stretch.from, (int)drop.cpu, percent, heat),
            .advice = "Check the cooling, the power supply and the governor. Until then, timings "
                      "vary with them.",
            .percent = percent,
            .view = "timeline",
            .stretch = stretch,
            .series = FREQUENCY,
        });
}
