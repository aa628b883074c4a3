/* Asks an ELF file all that an analysis would. */
#ifndef PL_FUZZ_DEBUG_READING_H
#define PL_FUZZ_DEBUG_READING_H

#include "image/dwarf/resolve.h"
#include "support/harness.h"

/* Null if it is refused. */
struct pl_elf *open_elf(struct pl_bytes file);

/* Checks the answer's ids, and returns a hash of its names and lines. `split` may be null. */
uint64_t read_debug_information(struct pl_dwarf_input *dwarf, const char *split);

#endif
