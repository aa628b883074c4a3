/* A rule for 32-bit Arm code, read from the code itself by following it to a return. It is exact
 * in prologues and epilogues, where .ARM.exidx is not, and needs no tables at all. */
#ifndef PL_UNWIND_ARM_TRACE_H
#define PL_UNWIND_ARM_TRACE_H

#include "image/image.h"
#include "unwind/rule.h"

struct pl_arm_start {
    uint64_t address; /* of the next instruction to run */
    bool is_thumb;
    bool is_after_call; /* so the link register holds nothing of use */
};

/* False unless a return is reached, and all that are reached agree. Needs the image's symbols. */
bool pl_arm_trace_rule(const struct pl_image *image, struct pl_arm_start start,
                       struct pl_rule *rule);

#endif
