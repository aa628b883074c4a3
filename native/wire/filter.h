/* A reversible change to a records chunk that makes it compress better: times become differences,
 * and a sample's repeats of its own address become one constant. */
#ifndef PL_WIRE_FILTER_H
#define PL_WIRE_FILTER_H

#include "base/compiler.h"

/* Both work in place, and stop at the first record that is not whole. */
void pl_filter_apply(uint8_t *payload, size_t size);
void pl_filter_undo(uint8_t *payload, size_t size);

#endif
