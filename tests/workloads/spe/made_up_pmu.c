/* Usage: made_up_pmu TYPE REFUSAL COMMAND...   or, as the profiled program: made_up_pmu
 * Runs a command for which a made-up SPE device answers perf_event_open on the PMU type TYPE, with
 * the error REFUSAL unless that is 0. Its rings are a file in memory. Once the profiled program has
 * made the file "ready", each stop of an event adds synthetic records, until the ring has wrapped;
 * the file "done" then ends the program. Each attribute is printed, and at the end the number of
 * records and when they were made. Link it without -pie, so that both roles agree on addresses. */
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    FILE_SIZE = 8 << 20,
    BURSTS = 4, /* of three eighths of the ring */
    RECORD_SIZE = 35,
    ATTR_WORDS = 17,
};

static unsigned pmu_type;
static int refusal;
static int listener;
static int ring_file;
static uint8_t *ring;
static int traced_cpu;
static int traced_pid;
static uint64_t records;
static uint64_t first_ns;
static uint64_t last_ns;
static int bursts;
long counters[8] __attribute__((aligned(64)));

__attribute__((noinline)) static void wait_for_the_end(void)
{
    FILE *file = fopen("almost", "w");
    if (!file || fprintf(file, "%d\n", getpid()) < 0 || fclose(file) || rename("almost", "ready"))
        exit(EXIT_FAILURE);
    while (access("done", F_OK) != 0)
        usleep(10000);
}

static uint64_t monotonic_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static uint64_t timer_count(void)
{
#ifdef __aarch64__
    uint64_t count;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(count));
    return count;
#else
    return monotonic_ns();
#endif
}

static void put_packet(uint64_t *head, uint8_t header, uint64_t payload)
{
    const struct perf_event_mmap_page *control = (void *)ring;
    for (int i = -1; i < 1 << (header >> 4 & 3); i++)
        ring[control->aux_offset + (*head)++ % control->aux_size] =
            i < 0 ? header : (uint8_t)(payload >> 8 * i);
}

static void put_note(uint32_t type, const uint64_t *body, size_t words, uint64_t pid)
{
    struct perf_event_mmap_page *control = (void *)ring;
    const uint64_t trailer[] = {pid << 32 | pid, monotonic_ns(), (uint64_t)traced_cpu, 77};
    struct perf_event_header header = {type, 0, (uint16_t)(8 + 8 * words + sizeof trailer)};
    uint8_t *place = ring + sysconf(_SC_PAGESIZE) + control->data_head;
    memcpy(place, &header, sizeof header);
    memcpy(place + 8, body, 8 * words);
    memcpy(place + 8 + 8 * words, trailer, sizeof trailer);
    __atomic_store_n(&control->data_head, control->data_head + header.size, __ATOMIC_RELEASE);
}

/* Record N is a load with a latency of N modulo 4096. A core's events name their thread. */
static void add_burst(void)
{
    struct perf_event_mmap_page *control = (void *)ring;
    char text[16] = "";
    FILE *ready = fopen("ready", "r");
    uint64_t pid = ready && fgets(text, sizeof text, ready) ? strtoull(text, NULL, 10) : 0;
    if (ready)
        fclose(ready);
    uint64_t start = control->aux_head;
    uint64_t head = start;
    if (!pid || bursts == BURSTS || __atomic_load_n(&control->aux_tail, __ATOMIC_ACQUIRE) != start)
        return;
    if (!bursts && traced_pid > 0)
        put_note(PERF_RECORD_ITRACE_START, (uint64_t[]){pid << 32 | pid}, 1, pid);
    if (!bursts)
        first_ns = monotonic_ns();
    for (uint64_t left = control->aux_size / 8 * 3 / RECORD_SIZE; left; left--, records++) {
        put_packet(&head, 0xb0, (uintptr_t)wait_for_the_end);
        put_packet(&head, traced_pid > 0 ? 0x62 : 0x64, traced_pid > 0 ? 2 : pid);
        put_packet(&head, 0x98, records % 4096);
        put_packet(&head, 0xb2, (uintptr_t)&counters[records % 8]);
        put_packet(&head, 0x71, timer_count());
    }
    last_ns = monotonic_ns();
    __atomic_store_n(&control->aux_head, head, __ATOMIC_RELEASE);
    uint64_t flags[BURSTS] = {0, PERF_AUX_FLAG_COLLISION, PERF_AUX_FLAG_TRUNCATED, 0};
    put_note(PERF_RECORD_AUX, (uint64_t[]){start, head - start, flags[bursts]}, 3, pid);
    if (++bursts == BURSTS)
        close(creat("done", S_IRUSR));
}

static void answer_open(const struct seccomp_notif *call, struct seccomp_notif_resp *answer)
{
    char path[64];
    union {
        struct perf_event_attr attr;
        uint64_t words[ATTR_WORDS];
    } given = {0};
    snprintf(path, sizeof path, "/proc/%u/mem", call->pid);
    int memory = open(path, O_RDONLY);
    ssize_t size = pread(memory, &given, sizeof given, (off_t)call->data.args[0]);
    close(memory);
    const struct perf_event_attr *attr = &given.attr;
    if (size <= 0 || attr->type != pmu_type)
        return;
    traced_pid = (int)call->data.args[1];
    traced_cpu = (int)call->data.args[2];
    printf("pid=%d cpu=%d period=%llu config=%llu config1=%llu config2=%llu config3=%lu freq=%d "
           "inherit=%d exclude_kernel=%d exclude_idle=%d\n",
           traced_pid, traced_cpu, attr->sample_period, attr->config, attr->config1, attr->config2,
           attr->size >= sizeof given.words ? given.words[ATTR_WORDS - 1] : 0, attr->freq,
           attr->inherit, attr->exclude_kernel, attr->exclude_idle);
    struct seccomp_notif_addfd added = {.id = call->id, .srcfd = (uint32_t)ring_file};
    answer->flags = 0;
    answer->error = -refusal;
    if (!refusal)
        answer->val = ioctl(listener, SECCOMP_IOCTL_NOTIF_ADDFD, &added);
}

static void answer_control(const struct seccomp_notif *call, struct seccomp_notif_resp *answer)
{
    char path[64];
    char target[64] = "";
    snprintf(path, sizeof path, "/proc/%u/fd/%d", call->pid, (int)call->data.args[0]);
    if (readlink(path, target, sizeof target - 1) < 0 || !strstr(target, "made-up-spe"))
        return;
    answer->flags = 0;
    if (call->data.args[1] == PERF_EVENT_IOC_DISABLE)
        add_burst();
}

static void *answer_calls(void *unused)
{
    for (;;) {
        struct seccomp_notif call = {0};
        if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call) != 0)
            continue;
        struct seccomp_notif_resp answer = {.id = call.id,
                                            .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
        (call.data.nr == SYS_ioctl ? answer_control : answer_open)(&call, &answer);
        ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
    }
    return unused;
}

int main(int count, char **words)
{
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 5, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_ioctl, 0, 5),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[1])),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, PERF_EVENT_IOC_ENABLE, 2, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, PERF_EVENT_IOC_DISABLE, 1, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, PERF_EVENT_IOC_SET_OUTPUT, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    if (count < 4) {
        wait_for_the_end();
        return 0;
    }
    pmu_type = (unsigned)strtoul(words[1], NULL, 10);
    refusal = (int)strtol(words[2], NULL, 10);
    ring_file = memfd_create("made-up-spe", MFD_CLOEXEC);
    if (ftruncate(ring_file, FILE_SIZE) != 0)
        return 125;
    ring = mmap(NULL, FILE_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, ring_file, 0);
    struct sock_fprog program = {sizeof filter / sizeof *filter, filter};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    listener = (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER,
                            &program);
    if (listener < 0)
        return 125;
    pid_t child = fork();
    if (child == 0) {
        execvp(words[3], words + 3);
        _exit(127);
    }
    pthread_t thread;
    pthread_create(&thread, NULL, answer_calls, NULL);
    int status = 0;
    waitpid(child, &status, 0);
    printf("records=%lu ring=%llu first=%lu last=%lu\n", records,
           ((struct perf_event_mmap_page *)ring)->aux_size, first_ns, last_ns);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 126;
}
