/* What all fuzz targets share. */
#ifndef PL_FUZZ_HARNESS_H
#define PL_FUZZ_HARNESS_H

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/error.h"

/* Each target defines this. */
void fuzz(struct pl_bytes input);

_Noreturn void fail_at(const char *what, const char *file, int line);
#define REQUIRE(condition) ((condition) ? (void)0 : fail_at(#condition, __FILE__, __LINE__))

/* For calls that no input may make fail. */
void require_ok(struct pl_error *error);
/* For calls that may refuse the input, but only with a message. Returns whether it was accepted. */
bool accepted(struct pl_error *error);

/* These read every byte, so that the sanitizer sees a stray pointer, and return a hash. */
uint64_t digest(struct pl_bytes bytes);
uint64_t digest_text(const char *text);

/* An input holds several files or messages with this between them. */
#define PART_SEPARATOR "\n--8<--\n"
struct pl_bytes next_part(struct pl_cursor *input);

/* Allocated to its exact size, so that the sanitizer sees a read beyond it. */
uint8_t *copy_of(struct pl_bytes bytes);
char *text_of(struct pl_bytes bytes);

/* A path in a folder that is removed as the process ends. It stays valid until then. */
const char *scratch_path(const char *name);
/* Writes the file, making its folder, and returns its path. */
const char *scratch_file(const char *name, struct pl_bytes contents);

#endif
