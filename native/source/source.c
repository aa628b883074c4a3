/* Recognises a recording and opens the source that reads it. */
#include "source/source.h"

#include "base/file.h"
#include "gator/apc.h"
#include "source/apc/source.h"
#include "source/capture_source.h"
#include "source/perf_data.h"
#include "source/spe/trace.h"

void pl_batch_deinit(struct pl_batch *batch)
{
    pl_vector_deinit(&batch->events);
    pl_buffer_deinit(&batch->storage);
    pl_file_release_pages(batch->mapped);
    batch->mapped = (struct pl_bytes){0};
}

static struct pl_error *ignore_entry(void *context, const char *path,
                                     const struct pl_file_info *info)
{
    (void)context;
    (void)path;
    (void)info;
    return NULL;
}

bool pl_is_recording(const char *path)
{
    return pl_is_capture(path) || pl_is_apc(path) || pl_path_info(path).kind == PL_FILE_REGULAR;
}

struct pl_error *pl_source_open(const char *path, bool follows, struct pl_source **source)
{
    if (pl_is_capture(path))
        return (follows ? pl_capture_source_follow : pl_capture_source_open)(path, source);
    if (pl_is_apc(path))
        return pl_apc_source_open(path, follows, source);
    if (pl_path_info(path).kind == PL_FILE_FOLDER) {
        /* A capture that may not be read looks like any other folder. */
        PL_TRY(pl_folder_walk(path, 0, ignore_entry, NULL));
        PL_TRY(pl_capture_explain_remains(path));
    } else {
        PL_AUTO_CLOSE int fd = -1;
        PL_TRY(pl_file_open(path, &fd));
        if (pl_is_perf_data(fd))
            return pl_perf_data_open(path, fd, source);
    }
    PL_TRY(pl_apc_explain_lookalike(path));
    return pl_error_advise(
        pl_error_create(PL_ERROR_FORMAT,
                        "%s is not a recording: no Pathline capture, .apc or perf.data file", path),
        "record one with `pathline record -- COMMAND`");
}

void pl_source_destroy(struct pl_source *source)
{
    if (!source)
        return;
    pl_spe_trace_destroy(source->spe);
    source->deinit(source);
    pl_recording_deinit(&source->recording);
    free(source);
}
