/* Parses annotation messages. docs/annotation-format.md has the layouts. */
#include "source/annotation_messages.h"

#include "base/cursor.h"

enum streamline_type {
    TYPE_TEXT = 1,
    TYPE_COLORED_TEXT = 2,
    TYPE_CHANNEL_NAME = 3,
    TYPE_GROUP_NAME = 4,
    TYPE_IMAGE = 5,
    TYPE_MARKER = 6,
    TYPE_COLORED_MARKER = 7,
    TYPE_COUNTER = 8,
    TYPE_VALUE = 9,
    TYPE_ACTIVITY = 10,
    TYPE_TRACK = 11,
    TYPE_JOB = 12,
    TYPE_MAP_NAME = 13,
    TYPE_JOB_START = 14,
    TYPE_JOB_DEPENDENCIES = 15,
    TYPE_JOB_STOP = 16,
};

enum streamline_class {
    CLASS_DELTA = 1,
    CLASS_ABSOLUTE = 2,
    CLASS_ACTIVITY = 3,
    CLASS_INCIDENT = 4,
};

enum driver_code {
    DRIVER_IMAGE = 4,
    DRIVER_MARKER = 5,
    DRIVER_TEXT = 6,
    DRIVER_CHANNEL_NAME = 7,
    DRIVER_GROUP_NAME = 8,
};

enum ring_kind {
    RING_BEGIN = 1,
    RING_END = 2,
    RING_MARKER = 3,
    RING_SET = 4,
    RING_ADD = 5,
};

enum {
    STREAMLINE_HEADER_SIZE = 5,
    RING_HEADER_SIZE = 24,
    RING_FOLLOWS_LOSS = 1,
    COLOR_ESCAPE = 0x1b,
    DRIVER_ESCAPE = 0x1c,
    COLOR_SIZE = 4,
    PRESENTATION_FIELDS = 5, /* composition, rendering, two kinds of averaging and percentage */
};

static uint32_t read_id(struct pl_cursor *cursor)
{
    return (uint32_t)pl_cursor_sleb(cursor);
}

static uint32_t read_rgb(struct pl_cursor *cursor)
{
    uint32_t color = pl_cursor_u8(cursor);
    color = color << 8 | pl_cursor_u8(cursor);
    return PL_COLOR_IS_SET | color << 8 | pl_cursor_u8(cursor);
}

static uint32_t read_color(struct pl_cursor *cursor)
{
    uint32_t color = read_rgb(cursor);
    return pl_cursor_u8(cursor) == COLOR_ESCAPE ? color : 0;
}

static const char *read_rest(struct pl_cursor *cursor, struct pl_message_scratch *scratch)
{
    struct pl_bytes rest = pl_cursor_bytes(cursor, pl_cursor_left(cursor));
    pl_buffer_put(&scratch->text, rest.data, rest.size);
    return pl_buffer_text(&scratch->text);
}

/* The primary one comes first, and only once. */
static struct pl_bytes read_dependencies(struct pl_cursor *cursor, struct pl_buffer *jobs)
{
    uint32_t primary = read_id(cursor);
    uint32_t count = read_id(cursor);
    if (primary != PL_NONE)
        pl_buffer_put_u32(jobs, primary);
    for (; count && pl_cursor_expect(cursor, count, 1); count--) {
        uint32_t job = read_id(cursor);
        if (job != primary)
            pl_buffer_put_u32(jobs, job);
    }
    return pl_buffer_bytes(jobs);
}

static enum pl_annotation_class read_class(struct pl_cursor *cursor)
{
    switch (read_id(cursor)) {
    case CLASS_ABSOLUTE:
        return PL_ANNOTATION_ABSOLUTE;
    case CLASS_ACTIVITY:
        return PL_ANNOTATION_STATE;
    case CLASS_INCIDENT:
        return PL_ANNOTATION_INCIDENT;
    default:
        return PL_ANNOTATION_DELTA;
    }
}

static void parse_counter(struct pl_cursor *cursor, struct pl_message_scratch *scratch,
                          struct pl_annotation_event *counter)
{
    counter->kind = PL_ANNOTATION_COUNTER;
    counter->id = read_id(cursor);
    counter->is_per_core = read_id(cursor);
    counter->counter_class = read_class(cursor);
    read_id(cursor); /* how to combine the values in a bin */
    counter->value = read_id(cursor);
    for (size_t i = 0; i < PRESENTATION_FIELDS; i++)
        read_id(cursor);
    uint32_t activities = read_id(cursor);
    read_id(cursor); /* the number of cores */
    counter->color = read_color(cursor);
    for (; activities && pl_cursor_expect(cursor, activities, 1 + COLOR_SIZE); activities--) {
        const char *name = pl_cursor_string(cursor);
        pl_buffer_put_u32(&scratch->data, read_color(cursor));
        pl_buffer_put_string(&scratch->data, name);
    }
    counter->data = pl_buffer_bytes(&scratch->data);
    const char *title = pl_cursor_string(cursor);
    const char *name = pl_cursor_string(cursor);
    pl_buffer_print(&scratch->text, "%s%s%s", title, *title && *name ? ": " : "", name);
    counter->name = pl_buffer_text(&scratch->text);
    counter->unit = pl_cursor_string(cursor);
}

static void parse_job(uint8_t type, struct pl_cursor *cursor, struct pl_message_scratch *scratch,
                      struct pl_event *event)
{
    struct pl_annotation_event *job = &event->annotation;
    bool begins = type == TYPE_JOB || type == TYPE_JOB_START;
    job->map = read_id(cursor);
    job->id = read_id(cursor);
    if (begins)
        job->parent = read_id(cursor);
    event->time_ns = (uint64_t)pl_cursor_sleb(cursor);
    if (type == TYPE_JOB)
        job->value = pl_cursor_sleb(cursor);
    if (begins)
        job->color = read_color(cursor);
    if (type == TYPE_JOB || type == TYPE_JOB_DEPENDENCIES)
        job->data = read_dependencies(cursor, &scratch->data);
    if (begins)
        job->text = read_rest(cursor, scratch);
}

static void parse_timed(uint8_t type, struct pl_cursor *cursor, struct pl_message_scratch *scratch,
                        struct pl_event *event)
{
    struct pl_annotation_event *annotation = &event->annotation;
    event->time_ns = (uint64_t)pl_cursor_sleb(cursor);
    if (type == TYPE_IMAGE) {
        annotation->text = pl_cursor_string(cursor);
        annotation->data = pl_cursor_bytes(cursor, pl_cursor_left(cursor));
    } else if (type == TYPE_VALUE || type == TYPE_ACTIVITY) {
        annotation->core = read_id(cursor);
        annotation->id = read_id(cursor);
        annotation->value = pl_cursor_sleb(cursor);
    } else {
        if (annotation->kind != PL_ANNOTATION_MARKER)
            annotation->id = read_id(cursor);
        if (type == TYPE_CHANNEL_NAME)
            annotation->parent = read_id(cursor);
        if (type == TYPE_COLORED_TEXT || type == TYPE_COLORED_MARKER)
            annotation->color = read_color(cursor);
        annotation->text = read_rest(cursor, scratch);
    }
}

static void parse_streamline(struct pl_cursor *cursor, struct pl_message_scratch *scratch,
                             struct pl_event *event)
{
    static const enum pl_annotation_kind kinds[] = {
        [TYPE_TEXT] = PL_ANNOTATION_TEXT,
        [TYPE_COLORED_TEXT] = PL_ANNOTATION_TEXT,
        [TYPE_CHANNEL_NAME] = PL_ANNOTATION_CHANNEL_NAME,
        [TYPE_GROUP_NAME] = PL_ANNOTATION_GROUP_NAME,
        [TYPE_IMAGE] = PL_ANNOTATION_IMAGE,
        [TYPE_MARKER] = PL_ANNOTATION_MARKER,
        [TYPE_COLORED_MARKER] = PL_ANNOTATION_MARKER,
        [TYPE_COUNTER] = PL_ANNOTATION_COUNTER,
        [TYPE_VALUE] = PL_ANNOTATION_VALUE,
        [TYPE_ACTIVITY] = PL_ANNOTATION_ACTIVITY,
        [TYPE_TRACK] = PL_ANNOTATION_MAP_TRACK,
        [TYPE_JOB] = PL_ANNOTATION_JOB,
        [TYPE_MAP_NAME] = PL_ANNOTATION_MAP_NAME,
        [TYPE_JOB_START] = PL_ANNOTATION_JOB_START,
        [TYPE_JOB_DEPENDENCIES] = PL_ANNOTATION_JOB_DEPENDENCIES,
        [TYPE_JOB_STOP] = PL_ANNOTATION_JOB_STOP,
    };
    struct pl_annotation_event *annotation = &event->annotation;
    uint8_t type = pl_cursor_u8(cursor);
    pl_cursor_seek(cursor, STREAMLINE_HEADER_SIZE);
    if (!type || type >= PL_COUNT_OF(kinds)) {
        event->kind = PL_EVENT_IGNORED;
        return;
    }
    annotation->kind = kinds[type];
    if (type == TYPE_COUNTER) {
        parse_counter(cursor, scratch, annotation);
    } else if (type == TYPE_TRACK || type == TYPE_MAP_NAME) {
        annotation->map = read_id(cursor);
        if (type == TYPE_TRACK) {
            annotation->id = read_id(cursor);
            annotation->parent = read_id(cursor);
        }
        annotation->text = read_rest(cursor, scratch);
    } else if (type >= TYPE_JOB) {
        parse_job(type, cursor, scratch, event);
    } else {
        parse_timed(type, cursor, scratch, event);
    }
}

/* Reads as far as the image, if there is one, and returns that one's size. */
static uint32_t read_driver_head(struct pl_cursor *cursor, uint8_t code,
                                 struct pl_annotation_event *annotation, struct pl_cursor *text)
{
    if (code >= DRIVER_TEXT)
        annotation->id = pl_cursor_u32(cursor);
    if (code == DRIVER_CHANNEL_NAME)
        annotation->parent = pl_cursor_u32(cursor);
    *text = pl_cursor_sub(cursor, pl_cursor_u16(cursor));
    return code == DRIVER_IMAGE ? pl_cursor_u32(cursor) : 0;
}

static void parse_driver(struct pl_cursor *cursor, struct pl_message_scratch *scratch,
                         struct pl_annotation_event *annotation)
{
    static const enum pl_annotation_kind kinds[] = {
        [DRIVER_IMAGE] = PL_ANNOTATION_IMAGE,
        [DRIVER_MARKER] = PL_ANNOTATION_MARKER,
        [DRIVER_TEXT] = PL_ANNOTATION_TEXT,
        [DRIVER_CHANNEL_NAME] = PL_ANNOTATION_CHANNEL_NAME,
        [DRIVER_GROUP_NAME] = PL_ANNOTATION_GROUP_NAME,
    };
    pl_cursor_skip(cursor, 1);
    uint8_t code = pl_cursor_u8(cursor); /* measuring has checked it */
    struct pl_cursor text;
    annotation->kind = kinds[code];
    annotation->data = pl_cursor_bytes(cursor, read_driver_head(cursor, code, annotation, &text));
    if (pl_cursor_left(&text) >= COLOR_SIZE && *text.next == COLOR_ESCAPE) {
        pl_cursor_skip(&text, 1);
        annotation->color = read_rgb(&text);
    }
    annotation->text = read_rest(&text, scratch);
}

static void parse_ring(struct pl_cursor *cursor, struct pl_event *event)
{
    static const enum pl_annotation_kind kinds[] = {
        [RING_BEGIN] = PL_ANNOTATION_BEGIN,     [RING_END] = PL_ANNOTATION_END,
        [RING_MARKER] = PL_ANNOTATION_MARKER,   [RING_SET] = PL_ANNOTATION_NAMED_VALUE,
        [RING_ADD] = PL_ANNOTATION_NAMED_VALUE,
    };
    struct pl_annotation_event *annotation = &event->annotation;
    pl_cursor_skip(cursor, sizeof(uint16_t));
    uint8_t kind = pl_cursor_u8(cursor);
    if (!kind || kind >= PL_COUNT_OF(kinds)) {
        event->kind = PL_EVENT_IGNORED;
        return;
    }
    annotation->kind = kinds[kind];
    annotation->counter_class = kind == RING_SET ? PL_ANNOTATION_ABSOLUTE : PL_ANNOTATION_INCIDENT;
    annotation->follows_loss = pl_cursor_u8(cursor) & RING_FOLLOWS_LOSS;
    event->tid = pl_cursor_u32(cursor);
    event->time_ns = pl_cursor_u64(cursor);
    annotation->value = (int64_t)pl_cursor_u64(cursor);
    annotation->name = pl_cursor_string(cursor);
    *(kind >= RING_SET ? &annotation->unit : &annotation->text) = pl_cursor_string(cursor);
}

static struct pl_message_extent measure_driver(struct pl_cursor *cursor)
{
    uint8_t escape = pl_cursor_u8(cursor);
    uint8_t code = pl_cursor_u8(cursor);
    if (!cursor->failed &&
        (escape != DRIVER_ESCAPE || code < DRIVER_IMAGE || code > DRIVER_GROUP_NAME))
        return (struct pl_message_extent){.is_lost = true};
    struct pl_annotation_event unused;
    struct pl_cursor text;
    uint64_t image_size = read_driver_head(cursor, code, &unused, &text);
    return (struct pl_message_extent){pl_cursor_offset(cursor) + image_size,
                                      .is_image = code == DRIVER_IMAGE};
}

struct pl_message_extent pl_message_measure(enum pl_dialect dialect, struct pl_bytes bytes)
{
    struct pl_cursor cursor = pl_cursor_of(bytes);
    struct pl_message_extent extent = {0};
    if (dialect == PL_DIALECT_STREAMLINE) {
        extent.is_image = pl_cursor_u8(&cursor) == TYPE_IMAGE;
        extent.size = (uint64_t)pl_cursor_u32(&cursor) + STREAMLINE_HEADER_SIZE;
    } else if (dialect == PL_DIALECT_RING) {
        extent.size = pl_cursor_u16(&cursor);
        extent.is_lost = extent.size < RING_HEADER_SIZE;
    } else {
        extent = measure_driver(&cursor);
    }
    return cursor.failed ? (struct pl_message_extent){0} : extent;
}

void pl_message_parse(enum pl_dialect dialect, struct pl_bytes message,
                      struct pl_message_scratch *scratch, struct pl_event *event)
{
    struct pl_cursor cursor = pl_cursor_of(message);
    scratch->text.size = scratch->data.size = 0;
    event->kind = PL_EVENT_ANNOTATION;
    event->annotation = (struct pl_annotation_event){0};
    if (dialect == PL_DIALECT_STREAMLINE)
        parse_streamline(&cursor, scratch, event);
    else if (dialect == PL_DIALECT_RING)
        parse_ring(&cursor, event);
    else
        parse_driver(&cursor, scratch, &event->annotation);
    if (cursor.failed)
        event->kind = PL_EVENT_DAMAGED;
}
