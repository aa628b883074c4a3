/* Judges whether threads contend for a cache line, and whether they need to. */
#ifndef PL_QUERY_SPE_SHARING_H
#define PL_QUERY_SPE_SHARING_H

#include "query/spe/cache_lines.h"

/* One thread's dealings with one line. */
struct pl_line_visitor {
    uint64_t line;
    uint32_t id;  /* what its accesses call it */
    uint32_t cpu; /* PL_NONE if it was on several, or that is unknown */
    uint64_t first_ns;
    uint64_t last_ns;
    uint64_t written_offsets;   /* a bit for each */
    uint64_t disturbed_offsets; /* likewise, those that its rivals wrote */
};

/* Sets what is disturbed for the visitors of one line. */
void pl_visitors_find_rivals(struct pl_line_visitor *visitors, size_t count);
enum pl_sharing pl_sharing_of_access(const struct pl_line_visitor *visitor, uint32_t offset);
/* From the line's sum and the sharing of its accesses. */
enum pl_sharing pl_sharing_of_line(const struct pl_cache_line *line);

#endif
