/* gatord's frames: their numbers, their packed fields, and the summary that dates a capture. */
#ifndef PL_GATOR_FRAMES_H
#define PL_GATOR_FRAMES_H

#include "base/cursor.h"

/* The first protocol with each change. The numbers compare as integers. */
enum pl_gator_protocol {
    PL_GATOR_OLDEST = 20, /* before 5.20, every frame is laid out differently */
    PL_GATOR_5_21 = 21,   /* perf blocks have lengths; links move to the activity frame */
    PL_GATOR_5_22 = 22,
    PL_GATOR_5_23_1 = 231, /* ftrace is on the raw clock where the kernel allows */
    PL_GATOR_6_7 = 670,    /* application mode */
    PL_GATOR_7_5 = 750,    /* the command for the current configuration */
    PL_GATOR_7_8 = 780,    /* the kernel can be left out */
    PL_GATOR_8_7 = 870,    /* off-CPU samples */
    PL_GATOR_NEWEST = 950,
};

enum pl_gator_frame {
    PL_FRAME_SUMMARY = 1,
    PL_FRAME_BACKTRACE = 2,
    PL_FRAME_NAME = 3,
    PL_FRAME_COUNTER = 4,
    PL_FRAME_BLOCK_COUNTER = 5,
    PL_FRAME_ANNOTATE = 6,
    PL_FRAME_SCHED = 7,
    PL_FRAME_IDLE = 9,
    PL_FRAME_EXTERNAL = 10,
    PL_FRAME_PERF_ATTRS = 11,
    PL_FRAME_PERF_DATA = 12,
    PL_FRAME_ACTIVITY = 13,
    PL_FRAME_PERF_AUX = 14,
    PL_FRAME_PERF_SYNC = 15,
};

enum {
    PL_GATOR_MAX_FRAME = 256 << 20,
    /* In the driver's backtraces, other cookies stand for files. */
    PL_COOKIE_NONE = 0,
    PL_COOKIE_END = 1,
};

/* Every packed number is signed LEB128, whatever it stands for. */
static inline uint64_t pl_gator_u64(struct pl_cursor *cursor)
{
    return (uint64_t)pl_cursor_sleb(cursor);
}

static inline uint32_t pl_gator_u32(struct pl_cursor *cursor)
{
    return (uint32_t)pl_cursor_sleb(cursor);
}

/* A packed length, and that many bytes. */
static inline struct pl_bytes pl_gator_bytes(struct pl_cursor *cursor)
{
    return pl_cursor_bytes(cursor, pl_gator_u32(cursor));
}

enum pl_gator_summary_code {
    PL_SUMMARY_CLOCKS = 1,
    PL_SUMMARY_CORE_NAME = 3,
};

struct pl_gator_summary {
    bool is_intact; /* otherwise the file went through a conversion of line endings */
    uint64_t wall_ns;
    uint64_t raw_ns; /* CLOCK_MONOTONIC_RAW at the start */
    struct pl_bytes uname;
    uint32_t page_size;
    struct pl_cursor attributes; /* packed names and values, up to an empty name */
};

/* Reads the message after its code. It does not need the protocol, which a capture that was killed
 * does not state. */
void pl_gator_summary_read(struct pl_cursor *body, struct pl_gator_summary *summary);
/* Looks for that message in the body of a summary frame. */
bool pl_gator_summary_find(struct pl_cursor body, struct pl_gator_summary *summary);

#endif
