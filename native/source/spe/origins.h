/* What the codes in data source packets mean. Each design of core has its own. */
#ifndef PL_SOURCE_SPE_ORIGINS_H
#define PL_SOURCE_SPE_ORIGINS_H

#include "wire/operation.h"

enum {
    PL_SPE_ORIGIN_CODES = 16
};

struct pl_spe_origins {
    uint8_t by_code[PL_SPE_ORIGIN_CODES]; /* enum pl_data_origin */
};

/* Null for a core whose codes are not known. */
const struct pl_spe_origins *pl_spe_origins_of(uint64_t midr);

#endif
