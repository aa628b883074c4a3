/* Reads the report's stops, and makes the view `stops`. */
#include "query/stops.h"

#include "query/table.h"
#include "query/views.h"

enum {
    BRIEF_MS = 100
};

struct pl_report_stop pl_stop_at(const struct pl_model *model, size_t index)
{
    const struct pl_report_info *info = &model->info;
    struct pl_report_stop stop = model->stops.items[index];
    stop.to_ns = PL_MAX(info->start_ns, PL_MIN(stop.to_ns, info->end_ns));
    stop.from_ns = PL_MAX(info->start_ns, PL_MIN(stop.from_ns, stop.to_ns)) - info->start_ns;
    stop.to_ns -= info->start_ns;
    return stop;
}

uint64_t pl_stopped_ns(const struct pl_model *model)
{
    uint64_t sum_ns = 0;
    uint64_t counted_until_ns = 0; /* several processes can be held at once */
    for (size_t index = 0; index < model->stops.count; index++) {
        struct pl_report_stop stop = pl_stop_at(model, index);
        if (stop.others_ran || stop.to_ns <= counted_until_ns)
            continue;
        sum_ns += stop.to_ns - PL_MAX(stop.from_ns, counted_until_ns);
        counted_until_ns = stop.to_ns;
    }
    return sum_ns;
}

static bool is_selected(const struct pl_selection *selection, const struct pl_report_stop *stop)
{
    bool has_process = !selection->pid_count;
    for (uint32_t index = 0; index < selection->pid_count; index++)
        has_process |= selection->pids[index] == stop->pid;
    return has_process && stop->to_ns > selection->from_ns &&
           (!selection->to_ns || stop->from_ns < selection->to_ns);
}

struct pl_error *pl_view_stops(struct pl_request *request, struct pl_table **result)
{
    static const struct pl_column columns[] = {
        {"time", PL_FORMAT_SECONDS}, {"duration", PL_FORMAT_SECONDS}, {"process", PL_FORMAT_TEXT},
        {"pid", PL_FORMAT_NUMBER},   {"is_left_out", PL_FORMAT_FLAG}, {"is_brief", PL_FORMAT_FLAG},
    };
    const struct pl_model *model = request->model;
    PL_AUTO_MAP struct pl_map processes_by_pid = {0};
    for (uint32_t id = 0; model->stops.count && id < model->processes.count; id++)
        PL_TRY_ALLOC(pl_map_put(&processes_by_pid, model->processes.items[id].pid, id));
    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &table));
    for (size_t index = 0; index < model->stops.count; index++) {
        struct pl_report_stop stop = pl_stop_at(model, index);
        if (!is_selected(&request->selection, &stop))
            continue;
        uint32_t process = pl_map_get(&processes_by_pid, stop.pid);
        pl_table_put_real(table, (double)stop.from_ns / PL_NS_PER_SECOND);
        pl_table_put_real(table, (double)(stop.to_ns - stop.from_ns) / PL_NS_PER_SECOND);
        pl_table_put_lasting_text(table,
                                  process == PL_NONE ? "" : model->processes.items[process].name);
        pl_table_put_id(table, stop.pid);
        pl_table_put_integer(table, !stop.others_ran);
        pl_table_put_integer(table, stop.to_ns - stop.from_ns < BRIEF_MS * PL_NS_PER_MS);
    }
    return pl_table_finish(&table, result);
}
