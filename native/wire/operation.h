/* An operation that the core sampled in its pipeline, as Arm's Statistical Profiling Extension
 * does. The numbers of these enumerations are stored in reports. */
#ifndef PL_WIRE_OPERATION_H
#define PL_WIRE_OPERATION_H

#include "wire/event.h"

enum pl_traced_kind {
    PL_TRACED_OTHER = 0,
    PL_TRACED_LOAD = 1,
    PL_TRACED_STORE = 2,
    PL_TRACED_BRANCH = 3,
};

/* What an operation met: bit numbers, as the architecture has them. */
enum pl_operation_event {
    PL_MET_EXCEPTION = 0,
    PL_MET_RETIRED = 1,
    PL_MET_L1D_ACCESS = 2,
    PL_MET_L1D_MISS = 3,
    PL_MET_TLB_ACCESS = 4,
    PL_MET_TLB_MISS = 5,
    PL_MET_NOT_TAKEN = 6,
    PL_MET_MISPREDICTED = 7,
    PL_MET_LLC_ACCESS = 8,
    PL_MET_LLC_MISS = 9,
    PL_MET_REMOTE = 10,
    PL_MET_MISALIGNED = 11,
    PL_MET_MODIFIED = 21, /* the line was dirty in the cache that held it */
    PL_MET_SNOOPED = 23,
};

/* Where a load's data came from. */
enum pl_data_origin {
    PL_ORIGIN_UNKNOWN = 0,
    PL_ORIGIN_L1D = 1,
    PL_ORIGIN_L2 = 2,
    PL_ORIGIN_PEER_CORE = 3,
    PL_ORIGIN_CLUSTER = 4,
    PL_ORIGIN_SYSTEM_CACHE = 5,
    PL_ORIGIN_PEER_CLUSTER = 6,
    PL_ORIGIN_REMOTE = 7,
    PL_ORIGIN_DRAM = 8,
};

/* An operation's traits are its kind, its origin shifted, and these flags. */
enum pl_operation_trait {
    PL_TRAIT_KIND_MASK = 3,
    PL_TRAIT_ORIGIN_SHIFT = 2,
    PL_TRAIT_ORIGIN_MASK = 15 << PL_TRAIT_ORIGIN_SHIFT,
    PL_TRAIT_SPECULATIVE = 1 << 6, /* its events are known, and it did not retire */
    PL_TRAIT_ATOMIC = 1 << 7,      /* or exclusive */
    PL_TRAIT_VECTOR = 1 << 8,      /* SVE, or an access to SIMD and floating-point registers */
};

enum pl_latency {
    PL_LATENCY_TOTAL = 0,
    PL_LATENCY_ISSUE = 1,
    PL_LATENCY_TRANSLATION = 2,
    PL_LATENCY_COUNT,
};

struct pl_traced_operation {
    uint64_t time_ns;
    uint64_t runtime_addr;
    uint64_t data_addr;                   /* virtual, without its tag; 0 when it has none */
    uint32_t tid;                         /* PL_NONE leaves it to the context switches */
    uint32_t cpu;                         /* PL_NONE when unknown */
    uint32_t events;                      /* a bit for each enum pl_operation_event */
    uint32_t latencies[PL_LATENCY_COUNT]; /* cycles plus one; 0 when it was not measured */
    uint16_t traits;
    uint8_t mode; /* enum pl_cpu_mode */
};

#endif
