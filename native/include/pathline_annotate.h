/* Annotations for programs that Pathline profiles: spans, markers and counters.
 *
 *     pathline_span_begin("render", "frame");
 *     pathline_counter_set("queue", "frames", waiting);
 *     pathline_span_end("render");
 *
 * Copy this one file into a C99 or C++11 program for Linux. It has nothing to link or to set up.
 * Any thread may call it, also after a fork. No call waits, and none changes errno. While nothing
 * is capturing, a call reads one flag. Define PATHLINE_DISABLE to compile the calls away.
 *
 * Names that end in an underscore are private. SPDX-License-Identifier: Apache-2.0
 */
#ifndef PATHLINE_ANNOTATE_H
#define PATHLINE_ANNOTATE_H

#include <stddef.h>
#include <stdint.h>

/* Whether the calls below may be recorded now. Ask before preparing a costly text. */
static inline int pathline_is_capturing(void);

/* Spans belong to the calling thread, and nest within each channel. An end closes the innermost.
 * Texts are copied: up to 255 bytes of a channel's or counter's name, and 1023 of any other. */
static inline void pathline_span_begin(const char *channel, const char *name);
static inline void pathline_span_end(const char *channel);

/* An instant. */
static inline void pathline_marker(const char *text);

/* A level, which holds until the next; and an amount that happens now. The unit may be "". */
static inline void pathline_counter_set(const char *name, const char *unit, int64_t value);
static inline void pathline_counter_add(const char *name, const char *unit, int64_t amount);

/* With a printf format and its arguments, which are evaluated only during a capture. */
#define pathline_span_beginf(channel, ...)                                                         \
    (pathline_is_capturing() ? pathline_print_(PATHLINE_BEGIN_, (channel), __VA_ARGS__) : (void)0)
#define pathline_markerf(...)                                                                      \
    (pathline_is_capturing() ? pathline_print_(PATHLINE_MARKER_, "", __VA_ARGS__) : (void)0)

#ifdef __cplusplus
namespace pathline
{

/* A span that ends with its scope. The channel's name must last as long. */
class span
{
  public:
    span(const char *channel, const char *name) noexcept : channel_(channel)
    {
        pathline_span_begin(channel, name);
    }
    ~span()
    {
        pathline_span_end(channel_);
    }
    span(const span &) = delete;
    span &operator=(const span &) = delete;

  private:
    const char *channel_;
};

} /* namespace pathline */
#endif

/* The rest is the implementation. A program writes into a ring in a memory file, which the agent
 * maps too. Pathline's docs/annotation-format.md specifies it. */

#define PATHLINE_RING_NAME_ "pathline-annotate"

enum {
    PATHLINE_MAGIC_ = 0x4e414c50, /* "PLAN" */
    PATHLINE_VERSION_ = 1,
    PATHLINE_RING_BYTES_ = 2 << 20,
    PATHLINE_AGENTS_ = 16,  /* each listens on a socket with the ring's name, a dash and a letter */
    PATHLINE_OFFER_ = 'R',  /* the message that carries a ring to them */
    PATHLINE_LEASE_S_ = 10, /* without word from an agent for this long, recording stops */
    PATHLINE_NAME_BYTES_ = 256,
    PATHLINE_TEXT_BYTES_ = 1024,
    PATHLINE_BEGIN_ = 1,
    PATHLINE_END_ = 2,
    PATHLINE_MARKER_ = 3,
    PATHLINE_SET_ = 4,
    PATHLINE_ADD_ = 5,
    PATHLINE_KIND_SHIFT_ = 16,
    PATHLINE_FOLLOWS_LOSS_ = 1 << 24,
};

/* The bytes follow it. Positions only grow, and wrap at 2^32. */
struct pathline_ring_ {
    uint32_t magic;
    uint32_t version;
    uint32_t bytes;
    uint32_t pid;
    uint32_t epoch;      /* 0 while nothing is capturing; another after each pause */
    uint32_t last_epoch; /* the highest so far */
    uint32_t until_s;    /* on CLOCK_MONOTONIC */
    uint32_t spare[9];
    uint32_t head; /* on a cache line apart from the flag, and from what the agent writes */
    uint32_t dropped;
    uint32_t spare_of_program[14];
    uint32_t tail;
    uint32_t spare_of_agent[31];
};

/* Two texts follow it, with their terminators, and zeros up to a multiple of 8 bytes. */
struct pathline_message_ {
    uint32_t word; /* the size, and once all else is written also the kind and flags */
    uint32_t tid;
    uint64_t time_ns;
    int64_t value;
};

#if defined(PATHLINE_DISABLE) || !defined(__linux__)

static inline int pathline_is_capturing(void)
{
    return 0;
}

static inline void pathline_write_(int kind, const char *name, const char *text, int64_t value)
{
    (void)kind, (void)name, (void)text, (void)value;
}

static inline void pathline_print_(int kind, const char *name, const char *format, ...)
{
    (void)kind, (void)name, (void)format;
}

#else

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wredundant-decls"
#ifdef __cplusplus
#pragma GCC diagnostic ignored "-Wold-style-cast"
#pragma GCC diagnostic ignored "-Wzero-as-null-pointer-constant"
#else
/* Strict ISO modes hide these, whatever is defined here. */
extern long syscall(long, ...); /* NOLINT(readability-redundant-declaration, *-named-parameter) */
#ifndef SO_PEERCRED
#include <asm/socket.h>
#endif
#endif

/* A toolchain may be older than the kernel. */
#if defined(SYS_memfd_create)
#define PATHLINE_MEMFD_CREATE_ SYS_memfd_create
#elif defined(__arm__)
#define PATHLINE_MEMFD_CREATE_ 385
#elif defined(__aarch64__)
#define PATHLINE_MEMFD_CREATE_ 279
#else
#define PATHLINE_MEMFD_CREATE_ (-1)
#endif

#ifdef CLOCK_MONOTONIC
#define PATHLINE_READ_CLOCK_(now)                                                                  \
    struct timespec now;                                                                           \
    clock_gettime(CLOCK_MONOTONIC, &(now))
#else
struct pathline_time_ {
    long tv_sec;
    long tv_nsec;
};
extern int pathline_clock_(int, struct pathline_time_ *) __asm__("clock_gettime");
#define PATHLINE_READ_CLOCK_(now)                                                                  \
    struct pathline_time_ now;                                                                     \
    pathline_clock_(1, &(now))
#endif

struct pathline_process_ {
    struct pathline_ring_ *ring; /* null before the first call, and after a fork */
    int watches_forks;
    int fd;
    uint64_t inode;
    struct pathline_ring_ idle; /* stands in when there can be no ring */
};

struct pathline_thread_ {
    uint32_t tid;
    uint32_t epoch; /* of its last message; all ones if that was dropped */
};

/* One of each for a program or a shared library, however many of its files include this. */
#define PATHLINE_SHARED_ __attribute__((weak, visibility("hidden")))
#define PATHLINE_SLOW_ __attribute__((noinline, unused)) static
extern struct pathline_process_ pathline_process_1_ PATHLINE_SHARED_;
extern __thread struct pathline_thread_ pathline_thread_1_ PATHLINE_SHARED_;
struct pathline_process_ pathline_process_1_;
__thread struct pathline_thread_ pathline_thread_1_;

/* The child must not write into its parent's ring. It makes its own with its next call. */
PATHLINE_SLOW_ void pathline_after_fork_(void)
{
    struct pathline_process_ *process = &pathline_process_1_;
    struct stat file;
    int saved_errno = errno;
    if (process->ring && process->ring != &process->idle) {
        munmap(process->ring, sizeof *process->ring + PATHLINE_RING_BYTES_);
        /* The program may have closed it, and have used the number again. */
        if (fstat(process->fd, &file) == 0 && file.st_ino == process->inode)
            close(process->fd);
    }
    process->ring = NULL;
    pathline_thread_1_.tid = pathline_thread_1_.epoch = 0;
    errno = saved_errno;
}

/* Only root's and the user's own agents get to see the ring. */
static inline int pathline_send_ring_(int link, int ring_fd)
{
    uint32_t pid_uid_gid[3];
    socklen_t size = sizeof pid_uid_gid;
    char kind = PATHLINE_OFFER_;
    struct iovec part = {&kind, 1};
    size_t control[CMSG_SPACE(sizeof ring_fd) / sizeof(size_t)] = {0};
    struct cmsghdr header;
    struct msghdr message;
    if (getsockopt(link, SOL_SOCKET, SO_PEERCRED, pid_uid_gid, &size) != 0 ||
        (pid_uid_gid[1] != 0 && pid_uid_gid[1] != geteuid()))
        return 0;
    memset(&header, 0, sizeof header);
    header.cmsg_level = SOL_SOCKET;
    header.cmsg_type = SCM_RIGHTS;
    header.cmsg_len = CMSG_LEN(sizeof ring_fd);
    memcpy(control, &header, sizeof header);
    memcpy((char *)control + CMSG_LEN(0), &ring_fd, sizeof ring_fd);
    memset(&message, 0, sizeof message);
    message.msg_iov = &part;
    message.msg_iovlen = 1;
    message.msg_control = control;
    message.msg_controllen = sizeof control;
    return sendmsg(link, &message, MSG_NOSIGNAL) == 1;
}

/* Tells the agents that run now. One that starts later finds the ring in /proc. */
static inline int pathline_offer_ring_(int ring_fd)
{
    static const char name[] = "\0" PATHLINE_RING_NAME_ "-";
    struct sockaddr_un address;
    int takers = 0;
    int link = -1;
    int agent = 0;
    memset(&address, 0, sizeof address);
    address.sun_family = AF_UNIX;
    memcpy(address.sun_path, name, sizeof name);
    for (; agent < PATHLINE_AGENTS_; agent++) {
        address.sun_path[sizeof name - 1] = (char)('a' + agent);
        if (link < 0)
            link = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
        if (link < 0 || connect(link, (struct sockaddr *)&address,
                                offsetof(struct sockaddr_un, sun_path) + sizeof name) != 0)
            continue;
        takers += pathline_send_ring_(link, ring_fd);
        close(link);
        link = -1;
    }
    if (link >= 0)
        close(link);
    return takers;
}

/* Its size is sealed, since a shrinking file would crash the agent. */
static inline struct pathline_ring_ *pathline_map_ring_(int *fd)
{
    const long cloexec_and_sealable = 3;
    const long add_seals = 1033;
    const long seal_size_and_seals = 7;
    const size_t size = sizeof(struct pathline_ring_) + PATHLINE_RING_BYTES_;
    void *memory = MAP_FAILED;
    struct rlimit limit;
    /* Going beyond this limit would kill the program. */
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur < size)
        return NULL;
    *fd = (int)syscall(PATHLINE_MEMFD_CREATE_, PATHLINE_RING_NAME_, cloexec_and_sealable);
    if (*fd >= 0 && syscall(SYS_ftruncate, (long)*fd, size) == 0 &&
        syscall(SYS_fcntl, (long)*fd, add_seals, seal_size_and_seals) == 0)
        memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, *fd, 0);
    if (memory == MAP_FAILED && *fd >= 0)
        close(*fd);
    return memory == MAP_FAILED ? NULL : (struct pathline_ring_ *)memory;
}

/* Recording starts at once, in the hope of an agent, so that the first calls are not lost. */
PATHLINE_SLOW_ struct pathline_ring_ *pathline_start_(void)
{
    struct pathline_process_ *process = &pathline_process_1_;
    struct pathline_ring_ *winner = NULL;
    struct pathline_ring_ *ring;
    struct stat file;
    uint32_t first_epoch = 1;
    int saved_errno = errno;
    int fd = -1;
    PATHLINE_READ_CLOCK_(now);
    if (!__atomic_exchange_n(&process->watches_forks, 1, __ATOMIC_ACQ_REL))
        pthread_atfork(NULL, NULL, pathline_after_fork_);
    ring = pathline_map_ring_(&fd);
    if (ring) {
        ring->version = PATHLINE_VERSION_;
        ring->bytes = PATHLINE_RING_BYTES_;
        ring->pid = (uint32_t)getpid();
        ring->epoch = ring->last_epoch = first_epoch;
        ring->until_s = (uint32_t)now.tv_sec + PATHLINE_LEASE_S_;
    }
    if (!__atomic_compare_exchange_n(&process->ring, &winner, ring ? ring : &process->idle, 0,
                                     __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
        if (ring && munmap(ring, sizeof *ring + PATHLINE_RING_BYTES_) == 0)
            close(fd);
    } else if (ring) {
        process->fd = fd;
        process->inode = fstat(fd, &file) == 0 ? file.st_ino : 0;
        __atomic_store_n(&ring->magic, PATHLINE_MAGIC_, __ATOMIC_SEQ_CST);
        if (!pathline_offer_ring_(fd))
            __atomic_compare_exchange_n(&ring->epoch, &first_epoch, 0, 0, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED);
    }
    errno = saved_errno;
    return __atomic_load_n(&process->ring, __ATOMIC_ACQUIRE);
}

static inline int pathline_is_capturing(void)
{
    struct pathline_ring_ *ring = __atomic_load_n(&pathline_process_1_.ring, __ATOMIC_ACQUIRE);
    if (__builtin_expect(!ring, 0))
        ring = pathline_start_();
    return __builtin_expect(__atomic_load_n(&ring->epoch, __ATOMIC_RELAXED) != 0, 0) != 0;
}

/* Takes the next `size` bytes for this thread, if they are free. */
static inline int pathline_reserve_(struct pathline_ring_ *ring, uint32_t size, uint32_t *position)
{
    for (;;) {
        uint32_t tail = __atomic_load_n(&ring->tail, __ATOMIC_ACQUIRE);
        *position = __atomic_load_n(&ring->head, __ATOMIC_ACQUIRE);
        if (*position + size - tail > PATHLINE_RING_BYTES_) {
            if (tail == __atomic_load_n(&ring->tail, __ATOMIC_RELAXED))
                return 0;
        } else if (__atomic_compare_exchange_n(&ring->head, position, *position + size, 1,
                                               __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
            return 1;
        }
    }
}

static inline void pathline_copy_(struct pathline_ring_ *ring, uint32_t position, const void *data,
                                  uint32_t size)
{
    uint32_t offset = position % PATHLINE_RING_BYTES_;
    uint32_t fitting = PATHLINE_RING_BYTES_ - offset < size ? PATHLINE_RING_BYTES_ - offset : size;
    memcpy((char *)(ring + 1) + offset, data, fitting);
    if (fitting < size)
        memcpy(ring + 1, (const char *)data + fitting, size - fitting);
}

static inline uint32_t pathline_length_(const char *text, size_t room)
{
    size_t length = text ? strlen(text) : 0;
    return (uint32_t)(length < room ? length : room - 1);
}

/* The agent leaves zeros behind it, which serve as the terminators. */
PATHLINE_SLOW_ void pathline_write_(int kind, const char *name, const char *text, int64_t value)
{
    const uint32_t ns_per_second = 1000000000;
    const uint32_t word_size = sizeof(uint32_t);
    struct pathline_ring_ *ring = __atomic_load_n(&pathline_process_1_.ring, __ATOMIC_ACQUIRE);
    struct pathline_thread_ *thread = &pathline_thread_1_;
    struct pathline_message_ message;
    uint32_t epoch = __atomic_load_n(&ring->epoch, __ATOMIC_ACQUIRE);
    uint32_t name_length = pathline_length_(name, PATHLINE_NAME_BYTES_);
    uint32_t text_length = pathline_length_(text, PATHLINE_TEXT_BYTES_);
    uint32_t text_offset = (uint32_t)sizeof message + name_length + 1;
    uint32_t size = (text_offset + text_length + 8) / 8 * 8;
    uint32_t position;
    uint32_t *word;
    PATHLINE_READ_CLOCK_(now);
    if (!epoch || (uint32_t)now.tv_sec > __atomic_load_n(&ring->until_s, __ATOMIC_RELAXED)) {
        __atomic_compare_exchange_n(&ring->epoch, &epoch, 0, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
        return;
    }
    if (!pathline_reserve_(ring, size, &position)) {
        __atomic_fetch_add(&ring->dropped, 1, __ATOMIC_RELAXED);
        thread->epoch = UINT32_MAX;
        return;
    }
    /* If this thread dies in the middle, its size lets the agent reach what others wrote. */
    word = (uint32_t *)(ring + 1) + position % PATHLINE_RING_BYTES_ / word_size;
    __atomic_store_n(word, size, __ATOMIC_RELAXED);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (!thread->tid)
        thread->tid = (uint32_t)syscall(SYS_gettid);
    message.word = size | (uint32_t)kind << PATHLINE_KIND_SHIFT_;
    if (thread->epoch && thread->epoch != epoch)
        message.word |= PATHLINE_FOLLOWS_LOSS_;
    thread->epoch = epoch;
    message.tid = thread->tid;
    message.time_ns = (uint64_t)now.tv_sec * ns_per_second + (uint64_t)now.tv_nsec;
    message.value = value;
    pathline_copy_(ring, position + word_size, (char *)&message + word_size,
                   (uint32_t)sizeof message - word_size);
    pathline_copy_(ring, position + (uint32_t)sizeof message, name ? name : "", name_length);
    pathline_copy_(ring, position + text_offset, text ? text : "", text_length);
    __atomic_store_n(word, message.word, __ATOMIC_RELEASE);
}

__attribute__((format(printf, 3, 4))) PATHLINE_SLOW_ void
pathline_print_(int kind, const char *name, const char *format, ...)
{
    char text[PATHLINE_TEXT_BYTES_];
    int saved_errno = errno;
    va_list arguments;
    va_start(arguments, format);
    if (vsnprintf(text, sizeof text, format, arguments) < 0)
        text[0] = '\0';
    va_end(arguments);
    errno = saved_errno;
    pathline_write_(kind, name, text, 0);
}

#pragma GCC diagnostic pop
#endif

static inline void pathline_span_begin(const char *channel, const char *name)
{
    if (pathline_is_capturing())
        pathline_write_(PATHLINE_BEGIN_, channel, name, 0);
}

static inline void pathline_span_end(const char *channel)
{
    if (pathline_is_capturing())
        pathline_write_(PATHLINE_END_, channel, "", 0);
}

static inline void pathline_marker(const char *text)
{
    if (pathline_is_capturing())
        pathline_write_(PATHLINE_MARKER_, "", text, 0);
}

static inline void pathline_counter_set(const char *name, const char *unit, int64_t value)
{
    if (pathline_is_capturing())
        pathline_write_(PATHLINE_SET_, name, unit, value);
}

static inline void pathline_counter_add(const char *name, const char *unit, int64_t amount)
{
    if (pathline_is_capturing())
        pathline_write_(PATHLINE_ADD_, name, unit, amount);
}

#endif
