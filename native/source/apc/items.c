/* Stores and decodes items. */
#include "source/apc/items.h"

#include "source/annotations.h"

struct header {
    uint64_t time_ns;
    uint32_t size;
    uint32_t tag;
};

static size_t padded(size_t size)
{
    return (size + sizeof(uint64_t) - 1) / sizeof(uint64_t) * sizeof(uint64_t);
}

void pl_apc_item_put(struct pl_buffer *items, uint64_t time_ns, uint32_t tag, struct pl_bytes head,
                     struct pl_bytes tail)
{
    struct header header = {time_ns, (uint32_t)(head.size + tail.size + (tail.data != NULL)), tag};
    uint8_t *place = pl_buffer_extend(items, sizeof header + padded(header.size));
    if (!place)
        return;
    memcpy(place, &header, sizeof header);
    memcpy(place += sizeof header, head.data, head.size);
    if (tail.data) {
        memcpy(place + head.size, tail.data, tail.size);
        place[head.size + tail.size] = '\0';
    }
}

void pl_apc_item_put_event(struct pl_buffer *items, uint32_t tag, const struct pl_event *event,
                           struct pl_bytes tail)
{
    tail.data = tail.data ? tail.data : (const uint8_t *)"";
    pl_apc_item_put(items, event->time_ns, tag,
                    (struct pl_bytes){(const uint8_t *)event, sizeof *event}, tail);
}

struct pl_error *pl_apc_items_list(struct pl_batch *batch)
{
    PL_TRY_ALLOC(!batch->storage.failed);
    struct header header;
    for (size_t at = 0; at < batch->storage.size; at += sizeof header + padded(header.size)) {
        const uint8_t *item = batch->storage.data + at;
        memcpy(&header, item, sizeof header);
        struct pl_raw_event raw = {header.time_ns, item + sizeof header, header.size, header.tag};
        PL_TRY_ALLOC(pl_vector_push(&batch->events, raw));
    }
    return NULL;
}

static void decode_record(const struct pl_apc_description *description,
                          const struct pl_raw_event *raw, struct pl_event *event)
{
    pl_perf_record_decode(&description->perf.decoder, (struct pl_bytes){raw->data, raw->size},
                          event);
    event->cpu = raw->tag >> PL_APC_TAG_BITS;
    event->time_ns = raw->time_ns;
    event->source = event->source < description->roles.count
                        ? description->roles.items[event->source].data_source
                        : PL_NONE;
    /* The loss is of the whole ring, whichever event reports it. */
    if (event->kind == PL_EVENT_LOSS)
        event->source = PL_NONE;
}

static void decode_change(const struct pl_raw_event *raw, struct pl_event *event)
{
    struct pl_apc_change change;
    memcpy(&change, raw->data, sizeof change);
    *event = (struct pl_event){PL_EVENT_SWITCH, PL_NONE,    raw->time_ns,
                               change.pid,      change.tid, .cpu = change.cpu};
    if (raw->tag == PL_APC_SWITCH) {
        event->switch_kind = (enum pl_switch_kind)change.subject;
    } else {
        event->kind = PL_EVENT_COUNTER;
        event->counter = (struct pl_counter_event){change.subject, change.value};
    }
}

static void decode_event(const struct pl_raw_event *raw, struct pl_event *event)
{
    memcpy(event, raw->data, sizeof *event);
    struct pl_bytes tail = {raw->data + sizeof *event, raw->size - sizeof *event - 1};
    if (event->kind == PL_EVENT_MAPPING)
        event->mapping.path = (const char *)tail.data;
    else if (event->kind == PL_EVENT_THREAD_NAME)
        event->thread_name.name = (const char *)tail.data;
    else
        event->sample.call_chain = tail;
}

void pl_apc_item_decode(struct pl_apc_decoder *decoder,
                        const struct pl_apc_description *description,
                        const struct pl_raw_event *raw, struct pl_event *event)
{
    enum pl_apc_tag tag = raw->tag & ((1U << PL_APC_TAG_BITS) - 1);
    if (tag == PL_APC_RECORD)
        decode_record(description, raw, event);
    else if (tag == PL_APC_READING || tag == PL_APC_SWITCH)
        decode_change(raw, event);
    else if (tag == PL_APC_ANNOTATION)
        pl_annotation_decode(raw, event);
    else
        decode_event(raw, event);
    if (event->tid == PL_NONE || event->kind == PL_EVENT_DAMAGED)
        return;
    uint32_t known = pl_map_get(&decoder->pids_by_tid, event->tid);
    if (tag == PL_APC_GUESSED_NAME && known != PL_NONE)
        event->kind = PL_EVENT_IGNORED;
    else if (event->pid == PL_NONE)
        event->pid = known == PL_NONE ? event->tid : known;
    else if (event->pid != known && tag != PL_APC_ANNOTATION &&
             !pl_map_put(&decoder->pids_by_tid, event->tid, event->pid))
        event->kind = PL_EVENT_DAMAGED;
}
