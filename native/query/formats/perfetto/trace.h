/* What the parts of a Perfetto trace share. The numbers of the fields, here and in those parts, are
 * the ones of Perfetto's perfetto_trace.proto. Times are on the recording's own clock. */
#ifndef PL_QUERY_FORMATS_PERFETTO_TRACE_H
#define PL_QUERY_FORMATS_PERFETTO_TRACE_H

#include "query/formats/exports.h"
#include "query/formats/protobuf.h"

enum pl_packet_field {
    PL_PACKET_FTRACE_EVENTS = 1,
    PL_PACKET_TIME = 8,
    PL_PACKET_TRACK_EVENT = 11,
    PL_PACKET_INTERNED_DATA = 12,
    PL_PACKET_SEQUENCE_FLAGS = 13,
    PL_PACKET_TRACK = 60,
    PL_PACKET_PERF_SAMPLE = 66,
};

enum pl_sequence_flag {
    PL_SEQUENCE_STARTS = 1,
    PL_SEQUENCE_NEEDS_STATE = 2,
};

/* End it with pl_proto_end. */
size_t pl_packet_begin(struct pl_buffer *output);

pl_export_writer pl_write_perfetto_tracks;
pl_export_writer pl_write_perfetto_schedule;
pl_export_writer pl_write_perfetto_samples;

#endif
