/* Follows attribute values that point elsewhere: to strings, addresses and other entries. */
#include <dwarf.h>

#include "image/dwarf/unit.h"

static const char *text_at(struct pl_bytes section, uint64_t offset)
{
    struct pl_cursor cursor = pl_cursor_at(section, offset);
    /* A template's name can be kilobytes long, and is often not needed. */
    bool must_end = pl_cursor_left(&cursor) && !section.data[section.size - 1];
    const char *text = must_end ? (const char *)cursor.next : pl_cursor_string(&cursor);
    return *text ? text : NULL;
}

const char *pl_dwarf_value_text(const struct pl_dwarf_unit *unit, const struct pl_cursor *read_from,
                                struct pl_dwarf_value value)
{
    const struct pl_dwarf_file *file = unit->file;
    switch (value.form) {
    case DW_FORM_string:
        return text_at(
            (struct pl_bytes){read_from->start, (size_t)(read_from->end - read_from->start)},
            value.number);
    case DW_FORM_strp:
        return text_at(file->sections[PL_DWARF_STRINGS], value.number);
    case DW_FORM_line_strp:
        return text_at(file->sections[PL_DWARF_LINE_STRINGS], value.number);
    case DW_FORM_strp_sup:
    case DW_FORM_GNU_strp_alt:
        return file->supplement
                   ? text_at(file->supplement->sections[PL_DWARF_STRINGS], value.number)
                   : NULL;
    case DW_FORM_strx:
    case DW_FORM_strx1:
    case DW_FORM_strx2:
    case DW_FORM_strx3:
    case DW_FORM_strx4:
    case DW_FORM_GNU_str_index: {
        size_t size = unit->encoding.offset_size;
        struct pl_cursor offsets = pl_cursor_at(file->sections[PL_DWARF_STRING_OFFSETS],
                                                unit->string_offsets_base + value.number * size);
        uint64_t offset = pl_cursor_uint(&offsets, size);
        return offsets.failed ? NULL : text_at(file->sections[PL_DWARF_STRINGS], offset);
    }
    default:
        return NULL;
    }
}

const char *pl_dwarf_text(const struct pl_dwarf_unit *unit, const struct pl_dwarf_entry *entry,
                          enum pl_dwarf_slot slot)
{
    return pl_dwarf_has(entry, slot)
               ? pl_dwarf_value_text(unit, &unit->entries, entry->values[slot])
               : NULL;
}

const struct pl_dwarf_file *pl_dwarf_reference(const struct pl_dwarf_unit *unit,
                                               const struct pl_dwarf_entry *entry,
                                               enum pl_dwarf_slot slot, uint64_t *offset)
{
    if (!pl_dwarf_has(entry, slot))
        return NULL;
    *offset = entry->values[slot].number;
    switch (entry->values[slot].form) {
    case DW_FORM_ref1:
    case DW_FORM_ref2:
    case DW_FORM_ref4:
    case DW_FORM_ref8:
    case DW_FORM_ref_udata:
        *offset += unit->offset;
        return unit->file;
    case DW_FORM_ref_addr:
        return unit->file;
    case DW_FORM_ref_sup4:
    case DW_FORM_ref_sup8:
    case DW_FORM_GNU_ref_alt:
        return unit->file->supplement;
    default:
        return NULL;
    }
}

uint64_t pl_dwarf_address(const struct pl_dwarf_unit *unit, struct pl_dwarf_value value)
{
    if (value.form == DW_FORM_addr)
        return value.number;
    const struct pl_dwarf_unit *owner = unit->skeleton ? unit->skeleton : unit;
    size_t size = unit->encoding.address_size;
    struct pl_cursor table =
        pl_cursor_at(owner->file->sections[PL_DWARF_ADDRESSES],
                     pl_dwarf_number(&owner->root, PL_SLOT_ADDRESSES_BASE) + value.number * size);
    return pl_cursor_uint(&table, size);
}
