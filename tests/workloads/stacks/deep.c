/* Works at the bottom of 40 frames of a kilobyte each. */
#include "burn.h"

KEEP static void hot(void)
{
    SPIN()
}

KEEP static void descend(int depth)
{
    char ballast[1024];
    __asm__ volatile("" : : "r"(ballast) : "memory");
    if (depth > 1) {
        descend(depth - 1);
    } else {
        FOR_MILLISECONDS (100)
            hot();
    }
    AFTER_CALL();
}

int main(void)
{
    descend(40);
    AFTER_CALL();
    return 0;
}
