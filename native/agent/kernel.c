/* Reads what the capture needs to know of the kernel. */
#include "agent/kernel.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "agent/system.h"
#include "base/clock.h"
#include "base/host.h"
#include "base/text.h"

enum {
    MODULE_ADDRESS_COLUMN = 5, /* of /proc/modules: name, size, users, dependents, state, address */
    KALLSYMS_PEEK_SIZE = 4096,
};

void pl_kernel_deinit(struct pl_kernel *kernel)
{
    pl_interner_deinit(&kernel->modules);
}

static void list_cpus(const cpu_set_t *cpus, struct pl_buffer *list)
{
    for (uint32_t cpu = 0; cpu < pl_cpus_end(cpus); cpu++) {
        if (!CPU_ISSET(cpu, cpus))
            continue;
        int64_t cluster = pl_system_number(-1, PL_CPU_FOLDER "/cpu%u/topology/cluster_id", cpu);
        if (cluster < 0)
            cluster = pl_system_number(0, PL_CPU_FOLDER "/cpu%u/topology/physical_package_id", cpu);
        pl_list_add(list, "%u %" PRId64 " %" PRId64 " %" PRId64 " 0x%" PRIx64, cpu, cluster,
                    pl_system_number(0, PL_CPU_FOLDER "/cpu%u/cpu_capacity", cpu),
                    pl_system_number(0, PL_CPU_FOLDER "/cpu%u/cpufreq/cpuinfo_max_freq", cpu),
                    pl_system_number(0, PL_CPU_FOLDER "/cpu%u/regs/identification/midr_el1", cpu));
    }
}

static void list_pmus(struct pl_buffer *list)
{
    PL_AUTO_BUFFER struct pl_buffer names = {0};
    struct pl_bytes rest = pl_system_list(&names, "*", PL_PMU_FOLDER);
    for (const char *name; (name = pl_list_next(&rest));) {
        struct pl_line cpus = pl_system_line(PL_PMU_FOLDER "/%s/cpus", name);
        if (!*cpus.text)
            cpus = pl_system_line(PL_PMU_FOLDER "/%s/cpumask", name);
        pl_list_add(list, "%s %" PRId64 " %s", name,
                    pl_system_number(-1, PL_PMU_FOLDER "/%s/type", name), cpus.text);
    }
}

static struct pl_error *queue_vdso(struct pl_transfers *transfers)
{
    struct pl_bytes memory = pl_host_vdso();
    if (!memory.size)
        return NULL;
    return pl_transfers_add(
        transfers,
        (struct pl_transfer){
            .role = PL_ROLE_IMAGE, .path = "[vdso]", .copy = "vdso", .fd = -1, .memory = memory});
}

struct pl_error *pl_kernel_describe(struct pl_kernel *kernel)
{
    PL_AUTO_BUFFER struct pl_buffer cpus = {0};
    PL_AUTO_BUFFER struct pl_buffer pmus = {0};
    struct utsname names = {0};
    uname(&names);
    cpu_set_t present = pl_cpus_present();
    list_cpus(&present, &cpus);
    list_pmus(&pmus);
    struct pl_build_id build_id = pl_host_kernel_build_id();
    bool is_named_right = pl_arch_from_name(names.machine) == pl_kernel_arch();
    pl_link_send(kernel->transfers->link, PL_CHUNK_TARGET,
                 &(struct pl_target_description){
                     .machine = is_named_right ? names.machine : pl_arch_name(pl_kernel_arch()),
                     .host_name = names.nodename,
                     .kernel_release = names.release,
                     .kernel_build_id = {build_id.bytes, build_id.size},
                     .cpu_count = pl_cpus_end(&present),
                     .page_size = (uint64_t)sysconf(_SC_PAGESIZE),
                     .cpus = pl_buffer_bytes(&cpus),
                     .pmus = pl_buffer_bytes(&pmus),
                 });
    return queue_vdso(kernel->transfers);
}

bool pl_kernel_shows_addresses(void)
{
    char path[PATH_MAX];
    char text[KALLSYMS_PEEK_SIZE] = "";
    PL_AUTO_CLOSE int fd = open(pl_system_path(path, "/proc/kallsyms"), O_RDONLY | O_CLOEXEC);
    if (fd < 0 || read(fd, text, sizeof text - 1) <= 0)
        return false;
    for (const char *line = text; line; line = strchr(line + 1, '\n')) {
        if (strtoull(line, NULL, 16))
            return true;
    }
    return false;
}

static struct pl_error *queue_symbols(struct pl_kernel *kernel, const char *copy,
                                      const char *line_ending)
{
    char path[PATH_MAX];
    return pl_transfers_add(kernel->transfers,
                            (struct pl_transfer){.role = PL_ROLE_KALLSYMS,
                                                 .path = "/proc/kallsyms",
                                                 .copy = copy,
                                                 .fd = -1,
                                                 .source = pl_system_path(path, "/proc/kallsyms"),
                                                 .line_ending = line_ending});
}

static void list_sections(const char *module, struct pl_buffer *list)
{
    PL_AUTO_BUFFER struct pl_buffer names = {0};
    struct pl_bytes rest = pl_system_list(&names, ".*text*", "/sys/module/%s/sections", module);
    for (const char *name; (name = pl_list_next(&rest));) {
        struct pl_line line = pl_system_line("/sys/module/%s/sections/%s", module, name);
        uint64_t address = strtoull(line.text, NULL, 16);
        if (address)
            pl_list_add(list, "%" PRIx64 " %s", address, name);
    }
}

static struct pl_error *describe_module(struct pl_kernel *kernel, char *line)
{
    const char *columns[MODULE_ADDRESS_COLUMN + 1];
    for (size_t i = 0; i < PL_COUNT_OF(columns); i++)
        columns[i] = line ? strsep(&line, " ") : "";
    struct pl_module_note note = {
        .name = columns[0],
        .runtime_addr = strtoull(columns[MODULE_ADDRESS_COLUMN], NULL, 16),
        .size = strtoull(columns[1], NULL, 10),
        .since_ns = kernel->scanned_ns,
    };
    PL_AUTO_FREE char *key = pl_format("%s %" PRIx64, note.name, note.runtime_addr);
    PL_TRY_ALLOC(key);
    if (!note.runtime_addr || pl_interner_find(&kernel->modules, key) != PL_NONE)
        return NULL;

    PL_AUTO_BUFFER struct pl_buffer notes = {0};
    PL_AUTO_BUFFER struct pl_buffer sections = {0};
    list_sections(note.name, &sections);
    /* The sections appear in sysfs while it loads, a little after its line. */
    if (!sections.size && pl_equals(columns[MODULE_ADDRESS_COLUMN - 1], "Loading"))
        return NULL;
    uint32_t number = pl_intern(&kernel->modules, key);
    PL_TRY_ALLOC(number != PL_NONE);
    pl_system_read(&notes, "/sys/module/%s/notes/.note.gnu.build-id", note.name);
    struct pl_build_id build_id = pl_build_id_from_notes(pl_buffer_bytes(&notes));
    note.build_id = (struct pl_bytes){build_id.bytes, build_id.size};
    note.sections = pl_buffer_bytes(&sections);
    pl_link_send(kernel->transfers->link, PL_CHUNK_MODULE, &note);
    if (!kernel->scanned_ns)
        return NULL;
    PL_AUTO_FREE char *copy = pl_format("kallsyms-%u.zst", number);
    PL_AUTO_FREE char *ending = pl_format("[%s]", note.name);
    PL_TRY_ALLOC(copy && ending);
    return queue_symbols(kernel, copy, ending);
}

struct pl_error *pl_kernel_scan_modules(struct pl_kernel *kernel)
{
    if (!kernel->is_sampled)
        return NULL;
    PL_AUTO_BUFFER struct pl_buffer text = {0};
    uint64_t now_ns = pl_clock_monotonic_ns();
    pl_system_read(&text, "/proc/modules");
    for (char *rest = text.size ? (char *)pl_buffer_text(&text) : NULL; rest;)
        PL_TRY(describe_module(kernel, strsep(&rest, "\n")));
    kernel->scanned_ns = now_ns;
    return NULL;
}

struct pl_error *pl_kernel_note_sampled(struct pl_kernel *kernel)
{
    if (kernel->is_sampled)
        return NULL;
    kernel->is_sampled = true;
    if (!pl_kernel_shows_addresses()) {
        pl_link_warn(kernel->transfers->link,
                     "add --sudo, and check that kernel.kptr_restrict is at most 1 and that the "
                     "kernel has CONFIG_KALLSYMS",
                     "kernel functions have no names: /proc/kallsyms gives no addresses");
        return NULL;
    }
    PL_TRY(queue_symbols(kernel, "kallsyms.zst", NULL));
    return pl_kernel_scan_modules(kernel);
}
