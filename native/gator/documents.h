/* Writes the two documents that set gatord up. What one cannot hold goes into `notes`, a list of
 * sentences. */
#ifndef PL_GATOR_DOCUMENTS_H
#define PL_GATOR_DOCUMENTS_H

#include "base/interner.h"
#include "gator/xml.h"
#include "wire/payload.h"

struct pl_session_plan {
    const struct pl_settings *settings;
    uint32_t protocol; /* of the daemon that will read it */
    bool chose_dwarf;  /* rather than leave the call graph to the default */
    bool is_live;
    bool may_see_kernel; /* the daemon is known to run as root */
    const char *target;  /* may be null */
    const char *const *images;
    uint32_t image_count;
};

void pl_session_write(const struct pl_session_plan *plan, struct pl_buffer *document,
                      struct pl_buffer *notes);

/* A configuration while counters are added. Zeroed, it is empty. */
struct pl_gator_configuration {
    struct pl_buffer elements;
    struct pl_interner chosen;
    struct pl_interner slots; /* those that are taken */
    bool has_sampling;
    bool has_spe_interval; /* which only gatord's own command line can set */
};

void pl_gator_configuration_deinit(struct pl_gator_configuration *configuration);

/* Splits "COUNTER[@EVERY]". `*every` becomes 0 if the counter is only counted. */
struct pl_error *pl_gator_parse_event(const char *text, struct pl_arena *arena, const char **name,
                                      uint64_t *every);
/* `name` is a fixed counter, or "SLOTS:EVENT", which takes the next free slot among `available`;
 * null has any number of them. `fixed_event` is the event of a fixed counter, or "". */
struct pl_error *pl_gator_configuration_add(struct pl_gator_configuration *configuration,
                                            const char *name, const char *fixed_event,
                                            uint64_t every, const struct pl_interner *available);
/* `event` is "spe[/TERM,...][@INTERVAL]", and `id` the target's name for its SPE. */
struct pl_error *pl_gator_configuration_add_spe(struct pl_gator_configuration *configuration,
                                                const char *id, const char *event);
struct pl_error *pl_gator_configuration_write(struct pl_gator_configuration *configuration,
                                              struct pl_buffer *document);

#endif
