/* The data cache lines that the selected operations touched most, with who touched them. */
#ifndef PL_QUERY_SPE_CACHE_LINES_H
#define PL_QUERY_SPE_CACHE_LINES_H

#include "query/cost.h"
#include "query/request.h"

enum {
    PL_CACHE_LINE_BYTES = 64,
    PL_LISTED_CACHE_LINES = 1000,
};

enum pl_sharing {
    PL_SHARING_NONE,
    PL_SHARING_TRUE,  /* threads contend for the same bytes */
    PL_SHARING_FALSE, /* for different bytes of the line */
};

struct pl_access_sum {
    struct pl_cost cost; /* under the selection's measure */
    uint64_t count;
    uint64_t loads;
    uint64_t stores;
    uint64_t l1d_miss;
    uint64_t from_peer; /* loads that another core, cluster or chip served */
    uint64_t latency;
    uint64_t timed; /* how many have a latency */
};

/* What one instruction of one thread did at one place in a line. */
struct pl_access {
    uint32_t line;
    uint32_t offset;
    uint32_t thread;
    uint32_t frame;
    uint32_t visitor;
    enum pl_sharing sharing; /* what other threads' stores did to it */
    struct pl_access_sum sum;
};

struct pl_cache_line {
    uint64_t runtime_addr;
    uint32_t process; /* PL_NONE for the kernel's memory */
    uint32_t threads;
    uint32_t writers;
    uint32_t instructions;
    uint64_t touched_offsets; /* a bit for each */
    enum pl_sharing sharing;
    struct pl_access_sum sum;
    struct pl_access *accesses; /* costliest first */
    size_t access_count;
};

struct pl_cache_lines {
    struct pl_whole whole;       /* of the operations that have a data address */
    struct pl_cache_line *items; /* costliest first */
    size_t count;
};

/* For a data source of operations. They last as long as the request. */
struct pl_error *pl_cache_lines_get(struct pl_request *request,
                                    const struct pl_cache_lines **lines);

#endif
