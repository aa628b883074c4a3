/* Runs the stages of an analysis, committing the report after each that a reader can use. */
#include "analysis/analysis.h"

#include "analysis/request.h"
#include "base/text.h"
#include "report/reader.h"
#include "task/draft.h"

struct pl_error *pl_analysis_warn(struct pl_analysis *analysis, const char *kind,
                                  const char *remedy, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    PL_AUTO_FREE char *text = pl_format_list(format, arguments);
    va_end(arguments);
    PL_TRY_ALLOC(text);
    struct pl_model *model = &analysis->model;
    struct pl_report_warning warning = {kind, pl_arena_string(&model->arena, text),
                                        pl_arena_string(&model->arena, remedy)};
    PL_TRY_ALLOC(warning.text && warning.remedy && pl_vector_push(&model->warnings, warning));
    return NULL;
}

struct pl_error *pl_analysis_file(struct pl_analysis *analysis, const char *path, uint32_t *file)
{
    *file = pl_intern(&analysis->files, path);
    PL_TRY_ALLOC(*file != PL_NONE);
    if (*file == analysis->model.files.count)
        PL_TRY_ALLOC(
            pl_vector_push(&analysis->model.files,
                           (struct pl_report_file){pl_interned(&analysis->files, *file), 0}));
    return NULL;
}

static void analysis_deinit(struct pl_analysis *analysis)
{
    for (size_t i = 0; i < analysis->frames_by_image.count; i++) {
        pl_vector_deinit(&analysis->frames_by_image.items[i].list);
        pl_map_deinit(&analysis->frames_by_image.items[i].functions_by_address);
    }
    pl_vector_deinit(&analysis->frames_by_image);
    pl_frames_deinit(&analysis->frames);
    pl_images_deinit(&analysis->images);
    pl_source_destroy(analysis->source);
    pl_pool_destroy(analysis->pool);
    pl_writer_destroy(analysis->writer);
    pl_model_deinit(&analysis->model);
    pl_vector_deinit(&analysis->self_samples);
    pl_interner_deinit(&analysis->files);
    pl_progress_deinit(&analysis->progress);
}

static struct pl_error *prepare(struct pl_analysis *analysis)
{
    const struct pl_analysis_options *options = &analysis->options;
    if (pl_is_report(options->input))
        return pl_error_advise(
            pl_error_create(PL_ERROR_FORMAT, "%s is a report already", options->input),
            "analyse the capture that it was made from, or read it with `pathline report`");
    pl_analysis_progress(analysis, "Opening the recording", "", 0, 0);
    PL_TRY(pl_source_open(options->input, analysis->live, &analysis->source));
    PL_TRY(pl_pool_create(pl_thread_budget(), &analysis->pool));
    analysis->source->pool = analysis->pool;
    struct pl_search_places places = {options->images,  options->image_count,
                                      options->sysroot, options->kallsyms,
                                      options->input,   !(options->flags & PL_ANALYSIS_NO_CACHE)};
    pl_analysis_progress(analysis, "Listing images", "", 0, 0);
    PL_TRY(pl_images_init(&analysis->images, &analysis->source->recording, &places, analysis->pool,
                          analysis->worker));
    pl_analysis_progress(analysis, "Unwinding", "", 0, 0);
    analysis->frames.images = &analysis->images;
    return pl_writer_create(analysis->draft, &analysis->writer);
}

struct pl_error *pl_analysis_commit(struct pl_analysis *analysis, enum pl_report_stage stage)
{
    const char *changed = pl_images_changed_file(&analysis->images);
    if (changed) {
        pl_worker_ask_restart(analysis->worker);
        return pl_error_advise(
            pl_error_create(PL_ERROR_SYSTEM, "%s keeps changing while it is read", changed),
            "let the build finish, and analyse again");
    }
    pl_analysis_progress(analysis, "Writing the report", "", 0, 0);
    PL_TRY(pl_analysis_describe_images(analysis));
    if (stage == PL_STAGE_COMPLETE)
        PL_TRY(pl_analysis_keep_timings(analysis));
    PL_TRY_ALLOC(!pl_shortage_take());
    PL_TRY(pl_writer_commit(analysis->writer, &analysis->model, stage));
    /* An old report stays until the new one is whole. */
    const char *output = analysis->options.output;
    if (!pl_equals(analysis->draft, output) && (analysis->live || stage == PL_STAGE_COMPLETE)) {
        PL_TRY(pl_file_rename(analysis->draft, output));
        analysis->draft = output;
    }
    if (pl_equals(analysis->draft, output) && stage != PL_STAGE_COMPLETE)
        pl_worker_send(
            analysis->worker,
            &(struct pl_task_event){.kind = PL_TASK_READABLE, .samples = analysis->sample_count});
    return NULL;
}

static struct pl_error *attempt(const struct pl_analysis_options *options, const char *draft,
                                struct pl_worker *worker, struct pl_live *live)
{
    PL_CLEANUP(analysis_deinit)
    struct pl_analysis analysis = {
        .options = *options, .worker = worker, .live = live, .draft = draft};
    pl_model_init(&analysis.model);
    PL_TRY(prepare(&analysis));
    PL_TRY(pl_analysis_read_events(&analysis));
    if (live && !live->must_restart)
        pl_live_check_end(&analysis);
    if (live && live->must_restart)
        return NULL;

    PL_TRY(pl_analysis_locate_frames(&analysis));
    if (!(options->flags & PL_ANALYSIS_NO_SOURCES))
        PL_TRY(pl_analysis_keep_sources(&analysis));
    PL_TRY(pl_analysis_warn_of_images(&analysis));
    return pl_analysis_commit(&analysis, PL_STAGE_COMPLETE);
}

struct pl_error *pl_analysis_run(const struct pl_analysis_options *options, const char *draft,
                                 struct pl_worker *worker)
{
    pl_shortage_take();
    if (!(options->flags & PL_ANALYSIS_FOLLOW))
        return attempt(options, draft, worker, NULL);
    PL_AUTO_FREE char *successor = pl_draft_successor(draft);
    PL_TRY_ALLOC(successor);
    struct pl_live live = {0};
    pl_live_await_input(options->input);
    do {
        pl_live_begin_attempt(&live);
        PL_TRY(attempt(options, draft, worker, &live));
        draft = successor;
        pl_file_remove(successor);
    } while (live.must_restart);
    /* The capture was discarded. */
    return pl_path_info(options->input).kind == PL_FILE_ABSENT ? pl_error_cancelled() : NULL;
}

struct pl_error *pl_analysis_serve(struct pl_worker *worker, struct pl_bytes request)
{
    PL_AUTO_ARENA struct pl_arena arena = {0};
    struct pl_analysis_options options;
    const char *draft;
    PL_TRY(pl_analysis_request_decode(request, &arena, &options, &draft));
    return pl_analysis_run(&options, draft, worker);
}
