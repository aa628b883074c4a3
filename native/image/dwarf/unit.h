/* A DWARF unit and its entries, versions 2 to 5. Only what locates code is read.
 *
 * libdw is not used here, because Debian 12's cannot read .dwp packages, nor .dwo files that have
 * moved, and one of its handles cannot be shared between threads. */
#ifndef PL_IMAGE_DWARF_UNIT_H
#define PL_IMAGE_DWARF_UNIT_H

#include "base/cursor.h"
#include "base/error.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/vector.h"

/* Largest first, which is the best order to decompress them in. */
enum pl_dwarf_section {
    PL_DWARF_INFO,
    PL_DWARF_LINE,
    PL_DWARF_STRINGS,
    PL_DWARF_RANGE_LISTS,
    PL_DWARF_RANGES,
    PL_DWARF_ABBREVIATIONS,
    PL_DWARF_STRING_OFFSETS,
    PL_DWARF_ADDRESSES,
    PL_DWARF_LINE_STRINGS,
    PL_DWARF_SECTION_COUNT,
};

struct pl_dwarf_file {
    struct pl_bytes sections[PL_DWARF_SECTION_COUNT];
    PL_VECTOR(uint64_t) unit_offsets;
    const struct pl_dwarf_file *supplement; /* what dwz moved out of it, or null */
};

struct pl_error *pl_dwarf_list_units(struct pl_dwarf_file *file);

/* The attributes that are read. */
enum pl_dwarf_slot {
    PL_SLOT_SIBLING,
    PL_SLOT_LOW_PC,
    PL_SLOT_HIGH_PC,
    PL_SLOT_RANGES,
    PL_SLOT_NAME,
    PL_SLOT_LINKAGE_NAME,
    PL_SLOT_ORIGIN, /* DW_AT_abstract_origin or DW_AT_specification */
    PL_SLOT_DECL_FILE,
    PL_SLOT_DECL_LINE,
    PL_SLOT_CALL_FILE,
    PL_SLOT_CALL_LINE,
    PL_SLOT_LINE_PROGRAM,
    PL_SLOT_LANGUAGE,
    PL_SLOT_PRODUCER,
    PL_SLOT_FRAME_BASE,
    PL_SLOT_ALL_CALLS,
    PL_SLOT_FOLDER,
    PL_SLOT_SPLIT_NAME,
    PL_SLOT_SPLIT_ID,
    PL_SLOT_STRING_OFFSETS_BASE,
    PL_SLOT_ADDRESSES_BASE,
    PL_SLOT_RANGE_LISTS_BASE,
    PL_SLOT_SPLIT_RANGES_BASE,
    PL_SLOT_UNUSED,
    PL_SLOT_COUNT,
};

struct pl_dwarf_value {
    uint64_t number; /* for an inline string, its offset from the cursor's start */
    uint32_t form;
};

struct pl_dwarf_attribute {
    uint64_t constant;
    uint16_t form;
    uint8_t slot;
    uint8_t size; /* PL_DWARF_VARIABLE_SIZE, or that of every value */
};

enum {
    PL_DWARF_VARIABLE_SIZE = UINT8_MAX
};

/* To skip an entry: each of its values whose size varies, with the bytes that come before it. */
struct pl_dwarf_stride {
    uint32_t fixed_size;
    uint32_t form;
};

struct pl_dwarf_abbreviation {
    uint32_t tag; /* 0 for a code that is not defined */
    uint32_t slots;
    uint32_t first_attribute;
    uint32_t attribute_count;
    uint32_t first_stride;
    uint32_t stride_count;
    uint32_t fixed_size; /* after the last stride */
    bool has_children;
};

struct pl_dwarf_entry {
    uint32_t slots; /* a bit for each value that is there */
    struct pl_dwarf_value values[PL_SLOT_COUNT];
};

struct pl_dwarf_encoding {
    uint16_t version;
    uint8_t address_size;
    uint8_t offset_size;
};

struct pl_dwarf_unit {
    const struct pl_dwarf_file *file;
    struct pl_dwarf_unit *skeleton; /* of a split unit: has its addresses and lines */
    struct pl_dwarf_encoding encoding;
    uint64_t offset;
    struct pl_cursor entries; /* over the section up to the unit's end, at its root */
    PL_VECTOR(struct pl_dwarf_abbreviation) abbreviations; /* by code */
    PL_VECTOR(struct pl_dwarf_attribute) attributes;
    PL_VECTOR(struct pl_dwarf_stride) strides;
    struct pl_dwarf_entry root;
    uint32_t root_tag; /* 0 if the unit cannot be read */
    uint64_t split_id;
    uint64_t base_address;
    uint64_t string_offsets_base;
    uint64_t range_lists_base;
};

/* Reads the header and the root. With `root_only`, other entries cannot be read. `skeleton` may be
 * null. */
struct pl_error *pl_dwarf_unit_init(struct pl_dwarf_unit *unit, const struct pl_dwarf_file *file,
                                    uint64_t offset, struct pl_dwarf_unit *skeleton,
                                    bool root_only);
void pl_dwarf_unit_deinit(struct pl_dwarf_unit *unit);

/* Reads a unit's or a line program's length, and returns a cursor over what it covers. */
struct pl_cursor pl_dwarf_take_length(struct pl_cursor *cursor, uint8_t *offset_size);
struct pl_dwarf_value pl_dwarf_take_value(struct pl_cursor *cursor,
                                          struct pl_dwarf_encoding encoding, uint64_t form);

/* Starts the next entry. Null at the end of a list of children, and when the cursor fails. */
static inline const struct pl_dwarf_abbreviation *
pl_dwarf_next_entry(const struct pl_dwarf_unit *unit, struct pl_cursor *cursor)
{
    uint64_t code = pl_cursor_uleb(cursor);
    if (PL_LIKELY(code < unit->abbreviations.count && unit->abbreviations.items[code].tag))
        return &unit->abbreviations.items[code];
    if (code)
        pl_cursor_fail(cursor);
    return NULL;
}

/* One of these must follow. */
void pl_dwarf_read_entry(const struct pl_dwarf_unit *unit,
                         const struct pl_dwarf_abbreviation *abbreviation, struct pl_cursor *cursor,
                         struct pl_dwarf_entry *entry);
void pl_dwarf_skip_entry(const struct pl_dwarf_unit *unit,
                         const struct pl_dwarf_abbreviation *abbreviation,
                         struct pl_cursor *cursor);

/* After an entry that has children. It need not have been read, if its `slots` are 0. */
void pl_dwarf_skip_children(const struct pl_dwarf_unit *unit, struct pl_cursor *cursor,
                            const struct pl_dwarf_entry *entry);

static inline bool pl_dwarf_has(const struct pl_dwarf_entry *entry, enum pl_dwarf_slot slot)
{
    return entry->slots >> slot & 1;
}

/* 0 when the attribute is absent. */
static inline uint64_t pl_dwarf_number(const struct pl_dwarf_entry *entry, enum pl_dwarf_slot slot)
{
    return pl_dwarf_has(entry, slot) ? entry->values[slot].number : 0;
}

/* These are null when the attribute is absent, empty or out of reach. */
const char *pl_dwarf_text(const struct pl_dwarf_unit *unit, const struct pl_dwarf_entry *entry,
                          enum pl_dwarf_slot slot);
const char *pl_dwarf_value_text(const struct pl_dwarf_unit *unit, const struct pl_cursor *read_from,
                                struct pl_dwarf_value value);
/* The file that a reference leads into, and the offset there. */
const struct pl_dwarf_file *pl_dwarf_reference(const struct pl_dwarf_unit *unit,
                                               const struct pl_dwarf_entry *entry,
                                               enum pl_dwarf_slot slot, uint64_t *offset);
uint64_t pl_dwarf_address(const struct pl_dwarf_unit *unit, struct pl_dwarf_value value);

#endif
