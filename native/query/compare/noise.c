/* Two tests, of which the more cautious counts: an exact one of the sample counts, and Student's of
 * the spread between runs. */
#include "query/compare/noise.h"

#include <math.h>

static double log_gamma(double value)
{
    int sign;
    return lgamma_r(value, &sign);
}

static double away_from_zero(double value)
{
    const double tiny = 1e-300;
    return fabs(value) < tiny ? tiny : value;
}

/* The continued fraction of the incomplete beta function (DLMF 8.17.22), by Lentz's method. */
static double beta_fraction(double x, double a, double b)
{
    const unsigned most_terms = 200000;
    const double precision = 1e-12;
    double forward = 1;
    double backward = 0;
    double value = 1;
    for (unsigned term = 1; term < most_terms; term++) {
        double m = floor(term / 2.0);
        double numerator = term % 2 ? -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
                                    : m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m));
        backward = 1 / away_from_zero(1 + numerator * backward);
        forward = away_from_zero(1 + numerator / forward);
        value *= forward * backward;
        if (term % 2 && fabs(forward * backward - 1) < precision)
            break;
    }
    return 1 / value;
}

/* The regularised incomplete beta function. */
static double beta_share(double x, double a, double b)
{
    if (!(x > 0 && x < 1))
        return x >= 1;
    double front = exp(log_gamma(a + b) - log_gamma(a) - log_gamma(b) + a * log(x) + b * log1p(-x));
    return x < (a + 1) / (a + b + 2) ? front * beta_fraction(x, a, b) / a
                                     : 1 - front * beta_fraction(1 - x, b, a) / b;
}

static double student_chance(double t, double freedom)
{
    const double as_good_as_normal = 1e4;
    if (!(freedom < as_good_as_normal))
        return erfc(t / M_SQRT2);
    return beta_share(freedom / (freedom + t * t), freedom / 2, 0.5);
}

static bool is_sampled(const struct pl_estimate *before, const struct pl_estimate *after)
{
    return before->grain > 0 && after->grain > 0;
}

/* With no difference, each sample falls on a side by the toss of a coin that only the sides' rates
 * of sampling bias. */
static double sampling_chance(const struct pl_estimate *lower, const struct pl_estimate *higher)
{
    double bias = lower->grain / (lower->grain + higher->grain);
    return fmin(1, 2 * beta_share(bias, pl_estimate_mean(higher) / higher->grain,
                                  pl_estimate_mean(lower) / lower->grain + 1));
}

double pl_estimate_spread(const struct pl_estimate *estimate)
{
    if (estimate->runs < 2)
        return NAN;
    double deviations = estimate->squares - estimate->sum * pl_estimate_mean(estimate);
    return sqrt(fmax(0, deviations) / (estimate->runs - 1));
}

struct variance {
    double value; /* of the difference */
    double freedom;
};

/* Sampling's part of the variance is known. What the runs vary beyond it is estimated, so only that
 * part costs degrees of freedom (Satterthwaite). A single run is taken to vary as the others do. */
static struct variance variance_of(const struct pl_estimate *before,
                                   const struct pl_estimate *after)
{
    const struct pl_estimate *sides[] = {before, after};
    double variance =
        pl_estimate_mean(before) * after->grain + pl_estimate_mean(after) * before->grain;
    double uncertainty = 0;
    for (size_t index = 0; index < PL_COUNT_OF(sides); index++) {
        const struct pl_estimate *side = sides[index];
        if (side->runs < 2)
            continue;
        double excess = fmax(0, pow(pl_estimate_spread(side), 2) - side->sum * side->grain);
        double part = excess / side->runs + (sides[1 - index]->runs == 1 ? excess : 0);
        variance += part;
        uncertainty += part * part / (side->runs - 1);
    }
    return (struct variance){variance,
                             uncertainty > 0 ? variance * variance / uncertainty : HUGE_VAL};
}

double pl_noise_chance(const struct pl_estimate *before, const struct pl_estimate *after)
{
    double difference = pl_estimate_mean(after) - pl_estimate_mean(before);
    bool has_spread = before->runs > 1 || after->runs > 1;
    if (difference == 0)
        return 1;
    double chance = NAN;
    if (is_sampled(before, after))
        chance = difference > 0 ? sampling_chance(before, after) : sampling_chance(after, before);
    if (!has_spread)
        return chance;
    struct variance variance = variance_of(before, after);
    return fmax(chance, student_chance(fabs(difference) / sqrt(variance.value), variance.freedom));
}

double pl_noise_margin(const struct pl_estimate *before, const struct pl_estimate *after)
{
    const unsigned halvings = 30;
    struct variance variance = variance_of(before, after);
    double low = 0;
    double high = 16; /* beyond the bound for one degree of freedom */
    for (unsigned turn = 0; turn < halvings; turn++) {
        double middle = (low + high) / 2;
        *(student_chance(middle, variance.freedom) > PL_SIGNIFICANCE ? &low : &high) = middle;
    }
    return high * sqrt(variance.value) + (before->grain + after->grain) / 2;
}

static int compare_chances(const void *left, const void *right)
{
    return PL_COMPARE(**(double *const *)left, **(double *const *)right);
}

void pl_noise_allow_for_many(double **chances, size_t count)
{
    if (count)
        qsort(chances, count, sizeof *chances, compare_chances);
    double highest = 0;
    for (size_t index = 0; index < count; index++) {
        highest = fmax(highest, fmin(1, *chances[index] * (double)(count - index)));
        *chances[index] = highest;
    }
}
