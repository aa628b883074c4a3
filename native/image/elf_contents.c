/* The contents of a section: decompressed and, in an object file, relocated. */
#include "image/elf_file.h"

#include "base/cursor.h"
#include "base/text.h"
#include "image/decompress.h"

enum {
    COMPRESS_ZSTD = 2
}; /* ELFCOMPRESS_ZSTD, which older headers lack */

static struct pl_bytes decompress(const struct pl_elf *elf, const struct pl_elf_section *section,
                                  struct pl_bytes stored)
{
    struct pl_cursor cursor = pl_cursor_of(stored);
    enum pl_compression compression = PL_COMPRESSION_ZLIB;
    uint64_t size;
    if (section->flags & SHF_COMPRESSED) {
        size_t word = elf->is_64_bit ? sizeof(uint64_t) : sizeof(uint32_t);
        if ((uint32_t)pl_cursor_uint(&cursor, word) == COMPRESS_ZSTD)
            compression = PL_COMPRESSION_ZSTD;
        size = pl_cursor_uint(&cursor, word);
        pl_cursor_skip(&cursor, word); /* alignment */
    } else {
        pl_cursor_skip(&cursor, strlen("ZLIB"));
        cursor.big_endian = true;
        size = pl_cursor_u64(&cursor);
    }
    uint8_t *data =
        pl_decompress_section(compression, pl_cursor_bytes(&cursor, pl_cursor_left(&cursor)), size);
    if (elf->mapping.size)
        pl_file_release_pages(stored);
    return (struct pl_bytes){data, data ? size : 0};
}

/* Debug sections hold only absolute addresses and offsets. 0 for any other kind. */
static size_t relocation_width(enum pl_arch arch, uint64_t type)
{
    static const struct {
        enum pl_arch arch;
        uint32_t type;
        size_t width;
    } kinds[] = {
        {PL_ARCH_X86_64, R_X86_64_64, 8},
        {PL_ARCH_X86_64, R_X86_64_32, 4},
        {PL_ARCH_X86_64, R_X86_64_32S, 4},
        {PL_ARCH_AARCH64, R_AARCH64_ABS64, 8},
        {PL_ARCH_AARCH64, R_AARCH64_ABS32, 4},
        {PL_ARCH_ARM, R_ARM_ABS32, 4},
        {PL_ARCH_X86, R_386_32, 4},
    };
    for (size_t i = 0; i < PL_COUNT_OF(kinds); i++) {
        if (kinds[i].arch == arch && kinds[i].type == type)
            return kinds[i].width;
    }
    return 0;
}

static void relocate(const struct pl_elf *elf, const struct pl_elf_section *table, uint8_t *data,
                     size_t size)
{
    const struct pl_elf_section *symbols =
        table->link < elf->sections.count ? &elf->sections.items[table->link] : NULL;
    GElf_Rela relocation;
    for (size_t i = 0; pl_elf_relocation(table, i, &relocation); i++) {
        size_t width = relocation_width(elf->arch, GELF_R_TYPE(relocation.r_info));
        struct pl_cursor place = pl_cursor_at((struct pl_bytes){data, size}, relocation.r_offset);
        uint64_t stored = pl_cursor_uint(&place, width);
        struct pl_elf_symbol symbol;
        if (place.failed || !pl_elf_symbol(elf, symbols, GELF_R_SYM(relocation.r_info), &symbol))
            continue;
        uint64_t value =
            symbol.elf_vaddr + (table->type == SHT_REL ? stored : (uint64_t)relocation.r_addend);
        memcpy(data + relocation.r_offset, &value, width);
    }
}

static const struct pl_elf_section *relocations_for(const struct pl_elf *elf,
                                                    const struct pl_elf_section *section)
{
    for (size_t i = 0; elf->is_object && i < elf->sections.count; i++) {
        const struct pl_elf_section *table = &elf->sections.items[i];
        if ((table->type == SHT_REL || table->type == SHT_RELA) &&
            table->info == section - elf->sections.items)
            return table;
    }
    return NULL;
}

struct pl_bytes pl_elf_contents(const struct pl_elf *elf, struct pl_elf_section *section)
{
    if (!section || section->type == SHT_NOBITS)
        return (struct pl_bytes){0};
    if (section->unpacked.data)
        return section->unpacked;
    struct pl_cursor file = pl_cursor_at(elf->bytes, section->file_offset);
    struct pl_bytes stored = pl_cursor_bytes(&file, section->size);
    const struct pl_elf_section *relocations = relocations_for(elf, section);
    if ((section->flags & SHF_COMPRESSED) || pl_starts_with(section->name, ".zdebug")) {
        section->unpacked = decompress(elf, section, stored);
        section->resists_unpacking = !section->unpacked.data;
    } else if (relocations) {
        struct pl_buffer copy = {0};
        pl_buffer_put(&copy, stored.data, stored.size);
        section->unpacked = pl_buffer_bytes(&copy);
    } else {
        return stored;
    }
    if (relocations && section->unpacked.size)
        relocate(elf, relocations, (uint8_t *)section->unpacked.data, section->unpacked.size);
    return section->unpacked;
}

void pl_elf_drop_contents(struct pl_elf_section *section)
{
    if (!section)
        return;
    if (!section->cached.size)
        free((void *)section->unpacked.data);
    pl_file_unmap(&section->cached);
    section->unpacked = (struct pl_bytes){0};
}
