/* The agent's side of pathline_annotate.h. */
#include "agent/annotations/rings.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "agent/processes.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

enum {
    WORD = 8,
    SIZE_MASK = (1 << PATHLINE_KIND_SHIFT_) - 1,
    MOST_RINGS = 1024,
    SMALLEST_RING = 1 << 16,
    LARGEST_RING = 1 << 26,
    MOST_OUTER_TIDS = 1 << 16,
    /* A ring is read the more often, the more is written into it. */
    QUIET_MS = 100,
    ACTIVE_MS = 25,
    BUSY_MS = 2,
    BUSY_SHARE = 32,
};

static uint32_t load(const uint32_t *place)
{
    return __atomic_load_n(place, __ATOMIC_ACQUIRE);
}

#define STORE(place, value) __atomic_store_n(place, value, __ATOMIC_RELEASE)

static uint32_t seconds_now(void)
{
    return (uint32_t)(pl_clock_monotonic_ns() / PL_NS_PER_SECOND);
}

static void close_ring(struct pl_shared_ring *ring)
{
    STORE(&ring->shared->epoch, 0);
    munmap(ring->shared, sizeof *ring->shared + ring->bytes);
    close(ring->fd);
    pl_map_deinit(&ring->outer_tids);
}

void pl_shared_rings_deinit(struct pl_shared_rings *rings)
{
    for (size_t i = 0; i < rings->list.count; i++)
        close_ring(&rings->list.items[i]);
    pl_vector_deinit(&rings->list);
    pl_buffer_deinit(&rings->messages);
}

/* Returns false if the program had stopped recording, because its lease ran out. */
static bool renew_lease(struct pathline_ring_ *shared)
{
    bool had_run_out = load(&shared->until_s) < seconds_now();
    STORE(&shared->until_s, seconds_now() + PATHLINE_LEASE_S_);
    if (load(&shared->epoch))
        return true;
    STORE(&shared->epoch, __atomic_add_fetch(&shared->last_epoch, 1, __ATOMIC_RELAXED));
    return !had_run_out;
}

/* Null unless it is a ring, with a size that cannot shrink under the mapping. */
static struct pathline_ring_ *map_ring(int fd, uint64_t file_size, uint32_t *bytes)
{
    struct pathline_ring_ head;
    int seals = fcntl(fd, F_GET_SEALS);
    if (seals < 0 || !(seals & F_SEAL_SHRINK) || pread(fd, &head, sizeof head, 0) != sizeof head ||
        head.version != PATHLINE_VERSION_ || head.bytes < SMALLEST_RING ||
        head.bytes > LARGEST_RING || pl_count_bits(head.bytes) != 1 ||
        file_size != sizeof head + head.bytes || pl_file_info(fd).size != file_size)
        return NULL;
    *bytes = head.bytes;
    void *memory = mmap(NULL, (size_t)file_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

static void count_refusal(struct pl_shared_rings *rings, int fd)
{
    uint32_t version;
    if (pread(fd, &version, sizeof version, offsetof(struct pathline_ring_, version)) ==
            sizeof version &&
        version > PATHLINE_VERSION_)
        rings->newer_version = version;
    else
        rings->broken++;
}

struct pl_error *pl_shared_rings_add(struct pl_shared_rings *rings, int fd, struct pl_outlet outlet,
                                     bool *is_taken)
{
    PL_AUTO_CLOSE int owned = fd;
    struct pl_file_info file = pl_file_info(fd);
    for (size_t i = 0; i < rings->list.count; i++) {
        if (rings->list.items[i].inode == file.inode) {
            pl_file_close(&owned); /* which gives up the claim */
            pl_claim(rings->list.items[i].fd);
            return NULL;
        }
    }
    if ((*is_taken = !pl_claim(fd)))
        return NULL;
    PL_TRY_ALLOC(pl_vector_reserve(&rings->list, rings->list.count + 1));
    struct pl_shared_ring ring = {.fd = fd, .inode = file.inode, .outlet = outlet};
    if (rings->list.count == MOST_RINGS || !(ring.shared = map_ring(fd, file.size, &ring.bytes))) {
        count_refusal(rings, fd);
        return NULL;
    }
    owned = -1;
    rings->list.items[rings->list.count++] = ring;
    if (!load(&ring.shared->epoch))
        STORE(&ring.shared->dropped, 0);
    renew_lease(ring.shared);
    pl_outlet_put(rings->records, outlet, 0,
                  (struct pl_bytes){(const uint8_t *)PL_RING_GREETING, strlen(PL_RING_GREETING)});
    return NULL;
}

static uint32_t outer_tid(struct pl_shared_ring *ring, uint32_t tid)
{
    if (ring->outer_tids.count >= MOST_OUTER_TIDS)
        pl_map_clear(&ring->outer_tids);
    uint32_t outer = pl_map_get(&ring->outer_tids, tid);
    if (outer == PL_NONE && (outer = pl_outer_tid(ring->outlet.pid, tid)) != PL_NONE)
        pl_map_insert(&ring->outer_tids, tid, outer);
    return outer;
}

/* Copies a message out, and leaves the zeros that the program relies on. */
static void take_message(struct pl_shared_rings *rings, struct pl_shared_ring *ring,
                         uint32_t offset, uint32_t word)
{
    uint8_t *bytes = (uint8_t *)(ring->shared + 1);
    uint32_t size = word & SIZE_MASK;
    uint32_t fitting = PL_MIN(size, ring->bytes - offset);
    uint8_t *copy = pl_buffer_extend(&rings->messages, size);
    if (copy) {
        struct pathline_message_ message;
        memcpy(copy, bytes + offset, fitting);
        memcpy(copy + fitting, bytes, size - fitting);
        memcpy(&message, copy, sizeof message);
        message.word = word;
        if (message.time_ns < rings->start_ns) {
            rings->messages.size -= size;
            STORE(&ring->shared->dropped, 0); /* for want of a reader */
        } else if (ring->shared->pid != ring->outlet.pid) {
            message.tid = outer_tid(ring, message.tid);
        }
        memcpy(copy, &message, sizeof message);
    }
    memset(bytes + offset, 0, fitting);
    memset(bytes, 0, size - fitting);
}

/* Returns how many bytes there were, or PL_NONE if the program has overwritten the ring. */
static uint32_t drain_ring(struct pl_shared_rings *rings, struct pl_shared_ring *ring,
                           bool has_died)
{
    struct pathline_ring_ *shared = ring->shared;
    const uint32_t *words = (const uint32_t *)(shared + 1);
    uint32_t first = load(&shared->tail);
    uint32_t waiting = load(&shared->head) - first;
    uint32_t taken = 0;
    bool is_sound = first % WORD == 0 && waiting <= ring->bytes;
    rings->messages.size = 0;
    while (is_sound && taken < waiting) {
        uint32_t offset = (first + taken) % ring->bytes;
        uint32_t word = load(&words[offset / sizeof word]);
        uint32_t size = word ? word & SIZE_MASK : WORD;
        bool is_written = word > SIZE_MASK;
        if (!is_written && !has_died)
            break;
        is_sound = (!word || size >= sizeof(struct pathline_message_)) && size % WORD == 0 &&
                   size <= waiting - taken;
        if (is_sound && is_written)
            take_message(rings, ring, offset, word);
        if (is_sound)
            STORE(&shared->tail, first + (taken += size));
    }
    if (rings->messages.size)
        pl_outlet_put(rings->records, ring->outlet, 0, pl_buffer_bytes(&rings->messages));
    return is_sound ? taken : PL_NONE;
}

uint64_t pl_shared_rings_drain(struct pl_shared_rings *rings, bool is_end)
{
    uint64_t wait_ms = QUIET_MS;
    size_t kept = 0;
    for (size_t i = 0; i < rings->list.count; i++) {
        struct pl_shared_ring ring = rings->list.items[i];
        bool has_died = false;
        if (is_end || seconds_now() >= ring.next_look_s) {
            has_died = !pl_process_is_alive(ring.outlet.pid);
            wait_ms = ring.next_look_s ? wait_ms : BUSY_MS;
            ring.next_look_s = seconds_now() + 1;
        }
        bool has_ended = is_end || has_died;
        rings->broken += !renew_lease(ring.shared);
        /* While the host is behind, the program does the dropping, and knows what it lost. */
        bool may_wait = !has_ended && pl_records_must_drop(rings->records, false);
        uint32_t taken = may_wait ? 0 : drain_ring(rings, &ring, has_died);
        rings->dropped += __atomic_exchange_n(&ring.shared->dropped, 0, __ATOMIC_RELAXED);
        rings->broken += taken == PL_NONE;
        if (has_ended || taken == PL_NONE) {
            pl_outlet_put(rings->records, ring.outlet, 0, (struct pl_bytes){0});
            close_ring(&ring);
            continue;
        }
        if (taken)
            wait_ms = PL_MIN(wait_ms, taken > ring.bytes / BUSY_SHARE ? BUSY_MS : ACTIVE_MS);
        rings->list.items[kept++] = ring;
    }
    rings->list.count = kept;
    return wait_ms * PL_NS_PER_MS;
}

static bool names_a_ring(int folder_fd, const char *link)
{
    char target[sizeof "/memfd:" PATHLINE_RING_NAME_ " (deleted)"] = "";
    return readlinkat(folder_fd, link, target, sizeof target - 1) > 0 &&
           pl_starts_with(target, "/memfd:" PATHLINE_RING_NAME_);
}

/* The process could put a device under the same number, so it is looked at before it is opened. */
static int open_ring(int folder_fd, const char *link)
{
    char path[sizeof "/proc/self/fd/-2147483648"];
    PL_AUTO_CLOSE int handle = openat(folder_fd, link, O_PATH | O_CLOEXEC);
    snprintf(path, sizeof path, "/proc/self/fd/%d", handle);
    int fd = handle >= 0 && names_a_ring(AT_FDCWD, path) ? open(path, O_RDWR | O_CLOEXEC) : -1;
    uint32_t magic;
    /* One that is still being made will be offered. */
    if (fd >= 0 && (pread(fd, &magic, sizeof magic, 0) != sizeof magic || magic != PATHLINE_MAGIC_))
        pl_file_close(&fd);
    return fd;
}

struct pl_error *pl_find_rings(uint32_t pid, pl_ring_visitor *visit, void *context)
{
    char path[sizeof "/proc/4294967295/fd"];
    snprintf(path, sizeof path, "/proc/%u/fd", pid);
    DIR *folder = opendir(path);
    struct pl_error *error = NULL;
    for (const struct dirent *entry; folder && !error && (entry = readdir(folder));) {
        int fd = names_a_ring(dirfd(folder), entry->d_name)
                     ? open_ring(dirfd(folder), entry->d_name)
                     : -1;
        if (fd >= 0)
            error = visit(context, fd, pid);
    }
    if (folder)
        closedir(folder);
    return error;
}
