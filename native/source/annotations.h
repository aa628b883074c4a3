/* Decodes the streams of annotations that programs send: Streamline's "ANNOTATE 3" to 5, those of
 * its kernel driver, and that of pathline_annotate.h. Their bytes may be cut anywhere.
 *
 * A source feeds what it reads, and at the end of each batch moves the events into that. Nothing in
 * a stream is an error: what makes no sense is counted, and told in a warning.
 */
#ifndef PL_SOURCE_ANNOTATIONS_H
#define PL_SOURCE_ANNOTATIONS_H

#include "base/map.h"
#include "source/source.h"

struct pl_annotation_stream;

/* Zeroed, it is ready. */
struct pl_annotation_decoder {
    PL_VECTOR(struct pl_annotation_stream) streams; /* the open ones */
    struct pl_map streams_by_key;
    struct pl_buffer waiting; /* events for the next batch */
    size_t held_bytes;        /* of unfinished messages */
    uint64_t damaged;         /* messages */
    uint64_t oversized;
    uint64_t foreign;   /* streams in no known format */
    char newer_version; /* the digit in the greeting of one of those, if it is Streamline's */
};

void pl_annotation_decoder_deinit(struct pl_annotation_decoder *decoder);

struct pl_annotation_piece {
    uint32_t stream; /* any number that tells the open streams apart */
    /* If not 0, these replace the numbers that the stream gives. */
    uint32_t pid;
    uint32_t tid;
    int64_t clock_offset_ns; /* is added to the stream's times */
    struct pl_bytes bytes;   /* a stream's first piece starts with its first line */
};

struct pl_error *pl_annotation_decoder_feed(struct pl_annotation_decoder *decoder,
                                            const struct pl_annotation_piece *piece);
/* Feeds a thread's bytes from the kernel driver, which have no numbers or times of their own. */
struct pl_error *pl_annotation_decoder_feed_driver(struct pl_annotation_decoder *decoder,
                                                   uint32_t pid, uint32_t tid, uint64_t time_ns,
                                                   struct pl_bytes bytes);
/* Feeds or closes a stream with a capture's record. */
struct pl_error *pl_annotation_decoder_take_record(struct pl_annotation_decoder *decoder,
                                                   struct pl_bytes record);
/* The number may then be used again. Accepts one that is not open. */
void pl_annotation_decoder_close(struct pl_annotation_decoder *decoder, uint32_t stream);

/* Copies an annotation that came some other way. Null texts are taken as empty. */
struct pl_error *pl_annotation_decoder_add(struct pl_annotation_decoder *decoder,
                                           const struct pl_event *event);

/* Appends the events so far to `batch`, each with `tag`. The batch's storage may move; events of
 * the batch that point into it are adjusted. They may be older than an earlier batch promised. */
struct pl_error *pl_annotation_decoder_move(struct pl_annotation_decoder *decoder, uint32_t tag,
                                            struct pl_batch *batch);
/* For a source's `decode`, when the event has that tag. */
void pl_annotation_decode(const struct pl_raw_event *raw, struct pl_event *event);

/* Once, with the last batch: warns of what was left out. */
struct pl_error *pl_annotation_decoder_finish(struct pl_annotation_decoder *decoder,
                                              struct pl_recording *recording);

#endif
