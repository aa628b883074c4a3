/* Ties the source files that a report names to the files on this machine. */
#ifndef PL_QUERY_SOURCE_FILES_H
#define PL_QUERY_SOURCE_FILES_H

#include "query/request.h"

/* Sets `found` to where the report's file is now, or to null. It lasts as long as the request. */
struct pl_error *pl_source_locate(struct pl_request *request, uint32_t file, const char **found);

/* Sets `file` to the report's file that `path` stands for, or to PL_NONE. */
struct pl_error *pl_source_identify(struct pl_request *request, const char *path, uint32_t *file);

bool pl_source_is_kept(const struct pl_request *request, uint32_t file);
/* Appends a source file on this machine. */
struct pl_error *pl_source_load(const char *path, struct pl_buffer *text);
/* Appends the file's text: the report's copy, or else the file that is found. */
struct pl_error *pl_source_text(struct pl_request *request, uint32_t file, struct pl_buffer *text);
/* The same as UTF-8 with LF. What is not UTF-8 is taken for Latin-1, and as for compilers a CR on
 * its own ends a line. */
struct pl_error *pl_source_lines(struct pl_request *request, uint32_t file, struct pl_buffer *text);

#endif
