/* Paces an analysis that follows a capture while it is recorded.
 *
 * Files can arrive after the samples that need them. The analysis then starts again from the
 * beginning, in a new report that replaces the old one once it has come as far. So the last
 * attempt gives what an analysis of the saved capture gives. */
#ifndef PL_ANALYSIS_LIVE_H
#define PL_ANALYSIS_LIVE_H

#include "base/error.h"

struct pl_analysis;

/* It outlasts the attempts. Zeroed, it is ready. */
struct pl_live {
    uint64_t shown_until_ns; /* on the events' clock */
    uint64_t next_commit_ns;
    uint64_t attempt_began_ns;
    uint64_t catching_up_ns; /* how long this attempt took to reach the end; 0 until it has */
    bool must_restart;
};

/* The capture's task may start later than the analysis. */
void pl_live_await_input(const char *input);
void pl_live_begin_attempt(struct pl_live *live);

/* Whether to commit now, with the events read up to `time_ns`. May set `must_restart` instead. */
bool pl_live_is_due(struct pl_analysis *analysis, uint64_t time_ns, bool is_waiting);
/* Commits the model, with names for its new frames, and tells the caller. */
struct pl_error *pl_live_commit(struct pl_analysis *analysis);
/* At the end of the recording: sets `must_restart` if a file came too late for this attempt. */
void pl_live_check_end(struct pl_analysis *analysis);

#endif
