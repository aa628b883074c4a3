/* The options that say how to reach a target. */
#ifndef PL_CLI_TARGET_H
#define PL_CLI_TARGET_H

#include "cli/arguments.h"
#include "pathline.h"

extern const struct pl_option pl_target_option_list[];

/* Starts `options` afresh with them. `*token` is allocated, for `options` to point to. */
struct pl_error *pl_target_options(const struct pl_arguments *arguments,
                                   struct pl_capture_options *options, char **token);

typedef struct pl_error *pl_target_question(const struct pl_capture_options *options,
                                            struct pl_cancel *cancel, struct pl_table **table);
/* Asks the target that the options name. */
struct pl_error *pl_target_ask(const struct pl_arguments *arguments, pl_target_question *question,
                               struct pl_table **table);

#endif
