/* .eh_frame and .eh_frame_hdr (LSB Core, "Exception Frames"; DWARF 5, section 6.4). */
#include "unwind/eh_frame.h"

#include <dwarf.h>

enum {
    INDEX_VERSION = 1,
    INDEX_PAIR_SIZE = 8,
    RELATIVE_WORD = DW_EH_PE_pcrel | DW_EH_PE_sdata4,
    ENCODING_FORMAT = 0x0f,
    OPERAND_BITS = 0x3f,
    A64_NEGATE_RETURN_STATE = DW_CFA_GNU_window_save,
};

static struct pl_bytes stored_bytes(const struct pl_elf *elf, const struct pl_elf_section *section)
{
    struct pl_cursor file = pl_cursor_at(elf->bytes, section->file_offset);
    return pl_cursor_bytes(&file, section->size);
}

struct pl_eh_frame pl_eh_frame_of(const struct pl_elf *elf)
{
    const struct pl_eh_frame none = {0};
    const struct pl_elf_section *entries = pl_elf_section(elf, ".eh_frame");
    const struct pl_elf_section *index = pl_elf_section(elf, ".eh_frame_hdr");
    if (!entries || !index || elf->is_object || !pl_machine_of(elf->arch))
        return none;
    struct pl_cursor header = pl_cursor_of(stored_bytes(elf, index));
    const uint8_t usual[] = {INDEX_VERSION, RELATIVE_WORD, DW_EH_PE_udata4,
                             DW_EH_PE_datarel | DW_EH_PE_sdata4};
    for (size_t i = 0; i < sizeof usual; i++) {
        if (pl_cursor_u8(&header) != usual[i])
            return none;
    }
    pl_cursor_skip(&header, sizeof(uint32_t)); /* where .eh_frame lies */
    uint64_t count = pl_cursor_u32(&header);
    return (struct pl_eh_frame){
        pl_machine_of(elf->arch), stored_bytes(elf, entries), entries->elf_vaddr,
        pl_cursor_bytes(&header, count * INDEX_PAIR_SIZE), index->elf_vaddr};
}

static uint64_t take_relative(struct pl_cursor *cursor, uint64_t base)
{
    return base + (uint64_t)(int64_t)(int32_t)pl_cursor_u32(cursor);
}

/* The entry of the last function that starts at or before `address`, from after its length. */
static struct pl_cursor find_entry(const struct pl_eh_frame *table, uint64_t address)
{
    size_t low = 0;
    for (size_t count = table->index.size / INDEX_PAIR_SIZE; count > 1; count -= count / 2) {
        struct pl_cursor pair = pl_cursor_at(table->index, (low + count / 2) * INDEX_PAIR_SIZE);
        low += take_relative(&pair, table->index_vaddr) <= address ? count / 2 : 0;
    }
    struct pl_cursor pair = pl_cursor_at(table->index, low * INDEX_PAIR_SIZE + sizeof(uint32_t));
    struct pl_cursor section = pl_cursor_at(
        table->entries, take_relative(&pair, table->index_vaddr) - table->entries_vaddr);
    struct pl_cursor entry = pl_cursor_sub(&section, pl_cursor_u32(&section));
    entry.start = section.start;
    return entry;
}

/* Accepts a personality routine and a table of landing pads, which unwinding does not need. */
static bool is_plain_augmentation(const char *letters, struct pl_cursor data)
{
    bool has_usual_addresses = false;
    for (const char *letter = letters + 1; *letter; letter++) {
        if (*letter == 'B' || *letter == 'G') /* AArch64's second key, and tagged stacks */
            continue;
        uint8_t encoding = pl_cursor_u8(&data);
        if (*letter == 'R')
            has_usual_addresses = encoding == RELATIVE_WORD;
        else if (*letter == 'P' && ((encoding & ENCODING_FORMAT) == DW_EH_PE_sdata4 ||
                                    (encoding & ENCODING_FORMAT) == DW_EH_PE_udata4))
            pl_cursor_skip(&data, sizeof(uint32_t));
        else if (*letter != 'L')
            return false;
    }
    return has_usual_addresses && !data.failed;
}

/* Reads the common entry at `offset`, and leaves its instructions as the program. */
static bool read_common_entry(const struct pl_eh_frame *table, uint64_t offset,
                              struct pl_eh_walk *walk)
{
    struct pl_cursor section = pl_cursor_at(table->entries, offset);
    struct pl_cursor entry = pl_cursor_sub(&section, pl_cursor_u32(&section));
    if (pl_cursor_u32(&entry) != 0 || pl_cursor_u8(&entry) != 1)
        return false;
    const char *augmentation = pl_cursor_string(&entry);
    walk->code_factor = pl_cursor_uleb(&entry);
    walk->data_factor = pl_cursor_sleb(&entry);
    if (pl_cursor_u8(&entry) != table->machine->return_address || *augmentation != 'z')
        return false;
    struct pl_cursor data = pl_cursor_sub(&entry, pl_cursor_uleb(&entry));
    walk->program = entry;
    return is_plain_augmentation(augmentation, data);
}

static int64_t scaled(const struct pl_eh_walk *walk, uint64_t operand)
{
    return (int64_t)(operand * (uint64_t)walk->data_factor);
}

/* Registers with higher numbers hold floating-point values and vectors. */
static bool save(struct pl_eh_row *row, uint64_t index, int64_t offset)
{
    if (index < PL_REGISTER_COUNT) {
        row->saved |= pl_bit((unsigned)index);
        row->offsets[index] = (int32_t)offset;
    }
    return offset == (int32_t)offset;
}

static bool restore(struct pl_eh_walk *walk, uint64_t index)
{
    if (index < PL_REGISTER_COUNT) {
        uint64_t bit = pl_bit((unsigned)index);
        walk->row.saved = (walk->row.saved & ~bit) | (walk->initial.saved & bit);
        walk->row.offsets[index] = walk->initial.offsets[index];
    }
    return true;
}

/* Carries out an instruction that does not advance. */
static bool change_row(struct pl_eh_walk *walk, uint8_t opcode)
{
    struct pl_cursor *program = &walk->program;
    struct pl_eh_row *row = &walk->row;
    uint64_t index = opcode & OPERAND_BITS;
    switch (opcode > OPERAND_BITS ? opcode & ~OPERAND_BITS : opcode) {
    case DW_CFA_offset:
        return save(row, index, scaled(walk, pl_cursor_uleb(program)));
    case DW_CFA_offset_extended:
        index = pl_cursor_uleb(program);
        return save(row, index, scaled(walk, pl_cursor_uleb(program)));
    case DW_CFA_restore:
        return restore(walk, index);
    case DW_CFA_restore_extended:
        return restore(walk, pl_cursor_uleb(program));
    case DW_CFA_def_cfa:
        row->cfa_register = pl_cursor_uleb(program);
        row->cfa_offset = (int64_t)pl_cursor_uleb(program);
        return true;
    case DW_CFA_def_cfa_register:
        return row->cfa_register != PL_NO_REGISTER &&
               (row->cfa_register = pl_cursor_uleb(program)) != PL_NO_REGISTER;
    case DW_CFA_def_cfa_offset:
        row->cfa_offset = (int64_t)pl_cursor_uleb(program);
        return row->cfa_register != PL_NO_REGISTER;
    case DW_CFA_remember_state:
        if (walk->remembered_count == PL_EH_MOST_REMEMBERED)
            return false;
        walk->remembered[walk->remembered_count++] = *row;
        return true;
    case DW_CFA_restore_state:
        if (!walk->remembered_count)
            return false;
        *row = walk->remembered[--walk->remembered_count];
        return true;
    case DW_CFA_GNU_args_size:
        pl_cursor_uleb(program);
        return true;
    case A64_NEGATE_RETURN_STATE: /* the unwinder strips every return address */
        return walk->machine->arch == PL_ARCH_AARCH64;
    default:
        return opcode == DW_CFA_nop;
    }
}

bool pl_eh_walk_next(struct pl_eh_walk *walk)
{
    struct pl_cursor *program = &walk->program;
    uint64_t distance = 0;
    while (!distance && pl_cursor_left(program)) {
        uint8_t opcode = pl_cursor_u8(program);
        if ((opcode & ~OPERAND_BITS) == DW_CFA_advance_loc)
            distance = opcode & OPERAND_BITS;
        else if (opcode >= DW_CFA_advance_loc1 && opcode <= DW_CFA_advance_loc4)
            distance = pl_cursor_uint(program, (size_t)1 << (opcode - DW_CFA_advance_loc1));
        else if (!change_row(walk, opcode))
            return false;
        distance *= walk->code_factor;
    }
    uint64_t rest = walk->function_end - walk->row_end;
    walk->row_end += distance ? PL_MIN(distance, rest) : rest;
    return !program->failed;
}

bool pl_eh_walk_begin(const struct pl_eh_frame *table, uint64_t address, struct pl_eh_walk *walk)
{
    if (!table->index.size)
        return false;
    struct pl_cursor entry = find_entry(table, address);
    uint64_t common_offset = pl_cursor_offset(&entry);
    common_offset -= pl_cursor_u32(&entry);
    uint64_t start = take_relative(&entry, table->entries_vaddr + pl_cursor_offset(&entry));
    uint64_t end = take_relative(&entry, start);
    pl_cursor_skip(&entry, pl_cursor_uleb(&entry));
    if (entry.failed || address < start || address >= end ||
        !read_common_entry(table, common_offset, walk))
        return false;

    walk->machine = table->machine;
    walk->row = walk->initial = (struct pl_eh_row){.cfa_register = PL_NO_REGISTER};
    walk->remembered_count = 0;
    walk->row_end = walk->function_end = end;
    if (!pl_eh_walk_next(walk) || pl_cursor_left(&walk->program) || walk->remembered_count)
        return false;
    walk->initial = walk->row;
    walk->program = entry;
    for (walk->row_end = start; walk->row_end <= address;) {
        if (!pl_eh_walk_next(walk))
            return false;
    }
    return true;
}

bool pl_eh_walk_rule(const struct pl_eh_walk *walk, struct pl_rule *rule)
{
    const struct pl_machine *machine = walk->machine;
    const struct pl_eh_row *row = &walk->row;
    uint64_t return_address = pl_bit(machine->return_address);
    if (row->cfa_register >= PL_REGISTER_COUNT || row->cfa_offset != (int32_t)row->cfa_offset ||
        (machine->return_address == machine->pc && !(row->saved & return_address)))
        return false;
    *rule = (struct pl_rule){.kind = PL_RULE_OFFSETS,
                             .cfa_register = (uint8_t)row->cfa_register,
                             .cfa_offset = (int32_t)row->cfa_offset};
    for (uint64_t rest = row->saved & (machine->preserved | return_address); rest;
         rest &= rest - 1) {
        if (!pl_rule_save(rule, pl_lowest_bit(rest), row->offsets[pl_lowest_bit(rest)]))
            return false;
    }
    return true;
}
