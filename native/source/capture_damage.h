/* Goes on reading the records of a .plc after damage, and says what that has cost. */
#ifndef PL_SOURCE_CAPTURE_DAMAGE_H
#define PL_SOURCE_CAPTURE_DAMAGE_H

#include "source/source.h"
#include "wire/store.h"

/* Zeroed but for the first two, it is ready. */
struct pl_capture_damage {
    struct pl_recording *recording;
    struct pl_stream_reader *reader;
    uint64_t gap_offset; /* where the records that are being left out begin; 0 if none are */
    uint64_t last_ns;    /* of a record just before that */
    unsigned places;
    bool has_lost_records;
    bool has_dropped_annotations; /* they are streams of bytes, which cannot be taken up again */
    bool has_given_up;
};

/* Moves the reader past the damage that it is at. Sets `*goes_on` unless that is the end. */
struct pl_error *pl_capture_damage_pass(struct pl_capture_damage *damage, bool *goes_on);
/* Whether a sound chunk of records was compressed with the help of one that is damaged. */
bool pl_capture_damage_hides(const struct pl_capture_damage *damage, const struct pl_chunk *chunk);
struct pl_error *pl_capture_damage_note_batch(struct pl_capture_damage *damage,
                                              const struct pl_batch *batch);
/* Nothing from `offset` on will be read. */
struct pl_error *pl_capture_damage_give_up(struct pl_capture_damage *damage, uint64_t offset);
/* After the last chunk. */
struct pl_error *pl_capture_damage_finish(struct pl_capture_damage *damage);

#endif
