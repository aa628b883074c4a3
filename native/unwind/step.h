/* One step from a frame to its caller's. */
#ifndef PL_UNWIND_STEP_H
#define PL_UNWIND_STEP_H

#include "report/model.h"
#include "unwind/rule.h"

/* Makes `registers` the caller's, with the return address as the pc. If it cannot, says why and
 * leaves them alone. `keeps_record` lets the frame pointer stand in for a lost stack pointer. */
enum pl_truncation pl_step(const struct pl_rule *rule, bool keeps_record,
                           const struct pl_machine *machine, const struct pl_stack_copy *stack,
                           struct pl_registers *registers);

#endif
