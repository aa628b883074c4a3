/* Fills in the part of an answer that one unit gives. */
#ifndef PL_IMAGE_DWARF_PART_BUILDER_H
#define PL_IMAGE_DWARF_PART_BUILDER_H

#include "image/debug_info.h"
#include "image/dwarf/line_program.h"

struct pl_child_list {
    PL_VECTOR(uint64_t) offsets;
};

struct pl_open_unit {
    struct pl_dwarf_unit unit;
    struct pl_open_unit *lines_owner; /* itself, or its skeleton */
    struct pl_line_program program;
    struct pl_map files_by_number;
    PL_VECTOR(struct pl_child_list) child_lists;
    struct pl_map child_lists_by_parent;
};

struct pl_part_builder {
    struct pl_debug_part *part;
    uint64_t lowest_code;
    /* What an earlier analysis listed of the unit, or null. */
    const struct pl_bytes *known_functions;
    const struct pl_bytes *known_lines;
    const struct pl_memo *known_names; /* by the offset of the mangled one in `strings` */
    struct pl_bytes strings;
    bool is_split;                          /* its sections go before the answer does */
    PL_VECTOR(struct pl_open_unit *) units; /* references can lead into any other */
    struct pl_map units_by_start;
    struct pl_map functions_by_entry;
};

void pl_part_builder_deinit(struct pl_part_builder *builder);

/* `skeleton` is null unless the unit is split. */
struct pl_error *pl_part_open_unit(struct pl_part_builder *builder,
                                   const struct pl_dwarf_file *file, uint64_t offset,
                                   struct pl_open_unit *skeleton, struct pl_open_unit **unit);

/* The part's id for a unit's file number, or PL_NONE. */
struct pl_error *pl_part_file(struct pl_part_builder *builder, struct pl_open_unit *unit,
                              uint64_t number, uint32_t *file);
/* The part's id for the function that an entry is the body, or an inlined copy, of. */
struct pl_error *pl_part_function(struct pl_part_builder *builder, struct pl_open_unit *unit,
                                  const struct pl_dwarf_entry *entry, uint32_t *function);

struct pl_error *pl_part_demangle(struct pl_part_builder *builder,
                                  struct pl_debug_function *function);

/* Puts before a function's name the scopes around its declaration, which is at `offset`. */
struct pl_error *pl_part_qualify(struct pl_part_builder *builder, struct pl_open_unit *open,
                                 uint64_t offset, struct pl_debug_function *function);

/* Gives each place its scope, in one walk of the unit's entries. */
struct pl_error *pl_part_find_scopes(struct pl_part_builder *builder, struct pl_open_unit *unit);
/* Gives each place its line, in one run of the unit's line program. */
struct pl_error *pl_part_find_lines(struct pl_part_builder *builder, struct pl_open_unit *unit,
                                    const struct pl_debug_query *query);

/* The first of the part's places at or after `address`. */
static inline size_t pl_part_first_place(const struct pl_debug_part *part, uint64_t address)
{
    return address ? pl_vector_count_up_to(&part->places, address - 1) : 0;
}

#endif
