/* Writes a file under another name first, so that a failure leaves the one that was there. */
#ifndef PL_BASE_REPLACEMENT_H
#define PL_BASE_REPLACEMENT_H

#include "base/error.h"

struct pl_replacement {
    int fd;
    char *path;
    char *draft;      /* null for what is no plain file, such as a pipe, and is written directly */
    bool is_nameless; /* the draft does not have that name yet */
};

/* Deinitialise it even if this fails. */
struct pl_error *pl_replacement_init(struct pl_replacement *replacement, const char *path);
/* Removes the draft, unless it has been committed. */
void pl_replacement_deinit(struct pl_replacement *replacement);
#define PL_AUTO_REPLACEMENT PL_CLEANUP(pl_replacement_deinit)

struct pl_error *pl_replacement_commit(struct pl_replacement *replacement);

/* All of that at once, for a path that a user has named. */
struct pl_error *pl_replacement_store(const char *path, struct pl_bytes contents);

/* For a command without --force: fails if writing to `path` would destroy anything. */
struct pl_error *pl_replacement_check(const char *path);

#endif
