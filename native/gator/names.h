/* The counters that gatord and Pathline's agent both have, under their different names. */
#ifndef PL_GATOR_NAMES_H
#define PL_GATOR_NAMES_H

#include "base/memory.h"

/* gatord's name for one of the agent's, or null. `cluster` starts those that are of cores. */
const char *pl_gator_name_of(const char *agent_name, const char *cluster, struct pl_arena *arena);
/* The agent's name for one of gatord's, or null. */
const char *pl_agent_name_of(const char *gator_name, struct pl_arena *arena);
/* The same, only for the events that every kind of core has. */
const char *pl_core_event_name_of(const char *gator_name);

#endif
