/* An open report: the reader, and what the queries have derived from it. */
#ifndef PL_QUERY_REPORT_H
#define PL_QUERY_REPORT_H

#include "pathline/query.h"
#include "query/cache.h"
#include "report/reader.h"

struct pl_report {
    struct pl_reader *reader;
    struct pl_cache cache;
};

/* pl_report_open, for callers whose queries need less. */
struct pl_error *pl_report_load(const char *path, enum pl_reader_extent extent,
                                struct pl_report **report);

#endif
