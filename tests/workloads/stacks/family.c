/* Works in a forked child, which then runs the program that the arguments name. */
#include <sys/wait.h>
#include <unistd.h>

#include "burn.h"

KEEP static void child_work(void)
{
    SPIN()
}

int main(int count, char **words)
{
    if (count < 2)
        return 2;
    if (fork() == 0) {
        FOR_MILLISECONDS (100)
            child_work();
        execv(words[1], words + 1);
        return 1;
    }
    int status = 1;
    wait(&status);
    return status != 0;
}
