/* Gives parts of an input the checksums and the compression that would stop a fuzzer. */
#ifndef PL_FUZZ_SEALING_H
#define PL_FUZZ_SEALING_H

#include "support/harness.h"

/* Appends one zstd frame. */
void put_zstd_frame(struct pl_bytes contents, struct pl_buffer *frames);

/* Appends the chunk that a part describes: its kind in 16 bits, a byte that is 0 for plain, 1 for
 * compressed and 2 for compressed and taken as filtered, and its payload. Kind 0 is bare bytes. */
void put_chunk(struct pl_bytes part, struct pl_buffer *chunks);

#endif
