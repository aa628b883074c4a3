/* Part of pathline.h: recording a capture, asking a target what it can do, and listing the
 * captures on disk. docs/capture.md explains the options. */
#ifndef PATHLINE_CAPTURE_H
#define PATHLINE_CAPTURE_H

#include "task.h"

struct pl_table;

/* With the second and third, a command may be given too: the capture then ends with it. */
enum pl_capture_scope {
    PL_SCOPE_COMMAND = 0, /* start `command`, and end with it */
    PL_SCOPE_PROCESSES = 1,
    PL_SCOPE_SYSTEM = 2,
    PL_SCOPE_WAIT = 3, /* wait for a process called `process_name` */
};

enum pl_call_graph {
    PL_CALL_GRAPH_DEFAULT = 0, /* DWARF */
    PL_CALL_GRAPH_NONE = 1,
    PL_CALL_GRAPH_FRAME_POINTERS = 2,
    PL_CALL_GRAPH_DWARF = 3,
};

enum pl_capture_flag {
    PL_CAPTURE_NO_KERNEL = 1, /* otherwise the kernel is sampled where that is allowed */
    PL_CAPTURE_OFF_CPU = 2,   /* add the data sources "off-cpu" and "wakeups" */
    PL_CAPTURE_SUDO = 4,      /* run the agent through sudo */
    /* The command's output and ssh's questions use the caller's terminal. Otherwise output comes
     * as PL_TASK_OUTPUT, and questions go to `askpass`. */
    PL_CAPTURE_SHARE_TERMINAL = 8,
};

/* Which sampled images the capture keeps a copy of. */
enum pl_kept_images {
    PL_KEEP_DEFAULT = 0, /* the user's own for this machine, and all for another */
    PL_KEEP_NONE = 1,
    PL_KEEP_OWN = 2, /* all but the distribution's */
    PL_KEEP_ALL = 3,
};

/* The `rate_hz` of a capture without the timer. */
#define PL_RATE_NONE UINT32_MAX

struct pl_capture_options {
    uint32_t size;
    uint32_t scope;      /* enum pl_capture_scope */
    const char *program; /* the `pathline` executable; null looks on PATH */
    const char *output;  /* the .plc to create; it must not exist */
    const char *target;  /* "ssh://[USER@]HOST[:PORT]", "HOST[:PORT]"; null is this machine */
    const char *const *command; /* the program and its arguments */
    uint32_t command_count;
    uint32_t pid_count;
    const uint32_t *pids;
    const char *working_directory;
    uint32_t rate_hz;               /* 0 is the normal rate */
    uint32_t call_graph;            /* enum pl_call_graph */
    uint64_t duration_ns;           /* 0 runs until stopped */
    uint32_t flags;                 /* enum pl_capture_flag */
    uint32_t stack_bytes;           /* the most that a DWARF sample copies; 0 is 16 KiB */
    uint64_t buffer_bytes;          /* of a one-shot buffer on the target; 0 streams */
    const char *const *events;      /* "COUNTER" to count, or "COUNTER@EVERY" to sample on */
    const char *const *environment; /* "NAME=VALUE", added to the command's */
    uint32_t event_count;
    uint32_t environment_count;
    const char *user; /* that the command runs as */
    const char *process_name;
    const char *counter_file; /* on this machine: declares the user's own counters */
    const char *token;        /* of a listening agent; null takes PATHLINE_TOKEN */
    const char *agent;        /* an agent that is installed on the target; null copies one there */
    const char *const *ssh_options; /* "NAME=VALUE", each passed to ssh with -o */
    uint32_t ssh_option_count;
    uint32_t kept_images; /* enum pl_kept_images */
    /* The program that answers the questions of ssh and sudo; null takes SSH_ASKPASS. */
    const char *askpass;
};

/* The task's progress has the stages "Connecting", "Waiting", "Recording" and "Finishing". If the
 * link breaks, the task fails with PL_ERROR_TARGET and the capture is kept, marked incomplete. */
PL_API struct pl_error *pl_capture_start(const struct pl_capture_options *options,
                                         struct pl_task **task);

/* These two use only the options that say how to reach the target, and `counter_file`. */

/* Columns: name, title, group, unit, class ("delta", "absolute" or "incident"), sampling ("yes" if
 * it takes @EVERY), slots (how many of its group count at once; no value for any number), cpus,
 * alias (the agent's name for a counter of gatord's, which `events` takes too). */
PL_API struct pl_error *pl_target_list_counters(const struct pl_capture_options *options,
                                                struct pl_cancel *cancel, struct pl_table **table);
/* Columns: topic, verdict ("ok", "limited" or "problem"), finding, remedy. */
PL_API struct pl_error *pl_target_check(const struct pl_capture_options *options,
                                        struct pl_cancel *cancel, struct pl_table **table);

/* Lists the captures and reports in `folder`, newest capture first, each followed by its reports.
 * Columns: kind ("capture" or "report"), name, path, capture (the path of a report's capture, or
 * empty), state ("complete", "incomplete", "recording" or "damaged"), started (seconds since
 * 1970), duration (no value if it is unknown) and bytes. */
PL_API struct pl_error *pl_catalog_list(const char *folder, struct pl_table **table);

#endif
