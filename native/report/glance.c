/* A report of any size starts with a segment, whose head has the time of its first event. */
#include "report/glance.h"

#include "base/file.h"
#include "report/format.h"

enum {
    BEFORE_FIRST_TIME = 3 * sizeof(uint32_t) /* the kind, the stream and the number of rows */
};

bool pl_report_may_lie_within(const char *path, uint64_t start_ns, uint64_t end_ns)
{
    uint8_t start[PL_BLOCK_HEADER_SIZE + BEFORE_FIRST_TIME + sizeof(uint64_t)];
    PL_AUTO_CLOSE int fd = -1;
    struct pl_block block;
    if (!pl_succeeded(pl_file_open(path, &fd)) ||
        !pl_succeeded(pl_file_read_at(fd, path, PL_REPORT_HEADER_SIZE, start, sizeof start)) ||
        !pl_block_decode(start, &block))
        return false;
    struct pl_cursor time = pl_cursor_at((struct pl_bytes){start, sizeof start},
                                         PL_BLOCK_HEADER_SIZE + BEFORE_FIRST_TIME);
    uint64_t first_ns = pl_cursor_u64(&time);
    return block.kind != PL_BLOCK_SEGMENT || (first_ns >= start_ns && first_ns <= end_ns);
}
