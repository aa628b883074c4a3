/* Asks the processor for what unwinding will read. Nothing here changes a result. */
#include "analysis/lookahead.h"

#include "base/cursor.h"

enum {
    CACHE_LINE = 64,
    RECORD_BYTES = 3 * CACHE_LINE,
    STACK_BYTES = 24 * CACHE_LINE,
    /* Further up, a stack is mostly as the one before was. A chain starts with a marker and the
     * leaf. */
    CHAIN_ENTRIES = 5,
    FIRST_CALLER_ENTRY = 2,
};

struct lookup {
    const struct pl_map *map;
    uint64_t runtime_addr;
};

struct lookups {
    struct lookup items[PL_LOOKAHEAD_EVENTS];
    size_t count;
};

static inline void prefetch_start(const uint8_t *data, size_t size, size_t most)
{
    for (size_t offset = 0; offset < PL_MIN(size, most); offset += CACHE_LINE)
        PL_PREFETCH(data + offset);
}

static void expect_sample(const struct pl_lookahead *ahead, const struct pl_event *event,
                          struct lookups *lookups)
{
    const struct pl_sample_event *sample = &event->sample;
    prefetch_start(sample->stack.data, sample->stack.size, STACK_BYTES);
    const struct pl_address_space *space = sample->mode == PL_MODE_USER
                                               ? pl_tracker_space(ahead->tracker, event->pid)
                                               : &ahead->tracker->kernel;
    if (!space)
        return;
    const struct pl_map *leaves = &space->known_frames[false];
    if (leaves->slots) {
        PL_PREFETCH(pl_map_home(leaves, sample->runtime_addr));
        lookups->items[lookups->count++] = (struct lookup){leaves, sample->runtime_addr};
    }
    if (!space->familiar_callers.slots)
        return;
    struct pl_cursor chain =
        pl_cursor_at(sample->call_chain, FIRST_CALLER_ENTRY * sizeof(uint64_t));
    for (size_t i = FIRST_CALLER_ENTRY; i < CHAIN_ENTRIES; i++)
        PL_PREFETCH(pl_map_home(&space->familiar_callers, pl_cursor_u64(&chain)));
}

size_t pl_lookahead_decode(struct pl_lookahead *ahead, const struct pl_raw_event *raw, size_t count)
{
    struct lookups lookups;
    lookups.count = 0;
    size_t decoded = 0;
    while (decoded < PL_MIN(count, (size_t)PL_LOOKAHEAD_EVENTS)) {
        if (decoded + PL_LOOKAHEAD_EVENTS < count) {
            const struct pl_raw_event *later = &raw[decoded + PL_LOOKAHEAD_EVENTS];
            prefetch_start(later->data, later->size, RECORD_BYTES);
        }
        struct pl_event *event = &ahead->events[decoded];
        ahead->source->decode(ahead->source, &raw[decoded++], event);
        if (event->kind != PL_EVENT_SAMPLE)
            break;
        expect_sample(ahead, event, &lookups);
    }
    for (size_t i = 0; i < lookups.count; i++) {
        uint32_t frame = pl_map_get(lookups.items[i].map, lookups.items[i].runtime_addr);
        if (frame != PL_NONE) {
            PL_PREFETCH(&ahead->frames->list.items[frame]);
            PL_PREFETCH(&ahead->frames->list.items[frame].record);
        }
    }
    return decoded;
}
