/* Starts an analysis in a worker. This is all of the analysis that runs in the caller's process. */
#include "analysis/request.h"

#include <errno.h>
#include <inttypes.h>

#include "base/api.h"
#include "base/clock.h"
#include "base/cursor.h"
#include "base/file.h"
#include "base/text.h"
#include "report/reader.h"
#include "task/task.h"

static struct pl_error *check_output(const struct pl_analysis_options *options)
{
    if (options->flags & PL_ANALYSIS_FOLLOW)
        return pl_error_advise(
            pl_error_create(PL_ERROR_EXISTS, "%s already exists", options->output),
            "choose another name; a live report replaces none");
    if (!(options->flags & PL_ANALYSIS_OVERWRITE))
        return pl_error_advise(
            pl_error_create(PL_ERROR_EXISTS, "%s already exists", options->output),
            "choose another name, or replace it with --force");
    if (!pl_is_report(options->output))
        return pl_error_advise(pl_error_create(PL_ERROR_EXISTS,
                                               "%s is not a report, so it is not replaced",
                                               options->output),
                               "choose another name");
    return NULL;
}

struct pl_error *pl_analysis_start(const struct pl_analysis_options *given, struct pl_task **task)
{
    struct pl_analysis_options options;
    PL_TRY(pl_options_copy(given, &options, sizeof options));
    if (!options.input || !options.output || (options.image_count && !options.images) ||
        options.unwinder > PL_UNWINDER_LIBUNWIND)
        return pl_error_create(PL_ERROR_ARGUMENT,
                               "an analysis needs an input, an output and a known unwinder");
    PL_TRY(pl_flags_check(options.flags, PL_ANALYSIS_OVERWRITE | PL_ANALYSIS_NO_CACHE |
                                             PL_ANALYSIS_NO_SOURCES | PL_ANALYSIS_NO_CODE |
                                             PL_ANALYSIS_FOLLOW));
    /* An old report stays until the new one is whole. */
    bool replaces = pl_path_info(options.output).kind != PL_FILE_ABSENT;
    if (replaces)
        PL_TRY(check_output(&options));
    PL_AUTO_FREE char *linked = NULL;
    if (replaces && pl_path_is_link(options.output)) {
        linked = pl_path_resolve(options.output);
        if (!linked)
            return pl_error_from_errno(errno, "cannot follow the link %s", options.output);
        options.output = linked;
    }
    PL_AUTO_FREE char *draft = replaces
                                   ? pl_format("%s.%" PRIx64, options.output, pl_clock_wall_ns())
                                   : strdup(options.output);
    PL_TRY_ALLOC(draft);

    PL_AUTO_BUFFER struct pl_buffer request = {0};
    pl_buffer_put_u32(&request, options.flags);
    pl_buffer_put_u32(&request, options.unwinder);
    pl_buffer_put_string(&request, options.input);
    pl_buffer_put_string(&request, options.output);
    pl_buffer_put_string(&request, draft);
    pl_buffer_put_string(&request, options.sysroot);
    pl_buffer_put_string(&request, options.kallsyms);
    pl_buffer_put_u32(&request, options.image_count);
    for (uint32_t i = 0; i < options.image_count; i++)
        pl_buffer_put_string(&request, options.images[i]);
    PL_TRY_ALLOC(!request.failed);
    struct pl_task_plan plan = {
        .program = options.program,
        .kind = "analyze",
        .request = pl_buffer_bytes(&request),
        .survives_crashes = true,
        .needs_much_memory = true,
        .draft = draft,
    };
    return pl_task_start(&plan, task);
}

static const char *take_optional(struct pl_cursor *cursor)
{
    const char *text = pl_cursor_string(cursor);
    return *text ? text : NULL;
}

struct pl_error *pl_analysis_request_decode(struct pl_bytes request, struct pl_arena *arena,
                                            struct pl_analysis_options *options, const char **draft)
{
    struct pl_cursor cursor = pl_cursor_of(request);
    *options =
        (struct pl_analysis_options){.size = sizeof *options, .flags = pl_cursor_u32(&cursor)};
    options->unwinder = pl_cursor_u32(&cursor);
    options->input = pl_cursor_string(&cursor);
    options->output = pl_cursor_string(&cursor);
    *draft = pl_cursor_string(&cursor);
    options->sysroot = take_optional(&cursor);
    options->kallsyms = take_optional(&cursor);
    options->image_count = pl_cursor_u32(&cursor);
    if (!pl_cursor_expect(&cursor, options->image_count, 1))
        return pl_error_create(PL_ERROR_ARGUMENT, "the request for an analysis is incomplete");
    const char **images = pl_arena_allocate(arena, options->image_count, sizeof *images);
    PL_TRY_ALLOC(images);
    for (uint32_t i = 0; i < options->image_count; i++)
        images[i] = pl_cursor_string(&cursor);
    options->images = images;
    return NULL;
}
