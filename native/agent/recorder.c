/* The agent's main loop. */
#include "agent/recorder.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "agent/annotations/server.h"
#include "agent/attach.h"
#include "agent/command.h"
#include "agent/counters/counting.h"
#include "agent/counters/polling.h"
#include "agent/stop_watch.h"
#include "base/clock.h"
#include "wire/settings.h"

enum {
    FLUSH_MS = 250,
    SWEEP_MS = 1000,
    LOOK_MS = 100, /* at the processes that the capture ends with, and for hot-plugged cores */
    WAIT_FOR_NAME_MS = 20,
    TRACKING_REST_MS = 4, /* so that a burst of mappings wakes the agent a few times only */
    /* A record is stamped before it is written, and its core can be held up in between. */
    ORDER_SLACK_MS = 500,
    CLOCK_DRIFT_NS = 50000,
    AGENT_NICENESS = -10,
    ONE_SHOT_MARGIN = 1 << 20,
};

enum {
    POLL_SIGNALS = PL_LINK_POLL_COUNT,
    POLL_ANNOTATIONS,
    POLL_OUTPUT,
    POLL_RINGS = POLL_OUTPUT + PL_COMMAND_STREAMS,
};

struct recorder {
    struct pl_link *link;
    const struct pl_settings *settings;
    struct pl_plan plan;
    struct pl_sampler sampler;
    struct pl_profiled_command command;
    struct pl_records records;
    struct pl_transfers transfers;
    struct pl_mapped_images images;
    struct pl_live_processes processes;
    struct pl_kernel kernel;
    struct pl_drain drain;
    struct pl_polling *polling;
    struct pl_annotation_server *annotations;
    struct pl_ids pids; /* the capture ends when they all have */
    struct pl_stop_watch stop_watch;
    struct pollfd *polled;
    int signal_fd;
    unsigned stop_requests;
    bool tracking_rests;
    uint64_t start_ns;
    uint64_t next_look_ns;
    uint64_t next_flush_ns;
    uint64_t next_sweep_ns;
};

static void destroy_recorder(struct recorder **address)
{
    struct recorder *recorder = *address;
    if (!recorder)
        return;
    pl_annotation_server_destroy(recorder->annotations);
    pl_command_end(&recorder->command, recorder->link);
    pl_polling_destroy(recorder->polling);
    pl_counting_destroy(recorder->drain.counting);
    pl_drain_deinit(&recorder->drain);
    pl_kernel_deinit(&recorder->kernel);
    pl_live_processes_deinit(&recorder->processes);
    pl_mapped_images_deinit(&recorder->images);
    pl_transfers_deinit(&recorder->transfers);
    pl_records_deinit(&recorder->records);
    pl_sampler_deinit(&recorder->sampler);
    pl_plan_deinit(&recorder->plan);
    pl_stop_watch_deinit(&recorder->stop_watch);
    pl_vector_deinit(&recorder->pids);
    pl_file_close(&recorder->signal_fd);
    free(recorder->polled);
    free(recorder);
}

static struct recorder *create_recorder(struct pl_link *link, const struct pl_settings *settings)
{
    struct recorder *recorder = calloc(1, sizeof *recorder);
    if (!recorder)
        return NULL;
    recorder->link = recorder->records.link = recorder->transfers.link = link;
    recorder->settings = settings;
    recorder->images.transfers = recorder->kernel.transfers = &recorder->transfers;
    recorder->images.kept = settings->kept_images;
    recorder->processes.images = &recorder->images;
    recorder->processes.records = &recorder->records;
    recorder->records.packer.is_thorough = settings->call_graph != PL_CALL_GRAPH_DWARF;
    recorder->processes.copies_whole_stacks = settings->call_graph == PL_CALL_GRAPH_DWARF;
    recorder->drain = (struct pl_drain){&recorder->sampler, &recorder->processes, &recorder->kernel,
                                        .records = &recorder->records};
    recorder->stop_watch = (struct pl_stop_watch){&recorder->pids, .records = &recorder->records};
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGCHLD);
    struct sigaction hang_up;
    if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN)
        sigaddset(&signals, SIGHUP);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    recorder->signal_fd = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
    return recorder;
}

static void take_orders(struct recorder *recorder)
{
    struct signalfd_siginfo signal;
    while (recorder->polled[POLL_SIGNALS].revents &&
           read(recorder->signal_fd, &signal, sizeof signal) > 0)
        recorder->stop_requests += signal.ssi_signo != SIGCHLD;
    struct pl_answer answer;
    for (struct pl_chunk chunk; pl_link_receive(recorder->link, &chunk);) {
        if (chunk.kind == PL_CHUNK_STOP)
            recorder->stop_requests++;
        else if (chunk.kind == PL_CHUNK_ANSWER &&
                 pl_payload_decode(PL_CHUNK_ANSWER, chunk.payload, &answer))
            pl_transfers_take_answer(&recorder->transfers, &answer);
    }
}

static void wait_for_work(struct recorder *recorder, bool watches_rings, int timeout_ms)
{
    struct pollfd *polled = recorder->polled;
    polled[POLL_SIGNALS] = (struct pollfd){recorder->signal_fd, POLLIN, 0};
    polled[POLL_ANNOTATIONS] =
        (struct pollfd){pl_annotation_server_fd(recorder->annotations), POLLIN, 0};
    for (size_t i = 0; i < PL_COMMAND_STREAMS; i++)
        polled[POLL_OUTPUT + i] = (struct pollfd){
            recorder->command.pid ? recorder->command.output_fds[i] : -1, POLLIN, 0};
    size_t count = POLL_RINGS;
    for (uint32_t cpu = 0; watches_rings && cpu < recorder->sampler.core_count; cpu++) {
        const struct pl_core *core = &recorder->sampler.cores[cpu];
        if (!core->samples.control)
            continue;
        polled[count++] = (struct pollfd){core->samples.fd, POLLIN, 0};
        polled[count++] =
            (struct pollfd){recorder->tracking_rests ? -1 : core->tracking.fd, POLLIN, 0};
        polled[count++] = (struct pollfd){pl_spe_tracer_fd(&recorder->sampler.spe, cpu), POLLIN, 0};
    }
    if (recorder->tracking_rests)
        timeout_ms = PL_MIN(timeout_ms, TRACKING_REST_MS);
    pl_link_wait(recorder->link, polled, count,
                 pl_transfers_can_step(&recorder->transfers) ? 0 : timeout_ms);
    take_orders(recorder);
    if (polled[POLL_SIGNALS].revents || polled[POLL_OUTPUT].revents ||
        polled[POLL_OUTPUT + 1].revents)
        pl_command_tend(&recorder->command, recorder->link);
}

static struct pl_error *wait_for_name(struct recorder *recorder)
{
    while (!recorder->stop_requests && !recorder->link->failure) {
        PL_TRY(pl_find_processes(recorder->settings->process_name, &recorder->pids));
        if (recorder->pids.count)
            return NULL;
        wait_for_work(recorder, false, WAIT_FOR_NAME_MS);
    }
    return pl_error_advise(pl_error_create(PL_ERROR_NOT_FOUND, "no process called \"%s\" appeared",
                                           recorder->settings->process_name),
                           "give the name that `ps -o comm` shows");
}

static struct pl_error *resolve_pids(struct recorder *recorder)
{
    struct pl_cursor given = pl_cursor_of(recorder->settings->pids);
    while (pl_cursor_left(&given) >= sizeof(uint32_t)) {
        uint32_t number = pl_cursor_u32(&given);
        uint32_t pid = pl_process_of_thread(number);
        if (!pid || !pl_process_is_alive(pid))
            return pl_error_advise(
                pl_error_create(PL_ERROR_NOT_FOUND, "there is no process %u on the target", number),
                "check the number with `ps`");
        PL_TRY_ALLOC(pl_vector_push(&recorder->pids, pid));
    }
    return NULL;
}

static struct pl_error *attach(struct recorder *recorder)
{
    uint64_t scope = recorder->settings->scope;
    if (scope == PL_SCOPE_WAIT)
        PL_TRY(wait_for_name(recorder));
    if (scope == PL_SCOPE_PROCESSES)
        PL_TRY(resolve_pids(recorder));
    PL_TRY(pl_sampler_attach_cores(&recorder->sampler));
    if (scope == PL_SCOPE_SYSTEM)
        return pl_describe_all_processes(&recorder->drain);
    if (scope == PL_SCOPE_COMMAND)
        return pl_sampler_attach_thread(&recorder->sampler, (uint32_t)recorder->command.pid);
    PL_AUTO_MAP struct pl_map followed = {0};
    struct pl_error *error = NULL;
    recorder->drain.followed = &followed;
    for (size_t i = 0; i < recorder->pids.count && !error; i++)
        error = pl_attach_process(&recorder->drain, recorder->pids.items[i]);
    recorder->drain.followed = NULL;
    return error;
}

/* Changing the offset for mere jitter could reorder neighbouring records. */
static void follow_clock(struct recorder *recorder)
{
    int64_t offset_ns;
    if (!recorder->plan.features.monotonic_clock && pl_measure_clock_offset(&offset_ns) &&
        llabs(offset_ns - recorder->drain.clock_offset_ns) > CLOCK_DRIFT_NS)
        recorder->drain.clock_offset_ns = offset_ns;
}

static struct pl_error *start(struct recorder *recorder, struct pl_counter_list *counters)
{
    struct pl_link *link = recorder->link;
    const struct pl_settings *settings = recorder->settings;
    /* First, so that it inherits none of the limits and the priority that the agent raises. */
    if (settings->command.size)
        PL_TRY(pl_command_prepare(&recorder->command, settings,
                                  link->flags & PL_REQUEST_RELAY_OUTPUT));
    setpriority(PRIO_PROCESS, 0, AGENT_NICENESS);
    pl_link_send(link, PL_CHUNK_SETTINGS, settings);
    PL_TRY(pl_plan_init(&recorder->plan, settings, counters, link));
    PL_TRY(pl_sampler_init(&recorder->sampler, &recorder->plan, link));
    PL_TRY_ALLOC(recorder->polled = calloc(POLL_RINGS + 3 * (size_t)recorder->sampler.core_count,
                                           sizeof *recorder->polled));
    PL_TRY(pl_polling_create(&recorder->plan, &recorder->records, &recorder->polling));
    PL_TRY(pl_counting_create(&recorder->sampler, &recorder->records, &recorder->drain.counting));
    follow_clock(recorder);
    PL_TRY(attach(recorder));
    PL_TRY(pl_kernel_describe(&recorder->kernel));
    pl_plan_describe(&recorder->plan, link);
    if (settings->buffer_bytes)
        PL_TRY(pl_link_hold(link, (size_t)settings->buffer_bytes + ONE_SHOT_MARGIN));

    PL_TRY(pl_annotation_server_create(&recorder->drain, settings->scope == PL_SCOPE_SYSTEM,
                                       &recorder->annotations));
    /* Before and after the start, so that a stop that is under way counts from there. */
    PL_TRY(pl_stop_watch_look(&recorder->stop_watch));
    struct pl_started started = {pl_clock_monotonic_ns(), pl_clock_wall_ns(),
                                 recorder->plan.features.monotonic_clock};
    recorder->start_ns = started.time_ns;
    pl_polling_step(recorder->polling, true);
    pl_counting_read(recorder->drain.counting, true);
    pl_counting_commit(recorder->drain.counting);
    pl_sampler_enable(&recorder->sampler);
    PL_TRY(pl_stop_watch_look(&recorder->stop_watch));
    if (recorder->command.pid)
        PL_TRY(pl_command_release(&recorder->command, settings));
    pl_payload_put(PL_CHUNK_STARTED, &started, &link->outbox); /* even when the rest is held */
    return NULL;
}

static bool is_due(uint64_t *next_ns, uint64_t now_ns, uint64_t interval_ms)
{
    if (now_ns < *next_ns)
        return false;
    *next_ns = now_ns + interval_ms * PL_NS_PER_MS;
    return true;
}

static void forget_ended_processes(struct recorder *recorder)
{
    struct pl_ids *pids = &recorder->pids;
    if (!pids->count)
        return;
    while (pids->count && !pl_process_is_alive(*pl_vector_last(pids)))
        pids->count--;
    recorder->stop_requests += !pids->count;
}

static struct pl_error *do_chores(struct recorder *recorder, uint64_t now_ns)
{
    if (is_due(&recorder->next_look_ns, now_ns, LOOK_MS)) {
        forget_ended_processes(recorder);
        PL_TRY(pl_follow_hotplug(&recorder->drain));
    }
    if (now_ns >= recorder->stop_watch.next_ns)
        PL_TRY(pl_stop_watch_look(&recorder->stop_watch));
    if (is_due(&recorder->next_flush_ns, now_ns, FLUSH_MS)) {
        /* Telling a drop takes room too, so a host that takes nothing is told only later. */
        if (!pl_records_must_drop(&recorder->records, true))
            pl_drain_tell_drops(&recorder->drain);
        pl_records_flush(&recorder->records);
        PL_TRY(pl_kernel_scan_modules(&recorder->kernel));
    }
    if (is_due(&recorder->next_sweep_ns, now_ns, SWEEP_MS)) {
        follow_clock(recorder);
        PL_TRY(pl_live_processes_sweep(&recorder->processes, false));
    }
    pl_transfers_step(&recorder->transfers);
    return NULL;
}

static bool is_buffer_full(const struct recorder *recorder)
{
    return recorder->link->is_holding &&
           recorder->link->held.size >= recorder->settings->buffer_bytes;
}

static struct pl_error *sample(struct recorder *recorder)
{
    uint64_t duration_ns = recorder->settings->duration_ns;
    while (!recorder->stop_requests && !recorder->link->failure && !recorder->command.has_ended &&
           !is_buffer_full(recorder)) {
        uint64_t now_ns = pl_clock_monotonic_ns();
        uint64_t elapsed_ns = recorder->link->status.elapsed_ns = now_ns - recorder->start_ns;
        if (duration_ns && elapsed_ns >= duration_ns)
            break;
        pl_counting_read(recorder->drain.counting, false);
        PL_TRY(pl_drain_all(&recorder->drain));
        uint64_t counting_ns = pl_counting_commit(recorder->drain.counting);
        uint64_t polling_ns = pl_polling_step(recorder->polling, false);
        uint64_t wake_ns = PL_MIN(counting_ns, polling_ns);
        PL_TRY(pl_annotation_server_step(recorder->annotations, &wake_ns));
        recorder->tracking_rests = recorder->drain.tracking_order.count;
        recorder->records.ordered_until_ns = now_ns - PL_MIN(now_ns, ORDER_SLACK_MS * PL_NS_PER_MS);
        PL_TRY(do_chores(recorder, now_ns));

        wake_ns = PL_MIN(wake_ns, recorder->next_look_ns);
        wake_ns = PL_MIN(wake_ns, recorder->stop_watch.next_ns);
        if (duration_ns && duration_ns < wake_ns - recorder->start_ns)
            wake_ns = recorder->start_ns + duration_ns;
        now_ns = PL_MIN(pl_clock_monotonic_ns(), wake_ns);
        wait_for_work(recorder, true, (int)((wake_ns - now_ns + PL_NS_PER_MS - 1) / PL_NS_PER_MS));
    }
    return NULL;
}

static struct pl_error *drain_last(struct recorder *recorder)
{
    struct pl_sampler *sampler = &recorder->sampler;
    pl_counting_read(recorder->drain.counting, true);
    pl_polling_step(recorder->polling, true);
    PL_TRY(pl_drain_all(&recorder->drain));
    pl_counting_commit(recorder->drain.counting);
    for (uint32_t cpu = 0; cpu < sampler->core_count; cpu++) {
        if (sampler->cores[cpu].samples.was_full)
            pl_ring_provoke(&sampler->cores[cpu].samples, &recorder->plan.features);
    }
    PL_TRY(pl_drain_all(&recorder->drain));
    pl_drain_tell_drops(&recorder->drain);
    pl_records_flush(&recorder->records);
    return pl_kernel_scan_modules(&recorder->kernel);
}

static void explain_losses(const struct recorder *recorder)
{
    struct pl_link *link = recorder->link;
    if (recorder->drain.dropped)
        pl_link_warn(link, "lower --rate or --stack-bytes, or record into a --buffer",
                     "%" PRIu64 " records were dropped, because the host or the link was too slow",
                     recorder->drain.dropped);
    if (recorder->sampler.spe.dropped_bytes)
        pl_link_warn(link, "lengthen SPE's interval, or record into a --buffer",
                     "%" PRIu64
                     " bytes of SPE data were dropped, because the host or the link was too slow",
                     recorder->sampler.spe.dropped_bytes);
    if (is_buffer_full(recorder))
        pl_link_warn(link, "choose a larger --buffer, or stream",
                     "the capture ended because its one-shot buffer was full");
}

static struct pl_error *finish(struct recorder *recorder)
{
    struct pl_link *link = recorder->link;
    PL_TRY(pl_stop_watch_look(&recorder->stop_watch));
    pl_sampler_disable();
    link->status.is_finishing = true;
    PL_TRY(drain_last(recorder));
    link->status.elapsed_ns = pl_clock_monotonic_ns() - recorder->start_ns;
    PL_TRY(pl_annotation_server_finish(recorder->annotations));
    pl_annotation_server_destroy(PL_TAKE(recorder->annotations));
    pl_counting_explain(recorder->drain.counting);
    explain_losses(recorder);
    pl_link_release(link);
    pl_command_end(&recorder->command, link);
    pl_sampler_deinit(&recorder->sampler);
    PL_TRY(pl_live_processes_sweep(&recorder->processes, true));
    recorder->tracking_rests = false;
    while (!pl_transfers_are_done(&recorder->transfers) && !link->failure) {
        pl_transfers_step(&recorder->transfers);
        if (!pl_transfers_are_done(&recorder->transfers))
            wait_for_work(recorder, false, LOOK_MS);
    }
    if (pl_shortage_take())
        pl_link_warn(link, "close other programs there, and record again",
                     "the target ran short of memory, so the capture may lack files or readings");
    pl_link_send(link, PL_CHUNK_END, &link->status);
    return NULL;
}

struct pl_error *pl_record(struct pl_link *link, const struct pl_settings *settings,
                           struct pl_counter_list *counters)
{
    PL_TRY(pl_settings_check(settings));
    PL_CLEANUP(destroy_recorder) struct recorder *recorder = create_recorder(link, settings);
    PL_TRY_ALLOC(recorder);
    PL_TRY(start(recorder, counters));
    PL_TRY(sample(recorder));
    return finish(recorder);
}
