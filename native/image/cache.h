/* Keeps decompressed debug sections under $XDG_CACHE_HOME/pathline, since decompressing them is
 * most of the time that a large program's analysis takes. Any failure only means a miss. */
#ifndef PL_IMAGE_CACHE_H
#define PL_IMAGE_CACHE_H

#include "image/elf_file.h"

/* Gives a compressed section its contents from the cache, if they are there and whole. */
bool pl_cache_load(const struct pl_elf *elf, struct pl_elf_section *section);
/* Stores a section's contents if they took long enough to make, then trims the cache to its size.
 */
void pl_cache_store(const struct pl_elf *elf, const struct pl_elf_section *section);

#endif
