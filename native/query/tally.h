/* Sums a profile under any key that a frame's places give: a line, an image, an instruction. */
#ifndef PL_QUERY_TALLY_H
#define PL_QUERY_TALLY_H

#include "base/interner.h"
#include "query/place.h"
#include "query/profile.h"
#include "query/spe/sums.h"

/* A rule leaves the fields that it does not tell apart at 0. */
struct pl_tally_key {
    uint32_t subject; /* a function, an image or a frame */
    uint32_t file;
    uint32_t line;
};

/* Returns whether the place counts, and if so sets its key. */
typedef bool pl_tally_rule(const void *context, uint32_t frame, const struct pl_place *place,
                           struct pl_tally_key *key);

struct pl_tally_row {
    struct pl_tally_key key;
    uint32_t counted_until; /* the step that ends the last subtree in `total` */
    uint32_t rank;
    struct pl_cost self;
    struct pl_cost total;
};

/* The self costs of another data source, for each row. */
struct pl_tally_beside {
    uint32_t source;
    struct pl_cost whole;
    PL_VECTOR(struct pl_cost) self;
};

/* Zeroed, it is empty. */
struct pl_tally {
    const struct pl_whole *whole;
    struct pl_cost hottest; /* the largest `self`, once ranked */
    struct pl_interner keys;
    PL_VECTOR(struct pl_tally_row) rows;
    PL_VECTOR(struct pl_tally_beside) besides;
    bool has_operations;
    PL_VECTOR(struct pl_operation_sum) operations; /* of each row itself, as far as any has some */
};

void pl_tally_deinit(struct pl_tally *tally);
#define PL_AUTO_TALLY PL_CLEANUP(pl_tally_deinit)

/* Sums the selected data source. Each sample counts once in a key's total. */
struct pl_error *pl_tally_run(struct pl_request *request, pl_tally_rule *rule, const void *context,
                              struct pl_tally *tally);
/* Then sums what stands beside: the measures of operations, and the other data sources if the query
 * asks for them. It may add rows. */
struct pl_error *pl_tally_run_besides(struct pl_request *request, pl_tally_rule *rule,
                                      const void *context, struct pl_tally *tally);

/* The key's row, which is added if it is new; PL_NONE when memory runs out. */
uint32_t pl_tally_row(struct pl_tally *tally, struct pl_tally_key key);
/* Fails if `row` is PL_NONE. */
struct pl_error *pl_tally_add_operations(struct pl_tally *tally, uint32_t row,
                                         const struct pl_operation_sum *sum);
/* Whether any data source has samples in the row itself. */
bool pl_tally_has_self(const struct pl_tally *tally, uint32_t row);

/* For sorting: by self, then total, then key. */
int pl_tally_order(const struct pl_tally_row *left, const struct pl_tally_row *right);
/* Ranks the rows in that order, from 1, and lists them so. The list lasts as long as the request.
 */
struct pl_error *pl_tally_rank(struct pl_request *request, struct pl_tally *tally,
                               uint32_t **order);

/* clang-format off */
#define PL_HEAT_COLUMNS                                                                            \
    PL_COST_COLUMNS("self"), PL_COST_COLUMNS("total"), {"heat", PL_FORMAT_REAL},                   \
    {"rank", PL_FORMAT_NUMBER}
/* clang-format on */

/* For a ranked tally. `row_id` may be PL_NONE, for zeros. */
void pl_table_put_heat(struct pl_table *table, const struct pl_tally *tally, uint32_t row_id);

void pl_table_add_beside_columns(struct pl_table *table, struct pl_request *request,
                                 const struct pl_tally *tally);
/* `row` may be PL_NONE, for zeros. */
void pl_table_put_besides(struct pl_table *table, const struct pl_tally *tally, uint32_t row);

/* The rule that tells functions, files and lines apart. It has no context. */
pl_tally_rule pl_tally_by_line;

#endif
