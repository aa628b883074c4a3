/* Turns libdw's rows of call frame information into rules. */
#include "unwind/cfi.h"

#include <dwarf.h>

#include "unwind/expression.h"

enum {
    OPERATIONS_ROOM = 3,
    FIRST_WINDOW_REGISTER = 16,
};

void pl_cfi_init(struct pl_cfi *cfi, const struct pl_image *image)
{
    *cfi = (struct pl_cfi){0};
    errno = 0;
    if (image->code && !image->code->is_object) {
        cfi->eh_frame = dwarf_getcfi_elf(image->code->handle);
        pl_library_succeeded(cfi->eh_frame);
    }
    if (image->code && image->code->arch == image->arch)
        cfi->short_cut = pl_eh_frame_of(image->code);
}

void pl_cfi_deinit(struct pl_cfi *cfi)
{
    dwarf_cfi_end(cfi->eh_frame);
    dwarf_end(cfi->debug_frame);
    pl_elf_destroy(cfi->debug_frame_file);
}

/* libdw would decompress every debug section of the real file, and cannot do so for zstd. It gets
 * a file with nothing but .debug_frame instead. */
static void wrap_debug_frame(const struct pl_elf *real, struct pl_bytes table,
                             struct pl_buffer *file)
{
    static const char names[] = "\0.shstrtab\0.debug_frame";
    enum {
        SECTION_COUNT = 3,
        NAME_OF_NAMES = 1,
        NAME_OF_TABLE = sizeof "\0.shstrtab"
    };
    GElf_Ehdr header;
    gelf_getehdr(real->handle, &header);
#define PUT_HEADERS(Ehdr, Shdr, Word)                                                              \
    do {                                                                                           \
        Word start = sizeof(Ehdr) + SECTION_COUNT * sizeof(Shdr);                                  \
        Ehdr top = {.e_type = ET_DYN,                                                              \
                    .e_machine = header.e_machine,                                                 \
                    .e_version = EV_CURRENT,                                                       \
                    .e_shoff = sizeof top,                                                         \
                    .e_ehsize = sizeof top,                                                        \
                    .e_shentsize = sizeof(Shdr),                                                   \
                    .e_shnum = SECTION_COUNT,                                                      \
                    .e_shstrndx = 1};                                                              \
        Shdr sections[SECTION_COUNT] = {                                                           \
            [1] = {NAME_OF_NAMES, SHT_STRTAB, .sh_offset = start, .sh_size = sizeof names},        \
            [2] = {NAME_OF_TABLE, SHT_PROGBITS, .sh_offset = start + sizeof names,                 \
                   .sh_size = (Word)table.size}};                                                  \
        memcpy(top.e_ident, header.e_ident, EI_NIDENT);                                            \
        pl_buffer_put(file, &top, sizeof top);                                                     \
        pl_buffer_put(file, sections, sizeof sections);                                            \
    } while (0)
    if (real->is_64_bit)
        PUT_HEADERS(Elf64_Ehdr, Elf64_Shdr, uint64_t);
    else
        PUT_HEADERS(Elf32_Ehdr, Elf32_Shdr, uint32_t);
    pl_buffer_put(file, names, sizeof names);
    pl_buffer_put(file, table.data, table.size);
}

static void open_debug_frame(struct pl_cfi *cfi, const struct pl_image *image)
{
    cfi->has_tried_debug_frame = true;
    const struct pl_elf *elf =
        pl_elf_section(image->debug, ".debug_frame") ? image->debug : image->code;
    struct pl_bytes table = pl_elf_contents(elf, pl_elf_section(elf, ".debug_frame"));
    if (!table.size)
        return;
    PL_AUTO_BUFFER struct pl_buffer file = {0};
    wrap_debug_frame(elf, table, &file);
    errno = 0;
    if (!file.failed && pl_succeeded(pl_elf_open_bytes(image->name, pl_buffer_bytes(&file),
                                                       &cfi->debug_frame_file)))
        cfi->debug_frame = dwarf_begin_elf(cfi->debug_frame_file->handle, DWARF_C_READ, NULL);
    pl_library_succeeded(cfi->debug_frame);
}

bool pl_cfi_row_at(Dwarf_CFI *table, uint64_t address, Dwarf_Frame **row)
{
    errno = 0;
    return table && pl_library_succeeded(dwarf_cfi_addrframe(table, address, row) == 0);
}

enum recovery {
    UNDEFINED,
    UNCHANGED,
    AT_OFFSET,
    BY_EXPRESSION,
};

struct column {
    enum recovery recovery;
    int64_t offset;
    Dwarf_Op room[OPERATIONS_ROOM];
    Dwarf_Op *operations;
    size_t count;
};

static void read_column(Dwarf_Frame *row, const struct pl_machine *machine, unsigned index,
                        struct column *column)
{
    column->recovery = UNDEFINED;
    if (dwarf_frame_register(row, (int)index, column->room, &column->operations, &column->count) !=
        0)
        return;
    const Dwarf_Op *operations = column->operations;
    if (column->count == 0) {
        column->recovery = operations ? UNDEFINED : UNCHANGED;
        return;
    }
    bool is_offset =
        operations[0].atom == DW_OP_call_frame_cfa &&
        (column->count == 1 || (column->count == 2 && operations[1].atom == DW_OP_plus_uconst));
    column->recovery = is_offset ? AT_OFFSET : BY_EXPRESSION;
    column->offset = is_offset && column->count == 2 ? (int64_t)operations[1].number : 0;
    /* In .debug_frame, libdw 0.188 takes AArch64's "return address is signed" for the SPARC
     * operation with the same number, which saves a register window above the CFA. */
    if (machine->arch == PL_ARCH_AARCH64 && is_offset && index > FIRST_WINDOW_REGISTER &&
        column->offset == (int64_t)(index - FIRST_WINDOW_REGISTER) * machine->word_size)
        column->recovery = UNCHANGED;
}

static bool boil_down(Dwarf_Frame *row, const struct pl_machine *machine, unsigned return_column,
                      struct pl_rule *rule)
{
    Dwarf_Op *cfa;
    size_t count;
    if (rule->is_signal_frame || return_column != machine->return_address ||
        dwarf_frame_cfa(row, &cfa, &count) != 0 || count != 1 || cfa->atom != DW_OP_bregx ||
        cfa->number >= PL_REGISTER_COUNT || (int64_t)cfa->number2 != (int32_t)cfa->number2)
        return false;
    rule->cfa_register = (uint8_t)cfa->number;
    rule->cfa_offset = (int32_t)cfa->number2;
    for (uint64_t wanted = machine->preserved | pl_bit(return_column); wanted;
         wanted &= wanted - 1) {
        struct column column;
        read_column(row, machine, pl_lowest_bit(wanted), &column);
        if (column.recovery == BY_EXPRESSION ||
            (column.recovery == AT_OFFSET &&
             !pl_rule_save(rule, pl_lowest_bit(wanted), column.offset)))
            return false;
    }
    return true;
}

bool pl_cfi_find_rule(struct pl_cfi *cfi, const struct pl_image *image, uint64_t address,
                      struct pl_rule *rule)
{
    struct pl_eh_walk walk;
    if (pl_eh_walk_begin(&cfi->short_cut, address, &walk) && pl_eh_walk_rule(&walk, rule)) {
        cfi->row_end = walk.row_end;
        return true;
    }
    const struct pl_machine *machine = pl_machine_of(image->arch);
    PL_AUTO_FREE Dwarf_Frame *row = NULL;
    if (!pl_cfi_row_at(cfi->eh_frame, address, &row)) {
        if (!cfi->has_tried_debug_frame)
            open_debug_frame(cfi, image);
        Dwarf_CFI *table = cfi->debug_frame ? dwarf_getcfi(cfi->debug_frame) : NULL;
        if (!pl_cfi_row_at(table, address, &row))
            return false;
    }
    *rule = (struct pl_rule){.kind = PL_RULE_OFFSETS};
    int return_column = dwarf_frame_info(row, NULL, &cfi->row_end, &rule->is_signal_frame);
    if (!machine || return_column < 0 || return_column >= PL_REGISTER_COUNT)
        return false;
    struct column return_address;
    read_column(row, machine, (unsigned)return_column, &return_address);
    if (return_address.recovery == UNDEFINED)
        rule->kind = PL_RULE_OUTERMOST;
    else if (!boil_down(row, machine, (unsigned)return_column, rule))
        *rule = (struct pl_rule){.kind = PL_RULE_EXPRESSIONS,
                                 .is_signal_frame = rule->is_signal_frame,
                                 .row = PL_TAKE(row)};
    return true;
}

bool pl_cfi_evaluate(const struct pl_rule *rule, const struct pl_machine *machine,
                     const struct pl_stack_copy *stack, const struct pl_registers *callee,
                     struct pl_registers *caller)
{
    struct pl_expression_context context = {
        .machine = machine, .stack = stack, .registers = callee};
    Dwarf_Op *operations;
    size_t count;
    bool is_value;
    if (dwarf_frame_cfa(rule->row, &operations, &count) != 0 ||
        !pl_expression_evaluate(&context, operations, count, &context.cfa, &is_value))
        return false;
    caller->known = 0;
    pl_register_set(caller, machine->sp, context.cfa);
    unsigned return_column = (unsigned)dwarf_frame_info(rule->row, NULL, NULL, NULL);
    uint64_t wanted = rule->is_signal_frame ? pl_bit(machine->pc + 1U) - 1 : machine->preserved;
    for (wanted |= pl_bit(return_column); wanted; wanted &= wanted - 1) {
        unsigned index = pl_lowest_bit(wanted);
        struct column column;
        read_column(rule->row, machine, index, &column);
        uint64_t value;
        if (column.recovery == UNDEFINED || column.recovery == UNCHANGED) {
            if (index != machine->sp && index != machine->pc && pl_register_is_known(callee, index))
                pl_register_set(caller, index, callee->values[index]);
        } else if (pl_expression_evaluate(&context, column.operations, column.count, &value,
                                          &is_value) &&
                   (is_value || pl_stack_read(stack, value, machine->word_size, &value))) {
            pl_register_set(caller, index, value);
        }
    }
    if (!pl_register_is_known(caller, machine->pc) && pl_register_is_known(caller, return_column))
        pl_register_set(caller, machine->pc, caller->values[return_column]);
    return true;
}
