/* Keeps decompressed debug sections, and what was found in them, under $XDG_CACHE_HOME/pathline,
 * since that is most of the time that a large program's analysis takes. Any failure only means a
 * miss. */
#ifndef PL_IMAGE_CACHE_H
#define PL_IMAGE_CACHE_H

#include "image/elf_file.h"

/* Gives a compressed section its contents from the cache, if they are there and whole. */
bool pl_cache_load(const struct pl_elf *elf, struct pl_elf_section *section);
/* Stores a section's contents if they took long enough to make, then trims the cache to its size.
 */
void pl_cache_store(const struct pl_elf *elf, const struct pl_elf_section *section);

/* The same for something of `kind` that is derived from a section. It is empty if it is not there;
 * otherwise it lies in `*mapping`, which the caller unmaps. */
struct pl_bytes pl_cache_load_derived(const struct pl_elf *elf,
                                      const struct pl_elf_section *section, const char *kind,
                                      struct pl_bytes *mapping);
/* Takes the contents in two parts, so that adding to an entry needs no copy of it. */
void pl_cache_store_derived(const struct pl_elf *elf, const struct pl_elf_section *section,
                            const char *kind, struct pl_bytes start, struct pl_bytes rest);

/* The same for anything else. The name tells what it was made from, and may be null. */
struct pl_bytes pl_cache_load_named(const char *name, struct pl_bytes *mapping);
void pl_cache_store_named(const char *name, struct pl_bytes contents);

#endif
