/* From gatord 6.9, a thread renames itself to the time twice a second. Before that, a thread wakes
 * on each whole second of the capture. */
#include "source/apc/clock.h"

#include "base/text.h"

#define TIMED_NAME "gds-"
#define WAKING_NAME "gatord-sync"

enum {
    ENOUGH_POINTS = 9,
    NS_PER_US = 1000,
    SAME_CLOCK_SECONDS = 2,
};

struct search {
    struct pl_apc_description *description;
    struct pl_buffer record;
    uint64_t first_ns;       /* of any record */
    uint64_t named_start_ns; /* the least that a name implies; 0 for none */
    size_t names;
    uint64_t wakeups_ns[ENOUGH_POINTS];
    size_t wakeups;
};

static void search_deinit(struct search *search)
{
    pl_buffer_deinit(&search->record);
}

static void look_at(struct search *search, const struct pl_event *event)
{
    if (event->time_ns)
        search->first_ns = PL_MIN(search->first_ns, event->time_ns);
    if (event->kind == PL_EVENT_THREAD_NAME &&
        pl_starts_with(event->thread_name.name, TIMED_NAME)) {
        uint64_t since_us = strtoull(event->thread_name.name + strlen(TIMED_NAME), NULL, 10);
        uint64_t start_ns = event->time_ns - since_us * NS_PER_US;
        search->named_start_ns =
            search->names++ ? PL_MIN(search->named_start_ns, start_ns) : start_ns;
    }
    const struct pl_apc_role *role =
        event->kind == PL_EVENT_SAMPLE ? &search->description->roles.items[event->source] : NULL;
    if (!role || !role->is_scheduler || search->wakeups == ENOUGH_POINTS)
        return;
    struct pl_bytes name =
        pl_trace_text(pl_trace_field(role->format, "next_comm"), event->sample.raw);
    if (name.size == strlen(WAKING_NAME) && memcmp(name.data, WAKING_NAME, name.size) == 0)
        search->wakeups_ns[search->wakeups++] = event->time_ns;
}

static void search_frame(struct search *search, struct pl_cursor body)
{
    uint32_t cpu;
    for (struct pl_cursor block;
         pl_gator_block_next(&body, search->description->protocol, &cpu, &block);) {
        for (; pl_gator_record_next(&block, &search->record); search->record.size = 0) {
            struct pl_event event;
            pl_perf_record_decode(&search->description->perf.decoder,
                                  pl_buffer_bytes(&search->record), &event);
            look_at(search, &event);
        }
    }
}

/* The capture began less than a second before its first record. The thread also runs as it starts
 * and ends, so the median is taken. 0 if no wake-up tells. */
static uint64_t start_by_wakeups(struct search *search)
{
    size_t count = 0;
    for (size_t i = 0; i < search->wakeups; i++) {
        uint64_t since_first_ns = search->wakeups_ns[i] - search->first_ns;
        uint64_t seconds = since_first_ns / PL_NS_PER_SECOND + 1;
        if (since_first_ns % PL_NS_PER_SECOND > PL_NS_PER_SECOND / 2)
            search->wakeups_ns[count++] = search->wakeups_ns[i] - seconds * PL_NS_PER_SECOND;
    }
    qsort(search->wakeups_ns, count, sizeof *search->wakeups_ns, pl_compare_leading_u64);
    return count ? search->wakeups_ns[count / 2] : 0;
}

struct pl_error *pl_apc_synchronize(struct pl_apc_description *description, struct pl_bytes frames)
{
    PL_CLEANUP(search_deinit) struct search search = {description, .first_ns = UINT64_MAX};
    struct pl_cursor rest = pl_cursor_of(frames);
    for (struct pl_cursor frame; search.names < ENOUGH_POINTS && search.wakeups < ENOUGH_POINTS &&
                                 pl_apc_next_frame(&rest, &frame);) {
        if (pl_gator_u32(&frame) == PL_FRAME_PERF_DATA)
            search_frame(&search, frame);
    }
    if (search.first_ns == UINT64_MAX)
        return NULL;
    uint64_t start_ns = search.names ? search.named_start_ns : start_by_wakeups(&search);
    if (start_ns) {
        description->perf_offset_ns = description->zero_ns - start_ns;
        return NULL;
    }
    if (search.first_ns - description->zero_ns > SAME_CLOCK_SECONDS * PL_NS_PER_SECOND)
        description->perf_offset_ns = description->zero_ns - search.first_ns;
    return pl_recording_warn(&description->source->recording,
                             "record for a few seconds, or with gatord 6.7 and Linux 4.1 or later",
                             "nothing relates the clock of the samples to that of polled counters "
                             "and annotations, so the two may be shifted");
}
