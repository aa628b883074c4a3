/* Fills the columns of a segment directly. Memory follows the distinct instructions. */
#include "analysis/operations.h"

#include <inttypes.h>

#include "analysis/variables.h"
#include "source/spe/trace.h"

enum {
    TAKEN_AT_ONCE = 8192,
    SEGMENT_ROWS = 4096,
    REMEMBERED_THREADS = 64,
    REMEMBERED_ADDRESSES = 1 << 16,
    INSTRUCTION_SIZE = 4,
    PREFETCH_DISTANCE = 8,
};

struct running {
    bool is_known;
    uint32_t pid;
    uint32_t tid;
};

/* Holds until anything is mapped. */
struct remembered_address {
    uint64_t runtime_addr;
    uint32_t owner; /* its process's id, plus the `first_owner` of that time */
    uint32_t stack;
};

/* Holds until the next event that is no operation. */
struct remembered_thread {
    uint64_t key;
    uint64_t epoch;
    struct pl_thread *thread;
    uint32_t owner; /* 0 if its code may change without a mapping */
};

struct taken {
    struct pl_spe_trace *trace;
    uint64_t until_ns;
    uint64_t done_bytes;
    uint64_t total_bytes;
    size_t count;
    struct pl_traced_operation items[TAKEN_AT_ONCE];
};

struct pl_operations {
    struct pl_operation_site site;
    struct pl_spe_trace *trace;
    struct taken taken[2]; /* one is stored while the other is decoded */
    struct taken *current;
    size_t next;
    struct pl_job_group decoding;
    bool is_decoding;
    struct pl_variable_finder variables;
    struct remembered_address addresses[REMEMBERED_ADDRESSES];
    uint32_t first_owner;
    struct running running[PL_MAX_CPUS + 1]; /* the last is for an unknown core */
    struct remembered_thread remembered[REMEMBERED_THREADS];
    uint64_t epoch;
    uint64_t without_thread;
    uint64_t late;
    size_t rows;
    /* The spare row keeps the columns from sharing their sets of the cache. */
    uint64_t columns[PL_SEGMENT_COLUMN_COUNT][SEGMENT_ROWS + 8];
};

struct pl_error *pl_operations_create(struct pl_operation_site site,
                                      struct pl_operations **operations)
{
    struct pl_operations *created = calloc(1, sizeof *created);
    PL_TRY_ALLOC(created);
    created->site = site;
    created->trace = site.analysis->source->spe;
    created->epoch = created->first_owner = 1;
    created->current = created->taken;
    created->taken[0].trace = created->taken[1].trace = created->trace;
    for (size_t row = 0; row < SEGMENT_ROWS; row++)
        created->columns[PL_STREAM_VALUE][row] = pl_spe_trace_interval(created->trace);
    *operations = created;
    return NULL;
}

void pl_operations_destroy(struct pl_operations *operations)
{
    if (!operations)
        return;
    pl_error_destroy(pl_pool_wait(operations->site.analysis->pool, &operations->decoding));
    pl_variable_finder_deinit(&operations->variables);
    free(operations);
}

static struct pl_error *write_rows(struct pl_operations *operations)
{
    struct pl_analysis *analysis = operations->site.analysis;
    uint32_t source = pl_spe_trace_data_source(operations->trace);
    const uint64_t *columns[PL_SEGMENT_COLUMN_COUNT];
    for (size_t i = 0; i < PL_SEGMENT_COLUMN_COUNT; i++)
        columns[i] = operations->columns[i];
    size_t rows = operations->rows;
    operations->rows = 0;
    analysis->sample_count += rows;
    /* Samples of other sources may be adding to the stacks. */
    PL_TRY(pl_pool_wait(analysis->pool, &operations->site.stacks->job));
    if (analysis->self_samples.count < analysis->frames.list.count)
        PL_TRY_ALLOC(pl_vector_resize(&analysis->self_samples, analysis->frames.list.count));
    for (size_t row = 0; row < rows; row++)
        analysis->self_samples
            .items[analysis->model.stacks.items[columns[PL_STREAM_STACK][row]].frame]++;
    analysis->model.sources.items[source].samples += rows;
    analysis->model.sources.items[source].kind = PL_DATA_SOURCE_OPERATIONS;
    pl_analysis_progress(analysis, "Decoding SPE", "", operations->current->done_bytes,
                         operations->current->total_bytes);
    return pl_writer_add_segment(analysis->writer, PL_STREAM_SAMPLES, source, columns, rows);
}

/* A context packet names the thread, but not its process. */
static struct pl_event identify(struct pl_operations *operations,
                                const struct pl_traced_operation *operation)
{
    struct running *running = &operations->running[PL_MIN(operation->cpu, (uint32_t)PL_MAX_CPUS)];
    if (!running->is_known)
        running->is_known = pl_spe_trace_first_thread(operations->trace, operation->cpu,
                                                      &running->pid, &running->tid);
    uint32_t tid = operation->tid == PL_NONE && running->is_known ? running->tid : operation->tid;
    if (running->is_known && tid == running->tid && running->pid != PL_NONE)
        return (struct pl_event){.pid = running->pid, .tid = tid};
    const struct pl_thread *known = pl_tracker_find_thread(operations->site.tracker, tid);
    return (struct pl_event){.pid = known ? known->process->pid : tid, .tid = tid};
}

static struct pl_error *remember_thread(struct pl_operations *operations,
                                        const struct pl_traced_operation *operation,
                                        struct remembered_thread *slot)
{
    struct pl_event identity = identify(operations, operation);
    PL_TRY(pl_tracker_thread(operations->site.tracker, &identity, &slot->thread));
    const struct pl_process *process = slot->thread->process;
    slot->key = pl_pair(operation->cpu, operation->tid);
    slot->epoch = operations->epoch;
    slot->owner = process->space.jit ? 0 : operations->first_owner + process->id;
    struct pl_report_info *info = &operations->site.analysis->model.info;
    if (operation->cpu < PL_MAX_CPUS)
        info->cpu_count = PL_MAX(info->cpu_count, operation->cpu + 1);
    return NULL;
}

static struct pl_error *find_frame(struct pl_operations *operations,
                                   const struct pl_traced_operation *operation,
                                   struct pl_address_space *space, uint32_t *frame)
{
    struct pl_analysis *analysis = operations->site.analysis;
    if (operation->mode == PL_MODE_KERNEL) {
        space = &operations->site.tracker->kernel;
        if (PL_UNLIKELY(!space->fallback))
            PL_TRY(pl_images_special(&analysis->images, PL_IMAGE_KERNEL, &space->fallback));
    } else if (PL_UNLIKELY(space->jit)) {
        PL_TRY(pl_image_open(space->jit));
        space->jit->jit.has_times &= analysis->source->recording.has_monotonic_clock;
        PL_TRY(pl_address_space_load_jit(space, operation->time_ns));
    }
    *frame = PL_NONE;
    if (operation->mode != PL_MODE_OTHER)
        PL_TRY(pl_frames_at(&analysis->frames, space, operation->runtime_addr, false, frame));
    if (PL_LIKELY(*frame != PL_NONE))
        return NULL;
    struct pl_code_point point = {.address = operation->runtime_addr};
    PL_TRY(pl_images_special(&analysis->images, PL_IMAGE_UNMAPPED, &point.image));
    return pl_frames_add(&analysis->frames, point, frame);
}

static struct pl_error *remember_address(struct pl_operations *operations,
                                         const struct pl_traced_operation *operation,
                                         const struct remembered_thread *running,
                                         struct remembered_address *slot)
{
    struct pl_process *process = running->thread->process;
    uint32_t frame;
    PL_TRY(find_frame(operations, operation, &process->space, &frame));
    *slot = (struct remembered_address){operation->runtime_addr, running->owner, PL_NONE};
    PL_TRY(pl_stacks_intern(operations->site.stacks, &frame, 1, &slot->stack));
    const struct pl_code_point *point = &operations->site.analysis->frames.list.items[frame].point;
    return pl_variable_finder_place(&operations->variables, process->id, point->image,
                                    operation->runtime_addr - point->address);
}

static inline struct remembered_address *slot_of(struct pl_operations *operations,
                                                 uint64_t runtime_addr)
{
    return &operations->addresses[runtime_addr / INSTRUCTION_SIZE % REMEMBERED_ADDRESSES];
}

static inline struct pl_error *store(struct pl_operations *operations,
                                     const struct pl_traced_operation *operation)
{
    struct remembered_thread *running =
        &operations->remembered[(operation->cpu == PL_NONE ? operation->tid : operation->cpu) %
                                REMEMBERED_THREADS];
    if (PL_UNLIKELY(running->key != pl_pair(operation->cpu, operation->tid) ||
                    running->epoch != operations->epoch))
        PL_TRY(remember_thread(operations, operation, running));
    struct remembered_address *address = slot_of(operations, operation->runtime_addr);
    if (PL_UNLIKELY(address->runtime_addr != operation->runtime_addr ||
                    address->owner != running->owner || !running->owner))
        PL_TRY(remember_address(operations, operation, running, address));
    const struct pl_thread *thread = running->thread;
    operations->without_thread += thread->tid == PL_NONE;
    pl_variable_finder_touch(&operations->variables, operation->data_addr);

    uint64_t *now_ns = operations->site.now_ns;
    operations->late += operation->time_ns + PL_NS_PER_MS < *now_ns;
    *now_ns = PL_MAX(*now_ns, operation->time_ns);
    size_t row = operations->rows++;
    operations->columns[PL_STREAM_TIME][row] = *now_ns;
    operations->columns[PL_STREAM_THREAD][row] = thread->id;
    operations->columns[PL_STREAM_CPU][row] =
        operation->cpu < PL_MAX_CPUS ? operation->cpu : PL_NONE;
    operations->columns[PL_STREAM_STACK][row] = address->stack;
    operations->columns[PL_STREAM_TRAITS][row] = operation->traits;
    operations->columns[PL_STREAM_EVENTS][row] = operation->events;
    operations->columns[PL_STREAM_DATA_ADDRESS][row] = operation->data_addr;
    for (size_t i = 0; i < PL_LATENCY_COUNT; i++)
        operations->columns[PL_STREAM_TOTAL_LATENCY + i][row] = operation->latencies[i];
    return operations->rows == SEGMENT_ROWS ? write_rows(operations) : NULL;
}

static struct pl_error *take(void *context, size_t index)
{
    struct taken *taken = context;
    (void)index;
    taken->count = pl_spe_trace_take(taken->trace, taken->until_ns, taken->items, TAKEN_AT_ONCE);
    pl_spe_trace_progress(taken->trace, &taken->done_bytes, &taken->total_bytes);
    return NULL;
}

/* Only a complete trace can be read past `until_ns`: another may yet get earlier pieces. */
static struct pl_error *take_more(struct pl_operations *operations, uint64_t until_ns)
{
    struct pl_pool *pool = operations->site.analysis->pool;
    struct taken *spare = operations->current;
    operations->next = 0;
    if (operations->is_decoding) {
        PL_TRY(pl_pool_wait(pool, &operations->decoding));
        operations->current = &operations->taken[spare == operations->taken];
    } else {
        spare->until_ns = until_ns;
        PL_TRY(take(spare, 0));
        spare = &operations->taken[spare == operations->taken];
    }
    operations->is_decoding =
        operations->current->count && pl_spe_trace_is_complete(operations->trace);
    spare->until_ns = UINT64_MAX;
    if (operations->is_decoding)
        pl_pool_add(pool, &operations->decoding, take, spare, 1);
    return NULL;
}

static struct pl_error *store_until(struct pl_operations *operations, uint64_t until_ns)
{
    const struct pl_operation_site *site = &operations->site;
    for (;;) {
        if (operations->next == operations->current->count)
            PL_TRY(take_more(operations, until_ns));
        const struct pl_traced_operation *items = operations->current->items;
        size_t count = operations->current->count;
        size_t next = operations->next;
        if (next == count || items[next].time_ns >= until_ns)
            return NULL;
        if (!*site->has_time) {
            uint64_t stated_ns = site->analysis->source->recording.start_ns;
            *site->now_ns = stated_ns ? stated_ns : items[next].time_ns;
            site->analysis->model.info.start_ns = *site->now_ns;
            *site->has_time = true;
        }
        for (; next < count && items[next].time_ns < until_ns; next++) {
            if (next + PREFETCH_DISTANCE < count)
                PL_PREFETCH(slot_of(operations, items[next + PREFETCH_DISTANCE].runtime_addr));
            PL_TRY(store(operations, &items[next]));
        }
        operations->next = next;
    }
}

static void forget_addresses(struct pl_operations *operations)
{
    size_t used = operations->site.analysis->model.processes.count;
    if (operations->first_owner + used < INT32_MAX) {
        operations->first_owner += (uint32_t)used;
        return;
    }
    memset(operations->addresses, 0, sizeof operations->addresses);
    operations->first_owner = 1;
}

struct pl_error *pl_operations_precede(struct pl_operations *operations,
                                       const struct pl_event *event)
{
    PL_TRY(store_until(operations, event->time_ns));
    operations->epoch++;
    if (event->kind == PL_EVENT_MAPPING || event->kind == PL_EVENT_KERNEL_SYMBOL)
        forget_addresses(operations);
    /* A sample or an exec shows who runs on a core before its first switch does. */
    bool shows_thread = (event->kind == PL_EVENT_SWITCH && event->switch_kind == PL_SWITCH_IN) ||
                        (event->kind == PL_EVENT_THREAD_NAME && event->thread_name.is_exec) ||
                        event->kind == PL_EVENT_SAMPLE;
    if (shows_thread && event->cpu < PL_MAX_CPUS && event->tid != PL_NONE)
        operations->running[event->cpu] = (struct running){true, event->pid, event->tid};
    return NULL;
}

struct pl_error *pl_operations_flush(struct pl_operations *operations, uint64_t until_ns)
{
    PL_TRY(store_until(operations, until_ns));
    return write_rows(operations);
}

static struct pl_error *warn_of_doubts(const struct pl_operations *operations)
{
    struct pl_spe_statistics counts = pl_spe_trace_finish(operations->trace);
    const struct {
        uint64_t count;
        const char *unit;
        const char *kind;
        const char *text;
        const char *remedy;
    } doubts[] = {
        {counts.truncations, "time", "spe-truncated", "a full buffer stopped SPE sampling",
         "record with a longer interval, or with a filter"},
        {counts.collisions, "time", "spe-collisions",
         "SPE dropped samples that overlapped, so operations after slow ones count too little",
         "record with a longer interval"},
        {counts.gaps, "gap", "spe-gaps", "some SPE data is missing",
         "record with a longer interval"},
        {counts.broken_records, "record", "spe-broken",
         "SPE records that are cut off were left out",
         "a full buffer, or the end of a recording that was cut short, does this"},
        {counts.unknown_packets, "packet", "spe-unknown",
         "SPE packets of unknown kinds were skipped",
         "the rest of each record is used; a newer Pathline may know them"},
        {counts.unnamed_origins, "load", "spe-origins",
         "Pathline does not know what this core's SPE data sources mean",
         "use the columns of cache misses instead"},
        {counts.untimed, "record", "spe-untimed",
         "without usable timestamps, SPE's times and threads are rough",
         "with perf, record arm_spe/ts_enable=1/, and without --clockid"},
        {operations->late, "record", "spe-late",
         "SPE data came too late to be put in order, and may be in the wrong thread",
         "analyse the recording again once it is complete"},
        {operations->without_thread, "record", "spe-threads", "some SPE data names no thread",
         "with perf, record with --switch-events, or use a kernel with CONFIG_PID_IN_CONTEXTIDR"},
    };
    for (size_t i = 0; i < PL_COUNT_OF(doubts); i++) {
        if (doubts[i].count)
            PL_TRY(pl_analysis_warn(operations->site.analysis, doubts[i].kind, doubts[i].remedy,
                                    "%s (%" PRIu64 " %s%s)", doubts[i].text, doubts[i].count,
                                    doubts[i].unit, doubts[i].count == 1 ? "" : "s"));
    }
    return NULL;
}

struct pl_error *pl_operations_finish(struct pl_operations *operations)
{
    PL_TRY(pl_operations_flush(operations, UINT64_MAX));
    PL_TRY(pl_variable_finder_store(&operations->variables, operations->site.analysis));
    return warn_of_doubts(operations);
}
