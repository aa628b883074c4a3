/* Counts every line until there are too many, and then forgets the cold ones. A line that is hot
 * over the whole selection is counted again soon enough to stay. */
#include "query/spe/hot_lines.h"

#include "query/scan.h"
#include "query/spe/measures.h"

enum {
    MOST_COUNTED = 1 << 19
};

struct picking {
    const struct pl_model *model;
    struct pl_hot_lines *lines;
};

void pl_hot_lines_deinit(struct pl_hot_lines *lines)
{
    for (size_t index = 0; index < lines->by_process.count; index++)
        pl_map_deinit(&lines->by_process.items[index]);
    pl_vector_deinit(&lines->by_process);
    pl_vector_deinit(&lines->list);
}

static struct pl_hot_line line_of(const struct pl_model *model, uint64_t thread, uint64_t data_addr)
{
    bool is_of_kernel = data_addr >> 63;
    return (struct pl_hot_line){
        .runtime_addr = data_addr - data_addr % PL_CACHE_LINE_BYTES,
        .process = is_of_kernel ? PL_NONE : model->threads.items[thread].process,
    };
}

static struct pl_map *map_of(const struct pl_hot_lines *lines, const struct pl_hot_line *line)
{
    return &lines->by_process.items[line->process + 1U];
}

uint32_t pl_hot_lines_find(const struct pl_hot_lines *lines, const struct pl_model *model,
                           uint64_t thread, uint64_t data_addr)
{
    struct pl_hot_line line = line_of(model, thread, data_addr);
    return data_addr ? pl_map_get(map_of(lines, &line), line.runtime_addr) : PL_NONE;
}

static struct pl_error *index_again(struct pl_hot_lines *lines)
{
    for (size_t index = 0; index < lines->by_process.count; index++)
        pl_map_deinit(&lines->by_process.items[index]);
    for (uint32_t index = 0; index < lines->list.count; index++) {
        const struct pl_hot_line *line = &lines->list.items[index];
        PL_TRY_ALLOC(pl_map_put(map_of(lines, line), line->runtime_addr, index));
    }
    return NULL;
}

/* Fewer than half can weigh more than twice the mean. */
static struct pl_error *forget_cold_lines(struct pl_hot_lines *lines)
{
    double sum = 0;
    for (size_t index = 0; index < lines->list.count; index++)
        sum += (double)lines->list.items[index].weight;
    double limit = 2 * sum / (double)lines->list.count;
    size_t kept = 0;
    for (size_t index = 0; index < lines->list.count; index++) {
        if ((double)lines->list.items[index].weight > limit)
            lines->list.items[kept++] = lines->list.items[index];
    }
    lines->list.count = kept;
    return index_again(lines);
}

static struct pl_error *count_lines(void *context, const struct pl_batch *batch)
{
    const struct picking *picking = context;
    struct pl_hot_lines *lines = picking->lines;
    for (size_t row = 0; row < batch->count; row++) {
        uint64_t data_addr = batch->columns[PL_STREAM_DATA_ADDRESS][row];
        if (!data_addr)
            continue;
        if (lines->list.count == MOST_COUNTED)
            PL_TRY(forget_cold_lines(lines));
        struct pl_hot_line line =
            line_of(picking->model, batch->columns[PL_STREAM_THREAD][row], data_addr);
        const struct pl_map_slot *slot =
            pl_map_insert(map_of(lines, &line), line.runtime_addr, (uint32_t)lines->list.count);
        PL_TRY_ALLOC(slot &&
                     (slot->value < lines->list.count || pl_vector_push(&lines->list, line)));
        lines->list.items[slot->value].weight += batch->columns[PL_STREAM_VALUE][row];
    }
    return NULL;
}

static int compare_lines(const void *left_item, const void *right_item)
{
    const struct pl_hot_line *left = left_item;
    const struct pl_hot_line *right = right_item;
    int order = PL_COMPARE(right->weight, left->weight);
    if (!order)
        order = PL_COMPARE(left->process, right->process);
    return order ? order : PL_COMPARE(left->runtime_addr, right->runtime_addr);
}

struct pl_error *pl_hot_lines_pick(const struct pl_request *request, struct pl_hot_lines *lines)
{
    const unsigned columns = PL_COLUMN_BIT(PL_STREAM_THREAD) | PL_COLUMN_BIT(PL_STREAM_VALUE) |
                             PL_COLUMN_BIT(PL_STREAM_DATA_ADDRESS);
    struct picking picking = {request->model, lines};
    PL_TRY_ALLOC(pl_vector_resize(&lines->by_process, request->model->processes.count + 1));
    PL_TRY(pl_scan(request, PL_STREAM_SAMPLES,
                   pl_measured_stream(request->source, request->measure), columns, count_lines,
                   &picking));
    pl_vector_sort(&lines->list, compare_lines);
    lines->list.count = PL_MIN(lines->list.count, (size_t)PL_LISTED_CACHE_LINES);
    return index_again(lines);
}
