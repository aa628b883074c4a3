/* Reads a .plr, with positioned reads only, so that it is safe inside another program. */
#ifndef PL_REPORT_READER_H
#define PL_REPORT_READER_H

#include "base/buffer.h"
#include "base/error.h"
#include "base/map.h"
#include "report/model.h"

/* Values are stored as their distance from `base`, in `width` bytes each. */
struct pl_segment_column {
    uint64_t base;
    uint64_t file_offset;
    uint32_t checksum;
    uint8_t width;
};

struct pl_segment {
    enum pl_stream_kind kind;
    uint32_t stream; /* the data source or counter */
    uint32_t rows;
    uint64_t first_ns;
    uint64_t last_ns;
    struct pl_segment_column columns[PL_SEGMENT_COLUMN_COUNT];
};

struct pl_attachment {
    uint64_t file_offset;
    uint64_t stored_size;
    uint32_t size;
    uint32_t checksum;
};

/* Nothing in it changes once it is open. */
struct pl_reader {
    char *path;
    int fd;
    enum pl_report_stage stage;
    struct pl_model model;
    PL_VECTOR(struct pl_segment) segments; /* each stream's are in order of time */
    PL_VECTOR(struct pl_attachment) attachments;
    struct pl_map attachments_by_key;
};

/* Whether the file starts as a report does. */
bool pl_is_report(const char *path);

enum pl_reader_extent {
    PL_READ_INFO,     /* only `stage` and the model's `info`, for listings */
    PL_READ_NAMELESS, /* all but the names of functions, which are most of a C++ program's report */
    PL_READ_ALL,
};

/* Loads what was committed. Damage after a commit becomes a warning in the model. */
struct pl_error *pl_reader_open(const char *path, enum pl_reader_extent extent,
                                struct pl_reader **result);
/* Accepts null. */
void pl_reader_close(struct pl_reader *reader);

/* Fills `values` with one for each of the segment's rows. Times, cores and ids are checked. */
struct pl_error *pl_reader_column(const struct pl_reader *reader, const struct pl_segment *segment,
                                  enum pl_stream_column column, uint64_t *values);

bool pl_reader_has_attachment(const struct pl_reader *reader, enum pl_attachment_kind kind,
                              uint32_t key);
/* Appends it to `contents`; PL_ERROR_NOT_FOUND when there is none. */
struct pl_error *pl_reader_attachment(const struct pl_reader *reader, enum pl_attachment_kind kind,
                                      uint32_t key, struct pl_buffer *contents);

#endif
