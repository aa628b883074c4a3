/* SPE gives the address of an access but not its width, so places are told apart by where accesses
 * start. */
#include "query/spe/sharing.h"

enum {
    MOST_WRITERS = 64, /* that are looked at; so many leave no doubt */
    LEAST_DISTURBED = 8,
    LEAST_MISSES = 4,
};

/* Threads that take turns on one core, or that follow each other in time, share for free. */
static bool are_rivals(const struct pl_line_visitor *left, const struct pl_line_visitor *right)
{
    return left != right && (left->cpu == PL_NONE || left->cpu != right->cpu) &&
           left->first_ns <= right->last_ns && right->first_ns <= left->last_ns;
}

void pl_visitors_find_rivals(struct pl_line_visitor *visitors, size_t count)
{
    size_t writers = 0;
    for (size_t index = 0; index < count && writers < MOST_WRITERS; index++) {
        const struct pl_line_visitor *writer = &visitors[index];
        writers += writer->written_offsets != 0;
        for (size_t other = 0; writer->written_offsets && other < count; other++) {
            if (are_rivals(writer, &visitors[other]))
                visitors[other].disturbed_offsets |= writer->written_offsets;
        }
    }
}

enum pl_sharing pl_sharing_of_access(const struct pl_line_visitor *visitor, uint32_t offset)
{
    if (!visitor->disturbed_offsets)
        return PL_SHARING_NONE;
    return visitor->disturbed_offsets >> offset & 1 ? PL_SHARING_TRUE : PL_SHARING_FALSE;
}

enum pl_sharing pl_sharing_of_line(const struct pl_cache_line *line)
{
    uint64_t counts[PL_SHARING_FALSE + 1] = {0};
    uint64_t misses = 0;
    for (size_t index = 0; index < line->access_count; index++) {
        const struct pl_access *access = &line->accesses[index];
        counts[access->sharing] += access->sum.count;
        if (access->sharing != PL_SHARING_NONE)
            misses += PL_MAX(access->sum.l1d_miss, access->sum.from_peer);
    }
    if (counts[PL_SHARING_TRUE] + counts[PL_SHARING_FALSE] < LEAST_DISTURBED ||
        misses < LEAST_MISSES)
        return PL_SHARING_NONE;
    return counts[PL_SHARING_FALSE] > counts[PL_SHARING_TRUE] ? PL_SHARING_FALSE : PL_SHARING_TRUE;
}
