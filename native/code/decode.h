/* Decodes only what an instruction does to the flow of control and to the stack pointer. The
 * analysis runs this over every sampled function, where a full disassembler would be too slow. */
#ifndef PL_CODE_DECODE_H
#define PL_CODE_DECODE_H

#include "base/bits.h"
#include "base/cursor.h"
#include "base/vector.h"
#include "code/machine_code.h"

/* The numbers are sent between processes of one build only. */
enum pl_flow {
    PL_FLOW_PLAIN,
    PL_FLOW_JUMP,
    PL_FLOW_BRANCH, /* conditional */
    PL_FLOW_CALL,
    PL_FLOW_RETURN,
    PL_FLOW_DATA,
    PL_FLOW_UNKNOWN,
    PL_FLOW_COUNT,
};

enum pl_stack_effect {
    PL_STACK_UNTOUCHED,
    PL_STACK_GROWS,    /* by `growth` bytes, which may be negative */
    PL_STACK_VARIES,   /* by an amount known only at run time */
    PL_STACK_RESTORED, /* from the frame pointer */
};

struct pl_decoded {
    uint64_t elf_vaddr;
    uint64_t target;
    int32_t growth;
    uint8_t size;
    uint8_t flow;   /* enum pl_flow */
    uint8_t effect; /* enum pl_stack_effect */
    bool has_target;
    bool is_conditional; /* of a return, or another instruction that is not a branch */
};

struct pl_decoded_list {
    PL_VECTOR(struct pl_decoded) all;
};

/* Replaces the list's contents with all of `code`, data included, in order and without gaps.
 * Returns false when memory runs out. */
PL_MUST_CHECK bool pl_decode(const struct pl_machine_code *code, struct pl_decoded_list *list);

/* The index of the instruction at `elf_vaddr`, or PL_NONE. */
uint32_t pl_decoded_find(const struct pl_decoded_list *decoded, uint64_t elf_vaddr);

/* The rest is shared by the decoders of each instruction set. */

struct pl_decoder {
    struct pl_cursor cursor;
    struct pl_decoded *decoded; /* zeroed but for its address; the caller sets its size */
    bool is_64_bit;
    unsigned conditional_left; /* instructions in a Thumb IT block */
    /* The last constant that was put in a register, which is how large frames are allocated. */
    unsigned constant_register;
    uint64_t constant;
    uint64_t constant_vaddr;
};

void pl_decode_x86(struct pl_decoder *decoder);
void pl_decode_aarch64(struct pl_decoder *decoder);
void pl_decode_arm(struct pl_decoder *decoder);
void pl_decode_thumb(struct pl_decoder *decoder);

/* Bits `high` down to `low`, as the manuals write them. */
static inline uint32_t pl_field(uint32_t word, unsigned high, unsigned low)
{
    return pl_bits(word, low, high - low + 1);
}

/* The fixed bits of an encoding. */
struct pl_pattern {
    uint32_t mask;
    uint32_t bits;
};

static inline bool pl_fits(uint32_t word, struct pl_pattern pattern)
{
    return (word & pattern.mask) == pattern.bits;
}

static inline int64_t pl_signed(uint64_t value, unsigned bits)
{
    return (int64_t)pl_sign_extend(value, bits);
}

static inline void pl_decoded_lead(struct pl_decoded *decoded, enum pl_flow flow, int64_t distance)
{
    decoded->flow = (uint8_t)flow;
    decoded->has_target = true;
    decoded->target = decoded->elf_vaddr + (uint64_t)distance;
}

static inline void pl_decoded_grow(struct pl_decoded *decoded, int64_t growth)
{
    bool fits = growth >= INT32_MIN && growth <= INT32_MAX;
    decoded->effect = fits ? PL_STACK_GROWS : PL_STACK_VARIES;
    decoded->growth = fits ? (int32_t)growth : 0;
}

#endif
