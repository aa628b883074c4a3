/* Picks the costliest cache lines in bounded memory. */
#ifndef PL_QUERY_SPE_HOT_LINES_H
#define PL_QUERY_SPE_HOT_LINES_H

#include "query/spe/cache_lines.h"

struct pl_hot_line {
    uint64_t weight;
    uint64_t runtime_addr;
    uint32_t process;
};

/* Zeroed, it is empty. */
struct pl_hot_lines {
    PL_VECTOR(struct pl_hot_line) list;
    PL_VECTOR(struct pl_map) by_process; /* the kernel's is the first */
};

void pl_hot_lines_deinit(struct pl_hot_lines *lines);

/* Leaves at most PL_LISTED_CACHE_LINES in the list. Their weights may be too low. */
struct pl_error *pl_hot_lines_pick(const struct pl_request *request, struct pl_hot_lines *lines);

/* The place in the list of the line that a thread accessed, or PL_NONE. */
uint32_t pl_hot_lines_find(const struct pl_hot_lines *lines, const struct pl_model *model,
                           uint64_t thread, uint64_t data_addr);

#endif
