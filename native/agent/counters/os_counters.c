/* The counters that the kernel keeps in /proc and /sys about cores, memory, disks and networks. */
#include <unistd.h>

#include "agent/counters/discover.h"
#include "base/text.h"

enum {
    KIB = 1024,
    SECTOR_SIZE = 512,
    SCHEDSTAT_WAITING_COLUMN = 7,
    PRESSURE_TOTAL_COLUMN = 3,
    MOST_IDLE_STATES = 16,
};

static const double MILLI = 1e-3;
static const double MICRO = 1e-6;
static const double NANO = 1e-9;

struct row {
    const char *name;
    const char *title;
    const char *unit;
    const char *path;
    const char *key;
    size_t column;
    double scale;
    enum pl_reading_class reading_class;
    const char *less_key;
};

static struct pl_counter_entry entry_of(const struct row *row, const char *group)
{
    return (struct pl_counter_entry){row->name,          row->title, row->unit,
                                     row->reading_class, row->scale, .group = group};
}

static struct pl_probe probe_of(struct pl_counter_list *list, const struct row *row, uint32_t cpu)
{
    char path[PATH_MAX];
    return (struct pl_probe){pl_counter_text(list, "%s", pl_system_path(path, "%s", row->path)),
                             row->key, row->less_key, (uint32_t)row->column, .cpu = cpu};
}

static bool has_key(const char *path, const char *key)
{
    PL_AUTO_BUFFER struct pl_buffer text = {0};
    return pl_system_read(&text, "%s", path) && pl_find_key(pl_buffer_text(&text), key);
}

static void add_row(struct pl_counter_list *list, const struct row *row, const char *group)
{
    if (!pl_counter_find(list, row->name) && has_key(row->path, row->key) &&
        (!row->less_key || has_key(row->path, row->less_key)))
        pl_counter_add_probe(list, pl_counter_add(list, PL_KIND_FILE, entry_of(row, group)),
                             probe_of(list, row, PL_NONE));
}

/* For a file with a line for each core. */
static void add_core_lines(struct pl_counter_list *list, struct row row, uint32_t extra_columns)
{
    if (!has_key(row.path, "cpu"))
        return;
    cpu_set_t cpus = pl_cpus_present();
    struct pl_counter *counter = pl_counter_add(list, PL_KIND_FILE, entry_of(&row, "Activity"));
    for (uint32_t cpu = 0; cpu < pl_cpus_end(&cpus); cpu++) {
        row.key = pl_counter_text(list, "cpu%u ", cpu);
        struct pl_probe probe = probe_of(list, &row, cpu);
        probe.extra_columns = extra_columns;
        if (CPU_ISSET(cpu, &cpus))
            pl_counter_add_probe(list, counter, probe);
    }
}

static void add_activity(struct pl_counter_list *list)
{
    static const struct {
        const char *name;
        const char *title;
        uint32_t column;
        uint32_t extra_columns;
    } times[] = {
        {"cpu.user", "Time in user code", 0, 1},
        {"cpu.system", "Time in the kernel", 2, 0},
        {"cpu.idle", "Idle time", 3, 0},
        {"cpu.iowait", "Idle time with I/O outstanding", 4, 0},
        {"cpu.irq", "Time in interrupts", 5, 1},
    };
    double tick = 1.0 / (double)sysconf(_SC_CLK_TCK);
    for (size_t i = 0; i < PL_COUNT_OF(times); i++)
        add_core_lines(list,
                       (struct row){times[i].name, times[i].title, "s", "/proc/stat",
                                    .column = times[i].column, .scale = tick},
                       times[i].extra_columns);
    struct row contention = {
        "cpu.contention",  "Time that threads waited for a core", "s",
        "/proc/schedstat", .column = SCHEDSTAT_WAITING_COLUMN,    .scale = NANO};
    add_core_lines(list, contention, 0);
    add_row(list,
            &(struct row){contention.name, "Time in which a thread waited for a core", "s",
                          "/proc/pressure/cpu", "some ", PRESSURE_TOTAL_COLUMN, .scale = MICRO},
            "Activity");
}

static void add_system_rows(struct pl_counter_list *list)
{
    static const struct row activity[] = {
        {"os.runnable", "Threads running or ready to", "threads", "/proc/stat", "procs_running ",
         .reading_class = PL_READING_LEVEL},
        {"os.blocked", "Threads waiting for I/O", "threads", "/proc/stat", "procs_blocked ",
         .reading_class = PL_READING_LEVEL},
        {"os.switches", "Context switches", .path = "/proc/stat", .key = "ctxt "},
        {"os.interrupts", "Interrupts", .path = "/proc/stat", .key = "intr "},
        {"os.softirqs", "Soft interrupts", .path = "/proc/stat", .key = "softirq "},
        {"os.forks", "New threads and processes", .path = "/proc/stat", .key = "processes "},
        {"os.faults", "Page faults", .path = "/proc/vmstat", .key = "pgfault "},
        {"os.major-faults", "Page faults with I/O", .path = "/proc/vmstat", .key = "pgmajfault "},
    };
    static const char *const memory[][4] = {
        {"memory.used", "Memory in use", "MemTotal:", "MemAvailable:"},
        {"memory.free", "Free memory", "MemFree:"},
        {"memory.cached", "Page cache", "Cached:"},
        {"memory.dirty", "Memory waiting to be written", "Dirty:"},
        {"memory.slab", "Kernel objects", "Slab:"},
        {"memory.swap", "Swap in use", "SwapTotal:", "SwapFree:"},
    };
    for (size_t i = 0; i < PL_COUNT_OF(activity); i++)
        add_row(list, &activity[i], "Activity");
    for (size_t i = 0; i < PL_COUNT_OF(memory); i++)
        add_row(list,
                &(struct row){memory[i][0], memory[i][1], "bytes", "/proc/meminfo", memory[i][2], 0,
                              KIB, PL_READING_LEVEL, memory[i][3]},
                "Memory");
}

/* Adds one core's file to the counter of that name, if the core has it. */
static void add_core_file(struct pl_counter_list *list, struct row row, uint32_t cpu)
{
    if (!*pl_system_line("%s", row.path).text)
        return;
    struct pl_counter *counter = pl_counter_find(list, row.name);
    if (!counter)
        counter = pl_counter_add(list, PL_KIND_FILE, entry_of(&row, "Frequency and idle states"));
    pl_counter_add_probe(list, counter, probe_of(list, &row, cpu));
}

static void add_power_states(struct pl_counter_list *list, uint32_t cpu)
{
    const char *folder = pl_counter_text(list, PL_CPU_FOLDER "/cpu%u", cpu);
    add_core_file(list,
                  (struct row){"cpu.frequency", "Clock frequency", "Hz",
                               pl_counter_text(list, "%s/cpufreq/scaling_cur_freq", folder), "",
                               .scale = 1 / MILLI, .reading_class = PL_READING_LEVEL},
                  cpu);
    for (unsigned state = 0; state < MOST_IDLE_STATES; state++) {
        struct pl_line name = pl_system_line("%s/cpuidle/state%u/name", folder, state);
        if (!*name.text)
            break;
        add_core_file(list,
                      (struct row){pl_counter_text(list, "cpu.idle.%s", name.text),
                                   pl_counter_text(list, "Time in the idle state %s", name.text),
                                   "s",
                                   pl_counter_text(list, "%s/cpuidle/state%u/time", folder, state),
                                   "", .scale = MICRO},
                      cpu);
    }
}

/* The rows have their names, titles and paths relative to each device in the folder. */
static void add_devices(struct pl_counter_list *list, const char *prefix, const char *folder,
                        const struct row *rows, size_t count)
{
    PL_AUTO_BUFFER struct pl_buffer names = {0};
    struct pl_bytes rest = pl_system_list(&names, "*", "%s", folder);
    for (const char *device; (device = pl_list_next(&rest));) {
        bool is_empty_disk = pl_system_number(1, "%s/%s/size", folder, device) == 0;
        for (size_t i = 0; i < count && !is_empty_disk; i++) {
            struct row row = rows[i];
            row.name = pl_counter_text(list, "%s.%s.%s", prefix, device, row.name);
            row.title = pl_counter_text(list, "%s: %s", device, row.title);
            row.path = pl_counter_text(list, "%s/%s/%s", folder, device, row.path);
            add_row(list, &row, pl_equals(prefix, "disk") ? "Disk" : "Network");
        }
    }
}

void pl_discover_os_counters(struct pl_counter_list *list)
{
    const struct row disk[] = {
        {"read", "read", "bytes", "stat", "", 2, .scale = SECTOR_SIZE},
        {"write", "written", "bytes", "stat", "", 6, .scale = SECTOR_SIZE},
        {"busy", "time with I/O in flight", "s", "stat", "", 9, .scale = MILLI},
    };
    static const struct row network[] = {
        {"receive", "received", "bytes", "statistics/rx_bytes", .key = ""},
        {"transmit", "sent", "bytes", "statistics/tx_bytes", .key = ""},
    };
    add_activity(list);
    add_system_rows(list);
    cpu_set_t cpus = pl_cpus_present();
    for (uint32_t cpu = 0; cpu < pl_cpus_end(&cpus); cpu++)
        add_power_states(list, cpu);
    add_devices(list, "disk", "/sys/block", disk, PL_COUNT_OF(disk));
    add_devices(list, "net", "/sys/class/net", network, PL_COUNT_OF(network));
}
