/* The reader of a .plr, and every query and export.
 * Input: the choices of support/querying.h; then a part for each block, with its kind in the first
 * byte. Checksums and sizes are left out, a column's bytes follow its width and base, and an
 * attachment is not compressed. Kind 0 is bare bytes. */
#include "report/format.h"
#include "report/model.h"
#include "support/querying.h"
#include "support/sealing.h"

enum {
    STREAM_SIZE = 8,
    TIMES_SIZE = 16,
    KIND_AND_KEY_SIZE = 8,
};

static struct pl_bytes take_up_to(struct pl_cursor *cursor, uint64_t size)
{
    return pl_cursor_bytes(cursor, PL_MIN(size, pl_cursor_left(cursor)));
}

static void copy_up_to(struct pl_cursor *cursor, uint64_t size, struct pl_buffer *buffer)
{
    struct pl_bytes bytes = take_up_to(cursor, size);
    pl_buffer_put(buffer, bytes.data, bytes.size);
}

static void seal_segment(struct pl_cursor *part, struct pl_buffer *head, struct pl_buffer *body)
{
    copy_up_to(part, STREAM_SIZE, head);
    uint32_t rows = pl_cursor_u32(part);
    pl_buffer_put_u32(head, rows);
    copy_up_to(part, TIMES_SIZE, head);
    while (pl_cursor_left(part)) {
        uint8_t width = pl_cursor_u8(part);
        pl_buffer_put_u8(head, width);
        copy_up_to(part, sizeof(uint64_t), head);
        struct pl_bytes column = take_up_to(part, (uint64_t)width * rows);
        pl_buffer_put_u32(head, pl_report_checksum(column));
        pl_buffer_put(body, column.data, column.size);
    }
}

static void seal_attachment(struct pl_cursor *part, struct pl_buffer *head, struct pl_buffer *body)
{
    copy_up_to(part, KIND_AND_KEY_SIZE, head);
    uint32_t size_error = pl_cursor_u32(part);
    struct pl_bytes contents = take_up_to(part, UINT64_MAX);
    put_zstd_frame(contents, body);
    pl_buffer_put_u32(head, (uint32_t)contents.size + size_error);
    pl_buffer_put_u32(head, pl_report_checksum(pl_buffer_bytes(body)));
}

static void put_block(struct pl_cursor part, struct pl_buffer *file)
{
    PL_AUTO_BUFFER struct pl_buffer head = {0};
    PL_AUTO_BUFFER struct pl_buffer body = {0};
    uint8_t kind = pl_cursor_u8(&part);
    if (kind == PL_BLOCK_SEGMENT)
        seal_segment(&part, &head, &body);
    else if (kind == PL_BLOCK_ATTACHMENT)
        seal_attachment(&part, &head, &body);
    else
        copy_up_to(&part, UINT64_MAX, &head);
    struct pl_block block = {kind, (uint32_t)head.size, body.size,
                             pl_report_checksum(pl_buffer_bytes(&head))};
    if (kind)
        pl_block_encode(&block, file);
    pl_buffer_put(file, head.data, head.size);
    pl_buffer_put(file, body.data, body.size);
}

void fuzz(struct pl_bytes input)
{
    struct pl_cursor cursor = pl_cursor_of(input);
    struct pl_bytes choices = next_part(&cursor);
    PL_AUTO_BUFFER struct pl_buffer file = {0};
    while (pl_cursor_left(&cursor))
        put_block(pl_cursor_of(next_part(&cursor)), &file);
    struct pl_report *report;
    if (!accepted(pl_report_open(scratch_file("input.plr", pl_buffer_bytes(&file)), &report)))
        return;
    accepted(query_as_chosen(report, choices));
    pl_report_close(report);
}
