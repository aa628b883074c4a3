/* Reads the parts of an open report that stay in the file: columns of events, and attachments. */
#include "report/reader.h"

#include <zstd.h>
#include <zstd_errors.h>

#include "base/file.h"
#include "report/format.h"

static struct pl_error *read_checked(const struct pl_reader *reader, uint64_t offset, void *data,
                                     size_t size, uint32_t checksum)
{
    PL_TRY(pl_file_read_at(reader->fd, reader->path, offset, data, size));
    if (pl_report_checksum((struct pl_bytes){data, size}) != checksum)
        return pl_error_damaged(reader->path, offset, "a checksum is wrong");
    return NULL;
}

static bool all_below(const uint64_t *values, size_t count, uint64_t limit, bool may_be_none)
{
    bool valid = true;
    for (size_t i = 0; i < count; i++)
        valid &= values[i] < limit || (may_be_none && values[i] == PL_NONE);
    return valid;
}

static bool are_in_order(const struct pl_segment *segment, const uint64_t *times)
{
    bool valid = times[0] == segment->first_ns && times[segment->rows - 1] == segment->last_ns;
    for (size_t i = 1; i < segment->rows; i++)
        valid &= times[i - 1] <= times[i];
    return valid;
}

struct pl_error *pl_reader_column(const struct pl_reader *reader, const struct pl_segment *segment,
                                  enum pl_stream_column column, uint64_t *values)
{
    const struct pl_segment_column *stored = &segment->columns[column];
    PL_TRY(read_checked(reader, stored->file_offset, values, (size_t)stored->width * segment->rows,
                        stored->checksum));
    pl_unpack((struct pl_packing){stored->base, stored->width}, (const uint8_t *)values,
              segment->rows, values);

    bool needs_thread = segment->kind == PL_STREAM_SAMPLES || segment->kind == PL_STREAM_SWITCHES;
    bool valid = true;
    if (column == PL_STREAM_TIME)
        valid = are_in_order(segment, values);
    else if (column == PL_STREAM_THREAD)
        valid = all_below(values, segment->rows, reader->model.threads.count, !needs_thread);
    else if (column == PL_STREAM_CPU)
        valid = all_below(values, segment->rows, PL_MAX_CPUS, true);
    else if (column == PL_STREAM_STACK && segment->kind == PL_STREAM_SAMPLES)
        valid = all_below(values, segment->rows, reader->model.stacks.count, false);
    return valid ? NULL
                 : pl_error_damaged(reader->path, stored->file_offset, "a value is out of range");
}

bool pl_reader_has_attachment(const struct pl_reader *reader, enum pl_attachment_kind kind,
                              uint32_t key)
{
    return pl_map_get(&reader->attachments_by_key, pl_pair(kind, key)) != PL_NONE;
}

struct pl_error *pl_reader_attachment(const struct pl_reader *reader, enum pl_attachment_kind kind,
                                      uint32_t key, struct pl_buffer *contents)
{
    uint32_t index = pl_map_get(&reader->attachments_by_key, pl_pair(kind, key));
    if (index == PL_NONE)
        return pl_error_create(PL_ERROR_NOT_FOUND, "%s does not hold this part", reader->path);
    const struct pl_attachment *attachment = &reader->attachments.items[index];
    PL_AUTO_BUFFER struct pl_buffer stored = {0};
    PL_TRY_ALLOC(pl_buffer_extend(&stored, (size_t)attachment->stored_size));
    PL_TRY(read_checked(reader, attachment->file_offset, stored.data, stored.size,
                        attachment->checksum));
    uint8_t *place = pl_buffer_extend(contents, attachment->size);
    PL_TRY_ALLOC(place);
    size_t size = ZSTD_decompress(place, attachment->size, stored.data, stored.size);
    if (size == attachment->size)
        return NULL;
    contents->size -= attachment->size;
    PL_TRY_ALLOC(ZSTD_getErrorCode(size) != ZSTD_error_memory_allocation);
    return pl_error_damaged(reader->path, attachment->file_offset, "a part cannot be decompressed");
}
