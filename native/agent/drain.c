/* Empties the rings. */
#include "agent/drain.h"

#include "agent/counters/counting.h"
#include "base/clock.h"

enum {
    WORD = 8,
    SAMPLE_TIME_OFFSET = 4 * WORD, /* after the header, identifier, address and thread */
    TRAILER_TIME_FROM_END = 3 * WORD,
    MAPPING_DEVICE_OFFSET = 5 * WORD,
    TRACKING_EVENT = 0,
};

void pl_drain_deinit(struct pl_drain *drain)
{
    pl_vector_deinit(&drain->untold_drops);
    pl_buffer_deinit(&drain->scratch);
    pl_buffer_deinit(&drain->tracking);
    pl_vector_deinit(&drain->tracking_order);
}

static void store_word(uint8_t *place, uint64_t value)
{
    memcpy(place, &value, sizeof value);
}

static void decode(const struct pl_drain *drain, struct pl_bytes record, struct pl_event *event)
{
    pl_perf_record_decode(&drain->sampler->decoder, record, event);
    event->time_ns += (uint64_t)drain->clock_offset_ns;
}

/* The kernel's identifier differs for each core and thread. The capture's is the event's number. */
static void copy_side_band(struct pl_drain *drain, struct pl_bytes record,
                           const struct pl_event *event)
{
    uint8_t *copy = pl_records_add(drain->records, record.size);
    if (!copy || !record.data)
        return;
    memcpy(copy, record.data, record.size);
    store_word(copy + record.size - TRAILER_TIME_FROM_END, event->time_ns);
    store_word(copy + record.size - WORD, event->source + 1);
    if (event->kind == PL_EVENT_THROTTLE)
        store_word(copy + PL_PERF_HEADER_SIZE, event->time_ns);
}

/* A stack copy is a sample's last field: its room, the bytes, and how many of them are filled. */
static void copy_sample(struct pl_drain *drain, struct pl_bytes record,
                        const struct pl_event *event)
{
    struct pl_bytes stack = event->sample.stack;
    size_t head_size = stack.data ? (size_t)(stack.data - record.data) : record.size;
    size_t room = (stack.size + WORD - 1) / WORD * WORD;
    uint16_t size = (uint16_t)(head_size + (room ? room + WORD : 0));
    uint8_t *copy = pl_records_add(drain->records, size);
    if (!copy)
        return;
    memcpy(copy, record.data, head_size + stack.size);
    memcpy(copy + offsetof(struct perf_event_header, size), &size, sizeof size);
    store_word(copy + PL_PERF_HEADER_SIZE, event->source + 1);
    store_word(copy + SAMPLE_TIME_OFFSET, event->time_ns);
    if (stack.data)
        store_word(copy + head_size - WORD, room);
    if (room) {
        memset(copy + head_size + stack.size, 0, room - stack.size);
        store_word(copy + head_size + room, stack.size);
    }
}

static void record_loss(struct pl_drain *drain, struct pl_event event)
{
    const struct pl_plan *plan = drain->sampler->plan;
    for (uint32_t i = 0;
         plan->events.items[event.source].role != PL_EVENT_FOR_SAMPLES && i < plan->events.count;
         i++) {
        if (plan->events.items[i].role == PL_EVENT_FOR_SAMPLES)
            event.source = i;
    }
    drain->records->link->status.lost += event.loss.count;
    pl_records_put(drain->records, &event);
}

void pl_drain_tell_drops(struct pl_drain *drain)
{
    for (uint32_t i = 0; i < drain->untold_drops.count; i++) {
        struct pl_event event = {
            PL_EVENT_LOSS,
            .source = i,
            .time_ns = pl_clock_monotonic_ns(),
            .pid = PL_NONE,
            .tid = PL_NONE,
            .cpu = PL_NONE,
            .loss = {drain->untold_drops.items[i], .only_samples = i != TRACKING_EVENT}};
        if (event.loss.count)
            record_loss(drain, event);
        drain->dropped += event.loss.count;
        drain->untold_drops.items[i] = 0;
    }
}

/* The agent does not decode SPE records, so it takes whatever runs to be among them. */
static struct pl_error *note_running(struct pl_drain *drain, uint32_t pid)
{
    const struct pl_spe_tracer *spe = &drain->sampler->spe;
    if (!spe->cores)
        return NULL;
    if (!spe->plan->events.items[spe->event].attr.exclude_kernel)
        PL_TRY(pl_kernel_note_sampled(drain->kernel));
    return pl_live_processes_keep_images(drain->processes, pid);
}

static struct pl_error *take_tracking(struct pl_drain *drain, struct pl_bytes record)
{
    struct pl_event event;
    decode(drain, record, &event);
    event.source = TRACKING_EVENT;
    if (event.kind == PL_EVENT_FORK && drain->followed)
        PL_TRY_ALLOC(pl_map_put(drain->followed, event.tid, 1));
    if (pl_records_must_drop(drain->records, true)) {
        drain->untold_drops.items[TRACKING_EVENT]++;
    } else if (event.kind == PL_EVENT_LOSS) {
        record_loss(drain, event);
    } else if (event.kind == PL_EVENT_KERNEL_SYMBOL) {
        copy_side_band(drain, record, &event);
    } else if (event.kind >= PL_EVENT_MAPPING && event.kind <= PL_EVENT_EXIT) {
        struct pl_cursor device = pl_cursor_at(record, MAPPING_DEVICE_OFFSET);
        bool has_device = event.kind == PL_EVENT_MAPPING && event.mapping.inode;
        PL_TRY(pl_live_processes_track(drain->processes, &event,
                                       has_device ? pl_cursor_u64(&device) : 0));
        return note_running(drain, event.pid);
    }
    return NULL;
}

static int compare_waiting(const void *left, const void *right)
{
    const struct pl_waiting_record *first = left;
    const struct pl_waiting_record *second = right;
    return first->time_ns != second->time_ns ? PL_COMPARE(first->time_ns, second->time_ns)
                                             : PL_COMPARE(first->offset, second->offset);
}

struct pl_error *pl_drain_tracking(struct pl_drain *drain)
{
    struct pl_sampler *sampler = drain->sampler;
    PL_TRY_ALLOC(pl_vector_resize(&drain->untold_drops, sampler->plan->events.count));
    drain->tracking.size = drain->tracking_order.count = 0;
    for (uint32_t cpu = 0; cpu < sampler->core_count; cpu++) {
        struct pl_ring *ring = &sampler->cores[cpu].tracking;
        pl_ring_look(ring);
        for (struct pl_bytes record; pl_ring_next(ring, &drain->scratch, &record);) {
            struct pl_waiting_record waiting = {pl_perf_record_time(&sampler->decoder, record),
                                                drain->tracking.size, record.size};
            pl_buffer_put(&drain->tracking, record.data, record.size);
            PL_TRY_ALLOC(!drain->tracking.failed &&
                         pl_vector_push(&drain->tracking_order, waiting));
        }
    }
    pl_vector_sort(&drain->tracking_order, compare_waiting);
    for (size_t i = 0; i < drain->tracking_order.count; i++) {
        const struct pl_waiting_record *waiting = &drain->tracking_order.items[i];
        PL_TRY(take_tracking(
            drain, (struct pl_bytes){drain->tracking.data + waiting->offset, waiting->size}));
    }
    return NULL;
}

static struct pl_error *take_sample(struct pl_drain *drain, struct pl_bytes record,
                                    struct pl_event *event)
{
    const struct pl_plan *plan = drain->sampler->plan;
    if (plan->events.items[event->source].role != PL_EVENT_FOR_SAMPLES)
        return NULL;
    if (pl_records_must_drop(drain->records, false)) {
        drain->untold_drops.items[event->source]++;
        return NULL;
    }
    if (event->sample.mode == PL_MODE_KERNEL)
        PL_TRY(pl_kernel_note_sampled(drain->kernel));
    PL_TRY(pl_live_processes_take_sample(drain->processes, event, plan->stack_pointer_register));
    copy_sample(drain, record, event);
    drain->records->link->status.samples++;
    return NULL;
}

static struct pl_error *take_from_sample_ring(struct pl_drain *drain, struct pl_bytes record)
{
    struct pl_event event;
    decode(drain, record, &event);
    pl_counting_take(drain->counting, &event);
    PL_TRY(note_running(drain, event.pid));
    if (event.kind == PL_EVENT_SAMPLE)
        return take_sample(drain, record, &event);
    if (event.kind == PL_EVENT_LOSS) {
        event.loss.only_samples = true;
        record_loss(drain, event);
    } else if ((event.kind == PL_EVENT_SWITCH || event.kind == PL_EVENT_THROTTLE) &&
               !pl_records_must_drop(drain->records, false)) {
        copy_side_band(drain, record, &event);
    }
    return NULL;
}

/* Looking at the samples first means that every mapping that they need has been seen. */
struct pl_error *pl_drain_all(struct pl_drain *drain)
{
    struct pl_sampler *sampler = drain->sampler;
    for (uint32_t cpu = 0; cpu < sampler->core_count; cpu++)
        pl_ring_look(&sampler->cores[cpu].samples);
    PL_TRY(pl_drain_tracking(drain));
    for (uint32_t cpu = 0; cpu < sampler->core_count; cpu++) {
        struct pl_ring *ring = &sampler->cores[cpu].samples;
        for (struct pl_bytes record; pl_ring_next(ring, &drain->scratch, &record);)
            PL_TRY(take_from_sample_ring(drain, record));
    }
    return pl_spe_tracer_drain(&sampler->spe, drain->processes,
                               !sampler->link->status.is_finishing);
}
