/* Tells, for each image, what was found, what is lacking and what to do about it. */
#include "analysis/analysis.h"
#include "image/demangle.h"

/* A doubt about an image is worth a warning from this share of the samples on. */
enum {
    NOTABLE_PERCENT = 1
};

static const char *remedy_for_missing(const struct pl_image *image)
{
    switch (image->kind) {
    case PL_IMAGE_KERNEL:
        return "give --kallsyms a copy of the target's /proc/kallsyms, read as root, or --image "
               "its vmlinux";
    case PL_IMAGE_MODULE:
        return "give --image the module's .ko file, or --kallsyms a copy of the target's "
               "/proc/kallsyms from the same boot";
    case PL_IMAGE_VDSO:
        return "record with `pathline record`, which keeps the vdso, or give --image the vdso.so "
               "of the kernel's build";
    case PL_IMAGE_JIT:
        return "have the runtime write a perf map or a jitdump file: for Java, "
               "-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit -XX:+PreserveFramePointer";
    case PL_IMAGE_UNMAPPED:
        return "these addresses lie in no recorded mapping; if records were lost, record at a "
               "lower rate";
    default:
        return "give --image the file or a folder that holds it, or --sysroot the target's root "
               "file system";
    }
}

static const char *remedy_for(const struct pl_image *image)
{
    if (image->kind == PL_IMAGE_TRUNCATED)
        return "";
    if (image->status == PL_IMAGE_CRASHED)
        return "reading the file crashed the analysis or stalled it; check that it is whole";
    if (image->status == PL_IMAGE_MISMATCHED && image->kind != PL_IMAGE_VDSO)
        return "only another build was found; give --image the build that ran, or record again";
    if (image->status == PL_IMAGE_MISSING || image->status == PL_IMAGE_MISMATCHED)
        return remedy_for_missing(image);
    if (image->kind == PL_IMAGE_VDSO || image->kind == PL_IMAGE_JIT)
        return "";
    if (image->missing_debug_file)
        return "part of its debug information is in a file that was not found; give --image that "
               "file or its folder";
    if (pl_image_has_lines(image))
        return image->code ? ""
                           : "only its debug file was found; for stacks and disassembly, give "
                             "--image the file that ran too";
    if (image->kind == PL_IMAGE_KERNEL || image->kind == PL_IMAGE_MODULE)
        return "for lines, give --image the vmlinux or .ko file with debug information";
    return image->has_all_symbols ? "for lines, build it with -g, or give --image its debug file"
                                  : "it is stripped; give --image the unstripped file or its debug "
                                    "file, or install its debug package";
}

static uint32_t features_of(const struct pl_image *image)
{
    return (image->has_all_symbols ? PL_IMAGE_HAS_SYMBOLS : 0U) |
           (pl_image_has_lines(image) ? PL_IMAGE_HAS_LINES : 0U) |
           (pl_image_has_frame_tables(image) ? PL_IMAGE_HAS_FRAME_TABLES : 0U) |
           (image->code || image->jit.has_code ? PL_IMAGE_HAS_CODE : 0U) |
           (image->is_unverified ? PL_IMAGE_UNVERIFIED : 0U);
}

struct pl_error *pl_analysis_describe_images(struct pl_analysis *analysis)
{
    struct pl_model *model = &analysis->model;
    PL_TRY_ALLOC(pl_vector_resize(&model->images, analysis->images.list.count));
    for (size_t i = 0; i < model->images.count; i++) {
        struct pl_image *image = analysis->images.list.items[i];
        const struct pl_elf *file = image->code ? image->code : image->debug;
        char id[PL_BUILD_ID_TEXT_SIZE];
        struct pl_report_image described = {
            .name = image->name,
            .path = image->path,
            .build_id = pl_arena_string(&model->arena, pl_build_id_format(&image->build_id, id)),
            .file = file ? file->path : "",
            .debug_file = image->debug && image->debug != file ? image->debug->path : "",
            .searched = pl_arena_string(&model->arena, pl_buffer_text(&image->searched)),
            .remedy = remedy_for(image),
            .kind = image->kind,
            .status = image->status,
            .features = features_of(image),
            .arch = image->arch ? image->arch : analysis->source->recording.arch,
            .modified_ns = file ? file->info.modified_ns : 0,
        };
        PL_TRY_ALLOC(described.build_id && described.searched);
        model->images.items[i] = described;
    }
    return NULL;
}

static const char *how_to_verify(const struct pl_image *image)
{
    if (image->kind == PL_IMAGE_KERNEL)
        return "use the kallsyms of the boot that was recorded, or record with `pathline record`";
    if (image->kind == PL_IMAGE_JIT)
        return "make sure that no later process with the same pid wrote the file";
    return "make sure that the file is the one that ran; link with --build-id, and record with "
           "`pathline record` or `perf record --buildid-mmap`";
}

static struct pl_error *warn_of_image(struct pl_analysis *analysis, const struct pl_image *image,
                                      bool is_notable)
{
    if (image->status == PL_IMAGE_CRASHED)
        return pl_analysis_warn(analysis, "crashed", "check that the file is whole",
                                "reading %s crashed the analysis or stalled it, so it has no names",
                                pl_image_subject(image));
    if (!is_notable)
        return NULL;
    if (image->is_unverified)
        PL_TRY(pl_analysis_warn(
            analysis, "unverified", how_to_verify(image),
            "the symbols of %s could not be checked against the recording; if they are of another "
            "build, the names are wrong",
            image->name));
    if (image->missing_debug_file)
        PL_TRY(pl_analysis_warn(
            analysis, "debug-file", "give --image that file or its folder",
            "%s lacks some inlined functions or their names, because %s was not found", image->name,
            image->missing_debug_file));
    for (size_t i = 0; image->debug && i < image->debug->sections.count; i++) {
        const struct pl_elf_section *section = &image->debug->sections.items[i];
        if (section->resists_unpacking)
            return pl_analysis_warn(analysis, "debug-file", "copy the file again, or rebuild it",
                                    "%s lacks lines, because %s is damaged or unpacks to too much",
                                    image->name, section->name);
    }
    if (image->jit.is_ambiguous)
        PL_TRY(pl_analysis_warn(analysis, "jit",
                                "have the runtime write a jitdump file, and give perf `-k mono`",
                                "%s reused addresses and nothing tells when, so earlier code may "
                                "bear the name of later code",
                                image->name));
    return NULL;
}

/* The system's libraries are left out: there, such names are deliberate aliases. */
static struct pl_error *warn_of_folding(struct pl_analysis *analysis,
                                        const uint64_t *samples_by_function, uint64_t notable)
{
    const struct pl_model *model = &analysis->model;
    for (size_t i = 0; i < model->functions.count; i++) {
        const struct pl_report_function *function = &model->functions.items[i];
        const struct pl_image *image = analysis->images.list.items[function->image];
        if (!(function->flags & PL_FUNCTION_FOLDED) || samples_by_function[i] < notable ||
            pl_image_is_of_system(image))
            continue;
        const struct pl_symbol *symbol = pl_symbols_find(&image->symbols, function->address);
        const char *other = symbol && symbol->shared_with
                                ? pl_demangle(&analysis->model.arena, symbol->shared_with)
                                : "another function";
        PL_TRY_ALLOC(other);
        PL_TRY(pl_analysis_warn(analysis, "folded",
                                "tell them apart by their callers, or link without --icf",
                                "%s has the same code as %s, so its samples may belong to either",
                                function->name, other));
    }
    return NULL;
}

struct pl_error *pl_analysis_warn_of_images(struct pl_analysis *analysis)
{
    const struct pl_model *model = &analysis->model;
    PL_AUTO_FREE uint64_t *by_image = calloc(analysis->images.list.count + 1, sizeof *by_image);
    PL_AUTO_FREE uint64_t *by_function = calloc(model->functions.count + 1, sizeof *by_function);
    PL_TRY_ALLOC(by_image && by_function);
    for (size_t i = 0; i < analysis->self_samples.count; i++) {
        by_image[model->frames.items[i].image] += analysis->self_samples.items[i];
        by_function[model->frames.items[i].symbol] += analysis->self_samples.items[i];
    }
    if (analysis->images.kallsyms_refusal)
        PL_TRY(pl_analysis_warn(analysis, "kallsyms", "copy the target's /proc/kallsyms as root",
                                "%s %s, and was not used", analysis->options.kallsyms,
                                analysis->images.kallsyms_refusal));
    uint64_t notable = analysis->sample_count * NOTABLE_PERCENT / 100 + 1;
    for (size_t i = 0; i < analysis->images.list.count; i++)
        PL_TRY(warn_of_image(analysis, analysis->images.list.items[i], by_image[i] >= notable));
    return warn_of_folding(analysis, by_function, notable);
}
