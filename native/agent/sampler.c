/* Opens a plan's events on cores and threads. */
#include "agent/sampler.h"

#include <errno.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "base/process.h"
#include "pathline/capture.h"

enum {
    ALL_THREADS = -1,
    TRACKING_RING_SIZE = 256 << 10,
    SMALLEST_RING = 128 << 10, /* two of the largest samples */
    USUAL_RING = 1 << 20,
    LARGEST_RING = 16 << 20,
    RINGS_PER_SECOND = 5, /* a ring holds at least this part of a second */
    MEMORY_SHARE = 32,    /* and all of them at most this part of the target's memory */
    WAKES_PER_RING = 4,
    SPARE_DESCRIPTORS = 384, /* for images, counters and the link */
    MOST_DESCRIPTORS = 1 << 20,
};

static size_t wanted_ring_size(const struct pl_sampler *sampler)
{
    struct sysinfo memory = {0};
    sysinfo(&memory);
    uint64_t most =
        (uint64_t)memory.totalram * memory.mem_unit / MEMORY_SHARE / sampler->core_count;
    size_t size = USUAL_RING;
    while (size < LARGEST_RING && size < sampler->plan->bytes_per_second / RINGS_PER_SECOND)
        size *= 2;
    while (size > SMALLEST_RING && size > most)
        size /= 2;
    return size;
}

static int open_rings(struct pl_sampler *sampler, uint32_t cpu)
{
    struct pl_core *core = &sampler->cores[cpu];
    const struct pl_features *features = &sampler->plan->features;
    size_t size = sampler->ring_size;
    /* Tracking wakes the agent at once: a short-lived process's files must be found in time. */
    int failure = core->tracking.control
                      ? 0
                      : pl_ring_open(&core->tracking, features, (int)cpu,
                                     PL_MIN(size / 2, (size_t)TRACKING_RING_SIZE), 1);
    if (!failure && !core->samples.control)
        failure = pl_ring_open(&core->samples, features, (int)cpu, size, size / WAKES_PER_RING);
    return failure;
}

static void close_rings(struct pl_sampler *sampler)
{
    for (uint32_t cpu = 0; cpu < sampler->core_count; cpu++) {
        pl_ring_close(&sampler->cores[cpu].tracking);
        pl_ring_close(&sampler->cores[cpu].samples);
    }
}

static int open_all_rings(struct pl_sampler *sampler, const cpu_set_t *present)
{
    for (uint32_t cpu = 0; cpu < sampler->core_count; cpu++) {
        int failure = CPU_ISSET(cpu, present) ? open_rings(sampler, cpu) : 0;
        if (failure && (failure == EPERM || CPU_ISSET(cpu, &sampler->online)))
            return failure;
    }
    return 0;
}

static struct pl_error *open_largest_rings(struct pl_sampler *sampler, const cpu_set_t *present)
{
    pl_raise_locked_memory_limit();
    int failure;
    sampler->ring_size = wanted_ring_size(sampler);
    while ((failure = open_all_rings(sampler, present))) {
        close_rings(sampler);
        if (sampler->ring_size <= SMALLEST_RING || (failure != EPERM && failure != ENOMEM))
            break;
        sampler->ring_size /= 2;
    }
    if (failure == EPERM)
        return pl_error_advise(
            pl_error_create(PL_ERROR_PERMISSION,
                            "this user may not lock enough memory for the kernel's sample buffers"),
            "end other captures, or raise `ulimit -l` or kernel.perf_event_mlock_kb");
    return failure ? pl_error_from_errno(failure, "cannot map the kernel's sample buffers") : NULL;
}

static size_t raise_descriptor_limit(void)
{
    struct rlimit limit = {MOST_DESCRIPTORS, MOST_DESCRIPTORS};
    if (setrlimit(RLIMIT_NOFILE, &limit) != 0 && getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max = PL_MIN(limit.rlim_max, (rlim_t)MOST_DESCRIPTORS);
        setrlimit(RLIMIT_NOFILE, &limit);
    }
    return (size_t)limit.rlim_cur - PL_MIN((size_t)limit.rlim_cur / 2, (size_t)SPARE_DESCRIPTORS);
}

struct pl_error *pl_sampler_init(struct pl_sampler *sampler, struct pl_plan *plan,
                                 struct pl_link *link)
{
    *sampler = (struct pl_sampler){plan, link, .online = pl_cpus_online()};
    cpu_set_t present = pl_cpus_present();
    uint32_t core_count = PL_MAX(pl_cpus_end(&present), 1U);
    PL_TRY_ALLOC(sampler->cores = calloc(core_count, sizeof *sampler->cores));
    sampler->core_count = core_count;
    sampler->descriptor_budget = raise_descriptor_limit();
    sampler->descriptors = 2 * (size_t)core_count;
    for (uint32_t i = 0; i < plan->events.count; i++) {
        const struct perf_event_attr *attr = &plan->events.items[i].attr;
        struct pl_perf_attr parsed =
            pl_perf_attr_parse((struct pl_bytes){(const uint8_t *)attr, sizeof *attr});
        parsed.source = i;
        PL_TRY(pl_perf_decoder_add_attr(&sampler->decoder, &parsed));
    }
    return open_largest_rings(sampler, &present);
}

/* Events that are read must stay with the agent. Tracking is read as the counters' clock. */
static bool is_read(const struct pl_sampler *sampler, uint32_t event)
{
    enum pl_event_role role = sampler->plan->events.items[event].role;
    if (role != PL_EVENT_FOR_TRACKING)
        return role == PL_EVENT_FOR_COUNTING;
    for (size_t i = 0; i < sampler->plan->counters.count; i++) {
        if (sampler->plan->counters.items[i]->kind <= PL_KIND_KERNEL)
            return true;
    }
    return false;
}

static void close_events(struct pl_sampler *sampler, struct pl_core *core, bool spare_those_read)
{
    size_t kept = 0;
    for (size_t i = 0; i < core->events.count; i++) {
        if (spare_those_read && is_read(sampler, core->events.items[i].event)) {
            core->events.items[kept++] = core->events.items[i];
        } else {
            close(core->events.items[i].fd);
            sampler->descriptors--;
        }
    }
    core->events.count = kept;
}

void pl_sampler_deinit(struct pl_sampler *sampler)
{
    for (size_t i = 0; i < sampler->keepers.count; i++)
        pl_process_kill(sampler->keepers.items[i]);
    for (size_t i = 0; i < sampler->keepers.count; i++)
        pl_process_wait(sampler->keepers.items[i]);
    for (uint32_t cpu = 0; cpu < sampler->core_count; cpu++) {
        close_events(sampler, &sampler->cores[cpu], false);
        pl_vector_deinit(&sampler->cores[cpu].events);
    }
    close_rings(sampler);
    pl_spe_tracer_deinit(&sampler->spe);
    pl_vector_deinit(&sampler->keepers);
    pl_perf_decoder_deinit(&sampler->decoder);
    free(sampler->cores);
    *sampler = (struct pl_sampler){0};
}

/* An event lives while any process has its descriptor, and the limit is for each process. */
static struct pl_error *hand_to_keeper(struct pl_sampler *sampler)
{
    PL_TRY_ALLOC(pl_vector_reserve(&sampler->keepers, sampler->keepers.count + 1));
    pid_t agent = getpid();
    pid_t keeper = fork();
    if (keeper < 0)
        return pl_error_from_errno(errno, "cannot start a process to hold descriptors");
    if (keeper == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        while (getppid() == agent)
            pause();
        _exit(EXIT_SUCCESS);
    }
    sampler->keepers.items[sampler->keepers.count++] = keeper;
    for (uint32_t cpu = 0; cpu < sampler->core_count; cpu++)
        close_events(sampler, &sampler->cores[cpu], true);
    if (sampler->descriptors < sampler->descriptor_budget * 3 / 4)
        return NULL;
    return pl_error_advise(
        pl_error_create(PL_ERROR_LIMIT,
                        "counting events on this many threads needs more than %zu descriptors",
                        sampler->descriptor_budget),
        "raise the hard limit of `ulimit -n`, add --sudo, or sample with COUNTER@EVERY instead");
}

static struct pl_error *explain_refusal(int failure, const struct pl_planned_event *event, int tid,
                                        uint32_t cpu)
{
    if (failure == ESRCH)
        return pl_error_advise(pl_error_create(PL_ERROR_NOT_FOUND, "there is no process %d", tid),
                               "check the number with `ps`");
    if ((failure == EACCES || failure == EPERM) && tid == ALL_THREADS)
        return pl_paranoid_error("use counters of the whole system", 0);
    if (failure == EACCES || failure == EPERM)
        return pl_error_advise(pl_error_create(PL_ERROR_PERMISSION,
                                               "this user may not open %s on process %d",
                                               event->name, tid),
                               "profile a process of your own, or add --sudo");
    const char *reason = strerror(failure);
    const char *remedy = "`pathline counters` lists what this target has";
    if (failure == ENOENT || failure == ENODEV) {
        reason = "the target has no PMU with this event";
        remedy = "`pathline counters` lists what it has, and `pathline doctor` says what is amiss";
    } else if (failure == EOPNOTSUPP && event->attr.sample_period) {
        reason = "the PMU cannot sample on it, perhaps for want of an interrupt";
        remedy = "count it, without @EVERY, or describe the PMU's interrupt in the device tree";
    } else if (failure == EOPNOTSUPP || failure == EINVAL) {
        reason = event->attr.exclude_kernel
                     ? "the PMU rejects the event, or cannot leave the kernel out"
                     : "the PMU rejects the event or its period";
    } else if (failure == EMFILE || failure == ENOMEM) {
        return pl_error_from_errno(failure, "cannot open %s", event->name);
    }
    return pl_error_advise(pl_error_create(PL_ERROR_UNSUPPORTED, "cannot open %s on core %u: %s",
                                           event->name, cpu, reason),
                           "%s", remedy);
}

/* Completes the event's attribute for a core. False if the event does not exist there. */
static bool apply_code(struct pl_planned_event *event, uint32_t cpu)
{
    for (size_t i = 0; event->counter && i < event->counter->codes.count; i++) {
        const struct pl_event_code *code = &event->counter->codes.items[i];
        if (!CPU_ISSET(cpu, &code->cpus))
            continue;
        if (event->role != PL_EVENT_FOR_READING) {
            event->attr.type = code->type;
            event->attr.config = code->config[0];
            event->attr.config1 = code->config[1];
            event->attr.config2 = code->config[2];
        }
        return true;
    }
    return !event->counter;
}

static struct pl_error *open_event(struct pl_sampler *sampler, uint32_t index, int tid,
                                   uint32_t cpu, bool starts_now)
{
    struct pl_planned_event *event = &sampler->plan->events.items[index];
    struct pl_core *core = &sampler->cores[cpu];
    if (event->role == PL_EVENT_FOR_OPERATIONS)
        return pl_spe_tracer_open(&sampler->spe, sampler->plan, index, tid, cpu, starts_now,
                                  &sampler->descriptors);
    if (!apply_code(event, cpu))
        return NULL;
    PL_TRY_ALLOC(pl_vector_reserve(&core->events, core->events.count + 1));
    bool has_leader = index && event[-1].role == PL_EVENT_FOR_READING;
    int leader_fd = has_leader ? pl_vector_last(&core->events)->fd : -1;
    int fd;
    for (;; event->attr.precise_ip--) {
        struct perf_event_attr attr = event->attr;
        attr.disabled = attr.disabled && !starts_now && !has_leader;
        fd = pl_perf_open(&attr, tid, (int)cpu, leader_fd);
        if (fd >= 0 || !attr.precise_ip || errno == ESRCH)
            break;
    }
    if (fd < 0)
        return explain_refusal(errno, event, tid, cpu);
    core->events.items[core->events.count++] = (struct pl_open_event){fd, index};
    sampler->descriptors++;
    if (event->role == PL_EVENT_FOR_COUNTING)
        return NULL;
    int ring_fd = event->role == PL_EVENT_FOR_TRACKING ? core->tracking.fd : core->samples.fd;
    uint64_t id;
    if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring_fd) != 0 ||
        ioctl(fd, PERF_EVENT_IOC_ID, &id) != 0)
        return pl_error_from_errno(errno, "cannot connect %s to its buffer", event->name);
    return pl_perf_decoder_add_id(&sampler->decoder, id, index);
}

static bool belongs_to_cores(const struct pl_sampler *sampler, uint32_t index)
{
    const struct pl_counter *counter = sampler->plan->events.items[index].counter;
    return sampler->plan->settings->scope == PL_SCOPE_SYSTEM ||
           (counter && counter->kind == PL_KIND_UNCORE);
}

static struct pl_error *open_events(struct pl_sampler *sampler, int tid, uint32_t cpu,
                                    bool starts_now)
{
    for (uint32_t i = 0; i < sampler->plan->events.count; i++) {
        if (belongs_to_cores(sampler, i) == (tid == ALL_THREADS))
            PL_TRY(open_event(sampler, i, tid, cpu, starts_now));
    }
    return NULL;
}

struct pl_error *pl_sampler_attach_cores(struct pl_sampler *sampler)
{
    for (uint32_t cpu = 0; cpu < sampler->core_count; cpu++) {
        if (CPU_ISSET(cpu, &sampler->online))
            PL_TRY(open_events(sampler, ALL_THREADS, cpu,
                               sampler->plan->settings->scope == PL_SCOPE_COMMAND));
    }
    return NULL;
}

/* A thread's events are opened for offline cores too, so that nothing is needed when they return.
 */
struct pl_error *pl_sampler_attach_thread(struct pl_sampler *sampler, uint32_t tid)
{
    for (uint32_t cpu = 0; cpu < sampler->core_count; cpu++) {
        if (!sampler->cores[cpu].samples.control)
            continue;
        if (sampler->descriptors + sampler->plan->events.count > sampler->descriptor_budget)
            PL_TRY(hand_to_keeper(sampler));
        struct pl_error *error = open_events(sampler, (int)tid, cpu, false);
        if (error && CPU_ISSET(cpu, &sampler->online))
            return error;
        pl_error_destroy(error);
    }
    return NULL;
}

/* The prctl reaches every event that the agent opened, whoever holds its descriptor. */
void pl_sampler_enable(const struct pl_sampler *sampler)
{
    if (sampler->plan->settings->scope != PL_SCOPE_COMMAND)
        prctl(PR_TASK_PERF_EVENTS_ENABLE);
    pl_spe_tracer_disable_stand_ins(&sampler->spe);
}

void pl_sampler_disable(void)
{
    prctl(PR_TASK_PERF_EVENTS_DISABLE);
}

bool pl_sampler_read(const struct pl_sampler *sampler, uint32_t cpu, uint32_t event,
                     struct pl_count *count)
{
    const struct pl_core *core = &sampler->cores[cpu];
    bool is_open = false;
    *count = (struct pl_count){0};
    for (size_t i = 0; i < core->events.count; i++) {
        struct pl_count part;
        if (core->events.items[i].event != event ||
            read(core->events.items[i].fd, &part, sizeof part) != (ssize_t)sizeof part)
            continue;
        count->value += part.value;
        count->enabled_ns += part.enabled_ns;
        count->running_ns += part.running_ns;
        is_open = true;
    }
    return is_open;
}

/* The kernel ends a core's events for good when it goes offline. Their clock stopping shows that
 * even if the core was back before anyone looked. */
static bool has_stopped(struct pl_sampler *sampler, uint32_t cpu)
{
    struct pl_count count;
    uint64_t before_ns = sampler->cores[cpu].watched_ns;
    bool is_open = pl_sampler_read(sampler, cpu, PL_EVENT_FOR_TRACKING, &count);
    sampler->cores[cpu].watched_ns = count.running_ns;
    return is_open && count.running_ns == before_ns;
}

static void reopen_core(struct pl_sampler *sampler, uint32_t cpu)
{
    struct pl_core *core = &sampler->cores[cpu];
    close_events(sampler, core, false);
    core->generation++;
    core->watched_ns = 0;
    int failure = open_rings(sampler, cpu);
    struct pl_error *error = failure ? pl_error_from_errno(failure, "cannot map its buffers")
                                     : open_events(sampler, ALL_THREADS, cpu, true);
    if (error)
        pl_link_warn(sampler->link, pl_error_remedy(error),
                     "core %u came online but is not fully sampled: %s", cpu,
                     pl_error_message(error));
    pl_error_destroy(error);
}

cpu_set_t pl_sampler_follow_hotplug(struct pl_sampler *sampler)
{
    cpu_set_t reopened;
    CPU_ZERO(&reopened);
    if (sampler->plan->settings->scope != PL_SCOPE_SYSTEM)
        return reopened;
    cpu_set_t online = pl_cpus_online();
    for (uint32_t cpu = 0; cpu < sampler->core_count; cpu++) {
        if (CPU_ISSET(cpu, &online) &&
            (!CPU_ISSET(cpu, &sampler->online) || has_stopped(sampler, cpu))) {
            reopen_core(sampler, cpu);
            CPU_SET(cpu, &reopened);
        }
    }
    sampler->online = online;
    return reopened;
}
