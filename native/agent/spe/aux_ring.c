/* Maps and reads an AUX area. Mapping it writable makes the kernel stop at the reader's tail. */
#include "agent/spe/aux_ring.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    RECORDS_SIZE = 64 << 10,
    LEAST_PAGES = 2, /* the driver fills one half at a time */
};

static void *map(int fd, size_t offset, size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, (off_t)offset);
    return memory == MAP_FAILED ? NULL : memory; /* NOLINT(performance-no-int-to-ptr) */
}

int pl_aux_ring_open(struct pl_aux_ring *ring, int fd, uint32_t cpu, size_t size)
{
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    size_t records_size = PL_MAX((size_t)RECORDS_SIZE, page_size);
    uint8_t *memory = map(fd, 0, page_size + records_size);
    int failure = errno;
    if (!memory) {
        close(fd);
        return failure;
    }
    *ring = (struct pl_aux_ring){
        .records = {(void *)memory, memory + page_size, records_size, .fd = fd, .cpu = (int)cpu}};
    for (size = PL_MAX(size, LEAST_PAGES * page_size); size >= LEAST_PAGES * page_size; size /= 2) {
        ring->records.control->aux_offset = page_size + records_size;
        ring->records.control->aux_size = ring->size = size;
        if ((ring->bytes = map(fd, page_size + records_size, size)))
            return 0;
        failure = errno;
    }
    pl_aux_ring_close(ring);
    return failure;
}

void pl_aux_ring_close(struct pl_aux_ring *ring)
{
    if (ring->bytes)
        munmap((void *)ring->bytes, ring->size);
    pl_ring_close(&ring->records);
    *ring = (struct pl_aux_ring){0};
}

void pl_aux_ring_look(struct pl_aux_ring *ring)
{
    if (!ring->bytes)
        return;
    ring->head = __atomic_load_n(&ring->records.control->aux_head, __ATOMIC_ACQUIRE);
    pl_ring_look(&ring->records);
    /* What has been overwritten shows as a gap in the stream. */
    if (ring->head - ring->tail > ring->size)
        ring->tail = ring->head;
}

bool pl_aux_ring_next(struct pl_aux_ring *ring, size_t most, uint64_t *offset,
                      struct pl_bytes *bytes)
{
    if (!ring->bytes)
        return false;
    __atomic_store_n(&ring->records.control->aux_tail, ring->tail, __ATOMIC_RELEASE);
    size_t start = (size_t)ring->tail & (ring->size - 1);
    size_t size = PL_MIN((size_t)(ring->head - ring->tail), PL_MIN(most, ring->size - start));
    *offset = ring->tail;
    *bytes = (struct pl_bytes){ring->bytes + start, size};
    ring->tail += size;
    return size > 0;
}
