/* What an Arm or Thumb instruction does to the stack and to the flow of control. */
#ifndef PL_UNWIND_ARM_DECODE_H
#define PL_UNWIND_ARM_DECODE_H

#include "unwind/machine.h"

enum pl_arm_effect {
    PL_ARM_PLAIN,  /* at most overwrites `registers` */
    PL_ARM_ADD,    /* `target` = `source` + `amount` */
    PL_ARM_PUSH,   /* sp goes down by `amount`, and `registers` are stored from there up */
    PL_ARM_POP,    /* `registers` are loaded from sp + `offset` up, and sp goes up by `amount` */
    PL_ARM_STORE,  /* `registers` are stored from sp + `offset` up */
    PL_ARM_BRANCH, /* by `amount` from the instruction */
    PL_ARM_CALL,
    PL_ARM_JUMP,     /* to the address in `source`: a return or a tail call */
    PL_ARM_IF_THEN,  /* the next `amount` instructions are conditional */
    PL_ARM_DEAD_END, /* it cannot be followed: a trap, or a computed jump */
};

struct pl_arm_instruction {
    enum pl_arm_effect effect;
    uint8_t size;
    uint8_t target;
    uint8_t source;
    bool is_conditional;
    uint32_t registers;
    int32_t amount;
    int32_t offset;
};

struct pl_arm_instruction pl_arm_decode(struct pl_bytes code);
struct pl_arm_instruction pl_thumb_decode(struct pl_bytes code);

#endif
