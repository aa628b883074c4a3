/* Annotations in a report. They are kept in compressed pages, in the order in which they ended, so
 * that neither writing nor reading holds more than one. The model lists each page's time range. */
#ifndef PL_REPORT_PAGES_H
#define PL_REPORT_PAGES_H

#include "base/cursor.h"
#include "report/reader.h"
#include "report/writer.h"

/* A span, or an instant. Its track says of what kind. */
struct pl_entry {
    uint64_t start_ns; /* on the events' clock */
    uint64_t end_ns;
    uint32_t track;
    uint32_t thread;
    uint32_t depth;     /* how many spans of its track enclose it */
    uint32_t color;     /* as in struct pl_annotation_event */
    uint32_t number;    /* a job's, or the key of an image's attachment */
    bool is_unfinished; /* its thread or the capture ended first */
    const char *text;
    struct pl_bytes after; /* the 32-bit numbers of the jobs that it waited for */
};

/* Zeroed but for the first two, it is ready. */
struct pl_page_writer {
    struct pl_writer *writer;
    struct pl_model *model;
    struct pl_report_page page;
    struct pl_buffer contents;
    struct pl_buffer entry;
    uint64_t previous_ns;
};

void pl_page_writer_deinit(struct pl_page_writer *pages);
struct pl_error *pl_page_writer_add(struct pl_page_writer *pages, const struct pl_entry *entry);
/* Before each commit. */
struct pl_error *pl_page_writer_flush(struct pl_page_writer *pages);

/* The entry's ids are checked, and its times lie in the report's. It lasts until the next one. */
typedef struct pl_error *pl_entry_visitor(void *context, const struct pl_entry *entry);

struct pl_error *pl_page_read(const struct pl_reader *reader, uint32_t page,
                              pl_entry_visitor *visit, void *context);

static inline bool pl_track_has_spans(const struct pl_report_track *track)
{
    return track->kind != PL_TRACK_MARKERS && track->kind != PL_TRACK_IMAGES;
}

#endif
