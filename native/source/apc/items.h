/* How the events of an .apc wait in a batch's storage until they are decoded. */
#ifndef PL_SOURCE_APC_ITEMS_H
#define PL_SOURCE_APC_ITEMS_H

#include "source/apc/description.h"

enum pl_apc_tag {
    PL_APC_RECORD,  /* a kernel record; the tag's upper bits are its core */
    PL_APC_READING, /* a struct pl_apc_change, as is the next */
    PL_APC_SWITCH,
    PL_APC_EVENT,        /* a struct pl_event, and then its path, name or call chain */
    PL_APC_GUESSED_NAME, /* the same, for a thread that is not known otherwise */
    PL_APC_ANNOTATION,
    PL_APC_TAG_BITS = 4,
};

/* If only the tid is known, the pid is PL_NONE, and is looked up when its time has come. */
struct pl_apc_change {
    uint32_t subject; /* the index of a counter, or an enum pl_switch_kind */
    uint32_t cpu;
    uint32_t pid;
    uint32_t tid;
    int64_t value;
};

/* Appends an item, whose contents are `head` and then `tail` with a terminator. */
void pl_apc_item_put(struct pl_buffer *items, uint64_t time_ns, uint32_t tag, struct pl_bytes head,
                     struct pl_bytes tail);
void pl_apc_item_put_event(struct pl_buffer *items, uint32_t tag, const struct pl_event *event,
                           struct pl_bytes tail);
/* Lists the items in the batch's storage as its events. */
struct pl_error *pl_apc_items_list(struct pl_batch *batch);

/* Zeroed, it has seen nothing. */
struct pl_apc_decoder {
    struct pl_map pids_by_tid;
};

void pl_apc_item_decode(struct pl_apc_decoder *decoder,
                        const struct pl_apc_description *description,
                        const struct pl_raw_event *raw, struct pl_event *event);

#endif
