/* A subcommand of `pathline`. Each is commands/NAME.c, which defines pl_command_NAME. */
#ifndef PL_CLI_COMMAND_H
#define PL_CLI_COMMAND_H

#include "base/error.h"
#include "task/worker.h"

enum pl_exit_status {
    PL_EXIT_DONE = 0,
    PL_EXIT_FAILED = 1,
    PL_EXIT_USAGE = 2,
    PL_EXIT_REGRESSION = 3,
};

struct pl_option {
    const char *name; /* without its dashes; null ends a list */
    char letter;      /* its short form, or 0 */
    /* What help calls its value, or null if it takes none. "NAME..." takes the next words too. */
    const char *value;
    const char *help;
};

struct pl_arguments;

struct pl_command {
    const char *name;
    const char *summary;
    const char *usage;                      /* what follows the name */
    const struct pl_option *const *options; /* lists of options, then null */
    /* Whether the first operand ends the options, because it starts a command of the user's. */
    bool takes_command;
    /* PL_ERROR_ARGUMENT means wrong usage. */
    struct pl_error *(*run)(const struct pl_arguments *arguments);
    /* Serves the task of this name in a child process. Optional. */
    pl_worker_function *serve;
};

#endif
