/* Applies a selection to segments. A column is read only if it is wanted or decides something. */
#include "query/scan.h"

#include "query/spe/measures.h"

struct scan {
    const struct pl_reader *reader;
    struct pl_arena arena;
    uint64_t first_ns; /* on the events' clock, both inclusive */
    uint64_t last_ns;
    const struct pl_ranges *ranges; /* null for all time */
    bool *has_thread;               /* null for all */
    struct pl_map cpus;             /* empty for all */
    struct pl_batch batch;
};

static void scan_deinit(struct scan *scan)
{
    pl_map_deinit(&scan->cpus);
    pl_arena_deinit(&scan->arena);
}

static struct pl_error *fill_set(struct pl_map *set, const uint32_t *ids, uint32_t count)
{
    for (uint32_t index = 0; index < count; index++)
        PL_TRY_ALLOC(pl_map_put(set, ids[index], 0));
    return NULL;
}

static bool set_allows(const struct pl_map *set, uint64_t id)
{
    return !set->count || pl_map_get(set, id) != PL_NONE;
}

struct pl_error *pl_select_threads(const struct pl_request *request, struct pl_arena *arena,
                                   bool **has_thread)
{
    const struct pl_selection *selection = &request->selection;
    *has_thread = NULL;
    if (!selection->pid_count && !selection->tid_count)
        return NULL;
    const struct pl_model *model = request->model;
    PL_AUTO_MAP struct pl_map pids = {0};
    PL_AUTO_MAP struct pl_map tids = {0};
    PL_TRY(fill_set(&pids, selection->pids, selection->pid_count));
    PL_TRY(fill_set(&tids, selection->tids, selection->tid_count));
    PL_TRY_ARRAY(arena, *has_thread, model->threads.count);
    for (size_t index = 0; index < model->threads.count; index++) {
        const struct pl_report_thread *thread = &model->threads.items[index];
        (*has_thread)[index] = set_allows(&tids, thread->tid) &&
                               set_allows(&pids, model->processes.items[thread->process].pid);
    }
    return NULL;
}

static uint64_t event_time(const struct pl_model *model, uint64_t since_start_ns)
{
    uint64_t time_ns;
    return pl_add_overflows(model->info.start_ns, since_start_ns, &time_ns) ? UINT64_MAX : time_ns;
}

static bool touches_time(const struct scan *scan, uint64_t first_ns, uint64_t last_ns)
{
    uint64_t start_ns = scan->reader->model.info.start_ns;
    return last_ns >= scan->first_ns && first_ns <= scan->last_ns &&
           pl_ranges_touch(scan->ranges, first_ns - start_ns, last_ns - start_ns);
}

/* The columns that decide whether a row is selected; null for one that does not. */
struct deciders {
    const uint64_t *times;
    const uint64_t *threads;
    const uint64_t *cpus;
};

static bool is_selected(const struct scan *scan, enum pl_stream_kind kind, struct deciders by,
                        size_t row)
{
    if (by.times && !touches_time(scan, by.times[row], by.times[row]))
        return false;
    if (by.threads && by.threads[row] != PL_NONE && !scan->has_thread[by.threads[row]])
        return false;
    if (!by.cpus)
        return true;
    return by.cpus[row] == PL_NONE ? kind != PL_STREAM_SAMPLES
                                   : set_allows(&scan->cpus, by.cpus[row]);
}

static struct pl_error *read_batch(struct scan *scan, const struct pl_segment *segment,
                                   unsigned wanted)
{
    bool is_cut =
        scan->ranges || segment->first_ns < scan->first_ns || segment->last_ns > scan->last_ns;
    unsigned deciding = (is_cut ? PL_COLUMN_BIT(PL_STREAM_TIME) : 0) |
                        (scan->has_thread ? PL_COLUMN_BIT(PL_STREAM_THREAD) : 0) |
                        (scan->cpus.count ? PL_COLUMN_BIT(PL_STREAM_CPU) : 0);
    struct pl_batch *batch = &scan->batch;
    for (unsigned left = wanted | deciding; left; left &= left - 1) {
        unsigned column = pl_lowest_bit(left);
        if (!batch->columns[column])
            PL_TRY_ARRAY(&scan->arena, batch->columns[column], PL_SEGMENT_MAX_ROWS);
        PL_TRY(pl_reader_column(scan->reader, segment, column, batch->columns[column]));
    }
    struct deciders by = {is_cut ? batch->columns[PL_STREAM_TIME] : NULL,
                          scan->has_thread ? batch->columns[PL_STREAM_THREAD] : NULL,
                          scan->cpus.count ? batch->columns[PL_STREAM_CPU] : NULL};
    batch->count = deciding ? 0 : segment->rows;
    for (size_t row = 0; deciding && row < segment->rows; row++) {
        if (!is_selected(scan, segment->kind, by, row))
            continue;
        for (unsigned left = wanted; left; left &= left - 1) {
            uint64_t *values = batch->columns[pl_lowest_bit(left)];
            values[batch->count] = values[row];
        }
        batch->count++;
    }
    return NULL;
}

/* Keeps the rows that add to the measure, and makes what they add their value. */
static void apply_measure(struct pl_batch *batch, const struct pl_measure *measure, unsigned wanted)
{
    size_t kept = 0;
    for (size_t row = 0; row < batch->count; row++) {
        uint64_t amount = pl_measure_of(measure, batch->columns[measure->column][row]);
        if (!amount)
            continue;
        for (unsigned left = wanted; left; left &= left - 1) {
            unsigned column = pl_lowest_bit(left);
            uint64_t *values = batch->columns[column];
            values[kept] = column == PL_STREAM_VALUE ? amount : values[row];
        }
        kept++;
    }
    batch->count = kept;
}

struct pl_error *pl_scan(const struct pl_request *request, enum pl_stream_kind kind,
                         uint32_t stream, unsigned columns, pl_batch_visitor *visit, void *context)
{
    const struct pl_selection *selection = &request->selection;
    const struct pl_measure *measure = kind == PL_STREAM_SAMPLES ? pl_stream_measure(stream) : NULL;
    stream = measure ? pl_stream_source(stream) : stream;
    PL_CLEANUP(scan_deinit)
    struct scan scan = {
        .reader = request->report->reader,
        .ranges = request->ranges,
        .first_ns = selection->from_ns ? event_time(request->model, selection->from_ns) : 0,
        .last_ns = selection->to_ns ? event_time(request->model, selection->to_ns - 1) : UINT64_MAX,
    };
    PL_TRY(pl_select_threads(request, &scan.arena, &scan.has_thread));
    PL_TRY(fill_set(&scan.cpus, selection->cpus, selection->cpu_count));
    for (size_t index = 0; index < scan.reader->segments.count; index++) {
        const struct pl_segment *segment = &scan.reader->segments.items[index];
        if (segment->kind != kind || segment->stream != stream ||
            !touches_time(&scan, segment->first_ns, segment->last_ns))
            continue;
        PL_TRY(pl_cancel_check(request->cancel));
        PL_TRY(
            read_batch(&scan, segment, columns | (measure ? PL_COLUMN_BIT(measure->column) : 0)));
        if (measure)
            apply_measure(&scan.batch, measure, columns);
        PL_TRY(visit(context, &scan.batch));
    }
    return NULL;
}
