/* Works an expression out in each bin. NaN is a gap, and spreads to whatever depends on it. */
#include "query/timeline/expression.h"

/* A value for each bin. */
struct operand {
    double *values;
};

struct evaluation {
    struct pl_arena arena;
    struct operand *stack;
    size_t depth;
    struct pl_bin *read;
};

static void evaluation_deinit(struct evaluation *evaluation)
{
    pl_arena_deinit(&evaluation->arena);
}

static double apply_unary(enum pl_operation operation, double value)
{
    switch (operation) {
    case PL_OPERATION_NEGATE:
        return -value;
    case PL_OPERATION_NOT:
        return isnan(value) ? value : value == 0;
    case PL_OPERATION_ABS:
        return fabs(value);
    case PL_OPERATION_FLOOR:
        return floor(value);
    case PL_OPERATION_CEIL:
        return ceil(value);
    default:
        return round(value);
    }
}

static double apply_binary(enum pl_operation operation, double left, double right)
{
    if (isnan(left))
        return NAN;
    if (operation == (left == 0 ? PL_OPERATION_AND : PL_OPERATION_OR))
        return left != 0;
    if (isnan(right))
        return NAN;
    switch (operation) {
    case PL_OPERATION_ADD:
        return left + right;
    case PL_OPERATION_SUBTRACT:
        return left - right;
    case PL_OPERATION_MULTIPLY:
        return left * right;
    case PL_OPERATION_DIVIDE:
        return left / right;
    case PL_OPERATION_REMAINDER:
        return fmod(left, right);
    case PL_OPERATION_LESS:
        return left < right;
    case PL_OPERATION_AT_MOST:
        return left <= right;
    case PL_OPERATION_GREATER:
        return left > right;
    case PL_OPERATION_AT_LEAST:
        return left >= right;
    case PL_OPERATION_EQUAL:
        return left == right;
    case PL_OPERATION_UNEQUAL:
        return left != right;
    case PL_OPERATION_MIN:
        return fmin(left, right);
    case PL_OPERATION_MAX:
        return fmax(left, right);
    default:
        return right != 0;
    }
}

static void apply(struct evaluation *evaluation, enum pl_operation operation, uint32_t bin_count)
{
    evaluation->depth -= operation == PL_OPERATION_IF ? 2 : operation >= PL_OPERATION_ADD;
    const struct operand *operands = &evaluation->stack[evaluation->depth - 1];
    for (uint32_t bin = 0; bin < bin_count; bin++) {
        double value = operands->values[bin];
        if (operation < PL_OPERATION_ADD)
            value = apply_unary(operation, value);
        else if (operation != PL_OPERATION_IF)
            value = apply_binary(operation, value, operands[1].values[bin]);
        else if (!isnan(value))
            value = operands[value != 0 ? 1 : 2].values[bin];
        operands->values[bin] = isfinite(value) ? value + 0.0 : NAN; /* the sum is never -0 */
    }
}

static void load_series(const struct pl_term *term, const struct pl_bin *read, double *value,
                        struct pl_bin *result)
{
    /* What some cores recorded while others lost theirs is no operand. */
    *value = term->operation == PL_OPERATION_RATE || isnan(read->mean) ? read->mean : read->value;
    result->blur_ns = PL_MAX(result->blur_ns, read->blur_ns);
    if (!isnan(*value))
        result->known = PL_MIN(result->known, read->known);
}

struct pl_error *pl_expression_read(const struct pl_viewport *viewport,
                                    const struct pl_expression *expression, uint32_t core,
                                    bool is_total, struct pl_bin *bins)
{
    if (pl_expression_series(expression))
        return pl_viewport_read(viewport, pl_expression_series(expression), core, is_total, bins);
    uint32_t bin_count = viewport->bin_count;
    PL_CLEANUP(evaluation_deinit) struct evaluation evaluation = {0};
    PL_TRY_ARRAY(&evaluation.arena, evaluation.stack, expression->count);
    PL_TRY_ARRAY(&evaluation.arena, evaluation.read, bin_count);
    for (uint32_t bin = 0; bin < bin_count; bin++)
        bins[bin] = (struct pl_bin){NAN, NAN, NAN, NAN, .known = 1};
    for (size_t index = 0; index < expression->count; index++) {
        const struct pl_term *term = &expression->terms[index];
        if (term->operation > PL_OPERATION_RATE) {
            apply(&evaluation, term->operation, bin_count);
            continue;
        }
        struct operand *top = &evaluation.stack[evaluation.depth++];
        if (!top->values)
            PL_TRY_ARRAY(&evaluation.arena, top->values, bin_count);
        if (term->series)
            PL_TRY(pl_viewport_read(viewport, term->series, core, is_total, evaluation.read));
        for (uint32_t bin = 0; bin < bin_count; bin++) {
            top->values[bin] = term->number;
            if (term->series)
                load_series(term, &evaluation.read[bin], &top->values[bin], &bins[bin]);
        }
    }
    for (uint32_t bin = 0; evaluation.depth && bin < bin_count; bin++) {
        bins[bin].value = bins[bin].mean = evaluation.stack->values[bin];
        if (isnan(bins[bin].value))
            bins[bin].known = 0;
    }
    return NULL;
}
