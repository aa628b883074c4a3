/* The `pathline` command: picks the subcommand and turns its outcome into an exit status. */
#include <errno.h>

#include "base/process.h"
#include "base/text.h"
#include "cli/arguments.h"
#include "cli/configured.h"
#include "cli/console.h"
#include "target/askpass.h"

/* commands.inc is generated: one PL_COMMAND(NAME) for each file in commands/. */
#define PL_COMMAND(name) extern const struct pl_command pl_command_##name;
#include "commands.inc"
#undef PL_COMMAND

static const struct pl_command *const COMMANDS[] = {
#define PL_COMMAND(name) &pl_command_##name,
#include "commands.inc" /* NOLINT(readability-duplicate-include) */
#undef PL_COMMAND
};

static const struct pl_command *find_command(const char *name)
{
    for (size_t i = 0; i < PL_COUNT_OF(COMMANDS); i++) {
        if (pl_equals(COMMANDS[i]->name, name))
            return COMMANDS[i];
    }
    return NULL;
}

static void print_help(FILE *stream)
{
    fputs("Usage: pathline COMMAND [OPTION]...\n\nA system profiler for Linux targets.\n\n",
          stream);
    for (size_t i = 0; i < PL_COUNT_OF(COMMANDS); i++)
        fprintf(stream, "  %-10s%s\n", COMMANDS[i]->name, COMMANDS[i]->summary);
    fputs("\n`pathline COMMAND --help` lists a command's options. To begin:\n"
          "  pathline record -o run.plc -- ./my-program\n"
          "  pathline report run.plc\n",
          stream);
}

static struct pl_error *run(const struct pl_command *command, int count, char **words,
                            enum pl_exit_status *status)
{
    PL_AUTO_FREE char *program = pl_own_executable();
    PL_CLEANUP(pl_arguments_deinit) struct pl_arguments arguments = {.program = program};
    arguments.status = status;
    PL_AUTO_CONFIGURATION struct pl_configuration *configuration = NULL;
    PL_TRY(pl_arguments_parse(command, count, words, &arguments));
    PL_TRY(pl_arguments_configure(command, &arguments, &configuration));
    if (pl_option_given(&arguments, "help"))
        pl_print_command_help(command, stdout);
    else
        PL_TRY(command->run(&arguments));
    if (fflush(stdout) != 0 || ferror(stdout))
        return pl_error_from_errno(errno, "cannot write the output");
    return NULL;
}

static int report_failure(struct pl_error *error, const struct pl_command *command)
{
    bool is_usage = pl_error_code(error) == PL_ERROR_ARGUMENT;
    if (is_usage && !*pl_error_remedy(error))
        pl_error_advise(error, "see `pathline %s%s--help`", command ? command->name : "",
                        command ? " " : "");
    pl_console_message("error", pl_error_message(error), pl_error_remedy(error));
    pl_error_destroy(error);
    return is_usage ? PL_EXIT_USAGE : PL_EXIT_FAILED;
}

int main(int count, char **words)
{
    if (count && pl_is_askpass_link(words[0]))
        return pl_askpass_relay(words[0], count > 1 ? words[1] : "") ? PL_EXIT_DONE
                                                                     : PL_EXIT_FAILED;
    if (count < 2) {
        print_help(stderr);
        return PL_EXIT_USAGE;
    }
    const char *name = words[1];
    const struct pl_command *topic = count == 3 ? find_command(words[2]) : NULL;
    if (pl_equals(name, "worker") && topic && topic->serve)
        return pl_worker_main(topic->serve);
    if (pl_equals(name, "--version")) {
        printf("pathline %s\n", pl_version());
        return PL_EXIT_DONE;
    }
    if (pl_equals(name, "--help") || pl_equals(name, "-h") || pl_equals(name, "help")) {
        if (topic)
            pl_print_command_help(topic, stdout);
        else
            print_help(stdout);
        return PL_EXIT_DONE;
    }
    const struct pl_command *command = find_command(name);
    enum pl_exit_status status = PL_EXIT_DONE;
    struct pl_error *error =
        command ? run(command, count - 1, words + 1, &status)
                : pl_error_create(PL_ERROR_ARGUMENT, "unknown command \"%s\"", name);
    return error ? report_failure(pl_shortage_explain(error), command) : (int)status;
}
