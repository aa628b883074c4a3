/* Names for the code that has none in a symbol table: PLT stubs, and the insides of the vdso. */
#ifndef PL_IMAGE_STUBS_H
#define PL_IMAGE_STUBS_H

#include "image/symbols.h"

/* Null when the address is in none of the sections that hold PLT stubs. */
const struct pl_elf_section *pl_plt_section_at(const struct pl_elf *elf, uint64_t elf_vaddr);

/* These take finished symbols, and leave them finished. */

/* Adds "NAME@plt" for each stub. It reads the stubs, because linkers order them differently. */
struct pl_error *pl_symbols_add_plt(struct pl_symbols *symbols, const struct pl_elf *elf);
/* An exported function of the vdso is often one jump to nameless code, which this names after it.
 */
struct pl_error *pl_symbols_add_jump_targets(struct pl_symbols *symbols, const struct pl_elf *elf);

#endif
