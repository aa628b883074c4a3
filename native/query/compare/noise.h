/* Whether two means differ by more than chance would make them. docs/compare.md has the method. */
#ifndef PL_QUERY_COMPARE_NOISE_H
#define PL_QUERY_COMPARE_NOISE_H

#include "base/compiler.h"

/* How often unchanged runs may show any difference in one table. */
#define PL_SIGNIFICANCE 0.05

/* One side's measurements of one figure. */
struct pl_estimate {
    double sum;
    double squares; /* the sum of the runs' squares */
    double grain;   /* what one sample adds to the mean; 0 for a figure that is not sampled */
    uint32_t runs;
};

static inline double pl_estimate_mean(const struct pl_estimate *estimate)
{
    return estimate->sum / estimate->runs;
}

/* The standard deviation between the runs; NaN for one. */
double pl_estimate_spread(const struct pl_estimate *estimate);

/* How likely a difference this large is, either way, if there is none. NaN if there is neither
 * sampling nor a second run to judge by. */
double pl_noise_chance(const struct pl_estimate *before, const struct pl_estimate *after);
/* About how large a difference has the chance PL_SIGNIFICANCE. */
double pl_noise_margin(const struct pl_estimate *before, const struct pl_estimate *after);

/* Holm's correction for the number of tests: raises each of the chances that these point to. It
 * reorders the list. */
void pl_noise_allow_for_many(double **chances, size_t count);

#endif
