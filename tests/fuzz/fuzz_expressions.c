/* Formulas over series, from parsing to values; and patterns for the names of spans.
 * Input: a byte of options, the formula, and optionally another to correlate it with. */
#include "base/file.h"
#include "query/annotations/pattern.h"
#include "support/events.h"
#include "support/querying.h"

enum {
    BY_CORE = 0x80,
    MOST_BINS = 8,
};

static struct pl_report *make_report(void)
{
    static const char *const names[] = {"cycles", "instructions", "page-faults", "pmu/a=1}µ",
                                        "os.x"};
    static void *state;
    sketch_create(&state);
    struct sketch *sketch = state;
    sketch_add(sketch, "main;work", 12);
    for (uint32_t i = 0; i < PL_COUNT_OF(names); i++) {
        uint32_t counter = sketch_counter(sketch, names[i], "", (enum pl_counter_class)(i % 3));
        for (uint32_t ms = 0; ms < 12; ms += 2)
            sketch_reading(sketch, counter, ms, PL_NONE, ms / 2 % 2, (int64_t)(ms * 7 % 5) - i);
    }
    sketch_switch(sketch, 1, 0, 0, PL_SWITCH_IN);
    sketch_switch(sketch, 7, 0, 0, PL_SWITCH_OUT_PREEMPTED);
    struct pl_report *report = sketch_report(sketch);
    pl_folder_remove(sketch->path);
    return report;
}

static void ask(struct pl_report *report, struct pl_query query, enum pl_view view)
{
    struct pl_table *table;
    query.view = view;
    if (accepted(pl_query_run(report, &query, NULL, &table)))
        use_table(table);
}

void fuzz(struct pl_bytes input)
{
    static struct pl_report *report;
    if (!report)
        report = make_report();
    struct pl_cursor cursor = pl_cursor_of(input);
    uint8_t options = pl_cursor_u8(&cursor);
    PL_AUTO_FREE char *first = text_of(next_part(&cursor));
    PL_AUTO_FREE char *second = text_of(next_part(&cursor));
    struct pl_query query = {
        sizeof query,
        .flags = options & BY_CORE ? PL_QUERY_BY_CORE : 0,
        .series = (const char *const[]){first, second},
        .series_count = *second ? 2 : 1,
        .bins = 1U + options % MOST_BINS,
    };
    ask(report, query, PL_VIEW_EXPRESSION);
    ask(report, query, *second ? PL_VIEW_CORRELATION : PL_VIEW_TIMELINE);

    pl_pattern_matches(first, second);
    PL_AUTO_BUFFER struct pl_buffer pattern = {0};
    pl_pattern_put(&pattern, first, true);
    REQUIRE(pl_pattern_matches(pl_buffer_text(&pattern), first));
}
