/* Takes the type, the cores, the least interval and the place of each field from sysfs. */
#include "agent/spe/device.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/counters/pmu.h"
#include "agent/spe/absence.h"
#include "base/file.h"
#include "base/text.h"

#define PMU_PREFIX "arm_spe_"

enum {
    INTERVAL_STEP = 256, /* the hardware has no bits for less */
    /* The attribute's config3, which the headers before Linux 6.3 lack. */
    LAST_CONFIG_WORD = 16,
};

bool pl_is_spe_pmu(const char *name)
{
    return pl_starts_with(name, PMU_PREFIX);
}

static struct pl_pmu pmu_named(const char *name)
{
    struct pl_pmu pmu = {0};
    snprintf(pmu.name, sizeof pmu.name, "%s", name);
    pmu.code.type = (uint32_t)pl_system_number(-1, PL_PMU_FOLDER "/%s/type", name);
    pmu.code.cpus = pl_cpus_parse(pl_system_line(PL_PMU_FOLDER "/%s/cpumask", name).text);
    return pmu;
}

static cpu_set_t cpus_with_spe(void)
{
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    PL_AUTO_BUFFER struct pl_buffer names = {0};
    struct pl_bytes rest = pl_system_list(&names, PMU_PREFIX "*", PL_PMU_FOLDER);
    for (const char *name; (name = pl_list_next(&rest));) {
        struct pl_pmu pmu = pmu_named(name);
        CPU_OR(&cpus, &cpus, &pmu.code.cpus);
    }
    return cpus;
}

void pl_discover_spe(struct pl_counter_list *list)
{
    cpu_set_t cpus = cpus_with_spe();
    if (!CPU_COUNT(&cpus))
        return;
    pl_counter_add(
        list, PL_KIND_CORE,
        (struct pl_counter_entry){"spe", "Arm Statistical Profiling Extension", "operations",
                                  .group = "Arm SPE",
                                  .cpus = pl_counter_text(list, "%s", pl_cpus_format(&cpus).text)});
}

static struct pl_error *check_event_filters(const char *pmu, const struct pl_spe_options *options)
{
    /* Only newer kernels list the events that can be filtered on. */
    struct pl_line listed = pl_system_line(PL_PMU_FOLDER "/%s/caps/event_filter", pmu);
    uint64_t refused = *listed.text ? (options->events | options->excluded_events) &
                                          ~strtoull(listed.text, NULL, 16)
                                    : 0;
    if (refused)
        return pl_error_advise(pl_error_create(PL_ERROR_UNSUPPORTED,
                                               "%s cannot filter on the events 0x%" PRIx64, pmu,
                                               refused),
                               "record without that filter, and look at the event's column");
    struct pl_line place = pl_system_line(PL_PMU_FOLDER "/%s/format/inv_event_filter", pmu);
    if (options->excluded_events && !pl_equals(place.text, "config3:0-63"))
        return pl_error_advise(
            pl_error_create(PL_ERROR_UNSUPPORTED, "%s cannot leave events out", pmu),
            "drop without=; it needs a core with SPE 1.2, and Linux 6.3 or later");
    return NULL;
}

static struct pl_error *encode_for(const char *name, const struct pl_spe_options *options,
                                   struct pl_event_code *code)
{
    const struct {
        const char *name;
        uint64_t value;
    } terms[] = {
        {"ts_enable", 1},
        {"jitter", 1}, /* or a loop whose length divides the interval shows one instruction */
        {"load_filter", options->loads},
        {"store_filter", options->stores},
        {"branch_filter", options->branches},
        {"event_filter", options->events},
        {"min_latency", options->min_latency},
    };
    PL_TRY(check_event_filters(name, options));
    PL_AUTO_BUFFER struct pl_buffer text = {0};
    for (size_t i = 0; i < PL_COUNT_OF(terms); i++) {
        if (terms[i].value)
            pl_buffer_print(&text, "%s=%" PRIu64 ",", terms[i].name, terms[i].value);
    }
    PL_TRY_ALLOC(!text.failed);
    struct pl_pmu pmu = pmu_named(name);
    return pl_pmu_encode(&pmu, pl_buffer_text(&text), code);
}

struct pl_error *pl_spe_event_encode(const struct pl_spe_options *options, struct pl_link *link,
                                     struct pl_spe_event *event)
{
    int64_t least = INTERVAL_STEP;
    PL_AUTO_BUFFER struct pl_buffer names = {0};
    struct pl_bytes rest = pl_system_list(&names, PMU_PREFIX "*", PL_PMU_FOLDER);
    for (const char *name; (name = pl_list_next(&rest));) {
        struct pl_event_code code;
        PL_TRY(encode_for(name, options, &code));
        PL_TRY_ALLOC(!CPU_COUNT(&code.cpus) || pl_vector_push(&event->codes, code));
        int64_t stated = pl_system_number(0, PL_PMU_FOLDER "/%s/caps/min_interval", name);
        least = PL_MAX(least, stated);
    }
    if (!event->codes.count) {
        struct pl_spe_absence absence = pl_explain_spe_absence();
        return pl_error_advise(
            pl_error_create(PL_ERROR_UNSUPPORTED, "the target has no SPE: %s", absence.cause), "%s",
            absence.remedy);
    }
    event->excluded_events = options->excluded_events;
    event->interval = PL_MAX(options->interval / INTERVAL_STEP * INTERVAL_STEP, (uint64_t)least);
    if (event->interval > options->interval)
        pl_link_warn(link, "ask for that interval or a longer one",
                     "SPE samples every %" PRIu64 " operations, the least that this target allows",
                     event->interval);
    return NULL;
}

int pl_spe_event_open(const struct pl_spe_event *event, struct perf_event_attr attr, int tid,
                      uint32_t cpu)
{
    for (size_t i = 0; i < event->codes.count; i++) {
        const struct pl_event_code *code = &event->codes.items[i];
        if (!CPU_ISSET(cpu, &code->cpus))
            continue;
        uint64_t words[LAST_CONFIG_WORD + 1] = {0};
        attr.size = sizeof words;
        attr.type = code->type;
        attr.config = code->config[0];
        attr.config1 = code->config[1];
        attr.config2 = code->config[2];
        memcpy(words, &attr, PL_MIN(sizeof attr, sizeof words));
        words[LAST_CONFIG_WORD] = event->excluded_events;
        return (int)syscall(SYS_perf_event_open, words, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
    }
    errno = ENODEV;
    return -1;
}

/* Gives 0 or an errno. */
static int try_to_open(const struct pl_spe_event *event, const struct pl_features *features)
{
    if (!event->codes.count)
        return ENODEV;
    cpu_set_t usable = pl_cpus_online();
    CPU_AND(&usable, &usable, &event->codes.items[0].cpus);
    struct perf_event_attr attr = pl_attr_blank(features);
    attr.sample_period = event->interval;
    PL_AUTO_CLOSE int fd = pl_spe_event_open(event, attr, 0, PL_MAX(pl_cpus_end(&usable), 1U) - 1);
    return fd < 0 ? errno : 0;
}

struct pl_error *pl_examine_spe(struct pl_link *link, const struct pl_features *features)
{
    cpu_set_t cpus = cpus_with_spe();
    PL_AUTO_BUFFER struct pl_buffer text = {0};
    struct pl_notice finding = {PL_VERDICT_LIMITED, .topic = "SPE"};
    if (CPU_COUNT(&cpus)) {
        PL_AUTO_VECTOR struct pl_spe_event event = {0};
        PL_TRY(pl_spe_event_encode(&(struct pl_spe_options){.interval = PL_SPE_DEFAULT_INTERVAL},
                                   link, &event));
        int failure = try_to_open(&event, features);
        pl_buffer_print(&text, "cores %s have the Statistical Profiling Extension%s%s",
                        pl_cpus_format(&cpus).text,
                        failure ? ", but it cannot be opened: " : "; record it with -e spe",
                        failure ? strerror(failure) : "");
        finding.code = failure ? PL_VERDICT_LIMITED : PL_VERDICT_OK;
        finding.remedy = failure ? "end any other profiler that uses it, or add --sudo" : "";
    } else {
        struct pl_spe_absence absence = pl_explain_spe_absence();
        pl_buffer_print(&text, "there is no Statistical Profiling Extension: %s", absence.cause);
        finding.code = absence.is_of_design ? PL_VERDICT_OK : PL_VERDICT_LIMITED;
        finding.remedy = absence.is_of_design ? "" : absence.remedy;
    }
    finding.text = pl_buffer_text(&text);
    pl_link_send(link, PL_CHUNK_FINDING, &finding);
    return NULL;
}
