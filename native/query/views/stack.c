/* The views `stack`, `thread-stacks` and `deepest-paths`. Frames belong to symbols, so inlined
 * functions play no part here. */
#include "query/facts.h"
#include "query/scan.h"
#include "query/tally.h"
#include "query/views.h"

enum {
    /* Pointers further apart lie on different stacks, as those of signal handlers or coroutines do.
     */
    LARGEST_STACK = 256 << 20
};

static bool by_owner(const void *context, uint32_t frame, const struct pl_place *place,
                     struct pl_tally_key *key)
{
    const struct pl_model *model = context;
    key->subject = place->function;
    return place->caller == PL_NONE &&
           model->images.items[model->frames.items[frame].image].kind != PL_IMAGE_TRUNCATED;
}

static int compare_frames(const void *left_item, const void *right_item, void *context)
{
    const struct pl_tally_row *left = left_item;
    const struct pl_tally_row *right = right_item;
    const struct pl_facts *facts = *(const struct pl_facts **)context;
    struct pl_frame_size left_size = facts->functions[left->key.subject].frame;
    struct pl_frame_size right_size = facts->functions[right->key.subject].frame;
    int order =
        pl_frame_size_exceeds(right_size, left_size) - pl_frame_size_exceeds(left_size, right_size);
    if (!order)
        order = pl_cost_order(left->total, right->total);
    return order ? order : pl_function_order(facts->model, left->key.subject, right->key.subject);
}

static const char *origin_name(struct pl_frame_size size)
{
    if (size.kind == PL_FRAME_UNKNOWN)
        return "";
    return size.origin == PL_FRAME_FROM_TABLE ? "frame table" : "prologue";
}

struct pl_error *pl_view_stack(struct pl_request *request, struct pl_table **result)
{
    static const struct pl_column columns[] = {
        PL_FUNCTION_COLUMNS,
        PL_FRAME_COLUMNS,
        {"frame_origin", PL_FORMAT_TEXT},
        {"code_bytes", PL_FORMAT_BYTES},
        PL_COST_COLUMNS("total"),
    };
    const struct pl_facts *facts;
    PL_AUTO_TALLY struct pl_tally tally = {0};
    PL_TRY(pl_facts_get(request, &facts));
    PL_TRY(pl_tally_run(request, by_owner, request->model, &tally));
    if (tally.rows.count)
        qsort_r(tally.rows.items, tally.rows.count, sizeof *tally.rows.items, compare_frames,
                &facts);

    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &table));
    for (size_t index = 0; index < tally.rows.count; index++) {
        uint32_t function = tally.rows.items[index].key.subject;
        if (!pl_request_matches(request, pl_function_name(request->model, function)))
            continue;
        pl_table_put_function(table, facts, function);
        pl_table_put_frame(table, &facts->functions[function]);
        pl_table_put_lasting_text(table, origin_name(facts->functions[function].frame));
        pl_table_put_code_bytes(table, &facts->functions[function]);
        pl_table_put_cost(table, tally.rows.items[index].total, tally.whole);
    }
    return pl_table_finish(&table, result);
}

/* The user-space frames of a stack. */
struct depth {
    uint64_t bytes;
    uint32_t frames;
    bool is_lower_bound;
    /* The innermost frame is in no mapping. So it is during an exec, while the stack pointer is
     * still that of the old program. */
    bool is_astray;
};

struct thread_stack {
    uint32_t thread;
    uint32_t deepest; /* a stack */
    struct depth depth;
    uint64_t lowest_pointer;
    uint64_t highest_pointer; /* 0 if none was recorded */
    uint32_t stack_at_highest;
};

struct stacks {
    struct pl_request *request;
    const struct pl_facts *facts;
    struct depth *depths; /* for each stack */
    struct thread_stack *threads;
    size_t thread_count;
    PL_VECTOR(uint32_t) path; /* frames, innermost first */
};

static void stacks_deinit(struct stacks *stacks)
{
    pl_vector_deinit(&stacks->path);
}

static const struct pl_report_image *image_of(const struct pl_model *model, uint32_t frame)
{
    return &model->images.items[model->frames.items[frame].image];
}

static bool is_in_user_space(const struct pl_model *model, uint32_t frame)
{
    return !pl_image_is_kernel(image_of(model, frame));
}

static const struct pl_function_facts *symbol_of(const struct stacks *stacks, uint32_t frame)
{
    return &stacks->facts->functions[stacks->request->model->frames.items[frame].symbol];
}

static struct pl_error *measure_stacks(struct stacks *stacks)
{
    const struct pl_model *model = stacks->request->model;
    PL_TRY_ARRAY(&stacks->request->arena, stacks->depths, model->stacks.count);
    for (size_t id = 0; id < model->stacks.count; id++) {
        const struct pl_report_stack *stack = &model->stacks.items[id];
        struct depth *depth = &stacks->depths[id];
        if (stack->parent != PL_NONE)
            *depth = stacks->depths[stack->parent];
        if (is_in_user_space(model, stack->frame)) {
            struct pl_frame_size size = symbol_of(stacks, stack->frame)->frame;
            depth->bytes += size.bytes;
            depth->frames++;
            depth->is_astray = image_of(model, stack->frame)->kind == PL_IMAGE_UNMAPPED;
            depth->is_lower_bound |= size.kind != PL_FRAME_FIXED;
        }
    }
    return NULL;
}

static int compare_depths(struct depth left, struct depth right)
{
    return left.bytes != right.bytes ? PL_COMPARE(right.bytes, left.bytes)
                                     : PL_COMPARE(right.frames, left.frames);
}

static struct pl_error *add_samples(void *context, const struct pl_batch *batch)
{
    struct stacks *stacks = context;
    for (size_t row = 0; row < batch->count; row++) {
        struct thread_stack *thread = &stacks->threads[batch->columns[PL_STREAM_THREAD][row]];
        uint32_t stack = (uint32_t)batch->columns[PL_STREAM_STACK][row];
        uint64_t pointer = batch->columns[PL_STREAM_STACK_POINTER][row];
        if (compare_depths(stacks->depths[stack], thread->depth) < 0) {
            thread->depth = stacks->depths[stack];
            thread->deepest = stack;
        }
        if (!pointer || stacks->depths[stack].is_astray)
            continue;
        if (!thread->highest_pointer || pointer < thread->lowest_pointer)
            thread->lowest_pointer = pointer;
        if (pointer > thread->highest_pointer) {
            thread->highest_pointer = pointer;
            thread->stack_at_highest = stack;
        }
    }
    return NULL;
}

static int compare_threads(const void *left_item, const void *right_item)
{
    const struct thread_stack *left = left_item;
    const struct thread_stack *right = right_item;
    int order = compare_depths(left->depth, right->depth);
    return order ? order : PL_COMPARE(left->thread, right->thread);
}

static struct pl_error *find_deepest_stacks(struct stacks *stacks)
{
    struct pl_request *request = stacks->request;
    const unsigned columns = PL_COLUMN_BIT(PL_STREAM_THREAD) | PL_COLUMN_BIT(PL_STREAM_STACK) |
                             PL_COLUMN_BIT(PL_STREAM_STACK_POINTER);
    PL_TRY(pl_facts_get(request, &stacks->facts));
    PL_TRY(measure_stacks(stacks));
    PL_TRY_ARRAY(&request->arena, stacks->threads, request->model->threads.count);
    PL_TRY(pl_scan(request, PL_STREAM_SAMPLES, request->source, columns, add_samples, stacks));
    for (uint32_t thread = 0; thread < request->model->threads.count; thread++) {
        stacks->threads[thread].thread = thread;
        if (stacks->threads[thread].depth.frames)
            stacks->threads[stacks->thread_count++] = stacks->threads[thread];
    }
    qsort(stacks->threads, stacks->thread_count, sizeof *stacks->threads, compare_threads);
    return NULL;
}

static struct pl_error *trace_path(struct stacks *stacks, uint32_t stack)
{
    const struct pl_model *model = stacks->request->model;
    stacks->path.count = 0;
    for (; stack != PL_NONE; stack = model->stacks.items[stack].parent) {
        if (is_in_user_space(model, model->stacks.items[stack].frame))
            PL_TRY_ALLOC(pl_vector_push(&stacks->path, model->stacks.items[stack].frame));
    }
    return pl_cancel_check(stacks->request->cancel);
}

/* The innermost frame at the highest pointer is left out, since it may not have been set up yet. */
static struct pl_error *put_measured_bytes(struct pl_table *table, struct stacks *stacks,
                                           const struct thread_stack *thread)
{
    if (!thread->highest_pointer ||
        thread->highest_pointer - thread->lowest_pointer > LARGEST_STACK) {
        pl_table_put_integer(table, PL_NO_VALUE);
        return NULL;
    }
    PL_TRY(trace_path(stacks, thread->stack_at_highest));
    uint64_t above = stacks->depths[thread->stack_at_highest].bytes;
    if (stacks->path.count)
        above -= symbol_of(stacks, stacks->path.items[0])->frame.bytes;
    pl_table_put_unsigned(table, thread->highest_pointer - thread->lowest_pointer + above);
    return NULL;
}

static void put_largest_frame(struct pl_table *table, const struct stacks *stacks)
{
    struct pl_frame_size largest = {0};
    uint32_t function = PL_NONE;
    for (size_t index = 0; index < stacks->path.count; index++) {
        uint32_t frame = stacks->path.items[index];
        if (pl_frame_size_exceeds(symbol_of(stacks, frame)->frame, largest)) {
            largest = symbol_of(stacks, frame)->frame;
            function =
                pl_frame_owner(stacks->request->model, frame, stacks->request->shows_inlines);
        }
    }
    pl_table_put_lasting_text(table, pl_function_name(stacks->request->model, function));
    pl_table_put_id(table, function == PL_NONE ? PL_NONE : largest.bytes);
}

struct pl_error *pl_view_thread_stacks(struct pl_request *request, struct pl_table **result)
{
    static const struct pl_column columns[] = {
        PL_THREAD_COLUMNS,
        {"stack_bytes", PL_FORMAT_BYTES},
        {"is_stack_exact", PL_FORMAT_FLAG},
        {"frames", PL_FORMAT_COUNT},
        {"measured_bytes", PL_FORMAT_BYTES},
        {"largest_function", PL_FORMAT_TEXT},
        {"largest_bytes", PL_FORMAT_BYTES},
    };
    PL_CLEANUP(stacks_deinit) struct stacks stacks = {.request = request};
    PL_TRY(find_deepest_stacks(&stacks));
    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &table));
    for (size_t index = 0; index < stacks.thread_count; index++) {
        const struct thread_stack *thread = &stacks.threads[index];
        pl_table_put_thread(table, request->model, thread->thread);
        pl_table_put_unsigned(table, thread->depth.bytes);
        pl_table_put_integer(table, !thread->depth.is_lower_bound);
        pl_table_put_unsigned(table, thread->depth.frames);
        PL_TRY(put_measured_bytes(table, &stacks, thread));
        PL_TRY(trace_path(&stacks, thread->deepest));
        put_largest_frame(table, &stacks);
    }
    return pl_table_finish(&table, result);
}

struct pl_error *pl_view_deepest_paths(struct pl_request *request, struct pl_table **result)
{
    static const struct pl_column columns[] = {
        PL_THREAD_COLUMNS, {"depth", PL_FORMAT_NUMBER},      PL_FUNCTION_COLUMNS,
        PL_FRAME_COLUMNS,  {"stack_bytes", PL_FORMAT_BYTES},
    };
    PL_CLEANUP(stacks_deinit) struct stacks stacks = {.request = request};
    PL_TRY(find_deepest_stacks(&stacks));
    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &table));
    for (size_t index = 0; index < stacks.thread_count; index++) {
        PL_TRY(trace_path(&stacks, stacks.threads[index].deepest));
        uint64_t bytes = 0;
        for (size_t depth = 0; depth < stacks.path.count; depth++) {
            uint32_t frame = stacks.path.items[stacks.path.count - 1 - depth];
            bytes += symbol_of(&stacks, frame)->frame.bytes;
            pl_table_put_thread(table, request->model, stacks.threads[index].thread);
            pl_table_put_unsigned(table, depth);
            pl_table_put_function(table, stacks.facts,
                                  pl_frame_owner(request->model, frame, request->shows_inlines));
            pl_table_put_frame(table, symbol_of(&stacks, frame));
            pl_table_put_unsigned(table, bytes);
        }
    }
    return pl_table_finish(&table, result);
}
