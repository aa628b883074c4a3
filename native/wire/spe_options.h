/* The event "spe[/TERM,...][@INTERVAL]", which samples with Arm's Statistical Profiling Extension,
 * and the records in which a capture keeps its data. */
#ifndef PL_WIRE_SPE_OPTIONS_H
#define PL_WIRE_SPE_OPTIONS_H

#include "base/error.h"

enum {
    PL_SPE_DEFAULT_INTERVAL = 100000
};

struct pl_spe_options {
    uint64_t interval; /* in operations */
    bool loads;        /* with none of these three, every operation is sampled */
    bool stores;
    bool branches;
    uint64_t events;          /* all of which it must meet: bits of enum pl_operation_event */
    uint64_t excluded_events; /* none of which it may meet */
    uint64_t min_latency;     /* in cycles */
};

/* Whether an event that the user chose is meant to be this one. */
bool pl_is_spe_event(const char *text);
struct pl_error *pl_spe_options_parse(const char *text, struct pl_spe_options *options);

enum {
    PL_RECORD_SPE_PIECE = 0x504c0003,
    PL_RECORD_TIMER_READING = 0x504c0004,
};

/* The next `count` bytes of a core's stream follow it, padded to a multiple of 8. */
struct pl_spe_piece_record {
    uint32_t type;
    uint16_t misc;
    uint16_t size;
    uint32_t cpu;
    uint32_t count;
    uint64_t offset;
    uint64_t time_ns; /* when they were read */
};

/* What the timer that stamps SPE records stood at. */
struct pl_timer_record {
    uint32_t type;
    uint16_t misc;
    uint16_t size;
    uint64_t time_ns;
    uint64_t count;
    uint64_t timer_hz;
};

#endif
