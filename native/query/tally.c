/* Tallies. The rule runs once for each distinct frame, however many stacks share it. */
#include "query/tally.h"

void pl_tally_deinit(struct pl_tally *tally)
{
    for (size_t index = 0; index < tally->besides.count; index++)
        pl_vector_deinit(&tally->besides.items[index].self);
    pl_vector_deinit(&tally->besides);
    pl_vector_deinit(&tally->operations);
    pl_vector_deinit(&tally->rows);
    pl_interner_deinit(&tally->keys);
}

uint32_t pl_tally_row(struct pl_tally *tally, struct pl_tally_key key)
{
    uint32_t row = pl_intern_bytes(&tally->keys, &key, sizeof key);
    if (row == tally->rows.count &&
        !pl_vector_push(&tally->rows, (struct pl_tally_row){.key = key}))
        return PL_NONE;
    return row;
}

/* For each frame seen so far, a list: the row of its innermost place or PL_NONE, the rows of its
 * other places, then PL_NONE. */
struct frame_rows {
    struct pl_request *request;
    pl_tally_rule *rule;
    const void *context;
    struct pl_tally *tally;
    uint32_t *starts; /* plus one; 0 for a frame not seen yet */
    PL_VECTOR(uint32_t) lists;
};

static void frame_rows_deinit(struct frame_rows *frames)
{
    free(frames->starts);
    pl_vector_deinit(&frames->lists);
}

static struct pl_error *list_rows(struct frame_rows *frames, uint32_t frame)
{
    const struct pl_model *model = frames->request->model;
    frames->starts[frame] = (uint32_t)frames->lists.count + 1;
    bool is_innermost = true;
    for (struct pl_place place = pl_place_first(model, frame, frames->request->shows_inlines);
         place.function != PL_NONE; place = pl_place_next(model, place)) {
        struct pl_tally_key key = {0};
        uint32_t row = PL_NONE;
        if (frames->rule(frames->context, frame, &place, &key)) {
            row = pl_tally_row(frames->tally, key);
            PL_TRY_ALLOC(row != PL_NONE);
        }
        if (is_innermost || row != PL_NONE)
            PL_TRY_ALLOC(pl_vector_push(&frames->lists, row));
        is_innermost = false;
    }
    PL_TRY_ALLOC(pl_vector_push(&frames->lists, PL_NONE));
    return NULL;
}

/* Null when memory runs out. */
static const uint32_t *rows_of(struct frame_rows *frames, uint32_t frame)
{
    if (!frames->starts)
        frames->starts = calloc(frames->request->model->frames.count, sizeof *frames->starts);
    if (!frames->starts || (!frames->starts[frame] && !pl_succeeded(list_rows(frames, frame))))
        return NULL;
    return &frames->lists.items[frames->starts[frame] - 1];
}

static void add_total(struct pl_tally_row *row, const struct pl_step *step, uint32_t step_index)
{
    if (step_index >= row->counted_until) {
        pl_cost_add(&row->total, step->total);
        row->counted_until = step->end;
    }
}

struct pl_error *pl_tally_run(struct pl_request *request, pl_tally_rule *rule, const void *context,
                              struct pl_tally *tally)
{
    const struct pl_profile *profile;
    PL_TRY(pl_profile_get_steps(request, request->source, &profile));
    tally->whole = &profile->whole;
    PL_CLEANUP(frame_rows_deinit)
    struct frame_rows frames = {
        .request = request, .rule = rule, .context = context, .tally = tally};
    for (uint32_t index = 0; index < profile->step_count; index++) {
        PL_TRY(pl_request_poll(request, index));
        const struct pl_step *step = &profile->steps[index];
        const uint32_t *rows = rows_of(&frames, step->frame);
        PL_TRY_ALLOC(rows);
        if (*rows != PL_NONE) {
            pl_cost_add(&tally->rows.items[*rows].self, step->self);
            add_total(&tally->rows.items[*rows], step, index);
        }
        while (*++rows != PL_NONE)
            add_total(&tally->rows.items[*rows], step, index);
    }
    return NULL;
}

static struct pl_error *run_beside(struct frame_rows *frames, struct pl_tally_beside *beside)
{
    const struct pl_profile *profile;
    PL_TRY(pl_profile_get_steps(frames->request, beside->source, &profile));
    beside->whole = profile->whole.cost;
    for (uint32_t index = 0; index < profile->step_count; index++) {
        PL_TRY(pl_request_poll(frames->request, index));
        const struct pl_step *step = &profile->steps[index];
        if (!step->self.samples)
            continue;
        const uint32_t *rows = rows_of(frames, step->frame);
        PL_TRY_ALLOC(rows);
        if (*rows == PL_NONE)
            continue;
        if (*rows >= beside->self.count)
            PL_TRY_ALLOC(pl_vector_resize(&beside->self, frames->tally->rows.count));
        pl_cost_add(&beside->self.items[*rows], step->self);
    }
    return NULL;
}

struct pl_error *pl_tally_add_operations(struct pl_tally *tally, uint32_t row,
                                         const struct pl_operation_sum *sum)
{
    PL_TRY_ALLOC(row != PL_NONE && (row < tally->operations.count ||
                                    pl_vector_resize(&tally->operations, (size_t)row + 1)));
    pl_operation_sum_add(&tally->operations.items[row], sum);
    return NULL;
}

static struct pl_error *run_operations(struct frame_rows *frames)
{
    const struct pl_operation_leaves *leaves;
    PL_TRY(pl_operation_leaves_get(frames->request, false, &leaves));
    frames->tally->has_operations = true;
    for (size_t index = 0; index < leaves->count; index++) {
        const uint32_t *rows = rows_of(frames, leaves->items[index].frame);
        PL_TRY_ALLOC(rows);
        if (*rows != PL_NONE)
            PL_TRY(pl_tally_add_operations(frames->tally, *rows, &leaves->items[index].sum));
    }
    return NULL;
}

struct pl_error *pl_tally_run_besides(struct pl_request *request, pl_tally_rule *rule,
                                      const void *context, struct pl_tally *tally)
{
    PL_CLEANUP(frame_rows_deinit)
    struct frame_rows frames = {
        .request = request, .rule = rule, .context = context, .tally = tally};
    if (pl_request_has_operations(request))
        PL_TRY(run_operations(&frames));
    if (!pl_request_has(request, PL_QUERY_ALL_SOURCES))
        return NULL;
    for (uint32_t source = 0; source < request->model->sources.count; source++) {
        if (source == request->source)
            continue;
        PL_TRY_ALLOC(pl_vector_push(&tally->besides, (struct pl_tally_beside){.source = source}));
        PL_TRY(run_beside(&frames, pl_vector_last(&tally->besides)));
    }
    return NULL;
}

static struct pl_cost beside_self(const struct pl_tally_beside *beside, uint32_t row)
{
    return row < beside->self.count ? beside->self.items[row] : (struct pl_cost){0};
}

bool pl_tally_has_self(const struct pl_tally *tally, uint32_t row)
{
    for (size_t index = 0; index < tally->besides.count; index++) {
        if (beside_self(&tally->besides.items[index], row).samples)
            return true;
    }
    return tally->rows.items[row].self.samples > 0 ||
           (row < tally->operations.count && tally->operations.items[row].count);
}

void pl_table_add_beside_columns(struct pl_table *table, struct pl_request *request,
                                 const struct pl_tally *tally)
{
    for (size_t index = 0; index < tally->besides.count; index++) {
        const char *name = request->model->sources.items[tally->besides.items[index].source].name;
        pl_table_add_column(table, pl_arena_format(&request->arena, "self:%s", name),
                            PL_FORMAT_COUNT);
        pl_table_add_column(table, pl_arena_format(&request->arena, "self_percent:%s", name),
                            PL_FORMAT_PERCENT);
    }
    if (tally->has_operations)
        pl_table_add_operation_columns(table);
}

void pl_table_put_besides(struct pl_table *table, const struct pl_tally *tally, uint32_t row)
{
    for (size_t index = 0; index < tally->besides.count; index++) {
        const struct pl_tally_beside *beside = &tally->besides.items[index];
        pl_table_put_unsigned(table, beside_self(beside, row).samples);
        pl_table_put_real(table, pl_cost_percent(beside_self(beside, row), beside->whole));
    }
    if (tally->has_operations)
        pl_table_put_operations(table, row < tally->operations.count ? &tally->operations.items[row]
                                                                     : NULL);
}

bool pl_tally_by_line(const void *context, uint32_t frame, const struct pl_place *place,
                      struct pl_tally_key *key)
{
    (void)context;
    (void)frame;
    *key = (struct pl_tally_key){place->function, place->file, place->line};
    return true;
}

int pl_tally_order(const struct pl_tally_row *left, const struct pl_tally_row *right)
{
    int order = pl_cost_order(left->self, right->self);
    if (!order)
        order = pl_cost_order(left->total, right->total);
    if (!order)
        order = PL_COMPARE(pl_pair(left->key.file, left->key.line),
                           pl_pair(right->key.file, right->key.line));
    return order ? order : PL_COMPARE(left->key.subject, right->key.subject);
}

static int compare_rows(const void *left, const void *right, void *context)
{
    const struct pl_tally *tally = context;
    return pl_tally_order(&tally->rows.items[*(const uint32_t *)left],
                          &tally->rows.items[*(const uint32_t *)right]);
}

struct pl_error *pl_tally_rank(struct pl_request *request, struct pl_tally *tally, uint32_t **order)
{
    uint32_t *rows;
    PL_TRY_ARRAY(&request->arena, rows, tally->rows.count);
    for (uint32_t row = 0; row < tally->rows.count; row++)
        rows[row] = row;
    qsort_r(rows, tally->rows.count, sizeof *rows, compare_rows, tally);
    for (uint32_t index = 0; index < tally->rows.count; index++)
        tally->rows.items[rows[index]].rank = index + 1;
    if (tally->rows.count)
        tally->hottest = tally->rows.items[rows[0]].self;
    *order = rows;
    return NULL;
}

void pl_table_put_heat(struct pl_table *table, const struct pl_tally *tally, uint32_t row_id)
{
    struct pl_tally_row row =
        row_id == PL_NONE ? (struct pl_tally_row){0} : tally->rows.items[row_id];
    pl_table_put_cost(table, row.self, tally->whole);
    pl_table_put_cost(table, row.total, tally->whole);
    pl_table_put_real(table, pl_cost_share(row.self, tally->hottest));
    pl_table_put_id(table, row.self.samples ? row.rank : PL_NONE);
}
