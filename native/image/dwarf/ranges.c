/* Range lists (DWARF 5, section 2.17), in both their forms. */
#include "image/dwarf/ranges.h"

#include <dwarf.h>

static bool is_address_form(uint32_t form)
{
    return form == DW_FORM_addr || form == DW_FORM_addrx || form == DW_FORM_GNU_addr_index ||
           (form >= DW_FORM_addrx1 && form <= DW_FORM_addrx4);
}

static struct pl_cursor find_list(const struct pl_dwarf_unit *unit, struct pl_dwarf_value value)
{
    const struct pl_dwarf_unit *skeleton = unit->skeleton;
    if (unit->encoding.version < 5 && skeleton)
        return pl_cursor_at(skeleton->file->sections[PL_DWARF_RANGES],
                            value.number +
                                pl_dwarf_number(&skeleton->root, PL_SLOT_SPLIT_RANGES_BASE));
    if (unit->encoding.version < 5)
        return pl_cursor_at(unit->file->sections[PL_DWARF_RANGES], value.number);
    struct pl_cursor lists = pl_cursor_of(unit->file->sections[PL_DWARF_RANGE_LISTS]);
    if (value.form == DW_FORM_rnglistx) {
        pl_cursor_seek(&lists, unit->range_lists_base + value.number * unit->encoding.offset_size);
        value.number = unit->range_lists_base + pl_cursor_uint(&lists, unit->encoding.offset_size);
    }
    pl_cursor_seek(&lists, value.number);
    return lists;
}

struct pl_dwarf_ranges pl_dwarf_ranges_of(const struct pl_dwarf_unit *unit,
                                          const struct pl_dwarf_entry *entry)
{
    struct pl_dwarf_ranges ranges = {
        .unit = unit, .list = pl_cursor_over(NULL, 0), .base = unit->base_address};
    if (pl_dwarf_has(entry, PL_SLOT_RANGES)) {
        ranges.list = find_list(unit, entry->values[PL_SLOT_RANGES]);
    } else if (pl_dwarf_has(entry, PL_SLOT_LOW_PC) && pl_dwarf_has(entry, PL_SLOT_HIGH_PC)) {
        struct pl_dwarf_value high = entry->values[PL_SLOT_HIGH_PC];
        ranges.only.start = pl_dwarf_address(unit, entry->values[PL_SLOT_LOW_PC]);
        ranges.only.end = is_address_form(high.form) ? pl_dwarf_address(unit, high)
                                                     : ranges.only.start + high.number;
    }
    return ranges;
}

static uint64_t take_address(struct pl_dwarf_ranges *ranges)
{
    return pl_cursor_uint(&ranges->list, ranges->unit->encoding.address_size);
}

static uint64_t take_indexed_address(struct pl_dwarf_ranges *ranges)
{
    return pl_dwarf_address(ranges->unit,
                            (struct pl_dwarf_value){pl_cursor_uleb(&ranges->list), DW_FORM_addrx});
}

static struct pl_range take_old_entry(struct pl_dwarf_ranges *ranges)
{
    uint64_t start = take_address(ranges);
    uint64_t end = take_address(ranges);
    if (!start && !end)
        pl_cursor_fail(&ranges->list);
    if (start != (ranges->unit->encoding.address_size == sizeof start ? UINT64_MAX : UINT32_MAX))
        return (struct pl_range){ranges->base + start, ranges->base + end};
    ranges->base = end;
    return (struct pl_range){0};
}

static struct pl_range take_entry(struct pl_dwarf_ranges *ranges)
{
    struct pl_cursor *list = &ranges->list;
    struct pl_range range = {0};
    switch (pl_cursor_u8(list)) {
    case DW_RLE_base_addressx:
        ranges->base = take_indexed_address(ranges);
        break;
    case DW_RLE_base_address:
        ranges->base = take_address(ranges);
        break;
    case DW_RLE_offset_pair:
        range.start = ranges->base + pl_cursor_uleb(list);
        range.end = ranges->base + pl_cursor_uleb(list);
        break;
    case DW_RLE_startx_endx:
        range.start = take_indexed_address(ranges);
        range.end = take_indexed_address(ranges);
        break;
    case DW_RLE_startx_length:
        range.start = take_indexed_address(ranges);
        range.end = range.start + pl_cursor_uleb(list);
        break;
    case DW_RLE_start_end:
        range.start = take_address(ranges);
        range.end = take_address(ranges);
        break;
    case DW_RLE_start_length:
        range.start = take_address(ranges);
        range.end = range.start + pl_cursor_uleb(list);
        break;
    default:
        pl_cursor_fail(list);
        break;
    }
    return range;
}

bool pl_dwarf_next_range(struct pl_dwarf_ranges *ranges, struct pl_range *range)
{
    *range = ranges->only;
    ranges->only = (struct pl_range){0};
    while (range->start >= range->end) {
        if (!pl_cursor_left(&ranges->list))
            return false;
        *range = ranges->unit->encoding.version < 5 ? take_old_entry(ranges) : take_entry(ranges);
        if (ranges->list.failed)
            return false;
    }
    return true;
}
