/* Messages, progress and Ctrl-C. */
#include "cli/console.h"

#include <stdio.h>

#include "base/process.h"
#include "base/text.h"

enum {
    POLL_MS = 100,
    STATUS_WIDTH = 78,
};

void pl_console_escape(const char *text, struct pl_buffer *escaped)
{
    while (*text) {
        uint32_t character;
        size_t length = pl_utf8_decode(text, &character);
        bool is_control = character < ' ' || (character >= 0x7f && character < 0xa0);
        /* These turn the rest of a line around. */
        bool is_bidi = (character >= 0x202a && character <= 0x202e) ||
                       (character >= 0x2066 && character <= 0x2069);
        if (length && !is_control && !is_bidi) {
            pl_buffer_put(escaped, text, length);
            text += length;
        } else {
            pl_buffer_print(escaped, "\\x%02x", (unsigned char)*text++);
        }
    }
}

void pl_console_message(const char *label, const char *cause, const char *remedy)
{
    PL_AUTO_BUFFER struct pl_buffer text = {0};
    pl_console_escape(cause, &text);
    if (remedy && *remedy) {
        pl_buffer_print(&text, "\n  remedy: ");
        pl_console_escape(remedy, &text);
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
    pl_console_escape(text ? text : "", &escaped);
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
