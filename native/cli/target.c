/* Reads the options that record, counters and doctor share. */
#include "cli/target.h"

#include "cli/configured.h"
#include "wire/settings.h"

const struct pl_option pl_target_option_list[] = {
    {"target", 't', "T",
     "local (the default), ssh://[USER@]HOST[:PORT], HOST[:PORT] or adb://[SERIAL]"},
    PL_CONFIG_OPTION,
    {"sudo", 0, NULL, "run the agent through sudo"},
    {"ssh-option", 0, "NAME=VALUE", "pass an option to ssh; may be repeated"},
    {"agent", 0, "PATH", "use the agent that is installed there on the target"},
    {"token-file", 0, "FILE", "the token of a listening agent; otherwise $PATHLINE_TOKEN"},
    {"counter-file", 0, "FILE", "declares counters of your own"},
    {0},
};

struct pl_error *pl_target_options(const struct pl_arguments *arguments,
                                   struct pl_capture_options *options, char **token)
{
    if (pl_option_given(arguments, "token-file"))
        PL_TRY(pl_token_load(pl_option_text(arguments, "token-file"), token));
    *options = (struct pl_capture_options){
        .size = sizeof *options,
        .program = arguments->program,
        .target = pl_option_text(arguments, "target"),
        .flags = PL_CAPTURE_SHARE_TERMINAL,
        .counter_file = pl_option_text(arguments, "counter-file"),
        .token = *token,
        .agent = pl_option_text(arguments, "agent"),
    };
    if (pl_option_given(arguments, "sudo"))
        options->flags |= PL_CAPTURE_SUDO;
    options->ssh_options = pl_option_list(arguments, "ssh-option", &options->ssh_option_count);
    return NULL;
}

struct pl_error *pl_target_ask(const struct pl_arguments *arguments, pl_target_question *question,
                               struct pl_table **table)
{
    struct pl_capture_options options;
    PL_AUTO_FREE char *token = NULL;
    PL_TRY(pl_target_options(arguments, &options, &token));
    return question(&options, NULL, table);
}
