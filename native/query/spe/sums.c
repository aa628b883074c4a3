/* Reduces operations to sums. */
#include "query/spe/sums.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "query/scan.h"

enum {
    /* All the traits and events that are counted lie in these low bits. */
    TRAIT_VALUES = 1 << 9,
    EVENT_VALUES = 1 << 12,
};

struct reduction {
    struct pl_request *request;
    struct pl_map leaves_by_key;
    PL_VECTOR(struct pl_operation_leaf) leaves;
    /* A bit for each measure that an operation counts towards. */
    uint32_t by_traits[TRAIT_VALUES];
    uint32_t by_events[EVENT_VALUES];
};

static void reduction_deinit(struct reduction *reduction)
{
    pl_map_deinit(&reduction->leaves_by_key);
    pl_vector_deinit(&reduction->leaves);
}

static void list_counted(enum pl_stream_column column, uint32_t *counted, size_t value_count)
{
    for (uint32_t id = 0; id < PL_MEASURE_COUNT; id++) {
        for (size_t value = 0; pl_measures[id].column == column && value < value_count; value++)
            counted[value] |= (uint32_t)pl_measure_of(&pl_measures[id], value) << id;
    }
}

static inline unsigned bucket_of(uint64_t cycles)
{
    unsigned highest_bit = 63 - (unsigned)__builtin_clzll(cycles | 1);
    return PL_MIN(highest_bit, PL_LATENCY_BUCKETS - 1U);
}

static struct pl_error *add_operations(void *context, const struct pl_batch *batch)
{
    struct reduction *reduction = context;
    const struct pl_report_stack *stacks = reduction->request->model->stacks.items;
    for (size_t row = 0; row < batch->count; row++) {
        uint32_t thread = (uint32_t)batch->columns[PL_STREAM_THREAD][row];
        uint32_t stack = (uint32_t)batch->columns[PL_STREAM_STACK][row];
        size_t known = reduction->leaves.count;
        const struct pl_map_slot *slot =
            pl_map_insert(&reduction->leaves_by_key, pl_pair(thread, stack), (uint32_t)known);
        PL_TRY_ALLOC(slot);
        if (slot->value == known)
            PL_TRY_ALLOC(pl_vector_push(
                &reduction->leaves,
                (struct pl_operation_leaf){.thread = thread, .frame = stacks[stack].frame}));
        struct pl_operation_sum *sum = &reduction->leaves.items[slot->value].sum;
        sum->count++;
        for (uint32_t counted =
                 reduction->by_traits[batch->columns[PL_STREAM_TRAITS][row] % TRAIT_VALUES] |
                 reduction->by_events[batch->columns[PL_STREAM_EVENTS][row] % EVENT_VALUES];
             counted; counted &= counted - 1)
            sum->measures[pl_lowest_bit(counted)]++;
        for (size_t latency = 0; latency < PL_LATENCY_COUNT; latency++) {
            uint64_t cell = batch->columns[PL_STREAM_TOTAL_LATENCY + latency][row];
            uint64_t cycles = cell - (cell != 0);
            sum->measures[PL_MEASURE_TOTAL_LATENCY + latency] += cycles;
            sum->buckets[latency][bucket_of(cycles)] += cell != 0;
        }
    }
    return NULL;
}

static struct pl_error *build_leaves(void *context, struct pl_cached *cached)
{
    const unsigned columns = PL_COLUMN_BIT(PL_STREAM_THREAD) | PL_COLUMN_BIT(PL_STREAM_STACK) |
                             PL_COLUMN_BIT(PL_STREAM_TRAITS) | PL_COLUMN_BIT(PL_STREAM_EVENTS) |
                             PL_COLUMN_BIT(PL_STREAM_TOTAL_LATENCY) |
                             PL_COLUMN_BIT(PL_STREAM_ISSUE_LATENCY) |
                             PL_COLUMN_BIT(PL_STREAM_TRANSLATION_LATENCY);
    PL_CLEANUP(reduction_deinit) struct reduction reduction = {.request = context};
    list_counted(PL_STREAM_TRAITS, reduction.by_traits, TRAIT_VALUES);
    list_counted(PL_STREAM_EVENTS, reduction.by_events, EVENT_VALUES);
    PL_TRY(pl_scan(reduction.request, PL_STREAM_SAMPLES, reduction.request->source, columns,
                   add_operations, &reduction));
    struct pl_operation_leaves *leaves;
    PL_TRY_ARRAY(&cached->arena, leaves, 0);
    PL_TRY_ARRAY(&cached->arena, leaves->items, reduction.leaves.count);
    for (; leaves->count < reduction.leaves.count; leaves->count++)
        leaves->items[leaves->count] = reduction.leaves.items[leaves->count];
    cached->value = leaves;
    cached->bytes = leaves->count * sizeof *leaves->items;
    return NULL;
}

struct pl_error *pl_operation_leaves_get(struct pl_request *request,
                                         const struct pl_operation_leaves **leaves)
{
    const void *value;
    PL_TRY(pl_request_derive(request, PL_DERIVED_OPERATIONS, request->source, build_leaves, request,
                             &value));
    *leaves = value;
    return NULL;
}

void pl_operation_sum_add(struct pl_operation_sum *sum, const struct pl_operation_sum *part)
{
    sum->count += part->count;
    for (size_t id = 0; id < PL_MEASURE_COUNT; id++)
        sum->measures[id] += part->measures[id];
    for (size_t latency = 0; latency < PL_LATENCY_COUNT; latency++) {
        for (size_t bucket = 0; bucket < PL_LATENCY_BUCKETS; bucket++)
            sum->buckets[latency][bucket] += part->buckets[latency][bucket];
    }
}

void pl_table_add_operation_columns(struct pl_table *table)
{
    static const char *const derived[PL_LATENCY_COUNT][2] = {
        {"total_latency_mean", "total_latency_histogram"},
        {"issue_latency_mean", "issue_latency_histogram"},
        {"translation_latency_mean", "translation_latency_histogram"},
    };
    pl_table_add_column(table, "operations", PL_FORMAT_COUNT);
    for (size_t id = 0; id < PL_MEASURE_COUNT; id++)
        pl_table_add_column(table, pl_measures[id].name, PL_FORMAT_COUNT);
    for (size_t index = 0; index < PL_MEASURE_RATIO_COUNT; index++)
        pl_table_add_column(table, pl_measure_ratios[index].name, PL_FORMAT_PERCENT);
    for (size_t latency = 0; latency < PL_LATENCY_COUNT; latency++) {
        pl_table_add_column(table, derived[latency][0], PL_FORMAT_REAL);
        pl_table_add_column(table, derived[latency][1], PL_FORMAT_TEXT);
    }
}

static void put_latency(struct pl_table *table, uint64_t cycles, const uint64_t *buckets)
{
    char text[PL_LATENCY_BUCKETS * sizeof " 18446744073709551615"] = "";
    uint64_t count = 0;
    for (size_t bucket = 0; bucket < PL_LATENCY_BUCKETS; bucket++)
        count += buckets[bucket];
    size_t size = 0;
    for (size_t bucket = 0; count && bucket < PL_LATENCY_BUCKETS; bucket++)
        size += (size_t)snprintf(text + size, sizeof text - size, "%s%" PRIu64, bucket ? " " : "",
                                 buckets[bucket]);
    pl_table_put_real(table, count ? (double)cycles / (double)count : NAN);
    pl_table_put_text(table, text);
}

void pl_table_put_operations(struct pl_table *table, const struct pl_operation_sum *sum)
{
    static const struct pl_operation_sum zeros;
    sum = sum ? sum : &zeros;
    pl_table_put_unsigned(table, sum->count);
    for (size_t id = 0; id < PL_MEASURE_COUNT; id++)
        pl_table_put_unsigned(table, sum->measures[id]);
    for (size_t index = 0; index < PL_MEASURE_RATIO_COUNT; index++) {
        uint64_t part = sum->measures[pl_measure_ratios[index].part];
        uint64_t whole = sum->measures[pl_measure_ratios[index].whole];
        pl_table_put_real(table, whole ? 100 * (double)part / (double)whole : NAN);
    }
    for (size_t latency = 0; latency < PL_LATENCY_COUNT; latency++)
        put_latency(table, sum->measures[PL_MEASURE_TOTAL_LATENCY + latency],
                    sum->buckets[latency]);
}
