/* The payloads of chunks. Each is a list of tagged fields, so that either side can be the newer.
 *
 * Decoded texts and bytes point into the payload. An absent field is 0, "" or empty. A "list" is
 * texts one after another, each with its terminator.
 */
#ifndef PL_WIRE_PAYLOAD_H
#define PL_WIRE_PAYLOAD_H

#include "wire/chunk.h"

/* The first chunk of a stream, and the first that an agent says. */
struct pl_hello {
    uint64_t version; /* PL_CAPTURE_VERSION */
    const char *software;
};

enum pl_operation {
    PL_OPERATION_RECORD = 0,
    PL_OPERATION_LIST_COUNTERS = 1,
    PL_OPERATION_CHECK = 2,
    PL_OPERATION_DESCRIBE = 3, /* which daemon answers; never sent to an agent */
};

enum pl_request_flag {
    PL_REQUEST_REMOTE = 1,       /* compress files, and give up when the host falls silent */
    PL_REQUEST_RELAY_OUTPUT = 2, /* the command's output goes to the host */
    PL_REQUEST_OFFER_FILES = 4,  /* ask before sending an image that has a build-id */
};

struct pl_request {
    uint64_t version;
    uint64_t operation; /* enum pl_operation */
    uint64_t flags;     /* enum pl_request_flag */
    const char *token;
    struct pl_bytes settings; /* the payload of a settings chunk */
};

/* pathline/capture.h explains these, and has the enums. */
struct pl_settings {
    uint64_t scope;
    uint64_t flags;
    uint64_t rate_hz; /* 0 for no timer */
    uint64_t call_graph;
    uint64_t stack_bytes;
    uint64_t duration_ns;
    uint64_t buffer_bytes; /* 0 streams */
    uint64_t kept_images;
    struct pl_bytes pids;    /* 32 bits each */
    struct pl_bytes command; /* list */
    const char *working_directory;
    struct pl_bytes environment; /* list */
    const char *user;
    const char *process_name;
    struct pl_bytes events;       /* list */
    struct pl_bytes counter_file; /* its contents */
};

struct pl_target_description {
    const char *machine; /* as uname gives it */
    const char *host_name;
    const char *kernel_release;
    struct pl_bytes kernel_build_id;
    uint64_t cpu_count; /* the highest number, plus one */
    uint64_t page_size;
    struct pl_bytes cpus; /* list: "NUMBER CLUSTER CAPACITY MAX_KHZ MIDR" */
    struct pl_bytes pmus; /* list: "NAME TYPE CPUS" */
};

enum pl_sampled_on {
    PL_SAMPLED_ON_TIMER = 0,
    PL_SAMPLED_ON_EVENT = 1,
    PL_SAMPLED_ON_LEAVING_CORE = 2,
    PL_SAMPLED_ON_OPERATIONS = 3, /* Arm SPE; wire/spe_options.h has its records */
};

/* Records name the Nth of these, counting from 1, by their identifier field. */
struct pl_event_description {
    struct pl_bytes attribute; /* a struct perf_event_attr */
    const char *source;        /* the data source; empty if it takes no samples */
    uint64_t source_kind;      /* enum pl_sampled_on */
    uint64_t precision;        /* the precise_ip that the PMU accepted */
    uint64_t woken_tid_offset; /* in the raw fields of a wake-up; otherwise 0 */
};

enum pl_reading_class {
    PL_READING_DELTA = 0, /* how much happened since the last one */
    PL_READING_LEVEL = 1,
};

/* One that a capture reads, or, in a listing, one that the target has. */
struct pl_counter_entry {
    const char *name;
    const char *title;
    const char *unit;
    uint64_t counter_class; /* enum pl_reading_class */
    double scale;
    const char *group;
    uint64_t can_sample;
    uint64_t slots; /* how many of its group count at once; 0 for any number */
    const char *cpus;
};

struct pl_started {
    uint64_t time_ns;
    uint64_t wall_ns;
    uint64_t has_exact_clock; /* otherwise times were converted to CLOCK_MONOTONIC */
};

enum pl_file_role {
    PL_ROLE_IMAGE = 0,
    PL_ROLE_JIT = 1,
    PL_ROLE_KALLSYMS = 2, /* the copy is compressed, and the text is that of all such files */
};

/* A later note about one path and inode replaces the earlier. An offer is one too. */
struct pl_file_note {
    uint64_t role; /* enum pl_file_role */
    const char *path;
    struct pl_bytes build_id;
    uint64_t inode;
    uint64_t pid;
    uint64_t size;
    const char *copy;  /* its name among the capture's files; empty when it is not kept */
    uint64_t checksum; /* of the copy, as pl_copy_checksum gives it; the store adds it */
};

struct pl_answer {
    const char *copy;
    uint64_t is_wanted;
};

/* A file comes in order, and one at a time. */
struct pl_piece {
    const char *copy;
    uint64_t offset;
    uint64_t is_last;
    struct pl_bytes data;
    uint64_t modified_ns; /* for the copy, since 1970; 0 leaves it the time of its arrival */
};

struct pl_module_note {
    const char *name;
    uint64_t runtime_addr;
    uint64_t size;
    uint64_t since_ns; /* it was loaded after this; 0 if before the capture */
    struct pl_bytes build_id;
    struct pl_bytes sections; /* list: "HEX_ADDRESS NAME" */
};

/* A warning, an error or a finding. */
struct pl_notice {
    uint64_t code; /* enum pl_error_code for an error; enum pl_verdict for a finding */
    const char *text;
    const char *remedy;
    const char *topic; /* of a finding */
};

enum pl_verdict {
    PL_VERDICT_OK = 0,
    PL_VERDICT_LIMITED = 1,
    PL_VERDICT_PROBLEM = 2,
};

/* How far a capture has come. As an end chunk, it says that the capture is complete. */
struct pl_status {
    uint64_t elapsed_ns;
    uint64_t samples;
    uint64_t lost;
    uint64_t is_finishing; /* sampling is over */
    uint64_t unsent_bytes;
};

struct pl_relayed_output {
    uint64_t stream; /* 1 or 2 */
    struct pl_bytes data;
};

/* `message` is the struct that goes with `kind`; null for a kind without fields. */
void pl_payload_encode(enum pl_chunk_kind kind, const void *message, struct pl_buffer *payload);
/* Appends it as a whole chunk. */
void pl_payload_put(enum pl_chunk_kind kind, const void *message, struct pl_buffer *chunks);
PL_MUST_CHECK bool pl_payload_decode(enum pl_chunk_kind kind, struct pl_bytes payload,
                                     void *message);

/* Takes the first text off a list; null when there is none. */
const char *pl_list_next(struct pl_bytes *list);
void pl_list_add(struct pl_buffer *list, const char *format, ...) PL_PRINTF(2, 3);

/* A records chunk holds a 64-bit time, before which no later chunk has a record, then kernel perf
 * records, and among them readings in this layout. */
enum {
    PL_RECORD_READING = 0x504c0001
};

struct pl_reading_record {
    uint32_t type;
    uint16_t misc;
    uint16_t size;
    uint32_t counter; /* counts the counter chunks, from 0 */
    uint32_t cpu;     /* these three are PL_NONE when they do not apply */
    uint32_t pid;
    uint32_t tid;
    uint64_t time_ns;
    int64_t value;
};

/* Also among them: a look at whether a debugger holds all threads of a process. */
enum {
    PL_RECORD_HOLD = 0x504c0007
};

struct pl_hold_record {
    uint32_t type;
    uint16_t misc;
    uint16_t size;
    uint32_t pid;
    uint32_t is_held;
    uint64_t time_ns; /* just after the look */
};

#endif
