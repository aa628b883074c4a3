/* The bounds on what a report may claim. docs/limits.md states them. */
#ifndef PL_REPORT_LIMITS_H
#define PL_REPORT_LIMITS_H

#include "report/reader.h"

/* Refuses a report whose queries would take time or memory out of all proportion to its size.
 * The model must be consistent. */
struct pl_error *pl_reader_check_limits(const struct pl_reader *reader, uint64_t file_size);

#endif
