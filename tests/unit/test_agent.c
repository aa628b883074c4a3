/* Parts of the agent that real captures reach only by chance, or only on other hardware. */
#include "support/check.h"

#include "agent/counters/discover.h"
#include "agent/counters/pmu.h"
#include "agent/ring.h"
#include "base/file.h"
#include "base/text.h"
#include "wire/address.h"

static void ring_joins_a_record_that_wraps_around(void **state)
{
    (void)state;
    uint8_t data[64];
    uint8_t expected[40];
    for (size_t i = 0; i < sizeof expected; i++)
        expected[i] = (uint8_t)i;
    memcpy(expected, &(struct perf_event_header){.size = sizeof expected},
           sizeof(struct perf_event_header));
    struct perf_event_mmap_page control = {0};
    struct pl_ring ring = {&control, data, .size = sizeof data};
    PL_AUTO_BUFFER struct pl_buffer scratch = {0};
    for (int round = 0; round < 20; round++) {
        for (size_t i = 0; i < sizeof expected; i++)
            data[control.data_head++ % sizeof data] = expected[i];
        struct pl_bytes record;
        assert_false(pl_ring_next(&ring, &scratch, &record));
        pl_ring_look(&ring);
        assert_true(pl_ring_next(&ring, &scratch, &record));
        assert_int_equal(record.size, sizeof expected);
        assert_memory_equal(record.data, expected, sizeof expected);
        assert_int_not_equal(control.data_tail, control.data_head);
        assert_false(pl_ring_next(&ring, &scratch, &record));
        assert_int_equal(control.data_tail, control.data_head);
    }
}

static void cpu_lists_keep_their_gaps(void **state)
{
    (void)state;
    cpu_set_t cpus = pl_cpus_parse("0,2-3,9,1020-99999999999");
    assert_string_equal(pl_cpus_format(&cpus).text, "0,2-3,9,1020-1023");
    cpus = pl_cpus_parse("");
    assert_int_equal(pl_cpus_end(&cpus), 0);
}

static void put_pmu_file(const char *root, const char *name, const char *text)
{
    PL_AUTO_FREE char *path = pl_format("%s" PL_PMU_FOLDER "/mesh/%s", root, name);
    PL_AUTO_FREE char *folder = pl_path_folder(path);
    assert_ok(pl_folder_create(folder));
    assert_ok(pl_file_store(path, (struct pl_bytes){(const uint8_t *)text, strlen(text)}));
}

static void terms_land_in_the_bits_that_sysfs_names(void **state)
{
    put_pmu_file(*state, "format/event", "config:0-7,32-35\n");
    put_pmu_file(*state, "format/node", "config2:4-11\n");
    put_pmu_file(*state, "format/long", "config1:0\n");
    put_pmu_file(*state, "events/hits", "event=0xabc,node=?\n");
    setenv("PATHLINE_SYSTEM_ROOT", *state, true);
    const struct pl_pmu pmu = {.name = "mesh"};
    struct pl_event_code code;
    assert_ok(pl_pmu_encode(&pmu, "hits,node=017,long/", &code));
    assert_int_equal(code.config[0], 0xa000000bc);
    assert_int_equal(code.config[1], 1);
    assert_int_equal(code.config[2], 17 << 4);
    assert_fails(pl_pmu_encode(&pmu, "event=0x1000", &code), PL_ERROR_ARGUMENT, "does not fit");
    assert_fails(pl_pmu_encode(&pmu, "misses", &code), PL_ERROR_NOT_FOUND, "misses");
    unsetenv("PATHLINE_SYSTEM_ROOT");
}

static void changed_counter_file_is_read_or_names_a_line(void **state)
{
    (void)state;
    static const char original[] = "[a] # first\r\ndevice = '/dev/x'\noffset=0x10\nwrap = 8\n\n"
                                   "[b]\nfile = /absent\nscale = 1e-3\nclass = delta\n";
    for (size_t at = 0; at < sizeof original; at++) {
        for (unsigned value = 0; value <= UINT8_MAX; value++) {
            uint8_t text[sizeof original];
            memcpy(text, original, sizeof text);
            text[at] = (uint8_t)value;
            PL_CLEANUP(pl_counter_list_deinit) struct pl_counter_list list = {0};
            struct pl_error *error =
                pl_declare_counters(&list, (struct pl_bytes){text, sizeof text});
            if (text[at] == (uint8_t)original[at])
                assert_int_equal(list.counters.count, 2);
            if (error)
                assert_fails(error, PL_ERROR_FORMAT, "line ");
        }
    }
}

static void addresses(void **state)
{
    (void)state;
    struct pl_address address;
    assert_ok(pl_address_parse("[fe80::1%eth0]:99", &address));
    assert_string_equal(address.host, "fe80::1%eth0");
    assert_int_equal(address.port, 99);
    assert_ok(pl_address_parse("::1", &address));
    assert_false(address.has_port);
    static const char *const wrong[] = {"", "-x", "a:", "a:b", "a:1x", "[a", "[a]b", "a;b", ":80"};
    for (size_t i = 0; i < PL_COUNT_OF(wrong); i++)
        assert_fails(pl_address_parse(wrong[i], &address), PL_ERROR_ARGUMENT, "not a host");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ring_joins_a_record_that_wraps_around),
        cmocka_unit_test(cpu_lists_keep_their_gaps),
        scratch_test(terms_land_in_the_bits_that_sysfs_names),
        cmocka_unit_test(changed_counter_file_is_read_or_names_a_line),
        cmocka_unit_test(addresses),
    };
    return cmocka_run_group_tests_name("agent", tests, NULL, NULL);
}
