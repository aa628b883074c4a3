/* The times for which a debugger held a process. */
#ifndef PL_QUERY_STOPS_H
#define PL_QUERY_STOPS_H

#include "report/model.h"

/* Its times count from the start of the recording, and lie within it whatever the file says. */
struct pl_report_stop pl_stop_at(const struct pl_model *model, size_t index);
/* The length of all stops in which nothing else ran. */
uint64_t pl_stopped_ns(const struct pl_model *model);

#endif
