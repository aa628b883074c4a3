/* What the start of a report tells, without the cost of opening it. */
#ifndef PL_REPORT_GLANCE_H
#define PL_REPORT_GLANCE_H

#include "base/compiler.h"

/* False if the file is no report, or has an event outside these times. */
bool pl_report_may_lie_within(const char *path, uint64_t start_ns, uint64_t end_ns);

#endif
