/* simpleperf's features and records (record_file_format.h and record_file.proto in its sources). */
#include "source/simpleperf.h"

#include "base/text.h"

enum feature {
    FEATURE_FILE = 128,
    FEATURE_META_INFO = 129,
    FEATURE_FILE_PROTOBUF = 132,
};

enum record_type {
    RECORD_KERNEL_SYMBOLS = 32769,
    RECORD_EVENT_IDS = 32772,
    RECORD_PIECE = 32773,
    RECORD_LAST_PIECE = 32774,
};

enum file_type {
    FILE_KERNEL = 0,

    FILE_ELF = 2,
};

enum file_field {
    FILE_PATH = 1,
    FILE_TYPE = 2,
    FILE_LOWEST_ADDRESS = 3,
    FILE_SYMBOL = 4,
    FILE_ELF_DETAILS = 6,
};

enum symbol_field {
    SYMBOL_ADDRESS = 1,
    SYMBOL_SIZE = 2,
    SYMBOL_NAME = 3,
};

enum wire_type {
    WIRE_NUMBER = 0,
    WIRE_BYTES = 2,
};

struct file_entry {
    const char *path;
    uint64_t type;
    uint64_t lowest_address; /* of its code */
    uint64_t lowest_offset;  /* where that lies in the file; UINT64_MAX when unknown */
    PL_VECTOR(struct pl_recorded_symbol) symbols;
};

static struct pl_error *add_file(struct pl_recording *recording, const struct file_entry *entry)
{
    size_t count = entry->symbols.count;
    struct pl_recorded_symbol *symbols =
        pl_arena_allocate(&recording->arena, count, sizeof *symbols);
    PL_TRY_ALLOC(symbols);
    if (!count || !entry->path)
        return NULL;
    memcpy(symbols, entry->symbols.items, count * sizeof *symbols);
    struct pl_recorded_file file = {.path = entry->path, .symbols = symbols, .symbol_count = count};
    if (entry->type == FILE_KERNEL) {
        file.path = PL_KERNEL_PATH;
    } else if (entry->type == FILE_ELF && entry->lowest_offset == UINT64_MAX) {
        file.symbol_bias = entry->lowest_address;
        file.bias_is_of_mapping = true;
    } else if (entry->type == FILE_ELF) {
        file.symbol_bias = entry->lowest_address - entry->lowest_offset;
    }
    PL_TRY_ALLOC(pl_vector_push(&recording->files, file));
    return NULL;
}

static struct pl_error *read_plain_file(struct pl_arena *arena, struct pl_cursor *body,
                                        struct file_entry *entry)
{
    const size_t least_symbol_size = sizeof(uint64_t) + sizeof(uint32_t) + 1;
    entry->path = pl_arena_string(arena, pl_cursor_string(body));
    entry->type = pl_cursor_u32(body);
    entry->lowest_address = pl_cursor_u64(body);
    uint32_t count = pl_cursor_u32(body);
    for (; count && pl_cursor_expect(body, count, least_symbol_size); count--) {
        struct pl_recorded_symbol symbol = {.address = pl_cursor_u64(body)};
        symbol.size = pl_cursor_u32(body);
        symbol.name = pl_arena_string(arena, pl_cursor_string(body));
        PL_TRY_ALLOC(symbol.name && pl_vector_push(&entry->symbols, symbol));
    }
    if (entry->type == FILE_ELF && pl_cursor_left(body) >= sizeof(uint64_t))
        entry->lowest_offset = pl_cursor_u64(body);
    return NULL;
}

struct protobuf_field {
    uint64_t id;
    uint64_t number;
    struct pl_bytes bytes;
};

/* The message uses only the two wire types. */
static bool next_field(struct pl_cursor *message, struct protobuf_field *field)
{
    if (!pl_cursor_left(message))
        return false;
    uint64_t key = pl_cursor_uleb(message);
    *field = (struct protobuf_field){.id = key >> 3, .number = pl_cursor_uleb(message)};
    if ((key & 7) == WIRE_BYTES)
        field->bytes = pl_cursor_bytes(message, field->number);
    else if ((key & 7) != WIRE_NUMBER)
        pl_cursor_fail(message);
    return !message->failed;
}

static struct pl_error *read_protobuf_symbol(struct pl_arena *arena, struct pl_cursor message,
                                             struct file_entry *entry)
{
    struct pl_recorded_symbol symbol = {.name = ""};
    for (struct protobuf_field field; next_field(&message, &field);) {
        if (field.id == SYMBOL_ADDRESS)
            symbol.address = field.number;
        else if (field.id == SYMBOL_SIZE)
            symbol.size = field.number;
        else if (field.id == SYMBOL_NAME)
            symbol.name = pl_arena_copy(arena, field.bytes.data, field.bytes.size);
    }
    PL_TRY_ALLOC(symbol.name && pl_vector_push(&entry->symbols, symbol));
    return NULL;
}

static struct pl_error *read_protobuf_file(struct pl_arena *arena, struct pl_cursor *message,
                                           struct file_entry *entry)
{
    for (struct protobuf_field field; next_field(message, &field);) {
        struct pl_cursor inner = pl_cursor_of(field.bytes);
        if (field.id == FILE_PATH)
            entry->path = pl_arena_copy(arena, field.bytes.data, field.bytes.size);
        else if (field.id == FILE_TYPE)
            entry->type = field.number;
        else if (field.id == FILE_LOWEST_ADDRESS)
            entry->lowest_address = field.number;
        else if (field.id == FILE_SYMBOL)
            PL_TRY(read_protobuf_symbol(arena, inner, entry));
        else if (field.id == FILE_ELF_DETAILS)
            entry->lowest_offset = next_field(&inner, &field) ? field.number : 0;
    }
    return NULL;
}

static struct pl_error *read_files(struct pl_recording *recording, struct pl_cursor *body,
                                   bool is_protobuf)
{
    while (pl_cursor_left(body)) {
        struct pl_cursor one = pl_cursor_sub(body, pl_cursor_u32(body));
        struct file_entry entry = {.lowest_offset = UINT64_MAX};
        struct pl_error *error =
            (is_protobuf ? read_protobuf_file : read_plain_file)(&recording->arena, &one, &entry);
        if (!error)
            error = add_file(recording, &entry);
        pl_vector_deinit(&entry.symbols);
        PL_TRY(error);
    }
    return NULL;
}

/* Lines of "NAME,TYPE,CONFIG". */
static void name_events(struct pl_perf_header *header, const char *text)
{
    struct pl_cursor lines = pl_cursor_over(text, strlen(text));
    while (pl_cursor_left(&lines)) {
        struct pl_bytes line = pl_cursor_line(&lines);
        char *name = pl_arena_copy(&header->recording->arena, line.data, line.size);
        char *comma = name ? strchr(name, ',') : NULL;
        if (!comma)
            continue;
        *comma = '\0';
        uint64_t type = strtoull(comma + 1, &comma, 10);
        uint64_t config = *comma ? strtoull(comma + 1, NULL, 10) : 0;
        for (size_t i = 0; i < header->decoder.attrs.count; i++) {
            const struct pl_perf_attr *attr = &header->decoder.attrs.items[i];
            if (attr->type == type && attr->config == config && attr->source != PL_NONE)
                header->recording->data_sources.items[attr->source].name = name;
        }
    }
}

static void read_meta_info(struct pl_perf_header *header, struct pl_cursor *body)
{
    while (pl_cursor_left(body)) {
        const char *key = pl_cursor_string(body);
        const char *value = pl_cursor_string(body);
        if (pl_equals(key, "event_type_info"))
            name_events(header, value);
        else if (pl_equals(key, "timestamp"))
            header->recording->started_wall_ns = strtoull(value, NULL, 10) * PL_NS_PER_SECOND;
    }
}

struct pl_error *pl_simpleperf_add_feature(struct pl_perf_header *header, uint64_t feature,
                                           struct pl_cursor body)
{
    header->is_simpleperf |= feature >= FEATURE_FILE;
    if (feature == FEATURE_FILE || feature == FEATURE_FILE_PROTOBUF)
        return read_files(header->recording, &body, feature == FEATURE_FILE_PROTOBUF);
    if (feature == FEATURE_META_INFO)
        read_meta_info(header, &body);
    return NULL;
}

static struct pl_error *add_whole_record(struct pl_perf_header *header, uint32_t type,
                                         struct pl_cursor *body)
{
    struct pl_recording *recording = header->recording;
    if (type == RECORD_KERNEL_SYMBOLS) {
        struct pl_bytes text = pl_cursor_bytes(body, pl_cursor_u32(body));
        text.data = (const uint8_t *)pl_arena_copy(&recording->arena, text.data, text.size);
        PL_TRY_ALLOC(text.data);
        recording->kallsyms = text;
    } else if (type == RECORD_EVENT_IDS) {
        for (uint64_t count = pl_cursor_u64(body); count && !body->failed; count--) {
            uint64_t attr_index = pl_cursor_u64(body);
            uint64_t id = pl_cursor_u64(body);
            if (attr_index < header->decoder.attrs.count)
                PL_TRY(pl_perf_decoder_add_id(&header->decoder, id, (uint32_t)attr_index));
        }
    }
    return NULL;
}

struct pl_error *pl_simpleperf_add_record(struct pl_perf_header *header, struct pl_buffer *pieces,
                                          uint32_t type, struct pl_cursor body)
{
    if (type == RECORD_PIECE) {
        pl_buffer_put(pieces, body.next, pl_cursor_left(&body));
        PL_TRY_ALLOC(!pieces->failed);
        return NULL;
    }
    if (type == RECORD_LAST_PIECE) {
        body = pl_cursor_of(pl_buffer_bytes(pieces));
        type = pl_cursor_u32(&body);
        pl_cursor_skip(&body, sizeof(uint32_t)); /* size */
        pieces->size = 0;
    }
    return add_whole_record(header, type, &body);
}

void pl_simpleperf_adjust(struct pl_event *event)
{
    enum {
        PROTECTION_OF_JIT_SYMBOLS = 0x4000
    };
    if (event->kind == PL_EVENT_MAPPING) {
        /* Stacks also pass through the bytecode that Android's interpreter runs. */
        event->mapping.is_executable = true;
        if (event->mapping.protection & PROTECTION_OF_JIT_SYMBOLS)
            event->mapping.file_offset = event->mapping.runtime_addr;
    }
    /* It unwinds on the device, and stores the result where the kernel's chain would be. */
    struct pl_sample_event *sample = &event->sample;
    if (event->kind == PL_EVENT_SAMPLE && sample->call_chain.size && !sample->stack.size)
        sample->has_user_chain = sample->wants_stack = sample->chain_is_unwound = true;
}
