/* One capture on the target, from its settings to its last file. */
#ifndef PL_AGENT_RECORDER_H
#define PL_AGENT_RECORDER_H

#include "agent/counters/counter.h"
#include "agent/link.h"

/* Runs until the host or a signal says stop, or the capture ends by itself. */
struct pl_error *pl_record(struct pl_link *link, const struct pl_settings *settings,
                           struct pl_counter_list *counters);

#endif
