/* Writes annotation records. */
#include "agent/annotations/outlet.h"

#include <string.h>

#include "agent/processes.h"
#include "agent/system.h"

enum {
    WORD = 8,
    LARGEST_PIECE = 32 << 10,
    BEYOND_ALL_TIDS = 1 << 30,
};

void pl_outlet_put(struct pl_records *records, struct pl_outlet outlet, int64_t clock_offset_ns,
                   struct pl_bytes bytes)
{
    size_t done = 0;
    do {
        size_t count = PL_MIN(bytes.size - done, (size_t)LARGEST_PIECE);
        struct pl_annotation_record record = {
            .type = PL_RECORD_ANNOTATION,
            .size = (uint16_t)(sizeof record + (count + WORD - 1) / WORD * WORD),
            .stream = outlet.stream,
            .count = (uint32_t)count,
            .pid = outlet.pid,
            .tid = outlet.tid,
            .clock_offset_ns = clock_offset_ns,
        };
        uint8_t *place = pl_records_add(records, record.size);
        if (!place)
            return;
        memset(place + record.size - WORD, 0, WORD);
        memcpy(place, &record, sizeof record);
        if (count)
            memcpy(place + sizeof record, bytes.data + done, count);
        done += count;
    } while (done < bytes.size);
}

uint32_t pl_outer_tid(uint32_t pid, uint32_t inner_tid)
{
    PL_AUTO_VECTOR struct pl_ids tids = {0};
    PL_AUTO_BUFFER struct pl_buffer status = {0};
    pl_error_destroy(pl_list_ids(pid, &tids));
    for (size_t i = 0; i < tids.count; i++) {
        unsigned long innermost = 0;
        char *end;
        pl_process_read(&status, tids.items[i], "status");
        for (const char *next = pl_find_key(pl_buffer_text(&status), "NSpid:");
             next && *next == '\t'; next = end)
            innermost = strtoul(next, &end, 10);
        if (innermost == inner_tid)
            return tids.items[i];
    }
    /* It has ended, and must not be taken for another. */
    return inner_tid | BEYOND_ALL_TIDS;
}
