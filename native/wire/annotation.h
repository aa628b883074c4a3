/* What a profiled program says about itself, as typed events, and how a capture stores the bytes
 * that it sent. docs/annotation-format.md specifies those. */
#ifndef PL_WIRE_ANNOTATION_H
#define PL_WIRE_ANNOTATION_H

#include "base/compiler.h"

/* Each names the fields that it sets. Numbers are private to the event's process. */
enum pl_annotation_kind {
    /* Ends the span on the thread's channel `id`, and begins another unless `text` is empty. */
    PL_ANNOTATION_TEXT,
    PL_ANNOTATION_BEGIN,        /* a span `text`, inside those open on the channel `name` */
    PL_ANNOTATION_END,          /* of the innermost span on the channel `name` */
    PL_ANNOTATION_CHANNEL_NAME, /* channel `id` is `text`, in the group `parent` */
    PL_ANNOTATION_GROUP_NAME,   /* group `id` is `text` */
    PL_ANNOTATION_MARKER,       /* `text` */
    PL_ANNOTATION_IMAGE,        /* `text`, and an image file in `data` */
    /* Counter `id` is `name`, with `unit` and `counter_class`. `value` divides its values. `data`
     * has for each activity a 32-bit colour and a name with its terminator. */
    PL_ANNOTATION_COUNTER,
    PL_ANNOTATION_VALUE,       /* `value` of counter `id` on `core` */
    PL_ANNOTATION_NAMED_VALUE, /* `value` of the counter `name`, with `unit` and `counter_class` */
    PL_ANNOTATION_ACTIVITY,    /* `core` of counter `id` takes up activity `value`; 0 is none */
    PL_ANNOTATION_MAP_NAME,    /* custom activity map `map` is `text` */
    PL_ANNOTATION_MAP_TRACK,   /* its track `id` is `text`, below track `parent` or PL_NONE */
    /* Job `id` of `map` is `text`, runs on track `parent` for `value` nanoseconds, and waits for
     * the jobs whose 32-bit numbers are in `data`. The next three say the same in parts. */
    PL_ANNOTATION_JOB,
    PL_ANNOTATION_JOB_START,
    PL_ANNOTATION_JOB_DEPENDENCIES,
    PL_ANNOTATION_JOB_STOP,
};

enum pl_annotation_class {
    PL_ANNOTATION_DELTA,
    PL_ANNOTATION_ABSOLUTE,
    PL_ANNOTATION_INCIDENT,
    PL_ANNOTATION_STATE, /* it has activities instead of values */
};

enum {
    PL_COLOR_IS_SET = 1 << 24
};

struct pl_annotation_event {
    enum pl_annotation_kind kind;
    enum pl_annotation_class counter_class;
    uint32_t color; /* PL_COLOR_IS_SET | 0xRRGGBB, or 0 to leave it open */
    uint32_t id;
    uint32_t parent;
    uint32_t map;
    uint32_t core;
    bool is_per_core;  /* of a counter */
    bool follows_loss; /* the thread had to drop some before this one */
    int64_t value;
    const char *text; /* none of the three is null, and none need be UTF-8 */
    const char *name;
    const char *unit;
    struct pl_bytes data;
};

/* The first line of a stream from pathline_annotate.h. */
#define PL_RING_GREETING "PATHLINE 1\n"

enum {
    PL_RECORD_ANNOTATION = 0x504c0002
};

/* Among a capture's records: the next `count` bytes of a stream, which follow, padded to a multiple
 * of 8. A count of 0 closes the stream. */
struct pl_annotation_record {
    uint32_t type;
    uint16_t misc;
    uint16_t size;
    uint32_t stream;
    uint32_t count;
    uint32_t pid; /* as the kernel knows them; unless 0, they replace the stream's own */
    uint32_t tid;
    int64_t clock_offset_ns; /* turns the stream's times into the capture's */
};

#endif
