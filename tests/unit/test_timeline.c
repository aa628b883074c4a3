/* Binning: each class of series, selections, gaps, and recordings that outgrow a sheet. */
#include <math.h>

#include "analysis/clusters.h"
#include "support/check.h"
#include "support/events.h"

#define assert_near(actual, expected, margin) assert_true(fabs((actual) - (expected)) <= (margin))

static uint32_t next_random(uint32_t *seed)
{
    *seed = *seed * 1664525 + 1013904223;
    return *seed >> 8;
}

static double column_sum(const struct pl_table *table, const char *column)
{
    double sum = 0;
    for (uint32_t row = 0; row < pl_table_row_count(table); row++)
        sum += isnan(cell_real(table, row, column)) ? 0 : cell_real(table, row, column);
    return sum;
}

static void each_class_is_binned_its_own_way(void **state)
{
    struct sketch *sketch = *state;
    const enum pl_counter_class classes[] = {PL_COUNTER_DELTA, PL_COUNTER_ABSOLUTE,
                                             PL_COUNTER_INCIDENT};
    const char *const names[] = {"delta", "level", "incident"};
    for (size_t index = 0; index < PL_COUNT_OF(classes); index++) {
        uint32_t counter = sketch_counter(sketch, names[index], "", classes[index]);
        sketch_reading(sketch, counter, 10, PL_NONE, PL_NONE, 0);
        sketch_reading(sketch, counter, 30, PL_NONE, PL_NONE, 80);
        sketch_reading(sketch, counter, 35, PL_NONE, PL_NONE, 40);
    }
    sketch->time_ns = MS(50);
    sketch_query(sketch, PL_VIEW_TIMELINE, SERIES("delta"), .bins = 5);
    assert_cells(sketch, "time value maximum",
                 "0 - - | 0.01 40 4000 | 0.02 40 4000 | 0.03 40 8000 | 0.04 - -");
    sketch_query(sketch, PL_VIEW_TIMELINE, SERIES("level"), .bins = 5);
    assert_cells(sketch, "value minimum maximum known_percent",
                 "- - - 0 | 0 0 0 100 | 0 0 0 100 | 60 40 80 100 | 40 40 40 100");
    sketch_query(sketch, PL_VIEW_TIMELINE, SERIES("incident"), .bins = 5);
    assert_cells(sketch, "value mean", "0 0 | 0 0 | 0 0 | 120 12000 | 0 0");
    sketch_query(sketch, PL_VIEW_TIMELINE, SERIES("level"), .bins = 2,
                 .selection = SELECT(.from_ns = MS(40), .to_ns = MS(60)));
    assert_cells(sketch, "value", "40 | -");
    sketch_query(sketch, PL_VIEW_TIMELINE, .bins = 1, .filter = "l");
    assert_cells(sketch, "series", "samples:timer | samples:misses:p | delta | level");
}

static void any_viewport_agrees_with_the_readings(void **state)
{
    enum {
        READINGS = 3000
    };
    struct sketch *sketch = *state;
    uint32_t counter = sketch_counter(sketch, "cycles", "", PL_COUNTER_DELTA);
    static struct {
        double from_ms, to_ms, value;
    } spreads[READINGS];
    double latest_ms[2] = {0};
    double now_ms = 0;
    uint32_t seed = 1;
    for (size_t index = 0; index < READINGS; index++) {
        uint32_t cpu = next_random(&seed) % 2;
        uint32_t value = 1 + next_random(&seed) % 100000;
        now_ms += 1 + next_random(&seed) % 9;
        spreads[index].from_ms = latest_ms[cpu];
        spreads[index].to_ms = latest_ms[cpu] = now_ms;
        spreads[index].value = value;
        sketch_reading(sketch, counter, now_ms, PL_NONE, cpu, value);
    }
    sketch->time_ns = MS(now_ms + 1);
    for (int turn = 0; turn < 40; turn++) {
        uint64_t from_ns = MS(next_random(&seed) % 7000);
        uint64_t to_ns = from_ns + (MS(7000) >> turn % 20);
        const struct pl_table *table =
            sketch_query(sketch, PL_VIEW_TIMELINE, SERIES("cycles"), .bins = 1 + seed % 97,
                         .selection = SELECT(.from_ns = from_ns, .to_ns = to_ns));
        assert_int_equal(pl_table_row_count(table), 1 + seed % 97);
        for (uint32_t row = 0; row < pl_table_row_count(table); row++) {
            double from_ms = 1000 * cell_real(table, row, "time");
            double to_ms = from_ms + 1000 * cell_real(table, row, "duration");
            double expected = 0;
            for (size_t index = 0; index < READINGS; index++)
                expected += spreads[index].value / (spreads[index].to_ms - spreads[index].from_ms) *
                            fmax(0, fmin(to_ms, spreads[index].to_ms) -
                                        fmax(from_ms, spreads[index].from_ms));
            assert_near(cell_real(table, row, "value"), expected, 1e-3);
        }
    }
}

static void any_bin_has_the_extremes_of_its_readings(void **state)
{
    enum {
        READINGS = 5000
    };
    struct sketch *sketch = *state;
    uint32_t counter = sketch_counter(sketch, "level", "", PL_COUNTER_ABSOLUTE);
    static int32_t levels[READINGS];
    uint32_t seed = 2;
    for (int ms = 0; ms < READINGS; ms++) {
        levels[ms] = (int32_t)(next_random(&seed) % 100000) - 50000;
        sketch_reading(sketch, counter, ms, PL_NONE, PL_NONE, levels[ms]);
    }
    sketch->time_ns = MS(READINGS);
    for (int turn = 0; turn < 2000; turn++) {
        uint32_t from_ms = next_random(&seed) % READINGS;
        uint32_t to_ms = from_ms + 1 + (next_random(&seed) % (READINGS - from_ms) >> turn % 8);
        double low = INFINITY;
        double high = -INFINITY;
        for (uint32_t ms = from_ms; ms < to_ms; ms++) {
            low = fmin(low, levels[ms]);
            high = fmax(high, levels[ms]);
        }
        const struct pl_table *table =
            sketch_query(sketch, PL_VIEW_TIMELINE, SERIES("level"), .bins = 1,
                         .selection = SELECT(.from_ns = MS(from_ms), .to_ns = MS(to_ms)));
        assert_near(cell_real(table, 0, "minimum"), low, 0);
        assert_near(cell_real(table, 0, "maximum"), high, 0);
    }
}

static void merged_sheets_keep_sums_and_spikes(void **state)
{
    enum {
        READINGS = 1400000,
        SPIKE = 777777
    };
    struct sketch *sketch = *state;
    uint32_t level = sketch_counter(sketch, "level", "", PL_COUNTER_ABSOLUTE);
    uint32_t delta = sketch_counter(sketch, "delta", "", PL_COUNTER_DELTA);
    double sum = 0;
    for (int index = 0; index < READINGS; index++) {
        int64_t value = index == SPIKE ? 5000 : index % 7;
        sketch_reading(sketch, level, index * 0.001, PL_NONE, PL_NONE, value);
        sketch_reading(sketch, delta, index * 0.001, PL_NONE, PL_NONE, value);
        sum += (double)value;
    }
    sketch->time_ns = MS(READINGS * 0.001);
    for (uint32_t bins = 1; bins < 5000; bins = bins * 7 + 2) {
        const struct pl_table *table =
            sketch_query(sketch, PL_VIEW_TIMELINE, SERIES("delta"), .bins = bins);
        assert_true(cell_real(table, 0, "blur") > 0);
        assert_near(column_sum(table, "value"), sum, 1e-3);
        uint32_t spiked = (uint32_t)((uint64_t)SPIKE * bins / READINGS);
        assert_near(cell_real(table, spiked, "maximum"), 5e9, 1);
        table = sketch_query(sketch, PL_VIEW_TIMELINE, SERIES("level"), .bins = bins);
        for (uint32_t row = 0; row < bins; row++) {
            double distance = fabs(cell_real(table, row, "time") +
                                   cell_real(table, row, "duration") / 2 - SPIKE * 1e-6);
            double reach = cell_real(table, row, "duration") / 2 + cell_real(table, row, "blur");
            if (row == spiked || distance > reach)
                assert_near(cell_real(table, row, "maximum"), row == spiked ? 5000 : 6, 0);
        }
    }
    sketch_query(sketch, PL_VIEW_TIMELINE, SERIES("level"), .bins = 4,
                 .selection = SELECT(.from_ns = MS(777.776), .to_ns = MS(777.780)));
    assert_cells(sketch, "value blur", "6 0 | 5000 0 | 1 0 | 2 0");
}

/* Thread 0 runs on core 0 until 20, then thread 2 pushes it aside until 30. Thread 1 runs on core 1
 * from 10 to 20. */
static void add_schedule(struct sketch *sketch)
{
    sketch_switch(sketch, 0, 0, 0, PL_SWITCH_IN);
    sketch_switch(sketch, 10, 1, 1, PL_SWITCH_IN);
    sketch_switch(sketch, 20, 0, 0, PL_SWITCH_OUT_PREEMPTED);
    sketch_switch(sketch, 20, 2, 0, PL_SWITCH_IN);
    sketch_switch(sketch, 20, 1, 1, PL_SWITCH_OUT_BLOCKED);
    sketch_switch(sketch, 30, 2, 0, PL_SWITCH_OUT_BLOCKED);
    sketch_switch(sketch, 30, 0, 0, PL_SWITCH_IN);
    sketch_switch(sketch, 35, 0, 0, PL_SWITCH_OUT_BLOCKED);
    sketch->time_ns = MS(40);
}

static void activity_and_contention_follow_the_switches(void **state)
{
    struct sketch *sketch = *state;
    assert_true(pl_vector_push(&sketch->model.threads, (struct pl_report_thread){"idle", 0, 0}));
    add_schedule(sketch);
    sketch_switch(sketch, 35, 3, 0, PL_SWITCH_IN);
    sketch_query(sketch, PL_VIEW_TIMELINE, SERIES("activity", "contention"), .bins = 4);
    assert_cells(sketch, "value maximum",
                 "50 50 | 100 100 | 50 50 | 25 50 | 0 0 | 0 0 | 1 1 | 0 0");
    sketch_query(sketch, PL_VIEW_TIMELINE, SERIES("activity"), .bins = 2,
                 .flags = PL_QUERY_BY_CORE);
    assert_cells(sketch, "cpu value", "0 100 | 0 75 | 1 50 | 1 0");
    sketch_query(sketch, PL_VIEW_TIMELINE, SERIES("activity"), .bins = 2,
                 .selection = SELECT(.cpus = IDS(1), .cpu_count = 1));
    assert_cells(sketch, "cpu value", "- 50 | - 0");
}

static void threads_run_wait_and_block(void **state)
{
    struct sketch *sketch = *state;
    add_schedule(sketch);
    sketch_switch(sketch, 35, 1, 0, PL_SWITCH_IN);
    sketch_switch(sketch, 38, 1, 0, PL_SWITCH_EXIT);
    sketch_query(sketch, PL_VIEW_THREAD_STATES, .bins = 4,
                 .selection = SELECT(.pids = IDS(10), .pid_count = 1));
    assert_cells(sketch, "tid state running_percent cpu",
                 "10 running 100 0 | 10 running 100 0 | 10 waiting 0 - | 10 running 50 0 | "
                 "11 absent 0 - | 11 running 100 1 | 11 blocked 0 - | 11 blocked 30 0");
    sketch_query(sketch, PL_VIEW_THREAD_STATES, .bins = 2, .flags = PL_QUERY_MERGE_THREADS);
    assert_cells(sketch, "pid state running_percent",
                 "10 running 150 | 10 running 40 | 20 absent 0 | 20 running 50");
    sketch_query(sketch, PL_VIEW_THREAD_TIMES);
    assert_cells(sketch, "tid running waiting blocked cpu last_state since",
                 "10 0.025 0.01 0.005 0 blocked 0.035 | 11 0.013 0 0.015 1 absent - | "
                 "20 0.01 0 0.01 0 blocked 0.03");
    sketch_query(sketch, PL_VIEW_THREAD_TIMES, .filter = "main",
                 .selection = SELECT(.from_ns = MS(15), .to_ns = MS(25)));
    assert_cells(sketch, "running waiting last_state since", "0.005 0.005 waiting 0.02");
    sketch_query(sketch, PL_VIEW_THREAD_TIMES, .flags = PL_QUERY_MERGE_THREADS,
                 .selection = SELECT(.tids = IDS(11), .tid_count = 1));
    assert_cells(sketch, "pid tid running", "10 - 0.013");
}

static void samples_stand_in_for_missing_switches(void **state)
{
    struct sketch *sketch = *state;
    sketch->time_ns = MS(2);
    sketch_add(sketch, "main", 5);
    sketch_switch(sketch, 10, 0, 0, PL_SWITCH_OUT_BLOCKED);
    sketch_switch(sketch, 10, 1, 1, PL_SWITCH_IN);
    sketch->time_ns = MS(11);
    sketch_add(sketch, "main", 5, .thread = 1, .cpu = 1);
    sketch_add(sketch, "main", 4, .thread = 2);
    sketch->time_ns = MS(40);
    sketch_query(sketch, PL_VIEW_THREAD_TIMES);
    assert_cells(sketch, "tid running", "10 0.008 | 11 0.005 | 20 0.003");
}

static void states_need_switches(void **state)
{
    struct sketch *sketch = *state;
    sketch_add(sketch, "main", 5);
    assert_fails(sketch_try(sketch, (struct pl_query){.view = PL_VIEW_THREAD_TIMES}),
                 PL_ERROR_NOT_FOUND, "no context switches");
}

/* 2,000 threads take turns of 10 us on 64 cores, which is more than a sheet holds. */
static void a_crowd_of_threads_keeps_its_times(void **state)
{
    enum {
        THREADS = 2000,
        CORES = 64,
        TURNS = 6000
    };
    struct sketch *sketch = *state;
    sketch->model.info.cpu_count = CORES;
    sketch->model.threads.count = 0;
    for (uint32_t index = 0; index < THREADS; index++)
        assert_true(pl_vector_push(&sketch->model.threads,
                                   (struct pl_report_thread){"worker", 0, 100 + index}));
    for (uint32_t slot = 0; slot < TURNS * CORES; slot += CORES) {
        double ms = 0.01 * slot / CORES;
        for (uint32_t core = 0; core < CORES; core++)
            sketch_switch(sketch, ms, (slot + core) % THREADS, core, PL_SWITCH_IN);
        for (uint32_t core = 0; core < CORES; core++)
            sketch_switch(sketch, ms + 0.01, (slot + core) % THREADS, core, PL_SWITCH_OUT_BLOCKED);
    }
    sketch->time_ns = MS(0.01 * TURNS + 1);
    const struct pl_table *table = sketch_query(sketch, PL_VIEW_THREAD_TIMES);
    assert_int_equal(pl_table_row_count(table), THREADS);
    assert_true(cell_real(table, 0, "blur") > 0);
    for (uint32_t row = 0; row < THREADS; row++)
        assert_near(cell_real(table, row, "running"), 1e-5 * TURNS * CORES / THREADS, 1e-9);
    table = sketch_query(sketch, PL_VIEW_THREAD_STATES, .bins = TURNS,
                         .selection =
                             SELECT(.tids = IDS(100), .tid_count = 1, .to_ns = MS(0.01 * TURNS)));
    for (uint32_t turn = 0; turn < TURNS; turn++) {
        uint32_t core = (THREADS - turn * CORES % THREADS) % THREADS;
        assert_int_equal(cell_integer(table, turn, "cpu"),
                         core < CORES ? (int64_t)core : PL_NO_VALUE);
    }
}

static void a_selection_stands_against_the_total(void **state)
{
    struct sketch *sketch = *state;
    uint32_t faults = sketch_counter(sketch, "faults", "", PL_COUNTER_DELTA);
    sketch_reading(sketch, faults, 0, PL_NONE, 0, 0);
    sketch_reading(sketch, faults, 40, 0, 0, 60);
    sketch_reading(sketch, faults, 40, 2, 0, 20);
    sketch_reading(sketch, sketch_counter(sketch, "power", "W", PL_COUNTER_ABSOLUTE), 0, PL_NONE,
                   PL_NONE, 3);
    sketch_reading(sketch, sketch_counter(sketch, "heat", "C", PL_COUNTER_ABSOLUTE), 0, PL_NONE,
                   PL_NONE, 50);
    add_schedule(sketch);
    struct pl_selection *other = SELECT(.pids = IDS(20), .pid_count = 1);
    sketch_query(sketch, PL_VIEW_TIMELINE, SERIES("activity", "power", "heat"), .bins = 2,
                 .selection = other);
    assert_cells(sketch, "value total", "0 75 | 25 37.5 | 0 3 | 2 3 | 50 50 | 50 50");
    sketch_query(sketch, PL_VIEW_TIMELINE, SERIES("faults"), .bins = 1, .selection = other);
    assert_cells(sketch, "value total total_mean", "20 80 2000");
    sketch_query(sketch, PL_VIEW_SERIES, .filter = "w");
    assert_cells(sketch, "series has_cores has_threads is_apportioned", "power 0 0 1");
    sketch_query(sketch, PL_VIEW_SERIES, .filter = "cpu con");
    assert_cells(sketch, "series has_cores has_threads is_apportioned", "contention 1 1 0");
}

static void lost_samples_are_a_gap(void **state)
{
    struct sketch *sketch = *state;
    sketch_add(sketch, "main", 10);
    sketch_loss(sketch, 30, 0);
    sketch->time_ns = MS(30);
    sketch_add(sketch, "main", 10);
    sketch_query(sketch, PL_VIEW_TIMELINE, SERIES("samples:timer"), .bins = 4);
    assert_cells(sketch, "value known_percent", "10 90 | - 0 | - 0 | 10 100");
    sketch_query(sketch, PL_VIEW_TIMELINE, SERIES("samples:timer"), .bins = 1,
                 .flags = PL_QUERY_BY_CORE);
    assert_cells(sketch, "value known_percent", "20 47.5 | 0 100");
}

static void a_lost_switch_is_a_gap_until_the_next(void **state)
{
    struct sketch *sketch = *state;
    sketch_switch(sketch, 0, 0, 0, PL_SWITCH_IN);
    sketch_switch(sketch, 9.999, 0, 0, PL_SWITCH_IN);
    sketch_switch(sketch, 9.999999, 0, 0, PL_SWITCH_IN);
    sketch_loss(sketch, 20, 0);
    sketch_switch(sketch, 30, 1, 0, PL_SWITCH_OUT_BLOCKED);
    sketch->time_ns = MS(40);
    sketch_query(sketch, PL_VIEW_TIMELINE, SERIES("activity"), .bins = 4);
    assert_cells(sketch, "value", "50 | - | - | 0");
    sketch_query(sketch, PL_VIEW_TIMELINE, SERIES("activity"), .bins = 1);
    assert_cells(sketch, "value known_percent", "25 50");
    sketch_query(sketch, PL_VIEW_THREAD_STATES, .bins = 4, .filter = "main");
    assert_cells(sketch, "state running_percent", "running 100 | unknown - | unknown - | absent 0");
}

static void the_record_that_ends_a_loss_may_precede_its_notice(void **state)
{
    struct sketch *sketch = *state;
    sketch_switch(sketch, 9.999999, 0, 0, PL_SWITCH_IN);
    sketch_switch(sketch, 29.999, 0, 0, PL_SWITCH_OUT_BLOCKED);
    sketch_loss(sketch, 30, 0);
    sketch->time_ns = MS(40);
    sketch_query(sketch, PL_VIEW_TIMELINE, SERIES("activity"), .bins = 4);
    assert_cells(sketch, "known_percent", "100 | 0 | 0 | 100");
}

static void a_level_that_falls_silent_is_a_gap(void **state)
{
    struct sketch *sketch = *state;
    uint32_t clock = sketch_counter(sketch, "clock", "Hz", PL_COUNTER_ABSOLUTE);
    for (int ms = 0; ms < 4000; ms += 100) {
        sketch_reading(sketch, clock, ms, PL_NONE, 0, 400);
        if (ms < 1000 || ms >= 3000)
            sketch_reading(sketch, clock, ms, PL_NONE, 1, 800);
    }
    sketch->time_ns = MS(4000);
    sketch_query(sketch, PL_VIEW_TIMELINE, SERIES("clock"), .bins = 4, .flags = PL_QUERY_BY_CORE);
    assert_cells(sketch, "value", "400 | 400 | 400 | 400 | 800 | - | - | 800");
    sketch_query(sketch, PL_VIEW_TIMELINE, SERIES("clock"), .bins = 4);
    assert_cells(sketch, "value", "600 | - | - | 600");
}

static void odd_viewports_are_answered_or_refused(void **state)
{
    struct sketch *sketch = *state;
    add_schedule(sketch);
    sketch_query(sketch, PL_VIEW_TIMELINE, SERIES("activity"), .selection = SELECT(.to_ns = 2));
    assert_cells(sketch, "duration value", "1e-09 50 | 1e-09 50");
    sketch_query(sketch, PL_VIEW_TIMELINE, SERIES("activity"),
                 .selection = SELECT(.from_ns = MS(99)));
    assert_cells(sketch, "value", "");
    sketch_query(sketch, PL_VIEW_TIMELINE, SERIES("activity"), .bins = 2,
                 .selection = SELECT(.to_ns = UINT64_MAX));
    assert_cells(sketch, "value", "56.25 | -");
    struct pl_query query = {.view = PL_VIEW_TIMELINE, .bins = PL_MAX_BINS + 1};
    assert_fails(sketch_try(sketch, query), PL_ERROR_ARGUMENT, "at most");
    query = (struct pl_query){.view = PL_VIEW_TIMELINE, SERIES(NULL)};
    assert_fails(sketch_try(sketch, query), PL_ERROR_ARGUMENT, "null");
}

static void add_row(struct sketch *sketch, enum pl_stream_kind kind, double ms, uint32_t thread,
                    uint64_t value)
{
    uint64_t row[PL_STREAM_COLUMN_COUNT] = {SKETCH_START_NS + MS(ms), thread, 0, value};
    assert_ok(pl_writer_add_row(sketch->writer, kind, 0, row));
}

static void throttling_is_a_gap_in_the_samples(void **state)
{
    struct sketch *sketch = *state;
    sketch_add(sketch, "main", 10);
    sketch->time_ns = MS(20);
    sketch_add(sketch, "main", 10);
    add_row(sketch, PL_STREAM_THROTTLES, 20, PL_NONE, MS(10));
    sketch_query(sketch, PL_VIEW_TIMELINE, SERIES("samples:timer"), .bins = 3);
    assert_cells(sketch, "mean known_percent", "1000 100 | - 0 | 1000 100");
}

static void waits_have_their_places_and_wakers(void **state)
{
    struct sketch *sketch = *state;
    sketch->model.sources.items[1].kind = PL_DATA_SOURCE_OFF_CPU;
    sketch_add(sketch, "post@3", 1);
    sketch->time_ns = MS(9);
    sketch_add(sketch, "main@5;take@7>__lock@9;kernel_futex;kernel_schedule", 1, 1, .source = 1);
    sketch_switch(sketch, 1, 1, 0, PL_SWITCH_IN);
    sketch_switch(sketch, 10, 1, 0, PL_SWITCH_OUT_BLOCKED);
    sketch_switch(sketch, 30, 1, 0, PL_SWITCH_IN);
    sketch_switch(sketch, 31, 1, 0, PL_SWITCH_OUT_PREEMPTED);
    sketch_switch(sketch, 35, 1, 0, PL_SWITCH_IN);
    sketch_switch(sketch, 36, 1, 0, PL_SWITCH_OUT_BLOCKED);
    sketch_switch(sketch, 38, 1, 0, PL_SWITCH_IN);
    sketch_switch(sketch, 40, 1, 0, PL_SWITCH_OUT_BLOCKED);
    add_row(sketch, PL_STREAM_WAKEUPS, 28, 1, 0);
    add_row(sketch, PL_STREAM_WAKEUPS, 37, 1, PL_NONE);
    sketch->time_ns = MS(100);
    sketch_query(sketch, PL_VIEW_WAITS);
    assert_cells(sketch, "time duration is_over woken waker_tid",
                 "0.04 0.06 0 - - | 0.01 0.02 1 0.028 10 | 0.036 0.002 1 0.037 -");
    sketch_query(sketch, PL_VIEW_WAITS, .selection = SELECT(.from_ns = MS(20), .to_ns = MS(21)));
    assert_cells(sketch, "time call function line waker waker_function",
                 "0.01 lock take 7 main post");
    sketch_query(sketch, PL_VIEW_WAITS, .selection = SELECT(.from_ns = MS(30), .to_ns = MS(40)));
    assert_cells(sketch, "waker", "[interrupt]");
    sketch_query(sketch, PL_VIEW_WAITS, .limit = 1);
    assert_cells(sketch, "time", "0.04");
    sketch_query(sketch, PL_VIEW_WAITS, .min_percent = 10);
    assert_cells(sketch, "time", "0.04 | 0.01");
}

static void a_bin_belongs_to_the_cluster_that_ran_longest(void **state)
{
    struct sketch *sketch = *state;
    struct pl_recorded_core cores[] = {{0, 0, 400, 0x410fd034},
                                       {1, 0, 400, 0x410fd034},
                                       {2, 0, 1024, 0x410fd083},
                                       {4, 1, 400, 0x410fd034}};
    struct pl_recording recording = {.arch = PL_ARCH_AARCH64,
                                     .cores = {.items = cores, .count = PL_COUNT_OF(cores)}};
    assert_ok(pl_describe_cores(&recording, &sketch->model));
    sketch->model.info.cpu_count = 5;
    const uint32_t starts_ms[] = {0, 3, 6, 10};
    for (uint32_t core = 0; core < 3; core++) {
        sketch_switch(sketch, starts_ms[core], 0, core, PL_SWITCH_IN);
        sketch_switch(sketch, starts_ms[core + 1], 0, core, PL_SWITCH_OUT_PREEMPTED);
    }
    sketch->time_ns = MS(10);
    sketch_query(sketch, PL_VIEW_CORES);
    assert_cells(sketch, "cluster design",
                 "0 Cortex-A53 | 0 Cortex-A53 | 1 Cortex-A72 | - - | 2 Cortex-A53");
    sketch_query(sketch, PL_VIEW_THREAD_STATES, .bins = 1,
                 .selection = SELECT(.tids = IDS(10), .tid_count = 1));
    assert_cells(sketch, "cpu cluster", "2 0");
}

static void a_ratio_keeps_its_spike(void **state)
{
    struct sketch *sketch = *state;
    uint32_t cycles = sketch_counter(sketch, "cycles", "", PL_COUNTER_DELTA);
    uint32_t work = sketch_counter(sketch, "work", "", PL_COUNTER_DELTA);
    for (int ms = 1; ms <= 1000; ms++) {
        sketch_reading(sketch, cycles, ms, PL_NONE, PL_NONE, 1000);
        sketch_reading(sketch, work, ms, PL_NONE, PL_NONE, ms == 400 ? 100 : 500);
    }
    sketch->time_ns = MS(1001);
    sketch_query(sketch, PL_VIEW_TIMELINE, SERIES("$cycles / $work", "$cycles + $work"), .bins = 1);
    assert_near(cell_real(sketch->table, 0, "value"), 2, 0.01);
    assert_near(cell_real(sketch->table, 0, "minimum"), 2, 1e-6);
    assert_near(cell_real(sketch->table, 0, "maximum"), 10, 1e-6);
    assert_true(isnan(cell_real(sketch->table, 1, "maximum")));
    sketch_query(sketch, PL_VIEW_EXPRESSION,
                 SERIES("$cycles / $work", "$cycles + $work", "2 * rate($work)",
                        "if($work > 0, $cycles / $work, 0)", "$work > 5"));
    assert_cells(sketch, "is_steady", "1 | 0 | 1 | 1 | 0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sketch_test(each_class_is_binned_its_own_way),
        sketch_test(any_viewport_agrees_with_the_readings),
        sketch_test(any_bin_has_the_extremes_of_its_readings),
        sketch_test(merged_sheets_keep_sums_and_spikes),
        sketch_test(activity_and_contention_follow_the_switches),
        sketch_test(threads_run_wait_and_block),
        sketch_test(samples_stand_in_for_missing_switches),
        sketch_test(states_need_switches),
        sketch_test(a_crowd_of_threads_keeps_its_times),
        sketch_test(a_selection_stands_against_the_total),
        sketch_test(lost_samples_are_a_gap),
        sketch_test(a_lost_switch_is_a_gap_until_the_next),
        sketch_test(the_record_that_ends_a_loss_may_precede_its_notice),
        sketch_test(a_level_that_falls_silent_is_a_gap),
        sketch_test(throttling_is_a_gap_in_the_samples),
        sketch_test(waits_have_their_places_and_wakers),
        sketch_test(a_bin_belongs_to_the_cluster_that_ran_longest),
        sketch_test(a_ratio_keeps_its_spike),
        sketch_test(odd_viewports_are_answered_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
