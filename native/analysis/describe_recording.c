/* Copies what the recording says of itself into the report. */
#include "analysis/analysis.h"
#include "analysis/clusters.h"
#include "base/text.h"

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

/* Names pick a source, so two events with one name are told apart by a number. */
static const char *distinct_name(struct pl_model *model, size_t index, const char *name)
{
    for (size_t i = 0; i < index; i++) {
        if (pl_equals(model->sources.items[i].name, name))
            return pl_arena_format(&model->arena, "%s#%zu", name, index + 1);
    }
    return name;
}

struct pl_error *pl_analysis_describe_streams(struct pl_analysis *analysis)
{
    const struct pl_recording *recording = &analysis->source->recording;
    struct pl_model *model = &analysis->model;
    for (size_t i = model->sources.count; i < recording->data_sources.count; i++) {
        const struct pl_data_source *given = &recording->data_sources.items[i];
        struct pl_report_source source = {
            .name = "",
            .unit = given->kind == PL_DATA_SOURCE_EVENT || given->kind == PL_DATA_SOURCE_OPERATIONS
                        ? "events"
                        : "ns",
            .kind = given->kind,
            .is_precise = given->is_precise,
        };
        PL_TRY_ALLOC(pl_vector_push(&model->sources, source));
    }
    for (size_t i = model->counters.count; i < recording->counters.count; i++) {
        const struct pl_counter_description *given = &recording->counters.items[i];
        struct pl_report_counter counter = {or_empty(given->name), or_empty(given->title),
                                            or_empty(given->unit), given->counter_class,
                                            .scale = given->scale};
        PL_TRY_ALLOC(pl_vector_push(&model->counters, counter));
    }
    return NULL;
}

struct pl_error *pl_analysis_describe_recording(struct pl_analysis *analysis)
{
    const struct pl_recording *recording = &analysis->source->recording;
    struct pl_model *model = &analysis->model;
    struct pl_report_info *info = &model->info;
    if (!*info->input) {
        PL_AUTO_FREE char *input = pl_path_resolve(analysis->options.input);
        info->input = pl_arena_string(&model->arena, input ? input : analysis->options.input);
        PL_TRY_ALLOC(info->input);
    }
    info->host_name = or_empty(recording->host_name);
    info->kernel_release = or_empty(recording->kernel_release);
    info->command = or_empty(recording->command);
    info->arch = recording->arch;
    info->cpu_count = PL_MAX(info->cpu_count, PL_MIN(recording->cpu_count, (uint32_t)PL_MAX_CPUS));
    info->is_incomplete = recording->is_incomplete;
    info->is_from_gatord = recording->is_from_gatord;
    info->started_wall_ns = recording->started_wall_ns;
    PL_TRY(pl_describe_cores(recording, model));
    for (size_t i = 0; i < model->sources.count; i++) {
        const char *name = distinct_name(model, i, or_empty(recording->data_sources.items[i].name));
        PL_TRY_ALLOC(name);
        model->sources.items[i].name = name;
    }
    return NULL;
}

struct pl_error *pl_analysis_warn_of_recording(struct pl_analysis *analysis)
{
    const struct pl_recording *recording = &analysis->source->recording;
    if (recording->cpu_count > PL_MAX_CPUS)
        PL_TRY(pl_analysis_warn(analysis, "recording", "select by thread instead of by core",
                                "the target has more than %d cores; events on the others count, "
                                "but their core is unknown",
                                PL_MAX_CPUS));
    for (size_t i = 0; i < recording->warnings.count; i++)
        PL_TRY(pl_analysis_warn(analysis, "recording", recording->warnings.items[i].remedy, "%s",
                                recording->warnings.items[i].text));
    return NULL;
}
