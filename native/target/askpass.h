/* Lets a program without a terminal, such as Eclipse, answer the questions of ssh and sudo.
 *
 * It listens on a Unix socket called "questions", and makes a link called "pathline-askpass" to
 * the `pathline` executable beside it. Run through that link, `pathline` sends the value of
 * SSH_ASKPASS_PROMPT and the question, each with a terminator, and prints the line that comes
 * back. A connection that is closed without a line is a refusal. */
#ifndef PL_TARGET_ASKPASS_H
#define PL_TARGET_ASKPASS_H

#include "base/error.h"

/* Sends this process's questions, and its children's, to `program`, unless that is "". */
struct pl_error *pl_askpass_use(const char *program);

bool pl_is_askpass_link(const char *path);
/* Tells whether there was an answer. */
bool pl_askpass_relay(const char *link, const char *question);

#endif
