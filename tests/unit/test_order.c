/* However a source cuts up its cores' events, they come out whole and in order. */
#include <string.h>

#include "analysis/order.h"
#include "base/map.h"
#include "support/check.h"

enum {
    CORES = 3,
    EVENTS = 30000,
};

/* Event N happens at time N + 1 on core N % CORES, and holds that time as its bytes. */
struct interleaved {
    struct pl_source base;
    uint64_t next[CORES];
    uint64_t batches;
    bool promises;
};

static struct pl_error *read_one_core(struct pl_source *base, struct pl_batch *batch)
{
    struct interleaved *source = (struct interleaved *)base;
    uint64_t chance = pl_hash_u64(++source->batches);
    uint64_t *next = &source->next[chance % CORES];
    for (uint64_t count = chance / CORES % 200; count && *next < EVENTS; count--, *next += CORES)
        pl_buffer_put_u64(&batch->storage, *next + 1);
    for (size_t offset = 0; offset < batch->storage.size; offset += sizeof(uint64_t)) {
        struct pl_raw_event event = {.data = batch->storage.data + offset,
                                     .size = sizeof event.time_ns};
        memcpy(&event.time_ns, event.data, event.size);
        PL_TRY_ALLOC(pl_vector_push(&batch->events, event));
    }
    uint64_t slowest = UINT64_MAX;
    for (size_t core = 0; core < CORES; core++)
        slowest = PL_MIN(slowest, source->next[core]);
    batch->ordered_until_ns = source->promises ? slowest + 1 : 0;
    batch->is_last = slowest >= EVENTS;
    return NULL;
}

static size_t most_batches_held(bool promises)
{
    struct interleaved source = {
        .base.read = read_one_core, .next = {0, 1, 2}, .promises = promises};
    PL_CLEANUP(pl_order_deinit) struct pl_order order = {.source = &source.base};
    uint64_t seen = 0;
    size_t most = 0;
    for (size_t count = 1; count;) {
        const struct pl_raw_event *events;
        assert_ok(pl_order_next(&order, &events, &count));
        most = PL_MAX(most, order.batches.count);
        for (size_t i = 0; i < count; i++) {
            seen++;
            assert_memory_equal(events[i].data, &seen, sizeof seen);
        }
    }
    assert_int_equal(seen, EVENTS);
    return most;
}

static void events_come_in_order_and_promises_free_memory(void **state)
{
    (void)state;
    assert_true(most_batches_held(true) < most_batches_held(false) / 2);
}

int main(void)
{
    const struct CMUnitTest order[] = {
        cmocka_unit_test(events_come_in_order_and_promises_free_memory),
    };
    return cmocka_run_group_tests(order, NULL, NULL);
}
