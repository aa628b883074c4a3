/* Network addresses as users write them. */
#ifndef PL_WIRE_ADDRESS_H
#define PL_WIRE_ADDRESS_H

#include "base/error.h"

enum {
    PL_AGENT_PORT = 8080
};

/* What an agent prints before its first chunk, when it speaks on its standard streams. What a
 * login prints before that is passed over. */
#define PL_AGENT_READY "pathline-ready\n"

/* What a host says first over TCP, in case it is gatord that listens. An agent passes over it. */
#define PL_GATORD_GREETING "STREAMLINE\n"

struct pl_address {
    char host[256];
    uint16_t port;
    bool has_port;
};

/* "HOST", "HOST:PORT", "IPV6" or "[IPV6]:PORT". A host has no character that means anything to a
 * shell, and does not start with a dash. */
struct pl_error *pl_address_parse(const char *text, struct pl_address *address);

#endif
