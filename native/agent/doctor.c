/* The checks of `pathline doctor`. */
#include "agent/doctor.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/utsname.h>

#include "agent/counters/discover.h"
#include "agent/counters/pmu.h"
#include "agent/kernel.h"
#include "agent/ring.h"
#include "agent/spe/device.h"
#include "base/clock.h"
#include "base/text.h"

enum {
    HIGH_RATE_HZ = 10007,
    AMPLE_RING = 2 << 20,
    SMALLEST_RING = 128 << 10,
    PROBE_PERIOD = 100000,
    PROBE_MS = 200,
    YEAR_2020 = 1577836800,
};

PL_PRINTF(5, 6)
static void find(struct pl_link *link, enum pl_verdict verdict, const char *topic,
                 const char *remedy, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    PL_AUTO_FREE char *text = pl_format_list(format, arguments);
    va_end(arguments);
    pl_link_send(link, PL_CHUNK_FINDING,
                 &(struct pl_notice){verdict, text, verdict == PL_VERDICT_OK ? "" : remedy, topic});
    pl_link_tend(link);
}

static enum pl_verdict limited_unless(bool is_fine)
{
    return is_fine ? PL_VERDICT_OK : PL_VERDICT_LIMITED;
}

static void check_permissions(struct pl_link *link, const struct pl_features *features)
{
    const char *reach = "only its own programs, without the kernel";
    if (features->may_see_kernel)
        reach = features->may_see_all ? "the whole system" : "only its own programs";
    find(link, limited_unless(features->may_see_all), "permissions",
         "add --sudo, or run `sudo sysctl kernel.perf_event_paranoid=0` on the target",
         "this user may sample %s (perf_event_paranoid is %d)", reach, pl_paranoid_level());
    if (!features->may_see_kernel)
        return;
    bool has_addresses = pl_kernel_shows_addresses();
    find(link, limited_unless(has_addresses), "kernel symbols",
         "add --sudo, set kernel.kptr_restrict to 1 or less, and build with CONFIG_KALLSYMS",
         "/proc/kallsyms gives %s", has_addresses ? "addresses" : "no addresses");
}

static void check_features(struct pl_link *link, const struct pl_features *features)
{
    const struct {
        bool is_there;
        const char *remedy;
        const char *lack;
    } wanted[] = {
        {features->user_stacks, "build with -fno-omit-frame-pointer, or use Linux 3.15 or later",
         "cannot copy stacks, so call paths follow frame pointers"},
        {features->switches, "use Linux 4.3 or later",
         "does not report context switches, so there is no --off-cpu"},
        {features->monotonic_clock, "use Linux 4.1 or later",
         "cannot stamp samples with CLOCK_MONOTONIC, so the agent converts their times"},
    };
    for (size_t i = 0; i < PL_COUNT_OF(wanted); i++) {
        if (!wanted[i].is_there)
            find(link, PL_VERDICT_LIMITED, "kernel", wanted[i].remedy, "this kernel %s",
                 wanted[i].lack);
    }
    int64_t rate = pl_system_number(HIGH_RATE_HZ, "/proc/sys/kernel/perf_event_max_sample_rate");
    find(link, limited_unless(rate >= HIGH_RATE_HZ), "sample rate",
         "stay below it, or raise kernel.perf_event_max_sample_rate; the kernel lowers it by "
         "itself when samples take long",
         "the kernel throttles above %" PRId64 " samples a second", rate);
}

static bool rings_fit(const struct pl_features *features, size_t size)
{
    cpu_set_t online = pl_cpus_online();
    uint32_t end = pl_cpus_end(&online);
    PL_AUTO_FREE struct pl_ring *rings = calloc(end + 1, sizeof *rings);
    bool fits = rings;
    for (uint32_t cpu = 0; cpu < end && fits; cpu++)
        fits = !CPU_ISSET(cpu, &online) || !pl_ring_open(&rings[cpu], features, (int)cpu, size, 1);
    for (uint32_t cpu = 0; rings && cpu < end; cpu++)
        pl_ring_close(&rings[cpu]);
    return fits;
}

static void check_buffers(struct pl_link *link, const struct pl_features *features)
{
    const char *remedy = "raise `ulimit -l` or kernel.perf_event_mlock_kb, add --sudo, or record "
                         "with a lower --rate or --stack-bytes";
    pl_raise_locked_memory_limit();
    size_t size = AMPLE_RING;
    while (size >= SMALLEST_RING && !rings_fit(features, size))
        size /= 2;
    if (size < SMALLEST_RING)
        find(link, PL_VERDICT_PROBLEM, "buffers", remedy,
             "this user may not lock enough memory for the sample buffers");
    else if (size < AMPLE_RING)
        find(link, PL_VERDICT_LIMITED, "buffers", remedy,
             "only %zu KiB can be locked for each core, so stack copies may be lost", size >> 10);
    else
        find(link, PL_VERDICT_OK, "buffers", remedy, "enough memory can be locked for samples");
}

/* A PMU whose interrupt is described wrongly accepts a sampling event, and never delivers. */
static bool delivers_samples(const struct pl_features *features, const struct pl_event_code *code)
{
    cpu_set_t usable = pl_cpus_online();
    cpu_set_t before;
    CPU_AND(&usable, &usable, &code->cpus);
    uint32_t cpu = pl_cpus_end(&usable) - 1;
    if (!pl_move_to_cpu(cpu, &before))
        return true; /* there is no telling */
    struct perf_event_attr attr = pl_attr_blank(features);
    attr.type = code->type;
    attr.config = code->config[0];
    attr.sample_period = PROBE_PERIOD;
    attr.exclude_kernel = !features->may_see_kernel;
    attr.disabled = 0;
    PL_CLEANUP(pl_ring_close) struct pl_ring ring = {0};
    uint64_t deadline_ns = pl_clock_monotonic_ns() + PROBE_MS * PL_NS_PER_MS;
    if (pl_ring_open_event(&ring, &attr, (int)cpu, 0) == 0) {
        while (!ring.head && pl_clock_monotonic_ns() < deadline_ns)
            pl_ring_look(&ring);
    }
    sched_setaffinity(0, sizeof before, &before);
    return ring.head;
}

static void check_core_pmu(struct pl_link *link, const struct pl_features *features,
                           const struct pl_pmu *pmu, const struct pl_counter *cycles)
{
    const struct pl_event_code *code = NULL;
    for (size_t i = 0; i < cycles->codes.count; i++) {
        if (CPU_EQUAL(&cycles->codes.items[i].cpus, &pmu->code.cpus))
            code = &cycles->codes.items[i];
    }
    struct pl_line cpus = pl_cpus_format(&pmu->code.cpus);
    if (!code || !pl_event_code_opens(code, 0))
        find(link, PL_VERDICT_LIMITED, "PMU",
             "add --sudo; in a virtual machine, have the hypervisor pass the PMU on",
             "%s, on cores %s, cannot count cycles: %s", pmu->name, cpus.text, strerror(errno));
    else if (!pl_event_code_opens(code, PROBE_PERIOD) || !delivers_samples(features, code))
        find(link, PL_VERDICT_LIMITED, "PMU",
             "check the PMU's interrupts in the device tree; the timer still samples",
             "%s, on cores %s, counts but takes no samples", pmu->name, cpus.text);
    else
        find(link, PL_VERDICT_OK, "PMU", "",
             "%s, on cores %s, counts and samples, with %u free slots", pmu->name, cpus.text,
             pl_pmu_free_slots(pmu));
}

static struct pl_error *check_pmus(struct pl_link *link, const struct pl_features *features,
                                   const struct pl_counter_list *counters)
{
    PL_AUTO_VECTOR struct pl_pmus pmus = {0};
    PL_TRY(pl_pmus_find(&pmus));
    cpu_set_t uncovered = pl_cpus_online();
    for (size_t i = 0; i < pmus.count; i++) {
        const struct pl_pmu *pmu = &pmus.items[i];
        if (!pmu->is_core)
            continue;
        check_core_pmu(link, features, pmu, pl_counter_find(counters, "cycles"));
        CPU_OR(&uncovered, &uncovered, &pmu->code.cpus);
        CPU_XOR(&uncovered, &uncovered, &pmu->code.cpus);
    }
    if (CPU_COUNT(&uncovered))
        find(link, PL_VERDICT_LIMITED, "PMU",
             "the timer still samples. On a board, give each kind of core a pmu node in the device "
             "tree and build with CONFIG_HW_PERF_EVENTS; in a virtual machine, have the "
             "hypervisor pass the PMU on",
             "cores %s have no PMU, so there are no cycles or cache counters",
             pl_cpus_format(&uncovered).text);
    if (pmus.core_count > 1)
        find(link, PL_VERDICT_OK, "PMU", "",
             "there are %zu kinds of core; an event without a PMU's name is counted on all",
             pmus.core_count);
    return NULL;
}

static void check_system(struct pl_link *link, struct pl_counter_list *counters)
{
    cpu_set_t present = pl_cpus_present();
    cpu_set_t online = pl_cpus_online();
    cpu_set_t offline;
    CPU_XOR(&offline, &present, &online);
    find(link, PL_VERDICT_OK, "cores", "", "online: %s%s%s%s", pl_cpus_format(&online).text,
         CPU_COUNT(&offline) ? "; offline: " : "", pl_cpus_format(&offline).text,
         CPU_COUNT(&offline) ? ", sampled from when they come online" : "");

    bool has_frequency = pl_counter_find(counters, "cpu.frequency");
    find(link, limited_unless(has_frequency), "frequency",
         "build the kernel with CONFIG_CPU_FREQ and the platform's driver", "%s",
         has_frequency ? "cpu.frequency is polled, so it shows even if it never changes"
                       : "there is no cpufreq driver, and so no cpu.frequency");

    struct pl_error *error = pl_discover_tracepoints(counters, "sched:sched_switch");
    find(link, limited_unless(!error), "tracepoints", error ? pl_error_remedy(error) : "", "%s",
         error ? pl_error_message(error) : "tracepoints can be counted and sampled");
    pl_error_destroy(error);

    if (pl_clock_wall_ns() / PL_NS_PER_SECOND < YEAR_2020)
        find(link, PL_VERDICT_OK, "clock", "",
             "the target's date is not set; captures use its monotonic clock, and are unaffected");
}

struct pl_error *pl_examine_target(struct pl_link *link, struct pl_counter_list *counters)
{
    struct utsname names = {0};
    uname(&names);
    find(link, PL_VERDICT_OK, "kernel", "", "Linux %s on %s", names.release, names.machine);
    struct pl_features features;
    struct pl_error *refusal = pl_features_probe(&features);
    if (refusal) {
        find(link, PL_VERDICT_PROBLEM,
             pl_error_code(refusal) == PL_ERROR_PERMISSION ? "permissions" : "kernel",
             pl_error_remedy(refusal), "%s", pl_error_message(refusal));
        pl_error_destroy(refusal);
        return NULL;
    }
    PL_TRY(pl_discover_counters(counters));
    check_features(link, &features);
    check_permissions(link, &features);
    check_buffers(link, &features);
    PL_TRY(check_pmus(link, &features, counters));
    PL_TRY(pl_examine_spe(link, &features));
    check_system(link, counters);
    return NULL;
}
