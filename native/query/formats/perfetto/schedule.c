/* The context switches and wake-ups of a Perfetto trace, as the kernel's tracer would give them.
 * Whatever is not selected, or was not recorded, passes for the idle task. */
#include "query/formats/perfetto/trace.h"
#include "query/scan.h"
#include "query/timeline/series.h"
#include "wire/event.h"

/* clang-format off */
enum {
    BUNDLE_CPU = 1, BUNDLE_EVENT = 2,
    EVENT_TIME = 1, EVENT_TID = 2, EVENT_SWITCH = 4, EVENT_WAKING = 20,
    SWITCH_PREVIOUS_NAME = 1, SWITCH_PREVIOUS_STATE = 4, SWITCH_NEXT_NAME = 5,
    WAKING_NAME = 1,
    /* After each name come the thread's number and its priority. */
    TID_AFTER_NAME = 1, PRIORITY_AFTER_NAME = 2,
};
/* clang-format on */

enum task_state {
    RUNNABLE = 0,
    SLEEPING = 1,
    DEAD = 0x10,
};

enum {
    USUAL_PRIORITY = 120
};

struct core {
    uint32_t thread; /* PL_NONE while it is idle */
    uint64_t since_ns;
};

struct writer {
    const struct pl_model *model;
    struct pl_sink *sink;
    uint64_t from_ns;
    bool has_started; /* the scan has reached `from_ns` */
    struct core *cores;
    bool *is_seen; /* for each thread */
};

static uint32_t tid_of(const struct writer *writer, uint32_t thread)
{
    return thread < writer->model->threads.count ? writer->model->threads.items[thread].tid : 0;
}

static void put_task(struct writer *writer, unsigned name_field, uint32_t thread)
{
    struct pl_buffer *output = &writer->sink->waiting;
    pl_proto_text(output, name_field,
                  thread == PL_NONE ? "swapper" : writer->model->threads.items[thread].name);
    pl_proto_number(output, name_field + TID_AFTER_NAME, tid_of(writer, thread));
    pl_proto_number(output, name_field + PRIORITY_AFTER_NAME, USUAL_PRIORITY);
}

struct event {
    uint64_t time_ns;
    uint32_t cpu;
    uint32_t actor;
    uint32_t other; /* the next thread, or the woken one */
    enum task_state state;
};

static void put_event(struct writer *writer, unsigned kind, struct event event)
{
    struct pl_buffer *output = &writer->sink->waiting;
    size_t packet = pl_packet_begin(output);
    size_t bundle = pl_proto_begin(output, PL_PACKET_FTRACE_EVENTS);
    pl_proto_number(output, BUNDLE_CPU, event.cpu);
    size_t common = pl_proto_begin(output, BUNDLE_EVENT);
    pl_proto_number(output, EVENT_TIME, event.time_ns);
    pl_proto_number(output, EVENT_TID, tid_of(writer, event.actor));
    size_t fields = pl_proto_begin(output, kind);
    if (kind == EVENT_SWITCH) {
        put_task(writer, SWITCH_PREVIOUS_NAME, event.actor);
        pl_proto_number(output, SWITCH_PREVIOUS_STATE, event.state);
    }
    put_task(writer, kind == EVENT_SWITCH ? SWITCH_NEXT_NAME : WAKING_NAME, event.other);
    pl_proto_end(output, fields);
    pl_proto_end(output, common);
    pl_proto_end(output, bundle);
    pl_proto_end(output, packet);
}

static void switch_to(struct writer *writer, uint32_t cpu, uint64_t time_ns, uint32_t next,
                      enum task_state state)
{
    struct core *core = &writer->cores[cpu];
    if (writer->has_started)
        put_event(writer, EVENT_SWITCH, (struct event){time_ns, cpu, core->thread, next, state});
    *core = (struct core){next, time_ns};
}

static void start(struct writer *writer)
{
    writer->has_started = true;
    for (uint32_t cpu = 0; cpu < pl_core_count(writer->model); cpu++) {
        uint32_t thread = writer->cores[cpu].thread;
        writer->cores[cpu] = (struct core){PL_NONE, writer->from_ns};
        if (thread != PL_NONE)
            switch_to(writer, cpu, writer->from_ns, thread, RUNNABLE);
    }
}

static struct pl_error *put_switches(void *context, const struct pl_batch *batch)
{
    struct writer *writer = context;
    for (size_t row = 0; row < batch->count; row++) {
        uint64_t time_ns = batch->columns[PL_STREAM_TIME][row];
        uint32_t thread = (uint32_t)batch->columns[PL_STREAM_THREAD][row];
        uint32_t cpu = (uint32_t)batch->columns[PL_STREAM_CPU][row];
        uint64_t kind = batch->columns[PL_STREAM_VALUE][row];
        if (cpu >= pl_core_count(writer->model) ||
            !pl_thread_is_real(&writer->model->threads.items[thread]))
            continue;
        if (!writer->has_started && time_ns >= writer->from_ns)
            start(writer);
        const struct core *core = &writer->cores[cpu];
        if (kind == PL_SWITCH_IN && core->thread != thread)
            switch_to(writer, cpu, time_ns, thread, RUNNABLE);
        /* A thread whose first switch takes it off a core was there when the recording began. */
        else if (!writer->is_seen[thread] && core->thread == PL_NONE)
            switch_to(writer, cpu, core->since_ns, thread, RUNNABLE);
        if (kind != PL_SWITCH_IN && core->thread == thread)
            switch_to(writer, cpu, time_ns, PL_NONE,
                      kind == PL_SWITCH_OUT_PREEMPTED ? RUNNABLE
                      : kind == PL_SWITCH_EXIT        ? DEAD
                                                      : SLEEPING);
        writer->is_seen[thread] = true;
        PL_TRY(pl_sink_drain(writer->sink));
    }
    return NULL;
}

static struct pl_error *put_wakeups(void *context, const struct pl_batch *batch)
{
    struct writer *writer = context;
    for (size_t row = 0; row < batch->count; row++) {
        struct event event = {batch->columns[PL_STREAM_TIME][row],
                              (uint32_t)batch->columns[PL_STREAM_CPU][row],
                              (uint32_t)batch->columns[PL_STREAM_VALUE][row],
                              .other = (uint32_t)batch->columns[PL_STREAM_THREAD][row]};
        if (event.cpu < pl_core_count(writer->model) && event.other != PL_NONE)
            put_event(writer, EVENT_WAKING, event);
        PL_TRY(pl_sink_drain(writer->sink));
    }
    return NULL;
}

struct pl_error *pl_write_perfetto_schedule(struct pl_request *request, struct pl_sink *sink)
{
    const unsigned columns = PL_COLUMN_BIT(PL_STREAM_TIME) | PL_COLUMN_BIT(PL_STREAM_THREAD) |
                             PL_COLUMN_BIT(PL_STREAM_CPU) | PL_COLUMN_BIT(PL_STREAM_VALUE);
    const struct pl_model *model = request->model;
    uint64_t duration_ns = pl_duration_ns(model);
    if (request->selection.from_ns >= duration_ns)
        return NULL;
    struct writer writer = {model, sink,
                            .from_ns = model->info.start_ns + request->selection.from_ns};
    PL_TRY_ARRAY(&request->arena, writer.cores, pl_core_count(model));
    PL_TRY_ARRAY(&request->arena, writer.is_seen, model->threads.count);
    for (uint32_t cpu = 0; cpu < pl_core_count(model); cpu++)
        writer.cores[cpu].thread = PL_NONE;
    /* Earlier switches tell who runs as the selected time begins. */
    struct pl_request from_start = *request;
    from_start.selection.from_ns = 0;
    from_start.ranges = NULL;
    PL_TRY(pl_scan(&from_start, PL_STREAM_SWITCHES, 0, columns, put_switches, &writer));
    if (!writer.has_started)
        start(&writer);
    uint64_t to_ns =
        request->selection.to_ns ? PL_MIN(request->selection.to_ns, duration_ns) : duration_ns;
    for (uint32_t cpu = 0; cpu < pl_core_count(model); cpu++) {
        if (writer.cores[cpu].thread != PL_NONE)
            switch_to(&writer, cpu, model->info.start_ns + to_ns, PL_NONE, RUNNABLE);
    }
    return pl_scan(request, PL_STREAM_WAKEUPS, 0, columns, put_wakeups, &writer);
}
