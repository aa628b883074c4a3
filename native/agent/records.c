/* Writes records and chunks of them. */
#include "agent/records.h"

#include <linux/perf_event.h>
#include <string.h>
#include <sys/mman.h>

#include "wire/filter.h"

enum {
    WORD = 8,
    CHUNK_SIZE = 256 << 10,
    BACKLOG_FOR_SAMPLES = 8 << 20,
    BACKLOG_FOR_ALL = 12 << 20,
    RECORD_BUILD_ID_SIZE = 20,
};

void pl_records_deinit(struct pl_records *records)
{
    pl_packer_deinit(&records->packer);
    pl_buffer_deinit(&records->pending);
}

void pl_records_flush(struct pl_records *records)
{
    struct pl_buffer *pending = &records->pending;
    if (pending->failed)
        records->link->outbox.failed = true;
    if (!pending->size || pending->failed)
        return;
    memcpy(pending->data, &records->ordered_until_ns, WORD);
    pl_filter_apply(pending->data, pending->size);
    records->packer.is_filtered = true;
    pl_link_send_packed(records->link, &records->packer, PL_CHUNK_RECORDS,
                        pl_buffer_bytes(pending));
    pending->size = 0;
    pl_link_tend(records->link);
}

uint8_t *pl_records_add(struct pl_records *records, size_t size)
{
    if (records->pending.size >= CHUNK_SIZE)
        pl_records_flush(records);
    if (!records->pending.size)
        pl_buffer_put_u64(&records->pending, 0); /* for the time */
    return pl_buffer_extend(&records->pending, size);
}

static void put_padded(struct pl_buffer *record, const char *text)
{
    const uint8_t zeros[WORD] = {0};
    size_t length = strlen(text);
    pl_buffer_put(record, text, length);
    pl_buffer_put(record, zeros, WORD - length % WORD);
}

static void put_mapping(const struct pl_mapping_event *mapping, struct perf_event_header *header,
                        struct pl_buffer *record)
{
    header->type = PERF_RECORD_MMAP2;
    pl_buffer_put_u64(record, mapping->runtime_addr);
    pl_buffer_put_u64(record, mapping->size);
    pl_buffer_put_u64(record, mapping->file_offset);
    if (mapping->build_id.size) {
        header->misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
        pl_buffer_put_u32(record, PL_MIN(mapping->build_id.size, (uint32_t)RECORD_BUILD_ID_SIZE));
        pl_buffer_put(record, mapping->build_id.bytes, RECORD_BUILD_ID_SIZE);
    } else {
        pl_buffer_put_u64(record, 0); /* device */
        pl_buffer_put_u64(record, mapping->inode);
        pl_buffer_put_u64(record, 0); /* generation */
    }
    pl_buffer_put_u32(record, PROT_READ | PROT_EXEC);
    pl_buffer_put_u32(record, MAP_PRIVATE);
    put_padded(record, mapping->path);
}

static void put_thread(const struct pl_event *event, struct pl_buffer *record)
{
    pl_buffer_put_u32(record, event->pid);
    pl_buffer_put_u32(record, event->tid);
}

static void put_body(const struct pl_event *event, struct perf_event_header *header,
                     struct pl_buffer *record)
{
    if (event->kind == PL_EVENT_MAPPING) {
        put_thread(event, record);
        put_mapping(&event->mapping, header, record);
    } else if (event->kind == PL_EVENT_THREAD_NAME) {
        header->type = PERF_RECORD_COMM;
        header->misc |= event->thread_name.is_exec ? PERF_RECORD_MISC_COMM_EXEC : 0;
        put_thread(event, record);
        put_padded(record, event->thread_name.name);
    } else if (event->kind == PL_EVENT_LOSS) {
        header->type = event->loss.only_samples ? PERF_RECORD_LOST_SAMPLES : PERF_RECORD_LOST;
        if (!event->loss.only_samples)
            pl_buffer_put_u64(record, event->source + 1);
        pl_buffer_put_u64(record, event->loss.count);
    } else {
        header->type = event->kind == PL_EVENT_FORK ? PERF_RECORD_FORK : PERF_RECORD_EXIT;
        header->misc |= event->fork.is_synthetic ? PERF_RECORD_MISC_FORK_EXEC : 0;
        pl_buffer_put_u32(record, event->pid);
        pl_buffer_put_u32(record, event->fork.parent_pid);
        pl_buffer_put_u32(record, event->tid);
        pl_buffer_put_u32(record, event->fork.parent_tid);
        pl_buffer_put_u64(record, event->time_ns);
    }
}

void pl_records_put(struct pl_records *records, const struct pl_event *event)
{
    struct pl_buffer *pending = &records->pending;
    struct perf_event_header header = {.misc = PERF_RECORD_MISC_USER};
    if (!pl_records_add(records, sizeof header))
        return;
    size_t start = pending->size - sizeof header;
    put_body(event, &header, pending);
    put_thread(event, pending);
    pl_buffer_put_u64(pending, event->time_ns);
    pl_buffer_put_u64(pending, event->cpu);
    pl_buffer_put_u64(pending, event->source + 1);
    header.size = (uint16_t)(pending->size - start);
    memcpy(pending->data + start, &header, sizeof header);
}

void pl_records_put_reading(struct pl_records *records, const struct pl_event *event)
{
    struct pl_reading_record reading = {
        .type = PL_RECORD_READING,
        .size = sizeof reading,
        .counter = event->counter.counter,
        .cpu = event->cpu,
        .pid = event->pid,
        .tid = event->tid,
        .time_ns = event->time_ns,
        .value = event->counter.value,
    };
    uint8_t *place = pl_records_add(records, sizeof reading);
    if (place)
        memcpy(place, &reading, sizeof reading);
}

bool pl_records_must_drop(const struct pl_records *records, bool is_vital)
{
    return pl_link_backlog(records->link) > (is_vital ? BACKLOG_FOR_ALL : BACKLOG_FOR_SAMPLES);
}
