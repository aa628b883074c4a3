/* Makes counters, and annotations of Android's atrace, out of ftrace's events. */
#ifndef PL_SOURCE_APC_FTRACE_H
#define PL_SOURCE_APC_FTRACE_H

#include "source/apc/pass.h"

/* One of trace_pipe. */
struct pl_error *pl_apc_ftrace_line(struct pl_apc_pass *pass, const char *line);
/* One of a core's ring buffer (kernel/trace/ring_buffer.c). */
struct pl_error *pl_apc_ftrace_page(struct pl_apc_pass *pass, uint32_t cpu, struct pl_bytes page);

#endif
