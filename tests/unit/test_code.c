/* Machine code that is damaged, or is not code at all. tests/cli/test_code.py covers real code. */
#include "code/prologue.h"
#include "code/stored.h"
#include "support/check.h"

static void any_bytes_decode_without_gaps(void **state)
{
    (void)state;
    const enum pl_arch arches[] = {PL_ARCH_X86_64, PL_ARCH_X86, PL_ARCH_AARCH64, PL_ARCH_ARM,
                                   PL_ARCH_UNKNOWN};
    struct pl_decoded_list list = {0};
    uint64_t seed = 1;
    for (uint32_t turn = 0; turn < 5000; turn++) {
        uint32_t size = 3 + turn % 501;
        PL_AUTO_FREE uint8_t *bytes = malloc(size);
        for (size_t index = 0; index < size; index++) {
            seed = seed * UINT64_C(6364136223846793005) + 1;
            bytes[index] = (uint8_t)(seed >> 56);
        }
        struct pl_span spans[] = {
            {0, turn % 2}, {size / 2, PL_SPAN_DATA}, {size / 2 + 1, turn % 3}};
        struct pl_machine_code code = {arches[turn % PL_COUNT_OF(arches)],
                                       turn % 7 ? turn : UINT64_MAX - 20,
                                       {bytes, size},
                                       spans,
                                       PL_COUNT_OF(spans),
                                       turn % 11 == 0};
        assert_true(pl_decode(&code, &list));
        uint64_t next = code.elf_vaddr;
        for (size_t index = 0; index < list.all.count; index++) {
            assert_int_equal(list.all.items[index].elf_vaddr, next);
            assert_in_range(list.all.items[index].size, 1, 32);
            next += list.all.items[index].size;
        }
        assert_int_equal(next - code.elf_vaddr, size);
        struct pl_frame_size frame;
        assert_ok(pl_measure_frame(code.arch, &list, &frame));
    }
    pl_vector_deinit(&list.all);
}

static struct pl_frame_size measure_x86(const char *bytes, size_t size)
{
    struct pl_span span = {0};
    struct pl_machine_code code = {PL_ARCH_X86_64, 0x1000, {(const uint8_t *)bytes, size},
                                   &span,          1,      false};
    struct pl_decoded_list list = {0};
    struct pl_frame_size frame;
    assert_true(pl_decode(&code, &list));
    assert_ok(pl_measure_frame(code.arch, &list, &frame));
    pl_vector_deinit(&list.all);
    return frame;
}

static void what_cannot_be_known_is_marked(void **state)
{
    (void)state;
    /* push %rbp; sub $0x1000,%rsp; cmp %r11,%rsp; jne to the sub; ret */
    const char probes[] = "\x55\x48\x81\xec\x00\x10\x00\x00\x4c\x39\xdc\x75\xf4\xc3";
    assert_int_equal(measure_x86(probes, sizeof probes - 1).kind, PL_FRAME_VARIABLE);
    /* push %rbp; mov %rsp,%rbp; and $-32,%rsp; leave; ret */
    const char aligns[] = "\x55\x48\x89\xe5\x48\x83\xe4\xe0\xc9\xc3";
    assert_int_equal(measure_x86(aligns, sizeof aligns - 1).kind, PL_FRAME_VARIABLE);
    assert_int_equal(measure_x86(aligns, sizeof aligns - 1).bytes, 16);
    assert_int_equal(measure_x86(probes, 5).kind, PL_FRAME_UNKNOWN);
}

static void damaged_stored_code_is_refused(void **state)
{
    (void)state;
    struct pl_span spans[] = {{0, PL_SPAN_THUMB}, {4, PL_SPAN_DATA}};
    struct pl_code_line lines[] = {{0, 3, 10}, {2, PL_NONE, 0}};
    struct pl_code_target target = {0x2000, "callee"};
    struct pl_symbol_code given = {
        .code = {PL_ARCH_ARM, 0x1000, {(const uint8_t *)"12345678", 8}, spans, 2, false},
        .lines = {lines, 2, 0},
        .targets = {&target, 1, 0},
    };
    PL_AUTO_BUFFER struct pl_buffer stored = {0};
    pl_symbol_code_encode(&given, &stored);
    PL_AUTO_SYMBOL_CODE struct pl_symbol_code whole = {0};
    assert_ok(pl_symbol_code_decode(pl_buffer_bytes(&stored), &whole));
    assert_memory_equal(whole.lines.items, lines, sizeof lines);
    assert_string_equal(whole.targets.items[0].name, "callee");

    for (size_t size = 0; size < stored.size; size++) {
        PL_AUTO_SYMBOL_CODE struct pl_symbol_code cut = {0};
        assert_fails(pl_symbol_code_decode((struct pl_bytes){stored.data, size}, &cut),
                     PL_ERROR_FORMAT, "damaged");
    }
    for (size_t bit = 0; bit < 8 * stored.size; bit++) {
        PL_AUTO_SYMBOL_CODE struct pl_symbol_code changed = {0};
        struct pl_decoded_list list = {0};
        stored.data[bit / 8] ^= (uint8_t)(1 << bit % 8);
        if (pl_succeeded(pl_symbol_code_decode(pl_buffer_bytes(&stored), &changed)))
            assert_true(pl_decode(&changed.code, &list));
        assert_true(list.all.count <= changed.code.bytes.size);
        stored.data[bit / 8] ^= (uint8_t)(1 << bit % 8);
        pl_vector_deinit(&list.all);
    }
    stored.data[0] = PL_CODE_VERSION + 1;
    PL_AUTO_SYMBOL_CODE struct pl_symbol_code newer = {0};
    assert_fails(pl_symbol_code_decode(pl_buffer_bytes(&stored), &newer), PL_ERROR_UNSUPPORTED,
                 "newer");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_bytes_decode_without_gaps),
        cmocka_unit_test(what_cannot_be_known_is_marked),
        cmocka_unit_test(damaged_stored_code_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
