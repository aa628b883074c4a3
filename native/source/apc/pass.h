/* A walk through an .apc's frames that turns them into events. A survey is the same walk without
 * keeping them: it learns how early the events of each stretch of frames are. */
#ifndef PL_SOURCE_APC_PASS_H
#define PL_SOURCE_APC_PASS_H

#include "source/annotations.h"
#include "source/apc/items.h"

struct pl_apc_core {
    uint32_t running;        /* the tid that the driver last switched to, plus one */
    uint32_t scheduler;      /* the attribute whose switches count, plus one */
    uint32_t last_attribute; /* of the last record about a task */
    uint64_t last_record_hash;
};

struct pl_apc_total {
    uint64_t value;
    uint64_t enabled_ns;
    uint64_t running_ns;
};

enum pl_apc_protocol {
    PL_APC_UNDECIDED,
    PL_APC_ANNOTATE,
    PL_APC_FTRACE_TEXT,
    PL_APC_FTRACE_PAGES,
    PL_APC_FOREIGN,
};

struct pl_apc_channel {
    enum pl_apc_protocol protocol;
    uint32_t cpu;
    struct pl_buffer rest; /* of a line or a page */
};

/* Where a file of the kernel driver's stands in the address space that is made up for it. */
struct pl_apc_region {
    uint64_t runtime_addr;
    uint64_t size;
};

/* Zeroed apart from `description`, it stands at the first frame. */
struct pl_apc_pass {
    struct pl_apc_description *description;
    struct pl_buffer *items; /* null in a survey */
    bool is_mapped_for_good; /* the frames last as long as the source */
    uint64_t earliest_ns;
    uint64_t latest_ns;
    uint64_t damaged_frames;
    uint64_t foreign_channels;
    struct pl_buffer scratch;
    struct pl_annotation_decoder annotations;

    PL_VECTOR(struct pl_apc_core) cores;
    struct pl_map named_tids;
    PL_VECTOR(struct pl_apc_total) totals;
    struct pl_map totals_by_id;
    bool has_samples;
    bool has_estimates;

    PL_VECTOR(struct pl_apc_channel) channels;
    struct pl_map channels_by_number;
    uint32_t ftrace_cores;

    PL_VECTOR(struct pl_apc_region) regions;
    struct pl_map regions_by_file; /* by pid and cookie */
    struct pl_map free_pages;      /* by pid: the first that no region has */
    struct pl_map module_cookies;
    uint32_t driver_source; /* plus one */
    uint64_t driver_weight;
};

void pl_apc_pass_deinit(struct pl_apc_pass *pass);

struct pl_error *pl_apc_pass_take(struct pl_apc_pass *pass, struct pl_cursor frame);

/* For the readers of each kind of frame. */

/* `*core` becomes null for a number that no core has. */
struct pl_error *pl_apc_pass_core(struct pl_apc_pass *pass, uint32_t cpu,
                                  struct pl_apc_core **core);
/* Notes that there is an event at that time. Returns whether events are kept. */
bool pl_apc_pass_see(struct pl_apc_pass *pass, uint64_t time_ns);
void pl_apc_pass_switch(struct pl_apc_pass *pass, uint64_t time_ns, struct pl_apc_change change);
/* Fills in the change's subject. */
struct pl_error *pl_apc_pass_reading(struct pl_apc_pass *pass, struct pl_apc_counter *counter,
                                     uint64_t time_ns, struct pl_apc_change change);
/* Offers a name once for each thread, in case nothing else names it. */
struct pl_error *pl_apc_pass_guess_name(struct pl_apc_pass *pass, uint64_t time_ns, uint32_t pid,
                                        uint32_t tid, struct pl_bytes name);

#endif
