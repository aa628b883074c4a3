/* Unit headers, abbreviations and attribute values (DWARF 5, section 7.5). */
#include "image/dwarf/unit.h"

#include <dwarf.h>

enum {
    LARGEST_CODE = 1 << 20
};

struct pl_cursor pl_dwarf_take_length(struct pl_cursor *cursor, uint8_t *offset_size)
{
    uint64_t length = pl_cursor_u32(cursor);
    *offset_size = length == UINT32_MAX ? sizeof(uint64_t) : sizeof(uint32_t);
    if (length == UINT32_MAX)
        length = pl_cursor_u64(cursor);
    struct pl_cursor body = pl_cursor_sub(cursor, length);
    body.start = cursor->start;
    return body;
}

struct pl_error *pl_dwarf_list_units(struct pl_dwarf_file *file)
{
    for (struct pl_cursor cursor = pl_cursor_of(file->sections[PL_DWARF_INFO]);
         pl_cursor_left(&cursor);) {
        uint64_t offset = pl_cursor_offset(&cursor);
        uint8_t offset_size;
        struct pl_cursor body = pl_dwarf_take_length(&cursor, &offset_size);
        if (pl_cursor_left(&body))
            PL_TRY_ALLOC(pl_vector_push(&file->unit_offsets, offset));
    }
    return NULL;
}

static inline uint8_t size_of_form(struct pl_dwarf_encoding encoding, uint64_t form)
{
    switch (form) {
    case DW_FORM_flag_present:
    case DW_FORM_implicit_const:
        return 0;
    case DW_FORM_data1:
    case DW_FORM_ref1:
    case DW_FORM_flag:
    case DW_FORM_strx1:
    case DW_FORM_addrx1:
        return 1;
    case DW_FORM_data2:
    case DW_FORM_ref2:
    case DW_FORM_strx2:
    case DW_FORM_addrx2:
        return 2;
    case DW_FORM_strx3:
    case DW_FORM_addrx3:
        return 3;
    case DW_FORM_data4:
    case DW_FORM_ref4:
    case DW_FORM_ref_sup4:
    case DW_FORM_strx4:
    case DW_FORM_addrx4:
        return 4;
    case DW_FORM_data8:
    case DW_FORM_ref8:
    case DW_FORM_ref_sig8:
    case DW_FORM_ref_sup8:
        return 8;
    case DW_FORM_addr:
        return encoding.address_size;
    case DW_FORM_ref_addr:
        return encoding.version == 2 ? encoding.address_size : encoding.offset_size;
    case DW_FORM_strp:
    case DW_FORM_line_strp:
    case DW_FORM_strp_sup:
    case DW_FORM_sec_offset:
    case DW_FORM_GNU_ref_alt:
    case DW_FORM_GNU_strp_alt:
        return encoding.offset_size;
    default:
        return PL_DWARF_VARIABLE_SIZE;
    }
}

static inline uint64_t take_variable(struct pl_cursor *cursor, uint64_t form)
{
    uint64_t start = pl_cursor_offset(cursor);
    switch (form) {
    case DW_FORM_udata:
    case DW_FORM_ref_udata:
    case DW_FORM_strx:
    case DW_FORM_addrx:
    case DW_FORM_loclistx:
    case DW_FORM_rnglistx:
    case DW_FORM_GNU_addr_index:
    case DW_FORM_GNU_str_index:
        return pl_cursor_uleb(cursor);
    case DW_FORM_sdata:
        return (uint64_t)pl_cursor_sleb(cursor);
    case DW_FORM_string:
        pl_cursor_string(cursor);
        return start;
    case DW_FORM_exprloc:
    case DW_FORM_block:
        pl_cursor_skip(cursor, pl_cursor_uleb(cursor));
        return 0;
    case DW_FORM_block1:
        pl_cursor_skip(cursor, pl_cursor_u8(cursor));
        return 0;
    case DW_FORM_block2:
        pl_cursor_skip(cursor, pl_cursor_u16(cursor));
        return 0;
    case DW_FORM_block4:
        pl_cursor_skip(cursor, pl_cursor_u32(cursor));
        return 0;
    case DW_FORM_data16:
        pl_cursor_skip(cursor, 2 * sizeof(uint64_t));
        return 0;
    default:
        pl_cursor_fail(cursor);
        return 0;
    }
}

struct pl_dwarf_value pl_dwarf_take_value(struct pl_cursor *cursor,
                                          struct pl_dwarf_encoding encoding, uint64_t form)
{
    if (form == DW_FORM_indirect)
        form = pl_cursor_uleb(cursor);
    uint8_t size = size_of_form(encoding, form);
    uint64_t number =
        size == PL_DWARF_VARIABLE_SIZE ? take_variable(cursor, form) : pl_cursor_uint(cursor, size);
    return (struct pl_dwarf_value){number, (uint32_t)form};
}

/* Reading a whole word and masking it is much faster than copying `size` bytes. */
static inline uint64_t take_fixed(struct pl_cursor *cursor, size_t size)
{
    struct pl_cursor word = *cursor;
    uint64_t value = pl_cursor_u64(&word);
    if (PL_UNLIKELY(word.failed) || size == sizeof value)
        return pl_cursor_uint(cursor, size);
    pl_cursor_skip(cursor, size);
    return value & ((UINT64_C(1) << 8 * size) - 1);
}

void pl_dwarf_read_entry(const struct pl_dwarf_unit *unit,
                         const struct pl_dwarf_abbreviation *abbreviation, struct pl_cursor *cursor,
                         struct pl_dwarf_entry *entry)
{
    for (uint32_t i = 0; i < abbreviation->attribute_count; i++) {
        const struct pl_dwarf_attribute *attribute =
            &unit->attributes.items[abbreviation->first_attribute + i];
        struct pl_dwarf_value *value = &entry->values[attribute->slot];
        if (attribute->size == PL_DWARF_VARIABLE_SIZE)
            *value = pl_dwarf_take_value(cursor, unit->encoding, attribute->form);
        else
            *value = (struct pl_dwarf_value){
                take_fixed(cursor, attribute->size) | attribute->constant, attribute->form};
    }
    entry->slots = cursor->failed ? 0 : abbreviation->slots;
}

/* Takes the cursor by value, so that its caller's can stay in registers. */
static struct pl_cursor skip_rare_value(struct pl_cursor cursor, struct pl_dwarf_encoding encoding,
                                        uint32_t form)
{
    pl_dwarf_take_value(&cursor, encoding, form);
    return cursor;
}

static PL_ALWAYS_INLINE void skip_entry(const struct pl_dwarf_unit *unit,
                                        const struct pl_dwarf_abbreviation *abbreviation,
                                        struct pl_cursor *cursor)
{
    for (uint32_t i = 0; i < abbreviation->stride_count; i++) {
        const struct pl_dwarf_stride *stride = &unit->strides.items[abbreviation->first_stride + i];
        pl_cursor_skip(cursor, stride->fixed_size);
        if (stride->form == DW_FORM_exprloc)
            pl_cursor_skip(cursor, pl_cursor_uleb(cursor));
        else if (stride->form == DW_FORM_udata || stride->form == DW_FORM_loclistx)
            pl_cursor_uleb(cursor);
        else
            *cursor = skip_rare_value(*cursor, unit->encoding, stride->form);
    }
    pl_cursor_skip(cursor, abbreviation->fixed_size);
}

void pl_dwarf_skip_entry(const struct pl_dwarf_unit *unit,
                         const struct pl_dwarf_abbreviation *abbreviation, struct pl_cursor *cursor)
{
    skip_entry(unit, abbreviation, cursor);
}

void pl_dwarf_skip_children(const struct pl_dwarf_unit *unit, struct pl_cursor *cursor,
                            const struct pl_dwarf_entry *entry)
{
    uint64_t sibling;
    if (pl_dwarf_reference(unit, entry, PL_SLOT_SIBLING, &sibling) &&
        sibling > pl_cursor_offset(cursor)) {
        pl_cursor_seek(cursor, sibling);
        return;
    }
    /* Clang leaves no links to siblings. */
    struct pl_cursor rest = *cursor;
    for (size_t depth = 1; depth && !rest.failed;) {
        const struct pl_dwarf_abbreviation *abbreviation = pl_dwarf_next_entry(unit, &rest);
        if (abbreviation) {
            skip_entry(unit, abbreviation, &rest);
            depth += abbreviation->has_children;
        } else {
            depth--;
        }
    }
    *cursor = rest;
}

static enum pl_dwarf_slot slot_of(uint64_t attribute)
{
    switch (attribute) {
    case DW_AT_sibling:
        return PL_SLOT_SIBLING;
    case DW_AT_low_pc:
        return PL_SLOT_LOW_PC;
    case DW_AT_high_pc:
        return PL_SLOT_HIGH_PC;
    case DW_AT_ranges:
        return PL_SLOT_RANGES;
    case DW_AT_name:
        return PL_SLOT_NAME;
    case DW_AT_linkage_name:
    case DW_AT_MIPS_linkage_name:
        return PL_SLOT_LINKAGE_NAME;
    case DW_AT_abstract_origin:
    case DW_AT_specification:
        return PL_SLOT_ORIGIN;
    case DW_AT_decl_file:
        return PL_SLOT_DECL_FILE;
    case DW_AT_decl_line:
        return PL_SLOT_DECL_LINE;
    case DW_AT_call_file:
        return PL_SLOT_CALL_FILE;
    case DW_AT_call_line:
        return PL_SLOT_CALL_LINE;
    case DW_AT_stmt_list:
        return PL_SLOT_LINE_PROGRAM;
    case DW_AT_language:
        return PL_SLOT_LANGUAGE;
    case DW_AT_producer:
        return PL_SLOT_PRODUCER;
    case DW_AT_frame_base:
        return PL_SLOT_FRAME_BASE;
    case DW_AT_call_all_calls:
    case DW_AT_GNU_all_call_sites:
        return PL_SLOT_ALL_CALLS;
    case DW_AT_comp_dir:
        return PL_SLOT_FOLDER;
    case DW_AT_dwo_name:
    case DW_AT_GNU_dwo_name:
        return PL_SLOT_SPLIT_NAME;
    case DW_AT_GNU_dwo_id:
        return PL_SLOT_SPLIT_ID;
    case DW_AT_str_offsets_base:
        return PL_SLOT_STRING_OFFSETS_BASE;
    case DW_AT_addr_base:
    case DW_AT_GNU_addr_base:
        return PL_SLOT_ADDRESSES_BASE;
    case DW_AT_rnglists_base:
        return PL_SLOT_RANGE_LISTS_BASE;
    case DW_AT_GNU_ranges_base:
        return PL_SLOT_SPLIT_RANGES_BASE;
    default:
        return PL_SLOT_UNUSED;
    }
}

static struct pl_error *read_attributes(struct pl_dwarf_unit *unit, struct pl_cursor *table,
                                        struct pl_dwarf_abbreviation *abbreviation)
{
    abbreviation->first_attribute = (uint32_t)unit->attributes.count;
    abbreviation->first_stride = (uint32_t)unit->strides.count;
    for (;;) {
        uint64_t name = pl_cursor_uleb(table);
        uint64_t form = pl_cursor_uleb(table);
        if (!name && !form)
            return NULL;
        struct pl_dwarf_attribute attribute = {
            .constant = form == DW_FORM_implicit_const ? (uint64_t)pl_cursor_sleb(table) : 0,
            .form = (uint16_t)form,
            .slot = (uint8_t)slot_of(name),
            .size = size_of_form(unit->encoding, form),
        };
        PL_TRY_ALLOC(pl_vector_push(&unit->attributes, attribute));
        abbreviation->attribute_count++;
        abbreviation->slots |= 1U << attribute.slot;
        if (attribute.size != PL_DWARF_VARIABLE_SIZE) {
            abbreviation->fixed_size += attribute.size;
            continue;
        }
        struct pl_dwarf_stride stride = {abbreviation->fixed_size, attribute.form};
        PL_TRY_ALLOC(pl_vector_push(&unit->strides, stride));
        abbreviation->stride_count++;
        abbreviation->fixed_size = 0;
    }
}

static void skip_attributes(struct pl_cursor *table)
{
    struct pl_cursor rest = *table;
    for (uint64_t name = 1, form = 1; name || form;) {
        name = pl_cursor_uleb(&rest);
        form = pl_cursor_uleb(&rest);
        if (form == DW_FORM_implicit_const)
            pl_cursor_uleb(&rest);
    }
    *table = rest;
}

/* Reads only the one with `only_code`, unless that is 0. */
static struct pl_error *read_abbreviations(struct pl_dwarf_unit *unit, uint64_t offset,
                                           uint64_t only_code)
{
    struct pl_cursor table = pl_cursor_at(unit->file->sections[PL_DWARF_ABBREVIATIONS], offset);
    for (uint64_t code; (code = pl_cursor_uleb(&table)) && code <= LARGEST_CODE;) {
        struct pl_dwarf_abbreviation abbreviation = {.tag = (uint32_t)pl_cursor_uleb(&table)};
        abbreviation.has_children = pl_cursor_u8(&table);
        if (only_code && code != only_code) {
            skip_attributes(&table);
            continue;
        }
        PL_TRY(read_attributes(unit, &table, &abbreviation));
        if (code >= unit->abbreviations.count)
            PL_TRY_ALLOC(pl_vector_resize(&unit->abbreviations, code + 1));
        unit->abbreviations.items[code] = abbreviation;
        if (code == only_code)
            break;
    }
    return NULL;
}

/* Returns the offset of the unit's abbreviations. */
static uint64_t read_header(struct pl_dwarf_unit *unit)
{
    struct pl_dwarf_encoding *encoding = &unit->encoding;
    struct pl_cursor section = pl_cursor_at(unit->file->sections[PL_DWARF_INFO], unit->offset);
    unit->entries = pl_dwarf_take_length(&section, &encoding->offset_size);
    struct pl_cursor *header = &unit->entries;
    encoding->version = pl_cursor_u16(header);
    uint8_t type = encoding->version >= 5 ? pl_cursor_u8(header) : DW_UT_compile;
    if (encoding->version >= 5)
        encoding->address_size = pl_cursor_u8(header);
    uint64_t abbreviations = pl_cursor_uint(header, encoding->offset_size);
    if (encoding->version < 5)
        encoding->address_size = pl_cursor_u8(header);
    if (type == DW_UT_skeleton || type == DW_UT_split_compile)
        unit->split_id = pl_cursor_u64(header);
    bool is_known =
        encoding->version >= 2 && encoding->version <= 5 &&
        (encoding->address_size == sizeof(uint32_t) || encoding->address_size == sizeof(uint64_t));
    if (!is_known || type == DW_UT_type || type == DW_UT_split_type)
        pl_cursor_fail(header);
    return abbreviations;
}

static void settle_bases(struct pl_dwarf_unit *unit)
{
    const struct pl_dwarf_entry *root = &unit->root;
    if (pl_dwarf_has(root, PL_SLOT_SPLIT_ID))
        unit->split_id = pl_dwarf_number(root, PL_SLOT_SPLIT_ID);
    unit->string_offsets_base = pl_dwarf_number(root, PL_SLOT_STRING_OFFSETS_BASE);
    unit->range_lists_base = pl_dwarf_number(root, PL_SLOT_RANGE_LISTS_BASE);
    if (unit->skeleton && unit->encoding.version >= 5) {
        /* A split unit's tables start right after their headers. */
        size_t length_size = unit->encoding.offset_size == sizeof(uint64_t) ? 12 : 4;
        unit->string_offsets_base = length_size + 4;
        unit->range_lists_base = length_size + 8;
    }
    if (unit->skeleton)
        unit->base_address = unit->skeleton->base_address;
    else if (pl_dwarf_has(root, PL_SLOT_LOW_PC))
        unit->base_address = pl_dwarf_address(unit, root->values[PL_SLOT_LOW_PC]);
}

struct pl_error *pl_dwarf_unit_init(struct pl_dwarf_unit *unit, const struct pl_dwarf_file *file,
                                    uint64_t offset, struct pl_dwarf_unit *skeleton, bool root_only)
{
    *unit = (struct pl_dwarf_unit){.file = file, .skeleton = skeleton, .offset = offset};
    uint64_t abbreviations = read_header(unit);
    struct pl_cursor cursor = unit->entries;
    uint64_t root_code = pl_cursor_uleb(&cursor);
    if (!root_code)
        return NULL;
    PL_TRY(read_abbreviations(unit, abbreviations, root_only ? root_code : 0));
    cursor = unit->entries;
    const struct pl_dwarf_abbreviation *root = pl_dwarf_next_entry(unit, &cursor);
    if (root) {
        pl_dwarf_read_entry(unit, root, &cursor, &unit->root);
        unit->root_tag = cursor.failed ? 0 : root->tag;
        settle_bases(unit);
    }
    return NULL;
}

void pl_dwarf_unit_deinit(struct pl_dwarf_unit *unit)
{
    pl_vector_deinit(&unit->abbreviations);
    pl_vector_deinit(&unit->attributes);
    pl_vector_deinit(&unit->strides);
}
