/* Tells where the analysis of a report spent its time. */
#ifndef PL_CLI_TIMINGS_H
#define PL_CLI_TIMINGS_H

#include <stdio.h>

#include "base/error.h"
#include "pathline/query.h"

/* The stages that took `least_percent` or more, longest first. */
struct pl_error *pl_print_timings(struct pl_report *report, double least_percent, FILE *stream);

#endif
