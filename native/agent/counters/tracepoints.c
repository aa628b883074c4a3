/* Finds tracepoints in tracefs. */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <sys/mount.h>
#include <unistd.h>

#include "agent/counters/discover.h"
#include "base/text.h"

#define TRACEFS "/sys/kernel/tracing"
#define DEBUGFS "/sys/kernel/debug"

/* Mounts it in a namespace of this thread's own, so that the target's mounts stay as they were. */
static void *mount_privately(void *fd)
{
    if (unshare(CLONE_NEWNS) != 0 || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0)
        return NULL;
    if (mount("nodev", TRACEFS, "tracefs", 0, NULL) == 0)
        *(int *)fd = open(TRACEFS "/events", O_PATH | O_CLOEXEC);
    else if (mount("nodev", DEBUGFS, "debugfs", 0, NULL) == 0)
        *(int *)fd = open(DEBUGFS "/tracing/events", O_PATH | O_CLOEXEC);
    return NULL;
}

static const char *find_events(struct pl_counter_list *list)
{
    static const char *const places[] = {TRACEFS "/events", DEBUGFS "/tracing/events"};
    for (size_t i = 0; i < PL_COUNT_OF(places) && !list->tracefs; i++) {
        char path[PATH_MAX];
        if (access(pl_system_path(path, "%s", places[i]), R_OK | X_OK) == 0)
            list->tracefs = places[i];
    }
    if (list->tracefs)
        return list->tracefs;
    int fd = -1;
    pthread_t thread;
    if (pthread_create(&thread, NULL, mount_privately, &fd) == 0)
        pthread_join(thread, NULL);
    list->tracefs_fd = PL_MAX(fd, 0);
    return list->tracefs = fd < 0 ? "" : pl_counter_text(list, "/proc/self/fd/%d", fd);
}

static void add_tracepoint(struct pl_counter_list *list, const char *system, const char *event,
                           const cpu_set_t *cpus)
{
    int64_t id = pl_system_number(-1, "%s/%s/%s/id", list->tracefs, system, event);
    const char *name = pl_counter_text(list, "%s:%s", system, event);
    if (id < 0)
        return;
    struct pl_counter *counter = pl_counter_add(
        list, PL_KIND_KERNEL, (struct pl_counter_entry){name, name, .group = "Tracepoints"});
    pl_counter_add_code(
        list, counter,
        (struct pl_event_code){PERF_TYPE_TRACEPOINT, .config = {(uint64_t)id}, .cpus = *cpus});
    if (counter)
        counter->only_in_kernel = true;
}

struct pl_error *pl_discover_tracepoints(struct pl_counter_list *list, const char *pattern)
{
    const char *folder = find_events(list);
    if (!*folder)
        return geteuid() == 0
                   ? pl_error_advise(
                         pl_error_create(PL_ERROR_UNSUPPORTED, "the target has no tracefs"),
                         "build the kernel with CONFIG_FTRACE=y, or mount tracefs at " TRACEFS)
                   : pl_error_advise(pl_error_create(PL_ERROR_PERMISSION,
                                                     "this user may not read the tracepoints"),
                                     "add --sudo");
    size_t length = strcspn(pattern, ":");
    cpu_set_t cpus = pl_cpus_present();
    PL_AUTO_BUFFER struct pl_buffer system_names = {0};
    PL_AUTO_BUFFER struct pl_buffer event_names = {0};
    struct pl_bytes systems = pl_system_list(
        &system_names, pl_counter_text(list, "%.*s", (int)length, pattern), "%s", folder);
    for (const char *system; (system = pl_list_next(&systems));) {
        struct pl_bytes events =
            pl_system_list(&event_names, pattern + length + 1, "%s/%s", folder, system);
        for (const char *event; (event = pl_list_next(&events));)
            add_tracepoint(list, system, event, &cpus);
    }
    PL_TRY_ALLOC(!list->failed);
    return NULL;
}

uint32_t pl_tracepoint_field_offset(struct pl_counter_list *list, const char *tracepoint,
                                    const char *field)
{
    PL_AUTO_BUFFER struct pl_buffer format = {0};
    int length = (int)strcspn(tracepoint, ":");
    pl_system_read(&format, "%s/%.*s/%s/format", find_events(list), length, tracepoint,
                   tracepoint + length + 1);
    const char *key = pl_counter_text(list, " %s;\toffset:", field);
    const char *found = strstr(pl_buffer_text(&format), key);
    return found ? (uint32_t)strtoul(found + strlen(key), NULL, 10) : 0;
}
