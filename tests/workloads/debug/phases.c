/* Three phases that each burn the milliseconds of processor time in the first argument. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static volatile unsigned sink;
static char *volatile scrap;

static long spent_ms(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

static void before(long until_ms)
{
    while (spent_ms() < until_ms) {
        for (unsigned turn = 0; turn < 200000; turn++)
            sink += turn;
    }
}

static void between(long until_ms)
{
    while (spent_ms() < until_ms) {
        for (unsigned turn = 0; turn < 200000; turn++)
            sink = sink * 31 / (turn | 1) + turn; /* line: hot */
        scrap = malloc(1 << 20);
        scrap[1 << 19] = 1; /* line: fault */
    }
}

static void after(long until_ms)
{
    while (spent_ms() < until_ms) {
        for (unsigned turn = 0; turn < 200000; turn++)
            sink -= turn;
    }
}

int main(int count, char **words)
{
    long phase_ms = count > 1 ? strtol(words[1], NULL, 10) : 200;
    const char *greeting = getenv("GREETING");
    char folder[4096];
    printf("%s runs in %s with [%s] and [%s]\n", words[0], getcwd(folder, sizeof folder),
           words[count - 1], greeting ? greeting : "");
    fflush(stdout);
    before(spent_ms() + phase_ms);      /* line: start */
    between(spent_ms() + 2 * phase_ms); /* line: first stop */
    after(spent_ms() + phase_ms);       /* line: second stop */
    return 0;                           /* line: end */
}
