/* Finds a split unit in a .dwo file or a .dwp package (DWARF 5, section 7.3.5). */
#include "image/dwarf/split.h"

#include <dwarf.h>
#include <stdio.h>

#include "base/text.h"

enum {
    LONGEST_SECTION_NAME = 32
};

const char *pl_dwarf_section_name(enum pl_dwarf_section section)
{
    static const char *const names[PL_DWARF_SECTION_COUNT] = {
        [PL_DWARF_INFO] = ".debug_info",
        [PL_DWARF_LINE] = ".debug_line",
        [PL_DWARF_STRINGS] = ".debug_str",
        [PL_DWARF_RANGE_LISTS] = ".debug_rnglists",
        [PL_DWARF_RANGES] = ".debug_ranges",
        [PL_DWARF_ABBREVIATIONS] = ".debug_abbrev",
        [PL_DWARF_STRING_OFFSETS] = ".debug_str_offsets",
        [PL_DWARF_ADDRESSES] = ".debug_addr",
        [PL_DWARF_LINE_STRINGS] = ".debug_line_str",
    };
    return names[section];
}

static void load_sections(struct pl_elf *elf, struct pl_dwarf_file *file)
{
    for (enum pl_dwarf_section section = 0; section < PL_DWARF_SECTION_COUNT; section++) {
        char name[LONGEST_SECTION_NAME];
        snprintf(name, sizeof name, "%s.dwo", pl_dwarf_section_name(section));
        file->sections[section] = pl_elf_contents(elf, pl_elf_section(elf, name));
    }
}

static struct pl_bytes package_index(struct pl_elf *elf)
{
    return pl_elf_contents(elf, pl_elf_section(elf, ".debug_cu_index"));
}

void pl_split_prepare(struct pl_elf *elf)
{
    load_sections(elf, &(struct pl_dwarf_file){0});
    package_index(elf);
}

/* PL_DWARF_SECTION_COUNT for a column that is not needed. */
static enum pl_dwarf_section section_of_column(uint32_t column, uint16_t version)
{
    if (column == DW_SECT_INFO)
        return PL_DWARF_INFO;
    if (column == DW_SECT_ABBREV)
        return PL_DWARF_ABBREVIATIONS;
    if (column == DW_SECT_STR_OFFSETS)
        return PL_DWARF_STRING_OFFSETS;
    return column == DW_SECT_RNGLISTS && version >= 5 ? PL_DWARF_RANGE_LISTS
                                                      : PL_DWARF_SECTION_COUNT;
}

/* The unit's row, counted from 1, or 0. */
static uint64_t find_row(struct pl_cursor *index, uint64_t slot_count, uint64_t id)
{
    struct pl_bytes ids = pl_cursor_bytes(index, slot_count * sizeof(uint64_t));
    struct pl_bytes rows = pl_cursor_bytes(index, slot_count * sizeof(uint32_t));
    uint64_t slot = id;
    for (uint64_t tries = index->failed ? 0 : slot_count; tries; tries--, slot += id >> 32 | 1) {
        slot &= slot_count - 1;
        struct pl_cursor slot_id = pl_cursor_at(ids, slot * sizeof(uint64_t));
        struct pl_cursor slot_row = pl_cursor_at(rows, slot * sizeof(uint32_t));
        uint32_t row = pl_cursor_u32(&slot_row);
        if (!row || pl_cursor_u64(&slot_id) == id)
            return row;
    }
    return 0;
}

static bool narrow_to_unit(struct pl_cursor index, uint64_t id, struct pl_dwarf_file *file)
{
    uint16_t version = (uint16_t)pl_cursor_u32(&index);
    uint64_t row_size = pl_cursor_u32(&index) * sizeof(uint32_t);
    uint64_t row_count = pl_cursor_u32(&index);
    uint64_t row = find_row(&index, pl_cursor_u32(&index), id);
    struct pl_cursor columns = pl_cursor_sub(&index, row_size);
    if (!row || row > row_count || !row_size || !pl_cursor_expect(&index, 2 * row_count, row_size))
        return false;
    struct pl_cursor offsets = index;
    struct pl_cursor sizes = index;
    pl_cursor_skip(&offsets, (row - 1) * row_size);
    pl_cursor_skip(&sizes, (row_count + row - 1) * row_size);
    while (pl_cursor_left(&columns)) {
        enum pl_dwarf_section section = section_of_column(pl_cursor_u32(&columns), version);
        uint32_t offset = pl_cursor_u32(&offsets);
        uint32_t size = pl_cursor_u32(&sizes);
        if (section == PL_DWARF_SECTION_COUNT)
            continue;
        struct pl_cursor whole = pl_cursor_at(file->sections[section], offset);
        file->sections[section] = pl_cursor_bytes(&whole, size);
    }
    return true;
}

/* Type units may come before the one that is wanted. */
static struct pl_error *find_unit(struct pl_dwarf_unit *skeleton, const struct pl_dwarf_file *file,
                                  uint64_t *offset, bool *found)
{
    for (struct pl_cursor units = pl_cursor_of(file->sections[PL_DWARF_INFO]);
         pl_cursor_left(&units) && !*found;) {
        *offset = pl_cursor_offset(&units);
        PL_CLEANUP(pl_dwarf_unit_deinit) struct pl_dwarf_unit unit = {0};
        PL_TRY(pl_dwarf_unit_init(&unit, file, *offset, skeleton, true));
        *found = unit.root_tag && unit.split_id == skeleton->split_id;
        pl_dwarf_take_length(&units, &unit.encoding.offset_size);
    }
    return NULL;
}

struct pl_error *pl_split_find(struct pl_elf *elf, struct pl_dwarf_unit *skeleton,
                               struct pl_dwarf_file *file, uint64_t *offset)
{
    load_sections(elf, file);
    struct pl_bytes index = package_index(elf);
    bool found = false;
    if (!index.size || narrow_to_unit(pl_cursor_of(index), skeleton->split_id, file))
        PL_TRY(find_unit(skeleton, file, offset, &found));
    /* With -fdebug-types-section, GCC gives each unit a section of its own, all of one name. */
    for (size_t i = elf->sections.count; !index.size && !found && i--;) {
        if (!pl_equals(elf->sections.items[i].name, ".debug_info.dwo"))
            continue;
        file->sections[PL_DWARF_INFO] = pl_elf_contents(elf, &elf->sections.items[i]);
        PL_TRY(find_unit(skeleton, file, offset, &found));
    }
    if (!found)
        *file = (struct pl_dwarf_file){0};
    return NULL;
}
