/* Finds the files in which JIT compilers name their code. */
#include "agent/jit.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "agent/images.h"
#include "agent/system.h"
#include "base/clock.h"
#include "base/text.h"

enum {
    STAT_START_TIME = 22,
    CLOCK_SLACK_SECONDS = 2,
};

void pl_jit_notes_deinit(struct pl_jit_notes *jit)
{
    if (jit->is_active) {
        pl_file_close(&jit->folder_fd);
        pl_file_close(&jit->dump_fd);
    }
    *jit = (struct pl_jit_notes){0};
}

static uint64_t age_ns(uint32_t pid)
{
    struct timespec boot = {0};
    clock_gettime(CLOCK_BOOTTIME, &boot);
    uint64_t ticks = pl_process_stat_field(pid, STAT_START_TIME);
    uint64_t started = ticks ? ticks / (uint64_t)sysconf(_SC_CLK_TCK) : (uint64_t)boot.tv_sec;
    return ((uint64_t)boot.tv_sec + CLOCK_SLACK_SECONDS - started) * PL_NS_PER_SECOND;
}

static void activate(struct pl_jit_notes *jit, uint32_t pid)
{
    *jit = (struct pl_jit_notes){true, -1, -1, .inner_pid = pid, .uid = geteuid()};
    uint64_t now_ns = pl_clock_wall_ns();
    uint64_t lived_ns = age_ns(pid);
    jit->born_wall_ns = now_ns - PL_MIN(now_ns, lived_ns);

    PL_AUTO_BUFFER struct pl_buffer status = {0};
    pl_process_read(&status, pid, "status");
    const char *uids = pl_find_key(pl_buffer_text(&status), "Uid:");
    if (uids)
        jit->uid = (uint32_t)strtoul(uids, NULL, 10);
    char *end;
    for (const char *pids = pl_find_key(pl_buffer_text(&status), "NSpid:"); pids && *pids == '\t';
         pids = end)
        jit->inner_pid = (uint32_t)strtoul(pids, &end, 10);

    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "/proc/%u/root/tmp", pid);
    struct pl_file_info its = pl_path_info(folder);
    struct pl_file_info own = pl_path_info("/tmp");
    if (its.device != own.device || its.inode != own.inode)
        jit->folder_fd = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

void pl_jit_notes_add_mapping(struct pl_jit_notes *jit, uint32_t pid, const char *path)
{
    if (!jit->is_active)
        activate(jit, pid);
    if (jit->dump_fd >= 0 || fnmatch("jit-*.dump", pl_path_name(path), 0) != 0)
        return;
    jit->dump_fd = pl_open_in_process(pid, path);
    if (jit->dump_fd < 0)
        pl_error_destroy(pl_file_open(path, &jit->dump_fd));
}

/* Anyone can write to /tmp. The agent may be root, and must not be led to another user's file. */
static struct pl_error *queue_file(const struct pl_jit_notes *jit, uint32_t pid, int fd,
                                   const char *ending, struct pl_transfers *transfers)
{
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_uid != jit->uid || pl_file_info(fd).modified_ns < jit->born_wall_ns) {
        pl_file_close(&fd);
        return NULL;
    }
    char copy[NAME_MAX];
    snprintf(copy, sizeof copy, "jit-%u-%" PRIu64 ".%s", pid, jit->born_wall_ns / PL_NS_PER_MS,
             ending);
    return pl_transfers_add(
        transfers, (struct pl_transfer){
                       .role = PL_ROLE_JIT, .path = copy, .copy = copy, .pid = pid, .fd = fd});
}

struct pl_error *pl_jit_notes_collect(struct pl_jit_notes *jit, uint32_t pid,
                                      struct pl_transfers *transfers)
{
    if (!jit->is_active)
        return NULL;
    char name[NAME_MAX];
    snprintf(name, sizeof name, "%sperf-%u.map", jit->folder_fd < 0 ? "/tmp/" : "", jit->inner_pid);
    int map_fd = openat(jit->folder_fd, name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    PL_TRY(queue_file(jit, pid, map_fd, "map", transfers));
    int dump_fd = jit->dump_fd;
    jit->dump_fd = -1;
    return queue_file(jit, pid, dump_fd, "dump", transfers);
}
