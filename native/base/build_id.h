/* The GNU build-id, which tells one build of a file from every other. */
#ifndef PL_BASE_BUILD_ID_H
#define PL_BASE_BUILD_ID_H

#include "base/compiler.h"

enum {
    PL_BUILD_ID_MAX = 32,
    PL_BUILD_ID_TEXT_SIZE = 2 * PL_BUILD_ID_MAX + 1,
};

struct pl_build_id {
    uint8_t size; /* 0 when there is none */
    uint8_t bytes[PL_BUILD_ID_MAX];
};

struct pl_build_id pl_build_id_from_bytes(struct pl_bytes bytes);
/* Finds it among ELF notes: a PT_NOTE segment, or /sys/kernel/notes. */
struct pl_build_id pl_build_id_from_notes(struct pl_bytes notes);
/* Whether both exist and agree. perf pads or cuts ids to 20 bytes, which this allows for. */
bool pl_build_id_matches(const struct pl_build_id *left, const struct pl_build_id *right);
/* Returns `text`. */
const char *pl_build_id_format(const struct pl_build_id *id, char text[PL_BUILD_ID_TEXT_SIZE]);

#endif
