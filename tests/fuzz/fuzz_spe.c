/* Arm SPE's packets, and the trace that merges the cores' streams.
 * Input: a byte of options, then a stream for each part. Any cutting must give the same result. */
#include "base/map.h"
#include "source/spe/packets.h"
#include "source/spe/trace.h"
#include "support/harness.h"

enum {
    ROOM = 7,
    MOST_CORES = 3,
    HAS_CLOCK = 0x10,
    HAS_GAPS = 0x20,
};

static const uint64_t MIDRS[] = {0, 0x413fd0c1, 0xc00fac30, 0x480fd010};

static uint64_t digest_operation(const struct pl_traced_operation *operation)
{
    uint64_t fields[] = {operation->time_ns,
                         operation->runtime_addr,
                         operation->data_addr,
                         operation->events,
                         operation->traits,
                         operation->tid,
                         operation->latencies[PL_LATENCY_TOTAL]};
    return digest((struct pl_bytes){(const uint8_t *)fields, sizeof fields});
}

static uint64_t decode_in_steps(struct pl_bytes stream, uint64_t midr, size_t step)
{
    struct pl_spe_decoder decoder = {.origins = pl_spe_origins_of(midr)};
    uint64_t sum = 0;
    for (struct pl_cursor rest = pl_cursor_of(stream); pl_cursor_left(&rest);) {
        struct pl_bytes piece = pl_cursor_bytes(&rest, PL_MIN(step, pl_cursor_left(&rest)));
        PL_AUTO_FREE uint8_t *copy = copy_of(piece);
        piece.data = copy;
        while (piece.size) {
            struct pl_traced_operation operations[ROOM];
            size_t count = pl_spe_decode(&decoder, &piece, operations, ROOM);
            for (size_t i = 0; i < count; i++)
                sum = pl_hash_u64(sum ^ digest_operation(&operations[i]));
        }
    }
    return sum + decoder.broken_records + decoder.unknown_packets;
}

static void take_until(struct pl_spe_trace *trace, uint64_t until_ns)
{
    struct pl_traced_operation operations[ROOM];
    for (size_t count; (count = pl_spe_trace_take(trace, until_ns, operations, ROOM));) {
        for (size_t i = 0; i < count; i++)
            REQUIRE(operations[i].cpu < MOST_CORES);
    }
}

static void merge(struct pl_cursor input, uint8_t options, uint64_t midr)
{
    PL_CLEANUP(pl_recording_deinit) struct pl_recording recording = {0};
    struct pl_spe_trace *trace;
    require_ok(pl_spe_trace_create(&recording, PL_NONE, 1024, &trace));
    require_ok(pl_spe_trace_set_midr(trace, PL_NONE, midr));
    if (options & HAS_CLOCK)
        pl_spe_trace_clock(trace)->formula = (struct pl_timer_formula){.shift = 2, .multiplier = 5};
    uint64_t offsets[MOST_CORES] = {0};
    for (uint32_t index = 0; pl_cursor_left(&input); index++) {
        uint32_t cpu = index % MOST_CORES;
        struct pl_spe_piece piece = {
            cpu,        PL_NONE, offsets[cpu], 1000 * (uint64_t)(index + 1), next_part(&input),
            PL_SPE_COPY};
        offsets[cpu] += piece.bytes.size + (options & HAS_GAPS ? index : 0);
        require_ok(pl_spe_trace_add(trace, &piece));
        take_until(trace, piece.time_ns / 2);
    }
    take_until(trace, UINT64_MAX);
    uint64_t done;
    uint64_t total;
    pl_spe_trace_progress(trace, &done, &total);
    REQUIRE(done == total);
    pl_spe_trace_finish(trace);
    pl_spe_trace_destroy(trace);
}

void fuzz(struct pl_bytes input)
{
    struct pl_cursor cursor = pl_cursor_of(input);
    uint8_t options = pl_cursor_u8(&cursor);
    uint64_t midr = MIDRS[options >> 6];
    struct pl_bytes stream = {cursor.next, pl_cursor_left(&cursor)};
    REQUIRE(decode_in_steps(stream, midr, SIZE_MAX) ==
            decode_in_steps(stream, midr, 1U + options % 16));
    merge(cursor, options, midr);
}
