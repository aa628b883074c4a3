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

/* A place in a sequence from which the program can be taken up. */
struct pl_line_mark {
    uint64_t address; /* of the first row from there; 0 at the start of the sequence */
    uint64_t offset;  /* of the next opcode */
    uint32_t file;    /* of the row that is open there */
    uint32_t line;
};

/* Zeroed, it is empty. */
struct pl_line_sequence {
    PL_VECTOR(struct pl_line_row) rows; /* they rise and touch, unless the program is damaged */
    struct pl_range range;
    uint32_t first_line;
    /* Each begins a stretch of about a hundred rows. The first is the sequence's own start. */
    PL_VECTOR(struct pl_line_mark) marks;
    bool is_irregular; /* it or an earlier one goes backwards or defines a file, so marks fail */
    bool is_out_of_memory;
};

void pl_line_sequence_deinit(struct pl_line_sequence *sequence);

/* Reads the next sequence. False at the end of the program. */
bool pl_line_program_next(struct pl_line_program *program, struct pl_line_sequence *sequence);
/* Appends the rows of one stretch. */
void pl_line_program_resume(struct pl_line_program *program, struct pl_line_mark mark,
                            bool is_first, struct pl_line_sequence *sequence);

#endif
