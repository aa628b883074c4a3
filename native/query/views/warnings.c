/* The view `warnings`: those that the analysis stored, and those that the selection gives. */
#include <inttypes.h>
#include <math.h>

#include "query/quality.h"
#include "query/views.h"

enum {
    /* Smaller shares of unnamed or truncated samples show in the summary, but raise no warning. */
    NOTABLE_PERCENT = 1,
    SEVERE_PERCENT = 10,
    FEW_SAMPLES = 100,
};

struct warning {
    const char *kind;
    const char *text; /* null when memory ran out */
    const char *remedy;
    double percent;
    bool needs_images;
};

struct warnings {
    struct pl_request *request;
    struct pl_quality quality;
    PL_VECTOR(struct warning) found;
};

static void warnings_deinit(struct warnings *warnings)
{
    pl_vector_deinit(&warnings->found);
}

static struct pl_error *add(struct warnings *warnings, struct warning warning)
{
    PL_TRY_ALLOC(warning.text && warning.remedy && pl_vector_push(&warnings->found, warning));
    return NULL;
}

static bool has_task(const struct pl_model *model, uint32_t id, bool is_process)
{
    for (size_t index = 0; index < model->threads.count; index++) {
        const struct pl_report_thread *thread = &model->threads.items[index];
        if ((is_process ? model->processes.items[thread->process].pid : thread->tid) == id)
            return true;
    }
    return false;
}

/* A mistyped id, or one from another run, is the likeliest cause of an empty selection. */
static void blame_unknown_task(struct pl_request *request, bool is_process, struct warning *warning)
{
    const struct pl_selection *selection = &request->selection;
    const uint32_t *ids = is_process ? selection->pids : selection->tids;
    uint32_t count = is_process ? selection->pid_count : selection->tid_count;
    if (!count || has_task(request->model, ids[0], is_process))
        return;
    warning->text = pl_arena_format(
        &request->arena, "the selection holds no samples: the recording has no %s %" PRIu32,
        is_process ? "process" : "thread", ids[0]);
    warning->remedy = "the threads view lists those that it has";
}

static struct pl_error *warn_of_few_samples(struct warnings *warnings)
{
    const struct pl_request *request = warnings->request;
    uint64_t samples = warnings->quality.whole->cost.samples;
    uint64_t recorded =
        request->source == PL_NONE ? 0 : request->model->sources.items[request->source].samples;
    if (samples >= FEW_SAMPLES)
        return NULL;
    struct warning warning = {
        .kind = "few-samples",
        .text = recorded ? "the selection holds no samples" : "the recording holds no samples",
        .remedy = samples < recorded ? "widen the selection"
                                     : "record for longer, or at a higher rate, while the program "
                                       "is busy",
        .percent = NAN,
    };
    if (!samples && recorded) {
        blame_unknown_task(warnings->request, false, &warning);
        blame_unknown_task(warnings->request, true, &warning);
    }
    if (samples)
        warning.text = pl_arena_format(&warnings->request->arena,
                                       "with only %" PRIu64 " sample%s, a share may be off by up "
                                       "to %.0f percentage points",
                                       samples, samples == 1 ? "" : "s",
                                       100 * pl_sampling_error(0.5, (double)samples));
    return add(warnings, warning);
}

static struct pl_error *warn_of_loss(struct warnings *warnings)
{
    if (!warnings->quality.lost)
        return NULL;
    double percent = pl_lost_percent(&warnings->quality);
    return add(
        warnings,
        (struct warning){
            .kind = "lost",
            .text = pl_arena_format(&warnings->request->arena,
                                    "%" PRIu64 " records (%.1f%%) were lost, because they "
                                    "came faster than they were read",
                                    warnings->quality.lost, percent),
            .remedy = warnings->request->model->info.is_from_gatord
                          ? "record at a lower rate, or with a larger buffer"
                          : "record at a lower rate, with a larger buffer, or with --call-graph fp",
            .percent = percent,
        });
}

static struct pl_error *warn_of_throttling(struct warnings *warnings)
{
    struct pl_request *request = warnings->request;
    uint64_t throttles = request->model->sources.items[request->source].throttles;
    if (!throttles)
        return NULL;
    double percent = pl_throttled_percent(request->model, request->source);
    return add(warnings,
               (struct warning){
                   .kind = "throttled",
                   .text = pl_arena_format(&request->arena,
                                           "the kernel paused sampling %" PRIu64 " time%s, for "
                                           "%.1f%% of the time, so busy stretches count too little",
                                           throttles, throttles == 1 ? "" : "s", percent),
                   .remedy = "record at a lower rate, or raise kernel.perf_event_max_sample_rate",
                   .percent = percent,
               });
}

#define KEEP_ALL_FRAMES "build with -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer"

static struct pl_error *warn_of_skipped_callers(struct warnings *warnings)
{
    struct pl_request *request = warnings->request;
    const struct pl_report_source *source = &request->model->sources.items[request->source];
    double percent = pl_cost_percent((struct pl_cost){.samples = source->skipped_caller},
                                     (struct pl_cost){.samples = source->samples});
    if (percent < NOTABLE_PERCENT)
        return NULL;
    return add(warnings, (struct warning){
                             .kind = "skipped-caller",
                             .text = pl_arena_format(
                                 &request->arena,
                                 "%.1f%% of the recording's stacks skip a caller, because "
                                 "the sampled function had not set up a frame pointer",
                                 percent),
                             .remedy = request->model->info.is_from_gatord
                                           ? KEEP_ALL_FRAMES
                                           : "record with --call-graph dwarf, or " KEEP_ALL_FRAMES,
                             .percent = percent,
                         });
}

static struct pl_error *warn_of_unresolved(struct warnings *warnings)
{
    const struct pl_model *model = warnings->request->model;
    const struct pl_quality *quality = &warnings->quality;
    double percent = pl_cost_percent(quality->unresolved, quality->whole->cost);
    if (percent < NOTABLE_PERCENT)
        return NULL;
    size_t worst = 0;
    for (size_t index = 1; index < model->images.count; index++) {
        if (pl_cost_order(quality->images[index].unresolved, quality->images[worst].unresolved) < 0)
            worst = index;
    }
    const struct pl_report_image *image = &model->images.items[worst];
    bool is_alone = quality->images[worst].unresolved.samples == quality->unresolved.samples;
    return add(warnings,
               (struct warning){
                   .kind = "unresolved",
                   .text = pl_arena_format(&warnings->request->arena,
                                           "%.1f%% of the samples have no function name, %s in %s",
                                           percent, is_alone ? "all" : "above all", image->name),
                   .remedy = *image->remedy ? image->remedy
                                            : "the images view tells what each image lacks",
                   .percent = percent,
                   .needs_images = image->kind != PL_IMAGE_JIT && image->kind != PL_IMAGE_UNMAPPED,
               });
}

static struct pl_error *warn_of_truncation(struct warnings *warnings, enum pl_truncation reason)
{
    const struct pl_model *model = warnings->request->model;
    const struct pl_quality *quality = &warnings->quality;
    double percent = pl_cost_percent(quality->truncated_by[reason], quality->whole->cost);
    uint32_t image = pl_truncation_image(model, quality, reason);
    if (percent < NOTABLE_PERCENT || image == PL_NONE)
        return NULL;
    const struct pl_truncation_words *words = pl_truncation_words(reason);
    return add(warnings,
               (struct warning){
                   .kind = "truncated",
                   .text = pl_arena_format(&warnings->request->arena,
                                           "%.1f%% of the stacks end early, most often in %s: %s",
                                           percent, model->images.items[image].name, words->text),
                   .remedy = pl_truncation_remedy(model, reason, &model->images.items[image]),
                   .percent = percent,
                   .needs_images = words->needs_images,
               });
}

static struct pl_error *find_warnings(struct warnings *warnings)
{
    struct pl_request *request = warnings->request;
    for (size_t index = 0; index < request->model->warnings.count; index++) {
        const struct pl_report_warning *stored = &request->model->warnings.items[index];
        PL_TRY(add(warnings,
                   (struct warning){stored->kind, stored->text, stored->remedy, NAN, false}));
    }
    PL_TRY(pl_quality_measure(request, request->source, &warnings->quality));
    PL_TRY(warn_of_few_samples(warnings));
    if (request->source == PL_NONE)
        return NULL;
    PL_TRY(warn_of_loss(warnings));
    PL_TRY(warn_of_throttling(warnings));
    PL_TRY(warn_of_unresolved(warnings));
    for (unsigned reason = 0; reason < PL_TRUNCATION_COUNT; reason++)
        PL_TRY(warn_of_truncation(warnings, reason));
    return warn_of_skipped_callers(warnings);
}

struct pl_error *pl_view_warnings(struct pl_request *request, struct pl_table **result)
{
    static const struct pl_column columns[] = {
        {"kind", PL_FORMAT_TEXT},      {"text", PL_FORMAT_TEXT},
        {"remedy", PL_FORMAT_TEXT},    {"percent", PL_FORMAT_PERCENT},
        {"is_severe", PL_FORMAT_FLAG}, {"needs_images", PL_FORMAT_FLAG},
    };
    PL_CLEANUP(warnings_deinit) struct warnings warnings = {.request = request};
    PL_TRY(find_warnings(&warnings));
    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &table));
    for (size_t index = 0; index < warnings.found.count; index++) {
        const struct warning *warning = &warnings.found.items[index];
        pl_table_put_text(table, warning->kind);
        pl_table_put_text(table, warning->text);
        pl_table_put_text(table, warning->remedy);
        pl_table_put_real(table, warning->percent);
        pl_table_put_integer(table, warning->percent >= SEVERE_PERCENT);
        pl_table_put_integer(table, warning->needs_images);
    }
    return pl_table_finish(&table, result);
}
