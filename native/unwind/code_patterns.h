/* What machine code itself tells about its frame, where no table does. */
#ifndef PL_UNWIND_CODE_PATTERNS_H
#define PL_UNWIND_CODE_PATTERNS_H

#include "image/image.h"
#include "unwind/rule.h"

/* Whether a call ends at `return_address`. Also true when the code is not at hand. */
bool pl_code_follows_call(const struct pl_image *image, uint64_t return_address, bool is_thumb);

/* These are false when the code at `address` is not of their kind. */

/* The code that a signal handler returns to. */
bool pl_signal_return_rule(const struct pl_image *image, const struct pl_machine *machine,
                           uint64_t address, struct pl_rule *rule);
bool pl_plt_rule(const struct pl_image *image, const struct pl_machine *machine, uint64_t address,
                 struct pl_rule *rule);
/* A function whose prologue sets up a frame pointer. Needs the image's symbols. */
bool pl_prologue_rule(const struct pl_image *image, const struct pl_machine *machine,
                      uint64_t address, bool is_caller, struct pl_rule *rule);

/* For when the vdso is not at hand to recognise the signal return in. */
struct pl_rule pl_a64_signal_frame_rule(void);
/* The rule for a frame whose frame pointer points at the caller's and at the return address. */
struct pl_rule pl_frame_record_rule(const struct pl_machine *machine);

#endif
