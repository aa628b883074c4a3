/* Translates the names of counters. */
#include "gator/names.h"

#include <fnmatch.h>
#include <strings.h>

#include "base/text.h"

#define GENERIC_CLUSTER "Perf_Hardware"

/* The Arm architecture's common events. A core that gatord does not know counts the kernel's
 * generic events instead, which have other numbers. */
static const struct {
    const char *agent;
    const char *arm;
    const char *generic;
} CORE_EVENTS[] = {
    {"cycles", "_ccnt", "_ccnt"},
    {"instructions", "_cnt:0x8", "_cnt:0x1"},
    {"cache-references", "_cnt:0x4", "_cnt:0x2"},
    {"cache-misses", "_cnt:0x3", "_cnt:0x3"},
    {"branches", "_cnt:0x21", "_cnt:0x4"},
    {"branch-misses", "_cnt:0x10", "_cnt:0x5"},
    {"stalled-cycles-frontend", "_cnt:0x23", "_cnt:0x7"},
    {"stalled-cycles-backend", "_cnt:0x24", "_cnt:0x8"},
    {"l2d_cache", "_cnt:0x16", NULL},
    {"l2d_cache_refill", "_cnt:0x17", NULL},
    {"l2d_cache_wb", "_cnt:0x18", NULL},
};

/* The first match counts. A leading "*" stands for a cluster. */
static const struct {
    const char *agent;
    const char *gator;
} NAMES[] = {
    {"cpu-clock", "PERF_COUNT_SW_CPU_CLOCK"},
    {"task-clock", "PERF_COUNT_SW_TASK_CLOCK"},
    {"context-switches", "PERF_COUNT_SW_CONTEXT_SWITCHES"},
    {"cpu-migrations", "PERF_COUNT_SW_CPU_MIGRATIONS"},
    {"page-faults", "PERF_COUNT_SW_PAGE_FAULTS"},
    {"major-faults", "PERF_COUNT_SW_PAGE_FAULTS_MAJ"},
    {"minor-faults", "PERF_COUNT_SW_PAGE_FAULTS_MIN"},
    {"alignment-faults", "PERF_COUNT_SW_ALIGNMENT_FAULTS"},
    {"emulation-faults", "PERF_COUNT_SW_EMULATION_FAULTS"},
    {"memory.used", "Linux_meminfo_memused2"},
    {"memory.used", "Linux_meminfo_memused"},
    {"memory.free", "Linux_meminfo_memfree"},
    {"memory.cached", "Linux_meminfo_cached"},
    {"memory.slab", "Linux_meminfo_slab"},
    {"net.*.receive", "Linux_net_rx"},
    {"net.*.transmit", "Linux_net_tx"},
    {"disk.*.read", "Linux_block_rq_rd"},
    {"disk.*.write", "Linux_block_rq_wr"},
    {"cpu.contention", "Linux_cpu_wait_contention"},
    {"cpu.iowait", "Linux_cpu_wait_io"},
    {"cpu.user", "*_user"},
    {"cpu.system", "*_system"},
    {"cpu.frequency", "*_freq"},
    {"os.switches", "*_switch"},
    {"os.softirqs", "*_softirq"},
    {"os.interrupts", "*_irq"},
};

/* The clusters whose event numbers are those that the kernel takes as raw codes. */
static bool is_of_arm_core(const char *name)
{
    return pl_starts_with(name, "ARMv") || pl_starts_with(name, "Other_");
}

const char *pl_gator_name_of(const char *agent_name, const char *cluster, struct pl_arena *arena)
{
    bool is_generic = pl_equals(cluster, GENERIC_CLUSTER);
    const char *ending = NULL;
    for (size_t i = 0; i < PL_COUNT_OF(CORE_EVENTS); i++) {
        if (strcasecmp(CORE_EVENTS[i].agent, agent_name) == 0)
            ending = is_generic ? CORE_EVENTS[i].generic : CORE_EVENTS[i].arm;
    }
    for (size_t i = 0; i < PL_COUNT_OF(NAMES) && !ending; i++) {
        if (strcasecmp(NAMES[i].agent, agent_name) != 0)
            continue;
        if (*NAMES[i].gator != '*')
            return NAMES[i].gator;
        ending = NAMES[i].gator + 1;
    }
    if (ending)
        return pl_arena_format(arena, "%s%s", cluster, ending);
    size_t digits = *agent_name == 'r' ? strspn(agent_name + 1, "0123456789abcdefABCDEF") : 0;
    return digits && !agent_name[digits + 1] && !is_generic
               ? pl_arena_format(arena, "%s_cnt:0x%s", cluster, agent_name + 1)
               : NULL;
}

const char *pl_core_event_name_of(const char *gator_name)
{
    bool is_generic = pl_starts_with(gator_name, GENERIC_CLUSTER "_");
    for (size_t i = 0; i < PL_COUNT_OF(CORE_EVENTS); i++) {
        const char *ending = is_generic ? CORE_EVENTS[i].generic : CORE_EVENTS[i].arm;
        if (ending && (is_generic || is_of_arm_core(gator_name)) &&
            pl_ends_with(gator_name, ending))
            return CORE_EVENTS[i].agent;
    }
    return NULL;
}

const char *pl_agent_name_of(const char *gator_name, struct pl_arena *arena)
{
    const char *common = pl_core_event_name_of(gator_name);
    const char *number = strstr(gator_name, ":0x");
    if (common)
        return common;
    if (number)
        return is_of_arm_core(gator_name) ? pl_arena_format(arena, "r%s", number + strlen(":0x"))
                                          : NULL;
    bool is_of_cluster = is_of_arm_core(gator_name) || pl_starts_with(gator_name, "${cluster}") ||
                         pl_starts_with(gator_name, GENERIC_CLUSTER "_") ||
                         pl_starts_with(gator_name, "Linux_");
    for (size_t i = 0; i < PL_COUNT_OF(NAMES); i++) {
        if ((is_of_cluster || *NAMES[i].gator != '*') &&
            fnmatch(NAMES[i].gator, gator_name, 0) == 0)
            return NAMES[i].agent;
    }
    return NULL;
}
