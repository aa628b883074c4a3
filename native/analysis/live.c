/* When a live analysis commits, and when it starts again. */
#include "analysis/live.h"

#include "analysis/analysis.h"
#include "base/clock.h"

enum {
    POLL_MS = 10,
    INPUT_PATIENCE_MS = 5000,
    /* Each commit leaves short segments, so those of a long capture come further apart. */
    SHORTEST_INTERVAL_MS = 200,
    LONGEST_INTERVAL_MS = 2000,
    INTERVALS_IN_CAPTURE = 200,
    /* Catching up again takes at most about this part of the time. */
    RESTART_SHARE_DIVISOR = 4,
};

void pl_live_await_input(const char *input)
{
    for (unsigned waited = 0; waited < INPUT_PATIENCE_MS && !pl_is_recording(input);
         waited += POLL_MS)
        pl_clock_sleep_ms(POLL_MS);
}

void pl_live_begin_attempt(struct pl_live *live)
{
    live->attempt_began_ns = pl_clock_monotonic_ns();
    live->catching_up_ns = 0;
    live->must_restart = false;
}

static bool is_outdated(const struct pl_analysis *analysis)
{
    for (size_t i = 0; i < analysis->images.list.count; i++) {
        if (pl_image_is_outdated(analysis->images.list.items[i]))
            return true;
    }
    return analysis->source->recording.is_outdated;
}

bool pl_live_is_due(struct pl_analysis *analysis, uint64_t time_ns, bool is_waiting)
{
    struct pl_live *live = analysis->live;
    if (is_waiting) {
        pl_analysis_progress(analysis, "Waiting for the recorder", "", 0, 0);
        pl_clock_sleep_ms(POLL_MS);
        pl_analysis_progress(analysis, "Unwinding", "", 0, 0);
    }
    uint64_t now_ns = pl_clock_monotonic_ns();
    uint64_t age_ns = now_ns - live->attempt_began_ns;
    if (is_waiting && !live->catching_up_ns)
        live->catching_up_ns = age_ns;
    if (now_ns < live->next_commit_ns || time_ns < live->shown_until_ns)
        return false;
    live->must_restart = live->catching_up_ns &&
                         age_ns / RESTART_SHARE_DIVISOR >= live->catching_up_ns &&
                         is_outdated(analysis);
    return !live->must_restart && time_ns > live->shown_until_ns;
}

struct pl_error *pl_live_commit(struct pl_analysis *analysis)
{
    struct pl_live *live = analysis->live;
    const struct pl_report_info *info = &analysis->model.info;
    PL_TRY(pl_analysis_name_frames(analysis));
    PL_TRY(pl_analysis_commit(analysis, PL_STAGE_NAMES));
    uint64_t interval_ms = (info->end_ns - info->start_ns) / PL_NS_PER_MS / INTERVALS_IN_CAPTURE;
    interval_ms = PL_MIN(PL_MAX(interval_ms, SHORTEST_INTERVAL_MS), LONGEST_INTERVAL_MS);
    live->next_commit_ns = pl_clock_monotonic_ns() + interval_ms * PL_NS_PER_MS;
    live->shown_until_ns = info->end_ns;
    pl_analysis_progress(analysis, "Unwinding", "", 0, 0);
    return NULL;
}

void pl_live_check_end(struct pl_analysis *analysis)
{
    analysis->live->must_restart = is_outdated(analysis);
}
