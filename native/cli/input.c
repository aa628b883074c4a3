/* Turns a command's INPUT into a report. */
#include "cli/input.h"

#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "cli/configured.h"
#include "cli/console.h"
#include "cli/timings.h"
#include "query/report.h"

const struct pl_option pl_analysis_option_list[] = {
    {"image", 0, "FILE|DIR", "an ELF file, or a tree of them, to take symbols from; repeatable"},
    {"sysroot", 0, "DIR", "a copy of the target's root file system"},
    {"kallsyms", 0, "FILE", "a copy of the target's /proc/kallsyms"},
    PL_CONFIG_OPTION,
    {"unwinder", 0, "NAME", "builtin (default), or libunwind as a second opinion"},
    {"no-sources", 0, NULL, "keep no source text in the report"},
    {"no-cache", 0, NULL, "neither read nor write the cache"},
    {"timings", 0, NULL, "tell where the analysis spent its time, by stage and image"},
    {0},
};

static void remove_scratch(char **folder)
{
    if (*folder)
        pl_folder_remove(*folder);
    free(*folder);
}

static struct pl_error *check_operand(const struct pl_arguments *arguments)
{
    if (arguments->operand_count == 0)
        return pl_error_create(PL_ERROR_ARGUMENT, "no input was named");
    if (arguments->operand_count > 1)
        return pl_error_create(PL_ERROR_ARGUMENT, "one input is enough, but \"%s\" follows it",
                               arguments->operands[1]);
    return NULL;
}

/* The analysis may have to start again, which a pipe cannot. */
static struct pl_error *save_standard_input(char **folder, char **path)
{
    PL_TRY(pl_folder_create_temporary(folder));
    *path = pl_format("%s/standard input", *folder);
    PL_TRY_ALLOC(*path);
    PL_AUTO_CLOSE int fd = -1;
    PL_TRY(pl_file_create(*path, false, &fd));
    return pl_file_copy(fileno(stdin), "standard input", fd, *path);
}

static void print_progress(const struct pl_task_event *event)
{
    static const char full[] = "====================";
    const int width = sizeof full - 1;
    double share =
        event->total ? (double)PL_MIN(event->done, event->total) / (double)event->total : 0;
    pl_console_status("[%-*.*s] %s%s%s", width, (int)(share * width), full, event->text,
                      *event->detail ? ": " : "", event->detail);
}

struct pl_error *pl_input_tell_timings(const struct pl_arguments *arguments,
                                       struct pl_report *report)
{
    const double least_percent = 0.5;
    return pl_option_given(arguments, "timings") ? pl_print_timings(report, least_percent, stderr)
                                                 : NULL;
}

struct pl_error *pl_input_analyze(const struct pl_arguments *arguments, const char *output,
                                  uint32_t flags)
{
    static const char *const unwinders[] = {"builtin", "libunwind", NULL};
    PL_TRY(check_operand(arguments));
    struct pl_analysis_options options = {
        .size = sizeof options,
        .flags = flags,
        .program = arguments->program,
        .input = arguments->operands[0],
        .output = output,
        .sysroot = pl_option_text(arguments, "sysroot"),
        .kallsyms = pl_option_text(arguments, "kallsyms"),
    };
    options.images = pl_option_list(arguments, "image", &options.image_count);
    PL_TRY(pl_option_choice(arguments, "unwinder", unwinders, &options.unwinder));
    if (pl_option_given(arguments, "no-cache"))
        options.flags |= PL_ANALYSIS_NO_CACHE;
    if (pl_option_given(arguments, "no-sources"))
        options.flags |= PL_ANALYSIS_NO_SOURCES;

    PL_CLEANUP(remove_scratch) char *scratch = NULL;
    PL_AUTO_FREE char *saved_input = NULL;
    if (pl_equals(options.input, "-")) {
        PL_TRY(save_standard_input(&scratch, &saved_input));
        options.input = saved_input;
    }
    struct pl_task *task;
    pl_hold_interrupts();
    PL_TRY(pl_analysis_start(&options, &task));
    return pl_console_follow(task, print_progress);
}

/* No view says this, since a program that opens a growing report knows that it is one. */
static struct pl_error *warn_if_unfinished(const struct pl_report *report, const char *path)
{
    if (report->reader->stage == PL_STAGE_COMPLETE)
        return NULL;
    PL_AUTO_FREE char *text = pl_format("%s is unfinished or was cut short: it lacks lines and "
                                        "sources, and may lack the later samples",
                                        path);
    PL_TRY_ALLOC(text);
    pl_console_message("warning", text, "wait for its analysis, or analyse the capture again");
    return NULL;
}

struct pl_error *pl_input_open(const struct pl_arguments *arguments, uint32_t flags,
                               struct pl_report **report)
{
    PL_TRY(check_operand(arguments));
    const char *input = arguments->operands[0];
    if (pl_is_report(input)) {
        for (const struct pl_option *option = pl_analysis_option_list; option->name; option++) {
            if (option->value && pl_option_given(arguments, option->name))
                return pl_error_advise(
                    pl_error_create(PL_ERROR_ARGUMENT,
                                    "--%s cannot change %s, which is already analysed",
                                    option->name, input),
                    "give the capture that it was made from instead");
        }
        PL_TRY(pl_report_open(input, report));
        return warn_if_unfinished(*report, input);
    }
    PL_CLEANUP(remove_scratch) char *scratch = NULL;
    PL_TRY(pl_folder_create_temporary(&scratch));
    PL_AUTO_FREE char *output = pl_format("%s/report.plr", scratch);
    PL_TRY_ALLOC(output);
    PL_TRY(pl_input_analyze(arguments, output, flags));
    return pl_report_open(output, report);
}
