/* Decodes kernel perf records into typed events. */
#include "wire/perf_record.h"

#include <linux/perf_event.h>
#include <sys/mman.h>

/* Spelled out because the headers of older systems lack them. */
enum {
    RECORD_KSYMBOL = 17,
    KSYMBOL_UNREGISTERS = 1,
    MISC_FORK_IS_SYNTHETIC = 1 << 13,
    MISC_SWITCH_WAS_PREEMPTION = 1 << 14,
    MISC_MAPPING_HAS_BUILD_ID = 1 << 14,
    FORMAT_LOST = 1 << 4,
    BRANCH_HAS_HARDWARE_INDEX = 1 << 17,
    BRANCH_HAS_COUNTERS = 1 << 19,
};

/* Bit positions in the attribute's flags. */
enum {
    FLAG_FREQUENCY = 10,
    FLAG_PRECISION = 15, /* two bits */
    FLAG_SAMPLE_ID_ALL = 18,
    FLAG_EXCLUDE_USER_CHAIN = 22,
    FLAG_USE_CLOCK_ID = 25,
};

enum {
    WORD = 8,
    ATTR_KNOWN_SIZE = 112,
    BRANCH_ENTRY_SIZE = 24,
    MAPPING_BUILD_ID_SIZE = 20,
    DEFAULT_CHAIN_LIMIT = 127,
    MONOTONIC_CLOCK_ID = 1,
};

/* The fields that end every record but a sample, when the attribute has sample_id_all. */
static const uint64_t TRAILER_FIELDS = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
                                       PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU |
                                       PERF_SAMPLE_IDENTIFIER;
static const uint64_t FIELDS_BEFORE_TIME =
    PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID;

struct pl_perf_attr pl_perf_attr_parse(struct pl_bytes bytes)
{
    uint8_t padded[ATTR_KNOWN_SIZE] = {0};
    if (bytes.size)
        memcpy(padded, bytes.data, PL_MIN(bytes.size, sizeof padded));
    struct pl_cursor cursor = pl_cursor_over(padded, sizeof padded);
    struct pl_perf_attr attr = {.source = PL_NONE};
    attr.type = pl_cursor_u32(&cursor);
    pl_cursor_skip(&cursor, sizeof(uint32_t)); /* size */
    attr.config = pl_cursor_u64(&cursor);
    attr.period = pl_cursor_u64(&cursor);
    attr.sample_type = pl_cursor_u64(&cursor);
    attr.read_format = pl_cursor_u64(&cursor);
    uint64_t flags = pl_cursor_u64(&cursor);
    pl_cursor_skip(&cursor, 3 * WORD); /* wake-up and breakpoint type, config1, config2 */
    attr.branch_sample_type = pl_cursor_u64(&cursor);
    attr.register_mask = pl_cursor_u64(&cursor);
    attr.stack_limit = pl_cursor_u32(&cursor);
    uint32_t clock_id = pl_cursor_u32(&cursor);
    pl_cursor_skip(&cursor, WORD + sizeof(uint32_t)); /* interrupt registers, AUX watermark */
    attr.chain_limit = pl_cursor_u16(&cursor);

    if (!attr.chain_limit)
        attr.chain_limit = DEFAULT_CHAIN_LIMIT;
    attr.uses_frequency = flags >> FLAG_FREQUENCY & 1;
    attr.is_precise = (flags >> FLAG_PRECISION & 3) >= 2;
    attr.has_sample_id = flags >> FLAG_SAMPLE_ID_ALL & 1;
    attr.excludes_user_chain = flags >> FLAG_EXCLUDE_USER_CHAIN & 1;
    attr.uses_monotonic_clock = (flags >> FLAG_USE_CLOCK_ID & 1) && clock_id == MONOTONIC_CLOCK_ID;
    return attr;
}

void pl_perf_decoder_deinit(struct pl_perf_decoder *decoder)
{
    pl_vector_deinit(&decoder->attrs);
    pl_map_deinit(&decoder->attrs_by_id);
}

struct pl_error *pl_perf_decoder_add_attr(struct pl_perf_decoder *decoder,
                                          const struct pl_perf_attr *attr)
{
    PL_TRY_ALLOC(pl_vector_push(&decoder->attrs, *attr));
    return NULL;
}

struct pl_error *pl_perf_decoder_add_id(struct pl_perf_decoder *decoder, uint64_t id,
                                        uint32_t attr_index)
{
    if (attr_index >= decoder->attrs.count)
        return pl_error_create(PL_ERROR_FORMAT, "an event id belongs to no event");
    PL_TRY_ALLOC(pl_map_put(&decoder->attrs_by_id, id, attr_index));
    return NULL;
}

bool pl_perf_record_next(struct pl_cursor *cursor, struct pl_perf_record *record)
{
    struct pl_cursor header = *cursor;
    record->type = pl_cursor_u32(&header);
    record->misc = pl_cursor_u16(&header);
    uint16_t size = pl_cursor_u16(&header);
    if (header.failed || size > pl_cursor_left(cursor))
        return false;
    if (size < PL_PERF_HEADER_SIZE) {
        pl_cursor_fail(cursor);
        return false;
    }
    record->bytes = pl_cursor_bytes(cursor, size);
    return true;
}

static uint32_t type_of(struct pl_bytes record)
{
    struct pl_cursor cursor = pl_cursor_of(record);
    return pl_cursor_u32(&cursor);
}

static uint64_t word_after_header(struct pl_bytes record, size_t index)
{
    struct pl_cursor cursor = pl_cursor_at(record, PL_PERF_HEADER_SIZE + index * WORD);
    return pl_cursor_u64(&cursor);
}

static uint64_t word_from_end(struct pl_bytes record, size_t index)
{
    size_t distance = (index + 1) * WORD;
    if (distance + PL_PERF_HEADER_SIZE > record.size)
        return 0;
    struct pl_cursor cursor = pl_cursor_at(record, record.size - distance);
    return pl_cursor_u64(&cursor);
}

/* All events of a recording keep the id in one place, so the first tells where. 0 means none. */
static uint64_t record_id(const struct pl_perf_attr *first, struct pl_bytes record, bool is_sample)
{
    uint64_t fields = first->sample_type;
    if (!is_sample && !first->has_sample_id)
        return 0;
    if (fields & PERF_SAMPLE_IDENTIFIER)
        return is_sample ? word_after_header(record, 0) : word_from_end(record, 0);
    if (!(fields & PERF_SAMPLE_ID))
        return 0;
    if (is_sample)
        return word_after_header(
            record,
            pl_count_bits(fields & (FIELDS_BEFORE_TIME | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR)));
    return word_from_end(record, pl_count_bits(fields & (PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU)));
}

/* Null for a sample of an unknown event. Records that a recorder made up carry no valid id. */
static const struct pl_perf_attr *attr_of(const struct pl_perf_decoder *decoder,
                                          struct pl_bytes record, bool is_sample)
{
    if (decoder->attrs.count <= 1)
        return decoder->attrs.count ? decoder->attrs.items : NULL;
    uint64_t id = record_id(decoder->attrs.items, record, is_sample);
    uint32_t index = id ? pl_map_get(&decoder->attrs_by_id, id) : 0;
    if (index == PL_NONE)
        return is_sample ? NULL : decoder->attrs.items;
    return &decoder->attrs.items[index];
}

uint64_t pl_perf_record_time(const struct pl_perf_decoder *decoder, struct pl_bytes record)
{
    bool is_sample = type_of(record) == PERF_RECORD_SAMPLE;
    const struct pl_perf_attr *attr = attr_of(decoder, record, is_sample);
    if (!attr || !(attr->sample_type & PERF_SAMPLE_TIME))
        return 0;
    uint64_t after_time = TRAILER_FIELDS & ~(uint64_t)(PERF_SAMPLE_TID | PERF_SAMPLE_TIME);
    uint64_t time_ns = 0;
    if (is_sample)
        time_ns = word_after_header(record, pl_count_bits(attr->sample_type & FIELDS_BEFORE_TIME));
    else if (attr->has_sample_id)
        time_ns = word_from_end(record, pl_count_bits(attr->sample_type & after_time));
    return time_ns == UINT64_MAX ? 0 : time_ns;
}

static PL_ALWAYS_INLINE struct pl_bytes take_array(struct pl_cursor *body, uint64_t count,
                                                   size_t item_size)
{
    return pl_cursor_bytes(body, pl_cursor_expect(body, count, item_size) ? count * item_size : 0);
}

static PL_ALWAYS_INLINE struct pl_bytes take_counts(struct pl_cursor *body, uint64_t format)
{
    const uint8_t *start = body->next;
    uint64_t members = format & PERF_FORMAT_GROUP ? pl_cursor_u64(body) : 1;
    uint64_t times = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    pl_cursor_skip(body, pl_count_bits(format & times) * WORD);
    take_array(body, members, (1 + pl_count_bits(format & (PERF_FORMAT_ID | FORMAT_LOST))) * WORD);
    return (struct pl_bytes){start, (size_t)(body->next - start)};
}

static PL_ALWAYS_INLINE void skip_branches(struct pl_cursor *body, uint64_t branch_type)
{
    uint64_t count = pl_cursor_u64(body);
    if (branch_type & BRANCH_HAS_HARDWARE_INDEX)
        pl_cursor_skip(body, WORD);
    take_array(body, count, BRANCH_ENTRY_SIZE + (branch_type & BRANCH_HAS_COUNTERS ? WORD : 0));
}

static PL_ALWAYS_INLINE void decode_user_state(const struct pl_perf_attr *attr,
                                               struct pl_cursor *body,
                                               struct pl_sample_event *sample)
{
    uint64_t abi = attr->sample_type & PERF_SAMPLE_REGS_USER ? pl_cursor_u64(body) : 0;
    if (abi != PERF_SAMPLE_REGS_ABI_NONE) {
        sample->is_32_bit = abi == PERF_SAMPLE_REGS_ABI_32;
        sample->register_mask = attr->register_mask;
        sample->registers = take_array(body, pl_count_bits(attr->register_mask), WORD);
    }
    uint64_t size = attr->sample_type & PERF_SAMPLE_STACK_USER ? pl_cursor_u64(body) : 0;
    if (size) {
        sample->stack = pl_cursor_bytes(body, size);
        uint64_t filled = pl_cursor_u64(body);
        sample->stack.size = (size_t)PL_MIN(filled, sample->stack.size);
    }
}

static PL_ALWAYS_INLINE void decode_thread_and_time(uint64_t fields, struct pl_cursor *body,
                                                    struct pl_event *event)
{
    if (fields & PERF_SAMPLE_TID) {
        event->pid = pl_cursor_u32(body);
        event->tid = pl_cursor_u32(body);
    }
    if (fields & PERF_SAMPLE_TIME)
        event->time_ns = pl_cursor_u64(body);
}

static PL_ALWAYS_INLINE void decode_cpu(uint64_t fields, struct pl_cursor *body,
                                        struct pl_event *event)
{
    pl_cursor_skip(body, pl_count_bits(fields & (PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID)) * WORD);
    if (fields & PERF_SAMPLE_CPU)
        event->cpu = (uint32_t)pl_cursor_u64(body);
}

static enum pl_cpu_mode mode_of(uint16_t misc)
{
    switch (misc & PERF_RECORD_MISC_CPUMODE_MASK) {
    case PERF_RECORD_MISC_KERNEL:
        return PL_MODE_KERNEL;
    case PERF_RECORD_MISC_USER:
    case PERF_RECORD_MISC_CPUMODE_UNKNOWN:
        return PL_MODE_USER;
    default:
        return PL_MODE_OTHER;
    }
}

/* Has its own cursor, which can stay in registers. */
static void decode_sample(const struct pl_perf_attr *attr, uint16_t misc, struct pl_bytes record,
                          struct pl_event *event)
{
    struct pl_cursor cursor = pl_cursor_at(record, PL_PERF_HEADER_SIZE);
    struct pl_cursor *body = &cursor;
    uint64_t fields = attr->sample_type;
    struct pl_sample_event *sample = &event->sample;
    *sample = (struct pl_sample_event){
        .mode = mode_of(misc),
        .weight = attr->uses_frequency ? 1 : attr->period,
        .has_user_chain = (fields & PERF_SAMPLE_CALLCHAIN) && !attr->excludes_user_chain,
        .chain_limit = attr->chain_limit,
        .stack_limit = fields & PERF_SAMPLE_STACK_USER ? attr->stack_limit : 0,
    };
    sample->wants_stack = sample->has_user_chain || (fields & PERF_SAMPLE_STACK_USER);
    if (fields & PERF_SAMPLE_IDENTIFIER)
        pl_cursor_skip(body, WORD);
    if (fields & PERF_SAMPLE_IP)
        sample->runtime_addr = pl_cursor_u64(body);
    decode_thread_and_time(fields, body, event);
    if (fields & PERF_SAMPLE_ADDR)
        pl_cursor_skip(body, WORD);
    decode_cpu(fields, body, event);
    if (fields & PERF_SAMPLE_PERIOD)
        sample->weight = pl_cursor_u64(body);
    if (fields & PERF_SAMPLE_READ)
        sample->counts = take_counts(body, attr->read_format);
    if (fields & PERF_SAMPLE_CALLCHAIN)
        sample->call_chain = take_array(body, pl_cursor_u64(body), WORD);
    if (fields & PERF_SAMPLE_RAW)
        sample->raw = pl_cursor_bytes(body, pl_cursor_u32(body));
    if (fields & PERF_SAMPLE_BRANCH_STACK)
        skip_branches(body, attr->branch_sample_type);
    decode_user_state(attr, body, sample);
    event->kind = body->failed ? PL_EVENT_DAMAGED : PL_EVENT_SAMPLE;
}

static void decode_mapping(bool is_extended, uint16_t misc, struct pl_cursor *body,
                           struct pl_event *event)
{
    struct pl_mapping_event *mapping = &event->mapping;
    event->kind = mode_of(misc) == PL_MODE_OTHER ? PL_EVENT_IGNORED : PL_EVENT_MAPPING;
    *mapping = (struct pl_mapping_event){.is_executable = !(misc & PERF_RECORD_MISC_MMAP_DATA)};
    decode_thread_and_time(PERF_SAMPLE_TID, body, event);
    mapping->is_kernel = mode_of(misc) == PL_MODE_KERNEL || event->pid == PL_NONE;
    mapping->runtime_addr = pl_cursor_u64(body);
    mapping->size = pl_cursor_u64(body);
    mapping->file_offset = pl_cursor_u64(body);
    if (is_extended && (misc & MISC_MAPPING_HAS_BUILD_ID)) {
        size_t size = pl_cursor_u32(body) & UINT8_MAX;
        struct pl_bytes id = pl_cursor_bytes(body, MAPPING_BUILD_ID_SIZE);
        id.size = PL_MIN(id.size, size);
        mapping->build_id = pl_build_id_from_bytes(id);
    } else if (is_extended) {
        pl_cursor_skip(body, WORD); /* device */
        mapping->inode = pl_cursor_u64(body);
        mapping->inode_generation = pl_cursor_u64(body);
    }
    if (is_extended) {
        mapping->protection = pl_cursor_u32(body);
        pl_cursor_skip(body, sizeof(uint32_t)); /* flags */
        if (mapping->protection && !mapping->is_kernel)
            mapping->is_executable = mapping->protection & PROT_EXEC;
    }
    mapping->path = pl_cursor_string(body);
}

static void decode_task(enum pl_event_kind kind, uint16_t misc, struct pl_cursor *body,
                        struct pl_event *event)
{
    event->kind = kind;
    event->pid = pl_cursor_u32(body);
    event->fork.parent_pid = pl_cursor_u32(body);
    event->tid = pl_cursor_u32(body);
    event->fork.parent_tid = pl_cursor_u32(body);
    /* Before perf had the flag, a made-up fork showed only by its lack of a time. */
    uint64_t time_ns = pl_cursor_u64(body);
    event->fork.is_synthetic = (misc & MISC_FORK_IS_SYNTHETIC) || (!time_ns && !event->time_ns);
}

static void decode_kernel_symbol(struct pl_cursor *body, struct pl_event *event)
{
    event->kernel_symbol.runtime_addr = pl_cursor_u64(body);
    event->kernel_symbol.size = pl_cursor_u32(body);
    pl_cursor_skip(body, sizeof(uint16_t)); /* type */
    bool unregisters = pl_cursor_u16(body) & KSYMBOL_UNREGISTERS;
    event->kernel_symbol.name = pl_cursor_string(body);
    event->kind = unregisters ? PL_EVENT_IGNORED : PL_EVENT_KERNEL_SYMBOL;
}

static enum pl_switch_kind switch_kind_of(uint16_t misc)
{
    if (!(misc & PERF_RECORD_MISC_SWITCH_OUT))
        return PL_SWITCH_IN;
    return misc & MISC_SWITCH_WAS_PREEMPTION ? PL_SWITCH_OUT_PREEMPTED : PL_SWITCH_OUT_BLOCKED;
}

static void decode_side_band(uint32_t type, uint16_t misc, struct pl_cursor *body,
                             struct pl_event *event)
{
    switch (type) {
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
        decode_mapping(type == PERF_RECORD_MMAP2, misc, body, event);
        break;
    case PERF_RECORD_COMM:
        event->kind = PL_EVENT_THREAD_NAME;
        decode_thread_and_time(PERF_SAMPLE_TID, body, event);
        event->thread_name.name = pl_cursor_string(body);
        event->thread_name.is_exec = misc & PERF_RECORD_MISC_COMM_EXEC;
        break;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        decode_task(type == PERF_RECORD_FORK ? PL_EVENT_FORK : PL_EVENT_EXIT, misc, body, event);
        break;
    case PERF_RECORD_SWITCH:
    case PERF_RECORD_SWITCH_CPU_WIDE:
        event->kind = PL_EVENT_SWITCH;
        event->switch_kind = switch_kind_of(misc);
        break;
    case PERF_RECORD_LOST:
        pl_cursor_skip(body, WORD); /* id */
        event->kind = PL_EVENT_LOSS;
        event->loss = (struct pl_loss_event){.count = pl_cursor_u64(body)};
        break;
    case PERF_RECORD_LOST_SAMPLES:
        event->kind = PL_EVENT_LOSS;
        event->loss = (struct pl_loss_event){
            .count = pl_cursor_u64(body), .only_samples = true, .is_total = !event->time_ns};
        break;
    case PERF_RECORD_THROTTLE:
    case PERF_RECORD_UNTHROTTLE:
        event->kind = PL_EVENT_THROTTLE;
        event->time_ns = pl_cursor_u64(body);
        event->throttle_begins = type == PERF_RECORD_THROTTLE;
        break;
    case RECORD_KSYMBOL:
        decode_kernel_symbol(body, event);
        break;
    default:
        break;
    }
}

void pl_perf_record_decode(const struct pl_perf_decoder *decoder, struct pl_bytes record,
                           struct pl_event *event)
{
    struct pl_cursor body = pl_cursor_of(record);
    uint32_t type = pl_cursor_u32(&body);
    uint16_t misc = pl_cursor_u16(&body);
    pl_cursor_skip(&body, sizeof(uint16_t)); /* size */
    const struct pl_perf_attr *attr = attr_of(decoder, record, type == PERF_RECORD_SAMPLE);

    event->kind = PL_EVENT_IGNORED;
    event->source = attr ? attr->source : PL_NONE;
    event->time_ns = 0;
    event->pid = PL_NONE;
    event->tid = PL_NONE;
    event->cpu = PL_NONE;
    if (type == PERF_RECORD_SAMPLE) {
        if (attr)
            decode_sample(attr, misc, record, event);
        else
            pl_cursor_fail(&body);
    } else {
        uint64_t fields = attr && attr->has_sample_id ? attr->sample_type & TRAILER_FIELDS : 0;
        size_t trailer_size = pl_count_bits(fields) * WORD;
        if (trailer_size <= pl_cursor_left(&body)) {
            struct pl_cursor trailer = pl_cursor_at(record, record.size - trailer_size);
            decode_thread_and_time(fields, &trailer, event);
            decode_cpu(fields, &trailer, event);
        }
        decode_side_band(type, misc, &body, event);
    }
    if (body.failed)
        event->kind = PL_EVENT_DAMAGED;
}
