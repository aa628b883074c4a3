/* The views `threads` and `cores`: what a selection can choose from. */
#include "query/facts.h"
#include "query/profile.h"
#include "query/scan.h"
#include "query/views.h"

enum {
    /* Cores without samples are listed only up to here, whatever a recording claims to have. */
    MAX_IDLE_CORES = 8192
};

struct thread_row {
    const struct pl_report_thread *thread;
    const struct pl_cost *process_cost;
    struct pl_cost cost;
};

static int compare_threads(const void *left_item, const void *right_item)
{
    const struct thread_row *left = left_item;
    const struct thread_row *right = right_item;
    int order = pl_cost_order(*left->process_cost, *right->process_cost);
    if (!order)
        order = PL_COMPARE(left->thread->process, right->thread->process);
    if (!order)
        order = pl_cost_order(left->cost, right->cost);
    return order ? order : PL_COMPARE(left->thread, right->thread);
}

struct pl_error *pl_view_threads(struct pl_request *request, struct pl_table **result)
{
    static const struct pl_column columns[] = {
        PL_THREAD_COLUMNS,
        PL_COST_COLUMNS("samples"),
    };
    const struct pl_model *model = request->model;
    const struct pl_profile *profile;
    struct thread_row *rows;
    struct pl_cost *process_costs;
    request->selection.pid_count = request->selection.tid_count = 0;
    PL_TRY(pl_profile_get(request, request->source, &profile));
    PL_TRY_ARRAY(&request->arena, rows, model->threads.count);
    PL_TRY_ARRAY(&request->arena, process_costs, model->processes.count);
    for (uint32_t leaf = 0; leaf < profile->leaf_count; leaf++)
        pl_cost_add(&rows[profile->leaves[leaf].thread].cost, profile->leaves[leaf].cost);
    for (size_t index = 0; index < model->threads.count; index++) {
        rows[index].thread = &model->threads.items[index];
        rows[index].process_cost = &process_costs[rows[index].thread->process];
        pl_cost_add(&process_costs[rows[index].thread->process], rows[index].cost);
    }
    qsort(rows, model->threads.count, sizeof *rows, compare_threads);

    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &table));
    for (const struct thread_row *row = rows; row < rows + model->threads.count; row++) {
        const struct pl_report_process *process = &model->processes.items[row->thread->process];
        if (!pl_request_matches(request, process->name) &&
            !pl_request_matches(request, row->thread->name))
            continue;
        pl_table_put_thread(table, model, (uint32_t)(row->thread - model->threads.items));
        pl_table_put_cost(table, row->cost, &profile->whole);
    }
    return pl_table_finish(&table, result);
}

struct core_row {
    uint64_t cpu;
    struct pl_cost cost;
};

struct cores {
    PL_VECTOR(struct core_row) rows;
    struct pl_map rows_by_cpu;
};

static void cores_deinit(struct cores *cores)
{
    pl_vector_deinit(&cores->rows);
    pl_map_deinit(&cores->rows_by_cpu);
}

static struct pl_error *add_to_core(struct cores *cores, uint64_t cpu, struct pl_cost cost)
{
    struct pl_map_slot *slot = pl_map_insert(&cores->rows_by_cpu, cpu, (uint32_t)cores->rows.count);
    PL_TRY_ALLOC(slot);
    if (slot->value == cores->rows.count)
        PL_TRY_ALLOC(pl_vector_push(&cores->rows, (struct core_row){.cpu = cpu}));
    pl_cost_add(&cores->rows.items[slot->value].cost, cost);
    return NULL;
}

static struct pl_error *add_samples(void *cores, const struct pl_batch *batch)
{
    for (size_t row = 0; row < batch->count; row++)
        PL_TRY(add_to_core(cores, batch->columns[PL_STREAM_CPU][row],
                           (struct pl_cost){1, batch->columns[PL_STREAM_VALUE][row]}));
    return NULL;
}

struct pl_error *pl_view_cores(struct pl_request *request, struct pl_table **result)
{
    static const struct pl_column columns[] = {
        {"cpu", PL_FORMAT_NUMBER},
        PL_COST_COLUMNS("samples"),
        {"cluster", PL_FORMAT_NUMBER},
        {"design", PL_FORMAT_TEXT},
    };
    const struct pl_profile *profile;
    PL_CLEANUP(cores_deinit) struct cores cores = {0};
    request->selection.cpu_count = 0;
    PL_TRY(pl_profile_get(request, request->source, &profile));
    for (uint32_t cpu = 0; cpu < PL_MIN(request->model->info.cpu_count, MAX_IDLE_CORES); cpu++)
        PL_TRY(add_to_core(&cores, cpu, (struct pl_cost){0}));
    PL_TRY(pl_scan(request, PL_STREAM_SAMPLES, request->source,
                   PL_COLUMN_BIT(PL_STREAM_CPU) | PL_COLUMN_BIT(PL_STREAM_VALUE), add_samples,
                   &cores));
    pl_vector_sort(&cores.rows, pl_compare_leading_u64);

    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &table));
    for (size_t index = 0; index < cores.rows.count; index++) {
        pl_table_put_id(table, (uint32_t)cores.rows.items[index].cpu);
        pl_table_put_cost(table, cores.rows.items[index].cost, &profile->whole);
        struct pl_report_core core = pl_core_of(request->model, cores.rows.items[index].cpu);
        pl_table_put_id(table, core.cluster);
        pl_table_put_lasting_text(table, core.design);
    }
    return pl_table_finish(&table, result);
}
