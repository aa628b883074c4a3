/* Reads a perf ring buffer. */
#include "agent/ring.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "agent/system.h"
#include "base/clock.h"
#include "base/cursor.h"
#include "base/file.h"

enum {
    LARGEST_RECORD = 1 << 16,
    THREAD_NAME_SIZE = 16,
    TIME_FROM_END = 3 * sizeof(uint64_t), /* the core and the identifier follow it */
    CLOCK_TRIES = 5,
};

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

int pl_ring_open_event(struct pl_ring *ring, const struct perf_event_attr *attr, int cpu,
                       size_t size)
{
    size = PL_MAX(size, page_size());
    int fd = pl_perf_open(attr, 0, cpu, -1);
    if (fd < 0)
        return errno;
    uint8_t *memory = mmap(NULL, page_size() + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (memory == MAP_FAILED) { /* NOLINT(performance-no-int-to-ptr) */
        int failure = errno;
        close(fd);
        return failure;
    }
    *ring = (struct pl_ring){(void *)memory, memory + page_size(), size, .fd = fd, .cpu = cpu};
    return 0;
}

int pl_ring_open(struct pl_ring *ring, const struct pl_features *features, int cpu, size_t size,
                 size_t wake_bytes)
{
    struct perf_event_attr attr = pl_attr_blank(features);
    attr.watermark = 1;
    attr.wakeup_watermark = (uint32_t)wake_bytes;
    return pl_ring_open_event(ring, &attr, cpu, size);
}

void pl_ring_close(struct pl_ring *ring)
{
    if (ring->control) {
        munmap(ring->control, page_size() + ring->size);
        close(ring->fd);
    }
    *ring = (struct pl_ring){0};
}

void pl_raise_locked_memory_limit(void)
{
    struct rlimit locked;
    if (getrlimit(RLIMIT_MEMLOCK, &locked) == 0)
        setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){locked.rlim_max, locked.rlim_max});
}

void pl_ring_look(struct pl_ring *ring)
{
    if (!ring->control)
        return;
    ring->head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
    if (ring->head != ring->tail)
        ring->was_full = ring->head - ring->tail + LARGEST_RECORD > ring->size;
}

bool pl_ring_next(struct pl_ring *ring, struct pl_buffer *scratch, struct pl_bytes *record)
{
    if (!ring->control)
        return false;
    __atomic_store_n(&ring->control->data_tail, ring->tail, __ATOMIC_RELEASE);
    if (ring->tail == ring->head)
        return false;
    size_t offset = (size_t)ring->tail & (ring->size - 1);
    struct perf_event_header header; /* never wraps: records are multiples of its size */
    memcpy(&header, ring->data + offset, sizeof header);
    if (header.size < sizeof header || header.size > ring->head - ring->tail) {
        ring->tail = ring->head;
        return false;
    }
    ring->tail += header.size;
    *record = (struct pl_bytes){ring->data + offset, header.size};
    size_t before_end = ring->size - offset;
    if (header.size > before_end) {
        scratch->size = 0;
        pl_buffer_put(scratch, record->data, before_end);
        pl_buffer_put(scratch, ring->data, header.size - before_end);
        *record = pl_buffer_bytes(scratch);
    }
    return true;
}

/* An event on the agent that writes a record whenever `rename_self` is called. */
static struct perf_event_attr renaming_attr(const struct pl_features *features)
{
    struct perf_event_attr attr = pl_attr_blank(features);
    attr.disabled = 0;
    attr.comm = 1;
    return attr;
}

static void rename_self(void)
{
    char name[THREAD_NAME_SIZE] = "";
    prctl(PR_GET_NAME, name);
    prctl(PR_SET_NAME, name);
}

void pl_ring_provoke(struct pl_ring *ring, const struct pl_features *features)
{
    struct perf_event_attr attr = renaming_attr(features);
    PL_AUTO_CLOSE int fd = pl_perf_open(&attr, 0, ring->cpu, -1);
    cpu_set_t before;
    if (fd < 0 || ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) != 0 ||
        !pl_move_to_cpu((uint32_t)ring->cpu, &before))
        return;
    rename_self();
    sched_setaffinity(0, sizeof before, &before);
}

bool pl_measure_clock_offset(int64_t *offset_ns)
{
    struct perf_event_attr attr = renaming_attr(&(struct pl_features){0});
    PL_CLEANUP(pl_ring_close) struct pl_ring ring = {0};
    PL_AUTO_BUFFER struct pl_buffer scratch = {0};
    if (pl_ring_open_event(&ring, &attr, -1, 0) != 0)
        return false;
    uint64_t least_doubt_ns = UINT64_MAX;
    for (int i = 0; i < CLOCK_TRIES; i++) {
        uint64_t before_ns = pl_clock_monotonic_ns();
        rename_self();
        uint64_t doubt_ns = pl_clock_monotonic_ns() - before_ns;
        struct pl_bytes record;
        pl_ring_look(&ring);
        if (!pl_ring_next(&ring, &scratch, &record) || doubt_ns >= least_doubt_ns)
            continue;
        least_doubt_ns = doubt_ns;
        struct pl_cursor time = pl_cursor_at(record, record.size - TIME_FROM_END);
        *offset_ns = (int64_t)(before_ns + doubt_ns / 2 - pl_cursor_u64(&time));
    }
    return least_doubt_ns != UINT64_MAX;
}
