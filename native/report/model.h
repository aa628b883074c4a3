/* What a report holds. The analysis fills a model and the writer stores it; the reader loads it
 * again, with every id checked, for the queries. Events stay in the file, as segments.
 *
 * Ids are indexes into the model's vectors. Texts are never null.
 */
#ifndef PL_REPORT_MODEL_H
#define PL_REPORT_MODEL_H

#include "base/memory.h"
#include "base/vector.h"

/* How far the analysis had come. */
enum pl_report_stage {
    PL_STAGE_STACKS = 0,
    PL_STAGE_NAMES = 1, /* frames have their symbols */
    PL_STAGE_COMPLETE = 2,
};

struct pl_report_info {
    const char *input; /* the recording's absolute path */
    const char *host_name;
    const char *kernel_release;
    const char *command;
    uint32_t arch; /* enum pl_arch */
    uint32_t cpu_count;
    uint32_t is_incomplete;
    uint32_t is_from_gatord;  /* which cannot copy stacks */
    uint64_t started_wall_ns; /* 0 when unknown */
    uint64_t start_ns;        /* on the events' clock; no event is earlier */
    uint64_t end_ns;
};

struct pl_report_source {
    const char *name;
    const char *unit; /* of the weights: "ns" or "events" */
    uint32_t kind;    /* enum pl_data_source_kind */
    uint32_t is_precise;
    uint64_t samples;
    uint64_t lost;
    uint64_t throttles;      /* how often the kernel paused sampling */
    uint64_t throttled_ns;   /* for how long, summed over the cores */
    uint64_t skipped_caller; /* samples whose frame-pointer chain is known to miss a caller */
};

struct pl_report_counter {
    const char *name;
    const char *title;
    const char *unit;
    uint32_t counter_class; /* enum pl_counter_class */
    double scale;
    uint32_t is_from_program; /* it is read when the program says so, and is never overdue */
};

/* Its id is its number. The table may be shorter than `cpu_count`, or empty. */
struct pl_report_core {
    const char *design; /* "Cortex-A53"; empty when unknown */
    uint32_t cluster;   /* from 0, or PL_NONE */
};

/* An exec, or a reused pid, makes a new process with new threads. */
struct pl_report_process {
    const char *name;
    uint32_t pid;
};

struct pl_report_thread {
    const char *name; /* its last one */
    uint32_t process;
    uint32_t tid;
};

enum pl_image_kind {
    PL_IMAGE_FILE = 0,
    PL_IMAGE_KERNEL = 1,
    PL_IMAGE_MODULE = 2,
    PL_IMAGE_VDSO = 3,
    PL_IMAGE_JIT = 4,       /* anonymous memory */
    PL_IMAGE_UNMAPPED = 5,  /* addresses in no known mapping */
    PL_IMAGE_TRUNCATED = 6, /* holds the "[truncated]" roots; a frame's address is the reason */
};

/* Why a stack ends early. */
enum pl_truncation {
    PL_TRUNCATION_NONE = 0,
    PL_TRUNCATION_STACK_COPY = 1,       /* the copy of the stack was too short */
    PL_TRUNCATION_IMAGE_MISSING = 2,    /* the file with the frame tables was not found */
    PL_TRUNCATION_NO_FRAME_TABLE = 3,   /* the file has no rule for the address */
    PL_TRUNCATION_NO_FRAME_POINTER = 4, /* the chain of frame pointers breaks off */
    PL_TRUNCATION_BAD_ADDRESS = 5,      /* a return address lies in no mapping */
    PL_TRUNCATION_DEPTH_LIMIT = 6,
    PL_TRUNCATION_NO_REGISTERS = 7, /* the sample lacks a register that a rule needs */
    PL_TRUNCATION_COUNT,
};

enum pl_image_status {
    PL_IMAGE_MISSING = 0,
    PL_IMAGE_FOUND = 1,
    PL_IMAGE_MISMATCHED = 2, /* only other builds were found, and not used */
    PL_IMAGE_CRASHED = 3,    /* reading it crashed an earlier attempt */
};

enum pl_image_feature {
    PL_IMAGE_HAS_SYMBOLS = 1,
    PL_IMAGE_HAS_LINES = 2,
    PL_IMAGE_HAS_FRAME_TABLES = 4,
    PL_IMAGE_HAS_CODE = 8,
    PL_IMAGE_UNVERIFIED = 16, /* matched by name, for want of a build-id */
};

struct pl_report_image {
    const char *name;       /* short: "libc.so.6", "[kernel]" */
    const char *path;       /* on the target */
    const char *build_id;   /* hexadecimal */
    const char *file;       /* what was used on the host */
    const char *debug_file; /* the separate debug file, if one was used */
    const char *searched;   /* a line for each place tried, with what was there */
    const char *remedy;     /* empty when nothing is lacking */
    uint32_t kind;          /* enum pl_image_kind */
    uint32_t status;        /* enum pl_image_status */
    uint32_t features;      /* enum pl_image_feature */
    uint32_t arch;          /* enum pl_arch */
    uint64_t modified_ns;   /* of `file`; 0 when unknown */
};

/* A distinct code address. That of a caller lies inside its call instruction. */
struct pl_report_frame {
    uint64_t address; /* the ELF virtual address if the file was found, else the file offset */
    uint32_t image;
    uint32_t symbol;   /* a function; never PL_NONE once the report is open */
    uint32_t location; /* the innermost one, or PL_NONE; it has no file without debug information */
};

/* A node of the prefix tree of stacks. Parents come before their children. */
struct pl_report_stack {
    uint32_t parent; /* PL_NONE for an outermost frame */
    uint32_t frame;
};

enum pl_function_flag {
    /* An entry of a symbol table, such as "parse.cold". Otherwise a function of the source, which
     * stands for all its parts, clones and inlined copies in one image. */
    PL_FUNCTION_SYMBOL = 1,
    PL_FUNCTION_UNRESOLVED = 2, /* stands for all of an image that has no name: "[libfoo.so]" */
    PL_FUNCTION_FOLDED = 4,     /* the linker merged it with others whose code was identical */
    PL_FUNCTION_THUMB = 8,
    PL_FUNCTION_UNOPTIMIZED = 16, /* its debug information says that it was compiled so */
};

struct pl_report_function {
    const char *name; /* demangled */
    uint32_t image;
    uint32_t flags; /* enum pl_function_flag */
    uint32_t file;  /* of its declaration, or PL_NONE */
    uint32_t line;
    uint64_t address; /* of a symbol, in its frames' terms */
    uint64_t size;
};

/* A place in the source. Callers come before the locations that were inlined into them. */
struct pl_report_location {
    uint32_t function;
    uint32_t file;   /* or PL_NONE */
    uint32_t line;   /* 0 when the compiler gave none */
    uint32_t caller; /* where `function` was inlined; PL_NONE if it was not */
};

struct pl_report_file {
    const char *path;     /* as it was compiled */
    uint64_t modified_ns; /* when its text was kept; 0 if it was not */
};

/* Something that the analysis found doubtful. */
struct pl_report_warning {
    const char *kind; /* one word, for programs */
    const char *text;
    const char *remedy;
};

/* A time for which a debugger held every thread of a process. In order of their discovery. */
struct pl_report_stop {
    uint32_t pid;
    uint32_t others_ran; /* other recorded processes did something meanwhile */
    uint64_t from_ns;
    uint64_t to_ns;
};

enum pl_track_kind {
    PL_TRACK_CHANNEL = 0, /* a thread's spans */
    PL_TRACK_MARKERS = 1,
    PL_TRACK_IMAGES = 2,
    PL_TRACK_ACTIVITIES = 3, /* the states of one core of an activity counter */
    PL_TRACK_JOBS = 4,       /* a track of a custom activity map */
    PL_TRACK_KIND_COUNT,
};

/* A row of annotations. */
struct pl_report_track {
    const char *name;
    const char *group; /* that of a channel, the counter of activities, or the map of jobs */
    uint32_t kind;     /* enum pl_track_kind */
    uint32_t process;
    uint32_t thread; /* PL_NONE if the process's threads share it */
    uint32_t parent; /* a track or PL_NONE; parents may form a ring */
    uint64_t count;
};

/* Tells of the attachment with the same number. See pages.h. */
struct pl_report_page {
    uint64_t first_ns;
    uint64_t last_ns;
    uint32_t count;
};

/* How long a stage of the analysis took. Nothing else differs between two analyses of one input. */
struct pl_report_timing {
    const char *stage;
    const char *image; /* its name, or empty */
    uint64_t wall_ns;
};

struct pl_model {
    struct pl_arena arena; /* for the texts */
    struct pl_report_info info;
    PL_VECTOR(struct pl_report_source) sources;
    PL_VECTOR(struct pl_report_counter) counters;
    PL_VECTOR(struct pl_report_core) cores;
    PL_VECTOR(struct pl_report_process) processes;
    PL_VECTOR(struct pl_report_thread) threads;
    PL_VECTOR(struct pl_report_image) images;
    PL_VECTOR(struct pl_report_frame) frames;
    PL_VECTOR(struct pl_report_stack) stacks;
    PL_VECTOR(struct pl_report_function) functions;
    PL_VECTOR(struct pl_report_location) locations;
    PL_VECTOR(struct pl_report_file) files;
    PL_VECTOR(struct pl_report_warning) warnings;
    PL_VECTOR(struct pl_report_stop) stops;
    PL_VECTOR(struct pl_report_track) tracks;
    PL_VECTOR(struct pl_report_page) pages;
    PL_VECTOR(struct pl_report_timing) timings;
};

/* Makes it empty, with "" for the texts of `info`. */
void pl_model_init(struct pl_model *model);
void pl_model_deinit(struct pl_model *model);

/* Adds a function that is named after the image. PL_NONE when memory runs out. */
uint32_t pl_model_add_unresolved(struct pl_model *model, uint32_t image);
/* Gives each frame without a symbol such a function. */
PL_MUST_CHECK bool pl_model_name_unresolved(struct pl_model *model);

/* Events are kept in streams, cut into segments of columns that are in order of time. */
enum pl_stream_kind {
    PL_STREAM_SAMPLES = 0, /* one stream for each data source */
    PL_STREAM_SWITCHES = 1,
    PL_STREAM_LOSSES = 2,  /* one for each data source */
    PL_STREAM_COUNTER = 3, /* one for each counter */
    /* The thread is the woken one. The value is the waker, or PL_NONE for an interrupt, and the
     * stack is the waker's; the reader checks neither. */
    PL_STREAM_WAKEUPS,
    /* One for each data source. The time is when sampling resumed, and the value how many
     * nanoseconds it had paused. */
    PL_STREAM_THROTTLES,
    PL_STREAM_KIND_COUNT,
};

enum pl_stream_column {
    PL_STREAM_TIME = 0,
    PL_STREAM_THREAD = 1, /* always set for samples and switches; otherwise it may be PL_NONE */
    PL_STREAM_CPU = 2,    /* PL_NONE when unknown */
    /* A sample's weight, an enum pl_switch_kind, a number of lost records or a counter's value. */
    PL_STREAM_VALUE = 3,
    PL_STREAM_STACK = 4,         /* samples only: the leaf's node */
    PL_STREAM_STACK_POINTER = 5, /* samples only: in user space; 0 when it was not recorded */
    PL_STREAM_COLUMN_COUNT,
    /* Only the samples of a source of operations have more; wire/operation.h explains them. */
    PL_STREAM_TRAITS = PL_STREAM_COLUMN_COUNT,
    PL_STREAM_EVENTS,
    PL_STREAM_TOTAL_LATENCY,
    PL_STREAM_ISSUE_LATENCY,
    PL_STREAM_TRANSLATION_LATENCY,
    PL_STREAM_DATA_ADDRESS,
    PL_SEGMENT_COLUMN_COUNT,
};

enum {
    PL_SEGMENT_MAX_ROWS = 1 << 16,
    PL_MAX_CPUS = 1 << 13,
};

/* Larger things that are stored compressed and read on demand. */
enum pl_attachment_kind {
    PL_ATTACHMENT_SOURCE = 0,    /* the text of the file whose id is the key */
    PL_ATTACHMENT_CODE = 1,      /* machine code of sampled functions */
    PL_ATTACHMENT_PAGE = 2,      /* of annotations */
    PL_ATTACHMENT_PICTURE = 3,   /* the file of an image annotation */
    PL_ATTACHMENT_VARIABLES = 4, /* the globals that operations touched; the key is 0 */
};

#endif
