/* Formulas over series, such as `$cycles / $instructions`. docs/timeline.md has the grammar. */
#ifndef PL_QUERY_TIMELINE_EXPRESSION_H
#define PL_QUERY_TIMELINE_EXPRESSION_H

#include "query/timeline/viewport.h"

enum pl_operation {
    PL_OPERATION_NUMBER,
    PL_OPERATION_VALUE, /* of a series */
    PL_OPERATION_RATE,
    PL_OPERATION_NEGATE,
    PL_OPERATION_NOT,
    PL_OPERATION_ABS,
    PL_OPERATION_FLOOR,
    PL_OPERATION_CEIL,
    PL_OPERATION_ROUND,
    PL_OPERATION_ADD, /* from here on they take two operands */
    PL_OPERATION_SUBTRACT,
    PL_OPERATION_MULTIPLY,
    PL_OPERATION_DIVIDE,
    PL_OPERATION_REMAINDER,
    PL_OPERATION_LESS,
    PL_OPERATION_AT_MOST,
    PL_OPERATION_GREATER,
    PL_OPERATION_AT_LEAST,
    PL_OPERATION_EQUAL,
    PL_OPERATION_UNEQUAL,
    PL_OPERATION_AND,
    PL_OPERATION_OR,
    PL_OPERATION_MIN,
    PL_OPERATION_MAX,
    PL_OPERATION_IF, /* takes three */
};

struct pl_term {
    enum pl_operation operation;
    double number;
    const struct pl_series *series;
};

struct pl_expression {
    struct pl_term *terms; /* each after its operands */
    size_t count;
    bool has_cores;

    /* If the text has a mistake: what it is, and its place in characters. */
    const char *mistake;
    uint32_t mistake_start;
    uint32_t mistake_length;
};

/* Takes a series' name, or a formula. A mistake in it is no error, but is described in
 * `expression`, which lasts as long as the request. */
struct pl_error *pl_expression_parse(struct pl_request *request,
                                     const struct pl_catalogue *catalogue, const char *text,
                                     struct pl_expression *expression);
/* Likewise, but a mistake is an error that points at its place. */
struct pl_error *pl_expression_compile(const struct pl_viewport *viewport, const char *text,
                                       struct pl_expression *expression);

/* How a formula names the series; null when memory runs out. */
const char *pl_expression_reference(struct pl_arena *arena, const char *name);

/* The series, if the expression is nothing more. */
static inline const struct pl_series *pl_expression_series(const struct pl_expression *expression)
{
    bool is_plain = expression->count == 1 && expression->terms->operation == PL_OPERATION_VALUE;
    return is_plain ? expression->terms->series : NULL;
}

/* As pl_viewport_read. */
struct pl_error *pl_expression_read(const struct pl_viewport *viewport,
                                    const struct pl_expression *expression, uint32_t core,
                                    bool is_total, struct pl_bin *bins);

/* Whether its value does not grow with the length of a bin, as a sum does and a ratio does not. */
struct pl_error *pl_expression_is_steady(struct pl_arena *arena,
                                         const struct pl_expression *expression, bool *is_steady);
/* Gives the bins that pl_expression_read made of `text` their extremes, if it can have any. */
struct pl_error *pl_expression_add_peaks(const struct pl_viewport *viewport, const char *text,
                                         const struct pl_expression *expression, uint32_t core,
                                         struct pl_bin *bins);

#endif
