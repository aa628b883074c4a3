/* The GNU build-id. */
#include "base/build_id.h"

#include <elf.h>

#include "base/cursor.h"
#include "base/text.h"

enum {
    PERF_BUILD_ID_SIZE = 20
};

struct pl_build_id pl_build_id_from_bytes(struct pl_bytes bytes)
{
    struct pl_build_id id = {0};
    size_t size = PL_MIN(bytes.size, sizeof id.bytes);
    for (size_t i = 0; i < size; i++) {
        id.bytes[i] = bytes.data[i];
        if (id.bytes[i])
            id.size = (uint8_t)size; /* all zeros stands for none */
    }
    return id;
}

struct pl_build_id pl_build_id_from_notes(struct pl_bytes notes)
{
    struct pl_cursor cursor = pl_cursor_of(notes);
    while (pl_cursor_left(&cursor)) {
        uint32_t name_size = pl_cursor_u32(&cursor);
        uint32_t value_size = pl_cursor_u32(&cursor);
        uint32_t type = pl_cursor_u32(&cursor);
        struct pl_bytes name = pl_cursor_bytes(&cursor, name_size);
        pl_cursor_skip(&cursor, -name_size % 4);
        struct pl_bytes value = pl_cursor_bytes(&cursor, value_size);
        if (type == NT_GNU_BUILD_ID && name.size == sizeof "GNU" &&
            memcmp(name.data, "GNU", name.size) == 0)
            return pl_build_id_from_bytes(value);
        pl_cursor_skip(&cursor, -value_size % 4);
    }
    return (struct pl_build_id){0};
}

bool pl_build_id_matches(const struct pl_build_id *left, const struct pl_build_id *right)
{
    bool from_perf = left->size == PERF_BUILD_ID_SIZE || right->size == PERF_BUILD_ID_SIZE;
    return left->size && right->size &&
           memcmp(left->bytes, right->bytes, from_perf ? PERF_BUILD_ID_SIZE : PL_BUILD_ID_MAX) == 0;
}

const char *pl_build_id_format(const struct pl_build_id *id, char text[PL_BUILD_ID_TEXT_SIZE])
{
    pl_format_hex(id->bytes, id->size, text);
    return text;
}
