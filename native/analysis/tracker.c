/* The history of processes and threads. */
#include "analysis/tracker.h"

#include "base/text.h"

enum {
    MOST_MAPPINGS = 8000000,
    MAPPINGS_BETWEEN_COUNTS = 1000000,
};

void pl_tracker_deinit(struct pl_tracker *tracker)
{
    for (size_t i = 0; i < tracker->processes.count; i++)
        pl_address_space_deinit(&tracker->processes.items[i]->space);
    pl_address_space_deinit(&tracker->kernel);
    pl_vector_deinit(&tracker->processes);
    pl_vector_deinit(&tracker->threads);
    pl_map_deinit(&tracker->processes_by_pid);
    pl_map_deinit(&tracker->threads_by_tid);
    pl_arena_deinit(&tracker->arena);
}

static struct pl_process *find_process(const struct pl_tracker *tracker, uint32_t pid)
{
    uint32_t index = pl_map_get(&tracker->processes_by_pid, pid);
    return index == PL_NONE ? NULL : tracker->processes.items[index];
}

const struct pl_address_space *pl_tracker_space(const struct pl_tracker *tracker, uint32_t pid)
{
    const struct pl_process *process = find_process(tracker, pid);
    return process ? &process->space : NULL;
}

static struct pl_thread *find_thread(const struct pl_tracker *tracker, uint32_t tid)
{
    uint32_t index = pl_map_get(&tracker->threads_by_tid, tid);
    return index == PL_NONE ? NULL : tracker->threads.items[index];
}

/* Takes the place of any earlier process with that pid. */
static struct pl_error *add_process(struct pl_tracker *tracker, uint32_t pid,
                                    struct pl_process **result)
{
    struct pl_process *earlier = find_process(tracker, pid);
    if (earlier)
        pl_address_space_deinit(&earlier->space);
    struct pl_process *process = pl_arena_allocate(&tracker->arena, 1, sizeof *process);
    PL_TRY_ALLOC(
        process && pl_vector_push(&tracker->processes, process) &&
        pl_map_put(&tracker->processes_by_pid, pid, (uint32_t)tracker->processes.count - 1));
    *process = (struct pl_process){.pid = pid, .id = PL_NONE};
    *result = process;
    return NULL;
}

static struct pl_error *get_process(struct pl_tracker *tracker, uint32_t pid,
                                    struct pl_process **process)
{
    *process = find_process(tracker, pid);
    return *process ? NULL : add_process(tracker, pid, process);
}

static struct pl_error *add_thread(struct pl_tracker *tracker, struct pl_process *process,
                                   uint32_t tid, struct pl_thread **result)
{
    struct pl_thread *thread = pl_arena_allocate(&tracker->arena, 1, sizeof *thread);
    PL_TRY_ALLOC(thread && pl_vector_push(&tracker->threads, thread) &&
                 pl_map_put(&tracker->threads_by_tid, tid, (uint32_t)tracker->threads.count - 1));
    *thread = (struct pl_thread){.process = process, .tid = tid, .id = PL_NONE};
    process->live_threads++;
    *result = thread;
    return NULL;
}

static struct pl_error *get_thread(struct pl_tracker *tracker, uint32_t pid, uint32_t tid,
                                   struct pl_thread **thread)
{
    struct pl_process *process;
    PL_TRY(get_process(tracker, pid, &process));
    *thread = find_thread(tracker, tid);
    return *thread && (*thread)->process == process ? NULL
                                                    : add_thread(tracker, process, tid, thread);
}

static struct pl_error *apply_name(struct pl_tracker *tracker, const struct pl_event *event)
{
    struct pl_process *process;
    if (event->thread_name.is_exec) {
        PL_TRY(add_process(tracker, event->pid, &process));
        process->space.is_loading = true;
    }
    struct pl_thread *thread;
    PL_TRY(get_thread(tracker, event->pid, event->tid, &thread));
    thread->name = pl_arena_string(&tracker->model->arena, event->thread_name.name);
    PL_TRY_ALLOC(thread->name);
    if (event->pid == event->tid)
        thread->process->name = thread->name;
    return NULL;
}

/* A fork is a small record that copies every mapping, so only forks need this bound. */
static struct pl_error *inherit(struct pl_tracker *tracker, struct pl_process *process,
                                const struct pl_process *parent)
{
    PL_TRY(pl_address_space_inherit(&process->space, &parent->space));
    tracker->uncounted_mappings += process->space.files.list.count;
    if (tracker->uncounted_mappings < MAPPINGS_BETWEEN_COUNTS)
        return NULL;
    size_t count = tracker->uncounted_mappings = 0;
    for (size_t i = 0; i < tracker->processes.count; i++)
        count += tracker->processes.items[i]->space.files.list.count;
    if (count <= MOST_MAPPINGS)
        return NULL;
    return pl_error_advise(
        pl_error_create(PL_ERROR_LIMIT,
                        "the recording's processes have more than %d mappings of code at once",
                        MOST_MAPPINGS),
        "record fewer processes, or for a shorter time");
}

static struct pl_error *apply_fork(struct pl_tracker *tracker, const struct pl_event *event)
{
    struct pl_thread *thread;
    /* The process was there before the recording, and its own mappings follow. */
    if (event->fork.is_synthetic)
        return get_thread(tracker, event->pid, event->tid, &thread);
    const struct pl_thread *creator = find_thread(tracker, event->fork.parent_tid);
    const struct pl_process *parent = find_process(tracker, event->fork.parent_pid);
    struct pl_process *process;
    bool is_process = event->pid != event->fork.parent_pid;
    PL_TRY((is_process ? add_process : get_process)(tracker, event->pid, &process));
    PL_TRY(add_thread(tracker, process, event->tid, &thread));
    thread->name = creator ? creator->name : NULL;
    if (!is_process)
        return NULL;
    process->name = thread->name;
    return parent ? inherit(tracker, process, parent) : NULL;
}

static void apply_exit(struct pl_tracker *tracker, const struct pl_event *event)
{
    struct pl_thread *thread = find_thread(tracker, event->tid);
    if (!thread || thread->has_exited)
        return;
    thread->has_exited = true;
    if (--thread->process->live_threads)
        return;
    struct pl_process **slot = &tracker->exited[tracker->exit_count++ % PL_EXITED_PROCESSES_KEPT];
    if (*slot && !(*slot)->live_threads)
        pl_address_space_deinit(&(*slot)->space);
    *slot = thread->process;
}

static struct pl_error *note_jitdump(struct pl_tracker *tracker, struct pl_process *process,
                                     const char *path)
{
    PL_TRY(pl_images_jit(tracker->images, process->pid, &process->space.jit));
    const char *kept = pl_arena_string(&tracker->images->arena, path);
    PL_TRY_ALLOC(kept);
    process->space.jit->path = kept;
    /* A sample may have come first, when there was nowhere to look. */
    if (!process->space.jit->jit.loads.count)
        process->space.jit->is_open = process->space.jit->has_loaded_symbols = false;
    return NULL;
}

static struct pl_error *apply_mapping(struct pl_tracker *tracker, const struct pl_event *event)
{
    const struct pl_mapping_event *given = &event->mapping;
    struct pl_mapping mapping = {given->runtime_addr, given->runtime_addr + given->size,
                                 given->file_offset, NULL};
    if (mapping.end < mapping.runtime_addr)
        mapping.end = UINT64_MAX;
    if (given->is_kernel) {
        PL_TRY(pl_images_for_mapping(tracker->images, given, PL_NONE, &mapping.image));
        mapping.offset = 0;
        /* The extent that recorders give the kernel itself is often wrong, and is not needed. */
        return mapping.image->kind == PL_IMAGE_MODULE
                   ? pl_address_space_map(&tracker->kernel, mapping)
                   : NULL;
    }
    struct pl_process *process;
    PL_TRY(get_process(tracker, event->pid, &process));
    if (pl_starts_with(pl_path_name(given->path), "jit-") && pl_ends_with(given->path, ".dump"))
        return note_jitdump(tracker, process, given->path);
    if (!given->is_executable)
        return NULL;
    PL_TRY(pl_images_for_mapping(tracker->images, given, event->pid, &mapping.image));
    if (!mapping.image->mapped_ns)
        mapping.image->mapped_ns = event->time_ns;
    if (mapping.image->kind == PL_IMAGE_JIT) {
        mapping.offset = mapping.runtime_addr;
        if (process->space.jit != mapping.image)
            process->space.jit_loads_applied = 0;
        process->space.jit = mapping.image;
    }
    return pl_address_space_map(&process->space, mapping);
}

static struct pl_error *apply_kernel_symbol(struct pl_tracker *tracker,
                                            const struct pl_kernel_symbol_event *symbol)
{
    PL_TRY(pl_images_jit(tracker->images, PL_NONE, &tracker->kernel.jit));
    struct pl_image *image = tracker->kernel.jit;
    struct pl_jit_load load = {.runtime_addr = symbol->runtime_addr, .size = symbol->size};
    PL_TRY(pl_jit_add_function(
        &image->jit, load, pl_arena_string(&image->symbols.names, symbol->name), &image->symbols));
    image->status = PL_IMAGE_FOUND;
    image->jit.has_times = true;
    return pl_address_space_load_jit(&tracker->kernel, UINT64_MAX);
}

struct pl_error *pl_tracker_apply(struct pl_tracker *tracker, const struct pl_event *event)
{
    switch (event->kind) {
    case PL_EVENT_MAPPING:
        return apply_mapping(tracker, event);
    case PL_EVENT_THREAD_NAME:
        return apply_name(tracker, event);
    case PL_EVENT_FORK:
        return apply_fork(tracker, event);
    case PL_EVENT_EXIT:
        apply_exit(tracker, event);
        return NULL;
    case PL_EVENT_KERNEL_SYMBOL:
        return apply_kernel_symbol(tracker, &event->kernel_symbol);
    default:
        return NULL;
    }
}

struct pl_error *pl_tracker_thread(struct pl_tracker *tracker, const struct pl_event *event,
                                   struct pl_thread **result)
{
    PL_TRY(get_thread(tracker, event->pid, event->tid, result));
    struct pl_thread *thread = *result;
    if (PL_LIKELY(thread->id != PL_NONE))
        return NULL;
    struct pl_model *model = tracker->model;
    struct pl_process *process = thread->process;
    if (process->id == PL_NONE) {
        PL_TRY_ALLOC(
            pl_vector_push(&model->processes, (struct pl_report_process){"", process->pid}));
        process->id = (uint32_t)model->processes.count - 1;
    }
    PL_TRY_ALLOC(
        pl_vector_push(&model->threads, (struct pl_report_thread){"", process->id, thread->tid}));
    thread->id = (uint32_t)model->threads.count - 1;
    return NULL;
}

const struct pl_thread *pl_tracker_find_thread(const struct pl_tracker *tracker, uint32_t tid)
{
    return find_thread(tracker, tid);
}

uint32_t pl_tracker_id(const struct pl_tracker *tracker, uint32_t tid)
{
    const struct pl_thread *thread = find_thread(tracker, tid);
    return thread ? thread->id : PL_NONE;
}

bool pl_tracker_has_entered(const struct pl_tracker *tracker, uint32_t tid)
{
    return pl_tracker_id(tracker, tid) != PL_NONE;
}

static const char *name_or_number(struct pl_model *model, const char *name, uint32_t number)
{
    if (name && *name)
        return name;
    if (number == 0 || number == PL_NONE)
        return number ? "[unknown]" : "swapper";
    return pl_arena_format(&model->arena, ":%u", number);
}

struct pl_error *pl_tracker_name_all(struct pl_tracker *tracker)
{
    struct pl_model *model = tracker->model;
    for (size_t i = 0; i < tracker->threads.count; i++) {
        const struct pl_thread *thread = tracker->threads.items[i];
        const struct pl_process *process = thread->process;
        if (thread->id == PL_NONE)
            continue;
        const char *thread_name =
            name_or_number(model, thread->name ? thread->name : process->name, thread->tid);
        const char *process_name = name_or_number(model, process->name, process->pid);
        PL_TRY_ALLOC(thread_name && process_name);
        model->threads.items[thread->id].name = thread_name;
        model->processes.items[process->id].name = process_name;
    }
    return NULL;
}
