/* The model's tables as columns. A column's number is its place in the lists below, so new ones go
 * at the end. */
#include "report/tables.h"

#include "base/text.h"
#include "report/format.h"

enum field_type {
    FIELD_NUMBER,
    FIELD_TEXT,
    FIELD_ID,          /* a row of `target` */
    FIELD_OPTIONAL_ID, /* or PL_NONE */
    FIELD_PARENT,      /* an earlier row of its own table, or PL_NONE */
};

/* The width that marks a column of strings. */
enum {
    TEXT_WIDTH = UINT8_MAX
};

struct field {
    size_t offset;
    size_t size;
    enum field_type type;
    enum pl_model_table target;
};

#define FIELD(row, member, type, target)                                                           \
    {                                                                                              \
        offsetof(struct pl_report_##row, member), sizeof(((struct pl_report_##row *)0)->member),   \
            type, target                                                                           \
    }
#define NUMBER(row, member) FIELD(row, member, FIELD_NUMBER, 0)
#define TEXT(row, member) FIELD(row, member, FIELD_TEXT, 0)
#define ID(row, member, table) FIELD(row, member, FIELD_ID, PL_MODEL_##table)
#define OPTIONAL_ID(row, member, table) FIELD(row, member, FIELD_OPTIONAL_ID, PL_MODEL_##table)
#define PARENT(row, member) FIELD(row, member, FIELD_PARENT, 0)

static const struct field INFO[] = {
    TEXT(info, input),
    TEXT(info, host_name),
    TEXT(info, kernel_release),
    TEXT(info, command),
    NUMBER(info, arch),
    NUMBER(info, cpu_count),
    NUMBER(info, is_incomplete),
    NUMBER(info, started_wall_ns),
    NUMBER(info, start_ns),
    NUMBER(info, end_ns),
    NUMBER(info, is_from_gatord),
};
static const struct field SOURCES[] = {
    TEXT(source, name),         TEXT(source, unit),           NUMBER(source, kind),
    NUMBER(source, is_precise), NUMBER(source, samples),      NUMBER(source, lost),
    NUMBER(source, throttles),  NUMBER(source, throttled_ns), NUMBER(source, skipped_caller),
};
static const struct field COUNTERS[] = {
    TEXT(counter, name),    TEXT(counter, title),
    TEXT(counter, unit),    NUMBER(counter, counter_class),
    NUMBER(counter, scale), NUMBER(counter, is_from_program),
};
static const struct field CORES[] = {TEXT(core, design), NUMBER(core, cluster)};
static const struct field PROCESSES[] = {TEXT(process, name), NUMBER(process, pid)};
static const struct field THREADS[] = {
    TEXT(thread, name),
    ID(thread, process, PROCESSES),
    NUMBER(thread, tid),
};
static const struct field IMAGES[] = {
    TEXT(image, name),       TEXT(image, path),       TEXT(image, build_id),
    TEXT(image, file),       TEXT(image, debug_file), TEXT(image, searched),
    TEXT(image, remedy),     NUMBER(image, kind),     NUMBER(image, status),
    NUMBER(image, features), NUMBER(image, arch),     NUMBER(image, modified_ns),
};
static const struct field FRAMES[] = {
    NUMBER(frame, address),
    ID(frame, image, IMAGES),
    OPTIONAL_ID(frame, symbol, FUNCTIONS),
    OPTIONAL_ID(frame, location, LOCATIONS),
};
static const struct field STACKS[] = {PARENT(stack, parent), ID(stack, frame, FRAMES)};
static const struct field FUNCTIONS[] = {
    TEXT(function, name),    ID(function, image, IMAGES),
    NUMBER(function, flags), OPTIONAL_ID(function, file, FILES),
    NUMBER(function, line),  NUMBER(function, address),
    NUMBER(function, size),
};
static const struct field LOCATIONS[] = {
    ID(location, function, FUNCTIONS),
    OPTIONAL_ID(location, file, FILES),
    NUMBER(location, line),
    PARENT(location, caller),
};
static const struct field FILES[] = {TEXT(file, path), NUMBER(file, modified_ns)};
static const struct field WARNINGS[] = {
    TEXT(warning, kind),
    TEXT(warning, text),
    TEXT(warning, remedy),
};
static const struct field STOPS[] = {
    NUMBER(stop, pid),
    NUMBER(stop, others_ran),
    NUMBER(stop, from_ns),
    NUMBER(stop, to_ns),
};
static const struct field TRACKS[] = {
    TEXT(track, name),
    TEXT(track, group),
    NUMBER(track, kind),
    ID(track, process, PROCESSES),
    OPTIONAL_ID(track, thread, THREADS),
    OPTIONAL_ID(track, parent, TRACKS),
    NUMBER(track, count),
};
static const struct field PAGES[] = {
    NUMBER(page, first_ns),
    NUMBER(page, last_ns),
    NUMBER(page, count),
};
static const struct field TIMINGS[] = {
    TEXT(timing, stage),
    TEXT(timing, image),
    NUMBER(timing, wall_ns),
};

struct schema {
    size_t vector_offset;
    size_t row_size;
    const struct field *fields;
    size_t field_count;
};

#define SCHEMA(member, row, fields)                                                                \
    {                                                                                              \
        offsetof(struct pl_model, member), sizeof(struct pl_report_##row), fields,                 \
            PL_COUNT_OF(fields)                                                                    \
    }

static const struct schema SCHEMAS[PL_MODEL_TABLE_COUNT] = {
    SCHEMA(info, info, INFO),
    SCHEMA(sources, source, SOURCES),
    SCHEMA(counters, counter, COUNTERS),
    SCHEMA(processes, process, PROCESSES),
    SCHEMA(threads, thread, THREADS),
    SCHEMA(images, image, IMAGES),
    SCHEMA(frames, frame, FRAMES),
    SCHEMA(stacks, stack, STACKS),
    SCHEMA(functions, function, FUNCTIONS),
    SCHEMA(locations, location, LOCATIONS),
    SCHEMA(files, file, FILES),
    SCHEMA(warnings, warning, WARNINGS),
    SCHEMA(stops, stop, STOPS),
    SCHEMA(cores, core, CORES),
    SCHEMA(tracks, track, TRACKS),
    SCHEMA(pages, page, PAGES),
    SCHEMA(timings, timing, TIMINGS),
};

/* Any of the model's vectors. It is copied in and out, since the types differ. */
struct rows {
    char *items;
    size_t count;
    size_t capacity;
};

static struct rows rows_of(const struct pl_model *model, enum pl_model_table table)
{
    struct rows rows = {(char *)&model->info, 1, 1};
    if (table != PL_MODEL_INFO)
        memcpy(&rows, (const char *)model + SCHEMAS[table].vector_offset, sizeof rows);
    return rows;
}

size_t pl_model_row_count(const struct pl_model *model, enum pl_model_table table)
{
    return rows_of(model, table).count;
}

/* Ids that may be absent are stored one higher, which makes PL_NONE a small number. */
static uint32_t shift_of(const struct field *field)
{
    return field->type == FIELD_OPTIONAL_ID || field->type == FIELD_PARENT;
}

static uint64_t get_number(const struct field *field, const char *row)
{
    uint64_t wide;
    uint32_t narrow;
    if (field->size == sizeof wide) {
        memcpy(&wide, row + field->offset, sizeof wide);
        return wide;
    }
    memcpy(&narrow, row + field->offset, sizeof narrow);
    return narrow + shift_of(field);
}

static void set_number(const struct field *field, char *row, uint64_t wide)
{
    uint32_t narrow = (uint32_t)wide - shift_of(field);
    if (field->size == sizeof wide)
        memcpy(row + field->offset, &wide, sizeof wide);
    else
        memcpy(row + field->offset, &narrow, sizeof narrow);
}

void pl_model_encode(const struct pl_model *model, enum pl_model_table table, size_t first,
                     struct pl_buffer *head)
{
    const struct schema *schema = &SCHEMAS[table];
    struct rows rows = rows_of(model, table);
    size_t count = PL_MIN(rows.count - first, (size_t)PL_TABLE_BLOCK_ROWS);
    const char *start = rows.items + first * schema->row_size;
    pl_buffer_put_u32(head, table);
    pl_buffer_put_u32(head, (uint32_t)first);
    pl_buffer_put_u32(head, (uint32_t)count);
    for (const struct field *field = schema->fields; field < schema->fields + schema->field_count;
         field++) {
        if (field->type == FIELD_TEXT) {
            pl_buffer_put_u8(head, TEXT_WIDTH);
            for (size_t i = 0; i < count; i++)
                pl_buffer_put_string(
                    head, *(const char *const *)(start + i * schema->row_size + field->offset));
            continue;
        }
        uint64_t values[PL_TABLE_BLOCK_ROWS];
        for (size_t i = 0; i < count; i++)
            values[i] = get_number(field, start + i * schema->row_size);
        struct pl_packing packing = pl_packing_choose(values, count);
        if (field == schema->fields && !packing.width)
            packing.width = 1; /* a row costs a byte or more, which bounds what a file can claim */
        pl_buffer_put_u8(head, packing.width);
        pl_buffer_put_u64(head, packing.base);
        pl_pack(packing, values, count, head);
    }
}

static struct pl_error *decode_texts(struct pl_model *model, bool keeps, struct pl_cursor *head,
                                     char *place, size_t stride, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *text = head ? pl_cursor_string(head) : "";
        text = *text && keeps ? pl_arena_string(&model->arena, text) : "";
        PL_TRY_ALLOC(text);
        memcpy(place + i * stride, &text, sizeof text);
    }
    return NULL;
}

static void decode_numbers(struct pl_cursor *head, uint8_t width, uint64_t *values, size_t count)
{
    struct pl_packing packing = {.width = width};
    if (head)
        packing.base = pl_cursor_u64(head);
    struct pl_bytes packed = head ? pl_cursor_bytes(head, count * width) : (struct pl_bytes){0};
    if (head && (head->failed || width > sizeof *values)) {
        pl_cursor_fail(head);
        packing.width = 0;
    }
    pl_unpack(packing, packed.data, count, values);
}

struct pl_error *pl_model_decode(struct pl_model *model, struct pl_cursor *head,
                                 bool names_functions)
{
    uint32_t table = pl_cursor_u32(head);
    size_t first = pl_cursor_u32(head);
    size_t count = pl_cursor_u32(head);
    if (table >= PL_MODEL_TABLE_COUNT || !pl_cursor_expect(head, count, 1))
        return NULL;
    const struct schema *schema = &SCHEMAS[table];
    struct rows rows = rows_of(model, table);
    if (!count || count > PL_TABLE_BLOCK_ROWS || first > rows.count ||
        (table == PL_MODEL_INFO && first + count > 1)) {
        pl_cursor_fail(head);
        return NULL;
    }
    if (first + count > rows.count) {
        PL_TRY_ALLOC(pl_vector_set_count(&rows.items, &rows.count, &rows.capacity, first + count,
                                         schema->row_size));
        memcpy((char *)model + schema->vector_offset, &rows, sizeof rows);
    }

    char *start = rows.items + first * schema->row_size;
    bool keeps_texts = names_functions || table != PL_MODEL_FUNCTIONS;
    for (const struct field *field = schema->fields; field < schema->fields + schema->field_count;
         field++) {
        /* A column that an older writer lacked reads as zero, empty or PL_NONE. */
        struct pl_cursor *column = pl_cursor_left(head) ? head : NULL;
        uint8_t width = column ? pl_cursor_u8(column) : 0;
        if (field->type == FIELD_TEXT) {
            if (column && width != TEXT_WIDTH)
                pl_cursor_fail(head);
            PL_TRY(decode_texts(model, keeps_texts, column, start + field->offset, schema->row_size,
                                count));
            continue;
        }
        uint64_t values[PL_TABLE_BLOCK_ROWS];
        decode_numbers(column, width, values, count);
        for (size_t i = 0; i < count; i++)
            set_number(field, start + i * schema->row_size, values[i]);
    }
    return NULL;
}

static bool ids_are_valid(const struct pl_model *model, enum pl_model_table table,
                          const struct field *field)
{
    struct rows rows = rows_of(model, table);
    size_t target_count = pl_model_row_count(model, field->target);
    for (size_t i = 0; i < rows.count; i++) {
        size_t limit = (field->type == FIELD_PARENT ? i : target_count) + shift_of(field);
        if (get_number(field, rows.items + i * SCHEMAS[table].row_size) >= limit)
            return false;
    }
    return true;
}

bool pl_model_is_consistent(const struct pl_model *model)
{
    for (enum pl_model_table table = 0; table < PL_MODEL_TABLE_COUNT; table++) {
        for (size_t i = 0; i < SCHEMAS[table].field_count; i++) {
            const struct field *field = &SCHEMAS[table].fields[i];
            if (field->type >= FIELD_ID && !ids_are_valid(model, table, field))
                return false;
        }
    }
    return model->info.start_ns <= model->info.end_ns;
}
