/* Keeps the text of the sampled source files in the report, so that it outlives the next edit. */
#include <strings.h>

#include "analysis/analysis.h"
#include "base/text.h"
#include "report/glance.h"
#include "report/reader.h"

enum {
    LARGEST_SOURCE = 16 << 20
};

/* The other reports of the same recording. They are opened only once a source turns out to have
 * changed, since then they may be all that still has the old text. */
struct earlier_reports {
    const struct pl_analysis *analysis;
    bool is_listed;
    PL_VECTOR(struct pl_reader *) readers;
};

static void earlier_reports_deinit(struct earlier_reports *reports)
{
    for (size_t i = 0; i < reports->readers.count; i++)
        pl_reader_close(reports->readers.items[i]);
    pl_vector_deinit(&reports->readers);
}

/* A file's name comes from untrusted debug information, and reports are passed around. Nothing is
 * kept that does not look like source, so that a program cannot ask for its user's keys. */
static bool looks_like_source(const char *path)
{
    static const char *const endings[] = {
        "c",   "h",   "cc",  "cp",  "cpp", "cxx", "c++", "hh",    "hpp", "hxx",
        "h++", "ipp", "inl", "tcc", "tpp", "inc", "def", "cppm",  "ixx", "s",
        "asm", "m",   "mm",  "rs",  "go",  "zig", "d",   "swift", "f",   "f90",
        "adb", "ads", "cu",  "cl",  "ino", "l",   "y",   "java",  "kt",  "js",
    };
    const char *dot = strrchr(pl_path_name(path), '.');
    if (!dot)
        return strstr(path, "/include/c++/") && !strstr(path, "..");
    for (size_t i = 0; i < PL_COUNT_OF(endings); i++) {
        if (strcasecmp(dot + 1, endings[i]) == 0)
            return true;
    }
    return false;
}

static struct pl_error *visit_report(void *context, const char *path,
                                     const struct pl_file_info *info)
{
    struct earlier_reports *reports = context;
    const struct pl_report_info *own = &reports->analysis->model.info;
    struct pl_reader *reader;
    struct pl_file_info draft = pl_path_info(reports->analysis->draft);
    bool is_own = info->inode == draft.inode && info->device == draft.device;
    if (info->kind != PL_FILE_REGULAR || !pl_ends_with(path, ".plr") || is_own ||
        !pl_report_may_lie_within(path, own->start_ns, own->end_ns) ||
        !pl_succeeded(pl_reader_open(path, PL_READ_INFO, &reader)))
        return NULL;
    const struct pl_report_info *other = &reader->model.info;
    bool is_of_same = reader->stage == PL_STAGE_COMPLETE && other->start_ns == own->start_ns &&
                      other->end_ns == own->end_ns &&
                      other->started_wall_ns == own->started_wall_ns;
    pl_reader_close(reader);
    PL_TRY_ALLOC(pl_vector_reserve(&reports->readers, reports->readers.count + 1));
    if (is_of_same && pl_succeeded(pl_reader_open(path, PL_READ_NAMELESS, &reader)))
        reports->readers.items[reports->readers.count++] = reader;
    return NULL;
}

/* Sets `*modified_ns` if an earlier report has an older text of the file. */
static struct pl_error *take_earlier_text(struct earlier_reports *reports, const char *path,
                                          struct pl_buffer *text, uint64_t *modified_ns)
{
    const char *neighbours[] = {reports->analysis->model.info.input,
                                reports->analysis->options.output};
    for (size_t i = 0;
         i < PL_COUNT_OF(neighbours) && !reports->is_listed && !reports->readers.count; i++) {
        PL_AUTO_FREE char *folder = pl_path_folder(neighbours[i]);
        PL_TRY_ALLOC(folder);
        pl_error_destroy(pl_folder_walk(folder, 0, visit_report, reports));
    }
    reports->is_listed = true;
    for (size_t i = 0; i < reports->readers.count; i++) {
        const struct pl_reader *reader = reports->readers.items[i];
        for (uint32_t id = 0; id < reader->model.files.count; id++) {
            const struct pl_report_file *file = &reader->model.files.items[id];
            if (!file->modified_ns || file->modified_ns >= *modified_ns ||
                !pl_equals(file->path, path))
                continue;
            text->size = 0;
            *modified_ns =
                pl_succeeded(pl_reader_attachment(reader, PL_ATTACHMENT_SOURCE, id, text))
                    ? file->modified_ns
                    : *modified_ns;
        }
    }
    return NULL;
}

static struct pl_error *keep_source(struct pl_analysis *analysis, uint32_t id, uint64_t recorded_ns,
                                    struct earlier_reports *reports)
{
    struct pl_report_file *file = &analysis->model.files.items[id];
    const char *sysroot = analysis->options.sysroot;
    PL_AUTO_FREE char *path = pl_path_resolve(file->path);
    if (!path && sysroot) {
        PL_AUTO_FREE char *in_sysroot = pl_format("%s/%s", sysroot, file->path);
        path = in_sysroot ? pl_path_resolve(in_sysroot) : NULL;
    }
    uint64_t modified_ns =
        path && looks_like_source(path) ? PL_MAX(pl_path_info(path).modified_ns, 1) : UINT64_MAX;
    PL_AUTO_BUFFER struct pl_buffer text = {0};
    if (modified_ns > recorded_ns)
        PL_TRY(take_earlier_text(reports, file->path, &text, &modified_ns));
    if (modified_ns == UINT64_MAX ||
        (!text.size && (!path || !pl_succeeded(pl_file_load(path, LARGEST_SOURCE, &text)))))
        return NULL;
    file->modified_ns = modified_ns;
    return pl_writer_attach(analysis->writer, PL_ATTACHMENT_SOURCE, id, pl_buffer_bytes(&text));
}

struct pl_error *pl_analysis_keep_sources(struct pl_analysis *analysis)
{
    const struct pl_model *model = &analysis->model;
    PL_AUTO_FREE bool *is_sampled = calloc(model->files.count + 1, sizeof *is_sampled);
    PL_TRY_ALLOC(is_sampled);
    for (size_t i = 0; i < model->locations.count; i++) {
        if (model->locations.items[i].file != PL_NONE)
            is_sampled[model->locations.items[i].file] = true;
    }
    /* A board's clock may be anything, so the time is that of the recording's file here. */
    uint64_t recorded_ns = pl_path_info(analysis->options.input).modified_ns;
    PL_CLEANUP(earlier_reports_deinit) struct earlier_reports reports = {.analysis = analysis};
    for (uint32_t id = 0; id < model->files.count; id++) {
        pl_analysis_progress(analysis, "Keeping sources", "", id, model->files.count);
        if (is_sampled[id])
            PL_TRY(keep_source(analysis, id, recorded_ns, &reports));
    }
    return NULL;
}
