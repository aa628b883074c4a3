/* The agents that came with this Pathline. */
#ifndef PL_TARGET_AGENTS_H
#define PL_TARGET_AGENTS_H

#include "base/arch.h"
#include "base/error.h"

/* They lie beside the `pathline` executable, or in ../lib/pathline: pathline-agent for this
 * machine, and pathline-agent-ARCH for others. The path is allocated. */
struct pl_error *pl_find_agent(enum pl_arch arch, char **path);

#endif
