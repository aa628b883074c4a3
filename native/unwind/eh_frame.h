/* A short cut through .eh_frame, for the plain rows that nearly all code has. libdw takes five
 * times as long over each, and starts again from the function's entry for the next. Whatever is
 * declined here is left to libdw. Nothing is kept between look-ups, so threads may share a table.
 */
#ifndef PL_UNWIND_EH_FRAME_H
#define PL_UNWIND_EH_FRAME_H

#include "image/elf_file.h"
#include "unwind/rule.h"

/* Zeroed, it declines everything. */
struct pl_eh_frame {
    const struct pl_machine *machine;
    struct pl_bytes entries;
    uint64_t entries_vaddr;
    struct pl_bytes index; /* pairs of a function's start and its entry, from `index_vaddr` */
    uint64_t index_vaddr;
};

struct pl_eh_frame pl_eh_frame_of(const struct pl_elf *elf);

struct pl_eh_row {
    uint64_t cfa_register;
    int64_t cfa_offset;
    uint64_t saved; /* a bit for each register that has an offset */
    int32_t offsets[PL_REGISTER_COUNT];
};

enum {
    PL_EH_MOST_REMEMBERED = 4
};

/* A place in the rows of one function. */
struct pl_eh_walk {
    struct pl_eh_row row;
    uint64_t row_end;
    uint64_t function_end;

    const struct pl_machine *machine;
    struct pl_cursor program;
    uint64_t code_factor;
    int64_t data_factor;
    struct pl_eh_row initial;
    struct pl_eh_row remembered[PL_EH_MOST_REMEMBERED];
    size_t remembered_count;
};

/* These return false to decline. The first goes to the row that holds `address`. */
bool pl_eh_walk_begin(const struct pl_eh_frame *table, uint64_t address, struct pl_eh_walk *walk);
/* Goes on to the row at `row_end`, which lies before `function_end`. */
bool pl_eh_walk_next(struct pl_eh_walk *walk);
bool pl_eh_walk_rule(const struct pl_eh_walk *walk, struct pl_rule *rule);

#endif
