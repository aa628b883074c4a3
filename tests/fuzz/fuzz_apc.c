/* gatord's .apc, and the analysis behind it.
 * Input: a zip; or captured.xml, events.xml, the image, and then a part for each frame. */
#include "gator/apc.h"
#include "support/recordings.h"

static const char *write_folder(struct pl_cursor *input, struct pl_bytes *image)
{
    scratch_file("input.apc/captured.xml", next_part(input));
    scratch_file("input.apc/events.xml", next_part(input));
    *image = next_part(input);
    PL_AUTO_BUFFER struct pl_buffer frames = {0};
    while (pl_cursor_left(input)) {
        struct pl_bytes frame = next_part(input);
        pl_buffer_put_u32(&frames, (uint32_t)frame.size);
        pl_buffer_put(&frames, frame.data, frame.size);
    }
    scratch_file("input.apc/" PL_APC_DATA_NAME, pl_buffer_bytes(&frames));
    return scratch_path("input.apc");
}

void fuzz(struct pl_bytes input)
{
    struct pl_cursor cursor = pl_cursor_of(input);
    struct pl_bytes image = {0};
    bool is_zip = input.size >= 2 && memcmp(input.data, "PK", 2) == 0;
    const char *path =
        is_zip ? scratch_file("input.apc.zip", input) : write_folder(&cursor, &image);
    if (input.size % 4 == 0)
        pl_apc_summarize(path);
    read_recording(path, input, image);
}
