/* Holds events back until the source promises that nothing older will come. */
#include "analysis/order.h"

#include <string.h>

#include "base/file.h"
#include "source/limits.h"

/* A source that promises nothing, like a perf.data without rounds, must not take all memory. Past
 * these limits the older half goes ahead. */
enum {
    MOST_WAITING = 8 << 20,
    MOST_HELD_BYTES = 512 << 20,
    /* Handing out a little at a time lets the memory behind it go early. */
    MOST_AT_ONCE = 2048,
    /* Beyond this, the pages of a mapped file are given back until their events have their turn. */
    MOST_MAPPED_BYTES = 32 << 20,
};

void pl_order_deinit(struct pl_order *order)
{
    for (size_t i = 0; i < order->batches.count; i++)
        pl_batch_deinit(&order->batches.items[i].batch);
    pl_vector_deinit(&order->batches);
    pl_vector_deinit(&order->waiting);
}

static void release_finished_batches(struct pl_order *order)
{
    bool is_empty = order->handed_out == order->waiting.count;
    size_t kept = 0;
    for (size_t i = 0; i < order->batches.count; i++) {
        struct pl_held_batch *held = &order->batches.items[i];
        if (is_empty || held->newest_ns < order->waiting.items[order->handed_out].time_ns) {
            order->held_bytes -= held->batch.storage.capacity;
            order->mapped_bytes -= held->batch.mapped.size;
            pl_batch_deinit(&held->batch);
        } else {
            order->batches.items[kept++] = *held;
        }
    }
    order->batches.count = kept;
}

static struct pl_error *read_batch(struct pl_order *order, uint64_t *ordered_until_ns)
{
    PL_TRY_ALLOC(pl_vector_resize(&order->batches, order->batches.count + 1));
    struct pl_held_batch *held = pl_vector_last(&order->batches);
    struct pl_batch *batch = &held->batch;
    struct pl_error *error = pl_source_read(order->source, batch);
    order->held_bytes += batch->storage.capacity;
    order->mapped_bytes += batch->mapped.size;
    if (order->mapped_bytes > MOST_MAPPED_BYTES)
        pl_file_release_pages(batch->mapped);
    PL_TRY(error);
    PL_TRY_ALLOC(pl_vector_reserve(&order->waiting, order->waiting.count + batch->events.count));
    for (size_t i = 0; i < batch->events.count; i++) {
        order->waiting.items[order->waiting.count++] = batch->events.items[i];
        held->newest_ns = PL_MAX(held->newest_ns, batch->events.items[i].time_ns);
    }
    pl_vector_deinit(&batch->events);
    order->has_ended = batch->is_last;
    order->is_waiting = batch->is_waiting;
    *ordered_until_ns = batch->ordered_until_ns;
    order->batches.count -= batch->is_waiting;
    return NULL;
}

static bool is_overfull(const struct pl_order *order)
{
    return order->waiting.count > MOST_WAITING || order->held_bytes > MOST_HELD_BYTES;
}

static struct pl_error *refill(struct pl_order *order)
{
    order->waiting.count -= order->handed_out;
    if (order->waiting.count)
        memmove(order->waiting.items, order->waiting.items + order->handed_out,
                order->waiting.count * sizeof *order->waiting.items);
    order->handed_out = order->ready = 0;
    uint64_t promised_ns = 0;
    do {
        PL_TRY(read_batch(order, &promised_ns));
        if (order->is_waiting)
            return NULL;
    } while (!order->has_ended && promised_ns <= order->promised_ns && !is_overfull(order));
    order->promised_ns = PL_MAX(order->promised_ns, promised_ns);

    pl_vector_sort_by_key(&order->waiting);
    order->ready =
        order->promised_ns ? pl_vector_count_up_to(&order->waiting, order->promised_ns - 1) : 0;
    if (order->has_ended)
        order->ready = order->waiting.count;
    else if (is_overfull(order))
        order->ready = PL_MAX(order->ready, (order->waiting.count + 1) / 2);
    return NULL;
}

struct pl_error *pl_order_next(struct pl_order *order, const struct pl_raw_event **events,
                               size_t *count)
{
    /* What arrived before a wait is not sorted yet, so its oldest event is not known. */
    if (!order->is_waiting)
        release_finished_batches(order);
    while (order->handed_out == order->ready && !order->has_ended) {
        PL_TRY(refill(order));
        if (order->is_waiting)
            break;
        release_finished_batches(order);
    }
    *count = PL_MIN(order->ready - order->handed_out, (size_t)MOST_AT_ONCE);
    *events = *count ? order->waiting.items + order->handed_out : NULL;
    order->handed_out += *count;
    return NULL;
}
