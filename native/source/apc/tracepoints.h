/* The layouts of tracepoints, from the text of their `format` files. */
#ifndef PL_SOURCE_APC_TRACEPOINTS_H
#define PL_SOURCE_APC_TRACEPOINTS_H

#include "base/buffer.h"
#include "base/error.h"
#include "base/memory.h"

struct pl_trace_field {
    const char *name;
    uint32_t offset;
    uint32_t size;
    bool is_signed;
    bool is_text;
    bool is_located; /* it holds the offset and the length of its contents */
};

struct pl_trace_format {
    const char *name;
    uint32_t id;
    struct pl_trace_field *fields;
    size_t field_count;
};

/* Also takes the text of `header_page`. The result lives in `arena`. */
struct pl_error *pl_trace_format_parse(const char *text, struct pl_arena *arena,
                                       struct pl_trace_format **result);
/* Null if there is no such field, or no format. */
const struct pl_trace_field *pl_trace_field(const struct pl_trace_format *format, const char *name);

/* These give 0 or nothing for a field that is null or lies outside `raw`. */
int64_t pl_trace_number(const struct pl_trace_field *field, struct pl_bytes raw);
struct pl_bytes pl_trace_text(const struct pl_trace_field *field, struct pl_bytes raw);

/* Appends "NAME: FIELD=VALUE ...", which is how the kernel prints most events. */
void pl_trace_render(const struct pl_trace_format *format, struct pl_bytes raw,
                     struct pl_buffer *line);

#endif
