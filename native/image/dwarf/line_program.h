/* Decodes a unit's line program as a stream, so that no table of its rows is ever built. */
#ifndef PL_IMAGE_DWARF_LINE_PROGRAM_H
#define PL_IMAGE_DWARF_LINE_PROGRAM_H

#include "image/dwarf/ranges.h"

struct pl_line_file {
    const char *name;
    uint64_t folder;
};

/* Zeroed, or after damage, it has no files and no rows. */
struct pl_line_program {
    const char *unit_folder;
    PL_VECTOR(const char *) folders;
    PL_VECTOR(struct pl_line_file) files; /* by the numbers that rows and entries use */
    struct pl_cursor opcodes;
    struct pl_bytes operand_counts;
    uint8_t instruction_size;
    int line_base;
    uint8_t line_range;
    uint8_t first_special;
    uint32_t range_reciprocal; /* divides an opcode by `line_range`, in 16-bit fixed point */
};

struct pl_error *pl_line_program_init(struct pl_line_program *program,
                                      const struct pl_dwarf_unit *unit);
void pl_line_program_deinit(struct pl_line_program *program);

/* Allocates the file's whole path; sets it to null if there is no such file. */
struct pl_error *pl_line_program_path(const struct pl_line_program *program, uint64_t file,
                                      char **path);

struct pl_line_row {
    struct pl_range range; /* never empty */
    uint32_t file;
    uint32_t line;
};

/* Reads the next sequence, whose rows rise and touch. False at the end of the program. */
struct pl_line_sequence {
    PL_VECTOR(struct pl_line_row) rows;
    bool is_out_of_memory;
};

bool pl_line_program_next(struct pl_line_program *program, struct pl_line_sequence *sequence);

#endif
