/* Keeps each stream's pieces until they are needed, decodes a few records ahead in each, and
 * merges the streams with a tournament. */
#include "source/spe/trace.h"

#include "base/file.h"
#include "source/spe/packets.h"

enum {
    RECORD_AUX = 11,
    RECORD_ITRACE_START = 12,
    AUX_TRUNCATED = 1,
    AUX_PARTIAL = 4,
    AUX_COLLISION = 8,
};

enum {
    DECODED_AHEAD = 128,
    MOST_STREAMS = 1 << 15,
    PIECE_ALIGNMENT = 8, /* perf pads a piece to this */
    RELEASE_STEP = 16 << 20,
};

struct piece {
    uint64_t offset; /* of `rest` */
    uint64_t time_ns;
    struct pl_bytes rest;
    uint8_t *copy; /* or null */
};

struct stream {
    uint32_t cpu;
    uint32_t tid; /* in a recording by thread */
    uint32_t first_pid;
    uint32_t first_tid;
    struct pl_spe_decoder decoder;
    PL_VECTOR(struct piece) pieces;
    size_t next_piece;
    PL_VECTOR(uint64_t) cuts; /* offsets at which the hardware broke a record off */
    size_t next_cut;
    uint64_t last_timed_ns;
    bool has_begun;
    size_t next_decoded;
    size_t decoded_count;
    struct pl_traced_operation decoded[DECODED_AHEAD];
};

struct head {
    uint64_t time_ns; /* of its next operation; UINT64_MAX if it has none */
    uint32_t stream;
};

struct pl_spe_trace {
    uint32_t data_source;
    uint64_t interval;
    struct pl_spe_clock clock;
    struct pl_map midrs_by_cpu;
    PL_VECTOR(struct stream *) streams;
    struct pl_map streams_by_key;
    /* Node N holds the earlier of 2N and 2N + 1. The second half has a leaf for each stream. */
    PL_VECTOR(struct head) tournament;
    bool has_new_pieces; /* in a stream that has nothing decoded */
    bool is_complete;
    struct pl_bytes mapping;
    struct pl_spe_statistics statistics;
    uint64_t bytes_added;
    uint64_t bytes_decoded;
};

struct pl_error *pl_spe_trace_create(struct pl_recording *recording, uint32_t data_source,
                                     uint64_t interval, struct pl_spe_trace **trace)
{
    if (data_source >= recording->data_sources.count) {
        data_source = (uint32_t)recording->data_sources.count;
        PL_TRY_ALLOC(pl_vector_resize(&recording->data_sources, (size_t)data_source + 1));
    }
    recording->data_sources.items[data_source] =
        (struct pl_data_source){PL_SPE_SOURCE_NAME, PL_DATA_SOURCE_OPERATIONS, true};
    struct pl_spe_trace *created = calloc(1, sizeof *created);
    PL_TRY_ALLOC(created);
    created->data_source = data_source;
    created->interval = PL_MAX(interval, 1);
    *trace = created;
    return NULL;
}

void pl_spe_trace_destroy(struct pl_spe_trace *trace)
{
    if (!trace)
        return;
    for (size_t i = 0; i < trace->streams.count; i++) {
        struct stream *stream = trace->streams.items[i];
        for (size_t j = stream->next_piece; j < stream->pieces.count; j++)
            free(stream->pieces.items[j].copy);
        pl_vector_deinit(&stream->pieces);
        pl_vector_deinit(&stream->cuts);
        free(stream);
    }
    pl_vector_deinit(&trace->streams);
    pl_vector_deinit(&trace->tournament);
    pl_map_deinit(&trace->streams_by_key);
    pl_map_deinit(&trace->midrs_by_cpu);
    pl_spe_clock_deinit(&trace->clock);
    free(trace);
}

struct pl_spe_clock *pl_spe_trace_clock(struct pl_spe_trace *trace)
{
    return &trace->clock;
}

uint32_t pl_spe_trace_data_source(const struct pl_spe_trace *trace)
{
    return trace->data_source;
}

uint64_t pl_spe_trace_interval(const struct pl_spe_trace *trace)
{
    return trace->interval;
}

void pl_spe_trace_progress(const struct pl_spe_trace *trace, uint64_t *done, uint64_t *total)
{
    *done = trace->bytes_decoded;
    *total = trace->bytes_added;
}

struct pl_error *pl_spe_trace_set_midr(struct pl_spe_trace *trace, uint32_t cpu, uint64_t midr)
{
    if (midr && (uint32_t)midr != PL_NONE)
        PL_TRY_ALLOC(pl_map_put(&trace->midrs_by_cpu, cpu, (uint32_t)midr));
    return NULL;
}

static uint64_t key_of(uint32_t cpu, uint32_t tid)
{
    return pl_pair(cpu, cpu == PL_NONE ? tid : PL_NONE);
}

/* Leaves `*stream` null if there are too many. */
static struct pl_error *get_stream(struct pl_spe_trace *trace, uint32_t cpu, uint32_t tid,
                                   struct stream **stream)
{
    uint32_t index = pl_map_get(&trace->streams_by_key, key_of(cpu, tid));
    *stream = index == PL_NONE ? NULL : trace->streams.items[index];
    size_t count = trace->streams.count;
    if (*stream || count == MOST_STREAMS)
        return NULL;
    PL_AUTO_FREE struct stream *added = calloc(1, sizeof *added);
    PL_TRY_ALLOC(added && pl_vector_reserve(&trace->streams, count + 1) &&
                 pl_vector_reserve(&trace->tournament, 2 * (count + 1)) &&
                 pl_map_put(&trace->streams_by_key, key_of(cpu, tid), (uint32_t)count));
    added->cpu = cpu;
    added->tid = cpu == PL_NONE ? tid : PL_NONE;
    added->first_pid = added->first_tid = PL_NONE;
    *stream = trace->streams.items[trace->streams.count++] = PL_TAKE(added);
    return NULL;
}

/* Padding after a piece is no part of the stream, and may lie in the middle of a packet. */
static void trim_padding(struct stream *stream, uint64_t next_offset)
{
    if (stream->next_piece == stream->pieces.count)
        return;
    struct piece *last = pl_vector_last(&stream->pieces);
    uint64_t excess = last->offset + last->rest.size - next_offset;
    if (excess < PIECE_ALIGNMENT && excess < last->rest.size)
        last->rest.size -= excess;
}

struct pl_error *pl_spe_trace_add(struct pl_spe_trace *trace, const struct pl_spe_piece *piece)
{
    if (!piece->bytes.size)
        return NULL;
    struct stream *stream;
    PL_TRY(get_stream(trace, piece->cpu, piece->tid, &stream));
    if (!stream) {
        trace->statistics.gaps++;
        return NULL;
    }
    if (stream->first_tid == PL_NONE)
        stream->first_tid = piece->tid;
    trim_padding(stream, piece->offset);
    if (stream->next_piece > stream->pieces.count / 2) {
        stream->pieces.count -= stream->next_piece;
        memmove(stream->pieces.items, stream->pieces.items + stream->next_piece,
                stream->pieces.count * sizeof *stream->pieces.items);
        stream->next_piece = 0;
    }
    PL_TRY_ALLOC(pl_vector_reserve(&stream->pieces, stream->pieces.count + 1));
    struct pl_bytes bytes = piece->bytes;
    uint8_t *copy = NULL;
    if (piece->ownership == PL_SPE_COPY) {
        PL_TRY_ALLOC(copy = malloc(bytes.size));
        bytes.data = memcpy(copy, bytes.data, bytes.size);
    }
    stream->pieces.items[stream->pieces.count++] =
        (struct piece){piece->offset, piece->time_ns, bytes, copy};
    trace->bytes_added += bytes.size;
    trace->has_new_pieces |= !stream->decoded_count;
    return NULL;
}

bool pl_spe_trace_wants(uint32_t record_type)
{
    return record_type == RECORD_AUX || record_type == RECORD_ITRACE_START;
}

struct pl_error *pl_spe_trace_take_record(struct pl_spe_trace *trace,
                                          const struct pl_perf_decoder *decoder,
                                          struct pl_bytes record, uint32_t cpu)
{
    struct pl_event event;
    struct stream *stream = NULL;
    pl_perf_record_decode(decoder, record, &event);
    cpu = event.cpu == PL_NONE ? cpu : event.cpu;
    struct pl_cursor body = pl_cursor_of(record);
    uint32_t type = pl_cursor_u32(&body);
    pl_cursor_seek(&body, PL_PERF_HEADER_SIZE);
    if (type == RECORD_ITRACE_START) {
        PL_TRY(get_stream(trace, cpu, event.tid, &stream));
        if (stream && stream->first_pid == PL_NONE && pl_cursor_expect(&body, 2, 4)) {
            stream->first_pid = pl_cursor_u32(&body);
            stream->first_tid = pl_cursor_u32(&body);
        }
        return NULL;
    }
    uint64_t end = pl_cursor_u64(&body);
    end += pl_cursor_u64(&body);
    uint64_t flags = pl_cursor_u64(&body);
    trace->statistics.truncations += (flags & AUX_TRUNCATED) != 0;
    trace->statistics.collisions += (flags & AUX_COLLISION) != 0;
    if (flags & AUX_PARTIAL)
        PL_TRY(get_stream(trace, cpu, event.tid, &stream));
    PL_TRY_ALLOC(!stream || pl_vector_push(&stream->cuts, end));
    return NULL;
}

bool pl_spe_trace_first_thread(const struct pl_spe_trace *trace, uint32_t cpu, uint32_t *pid,
                               uint32_t *tid)
{
    uint32_t index = pl_map_get(&trace->streams_by_key, key_of(cpu, PL_NONE));
    if (index == PL_NONE || trace->streams.items[index]->first_tid == PL_NONE)
        return false;
    *pid = trace->streams.items[index]->first_pid;
    *tid = trace->streams.items[index]->first_tid;
    return true;
}

/* The part of a piece that can be decoded in one go. Restarts the decoder at a gap or a cut. */
static struct pl_bytes next_stretch(struct pl_spe_trace *trace, struct stream *stream,
                                    const struct piece *piece)
{
    struct pl_spe_decoder *decoder = &stream->decoder;
    if (piece->offset != decoder->offset) {
        trace->statistics.gaps += stream->has_begun && piece->offset > decoder->offset;
        pl_spe_decoder_restart(decoder, piece->offset);
    }
    stream->has_begun = true;
    struct pl_bytes stretch = piece->rest;
    for (; stream->next_cut < stream->cuts.count; stream->next_cut++) {
        uint64_t cut = stream->cuts.items[stream->next_cut];
        if (cut > piece->offset) {
            stretch.size = (size_t)PL_MIN(stretch.size, cut - piece->offset);
            break;
        }
        if (cut == piece->offset)
            pl_spe_decoder_restart(decoder, cut);
    }
    return stretch;
}

static void advance(struct pl_spe_trace *trace, struct stream *stream, size_t size)
{
    struct piece *piece = &stream->pieces.items[stream->next_piece];
    piece->offset += size;
    piece->rest.data += size;
    piece->rest.size -= size;
    trace->bytes_decoded += size;
    if (trace->bytes_decoded % RELEASE_STEP < size)
        pl_file_release_pages(trace->mapping);
    if (piece->rest.size)
        return;
    free(piece->copy);
    stream->next_piece++;
}

/* A record without a timestamp takes that of its neighbour, or else its piece's time. */
static void stamp(struct pl_spe_trace *trace, struct stream *stream, uint64_t piece_ns)
{
    struct pl_traced_operation *first = stream->decoded;
    struct pl_traced_operation *end = first + stream->decoded_count;
    bool has_clock = pl_spe_clock_is_known(&trace->clock);
    for (struct pl_traced_operation *ahead = first;
         has_clock && !stream->last_timed_ns && ahead < end; ahead++) {
        if (ahead->time_ns)
            stream->last_timed_ns = pl_spe_clock_convert(&trace->clock, ahead->time_ns);
    }
    for (struct pl_traced_operation *operation = first; operation < end; operation++) {
        if (operation->time_ns && has_clock)
            stream->last_timed_ns = pl_spe_clock_convert(&trace->clock, operation->time_ns);
        trace->statistics.untimed += !stream->last_timed_ns;
        operation->time_ns =
            PL_MIN(stream->last_timed_ns ? stream->last_timed_ns : piece_ns, UINT64_MAX - 1);
        operation->cpu = stream->cpu;
        if (operation->tid == PL_NONE)
            operation->tid = stream->tid;
    }
}

/* Decodes a stream's next operations. False if its pieces have run out. */
static bool decode_ahead(struct pl_spe_trace *trace, struct stream *stream)
{
    uint32_t midr = pl_map_get(&trace->midrs_by_cpu, stream->cpu);
    stream->decoder.origins =
        pl_spe_origins_of(midr == PL_NONE ? pl_map_get(&trace->midrs_by_cpu, PL_NONE) : midr);
    stream->next_decoded = stream->decoded_count = 0;
    while (!stream->decoded_count && stream->next_piece < stream->pieces.count) {
        const struct piece *piece = &stream->pieces.items[stream->next_piece];
        struct pl_bytes stretch = next_stretch(trace, stream, piece);
        stream->decoded_count =
            pl_spe_decode(&stream->decoder, &stretch, stream->decoded, DECODED_AHEAD);
        stamp(trace, stream, piece->time_ns);
        advance(trace, stream, (size_t)(stretch.data - piece->rest.data));
    }
    return stream->decoded_count > 0;
}

static inline struct head head_of(struct pl_spe_trace *trace, uint32_t index)
{
    struct stream *stream = trace->streams.items[index];
    bool has_more = stream->next_decoded < stream->decoded_count || decode_ahead(trace, stream);
    return (struct head){has_more ? stream->decoded[stream->next_decoded].time_ns : UINT64_MAX,
                         index};
}

/* With a mask rather than a branch, which could never be predicted. */
static inline struct head earlier(struct head left, struct head right)
{
    uint64_t takes_right = -(uint64_t)(right.time_ns < left.time_ns);
    return (struct head){left.time_ns ^ ((left.time_ns ^ right.time_ns) & takes_right),
                         left.stream ^ ((left.stream ^ right.stream) & (uint32_t)takes_right)};
}

static void hold_tournament(struct pl_spe_trace *trace)
{
    struct head *nodes = trace->tournament.items;
    size_t leaves = trace->streams.count;
    for (uint32_t index = 0; index < leaves; index++)
        nodes[leaves + index] = head_of(trace, index);
    for (size_t node = leaves - 1; node > 0; node--)
        nodes[node] = earlier(nodes[2 * node], nodes[2 * node + 1]);
    trace->tournament.count = 2 * leaves;
    trace->has_new_pieces = false;
}

size_t pl_spe_trace_take(struct pl_spe_trace *trace, uint64_t until_ns,
                         struct pl_traced_operation *operations, size_t room)
{
    if (trace->has_new_pieces)
        hold_tournament(trace);
    struct head *nodes = trace->tournament.items;
    size_t leaves = trace->tournament.count / 2;
    struct head winner = leaves ? nodes[1] : (struct head){UINT64_MAX, 0};
    size_t count = 0;
    while (count < room && winner.time_ns < until_ns) {
        struct stream *stream = trace->streams.items[winner.stream];
        operations[count++] = stream->decoded[stream->next_decoded++];
        size_t node = leaves + winner.stream;
        nodes[node] = winner = head_of(trace, winner.stream);
        for (; node > 1; node /= 2)
            nodes[node / 2] = winner = earlier(winner, nodes[node ^ 1]);
    }
    return count;
}

void pl_spe_trace_close(struct pl_spe_trace *trace, struct pl_bytes mapping)
{
    trace->mapping = mapping;
    trace->is_complete = true;
}

bool pl_spe_trace_is_complete(const struct pl_spe_trace *trace)
{
    return trace->is_complete;
}

struct pl_spe_statistics pl_spe_trace_finish(struct pl_spe_trace *trace)
{
    struct pl_spe_statistics statistics = trace->statistics;
    for (size_t i = 0; i < trace->streams.count; i++) {
        struct pl_spe_decoder *decoder = &trace->streams.items[i]->decoder;
        pl_spe_decoder_restart(decoder, decoder->offset);
        statistics.broken_records += decoder->broken_records;
        statistics.unknown_packets += decoder->unknown_packets;
        statistics.unnamed_origins += decoder->unnamed_origins;
    }
    return statistics;
}
