#include "support/sketch.h"

#include "base/file.h"
#include "base/text.h"
#include "code/stored.h"
#include "query/formats/formats.h"
#include "support/check.h"

enum image {
    APP,
    KERNEL,
    BARE,
    TRUNCATED,
    UNMAPPED,
};

static void add_image(struct pl_model *model, const char *name, uint32_t kind, const char *remedy)
{
    struct pl_report_image image = {
        name,
        name,
        "",
        "",
        "",
        "",
        remedy,
        .kind = kind,
        .status = *remedy ? PL_IMAGE_MISSING : PL_IMAGE_FOUND,
        .features = *remedy ? 0 : PL_IMAGE_HAS_SYMBOLS | PL_IMAGE_HAS_CODE,
    };
    assert_true(pl_vector_push(&model->images, image));
}

int sketch_create(void **state)
{
    struct sketch *sketch = calloc(1, sizeof *sketch);
    assert_non_null(sketch);
    struct pl_model *model = &sketch->model;
    pl_model_init(model);
    model->info.start_ns = SKETCH_START_NS;
    model->info.cpu_count = 2;
    assert_true(
        pl_vector_push(&model->sources, (struct pl_report_source){"timer", .unit = "ns"}) &&
        pl_vector_push(&model->sources, (struct pl_report_source){"misses:p", .unit = "events"}) &&
        pl_vector_push(&model->processes, (struct pl_report_process){"app", 10}) &&
        pl_vector_push(&model->processes, (struct pl_report_process){"other", 20}) &&
        pl_vector_push(&model->threads, (struct pl_report_thread){"main", 0, 10}) &&
        pl_vector_push(&model->threads, (struct pl_report_thread){"worker", 0, 11}) &&
        pl_vector_push(&model->threads, (struct pl_report_thread){"worker", 1, 20}) &&
        pl_vector_push(&model->files, (struct pl_report_file){SKETCH_FILE, 0}));
    add_image(model, "app", PL_IMAGE_FILE, "");
    add_image(model, "[kernel]", PL_IMAGE_KERNEL, "");
    add_image(model, "libbare.so", PL_IMAGE_FILE, "find libbare.so");
    add_image(model, "[truncated]", PL_IMAGE_TRUNCATED, "");
    assert_ok(pl_folder_create_temporary(&sketch->path));
    assert_ok(pl_writer_create(sketch_path(sketch, "sketch.plr"), &sketch->writer));
    *state = sketch;
    return 0;
}

int sketch_destroy(void **state)
{
    struct sketch *sketch = *state;
    pl_table_destroy(sketch->table);
    pl_report_close(sketch->report);
    pl_writer_destroy(sketch->writer);
    pl_model_deinit(&sketch->model);
    pl_interner_deinit(&sketch->functions);
    pl_interner_deinit(&sketch->frames);
    pl_map_deinit(&sketch->stacks);
    pl_buffer_deinit(&sketch->frame_sizes);
    pl_buffer_deinit(&sketch->text);
    pl_folder_remove(sketch->path);
    free(sketch->path);
    free(sketch);
    return 0;
}

const char *sketch_path(struct sketch *sketch, const char *name)
{
    return pl_arena_format(&sketch->model.arena, "%s/%s", sketch->path, name);
}

static uint32_t add_function(struct sketch *sketch, const char *name, uint32_t image,
                             uint32_t flags)
{
    PL_AUTO_FREE char *key = pl_format("%s %s", flags ? "symbol" : "source", name);
    uint32_t id = pl_intern(&sketch->functions, key);
    struct pl_report_function function = {
        .name = pl_arena_string(&sketch->model.arena, name),
        .image = image,
        .flags = flags,
        .file = flags ? PL_NONE : 0,
        .line = flags ? 0 : 1,
        .size = flags == PL_FUNCTION_SYMBOL ? 64 : 0,
    };
    if (id == sketch->model.functions.count)
        assert_true(pl_vector_push(&sketch->model.functions, function));
    return id;
}

static struct pl_report_frame parse_frame(struct sketch *sketch, char *text)
{
    const uint32_t nameless = PL_FUNCTION_SYMBOL | PL_FUNCTION_UNRESOLVED;
    if (*text == '!')
        return (struct pl_report_frame){strtoull(text + 1, NULL, 10), TRUNCATED,
                                        add_function(sketch, "[truncated]", TRUNCATED, nameless),
                                        PL_NONE};
    if (pl_equals(text, "??")) {
        if (sketch->model.images.count == UNMAPPED)
            add_image(&sketch->model, "[unknown]", PL_IMAGE_UNMAPPED, "");
        return (struct pl_report_frame){
            0, UNMAPPED, add_function(sketch, "[unknown]", UNMAPPED, nameless), PL_NONE};
    }
    if (*text == '?')
        return (struct pl_report_frame){
            0, BARE, add_function(sketch, "[libbare.so]", BARE, nameless), PL_NONE};
    struct pl_report_frame frame = {0, pl_starts_with(text, "kernel") ? KERNEL : APP, PL_NONE,
                                    PL_NONE};
    for (char *line; (line = strsep(&text, ">"));) {
        const char *name = strsep(&line, "@");
        if (frame.symbol == PL_NONE)
            frame.symbol = add_function(sketch, name, frame.image, PL_FUNCTION_SYMBOL);
        if (!line)
            break;
        struct pl_report_location location = {add_function(sketch, name, frame.image, 0), 0,
                                              (uint32_t)strtoul(line, NULL, 10), frame.location};
        frame.location = (uint32_t)sketch->model.locations.count;
        assert_true(pl_vector_push(&sketch->model.locations, location));
    }
    return frame;
}

static uint32_t add_stack(struct sketch *sketch, const char *spelt)
{
    struct pl_model *model = &sketch->model;
    PL_AUTO_FREE char *copy = strdup(spelt);
    uint32_t stack = PL_NONE;
    for (char *rest = copy, *text; (text = strsep(&rest, ";"));) {
        uint32_t frame = pl_intern(&sketch->frames, text);
        if (frame == model->frames.count)
            assert_true(pl_vector_push(&model->frames, parse_frame(sketch, text)));
        struct pl_map_slot *slot =
            pl_map_insert(&sketch->stacks, pl_pair(stack, frame), (uint32_t)model->stacks.count);
        assert_non_null(slot);
        if (slot->value == model->stacks.count)
            assert_true(pl_vector_push(&model->stacks, (struct pl_report_stack){stack, frame}));
        stack = slot->value;
    }
    return stack;
}

void sketch_add_samples(struct sketch *sketch, struct sketch_samples samples)
{
    uint64_t row[PL_STREAM_COLUMN_COUNT] = {
        [PL_STREAM_THREAD] = samples.thread,
        [PL_STREAM_CPU] = samples.cpu,
        [PL_STREAM_VALUE] = samples.weight ? samples.weight : 1,
        [PL_STREAM_STACK] = add_stack(sketch, samples.stack),
        [PL_STREAM_STACK_POINTER] = samples.stack_pointer,
    };
    for (uint32_t index = 0; index < samples.count; index++) {
        row[PL_STREAM_TIME] = SKETCH_START_NS + sketch->time_ns;
        assert_ok(pl_writer_add_row(sketch->writer, PL_STREAM_SAMPLES, samples.source, row));
        sketch->time_ns += PL_NS_PER_MS;
    }
    sketch->model.sources.items[samples.source].samples += samples.count;
}

void sketch_frame_size(struct sketch *sketch, const char *symbol, uint32_t bytes,
                       enum pl_frame_kind kind)
{
    pl_frame_sizes_add(&sketch->frame_sizes, add_function(sketch, symbol, APP, PL_FUNCTION_SYMBOL),
                       (struct pl_frame_size){bytes, (uint8_t)kind, PL_FRAME_FROM_TABLE});
}

struct pl_report *sketch_report(struct sketch *sketch)
{
    if (sketch->report)
        return sketch->report;
    sketch->model.info.end_ns = SKETCH_START_NS + sketch->time_ns;
    if (sketch->frame_sizes.size)
        assert_ok(pl_writer_attach(sketch->writer, PL_ATTACHMENT_CODE, pl_frame_sizes_key(APP),
                                   pl_buffer_bytes(&sketch->frame_sizes)));
    assert_ok(pl_writer_commit(sketch->writer, &sketch->model, PL_STAGE_COMPLETE));
    assert_ok(pl_report_open(sketch_path(sketch, "sketch.plr"), &sketch->report));
    return sketch->report;
}

struct pl_error *sketch_try(struct sketch *sketch, struct pl_query query)
{
    query.size = sizeof query;
    pl_table_destroy(PL_TAKE(sketch->table));
    return pl_query_run(sketch_report(sketch), &query, NULL, &sketch->table);
}

struct pl_table *sketch_run(struct sketch *sketch, struct pl_query query)
{
    assert_ok(sketch_try(sketch, query));
    return sketch->table;
}

uint32_t sketch_function(const struct sketch *sketch, const char *name)
{
    PL_AUTO_FREE char *source = pl_format("source %s", name);
    PL_AUTO_FREE char *symbol = pl_format("symbol %s", name);
    uint32_t id = pl_interner_find(&sketch->functions, source);
    if (id == PL_NONE)
        id = pl_interner_find(&sketch->functions, symbol);
    assert_int_not_equal(id, PL_NONE);
    return id + 1;
}

static uint32_t column_named(const struct pl_table *table, const char *name)
{
    uint32_t column = pl_table_find_column(table, name);
    if (column == PL_NO_ID)
        fail_msg("the table has no column %s", name);
    return column;
}

static void put_cell(struct sketch *sketch, uint32_t row, uint32_t column)
{
    const char *text = pl_table_text(sketch->table, row, column);
    if (pl_table_column_type(sketch->table, column) == PL_COLUMN_TEXT)
        pl_buffer_print(&sketch->text, "%s", *text ? text : "-");
    else if (!pl_put_number(&sketch->text, sketch->table, row, column))
        pl_buffer_print(&sketch->text, "-");
}

const char *sketch_cells(struct sketch *sketch, const char *columns)
{
    sketch->text.size = 0;
    for (uint32_t row = 0; row < pl_table_row_count(sketch->table); row++) {
        PL_AUTO_FREE char *names = strdup(columns);
        pl_buffer_print(&sketch->text, "%s", row ? " | " : "");
        for (char *rest = names, *name; (name = strsep(&rest, " "));) {
            put_cell(sketch, row, column_named(sketch->table, name));
            pl_buffer_print(&sketch->text, "%s", rest ? " " : "");
        }
    }
    return pl_buffer_text(&sketch->text);
}

int64_t cell_integer(const struct pl_table *table, uint32_t row, const char *column)
{
    return pl_table_integer(table, row, column_named(table, column));
}

double cell_real(const struct pl_table *table, uint32_t row, const char *column)
{
    return pl_table_real(table, row, column_named(table, column));
}

const char *cell_text(const struct pl_table *table, uint32_t row, const char *column)
{
    return pl_table_text(table, row, column_named(table, column));
}
