/* pathline record */
#include <inttypes.h>

#include "base/process.h"
#include "base/text.h"
#include "capture/session.h"
#include "cli/console.h"
#include "cli/streamline_files.h"
#include "cli/target.h"
#include "gator/apc.h"
#include "wire/settings.h"
#include "wire/store.h"

static const struct pl_option OPTIONS[] = {
    {"output", 'o', "NAME.plc",
     "the capture to create; by default capture-N.plc, or .apc from gatord"},
    {"all", 'a', NULL, "profile the whole system"},
    {"pid", 'p', "PID", "profile a running process; may be repeated"},
    {"wait", 0, "NAME", "wait for a process of this name, and profile it"},
    {"rate", 0, "RATE", "none, low, normal (1009 Hz, the default), high, or a number of Hz"},
    {"call-graph", 0, "HOW", "dwarf (the default), fp or none"},
    {"stack-bytes", 0, "N", "the most that a dwarf sample copies of the stack; 16384 by default"},
    {"event", 'e', "COUNTER[@EVERY]",
     "count it, or sample on every EVERY of it; may be repeated. Arm SPE is "
     "spe[/ops=load+store,events=l1d-miss,min-latency=CYCLES][@EVERY]"},
    {"off-cpu", 0, NULL, "also record where threads wait, and who wakes them"},
    {"no-kernel", 0, NULL, "leave the kernel out"},
    {"duration", 'd', "SECONDS", "stop after this long"},
    {"buffer", 0, "SIZE", "streaming (the default), or one-shot: small, normal, large or MiB"},
    {"cwd", 0, "FOLDER", "start the command there"},
    {"env", 0, "NAME=VALUE", "add to the command's environment; may be repeated"},
    {"user", 0, "USER", "run the command as this user"},
    {"keep-images", 0, "WHICH", "own (the default here), all (the default for a board) or none"},
    {0},
};

static struct pl_error *read_scope(const struct pl_arguments *arguments,
                                   struct pl_capture_options *options)
{
    bool is_system = pl_option_given(arguments, "all");
    options->process_name = pl_option_text(arguments, "wait");
    if (is_system + (options->pid_count > 0) + (options->process_name != NULL) > 1)
        return pl_error_create(PL_ERROR_ARGUMENT, "give only one of -a, -p and --wait");
    if (is_system)
        options->scope = PL_SCOPE_SYSTEM;
    else if (options->pid_count)
        options->scope = PL_SCOPE_PROCESSES;
    else if (options->process_name)
        options->scope = PL_SCOPE_WAIT;
    options->command = arguments->operands;
    options->command_count = arguments->operand_count;
    options->working_directory = pl_option_text(arguments, "cwd");
    options->environment = pl_option_list(arguments, "env", &options->environment_count);
    options->user = pl_option_text(arguments, "user");
    return NULL;
}

static struct pl_error *read_sampling(const struct pl_arguments *arguments,
                                      struct pl_capture_options *options)
{
    const char *text;
    if ((text = pl_option_text(arguments, "rate")))
        PL_TRY(pl_parse_rate(text, &options->rate_hz));
    if ((text = pl_option_text(arguments, "call-graph")))
        PL_TRY(pl_parse_call_graph(text, &options->call_graph));
    if ((text = pl_option_text(arguments, "buffer")))
        PL_TRY(pl_parse_buffer(text, &options->buffer_bytes));
    if ((text = pl_option_text(arguments, "keep-images")))
        PL_TRY(pl_parse_kept_images(text, &options->kept_images));
    PL_TRY(pl_option_number(arguments, "stack-bytes", 1, UINT32_MAX, &options->stack_bytes));
    PL_TRY(pl_option_seconds(arguments, "duration", &options->duration_ns));
    options->events = pl_option_list(arguments, "event", &options->event_count);
    if (pl_option_given(arguments, "off-cpu"))
        options->flags |= PL_CAPTURE_OFF_CPU;
    if (pl_option_given(arguments, "no-kernel"))
        options->flags |= PL_CAPTURE_NO_KERNEL;
    return NULL;
}

static void print_progress(const struct pl_task_event *event)
{
    const double mebibyte = 1 << 20;
    if (!event->elapsed_ns)
        pl_console_status("%s...", event->text);
    else
        pl_console_status("%s: %.1f s, %" PRIu64 " samples, %" PRIu64 " lost, %.1f MiB",
                          event->text, (double)event->elapsed_ns / PL_NS_PER_SECOND, event->samples,
                          event->lost, (double)event->bytes / mebibyte);
}

/* A status line would get between the lines of a command's output. */
static void print_nothing(const struct pl_task_event *event)
{
    (void)event;
}

static struct pl_error *print_outcome(const char *output)
{
    struct pl_capture_summary summary =
        (pl_is_apc(output) ? pl_apc_summarize : pl_capture_summarize)(output);
    PL_AUTO_BUFFER struct pl_buffer text = {0};
    pl_buffer_print(
        &text, "%" PRIu64 " samples in %.2f s, %" PRIu64 " lost; see them with `pathline report %s",
        summary.end.samples, (double)summary.end.elapsed_ns / PL_NS_PER_SECOND, summary.end.lost,
        *output == '-' ? "./" : "");
    pl_put_shell_word(&text, output);
    pl_buffer_print(&text, "`");
    PL_TRY_ALLOC(!text.failed);
    pl_console_message("recorded", pl_buffer_text(&text), NULL);
    return NULL;
}

static struct pl_error *record(const struct pl_arguments *arguments)
{
    struct pl_capture_options options;
    PL_AUTO_FREE char *token = NULL;
    PL_AUTO_FREE uint32_t *pids = NULL;
    PL_TRY(pl_target_options(arguments, &options, &token));
    PL_TRY(pl_option_numbers(arguments, "pid", &pids, &options.pid_count));
    options.pids = pids;
    PL_TRY(read_scope(arguments, &options));
    PL_TRY(read_sampling(arguments, &options));
    if (pl_streamline_export_is_asked(arguments))
        return pl_streamline_export(arguments, &options);
    PL_AUTO_FREE char *unused_name = NULL;
    if (!pl_option_given(arguments, "output"))
        PL_TRY(pl_default_capture_name(&options, &unused_name));
    options.output = unused_name ? unused_name : pl_option_text(arguments, "output");
    struct pl_task *task;
    pl_hold_interrupts();
    PL_TRY(pl_capture_start(&options, &task));
    struct pl_error *error =
        pl_console_follow(task, options.command_count ? print_nothing : print_progress);
    if (error && pl_error_code(error) == PL_ERROR_CRASHED &&
        (pl_is_capture(options.output) || pl_is_apc(options.output)))
        pl_console_message("note", "what was recorded is kept, as incomplete", NULL);
    return error ? error : print_outcome(options.output);
}

static struct pl_error *run(const struct pl_arguments *arguments)
{
    return pl_run_with_streamline_files(arguments, record);
}

const struct pl_command pl_command_record = {
    .name = "record",
    .summary = "Profile a program or a whole system, here or on a board",
    .usage = "[OPTION]... (-a | -p PID | --wait NAME | -- COMMAND...)",
    .options = (const struct pl_option *const[]){OPTIONS, pl_target_option_list,
                                                 pl_streamline_option_list, NULL},
    .takes_command = true,
    .run = run,
    .serve = pl_capture_serve,
};
