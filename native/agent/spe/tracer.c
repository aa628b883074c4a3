/* Each core has one ring, which the events of all threads share. */
#include "agent/spe/tracer.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "agent/spe/timer.h"
#include "base/clock.h"
#include "base/cursor.h"
#include "pathline/capture.h"
#include "wire/spe_packet.h"

enum {
    ALL_THREADS = -1,
    WORD = 8,
    LARGEST_RING = 4 << 20,
    MEMORY_SHARE = 32, /* all rings take at most this part of the target's memory */
    LOCKED_SHARE = 2,  /* and of what the user may lock */
    LARGEST_PIECE = 32 << 10,
    /* Well within the time by which records may be out of order. */
    FLUSH_MS = 200,
};

static size_t wanted_ring_size(uint32_t core_count)
{
    struct sysinfo memory = {0};
    sysinfo(&memory);
    uint64_t most = (uint64_t)memory.totalram * memory.mem_unit / MEMORY_SHARE;
    struct rlimit locked;
    if (geteuid() != 0 && getrlimit(RLIMIT_MEMLOCK, &locked) == 0)
        most = PL_MIN(most, (uint64_t)locked.rlim_cur / LOCKED_SHARE);
    size_t size = LARGEST_RING;
    while (size > most / core_count)
        size /= 2;
    return size;
}

static struct pl_error *explain_refusal(int failure, int tid, uint32_t cpu)
{
    if (failure == ESRCH)
        return pl_error_create(PL_ERROR_NOT_FOUND, "there is no process %d", tid);
    const char *reason = strerror(failure);
    const char *remedy = "`pathline doctor` says what is amiss";
    if (failure == EBUSY) {
        reason = "something else is using it";
        remedy = "end the other profiler; SPE serves one at a time";
    } else if (failure == EOPNOTSUPP) {
        reason = "the core lacks one of the filters";
        remedy = "leave out some of ops=, events=, without= and min-latency=; every core that "
                 "filters on events takes retired, l1d-miss, tlb-miss and mispredicted";
    } else if (failure == EACCES || failure == EPERM) {
        remedy = "add --sudo";
    }
    return pl_error_advise(pl_error_create(failure == EACCES || failure == EPERM
                                               ? PL_ERROR_PERMISSION
                                               : PL_ERROR_UNSUPPORTED,
                                           "cannot open SPE on core %u: %s", cpu, reason),
                           "%s", remedy);
}

/* The kernel allows SPE events either on cores or on threads. So where threads are traced, the ring
 * belongs to a stand-in on the agent, which outlasts them. */
static struct pl_error *open_ring(struct pl_spe_tracer *tracer, struct perf_event_attr attr,
                                  bool is_for_core, uint32_t cpu)
{
    struct pl_traced_core *core = &tracer->cores[cpu];
    pl_aux_ring_close(&core->ring);
    core->ring_is_traced = is_for_core;
    if (!is_for_core) {
        attr.disabled = 1;
        attr.inherit = attr.enable_on_exec = 0;
        attr.sample_period = UINT32_MAX;
    }
    int tid = is_for_core ? ALL_THREADS : 0;
    int fd = pl_spe_event_open(&tracer->plan->spe, attr, tid, cpu);
    if (fd < 0)
        return errno == ENODEV ? NULL : explain_refusal(errno, tid, cpu);
    int failure = pl_aux_ring_open(&core->ring, fd, cpu, wanted_ring_size(tracer->core_count));
    if (failure == EPERM)
        return pl_error_advise(
            pl_error_create(PL_ERROR_PERMISSION,
                            "this user may not lock enough memory for SPE's buffers"),
            "add --sudo, or raise `ulimit -l` or kernel.perf_event_mlock_kb");
    return failure ? pl_error_from_errno(failure, "cannot map SPE's buffers") : NULL;
}

struct pl_error *pl_spe_tracer_open(struct pl_spe_tracer *tracer, const struct pl_plan *plan,
                                    uint32_t event, int tid, uint32_t cpu, bool starts_now,
                                    size_t *descriptors)
{
    if (!tracer->cores) {
        cpu_set_t present = pl_cpus_present();
        uint32_t core_count = PL_MAX(pl_cpus_end(&present), cpu + 1);
        PL_TRY_ALLOC(tracer->cores = calloc(core_count, sizeof *tracer->cores));
        tracer->plan = plan;
        tracer->event = event;
        tracer->core_count = core_count;
    }
    if (cpu >= tracer->core_count)
        return NULL;
    struct pl_traced_core *core = &tracer->cores[cpu];
    struct perf_event_attr attr = plan->events.items[event].attr;
    attr.disabled = attr.disabled && !starts_now;
    if (tid == ALL_THREADS || !core->ring.bytes)
        PL_TRY(open_ring(tracer, attr, tid == ALL_THREADS, cpu));
    if (tid == ALL_THREADS || !core->ring.bytes)
        return NULL;
    PL_TRY_ALLOC(pl_vector_reserve(&core->thread_fds, core->thread_fds.count + 1));
    int fd = pl_spe_event_open(&plan->spe, attr, tid, cpu);
    if (fd < 0) /* If it is busy, the thread has inherited the event meanwhile. */
        return errno == EBUSY && plan->settings->scope != PL_SCOPE_COMMAND
                   ? NULL
                   : explain_refusal(errno, tid, cpu);
    core->thread_fds.items[core->thread_fds.count++] = fd;
    ++*descriptors;
    if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, core->ring.records.fd) != 0)
        return pl_error_from_errno(errno, "cannot connect SPE to its buffer");
    return NULL;
}

void pl_spe_tracer_deinit(struct pl_spe_tracer *tracer)
{
    for (uint32_t cpu = 0; cpu < tracer->core_count; cpu++) {
        struct pl_traced_core *core = &tracer->cores[cpu];
        for (size_t i = 0; i < core->thread_fds.count; i++)
            close(core->thread_fds.items[i]);
        pl_vector_deinit(&core->thread_fds);
        pl_aux_ring_close(&core->ring);
    }
    pl_buffer_deinit(&tracer->scratch);
    free(tracer->cores);
    *tracer = (struct pl_spe_tracer){0};
}

int pl_spe_tracer_fd(const struct pl_spe_tracer *tracer, uint32_t cpu)
{
    return cpu < tracer->core_count && tracer->cores[cpu].ring.bytes
               ? tracer->cores[cpu].ring.records.fd
               : -1;
}

void pl_spe_tracer_disable_stand_ins(const struct pl_spe_tracer *tracer)
{
    for (uint32_t cpu = 0; cpu < tracer->core_count; cpu++) {
        if (tracer->cores[cpu].ring.bytes && !tracer->cores[cpu].ring_is_traced)
            ioctl(pl_spe_tracer_fd(tracer, cpu), PERF_EVENT_IOC_DISABLE, 0);
    }
}

static void control_events(const struct pl_traced_core *core, bool stops_first)
{
    size_t count = core->ring_is_traced && core->ring.bytes ? 1 : core->thread_fds.count;
    for (size_t i = 0; i < count; i++) {
        int fd = core->ring_is_traced ? core->ring.records.fd : core->thread_fds.items[i];
        if (stops_first)
            ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
        ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
    }
}

static void put_timer_reading(struct pl_records *records)
{
    struct pl_timer_record reading = pl_read_system_timer();
    uint8_t *place = pl_records_add(records, sizeof reading);
    if (place)
        memcpy(place, &reading, sizeof reading);
}

/* Keeps the notes of losses and of who runs. Sets `*was_full` if the kernel stopped the event. */
static struct pl_error *drain_records(struct pl_spe_tracer *tracer, struct pl_traced_core *core,
                                      struct pl_live_processes *processes, bool *was_full)
{
    struct pl_ring *ring = &core->ring.records;
    for (struct pl_bytes record; pl_ring_next(ring, &tracer->scratch, &record);) {
        struct pl_cursor body = pl_cursor_of(record);
        uint32_t type = pl_cursor_u32(&body);
        pl_cursor_seek(&body, type == PERF_RECORD_AUX ? 3 * WORD : WORD);
        uint64_t flags_or_thread = pl_cursor_u64(&body);
        bool is_note = type == PERF_RECORD_AUX && flags_or_thread;
        *was_full |= is_note && (flags_or_thread & PERF_AUX_FLAG_TRUNCATED);
        /* A stand-in is on for a moment as the capture starts. */
        bool is_start = type == PERF_RECORD_ITRACE_START &&
                        (core->ring_is_traced || (uint32_t)flags_or_thread != (uint32_t)getpid());
        if (is_start)
            PL_TRY(pl_live_processes_keep_images(processes, (uint32_t)flags_or_thread));
        if (body.failed || (!is_note && !is_start) ||
            pl_records_must_drop(processes->records, true))
            continue;
        uint8_t *copy = pl_records_add(processes->records, record.size);
        uint64_t identifier = (uint64_t)tracer->event + 1;
        PL_TRY_ALLOC(copy);
        memcpy(copy, record.data, record.size - WORD);
        memcpy(copy + record.size - WORD, &identifier, WORD);
    }
    return NULL;
}

static struct pl_error *drain_bytes(struct pl_spe_tracer *tracer, uint32_t cpu,
                                    struct pl_records *records)
{
    struct pl_aux_ring *ring = &tracer->cores[cpu].ring;
    struct pl_spe_piece_record piece = {PL_RECORD_SPE_PIECE, .cpu = cpu,
                                        .time_ns = pl_clock_monotonic_ns()};
    /* All or nothing, because only the head is sure to lie between two records. */
    bool drops = pl_records_must_drop(records, false);
    uint32_t overhang = 0;
    for (struct pl_bytes bytes; pl_aux_ring_next(ring, LARGEST_PIECE, &piece.offset, &bytes);) {
        tracer->dropped_bytes += drops ? bytes.size : 0;
        if (drops)
            continue;
        records->link->status.samples += pl_spe_count_records(bytes, &overhang);
        piece.count = (uint32_t)bytes.size;
        piece.size = (uint16_t)(sizeof piece + (bytes.size + WORD - 1) / WORD * WORD);
        uint8_t *place = pl_records_add(records, piece.size);
        PL_TRY_ALLOC(place);
        memset(place + piece.size - WORD, 0, WORD);
        memcpy(place, &piece, sizeof piece);
        memcpy(place + sizeof piece, bytes.data, bytes.size);
    }
    return NULL;
}

struct pl_error *pl_spe_tracer_drain(struct pl_spe_tracer *tracer,
                                     struct pl_live_processes *processes, bool is_running)
{
    if (!tracer->cores)
        return NULL;
    uint64_t now_ns = pl_clock_monotonic_ns();
    bool is_due = !is_running || now_ns >= tracer->next_flush_ns;
    /* The hardware tells how far it has come only when it is stopped, or its buffer is full. */
    for (uint32_t cpu = 0; is_due && is_running && cpu < tracer->core_count; cpu++)
        control_events(&tracer->cores[cpu], true);
    if (is_due) {
        tracer->next_flush_ns = now_ns + FLUSH_MS * PL_NS_PER_MS;
        put_timer_reading(processes->records);
    }
    for (uint32_t cpu = 0; cpu < tracer->core_count; cpu++) {
        struct pl_traced_core *core = &tracer->cores[cpu];
        bool was_full = false;
        pl_aux_ring_look(&core->ring);
        PL_TRY(drain_records(tracer, core, processes, &was_full));
        PL_TRY(drain_bytes(tracer, cpu, processes->records));
        if (was_full && is_running)
            control_events(core, false);
    }
    return NULL;
}
