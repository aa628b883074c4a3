/* The samples of a Perfetto trace. Each image, function and stack is defined where it is first
 * used.
 */
#include "query/facts.h"
#include "query/formats/perfetto/trace.h"
#include "query/place.h"
#include "query/scan.h"
#include "query/spe/measures.h"

/* clang-format off */
enum {
    INTERNED_FUNCTION_NAME = 5, INTERNED_FRAME = 6, INTERNED_CALLSTACK = 7, INTERNED_BUILD_ID = 16,
    INTERNED_MAPPING_PATH = 17, INTERNED_MAPPING = 19,
    ID = 1, STRING_TEXT = 2,
    MAPPING_BUILD_ID = 2, MAPPING_PATH = 7,
    FRAME_NAME = 2, FRAME_MAPPING = 3, FRAME_ADDRESS = 4,
    CALLSTACK_FRAME = 2,
    SAMPLE_CPU = 1, SAMPLE_PID = 2, SAMPLE_TID = 3, SAMPLE_CALLSTACK = 4,
};
/* clang-format on */

struct writer {
    struct pl_request *request;
    struct pl_sink *sink;
    bool *has_image;
    bool *has_function;
    bool *has_stack;
    PL_VECTOR(uint32_t) functions; /* of one stack, leaf first */
};

static void writer_deinit(struct writer *writer)
{
    pl_vector_deinit(&writer->functions);
}

static void define_string(struct pl_buffer *output, unsigned field, uint64_t id, const char *text)
{
    size_t string = pl_proto_begin(output, field);
    pl_proto_number(output, ID, id);
    pl_proto_text(output, STRING_TEXT, text);
    pl_proto_end(output, string);
}

static void define_image(struct writer *writer, uint32_t image)
{
    struct pl_buffer *output = &writer->sink->waiting;
    uint64_t id = image + UINT64_C(1);
    writer->has_image[image] = true;
    define_string(output, INTERNED_BUILD_ID, id, "");
    define_string(output, INTERNED_MAPPING_PATH, id,
                  writer->request->model->images.items[image].name);
    size_t mapping = pl_proto_begin(output, INTERNED_MAPPING);
    pl_proto_number(output, ID, id);
    pl_proto_number(output, MAPPING_BUILD_ID, id);
    pl_proto_number(output, MAPPING_PATH, id);
    pl_proto_end(output, mapping);
}

/* A frame stands for a whole function, so its address only has to differ from the others'. */
static void define_function(struct writer *writer, uint32_t function)
{
    struct pl_buffer *output = &writer->sink->waiting;
    const struct pl_report_function *described = &writer->request->model->functions.items[function];
    uint64_t id = function + UINT64_C(1);
    writer->has_function[function] = true;
    if (!writer->has_image[described->image])
        define_image(writer, described->image);
    define_string(output, INTERNED_FUNCTION_NAME, id, described->name);
    size_t frame = pl_proto_begin(output, INTERNED_FRAME);
    pl_proto_number(output, ID, id);
    pl_proto_number(output, FRAME_NAME, id);
    pl_proto_number(output, FRAME_MAPPING, described->image + UINT64_C(1));
    pl_proto_number(output, FRAME_ADDRESS, id);
    pl_proto_end(output, frame);
}

static struct pl_error *define_stack(struct writer *writer, uint32_t leaf)
{
    const struct pl_model *model = writer->request->model;
    struct pl_buffer *output = &writer->sink->waiting;
    writer->has_stack[leaf] = true;
    size_t interned = pl_proto_begin(output, PL_PACKET_INTERNED_DATA);
    for (uint32_t stack = leaf; stack != PL_NONE; stack = model->stacks.items[stack].parent) {
        for (struct pl_place place = pl_place_first(model, model->stacks.items[stack].frame,
                                                    writer->request->shows_inlines);
             place.function != PL_NONE; place = pl_place_next(model, place)) {
            if (!writer->has_function[place.function])
                define_function(writer, place.function);
            PL_TRY_ALLOC(pl_vector_push(&writer->functions, place.function));
        }
    }
    size_t callstack = pl_proto_begin(output, INTERNED_CALLSTACK);
    pl_proto_number(output, ID, leaf + UINT64_C(1));
    while (writer->functions.count)
        pl_proto_number(output, CALLSTACK_FRAME,
                        writer->functions.items[--writer->functions.count] + UINT64_C(1));
    pl_proto_end(output, callstack);
    pl_proto_end(output, interned);
    return NULL;
}

static struct pl_error *put_samples(void *context, const struct pl_batch *batch)
{
    struct writer *writer = context;
    const struct pl_model *model = writer->request->model;
    struct pl_buffer *output = &writer->sink->waiting;
    for (size_t row = 0; row < batch->count; row++) {
        const struct pl_report_thread *thread =
            &model->threads.items[batch->columns[PL_STREAM_THREAD][row]];
        uint32_t stack = (uint32_t)batch->columns[PL_STREAM_STACK][row];
        size_t packet = pl_packet_begin(output);
        pl_proto_number(output, PL_PACKET_TIME, batch->columns[PL_STREAM_TIME][row]);
        pl_proto_number(output, PL_PACKET_SEQUENCE_FLAGS, PL_SEQUENCE_NEEDS_STATE);
        if (!writer->has_stack[stack])
            PL_TRY(define_stack(writer, stack));
        size_t sample = pl_proto_begin(output, PL_PACKET_PERF_SAMPLE);
        if (batch->columns[PL_STREAM_CPU][row] != PL_NONE)
            pl_proto_number(output, SAMPLE_CPU, batch->columns[PL_STREAM_CPU][row]);
        pl_proto_number(output, SAMPLE_PID, model->processes.items[thread->process].pid);
        pl_proto_number(output, SAMPLE_TID, thread->tid);
        pl_proto_number(output, SAMPLE_CALLSTACK, stack + UINT64_C(1));
        pl_proto_end(output, sample);
        pl_proto_end(output, packet);
        PL_TRY(pl_sink_drain(writer->sink));
    }
    return NULL;
}

struct pl_error *pl_write_perfetto_samples(struct pl_request *request, struct pl_sink *sink)
{
    const unsigned columns = PL_COLUMN_BIT(PL_STREAM_TIME) | PL_COLUMN_BIT(PL_STREAM_THREAD) |
                             PL_COLUMN_BIT(PL_STREAM_CPU) | PL_COLUMN_BIT(PL_STREAM_STACK);
    PL_CLEANUP(writer_deinit) struct writer writer = {.request = request, .sink = sink};
    PL_TRY_ARRAY(&request->arena, writer.has_image, request->model->images.count);
    PL_TRY_ARRAY(&request->arena, writer.has_function, request->model->functions.count);
    PL_TRY_ARRAY(&request->arena, writer.has_stack, request->model->stacks.count);
    return pl_scan(request, PL_STREAM_SAMPLES,
                   pl_measured_stream(request->source, request->measure), columns, put_samples,
                   &writer);
}
