/* A cluster is the cores of one design and capacity. On Arm they must also share the kernel's
 * cluster; elsewhere that is as small as one core's L2 cache, and tells nothing. */
#include "analysis/clusters.h"

enum {
    MIDR_IMPLEMENTER_SHIFT = 24,
    MIDR_PART_SHIFT = 4,
    MIDR_PART_MASK = 0xfff,
    IMPLEMENTER_ARM = 0x41,
};

static const struct {
    uint16_t part;
    const char *name;
} ARM_DESIGNS[] = {
    {0xc05, "Cortex-A5"},   {0xc07, "Cortex-A7"},   {0xc08, "Cortex-A8"},   {0xc09, "Cortex-A9"},
    {0xc0e, "Cortex-A17"},  {0xc0f, "Cortex-A15"},  {0xd01, "Cortex-A32"},  {0xd03, "Cortex-A53"},
    {0xd04, "Cortex-A35"},  {0xd05, "Cortex-A55"},  {0xd07, "Cortex-A57"},  {0xd08, "Cortex-A72"},
    {0xd09, "Cortex-A73"},  {0xd0a, "Cortex-A75"},  {0xd0b, "Cortex-A76"},  {0xd0c, "Neoverse N1"},
    {0xd0d, "Cortex-A77"},  {0xd40, "Neoverse V1"}, {0xd41, "Cortex-A78"},  {0xd44, "Cortex-X1"},
    {0xd46, "Cortex-A510"}, {0xd47, "Cortex-A710"}, {0xd48, "Cortex-X2"},   {0xd49, "Neoverse N2"},
    {0xd4d, "Cortex-A715"}, {0xd4e, "Cortex-X3"},   {0xd4f, "Neoverse V2"}, {0xd80, "Cortex-A520"},
    {0xd81, "Cortex-A720"}, {0xd82, "Cortex-X4"},
};

static const char *design_of(uint32_t midr)
{
    for (size_t index = 0; index < PL_COUNT_OF(ARM_DESIGNS); index++) {
        if (midr >> MIDR_IMPLEMENTER_SHIFT == IMPLEMENTER_ARM &&
            (midr >> MIDR_PART_SHIFT & MIDR_PART_MASK) == ARM_DESIGNS[index].part)
            return ARM_DESIGNS[index].name;
    }
    return "";
}

static bool are_alike(const struct pl_recorded_core *left, const struct pl_recorded_core *right,
                      bool is_arm)
{
    return left->midr == right->midr && left->capacity == right->capacity &&
           (!is_arm || left->cluster == right->cluster);
}

struct pl_error *pl_describe_cores(const struct pl_recording *recording, struct pl_model *model)
{
    bool is_arm = recording->arch == PL_ARCH_AARCH64 || recording->arch == PL_ARCH_ARM;
    PL_AUTO_VECTOR PL_VECTOR(struct pl_recorded_core) firsts = {0};
    model->cores.count = 0;
    for (size_t index = 0; index < PL_MIN(recording->cores.count, (size_t)PL_MAX_CPUS); index++) {
        const struct pl_recorded_core *core = &recording->cores.items[index];
        if (core->cpu >= PL_MAX_CPUS)
            continue;
        uint32_t cluster = 0;
        while (cluster < firsts.count && !are_alike(&firsts.items[cluster], core, is_arm))
            cluster++;
        if (cluster == firsts.count)
            PL_TRY_ALLOC(pl_vector_push(&firsts, *core));
        while (model->cores.count <= core->cpu)
            PL_TRY_ALLOC(pl_vector_push(&model->cores, (struct pl_report_core){"", PL_NONE}));
        model->cores.items[core->cpu] = (struct pl_report_core){design_of(core->midr), cluster};
    }
    return NULL;
}
