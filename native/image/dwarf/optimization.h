/* Tells from a function's entry whether it was compiled without optimisation. */
#ifndef PL_IMAGE_DWARF_OPTIMIZATION_H
#define PL_IMAGE_DWARF_OPTIMIZATION_H

#include "base/compiler.h"

/* `producer` is the unit's, or null. `lacks_call_sites` says that a DWARF 5 entry describes the
 * function's frame but not its calls. Where there is no telling, the answer is false. */
bool pl_is_unoptimized(const char *producer, bool lacks_call_sites);

#endif
