/* A shared library with one busy function, whose name can be set with -DWORK. */
#include "burn.h"

#ifndef WORK
#define WORK library_work
#endif

void WORK(void);

void WORK(void)
{
    SPIN() /* line: library */
}
