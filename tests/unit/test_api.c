/* Programs that were built with an older or a newer pathline.h. */
#include "base/api.h"
#include "pathline.h"
#include "support/check.h"

static void elements_of_an_array_may_be_older_or_newer(void **state)
{
    (void)state;
    uint32_t ours[3];
    assert_ok(pl_options_copy_item((uint32_t[]){8, 1, 8, 2}, 1, ours, sizeof ours));
    assert_true(ours[1] == 2 && ours[2] == 0);
    const uint32_t newer[] = {16, 1, 1, 9, 16, 2, 3, 0};
    assert_ok(pl_options_copy_item(newer, 1, ours, sizeof ours));
    assert_true(ours[1] == 2 && ours[2] == 3);
    assert_fails(pl_options_copy_item(newer, 0, ours, sizeof ours), PL_ERROR_UNSUPPORTED, "newer");
    assert_fails(pl_options_copy_item((uint32_t[]){8, 1, 0, 2}, 1, ours, sizeof ours),
                 PL_ERROR_ARGUMENT, "differ in size");
    assert_fails(pl_options_copy_item((uint32_t[]){0, 1}, 1, ours, sizeof ours), PL_ERROR_ARGUMENT,
                 "no size");
}

static void a_newer_caller_gets_zeros_in_the_fields_that_we_lack(void **state)
{
    (void)state;
    uint32_t given[] = {12, 9, 9, 9};
    assert_ok(pl_options_return((uint32_t[]){8, 7}, given));
    assert_memory_equal(given, ((uint32_t[]){12, 7, 0, 9}), sizeof given);
}

static void unknown_flags_are_refused_before_anything_starts(void **state)
{
    (void)state;
    const uint32_t unknown = 1U << 30;
    struct pl_task *task;
    struct pl_table *table;
    struct pl_analysis_options analysis = {sizeof analysis, unknown, .input = "a", .output = "b"};
    assert_fails(pl_analysis_start(&analysis, &task), PL_ERROR_UNSUPPORTED, "a flag is newer");
    struct pl_capture_options capture = {sizeof capture, .flags = unknown};
    assert_fails(pl_capture_start(&capture, &task), PL_ERROR_UNSUPPORTED, "a flag is newer");
    capture = (struct pl_capture_options){sizeof capture, .event_count = 1};
    assert_fails(pl_capture_start(&capture, &task), PL_ERROR_ARGUMENT, "no items");
    struct pl_discovery_options discovery = {
        sizeof discovery, .flags = unknown | PL_DISCOVERY_NO_NETWORK | PL_DISCOVERY_NO_ADB};
    assert_fails(pl_target_discover(&discovery, NULL, &table), PL_ERROR_UNSUPPORTED, "a flag");
}

int main(void)
{
    const struct CMUnitTest api[] = {
        cmocka_unit_test(elements_of_an_array_may_be_older_or_newer),
        cmocka_unit_test(a_newer_caller_gets_zeros_in_the_fields_that_we_lack),
        cmocka_unit_test(unknown_flags_are_refused_before_anything_starts),
    };
    return cmocka_run_group_tests(api, NULL, NULL);
}
