/* Never runs: made-up samples are placed on the lines whose comments name them. The tests edit it.
 */
#define APART __attribute__((noinline))

static volatile unsigned state;

#ifdef INLINED
__attribute__((always_inline)) static inline
#else
APART static
#endif
    void
    measure(void)
{
    state ^= 5; /* measure */
}

APART static void parse(void)
{
    state += 1; /* scan */
    state *= 3; /* build */
}

APART static void layout(void)
{
    state += 7; /* wrap */
    measure();  /* call measure */
    state += 9; /* align */
}

APART static void paint(void)
{
    state -= 2; /* fill */
}

int main(void)
{
    parse();  /* call parse */
    layout(); /* call layout */
    paint();  /* call paint */
    return 0;
}
