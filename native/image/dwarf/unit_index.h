/* Which unit of a file describes which code. */
#ifndef PL_IMAGE_DWARF_UNIT_INDEX_H
#define PL_IMAGE_DWARF_UNIT_INDEX_H

#include "image/debug_info.h"
#include "image/elf_file.h"

struct pl_unit_range {
    struct pl_range range;
    uint64_t unit_offset;
};

/* Zeroed, it is empty. It must not move, and points into the files' sections. */
struct pl_unit_index {
    struct pl_dwarf_file file;
    struct pl_dwarf_file supplement;
    /* Linkers move the entries of discarded code to 0 or just above it. */
    uint64_t lowest_code;
    PL_VECTOR(struct pl_unit_range) ranges; /* in the order of the file */
};

/* `supplement` may be null. */
struct pl_error *pl_unit_index_init(struct pl_unit_index *index, struct pl_elf *elf,
                                    struct pl_elf *supplement);
void pl_unit_index_deinit(struct pl_unit_index *index);

/* Gives the answer a part for each unit, with the addresses that it is the first to claim. */
struct pl_error *pl_unit_index_share_out(const struct pl_unit_index *index,
                                         const struct pl_debug_query *query,
                                         struct pl_debug_answer *answer);

/* Null if the file lacks it. */
struct pl_elf_section *pl_dwarf_section_in(const struct pl_elf *elf, size_t section);

#endif
