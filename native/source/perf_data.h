/* The source for perf.data, as written by perf and by simpleperf. */
#ifndef PL_SOURCE_PERF_DATA_H
#define PL_SOURCE_PERF_DATA_H

#include "source/source.h"

bool pl_is_perf_data(int fd);
struct pl_error *pl_perf_data_open(const char *path, int fd, struct pl_source **result);

#endif
