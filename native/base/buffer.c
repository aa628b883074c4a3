/* Growable bytes. */
#include "base/buffer.h"

#include "base/error.h"
#include "base/text.h"

enum {
    FIRST_CAPACITY = 256
};

void pl_buffer_deinit(struct pl_buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct pl_buffer){0};
}

uint8_t *pl_buffer_extend(struct pl_buffer *buffer, size_t size)
{
    size_t needed;
    if (buffer->failed || pl_add_overflows(buffer->size, size, &needed)) {
        buffer->failed = true;
        return NULL;
    }
    if (needed > buffer->capacity || !buffer->data) {
        size_t capacity = PL_MAX(needed, PL_MAX(buffer->capacity * 2, (size_t)FIRST_CAPACITY));
        uint8_t *data = pl_noted(realloc(buffer->data, capacity));
        if (!data) {
            buffer->failed = true;
            return NULL;
        }
        buffer->data = data;
        buffer->capacity = capacity;
    }
    buffer->size = needed;
    return buffer->data + needed - size;
}

void pl_buffer_trim(struct pl_buffer *buffer)
{
    uint8_t *data = realloc(buffer->data, buffer->size + 1);
    if (data) {
        buffer->data = data;
        buffer->capacity = buffer->size + 1;
    }
}

void pl_buffer_drop(struct pl_buffer *buffer, size_t size)
{
    if (size < buffer->size)
        memmove(buffer->data, buffer->data + size, buffer->size - size);
    buffer->size -= PL_MIN(size, buffer->size);
}

void pl_buffer_put(struct pl_buffer *buffer, const void *data, size_t size)
{
    uint8_t *place = pl_buffer_extend(buffer, size);
    if (place && size)
        memcpy(place, data, size);
}

void pl_buffer_put_u8(struct pl_buffer *buffer, uint8_t value)
{
    pl_buffer_put(buffer, &value, sizeof value);
}

void pl_buffer_put_u16(struct pl_buffer *buffer, uint16_t value)
{
    pl_buffer_put(buffer, &value, sizeof value);
}

void pl_buffer_put_u32(struct pl_buffer *buffer, uint32_t value)
{
    pl_buffer_put(buffer, &value, sizeof value);
}

void pl_buffer_put_u64(struct pl_buffer *buffer, uint64_t value)
{
    pl_buffer_put(buffer, &value, sizeof value);
}

void pl_buffer_put_uleb(struct pl_buffer *buffer, uint64_t value)
{
    enum {
        LONGEST = 10
    };
    uint8_t *place = pl_buffer_extend(buffer, LONGEST);
    if (!place)
        return;
    for (; value >= 0x80; value >>= 7)
        *place++ = (uint8_t)(value | 0x80);
    *place++ = (uint8_t)value;
    buffer->size = (size_t)(place - buffer->data);
}

void pl_buffer_put_string(struct pl_buffer *buffer, const char *text)
{
    if (text)
        pl_buffer_put(buffer, text, strlen(text));
    pl_buffer_put_u8(buffer, 0);
}

void pl_buffer_print(struct pl_buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    PL_AUTO_FREE char *text = pl_format_list(format, arguments);
    va_end(arguments);
    if (text)
        pl_buffer_put(buffer, text, strlen(text));
    else
        buffer->failed = true;
}

const char *pl_buffer_text(struct pl_buffer *buffer)
{
    pl_buffer_put_u8(buffer, 0);
    if (buffer->failed)
        return "";
    buffer->size--;
    return (const char *)buffer->data;
}
