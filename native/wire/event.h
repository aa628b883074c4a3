/* The typed events that every kind of recording becomes. Their pointers refer to the bytes that
 * they were decoded from. */
#ifndef PL_WIRE_EVENT_H
#define PL_WIRE_EVENT_H

#include "base/build_id.h"
#include "wire/annotation.h"

enum pl_event_kind {
    PL_EVENT_IGNORED,
    PL_EVENT_DAMAGED, /* a record that is shorter than its fields */
    PL_EVENT_SAMPLE,
    PL_EVENT_MAPPING,
    PL_EVENT_THREAD_NAME,
    PL_EVENT_FORK,
    PL_EVENT_EXIT,
    PL_EVENT_SWITCH,
    PL_EVENT_LOSS,
    PL_EVENT_THROTTLE,
    PL_EVENT_COUNTER,
    PL_EVENT_KERNEL_SYMBOL,
    PL_EVENT_ANNOTATION,
    PL_EVENT_HOLD, /* the process was seen held by a debugger, or free again */
};

enum pl_cpu_mode {
    PL_MODE_USER,
    PL_MODE_KERNEL,
    PL_MODE_OTHER, /* a hypervisor or a guest */
};

/* Entries of a call chain from here up are no addresses: they say whose addresses follow. */
#define PL_CHAIN_FIRST_MARKER ((uint64_t)-4095)
#define PL_CHAIN_KERNEL ((uint64_t)-128)
#define PL_CHAIN_USER ((uint64_t)-512)

struct pl_sample_event {
    enum pl_cpu_mode mode;
    uint64_t runtime_addr;
    uint64_t weight;            /* the period: events, or nanoseconds of a clock */
    struct pl_bytes call_chain; /* 64-bit entries, leaf first */
    bool wants_stack;           /* the recorder asked for user frames, in either form */
    bool has_user_chain;        /* it asked the kernel to follow user frame pointers */
    bool chain_is_unwound;      /* the recorder has made the chain with frame tables instead */
    bool is_32_bit;             /* of the user registers */
    uint32_t chain_limit;       /* the most addresses that the kernel puts into a chain */
    uint32_t stack_limit;       /* the most bytes of stack that it copies */
    uint64_t register_mask;     /* in the kernel's perf_regs numbering */
    struct pl_bytes registers;  /* a 64-bit value for each bit of the mask */
    struct pl_bytes stack;      /* user memory from the stack pointer up */
    struct pl_bytes raw;        /* a tracepoint's fields */
    struct pl_bytes counts;     /* as PERF_SAMPLE_READ lays them out */
};

struct pl_mapping_event {
    uint64_t runtime_addr;
    uint64_t size;
    uint64_t file_offset;
    const char *path;
    struct pl_build_id build_id;
    uint64_t inode;            /* 0 when unknown */
    uint64_t inode_generation; /* likewise */
    uint32_t protection;
    bool is_kernel;
    bool is_executable;
};

struct pl_thread_name_event {
    const char *name;
    bool is_exec;
};

struct pl_fork_event {
    uint32_t parent_pid;
    uint32_t parent_tid;
    bool is_synthetic; /* made up by the recorder for a thread that was already there */
};

/* The numbers are stored in reports. */
enum pl_switch_kind {
    PL_SWITCH_IN = 0,
    PL_SWITCH_OUT_BLOCKED = 1,
    PL_SWITCH_OUT_PREEMPTED = 2,
    PL_SWITCH_EXIT = 3, /* only in reports: the thread has ended, or has become another by exec */
};

struct pl_loss_event {
    uint64_t count;
    bool only_samples; /* otherwise mappings may be among the lost records */
    bool is_total;     /* a recorder's closing sum, which repeats earlier losses */
};

/* `tid` is PL_NONE unless the reading belongs to one thread; likewise `cpu`. */
struct pl_counter_event {
    uint32_t counter; /* index in the recording's counters */
    int64_t value;
};

/* Code that the kernel generates, such as a BPF program. */
struct pl_kernel_symbol_event {
    uint64_t runtime_addr;
    uint64_t size;
    const char *name;
};

struct pl_event {
    enum pl_event_kind kind;
    uint32_t source; /* index in the recording's data sources, or PL_NONE */
    uint64_t time_ns;
    uint32_t pid;
    uint32_t tid;
    uint32_t cpu; /* PL_NONE when unknown */
    union {
        struct pl_sample_event sample;
        struct pl_mapping_event mapping;
        struct pl_thread_name_event thread_name;
        struct pl_fork_event fork;
        enum pl_switch_kind switch_kind;
        struct pl_loss_event loss;
        bool throttle_begins;
        bool is_held;
        struct pl_counter_event counter;
        struct pl_kernel_symbol_event kernel_symbol;
        struct pl_annotation_event annotation;
    };
};

#endif
