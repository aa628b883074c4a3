/* Reads attribute messages and unpacks records. */
#include "gator/perf.h"

#include <linux/perf_event.h>

#include "wire/spe_packet.h"

enum {
    WORD = 8,
    ATTR_SIZE_OFFSET = 4,
    ATTR_FLAGS_OFFSET = 40,
    FLAG_INHERIT = 1,
    FLAG_USE_CLOCK_ID = 25,
    RECORD_SIZE_SHIFT = 48,
    MOST_ATTRIBUTES = 1 << 14,
    MOST_CORES = 4096,
};

void pl_gator_perf_deinit(struct pl_gator_perf *perf)
{
    pl_perf_decoder_deinit(&perf->decoder);
    pl_vector_deinit(&perf->keys);
    pl_map_deinit(&perf->attrs_by_key);
}

static struct pl_error *take_attribute(struct pl_gator_perf *perf, struct pl_cursor *body)
{
    struct pl_cursor ahead = *body;
    pl_cursor_skip(&ahead, ATTR_SIZE_OFFSET);
    struct pl_bytes bytes = pl_cursor_bytes(body, pl_cursor_u32(&ahead));
    uint32_t key = pl_gator_u32(body);
    if (bytes.size < PERF_ATTR_SIZE_VER0 || perf->keys.count == MOST_ATTRIBUTES)
        pl_cursor_fail(body);
    if (body->failed || pl_map_get(&perf->attrs_by_key, key) != PL_NONE)
        return NULL;
    struct pl_perf_attr attr = pl_perf_attr_parse(bytes);
    attr.source = (uint32_t)perf->keys.count;
    /* The recorded limit is the planned one; the stacks are often deeper. */
    attr.chain_limit = PL_MAX(attr.chain_limit, (uint32_t)PERF_MAX_STACK_DEPTH);
    struct pl_cursor flags = pl_cursor_at(bytes, ATTR_FLAGS_OFFSET);
    uint64_t bits = pl_cursor_u64(&flags);
    perf->has_raw_clock |= bits >> FLAG_USE_CLOCK_ID & 1;
    PL_TRY_ALLOC(
        pl_vector_push(&perf->keys, (struct pl_gator_key){key, bits >> FLAG_INHERIT & 1}) &&
        pl_map_put(&perf->attrs_by_key, key, attr.source));
    return pl_perf_decoder_add_attr(&perf->decoder, &attr);
}

static struct pl_error *add_id(struct pl_gator_perf *perf, uint64_t id, uint32_t key)
{
    uint32_t index = pl_map_get(&perf->attrs_by_key, key);
    return index == PL_NONE ? NULL : pl_perf_decoder_add_id(&perf->decoder, id, index);
}

static struct pl_error *take_ids(struct pl_gator_perf *perf, struct pl_cursor *body)
{
    for (uint32_t left = pl_gator_u32(body); left && !body->failed; left--) {
        uint64_t id = pl_gator_u64(body);
        PL_TRY(add_id(perf, id, pl_gator_u32(body)));
    }
    return NULL;
}

/* Kernels before 3.12 tell an event's id only when it is read. */
static struct pl_error *take_ids_by_reading(struct pl_gator_perf *perf, struct pl_cursor *body)
{
    uint32_t count = pl_gator_u32(body);
    struct pl_cursor keys = *body;
    struct pl_cursor first_key = keys;
    uint32_t first = pl_map_get(&perf->attrs_by_key, pl_gator_u32(&first_key));
    for (uint32_t i = 0; i < count && !body->failed; i++)
        pl_gator_u32(body);
    if (first == PL_NONE) {
        pl_cursor_fail(body);
        return NULL;
    }
    uint64_t format = perf->decoder.attrs.items[first].read_format;
    uint64_t members = format & PERF_FORMAT_GROUP ? pl_cursor_u64(body) : 1;
    uint64_t times = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    pl_cursor_skip(body, pl_count_bits(format & times) * WORD);
    for (uint64_t i = 0; i < members && !body->failed; i++) {
        pl_cursor_skip(body, WORD); /* the value */
        uint64_t id = pl_cursor_u64(body);
        if (i < count)
            PL_TRY(add_id(perf, id, pl_gator_u32(&keys)));
    }
    return NULL;
}

static void take_first_values(struct pl_cursor *body, struct pl_gator_message *message)
{
    message->time_ns = pl_gator_u64(body);
    message->bytes.data = body->next;
    while (!body->failed && pl_gator_u32(body) != PL_NONE) {
        pl_gator_u32(body);
        pl_gator_u64(body);
        message->bytes.size = (size_t)(body->next - message->bytes.data);
    }
}

static void skip_numbers(struct pl_cursor *body, unsigned count)
{
    while (count--)
        pl_gator_u64(body);
}

struct pl_error *pl_gator_perf_read(struct pl_gator_perf *perf, struct pl_cursor *body,
                                    struct pl_gator_message *message)
{
    *message = (struct pl_gator_message){.code = pl_gator_u32(body), .text = ""};
    switch (message->code) {
    case PL_CODE_ATTRIBUTE:
        return take_attribute(perf, body);
    case PL_CODE_IDS:
        return take_ids(perf, body);
    case PL_CODE_IDS_BY_READING:
        return take_ids_by_reading(perf, body);
    case PL_CODE_MAPS:
    case PL_CODE_THREAD:
        message->pid = pl_gator_u32(body);
        message->tid = pl_gator_u32(body);
        if (message->code == PL_CODE_THREAD)
            pl_cursor_string(body); /* its program */
        PL_FALLTHROUGH;
    case PL_CODE_FORMAT:
    case PL_CODE_KALLSYMS:
    case PL_CODE_PAGE_HEADER:
    case PL_CODE_EVENT_HEADER:
        message->text = pl_cursor_string(body);
        break;
    case PL_CODE_ONLINE:
    case PL_CODE_OFFLINE:
        skip_numbers(body, 2);
        break;
    case PL_CODE_METRIC:
        skip_numbers(body, 4);
        break;
    case PL_CODE_FIRST_VALUES:
        take_first_values(body, message);
        break;
    case PL_CODE_MODULE_BUILD_ID:
        message->module = pl_gator_bytes(body);
        PL_FALLTHROUGH;
    case PL_CODE_KERNEL_BUILD_ID:
        message->bytes = pl_gator_bytes(body);
        break;
    default:
        pl_cursor_fail(body);
    }
    return NULL;
}

bool pl_gator_block_next(struct pl_cursor *body, uint32_t protocol, uint32_t *cpu,
                         struct pl_cursor *block)
{
    if (!pl_cursor_left(body))
        return false;
    *cpu = pl_gator_u32(body);
    *block =
        pl_cursor_sub(body, protocol < PL_GATOR_5_21 ? pl_cursor_left(body) : pl_cursor_u32(body));
    return !body->failed;
}

bool pl_gator_record_next(struct pl_cursor *block, struct pl_buffer *records)
{
    if (!pl_cursor_left(block))
        return false;
    uint64_t word = pl_gator_u64(block);
    size_t size = (size_t)(word >> RECORD_SIZE_SHIFT);
    uint8_t *place = size && size % WORD == 0 ? pl_buffer_extend(records, size) : NULL;
    if (!place) {
        pl_cursor_fail(block);
        return false;
    }
    memcpy(place, &word, WORD);
    for (size_t at = WORD; at < size && !block->failed; at += WORD) {
        word = pl_gator_u64(block);
        memcpy(place + at, &word, WORD);
    }
    records->size -= block->failed ? size : 0;
    return !block->failed;
}

bool pl_gator_is_timer(const struct pl_perf_attr *attr)
{
    return attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_CPU_CLOCK;
}

bool pl_gator_is_switch_event(const struct pl_perf_attr *attr)
{
    return attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES;
}

void pl_gator_tally_deinit(struct pl_gator_tally *tally)
{
    pl_gator_perf_deinit(&tally->perf);
    pl_buffer_deinit(&tally->record);
    pl_map_deinit(&tally->spe_overhangs);
}

static void count_record(struct pl_gator_tally *tally)
{
    struct pl_event event;
    pl_perf_record_decode(&tally->perf.decoder, pl_buffer_bytes(&tally->record), &event);
    if (event.kind == PL_EVENT_LOSS) {
        tally->lost += event.loss.count;
    } else if (event.kind == PL_EVENT_SAMPLE) {
        const struct pl_perf_attr *attr = &tally->perf.decoder.attrs.items[event.source];
        tally->samples += (attr->sample_type & PERF_SAMPLE_IP) && !attr->uses_frequency &&
                          attr->type != PERF_TYPE_TRACEPOINT && !pl_gator_is_switch_event(attr);
    }
}

static void count_backtraces(struct pl_gator_tally *tally, struct pl_cursor *body)
{
    skip_numbers(body, 1); /* a core */
    for (; pl_cursor_left(body); tally->samples += !body->failed) {
        skip_numbers(body, 4); /* the time, the program, the process and the thread */
        while (!body->failed && pl_gator_u32(body) != PL_COOKIE_END)
            skip_numbers(body, 1);
    }
}

static struct pl_error *count_spe(struct pl_gator_tally *tally, struct pl_cursor *body)
{
    uint32_t cpu = pl_gator_u32(body);
    skip_numbers(body, 1); /* the offset in that core's stream */
    if (cpu >= MOST_CORES)
        return NULL;
    struct pl_map_slot *overhang = pl_map_insert(&tally->spe_overhangs, cpu, 0);
    PL_TRY_ALLOC(overhang);
    tally->samples += pl_spe_count_records(pl_gator_bytes(body), &overhang->value);
    return NULL;
}

struct pl_error *pl_gator_tally_add(struct pl_gator_tally *tally, uint32_t protocol,
                                    struct pl_cursor frame)
{
    uint32_t type = pl_gator_u32(&frame);
    uint32_t cpu;
    if (type == PL_FRAME_PERF_AUX)
        return count_spe(tally, &frame);
    if (type == PL_FRAME_BACKTRACE)
        count_backtraces(tally, &frame);
    if (type == PL_FRAME_PERF_ATTRS) {
        pl_gator_u32(&frame); /* a core */
        for (struct pl_gator_message message; pl_cursor_left(&frame);)
            PL_TRY(pl_gator_perf_read(&tally->perf, &frame, &message));
    }
    for (struct pl_cursor block;
         type == PL_FRAME_PERF_DATA && pl_gator_block_next(&frame, protocol, &cpu, &block);) {
        for (; pl_gator_record_next(&block, &tally->record); tally->record.size = 0)
            count_record(tally);
    }
    return NULL;
}
