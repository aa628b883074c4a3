/* Adds counters, switches and losses to a sketch. Times are milliseconds since its start. */
#ifndef PL_TESTS_EVENTS_H
#define PL_TESTS_EVENTS_H

#include "source/recording.h"
#include "support/sketch.h"
#include "wire/event.h"

#define MS(count) ((uint64_t)((count) * (double)PL_NS_PER_MS + 0.5))
#define SERIES(...)                                                                                \
    .series = (const char *const[]){__VA_ARGS__},                                                  \
    .series_count = PL_COUNT_OF(((const char *const[]){__VA_ARGS__}))
#define IDS(...) ((const uint32_t[]){__VA_ARGS__})

uint32_t sketch_counter(struct sketch *sketch, const char *name, const char *unit,
                        enum pl_counter_class counter_class);
void sketch_reading(struct sketch *sketch, uint32_t counter, double ms, uint32_t thread,
                    uint32_t cpu, int64_t value);
void sketch_switch(struct sketch *sketch, double ms, uint32_t thread, uint32_t cpu, uint32_t kind);
void sketch_loss(struct sketch *sketch, double ms, uint32_t cpu);

#endif
