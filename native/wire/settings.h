/* What the command lines of host and agent share about a capture's settings. */
#ifndef PL_WIRE_SETTINGS_H
#define PL_WIRE_SETTINGS_H

#include "pathline/capture.h"
#include "wire/payload.h"

/* "none", "low", "normal", "high" or a number, as pl_capture_options has it. */
struct pl_error *pl_parse_rate(const char *text, uint32_t *rate_hz);
/* "streaming", "small", "normal", "large" or a number of MiB. */
struct pl_error *pl_parse_buffer(const char *text, uint64_t *buffer_bytes);
struct pl_error *pl_parse_call_graph(const char *text, uint32_t *call_graph);
struct pl_error *pl_parse_kept_images(const char *text, uint32_t *kept_images);
/* Fails if another scope than a command has been chosen before. */
struct pl_error *pl_scope_choose(struct pl_capture_options *options, enum pl_capture_scope scope);

struct pl_error *pl_counter_file_load(const char *path, struct pl_buffer *contents);
/* Fills in the defaults, reads the counter file, and appends the payload of a settings chunk. */
struct pl_error *pl_settings_encode(const struct pl_capture_options *options, bool is_local,
                                    struct pl_buffer *payload);
/* Whether a capture can be made with them. */
struct pl_error *pl_settings_check(const struct pl_settings *settings);
/* The first line of the token file at `path`; allocated. */
struct pl_error *pl_token_load(const char *path, char **token);

#endif
