/* Patterns for the names of spans: * is any text, # is a number or itself, and a backslash makes
 * either of those, or another backslash, stand only for itself. */
#ifndef PL_QUERY_ANNOTATIONS_PATTERN_H
#define PL_QUERY_ANNOTATIONS_PATTERN_H

#include "base/buffer.h"

bool pl_pattern_matches(const char *pattern, const char *text);
/* Appends a pattern for just this text, or with `any_number` for all that differ from it only in
 * numbers that stand by themselves, as in "frame 12" but not "h264". */
void pl_pattern_put(struct pl_buffer *pattern, const char *text, bool any_number);

#endif
