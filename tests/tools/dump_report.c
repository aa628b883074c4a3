/* Prints a report's frames or samples, a line each, with tabs between the fields.
 *   frames:  address, then function, file and line for each location from the innermost out
 *   samples: time, then IMAGE+ADDRESS for each frame from the leaf up */
#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "report/reader.h"

static void print_frames(const struct pl_model *model)
{
    for (size_t i = 0; i < model->frames.count; i++) {
        printf("%" PRIx64, model->frames.items[i].address);
        for (uint32_t id = model->frames.items[i].location; id != PL_NONE;) {
            const struct pl_report_location *location = &model->locations.items[id];
            printf("\t%s\t%s\t%u", model->functions.items[location->function].name,
                   location->file == PL_NONE ? "" : model->files.items[location->file].path,
                   location->line);
            id = location->caller;
        }
        putchar('\n');
    }
}

static struct pl_error *print_samples(const struct pl_reader *reader,
                                      const struct pl_segment *segment)
{
    const struct pl_model *model = &reader->model;
    PL_AUTO_FREE uint64_t *times = calloc(segment->rows, sizeof *times);
    PL_AUTO_FREE uint64_t *nodes = calloc(segment->rows, sizeof *nodes);
    PL_TRY_ALLOC(times && nodes);
    PL_TRY(pl_reader_column(reader, segment, PL_STREAM_TIME, times));
    PL_TRY(pl_reader_column(reader, segment, PL_STREAM_STACK, nodes));
    for (size_t i = 0; i < segment->rows; i++) {
        printf("%" PRIu64, times[i]);
        for (uint64_t node = nodes[i]; node != PL_NONE; node = model->stacks.items[node].parent) {
            const struct pl_report_frame *frame =
                &model->frames.items[model->stacks.items[node].frame];
            printf("\t%s+%" PRIx64, model->images.items[frame->image].name, frame->address);
        }
        putchar('\n');
    }
    return NULL;
}

int main(int count, char **words)
{
    if (count != 3)
        return 2;
    struct pl_reader *reader = NULL;
    struct pl_error *error = pl_reader_open(words[2], PL_READ_ALL, &reader);
    bool wants_frames = pl_equals(words[1], "frames");
    if (!error && wants_frames)
        print_frames(&reader->model);
    for (size_t i = 0; !error && !wants_frames && i < reader->segments.count; i++) {
        if (reader->segments.items[i].kind == PL_STREAM_SAMPLES)
            error = print_samples(reader, &reader->segments.items[i]);
    }
    if (error)
        fprintf(stderr, "%s\n", pl_error_message(error));
    pl_reader_close(reader);
    return !pl_succeeded(error);
}
