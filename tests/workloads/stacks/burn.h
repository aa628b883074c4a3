/* Spends a set amount of CPU time on one source line, however fast or busy the machine is. */
#ifndef BURN_H
#define BURN_H

#include <stdint.h>
#include <time.h>

#ifdef __clang__
#define KEEP __attribute__((noinline, used))
#else
#define KEEP __attribute__((noipa, used))
#endif
#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* Keeps the call before it from becoming a jump, which would take its caller off the stack. */
#define AFTER_CALL() __asm__ volatile("")

static KEEP uint64_t thread_microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

/* Calls nothing, so a function that holds only this is a leaf. */
#define SPIN()                                                                                     \
    for (uint32_t turn = 0, state = 1; turn < 400000; turn++) {                                    \
        state = state * 1664525 + turn;                                                            \
        __asm__ volatile("" : "+r"(state));                                                        \
    }

#define FOR_MILLISECONDS(count)                                                                    \
    for (uint64_t end = thread_microseconds() + (count)*UINT64_C(1000);                            \
         thread_microseconds() < end;)

#endif
