/* Where in a unit the entries of its functions lie. Finding them takes a walk of the whole unit,
 * so the cache keeps what each analysis has found. */
#ifndef PL_IMAGE_DWARF_DIRECTORY_H
#define PL_IMAGE_DWARF_DIRECTORY_H

#include "base/cursor.h"
#include "image/debug_info.h"
#include "image/elf_file.h"

struct pl_listed_function {
    struct pl_range bounds; /* of all its code */
    uint64_t offset;        /* of its entry */
};

void pl_listing_put(struct pl_buffer *listing, struct pl_listed_function function);
/* False at the end. */
bool pl_listing_next(struct pl_cursor *listing, struct pl_listed_function *function);

struct pl_listed_unit {
    uint64_t offset;
    struct pl_bytes listing;
};

/* Zeroed, it knows no unit. */
struct pl_directory {
    struct pl_bytes stored;
    PL_VECTOR(struct pl_listed_unit) units; /* by offset */
};

void pl_directory_deinit(struct pl_directory *directory);

/* Whether the file has so many entries that a directory pays. */
bool pl_directory_is_worthwhile(struct pl_bytes entries);
struct pl_error *pl_directory_load(struct pl_directory *directory, const struct pl_elf *elf);
/* Null for a unit that it does not know. */
const struct pl_bytes *pl_directory_find(const struct pl_directory *directory,
                                         uint64_t unit_offset);
/* Stores it again, if the answer's parts have listed more units. Afterwards only deinit it. */
struct pl_error *pl_directory_extend(struct pl_directory *directory, const struct pl_elf *elf,
                                     const struct pl_debug_answer *answer);

#endif
