/* All that a recording says besides its events: the target, what was sampled, and the files and
 * symbols that came with it. A source fills it in, and may add to it until its last batch. */
#ifndef PL_SOURCE_RECORDING_H
#define PL_SOURCE_RECORDING_H

#include "base/arch.h"
#include "base/build_id.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/vector.h"

#define PL_KERNEL_PATH "[kernel.kallsyms]"

/* The numbers of these two are stored in reports. */
enum pl_data_source_kind {
    PL_DATA_SOURCE_TIMER = 0, /* weights are nanoseconds on a core */
    PL_DATA_SOURCE_EVENT = 1, /* weights are counts of the event */
    /* Sampled as a thread leaves its core. The analysis weights each sample with the nanoseconds
     * until the thread's next switch in. */
    PL_DATA_SOURCE_OFF_CPU = 2,
    PL_DATA_SOURCE_OPERATIONS = 3, /* sampled in the pipeline; weights are counts of operations */
};

enum pl_counter_class {
    PL_COUNTER_DELTA = 0,    /* how much happened since the last reading */
    PL_COUNTER_ABSOLUTE = 1, /* a level */
    PL_COUNTER_INCIDENT = 2, /* how much happened at this instant */
};

struct pl_data_source {
    const char *name;
    enum pl_data_source_kind kind;
    bool is_precise; /* the hardware corrects for skid */
};

struct pl_counter_description {
    const char *name;
    const char *title;
    const char *unit;
    enum pl_counter_class counter_class;
    double scale; /* a value times this is in `unit` */
};

/* All but `cpu` are 0 when unknown. */
struct pl_recorded_core {
    uint32_t cpu;
    uint32_t cluster; /* as the target numbers them */
    uint32_t capacity;
    uint32_t midr;
};

struct pl_recorded_symbol {
    uint64_t address;
    uint64_t size;
    const char *name;
};

/* What is known of a file that the target mapped. All but the path is optional. */
struct pl_recorded_file {
    const char *path; /* as mappings name it; "[kernel.kallsyms]", "[vdso]" and "[MODULE]" too */
    struct pl_build_id build_id;
    uint64_t inode;   /* tells apart files that had one path; 0 stands for any */
    const char *copy; /* where the recording keeps it, on this machine */
    const struct pl_recorded_symbol *symbols;
    size_t symbol_count;
    uint64_t symbol_bias;    /* a symbol's address less its file offset */
    bool bias_is_of_mapping; /* rather, less its offset in the mapping that holds the code */
};

struct pl_module_section {
    const char *module;
    const char *name;
    uint64_t runtime_addr;
};

/* A perf map or a jitdump file, told apart by content. */
struct pl_jit_file {
    uint32_t pid; /* as samples give it */
    const char *copy;
};

struct pl_recording_warning {
    const char *text;
    const char *remedy;
};

/* Texts are null when unknown. They live in `arena`, or as long as the source. */
struct pl_recording {
    struct pl_arena arena;
    enum pl_arch arch; /* of the kernel */
    const char *host_name;
    const char *kernel_release;
    const char *command;
    uint32_t cpu_count;
    uint64_t started_wall_ns;
    uint64_t start_ns; /* on the events' clock; 0 leaves it to the first and last event */
    uint64_t end_ns;
    bool is_incomplete;
    bool is_from_gatord;
    /* While it is followed: something has arrived, other than in `files`, that changes what
     * earlier events mean. The analysis opens the recording again. */
    bool is_outdated;
    /* Whether the target's /tmp and /proc may be this machine's. A recording that brings its own
     * kernel symbols and JIT files leaves it false. */
    bool may_be_local;
    bool has_monotonic_clock;  /* events are on CLOCK_MONOTONIC, as jitdump files are */
    struct pl_bytes kallsyms;  /* the text of /proc/kallsyms */
    const char *image_store;   /* a folder of ELF files, each named by its build-id in hex */
    const char *image_folder;  /* a tree of ELF files under their own names */
    bool has_unmoved_kernel;   /* it ran at the addresses in its file */
    uint32_t wakeup_source;    /* the data source whose raw fields tell who was woken */
    uint32_t woken_tid_offset; /* where in them; 0 if there is no such source */

    PL_VECTOR(struct pl_data_source) data_sources;
    PL_VECTOR(struct pl_counter_description) counters;
    PL_VECTOR(struct pl_recorded_core) cores;
    PL_VECTOR(struct pl_recorded_file) files;
    PL_VECTOR(struct pl_module_section) module_sections;
    PL_VECTOR(struct pl_jit_file) jit_files;
    PL_VECTOR(struct pl_recording_warning) warnings;
};

void pl_recording_deinit(struct pl_recording *recording);

/* Adds something that the report's reader should know, such as where the recording is damaged. */
struct pl_error *pl_recording_warn(struct pl_recording *recording, const char *remedy,
                                   const char *format, ...) PL_PRINTF(3, 4);

#endif
