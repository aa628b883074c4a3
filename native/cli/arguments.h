/* A parsed command line. Options are looked up by their long names. */
#ifndef PL_CLI_ARGUMENTS_H
#define PL_CLI_ARGUMENTS_H

#include <stdio.h>

#include "base/vector.h"
#include "cli/command.h"

struct pl_given_option {
    const char *name;
    PL_VECTOR(const char *) values; /* "" for each use of an option that takes none */
};

struct pl_arguments {
    const char *program; /* this executable, for starting tasks */
    PL_VECTOR(struct pl_given_option) options;
    const char *const *operands;
    uint32_t operand_count;
    enum pl_exit_status *status; /* for a command that succeeds; PL_EXIT_DONE unless it sets this */
};

/* `words[0]` is the command's name. Every command also takes --help. */
struct pl_error *pl_arguments_parse(const struct pl_command *command, int count, char **words,
                                    struct pl_arguments *arguments);
void pl_arguments_deinit(struct pl_arguments *arguments);
void pl_print_command_help(const struct pl_command *command, FILE *stream);

/* The last value given, or null. */
const char *pl_option_text(const struct pl_arguments *arguments, const char *name);
const char *const *pl_option_list(const struct pl_arguments *arguments, const char *name,
                                  uint32_t *count);

static inline bool pl_option_given(const struct pl_arguments *arguments, const char *name)
{
    return pl_option_text(arguments, name) != NULL;
}

/* These leave the result alone when the option was not given. `choices` ends with null. */
struct pl_error *pl_option_choice(const struct pl_arguments *arguments, const char *name,
                                  const char *const *choices, uint32_t *index);
/* Seconds, with up to nine decimals, or MINUTES:SECONDS. */
struct pl_error *pl_option_seconds(const struct pl_arguments *arguments, const char *name,
                                   uint64_t *nanoseconds);
struct pl_error *pl_option_number(const struct pl_arguments *arguments, const char *name,
                                  uint32_t least, uint32_t most, uint32_t *number);
struct pl_error *pl_option_percent(const struct pl_arguments *arguments, const char *name,
                                   double most, double *percent);
/* Every number given, by repeating the option or with commas. `*numbers` is allocated. */
struct pl_error *pl_option_numbers(const struct pl_arguments *arguments, const char *name,
                                   uint32_t **numbers, uint32_t *count);

#endif
