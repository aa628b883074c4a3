/* Reads the PMUs' descriptions (Documentation/ABI/testing/sysfs-bus-event_source-devices-*). */
#include "agent/counters/pmu.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <strings.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "agent/features.h"
#include "agent/spe/device.h"
#include "base/file.h"
#include "base/text.h"

enum {
    MOST_SLOTS = 32,
    WORD_BITS = 64,
    /* Events that every core has, and that take a general counter. */
    ARM_BRANCH_MISPREDICTED = 0x10,
    X86_BRANCH_RETIRED = 0xc4,
};

static bool is_kernel_facility(const char *name)
{
    static const char *const names[] = {"software", "tracepoint", "breakpoint", "kprobe", "uprobe"};
    for (size_t i = 0; i < PL_COUNT_OF(names); i++) {
        if (pl_equals(name, names[i]))
            return true;
    }
    return false;
}

struct pl_error *pl_pmus_find(struct pl_pmus *pmus)
{
    PL_AUTO_BUFFER struct pl_buffer names = {0};
    struct pl_bytes rest = pl_system_list(&names, "*", PL_PMU_FOLDER);
    for (const char *name; (name = pl_list_next(&rest));) {
        int64_t type = pl_system_number(-1, PL_PMU_FOLDER "/%s/type", name);
        if (type < 0 || is_kernel_facility(name) || pl_is_spe_pmu(name))
            continue;
        struct pl_line cpus = pl_system_line(PL_PMU_FOLDER "/%s/cpus", name);
        struct pl_line readers = pl_system_line(PL_PMU_FOLDER "/%s/cpumask", name);
        /* Before Linux 4.9, an Arm core's PMU did not list its cores. */
        struct pl_pmu pmu = {.is_core = !*readers.text && (*cpus.text || pl_equals(name, "cpu") ||
                                                           strncasecmp(name, "armv", 4) == 0)};
        snprintf(pmu.name, sizeof pmu.name, "%s", name);
        pmu.code.type = (uint32_t)type;
        pmu.code.best_precision =
            (uint32_t)pl_system_number(0, PL_PMU_FOLDER "/%s/caps/max_precise", name);
        pmu.code.cpus = pl_cpus_parse(*readers.text ? readers.text : cpus.text);
        if (!CPU_COUNT(&pmu.code.cpus))
            pmu.code.cpus = pl_cpus_present();
        PL_TRY_ALLOC(pl_vector_push(pmus, pmu));
        pmus->core_count += pmu.is_core;
    }
    return NULL;
}

/* A format is such as "config1:0-7,32-35". False if the value does not fit. */
static bool deposit(const char *format, uint64_t value, struct pl_event_code *code)
{
    const char *colon = strchr(format, ':');
    size_t word = colon && colon > format && isdigit((unsigned char)colon[-1])
                      ? (size_t)(colon[-1] - '0')
                      : 0;
    if (!colon || word >= PL_COUNT_OF(code->config))
        return false;
    cpu_set_t bits = pl_cpus_parse(colon + 1); /* the same notation */
    for (size_t bit = 0; bit < WORD_BITS; bit++) {
        if (!CPU_ISSET(bit, &bits))
            continue;
        code->config[word] = (code->config[word] & ~(UINT64_C(1) << bit)) | (value & 1) << bit;
        value >>= 1;
    }
    return !value;
}

static struct pl_error *set_term(const struct pl_pmu *pmu, const char *name, const char *text,
                                 struct pl_event_code *code)
{
    struct pl_line format = pl_system_line(PL_PMU_FOLDER "/%s/format/%s", pmu->name, name);
    if (!*format.text && pl_starts_with(name, "config") && strlen(name) <= strlen("config1"))
        snprintf(format.text, sizeof format.text, "%s:0-63", name);
    if (!*format.text)
        return pl_error_advise(pl_error_create(PL_ERROR_NOT_FOUND,
                                               "the PMU %s has no event or term \"%s\"", pmu->name,
                                               name),
                               "`pathline counters` lists what this target has");
    char *end;
    errno = 0;
    uint64_t value = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    if (!isdigit((unsigned char)*text) || *end || errno || !deposit(format.text, value, code))
        return pl_error_create(PL_ERROR_ARGUMENT, "%s does not fit the term %s of %s, which is %s",
                               text, name, pmu->name, format.text);
    return NULL;
}

/* `given` is what the user wrote. It must supply those terms of a named event that are "?". */
static struct pl_error *encode_terms(const struct pl_pmu *pmu, const char *terms, const char *given,
                                     struct pl_event_code *code)
{
    PL_AUTO_FREE char *copy = strdup(terms);
    PL_TRY_ALLOC(copy);
    for (char *rest = copy, *value; (value = strsep(&rest, ",/"));) {
        const char *name = strsep(&value, "=");
        if (!*name || *name == '.')
            continue;
        struct pl_line named = {{0}};
        if (!value && terms == given)
            named = pl_system_line(PL_PMU_FOLDER "/%s/events/%s", pmu->name, name);
        size_t digits = strspn(name + 1, "0123456789abcdefABCDEF");
        if (*named.text) {
            PL_TRY(encode_terms(pmu, named.text, given, code));
        } else if (!value && *name == 'r' && digits && digits <= WORD_BITS / 4 &&
                   !name[digits + 1]) {
            code->config[0] = strtoull(name + 1, NULL, 16);
        } else if (!value || !pl_equals(value, "?")) {
            PL_TRY(set_term(pmu, name, value ? value : "1", code));
        } else if (!strstr(given, name)) {
            return pl_error_advise(pl_error_create(PL_ERROR_ARGUMENT, "%s/%s needs a value for %s",
                                                   pmu->name, given, name),
                                   "write %s/%s,%s=NUMBER", pmu->name, given, name);
        }
    }
    return NULL;
}

struct pl_error *pl_pmu_encode(const struct pl_pmu *pmu, const char *terms,
                               struct pl_event_code *code)
{
    struct pl_event_code encoded = pmu->code;
    PL_TRY(encode_terms(pmu, terms, terms, &encoded));
    *code = encoded;
    return NULL;
}

static uint32_t an_online_cpu(const struct pl_event_code *code)
{
    cpu_set_t usable = pl_cpus_online();
    CPU_AND(&usable, &usable, &code->cpus);
    return pl_cpus_end(CPU_COUNT(&usable) ? &usable : &code->cpus) - 1;
}

static struct perf_event_attr attr_for(const struct pl_event_code *code)
{
    struct perf_event_attr attr = pl_attr_blank(&(struct pl_features){0});
    attr.type = code->type;
    attr.config = code->config[0];
    attr.config1 = code->config[1];
    attr.config2 = code->config[2];
    return attr;
}

bool pl_event_code_opens(const struct pl_event_code *code, uint64_t period)
{
    struct perf_event_attr attr = attr_for(code);
    attr.sample_period = period;
    int cpu = (int)an_online_cpu(code);
    if (pl_perf_can_open(&attr, cpu))
        return true;
    int failure = errno;
    attr.exclude_kernel = 0; /* older cores, such as the Cortex-A9, cannot leave it out */
    if (pl_perf_can_open(&attr, cpu))
        return true;
    errno = failure;
    return false;
}

static bool gets_to_run(int leader_fd)
{
    uint64_t before[3] = {0};
    uint64_t after[3] = {0};
    bool has_read = read(leader_fd, before, sizeof before) > 0 &&
                    ioctl(leader_fd, PERF_EVENT_IOC_ENABLE, 0) == 0 &&
                    read(leader_fd, after, sizeof after) > 0;
    ioctl(leader_fd, PERF_EVENT_IOC_DISABLE, 0);
    return has_read && after[2] > before[2];
}

/* A group runs whole or not at all, so it is grown until it is refused or no longer runs. */
uint32_t pl_pmu_free_slots(const struct pl_pmu *pmu)
{
    struct perf_event_attr attr = attr_for(&pmu->code);
    attr.config = pl_arch_host() == PL_ARCH_X86_64 ? X86_BRANCH_RETIRED : ARM_BRANCH_MISPREDICTED;
    attr.enable_on_exec = 1; /* or Arm's driver leaves a disabled leader out of its check */
    uint32_t cpu = an_online_cpu(&pmu->code);
    attr.exclude_kernel = pl_perf_can_open(&attr, (int)cpu);
    cpu_set_t before;
    bool is_there = pl_move_to_cpu(cpu, &before);
    int fds[MOST_SLOTS];
    uint32_t count = 0;
    for (; count < MOST_SLOTS; count++) {
        attr.disabled = !count;
        fds[count] = pl_perf_open(&attr, 0, (int)cpu, count ? fds[0] : -1);
        if (fds[count] >= 0 && is_there && !gets_to_run(fds[0]))
            pl_file_close(&fds[count]);
        if (fds[count] < 0)
            break;
    }
    for (uint32_t i = count; i > 0; i--)
        close(fds[i - 1]);
    if (is_there)
        sched_setaffinity(0, sizeof before, &before);
    return count < MOST_SLOTS ? count : 0;
}
