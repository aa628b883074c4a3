/* Text as people type and save it. */
#ifndef PL_BASE_TYPED_H
#define PL_BASE_TYPED_H

#include "base/buffer.h"

/* To UTF-8 with LF, from that, UTF-16 or Latin-1, with any line endings. */
void pl_typed_normalize(struct pl_bytes file, struct pl_buffer *text);

/* These two change the text in place. A comment starts with a # that starts a word. */
char *pl_trim(char *text);
void pl_cut_comment(char *text);

/* Reads digits up to UINT32_MAX, and moves past them. strtoul would take signs and spaces. */
bool pl_take_digits(const char **text, uint64_t *value);
/* Seconds, with up to nine decimals, or MINUTES:SECONDS. The same in every locale. */
bool pl_parse_seconds(const char *text, uint64_t *nanoseconds);

#endif
