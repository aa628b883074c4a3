/* Follows processes, and the images that their samples touch. */
#include "agent/processes.h"

#include <dirent.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/system.h"
#include "base/cursor.h"
#include "base/text.h"

enum {
    MOST_RANGES = 8192,
    STAT_PARENT = 4,
    STAT_THREADS = 20,
    STAT_STACK_START = 28,
    STACK_TOP_MARGIN = 64,
    X86_FRAME_POINTER = 6,
    MOST_STACK_TOP_TRIES = 8,
    SWEEPS_BEFORE_FORGETTING = 2, /* its last samples may still be in a ring */
};

static void forget(struct pl_live_process *process)
{
    pl_vector_deinit(&process->unsampled);
    pl_jit_notes_deinit(&process->jit);
}

void pl_live_processes_deinit(struct pl_live_processes *processes)
{
    for (size_t i = 0; i < processes->processes.count; i++)
        forget(&processes->processes.items[i]);
    pl_vector_deinit(&processes->processes);
    pl_map_deinit(&processes->by_pid);
}

static struct pl_live_process *find(const struct pl_live_processes *processes, uint32_t pid)
{
    uint32_t index = pl_map_get(&processes->by_pid, pid);
    return index < processes->processes.count ? &processes->processes.items[index] : NULL;
}

static struct pl_live_process *find_or_add(struct pl_live_processes *processes, uint32_t pid)
{
    uint32_t index = pl_map_get(&processes->by_pid, pid);
    if (index != PL_NONE)
        return &processes->processes.items[index];
    index = (uint32_t)processes->processes.count;
    if (!pl_vector_resize(&processes->processes, (size_t)index + 1) ||
        !pl_map_put(&processes->by_pid, pid, index))
        return NULL;
    processes->processes.items[index].pid = pid;
    return &processes->processes.items[index];
}

static void remove_range(struct pl_live_process *process, size_t index)
{
    struct pl_code_range *range = &process->unsampled.items[index];
    memmove(range, range + 1, (--process->unsampled.count - index) * sizeof *range);
}

/* What the new range covers may have been sampled just before, so that image is kept. */
static struct pl_error *add_range(struct pl_live_processes *processes,
                                  struct pl_live_process *process, struct pl_code_range added)
{
    size_t index = pl_vector_count_up_to(&process->unsampled, added.end - 1);
    for (; index && process->unsampled.items[index - 1].end > added.start; index--) {
        uint32_t covered = process->unsampled.items[index - 1].image;
        if (covered != added.image)
            PL_TRY(pl_mapped_images_note_sampled(processes->images, covered));
        else
            added = (struct pl_code_range){
                PL_MIN(added.start, process->unsampled.items[index - 1].start),
                PL_MAX(added.end, process->unsampled.items[index - 1].end), covered};
        remove_range(process, index - 1);
    }
    if (process->unsampled.count >= MOST_RANGES)
        return pl_mapped_images_note_sampled(processes->images, added.image);
    PL_TRY_ALLOC(pl_vector_push(&process->unsampled, added));
    struct pl_code_range *place = &process->unsampled.items[index];
    memmove(place + 1, place, (process->unsampled.count - 1 - index) * sizeof *place);
    *place = added;
    return NULL;
}

static struct pl_error *track_mapping(struct pl_live_processes *processes, struct pl_event *event,
                                      uint64_t device)
{
    struct pl_mapping_event *mapping = &event->mapping;
    struct pl_live_process *process = find_or_add(processes, event->pid);
    PL_TRY_ALLOC(process);
    /* The capture has the agent's own vdso, which is not that of a 32-bit program. */
    if (pl_equals(mapping->path, "[vdso]") && sizeof(void *) > sizeof(uint32_t) &&
        mapping->runtime_addr <= UINT32_MAX)
        mapping->path = "[vdso32]";
    uint32_t image;
    PL_TRY(pl_mapped_images_identify(processes->images, event->pid, process->parent_pid, device,
                                     mapping, &image));
    enum pl_mapped_image_state state =
        image == PL_NONE ? PL_MAPPED_NOT_ELF : processes->images->images.items[image].state;
    if (state == PL_MAPPED_WAITING)
        return add_range(processes, process,
                         (struct pl_code_range){mapping->runtime_addr,
                                                mapping->runtime_addr + mapping->size, image});
    if (state != PL_MAPPED_SETTLED && !pl_starts_with(mapping->path, "[v") &&
        !pl_equals(mapping->path, "[sigpage]"))
        pl_jit_notes_add_mapping(&process->jit, event->pid, mapping->path);
    return NULL;
}

static struct pl_error *retire(struct pl_live_processes *processes, struct pl_live_process *process)
{
    struct pl_error *error =
        process->is_sampled
            ? pl_jit_notes_collect(&process->jit, process->pid, processes->images->transfers)
            : NULL;
    forget(process);
    return error;
}

static struct pl_error *track_fork(struct pl_live_processes *processes,
                                   const struct pl_event *event)
{
    struct pl_live_process *child = find_or_add(processes, event->pid);
    PL_TRY_ALLOC(child);
    PL_TRY(retire(processes, child));
    *child = (struct pl_live_process){.pid = event->pid, .parent_pid = event->fork.parent_pid};
    const struct pl_live_process *parent = find(processes, event->fork.parent_pid);
    if (!parent || event->fork.is_synthetic)
        return NULL;
    for (size_t i = 0; i < parent->unsampled.count; i++)
        PL_TRY_ALLOC(pl_vector_push(&child->unsampled, parent->unsampled.items[i]));
    if (parent->jit.is_active)
        pl_jit_notes_add_mapping(&child->jit, event->pid, "");
    return NULL;
}

/* Above a first thread's stack lie its arguments and environment. Above any other's lies the C
 * library's record of the thread, which holds the list of robust futexes. 0 when it is unknown. */
static uint64_t stack_top(struct pl_live_processes *processes, uint32_t pid, uint32_t tid)
{
    struct pl_stack_top *slot = &processes->stack_tops[tid % PL_STACK_TOP_SLOTS];
    if (slot->tid != tid)
        *slot = (struct pl_stack_top){.tid = tid};
    if (slot->top || slot->tries >= MOST_STACK_TOP_TRIES)
        return slot->top;
    slot->tries++;
    if (pid == tid)
        return slot->top = pl_process_stat_field(pid, STAT_STACK_START);
    void *list = NULL;
    size_t size;
    syscall(SYS_get_robust_list, tid, &list, &size);
    return slot->top = (uintptr_t)list;
}

/* It is looked up early, because a thread may be gone by the time that its samples are read. */
static void track_stack(struct pl_live_processes *processes, const struct pl_event *event)
{
    bool is_new = event->kind == PL_EVENT_FORK ||
                  (event->kind == PL_EVENT_THREAD_NAME && event->pid == event->tid);
    if (is_new)
        processes->stack_tops[event->tid % PL_STACK_TOP_SLOTS].tid = 0;
    if (event->time_ns && event->kind != PL_EVENT_EXIT && processes->copies_whole_stacks)
        stack_top(processes, event->pid, event->tid);
}

/* An exec leaves the old ranges: samples from before it may still be waiting. */
struct pl_error *pl_live_processes_track(struct pl_live_processes *processes,
                                         struct pl_event *event, uint64_t device)
{
    track_stack(processes, event);
    bool is_process = event->pid == event->tid;
    if (event->kind == PL_EVENT_MAPPING)
        PL_TRY(track_mapping(processes, event, device));
    else if (event->kind == PL_EVENT_FORK && is_process)
        PL_TRY(track_fork(processes, event));
    else if (event->kind == PL_EVENT_EXIT && is_process && find(processes, event->pid))
        find(processes, event->pid)->sweeps_since_exit = 1;
    pl_records_put(processes->records, event);
    return NULL;
}

struct pl_error *pl_list_ids(uint32_t pid, struct pl_ids *ids)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, pid ? "/proc/%u/task" : "/proc", pid);
    ids->count = 0;
    DIR *folder = opendir(path);
    if (!folder)
        return NULL;
    bool has_memory = true;
    for (struct dirent *entry; has_memory && (entry = readdir(folder));) {
        uint32_t id = (uint32_t)strtoul(entry->d_name, NULL, 10);
        has_memory = !id || pl_vector_push(ids, id);
    }
    closedir(folder);
    PL_TRY_ALLOC(has_memory);
    return NULL;
}

bool pl_process_is_alive(uint32_t pid)
{
    PL_AUTO_BUFFER struct pl_buffer text = {0};
    pl_process_read(&text, pid, "stat");
    const char *name_end = strrchr(pl_buffer_text(&text), ')');
    return name_end &&
           (!pl_starts_with(name_end, ") Z") || pl_process_stat_field(pid, STAT_THREADS) > 1);
}

static struct pl_error *describe_thread(struct pl_live_processes *processes, uint32_t pid,
                                        uint32_t tid, uint64_t time_ns)
{
    PL_AUTO_BUFFER struct pl_buffer name = {0};
    char file[NAME_MAX];
    snprintf(file, sizeof file, "task/%u/comm", tid);
    if (!pl_process_read(&name, pid, file) || !name.size)
        return NULL;
    name.size--; /* the newline */
    uint32_t parent = tid == pid ? (uint32_t)pl_process_stat_field(pid, STAT_PARENT) : pid;
    struct pl_event event = {PL_EVENT_FORK, .time_ns = time_ns, .pid = pid, .tid = tid,
                             .fork = {parent, parent, true}};
    if (!time_ns || !find(processes, pid))
        PL_TRY(pl_live_processes_track(processes, &event, 0));
    event.kind = PL_EVENT_THREAD_NAME;
    event.thread_name = (struct pl_thread_name_event){pl_buffer_text(&name), false};
    return pl_live_processes_track(processes, &event, 0);
}

/* The one character that the kernel escapes in the paths of /proc/PID/maps. */
static void restore_newlines(char *path)
{
    static const char escaped[] = "\\012";
    while ((path = strstr(path, escaped))) {
        const char *rest = path + strlen(escaped);
        *path++ = '\n';
        memmove(path, rest, strlen(rest) + 1);
    }
}

/* A line of /proc/PID/maps: "START-END MODE OFFSET MAJOR:MINOR INODE PATH". */
static struct pl_error *describe_mapping(struct pl_live_processes *processes, uint32_t pid,
                                         uint64_t time_ns, char *line)
{
    struct pl_event event = {PL_EVENT_MAPPING, .time_ns = time_ns, .pid = pid, .tid = pid};
    struct pl_mapping_event *mapping = &event.mapping;
    mapping->runtime_addr = strtoull(line, &line, 16);
    if (*line != '-')
        return NULL;
    mapping->size = strtoull(line + 1, &line, 16) - mapping->runtime_addr;
    if (strlen(line) < strlen(" r-xp ") || line[strlen(" r-")] != 'x')
        return NULL;
    mapping->file_offset = strtoull(line + strlen(" r-xp"), &line, 16);
    uint32_t major_number = (uint32_t)strtoul(line, &line, 16);
    uint32_t minor_number = (uint32_t)strtoul(line + (*line == ':'), &line, 16);
    mapping->inode = strtoull(line, &line, 10);
    line += strspn(line, " ");
    restore_newlines(line);
    mapping->path = *line ? line : "//anon";
    if (!mapping->inode && !pl_starts_with(line, "[v"))
        mapping->file_offset = mapping->runtime_addr; /* as the kernel's records have it */
    return pl_live_processes_track(processes, &event, pl_pair(minor_number, major_number));
}

struct pl_error *pl_live_processes_describe(struct pl_live_processes *processes, uint32_t pid,
                                            uint64_t time_ns)
{
    PL_AUTO_VECTOR struct pl_ids threads = {0};
    PL_TRY(pl_list_ids(pid, &threads));
    PL_AUTO_BUFFER struct pl_buffer maps = {0};
    for (size_t i = 0; i < threads.count; i++) {
        PL_TRY(describe_thread(processes, pid, threads.items[i], time_ns));
        if (!maps.size) /* a first thread that has ended shows none */
            pl_process_read(&maps, threads.items[i], "maps");
    }
    char *rest = maps.size ? (char *)pl_buffer_text(&maps) : NULL;
    while (rest)
        PL_TRY(describe_mapping(processes, pid, time_ns, strsep(&rest, "\n")));
    return NULL;
}

static uint64_t register_value(const struct pl_sample_event *sample, uint32_t number)
{
    uint64_t before = sample->register_mask & ((UINT64_C(1) << number) - 1);
    struct pl_cursor value =
        pl_cursor_at(sample->registers, pl_count_bits(before) * sizeof(uint64_t));
    return pl_cursor_u64(&value);
}

static void trim_stack(struct pl_live_processes *processes, struct pl_event *event,
                       uint32_t stack_pointer_register)
{
    struct pl_sample_event *sample = &event->sample;
    if (!sample->stack.size)
        return;
    uint64_t stack_pointer = register_value(sample, stack_pointer_register);
    /* Beside frame pointers, x86 copies a few words for the return address of a function without a
     * frame. That lies below the frame pointer, and the kernel's chain has the rest. */
    uint64_t end = processes->copies_whole_stacks
                       ? stack_top(processes, event->pid, event->tid) + STACK_TOP_MARGIN
                       : register_value(sample, X86_FRAME_POINTER);
    if (end >= stack_pointer && end - stack_pointer < sample->stack.size)
        sample->stack.size = (size_t)(end - stack_pointer);
}

/* The agent does not unwind. Any word that points into an image may be a return address. */
static struct pl_error *scan(struct pl_live_processes *processes, struct pl_live_process *process,
                             struct pl_bytes words, size_t word_size)
{
    for (size_t at = 0; at + word_size <= words.size && process->unsampled.count; at += word_size) {
        uint32_t halves[2] = {0};
        memcpy(halves, words.data + at, sizeof *halves);
        if (word_size == sizeof halves)
            memcpy(&halves[1], words.data + at + sizeof *halves, sizeof *halves);
        /* Without the bits in which AArch64 signs a return address. */
        uint64_t address = pl_pair(halves[1] & UINT16_MAX, halves[0]);
        if (address < process->unsampled.items[0].start ||
            address >= pl_vector_last(&process->unsampled)->end)
            continue;
        size_t index = pl_vector_count_up_to(&process->unsampled, address) - 1;
        if (address >= process->unsampled.items[index].end)
            continue;
        PL_TRY(pl_mapped_images_note_sampled(processes->images,
                                             process->unsampled.items[index].image));
        remove_range(process, index);
    }
    return NULL;
}

struct pl_error *pl_live_processes_keep_images(struct pl_live_processes *processes, uint32_t pid)
{
    struct pl_live_process *process = find(processes, pid);
    if (!process)
        return NULL;
    process->is_sampled = true;
    for (; process->unsampled.count; process->unsampled.count--)
        PL_TRY(pl_mapped_images_note_sampled(processes->images,
                                             pl_vector_last(&process->unsampled)->image));
    return NULL;
}

struct pl_error *pl_live_processes_take_sample(struct pl_live_processes *processes,
                                               struct pl_event *event,
                                               uint32_t stack_pointer_register)
{
    const struct pl_sample_event *sample = &event->sample;
    trim_stack(processes, event, stack_pointer_register);
    struct pl_live_process *process = find(processes, event->pid);
    if (!process)
        return NULL;
    process->is_sampled = true;
    const size_t word = sizeof(uint64_t);
    PL_TRY(scan(processes, process, (struct pl_bytes){(const uint8_t *)&sample->runtime_addr, word},
                word));
    PL_TRY(scan(processes, process, sample->call_chain, word));
    PL_TRY(scan(processes, process, sample->registers, word));
    return scan(processes, process, sample->stack, sample->is_32_bit ? sizeof(uint32_t) : word);
}

struct pl_error *pl_live_processes_sweep(struct pl_live_processes *processes, bool is_end)
{
    struct pl_error *error = NULL;
    size_t kept = 0;
    for (size_t i = 0; i < processes->processes.count; i++) {
        struct pl_live_process process = processes->processes.items[i];
        bool has_ended = process.sweeps_since_exit &&
                         process.sweeps_since_exit++ >= SWEEPS_BEFORE_FORGETTING &&
                         !pl_process_is_alive(process.pid);
        if ((is_end || has_ended) && !error)
            error = retire(processes, &process);
        else
            processes->processes.items[kept++] = process;
    }
    if (kept == processes->processes.count)
        return error;
    processes->processes.count = kept;
    pl_map_clear(&processes->by_pid);
    for (uint32_t i = 0; i < kept && !error; i++)
        PL_TRY_ALLOC(pl_map_put(&processes->by_pid, processes->processes.items[i].pid, i));
    return error;
}
