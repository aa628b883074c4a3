/* Works out why a target has no arm_spe PMU. */
#ifndef PL_AGENT_SPE_ABSENCE_H
#define PL_AGENT_SPE_ABSENCE_H

#include <stdbool.h>

struct pl_spe_absence {
    const char *cause; /* the likeliest */
    const char *remedy;
    bool is_of_design; /* the cores lack it, so nothing is amiss */
};

struct pl_spe_absence pl_explain_spe_absence(void);

#endif
