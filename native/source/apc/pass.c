/* Hands each frame to its reader, and reads those of polled counters and of SPE itself. */
#include "source/apc/pass.h"

#include <inttypes.h>

#include "base/text.h"
#include "source/apc/channels.h"
#include "source/apc/driver.h"
#include "source/apc/records.h"
#include "source/spe/trace.h"

enum {
    MOST_CORES = 4096,
    /* A byte of a frame can become dozens here. No daemon's frames come near this. */
    MOST_ITEM_MIB = 255,
    KEY_TIME = 0,
    KEY_THREAD = 1,
    KEY_CORE = 2,
};

void pl_apc_pass_deinit(struct pl_apc_pass *pass)
{
    for (size_t i = 0; i < pass->channels.count; i++)
        pl_buffer_deinit(&pass->channels.items[i].rest);
    pl_vector_deinit(&pass->channels);
    pl_map_deinit(&pass->channels_by_number);
    pl_buffer_deinit(&pass->scratch);
    pl_annotation_decoder_deinit(&pass->annotations);
    pl_vector_deinit(&pass->cores);
    pl_map_deinit(&pass->named_tids);
    pl_vector_deinit(&pass->totals);
    pl_map_deinit(&pass->totals_by_id);
    pl_vector_deinit(&pass->regions);
    pl_map_deinit(&pass->regions_by_file);
    pl_map_deinit(&pass->free_pages);
    pl_map_deinit(&pass->module_cookies);
}

struct pl_error *pl_apc_pass_core(struct pl_apc_pass *pass, uint32_t cpu, struct pl_apc_core **core)
{
    if (cpu < MOST_CORES && cpu >= pass->cores.count)
        PL_TRY_ALLOC(pl_vector_resize(&pass->cores, cpu + 1));
    *core = cpu < MOST_CORES ? &pass->cores.items[cpu] : NULL;
    return NULL;
}

static bool is_overfull(const struct pl_apc_pass *pass)
{
    return pass->items && pass->items->size > (size_t)MOST_ITEM_MIB << 20;
}

bool pl_apc_pass_see(struct pl_apc_pass *pass, uint64_t time_ns)
{
    if (time_ns) {
        pass->earliest_ns = PL_MIN(pass->earliest_ns, time_ns);
        pass->latest_ns = PL_MAX(pass->latest_ns, time_ns);
    }
    return pass->items && !pass->items->failed && !is_overfull(pass);
}

static void put_change(struct pl_apc_pass *pass, uint64_t time_ns, enum pl_apc_tag tag,
                       const struct pl_apc_change *change)
{
    pl_apc_item_put(pass->items, time_ns, tag,
                    (struct pl_bytes){(const uint8_t *)change, sizeof *change},
                    (struct pl_bytes){0});
}

void pl_apc_pass_switch(struct pl_apc_pass *pass, uint64_t time_ns, struct pl_apc_change change)
{
    if (pl_apc_pass_see(pass, time_ns))
        put_change(pass, time_ns, PL_APC_SWITCH, &change);
}

struct pl_error *pl_apc_pass_reading(struct pl_apc_pass *pass, struct pl_apc_counter *counter,
                                     uint64_t time_ns, struct pl_apc_change change)
{
    if (!pl_apc_pass_see(pass, time_ns))
        return NULL;
    if (counter->index == PL_NONE)
        PL_TRY(pl_apc_counters_enter(&pass->description->counters, counter));
    counter->has_values = true;
    change.subject = counter->index;
    put_change(pass, time_ns, PL_APC_READING, &change);
    return NULL;
}

struct pl_error *pl_apc_pass_guess_name(struct pl_apc_pass *pass, uint64_t time_ns, uint32_t pid,
                                        uint32_t tid, struct pl_bytes name)
{
    if (!pl_apc_pass_see(pass, time_ns) || !tid || pl_map_get(&pass->named_tids, tid) != PL_NONE)
        return NULL;
    PL_TRY_ALLOC(pl_map_put(&pass->named_tids, tid, 0));
    struct pl_event event = {PL_EVENT_THREAD_NAME, PL_NONE, time_ns, pid, tid, .cpu = PL_NONE};
    pl_apc_item_put_event(pass->items, PL_APC_GUESSED_NAME, &event, name);
    return NULL;
}

static struct pl_error *take_value(struct pl_apc_pass *pass, uint32_t key, uint64_t time_ns,
                                   struct pl_apc_change change)
{
    struct pl_apc_counters *counters = &pass->description->counters;
    struct pl_apc_counter *counter = pl_apc_counter_of(counters, key);
    if (!counter && !counters->is_listed) {
        PL_AUTO_FREE char *name = pl_format("key 0x%" PRIx32, key);
        PL_TRY(pl_apc_counters_invent(counters, key, name, PL_COUNTER_ABSOLUTE, &counter));
    }
    /* A series has one level for each core, and none for each process. */
    if (!counter || counter->is_derived ||
        (change.tid != PL_NONE && counter->description.counter_class == PL_COUNTER_ABSOLUTE))
        return NULL;
    if (!change.cpu && !counter->is_per_core)
        change.cpu = PL_NONE;
    return pl_apc_pass_reading(pass, counter, pass->description->zero_ns + time_ns, change);
}

static struct pl_error *take_block_counters(struct pl_apc_pass *pass, struct pl_cursor *body)
{
    struct pl_apc_change change = {.cpu = pl_gator_u32(body), .pid = PL_NONE, .tid = PL_NONE};
    for (uint64_t time_ns = 0; pl_cursor_left(body);) {
        uint32_t key = pl_gator_u32(body);
        change.value = pl_cursor_sleb(body);
        if (key == KEY_TIME) {
            time_ns = (uint64_t)change.value;
            change.tid = PL_NONE;
        } else if (key == KEY_THREAD) {
            change.tid = change.value ? (uint32_t)change.value : PL_NONE;
        } else if (key == KEY_CORE) {
            change.cpu = (uint32_t)change.value;
        } else if (!body->failed) {
            PL_TRY(take_value(pass, key, time_ns, change));
        }
    }
    return NULL;
}

static struct pl_error *take_counters(struct pl_apc_pass *pass, struct pl_cursor *body)
{
    while (pl_cursor_left(body)) {
        uint64_t time_ns = pl_gator_u64(body);
        struct pl_apc_change change = {.cpu = pl_gator_u32(body), .pid = PL_NONE, .tid = PL_NONE};
        uint32_t key = pl_gator_u32(body);
        change.value = pl_cursor_sleb(body);
        if (!body->failed)
            PL_TRY(take_value(pass, key, time_ns, change));
    }
    return NULL;
}

/* The survey adds these, as the hardware hands its bytes over long after their time. */
static struct pl_error *take_spe(const struct pl_apc_pass *pass, uint32_t type,
                                 struct pl_cursor *body)
{
    struct pl_spe_trace *spe = pass->description->source->spe;
    if (pass->items || !spe)
        return NULL;
    uint32_t cpu = pl_gator_u32(body);
    if (type == PL_FRAME_PERF_AUX) {
        struct pl_spe_piece piece = {
            cpu, PL_NONE, pl_gator_u64(body), PL_MAX(pass->latest_ns, pass->description->zero_ns),
            .ownership = pass->is_mapped_for_good ? PL_SPE_MAPPED : PL_SPE_COPY};
        piece.bytes = pl_gator_bytes(body);
        return body->failed || cpu >= MOST_CORES ? NULL : pl_spe_trace_add(spe, &piece);
    }
    pl_gator_u64(body); /* the pid and the tid of the daemon's thread */
    pl_gator_u64(body);
    uint64_t timer_hz = pl_gator_u64(body);
    uint64_t time_ns = pl_gator_u64(body);
    uint64_t count = pl_gator_u64(body);
    return body->failed || !timer_hz
               ? NULL
               : pl_spe_clock_add_reading(pl_spe_trace_clock(spe), count, time_ns, timer_hz);
}

static struct pl_error *take_body(struct pl_apc_pass *pass, uint32_t type, struct pl_cursor *body)
{
    switch (type) {
    case PL_FRAME_PERF_DATA:
        return pl_apc_records_take(pass, body);
    case PL_FRAME_BLOCK_COUNTER:
        return take_block_counters(pass, body);
    case PL_FRAME_COUNTER:
        return take_counters(pass, body);
    case PL_FRAME_EXTERNAL:
        return pl_apc_channels_take(pass, body);
    case PL_FRAME_PERF_AUX:
    case PL_FRAME_PERF_SYNC:
        return take_spe(pass, type, body);
    default:
        return pl_apc_driver_take(pass, type, body);
    }
}

struct pl_error *pl_apc_pass_take(struct pl_apc_pass *pass, struct pl_cursor frame)
{
    uint32_t type = pl_gator_u32(&frame);
    if (!pl_cursor_left(&frame))
        return NULL;
    PL_TRY(take_body(pass, type, &frame));
    pass->damaged_frames += frame.failed;
    if (!is_overfull(pass))
        return NULL;
    return pl_error_advise(pl_error_create(PL_ERROR_LIMIT,
                                           "a frame of the capture unpacks to more than %d MiB",
                                           MOST_ITEM_MIB),
                           "no gatord writes that; check where the file came from");
}
