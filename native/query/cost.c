/* Shares and their sampling errors. */
#include "query/cost.h"

#include <math.h>

struct pl_whole pl_whole_narrow(const struct pl_whole *whole, struct pl_cost part)
{
    double kept = whole->cost.samples ? (double)part.samples / (double)whole->cost.samples : 0;
    return (struct pl_whole){part, whole->effective_samples * kept};
}

/* The distance to the farther end of Wilson's score interval, which unlike the normal
 * approximation does not claim certainty about shares of 0 and 1. */
double pl_sampling_error(double share, double effective_samples)
{
    const double z_squared = 1.96 * 1.96;
    double samples = effective_samples;
    if (!(samples > 0))
        return NAN;
    double centre = (share * samples + z_squared / 2) / (samples + z_squared);
    double spread = sqrt(z_squared * (samples * share * (1 - share) + z_squared / 4));
    return fabs(centre - share) + spread / (samples + z_squared);
}

void pl_table_put_cost(struct pl_table *table, struct pl_cost cost, const struct pl_whole *whole)
{
    double share = pl_cost_share(cost, whole->cost);
    pl_table_put_unsigned(table, cost.samples);
    pl_table_put_real(table, 100 * share);
    pl_table_put_unsigned(table, cost.weight);
    pl_table_put_real(table, 100 * pl_sampling_error(share, whole->effective_samples));
}
