/* All the SPE data of a recording: a stream of bytes for each core, or for each thread. A source
 * adds the bytes in pieces, and the analysis takes operations out in order of time, between the
 * source's other events. Bytes are decoded only then, so memory does not grow with the records.
 *
 * A piece should be added before the source promises (`ordered_until_ns`) a time after its first
 * record. The hardware hands its bytes over late, so a reader of a whole file does best to add all
 * its pieces, borrowed from a mapping, as it opens. Late operations count, but at a later time. */
#ifndef PL_SOURCE_SPE_TRACE_H
#define PL_SOURCE_SPE_TRACE_H

#include "source/recording.h"
#include "source/spe/clock.h"
#include "wire/operation.h"
#include "wire/perf_record.h"

#define PL_SPE_SOURCE_NAME "spe"

enum pl_spe_ownership {
    PL_SPE_COPY,   /* the trace keeps a copy until it has decoded it */
    PL_SPE_MAPPED, /* the bytes lie in a mapped file, which lasts as long as the trace */
};

struct pl_spe_piece {
    uint32_t cpu;     /* PL_NONE in a recording by thread */
    uint32_t tid;     /* of that thread; otherwise one to assume at first, or PL_NONE */
    uint64_t offset;  /* in its stream; a jump means that bytes were lost */
    uint64_t time_ns; /* about when it was read, for records without a usable timestamp */
    struct pl_bytes bytes;
    enum pl_spe_ownership ownership;
};

struct pl_spe_statistics {
    uint64_t truncations; /* how often a full buffer stopped the sampling */
    uint64_t collisions;  /* stretches in which samples were dropped for overlapping */
    uint64_t gaps;        /* jumps in a stream */
    uint64_t broken_records;
    uint64_t unknown_packets;
    uint64_t unnamed_origins;
    uint64_t untimed; /* operations that have only their piece's time */
};

struct pl_spe_trace;

/* Makes `data_source` of the recording the SPE one, or adds one if that is PL_NONE. `interval` is
 * the number of operations that a sample stands for. Store the trace in the source's `spe`, which
 * then owns it. */
struct pl_error *pl_spe_trace_create(struct pl_recording *recording, uint32_t data_source,
                                     uint64_t interval, struct pl_spe_trace **trace);
/* Accepts null. */
void pl_spe_trace_destroy(struct pl_spe_trace *trace);

/* For sources. */

struct pl_spe_clock *pl_spe_trace_clock(struct pl_spe_trace *trace);
/* Tells a core's design, or with PL_NONE that of all others. */
struct pl_error *pl_spe_trace_set_midr(struct pl_spe_trace *trace, uint32_t cpu, uint64_t midr);
/* A stream's pieces come in order, and may be cut anywhere. */
struct pl_error *pl_spe_trace_add(struct pl_spe_trace *trace, const struct pl_spe_piece *piece);

/* Whether a kernel record is for pl_spe_trace_take_record: AUX or ITRACE_START. */
bool pl_spe_trace_wants(uint32_t record_type);
/* Learns of losses and of a core's first thread. `cpu` stands in if the record names none. */
struct pl_error *pl_spe_trace_take_record(struct pl_spe_trace *trace,
                                          const struct pl_perf_decoder *decoder,
                                          struct pl_bytes record, uint32_t cpu);

/* Promises to tell it nothing more, which lets the analysis decode ahead on another thread. The
 * pages of `mapping`, the part of a file that holds the pieces, are given back now and then. */
void pl_spe_trace_close(struct pl_spe_trace *trace, struct pl_bytes mapping);

/* For the analysis. */

bool pl_spe_trace_is_complete(const struct pl_spe_trace *trace);
uint32_t pl_spe_trace_data_source(const struct pl_spe_trace *trace);
uint64_t pl_spe_trace_interval(const struct pl_spe_trace *trace);
/* The next operations that come before `until_ns`, at most `room`. UINT64_MAX takes all. */
size_t pl_spe_trace_take(struct pl_spe_trace *trace, uint64_t until_ns,
                         struct pl_traced_operation *operations, size_t room);
/* The thread that ran as the core's trace began; false if that is not known. `*pid` may be
 * PL_NONE. */
bool pl_spe_trace_first_thread(const struct pl_spe_trace *trace, uint32_t cpu, uint32_t *pid,
                               uint32_t *tid);
/* How many bytes have been decoded, and how many added. */
void pl_spe_trace_progress(const struct pl_spe_trace *trace, uint64_t *done, uint64_t *total);
/* Ends the streams. */
struct pl_spe_statistics pl_spe_trace_finish(struct pl_spe_trace *trace);

#endif
