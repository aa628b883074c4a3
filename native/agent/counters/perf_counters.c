/* The counters that perf_event_open reads: the kernel's own events, and those of the PMUs. */
#include <linux/perf_event.h>

#include "agent/counters/discover.h"
#include "agent/counters/pmu.h"
#include "base/text.h"

#define CACHE_EVENT(cache, result)                                                                 \
    PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_RESULT_##result << 16

static const struct named_event {
    const char *name;
    const char *title;
    uint32_t type;
    uint64_t config;
} NAMED_EVENTS[] = {
    {"cycles", "Clock cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    {"instructions", "Instructions executed", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
    {"branches", "Branches", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
    {"branch-misses", "Mispredicted branches", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
    {"cache-references", "Cache accesses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES},
    {"cache-misses", "Cache misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
    {"bus-cycles", "Bus cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BUS_CYCLES},
    {"stalled-cycles-frontend", "Cycles stalled for want of instructions", PERF_TYPE_HARDWARE,
     PERF_COUNT_HW_STALLED_CYCLES_FRONTEND},
    {"stalled-cycles-backend", "Cycles stalled for want of data or units", PERF_TYPE_HARDWARE,
     PERF_COUNT_HW_STALLED_CYCLES_BACKEND},
    {"L1-dcache-loads", "L1 data cache reads", CACHE_EVENT(L1D, ACCESS)},
    {"L1-dcache-load-misses", "L1 data cache read misses", CACHE_EVENT(L1D, MISS)},
    {"L1-icache-load-misses", "L1 instruction cache misses", CACHE_EVENT(L1I, MISS)},
    {"LLC-loads", "Last-level cache reads", CACHE_EVENT(LL, ACCESS)},
    {"LLC-load-misses", "Last-level cache read misses", CACHE_EVENT(LL, MISS)},
    {"dTLB-load-misses", "Data TLB read misses", CACHE_EVENT(DTLB, MISS)},
    {"iTLB-load-misses", "Instruction TLB misses", CACHE_EVENT(ITLB, MISS)},
    {"task-clock", "Time on a core", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK},
    {"cpu-clock", "Time by the core's clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK},
    {"page-faults", "Page faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
    {"minor-faults", "Page faults without I/O", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN},
    {"major-faults", "Page faults with I/O", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ},
    {"alignment-faults", "Alignment faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_ALIGNMENT_FAULTS},
    {"emulation-faults", "Emulated instructions", PERF_TYPE_SOFTWARE,
     PERF_COUNT_SW_EMULATION_FAULTS},
    {"context-switches", "Context switches", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES},
    {"cpu-migrations", "Moves between cores", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS},
};

/* Spells out the abbreviations that Arm's event names are made of. */
static const char *plain_title(struct pl_counter_list *list, const char *event)
{
    static const char *const words[][2] = {
        {"l1d", "L1 data"},
        {"l1i", "L1 instruction"},
        {"l2d", "L2"},
        {"l2i", "L2 instruction"},
        {"l3d", "L3"},
        {"ll", "last-level"},
        {"tlb", "TLB"},
        {"dtlb", "data TLB"},
        {"itlb", "instruction TLB"},
        {"wb", "write-back"},
        {"rd", "read"},
        {"wr", "write"},
        {"br", "branch"},
        {"mis", "wrongly"},
        {"pred", "predicted"},
        {"inst", "instruction"},
        {"ld", "load"},
        {"st", "store"},
        {"ldst", "load or store"},
        {"exc", "exception"},
        {"mem", "memory"},
        {"spec", "speculated"},
        {"immed", "immediate"},
        {"cid", "context ID"},
        {"sw", "software"},
        {"incr", "increment"},
        {"cpu", "CPU"},
        {"op", "operation"},
        {"pc", "PC"},
        {"ttbr", "TTBR"},
    };
    PL_AUTO_BUFFER struct pl_buffer title = {0};
    for (size_t length; *event; event += length + (event[length] != '\0')) {
        length = strcspn(event, "_-");
        size_t i = 0;
        while (i < PL_COUNT_OF(words) &&
               (strlen(words[i][0]) != length || strncmp(words[i][0], event, length) != 0))
            i++;
        pl_buffer_print(&title, "%s%.*s", title.size ? " " : "",
                        (int)(i < PL_COUNT_OF(words) ? strlen(words[i][1]) : length),
                        i < PL_COUNT_OF(words) ? words[i][1] : event);
    }
    if (title.size && title.data[0] >= 'a' && title.data[0] <= 'z')
        title.data[0] -= 'a' - 'A';
    return pl_counter_text(list, "%s", pl_buffer_text(&title));
}

static void add_software_event(struct pl_counter_list *list, const struct named_event *event)
{
    bool is_clock = pl_ends_with(event->name, "-clock");
    struct pl_counter *counter = pl_counter_add(
        list, PL_KIND_KERNEL,
        (struct pl_counter_entry){event->name, event->title, is_clock ? "s" : NULL,
                                  .scale = is_clock ? 1e-9 : 1, .group = "Kernel events"});
    pl_counter_add_code(
        list, counter,
        (struct pl_event_code){event->type, .config = {event->config}, .cpus = pl_cpus_present()});
    if (counter)
        counter->only_in_kernel = event->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
                                  event->config == PERF_COUNT_SW_CPU_MIGRATIONS;
}

/* An Arm kernel picks the PMU by the core. A hybrid x86 kernel must be told. */
static void add_hardware_event(struct pl_counter_list *list, const struct named_event *event,
                               const struct pl_pmus *pmus, uint32_t slots)
{
    struct pl_counter *counter = pl_counter_add(
        list, PL_KIND_CORE,
        (struct pl_counter_entry){event->name, event->title, .group = "CPU", .slots = slots});
    struct pl_event_code code = {event->type, .config = {event->config}, .cpus = pl_cpus_present()};
    if (!pmus->core_count)
        pl_counter_add_code(list, counter, code);
    for (size_t i = 0; i < pmus->count; i++) {
        const struct pl_pmu *pmu = &pmus->items[i];
        code.cpus = pmu->code.cpus;
        code.best_precision = pmu->code.best_precision;
        if (pmus->core_count > 1 && pl_arch_host() == PL_ARCH_X86_64)
            code.config[0] = (uint64_t)pmu->code.type << 32 | event->config;
        if (pmu->is_core)
            pl_counter_add_code(list, counter, code);
    }
    for (size_t i = 0; counter && i < counter->codes.count; i++)
        counter->is_unlisted |= !pl_event_code_opens(&counter->codes.items[i], 0);
}

static struct pl_counter_entry entry_for(struct pl_counter_list *list, const struct pl_pmu *pmu,
                                         const char *event)
{
    struct pl_line unit = pl_system_line(PL_PMU_FOLDER "/%s/events/%s.unit", pmu->name, event);
    struct pl_line scale = pl_system_line(PL_PMU_FOLDER "/%s/events/%s.scale", pmu->name, event);
    return (struct pl_counter_entry){
        .title = plain_title(list, event),
        .unit = *unit.text ? pl_counter_text(list, "%s", unit.text) : NULL,
        .scale = strtod(scale.text, NULL),
        .group = pl_counter_text(list, "%s %s", pmu->is_core ? "CPU" : "System IP", pmu->name),
        .cpus =
            pmu->is_core ? pl_counter_text(list, "%s", pl_cpus_format(&pmu->code.cpus).text) : "",
    };
}

/* A PMU without named events gets one row, which says how to spell them out. */
static void add_terms_row(struct pl_counter_list *list, const struct pl_pmu *pmu)
{
    PL_AUTO_BUFFER struct pl_buffer names = {0};
    PL_AUTO_BUFFER struct pl_buffer title = {0};
    struct pl_bytes rest = pl_system_list(&names, "*", PL_PMU_FOLDER "/%s/format", pmu->name);
    for (const char *term; (term = pl_list_next(&rest));)
        pl_buffer_print(&title, "%s %s", title.size ? "," : "Any event, by the terms", term);
    struct pl_counter_entry entry = entry_for(list, pmu, "");
    entry.name = pl_counter_text(list, "%s/TERM=VALUE", pmu->name);
    entry.title = pl_counter_text(list, "%s", pl_buffer_text(&title));
    if (title.size)
        pl_counter_add(list, pmu->is_core ? PL_KIND_CORE : PL_KIND_UNCORE, entry);
}

static void add_events_of(struct pl_counter_list *list, const struct pl_pmu *pmu, bool is_only_core,
                          uint32_t slots)
{
    PL_AUTO_BUFFER struct pl_buffer names = {0};
    struct pl_bytes rest = pl_system_list(&names, "*", PL_PMU_FOLDER "/%s/events", pmu->name);
    if (!rest.size)
        add_terms_row(list, pmu);
    for (const char *event; (event = pl_list_next(&rest));) {
        if (strchr(event, '.') || (is_only_core && pl_counter_find(list, event)))
            continue;
        struct pl_counter_entry entry = entry_for(list, pmu, event);
        entry.name = is_only_core ? pl_counter_text(list, "%s", event)
                                  : pl_counter_text(list, "%s/%s", pmu->name, event);
        entry.slots = slots;
        struct pl_counter *counter =
            pl_counter_add(list, pmu->is_core ? PL_KIND_CORE : PL_KIND_UNCORE, entry);
        struct pl_event_code code;
        if (pl_succeeded(pl_pmu_encode(pmu, event, &code)))
            pl_counter_add_code(list, counter, code);
    }
}

struct pl_error *pl_discover_perf_counters(struct pl_counter_list *list)
{
    PL_AUTO_VECTOR struct pl_pmus pmus = {0};
    PL_TRY(pl_pmus_find(&pmus));
    PL_AUTO_FREE uint32_t *slots = calloc(pmus.count + 1, sizeof *slots);
    PL_TRY_ALLOC(slots);
    uint32_t fewest_slots = 0;
    for (size_t i = 0; i < pmus.count; i++) {
        slots[i] = pmus.items[i].is_core ? pl_pmu_free_slots(&pmus.items[i]) : 0;
        if (slots[i] && (!fewest_slots || slots[i] < fewest_slots))
            fewest_slots = slots[i];
    }
    for (size_t i = 0; i < PL_COUNT_OF(NAMED_EVENTS); i++) {
        if (NAMED_EVENTS[i].type == PERF_TYPE_SOFTWARE)
            add_software_event(list, &NAMED_EVENTS[i]);
        else
            add_hardware_event(list, &NAMED_EVENTS[i], &pmus, fewest_slots);
    }
    for (size_t i = 0; i < pmus.count; i++)
        add_events_of(list, &pmus.items[i], pmus.items[i].is_core && pmus.core_count == 1,
                      slots[i]);
    return NULL;
}

struct pl_error *pl_add_spelled_out_counter(struct pl_counter_list *list, const char *name)
{
    PL_AUTO_VECTOR struct pl_pmus pmus = {0};
    PL_TRY(pl_pmus_find(&pmus));
    const char *slash = strchr(name, '/');
    const char *terms = slash ? slash + 1 : name;
    struct pl_counter *counter = NULL;
    for (size_t i = 0; i < pmus.count; i++) {
        const struct pl_pmu *pmu = &pmus.items[i];
        size_t length = strlen(pmu->name);
        if (slash ? slash != name + length || !pl_starts_with(name, pmu->name) : !pmu->is_core)
            continue;
        struct pl_event_code code;
        PL_TRY(pl_pmu_encode(pmu, terms, &code));
        if (!counter) {
            struct pl_counter_entry entry = entry_for(
                list, pmu, pl_counter_text(list, "%.*s", (int)strcspn(terms, ",/"), terms));
            entry.name = pl_counter_text(list, "%s", name);
            entry.cpus = slash ? entry.cpus : "";
            counter = pl_counter_add(list, pmu->is_core ? PL_KIND_CORE : PL_KIND_UNCORE, entry);
        }
        pl_counter_add_code(list, counter, code);
        PL_TRY_ALLOC(counter && !list->failed);
        counter->is_unlisted = true;
    }
    if (counter)
        return NULL;
    return pl_error_advise(pl_error_create(PL_ERROR_NOT_FOUND, "the target has no counter \"%s\"%s",
                                           name, slash ? ": there is no PMU of that name" : ""),
                           "`pathline counters` lists what it has");
}
