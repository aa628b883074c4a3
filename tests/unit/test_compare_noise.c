/* The tests of significance: against published values, and on seeded, made-up runs. */
#include <math.h>

#include "query/compare/noise.h"
#include "support/check.h"

#define assert_near(value, expected) assert_true(fabs((value) / (expected)-1) < 1e-3)

static struct pl_estimate counted(double samples, double weight)
{
    return (struct pl_estimate){samples * weight, pow(samples * weight, 2), weight, 1};
}

static struct pl_estimate measured(const double *values, uint32_t runs, double weight)
{
    struct pl_estimate estimate = {.grain = weight / runs, .runs = runs};
    for (uint32_t run = 0; run < runs; run++) {
        estimate.sum += values[run];
        estimate.squares += values[run] * values[run];
    }
    return estimate;
}

static double chance(struct pl_estimate before, struct pl_estimate after)
{
    return pl_noise_chance(&before, &after);
}

static void single_runs_get_the_binomial_test(void **state)
{
    (void)state;
    assert_near(chance(counted(0, 1), counted(6, 1)), 2.0 / 64);
    assert_near(chance(counted(8, 1), counted(2, 1)), 2.0 * (1 + 10 + 45) / 1024);
    assert_near(chance(counted(40, 1), counted(60, 1)), 0.056888);
    assert_true(chance(counted(7, 1), counted(7, 1)) == 1);
    /* Three samples at a tenth of the rate, where a normal approximation would say 0.000007. */
    assert_near(chance(counted(0, 1), counted(3, 10)), 2 * pow(1.0 / 11, 3));
    assert_near(chance(counted(2e8, 1), counted(2e8 + 39200, 1)), 0.050012);
}

static void several_runs_get_welchs_test(void **state)
{
    (void)state;
    /* Each side's variance is 1, so t is 2.776 with four degrees of freedom. */
    const double shift = 2.7764 * sqrt(2.0 / 3);
    struct pl_estimate before = measured((double[]){9, 10, 11}, 3, 0);
    struct pl_estimate after = measured((double[]){9 + shift, 10 + shift, 11 + shift}, 3, 0);
    assert_near(pl_estimate_spread(&before), 1);
    assert_near(chance(before, after), 0.05);
    assert_near(pl_noise_margin(&before, &after), shift);
    /* One run against three: t is 4.303 with two. */
    assert_near(chance(before, measured((double[]){10 + 4.3027 * sqrt(4.0 / 3)}, 1, 0)), 0.05);
    assert_true(isnan(chance(measured((double[]){1}, 1, 0), measured((double[]){2}, 1, 0))));
}

static void many_tests_get_holms_correction(void **state)
{
    (void)state;
    double values[] = {0.04, 0.001, 0.5, 0.03};
    double *list[] = {&values[0], &values[1], &values[2], &values[3]};
    pl_noise_allow_for_many(list, PL_COUNT_OF(list));
    const double expected[] = {0.09, 0.004, 0.5, 0.09};
    for (size_t index = 0; index < PL_COUNT_OF(values); index++)
        assert_near(values[index], expected[index]);
}

static double uniform(uint64_t *seed)
{
    *seed = *seed * UINT64_C(6364136223846793005) + 1;
    return ((double)(*seed >> 11) + 0.5) / (double)(UINT64_C(1) << 53);
}

static double normal(uint64_t *seed)
{
    double radius = sqrt(-2 * log(uniform(seed)));
    return radius * cos(2 * M_PI * uniform(seed));
}

static double poisson(uint64_t *seed, double mean)
{
    if (mean > 200)
        return round(mean + sqrt(mean) * normal(seed));
    double count = 0;
    double time = -log(uniform(seed));
    while (time < mean) {
        time -= log(uniform(seed));
        count++;
    }
    return count;
}

enum {
    FUNCTIONS = 40,
    TRIALS = 1000,
    MOST_RUNS = 5,
};

struct trial {
    uint32_t runs;
    double spread;   /* of a whole run's speed */
    double slowdown; /* of the first function, which has half of 2,000 samples */
};

struct outcome {
    unsigned total;  /* trials in which the total differed */
    unsigned first;  /* in which the first function did */
    unsigned others; /* in which any other did */
};

/* The last estimate is the total. */
static void make_side(uint64_t *seed, struct trial trial, double slowdown, struct pl_estimate *side)
{
    double values[FUNCTIONS + 1][MOST_RUNS] = {{0}};
    for (uint32_t run = 0; run < trial.runs; run++) {
        double speed = 1 + trial.spread * normal(seed);
        for (unsigned function = 0; function < FUNCTIONS; function++) {
            values[function][run] =
                poisson(seed, speed * (function ? 235.0 / function : 1000 * slowdown));
            values[FUNCTIONS][run] += values[function][run];
        }
    }
    for (unsigned function = 0; function <= FUNCTIONS; function++)
        side[function] = measured(values[function], trial.runs, 1);
}

static struct outcome try_often(struct trial trial)
{
    struct outcome outcome = {0};
    uint64_t seed = 1;
    for (unsigned turn = 0; turn < TRIALS; turn++) {
        struct pl_estimate before[FUNCTIONS + 1];
        struct pl_estimate after[FUNCTIONS + 1];
        make_side(&seed, trial, 1, before);
        make_side(&seed, trial, trial.slowdown, after);
        double chances[FUNCTIONS];
        double *list[FUNCTIONS];
        for (unsigned function = 0; function < FUNCTIONS; function++) {
            chances[function] = chance(before[function], after[function]);
            list[function] = &chances[function];
        }
        pl_noise_allow_for_many(list, FUNCTIONS);
        outcome.total += chance(before[FUNCTIONS], after[FUNCTIONS]) < PL_SIGNIFICANCE;
        outcome.first += chances[0] < PL_SIGNIFICANCE;
        outcome.others += *list[list[0] == &chances[0]] < PL_SIGNIFICANCE;
    }
    print_message("%u runs, spread %.2f, slowdown %.1f: total %u, first %u, others %u\n",
                  trial.runs, trial.spread, trial.slowdown, outcome.total, outcome.first,
                  outcome.others);
    return outcome;
}

static void unchanged_runs_rarely_differ(void **state)
{
    (void)state;
    struct outcome single = try_often((struct trial){1, 0, 1});
    assert_in_range(single.total, 30, 65);
    assert_in_range(single.first + single.others, 10, 50);
    /* Runs that vary by themselves fool a single pair, but not several. */
    assert_in_range(try_often((struct trial){1, 0.08, 1}).total, 400, TRIALS);
    for (uint32_t runs = 3; runs <= MOST_RUNS; runs += 2) {
        struct outcome several = try_often((struct trial){runs, 0.08, 1});
        assert_in_range(several.total, 20, 75);
        assert_in_range(several.first + several.others, 0, 75);
    }
}

static void a_slower_function_is_found(void **state)
{
    (void)state;
    for (uint32_t runs = 1; runs <= 3; runs++) {
        struct outcome outcome = try_often((struct trial){runs, 0, 1.3});
        assert_in_range(outcome.total, 900, TRIALS);
        assert_in_range(outcome.first, 750, TRIALS);
        assert_in_range(outcome.others, 0, 50);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(single_runs_get_the_binomial_test),
        cmocka_unit_test(several_runs_get_welchs_test),
        cmocka_unit_test(many_tests_get_holms_correction),
        cmocka_unit_test(unchanged_runs_rarely_differ),
        cmocka_unit_test(a_slower_function_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
