/* Reads a recording of any kind. */
#ifndef PL_FUZZ_RECORDINGS_H
#define PL_FUZZ_RECORDINGS_H

#include "support/harness.h"

/* Decodes every event. One input in eight, picked by its hash, also goes through a whole analysis,
 * whose report must open and answer queries. `image`, if not empty, is the target's /opt/sample. */
void read_recording(const char *path, struct pl_bytes input, struct pl_bytes image);

#endif
