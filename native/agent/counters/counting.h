/* Reads the perf events that are counted, scales them where they were multiplexed, and gives each
 * difference to the core and the threads that it came from.
 *
 * In a system-wide capture the kernel reads them at every context switch, which is exact. An event
 * that follows a program can only be read as the sum of its threads on one core, so that is shared
 * among those that ran there since the last reading, by how long each did. */
#ifndef PL_AGENT_COUNTERS_COUNTING_H
#define PL_AGENT_COUNTERS_COUNTING_H

#include "agent/records.h"
#include "agent/sampler.h"

struct pl_counting;

struct pl_error *pl_counting_create(struct pl_sampler *sampler, struct pl_records *records,
                                    struct pl_counting **counting);
/* Accepts null. */
void pl_counting_destroy(struct pl_counting *counting);

/* Each step is a read, then every event that the cores' rings hold by then, then a commit. The
 * first call of `read` sets where the counts start from. `commit` returns when the next is due. */
void pl_counting_read(struct pl_counting *counting, bool is_forced);
void pl_counting_take(struct pl_counting *counting, const struct pl_event *event);
uint64_t pl_counting_commit(struct pl_counting *counting);
/* Warns of the counters that were scaled. */
void pl_counting_explain(const struct pl_counting *counting);

#endif
