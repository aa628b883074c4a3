/* The perf records in an .apc, and the counters and switches that their samples carry. */
#ifndef PL_SOURCE_APC_RECORDS_H
#define PL_SOURCE_APC_RECORDS_H

#include "source/apc/pass.h"

struct pl_error *pl_apc_records_take(struct pl_apc_pass *pass, struct pl_cursor *body);

#endif
