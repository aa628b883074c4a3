/* Growable bytes, written in little-endian order. Zeroed, a buffer is empty.
 * Running out of memory sets `failed` and drops the write, so a writer checks once, at its end. */
#ifndef PL_BASE_BUFFER_H
#define PL_BASE_BUFFER_H

#include "base/compiler.h"

struct pl_buffer {
    uint8_t *data;
    size_t size;
    size_t capacity;
    bool failed;
};

void pl_buffer_deinit(struct pl_buffer *buffer);
#define PL_AUTO_BUFFER PL_CLEANUP(pl_buffer_deinit)

/* Makes the buffer `size` bytes longer and returns the new part, or null. */
uint8_t *pl_buffer_extend(struct pl_buffer *buffer, size_t size);
/* Gives back the memory that is not in use. */
void pl_buffer_trim(struct pl_buffer *buffer);
/* Removes the first `size` bytes. */
void pl_buffer_drop(struct pl_buffer *buffer, size_t size);

void pl_buffer_put(struct pl_buffer *buffer, const void *data, size_t size);
void pl_buffer_put_u8(struct pl_buffer *buffer, uint8_t value);
void pl_buffer_put_u16(struct pl_buffer *buffer, uint16_t value);
void pl_buffer_put_u32(struct pl_buffer *buffer, uint32_t value);
void pl_buffer_put_u64(struct pl_buffer *buffer, uint64_t value);
void pl_buffer_put_uleb(struct pl_buffer *buffer, uint64_t value);
/* With its terminator; null is written as "". */
void pl_buffer_put_string(struct pl_buffer *buffer, const char *text);
/* Without a terminator. */
void pl_buffer_print(struct pl_buffer *buffer, const char *format, ...) PL_PRINTF(2, 3);

/* The contents as a string, valid until the next write; "" after a failure. */
const char *pl_buffer_text(struct pl_buffer *buffer);

static inline struct pl_bytes pl_buffer_bytes(const struct pl_buffer *buffer)
{
    return (struct pl_bytes){buffer->data, buffer->size};
}

#endif
