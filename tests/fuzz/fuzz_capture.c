/* The stream of a .plc, and the analysis behind it.
 * Input: the image, the kernel's symbols, a JIT file, and then a part for each chunk. */
#include "support/recordings.h"
#include "support/sealing.h"
#include "wire/store.h"

void fuzz(struct pl_bytes input)
{
    struct pl_cursor cursor = pl_cursor_of(input);
    struct pl_bytes image = next_part(&cursor);
    PL_AUTO_BUFFER struct pl_buffer kallsyms = {0};
    put_zstd_frame(next_part(&cursor), &kallsyms);
    scratch_file("input.plc/" PL_FILES_NAME "/kallsyms", pl_buffer_bytes(&kallsyms));
    scratch_file("input.plc/" PL_FILES_NAME "/jit", next_part(&cursor));
    PL_AUTO_BUFFER struct pl_buffer stream = {0};
    while (pl_cursor_left(&cursor))
        put_chunk(next_part(&cursor), &stream);
    scratch_file("input.plc/" PL_STREAM_NAME, pl_buffer_bytes(&stream));
    pl_capture_summarize(scratch_path("input.plc"));
    read_recording(scratch_path("input.plc"), input, image);
}
