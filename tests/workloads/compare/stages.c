/* Does a fixed amount of work in four stages. `filter` takes half of it, times FILTER_PERCENT /
 * 100.
 *
 *     stages ROUNDS
 */
#include <stdint.h>
#include <stdlib.h>

#ifndef FILTER_PERCENT
#define FILTER_PERCENT 100
#endif

static volatile uint64_t state = 1;

/* Each step waits for the last, so that its time depends little on what else the core runs. */
#define STAGE(name, steps)                                                                         \
    __attribute__((noinline)) static void name(void)                                               \
    {                                                                                              \
        uint64_t value = state;                                                                    \
        for (unsigned step = 0; step < (steps); step++)                                            \
            value = value * value + 1;                                                             \
        state = value;                                                                             \
    }

STAGE(decode, 50000)
STAGE(filter, 1000 * FILTER_PERCENT)
STAGE(scale, 30000)
STAGE(encode, 20000)

int main(int count, char **words)
{
    for (long left = count > 1 ? strtol(words[1], NULL, 10) : 1; left > 0; left--) {
        decode();
        filter();
        scale();
        encode();
    }
    return 0;
}
