/* The agent has the hardware hand its bytes over in time, so they can be added as they come. */
#include "source/spe/capture.h"

#include "source/spe/trace.h"
#include "wire/spe_options.h"

bool pl_is_spe_record(uint32_t type)
{
    return type == PL_RECORD_SPE_PIECE || type == PL_RECORD_TIMER_READING ||
           pl_spe_trace_wants(type);
}

/* Makes none unless the capture has described the event. */
static struct pl_error *create_trace(struct pl_source *source,
                                     const struct pl_perf_decoder *decoder)
{
    struct pl_recording *recording = &source->recording;
    for (size_t i = 0; i < decoder->attrs.count && !source->spe; i++) {
        const struct pl_perf_attr *attr = &decoder->attrs.items[i];
        if (attr->source != PL_NONE &&
            recording->data_sources.items[attr->source].kind == PL_DATA_SOURCE_OPERATIONS)
            PL_TRY(pl_spe_trace_create(recording, attr->source, attr->period, &source->spe));
    }
    for (size_t i = 0; source->spe && i < recording->cores.count; i++)
        PL_TRY(pl_spe_trace_set_midr(source->spe, recording->cores.items[i].cpu,
                                     recording->cores.items[i].midr));
    return NULL;
}

struct pl_error *pl_spe_take_capture_record(struct pl_source *source,
                                            const struct pl_perf_decoder *decoder,
                                            const struct pl_perf_record *record, uint64_t *time_ns)
{
    if (!source->spe)
        PL_TRY(create_trace(source, decoder));
    if (!source->spe)
        return NULL;
    struct pl_cursor body = pl_cursor_at(record->bytes, PL_PERF_HEADER_SIZE);
    if (record->type == PL_RECORD_TIMER_READING) {
        *time_ns = pl_cursor_u64(&body);
        uint64_t count = pl_cursor_u64(&body);
        return pl_spe_clock_add_reading(pl_spe_trace_clock(source->spe), count, *time_ns,
                                        pl_cursor_u64(&body));
    }
    if (record->type != PL_RECORD_SPE_PIECE)
        return pl_spe_trace_take_record(source->spe, decoder, record->bytes, PL_NONE);
    struct pl_spe_piece piece = {.cpu = pl_cursor_u32(&body), .tid = PL_NONE};
    uint32_t count = pl_cursor_u32(&body);
    piece.offset = pl_cursor_u64(&body);
    piece.time_ns = pl_cursor_u64(&body);
    piece.bytes = pl_cursor_bytes(&body, count);
    return pl_spe_trace_add(source->spe, &piece);
}
