/* Takes annotations from the profiled programs, and from no others. If it cannot, the capture goes
 * on without them, and says so. */
#ifndef PL_AGENT_ANNOTATIONS_SERVER_H
#define PL_AGENT_ANNOTATIONS_SERVER_H

#include "agent/drain.h"

struct pl_annotation_server;

/* After attaching to the running processes, and before a command starts. */
struct pl_error *pl_annotation_server_create(struct pl_drain *drain, bool is_system_wide,
                                             struct pl_annotation_server **result);
/* Accepts null. */
void pl_annotation_server_destroy(struct pl_annotation_server *server);

/* Readable when there is work; -1 for null. */
int pl_annotation_server_fd(const struct pl_annotation_server *server);
/* Does what is due, and lowers `*wake_ns` to when more will be. */
struct pl_error *pl_annotation_server_step(struct pl_annotation_server *server, uint64_t *wake_ns);
/* Takes the last that was sent, and warns of what is missing. */
struct pl_error *pl_annotation_server_finish(struct pl_annotation_server *server);

#endif
