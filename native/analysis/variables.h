/* Finds the global variables that sampled operations may have touched, for the report to keep. */
#ifndef PL_ANALYSIS_VARIABLES_H
#define PL_ANALYSIS_VARIABLES_H

#include "analysis/analysis.h"

enum {
    PL_TOUCHED_PAGE_BITS = 12,
    PL_TOUCHED_WORDS = 1 << 13,
};

struct pl_placed_image {
    uint32_t process; /* PL_NONE for the kernel */
    struct pl_image *image;
    uint64_t bias; /* a runtime address less that in the file */
};

/* Zeroed, it is ready. */
struct pl_variable_finder {
    PL_VECTOR(struct pl_placed_image) placed;
    struct pl_map placed_keys;
    /* A bit for each page's number, modulo their count. A collision keeps a name too many. */
    uint64_t touched[PL_TOUCHED_WORDS];
};

void pl_variable_finder_deinit(struct pl_variable_finder *finder);

static inline void pl_variable_finder_touch(struct pl_variable_finder *finder, uint64_t data_addr)
{
    uint64_t page = data_addr >> PL_TOUCHED_PAGE_BITS;
    finder->touched[page / 64 % PL_TOUCHED_WORDS] |= UINT64_C(1) << page % 64;
}

/* Says where a process has an image whose code it ran. Only such images are searched. */
struct pl_error *pl_variable_finder_place(struct pl_variable_finder *finder, uint32_t process,
                                          struct pl_image *image, uint64_t bias);
struct pl_error *pl_variable_finder_store(const struct pl_variable_finder *finder,
                                          struct pl_analysis *analysis);

#endif
