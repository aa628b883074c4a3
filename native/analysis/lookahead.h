/* Unwinding mostly waits for memory. Decoding a few samples ahead lets those waits overlap. */
#ifndef PL_ANALYSIS_LOOKAHEAD_H
#define PL_ANALYSIS_LOOKAHEAD_H

#include "analysis/tracker.h"
#include "source/source.h"
#include "unwind/frames.h"

enum {
    PL_LOOKAHEAD_EVENTS = 16
};

struct pl_lookahead {
    struct pl_source *source;
    const struct pl_tracker *tracker;
    const struct pl_frames *frames;
    struct pl_event events[PL_LOOKAHEAD_EVENTS];
};

/* Decodes the first few of `raw`, of which all but the last are samples, and returns how many. */
size_t pl_lookahead_decode(struct pl_lookahead *ahead, const struct pl_raw_event *raw,
                           size_t count);

#endif
