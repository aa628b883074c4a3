/* The option --config, which takes the other options from a named configuration. */
#ifndef PL_CLI_CONFIGURED_H
#define PL_CLI_CONFIGURED_H

#include "capture/configuration.h"
#include "cli/arguments.h"

#define PL_CONFIG_OPTION                                                                           \
    {                                                                                              \
        "config", 0, "FILE", "take the options that are not given from this file"                  \
    }

/* If --config was given, fills in the options that were not. They point into `*configuration`. */
struct pl_error *pl_arguments_configure(const struct pl_command *command,
                                        struct pl_arguments *arguments,
                                        struct pl_configuration **configuration);

#endif
