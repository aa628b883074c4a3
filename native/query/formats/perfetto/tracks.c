/* The tracks of a Perfetto trace: processes, threads, counters and annotations. */
#include <math.h>

#include "base/text.h"
#include "query/cells.h"
#include "query/formats/perfetto/trace.h"
#include "query/scan.h"
#include "query/timeline/series.h"
#include "source/recording.h"

/* clang-format off */
enum {
    TRACK_ID = 1, TRACK_NAME = 2, TRACK_PROCESS = 3, TRACK_THREAD = 4, TRACK_PARENT = 5,
    TRACK_COUNTER = 8,
    PROCESS_PID = 1, PROCESS_NAME = 6,
    THREAD_PID = 1, THREAD_TID = 2, THREAD_NAME = 5,
    COUNTER_UNIT = 6,
    EVENT_TYPE = 9, EVENT_TRACK = 11, EVENT_NAME = 23, EVENT_VALUE = 44,
};
/* clang-format on */

enum event_type {
    SLICE_BEGINS = 1,
    SLICE_ENDS = 2,
    INSTANT = 3,
    COUNTER_VALUE = 4,
};

/* A track's id is one of these, paired with a number. */
enum track_kind {
    PROCESS_TRACK = 1,
    THREAD_TRACK,
    COUNTER_TRACK,
    ANNOTATION_TRACK,
};

enum {
    COUNTER_STEP_NS = 10000000,
    MOST_COUNTER_STEPS = 10000,
    MOST_STEPS_OF_ALL_CORES = 64 * MOST_COUNTER_STEPS,
    MOST_LANES_TRIED = 256,
};

/* A row of annotations. Jobs that overlap need several. */
struct lane {
    double busy_until;
    uint32_t next; /* of the same row, or PL_NONE */
};

struct writer {
    struct pl_request *request;
    struct pl_sink *sink;
    struct pl_map described; /* by track */
    uint32_t counter_tracks;
    struct pl_map first_lanes; /* by the log's `track` */
    PL_VECTOR(struct lane) lanes;
};

static void writer_deinit(struct writer *writer)
{
    pl_map_deinit(&writer->described);
    pl_map_deinit(&writer->first_lanes);
    pl_vector_deinit(&writer->lanes);
}

/* A packet, and a message in it. */
struct nest {
    size_t outer;
    size_t inner;
};

static void end_nest(struct pl_buffer *output, struct nest nest)
{
    pl_proto_end(output, nest.inner);
    pl_proto_end(output, nest.outer);
}

static struct nest begin_track(struct pl_buffer *output, uint64_t track)
{
    struct nest nest = {.outer = pl_packet_begin(output)};
    nest.inner = pl_proto_begin(output, PL_PACKET_TRACK);
    pl_proto_number(output, TRACK_ID, track);
    return nest;
}

static struct nest begin_event(struct writer *writer, uint64_t track, enum event_type type,
                               double seconds)
{
    struct pl_buffer *output = &writer->sink->waiting;
    struct nest nest = {.outer = pl_packet_begin(output)};
    pl_proto_number(output, PL_PACKET_TIME,
                    writer->request->model->info.start_ns +
                        (uint64_t)llround(seconds * PL_NS_PER_SECOND));
    nest.inner = pl_proto_begin(output, PL_PACKET_TRACK_EVENT);
    pl_proto_number(output, EVENT_TYPE, type);
    pl_proto_number(output, EVENT_TRACK, track);
    return nest;
}

static struct pl_error *claim(struct writer *writer, uint64_t track, bool *is_new)
{
    *is_new = pl_map_get(&writer->described, track) == PL_NONE;
    PL_TRY_ALLOC(pl_map_put(&writer->described, track, 0));
    return NULL;
}

static struct pl_error *describe_thread(struct writer *writer,
                                        const struct pl_report_thread *thread)
{
    const struct pl_report_process *process =
        &writer->request->model->processes.items[thread->process];
    struct pl_buffer *output = &writer->sink->waiting;
    bool is_new;
    PL_TRY(claim(writer, pl_pair(PROCESS_TRACK, process->pid), &is_new));
    if (is_new) {
        struct nest track = begin_track(output, pl_pair(PROCESS_TRACK, process->pid));
        size_t fields = pl_proto_begin(output, TRACK_PROCESS);
        pl_proto_number(output, PROCESS_PID, process->pid);
        pl_proto_text(output, PROCESS_NAME, process->name);
        pl_proto_end(output, fields);
        end_nest(output, track);
    }
    PL_TRY(claim(writer, pl_pair(THREAD_TRACK, thread->tid), &is_new));
    if (is_new) {
        struct nest track = begin_track(output, pl_pair(THREAD_TRACK, thread->tid));
        size_t fields = pl_proto_begin(output, TRACK_THREAD);
        pl_proto_number(output, THREAD_PID, process->pid);
        pl_proto_number(output, THREAD_TID, thread->tid);
        pl_proto_text(output, THREAD_NAME, thread->name);
        pl_proto_end(output, fields);
        end_nest(output, track);
    }
    return pl_sink_drain(writer->sink);
}

/* The last first, so that a thread has the name that an exec gave it. */
static struct pl_error *describe_threads(struct writer *writer)
{
    const struct pl_model *model = writer->request->model;
    bool *has_thread;
    PL_TRY(pl_select_threads(writer->request, &writer->request->arena, &has_thread));
    for (size_t id = model->threads.count; id-- > 0;) {
        if ((!has_thread || has_thread[id]) && pl_thread_is_real(&model->threads.items[id]))
            PL_TRY(describe_thread(writer, &model->threads.items[id]));
    }
    return NULL;
}

static struct pl_error *describe_counter(struct writer *writer,
                                         const struct pl_report_counter *counter, int64_t cpu)
{
    struct pl_buffer *output = &writer->sink->waiting;
    struct pl_arena *arena = &writer->request->arena;
    const char *name = cpu == PL_NO_VALUE
                           ? counter->name
                           : pl_arena_format(arena, "%s (core %u)", counter->name, (unsigned)cpu);
    const char *unit = pl_arena_format(arena, "%s%s", counter->unit,
                                       counter->counter_class == PL_COUNTER_ABSOLUTE ? "" : "/s");
    PL_TRY_ALLOC(name && unit);
    struct nest track = begin_track(output, pl_pair(COUNTER_TRACK, ++writer->counter_tracks));
    pl_proto_text(output, TRACK_NAME, name);
    size_t fields = pl_proto_begin(output, TRACK_COUNTER);
    pl_proto_text(output, COUNTER_UNIT, unit);
    pl_proto_end(output, fields);
    end_nest(output, track);
    return NULL;
}

/* Narrows the selection to the cores on which the series has values. `*cores` is the caller's to
 * free. Sets `*has_values` if it has any. */
static struct pl_error *select_cores_with_values(const struct writer *writer, struct pl_query query,
                                                 struct pl_selection *selection, uint32_t **cores,
                                                 bool *has_values)
{
    PL_AUTO_TABLE struct pl_table *whole = NULL;
    query.bins = 1;
    PL_TRY(pl_request_view(writer->request, query, &whole));
    PL_TRY_ALLOC(*cores = calloc(pl_table_row_count(whole) + 1, sizeof **cores));
    uint32_t count = 0;
    for (uint32_t row = 0; row < pl_table_row_count(whole); row++) {
        int64_t cpu = pl_cell_integer(whole, row, "cpu");
        if (isnan(pl_cell_real(whole, row, "mean")))
            continue;
        *has_values = true;
        if (cpu != PL_NO_VALUE)
            (*cores)[count++] = (uint32_t)cpu;
    }
    if (count) {
        selection->cpus = *cores;
        selection->cpu_count = count;
    }
    return NULL;
}

/* As the timeline charts it: a level for each core, or the rate of the selected threads. Leaves
 * `*bins` null if there is nothing to chart. */
static struct pl_error *chart_counter(const struct writer *writer,
                                      const struct pl_report_counter *counter,
                                      struct pl_table **bins)
{
    struct pl_selection selection = pl_request_selection(writer->request);
    uint64_t to_ns = selection.to_ns ? selection.to_ns : pl_duration_ns(writer->request->model);
    uint64_t steps = (to_ns - PL_MIN(selection.from_ns, to_ns)) / COUNTER_STEP_NS + 1;
    struct pl_query query = {
        .view = PL_VIEW_TIMELINE,
        .selection = &selection,
        .series = &counter->name,
        .series_count = 1,
    };
    PL_AUTO_FREE uint32_t *cores = NULL;
    if (counter->counter_class == PL_COUNTER_ABSOLUTE) {
        bool has_values = false;
        query.flags = PL_QUERY_BY_CORE;
        PL_TRY(select_cores_with_values(writer, query, &selection, &cores, &has_values));
        if (!has_values)
            return NULL;
        steps = PL_MIN(steps, MOST_STEPS_OF_ALL_CORES / PL_MAX(selection.cpu_count, 1U) + 1);
    }
    query.bins = (uint32_t)PL_MIN(steps, MOST_COUNTER_STEPS);
    return pl_request_view(writer->request, query, bins);
}

static struct pl_error *put_counter(struct writer *writer, const struct pl_report_counter *counter)
{
    PL_AUTO_TABLE struct pl_table *bins = NULL;
    PL_TRY(chart_counter(writer, counter, &bins));
    int64_t described_cpu = INT64_MIN;
    double last = NAN;
    for (uint32_t row = 0; bins && row < pl_table_row_count(bins); row++) {
        int64_t cpu = pl_cell_integer(bins, row, "cpu");
        double value = pl_cell_real(bins, row, "mean");
        if (isnan(value) || (cpu == described_cpu && value == last))
            continue;
        if (cpu != described_cpu)
            PL_TRY(describe_counter(writer, counter, cpu));
        described_cpu = cpu;
        last = value;
        struct nest event = begin_event(writer, pl_pair(COUNTER_TRACK, writer->counter_tracks),
                                        COUNTER_VALUE, pl_cell_real(bins, row, "time"));
        pl_proto_real(&writer->sink->waiting, EVENT_VALUE, value);
        end_nest(&writer->sink->waiting, event);
        PL_TRY(pl_sink_drain(writer->sink));
    }
    return NULL;
}

static struct pl_error *add_lane(struct writer *writer, const struct pl_table *log, uint32_t row)
{
    const char *group = pl_cell_text(log, row, "group");
    const char *channel = pl_cell_text(log, row, "channel");
    const char *name =
        pl_arena_format(&writer->request->arena, "%s%s%s", group, *group && *channel ? ": " : "",
                        *group || *channel ? channel : "Annotations");
    PL_TRY_ALLOC(name && pl_vector_push(&writer->lanes, (struct lane){.next = PL_NONE}));
    uint64_t parent = pl_pair(THREAD_TRACK, (uint32_t)pl_cell_integer(log, row, "tid"));
    if (pl_equals(pl_cell_text(log, row, "kind"), "job") ||
        pl_map_get(&writer->described, parent) == PL_NONE)
        parent = pl_pair(PROCESS_TRACK, (uint32_t)pl_cell_integer(log, row, "pid"));
    struct pl_buffer *output = &writer->sink->waiting;
    struct nest track =
        begin_track(output, pl_pair(ANNOTATION_TRACK, (uint32_t)writer->lanes.count - 1));
    pl_proto_text(output, TRACK_NAME, name);
    if (pl_map_get(&writer->described, parent) != PL_NONE)
        pl_proto_number(output, TRACK_PARENT, parent);
    end_nest(output, track);
    return NULL;
}

/* Slices of one track must nest. Spans do, but jobs need not. */
static struct pl_error *choose_lane(struct writer *writer, const struct pl_table *log, uint32_t row,
                                    uint32_t *lane)
{
    uint32_t fresh = (uint32_t)writer->lanes.count;
    struct pl_map_slot *first =
        pl_map_insert(&writer->first_lanes, (uint64_t)pl_cell_integer(log, row, "track"), fresh);
    PL_TRY_ALLOC(first);
    *lane = first->value;
    bool is_job = pl_equals(pl_cell_text(log, row, "kind"), "job");
    for (unsigned tried = 1; is_job && *lane != fresh &&
                             writer->lanes.items[*lane].busy_until > pl_cell_real(log, row, "time");
         tried++) {
        uint32_t *next = &writer->lanes.items[*lane].next;
        if (*next == PL_NONE)
            *next = fresh;
        *lane = tried < MOST_LANES_TRIED ? *next : fresh;
    }
    return *lane == fresh ? add_lane(writer, log, row) : NULL;
}

static struct pl_error *put_annotations(struct writer *writer)
{
    PL_AUTO_TABLE struct pl_table *log = NULL;
    PL_TRY(pl_request_view(writer->request, (struct pl_query){.view = PL_VIEW_LOG}, &log));
    struct pl_buffer *output = &writer->sink->waiting;
    for (uint32_t row = 0; row < pl_table_row_count(log); row++) {
        PL_TRY(pl_request_poll(writer->request, row));
        uint32_t lane;
        PL_TRY(choose_lane(writer, log, row, &lane));
        uint64_t track = pl_pair(ANNOTATION_TRACK, lane);
        double time = pl_cell_real(log, row, "time");
        double end = time + pl_cell_real(log, row, "duration");
        struct nest event = begin_event(writer, track, isnan(end) ? INSTANT : SLICE_BEGINS, time);
        pl_proto_text(output, EVENT_NAME, pl_cell_text(log, row, "text"));
        end_nest(output, event);
        if (!isnan(end)) {
            end_nest(output, begin_event(writer, track, SLICE_ENDS, end));
            writer->lanes.items[lane].busy_until = end;
        }
        PL_TRY(pl_sink_drain(writer->sink));
    }
    return NULL;
}

struct pl_error *pl_write_perfetto_tracks(struct pl_request *request, struct pl_sink *sink)
{
    PL_CLEANUP(writer_deinit) struct writer writer = {.request = request, .sink = sink};
    PL_TRY(describe_threads(&writer));
    for (size_t index = 0; index < request->model->counters.count; index++)
        PL_TRY(put_counter(&writer, &request->model->counters.items[index]));
    return put_annotations(&writer);
}
