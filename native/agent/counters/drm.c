/* Finds a GPU's clients and sums their busy time. A probe's path is the driver's name, or "" for
 * any, and its key is the start of the engines' lines. */
#include "agent/counters/drm.h"

#include <unistd.h>

#include "agent/counters/discover.h"
#include "base/map.h"
#include "base/text.h"

#define ENGINE_KEY "drm-engine-"

enum {
    RESCAN_MS = 1000,
};

typedef void client_visitor(void *context, uint32_t pid, uint32_t fd, const char *info);

static void visit_clients(client_visitor *visit, void *context)
{
    PL_AUTO_BUFFER struct pl_buffer pid_names = {0};
    PL_AUTO_BUFFER struct pl_buffer fd_names = {0};
    PL_AUTO_BUFFER struct pl_buffer info = {0};
    struct pl_bytes pids = pl_system_list(&pid_names, "[0-9]*", "/proc");
    for (const char *pid; (pid = pl_list_next(&pids));) {
        char folder[PATH_MAX];
        struct pl_bytes fds = pl_system_list(&fd_names, "[0-9]*", "/proc/%s/fd", pid);
        pl_system_path(folder, "/proc/%s/fd", pid);
        for (const char *fd; (fd = pl_list_next(&fds));) {
            char target[sizeof "/dev/dri/"] = "";
            PL_AUTO_FREE char *link = pl_format("%s/%s", folder, fd);
            if (link && readlink(link, target, sizeof target - 1) > 0 &&
                pl_equals(target, "/dev/dri/") &&
                pl_system_read(&info, "/proc/%s/fdinfo/%s", pid, fd))
                visit(context, (uint32_t)strtoul(pid, NULL, 10), (uint32_t)strtoul(fd, NULL, 10),
                      pl_buffer_text(&info));
        }
    }
}

static struct pl_bytes value_of(const char *info, const char *key)
{
    const char *value = pl_find_key(info, key);
    value = value ? value + strspn(value, " \t") : "";
    return (struct pl_bytes){(const uint8_t *)value, strcspn(value, "\n")};
}

static uint64_t identity_of(const char *info)
{
    struct pl_bytes device = value_of(info, "drm-pdev:");
    struct pl_bytes client = value_of(info, "drm-client-id:");
    return pl_hash_bytes(device.data, device.size) * 3 + pl_hash_bytes(client.data, client.size);
}

static void add_busy_counter(struct pl_counter_list *list, const char *name, const char *title,
                             struct pl_probe probe)
{
    if (pl_counter_find(list, name))
        return;
    struct pl_counter_entry entry = {name, title, "s", .scale = 1e-9,
                                     .group = "GPU and other devices"};
    pl_counter_add_probe(list, pl_counter_add(list, PL_KIND_DRM, entry), probe);
}

static void add_engines(void *context, uint32_t pid, uint32_t fd, const char *info)
{
    (void)pid;
    (void)fd;
    struct pl_counter_list *list = context;
    struct pl_bytes value = value_of(info, "drm-driver:");
    const char *driver = pl_counter_text(list, "%.*s", (int)value.size, value.data);
    while ((info = pl_find_key(info, ENGINE_KEY))) {
        int length = (int)strcspn(info, ":\n");
        if (!pl_starts_with(info, "capacity-"))
            add_busy_counter(
                list, pl_counter_text(list, "gpu.%s.%.*s", driver, length, info),
                pl_counter_text(list, "%s: busy time of the %.*s engine", driver, length, info),
                (struct pl_probe){driver, pl_counter_text(list, ENGINE_KEY "%.*s:", length, info),
                                  .cpu = PL_NONE});
    }
}

/* Engines show only while some process uses them, so the sum is there to choose beforehand. */
void pl_discover_drm_counters(struct pl_counter_list *list)
{
    PL_AUTO_BUFFER struct pl_buffer names = {0};
    if (!pl_system_list(&names, "renderD*", "/sys/class/drm").size)
        return;
    add_busy_counter(list, "gpu.busy", "Busy time of all GPU engines, where the driver tells it",
                     (struct pl_probe){"", ENGINE_KEY, .cpu = PL_NONE});
    visit_clients(add_engines, list);
}

void pl_drm_reader_deinit(struct pl_drm_reader *reader)
{
    pl_vector_deinit(&reader->clients);
}

static uint64_t busy_time(const char *info, const struct pl_probe *probe)
{
    struct pl_bytes driver = value_of(info, "drm-driver:");
    if (*probe->path &&
        (driver.size != strlen(probe->path) || memcmp(driver.data, probe->path, driver.size) != 0))
        return 0;
    uint64_t sum = 0;
    while ((info = pl_find_key(info, probe->key))) {
        const char *colon = info + strcspn(info - 1, ":\n") - 1;
        if (*colon == ':' && !pl_starts_with(info, "capacity-"))
            sum += strtoull(colon + 1, NULL, 10);
    }
    return sum;
}

/* Descriptors that were duplicated or inherited show one client several times. */
static void note_client(void *context, uint32_t pid, uint32_t fd, const char *info)
{
    struct pl_drm_reader *reader = context;
    struct pl_drm_client client = {identity_of(info), pid, fd, 0};
    for (size_t i = 0; i < reader->clients.count; i++) {
        struct pl_drm_client *known = &reader->clients.items[i];
        if (known->identity != client.identity)
            continue;
        client.busy_ns = known->busy_ns;
        if (!known->pid)
            *known = client;
        return;
    }
    if (pl_vector_reserve(&reader->clients, reader->clients.count + 1))
        reader->clients.items[reader->clients.count++] = client;
}

static void rescan(struct pl_drm_reader *reader)
{
    for (size_t i = 0; i < reader->clients.count; i++)
        reader->clients.items[i].pid = 0;
    visit_clients(note_client, reader);
    size_t kept = 0;
    for (size_t i = 0; i < reader->clients.count; i++) {
        if (reader->clients.items[i].pid)
            reader->clients.items[kept++] = reader->clients.items[i];
    }
    reader->clients.count = kept;
}

void pl_drm_reader_poll(struct pl_drm_reader *reader, const struct pl_probe *probe,
                        struct pl_event reading, struct pl_records *records)
{
    bool is_first = !reader->scanned_ns;
    if (is_first || reading.time_ns - reader->scanned_ns >= RESCAN_MS * PL_NS_PER_MS) {
        rescan(reader);
        reader->scanned_ns = reading.time_ns;
    }
    pl_records_put_reading(records, &reading); /* a zero, for when no client is busy */
    PL_AUTO_BUFFER struct pl_buffer info = {0};
    for (size_t i = 0; i < reader->clients.count; i++) {
        struct pl_drm_client *client = &reader->clients.items[i];
        pl_system_read(&info, "/proc/%u/fdinfo/%u", client->pid, client->fd);
        uint64_t busy_ns = busy_time(pl_buffer_text(&info), probe);
        if (identity_of(pl_buffer_text(&info)) != client->identity || busy_ns <= client->busy_ns)
            continue;
        reading.pid = reading.tid = client->pid;
        reading.counter.value = (int64_t)(busy_ns - client->busy_ns);
        client->busy_ns = busy_ns;
        if (!is_first)
            pl_records_put_reading(records, &reading);
    }
}
