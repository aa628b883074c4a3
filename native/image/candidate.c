/* A wrong file gives a plausible wrong profile, so nothing is used that could be another build. */
#include "image/candidate.h"

#include "base/clock.h"
#include "base/text.h"
#include "image/images.h"

void pl_candidate_note(struct pl_image *image, const char *place, const char *verdict)
{
    pl_buffer_print(&image->searched, "%s%s: %s", image->searched.size ? "\n" : "", place, verdict);
}

/* How much a file has to say about names and lines. */
static int debug_rank(const struct pl_elf *elf)
{
    if (pl_elf_section(elf, ".debug_info"))
        return 2;
    return pl_elf_section_of_type(elf, SHT_SYMTAB) != NULL;
}

bool pl_image_is_satisfied(const struct pl_image *image)
{
    return image->code && debug_rank(image->debug) == 2;
}

static bool has_fitting_arch(const struct pl_image *image, const struct pl_elf *elf)
{
    enum pl_arch kernel = image->owner->recording->arch;
    bool is_user = image->kind == PL_IMAGE_FILE || image->kind == PL_IMAGE_VDSO;
    bool is_low = image->runtime_addr <= UINT32_MAX;
    if (image->arch)
        return elf->arch == image->arch;
    if (is_user && (elf->is_64_bit ? is_low && image->kind == PL_IMAGE_VDSO : !is_low))
        return false;
    /* A 32-bit perf on a 64-bit kernel reports its own architecture. */
    return !kernel || pl_arch_32_bit(elf->arch) == pl_arch_32_bit(kernel);
}

static bool has_same_code_layout(const struct pl_elf *one, const struct pl_elf *other)
{
    const struct pl_elf *files[] = {one, other};
    uint64_t layouts[2] = {0};
    for (size_t i = 0; i < PL_COUNT_OF(files); i++) {
        for (size_t j = 0; j < files[i]->segments.count; j++) {
            const struct pl_elf_segment *segment = &files[i]->segments.items[j];
            if (segment->is_executable)
                layouts[i] =
                    pl_hash_u64(pl_hash_u64(layouts[i] ^ segment->elf_vaddr) ^ segment->size);
        }
    }
    return layouts[0] == layouts[1];
}

static bool has_changed_since_recording(const struct pl_image *image, const struct pl_elf *elf)
{
    uint64_t recorded_ns = pl_path_info(image->owner->places.input).modified_ns;
    uint32_t generation = image->inode_generation ? pl_path_generation(elf->path) : 0;
    return (image->inode && elf->info.inode != image->inode) ||
           (generation && generation != (uint32_t)image->inode_generation) ||
           elf->info.modified_ns > recorded_ns;
}

/* For a file that was overwritten in place, in a recording that was since copied. perf's clock
 * counts from boot; if that was an earlier boot, the true time was only earlier still. */
static bool may_be_newer_than_mapping(const struct pl_image *image, const struct pl_elf *elf)
{
    enum {
        DRIFT_DIVISOR = 10000
    };
    uint64_t uptime_ns = pl_clock_monotonic_ns();
    uint64_t mapped_wall_ns = pl_clock_wall_ns() - uptime_ns + image->mapped_ns;
    return image->mapped_ns && elf->info.modified_ns > mapped_wall_ns + uptime_ns / DRIFT_DIVISOR +
                                                           PL_NS_PER_SECOND / 10;
}

/* Null if there is none. */
static const char *objection_to(const struct pl_image *image, enum pl_trust trust,
                                const struct pl_elf *elf)
{
    const struct pl_elf *accepted = image->code ? image->code : image->debug;
    if (!has_fitting_arch(image, elf))
        return "for another architecture";
    if (image->build_id.size && (elf->build_id.size || trust != PL_TRUST_CERTAIN))
        return pl_build_id_matches(&image->build_id, &elf->build_id) ? NULL : "another build";
    if (trust == PL_TRUST_CERTAIN)
        return NULL;
    if (trust == PL_TRUST_NONE)
        return "this machine's own, and no build-id tells whether the target's was the same";
    if (accepted && !(elf->build_id.size == 0 && has_same_code_layout(accepted, elf)))
        return "another build";
    return trust == PL_TRUST_LOCAL && has_changed_since_recording(image, elf)
               ? "changed since the recording"
               : NULL;
}

void pl_candidate_judge(struct pl_image *image, enum pl_trust trust, struct pl_elf *elf)
{
    const char *objection = objection_to(image, trust, elf);
    bool gives_code = !objection && !image->code && elf->has_code;
    bool gives_debug = !objection && (!image->debug || debug_rank(elf) > debug_rank(image->debug));
    bool was_expected =
        trust != PL_TRUST_NONE || (image->build_id.size && has_fitting_arch(image, elf));
    if (objection && image->status == PL_IMAGE_MISSING && was_expected)
        image->status = PL_IMAGE_MISMATCHED;
    if (!gives_code && !gives_debug) {
        pl_candidate_note(image, elf->path, objection ? objection : "adds nothing");
        pl_elf_destroy(elf);
        return;
    }
    pl_candidate_note(image, elf->path,
                      debug_rank(elf) == 2 ? "used" : "used, but has no debug information");
    if (image->status != PL_IMAGE_FOUND)
        image->is_unverified = !image->build_id.size &&
                               (trust == PL_TRUST_NAMED ||
                                (trust == PL_TRUST_LOCAL && may_be_newer_than_mapping(image, elf)));
    image->status = PL_IMAGE_FOUND;
    image->arch = elf->arch;
    if (elf->build_id.size)
        image->build_id = elf->build_id;
    if (gives_debug && image->debug != image->code)
        pl_elf_destroy(image->debug);
    if (gives_debug)
        image->debug = elf;
    if (gives_code)
        image->code = elf;
}

static bool was_tried(struct pl_image *image, const char *path)
{
    const char *lines = pl_buffer_text(&image->searched);
    for (const char *found = lines; (found = strstr(found, path)); found++) {
        if ((found == lines || found[-1] == '\n') && pl_starts_with(found + strlen(path), ": "))
            return true;
    }
    return false;
}

struct pl_error *pl_candidate_try(struct pl_image *image, enum pl_trust trust, const char *format,
                                  ...)
{
    if (pl_image_is_satisfied(image))
        return NULL;
    va_list arguments;
    va_start(arguments, format);
    PL_AUTO_FREE char *path = pl_format_list(format, arguments);
    va_end(arguments);
    PL_TRY_ALLOC(path);
    if (!*path || was_tried(image, path))
        return NULL;
    struct pl_elf *elf;
    struct pl_error *error = pl_elf_open(path, &elf);
    if (!error) {
        pl_candidate_judge(image, trust, elf);
        return NULL;
    }
    enum pl_error_code code = pl_error_code(error);
    if (code == PL_ERROR_NO_MEMORY)
        return error;
    if (code == PL_ERROR_NOT_FOUND)
        pl_candidate_note(image, path, "not there");
    else if (code == PL_ERROR_LIMIT)
        pl_candidate_note(image, path, pl_error_message(error));
    else
        pl_candidate_note(image, path,
                          code == PL_ERROR_FORMAT ? "not an ELF file" : "cannot be read");
    pl_error_destroy(error);
    return NULL;
}
