/* The checked reader that all untrusted bytes go through.
 *
 * A read past the end yields zeros, sets `failed` and moves to the end, so a parser may read a
 * whole structure and check once. Check before using a value as a size, an index or a bound.
 */
#ifndef PL_BASE_CURSOR_H
#define PL_BASE_CURSOR_H

#include <string.h>

#include "base/compiler.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "Pathline runs on little-endian hosts");

struct pl_cursor {
    const uint8_t *start;
    const uint8_t *next;
    const uint8_t *end;
    bool big_endian;
    bool failed;
};

/* A little-endian cursor. */
static inline struct pl_cursor pl_cursor_over(const void *data, size_t size)
{
    const uint8_t *start = data ? data : (const void *)"";
    return (struct pl_cursor){.start = start, .next = start, .end = start + (data ? size : 0)};
}

static inline struct pl_cursor pl_cursor_of(struct pl_bytes bytes)
{
    return pl_cursor_over(bytes.data, bytes.size);
}

static inline size_t pl_cursor_left(const struct pl_cursor *cursor)
{
    return (size_t)(cursor->end - cursor->next);
}

static inline size_t pl_cursor_offset(const struct pl_cursor *cursor)
{
    return (size_t)(cursor->next - cursor->start);
}

static inline void pl_cursor_fail(struct pl_cursor *cursor)
{
    cursor->failed = true;
    cursor->next = cursor->end;
}

/* Fails unless `count` items of at least `item_size` bytes can follow. Ask before allocating. */
static inline bool pl_cursor_expect(struct pl_cursor *cursor, uint64_t count, size_t item_size)
{
    if (count > pl_cursor_left(cursor) / item_size)
        pl_cursor_fail(cursor);
    return !cursor->failed;
}

static inline void pl_cursor_skip(struct pl_cursor *cursor, uint64_t size)
{
    if (PL_UNLIKELY(size > pl_cursor_left(cursor)))
        pl_cursor_fail(cursor);
    else
        cursor->next += size;
}

static inline void pl_cursor_seek(struct pl_cursor *cursor, uint64_t offset)
{
    if (cursor->failed || offset > (size_t)(cursor->end - cursor->start))
        pl_cursor_fail(cursor);
    else
        cursor->next = cursor->start + offset;
}

/* A cursor over `bytes` that stands at `offset`. */
static inline struct pl_cursor pl_cursor_at(struct pl_bytes bytes, uint64_t offset)
{
    struct pl_cursor cursor = pl_cursor_of(bytes);
    pl_cursor_seek(&cursor, offset);
    return cursor;
}

/* The next `size` bytes, or none on failure. */
static inline struct pl_bytes pl_cursor_bytes(struct pl_cursor *cursor, uint64_t size)
{
    const uint8_t *data = cursor->next;
    pl_cursor_skip(cursor, size);
    return (struct pl_bytes){data, cursor->failed ? 0 : (size_t)size};
}

/* A cursor of its own for the next `size` bytes; failed if they are not all there. */
static inline struct pl_cursor pl_cursor_sub(struct pl_cursor *cursor, uint64_t size)
{
    struct pl_bytes part = pl_cursor_bytes(cursor, size);
    return (struct pl_cursor){part.data, part.data, part.data + part.size, cursor->big_endian,
                              cursor->failed};
}

/* An unsigned integer of 0 to 8 bytes. */
static inline uint64_t pl_cursor_uint(struct pl_cursor *cursor, size_t size)
{
    uint64_t value = 0;
    if (PL_UNLIKELY(size > pl_cursor_left(cursor) || size > sizeof value)) {
        pl_cursor_fail(cursor);
        return 0;
    }
    memcpy(&value, cursor->next, size);
    cursor->next += size;
    if (PL_UNLIKELY(cursor->big_endian) && size)
        value = __builtin_bswap64(value) >> (64 - 8 * size);
    return value;
}

static inline uint8_t pl_cursor_u8(struct pl_cursor *cursor)
{
    if (PL_UNLIKELY(cursor->next == cursor->end)) {
        cursor->failed = true;
        return 0;
    }
    return *cursor->next++;
}

static inline uint16_t pl_cursor_u16(struct pl_cursor *cursor)
{
    return (uint16_t)pl_cursor_uint(cursor, sizeof(uint16_t));
}

static inline uint32_t pl_cursor_u32(struct pl_cursor *cursor)
{
    return (uint32_t)pl_cursor_uint(cursor, sizeof(uint32_t));
}

static inline uint64_t pl_cursor_u64(struct pl_cursor *cursor)
{
    return pl_cursor_uint(cursor, sizeof(uint64_t));
}

/* LEB128. Bits beyond the 64th are dropped. */
static inline uint64_t pl_cursor_leb(struct pl_cursor *cursor, bool is_signed)
{
    uint64_t value = 0;
    unsigned shift = 0;
    uint8_t byte;
    do {
        byte = pl_cursor_u8(cursor);
        if (shift < 64) {
            value |= (uint64_t)(byte & 0x7f) << shift;
            shift += 7;
        }
    } while (byte & 0x80);
    if (is_signed && shift < 64 && (byte & 0x40))
        value |= UINT64_MAX << shift;
    return value;
}

static inline uint64_t pl_cursor_uleb(struct pl_cursor *cursor)
{
    if (PL_LIKELY(cursor->next != cursor->end && *cursor->next < 0x80))
        return *cursor->next++;
    return pl_cursor_leb(cursor, false);
}

static inline int64_t pl_cursor_sleb(struct pl_cursor *cursor)
{
    return (int64_t)pl_cursor_leb(cursor, true);
}

/* A null-terminated string inside the cursor's bytes; "" on failure. */
static inline const char *pl_cursor_string(struct pl_cursor *cursor)
{
    const uint8_t *text = cursor->next;
    const uint8_t *terminator = memchr(text, 0, pl_cursor_left(cursor));
    if (!terminator) {
        pl_cursor_fail(cursor);
        return "";
    }
    cursor->next = terminator + 1;
    return (const char *)text;
}

/* The next line of text, without its LF or CRLF. */
static inline struct pl_bytes pl_cursor_line(struct pl_cursor *cursor)
{
    const uint8_t *newline = memchr(cursor->next, '\n', pl_cursor_left(cursor));
    struct pl_bytes line = {cursor->next,
                            newline ? (size_t)(newline - cursor->next) : pl_cursor_left(cursor)};
    cursor->next = newline ? newline + 1 : cursor->end;
    if (line.size && line.data[line.size - 1] == '\r')
        line.size--;
    return line;
}

#endif
