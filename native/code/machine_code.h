/* The machine code of one symbol. */
#ifndef PL_CODE_MACHINE_CODE_H
#define PL_CODE_MACHINE_CODE_H

#include "base/arch.h"
#include "base/compiler.h"

/* The numbers are stored in reports. */
enum pl_span_kind {
    PL_SPAN_CODE = 0, /* in the architecture's main instruction set */
    PL_SPAN_THUMB = 1,
    PL_SPAN_DATA = 2,
};

/* It lasts until the next one starts. */
struct pl_span {
    uint32_t offset;
    uint32_t kind; /* enum pl_span_kind */
};

struct pl_machine_code {
    enum pl_arch arch;
    uint64_t elf_vaddr;
    struct pl_bytes bytes;       /* fewer than 4 GiB */
    const struct pl_span *spans; /* in order, the first at offset 0, none past the end */
    size_t span_count;
    bool is_unrelocated; /* as in a kernel module: calls do not yet lead anywhere */
};

static inline uint32_t pl_span_end(const struct pl_machine_code *code, size_t span)
{
    return span + 1 < code->span_count ? code->spans[span + 1].offset : (uint32_t)code->bytes.size;
}

#endif
