/* Chooses the symbols whose code is kept. Other threads read it while this one compresses it. */
#include "analysis/store_code.h"

#include "analysis/read_code.h"
#include "analysis/table_frame_size.h"

enum {
    /* Bytes of code, for each image. */
    SAMPLED_BUDGET = 128 << 20,
    CALLER_BUDGET = 1 << 20, /* for symbols without samples of their own */
    BATCH_SYMBOLS = 64,
};

struct batch {
    const struct pl_image *image;
    struct pl_sampled_symbol *symbols;
    size_t count;
    struct pl_job_group job;
    struct pl_buffer stored; /* the symbols' attachments, one after another */
};

struct store {
    struct pl_analysis *analysis;
    struct pl_image *image;
    const struct pl_image_frames *frames;
    struct pl_arena arena;
    struct pl_cfi cfi;
    PL_VECTOR(struct pl_sampled_symbol) symbols;
    struct pl_map symbols_by_function;
    uint64_t sampled_budget;
    uint64_t caller_budget;
    PL_VECTOR(struct batch) batches;
    struct pl_buffer frame_sizes;
};

static void store_deinit(struct store *store)
{
    for (size_t index = 0; index < store->batches.count; index++) {
        pl_error_destroy(pl_pool_wait(store->analysis->pool, &store->batches.items[index].job));
        pl_buffer_deinit(&store->batches.items[index].stored);
    }
    pl_vector_deinit(&store->batches);
    pl_arena_deinit(&store->arena);
    pl_cfi_deinit(&store->cfi);
    pl_vector_deinit(&store->symbols);
    pl_map_deinit(&store->symbols_by_function);
    pl_buffer_deinit(&store->frame_sizes);
}

static struct pl_error *list_symbols(struct store *store)
{
    const struct pl_analysis *analysis = store->analysis;
    for (size_t index = 0; index < store->frames->list.count; index++) {
        uint32_t frame = store->frames->list.items[index].frame;
        uint32_t id = analysis->model.frames.items[frame].symbol;
        const struct pl_report_function *function = &analysis->model.functions.items[id];
        if (!function->size)
            continue;
        struct pl_map_slot *slot =
            pl_map_insert(&store->symbols_by_function, id, (uint32_t)store->symbols.count);
        PL_TRY_ALLOC(slot);
        struct pl_sampled_symbol symbol = {
            id, .range = {function->address, function->address + function->size}};
        PL_TRY_ALLOC(slot->value < store->symbols.count || pl_vector_push(&store->symbols, symbol));
        store->symbols.items[slot->value].has_samples |=
            frame < analysis->self_samples.count && analysis->self_samples.items[frame];
        const struct pl_rule *rule = analysis->frames.list.items[frame].rule;
        if (rule && rule->kind == PL_RULE_OUTERMOST)
            store->symbols.items[slot->value].outermost_address =
                store->frames->list.items[index].address;
    }
    return NULL;
}

static struct pl_error *offer_lines(struct store *store, struct pl_debug_part *part)
{
    if (!part->lines.count)
        return NULL;
    for (size_t index = 1; index < part->lines.count; index++) {
        if (part->lines.items[index].range.start < part->lines.items[index - 1].range.start) {
            pl_vector_sort_by_key(&part->lines);
            break;
        }
    }
    uint32_t *files = pl_arena_allocate(&store->arena, part->files.count + 1, sizeof *files);
    PL_TRY_ALLOC(files);
    for (size_t index = 0; index < part->files.count; index++)
        PL_TRY(pl_analysis_file(store->analysis, part->files.items[index], &files[index]));
    for (size_t index = 0; index < part->places.count; index++) {
        const struct pl_debug_place *place = &part->places.items[index];
        uint32_t frame = store->frames->list.items[place->index].frame;
        uint32_t symbol = pl_map_get(&store->symbols_by_function,
                                     store->analysis->model.frames.items[frame].symbol);
        if (symbol != PL_NONE && place->file != PL_NONE) {
            store->symbols.items[symbol].part = part;
            store->symbols.items[symbol].files = files;
        }
    }
    return NULL;
}

static void plan_symbol(struct store *store, struct pl_sampled_symbol *symbol)
{
    const struct pl_report_function *function =
        &store->analysis->model.functions.items[symbol->function];
    uint64_t *budget = symbol->has_samples ? &store->sampled_budget : &store->caller_budget;
    symbol->keeps_code = function->size <= *budget;
    *budget -= symbol->keeps_code ? function->size : 0;
    symbol->frame = pl_table_frame_size(&store->cfi, store->image, symbol->range);
    /* The code that starts a thread changes stacks, so only the row of its call can tell. */
    if (symbol->frame.kind == PL_FRAME_UNKNOWN && symbol->outermost_address)
        symbol->frame = pl_table_frame_size(
            &store->cfi, store->image,
            (struct pl_range){symbol->outermost_address, symbol->outermost_address + 1});
    /* A cold part is entered with its function's frame already there. */
    symbol->needs_prologue =
        symbol->frame.kind == PL_FRAME_UNKNOWN && !strstr(function->name, ".cold");
}

static struct pl_error *read_batch(void *context, size_t unused)
{
    struct batch *batch = context;
    (void)unused;
    PL_BLAME(pl_image_subject(batch->image));
    PL_CLEANUP(pl_code_reader_deinit) struct pl_code_reader reader = {.image = batch->image};
    for (size_t index = 0; index < batch->count; index++)
        PL_TRY(pl_code_reader_read(&reader, &batch->symbols[index], &batch->stored));
    return NULL;
}

static struct pl_error *start_batches(struct store *store)
{
    size_t count = store->symbols.count;
    PL_TRY_ALLOC(pl_vector_resize(&store->batches, (count + BATCH_SYMBOLS - 1) / BATCH_SYMBOLS));
    for (size_t first = 0; first < count; first += BATCH_SYMBOLS) {
        struct batch *batch = &store->batches.items[first / BATCH_SYMBOLS];
        *batch = (struct batch){store->image, &store->symbols.items[first],
                                .count = PL_MIN(count - first, BATCH_SYMBOLS)};
        for (size_t index = 0; index < batch->count; index++)
            plan_symbol(store, &batch->symbols[index]);
        pl_pool_add(store->analysis->pool, &batch->job, read_batch, batch, 1);
    }
    return NULL;
}

static struct pl_error *attach_batch(struct store *store, struct batch *batch)
{
    PL_TRY(pl_pool_wait(store->analysis->pool, &batch->job));
    struct pl_cursor stored = pl_cursor_of(pl_buffer_bytes(&batch->stored));
    for (size_t index = 0; index < batch->count; index++) {
        const struct pl_sampled_symbol *symbol = &batch->symbols[index];
        if (symbol->frame.kind != PL_FRAME_UNKNOWN)
            pl_frame_sizes_add(&store->frame_sizes, symbol->function, symbol->frame);
        if (symbol->stored_size)
            PL_TRY(pl_writer_attach(store->analysis->writer, PL_ATTACHMENT_CODE, symbol->function,
                                    pl_cursor_bytes(&stored, symbol->stored_size)));
    }
    pl_buffer_deinit(&batch->stored);
    return NULL;
}

struct pl_error *pl_analysis_store_code(struct pl_analysis *analysis, struct pl_image *image,
                                        struct pl_debug_answer *answer)
{
    PL_CLEANUP(store_deinit)
    struct store store = {.analysis = analysis,
                          .image = image,
                          .frames = &analysis->frames_by_image.items[image->id],
                          .sampled_budget = SAMPLED_BUDGET,
                          .caller_budget = CALLER_BUDGET};
    pl_cfi_init(&store.cfi, image);
    PL_TRY(list_symbols(&store));
    for (size_t index = 0; index < answer->parts.count; index++)
        PL_TRY(offer_lines(&store, &answer->parts.items[index]));
    PL_TRY(start_batches(&store));
    for (size_t index = 0; index < store.batches.count; index++)
        PL_TRY(attach_batch(&store, &store.batches.items[index]));
    PL_TRY_ALLOC(!store.frame_sizes.failed);
    if (!store.frame_sizes.size)
        return NULL;
    return pl_writer_attach(analysis->writer, PL_ATTACHMENT_CODE, pl_frame_sizes_key(image->id),
                            pl_buffer_bytes(&store.frame_sizes));
}
