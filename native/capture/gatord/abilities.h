/* Which of Pathline's capture options a gatord takes. */
#ifndef PL_CAPTURE_GATORD_ABILITIES_H
#define PL_CAPTURE_GATORD_ABILITIES_H

#include "wire/payload.h"

enum pl_gatord_mode {
    PL_GATORD_MODE_UNKNOWN,
    PL_GATORD_MODE_SYSTEM,
    PL_GATORD_MODE_PROCESSES,
};

/* The worker's reply to PL_OPERATION_DESCRIBE. The agent's is empty. */
struct pl_gatord_facts {
    uint32_t protocol;
    uint32_t mode; /* enum pl_gatord_mode */
    uint32_t has_spe;
};

struct pl_ability {
    const char *option;
    enum pl_verdict verdict;
    const char *note;
};

enum {
    PL_ABILITY_COUNT = 12
};

void pl_gatord_abilities(const struct pl_gatord_facts *facts,
                         struct pl_ability abilities[PL_ABILITY_COUNT]);

#endif
