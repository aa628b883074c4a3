/* Capstone 5 or 4, loaded only when it is needed: linked in, its tables would slow every start of
 * the command. For child processes only. */
#ifndef PL_CODE_CAPSTONE_H
#define PL_CODE_CAPSTONE_H

#include "base/error.h"
#include "code/machine_code.h"

struct pl_capstone;

/* Takes the file that PATHLINE_CAPSTONE names, else one beside the executable or in its ../lib,
 * else the system's. */
struct pl_error *pl_capstone_open(struct pl_capstone **capstone);
/* Accepts null. */
void pl_capstone_close(struct pl_capstone *capstone);

int pl_capstone_version(const struct pl_capstone *capstone);

/* Valid until the next call. */
struct pl_instruction_text {
    const char *mnemonic;
    const char *operands;
};

/* Returns false unless `bytes` are one instruction that this Capstone knows. Give Thumb
 * instructions in their order, because an IT block changes how they read. */
bool pl_capstone_print(struct pl_capstone *capstone, enum pl_arch arch, enum pl_span_kind kind,
                       uint64_t elf_vaddr, struct pl_bytes bytes, struct pl_instruction_text *text);

#endif
