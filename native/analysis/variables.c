/* Takes variables from symbol tables, and those of the kernel and its modules from kallsyms too. */
#include "analysis/variables.h"

#include "image/demangle.h"
#include "report/variables.h"

enum {
    /* kallsyms gives no sizes, so a variable reaches to the next symbol, but no further than this.
     */
    LARGEST_UNSIZED = 1 << 16
};

void pl_variable_finder_deinit(struct pl_variable_finder *finder)
{
    pl_vector_deinit(&finder->placed);
    pl_map_deinit(&finder->placed_keys);
}

struct pl_error *pl_variable_finder_place(struct pl_variable_finder *finder, uint32_t process,
                                          struct pl_image *image, uint64_t bias)
{
    if (image->kind != PL_IMAGE_FILE && image->kind != PL_IMAGE_KERNEL)
        return NULL;
    struct pl_placed_image placed = {image->kind == PL_IMAGE_FILE ? process : PL_NONE, image, bias};
    const struct pl_map_slot *slot = pl_map_insert(
        &finder->placed_keys, pl_pair(placed.process, image->id), (uint32_t)finder->placed.count);
    PL_TRY_ALLOC(slot &&
                 (slot->value < finder->placed.count || pl_vector_push(&finder->placed, placed)));
    return NULL;
}

static bool is_touched(const struct pl_variable_finder *finder, uint64_t runtime_addr,
                       uint64_t size)
{
    uint64_t first = runtime_addr >> PL_TOUCHED_PAGE_BITS;
    uint64_t last = (runtime_addr + size - 1) >> PL_TOUCHED_PAGE_BITS;
    if (last - first >= PL_TOUCHED_WORDS)
        return true;
    for (uint64_t page = first; page <= last; page++) {
        if (finder->touched[page / 64 % PL_TOUCHED_WORDS] >> page % 64 & 1)
            return true;
    }
    return false;
}

static struct pl_error *add(const struct pl_variable_finder *finder, struct pl_variable variable,
                            struct pl_buffer *stored)
{
    if (!variable.size || !is_touched(finder, variable.runtime_addr, variable.size))
        return NULL;
    PL_AUTO_ARENA struct pl_arena arena = {0};
    PL_TRY_ALLOC(variable.name = pl_demangle(&arena, variable.name));
    pl_variable_encode(&variable, stored);
    return NULL;
}

static struct pl_error *add_of_image(const struct pl_variable_finder *finder,
                                     const struct pl_placed_image *placed, struct pl_buffer *stored)
{
    const struct pl_elf *elf = placed->image->debug;
    const struct pl_elf_section *table = elf ? pl_elf_section_of_type(elf, SHT_SYMTAB) : NULL;
    if (!table && (elf = placed->image->code))
        table = pl_elf_section_of_type(elf, SHT_DYNSYM);
    PL_BLAME(pl_image_subject(placed->image));
    struct pl_elf_symbol symbol;
    for (size_t i = 1; table && pl_elf_symbol(elf, table, i, &symbol); i++) {
        if (symbol.type == STT_OBJECT && symbol.section && (symbol.section->flags & SHF_ALLOC))
            PL_TRY(add(finder,
                       (struct pl_variable){symbol.elf_vaddr + placed->bias, symbol.size,
                                            placed->process, symbol.name},
                       stored));
    }
    return NULL;
}

static struct pl_error *add_of_kallsyms(const struct pl_variable_finder *finder,
                                        const struct pl_kallsyms *kallsyms, bool only_modules,
                                        struct pl_buffer *stored)
{
    for (size_t i = 0; i + 1 < kallsyms->symbols.count; i++) {
        const struct pl_kernel_symbol *symbol = &kallsyms->symbols.items[i];
        uint64_t size = PL_MIN(symbol[1].runtime_addr - symbol->runtime_addr, LARGEST_UNSIZED);
        if (!symbol->is_code && (!only_modules || *symbol->module))
            PL_TRY(add(finder,
                       (struct pl_variable){symbol->runtime_addr, size, PL_NONE, symbol->name},
                       stored));
    }
    return NULL;
}

struct pl_error *pl_variable_finder_store(const struct pl_variable_finder *finder,
                                          struct pl_analysis *analysis)
{
    PL_AUTO_BUFFER struct pl_buffer stored = {0};
    pl_buffer_put_u8(&stored, PL_VARIABLES_VERSION);
    bool has_kernel_file = false;
    for (size_t i = 0; i < finder->placed.count; i++) {
        const struct pl_placed_image *placed = &finder->placed.items[i];
        if (placed->process == PL_NONE) {
            PL_TRY(pl_image_load_symbols(placed->image)); /* which reads kallsyms */
            has_kernel_file = placed->image->debug != NULL;
        }
        PL_TRY(add_of_image(finder, placed, &stored));
    }
    PL_TRY(add_of_kallsyms(finder, &analysis->images.kallsyms, has_kernel_file, &stored));
    PL_TRY_ALLOC(!stored.failed);
    return pl_writer_attach(analysis->writer, PL_ATTACHMENT_VARIABLES, 0, pl_buffer_bytes(&stored));
}
