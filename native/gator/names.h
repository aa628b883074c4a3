/* The counters that gatord and Pathline's agent both have, under their different names. */
#ifndef PL_GATOR_NAMES_H
#define PL_GATOR_NAMES_H

#include "base/memory.h"

/* gatord's name for one of the agent's, or null. A leading "*" stands for each cluster. */
const char *pl_gator_name_of(const char *agent_name, struct pl_arena *arena);
/* The agent's name for one of gatord's, or null. */
const char *pl_agent_name_of(const char *gator_name, struct pl_arena *arena);

#endif
