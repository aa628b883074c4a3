/* Part of pathline.h: turning a recording into a report. */
#ifndef PATHLINE_ANALYSIS_H
#define PATHLINE_ANALYSIS_H

#include "task.h"

enum pl_unwinder {
    PL_UNWINDER_BUILTIN = 0,
    PL_UNWINDER_LIBUNWIND = 1, /* a second opinion, for the host's architecture only */
};

enum pl_analysis_flag {
    PL_ANALYSIS_OVERWRITE = 1,  /* replace a report that is already at `output` */
    PL_ANALYSIS_NO_CACHE = 2,   /* neither read nor write the cache */
    PL_ANALYSIS_NO_SOURCES = 4, /* keep no source text in the report */
    PL_ANALYSIS_NO_CODE = 8,    /* keep no machine code in the report */
    /* The input is being recorded, or is about to be. The report grows with it, and the task sends
     * PL_TASK_READABLE whenever opening it afresh shows more. It finishes after the capture, with
     * what an analysis of the saved capture gives. `output` must not exist. */
    PL_ANALYSIS_FOLLOW = 16,
};

struct pl_analysis_options {
    uint32_t size;
    uint32_t flags;            /* enum pl_analysis_flag */
    const char *program;       /* the `pathline` executable; null looks on PATH */
    const char *input;         /* a .plc, an .apc or a perf.data, recognised by content */
    const char *output;        /* the .plr to write */
    const char *const *images; /* ELF files, or trees to search for them */
    uint32_t image_count;
    uint32_t unwinder;    /* enum pl_unwinder */
    const char *sysroot;  /* a copy of the target's root file system */
    const char *kallsyms; /* a copy of the target's /proc/kallsyms */
};

/* If an image crashes the analysis, the task warns and starts again without that image. */
PL_API struct pl_error *pl_analysis_start(const struct pl_analysis_options *options,
                                          struct pl_task **task);

#endif
