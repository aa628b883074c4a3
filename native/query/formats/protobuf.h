/* Writes the wire format of Protocol Buffers. Two exports of a few messages each do not earn a
 * library, its code generator and a copy of their schemas. */
#ifndef PL_QUERY_FORMATS_PROTOBUF_H
#define PL_QUERY_FORMATS_PROTOBUF_H

#include "base/buffer.h"

void pl_proto_number(struct pl_buffer *output, unsigned field, uint64_t value);
void pl_proto_real(struct pl_buffer *output, unsigned field, double value);
/* Control characters and invalid UTF-8 become \xNN, since readers print what they get. */
void pl_proto_text(struct pl_buffer *output, unsigned field, const char *text);

/* A nested message, or packed numbers, lies between these two. */
size_t pl_proto_begin(struct pl_buffer *output, unsigned field);
void pl_proto_end(struct pl_buffer *output, size_t start);

#endif
