/* Messages, progress and Ctrl-C. */
#include "cli/console.h"

#include <stdio.h>

#include "base/process.h"
#include "base/text.h"
#include "query/formats/sink.h"

enum {
    POLL_MS = 100,
    STATUS_WIDTH = 78,
};

static bool escape_for_shell(struct pl_buffer *output, char character)
{
    if (character == '\'')
        pl_buffer_print(output, "'\\''");
    return character == '\'';
}

void pl_put_shell_word(struct pl_buffer *output, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.:/-";
    const char *quote = word[strspn(word, plain)] ? "'" : "";
    pl_buffer_print(output, "%s", quote);
    pl_put_escaped(output, word, escape_for_shell);
    pl_buffer_print(output, "%s", quote);
}

void pl_console_message(const char *label, const char *cause, const char *remedy)
{
    PL_AUTO_BUFFER struct pl_buffer text = {0};
    pl_put_escaped(&text, cause, NULL);
    if (remedy && *remedy) {
        pl_buffer_print(&text, "\n  remedy: ");
        pl_put_escaped(&text, remedy, NULL);
    }
    pl_console_status("%s", "");
    fprintf(stderr, "pathline: %s: %s\n", label,
            text.failed ? "out of memory" : pl_buffer_text(&text));
}

void pl_console_status(const char *format, ...)
{
    if (!pl_is_terminal(fileno(stderr)))
        return;
    va_list arguments;
    va_start(arguments, format);
    PL_AUTO_FREE char *text = pl_format_list(format, arguments);
    va_end(arguments);
    PL_AUTO_BUFFER struct pl_buffer escaped = {0};
    pl_put_escaped(&escaped, text ? text : "", NULL);
    fprintf(stderr, "\r\033[K%.*s\r", STATUS_WIDTH, pl_buffer_text(&escaped));
}

static void stop_task(void *task)
{
    pl_task_stop(task);
}

struct pl_error *pl_console_follow(struct pl_task *task, pl_progress_printer *print_progress)
{
    pl_on_interrupt(stop_task, task);
    const struct pl_task_event *event;
    struct pl_error *error;
    while (!(error = pl_task_poll(task, POLL_MS, &event)) && event->kind != PL_TASK_FINISHED) {
        if (event->kind == PL_TASK_WARNING)
            pl_console_message("warning", event->text, event->detail);
        else if (event->kind == PL_TASK_PROGRESS)
            print_progress(event);
    }
    pl_on_interrupt(NULL, NULL);
    pl_console_status("%s", "");
    pl_task_destroy(task);
    return error;
}
