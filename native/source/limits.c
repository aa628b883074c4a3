/* Keeps a small file from costing much time or memory. */
#include "source/limits.h"

#include <inttypes.h>

#include "source/spe/trace.h"

enum {
    MOST_DATA_SOURCES = 4096,
    MOST_COUNTERS = 8192, /* with those that programs define */
    FREE_EVENTS = 1 << 20,
    MOST_EVENTS_PER_BYTE = 64, /* a real event takes a byte or more, if only for its time */
    SPE_RECORD_SIZE = 16,      /* about the least */
};

static struct pl_error *check_count(size_t count, size_t most, const char *things)
{
    if (count <= most)
        return NULL;
    return pl_error_advise(
        pl_error_create(PL_ERROR_LIMIT, "the recording has more than %zu %s", most, things),
        "record fewer at a time");
}

static bool is_too_dense(const struct pl_source *source)
{
    uint64_t decoded;
    uint64_t spe_bytes = 0;
    if (source->spe)
        pl_spe_trace_progress(source->spe, &decoded, &spe_bytes);
    uint64_t size = source->zip_size ? source->zip_size : source->bytes_total;
    return source->events_read + spe_bytes / SPE_RECORD_SIZE >
           FREE_EVENTS + MOST_EVENTS_PER_BYTE * size;
}

struct pl_error *pl_source_read(struct pl_source *source, struct pl_batch *batch)
{
    struct pl_recording *recording = &source->recording;
    PL_TRY(source->read(source, batch));
    PL_TRY(check_count(recording->data_sources.count, MOST_DATA_SOURCES, "data sources"));
    PL_TRY(check_count(recording->counters.count, MOST_COUNTERS, "counters"));
    source->events_read += batch->events.count;
    if (!is_too_dense(source))
        return NULL;
    pl_batch_deinit(batch);
    batch->is_last = recording->is_incomplete = true;
    batch->is_waiting = false;
    recording->end_ns = 0;
    return pl_recording_warn(recording, "check where the file came from",
                             "the recording unpacks to more than %d events for each of its bytes, "
                             "which no recorder writes; what follows byte %" PRIu64 " is left out",
                             MOST_EVENTS_PER_BYTE, source->bytes_read);
}
