/* One pass over the operations picks the lines, and a second sums all about those alone. */
#include "query/spe/cache_lines.h"

#include "query/scan.h"
#include "query/spe/hot_lines.h"
#include "query/spe/measures.h"
#include "query/spe/sharing.h"

enum {
    OFFSET_BITS = 6,
    MOST_VISITORS = 1 << (32 - OFFSET_BITS),
};

struct gathering {
    const struct pl_request *request;
    const struct pl_measure *measure; /* or null */
    struct pl_hot_lines hot;
    PL_VECTOR(struct pl_line_visitor) visitors;
    struct pl_map visitors_by_key;
    PL_VECTOR(struct pl_access) accesses;
    struct pl_map accesses_by_key;
    struct pl_cost whole;
    double squared_weights;
};

static void gathering_deinit(struct gathering *gathering)
{
    pl_hot_lines_deinit(&gathering->hot);
    pl_vector_deinit(&gathering->visitors);
    pl_vector_deinit(&gathering->accesses);
    pl_map_deinit(&gathering->visitors_by_key);
    pl_map_deinit(&gathering->accesses_by_key);
}

static void add_sum(struct pl_access_sum *sum, const struct pl_access_sum *part)
{
    pl_cost_add(&sum->cost, part->cost);
    sum->count += part->count;
    sum->loads += part->loads;
    sum->stores += part->stores;
    sum->l1d_miss += part->l1d_miss;
    sum->from_peer += part->from_peer;
    sum->latency += part->latency;
    sum->timed += part->timed;
}

static uint64_t measure_row(const struct pl_batch *batch, size_t row, enum pl_measure_id id)
{
    return pl_measure_of(&pl_measures[id], batch->columns[pl_measures[id].column][row]);
}

static struct pl_access_sum sum_of_row(const struct pl_batch *batch, size_t row,
                                       struct pl_cost cost)
{
    return (struct pl_access_sum){
        .cost = cost,
        .count = 1,
        .loads = measure_row(batch, row, PL_MEASURE_LOADS),
        .stores = measure_row(batch, row, PL_MEASURE_STORES),
        .l1d_miss = measure_row(batch, row, PL_MEASURE_L1D_MISS),
        .from_peer = measure_row(batch, row, PL_MEASURE_FROM_PEER_CORE) +
                     measure_row(batch, row, PL_MEASURE_FROM_PEER_CLUSTER) +
                     measure_row(batch, row, PL_MEASURE_FROM_REMOTE),
        .latency = measure_row(batch, row, PL_MEASURE_TOTAL_LATENCY),
        .timed = batch->columns[PL_STREAM_TOTAL_LATENCY][row] != 0,
    };
}

/* Null when memory runs out. */
static struct pl_line_visitor *visit(struct gathering *gathering, const struct pl_batch *batch,
                                     size_t row, uint32_t line)
{
    uint32_t next = (uint32_t)gathering->visitors.count;
    uint32_t cpu = (uint32_t)batch->columns[PL_STREAM_CPU][row];
    uint64_t time_ns = batch->columns[PL_STREAM_TIME][row];
    const struct pl_map_slot *slot =
        pl_map_insert(&gathering->visitors_by_key,
                      pl_pair(line, (uint32_t)batch->columns[PL_STREAM_THREAD][row]), next);
    struct pl_line_visitor added = {.line = line, .id = next, .cpu = cpu, .first_ns = time_ns};
    if (!slot || next == MOST_VISITORS ||
        (slot->value == next && !pl_vector_push(&gathering->visitors, added)))
        return NULL;
    struct pl_line_visitor *visitor = &gathering->visitors.items[slot->value];
    visitor->last_ns = time_ns;
    visitor->cpu = visitor->cpu == cpu ? cpu : PL_NONE;
    return visitor;
}

static struct pl_error *add_access(struct gathering *gathering, const struct pl_batch *batch,
                                   size_t row, uint32_t line, struct pl_cost cost)
{
    struct pl_line_visitor *visitor = visit(gathering, batch, row, line);
    PL_TRY_ALLOC(visitor);
    uint64_t stack = batch->columns[PL_STREAM_STACK][row];
    struct pl_access access = {
        .line = line,
        .offset = batch->columns[PL_STREAM_DATA_ADDRESS][row] % PL_CACHE_LINE_BYTES,
        .thread = (uint32_t)batch->columns[PL_STREAM_THREAD][row],
        .frame = gathering->request->model->stacks.items[stack].frame,
        .visitor = visitor->id,
        .sum = sum_of_row(batch, row, cost),
    };
    /* An atomic that returns the old value counts as a load, yet it writes. */
    if (access.sum.stores || measure_row(batch, row, PL_MEASURE_ATOMICS))
        visitor->written_offsets |= UINT64_C(1) << access.offset;
    size_t known = gathering->accesses.count;
    const struct pl_map_slot *slot = pl_map_insert(
        &gathering->accesses_by_key,
        pl_pair(visitor->id << OFFSET_BITS | access.offset, access.frame), (uint32_t)known);
    PL_TRY_ALLOC(slot);
    if (slot->value < known)
        add_sum(&gathering->accesses.items[slot->value].sum, &access.sum);
    else
        PL_TRY_ALLOC(pl_vector_push(&gathering->accesses, access));
    return NULL;
}

static struct pl_error *gather(void *context, const struct pl_batch *batch)
{
    struct gathering *gathering = context;
    const struct pl_measure *measure = gathering->measure;
    for (size_t row = 0; row < batch->count; row++) {
        uint64_t data_addr = batch->columns[PL_STREAM_DATA_ADDRESS][row];
        if (!data_addr)
            continue;
        uint64_t weight = measure ? pl_measure_of(measure, batch->columns[measure->column][row])
                                  : batch->columns[PL_STREAM_VALUE][row];
        struct pl_cost cost = {weight != 0, weight};
        pl_cost_add(&gathering->whole, cost);
        gathering->squared_weights += (double)weight * (double)weight;
        uint32_t line = pl_hot_lines_find(&gathering->hot, gathering->request->model,
                                          batch->columns[PL_STREAM_THREAD][row], data_addr);
        if (line != PL_NONE)
            PL_TRY(add_access(gathering, batch, row, line, cost));
    }
    return NULL;
}

static struct pl_error *judge_accesses(struct gathering *gathering, struct pl_cache_line *lines)
{
    struct pl_line_visitor *visitors = gathering->visitors.items;
    size_t count = gathering->visitors.count;
    pl_vector_sort_by_key(&gathering->visitors);
    PL_AUTO_FREE uint32_t *places = calloc(count + 1, sizeof *places);
    PL_TRY_ALLOC(places);
    for (uint32_t place = 0; place < count; place++) {
        struct pl_cache_line *line = &lines[visitors[place].line];
        places[visitors[place].id] = place;
        line->threads++;
        line->writers += visitors[place].written_offsets != 0;
        if (place + 1 == count || visitors[place + 1].line != visitors[place].line)
            pl_visitors_find_rivals(&visitors[place + 1 - line->threads], line->threads);
    }
    for (size_t index = 0; index < gathering->accesses.count; index++) {
        struct pl_access *access = &gathering->accesses.items[index];
        access->sharing = pl_sharing_of_access(&visitors[places[access->visitor]], access->offset);
    }
    return NULL;
}

static int compare_accesses(const void *left_item, const void *right_item)
{
    const struct pl_access *left = left_item;
    const struct pl_access *right = right_item;
    int order = PL_COMPARE(left->line, right->line);
    if (!order)
        order = pl_cost_order(left->sum.cost, right->sum.cost);
    if (!order)
        order =
            PL_COMPARE(pl_pair(left->offset, left->thread), pl_pair(right->offset, right->thread));
    return order ? order : PL_COMPARE(left->frame, right->frame);
}

static int compare_lines(const void *left_item, const void *right_item)
{
    const struct pl_cache_line *left = left_item;
    const struct pl_cache_line *right = right_item;
    int order = pl_cost_order(left->sum.cost, right->sum.cost);
    if (!order)
        order = PL_COMPARE(left->process, right->process);
    return order ? order : PL_COMPARE(left->runtime_addr, right->runtime_addr);
}

static struct pl_error *sum_lines(struct gathering *gathering, struct pl_arena *arena,
                                  struct pl_cache_lines *lines)
{
    struct pl_access *accesses;
    PL_TRY_ARRAY(arena, accesses, gathering->accesses.count);
    pl_vector_sort(&gathering->accesses, compare_accesses);
    PL_AUTO_MAP struct pl_map instructions = {0};
    for (size_t index = 0; index < gathering->accesses.count; index++) {
        struct pl_access *access = &accesses[index];
        *access = gathering->accesses.items[index];
        struct pl_cache_line *line = &lines->items[access->line];
        if (!line->access_count++)
            line->accesses = access;
        add_sum(&line->sum, &access->sum);
        line->touched_offsets |= UINT64_C(1) << access->offset;
        size_t known = instructions.count;
        PL_TRY_ALLOC(pl_map_put(&instructions, pl_pair(access->line, access->frame), 0));
        line->instructions += instructions.count > known;
    }
    for (size_t index = 0; index < lines->count; index++) {
        struct pl_cache_line *line = &lines->items[index];
        line->runtime_addr = gathering->hot.list.items[index].runtime_addr;
        line->process = gathering->hot.list.items[index].process;
        line->sharing = pl_sharing_of_line(line);
    }
    qsort(lines->items, lines->count, sizeof *lines->items, compare_lines);
    return NULL;
}

static struct pl_error *build_lines(void *context, struct pl_cached *cached)
{
    const struct pl_request *request = context;
    const unsigned columns =
        (PL_COLUMN_BIT(PL_SEGMENT_COLUMN_COUNT) - 1) & ~PL_COLUMN_BIT(PL_STREAM_STACK_POINTER);
    PL_CLEANUP(gathering_deinit)
    struct gathering gathering = {
        .request = request,
        .measure = request->measure == PL_NONE ? NULL : &pl_measures[request->measure],
    };
    PL_TRY(pl_hot_lines_pick(request, &gathering.hot));
    PL_TRY(pl_scan(request, PL_STREAM_SAMPLES, request->source, columns, gather, &gathering));

    struct pl_cache_lines *lines;
    PL_TRY_ARRAY(&cached->arena, lines, 0);
    lines->count = gathering.hot.list.count;
    PL_TRY_ARRAY(&cached->arena, lines->items, lines->count);
    double weight = (double)gathering.whole.weight;
    lines->whole = (struct pl_whole){
        gathering.whole, gathering.whole.weight ? weight * weight / gathering.squared_weights : 0};
    PL_TRY(judge_accesses(&gathering, lines->items));
    PL_TRY(sum_lines(&gathering, &cached->arena, lines));
    cached->value = lines;
    cached->bytes =
        lines->count * sizeof *lines->items + gathering.accesses.count * sizeof(struct pl_access);
    return NULL;
}

struct pl_error *pl_cache_lines_get(struct pl_request *request, const struct pl_cache_lines **lines)
{
    const void *value;
    PL_TRY(pl_request_derive(request, PL_DERIVED_CACHE_LINES,
                             pl_measured_stream(request->source, request->measure), build_lines,
                             request, &value));
    *lines = value;
    return NULL;
}
