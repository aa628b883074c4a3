/* Findings about waiting: for a core, and on a lock. */
#include <math.h>
#include <string.h>

#include "query/findings/findings.h"
#include "query/scan.h"
#include "query/timeline/series.h"
#include "query/timeline/wait_site.h"
#include "source/recording.h"
#include "wire/event.h"

enum {
    WAITS_EXAMINED = 4000
};

/* Of the time spent running and waiting together. */
static const double CORE_WAIT_SHARE = 0.2;
static const double LOCK_WAIT_SHARE = 0.2;
/* Of the samples. */
static const double LOCK_WORK_SHARE = 0.1;

/* Follows one thread's waits, and who had its core meanwhile. */
struct queue {
    const struct pl_model *model;
    uint32_t waiter;
    uint32_t core; /* that it waits for, or PL_NONE */
    uint64_t since_ns;
    uint32_t *occupants; /* for each core, plus one */
    uint64_t *held_ns;   /* for each thread; the last is for whatever was not recorded */
};

static struct pl_error *follow_switches(void *context, const struct pl_batch *batch)
{
    struct queue *queue = context;
    for (size_t row = 0; row < batch->count; row++) {
        uint64_t time_ns = batch->columns[PL_STREAM_TIME][row];
        uint32_t thread = (uint32_t)batch->columns[PL_STREAM_THREAD][row];
        uint32_t cpu = (uint32_t)batch->columns[PL_STREAM_CPU][row];
        uint64_t kind = batch->columns[PL_STREAM_VALUE][row];
        if (cpu >= pl_core_count(queue->model))
            continue;
        if (queue->core != PL_NONE) {
            uint32_t occupant = queue->occupants[queue->core];
            queue->held_ns[occupant ? occupant - 1 : queue->model->threads.count] +=
                time_ns - queue->since_ns;
        }
        queue->since_ns = time_ns;
        if (kind == PL_SWITCH_IN || queue->occupants[cpu] == thread + 1)
            queue->occupants[cpu] = kind == PL_SWITCH_IN ? thread + 1 : 0;
        if (thread == queue->waiter)
            queue->core = kind == PL_SWITCH_OUT_PREEMPTED ? cpu : PL_NONE;
    }
    return NULL;
}

static struct pl_error *name_rival(struct pl_findings *findings, uint32_t waiter,
                                   const char **words)
{
    const unsigned columns = PL_COLUMN_BIT(PL_STREAM_TIME) | PL_COLUMN_BIT(PL_STREAM_THREAD) |
                             PL_COLUMN_BIT(PL_STREAM_CPU) | PL_COLUMN_BIT(PL_STREAM_VALUE);
    struct pl_request *request = findings->request;
    const struct pl_model *model = request->model;
    struct queue queue = {model, waiter, .core = PL_NONE};
    PL_TRY_ARRAY(&request->arena, queue.occupants, pl_core_count(model));
    PL_TRY_ARRAY(&request->arena, queue.held_ns, model->threads.count);
    struct pl_request everyone = *request;
    everyone.ranges = NULL;
    everyone.selection.pid_count = everyone.selection.tid_count = everyone.selection.cpu_count = 0;
    PL_TRY(pl_scan(&everyone, PL_STREAM_SWITCHES, 0, columns, follow_switches, &queue));
    size_t rival = model->threads.count;
    uint64_t all_ns = queue.held_ns[rival];
    for (size_t thread = 0; thread < model->threads.count; thread++) {
        all_ns += queue.held_ns[thread];
        rival = queue.held_ns[thread] > queue.held_ns[rival] ? thread : rival;
    }
    *words = "";
    if (all_ns)
        PL_TRY_ALLOC(*words = PL_SENTENCE(
                         findings, ", %.0f%% of it behind %s",
                         100.0 * (double)queue.held_ns[rival] / (double)all_ns,
                         rival == model->threads.count
                             ? "programs that were not recorded (record -a names them)"
                             : pl_findings_thread(findings, model->threads.items[rival].name,
                                                  model->threads.items[rival].tid)));
    return NULL;
}

struct pl_error *pl_find_core_waits(struct pl_findings *findings)
{
    const struct pl_table *times = findings->thread_times;
    double waiting = 0;
    uint32_t worst = 0;
    for (uint32_t row = 0; times && row < pl_table_row_count(times); row++) {
        waiting += fmax(0, pl_cell_real(times, row, "waiting"));
        if (pl_cell_real(times, row, "waiting") > pl_cell_real(times, worst, "waiting"))
            worst = row;
    }
    double share = waiting / (waiting + findings->busy_seconds);
    if (waiting < PL_SHORTEST_FINDING_SECONDS || share < CORE_WAIT_SHARE)
        return NULL;
    uint32_t tid = (uint32_t)pl_cell_integer(times, worst, "tid");
    const char *rival;
    PL_TRY(name_rival(findings, (uint32_t)pl_cell_integer(times, worst, "id"), &rival));
    return pl_findings_add(
        findings,
        (struct pl_finding){
            .kind = "core-wait",
            .title = PL_SENTENCE(
                findings, "Threads that could run wait for a core %.0f%% of the time", 100 * share),
            .evidence = PL_SENTENCE(
                findings,
                "They ran for %s and stood preempted for %s. The longest to wait was %s: %s%s.",
                pl_say_amount(findings->busy_seconds, "s").text, pl_say_amount(waiting, "s").text,
                pl_findings_thread(findings, pl_cell_text(times, worst, "thread"), tid),
                pl_say_amount(pl_cell_real(times, worst, "waiting"), "s").text, rival),
            .advice =
                "Run fewer threads or programs at once, or check their affinity and priority.",
            .percent = 100 * share,
            .view = "timeline",
            .tid = tid,
        });
}

/* A lock that nobody else holds is taken and given back without the kernel. */
static bool is_at_contended_lock(const struct pl_model *model, uint32_t stack)
{
    const struct pl_report_frame *leaf = &model->frames.items[model->stacks.items[stack].frame];
    if (!pl_image_is_kernel(&model->images.items[leaf->image]))
        return strstr(pl_function_name(model, leaf->symbol), "lll_lock_wa") != NULL;
    return pl_stack_waits_for_lock(model, stack);
}

/* Whoever wakes a thread from a lock has just let go of it. */
static struct pl_error *name_holder(struct pl_findings *findings, uint32_t function,
                                    const char **words)
{
    struct pl_request *request = findings->request;
    PL_AUTO_TABLE struct pl_table *waits = NULL;
    PL_TRY(pl_request_view(
        request, (struct pl_query){.view = PL_VIEW_WAITS, .limit = WAITS_EXAMINED}, &waits));
    double *seconds;
    PL_TRY_ARRAY(&request->arena, seconds, request->model->threads.count);
    double all = 0;
    double most = 0;
    uint32_t worst = PL_NO_ID;
    for (uint32_t row = 0; row < pl_table_row_count(waits); row++) {
        uint64_t waker = (uint64_t)pl_cell_integer(waits, row, "waker_id");
        if (pl_cell_integer(waits, row, "function_id") != function + INT64_C(1) ||
            !pl_cell_integer(waits, row, "is_lock") || waker >= request->model->threads.count)
            continue;
        all += pl_cell_real(waits, row, "duration");
        seconds[waker] += pl_cell_real(waits, row, "duration");
        if (seconds[waker] > most) {
            most = seconds[waker];
            worst = row;
        }
    }
    *words = "";
    if (worst == PL_NO_ID)
        return NULL;
    int64_t id = pl_cell_integer(waits, worst, "waker_function_id");
    PL_TRY_ALLOC(*words = PL_SENTENCE(
                     findings, " %.0f%% of the longest waits ended when %s let go of it%s%s.",
                     100 * most / all,
                     pl_findings_thread(findings, pl_cell_text(waits, worst, "waker"),
                                        (uint32_t)pl_cell_integer(waits, worst, "waker_tid")),
                     id > 0 ? " in " : "",
                     id > 0 ? pl_findings_function(findings, (uint32_t)(id - 1)) : ""));
    return NULL;
}

static struct pl_error *find_lock_work(struct pl_findings *findings)
{
    uint32_t source = pl_findings_source(findings, PL_DATA_SOURCE_TIMER);
    if (source == PL_NONE)
        return NULL;
    const struct pl_profile *profile;
    struct pl_culprit culprit;
    PL_TRY(pl_profile_get(findings->request, source, &profile));
    PL_TRY(pl_findings_blame(findings, (struct pl_search){source, .test = is_at_contended_lock},
                             &culprit));
    double share = pl_cost_share(culprit.whole, profile->whole.cost);
    if (profile->whole.cost.samples < PL_FEWEST_FINDING_SAMPLES ||
        share - pl_sampling_error(share, profile->whole.effective_samples) < LOCK_WORK_SHARE)
        return NULL;
    return pl_findings_add(
        findings,
        (struct pl_finding){
            .kind = "lock-wait",
            .title = PL_SENTENCE(findings, "%.0f%% of the CPU time goes to contending for locks",
                                 100 * share),
            .evidence = PL_SENTENCE(
                findings, "These samples are in the slow path of a lock, %.0f%% of them for %s.",
                pl_cost_percent(culprit.cost, culprit.whole),
                pl_findings_place(findings, &culprit.place)),
            .advice =
                "Take the lock less often. Record with --off-cpu to see who waits, and on whom.",
            .percent = 100 * share,
            .view = "call-paths",
            .source = findings->request->model->sources.items[source].name,
            .place = &culprit.place,
        });
}

struct pl_error *pl_find_lock_waits(struct pl_findings *findings)
{
    const struct pl_model *model = findings->request->model;
    uint32_t source = pl_findings_source(findings, PL_DATA_SOURCE_OFF_CPU);
    struct pl_culprit culprit;
    PL_TRY(pl_findings_blame(findings, (struct pl_search){source, .test = pl_stack_waits_for_lock},
                             &culprit));
    double waiting = (double)culprit.whole.weight / PL_NS_PER_SECOND;
    double share = waiting / (waiting + findings->busy_seconds);
    if (!findings->thread_times || culprit.thread == PL_NONE ||
        waiting < PL_SHORTEST_FINDING_SECONDS || share < LOCK_WAIT_SHARE)
        return find_lock_work(findings);
    const struct pl_report_thread *waiter = &model->threads.items[culprit.thread];
    const char *holder;
    PL_TRY(name_holder(findings, culprit.place.function, &holder));
    return pl_findings_add(
        findings,
        (struct pl_finding){
            .kind = "lock-wait",
            .title = PL_SENTENCE(findings, "Threads wait on locks for %s, and run for %s",
                                 pl_say_amount(waiting, "s").text,
                                 pl_say_amount(findings->busy_seconds, "s").text),
            .evidence = PL_SENTENCE(
                findings, "%.0f%% of the waiting is for the lock that %s takes, above all in %s.%s",
                pl_cost_percent(culprit.cost, culprit.whole),
                pl_findings_place(findings, &culprit.place),
                pl_findings_thread(findings, waiter->name, waiter->tid), holder),
            .advice = "Hold the lock for less time, or divide what it guards.",
            .percent = 100 * share,
            .view = "call-paths",
            .source = model->sources.items[source].name,
            .place = &culprit.place,
        });
}
