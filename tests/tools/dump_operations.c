/* Prints a report's SPE operations, a line each: time, core, thread, image, address in the image,
 * data address and total latency. */
#include <inttypes.h>
#include <stdio.h>

#include "report/reader.h"

static struct pl_error *print_segment(const struct pl_reader *reader,
                                      const struct pl_segment *segment)
{
    static uint64_t columns[PL_SEGMENT_COLUMN_COUNT][PL_SEGMENT_MAX_ROWS];
    const struct pl_model *model = &reader->model;
    for (enum pl_stream_column column = 0; column < PL_SEGMENT_COLUMN_COUNT; column++)
        PL_TRY(pl_reader_column(reader, segment, column, columns[column]));
    for (size_t row = 0; row < segment->rows; row++) {
        const struct pl_report_frame *frame =
            &model->frames.items[model->stacks.items[columns[PL_STREAM_STACK][row]].frame];
        printf("%" PRIu64 " %" PRIu64 " %u %s %" PRIu64 " %" PRIu64 " %" PRId64 "\n",
               columns[PL_STREAM_TIME][row], columns[PL_STREAM_CPU][row],
               model->threads.items[columns[PL_STREAM_THREAD][row]].tid,
               model->images.items[frame->image].name, frame->address,
               columns[PL_STREAM_DATA_ADDRESS][row],
               (int64_t)columns[PL_STREAM_TOTAL_LATENCY][row] - 1);
    }
    return NULL;
}

int main(int count, char **words)
{
    if (count != 2)
        return 2;
    struct pl_reader *reader = NULL;
    struct pl_error *error = pl_reader_open(words[1], PL_READ_ALL, &reader);
    for (size_t i = 0; !error && i < reader->segments.count; i++) {
        const struct pl_segment *segment = &reader->segments.items[i];
        if (segment->kind == PL_STREAM_SAMPLES && segment->columns[PL_STREAM_TRAITS].file_offset)
            error = print_segment(reader, segment);
    }
    if (error)
        fprintf(stderr, "%s\n", pl_error_message(error));
    pl_reader_close(reader);
    return !pl_succeeded(error);
}
