/* Talking to the person at the terminal: messages, progress and Ctrl-C. All go to stderr. */
#ifndef PL_CLI_CONSOLE_H
#define PL_CLI_CONSOLE_H

#include "base/buffer.h"
#include "base/error.h"
#include "pathline/task.h"

/* Appends `word` so that it can be pasted into a shell. */
void pl_put_shell_word(struct pl_buffer *output, const char *word);

/* "pathline: LABEL: cause", and the remedy, if there is one, on a line below. Both are escaped,
 * so that a name from a profiled program cannot drive the terminal. */
void pl_console_message(const char *label, const char *cause, const char *remedy);

/* Replaces the status line, if stderr is a terminal. "" clears it. */
void pl_console_status(const char *format, ...) PL_PRINTF(1, 2);

typedef void pl_progress_printer(const struct pl_task_event *event);

/* Follows a task to its end and destroys it, printing its warnings. Ctrl-C stops the task;
 * pl_hold_interrupts before its start keeps an early one for that. */
struct pl_error *pl_console_follow(struct pl_task *task, pl_progress_printer *print_progress);

#endif
