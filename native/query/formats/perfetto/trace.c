/* A trace for Perfetto: a row of packets in one sequence. Its reader sorts them by time. */
#include "query/formats/perfetto/trace.h"

enum {
    TRACE_PACKET = 1,
    PACKET_SEQUENCE = 10,
    ONLY_SEQUENCE = 2, /* 1 is that of Perfetto's own service */
};

size_t pl_packet_begin(struct pl_buffer *output)
{
    size_t packet = pl_proto_begin(output, TRACE_PACKET);
    pl_proto_number(output, PACKET_SEQUENCE, ONLY_SEQUENCE);
    return packet;
}

struct pl_error *pl_write_perfetto(struct pl_request *request, struct pl_sink *sink)
{
    size_t packet = pl_packet_begin(&sink->waiting);
    pl_proto_number(&sink->waiting, PL_PACKET_SEQUENCE_FLAGS, PL_SEQUENCE_STARTS);
    pl_proto_end(&sink->waiting, packet);
    PL_TRY(pl_write_perfetto_tracks(request, sink));
    PL_TRY(pl_write_perfetto_schedule(request, sink));
    return pl_write_perfetto_samples(request, sink);
}
