/* The line number program (DWARF 5, section 6.2). */
#include "image/dwarf/line_program.h"

#include <dwarf.h>

#include "base/bits.h"
#include "base/text.h"

enum {
    LAST_OPCODE = 255,
    RECIPROCAL_BITS = 16,
    STRETCH_BYTES = 512,
};

/* A list of folders or files in version 5, which first says what fields each has. */
static struct pl_error *read_described(struct pl_line_program *program,
                                       const struct pl_dwarf_unit *unit,
                                       struct pl_dwarf_encoding encoding, struct pl_cursor *header,
                                       bool are_files)
{
    uint8_t field_count = pl_cursor_u8(header);
    struct pl_cursor fields = *header;
    for (unsigned i = 0; i < 2U * field_count; i++)
        pl_cursor_uleb(header);
    uint64_t count = pl_cursor_uleb(header);
    if (!pl_cursor_expect(header, count, 1))
        return NULL;
    for (; count && !header->failed; count--) {
        struct pl_line_file file = {0};
        struct pl_cursor field = fields;
        for (unsigned i = 0; i < field_count; i++) {
            uint64_t content = pl_cursor_uleb(&field);
            struct pl_dwarf_value value =
                pl_dwarf_take_value(header, encoding, pl_cursor_uleb(&field));
            if (content == DW_LNCT_path)
                file.name = pl_dwarf_value_text(unit, header, value);
            else if (content == DW_LNCT_directory_index)
                file.folder = value.number;
        }
        PL_TRY_ALLOC(are_files ? pl_vector_push(&program->files, file)
                               : pl_vector_push(&program->folders, file.name));
    }
    return NULL;
}

/* Before version 5 both lists count from 1, and end with an empty name. */
static struct pl_error *read_old_lists(struct pl_line_program *program, struct pl_cursor *header)
{
    PL_TRY_ALLOC(pl_vector_resize(&program->folders, 1) && pl_vector_resize(&program->files, 1));
    for (const char *name; *(name = pl_cursor_string(header));)
        PL_TRY_ALLOC(pl_vector_push(&program->folders, name));
    for (const char *name; *(name = pl_cursor_string(header));) {
        struct pl_line_file file = {name, pl_cursor_uleb(header)};
        pl_cursor_uleb(header); /* time */
        pl_cursor_uleb(header); /* size */
        PL_TRY_ALLOC(pl_vector_push(&program->files, file));
    }
    return NULL;
}

struct pl_error *pl_line_program_init(struct pl_line_program *program,
                                      const struct pl_dwarf_unit *unit)
{
    *program =
        (struct pl_line_program){.unit_folder = pl_dwarf_text(unit, &unit->root, PL_SLOT_FOLDER),
                                 .opcodes = pl_cursor_over(NULL, 0)};
    if (!pl_dwarf_has(&unit->root, PL_SLOT_LINE_PROGRAM))
        return NULL;
    struct pl_cursor section = pl_cursor_at(unit->file->sections[PL_DWARF_LINE],
                                            pl_dwarf_number(&unit->root, PL_SLOT_LINE_PROGRAM));
    struct pl_dwarf_encoding encoding = unit->encoding;
    struct pl_cursor body = pl_dwarf_take_length(&section, &encoding.offset_size);
    encoding.version = pl_cursor_u16(&body);
    if (encoding.version >= 5)
        pl_cursor_skip(&body, 2); /* sizes of addresses and segments */
    struct pl_cursor header = pl_cursor_sub(&body, pl_cursor_uint(&body, encoding.offset_size));
    program->instruction_size = pl_cursor_u8(&header);
    pl_cursor_skip(&header,
                   encoding.version >= 4 ? 2 : 1); /* operations per instruction, is_stmt */
    program->line_base = (int)pl_sign_extend(pl_cursor_u8(&header), 8);
    program->line_range = pl_cursor_u8(&header);
    program->first_special = pl_cursor_u8(&header);
    program->operand_counts = pl_cursor_bytes(&header, program->first_special - UINT64_C(1));
    if (header.failed || !program->line_range || encoding.version < 2 || encoding.version > 5)
        return NULL;
    program->opcodes = body;
    program->range_reciprocal = (1U << RECIPROCAL_BITS) / program->line_range + 1;
    if (encoding.version < 5)
        return read_old_lists(program, &header);
    PL_TRY(read_described(program, unit, encoding, &header, false));
    return read_described(program, unit, encoding, &header, true);
}

void pl_line_program_deinit(struct pl_line_program *program)
{
    pl_vector_deinit(&program->folders);
    pl_vector_deinit(&program->files);
}

struct pl_error *pl_line_program_path(const struct pl_line_program *program, uint64_t file,
                                      char **path)
{
    *path = NULL;
    const struct pl_line_file *entry =
        file < program->files.count ? &program->files.items[file] : NULL;
    if (!entry || !entry->name)
        return NULL;
    const char *folder =
        entry->folder < program->folders.count ? program->folders.items[entry->folder] : NULL;
    const char *root = program->unit_folder;
    if (entry->name[0] == '/')
        folder = root = NULL;
    else if (folder && (folder[0] == '/' || entry->folder == 0))
        root = NULL; /* folder 0 is the unit's own */
    *path = pl_format("%s%s%s%s%s", root ? root : "", root ? "/" : "", folder ? folder : "",
                      folder ? "/" : "", entry->name);
    PL_TRY_ALLOC(*path);
    pl_path_normalize(*path);
    return NULL;
}

struct machine {
    uint64_t address;
    uint32_t file;
    uint32_t line;
    struct pl_line_row open; /* the last row, whose end the next one gives */
    bool has_row;
};

static inline void emit_row(struct machine *machine, struct pl_line_sequence *sequence)
{
    machine->open.range.end = machine->address;
    if (machine->has_row && machine->address > machine->open.range.start &&
        !pl_vector_push(&sequence->rows, machine->open))
        sequence->is_out_of_memory = true;
    if (PL_UNLIKELY(machine->address < machine->open.range.start))
        sequence->is_irregular = true;
    machine->open = (struct pl_line_row){{machine->address, 0}, machine->file, machine->line};
    machine->has_row = true;
}

/* Returns whether the sequence ends. */
static PL_ALWAYS_INLINE bool run_extended(struct pl_line_program *program,
                                          struct pl_cursor *opcodes, struct machine *machine,
                                          struct pl_line_sequence *sequence)
{
    struct pl_cursor operands = pl_cursor_sub(opcodes, pl_cursor_uleb(opcodes));
    uint8_t opcode = pl_cursor_u8(&operands);
    if (opcode == DW_LNE_set_address)
        machine->address = pl_cursor_uint(&operands, pl_cursor_left(&operands));
    if (opcode == DW_LNE_define_file) {
        struct pl_line_file file = {.name = pl_cursor_string(&operands)};
        file.folder = pl_cursor_uleb(&operands);
        sequence->is_irregular = true;
        sequence->is_out_of_memory |= !pl_vector_push(&program->files, file);
    }
    return opcode == DW_LNE_end_sequence;
}

static PL_ALWAYS_INLINE void run_standard(const struct pl_line_program *program, uint8_t opcode,
                                          struct pl_cursor *opcodes, struct machine *machine)
{
    switch (opcode) {
    case DW_LNS_advance_pc:
        machine->address += pl_cursor_uleb(opcodes) * program->instruction_size;
        break;
    case DW_LNS_advance_line:
        machine->line += (uint32_t)pl_cursor_sleb(opcodes);
        break;
    case DW_LNS_set_file:
        machine->file = (uint32_t)pl_cursor_uleb(opcodes);
        break;
    case DW_LNS_const_add_pc:
        machine->address +=
            (uint64_t)((LAST_OPCODE - program->first_special) / program->line_range) *
            program->instruction_size;
        break;
    case DW_LNS_fixed_advance_pc:
        machine->address += pl_cursor_u16(opcodes);
        break;
    default:
        for (unsigned count = program->operand_counts.data[opcode - 1]; count; count--)
            pl_cursor_uleb(opcodes);
        break;
    }
}

/* Goes on to the first row after STRETCH_BYTES, and moves `mark` there. Returns whether the
 * sequence has ended instead. */
static bool run_stretch(struct pl_line_program *program, struct pl_line_mark *mark, bool is_first,
                        struct pl_line_sequence *sequence)
{
    struct pl_cursor opcodes = program->opcodes;
    pl_cursor_seek(&opcodes, mark->offset);
    const uint8_t *far_enough =
        opcodes.next + PL_MIN(pl_cursor_left(&opcodes), (size_t)STRETCH_BYTES);
    struct machine machine = {.file = 1, .line = 1};
    if (!is_first) {
        machine =
            (struct machine){.address = mark->address, .file = mark->file, .line = mark->line};
        emit_row(&machine, sequence);
    }
    bool has_ended = false;
    while (!has_ended && opcodes.next != opcodes.end) {
        uint8_t opcode = pl_cursor_u8(&opcodes);
        bool makes_row = true;
        if (opcode >= program->first_special) {
            unsigned step = (unsigned)(opcode - program->first_special);
            unsigned instructions = step * program->range_reciprocal >> RECIPROCAL_BITS;
            machine.address += (uint64_t)instructions * program->instruction_size;
            machine.line +=
                (uint32_t)program->line_base + step - instructions * program->line_range;
        } else if (opcode == DW_LNS_set_column) {
            pl_cursor_uleb(&opcodes);
            continue;
        } else if (opcode == DW_LNS_negate_stmt) {
            continue;
        } else if (opcode == 0) {
            makes_row = has_ended = run_extended(program, &opcodes, &machine, sequence);
        } else if (opcode != DW_LNS_copy) {
            run_standard(program, opcode, &opcodes, &machine);
            makes_row = false;
        }
        if (makes_row)
            emit_row(&machine, sequence);
        if (makes_row && opcodes.next >= far_enough)
            break;
    }
    *mark = (struct pl_line_mark){machine.address, pl_cursor_offset(&opcodes), machine.file,
                                  machine.line};
    return has_ended;
}

void pl_line_program_resume(struct pl_line_program *program, struct pl_line_mark mark,
                            bool is_first, struct pl_line_sequence *sequence)
{
    run_stretch(program, &mark, is_first, sequence);
}

bool pl_line_program_next(struct pl_line_program *program, struct pl_line_sequence *sequence)
{
    struct pl_line_mark mark = {.offset = pl_cursor_offset(&program->opcodes)};
    sequence->rows.count = sequence->marks.count = 0;
    bool has_ended = false;
    while (!has_ended && pl_cursor_left(&program->opcodes) && !sequence->is_out_of_memory) {
        sequence->is_out_of_memory = !pl_vector_push(&sequence->marks, mark);
        has_ended = run_stretch(program, &mark, sequence->marks.count == 1, sequence);
        pl_cursor_seek(&program->opcodes, mark.offset);
    }
    if (sequence->rows.count) {
        sequence->range = (struct pl_range){sequence->rows.items[0].range.start,
                                            pl_vector_last(&sequence->rows)->range.end};
        sequence->first_line = sequence->rows.items[0].line;
    }
    return has_ended && !sequence->is_out_of_memory;
}

void pl_line_sequence_deinit(struct pl_line_sequence *sequence)
{
    pl_vector_deinit(&sequence->rows);
    pl_vector_deinit(&sequence->marks);
}
