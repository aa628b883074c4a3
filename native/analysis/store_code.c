/* Chooses the symbols whose code is kept. Other threads read and compress it. */
#include "analysis/store_code.h"

#include "analysis/read_code.h"
#include "analysis/table_frame_size.h"

enum {
    /* Bytes of code, for each image. */
    SAMPLED_BUDGET = 128 << 20,
    CALLER_BUDGET = 1 << 20, /* for symbols without samples of their own */
    BATCH_SYMBOLS = 64,
    /* Less is decoded in no more time than the cache takes. */
    SMALLEST_REMEMBERED_CODE = 1 << 20,
};

struct batch {
    struct pl_code_reader reader;
    struct pl_sampled_symbol *symbols;
    size_t count;
    struct pl_job_group job;
    struct pl_blocks attachments;
};

struct pl_code_store {
    struct pl_analysis *analysis;
    struct pl_image *image;
    const struct pl_image_frames *frames;
    struct pl_arena arena;
    struct pl_cfi cfi;
    struct pl_memo outlines;
    PL_VECTOR(struct pl_sampled_symbol) symbols;
    struct pl_map symbols_by_function;
    uint64_t sampled_budget;
    uint64_t caller_budget;
    PL_VECTOR(struct batch) batches;
    struct pl_buffer frame_sizes;
};

void pl_code_store_destroy(struct pl_code_store **owner)
{
    PL_AUTO_FREE struct pl_code_store *store = PL_TAKE(*owner);
    if (!store)
        return;
    for (size_t index = 0; index < store->batches.count; index++) {
        struct batch *batch = &store->batches.items[index];
        pl_error_destroy(pl_pool_wait(store->analysis->pool, &batch->job));
        pl_code_reader_deinit(&batch->reader);
        pl_blocks_deinit(&batch->attachments);
    }
    pl_memo_deinit(&store->outlines);
    pl_vector_deinit(&store->batches);
    pl_arena_deinit(&store->arena);
    pl_cfi_deinit(&store->cfi);
    pl_vector_deinit(&store->symbols);
    pl_map_deinit(&store->symbols_by_function);
    pl_buffer_deinit(&store->frame_sizes);
}

static struct pl_error *list_symbols(struct pl_code_store *store)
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

static struct pl_error *offer_lines(struct pl_code_store *store, struct pl_debug_part *part)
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

static void plan_symbol(struct pl_code_store *store, struct pl_sampled_symbol *symbol)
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
    PL_BLAME(pl_image_subject(batch->reader.image));
    PL_AUTO_BUFFER struct pl_buffer stored = {0};
    PL_CLEANUP(pl_blocks_deinit) struct pl_blocks blocks = {0};
    for (size_t index = 0; index < batch->count; index++) {
        stored.size = 0;
        PL_TRY(pl_code_reader_read(&batch->reader, &batch->symbols[index], &stored));
        if (stored.size)
            PL_TRY(pl_blocks_attach(&blocks, PL_ATTACHMENT_CODE, batch->symbols[index].function,
                                    pl_buffer_bytes(&stored)));
    }
    /* What else the two hold is freed at once, so that the next batch finds its memory warm. */
    pl_code_reader_rest(&batch->reader);
    batch->attachments.finished = blocks.finished;
    blocks.finished = (struct pl_buffer){0};
    return NULL;
}

static struct pl_error *start_batches(struct pl_code_store *store)
{
    size_t count = store->symbols.count;
    PL_TRY_ALLOC(pl_vector_resize(&store->batches, (count + BATCH_SYMBOLS - 1) / BATCH_SYMBOLS));
    for (size_t first = 0; first < count; first += BATCH_SYMBOLS) {
        struct batch *batch = &store->batches.items[first / BATCH_SYMBOLS];
        *batch = (struct batch){{store->image, .known_outlines = &store->outlines},
                                &store->symbols.items[first],
                                .count = PL_MIN(count - first, BATCH_SYMBOLS)};
        for (size_t index = 0; index < batch->count; index++)
            plan_symbol(store, &batch->symbols[index]);
        pl_pool_add(store->analysis->pool, &batch->job, read_batch, batch, 1);
    }
    return NULL;
}

static struct pl_error *attach_batch(struct pl_code_store *store, struct batch *batch)
{
    for (size_t index = 0; index < batch->count; index++) {
        const struct pl_sampled_symbol *symbol = &batch->symbols[index];
        if (symbol->frame.kind != PL_FRAME_UNKNOWN)
            pl_frame_sizes_add(&store->frame_sizes, symbol->function, symbol->frame);
    }
    PL_TRY(pl_writer_append(store->analysis->writer, &batch->attachments));
    pl_blocks_deinit(&batch->attachments);
    return NULL;
}

static struct pl_error *remember_outlines(struct pl_code_store *store)
{
    for (size_t index = 0; index < store->batches.count; index++) {
        const struct pl_code_reader *reader = &store->batches.items[index].reader;
        for (size_t i = 0; i < reader->new_outlines.count; i++)
            PL_TRY(pl_memo_add(&store->outlines, reader->new_outlines.items[i]));
    }
    return pl_memo_store(&store->outlines);
}

struct pl_error *pl_code_store_begin(struct pl_analysis *analysis, struct pl_image *image,
                                     struct pl_debug_answer *answer, struct pl_code_store **result)
{
    struct pl_code_store *store = *result = malloc(sizeof *store);
    PL_TRY_ALLOC(store);
    *store = (struct pl_code_store){.analysis = analysis,
                                    .image = image,
                                    .frames = &analysis->frames_by_image.items[image->id],
                                    .sampled_budget = SAMPLED_BUDGET,
                                    .caller_budget = CALLER_BUDGET};
    pl_cfi_init(&store->cfi, image);
    const struct pl_elf_section *text = pl_elf_section(image->code, ".text");
    if (analysis->images.places.uses_cache && text && text->size >= SMALLEST_REMEMBERED_CODE)
        PL_TRY(pl_memo_init_for_code(&store->outlines, image->code, "outlines"));
    PL_TRY(list_symbols(store));
    for (size_t index = 0; index < answer->parts.count; index++)
        PL_TRY(offer_lines(store, &answer->parts.items[index]));
    return start_batches(store);
}

struct pl_error *pl_code_store_finish(struct pl_code_store *store)
{
    /* From the end, where the pool has not come yet, so that this thread shares the work. */
    for (size_t index = store->batches.count; index--;)
        PL_TRY(pl_pool_wait(store->analysis->pool, &store->batches.items[index].job));
    for (size_t index = 0; index < store->batches.count; index++)
        PL_TRY(attach_batch(store, &store->batches.items[index]));
    PL_TRY(remember_outlines(store));
    PL_TRY_ALLOC(!store->frame_sizes.failed);
    if (!store->frame_sizes.size)
        return NULL;
    return pl_writer_attach(store->analysis->writer, PL_ATTACHMENT_CODE,
                            pl_frame_sizes_key(store->image->id),
                            pl_buffer_bytes(&store->frame_sizes));
}
