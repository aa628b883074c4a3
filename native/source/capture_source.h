/* Reads a .plc. pl_is_capture comes with the folder's other functions. */
#ifndef PL_SOURCE_CAPTURE_SOURCE_H
#define PL_SOURCE_CAPTURE_SOURCE_H

#include "source/source.h"
#include "wire/store.h"

/* The recording is fully described when this returns, but for damage among its records. */
struct pl_error *pl_capture_source_open(const char *path, struct pl_source **source);
/* Reads on for as long as the capture is being recorded. */
struct pl_error *pl_capture_source_follow(const char *path, struct pl_source **source);

#endif
