/* The finding of a phase in which one thread works and the other cores idle. */
#include <math.h>

#include "query/findings/findings.h"
#include "query/timeline/series.h"
#include "source/recording.h"

enum {
    MOST_CANDIDATES = 8,
    SHORTEST_BINS = PL_FINDING_BINS / 10,
};

static const double LEAD_DEMAND = 0.85;  /* of a core, in each bin */
static const double OTHERS_DEMAND = 0.3; /* of a core, all of them together */
static const double LEAD_RUNNING = 0.6;  /* otherwise it is short of a core itself */
static const double OTHERS_WORK = 0.1; /* of all the work; with less the program is simply serial */

struct phase {
    uint32_t row; /* of the thread's times */
    uint32_t first;
    uint32_t end;
    double running; /* the mean share of a core */
    double others;
};

/* How many threads of any process wanted a core in each bin; NaN in a gap. */
static struct pl_error *measure_demand(const struct pl_findings *findings, double *demand)
{
    const struct pl_selection *own = &findings->request->selection;
    struct pl_selection all = {.size = sizeof all, .from_ns = own->from_ns, .to_ns = own->to_ns};
    PL_AUTO_TABLE struct pl_table *activity = NULL;
    PL_AUTO_TABLE struct pl_table *contention = NULL;
    PL_TRY(pl_findings_chart(findings, "activity", &all, &activity));
    PL_TRY(pl_findings_chart(findings, "contention", &all, &contention));
    for (uint32_t bin = 0; bin < PL_FINDING_BINS; bin++)
        demand[bin] =
            pl_cell_real(activity, bin, "mean") / 100 * pl_core_count(findings->request->model) +
            pl_cell_real(contention, bin, "mean");
    return NULL;
}

static void find_longest(const struct pl_table *states, uint32_t first_row, const double *demand,
                         uint32_t thread_row, struct phase *longest)
{
    struct phase phase = {.row = thread_row};
    for (uint32_t bin = 0; bin < PL_FINDING_BINS; bin++) {
        double running = pl_cell_real(states, first_row + bin, "running_percent") / 100;
        double own = running + pl_cell_real(states, first_row + bin, "waiting_percent") / 100;
        if (!(own >= LEAD_DEMAND && demand[bin] - own <= OTHERS_DEMAND)) {
            phase = (struct phase){.row = thread_row, .first = bin + 1};
            continue;
        }
        phase.end = bin + 1;
        uint32_t length = phase.end - phase.first;
        phase.running += (running - phase.running) / length;
        phase.others += (fmax(0, demand[bin] - own) - phase.others) / length;
        if (length > longest->end - longest->first && phase.running >= LEAD_RUNNING)
            *longest = phase;
    }
}

static struct pl_error *search_threads(const struct pl_findings *findings, struct phase *longest)
{
    const struct pl_table *times = findings->thread_times;
    double duration = findings->stretch.to - findings->stretch.from;
    uint32_t tids[MOST_CANDIDATES];
    uint32_t rows[MOST_CANDIDATES] = {0};
    struct pl_selection selection = pl_request_selection(findings->request);
    selection.tids = tids;
    selection.tid_count = 0;
    for (uint32_t row = 0; row < PL_MIN(pl_table_row_count(times), MOST_CANDIDATES); row++) {
        double running = pl_cell_real(times, row, "running");
        if (running >= LEAD_RUNNING * duration * SHORTEST_BINS / PL_FINDING_BINS &&
            running <= (1 - OTHERS_WORK) * findings->busy_seconds) {
            rows[selection.tid_count] = row;
            tids[selection.tid_count++] = (uint32_t)pl_cell_integer(times, row, "tid");
        }
    }
    if (!selection.tid_count)
        return NULL;
    double demand[PL_FINDING_BINS];
    PL_TRY(measure_demand(findings, demand));
    PL_AUTO_TABLE struct pl_table *states = NULL;
    struct pl_query query = {
        .view = PL_VIEW_THREAD_STATES, .selection = &selection, .bins = PL_FINDING_BINS};
    PL_TRY(pl_request_view(findings->request, query, &states));
    for (uint32_t index = 0; index < selection.tid_count; index++) {
        uint32_t first_row = pl_table_find_row(states, pl_table_find_column(states, "id"),
                                               pl_cell_integer(times, rows[index], "id"));
        if (first_row != PL_NO_ID)
            find_longest(states, first_row, demand, rows[index], longest);
    }
    return NULL;
}

struct pl_error *pl_find_serial_phase(struct pl_findings *findings)
{
    const struct pl_request *request = findings->request;
    uint32_t cores = pl_core_count(request->model);
    if (!findings->thread_times || cores < 2 || request->selection.cpu_count ||
        findings->stretch.to - findings->stretch.from < PL_SHORTEST_FINDING_SECONDS)
        return NULL;
    struct phase phase = {0};
    PL_TRY(search_threads(findings, &phase));
    struct pl_stretch stretch = pl_findings_bins(findings, phase.first, phase.end);
    /* A thread that had to wait for a core may only be catching up with the others. */
    double behind = pl_cell_real(findings->thread_times, phase.row, "waiting");
    if (phase.end - phase.first < SHORTEST_BINS ||
        stretch.to - stretch.from - behind < PL_SHORTEST_FINDING_SECONDS)
        return NULL;
    uint32_t tid = (uint32_t)pl_cell_integer(findings->thread_times, phase.row, "tid");
    struct pl_culprit culprit;
    PL_TRY(pl_findings_blame(findings, (struct pl_search){request->source, stretch, .tid = tid},
                             &culprit));
    return pl_findings_add(
        findings,
        (struct pl_finding){
            .kind = "serial-phase",
            .title = PL_SENTENCE(
                findings, "For %s, %s works alone and leaves %u of %u cores unused",
                pl_say_amount(stretch.to - stretch.from, "s").text,
                pl_findings_thread(findings,
                                   pl_cell_text(findings->thread_times, phase.row, "thread"), tid),
                cores - 1, cores),
            .evidence =
                PL_SENTENCE(findings,
                            "From %.2f s to %.2f s it runs %.0f%% of the time, above all in %s. "
                            "All other recorded threads together want %.0f%% of a core.",
                            stretch.from, stretch.to, 100 * phase.running,
                            pl_findings_place(findings, &culprit.place), 100 * phase.others),
            .advice = "Share this work among threads, or overlap it with theirs.",
            .percent = 100.0 * (phase.end - phase.first) / PL_FINDING_BINS,
            .view = "timeline",
            .stretch = stretch,
            .tid = tid,
            .place = &culprit.place,
        });
}
