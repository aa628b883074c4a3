/* The cores whose data source codes are known. */
#include "source/spe/origins.h"

#include "base/bits.h"

enum {
    IMPLEMENTER_ARM = 0x41,
    IMPLEMENTER_AMPERE = 0xc0,
    PART_AMPERE_ONE_A = 0xac4,
};

static const struct pl_spe_origins ARM = {{
    [0] = PL_ORIGIN_L1D,
    [8] = PL_ORIGIN_L2,
    [9] = PL_ORIGIN_PEER_CORE,
    [10] = PL_ORIGIN_CLUSTER,
    [11] = PL_ORIGIN_SYSTEM_CACHE,
    [12] = PL_ORIGIN_PEER_CLUSTER,
    [13] = PL_ORIGIN_REMOTE,
    [14] = PL_ORIGIN_DRAM,
}};

static const struct pl_spe_origins AMPERE_ONE = {{
    [0] = PL_ORIGIN_PEER_CORE, /* any other cache on the chip, or a device */
    [3] = PL_ORIGIN_SYSTEM_CACHE,
    [5] = PL_ORIGIN_REMOTE,
    [7] = PL_ORIGIN_DRAM,
    [8] = PL_ORIGIN_L1D,
    [9] = PL_ORIGIN_L2,
}};

static const uint16_t ARM_PARTS[] = {
    0xd0c, 0xd49, 0xd40, 0xd4f, 0xd84, /* Neoverse N1, N2, V1, V2, V3 */
    0xd4b, 0xd4d, 0xd81, 0xd89, 0xd87, /* Cortex-A78C, A715, A720, A720AE, A725 */
    0xd44, 0xd4c, 0xd4e, 0xd82, 0xd85, /* Cortex-X1, X1C, X3, X4, X925 */
};

const struct pl_spe_origins *pl_spe_origins_of(uint64_t midr)
{
    uint32_t implementer = pl_bits((uint32_t)midr, 24, 8);
    uint32_t part = pl_bits((uint32_t)midr, 4, 12);
    for (size_t i = 0; implementer == IMPLEMENTER_ARM && i < PL_COUNT_OF(ARM_PARTS); i++) {
        if (part == ARM_PARTS[i])
            return &ARM;
    }
    return implementer == IMPLEMENTER_AMPERE && part == PART_AMPERE_ONE_A ? &AMPERE_ONE : NULL;
}
