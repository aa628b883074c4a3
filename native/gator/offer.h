/* The counters that a running gatord has, and the choice among them. */
#ifndef PL_GATOR_OFFER_H
#define PL_GATOR_OFFER_H

#include "gator/catalogue.h"
#include "gator/documents.h"

/* Zeroed, it is empty. */
struct pl_gator_offer {
    struct pl_arena arena;
    const struct pl_xml *counters;
    struct pl_gator_catalogue catalogue;
    struct pl_interner available; /* fixed counters and slots */
};

struct pl_error *pl_gator_offer_read(struct pl_gator_offer *offer, struct pl_bytes counters_xml,
                                     struct pl_bytes events_xml);
void pl_gator_offer_deinit(struct pl_gator_offer *offer);

/* Appends a counter chunk for each. */
struct pl_error *pl_gator_offer_list(struct pl_gator_offer *offer, struct pl_buffer *chunks);

/* Adds what "COUNTER[@EVERY]" names: gatord's name, a pattern, or the agent's name for it. */
struct pl_error *pl_gator_offer_choose(struct pl_gator_offer *offer, const char *event,
                                       struct pl_gator_configuration *configuration);

#endif
