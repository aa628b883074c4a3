/* The times that a selection's spans cover. */
#ifndef PL_QUERY_ANNOTATIONS_RANGES_H
#define PL_QUERY_ANNOTATIONS_RANGES_H

#include "base/error.h"
#include "base/vector.h"

struct pl_request;

/* Since the start of the capture. The end is exclusive. */
struct pl_range {
    uint64_t from_ns;
    uint64_t to_ns;
};

/* In order, and apart. */
struct pl_ranges {
    const struct pl_range *items;
    size_t count;
};

/* Sets the request's `ranges`, if its selection names spans. Fails if none fits. */
struct pl_error *pl_ranges_select(struct pl_request *request);

/* The selection's one range, whatever its spans. It may be empty. */
struct pl_range pl_selected_range(const struct pl_request *request);

/* The index of the first range that ends after the time; `count` if there is none. */
static inline size_t pl_ranges_first_after(const struct pl_ranges *ranges, uint64_t time_ns)
{
    size_t index = pl_vector_count_up_to(ranges, time_ns);
    return index && ranges->items[index - 1].to_ns > time_ns ? index - 1 : index;
}

/* Both times are inclusive. Null stands for all time. */
static inline bool pl_ranges_touch(const struct pl_ranges *ranges, uint64_t first_ns,
                                   uint64_t last_ns)
{
    if (!ranges)
        return true;
    size_t index = pl_ranges_first_after(ranges, first_ns);
    return index < ranges->count && ranges->items[index].from_ns <= last_ns;
}

#endif
