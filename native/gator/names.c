/* Translates the names of counters. */
#include "gator/names.h"

#include <fnmatch.h>
#include <strings.h>

#include "base/text.h"

#define ANY_SLOT "*_cnt:0x"

/* The first match counts. Numbers are the Arm architecture's common events. */
static const struct {
    const char *agent;
    const char *gator;
} NAMES[] = {
    {"cycles", "*_ccnt"},
    {"instructions", ANY_SLOT "8"},
    {"branch-misses", ANY_SLOT "10"},
    {"cache-misses", ANY_SLOT "3"},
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

const char *pl_gator_name_of(const char *agent_name, struct pl_arena *arena)
{
    for (size_t i = 0; i < PL_COUNT_OF(NAMES); i++) {
        if (strcasecmp(NAMES[i].agent, agent_name) == 0)
            return NAMES[i].gator;
    }
    size_t digits = *agent_name == 'r' ? strspn(agent_name + 1, "0123456789abcdefABCDEF") : 0;
    return digits && !agent_name[digits + 1] ? pl_arena_format(arena, ANY_SLOT "%s", agent_name + 1)
                                             : NULL;
}

const char *pl_agent_name_of(const char *gator_name, struct pl_arena *arena)
{
    const char *number = strstr(gator_name, ":0x");
    if (number && !is_of_arm_core(gator_name))
        return NULL;
    bool is_of_cluster = is_of_arm_core(gator_name) || pl_starts_with(gator_name, "${cluster}") ||
                         pl_starts_with(gator_name, "Perf_Hardware_") ||
                         pl_starts_with(gator_name, "Linux_");
    for (size_t i = 0; i < PL_COUNT_OF(NAMES); i++) {
        if ((is_of_cluster || *NAMES[i].gator != '*') &&
            fnmatch(NAMES[i].gator, gator_name, 0) == 0)
            return NAMES[i].agent;
    }
    return number ? pl_arena_format(arena, "r%s", number + strlen(":0x")) : NULL;
}
