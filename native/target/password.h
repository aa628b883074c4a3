/* Asks the user for sudo's password, in the ways that ssh asks for its own. */
#ifndef PL_TARGET_PASSWORD_H
#define PL_TARGET_PASSWORD_H

#include "target/connection.h"

/* Asks on the terminal, or else through the program in SSH_ASKPASS, and sends the line to `fd`. */
struct pl_error *pl_relay_password(const char *prompt, const struct pl_route *route, int fd);

#endif
