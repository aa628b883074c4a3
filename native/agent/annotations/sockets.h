/* The abstract Unix sockets that annotations come through. Streamline's two have one name each on a
 * machine, so agents that run at the same time share them, and pass connections to each other. */
#ifndef PL_AGENT_ANNOTATIONS_SOCKETS_H
#define PL_AGENT_ANNOTATIONS_SOCKETS_H

#include "base/compiler.h"

#define PATHLINE_DISABLE /* only the layout is wanted */
#include "pathline_annotate.h"

/* What a descriptor is for. A letter's value is its byte on an agent's own socket. */
enum pl_socket_role {
    PL_SOCKET_UNUSED,
    PL_SOCKET_OWN_LISTENER,
    PL_SOCKET_MAIL,   /* a connection to that, which brings one letter */
    PL_SOCKET_PARENT, /* a process that waits for captures */
    PL_SOCKET_ECHO,   /* an empty letter to another agent, which closes it once it has caught up */
    PL_SOCKET_HELLO = 'H', /* a letter without a descriptor, from an agent that starts */
    PL_SOCKET_PARENT_LISTENER = 'P',
    PL_SOCKET_STREAM_LISTENER = 'L',
    PL_SOCKET_STREAM = 'S', /* a thread's annotations */
    PL_SOCKET_RING = PATHLINE_OFFER_,
};

struct pl_peer {
    uint32_t pid; /* 0 when unknown */
    uint32_t uid;
};

struct pl_peer pl_socket_peer(int fd);

/* These give a descriptor that never blocks, or -1 with errno set. */
int pl_socket_listen_as_agent(uint32_t *slot);
int pl_socket_listen_as_streamline(enum pl_socket_role role);
int pl_socket_connect_to_agent(uint32_t slot);
bool pl_socket_is_streamline_listener(int fd, enum pl_socket_role role);

struct pl_letter {
    enum pl_socket_role role;
    int fd; /* or -1 */
};

/* Sends it to the other agents that run as root or as `uid`. Returns how many there are in all. */
unsigned pl_letter_send(struct pl_letter letter, uint32_t own_slot, uint32_t uid);
/* False if it has yet to come. Its role is PL_SOCKET_UNUSED if none will. */
bool pl_letter_receive(int mail_fd, struct pl_letter *letter);

/* Makes this agent the one that reads a stream or a ring, until it closes that or dies. */
bool pl_claim(int fd);

#endif
