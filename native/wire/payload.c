/* Encodes and decodes messages. A field is its tag, its size (both LEB128) and its bytes. */
#include "wire/payload.h"

#include "base/cursor.h"
#include "base/text.h"

enum field_type {
    FIELD_END,
    FIELD_NUMBER,
    FIELD_REAL,
    FIELD_TEXT,
    FIELD_BYTES,
};

struct field {
    enum field_type type;
    size_t offset;
};

/* clang-format off */
#define FIELD(message, member)                                                                     \
    {_Generic(((struct message *)0)->member, uint64_t: FIELD_NUMBER, double: FIELD_REAL,           \
              const char *: FIELD_TEXT, struct pl_bytes: FIELD_BYTES),                             \
     offsetof(struct message, member)}

/* A field's tag is its place in its list, from 1. So add only at the end. */
static const struct field NO_FIELDS[] = {{0}};
static const struct field HELLO[] = {FIELD(pl_hello, version), FIELD(pl_hello, software), {0}};
static const struct field REQUEST[] = {
    FIELD(pl_request, version), FIELD(pl_request, operation), FIELD(pl_request, flags),
    FIELD(pl_request, token), FIELD(pl_request, settings), {0}};
static const struct field SETTINGS[] = {
    FIELD(pl_settings, scope), FIELD(pl_settings, flags), FIELD(pl_settings, rate_hz),
    FIELD(pl_settings, call_graph), FIELD(pl_settings, stack_bytes),
    FIELD(pl_settings, duration_ns), FIELD(pl_settings, buffer_bytes),
    FIELD(pl_settings, kept_images), FIELD(pl_settings, pids), FIELD(pl_settings, command),
    FIELD(pl_settings, working_directory), FIELD(pl_settings, environment),
    FIELD(pl_settings, user), FIELD(pl_settings, process_name), FIELD(pl_settings, events),
    FIELD(pl_settings, counter_file), {0}};
static const struct field TARGET[] = {
    FIELD(pl_target_description, machine), FIELD(pl_target_description, host_name),
    FIELD(pl_target_description, kernel_release), FIELD(pl_target_description, kernel_build_id),
    FIELD(pl_target_description, cpu_count), FIELD(pl_target_description, page_size),
    FIELD(pl_target_description, cpus), FIELD(pl_target_description, pmus), {0}};
static const struct field EVENT[] = {
    FIELD(pl_event_description, attribute), FIELD(pl_event_description, source),
    FIELD(pl_event_description, source_kind), FIELD(pl_event_description, precision),
    FIELD(pl_event_description, woken_tid_offset), {0}};
static const struct field COUNTER[] = {
    FIELD(pl_counter_entry, name), FIELD(pl_counter_entry, title), FIELD(pl_counter_entry, unit),
    FIELD(pl_counter_entry, counter_class), FIELD(pl_counter_entry, scale),
    FIELD(pl_counter_entry, group), FIELD(pl_counter_entry, can_sample),
    FIELD(pl_counter_entry, slots), FIELD(pl_counter_entry, cpus), {0}};
static const struct field STARTED[] = {
    FIELD(pl_started, time_ns), FIELD(pl_started, wall_ns), FIELD(pl_started, has_exact_clock),
    {0}};
static const struct field FILE_NOTE[] = {
    FIELD(pl_file_note, role), FIELD(pl_file_note, path), FIELD(pl_file_note, build_id),
    FIELD(pl_file_note, inode), FIELD(pl_file_note, pid), FIELD(pl_file_note, size),
    FIELD(pl_file_note, copy), FIELD(pl_file_note, checksum), {0}};
static const struct field ANSWER[] = {FIELD(pl_answer, copy), FIELD(pl_answer, is_wanted), {0}};
static const struct field PIECE[] = {
    FIELD(pl_piece, copy), FIELD(pl_piece, offset), FIELD(pl_piece, is_last),
    FIELD(pl_piece, data), FIELD(pl_piece, modified_ns), {0}};
static const struct field MODULE[] = {
    FIELD(pl_module_note, name), FIELD(pl_module_note, runtime_addr), FIELD(pl_module_note, size),
    FIELD(pl_module_note, since_ns), FIELD(pl_module_note, build_id),
    FIELD(pl_module_note, sections), {0}};
static const struct field NOTICE[] = {
    FIELD(pl_notice, code), FIELD(pl_notice, text), FIELD(pl_notice, remedy),
    FIELD(pl_notice, topic), {0}};
static const struct field STATUS[] = {
    FIELD(pl_status, elapsed_ns), FIELD(pl_status, samples), FIELD(pl_status, lost),
    FIELD(pl_status, is_finishing), FIELD(pl_status, unsent_bytes), {0}};
static const struct field OUTPUT[] = {FIELD(pl_relayed_output, stream), FIELD(pl_relayed_output, data), {0}};
/* clang-format on */

static const struct field *fields_of(enum pl_chunk_kind kind)
{
    static const struct {
        enum pl_chunk_kind kind;
        const struct field *fields;
    } layouts[] = {
        {PL_CHUNK_HELLO, HELLO},    {PL_CHUNK_SETTINGS, SETTINGS}, {PL_CHUNK_TARGET, TARGET},
        {PL_CHUNK_EVENT, EVENT},    {PL_CHUNK_COUNTER, COUNTER},   {PL_CHUNK_STARTED, STARTED},
        {PL_CHUNK_FILE, FILE_NOTE}, {PL_CHUNK_MODULE, MODULE},     {PL_CHUNK_WARNING, NOTICE},
        {PL_CHUNK_END, STATUS},     {PL_CHUNK_REQUEST, REQUEST},   {PL_CHUNK_STATUS, STATUS},
        {PL_CHUNK_OUTPUT, OUTPUT},  {PL_CHUNK_OFFER, FILE_NOTE},   {PL_CHUNK_ANSWER, ANSWER},
        {PL_CHUNK_PIECE, PIECE},    {PL_CHUNK_ERROR, NOTICE},      {PL_CHUNK_FINDING, NOTICE},
    };
    for (size_t i = 0; i < PL_COUNT_OF(layouts); i++) {
        if (layouts[i].kind == kind)
            return layouts[i].fields;
    }
    return NO_FIELDS;
}

/* A number, or the bits of a real, is stored without its leading zero bytes. */
static struct pl_bytes bytes_of(enum field_type type, const void *member)
{
    if (type == FIELD_BYTES)
        return *(const struct pl_bytes *)member;
    if (type == FIELD_TEXT) {
        const char *text = *(const char *const *)member;
        return (struct pl_bytes){(const uint8_t *)text, text && *text ? strlen(text) + 1 : 0};
    }
    struct pl_bytes number = {member, sizeof(uint64_t)};
    while (number.size && !number.data[number.size - 1])
        number.size--;
    return number;
}

void pl_payload_encode(enum pl_chunk_kind kind, const void *message, struct pl_buffer *payload)
{
    const struct field *fields = fields_of(kind);
    for (size_t i = 0; fields[i].type != FIELD_END; i++) {
        struct pl_bytes value = bytes_of(fields[i].type, (const char *)message + fields[i].offset);
        if (!value.size)
            continue;
        pl_buffer_put_uleb(payload, i + 1);
        pl_buffer_put_uleb(payload, value.size);
        pl_buffer_put(payload, value.data, value.size);
    }
}

void pl_payload_put(enum pl_chunk_kind kind, const void *message, struct pl_buffer *chunks)
{
    size_t start = pl_chunk_begin(chunks);
    pl_payload_encode(kind, message, chunks);
    pl_chunk_end(chunks, start, kind);
}

static bool set_field(const struct field *field, struct pl_bytes value, void *message)
{
    void *member = (char *)message + field->offset;
    struct pl_cursor cursor = pl_cursor_of(value);
    if (field->type == FIELD_BYTES) {
        *(struct pl_bytes *)member = value;
    } else if (field->type == FIELD_TEXT) {
        *(const char **)member = value.size ? pl_cursor_string(&cursor) : "";
    } else {
        uint64_t bits = pl_cursor_uint(&cursor, value.size);
        memcpy(member, &bits, sizeof bits);
    }
    return !cursor.failed;
}

bool pl_payload_decode(enum pl_chunk_kind kind, struct pl_bytes payload, void *message)
{
    const struct field *fields = fields_of(kind);
    size_t count = 0;
    while (fields[count].type != FIELD_END)
        set_field(&fields[count++], (struct pl_bytes){0}, message);
    struct pl_cursor cursor = pl_cursor_of(payload);
    while (pl_cursor_left(&cursor)) {
        uint64_t tag = pl_cursor_uleb(&cursor);
        struct pl_bytes value = pl_cursor_bytes(&cursor, pl_cursor_uleb(&cursor));
        if (tag && tag <= count && !set_field(&fields[tag - 1], value, message))
            return false;
    }
    return !cursor.failed;
}

const char *pl_list_next(struct pl_bytes *list)
{
    struct pl_cursor cursor = pl_cursor_of(*list);
    const char *text = pl_cursor_string(&cursor);
    *list = (struct pl_bytes){cursor.next, pl_cursor_left(&cursor)};
    return cursor.failed ? NULL : text;
}

void pl_list_add(struct pl_buffer *list, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    PL_AUTO_FREE char *text = pl_format_list(format, arguments);
    va_end(arguments);
    if (text)
        pl_buffer_put_string(list, text);
    else
        list->failed = true;
}
