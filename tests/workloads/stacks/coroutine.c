/* Works on a stack of its own, made with makecontext. */
#include <ucontext.h>

#include "burn.h"

KEEP static void coroutine(void)
{
    FOR_MILLISECONDS (100)
        SPIN()
}

int main(void)
{
    static char stack[64 << 10];
    ucontext_t caller;
    ucontext_t context;
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    context.uc_link = &caller;
    makecontext(&context, coroutine, 0);
    return swapcontext(&caller, &context);
}
