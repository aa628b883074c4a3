/* Opens an image, and answers for it from whichever of its files can. */
#include "image/image.h"

#include "base/bits.h"
#include "base/text.h"
#include "image/candidate.h"
#include "image/finder.h"
#include "image/images.h"
#include "image/kernel.h"
#include "image/stubs.h"

enum {
    LARGEST_PAGE = 64 << 10,
    ARM_CONDITION_ALWAYS = 0xe,
    WORDS_TO_TELL_ARM_BY = 8,
};

/* Marks an offset that lies outside the file's code, so that no symbol can match it. */
static const uint64_t OUTSIDE = UINT64_C(1) << 62;

bool pl_image_is_of_system(const struct pl_image *image)
{
    return image->kind != PL_IMAGE_FILE || pl_starts_with(image->path, "/usr/lib") ||
           pl_starts_with(image->path, "/lib");
}

void pl_image_drop_files(struct pl_image *image)
{
    if (image->debug != image->code)
        pl_elf_destroy(image->debug);
    pl_elf_destroy(image->code);
    image->code = image->debug = NULL;
}

void pl_image_destroy(struct pl_image *image)
{
    if (!image)
        return;
    pl_error_destroy(pl_pool_wait(image->owner->pool, &image->symbols_job));
    pl_dwarf_settle(&image->dwarf);
    pl_image_drop_files(image);
    pl_elf_destroy(image->mini_debug_info);
    pl_elf_destroy(image->dwarf.supplement);
    pl_elf_destroy(image->dwarf.package);
    pl_symbols_deinit(&image->symbols);
    pl_jit_deinit(&image->jit);
    pl_buffer_deinit(&image->searched);
    pl_vector_deinit(&image->placements);
    free(image);
}

static bool describes(const struct pl_recorded_file *file, const struct pl_image *image)
{
    if (image->kind == PL_IMAGE_VDSO && image->runtime_addr <= UINT32_MAX &&
        pl_equals(image->path, "[vdso]") && pl_equals(file->path, "[vdso32]"))
        return true;
    const char *rest =
        pl_starts_with(file->path, image->path) ? file->path + strlen(image->path) : NULL;
    bool has_path = (rest && (!*rest || pl_equals(rest, " (deleted)"))) ||
                    (image->kind == PL_IMAGE_MODULE && pl_equals(file->path, image->name));
    if (image->build_id.size && file->build_id.size)
        return pl_build_id_matches(&image->build_id, &file->build_id);
    return has_path && (!file->inode || !image->inode || file->inode == image->inode);
}

void pl_image_identify(struct pl_image *image)
{
    const struct pl_recording *recording = image->owner->recording;
    for (size_t i = 0; i < recording->files.count; i++) {
        const struct pl_recorded_file *file = &recording->files.items[i];
        if (!describes(file, image))
            continue;
        if (!image->build_id.size)
            image->build_id = file->build_id;
        if (file->symbol_count) {
            const char *copy = image->recorded.copy;
            image->recorded = *file;
            image->recorded.copy = copy;
        }
        if (file->copy)
            image->recorded.copy = file->copy;
    }
}

bool pl_image_is_outdated(const struct pl_image *image)
{
    const struct pl_recording *recording = image->owner->recording;
    if (!image->is_open || image->kind == PL_IMAGE_JIT || image->status == PL_IMAGE_CRASHED)
        return false;
    for (size_t i = image->files_seen; i < recording->files.count; i++) {
        const struct pl_recorded_file *file = &recording->files.items[i];
        /* The copy may have been found by its build-id, before the recording announced it. */
        bool is_in_use = file->copy && image->code && pl_equals(file->copy, image->code->path);
        if (describes(file, image) && !is_in_use)
            return true;
    }
    return false;
}

/* Mapping by exact offset is what keeps apart segments that share a page, as lld lays them out. */
static struct pl_error *place_segments(struct pl_image *image)
{
    const struct pl_elf *elf = image->code ? image->code : image->debug;
    for (size_t i = 0; i < elf->segments.count; i++) {
        const struct pl_elf_segment *segment = &elf->segments.items[i];
        struct pl_placement placement = {segment->file_offset, segment->size, segment->elf_vaddr};
        if (!segment->is_executable)
            continue;
        if (!image->code) {
            /* A debug file has lost the offset. It lies in the mapping's first page, and agrees
             * with the address in its low bits. */
            uint64_t page = PL_MAX(PL_MIN(segment->alignment, (uint64_t)LARGEST_PAGE), 1);
            placement.offset =
                image->lowest_offset + (segment->elf_vaddr - image->lowest_offset) % page;
        }
        PL_TRY_ALLOC(pl_vector_push(&image->placements, placement));
        if (!image->code)
            break;
    }
    return NULL;
}

static struct pl_error *place(struct pl_image *image)
{
    if (image->debug && (image->kind == PL_IMAGE_KERNEL || image->kind == PL_IMAGE_MODULE))
        return pl_kernel_place(image);
    if (image->debug)
        return place_segments(image);
    const struct pl_recorded_file *recorded = &image->recorded;
    if (!recorded->symbol_count || image->kind == PL_IMAGE_KERNEL || image->offsets_are_addresses)
        return NULL;
    struct pl_placement whole = {0, UINT64_MAX, recorded->symbol_bias};
    if (recorded->bias_is_of_mapping)
        whole.address -= image->lowest_offset;
    PL_TRY_ALLOC(pl_vector_push(&image->placements, whole));
    return NULL;
}

/* Null if it is stripped. */
static const struct pl_elf *file_with_symbols(const struct pl_image *image)
{
    if (pl_elf_section_of_type(image->debug, SHT_SYMTAB))
        return image->debug;
    return pl_elf_section_of_type(image->code, SHT_SYMTAB) ? image->code : NULL;
}

static struct pl_error *finish_symbols(struct pl_image *image)
{
    pl_symbols_finish(&image->symbols);
    if (image->kind == PL_IMAGE_VDSO)
        return pl_symbols_add_jump_targets(&image->symbols, image->code);
    return pl_symbols_add_plt(&image->symbols, image->code);
}

/* It changes nothing but `symbols`, so it can run beside the unwinder. */
static struct pl_error *read_symbol_table(void *context, size_t unused)
{
    (void)unused;
    struct pl_image *image = context;
    PL_BLAME(pl_image_subject(image));
    PL_TRY(pl_symbols_add_elf(&image->symbols, file_with_symbols(image)));
    return finish_symbols(image);
}

struct pl_error *pl_image_open(struct pl_image *image)
{
    bool has_files = image->kind != PL_IMAGE_UNMAPPED && image->kind != PL_IMAGE_TRUNCATED &&
                     (image->kind != PL_IMAGE_JIT || image->pid != PL_NONE);
    if (image->is_open || !has_files)
        return NULL;
    image->is_open = true;
    if (pl_worker_must_avoid(image->owner->worker, pl_image_subject(image))) {
        image->status = PL_IMAGE_CRASHED;
        return NULL;
    }
    PL_BLAME(pl_image_subject(image));
    if (image->kind == PL_IMAGE_JIT)
        return pl_find_jit_file(image);
    pl_image_identify(image);
    image->files_seen = image->owner->recording->files.count;
    PL_TRY(pl_find_image_files(image));
    PL_TRY(place(image));
    image->is_go = pl_elf_section(image->code, ".go.buildinfo");
    PL_TRY(pl_find_dwarf_files(image));
    if (image->dwarf.elf)
        pl_dwarf_prefetch(&image->dwarf, image->owner->pool);
    image->reads_symbols_ahead = image->kind == PL_IMAGE_FILE && file_with_symbols(image);
    if (image->reads_symbols_ahead)
        pl_pool_add(image->owner->pool, &image->symbols_job, read_symbol_table, image, 1);
    return image->kind == PL_IMAGE_KERNEL ? pl_kernel_read_ahead(image) : NULL;
}

uint64_t pl_image_address(const struct pl_image *image, uint64_t offset)
{
    for (size_t i = 0; i < image->placements.count; i++) {
        const struct pl_placement *placement = &image->placements.items[i];
        if (offset - placement->offset < placement->size)
            return placement->address + (offset - placement->offset);
    }
    return image->placements.count ? offset | OUTSIDE : offset;
}

static struct pl_error *add_recorded_symbols(struct pl_image *image)
{
    for (size_t i = 0; i < image->recorded.symbol_count; i++) {
        const struct pl_recorded_symbol *recorded = &image->recorded.symbols[i];
        struct pl_symbol symbol = {
            .address = recorded->address, .size = recorded->size, .name = recorded->name};
        if (image->kind == PL_IMAGE_KERNEL)
            symbol.address = pl_image_address(image, symbol.address);
        PL_TRY_ALLOC(pl_vector_push(&image->symbols.functions, symbol));
    }
    if (image->recorded.symbol_count) {
        pl_candidate_note(image, "the recording's own symbols", "used");
        image->status = PL_IMAGE_FOUND;
        image->has_all_symbols = true;
    }
    return NULL;
}

/* MiniDebugInfo is a compressed ELF file with the symbols that .dynsym lacks. */
static struct pl_error *add_stripped_symbols(struct pl_image *image)
{
    struct pl_bytes packed =
        pl_elf_contents(image->code, pl_elf_section(image->code, ".gnu_debugdata"));
    if (packed.size &&
        pl_succeeded(pl_elf_open_bytes(image->name, packed, &image->mini_debug_info)))
        image->has_all_symbols = true;
    PL_TRY(pl_symbols_add_elf(&image->symbols, image->mini_debug_info));
    PL_TRY(pl_symbols_add_elf(&image->symbols, image->code));
    if (image->kind == PL_IMAGE_KERNEL || image->kind == PL_IMAGE_MODULE)
        PL_TRY(pl_kernel_add_symbols(image));
    return image->has_all_symbols ? NULL : add_recorded_symbols(image);
}

struct pl_error *pl_image_load_symbols(struct pl_image *image)
{
    if (image->has_loaded_symbols || image->status == PL_IMAGE_CRASHED)
        return NULL;
    image->has_loaded_symbols = true;
    image->has_all_symbols = file_with_symbols(image) || image->jit.loads.count;
    if (image->reads_symbols_ahead)
        return pl_pool_wait(image->owner->pool, &image->symbols_job);
    if (image->has_all_symbols)
        return read_symbol_table(image, 0);
    PL_BLAME(pl_image_subject(image));
    PL_TRY(add_stripped_symbols(image));
    return finish_symbols(image);
}

struct pl_bytes pl_image_code(const struct pl_image *image, uint64_t address)
{
    if (!image->jit.has_code)
        return pl_elf_bytes_at(image->code, address);
    struct pl_cursor dump = pl_cursor_at(pl_buffer_bytes(&image->jit.file), address);
    return pl_cursor_bytes(&dump, pl_cursor_left(&dump));
}

bool pl_image_is_thumb(const struct pl_image *image, uint64_t address)
{
    size_t span = pl_vector_count_up_to(&image->symbols.spans, address);
    if (span && image->symbols.spans.items[span - 1].kind != PL_CODE_DATA)
        return image->symbols.spans.items[span - 1].kind == PL_CODE_THUMB;
    const struct pl_symbol *symbol = pl_symbols_find(&image->symbols, address);
    if (symbol && !(symbol->flags & PL_SYMBOL_LABEL))
        return symbol->flags & PL_SYMBOL_THUMB;
    /* Stripped code: most Arm instructions start with the condition "always", and few pairs of
     * Thumb instructions look like that. */
    struct pl_cursor code = pl_cursor_of(pl_image_code(image, address));
    unsigned unconditional = 0;
    for (unsigned i = 0; i < WORDS_TO_TELL_ARM_BY; i++)
        unconditional += pl_bits(pl_cursor_u32(&code), 28, 4) == ARM_CONDITION_ALWAYS;
    return address % sizeof(uint32_t) || unconditional <= WORDS_TO_TELL_ARM_BY / 2;
}

bool pl_image_has_lines(const struct pl_image *image)
{
    return image->dwarf.elf || image->jit.lines.count;
}

static struct pl_error *resolve_jit(const struct pl_image *image,
                                    const struct pl_debug_query *query,
                                    struct pl_debug_answer *answer)
{
    PL_TRY_ALLOC(pl_vector_resize(&answer->parts, 1));
    struct pl_debug_part *part = answer->parts.items;
    for (size_t i = 0; i < query->count; i++) {
        uint64_t address = query->addresses[i];
        size_t index = pl_vector_count_up_to(&image->jit.lines, address);
        const struct pl_symbol *symbol = pl_symbols_find(&image->symbols, address);
        if (!index || !symbol || image->jit.lines.items[index - 1].address < symbol->address)
            continue;
        const struct pl_jit_line *line = &image->jit.lines.items[index - 1];
        struct pl_debug_place place = {address, (uint32_t)i, PL_NONE, (uint32_t)part->files.count,
                                       .line = line->line};
        PL_TRY_ALLOC(pl_vector_push(&part->places, place) &&
                     pl_vector_push(&part->files, line->file));
    }
    return NULL;
}

struct pl_error *pl_image_begin_resolving(struct pl_image *image,
                                          const struct pl_debug_query *query,
                                          struct pl_debug_answer *answer)
{
    return image->dwarf.elf ? pl_dwarf_begin(&image->dwarf, query, answer)
                            : resolve_jit(image, query, answer);
}

struct pl_error *pl_image_end_resolving(struct pl_image *image)
{
    return image->dwarf.elf ? pl_dwarf_end(&image->dwarf) : NULL;
}
