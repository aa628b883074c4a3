/* Line programs and the rest of the DWARF reader, with symbols, stubs and compressed sections.
 * Input: an ELF file; then its .dwo, its .dwp and its supplement from dwz, each of them optional.
 */
#include "support/debug_reading.h"

void fuzz(struct pl_bytes input)
{
    struct pl_cursor cursor = pl_cursor_of(input);
    PL_AUTO_ELF struct pl_elf *elf = open_elf(next_part(&cursor));
    struct pl_bytes split = next_part(&cursor);
    PL_AUTO_ELF struct pl_elf *package = open_elf(next_part(&cursor));
    PL_AUTO_ELF struct pl_elf *supplement = open_elf(next_part(&cursor));
    struct pl_dwarf_input dwarf = {.elf = elf, .package = package, .supplement = supplement};
    if (elf)
        read_debug_information(&dwarf, split.size ? scratch_file("split.dwo", split) : NULL);
}
