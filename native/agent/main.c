/* pathline-agent: the program that runs on the target. */
#include <signal.h>

#include "agent/serve.h"
#include "base/process.h"

int main(void)
{
    signal(SIGPIPE, SIG_IGN);
    pl_keep_from_children(PL_CHANNEL_FD);
    return pl_serve(PL_CHANNEL_FD, PL_CHANNEL_FD, &(struct pl_policy){.allows_command = true});
}
