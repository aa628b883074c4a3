/* The units' own ranges are used, since Clang writes no .debug_aranges. */
#include "image/dwarf/unit_index.h"

#include <dwarf.h>

#include "image/dwarf/line_program.h"
#include "image/dwarf/split.h"

struct pl_elf_section *pl_dwarf_section_in(const struct pl_elf *elf, size_t section)
{
    return pl_elf_section(elf, pl_dwarf_section_name((enum pl_dwarf_section)section));
}

static struct pl_error *load_file(struct pl_elf *elf, struct pl_dwarf_file *file)
{
    for (enum pl_dwarf_section section = 0; section < PL_DWARF_SECTION_COUNT; section++)
        file->sections[section] = pl_elf_contents(elf, pl_dwarf_section_in(elf, section));
    return pl_dwarf_list_units(file);
}

static uint64_t lowest_code_of(const struct pl_elf *elf)
{
    uint64_t lowest = UINT64_MAX;
    for (size_t i = 0; i < elf->sections.count; i++) {
        if (elf->sections.items[i].flags & SHF_EXECINSTR)
            lowest = PL_MIN(lowest, elf->sections.items[i].elf_vaddr);
    }
    return lowest == UINT64_MAX ? 1 : lowest;
}

static struct pl_error *add_range(struct pl_unit_index *index, uint64_t unit_offset,
                                  struct pl_range range)
{
    /* No two units of a real file share a list, so each range takes some bytes of it. */
    const struct pl_bytes *sections = index->file.sections;
    size_t most = sections[PL_DWARF_INFO].size + sections[PL_DWARF_LINE].size +
                  sections[PL_DWARF_RANGES].size + sections[PL_DWARF_RANGE_LISTS].size;
    PL_TRY_ALLOC(range.start < index->lowest_code || index->ranges.count > most / 2 ||
                 pl_vector_push(&index->ranges, (struct pl_unit_range){range, unit_offset}));
    return NULL;
}

/* The units that `perf inject --jit` writes have lines, but no ranges. */
static struct pl_error *add_by_lines(struct pl_unit_index *index, const struct pl_dwarf_unit *unit)
{
    PL_CLEANUP(pl_line_program_deinit) struct pl_line_program program = {0};
    PL_CLEANUP(pl_line_sequence_deinit) struct pl_line_sequence sequence = {0};
    PL_TRY(pl_line_program_init(&program, unit));
    while (pl_line_program_next(&program, &sequence)) {
        if (sequence.rows.count)
            PL_TRY(add_range(index, unit->offset, sequence.range));
    }
    PL_TRY_ALLOC(!sequence.is_out_of_memory);
    return NULL;
}

static struct pl_error *add_unit(struct pl_unit_index *index, uint64_t unit_offset)
{
    PL_CLEANUP(pl_dwarf_unit_deinit) struct pl_dwarf_unit unit = {0};
    PL_TRY(pl_dwarf_unit_init(&unit, &index->file, unit_offset, NULL, true));
    if (unit.root_tag != DW_TAG_compile_unit && unit.root_tag != DW_TAG_skeleton_unit)
        return NULL;
    if (!pl_dwarf_has(&unit.root, PL_SLOT_RANGES) && !pl_dwarf_has(&unit.root, PL_SLOT_HIGH_PC))
        return add_by_lines(index, &unit);
    struct pl_dwarf_ranges ranges = pl_dwarf_ranges_of(&unit, &unit.root);
    for (struct pl_range range; pl_dwarf_next_range(&ranges, &range);)
        PL_TRY(add_range(index, unit_offset, range));
    return NULL;
}

struct pl_error *pl_unit_index_init(struct pl_unit_index *index, struct pl_elf *elf,
                                    struct pl_elf *supplement)
{
    *index = (struct pl_unit_index){.lowest_code = lowest_code_of(elf)};
    PL_TRY(load_file(elf, &index->file));
    if (supplement) {
        PL_TRY(load_file(supplement, &index->supplement));
        index->file.supplement = &index->supplement;
    }
    for (size_t i = 0; i < index->file.unit_offsets.count; i++)
        PL_TRY(add_unit(index, index->file.unit_offsets.items[i]));
    return NULL;
}

void pl_unit_index_deinit(struct pl_unit_index *index)
{
    pl_vector_deinit(&index->file.unit_offsets);
    pl_vector_deinit(&index->supplement.unit_offsets);
    pl_vector_deinit(&index->ranges);
}

static struct pl_error *claim(struct pl_unit_range claimant, const struct pl_debug_query *query,
                              bool *is_claimed, struct pl_debug_answer *answer)
{
    struct pl_range range = claimant.range;
    size_t i = range.start ? pl_count_up_to(query->addresses, query->count, sizeof(uint64_t),
                                            range.start - 1)
                           : 0;
    for (; i < query->count && query->addresses[i] < range.end; i++) {
        if (is_claimed[i])
            continue;
        struct pl_debug_part part = {.unit_offset = claimant.unit_offset};
        if (!answer->parts.count || pl_vector_last(&answer->parts)->unit_offset != part.unit_offset)
            PL_TRY_ALLOC(pl_vector_push(&answer->parts, part));
        struct pl_debug_place place = {query->addresses[i], (uint32_t)i, .scope = PL_NONE,
                                       .file = PL_NONE};
        PL_TRY_ALLOC(pl_vector_push(&pl_vector_last(&answer->parts)->places, place));
        is_claimed[i] = true;
    }
    return NULL;
}

struct pl_error *pl_unit_index_share_out(const struct pl_unit_index *index,
                                         const struct pl_debug_query *query,
                                         struct pl_debug_answer *answer)
{
    PL_AUTO_FREE bool *is_claimed = calloc(query->count + 1, sizeof *is_claimed);
    PL_TRY_ALLOC(is_claimed);
    for (size_t i = 0; i < index->ranges.count; i++)
        PL_TRY(claim(index->ranges.items[i], query, is_claimed, answer));
    return NULL;
}
