/* The counters that an events.xml describes. One that goes into any slot of a PMU is named after
 * the slots and its event: "ARMv8_Cortex_A53_cnt:0x8". */
#ifndef PL_GATOR_CATALOGUE_H
#define PL_GATOR_CATALOGUE_H

#include "base/interner.h"
#include "gator/xml.h"

struct pl_gator_counter {
    const char *name;
    const char *set; /* the name of its slots, without their number; null for a fixed counter */
    const struct pl_xml *event;
    const struct pl_xml *option; /* may be null */
};

/* Zeroed, it is empty. */
struct pl_gator_catalogue {
    PL_VECTOR(struct pl_gator_counter) counters;
    struct pl_interner names; /* in the same order */
};

/* Points into `events`, which may be null. */
struct pl_error *pl_gator_catalogue_fill(struct pl_gator_catalogue *catalogue,
                                         const struct pl_xml *events);
void pl_gator_catalogue_deinit(struct pl_gator_catalogue *catalogue);

/* Null if it is not described. */
const struct pl_gator_counter *pl_gator_catalogue_find(const struct pl_gator_catalogue *catalogue,
                                                       const char *name);
/* Null when memory runs out. */
const char *pl_gator_counter_title(const struct pl_gator_counter *counter, struct pl_arena *arena);
/* As the agent writes units. */
const char *pl_gator_counter_unit(const struct pl_gator_counter *counter);
/* An attribute of the event, or else of its category. */
bool pl_gator_counter_flag(const struct pl_gator_counter *counter, const char *attribute);

/* The length of "NAME_cnt" in "NAME_cnt3"; 0 if `name` is no slot. */
size_t pl_gator_set_length(const char *name);
/* The name for a counter and the `event` attribute of `element`; null when memory runs out. */
const char *pl_gator_counter_name(const char *counter, const struct pl_xml *element,
                                  struct pl_arena *arena);

#endif
