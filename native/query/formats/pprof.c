/* A gzipped pprof profile. The numbers of the fields are those of pprof's profile.proto. */
#include <libdeflate.h>

#include "base/interner.h"
#include "base/text.h"
#include "query/cells.h"
#include "query/facts.h"
#include "query/formats/exports.h"
#include "query/formats/protobuf.h"
#include "query/place.h"
#include "query/profile.h"
#include "source/recording.h"

/* clang-format off */
enum {
    PROFILE_SAMPLE_TYPE = 1, PROFILE_SAMPLE = 2, PROFILE_MAPPING = 3, PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5, PROFILE_STRING = 6, PROFILE_TIME = 9, PROFILE_DURATION = 10,
    PROFILE_PERIOD_TYPE = 11, PROFILE_PERIOD = 12,
    TYPE_NAME = 1, TYPE_UNIT = 2,
    SAMPLE_LOCATIONS = 1, SAMPLE_VALUE = 2, SAMPLE_LABEL = 3,
    LABEL_KEY = 1, LABEL_TEXT = 2, LABEL_NUMBER = 3,
    MAPPING_ID = 1, MAPPING_LIMIT = 3, MAPPING_FILE = 5, MAPPING_BUILD_ID = 6,
    MAPPING_HAS_FUNCTIONS = 7, MAPPING_HAS_INLINE_FRAMES = 10,
    LOCATION_ID = 1, LOCATION_MAPPING = 2, LOCATION_ADDRESS = 3, LOCATION_LINE = 4,
    LINE_FUNCTION = 1, LINE_NUMBER = 2,
    FUNCTION_ID = 1, FUNCTION_NAME = 2, FUNCTION_FILE = 4, FUNCTION_START_LINE = 5,
};
/* clang-format on */

struct writer {
    struct pl_request *request;
    struct pl_buffer output;
    struct pl_interner strings;
    struct pl_map
        function_ids; /* pprof's lines have no file of their own, so by function and file */
    PL_VECTOR(struct pl_place) functions;
    bool *has_frame;
    uint64_t *highest_addresses; /* for each image, plus one; 0 if it has no frame */
};

static void writer_deinit(struct writer *writer)
{
    pl_buffer_deinit(&writer->output);
    pl_interner_deinit(&writer->strings);
    pl_map_deinit(&writer->function_ids);
    pl_vector_deinit(&writer->functions);
}

static void put_string(struct writer *writer, unsigned field, const char *text)
{
    uint32_t id = pl_intern(&writer->strings, text);
    writer->output.failed |= id == PL_NONE;
    pl_proto_number(&writer->output, field, id);
}

static void put_type(struct writer *writer, unsigned field, const char *name, const char *unit)
{
    size_t type = pl_proto_begin(&writer->output, field);
    put_string(writer, TYPE_NAME, name);
    put_string(writer, TYPE_UNIT, unit);
    pl_proto_end(&writer->output, type);
}

static void put_heading(struct writer *writer, struct pl_cost whole)
{
    const struct pl_request *request = writer->request;
    const struct pl_report_info *info = &request->model->info;
    const char *name = "cpu";
    const char *unit = "nanoseconds";
    if (request->source != PL_NONE) {
        const struct pl_report_source *source = &request->model->sources.items[request->source];
        name = source->kind == PL_DATA_SOURCE_TIMER ? name : pl_request_source_name(request);
        unit = pl_equals(source->unit, "ns") ? unit : "count";
    }
    put_type(writer, PROFILE_SAMPLE_TYPE, "samples", "count");
    put_type(writer, PROFILE_SAMPLE_TYPE, name, unit);
    put_type(writer, PROFILE_PERIOD_TYPE, name, unit);
    pl_proto_number(&writer->output, PROFILE_PERIOD,
                    whole.samples ? whole.weight / whole.samples : 0);
    uint64_t to_ns = info->end_ns - PL_MIN(info->start_ns, info->end_ns);
    if (request->selection.to_ns)
        to_ns = PL_MIN(to_ns, request->selection.to_ns);
    uint64_t from_ns = PL_MIN(request->selection.from_ns, to_ns);
    pl_proto_number(&writer->output, PROFILE_DURATION, to_ns - from_ns);
    if (info->started_wall_ns)
        pl_proto_number(&writer->output, PROFILE_TIME, info->started_wall_ns + from_ns);
}

static void put_label(struct writer *writer, const char *key, const char *text, uint32_t number)
{
    size_t label = pl_proto_begin(&writer->output, SAMPLE_LABEL);
    put_string(writer, LABEL_KEY, key);
    if (text)
        put_string(writer, LABEL_TEXT, text);
    else
        pl_proto_number(&writer->output, LABEL_NUMBER, number);
    pl_proto_end(&writer->output, label);
}

static void put_sample(struct writer *writer, const struct pl_leaf *leaf)
{
    const struct pl_model *model = writer->request->model;
    struct pl_buffer *output = &writer->output;
    size_t sample = pl_proto_begin(output, PROFILE_SAMPLE);
    size_t locations = pl_proto_begin(output, SAMPLE_LOCATIONS);
    for (uint32_t stack = leaf->stack; stack != PL_NONE;
         stack = model->stacks.items[stack].parent) {
        uint32_t frame = model->stacks.items[stack].frame;
        writer->has_frame[frame] = true;
        pl_buffer_put_uleb(output, frame + UINT64_C(1));
    }
    pl_proto_end(output, locations);
    pl_proto_number(output, SAMPLE_VALUE, leaf->cost.samples);
    pl_proto_number(output, SAMPLE_VALUE, leaf->cost.weight);
    if (!pl_request_has(writer->request, PL_QUERY_MERGE_THREADS)) {
        const struct pl_report_thread *thread = &model->threads.items[leaf->thread];
        put_label(writer, "thread", thread->name, 0);
        put_label(writer, "process", model->processes.items[thread->process].name, 0);
        put_label(writer, "tid", NULL, thread->tid);
        put_label(writer, "pid", NULL, model->processes.items[thread->process].pid);
    }
    pl_proto_end(output, sample);
}

static struct pl_error *put_location(struct writer *writer, uint32_t id)
{
    const struct pl_model *model = writer->request->model;
    const struct pl_report_frame *frame = &model->frames.items[id];
    struct pl_buffer *output = &writer->output;
    uint64_t *highest = &writer->highest_addresses[frame->image];
    *highest = PL_MAX(*highest, PL_MIN(frame->address, UINT64_MAX - 1) + 1);
    size_t location = pl_proto_begin(output, PROFILE_LOCATION);
    pl_proto_number(output, LOCATION_ID, id + UINT64_C(1));
    pl_proto_number(output, LOCATION_MAPPING, frame->image + UINT64_C(1));
    pl_proto_number(output, LOCATION_ADDRESS, frame->address);
    for (struct pl_place place = pl_place_first(model, id, writer->request->shows_inlines);
         place.function != PL_NONE; place = pl_place_next(model, place)) {
        uint32_t next = (uint32_t)writer->functions.count;
        struct pl_map_slot *slot =
            pl_map_insert(&writer->function_ids, pl_pair(place.function, place.file), next);
        PL_TRY_ALLOC(slot && (slot->value < next || pl_vector_push(&writer->functions, place)));
        size_t line = pl_proto_begin(output, LOCATION_LINE);
        pl_proto_number(output, LINE_FUNCTION, slot->value + UINT64_C(1));
        pl_proto_number(output, LINE_NUMBER, place.line);
        pl_proto_end(output, line);
    }
    pl_proto_end(output, location);
    return NULL;
}

/* Without a system name, pprof leaves the name as it is. */
static void put_function(struct writer *writer, size_t id)
{
    const struct pl_model *model = writer->request->model;
    const struct pl_place *place = &writer->functions.items[id];
    const struct pl_report_function *described = &model->functions.items[place->function];
    size_t function = pl_proto_begin(&writer->output, PROFILE_FUNCTION);
    pl_proto_number(&writer->output, FUNCTION_ID, id + 1);
    put_string(writer, FUNCTION_NAME, described->name);
    put_string(writer, FUNCTION_FILE, pl_file_path(model, place->file));
    if (described->file == place->file)
        pl_proto_number(&writer->output, FUNCTION_START_LINE, described->line);
    pl_proto_end(&writer->output, function);
}

/* It claims to be complete, or pprof would look for the file to symbolize it again. */
static void put_mapping(struct writer *writer, size_t id)
{
    const struct pl_report_image *image = &writer->request->model->images.items[id];
    size_t mapping = pl_proto_begin(&writer->output, PROFILE_MAPPING);
    pl_proto_number(&writer->output, MAPPING_ID, id + 1);
    pl_proto_number(&writer->output, MAPPING_LIMIT, writer->highest_addresses[id]);
    put_string(writer, MAPPING_FILE, *image->path ? image->path : image->name);
    put_string(writer, MAPPING_BUILD_ID, image->build_id);
    for (unsigned field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_INLINE_FRAMES; field++)
        pl_proto_number(&writer->output, field, true);
    pl_proto_end(&writer->output, mapping);
}

/* pprof takes the first mapping for the program. */
static void put_mappings(struct writer *writer)
{
    const struct pl_model *model = writer->request->model;
    size_t program = model->images.count;
    for (size_t id = model->images.count; id-- > 0;) {
        const struct pl_report_image *image = &model->images.items[id];
        if (writer->highest_addresses[id] && image->kind == PL_IMAGE_FILE &&
            !strstr(image->name, ".so"))
            program = id;
    }
    if (program < model->images.count)
        put_mapping(writer, program);
    for (size_t id = 0; id < model->images.count; id++) {
        if (id != program && writer->highest_addresses[id])
            put_mapping(writer, id);
    }
}

static struct pl_error *compress(const struct pl_buffer *plain, struct pl_buffer *output)
{
    const int level = 4;
    PL_TRY_ALLOC(!plain->failed);
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(level);
    PL_TRY_ALLOC(compressor);
    size_t room = libdeflate_gzip_compress_bound(compressor, plain->size);
    uint8_t *packed = pl_buffer_extend(output, room);
    if (packed)
        output->size -=
            room - libdeflate_gzip_compress(compressor, plain->data, plain->size, packed, room);
    libdeflate_free_compressor(compressor);
    return NULL;
}

struct pl_error *pl_write_pprof(struct pl_request *request, struct pl_sink *sink)
{
    const struct pl_model *model = request->model;
    PL_CLEANUP(writer_deinit) struct writer writer = {.request = request};
    const struct pl_profile *profile;
    PL_TRY(pl_profile_get(request, request->source, &profile));
    PL_TRY_ARRAY(&request->arena, writer.has_frame, model->frames.count);
    PL_TRY_ARRAY(&request->arena, writer.highest_addresses, model->images.count);
    PL_TRY_ALLOC(pl_intern(&writer.strings, "") != PL_NONE);
    put_heading(&writer, profile->whole.cost);
    for (uint32_t leaf = 0; leaf < profile->leaf_count; leaf++) {
        PL_TRY(pl_request_poll(request, leaf));
        put_sample(&writer, &profile->leaves[leaf]);
    }
    for (uint32_t frame = 0; frame < model->frames.count; frame++) {
        if (writer.has_frame[frame])
            PL_TRY(put_location(&writer, frame));
    }
    for (size_t id = 0; id < writer.functions.count; id++)
        put_function(&writer, id);
    put_mappings(&writer);
    for (uint32_t id = 0; id < writer.strings.keys.count; id++)
        pl_proto_text(&writer.output, PROFILE_STRING, pl_interned(&writer.strings, id));
    return compress(&writer.output, &sink->waiting);
}
