/* The extremes of an expression within bins. It is worked out once on a fine grid over the whole
 * recording, so a spike stays the same however far out the view is zoomed. */
#include <string.h>

#include "query/timeline/expression.h"

enum {
    GRID_CELLS = 1 << 16
};

/* How a result changes with the length of its bin: as that to a power, or in no such way (NaN). */
static double combine_powers(enum pl_operation operation, double left, double right)
{
    if (operation == PL_OPERATION_MULTIPLY)
        return left + right;
    if (operation == PL_OPERATION_DIVIDE)
        return left - right;
    if (operation == PL_OPERATION_AND || operation == PL_OPERATION_OR)
        return 0 * (left + right);
    if (left != right)
        return NAN;
    return operation >= PL_OPERATION_LESS && operation <= PL_OPERATION_UNEQUAL ? 0 : left;
}

/* 0 is the same at any scale, so it goes with the power of its partner. */
struct power {
    double exponent;
    bool is_zero;
};

static struct power combine(enum pl_operation operation, struct power left, struct power right)
{
    return (struct power){combine_powers(operation, left.is_zero ? right.exponent : left.exponent,
                                         right.is_zero ? left.exponent : right.exponent),
                          false};
}

struct pl_error *pl_expression_is_steady(struct pl_arena *arena,
                                         const struct pl_expression *expression, bool *is_steady)
{
    struct power *stack;
    size_t depth = 0;
    PL_TRY_ARRAY(arena, stack, expression->count);
    for (size_t index = 0; index < expression->count; index++) {
        const struct pl_term *term = &expression->terms[index];
        enum pl_operation operation = term->operation;
        if (operation <= PL_OPERATION_RATE) {
            stack[depth++] =
                (struct power){operation == PL_OPERATION_VALUE && pl_series_is_amount(term->series),
                               operation == PL_OPERATION_NUMBER && term->number == 0};
            continue;
        }
        depth -= operation == PL_OPERATION_IF ? 2 : operation >= PL_OPERATION_ADD;
        struct power *top = &stack[depth - 1];
        if (operation == PL_OPERATION_IF)
            *top = isnan(top->exponent) ? *top : combine(PL_OPERATION_ADD, top[1], top[2]);
        else if (operation >= PL_OPERATION_ADD)
            *top = combine(operation, top[0], top[1]);
        else if (operation == PL_OPERATION_NOT)
            *top = (struct power){0 * top->exponent, false};
        else if (operation >= PL_OPERATION_FLOOR && top->exponent != 0)
            top->exponent = NAN;
    }
    *is_steady = depth && stack->exponent == 0;
    return NULL;
}

struct grid_order {
    struct pl_viewport viewport;
    const struct pl_expression *expression;
    uint32_t core;
};

static struct pl_error *build_grid(void *context, struct pl_cached *cached)
{
    const struct grid_order *order = context;
    uint32_t count = order->viewport.bin_count;
    PL_AUTO_FREE struct pl_bin *bins = calloc(count, sizeof *bins);
    double *values;
    PL_TRY_ALLOC(bins);
    PL_TRY_ARRAY(&cached->arena, values, count);
    PL_TRY(pl_expression_read(&order->viewport, order->expression, order->core, false, bins));
    for (uint32_t cell = 0; cell < count; cell++)
        values[cell] = bins[cell].mean;
    cached->value = values;
    cached->bytes = count * sizeof *values;
    return NULL;
}

/* Single events and estimated shares would give a fine grid only noise. */
static bool is_smooth(const struct pl_viewport *viewport, const struct pl_expression *expression)
{
    for (size_t index = 0; index < expression->count; index++) {
        const struct pl_series *series = expression->terms[index].series;
        if (series &&
            (series->kind == PL_SERIES_SAMPLES || series->kind == PL_SERIES_INCIDENT ||
             (viewport->has_thread && pl_series_is_apportioned(&viewport->catalogue, series))))
            return false;
    }
    return true;
}

struct pl_error *pl_expression_add_peaks(const struct pl_viewport *viewport, const char *text,
                                         const struct pl_expression *expression, uint32_t core,
                                         struct pl_bin *bins)
{
    struct pl_request *request = viewport->request;
    uint64_t duration_ns = pl_duration_ns(request->model);
    bool is_steady;
    PL_TRY(pl_expression_is_steady(&request->arena, expression, &is_steady));
    if (pl_expression_series(expression) || !is_steady || !is_smooth(viewport, expression) ||
        request->ranges || !duration_ns || duration_ns > INT64_MAX)
        return NULL;
    uint64_t cell_ns = (duration_ns - 1) / GRID_CELLS + 1;
    uint64_t cell_count = (duration_ns - 1) / cell_ns + 1;
    struct grid_order order = {*viewport, expression, core};
    order.viewport.span = (struct pl_span){0, cell_count * cell_ns};
    order.viewport.bin_count = (uint32_t)cell_count;
    order.viewport.takes_any_sheet = true;
    struct pl_selection shape = request->selection;
    shape.from_ns = core; /* the grid has no range, which leaves room for this in the key */
    shape.to_ns = 0;
    const void *grid;
    PL_TRY(pl_request_derive_for(request, &shape, PL_DERIVED_PEAKS,
                                 pl_hash_bytes(text, strlen(text)), build_grid, &order, &grid));
    for (uint32_t index = 0; index < viewport->bin_count; index++) {
        struct pl_span span = pl_viewport_bin(viewport, index);
        struct pl_bin *bin = &bins[index];
        bin->minimum = bin->maximum = bin->mean;
        uint64_t cell = span.from_ns / cell_ns + (span.from_ns % cell_ns != 0);
        for (; !isnan(bin->mean) && cell < PL_MIN(span.to_ns / cell_ns, cell_count); cell++) {
            bin->minimum = fmin(bin->minimum, ((const double *)grid)[cell]);
            bin->maximum = fmax(bin->maximum, ((const double *)grid)[cell]);
        }
    }
    return NULL;
}
