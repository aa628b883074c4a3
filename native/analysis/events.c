/* The pass over a recording's events: order, track, unwind, store. */
#include <inttypes.h>

#include "analysis/analysis.h"
#include "analysis/annotations/annotations.h"
#include "analysis/lookahead.h"
#include "analysis/off_cpu.h"
#include "analysis/operations.h"
#include "analysis/order.h"
#include "analysis/sample_queue.h"
#include "analysis/stops.h"
#include "analysis/tracker.h"
#include "analysis/wakeups.h"
#include "unwind/libunwind_backend.h"

struct pass {
    struct pl_analysis *analysis;
    struct pl_order order;
    struct pl_tracker tracker;
    struct pl_lookahead ahead;
    struct pl_stacks stacks;
    struct pl_sample_queue samples;
    struct pl_off_cpu off_cpu;
    struct pl_wakeups wakeups;
    struct pl_stops stops;
    struct pl_annotations annotations;
    struct pl_operations *operations; /* null without SPE */
    struct pl_unwind_context unwinder;
    struct pl_unwound unwound;
    PL_VECTOR(uint64_t) closing_losses; /* by data source: the recorder's own sums */
    struct pl_map throttles_by_core;
    PL_VECTOR(uint64_t) throttle_starts; /* 0 while not throttled */
    bool has_time;
    bool has_switches;
    uint64_t now_ns;
    uint64_t damaged;
    uint64_t lost_with_mappings;
};

static void pass_destroy(struct pass **owner)
{
    struct pass *pass = *owner;
    if (!pass)
        return;
    pl_order_deinit(&pass->order);
    pl_tracker_deinit(&pass->tracker);
    pl_sample_queue_deinit(&pass->samples);
    pl_stacks_deinit(&pass->stacks);
    pl_off_cpu_deinit(&pass->off_cpu);
    pl_wakeups_deinit(&pass->wakeups);
    pl_stops_deinit(&pass->stops);
    pl_annotations_deinit(&pass->annotations);
    pl_operations_destroy(pass->operations);
    pl_libunwind_destroy(pass->unwinder.libunwind);
    pl_vector_deinit(&pass->closing_losses);
    pl_vector_deinit(&pass->throttle_starts);
    pl_map_deinit(&pass->throttles_by_core);
    free(pass);
}

/* Starts a row. An event that came too late to be put in order takes the time of the one before. */
static void begin_row(struct pass *pass, const struct pl_event *event,
                      uint64_t row[PL_STREAM_COLUMN_COUNT])
{
    struct pl_report_info *info = &pass->analysis->model.info;
    if (!pass->has_time) {
        uint64_t stated_ns = pass->analysis->source->recording.start_ns;
        pass->now_ns = info->start_ns =
            stated_ns ? stated_ns : PL_MAX(event->time_ns, pass->now_ns);
        pass->has_time = true;
    }
    pass->now_ns = PL_MAX(pass->now_ns, event->time_ns);
    memset(row, 0, PL_STREAM_COLUMN_COUNT * sizeof *row);
    row[PL_STREAM_TIME] = pass->now_ns;
    row[PL_STREAM_THREAD] = PL_NONE;
    row[PL_STREAM_CPU] = event->cpu < PL_MAX_CPUS ? event->cpu : PL_NONE;
    if (event->cpu < PL_MAX_CPUS)
        info->cpu_count = PL_MAX(info->cpu_count, event->cpu + 1);
}

static struct pl_error *prepare_space(struct pass *pass, struct pl_address_space *space,
                                      uint64_t time_ns)
{
    if (PL_UNLIKELY(!pass->tracker.kernel.fallback))
        PL_TRY(pl_images_special(&pass->analysis->images, PL_IMAGE_KERNEL,
                                 &pass->tracker.kernel.fallback));
    if (!space->jit)
        return NULL;
    PL_TRY(pl_image_open(space->jit));
    space->jit->jit.has_times &= pass->analysis->source->recording.has_monotonic_clock;
    return pl_address_space_load_jit(space, time_ns);
}

static struct pl_error *take_sample(struct pass *pass, const struct pl_event *event)
{
    struct pl_analysis *analysis = pass->analysis;
    if (event->source >= analysis->model.sources.count) {
        pass->damaged++;
        return NULL;
    }
    struct pl_thread *thread;

    uint64_t row[PL_STREAM_COLUMN_COUNT];
    begin_row(pass, event, row);
    PL_TRY(pl_tracker_thread(&pass->tracker, event, &thread));
    PL_TRY(pl_stops_take_activity(&pass->stops, event, pass->now_ns));
    PL_TRY(prepare_space(pass, &thread->process->space, event->time_ns));
    PL_TRY(pl_unwind(&pass->unwinder, &thread->process->space, &event->sample, &pass->unwound));

    struct pl_report_source *source = &analysis->model.sources.items[event->source];
    source->samples++;
    source->skipped_caller += pass->unwound.skips_caller;
    row[PL_STREAM_THREAD] = thread->id;
    row[PL_STREAM_VALUE] = event->sample.weight;

    row[PL_STREAM_STACK_POINTER] = pass->unwound.stack_pointer;
    const struct pl_recording *recording = &analysis->source->recording;
    bool is_wakeup = recording->woken_tid_offset && event->source == recording->wakeup_source;
    if (!is_wakeup && source->kind != PL_DATA_SOURCE_OFF_CPU)
        return pl_sample_queue_add(&pass->samples, event->source, &pass->unwound, row);
    PL_TRY(pl_sample_queue_bypass(&pass->samples, &pass->unwound, row));
    if (is_wakeup)
        PL_TRY(pl_wakeups_add(&pass->wakeups, event, recording->woken_tid_offset, row));
    if (source->kind == PL_DATA_SOURCE_OFF_CPU)
        return pl_off_cpu_begin(&pass->off_cpu, event->source, row);
    return pl_writer_add_row(analysis->writer, PL_STREAM_SAMPLES, event->source, row);
}

static struct pl_error *add_switch(struct pass *pass, const struct pl_event *event,
                                   enum pl_switch_kind kind)
{
    struct pl_thread *thread;
    uint64_t row[PL_STREAM_COLUMN_COUNT];
    begin_row(pass, event, row);
    PL_TRY(pl_tracker_thread(&pass->tracker, event, &thread));
    row[PL_STREAM_THREAD] = thread->id;
    row[PL_STREAM_VALUE] = kind;
    pass->has_switches = true;
    PL_TRY(pl_stops_take_activity(&pass->stops, event, pass->now_ns));
    /* In a system-wide capture a thread's last switch comes after its exit, and is no wait. */
    if (kind == PL_SWITCH_IN || kind == PL_SWITCH_EXIT || thread->has_exited)
        PL_TRY(pl_off_cpu_end(&pass->off_cpu, thread->id, pass->now_ns));
    return pl_writer_add_row(pass->analysis->writer, PL_STREAM_SWITCHES, 0, row);
}

/* The kernel sends no switch when a traced thread ends, nor when exec replaces it. */
static struct pl_error *take_history(struct pass *pass, const struct pl_event *event)
{
    bool is_exec = event->kind == PL_EVENT_THREAD_NAME && event->thread_name.is_exec;
    bool ends_thread = pass->has_switches && (is_exec || event->kind == PL_EVENT_EXIT) &&
                       pl_tracker_has_entered(&pass->tracker, event->tid);
    if (ends_thread)
        PL_TRY(add_switch(pass, event, PL_SWITCH_EXIT));
    if (is_exec || event->kind == PL_EVENT_EXIT)
        PL_TRY(pl_annotations_end_thread(&pass->annotations, event->tid, event->time_ns));
    PL_TRY(pl_tracker_apply(&pass->tracker, event));
    return ends_thread && is_exec ? add_switch(pass, event, PL_SWITCH_IN) : NULL;
}

static struct pl_error *take_counter(struct pass *pass, const struct pl_event *event)
{
    if (event->counter.counter >= pass->analysis->model.counters.count) {
        pass->damaged++;
        return NULL;
    }
    uint64_t row[PL_STREAM_COLUMN_COUNT];
    begin_row(pass, event, row);
    row[PL_STREAM_VALUE] = (uint64_t)event->counter.value;
    if (event->tid != PL_NONE) {
        struct pl_thread *thread;
        PL_TRY(pl_tracker_thread(&pass->tracker, event, &thread));
        row[PL_STREAM_THREAD] = thread->id;
    }
    return pl_writer_add_row(pass->analysis->writer, PL_STREAM_COUNTER, event->counter.counter,
                             row);
}

static struct pl_error *take_loss(struct pass *pass, const struct pl_event *event)
{
    struct pl_model *model = &pass->analysis->model;
    uint32_t source = event->source < model->sources.count ? event->source : 0;
    if (!event->loss.only_samples)
        pass->lost_with_mappings += event->loss.count;
    if (source >= model->sources.count)
        return NULL;
    if (event->loss.is_total) {
        PL_TRY_ALLOC(pl_vector_resize(&pass->closing_losses, model->sources.count));
        pass->closing_losses.items[source] += event->loss.count;
        return NULL;
    }
    model->sources.items[source].lost += event->loss.count;
    uint64_t row[PL_STREAM_COLUMN_COUNT];
    begin_row(pass, event, row);
    row[PL_STREAM_VALUE] = event->loss.count;
    return pl_writer_add_row(pass->analysis->writer, PL_STREAM_LOSSES, source, row);
}

static struct pl_error *take_throttle(struct pass *pass, const struct pl_event *event)
{
    if (event->source >= pass->analysis->model.sources.count)
        return NULL;
    struct pl_report_source *source = &pass->analysis->model.sources.items[event->source];
    uint64_t key = pl_pair(event->source, event->cpu == PL_NONE ? event->tid : event->cpu);
    const struct pl_map_slot *slot =
        pl_map_insert(&pass->throttles_by_core, key, (uint32_t)pass->throttle_starts.count);
    PL_TRY_ALLOC(slot && pl_vector_resize(&pass->throttle_starts, pass->throttles_by_core.count));
    uint64_t *start_ns = &pass->throttle_starts.items[slot->value];
    if (!event->throttle_begins && *start_ns && event->time_ns > *start_ns) {
        uint64_t row[PL_STREAM_COLUMN_COUNT];
        begin_row(pass, event, row);
        row[PL_STREAM_VALUE] = event->time_ns - *start_ns;
        source->throttled_ns += row[PL_STREAM_VALUE];
        PL_TRY(pl_writer_add_row(pass->analysis->writer, PL_STREAM_THROTTLES, event->source, row));
    }
    source->throttles += event->throttle_begins;
    *start_ns = event->throttle_begins ? event->time_ns : 0;
    return NULL;
}

static struct pl_error *take_hold(struct pass *pass, const struct pl_event *event)
{
    uint64_t row[PL_STREAM_COLUMN_COUNT];
    bool has_begun;
    begin_row(pass, event, row);
    PL_TRY(pl_stops_take_sighting(&pass->stops, event, pass->now_ns, &has_begun));
    return has_begun ? pl_off_cpu_drop(&pass->off_cpu, &pass->analysis->model, event->pid) : NULL;
}

static struct pl_error *take_annotation(struct pass *pass, const struct pl_event *event)
{
    uint64_t row[PL_STREAM_COLUMN_COUNT];
    enum pl_annotation_timing timing =
        pl_annotations_judge(&pass->annotations, event, pass->has_time ? pass->now_ns : 0);
    if (timing == PL_TIMING_INSIDE)
        begin_row(pass, event, row);
    return timing == PL_TIMING_OUTSIDE ? NULL : pl_annotations_take(&pass->annotations, event);
}

static struct pl_error *take_event(struct pass *pass, const struct pl_event *event)
{
    if (PL_UNLIKELY(pass->operations))
        PL_TRY(pl_operations_precede(pass->operations, event));
    switch (event->kind) {
    case PL_EVENT_SAMPLE:
        return take_sample(pass, event);
    case PL_EVENT_SWITCH:
        return add_switch(pass, event, event->switch_kind);
    case PL_EVENT_COUNTER:
        return take_counter(pass, event);
    case PL_EVENT_LOSS:
        return take_loss(pass, event);
    case PL_EVENT_THROTTLE:
        return take_throttle(pass, event);
    case PL_EVENT_HOLD:
        return take_hold(pass, event);
    case PL_EVENT_ANNOTATION:
        return take_annotation(pass, event);
    case PL_EVENT_DAMAGED:
        pass->damaged++;
        return NULL;
    default:
        return take_history(pass, event);
    }
}

static struct pl_error *take_events(struct pass *pass, const struct pl_raw_event *raw, size_t count)
{
    for (size_t done = 0; done < count;) {
        size_t decoded = pl_lookahead_decode(&pass->ahead, raw + done, count - done);
        for (size_t i = 0; i < decoded; i++)
            PL_TRY(take_event(pass, &pass->ahead.events[i]));
        done += decoded;
    }
    return NULL;
}

/* Commits a capture that is still being recorded, as far as it has come. */
static struct pl_error *keep_pace(struct pass *pass)
{
    struct pl_analysis *analysis = pass->analysis;
    uint64_t time_ns = pass->has_time ? pass->now_ns : 0;
    if (time_ns && pass->order.is_waiting)
        time_ns = PL_MAX(time_ns, pass->order.promised_ns);
    if (!pl_live_is_due(analysis, time_ns, pass->order.is_waiting))
        return NULL;
    if (pass->operations)
        PL_TRY(pl_operations_flush(pass->operations, time_ns));
    PL_TRY(pl_sample_queue_flush(&pass->samples));
    analysis->model.info.end_ns = time_ns;
    PL_TRY(pl_annotations_flush(&pass->annotations));
    PL_TRY(pl_tracker_name_all(&pass->tracker));
    PL_TRY(pl_analysis_describe_recording(analysis));
    return pl_live_commit(analysis);
}

static struct pl_error *conclude(struct pass *pass)
{
    struct pl_analysis *analysis = pass->analysis;
    struct pl_model *model = &analysis->model;
    if (pass->operations)
        PL_TRY(pl_operations_finish(pass->operations));
    PL_TRY(pl_sample_queue_flush(&pass->samples));
    if (!pass->has_time)
        pass->now_ns = model->info.start_ns = analysis->source->recording.start_ns;
    model->info.end_ns = PL_MAX(pass->now_ns, analysis->source->recording.end_ns);
    PL_TRY(pl_annotations_finish(&pass->annotations));
    PL_TRY(pl_off_cpu_finish(&pass->off_cpu, model->info.end_ns));
    pl_stops_finish(&pass->stops, model->info.end_ns);
    PL_TRY(pl_tracker_name_all(&pass->tracker));
    for (size_t i = 0; i < pass->closing_losses.count; i++)
        model->sources.items[i].lost =
            PL_MAX(model->sources.items[i].lost, pass->closing_losses.items[i]);
    if (pass->lost_with_mappings)
        PL_TRY(pl_analysis_warn(
            analysis, "lost-mappings", "record at a lower rate, or with a larger buffer",
            "names may be wrong: %" PRIu64 " records were lost, and some may have been mappings",
            pass->lost_with_mappings));
    if (pass->damaged)
        PL_TRY(pl_analysis_warn(
            analysis, "damaged", "copy the recording again from where it was made",
            "%" PRIu64 " records make no sense, and were left out", pass->damaged));
    PL_TRY(pl_analysis_describe_recording(analysis));
    return pl_analysis_warn_of_recording(analysis);
}

static struct pl_error *check_unwinder(struct pass *pass)
{
    enum pl_arch arch = pass->analysis->source->recording.arch;
    if (pass->analysis->options.unwinder != PL_UNWINDER_LIBUNWIND || pass->unwinder.libunwind)
        return NULL;
    if (arch && arch != pl_arch_host())
        return pl_error_advise(
            pl_error_create(PL_ERROR_UNSUPPORTED,
                            "libunwind here unwinds only %s, and the recording is of %s",
                            pl_arch_name(pl_arch_host()), pl_arch_name(arch)),
            "leave out --unwinder; the built-in one unwinds every architecture");
    return pl_libunwind_create(&pass->analysis->frames, &pass->unwinder.libunwind);
}

struct pl_error *pl_analysis_read_events(struct pl_analysis *analysis)
{
    struct pl_source *source = analysis->source;
    PL_CLEANUP(pass_destroy) struct pass *pass = calloc(1, sizeof *pass);
    PL_TRY_ALLOC(pass);
    pass->analysis = pass->annotations.analysis = analysis;
    pass->annotations.tracker = &pass->tracker;
    pass->order.source = source;
    pass->ahead = (struct pl_lookahead){
        .source = source, .tracker = &pass->tracker, .frames = &analysis->frames};
    pass->stacks.pool = analysis->pool;
    pass->samples = (struct pl_sample_queue){.analysis = analysis, .stacks = &pass->stacks};
    pass->tracker.images = &analysis->images;
    pass->tracker.model = pass->stacks.model = pass->stops.model = &analysis->model;
    pass->off_cpu.writer = pass->wakeups.writer = analysis->writer;
    pass->wakeups.tracker = &pass->tracker;
    pass->unwinder =
        (struct pl_unwind_context){.frames = &analysis->frames, .kernel = &pass->tracker.kernel};
    for (size_t count = 1; count || pass->order.is_waiting;) {
        const struct pl_raw_event *raw;
        PL_TRY(pl_order_next(&pass->order, &raw, &count));
        PL_TRY(pl_analysis_describe_streams(analysis));
        PL_TRY(check_unwinder(pass));
        if (source->spe && !pass->operations)
            PL_TRY(pl_operations_create((struct pl_operation_site){analysis, &pass->tracker,
                                                                   &pass->stacks, &pass->has_time,
                                                                   &pass->now_ns},
                                        &pass->operations));
        PL_TRY(take_events(pass, raw, count));

        pl_analysis_progress(analysis, "Unwinding", "", source->bytes_read, source->bytes_total);
        if (analysis->live)
            PL_TRY(keep_pace(pass));
        if (analysis->live && analysis->live->must_restart)
            return NULL;
    }
    return conclude(pass);
}
