/* Each kind of finding, on a made-up second that raises it and on others that must not. */
#include <string.h>

#include "support/check.h"
#include "support/events.h"

enum {
    MAIN,
    WORKER,
    OTHER,
    DURATION_MS = 1000,
    READING_MS = 10,
};

#define assert_says(sketch, column, words)                                                         \
    assert_non_null(strstr(sketch_cells(sketch, column), words))

static void assert_kinds(struct sketch *sketch, const char *kinds)
{
    sketch->time_ns = PL_MAX(sketch->time_ns, MS(DURATION_MS));
    sketch_query(sketch, PL_VIEW_FINDINGS);
    assert_cells(sketch, "kind", kinds);
}

/* Starts afresh. */
static struct sketch *again(void **state)
{
    sketch_destroy(state);
    sketch_create(state);
    return *state;
}

static void sample(struct sketch *sketch, const char *stack, uint32_t thread, unsigned until_ms)
{
    sketch_add(sketch, stack, until_ms - (uint32_t)(sketch->time_ns / PL_NS_PER_MS), thread,
               .weight = PL_NS_PER_MS);
}

static void a_line_that_dominates(void **state)
{
    const struct {
        uint32_t counts[3];
        const char *kinds;
    } cases[] = {
        {{450, 300, 250}, "hot-line"},
        {{450, 400, 150}, ""},     /* the next is about as hot */
        {{90, 5, 4}, "untrusted"}, /* too few samples to say */
    };
    for (size_t index = PL_COUNT_OF(cases); index-- > 0;) {
        struct sketch *sketch = again(state);
        const char *stacks[] = {"main@3>hash@21", "main@4", "main@5"};
        for (size_t line = 0; line < PL_COUNT_OF(stacks); line++)
            sketch_add(sketch, stacks[line], cases[index].counts[line]);
        assert_kinds(sketch, cases[index].kinds);
    }
    assert_cells(*state, "finding function line view",
                 "One line, in hash (app.c:21), takes 45% of the time hash 21 source");
}

static void unoptimized_code(void **state)
{
    for (uint32_t count = 50; count <= 200; count += 150) {
        struct sketch *sketch = again(state);
        sketch_add(sketch, "slow@3", count);
        sketch_add(sketch, "slow@4;fast", 1000 - count);
        sketch->model.functions.items[sketch_function(sketch, "slow") - 1].flags |=
            PL_FUNCTION_UNOPTIMIZED;
        assert_kinds(sketch, count == 200 ? "unoptimized" : "");
    }
    assert_cells(*state, "percent function", "20 slow");
}

static void a_profile_that_cannot_be_trusted(void **state)
{
    for (uint32_t nameless = 30; nameless <= 300; nameless *= 10) {
        struct sketch *sketch = again(state);
        sketch_add(sketch, "main;?", nameless);
        sketch_add(sketch, "main", 1000 - nameless);
        assert_kinds(sketch, nameless == 300 ? "untrusted" : "");
    }
    assert_cells(
        *state, "evidence advice view",
        "30.0% of the samples have no function name, all in libbare.so. Find libbare.so. images");
}

static void a_serial_phase(void **state)
{
    const struct {
        unsigned rest_ms; /* of the worker, from 400 ms on */
        const char *kinds;
    } cases[] = {{300, "serial-phase"}, {50, ""}};
    for (size_t index = PL_COUNT_OF(cases); index-- > 0;) {
        struct sketch *sketch = again(state);

        sketch_switch(sketch, 0, MAIN, 0, PL_SWITCH_IN);
        sketch_switch(sketch, 0, WORKER, 1, PL_SWITCH_IN);
        sketch_switch(sketch, 400, WORKER, 1, PL_SWITCH_OUT_BLOCKED);
        sketch_switch(sketch, 400 + cases[index].rest_ms, WORKER, 1, PL_SWITCH_IN);
        sketch_switch(sketch, DURATION_MS, WORKER, 1, PL_SWITCH_EXIT);
        sample(sketch, "main;share", MAIN, 400);
        sample(sketch, "main;merge", MAIN, 700);
        sample(sketch, "main;share", MAIN, DURATION_MS);
        assert_kinds(sketch, cases[index].kinds);
    }
    assert_cells(*state, "from to tid function percent", "0.4 0.7 10 merge 30");
    sketch_query(*state, PL_VIEW_FINDINGS, .selection = SELECT(.cpus = IDS(0), .cpu_count = 1));
    assert_cells(*state, "kind", "");

    struct sketch *alone = again(state);
    sketch_switch(alone, 0, MAIN, 0, PL_SWITCH_IN);
    sample(alone, "main", MAIN, DURATION_MS);
    assert_kinds(alone, "");

    struct sketch *behind = again(state);
    sketch_switch(behind, 0, MAIN, 0, PL_SWITCH_IN);
    sketch_switch(behind, 0, WORKER, 1, PL_SWITCH_IN);
    sketch_switch(behind, 100, MAIN, 0, PL_SWITCH_OUT_PREEMPTED);
    sketch_switch(behind, 250, MAIN, 0, PL_SWITCH_IN);
    sketch_switch(behind, DURATION_MS - 150, WORKER, 1, PL_SWITCH_EXIT);
    sample(behind, "main", MAIN, DURATION_MS);
    assert_kinds(behind, "");
}

static void waiting_for_a_core(void **state)
{
    for (unsigned turn_ms = 10; turn_ms <= 60; turn_ms += 50) {
        struct sketch *sketch = again(state);
        for (unsigned ms = 0; ms < DURATION_MS; ms += 100) {
            sketch_switch(sketch, ms, MAIN, 0, PL_SWITCH_IN);
            sketch_switch(sketch, ms + 100 - turn_ms, MAIN, 0, PL_SWITCH_OUT_PREEMPTED);
            sketch_switch(sketch, ms + 100 - turn_ms, OTHER, 0, PL_SWITCH_IN);
            sketch_switch(sketch, ms + 100, OTHER, 0, PL_SWITCH_OUT_BLOCKED);
        }
        sample(sketch, "main", MAIN, DURATION_MS);
        assert_kinds(sketch, turn_ms == 60 ? "core-wait" : "");
    }
    assert_cells(*state, "percent tid", "37.5 10");
    assert_says(*state, "evidence", "main (10): 600 ms, 100% of it behind worker (20)");
}

static void waiting_on_a_lock(void **state)
{
    const char *stacks[] = {"idle;pthread_cond_wait;kernel_schedule",
                            "update@7;pthread_mutex_lock;kernel_schedule"};
    for (size_t index = 0; index < PL_COUNT_OF(stacks); index++) {
        struct sketch *sketch = again(state);
        sketch->model.sources.items[1] =
            (struct pl_report_source){"off-cpu", "ns", .kind = PL_DATA_SOURCE_OFF_CPU};
        sketch_switch(sketch, 0, MAIN, 0, PL_SWITCH_IN);
        sketch_switch(sketch, 0, WORKER, 1, PL_SWITCH_IN);
        sample(sketch, "flush@9;pthread_mutex_unlock", MAIN, 10);
        uint64_t wakeup[PL_STREAM_COLUMN_COUNT] = {SKETCH_START_NS + MS(990), WORKER, 0, MAIN,
                                                   sketch->model.stacks.count - 1};
        sketch_add(sketch, stacks[index], 1, WORKER, .source = 1, .weight = MS(980));
        sketch_switch(sketch, 11, WORKER, 1, PL_SWITCH_OUT_BLOCKED);
        assert_ok(pl_writer_add_row(sketch->writer, PL_STREAM_WAKEUPS, 0, wakeup));
        sketch_switch(sketch, 991, WORKER, 1, PL_SWITCH_IN);
        sample(sketch, "main", MAIN, DURATION_MS);
        assert_kinds(sketch, index ? "lock-wait" : "");
    }
    assert_cells(*state, "source function line", "off-cpu update 7");
    assert_says(*state, "evidence",
                "above all in worker (11). 100% of the longest waits ended when main (10) let go "
                "of it in flush.");
}

static void contending_for_a_lock(void **state)
{
    const char *stacks[] = {"count;pthread_mutex_lock", "count;pthread_mutex_lock;kernel_futex"};
    for (size_t index = 0; index < PL_COUNT_OF(stacks); index++) {
        struct sketch *sketch = again(state);
        sample(sketch, stacks[index], MAIN, 300);
        sample(sketch, "count", MAIN, DURATION_MS);
        assert_kinds(sketch, index ? "lock-wait" : "");
    }
    assert_cells(*state, "percent function", "30 count");
}

/* The main thread counts `usual` in each reading. For 50 ms from `burst_ms`, the worker adds more.
 */
static void count(struct sketch *sketch, const char *name, int64_t usual, unsigned burst_ms,
                  int64_t more)
{
    uint32_t counter = sketch_counter(sketch, name, "events", PL_COUNTER_INCIDENT);
    for (unsigned ms = READING_MS / 2; ms < DURATION_MS; ms += READING_MS) {
        sketch_reading(sketch, counter, ms, MAIN, 0, usual);
        if (ms >= burst_ms && ms < burst_ms + 50)
            sketch_reading(sketch, counter, ms, WORKER, 1, more);
    }
}

static void a_counter_that_spikes(void **state)
{
    const struct {
        int64_t usual;
        unsigned burst_ms;
        int64_t more;
        const char *kinds;
    } cases[] = {
        {100, 600, 2000, "spike"},
        {100, 600, 150, ""}, /* too low */
        {100, 0, 2000, ""},  /* at start-up */
        {1, 600, 20, ""},    /* too few to matter */
    };
    for (size_t index = PL_COUNT_OF(cases); index-- > 0;) {
        struct sketch *sketch = again(state);
        count(sketch, "page-faults", cases[index].usual, cases[index].burst_ms, cases[index].more);
        sample(sketch, "main", MAIN, 630);
        sample(sketch, "load;kernel_fault", WORKER, 650);
        sample(sketch, "main", MAIN, DURATION_MS);
        assert_kinds(sketch, cases[index].kinds);
    }
    assert_cells(*state, "from to tid function series", "0.6 0.65 11 load page-faults");
}

static void a_ratio_that_spikes(void **state)
{
    for (int64_t more_instructions = 3000; more_instructions >= 0; more_instructions -= 3000) {
        struct sketch *sketch = again(state);
        count(sketch, "cycles", 1000, 300, 3000);
        count(sketch, "instructions", 1000, 300, more_instructions);
        sample(sketch, "chase", WORKER, DURATION_MS);
        assert_kinds(sketch, more_instructions ? "" : "spike");
    }
    assert_cells(*state, "finding series tid function",
                 "Cycles per instruction spikes at 0.30 s ${cycles} / ${instructions} 11 chase");
}

static void a_clock_that_drops_under_load(void **state)
{
    const struct {
        int64_t megahertz[2]; /* before and after 600 ms */
        bool rests;           /* from then on */
        const char *kinds;
    } cases[] = {
        {{2000, 1200}, false, "frequency"},
        {{2000, 1200}, true, ""},
        {{1200, 2000}, false, ""},
        {{2000, 1900}, false, ""},
    };
    for (size_t index = PL_COUNT_OF(cases); index-- > 0;) {
        struct sketch *sketch = again(state);
        uint32_t clock = sketch_counter(sketch, "cpu.frequency", "Hz", PL_COUNTER_ABSOLUTE);
        for (unsigned ms = 0; ms < DURATION_MS; ms += 100) {
            sketch_reading(sketch, clock, ms, PL_NONE, 0, 400000000);
            sketch_reading(sketch, clock, ms, PL_NONE, 1,
                           cases[index].megahertz[ms >= 600] * 1000000);
        }
        sketch_reading(sketch, sketch_counter(sketch, "temperature.soc", "°C", PL_COUNTER_ABSOLUTE),
                       0, PL_NONE, PL_NONE, 91);
        sketch_switch(sketch, 0, MAIN, 1, PL_SWITCH_IN);
        sketch_switch(sketch, cases[index].rests ? 600 : DURATION_MS, MAIN, 1,
                      PL_SWITCH_OUT_BLOCKED);
        sketch_add(sketch, "main", 600, .cpu = 1);
        assert_kinds(sketch, cases[index].kinds);
    }
    assert_cells(*state, "finding from to",
                 "The clock drops from 2.00 GHz to 1.20 GHz under load 0.6 1");
    assert_says(*state, "evidence",
                "core 1 is busy and that slow for 40% of the selected time. The hottest sensor, "
                "temperature.soc, reaches 91 °C.");
}

static void nothing_recorded_and_nothing_selected(void **state)
{
    struct sketch *sketch = *state;
    sketch_query(sketch, PL_VIEW_FINDINGS);
    assert_cells(sketch, "evidence", "The recording holds no samples.");
    sketch = again(state);
    count(sketch, "page-faults", 100, 600, 2000);
    sketch_switch(sketch, 0, MAIN, 0, PL_SWITCH_IN);
    sample(sketch, "main@1", MAIN, DURATION_MS);
    sketch_query(sketch, PL_VIEW_FINDINGS,
                 .selection = SELECT(.from_ns = MS(5000), .to_ns = MS(9000)));
    assert_cells(sketch, "evidence", "The selection holds no samples.");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sketch_test(a_line_that_dominates),
        sketch_test(unoptimized_code),
        sketch_test(a_profile_that_cannot_be_trusted),
        sketch_test(a_serial_phase),
        sketch_test(waiting_for_a_core),
        sketch_test(waiting_on_a_lock),
        sketch_test(contending_for_a_lock),
        sketch_test(a_counter_that_spikes),
        sketch_test(a_ratio_that_spikes),
        sketch_test(a_clock_that_drops_under_load),
        sketch_test(nothing_recorded_and_nothing_selected),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
