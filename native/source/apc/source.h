/* Reads Streamline's .apc captures. */
#ifndef PL_SOURCE_APC_SOURCE_H
#define PL_SOURCE_APC_SOURCE_H

#include "source/source.h"

struct pl_error *pl_apc_source_open(const char *path, bool follows, struct pl_source **source);
/* The error for one of Streamline's analyses, or for an .apc without frames; otherwise null. */
struct pl_error *pl_apc_explain_lookalike(const char *path);

#endif
