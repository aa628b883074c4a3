/* Tags, lengths and values. */
#include "query/formats/protobuf.h"

#include <string.h>

#include "query/formats/sink.h"

enum wire_type {
    VARINT = 0,
    FIXED_64 = 1,
    WITH_LENGTH = 2,
};

enum {
    TYPE_BITS = 3,
    LONGEST_VARINT = 10,
};

static void put_tag(struct pl_buffer *output, unsigned field, enum wire_type type)
{
    pl_buffer_put_uleb(output, (uint64_t)field << TYPE_BITS | type);
}

void pl_proto_number(struct pl_buffer *output, unsigned field, uint64_t value)
{
    put_tag(output, field, VARINT);
    pl_buffer_put_uleb(output, value);
}

void pl_proto_real(struct pl_buffer *output, unsigned field, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    put_tag(output, field, FIXED_64);
    pl_buffer_put_u64(output, bits);
}

void pl_proto_text(struct pl_buffer *output, unsigned field, const char *text)
{
    size_t start = pl_proto_begin(output, field);
    pl_put_escaped(output, text, NULL);
    pl_proto_end(output, start);
}

size_t pl_proto_begin(struct pl_buffer *output, unsigned field)
{
    put_tag(output, field, WITH_LENGTH);
    return output->size;
}

/* The length is written after the contents, and then moved before them. */
void pl_proto_end(struct pl_buffer *output, size_t start)
{
    size_t end = output->size;
    pl_buffer_put_uleb(output, end - start);
    if (output->failed)
        return;
    uint8_t length[LONGEST_VARINT];
    size_t size = output->size - end;
    memcpy(length, output->data + end, size);
    memmove(output->data + start + size, output->data + start, end - start);
    memcpy(output->data + start, length, size);
}
