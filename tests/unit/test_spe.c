/* SPE's packets, clock and ring, on synthetic bytes. */
#include <string.h>

#include "agent/spe/aux_ring.h"
#include "base/map.h"
#include "source/spe/packets.h"
#include "source/spe/perf_file.h"
#include "support/check.h"

/* clang-format off */
static const uint8_t STREAM[] = {
    0x20, 0xb0, 0x34, 0x12, 0, 0, 0, 0x80, 0xff, 0xc0, /* a kernel address, in the long form */
    0x49, 0x07,                                        /* an atomic store */
    0x52, 0x0c, 0x01,                                  /* it missed, and did not retire */
    0x23, 0x00, 0x71, 0x71, 0x71, 0x71, 0x71, 0x71, 0x71, 0x71, 0x71, 0x71, 0x71, 0x71, 0x71, 0x71,
    0x71,                                              /* an alignment to 16 bytes */
    0x98, 0xff, 0xff,
    0x71, 9, 0, 0, 0, 0, 0, 0, 0,
    0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
    0xb2, 0x40, 0, 0, 0, 0, 0, 0, 0x5a,                /* a tagged pointer */
    0x43, 14, 0x49, 0x04, 0x65, 0, 0, 0, 0,            /* a vector load from DRAM, by thread 0 */
    0xb0, 0, 0x10, 0x40, 0, 0, 0, 0, 0x80,
    0x01,
};
/* clang-format on */

static size_t decode_in_pieces(struct pl_spe_decoder *decoder, struct pl_bytes all,
                               size_t first_size, size_t step,
                               struct pl_traced_operation *operations)
{
    size_t count = 0;
    for (size_t offset = 0, size = first_size; offset < all.size; offset += size, size = step) {
        size = PL_MIN(size, all.size - offset);
        /* An allocation of its own lets the sanitizer see a read beyond the piece. */
        PL_AUTO_FREE uint8_t *copy = malloc(size);
        assert_non_null(copy);
        struct pl_bytes piece = {memcpy(copy, all.data + offset, size), size};
        while (piece.size)
            count += pl_spe_decode(decoder, &piece, operations + count, 1);
    }
    return count;
}

static void records_decode_alike_however_they_are_cut(void **state)
{
    (void)state;
    for (size_t cut = 0; cut < sizeof STREAM * sizeof STREAM; cut++) {
        struct pl_spe_decoder decoder = {.origins = pl_spe_origins_of(0x413fd0c1)};
        struct pl_traced_operation found[3] = {0};
        assert_int_equal(decode_in_pieces(&decoder, (struct pl_bytes){STREAM, sizeof STREAM},
                                          1 + cut % sizeof STREAM, 1 + cut / sizeof STREAM, found),
                         2);
        assert_int_equal(found[0].runtime_addr, 0xffff800000001234);
        assert_int_equal(found[0].mode, PL_MODE_KERNEL);
        assert_int_equal(found[0].traits, PL_TRACED_STORE | PL_TRAIT_ATOMIC | PL_TRAIT_SPECULATIVE);
        assert_int_equal(found[0].events, 0x10c);
        assert_int_equal(found[0].latencies[PL_LATENCY_TOTAL], 0xffff + 1);
        assert_int_equal(found[0].time_ns, 9);
        assert_int_equal(found[0].tid, PL_NONE);
        assert_int_equal(found[1].runtime_addr, 0x401000);
        assert_int_equal(found[1].data_addr, 0x40);
        assert_int_equal(found[1].traits, PL_TRACED_LOAD | PL_TRAIT_VECTOR |
                                              PL_ORIGIN_DRAM << PL_TRAIT_ORIGIN_SHIFT);
        assert_int_equal(found[1].tid, 0);
        assert_int_equal(found[1].latencies[PL_LATENCY_TOTAL], 0);
        assert_int_equal(decoder.broken_records + decoder.unknown_packets, 0);
    }
}

static void noise_decodes_alike_however_it_is_cut(void **state)
{
    (void)state;
    static uint8_t noise[1 << 16];
    static struct pl_traced_operation whole[sizeof noise / 8];
    static struct pl_traced_operation cut[sizeof noise / 8];
    for (size_t i = 0; i < sizeof noise; i++)
        noise[i] = (uint8_t)(i % 7 ? pl_hash_u64(i) >> 20 | 1 : 0xb0);
    struct pl_bytes bytes = {noise, sizeof noise};
    size_t count = decode_in_pieces(&(struct pl_spe_decoder){0}, bytes, sizeof noise, 1, whole);
    assert_true(count > 20);
    for (size_t step = 1; step < 24; step++) {
        assert_int_equal(decode_in_pieces(&(struct pl_spe_decoder){0}, bytes, step, step, cut),
                         count);
        for (size_t i = 0; i < count; i++)
            assert_int_equal(cut[i].runtime_addr ^ cut[i].time_ns ^ cut[i].events,
                             whole[i].runtime_addr ^ whole[i].time_ns ^ whole[i].events);
    }
}

static void the_clock_follows_a_formula_or_readings(void **state)
{
    (void)state;
    /* 2.5 ns a count, on a timer of 16 bits that stood at 0x3fff0. */
    const uint64_t conversion[] = {1, 5, 1000, 0x3fff0, 0xffff, 0x101};
    struct pl_spe_clock clock = {
        .formula = pl_spe_parse_time_conversion(pl_cursor_over(conversion, sizeof conversion))};
    assert_int_equal(pl_spe_clock_convert(&clock, 0x11), 1000 + 0x40011 * 5 / 2);
    clock.formula =
        pl_spe_parse_time_conversion(pl_cursor_over(conversion, 3 * sizeof *conversion));
    assert_int_equal(pl_spe_clock_convert(&clock, 0x11), 1000 + 0x11 * 5 / 2);

    clock = (struct pl_spe_clock){0};
    assert_false(pl_spe_clock_is_known(&clock));
    assert_ok(pl_spe_clock_add_reading(&clock, 1000, 50000, 100000000));
    assert_ok(pl_spe_clock_add_reading(&clock, 2000, 61000, 100000000));
    assert_ok(pl_spe_clock_add_reading(&clock, 1500, 70000, 100000000));
    assert_int_equal(pl_spe_clock_convert(&clock, 900), 48900);
    assert_int_equal(pl_spe_clock_convert(&clock, 1500), 55500);
    assert_int_equal(pl_spe_clock_convert(&clock, 2100), 62000);
    pl_spe_clock_deinit(&clock);
}

static void the_ring_is_read_across_its_end_and_given_back(void **state)
{
    (void)state;
    uint8_t area[64];
    struct perf_event_mmap_page control = {0};
    struct pl_aux_ring ring = {.records.control = &control, .bytes = area, .size = sizeof area};
    uint64_t next = 0;
    for (size_t added = 0; added <= sizeof area; added++) {
        for (size_t i = 0; i < added; i++, control.aux_head++)
            area[control.aux_head % sizeof area] = (uint8_t)(control.aux_head % 251);
        pl_aux_ring_look(&ring);
        uint64_t offset;
        for (struct pl_bytes bytes; pl_aux_ring_next(&ring, 20, &offset, &bytes);) {
            assert_int_equal(offset, next);
            assert_int_equal(control.aux_tail, next);
            assert_in_range(bytes.size, 1, 20);
            for (size_t i = 0; i < bytes.size; i++, next++)
                assert_int_equal(bytes.data[i], next % 251);
        }
        assert_int_equal(next, control.aux_head);
        assert_int_equal(control.aux_tail, control.aux_head);
    }
}

int main(void)
{
    const struct CMUnitTest spe[] = {
        cmocka_unit_test(records_decode_alike_however_they_are_cut),
        cmocka_unit_test(noise_decodes_alike_however_it_is_cut),
        cmocka_unit_test(the_clock_follows_a_formula_or_readings),
        cmocka_unit_test(the_ring_is_read_across_its_end_and_given_back),
    };
    return cmocka_run_group_tests(spe, NULL, NULL);
}
