/* Reads /proc and /sys. */
#include "agent/system.h"

#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

enum {
    LONGEST_FILE = 32 << 20,
    FIELD_AFTER_NAME = 3,
};

PL_PRINTF(2, 0) static void format_path(char result[PATH_MAX], const char *format, va_list values)
{
    char path[PATH_MAX];
    if (vsnprintf(path, sizeof path, format, values) >= PATH_MAX)
        *path = '\0';
    const char *root = getenv("PATHLINE_SYSTEM_ROOT");
    if (!root || !*path || snprintf(result, PATH_MAX, "%s%s", root, path) >= PATH_MAX ||
        access(result, F_OK) != 0)
        memcpy(result, path, strlen(path) + 1);
}

#define FORMAT_PATH(path, format)                                                                  \
    do {                                                                                           \
        va_list values;                                                                            \
        va_start(values, format);                                                                  \
        format_path(path, format, values);                                                         \
        va_end(values);                                                                            \
    } while (0)

const char *pl_system_path(char result[PATH_MAX], const char *format, ...)
{
    FORMAT_PATH(result, format);
    return result;
}

static bool load(const char *path, struct pl_buffer *text)
{
    text->size = 0;
    return pl_succeeded(pl_file_load(path, LONGEST_FILE, text));
}

bool pl_system_read(struct pl_buffer *text, const char *format, ...)
{
    char path[PATH_MAX];
    FORMAT_PATH(path, format);
    return load(path, text);
}

static struct pl_line first_line(const char *path)
{
    struct pl_line line = {{0}};
    PL_AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd < 0 || read(fd, line.text, sizeof line.text - 1) <= 0)
        return line;
    const char *start = line.text + strspn(line.text, " \t");
    size_t length = strcspn(start, "\n");
    while (length && isspace((unsigned char)start[length - 1]))
        length--;
    memmove(line.text, start, length);
    line.text[length] = '\0';
    return line;
}

struct pl_line pl_system_line(const char *format, ...)
{
    char path[PATH_MAX];
    FORMAT_PATH(path, format);
    return first_line(path);
}

int64_t pl_system_number(int64_t fallback, const char *format, ...)
{
    char path[PATH_MAX];
    FORMAT_PATH(path, format);
    struct pl_line line = first_line(path);
    char *end;
    int64_t number = strtoll(line.text, &end, 0);
    return end == line.text ? fallback : number;
}

struct pl_bytes pl_system_list(struct pl_buffer *names, const char *pattern, const char *format,
                               ...)
{
    char path[PATH_MAX];
    FORMAT_PATH(path, format);
    names->size = 0;
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, NULL, versionsort);
    for (int i = 0; i < count; i++) {
        if (fnmatch(pattern, entries[i]->d_name, FNM_PERIOD) == 0)
            pl_buffer_put_string(names, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return pl_buffer_bytes(names);
}

bool pl_process_read(struct pl_buffer *text, uint32_t pid, const char *name)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "/proc/%u/%s", pid, name);
    return load(path, text);
}

const char *pl_find_key(const char *text, const char *key)
{
    for (const char *line = text; line; line = strchr(line, '\n')) {
        line += strspn(line, " \t\n");
        if (pl_starts_with(line, key))
            return line + strlen(key);
    }
    return NULL;
}

uint64_t pl_process_stat_field(uint32_t pid, unsigned field)
{
    PL_AUTO_BUFFER struct pl_buffer text = {0};
    pl_process_read(&text, pid, "stat");
    const char *place = strrchr(pl_buffer_text(&text), ')'); /* the name may hold anything */
    for (unsigned next = FIELD_AFTER_NAME; place && next <= field; next++)
        place = strchr(place + 1, ' ');
    return place ? strtoull(place, NULL, 10) : 0;
}

cpu_set_t pl_cpus_parse(const char *list)
{
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    while (isdigit((unsigned char)*list)) {
        char *end;
        unsigned long first = strtoul(list, &end, 10);
        unsigned long last = *end == '-' ? strtoul(end + 1, &end, 10) : first;
        for (unsigned long cpu = first; cpu <= last && cpu < CPU_SETSIZE; cpu++)
            CPU_SET(cpu, &cpus);
        list = end + strspn(end, ", ");
    }
    return cpus;
}

struct pl_line pl_cpus_format(const cpu_set_t *cpus)
{
    PL_AUTO_BUFFER struct pl_buffer text = {0};
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, cpus))
            continue;
        pl_buffer_print(&text, "%s%zu", text.size ? "," : "", cpu);
        size_t first = cpu;
        while (CPU_ISSET(cpu + 1, cpus))
            cpu++;
        if (cpu > first)
            pl_buffer_print(&text, "-%zu", cpu);
    }
    struct pl_line line;
    snprintf(line.text, sizeof line.text, "%s", pl_buffer_text(&text));
    return line;
}

cpu_set_t pl_cpus_online(void)
{
    cpu_set_t cpus = pl_cpus_parse(pl_system_line(PL_CPU_FOLDER "/online").text);
    if (!CPU_COUNT(&cpus))
        sched_getaffinity(0, sizeof cpus, &cpus);
    return cpus;
}

cpu_set_t pl_cpus_present(void)
{
    cpu_set_t cpus = pl_cpus_parse(pl_system_line(PL_CPU_FOLDER "/present").text);
    cpu_set_t online = pl_cpus_online();
    CPU_OR(&cpus, &cpus, &online);
    return cpus;
}

uint32_t pl_cpus_end(const cpu_set_t *cpus)
{
    uint32_t end = CPU_SETSIZE;
    while (end && !CPU_ISSET(end - 1, cpus))
        end--;
    return end;
}

bool pl_move_to_cpu(uint32_t cpu, cpu_set_t *before)
{
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(cpu, &only);
    return sched_getaffinity(0, sizeof *before, before) == 0 &&
           sched_setaffinity(0, sizeof only, &only) == 0;
}

enum pl_arch pl_kernel_arch(void)
{
    struct utsname names;
    if (uname(&names) != 0 || pl_arch_host() != PL_ARCH_ARM)
        return pl_arch_host();
    /* A 64-bit kernel calls itself armv8l to a program with the 32-bit personality. */
    return pl_equals(names.machine, "armv8l") ? PL_ARCH_AARCH64 : pl_arch_from_name(names.machine);
}
