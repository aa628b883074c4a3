/* gatord's discovery over UDP. */
#ifndef PL_TARGET_DISCOVERY_H
#define PL_TARGET_DISCOVERY_H

#include "base/vector.h"
#include "pathline/streamline.h"

enum {
    PL_DISCOVERED_NAME_SIZE = 40
};

struct pl_discovered {
    uint64_t place; /* the IPv4 address, then 16 bits of TCP port */
    uint32_t protocol;
    char name[PL_DISCOVERED_NAME_SIZE + 1];
};

struct pl_discoveries {
    PL_VECTOR(struct pl_discovered) list; /* by place */
};

struct pl_error *pl_discover_daemons(const struct pl_discovery_options *options,
                                     struct pl_cancel *cancel, struct pl_discoveries *found);

#endif
