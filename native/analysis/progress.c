/* The times are those of the analysis's first thread, so they add up to the time that it took. */
#include "analysis/progress.h"

#include "analysis/analysis.h"
#include "base/clock.h"
#include "base/text.h"

static const uint64_t PROGRESS_INTERVAL_NS = 50 * PL_NS_PER_MS;

enum {
    LINES = 650,
    WHOLE = 1000,
};

/* The part of the whole that each stage fills as it goes. Any other stage leaves it as it is. */
static const struct {
    const char *stage;
    uint32_t from;
    uint32_t to;
} PARTS[] = {
    {"Unwinding", 0, 550},
    {"Decoding SPE", 0, 550},
    {"Reading symbols", 550, LINES},
    {"Unpacking debug information", LINES, 950},
    {"Reading debug information", LINES, 950},
    {"Keeping code", LINES, 950},
    {"Keeping sources", 950, WHOLE},
};

static void advance(struct pl_progress *progress, const char *stage, uint64_t done, uint64_t total)
{
    for (size_t i = 0; total && i < PL_COUNT_OF(PARTS); i++) {
        if (!pl_equals(PARTS[i].stage, stage))
            continue;
        double share = (double)PL_MIN(done, total) / (double)total;
        uint32_t reached = PARTS[i].from + (uint32_t)(share * (PARTS[i].to - PARTS[i].from));
        progress->reached = PL_MAX(progress->reached, reached);
    }
}

void pl_progress_deinit(struct pl_progress *progress)
{
    pl_interner_deinit(&progress->keys);
    pl_vector_deinit(&progress->timings);
}

static void book_time(struct pl_progress *progress, uint64_t now_ns)
{
    if (progress->timings.count)
        progress->timings.items[progress->current].wall_ns += now_ns - progress->changed_ns;
    progress->changed_ns = now_ns;
}

/* Without memory for a new timing, its time goes to the one before. */
static void turn_to(struct pl_progress *progress, const char *stage, const char *subject)
{
    uint64_t key[] = {pl_hash_bytes(stage, strlen(stage)), pl_hash_bytes(subject, strlen(subject))};
    if (!pl_vector_reserve(&progress->timings, progress->timings.count + 1))
        return;
    uint32_t id = pl_intern_bytes(&progress->keys, key, sizeof key);
    if (id == progress->timings.count)
        progress->timings.items[progress->timings.count++] =
            (struct pl_report_timing){stage, subject, 0};
    if (id != PL_NONE)
        progress->current = id;
}

void pl_analysis_progress(struct pl_analysis *analysis, const char *stage, const char *subject,
                          uint64_t done, uint64_t total)
{
    struct pl_progress *progress = &analysis->progress;
    uint64_t now_ns = pl_clock_monotonic_ns();
    size_t known = progress->timings.count;
    book_time(progress, now_ns);
    turn_to(progress, stage, subject);
    advance(progress, stage, done, total);
    /* Something new can take long, so it is always announced. */
    if (progress->timings.count == known && now_ns - progress->sent_ns < PROGRESS_INTERVAL_NS)
        return;
    progress->sent_ns = now_ns;
    /* A live analysis has no known end until its capture has one. */
    bool has_end = !analysis->live || progress->reached >= LINES;
    struct pl_task_event event = {.kind = PL_TASK_PROGRESS,
                                  .text = stage,
                                  .detail = subject,
                                  .done = has_end ? progress->reached : 0,
                                  .total = has_end ? WHOLE : 0,
                                  .samples = analysis->sample_count};
    pl_worker_send(analysis->worker, &event);
}

struct pl_error *pl_analysis_keep_timings(struct pl_analysis *analysis)
{
    struct pl_progress *progress = &analysis->progress;
    book_time(progress, pl_clock_monotonic_ns());
    for (size_t i = 0; i < progress->timings.count; i++)
        PL_TRY_ALLOC(pl_vector_push(&analysis->model.timings, progress->timings.items[i]));
    return NULL;
}
