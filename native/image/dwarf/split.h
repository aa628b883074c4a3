/* Split DWARF: the entries of a unit lie in a .dwo file, or in a .dwp package of many. */
#ifndef PL_IMAGE_DWARF_SPLIT_H
#define PL_IMAGE_DWARF_SPLIT_H

#include "image/dwarf/unit.h"
#include "image/elf_file.h"

/* The name of a section in an ordinary file. */
const char *pl_dwarf_section_name(enum pl_dwarf_section section);

/* Decompresses what is needed. After that, threads may share `elf` for pl_split_find. */
void pl_split_prepare(struct pl_elf *elf);

/* Sets `file` to the sections of the unit that belongs to `skeleton`, and `offset` to where it is.
 * Leaves the file without sections if `elf` lacks that unit. */
struct pl_error *pl_split_find(struct pl_elf *elf, struct pl_dwarf_unit *skeleton,
                               struct pl_dwarf_file *file, uint64_t *offset);

#endif
