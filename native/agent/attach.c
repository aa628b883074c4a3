/* Attaches to running processes. */
#include "agent/attach.h"

#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"

enum {
    MOST_ROUNDS = 16,
    THREADS_BETWEEN_HEARTBEATS = 32,
    LONGEST_THREAD_NAME = 15,
    STAT_CPU = 39,
};

/* Sets `*attached` to the number of threads that were new. */
static struct pl_error *attach_new_threads(struct pl_drain *drain, uint32_t pid, size_t *attached)
{
    PL_AUTO_VECTOR struct pl_ids threads = {0};
    PL_TRY(pl_list_ids(pid, &threads));
    *attached = 0;
    for (size_t i = 0; i < threads.count; i++) {
        if (i % THREADS_BETWEEN_HEARTBEATS == 0) {
            PL_TRY(pl_drain_tracking(drain));
            pl_link_tend(drain->records->link);
        }
        if (pl_map_get(drain->followed, threads.items[i]) != PL_NONE)
            continue;
        PL_TRY_ALLOC(pl_map_put(drain->followed, threads.items[i], 1));
        struct pl_error *error = pl_sampler_attach_thread(drain->sampler, threads.items[i]);
        if (error && pl_error_code(error) != PL_ERROR_NOT_FOUND)
            return error;
        pl_error_destroy(error);
        ++*attached;
    }
    return NULL;
}

/* A thread that an attached one creates inherits its events, and its fork shows that. One that
 * another creates meanwhile does not, so the threads are listed until none is new. */
struct pl_error *pl_attach_process(struct pl_drain *drain, uint32_t pid)
{
    size_t attached = 1;
    for (int round = 0; round < MOST_ROUNDS && attached; round++)
        PL_TRY(attach_new_threads(drain, pid, &attached));
    return pl_live_processes_describe(drain->processes, pid, 0);
}

struct pl_error *pl_describe_all_processes(struct pl_drain *drain)
{
    PL_AUTO_VECTOR struct pl_ids pids = {0};
    PL_TRY(pl_list_ids(0, &pids));
    for (size_t i = 0; i < pids.count; i++) {
        PL_TRY(pl_live_processes_describe(drain->processes, pids.items[i], 0));
        pl_link_tend(drain->records->link);
    }
    return NULL;
}

/* Until a core's events are open, what is started or mapped there goes unrecorded. */
struct pl_error *pl_follow_hotplug(struct pl_drain *drain)
{
    uint64_t before_ns = pl_clock_monotonic_ns();
    cpu_set_t reopened = pl_sampler_follow_hotplug(drain->sampler);
    PL_AUTO_VECTOR struct pl_ids pids = {0};
    if (CPU_COUNT(&reopened))
        PL_TRY(pl_list_ids(0, &pids));
    for (size_t i = 0; i < pids.count; i++) {
        if (CPU_ISSET((size_t)pl_process_stat_field(pids.items[i], STAT_CPU), &reopened))
            PL_TRY(pl_live_processes_describe(drain->processes, pids.items[i], before_ns));
    }
    return NULL;
}

uint32_t pl_process_of_thread(uint32_t tid)
{
    PL_AUTO_BUFFER struct pl_buffer status = {0};
    pl_process_read(&status, tid, "status");
    const char *group = pl_find_key(pl_buffer_text(&status), "Tgid:");
    return group ? (uint32_t)strtoul(group, NULL, 10) : 0;
}

static bool has_name(uint32_t pid, const char *name, struct pl_buffer *text)
{
    const char *short_name = pl_path_name(name);
    size_t length = PL_MIN(strlen(short_name), (size_t)LONGEST_THREAD_NAME);
    if (!pl_process_read(text, pid, "comm") || text->size != length + 1 ||
        memcmp(text->data, short_name, length) != 0)
        return false;
    if (length < LONGEST_THREAD_NAME)
        return true;
    /* The kernel has cut the name short. A script's is its interpreter's first argument. */
    pl_process_read(text, pid, "cmdline");
    struct pl_bytes words = pl_buffer_bytes(text);
    for (const char *word; (word = pl_list_next(&words));) {
        if (pl_equals(pl_path_name(word), short_name))
            return true;
    }
    return strlen(short_name) == LONGEST_THREAD_NAME;
}

struct pl_error *pl_find_processes(const char *name, struct pl_ids *pids)
{
    PL_AUTO_BUFFER struct pl_buffer text = {0};
    PL_TRY(pl_list_ids(0, pids));
    size_t kept = 0;
    for (size_t i = 0; i < pids->count; i++) {
        uint32_t pid = pids->items[i];
        if (pid != (uint32_t)getpid() && has_name(pid, name, &text) && pl_process_is_alive(pid))
            pids->items[kept++] = pid;
    }
    pids->count = kept;
    return NULL;
}
