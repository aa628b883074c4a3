/* The PMUs in sysfs: those of the cores, one for each kind of core, and those of system IP. */
#ifndef PL_AGENT_COUNTERS_PMU_H
#define PL_AGENT_COUNTERS_PMU_H

#include "agent/counters/counter.h"

struct pl_pmu {
    char name[NAME_MAX + 1];
    bool is_core;
    struct pl_event_code code; /* with no event chosen */
};

struct pl_pmus {
    struct pl_pmu *items;
    size_t count;
    size_t capacity;
    size_t core_count;
};

struct pl_error *pl_pmus_find(struct pl_pmus *pmus);

/* Sets the event from terms as perf takes them: "l1d_cache_refill", "r1b", "event=0x1b,long". */
struct pl_error *pl_pmu_encode(const struct pl_pmu *pmu, const char *terms,
                               struct pl_event_code *code);
/* Whether this user can open the event on one of its cores. Otherwise errno says why. */
bool pl_event_code_opens(const struct pl_event_code *code, uint64_t period);
/* How many events a core's PMU can count at once, beside those in use; 0 if that is unknown. */
uint32_t pl_pmu_free_slots(const struct pl_pmu *pmu);

#endif
