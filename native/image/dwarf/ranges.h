/* Walks the address ranges of a DWARF entry. */
#ifndef PL_IMAGE_DWARF_RANGES_H
#define PL_IMAGE_DWARF_RANGES_H

#include "image/dwarf/unit.h"

struct pl_range {
    uint64_t start;
    uint64_t end;
};

struct pl_dwarf_ranges {
    const struct pl_dwarf_unit *unit;
    struct pl_cursor list;
    uint64_t base;
    struct pl_range only; /* of an entry without a list */
};

struct pl_dwarf_ranges pl_dwarf_ranges_of(const struct pl_dwarf_unit *unit,
                                          const struct pl_dwarf_entry *entry);
/* Passes over empty ranges. */
bool pl_dwarf_next_range(struct pl_dwarf_ranges *ranges, struct pl_range *range);

#endif
