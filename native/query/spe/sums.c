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
    PREFETCH_DISTANCE = 12,
};

/* A byte for each measure that counts operations, and one for them all. */
typedef uint8_t lanes __attribute__((vector_size(32), aligned(1)));

enum {
    LANE_OF_ALL = PL_MEASURE_TOTAL_LATENCY
};

/* A sum that is small enough to stay in the cache. It is emptied into its leaf before a byte can
 * overflow. */
struct recent {
    lanes counts;
    uint32_t cycles[PL_LATENCY_COUNT];
    uint8_t buckets[PL_LATENCY_COUNT][PL_LATENCY_BUCKETS];
};

struct reduction {
    struct pl_request *request;
    bool tells_threads_apart;
    uint32_t *leaves_by_stack; /* plus one; only without threads */
    struct pl_map leaves_by_key;
    PL_VECTOR(struct pl_operation_leaf) leaves;
    PL_VECTOR(struct recent) recents;
    lanes by_traits[TRAIT_VALUES];
    lanes by_events[EVENT_VALUES];
};

static void reduction_destroy(struct reduction **owner)
{
    struct reduction *reduction = *owner;
    if (!reduction)
        return;
    free(reduction->leaves_by_stack);
    pl_map_deinit(&reduction->leaves_by_key);
    pl_vector_deinit(&reduction->leaves);
    pl_vector_deinit(&reduction->recents);
    free(reduction);
}

static void list_counted(enum pl_stream_column column, lanes *counted, size_t value_count)
{
    for (uint32_t id = 0; id < LANE_OF_ALL; id++) {
        for (size_t value = 0; pl_measures[id].column == column && value < value_count; value++)
            counted[value][id] = (uint8_t)pl_measure_of(&pl_measures[id], value);
    }
}

static inline unsigned bucket_of(uint64_t cycles)
{
    unsigned highest_bit = 63 - (unsigned)__builtin_clzll(cycles | 1);
    return PL_MIN(highest_bit, PL_LATENCY_BUCKETS - 1U);
}

static void empty_recent(struct recent *recent, struct pl_operation_sum *sum)
{
    sum->count += recent->counts[LANE_OF_ALL];
    for (size_t id = 0; id < LANE_OF_ALL; id++)
        sum->measures[id] += recent->counts[id];
    for (size_t latency = 0; latency < PL_LATENCY_COUNT; latency++) {
        sum->measures[PL_MEASURE_TOTAL_LATENCY + latency] += recent->cycles[latency];
        for (size_t bucket = 0; bucket < PL_LATENCY_BUCKETS; bucket++)
            sum->buckets[latency][bucket] += recent->buckets[latency][bucket];
    }
    *recent = (struct recent){0};
}

/* Replaces each row's stack with its leaf. */
static struct pl_error *find_leaves(struct reduction *reduction, const struct pl_batch *batch)
{
    uint64_t *cells = batch->columns[PL_STREAM_STACK];
    for (size_t row = 0; row < batch->count; row++) {
        uint32_t stack = (uint32_t)cells[row];
        uint32_t thread = PL_NONE;
        uint32_t *known = &reduction->leaves_by_stack[stack];
        if (reduction->tells_threads_apart) {
            thread = (uint32_t)batch->columns[PL_STREAM_THREAD][row];
            struct pl_map_slot *slot =
                pl_map_insert(&reduction->leaves_by_key, pl_pair(thread, stack), 0);
            PL_TRY_ALLOC(slot);
            known = &slot->value;
        }
        if (PL_UNLIKELY(!*known)) {
            uint32_t frame = reduction->request->model->stacks.items[stack].frame;
            PL_TRY_ALLOC(pl_vector_push(&reduction->recents, (struct recent){0}) &&
                         pl_vector_push(&reduction->leaves, (struct pl_operation_leaf){
                                                                .thread = thread, .frame = frame}));
            *known = (uint32_t)reduction->leaves.count;
        }
        cells[row] = *known - 1;
    }
    return NULL;
}

static struct pl_error *add_operations(void *context, const struct pl_batch *given)
{
    struct reduction *reduction = context;
    PL_TRY(find_leaves(reduction, given));
    const struct pl_batch batch = *given; /* which stores of bytes cannot be taken to change */
    struct recent *recents = reduction->recents.items;
    for (size_t row = 0; row < batch.count; row++) {
        if (row + PREFETCH_DISTANCE < batch.count) {
            const struct recent *later =
                &recents[batch.columns[PL_STREAM_STACK][row + PREFETCH_DISTANCE]];
            PL_PREFETCH(later);
            PL_PREFETCH(&later->buckets[PL_LATENCY_COUNT - 1][PL_LATENCY_BUCKETS - 1]);
        }
        uint64_t leaf = batch.columns[PL_STREAM_STACK][row];
        struct recent *recent = &recents[leaf];
        recent->counts +=
            reduction->by_traits[batch.columns[PL_STREAM_TRAITS][row] % TRAIT_VALUES] +
            reduction->by_events[batch.columns[PL_STREAM_EVENTS][row] % EVENT_VALUES];
        for (size_t latency = 0; latency < PL_LATENCY_COUNT; latency++) {
            uint64_t cell = batch.columns[PL_STREAM_TOTAL_LATENCY + latency][row];
            uint64_t cycles = cell - (cell != 0);
            recent->cycles[latency] += (uint32_t)cycles;
            uint8_t *bucket = &recent->buckets[latency][bucket_of(cycles)];
            *bucket = (uint8_t)(*bucket + (cell != 0));
        }
        if (PL_UNLIKELY(recent->counts[LANE_OF_ALL] == UINT8_MAX))
            empty_recent(recent, &reduction->leaves.items[leaf].sum);
    }
    return NULL;
}

struct wish {
    struct pl_request *request;
    bool tells_threads_apart;
};

static struct pl_error *build_leaves(void *context, struct pl_cached *cached)
{
    const struct wish *wish = context;
    const unsigned columns =
        (wish->tells_threads_apart ? PL_COLUMN_BIT(PL_STREAM_THREAD) : 0) |
        PL_COLUMN_BIT(PL_STREAM_STACK) | PL_COLUMN_BIT(PL_STREAM_TRAITS) |
        PL_COLUMN_BIT(PL_STREAM_EVENTS) | PL_COLUMN_BIT(PL_STREAM_TOTAL_LATENCY) |
        PL_COLUMN_BIT(PL_STREAM_ISSUE_LATENCY) | PL_COLUMN_BIT(PL_STREAM_TRANSLATION_LATENCY);
    PL_CLEANUP(reduction_destroy) struct reduction *reduction = calloc(1, sizeof *reduction);
    PL_TRY_ALLOC(reduction && (reduction->leaves_by_stack = calloc(
                                   wish->request->model->stacks.count + 1, sizeof(uint32_t))));
    reduction->request = wish->request;
    reduction->tells_threads_apart = wish->tells_threads_apart;
    list_counted(PL_STREAM_TRAITS, reduction->by_traits, TRAIT_VALUES);
    list_counted(PL_STREAM_EVENTS, reduction->by_events, EVENT_VALUES);
    for (size_t value = 0; value < TRAIT_VALUES; value++)
        reduction->by_traits[value][LANE_OF_ALL] = 1;
    PL_TRY(pl_scan(wish->request, PL_STREAM_SAMPLES, wish->request->source, columns, add_operations,
                   reduction));
    struct pl_operation_leaves *leaves;
    PL_TRY_ARRAY(&cached->arena, leaves, 0);
    leaves->count = reduction->leaves.count;
    PL_TRY_ARRAY(&cached->arena, leaves->items, leaves->count);
    for (size_t leaf = 0; leaf < leaves->count; leaf++) {
        leaves->items[leaf] = reduction->leaves.items[leaf];
        empty_recent(&reduction->recents.items[leaf], &leaves->items[leaf].sum);
    }
    cached->value = leaves;
    cached->bytes = leaves->count * sizeof *leaves->items;
    return NULL;
}

struct pl_error *pl_operation_leaves_get(struct pl_request *request, bool tells_threads_apart,
                                         const struct pl_operation_leaves **leaves)
{
    struct wish wish = {request, tells_threads_apart};
    const void *value;
    PL_TRY(pl_request_derive(request, PL_DERIVED_OPERATIONS,
                             pl_pair(request->source, tells_threads_apart), build_leaves, &wish,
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
