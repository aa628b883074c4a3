/* Parses the agent's command line. Its options are those of `pathline record`. */
#include "agent/options.h"

#include <string.h>

#include "base/long_options.h"
#include "base/typed.h"

const char pl_agent_usage[] =
    "Usage: pathline-agent record [OPTION]... (-a | -p PID | --wait NAME | -- COMMAND...)\n"
    "       pathline-agent listen [OPTION]... [[ADDRESS:]PORT]\n"
    "\n"
    "The part of the Pathline profiler that runs on the target.\n"
    "\n"
    "record makes a capture here, to analyse on a host later:\n"
    "  -o, --output NAME.plc        by default capture-N.plc\n"
    "  -a, --all                    profile the whole system\n"
    "  -p, --pid PID                profile a running process\n"
    "      --wait NAME              wait for a process of this name\n"
    "      --rate RATE              none, low, normal, high, or a number of Hz\n"
    "      --call-graph HOW         dwarf, fp or none\n"
    "      --stack-bytes N          the most that a dwarf sample copies\n"
    "  -e, --event COUNTER[@EVERY]  count it, or sample on every EVERY of it\n"
    "      --off-cpu                also record where threads wait\n"
    "      --no-kernel              leave the kernel out\n"
    "  -d, --duration SECONDS       stop after this long\n"
    "      --buffer SIZE            streaming, or one-shot: small, normal, large or MiB\n"
    "      --cwd FOLDER             start the command there\n"
    "      --env NAME=VALUE         add to the command's environment\n"
    "      --user USER              run the command as this user\n"
    "      --keep-images WHICH      all, own or none\n"
    "      --counter-file FILE      declares counters of your own\n"
    "\n"
    "listen waits for `pathline record --target HOST[:PORT]`, by default on 127.0.0.1:8080:\n"
    "      --token-file FILE        otherwise $PATHLINE_TOKEN, or one that it makes up\n"
    "      --allow-command          let hosts start commands\n"
    "      --counter-file FILE      declares counters of your own\n";

enum {
    OPTION_WAIT = 256,
    OPTION_RATE,
    OPTION_CALL_GRAPH,
    OPTION_STACK_BYTES,
    OPTION_OFF_CPU,
    OPTION_NO_KERNEL,
    OPTION_BUFFER,
    OPTION_FOLDER,
    OPTION_ENVIRONMENT,
    OPTION_USER,
    OPTION_KEEP_IMAGES,
    OPTION_COUNTER_FILE,
    OPTION_TOKEN_FILE,
    OPTION_ALLOW_COMMAND,
};

static const struct option OPTIONS[] = {
    {"output", required_argument, NULL, 'o'},
    {"all", no_argument, NULL, 'a'},
    {"pid", required_argument, NULL, 'p'},
    {"event", required_argument, NULL, 'e'},
    {"duration", required_argument, NULL, 'd'},
    {"help", no_argument, NULL, 'h'},
    {"wait", required_argument, NULL, OPTION_WAIT},
    {"rate", required_argument, NULL, OPTION_RATE},
    {"call-graph", required_argument, NULL, OPTION_CALL_GRAPH},
    {"stack-bytes", required_argument, NULL, OPTION_STACK_BYTES},
    {"off-cpu", no_argument, NULL, OPTION_OFF_CPU},
    {"no-kernel", no_argument, NULL, OPTION_NO_KERNEL},
    {"buffer", required_argument, NULL, OPTION_BUFFER},
    {"cwd", required_argument, NULL, OPTION_FOLDER},
    {"env", required_argument, NULL, OPTION_ENVIRONMENT},
    {"user", required_argument, NULL, OPTION_USER},
    {"keep-images", required_argument, NULL, OPTION_KEEP_IMAGES},
    {"counter-file", required_argument, NULL, OPTION_COUNTER_FILE},
    {"token-file", required_argument, NULL, OPTION_TOKEN_FILE},
    {"allow-command", no_argument, NULL, OPTION_ALLOW_COMMAND},
    {0},
};

static struct pl_error *parse_number(const char *text, uint32_t *number)
{
    const char *rest = text;
    uint64_t value;
    if (!pl_take_digits(&rest, &value) || *rest || !value)
        return pl_error_create(PL_ERROR_ARGUMENT, "\"%s\" is not a positive number", text);
    *number = (uint32_t)value;
    return NULL;
}

static struct pl_error *parse_seconds(const char *text, uint64_t *nanoseconds)
{
    if (!pl_parse_seconds(text, nanoseconds) || !*nanoseconds)
        return pl_error_create(PL_ERROR_ARGUMENT, "\"%s\" is not a number of seconds", text);
    return NULL;
}

static const char **text_option(struct pl_agent_options *options, int option)
{
    switch (option) {
    case 'o':
        return &options->capture.output;
    case OPTION_FOLDER:
        return &options->capture.working_directory;
    case OPTION_USER:
        return &options->capture.user;
    case OPTION_COUNTER_FILE:
        return &options->capture.counter_file;
    case OPTION_TOKEN_FILE:
        return &options->token_file;
    default:
        return NULL;
    }
}

static struct pl_error *take_option(struct pl_agent_options *options, int option, const char *value)
{
    struct pl_capture_options *capture = &options->capture;
    switch (option) {
    case 'a':
        return pl_scope_choose(capture, PL_SCOPE_SYSTEM);
    case 'p':
        PL_TRY_ALLOC(pl_vector_push(&options->pids, 0));
        PL_TRY(parse_number(value, pl_vector_last(&options->pids)));
        return pl_scope_choose(capture, PL_SCOPE_PROCESSES);
    case OPTION_WAIT:
        capture->process_name = value;
        return pl_scope_choose(capture, PL_SCOPE_WAIT);
    case 'e':
        PL_TRY_ALLOC(pl_vector_push(&options->events, value));
        return NULL;
    case OPTION_ENVIRONMENT:
        PL_TRY_ALLOC(pl_vector_push(&options->environment, value));
        return NULL;
    case 'd':
        return parse_seconds(value, &capture->duration_ns);
    case OPTION_RATE:
        return pl_parse_rate(value, &capture->rate_hz);
    case OPTION_CALL_GRAPH:
        return pl_parse_call_graph(value, &capture->call_graph);
    case OPTION_STACK_BYTES:
        return parse_number(value, &capture->stack_bytes);
    case OPTION_BUFFER:
        return pl_parse_buffer(value, &capture->buffer_bytes);
    case OPTION_KEEP_IMAGES:
        return pl_parse_kept_images(value, &capture->kept_images);
    default:
        capture->flags |= option == OPTION_OFF_CPU ? PL_CAPTURE_OFF_CPU : 0;
        capture->flags |= option == OPTION_NO_KERNEL ? PL_CAPTURE_NO_KERNEL : 0;
        options->allows_command |= option == OPTION_ALLOW_COMMAND;
        options->wants_help |= option == 'h';
        if (text_option(options, option))
            *text_option(options, option) = value;
        return NULL;
    }
}

struct pl_error *pl_agent_options_init(struct pl_agent_options *options, int count, char **words)
{
    *options = (struct pl_agent_options){0};
    /* Only a command of the user's ends the options. */
    const char *letters = strcmp(words[0], "record") == 0 ? "+:o:ap:e:d:h" : ":h";
    for (int option; (option = pl_next_option(count, words, letters, OPTIONS)) != -1;) {
        if (option == '?' || option == ':')
            return pl_error_create(PL_ERROR_ARGUMENT, "the option %s %s", words[optind - 1],
                                   option == '?' ? "is unknown" : "needs a value");
        PL_TRY(take_option(options, option, optarg));
    }
    struct pl_capture_options *capture = &options->capture;
    capture->command = (const char *const *)words + optind;
    capture->command_count = (uint32_t)(count - optind);
    capture->events = options->events.items;
    capture->event_count = (uint32_t)options->events.count;
    capture->environment = options->environment.items;
    capture->environment_count = (uint32_t)options->environment.count;
    capture->pids = options->pids.items;
    capture->pid_count = (uint32_t)options->pids.count;
    return NULL;
}

void pl_agent_options_deinit(struct pl_agent_options *options)
{
    pl_vector_deinit(&options->events);
    pl_vector_deinit(&options->environment);
    pl_vector_deinit(&options->pids);
}
