/* Saves a live session as a standard .apc. The frames are locked while they are written. */
#ifndef PL_GATOR_APC_WRITER_H
#define PL_GATOR_APC_WRITER_H

#include "wire/payload.h"

struct pl_apc_writer {
    const char *path; /* null until the folder is there */
    int fd;
    uint64_t size;
    struct pl_buffer warnings; /* as XML */
};

/* Creates the folder, which must not exist, and keeps `path`. Deinit even after a failure; that
 * also accepts a zeroed writer. */
struct pl_error *pl_apc_writer_init(struct pl_apc_writer *writer, const char *path);
void pl_apc_writer_deinit(struct pl_apc_writer *writer);

struct pl_error *pl_apc_writer_store(const struct pl_apc_writer *writer, const char *name,
                                     struct pl_bytes document);
/* `frame` starts with its 32-bit length. */
struct pl_error *pl_apc_writer_append(struct pl_apc_writer *writer, struct pl_bytes frame);
/* For the next note. */
void pl_apc_writer_warn(struct pl_apc_writer *writer, const char *text, const char *remedy);
/* Writes Pathline's note. Until one says otherwise, the capture is incomplete. */
struct pl_error *pl_apc_writer_note(struct pl_apc_writer *writer, const struct pl_status *status,
                                    bool is_complete);

#endif
