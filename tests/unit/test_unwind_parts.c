/* EXIDX instructions, single steps, and address spaces. */
#include "base/map.h"
#include "support/check.h"
#include "unwind/address_space.h"
#include "unwind/exidx.h"
#include "unwind/step.h"

#define TRANSLATE(text, rule)                                                                      \
    pl_exidx_translate((struct pl_bytes){(const uint8_t *)(text), sizeof(text) - 1}, rule)

static int32_t saved_at(const struct pl_rule *rule, unsigned index)
{
    const struct pl_saved_register *saved = pl_rule_saved(rule, index);
    return saved ? saved->offset : INT32_MAX;
}

static void exidx_pops_skips_and_rebases(void **state)
{
    (void)state;
    struct pl_rule rule;
    /* sp += 12; pop {d8-d9}; pop {r4-r6, lr} */
    assert_true(TRANSLATE("\x02\xc9\x81\xaa", &rule));
    assert_int_equal(rule.cfa_offset, 12 + 16 + 16);
    assert_int_equal(saved_at(&rule, 4), -16);
    assert_int_equal(saved_at(&rule, PL_ARM_LR), -4);
    /* sp = r7; sp += 0x204 + 4 * 129; pop {r3}; pop {r7, lr}; finish, after which nothing counts */
    assert_true(TRANSLATE("\x97\xb2\x81\x01\xb1\x08\x84\x08\xb0\xff", &rule));
    assert_int_equal(rule.cfa_register, 7);
    assert_int_equal(rule.cfa_offset, 0x204 + 4 * 129 + 12);
    assert_int_equal(saved_at(&rule, 7), -8);
    /* sp += 32; pop {r0-r3}; pop {r4-r15} */
    assert_true(TRANSLATE("\x07\xb1\x0f\x8f\xff", &rule));
    assert_true(rule.is_signal_frame);
}

static void exidx_refuses_what_the_abi_reserves(void **state)
{
    (void)state;
    struct pl_rule rule;
    assert_false(TRANSLATE("\x80\x00", &rule));
    assert_false(TRANSLATE("\x9d", &rule));
    assert_false(TRANSLATE("\xb1\x10", &rule));
    assert_false(TRANSLATE("\xff", &rule));
    assert_false(TRANSLATE("\x84", &rule));
}

static void step_restores_what_was_saved_or_says_why_not(void **state)
{
    (void)state;
    const struct pl_machine *arm = pl_machine_of(PL_ARCH_ARM);
    struct pl_rule rule;
    assert_true(TRANSLATE("\xa8", &rule));
    const uint32_t words[] = {44, 0x1235};
    struct pl_stack_copy stack = {0x8000, {(const uint8_t *)words, sizeof words}};
    struct pl_registers registers = {0};
    assert_int_equal(pl_step(&rule, false, arm, &stack, &registers), PL_TRUNCATION_NO_REGISTERS);
    pl_register_set(&registers, PL_ARM_SP, 0x8000);
    pl_register_set(&registers, PL_ARM_LR, 0x9999);
    assert_int_equal(pl_step(&rule, false, arm, &stack, &registers), PL_TRUNCATION_NONE);
    assert_int_equal(registers.values[PL_ARM_PC], 0x1235);
    assert_int_equal(registers.values[4], 44);
    assert_int_equal(registers.values[PL_ARM_SP], 0x8008);
    assert_int_equal(pl_step(&rule, false, arm, &stack, &registers), PL_TRUNCATION_STACK_COPY);
    /* A caller's link register is gone, so a second leaf rule cannot make a loop. */
    assert_true(TRANSLATE("\xb0", &rule));
    assert_int_equal(pl_step(&rule, false, arm, &stack, &registers), PL_TRUNCATION_NO_REGISTERS);
}

static void mappings_replace_each_other_like_a_flat_memory(void **state)
{
    (void)state;
    enum {
        SIZE = 64,
        ROUNDS = 2000
    };
    uint64_t expected[SIZE] = {0}; /* each address's offset; 0 where nothing is mapped */
    struct pl_image image = {0};
    PL_CLEANUP(pl_address_space_deinit) struct pl_address_space space = {0};
    for (uint64_t round = 1; round < ROUNDS; round++) {
        uint64_t start = pl_hash_u64(round) % SIZE;
        uint64_t end = PL_MIN(start + pl_hash_u64(round + ROUNDS) % 12, (uint64_t)SIZE);
        assert_ok(
            pl_address_space_map(&space, (struct pl_mapping){start, end, round * SIZE, &image}));
        for (uint64_t address = 0; address < SIZE; address++) {
            if (address >= start && address < end)
                expected[address] = round * SIZE + address - start;
            const struct pl_mapping *found = pl_mappings_find(&space.files, address);
            assert_int_equal(found ? found->offset + address - found->runtime_addr : 0,
                             expected[address]);
        }
    }
}

static void signatures_are_stripped_for_any_address_width(void **state)
{
    (void)state;
    struct pl_image image = {0};
    PL_CLEANUP(pl_address_space_deinit) struct pl_address_space space = {0};
    assert_ok(
        pl_address_space_map(&space, (struct pl_mapping){0x7f80000000, 0x7f80001000, 0, &image}));
    assert_int_equal(pl_address_space_strip(&space, 0x005aa5ff80000010), 0x7f80000010);
    assert_ok(pl_address_space_map(&space,
                                   (struct pl_mapping){0xffff80000000, 0xffff80001000, 0, &image}));
    assert_int_equal(pl_address_space_strip(&space, 0x005affff80000010), 0xffff80000010);
}

int main(void)
{
    const struct CMUnitTest unwind_parts[] = {
        cmocka_unit_test(exidx_pops_skips_and_rebases),
        cmocka_unit_test(exidx_refuses_what_the_abi_reserves),
        cmocka_unit_test(step_restores_what_was_saved_or_says_why_not),
        cmocka_unit_test(mappings_replace_each_other_like_a_flat_memory),
        cmocka_unit_test(signatures_are_stripped_for_any_address_width),
    };
    return cmocka_run_group_tests(unwind_parts, NULL, NULL);
}
