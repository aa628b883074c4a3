/* The list of measures. */
#include "query/spe/measures.h"

#include "base/buffer.h"
#include "base/text.h"
#include "source/recording.h"

#define KIND(kind) PL_STREAM_TRAITS, PL_TRAIT_KIND_MASK, PL_TRACED_##kind
#define TRAIT(trait) PL_STREAM_TRAITS, PL_TRAIT_##trait, PL_TRAIT_##trait
#define MET(event) PL_STREAM_EVENTS, 1U << PL_MET_##event, 1U << PL_MET_##event
#define FROM(origin)                                                                               \
    PL_STREAM_TRAITS, PL_TRAIT_ORIGIN_MASK, PL_ORIGIN_##origin << PL_TRAIT_ORIGIN_SHIFT

const struct pl_measure pl_measures[PL_MEASURE_COUNT] = {
    {"loads", "Loads", KIND(LOAD)},
    {"stores", "Stores", KIND(STORE)},
    {"branches", "Branches", KIND(BRANCH)},
    {"others", "Other operations", KIND(OTHER)},
    {"atomics", "Atomic and exclusive accesses", TRAIT(ATOMIC)},
    {"vectors", "Vector operations", TRAIT(VECTOR)},
    {"retired", "Retired operations", MET(RETIRED)},
    {"speculative", "Speculative operations", TRAIT(SPECULATIVE)},
    {"exceptions", "Exceptions", MET(EXCEPTION)},
    {"l1d_access", "L1D accesses", MET(L1D_ACCESS)},
    {"l1d_miss", "L1D misses", MET(L1D_MISS)},
    {"llc_access", "Last-level accesses", MET(LLC_ACCESS)},
    {"llc_miss", "Last-level misses", MET(LLC_MISS)},
    {"tlb_access", "TLB accesses", MET(TLB_ACCESS)},
    {"tlb_miss", "TLB misses", MET(TLB_MISS)},
    {"remote_access", "Accesses to another socket", MET(REMOTE)},
    {"misaligned", "Misaligned accesses", MET(MISALIGNED)},
    {"not_taken", "Branches not taken", MET(NOT_TAKEN)},
    {"mispredicted", "Mispredicted branches", MET(MISPREDICTED)},
    {"from_l1d", "Loads from L1D", FROM(L1D)},
    {"from_l2", "Loads from L2", FROM(L2)},
    {"from_peer_core", "Loads from another core", FROM(PEER_CORE)},
    {"from_cluster", "Loads from the cluster's cache", FROM(CLUSTER)},
    {"from_system_cache", "Loads from the system cache", FROM(SYSTEM_CACHE)},
    {"from_peer_cluster", "Loads from another cluster", FROM(PEER_CLUSTER)},
    {"from_remote", "Loads from another chip", FROM(REMOTE)},
    {"from_dram", "Loads from DRAM", FROM(DRAM)},
    {"total_latency", "Total latency", PL_STREAM_TOTAL_LATENCY, 0, 0},
    {"issue_latency", "Issue latency", PL_STREAM_ISSUE_LATENCY, 0, 0},
    {"translation_latency", "Translation latency", PL_STREAM_TRANSLATION_LATENCY, 0, 0},
};

const struct pl_measure_ratio pl_measure_ratios[PL_MEASURE_RATIO_COUNT] = {
    {"l1d_miss_percent", PL_MEASURE_L1D_MISS, PL_MEASURE_L1D_ACCESS},
    {"llc_miss_percent", PL_MEASURE_LLC_MISS, PL_MEASURE_LLC_ACCESS},
    {"tlb_miss_percent", PL_MEASURE_TLB_MISS, PL_MEASURE_TLB_ACCESS},
    {"mispredicted_percent", PL_MEASURE_MISPREDICTED, PL_MEASURE_BRANCHES},
};

bool pl_source_has_operations(const struct pl_model *model, uint32_t source)
{
    return source < model->sources.count &&
           model->sources.items[source].kind == PL_DATA_SOURCE_OPERATIONS;
}

static uint32_t measure_of_column(const char *column)
{
    for (size_t index = 0; index < PL_MEASURE_RATIO_COUNT; index++) {
        if (pl_equals(column, pl_measure_ratios[index].name))
            return pl_measure_ratios[index].part;
    }
    for (uint32_t id = 0; id < PL_MEASURE_COUNT; id++) {
        if (!pl_starts_with(column, pl_measures[id].name))
            continue;
        const char *suffix = column + strlen(pl_measures[id].name);
        if (!*suffix || (!pl_measures[id].mask &&
                         (pl_equals(suffix, "_mean") || pl_equals(suffix, "_histogram"))))
            return id;
    }
    return PL_NONE;
}

static struct pl_error *unknown_measure(const char *column)
{
    PL_AUTO_BUFFER struct pl_buffer names = {0};
    for (size_t id = 0; id < PL_MEASURE_COUNT; id++)
        pl_buffer_print(&names, "%s%s", id ? ", " : "", pl_measures[id].name);
    return pl_error_advise(pl_error_create(PL_ERROR_NOT_FOUND, "SPE has no column \"%s\"", column),
                           "choose one of: %s", pl_buffer_text(&names));
}

struct pl_error *pl_measure_parse(const struct pl_model *model, const char *name, uint32_t *source,
                                  uint32_t *measure)
{
    for (uint32_t index = 0; name && index < model->sources.count; index++) {
        const char *prefix = model->sources.items[index].name;
        if (!pl_source_has_operations(model, index) || !pl_starts_with(name, prefix) ||
            name[strlen(prefix)] != ':')
            continue;
        const char *column = name + strlen(prefix) + 1;
        if (measure_of_column(column) == PL_NONE)
            return unknown_measure(column);
        *source = index;
        *measure = measure_of_column(column);
    }
    return NULL;
}
