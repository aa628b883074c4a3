/* A damaged note costs only itself. Damaged records cost the rest of their zstd frame. */
#include "source/capture_damage.h"

#include <inttypes.h>

enum {
    MOST_PLACES = 100
};

#define DAMAGED_AT "%s is damaged at byte %" PRIu64 "; "

static const char REMEDY[] = "copy it again from where it was made, or record again";

struct pl_error *pl_capture_damage_pass(struct pl_capture_damage *damage, bool *goes_on)
{
    struct pl_stream_reader *reader = damage->reader;
    uint64_t offset = reader->offset;
    struct pl_chunk chunk;
    bool looks_like_note = pl_stream_reader_peek(reader, &chunk) == PL_CHUNK_WHOLE &&
                           chunk.kind != PL_CHUNK_RECORDS && chunk.packing == PL_PACKING_NONE;
    *goes_on = ++damage->places <= MOST_PLACES && pl_stream_reader_resume(reader);
    if (!*goes_on || damage->gap_offset)
        return NULL;
    damage->recording->is_incomplete = true;
    if (looks_like_note && reader->offset == offset + chunk.size)
        return pl_recording_warn(damage->recording, REMEDY,
                                 DAMAGED_AT "a note there, perhaps of a file, is left out",
                                 reader->path, offset);
    damage->gap_offset = offset;
    damage->has_lost_records = true;
    return NULL;
}

bool pl_capture_damage_hides(const struct pl_capture_damage *damage, const struct pl_chunk *chunk)
{
    return damage->gap_offset &&
           (chunk->packing & ~PL_PACKING_FILTERED) == PL_PACKING_ZSTD_CONTINUED;
}

static double seconds_at(const struct pl_capture_damage *damage, uint64_t time_ns)
{
    uint64_t start_ns = damage->recording->start_ns;
    return (double)(PL_MAX(time_ns, start_ns) - start_ns) / PL_NS_PER_SECOND;
}

struct pl_error *pl_capture_damage_note_batch(struct pl_capture_damage *damage,
                                              const struct pl_batch *batch)
{
    uint64_t before_ns = damage->last_ns;
    if (batch->events.count)
        damage->last_ns = PL_MAX(before_ns, pl_vector_last(&batch->events)->time_ns);
    uint64_t offset = damage->gap_offset;
    if (!offset)
        return NULL;
    damage->gap_offset = 0;
    uint64_t after_ns = batch->events.count ? batch->events.items[0].time_ns : before_ns;
    return pl_recording_warn(damage->recording, REMEDY,
                             DAMAGED_AT
                             "the records from about %.1f s to %.1f s are left out, and "
                             "code that was loaded then lacks its names or has wrong ones",
                             damage->reader->path, offset, seconds_at(damage, before_ns),
                             seconds_at(damage, PL_MAX(before_ns, after_ns)));
}

struct pl_error *pl_capture_damage_give_up(struct pl_capture_damage *damage, uint64_t offset)
{
    if (damage->gap_offset)
        offset = damage->gap_offset;
    damage->gap_offset = 0;
    damage->has_given_up = damage->recording->is_incomplete = true;
    damage->recording->end_ns = 0;
    return pl_recording_warn(damage->recording, REMEDY,
                             DAMAGED_AT "the records that follow are left out",
                             damage->reader->path, offset);
}

struct pl_error *pl_capture_damage_finish(struct pl_capture_damage *damage)
{
    if (damage->gap_offset)
        PL_TRY(pl_capture_damage_give_up(damage, damage->gap_offset));
    if (!damage->has_dropped_annotations)
        return NULL;
    return pl_recording_warn(damage->recording, REMEDY,
                             "the annotations after the capture's damage are left out");
}
