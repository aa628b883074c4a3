#include "support/events.h"

#include "support/check.h"

uint32_t sketch_counter(struct sketch *sketch, const char *name, const char *unit,
                        enum pl_counter_class counter_class)
{
    struct pl_report_counter counter = {name, name, unit, counter_class, .scale = 1};
    assert_true(pl_vector_push(&sketch->model.counters, counter));
    return (uint32_t)sketch->model.counters.count - 1;
}

void sketch_reading(struct sketch *sketch, uint32_t counter, double ms, uint32_t thread,
                    uint32_t cpu, int64_t value)
{
    uint64_t row[PL_STREAM_COLUMN_COUNT] = {SKETCH_START_NS + MS(ms), thread, cpu, (uint64_t)value};
    assert_ok(pl_writer_add_row(sketch->writer, PL_STREAM_COUNTER, counter, row));
}

void sketch_switch(struct sketch *sketch, double ms, uint32_t thread, uint32_t cpu, uint32_t kind)
{
    uint64_t row[PL_STREAM_COLUMN_COUNT] = {SKETCH_START_NS + MS(ms), thread, cpu, kind};
    assert_ok(pl_writer_add_row(sketch->writer, PL_STREAM_SWITCHES, 0, row));
}

void sketch_loss(struct sketch *sketch, double ms, uint32_t cpu)
{
    uint64_t row[PL_STREAM_COLUMN_COUNT] = {SKETCH_START_NS + MS(ms), PL_NONE, cpu, 1};
    assert_ok(pl_writer_add_row(sketch->writer, PL_STREAM_LOSSES, 0, row));
}
