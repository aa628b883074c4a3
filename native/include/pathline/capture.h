/* Part of pathline.h: recording a capture, and listing those on disk. */
#ifndef PATHLINE_CAPTURE_H
#define PATHLINE_CAPTURE_H

#include "task.h"

struct pl_table;

enum pl_capture_scope {
    PL_SCOPE_COMMAND = 0, /* start `command`, and end with it */
    PL_SCOPE_PROCESSES = 1,
    PL_SCOPE_SYSTEM = 2,
};

enum pl_call_graph {
    PL_CALL_GRAPH_DEFAULT = 0,
    PL_CALL_GRAPH_NONE = 1,
    PL_CALL_GRAPH_FRAME_POINTERS = 2,
    PL_CALL_GRAPH_DWARF = 3,
};

struct pl_capture_options {
    uint32_t size;
    uint32_t scope;             /* enum pl_capture_scope */
    const char *program;        /* the `pathline` executable; null looks on PATH */
    const char *output;         /* the .plc to create; it must not exist */
    const char *target;         /* null is this machine */
    const char *const *command; /* the program and its arguments */
    uint32_t command_count;
    uint32_t pid_count;
    const uint32_t *pids;
    const char *working_directory;
    uint32_t rate_hz;     /* 0 is the normal rate */
    uint32_t call_graph;  /* enum pl_call_graph */
    uint64_t duration_ns; /* 0 runs until stopped */
};

PL_API struct pl_error *pl_capture_start(const struct pl_capture_options *options,
                                         struct pl_task **task);

/* Lists the captures and reports in `folder`, newest capture first, each followed by its reports.
 * Columns: kind ("capture" or "report"), name, path, capture (the path of a report's capture, or
 * empty), state ("complete", "incomplete", "recording" or "damaged"), started (seconds since
 * 1970), duration and bytes. */
PL_API struct pl_error *pl_catalog_list(const char *folder, struct pl_table **table);

#endif
