/* The views `info` and `summary`. */
#include <math.h>

#include "base/arch.h"
#include "query/quality.h"
#include "query/stops.h"
#include "query/views.h"
#include "source/recording.h"

struct pl_error *pl_view_info(struct pl_request *request, struct pl_table **result)
{
    static const struct pl_column columns[] = {
        {"input", PL_FORMAT_TEXT},         {"command", PL_FORMAT_TEXT},
        {"host", PL_FORMAT_TEXT},          {"kernel", PL_FORMAT_TEXT},
        {"arch", PL_FORMAT_TEXT},          {"cores", PL_FORMAT_COUNT},
        {"started", PL_FORMAT_SECONDS},    {"duration", PL_FORMAT_SECONDS},
        {"is_incomplete", PL_FORMAT_FLAG}, {"has_lines", PL_FORMAT_FLAG},
        {"stopped", PL_FORMAT_SECONDS},
    };
    const struct pl_report_info *info = &request->model->info;
    uint64_t duration_ns = info->end_ns > info->start_ns ? info->end_ns - info->start_ns : 0;
    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &table));
    pl_table_put_lasting_text(table, info->input);
    pl_table_put_lasting_text(table, info->command);
    pl_table_put_lasting_text(table, info->host_name);
    pl_table_put_lasting_text(table, info->kernel_release);
    pl_table_put_lasting_text(table, pl_arch_name(info->arch));
    pl_table_put_unsigned(table, info->cpu_count);
    pl_table_put_real(
        table, info->started_wall_ns ? (double)info->started_wall_ns / PL_NS_PER_SECOND : NAN);
    pl_table_put_real(table, (double)duration_ns / PL_NS_PER_SECOND);
    pl_table_put_integer(table, info->is_incomplete != 0);
    pl_table_put_integer(table, request->report->reader->stage >= PL_STAGE_COMPLETE);
    pl_table_put_real(table, (double)pl_stopped_ns(request->model) / PL_NS_PER_SECOND);
    return pl_table_finish(&table, result);
}

static const char *describe_skid(const struct pl_report_source *source)
{
    if (source->is_precise || source->kind == PL_DATA_SOURCE_OFF_CPU)
        return "";
    if (source->kind == PL_DATA_SOURCE_TIMER)
        return "a timer's sample names the instruction that was about to run, so the time of a "
               "slow one often shows on the next";
    return "this event is not sampled precisely, so a sample may land some instructions after its "
           "cause, even on another line";
}

struct pl_error *pl_view_summary(struct pl_request *request, struct pl_table **result)
{
    static const struct pl_column columns[] = {
        {"source", PL_FORMAT_TEXT},      {"unit", PL_FORMAT_TEXT},
        {"samples", PL_FORMAT_COUNT},    {"weight", PL_FORMAT_COUNT},
        {"lost", PL_FORMAT_COUNT},       {"lost_percent", PL_FORMAT_PERCENT},
        {"throttles", PL_FORMAT_COUNT},  {"throttled_percent", PL_FORMAT_PERCENT},
        {"unresolved", PL_FORMAT_COUNT}, {"unresolved_percent", PL_FORMAT_PERCENT},
        {"truncated", PL_FORMAT_COUNT},  {"truncated_percent", PL_FORMAT_PERCENT},
        {"is_selected", PL_FORMAT_FLAG}, {"is_precise", PL_FORMAT_FLAG},
        {"skid", PL_FORMAT_TEXT},        {"has_operations", PL_FORMAT_FLAG},
    };
    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &table));
    for (uint32_t index = 0; index < request->model->sources.count; index++) {
        const struct pl_report_source *source = &request->model->sources.items[index];
        struct pl_quality quality;
        PL_TRY(pl_quality_measure(request, index, &quality));
        struct pl_cost whole = quality.whole->cost;
        pl_table_put_lasting_text(table, source->name);
        pl_table_put_lasting_text(table, source->unit);
        pl_table_put_unsigned(table, whole.samples);
        pl_table_put_unsigned(table, whole.weight);
        pl_table_put_unsigned(table, quality.lost);
        pl_table_put_real(table, pl_lost_percent(&quality));
        pl_table_put_unsigned(table, source->throttles);
        pl_table_put_real(table, pl_throttled_percent(request->model, index));
        pl_table_put_unsigned(table, quality.unresolved.samples);
        pl_table_put_real(table, pl_cost_percent(quality.unresolved, whole));
        pl_table_put_unsigned(table, quality.truncated.samples);
        pl_table_put_real(table, pl_cost_percent(quality.truncated, whole));
        pl_table_put_integer(table, index == request->source);
        pl_table_put_integer(table, source->is_precise != 0);
        pl_table_put_lasting_text(table, describe_skid(source));
        pl_table_put_integer(table, source->kind == PL_DATA_SOURCE_OPERATIONS);
    }
    return pl_table_finish(&table, result);
}
