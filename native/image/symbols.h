/* The functions of one image, by address. */
#ifndef PL_IMAGE_SYMBOLS_H
#define PL_IMAGE_SYMBOLS_H

#include "base/memory.h"
#include "image/elf_file.h"

enum pl_symbol_flag {
    PL_SYMBOL_THUMB = 1,
    PL_SYMBOL_GLOBAL = 2,
    PL_SYMBOL_WEAK = 4,
    PL_SYMBOL_UNSIZED = 8, /* it reaches to the next symbol, and `size` is only a limit */
    PL_SYMBOL_LABEL = 16,  /* not declared as a function */
};

struct pl_symbol {
    uint64_t address;
    uint64_t size;
    const char *name;        /* as the linker knows it */
    const char *plainest;    /* its least decorated alias, such as "free" for "__libc_free" */
    const char *shared_with; /* an unrelated function that has the same code, or null */
    uint32_t flags;
};

/* What an Arm mapping symbol says of the bytes from its address on. */
enum pl_code_kind {
    PL_CODE_ARM = 'a',
    PL_CODE_THUMB = 't',
    PL_CODE_A64 = 'x',
    PL_CODE_DATA = 'd',
};

struct pl_code_span {
    uint64_t address;
    enum pl_code_kind kind;
};

/* Zeroed, it is empty. Add to it, then finish it, which sorts both vectors. */
struct pl_symbols {
    PL_VECTOR(struct pl_symbol) functions;
    PL_VECTOR(struct pl_code_span) spans;
    struct pl_arena names;
};

void pl_symbols_deinit(struct pl_symbols *symbols);

/* Adds the functions in .symtab or else .dynsym. The names stay in `elf`, which may be null. */
struct pl_error *pl_symbols_add_elf(struct pl_symbols *symbols, const struct pl_elf *elf);
/* Keeps one name for each address, the one that perf would, and settles the sizes. */
void pl_symbols_finish(struct pl_symbols *symbols);

/* Null when the address is in no function. */
const struct pl_symbol *pl_symbols_find(const struct pl_symbols *symbols, uint64_t address);

#endif
