/* Describes the target and its kernel to the capture: topology, symbols, modules and the vdso. */
#ifndef PL_AGENT_KERNEL_H
#define PL_AGENT_KERNEL_H

#include "agent/transfer.h"

/* Zeroed but for `transfers`, it is ready. */
struct pl_kernel {
    struct pl_transfers *transfers;
    struct pl_interner modules; /* "NAME ADDRESS" of those that were described */
    uint64_t scanned_ns;
    bool is_sampled;
};

void pl_kernel_deinit(struct pl_kernel *kernel);

/* Sends the target's description, and queues the vdso. */
struct pl_error *pl_kernel_describe(struct pl_kernel *kernel);
/* Symbols and modules are costly to read, so they wait for the first sample in the kernel. */
struct pl_error *pl_kernel_note_sampled(struct pl_kernel *kernel);
/* Describes the modules that were loaded since the last call. */
struct pl_error *pl_kernel_scan_modules(struct pl_kernel *kernel);

/* Whether /proc/kallsyms shows addresses to this user. */
bool pl_kernel_shows_addresses(void);

#endif
