/* Finds the times for which a debugger held a process, and enters them in the report.
 *
 * The agent's sightings say that a process is held, but only every few milliseconds. The stop is
 * the silence around them: from the last switch of any of its threads to the next. */
#ifndef PL_ANALYSIS_STOPS_H
#define PL_ANALYSIS_STOPS_H

#include "base/error.h"
#include "base/map.h"
#include "report/model.h"
#include "wire/event.h"

struct pl_watched_process {
    uint32_t pid;
    uint32_t stop;     /* the open one, or PL_NONE */
    uint64_t left_ns;  /* when a thread left a core, if nothing has happened since; else 0 */
    uint64_t sight_ns; /* when it was seen held, if nothing has happened since; else 0 */
};

/* Start from a zeroed one with `model` set. */
struct pl_stops {
    struct pl_model *model;
    PL_VECTOR(struct pl_watched_process) watched;
    struct pl_map watched_by_pid;
    /* The two processes that were last active, so that one is always another than the stopped. */
    struct pl_last_activity {
        uint32_t pid;
        uint64_t time_ns;
    } latest[2];
};

void pl_stops_deinit(struct pl_stops *stops);

/* Takes every switch, sample and exit, at its time in the report. */
struct pl_error *pl_stops_take_activity(struct pl_stops *stops, const struct pl_event *event,
                                        uint64_t time_ns);
/* Takes a PL_EVENT_HOLD. `*has_begun` tells whether it revealed a new stop. */
struct pl_error *pl_stops_take_sighting(struct pl_stops *stops, const struct pl_event *event,
                                        uint64_t time_ns, bool *has_begun);
/* Stretches the stops that are still open to the end of the recording. */
void pl_stops_finish(struct pl_stops *stops, uint64_t time_ns);

#endif
