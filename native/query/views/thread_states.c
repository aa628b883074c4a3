/* The views `thread-states` and `thread-times`: when and how long threads ran, waited and slept. */
#include "query/facts.h"
#include "query/timeline/viewport.h"
#include "query/views.h"

enum {
    /* thread-times has no bins, but wants the ends of its range as sharp as these would be. */
    SHARPNESS_BINS = 1000,
    MOST_CLUSTERS = 32, /* any further ones are never a bin's own */
};

enum state {
    RUNNING,
    WAITING,
    BLOCKED,
    STATE_COUNT,
};

static const char *const STATE_NAMES[] = {"running", "waiting", "blocked"};

/* A thread, or with PL_QUERY_MERGE_THREADS a process. */
struct subject {
    uint32_t id;
    uint32_t process;
    const struct pl_lane *lanes;
    size_t lane_count;
};

struct states {
    struct pl_viewport viewport;
    const struct pl_sheet *sheet;
    bool merges_threads;
    struct subject *subjects;
    size_t subject_count;
};

struct times {
    double ns[STATE_COUNT];
    uint32_t core;    /* where it ran longest, or PL_NONE */
    uint32_t cluster; /* likewise */
    uint64_t known_ns;
};

static struct pl_error *choose_sheet(struct states *states)
{
    static const struct pl_series series = {
        .kind = PL_SERIES_STATES, .has_cores = true, .has_threads = true};
    const struct pl_viewport *viewport = &states->viewport;
    enum pl_split split = states->merges_threads ? PL_SPLIT_PROCESSES : PL_SPLIT_THREADS;
    /* One sheet of all threads serves whichever are scrolled into view, if it is fine enough. */
    if (!states->merges_threads || !viewport->request->selection.tid_count) {
        PL_TRY(pl_viewport_sheet(viewport, &series, split, true, &states->sheet));
        struct pl_span bin = pl_viewport_bin(viewport, 0);
        if (!viewport->has_thread || states->sheet->cell_ns <= bin.to_ns - bin.from_ns)
            return NULL;
    }
    return pl_viewport_sheet(viewport, &series, split, false, &states->sheet);
}

static struct pl_error *list_subjects(struct states *states)
{
    struct pl_request *request = states->viewport.request;
    const struct pl_model *model = request->model;
    const struct pl_sheet *sheet = states->sheet;
    bool *is_listed;
    PL_TRY_ARRAY(&request->arena, states->subjects, model->threads.count);
    PL_TRY_ARRAY(&request->arena, is_listed, model->processes.count);
    for (uint32_t index = 0; index < model->threads.count; index++) {
        const struct pl_report_thread *thread = &model->threads.items[index];
        bool matches = pl_request_matches(request, model->processes.items[thread->process].name) ||
                       (!states->merges_threads && pl_request_matches(request, thread->name));
        if (!pl_thread_is_real(thread) || !matches || is_listed[thread->process] ||
            (states->viewport.has_thread && !states->viewport.has_thread[index]))
            continue;
        is_listed[thread->process] = states->merges_threads;
        uint32_t id = states->merges_threads ? thread->process : index;
        size_t first = pl_sheet_lanes_below(sheet, pl_pair(id, 0));
        size_t end = pl_sheet_lanes_below(sheet, pl_pair(id + 1, 0));
        states->subjects[states->subject_count++] =
            (struct subject){id, thread->process, &sheet->lanes[first], end - first};
    }
    return NULL;
}

static struct pl_error *states_init(struct states *states, struct pl_request *request)
{
    *states = (struct states){.merges_threads = pl_request_has(request, PL_QUERY_MERGE_THREADS)};
    PL_TRY(pl_viewport_init(&states->viewport, request));
    PL_TRY(pl_viewport_need_switches(&states->viewport));
    if (!states->viewport.bin_count)
        return NULL;
    PL_TRY(choose_sheet(states));
    return list_subjects(states);
}

static enum state state_of(const struct pl_lane *lane)
{
    uint32_t part = (uint32_t)lane->key;
    if (part == PL_LANE_WAITING)
        return WAITING;
    return part == PL_LANE_BLOCKED ? BLOCKED : RUNNING;
}

static struct times measure(const struct states *states, const struct subject *subject,
                            struct pl_span span)
{
    struct pl_gaps gaps = *states->sheet->gaps;
    struct times times = {.core = PL_NONE,
                          .cluster = PL_NONE,
                          .known_ns =
                              pl_viewport_measure(&states->viewport, NULL, gaps, span).known_ns};
    double longest_ns = 0;
    double cluster_ns[MOST_CLUSTERS] = {0};
    for (size_t index = 0; index < subject->lane_count; index++) {
        const struct pl_lane *lane = &subject->lanes[index];
        double ns = pl_viewport_measure(&states->viewport, lane, gaps, span).amount;
        times.ns[state_of(lane)] += ns;
        if ((uint32_t)lane->key < PL_UNKNOWN_CORE && ns > longest_ns) {
            longest_ns = ns;
            times.core = (uint32_t)lane->key;
        }
        uint32_t cluster = pl_core_of(states->viewport.request->model, (uint32_t)lane->key).cluster;
        if ((uint32_t)lane->key >= PL_UNKNOWN_CORE || cluster >= MOST_CLUSTERS || ns <= 0)
            continue;
        cluster_ns[cluster] += ns;
        if (times.cluster == PL_NONE || cluster_ns[cluster] > cluster_ns[times.cluster])
            times.cluster = cluster;
    }
    return times;
}

/* clang-format off */
#define SUBJECT_COLUMNS {"id", PL_FORMAT_NUMBER}, PL_THREAD_COLUMNS

#define SHARE_COLUMNS                                                                              \
    {"running_percent", PL_FORMAT_PERCENT}, {"waiting_percent", PL_FORMAT_PERCENT},                \
    {"blocked_percent", PL_FORMAT_PERCENT}, {"cpu", PL_FORMAT_NUMBER},                             \
    {"known_percent", PL_FORMAT_PERCENT}, {"blur", PL_FORMAT_SECONDS}, {"cluster", PL_FORMAT_NUMBER}
/* clang-format on */

static void put_subject(struct pl_table *table, const struct states *states,
                        const struct subject *subject)
{
    const struct pl_model *model = states->viewport.request->model;
    pl_table_put_id(table, subject->id);
    if (!states->merges_threads) {
        pl_table_put_thread(table, model, subject->id);
        return;
    }
    pl_table_put_lasting_text(table, model->processes.items[subject->id].name);
    pl_table_put_id(table, model->processes.items[subject->id].pid);
    pl_table_put_lasting_text(table, "");
    pl_table_put_id(table, PL_NONE);
}

static void put_shares(struct pl_table *table, const struct states *states,
                       const struct times *times, struct pl_span span)
{
    for (size_t state = 0; state < STATE_COUNT; state++)
        pl_table_put_real(table,
                          times->known_ns ? 100 * times->ns[state] / (double)times->known_ns : NAN);
    pl_table_put_id(table, times->core);
    pl_table_put_real(table, 100 * (double)times->known_ns / (double)(span.to_ns - span.from_ns));
    pl_table_put_real(table, pl_seconds(states->sheet->cell_ns));
    pl_table_put_id(table, times->cluster);
}

/* A thread's longest state. A process has the most active state of any of its threads. */
static const char *main_state(const struct states *states, const struct times *times)
{
    size_t chosen = RUNNING;
    for (size_t state = WAITING; state < STATE_COUNT; state++) {
        if (states->merges_threads ? times->ns[chosen] <= 0 : times->ns[state] > times->ns[chosen])
            chosen = state;
    }
    if (times->ns[chosen] > 0)
        return STATE_NAMES[chosen];
    return times->known_ns ? "absent" : "unknown";
}

struct pl_error *pl_view_thread_states(struct pl_request *request, struct pl_table **result)
{
    static const struct pl_column columns[] = {
        SUBJECT_COLUMNS,
        {"time", PL_FORMAT_SECONDS},
        {"duration", PL_FORMAT_SECONDS},
        {"state", PL_FORMAT_TEXT},
        SHARE_COLUMNS,
    };
    struct states states;
    size_t row_count = 0;
    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(states_init(&states, request));
    for (size_t index = 0; index < states.subject_count; index++)
        PL_TRY(pl_viewport_count_rows(&states.viewport, &row_count));
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &table));
    for (size_t index = 0; index < states.subject_count; index++) {
        PL_TRY(pl_cancel_check(request->cancel));
        for (uint32_t bin = 0; bin < states.viewport.bin_count; bin++) {
            struct pl_span span = pl_viewport_bin(&states.viewport, bin);
            struct times times = measure(&states, &states.subjects[index], span);
            put_subject(table, &states, &states.subjects[index]);
            pl_table_put_real(table, pl_seconds(span.from_ns));
            pl_table_put_real(table, pl_seconds(span.to_ns - span.from_ns));
            pl_table_put_lasting_text(table, main_state(&states, &times));
            put_shares(table, &states, &times, span);
        }
    }
    return pl_table_finish(&table, result);
}

struct time_row {
    const struct subject *subject;
    const double *process_ns;
    struct times times;
};

static int compare_time_rows(const void *left_item, const void *right_item)
{
    const struct time_row *left = left_item;
    const struct time_row *right = right_item;
    int order = PL_COMPARE(*right->process_ns, *left->process_ns);
    if (!order)
        order = PL_COMPARE(left->subject->process, right->subject->process);
    if (!order)
        order = PL_COMPARE(right->times.ns[RUNNING], left->times.ns[RUNNING]);
    return order ? order : PL_COMPARE(left->subject->id, right->subject->id);
}

/* The state at the end of the span, and for a thread since when within the span it has had it. */
static void put_last_state(struct pl_table *table, const struct states *states,
                           const struct subject *subject, struct pl_span span)
{
    uint64_t last_ns = PL_MIN(span.to_ns, pl_duration_ns(states->viewport.request->model));
    last_ns = PL_MAX(last_ns, span.from_ns + 1) - 1;
    struct times times = measure(states, subject, (struct pl_span){last_ns, last_ns + 1});
    double since = NAN;
    for (size_t index = 0; !states->merges_threads && times.known_ns && index < subject->lane_count;
         index++) {
        const struct pl_knot *knot = pl_lane_knot(&subject->lanes[index], last_ns);
        if (knot->rate > 0)
            since = fmax(since, pl_seconds(PL_MAX(knot->time_ns, span.from_ns)));
    }
    pl_table_put_lasting_text(table, main_state(states, &times));
    pl_table_put_real(table, since);
}

struct pl_error *pl_view_thread_times(struct pl_request *request, struct pl_table **result)
{
    static const struct pl_column columns[] = {
        SUBJECT_COLUMNS,
        {"running", PL_FORMAT_SECONDS},
        {"waiting", PL_FORMAT_SECONDS},
        {"blocked", PL_FORMAT_SECONDS},
        {"last_state", PL_FORMAT_TEXT},
        {"since", PL_FORMAT_SECONDS},
        SHARE_COLUMNS,
        {"process_id", PL_FORMAT_NUMBER},
    };
    struct states states;
    struct time_row *rows;
    double *process_ns;
    request->query.bins = SHARPNESS_BINS;
    PL_TRY(states_init(&states, request));
    PL_TRY_ARRAY(&request->arena, rows, states.subject_count);
    PL_TRY_ARRAY(&request->arena, process_ns, request->model->processes.count);
    struct pl_span span = states.viewport.span;
    for (size_t index = 0; index < states.subject_count; index++) {
        const struct subject *subject = &states.subjects[index];
        PL_TRY(pl_cancel_check(request->cancel));
        rows[index] = (struct time_row){subject, &process_ns[subject->process],
                                        measure(&states, subject, span)};
        process_ns[subject->process] += rows[index].times.ns[RUNNING];
    }
    qsort(rows, states.subject_count, sizeof *rows, compare_time_rows);

    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &table));
    for (const struct time_row *row = rows; row < rows + states.subject_count; row++) {
        put_subject(table, &states, row->subject);
        for (size_t state = 0; state < STATE_COUNT; state++)
            pl_table_put_real(table,
                              row->times.known_ns ? row->times.ns[state] / PL_NS_PER_SECOND : NAN);
        put_last_state(table, &states, row->subject, span);
        put_shares(table, &states, &row->times, span);
        pl_table_put_id(table, row->subject->process);
    }
    return pl_table_finish(&table, result);
}
