/* main calls outer, which calls hot, into which inner is inlined. All the time goes to inner. */
#include <string.h>
#include <unistd.h>

#include "burn.h"

ALWAYS_INLINE void inner(void)
{
    SPIN() /* line: inner */
}

KEEP static void hot(void)
{
    inner(); /* line: call of inner */
}

KEEP static void outer(void)
{
    FOR_MILLISECONDS (100)
        hot();
}

int main(int count, char **words)
{
    if (count > 1 && strcmp(words[1], "vanish") == 0) {
        usleep(100000);
        unlink(words[0]);
    }
    outer();
    AFTER_CALL();
    return 0;
}
