/* Stands in for a kernel module: an object file with functions in several text sections. */
#include "burn.h"

void first(void);
void second(void);
void apart(void);

void first(void)
{
    SPIN() /* line: first */
}

void second(void)
{
    SPIN() /* line: second */
    AFTER_CALL();
}

__attribute__((section(".text.apart"), aligned(64))) void apart(void)
{
    SPIN() /* line: apart */
    AFTER_CALL();
    AFTER_CALL();
}
