/* Walks the records of a perf.data file, seekable or piped, plain or compressed. */
#include "source/perf_data.h"

#include <inttypes.h>
#include <linux/perf_event.h>
#include <zstd.h>

#include "base/file.h"
#include "base/host.h"
#include "base/text.h"
#include "source/simpleperf.h"
#include "source/spe/perf_file.h"

#define MAGIC "PERFILE2"
#define SWAPPED_MAGIC "2ELIFREP"

/* The records that perf itself adds. */
enum tool_record {
    RECORD_ATTR = 64,
    RECORD_TRACING_DATA = 66,
    RECORD_BUILD_ID = 67,
    RECORD_FINISHED_ROUND = 68,
    RECORD_AUX_TRACE_INFO = 70,
    RECORD_AUX_TRACE = 71,
    RECORD_EVENT_UPDATE = 78,
    RECORD_TIME_CONVERSION = 79,
    RECORD_FEATURE = 80,
    RECORD_COMPRESSED = 81,
    RECORD_COMPRESSED_2 = 83,
};

enum {
    MAGIC_SIZE = 8,
    PIPE_HEADER_SIZE = 16,
    SECTION_SIZE = 16,
    FIRST_ATTR_SIZE = 64,
    FEATURE_WORDS = 4,
    UPDATE_OF_NAME = 2,
    BATCH_SIZE = 1 << 20,
    INFLATE_STEP = 256 << 10,
};

struct perf_source {
    struct pl_source base;
    struct pl_perf_header header;
    const char *path;
    struct pl_bytes file;
    struct pl_cursor records;
    struct pl_buffer simpleperf_pieces;

    ZSTD_DCtx *inflater;
    ZSTD_inBuffer deflated; /* what is left of the current compressed record */
    bool inflater_has_more;
    struct pl_buffer leftover; /* an inflated record that continues in the next compressed one */

    /* A round drains every core's buffer once, so whatever follows two rounds later is newer. */
    uint64_t newest_ns;
    uint64_t newest_before_round_ns;
    uint64_t ordered_until_ns;
    bool has_ended;
};

bool pl_is_perf_data(int fd)
{
    char magic[MAGIC_SIZE + 1] = "";
    return pl_succeeded(pl_file_read_at(fd, "", 0, magic, MAGIC_SIZE)) &&
           (pl_equals(magic, MAGIC) || pl_equals(magic, SWAPPED_MAGIC));
}

static struct pl_error *end_early(struct perf_source *source, const char *what)
{
    source->has_ended = true;
    source->base.recording.is_incomplete = true;
    size_t offset = (size_t)(source->records.next - source->file.data);
    return pl_recording_warn(
        &source->base.recording, "copy the file again, or let perf finish next time",
        "the recording %s at byte %zu; what comes before is used", what, offset);
}

static pl_perf_file_walker next_file_record;

static struct pl_error *take_tool_record(struct perf_source *source,
                                         const struct pl_perf_record *record)
{
    struct pl_cursor body = pl_cursor_at(record->bytes, PL_PERF_HEADER_SIZE);
    switch (record->type) {
    case RECORD_ATTR: {
        struct pl_cursor size_field = body;
        pl_cursor_skip(&size_field, sizeof(uint32_t));
        uint32_t size = pl_cursor_u32(&size_field);
        struct pl_bytes attr = pl_cursor_bytes(&body, size ? size : FIRST_ATTR_SIZE);
        return pl_perf_header_add_event(&source->header, attr,
                                        pl_cursor_bytes(&body, pl_cursor_left(&body)));
    }
    case RECORD_BUILD_ID:
        return pl_perf_header_add_build_id(&source->header, record);
    case RECORD_FEATURE: {
        uint64_t feature = pl_cursor_u64(&body);
        return pl_perf_header_add_feature(&source->header, feature, body);
    }
    case RECORD_EVENT_UPDATE:
        if (pl_cursor_u64(&body) == UPDATE_OF_NAME) {
            uint64_t id = pl_cursor_u64(&body);
            pl_perf_header_name_event(&source->header, id, pl_cursor_string(&body));
        }
        return NULL;
    case RECORD_TIME_CONVERSION:
        source->header.timer_formula = pl_spe_parse_time_conversion(body);
        return NULL;
    case RECORD_AUX_TRACE_INFO:
        return pl_spe_read_perf_file(&source->header, body, source->records, next_file_record,
                                     &source->base.spe);
    case RECORD_FINISHED_ROUND:
        source->ordered_until_ns = source->newest_before_round_ns;
        source->newest_before_round_ns = source->newest_ns;
        return NULL;
    default:
        if (record->type >= PL_SIMPLEPERF_FIRST_RECORD)
            return pl_simpleperf_add_record(&source->header, &source->simpleperf_pieces,
                                            record->type, body);
        return NULL;
    }
}

static struct pl_error *take_record(struct perf_source *source, const struct pl_perf_record *record,
                                    struct pl_batch *batch)
{
    if (record->type >= RECORD_ATTR)
        return take_tool_record(source, record);
    uint64_t time_ns = pl_perf_record_time(&source->header.decoder, record->bytes);
    source->newest_ns = PL_MAX(source->newest_ns, time_ns);
    struct pl_raw_event event = {time_ns, record->bytes.data, (uint32_t)record->bytes.size, 0};
    PL_TRY_ALLOC(pl_vector_push(&batch->events, event));
    return NULL;
}

/* Takes the next record of the file with all that belongs to it: some are followed by data that
 * their size leaves out. */
static bool next_file_record(struct pl_cursor *records, struct pl_perf_record *record)
{
    struct pl_cursor rest = *records;
    struct pl_cursor header = rest;
    record->type = pl_cursor_u32(&header);
    if (record->type >= PL_SIMPLEPERF_FIRST_RECORD) {
        uint32_t size = (uint32_t)pl_cursor_u16(&header) << 16;
        size |= pl_cursor_u16(&header);
        record->bytes = pl_cursor_bytes(&rest, size);
        if (record->bytes.size < PL_PERF_HEADER_SIZE)
            return false;
    } else if (!pl_perf_record_next(&rest, record)) {
        return false;
    }
    struct pl_cursor body = pl_cursor_at(record->bytes, PL_PERF_HEADER_SIZE);
    if (record->type == RECORD_TRACING_DATA)
        pl_cursor_skip(&rest, pl_cursor_u32(&body));
    else if (record->type == RECORD_AUX_TRACE)
        pl_cursor_skip(&rest, pl_cursor_u64(&body));
    if (!rest.failed)
        *records = rest;
    return !rest.failed;
}

static struct pl_error *begin_inflating(struct perf_source *source,
                                        const struct pl_perf_record *record)
{
    if (!source->inflater)
        source->inflater = ZSTD_createDCtx();
    PL_TRY_ALLOC(source->inflater);
    struct pl_cursor body = pl_cursor_at(record->bytes, PL_PERF_HEADER_SIZE);
    uint64_t size =
        record->type == RECORD_COMPRESSED_2 ? pl_cursor_u64(&body) : pl_cursor_left(&body);
    struct pl_bytes data = pl_cursor_bytes(&body, size);
    source->deflated = (ZSTD_inBuffer){data.data, data.size, 0};
    source->inflater_has_more = true;
    return NULL;
}

/* All compressed records of a file form one zstd stream. */
static struct pl_error *read_inflated(struct perf_source *source, struct pl_batch *batch)
{
    struct pl_buffer *storage = &batch->storage;
    pl_buffer_put(storage, source->leftover.data, source->leftover.size);
    bool is_sound = true;
    while (is_sound && source->inflater_has_more && storage->size < BATCH_SIZE) {
        ZSTD_outBuffer out = {pl_buffer_extend(storage, INFLATE_STEP), INFLATE_STEP, 0};
        PL_TRY_ALLOC(out.dst);
        is_sound = !ZSTD_isError(ZSTD_decompressStream(source->inflater, &out, &source->deflated));
        storage->size -= out.size - out.pos;
        source->inflater_has_more =
            source->deflated.pos < source->deflated.size || out.pos == out.size;
    }
    pl_buffer_trim(storage);

    struct pl_cursor inflated = pl_cursor_of(pl_buffer_bytes(storage));
    for (struct pl_perf_record record; pl_perf_record_next(&inflated, &record);)
        PL_TRY(take_record(source, &record, batch));
    source->leftover.size = 0;
    pl_buffer_put(&source->leftover, inflated.next, pl_cursor_left(&inflated));
    PL_TRY_ALLOC(!source->leftover.failed);
    return is_sound && !inflated.failed ? NULL : end_early(source, "has damaged compressed data");
}

/* Each record tells where the next begins, so without this they would be fetched one by one. */
static inline void prefetch_records(const struct pl_cursor *records)
{
    enum {
        CACHE_LINE = 64,
        FROM = 32 * CACHE_LINE,
        TO = FROM + 3 * CACHE_LINE,
    };
    for (size_t offset = FROM; offset < TO && pl_cursor_left(records) > TO; offset += CACHE_LINE)
        PL_PREFETCH(records->next + offset);
}

static struct pl_error *read_plain(struct perf_source *source, struct pl_batch *batch)
{
    batch->mapped.data = source->records.next;
    while (batch->mapped.size < BATCH_SIZE && !source->inflater_has_more) {
        struct pl_perf_record record;
        source->has_ended = !pl_cursor_left(&source->records);
        if (source->has_ended)
            break;
        if (!next_file_record(&source->records, &record))
            return end_early(source, "is cut short or damaged");
        batch->mapped.size = (size_t)(source->records.next - batch->mapped.data);
        prefetch_records(&source->records);
        if (record.type == RECORD_COMPRESSED || record.type == RECORD_COMPRESSED_2)
            PL_TRY(begin_inflating(source, &record));
        else
            PL_TRY(take_record(source, &record, batch));
    }
    return NULL;
}

static void judge_origin(struct perf_source *source)
{
    struct pl_recording *recording = &source->base.recording;
    struct pl_host host = pl_host_describe();
    recording->may_be_local =
        !source->header.is_simpleperf && (!recording->arch || recording->arch == pl_arch_host()) &&
        (!recording->kernel_release || pl_equals(recording->kernel_release, host.kernel_release)) &&
        (!recording->host_name || pl_equals(recording->host_name, host.name));
}

static struct pl_error *read_batch(struct pl_source *base, struct pl_batch *batch)
{
    struct perf_source *source = (struct perf_source *)base;
    PL_TRY(source->inflater_has_more ? read_inflated(source, batch) : read_plain(source, batch));
    /* A piped file describes itself in its first records. */
    if (!base->bytes_read)
        judge_origin(source);
    if (base->spe && batch->mapped.size)
        pl_spe_release_pages(&source->records, batch->mapped.data);
    base->bytes_read = pl_cursor_offset(&source->records);
    batch->ordered_until_ns = source->ordered_until_ns;
    batch->is_last = source->has_ended;
    return NULL;
}

static void decode(struct pl_source *base, const struct pl_raw_event *raw, struct pl_event *event)
{
    const struct perf_source *source = (const struct perf_source *)base;
    pl_perf_record_decode(&source->header.decoder, (struct pl_bytes){raw->data, raw->size}, event);
    if (source->header.is_simpleperf)
        pl_simpleperf_adjust(event);
}

static void deinit(struct pl_source *base)
{
    struct perf_source *source = (struct perf_source *)base;
    pl_perf_decoder_deinit(&source->header.decoder);
    pl_buffer_deinit(&source->simpleperf_pieces);
    pl_buffer_deinit(&source->leftover);
    ZSTD_freeDCtx(source->inflater);
    pl_file_unmap(&source->file);
}

/* Reads an offset and a size, and returns what the file has of that part. */
static struct pl_cursor take_section(const struct perf_source *source, struct pl_cursor *table,
                                     bool *is_whole)
{
    struct pl_cursor file = pl_cursor_at(source->file, pl_cursor_u64(table));
    uint64_t size = pl_cursor_u64(table);
    *is_whole = !table->failed && !file.failed && size <= pl_cursor_left(&file);
    return pl_cursor_sub(&file, PL_MIN(size, pl_cursor_left(&file)));
}

static struct pl_error *read_events(struct perf_source *source, struct pl_cursor *header)
{
    uint64_t entry_size = pl_cursor_u64(header);
    bool is_whole;
    struct pl_cursor entries = take_section(source, header, &is_whole);
    if (!is_whole || entry_size < FIRST_ATTR_SIZE + SECTION_SIZE ||
        pl_cursor_left(&entries) < entry_size)
        return pl_error_damaged(source->path, pl_cursor_offset(header), "it describes no event");
    while (pl_cursor_left(&entries) >= entry_size) {
        struct pl_bytes attr = pl_cursor_bytes(&entries, entry_size - SECTION_SIZE);
        struct pl_cursor ids = take_section(source, &entries, &is_whole);
        PL_TRY(pl_perf_header_add_event(&source->header, attr,
                                        pl_cursor_bytes(&ids, pl_cursor_left(&ids))));
    }
    return NULL;
}

static struct pl_error *read_features(struct perf_source *source, struct pl_cursor *header)
{
    struct pl_cursor table =
        pl_cursor_at(source->file, (uint64_t)(source->records.end - source->file.data));
    bool has_all = true;
    for (unsigned word = 0; word < FEATURE_WORDS; word++) {
        for (uint64_t bits = pl_cursor_u64(header); bits; bits &= bits - 1) {
            bool is_whole;
            struct pl_cursor body = take_section(source, &table, &is_whole);
            has_all &= is_whole;
            PL_TRY(
                pl_perf_header_add_feature(&source->header, word * 64 + pl_lowest_bit(bits), body));
        }
    }
    return has_all ? NULL
                   : pl_recording_warn(&source->base.recording, "copy the file again",
                                       "the end of the file is missing, and with it perhaps the "
                                       "build-ids that verify the images");
}

static struct pl_error *read_header(struct perf_source *source)
{
    struct pl_cursor header = pl_cursor_of(source->file);
    struct pl_bytes magic = pl_cursor_bytes(&header, MAGIC_SIZE);
    if (magic.size && memcmp(magic.data, SWAPPED_MAGIC, MAGIC_SIZE) == 0)
        return pl_error_advise(
            pl_error_create(PL_ERROR_UNSUPPORTED, "%s comes from a big-endian machine",
                            source->path),
            "Pathline reads little-endian targets only; use `perf report` for this file");
    if (pl_cursor_u64(&header) == PIPE_HEADER_SIZE) {
        source->records = pl_cursor_sub(&header, pl_cursor_left(&header));
        return NULL;
    }
    PL_TRY(read_events(source, &header));
    bool is_whole;
    source->records = take_section(source, &header, &is_whole);
    pl_cursor_skip(&header, SECTION_SIZE); /* event types, no longer written */
    if (header.failed || source->records.failed)
        return pl_error_damaged(source->path, pl_cursor_offset(&header),
                                "it ends before its first record");
    if (is_whole && pl_cursor_left(&source->records))
        return read_features(source, &header);

    /* perf fills in the size of the data, and appends the features, only as it finishes. */
    source->records.end = source->file.data + source->file.size;
    source->base.recording.is_incomplete = true;
    return pl_recording_warn(
        &source->base.recording,
        "stop perf with Ctrl-C rather than killing it, and copy the whole file",
        "the file was not finished, so it lacks the build-ids that verify the images");
}

struct pl_error *pl_perf_data_open(const char *path, int fd, struct pl_source **result)
{
    struct perf_source *source = calloc(1, sizeof *source);
    PL_TRY_ALLOC(source);
    source->base = (struct pl_source){.read = read_batch, .decode = decode, .deinit = deinit};
    source->header.recording = &source->base.recording;
    source->path = pl_arena_string(&source->base.recording.arena, path);
    struct pl_error *error =
        source->path ? pl_file_map(fd, path, &source->file) : pl_error_no_memory();
    if (!error)
        error = read_header(source);
    if (error) {
        pl_source_destroy(&source->base);
        return error;
    }
    source->base.bytes_total = pl_cursor_left(&source->records);
    *result = &source->base;
    return NULL;
}
