/* Reads perf's records about its AUX area. */
#include "source/spe/perf_file.h"

#include "base/file.h"

enum {
    RECORD_FIRST_OF_TOOL = 64,
    RECORD_AUX_TRACE = 71,
    RECORD_TIME_CONVERSION = 79,
    TRACE_KIND_SPE = 4,
    WORD = 8,
    FIRST_VERSION_WORDS = 2,
    LARGEST_FAULT = 2 << 20, /* the kernel maps up to this much around a byte that is read */
};

struct pl_timer_formula pl_spe_parse_time_conversion(struct pl_cursor body)
{
    struct pl_timer_formula formula = {.shift = pl_cursor_u64(&body)};
    formula.multiplier = pl_cursor_u64(&body);
    formula.zero_ns = pl_cursor_u64(&body);
    if (body.failed)
        return (struct pl_timer_formula){0};
    uint64_t cycles = pl_cursor_u64(&body);
    uint64_t mask = pl_cursor_u64(&body);
    pl_cursor_skip(&body, 1); /* whether there is a zero */
    if (pl_cursor_u8(&body)) {
        formula.cycles = cycles;
        formula.mask = mask;
    }
    return formula;
}

/* The first event of that PMU becomes the data source, and takes the data of any other. */
static struct pl_error *create_trace(struct pl_perf_header *header, uint64_t pmu_type,
                                     struct pl_spe_trace **trace)
{
    struct pl_perf_attr *attr = NULL;
    for (size_t i = header->decoder.attrs.count; i-- > 0;) {
        if (header->decoder.attrs.items[i].type == pmu_type)
            attr = &header->decoder.attrs.items[i];
    }
    PL_TRY(pl_spe_trace_create(header->recording, attr ? attr->source : PL_NONE,
                               attr && !attr->uses_frequency ? attr->period : 1, trace));
    if (attr)
        attr->source = PL_NONE; /* so that perf's long name for it does not replace ours */
    return NULL;
}

/* The second version of the metadata has a block of parameters for each core. */
static struct pl_error *read_cores(struct pl_spe_trace *trace, struct pl_cursor *info,
                                   uint64_t count)
{
    for (; count && !info->failed; count--) {
        pl_cursor_skip(info, WORD); /* a magic number */
        uint64_t cpu = pl_cursor_u64(info);
        uint64_t parameter_count = pl_cursor_u64(info);
        if (!pl_cursor_expect(info, parameter_count, WORD))
            break;
        struct pl_cursor parameters = pl_cursor_sub(info, parameter_count * WORD);
        uint64_t midr = pl_cursor_u64(&parameters);
        PL_TRY(pl_spe_trace_set_midr(trace, (uint32_t)cpu, midr));
    }
    return NULL;
}

static struct pl_error *read_metadata(struct pl_perf_header *header, struct pl_cursor info,
                                      struct pl_spe_trace **trace)
{
    if (pl_cursor_left(&info) <= (size_t)FIRST_VERSION_WORDS * WORD)
        return create_trace(header, pl_cursor_u64(&info), trace);
    struct pl_cursor cores = info;
    pl_cursor_skip(&info, WORD); /* the version */
    uint64_t header_words = pl_cursor_u64(&info);
    PL_TRY(create_trace(header, pl_cursor_u64(&info), trace));
    if (pl_cursor_expect(&cores, header_words, WORD))
        pl_cursor_skip(&cores, header_words * WORD);
    return read_cores(*trace, &cores, pl_cursor_u64(&info));
}

static struct pl_error *add_piece(struct pl_spe_trace *trace, struct pl_bytes record,
                                  const uint8_t *end, uint64_t time_ns)
{
    const uint8_t *data = record.data + record.size;
    struct pl_cursor body = pl_cursor_at(record, PL_PERF_HEADER_SIZE + WORD);
    struct pl_spe_piece piece = {.offset = pl_cursor_u64(&body),
                                 .time_ns = time_ns,
                                 .bytes = {data, (size_t)(end - data)},
                                 .ownership = PL_SPE_MAPPED};
    pl_cursor_skip(&body, WORD + sizeof(uint32_t)); /* a reference, and the queue's number */
    piece.tid = pl_cursor_u32(&body);
    piece.cpu = pl_cursor_u32(&body);
    return body.failed ? NULL : pl_spe_trace_add(trace, &piece);
}

/* A file that was cut short most likely ends in a piece, since those make up nearly all of it. */
static struct pl_error *add_cut_piece(struct pl_spe_trace *trace, struct pl_cursor records,
                                      uint64_t time_ns)
{
    struct pl_perf_record record;
    return pl_perf_record_next(&records, &record) && record.type == RECORD_AUX_TRACE
               ? add_piece(trace, record.bytes, records.end, time_ns)
               : NULL;
}

void pl_spe_release_pages(const struct pl_cursor *records, const uint8_t *first)
{
    first -= PL_MIN((size_t)(first - records->start), (size_t)LARGEST_FAULT);
    pl_file_release_pages((struct pl_bytes){first, (size_t)(records->next - first)});
}

static struct pl_error *add_pieces(struct pl_perf_header *header, struct pl_cursor records,
                                   pl_perf_file_walker *walk, struct pl_spe_trace *trace)
{
    uint64_t newest_ns = 0;
    const uint8_t *held = records.next;
    for (struct pl_perf_record record; walk(&records, &record);) {
        if (record.type < RECORD_FIRST_OF_TOOL) {
            uint64_t time_ns = pl_perf_record_time(&header->decoder, record.bytes);
            newest_ns = PL_MAX(newest_ns, time_ns);
        }
        if (pl_spe_trace_wants(record.type))
            PL_TRY(pl_spe_trace_take_record(trace, &header->decoder, record.bytes, PL_NONE));
        else if (record.type == RECORD_AUX_TRACE)
            PL_TRY(add_piece(trace, record.bytes, records.next, newest_ns));
        else if (record.type == RECORD_TIME_CONVERSION)
            header->timer_formula =
                pl_spe_parse_time_conversion(pl_cursor_at(record.bytes, PL_PERF_HEADER_SIZE));
        if (records.next - held >= LARGEST_FAULT) {
            pl_spe_release_pages(&records, held);
            held = records.next;
        }
    }
    return add_cut_piece(trace, records, newest_ns);
}

struct pl_error *pl_spe_read_perf_file(struct pl_perf_header *header, struct pl_cursor info,
                                       struct pl_cursor records, pl_perf_file_walker *walk,
                                       struct pl_spe_trace **trace)
{
    uint32_t kind = pl_cursor_u32(&info);
    pl_cursor_skip(&info, sizeof(uint32_t));
    if (kind != TRACE_KIND_SPE || *trace)
        return NULL;
    PL_TRY(read_metadata(header, info, trace));
    PL_TRY(pl_spe_trace_set_midr(*trace, PL_NONE, header->midr));
    PL_TRY(add_pieces(header, records, walk, *trace));
    /* The formula leads to perf's own clock only. */
    if (!header->recording->has_monotonic_clock)
        pl_spe_trace_clock(*trace)->formula = header->timer_formula;
    pl_spe_trace_close(*trace, pl_cursor_bytes(&records, pl_cursor_left(&records)));
    return NULL;
}
