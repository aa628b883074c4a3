/* Reads the counters that are polled from files, registers and DRM clients. */
#ifndef PL_AGENT_COUNTERS_POLLING_H
#define PL_AGENT_COUNTERS_POLLING_H

#include "agent/plan.h"
#include "agent/records.h"

struct pl_polling;

/* Reads each once, and fails if one cannot be read. */
struct pl_error *pl_polling_create(const struct pl_plan *plan, struct pl_records *records,
                                   struct pl_polling **polling);
/* Accepts null. */
void pl_polling_destroy(struct pl_polling *polling);

/* Records those that are due, or all of them. Returns when the next is due. */
uint64_t pl_polling_step(struct pl_polling *polling, bool takes_all);

#endif
