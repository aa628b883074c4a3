/* The layouts of single annotation messages, in each dialect. */
#ifndef PL_SOURCE_ANNOTATION_MESSAGES_H
#define PL_SOURCE_ANNOTATION_MESSAGES_H

#include "base/buffer.h"
#include "wire/event.h"

enum pl_dialect {
    PL_DIALECT_STREAMLINE,
    PL_DIALECT_DRIVER,
    PL_DIALECT_RING,
};

enum {
    PL_LONGEST_MESSAGE = 128 << 10,
    PL_LONGEST_IMAGE_MESSAGE = 16 << 20,
};

struct pl_message_extent {
    uint64_t size; /* with its header; 0 when more bytes are needed to tell */
    bool is_image;
    bool is_lost; /* no message starts here, so nothing after it can be found */
};

struct pl_message_extent pl_message_measure(enum pl_dialect dialect, struct pl_bytes bytes);

/* Holds the texts and data that are not in the message as an event needs them. */
struct pl_message_scratch {
    struct pl_buffer text;
    struct pl_buffer data;
};

/* Sets the event's kind and annotation, and its time and thread if the message has them. The kind
 * is PL_EVENT_IGNORED for a newer message, and PL_EVENT_DAMAGED for a broken one. */
void pl_message_parse(enum pl_dialect dialect, struct pl_bytes message,
                      struct pl_message_scratch *scratch, struct pl_event *event);

#endif
