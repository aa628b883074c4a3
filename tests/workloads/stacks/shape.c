/* Of the CPU time, 60% goes to an inlined helper on the main thread. A second thread spends 30% in
 * a shared library and 10% at the bottom of a recursion. */
#include <pthread.h>
#include <sys/prctl.h>

#include "burn.h"

enum {
    TENTH_MS = 100,
    DEPTH = 5,
};

void library_work(void);

ALWAYS_INLINE void inlined_helper(void)
{
    SPIN() /* line: helper */
}

KEEP static void heavy(void)
{
    inlined_helper(); /* line: call of helper */
}

KEEP static void recurse(int depth)
{
    if (depth > 1)
        recurse(depth - 1);
    else
        SPIN() /* line: recursion */
    AFTER_CALL();
}

KEEP static void *second_thread(void *unused)
{
    prctl(PR_SET_NAME, "second");
    FOR_MILLISECONDS (3 * TENTH_MS)
        library_work();
    FOR_MILLISECONDS (TENTH_MS)
        recurse(DEPTH);
    return unused;
}

int main(void)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, second_thread, NULL) != 0)
        return 1;
    FOR_MILLISECONDS (6 * TENTH_MS)
        heavy();
    return pthread_join(thread, NULL);
}
