/* Buffered output to a descriptor, and the escaping that all text formats share. */
#ifndef PL_QUERY_FORMATS_SINK_H
#define PL_QUERY_FORMATS_SINK_H

#include "base/buffer.h"
#include "base/error.h"

struct pl_sink {
    int fd;
    const char *name; /* for messages */
    struct pl_buffer waiting;
};

void pl_sink_deinit(struct pl_sink *sink);
#define PL_AUTO_SINK PL_CLEANUP(pl_sink_deinit)

/* Writes what is waiting, if there is enough to be worth it. */
struct pl_error *pl_sink_drain(struct pl_sink *sink);
struct pl_error *pl_sink_flush(struct pl_sink *sink);

/* Appends what stands for an ASCII character and returns true, or leaves it to the default. */
typedef bool pl_escape_rule(struct pl_buffer *output, char character);

/* Appends `text`. By default, control characters and invalid UTF-8 become \xNN. `rule` may be
 * null. */
void pl_put_escaped(struct pl_buffer *output, const char *text, pl_escape_rule *rule);

#endif
