/* The kernel's own list of its symbols and those of its modules. */
#ifndef PL_IMAGE_KALLSYMS_H
#define PL_IMAGE_KALLSYMS_H

#include "image/symbols.h"

struct pl_kernel_symbol {
    uint64_t runtime_addr;
    const char *name;
    const char *module; /* "" in the kernel proper */
    bool is_code;
};

/* Zeroed, it is empty. It stays so if the kernel hid the addresses. */
struct pl_kallsyms {
    PL_VECTOR(struct pl_kernel_symbol) symbols; /* by address */
    char *text;
};

struct pl_error *pl_kallsyms_parse(struct pl_kallsyms *kallsyms, struct pl_bytes text);
void pl_kallsyms_deinit(struct pl_kallsyms *kallsyms);

/* 0 unless `module` has exactly one symbol of that name. */
uint64_t pl_kallsyms_address(const struct pl_kallsyms *kallsyms, const char *module,
                             const char *name);

/* For a list from another boot of the same kernel: moves the kernel's symbols by `distance`, and
 * drops the modules', which land somewhere else each time. */
void pl_kallsyms_move(struct pl_kallsyms *kallsyms, uint64_t distance);

/* Adds the functions of `module`, or all if it is null, at their addresses less `base`. */
struct pl_error *pl_kallsyms_add_to(const struct pl_kallsyms *kallsyms, const char *module,
                                    uint64_t base, struct pl_symbols *symbols);

#endif
