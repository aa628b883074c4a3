/* Stores each sampled symbol's code with its spans, lines and call targets, and its frame size. */
#include "analysis/store_code.h"

#include "analysis/table_frame_size.h"
#include "code/prologue.h"
#include "code/stored.h"

/* For each image. */
enum {
    SAMPLED_BUDGET = 128 << 20,
    CALLER_BUDGET = 1 << 20, /* for symbols without samples of their own */
};

struct sampled_symbol {
    uint32_t function;
    bool has_samples;
    const struct pl_debug_part *part; /* that has its lines, or null */
};

struct store {
    struct pl_analysis *analysis;
    struct pl_image *image;
    struct pl_cfi cfi;
    PL_VECTOR(struct sampled_symbol) symbols;
    struct pl_map symbols_by_function;
    uint64_t sampled_budget;
    uint64_t caller_budget;
    struct pl_buffer frame_sizes;

    /* Of the current symbol. */
    struct pl_symbol_code code;
    struct pl_decoded_list decoded;
    struct pl_buffer stored;
};

static void store_deinit(struct store *store)
{
    pl_cfi_deinit(&store->cfi);
    pl_vector_deinit(&store->symbols);
    pl_map_deinit(&store->symbols_by_function);
    pl_buffer_deinit(&store->frame_sizes);
    pl_symbol_code_deinit(&store->code);
    pl_vector_deinit(&store->decoded.all);
    pl_buffer_deinit(&store->stored);
}

static struct pl_error *list_symbols(struct store *store, const struct pl_image_frames *frames)
{
    const struct pl_analysis *analysis = store->analysis;
    for (size_t index = 0; index < frames->list.count; index++) {
        uint32_t frame = frames->list.items[index].frame;
        uint32_t function = analysis->model.frames.items[frame].symbol;
        if (!analysis->model.functions.items[function].size)
            continue;
        struct pl_map_slot *slot =
            pl_map_insert(&store->symbols_by_function, function, (uint32_t)store->symbols.count);
        PL_TRY_ALLOC(slot);
        if (slot->value == store->symbols.count)
            PL_TRY_ALLOC(
                pl_vector_push(&store->symbols, (struct sampled_symbol){.function = function}));
        store->symbols.items[slot->value].has_samples |=
            frame < analysis->self_samples.count && analysis->self_samples.items[frame];
    }
    return NULL;
}

static void claim_symbols(struct store *store, const struct pl_image_frames *frames,
                          struct pl_debug_part *part)
{
    for (size_t index = 1; index < part->lines.count; index++) {
        if (part->lines.items[index].range.start < part->lines.items[index - 1].range.start) {
            pl_vector_sort_by_key(&part->lines);
            break;
        }
    }
    for (size_t index = 0; index < part->places.count; index++) {
        const struct pl_debug_place *place = &part->places.items[index];
        uint32_t frame = frames->list.items[place->index].frame;
        uint32_t symbol = pl_map_get(&store->symbols_by_function,
                                     store->analysis->model.frames.items[frame].symbol);
        if (symbol != PL_NONE && place->file != PL_NONE)
            store->symbols.items[symbol].part = part;
    }
}

static enum pl_span_kind span_kind(enum pl_code_kind kind)
{
    return kind == PL_CODE_DATA    ? PL_SPAN_DATA
           : kind == PL_CODE_THUMB ? PL_SPAN_THUMB
                                   : PL_SPAN_CODE;
}

/* Leaves `decoded` empty if the code is not at hand. */
static struct pl_error *decode_symbol(struct store *store, struct pl_range range)
{
    const struct pl_image *image = store->image;
    struct pl_symbol_code *symbol = &store->code;
    struct pl_bytes bytes = pl_image_code(image, range.start);
    bytes.size = PL_MIN(bytes.size, range.end - range.start);
    if (!bytes.size || bytes.size > PL_CODE_MAX_SIZE)
        return NULL;
    bool is_thumb = image->arch == PL_ARCH_ARM && pl_image_is_thumb(image, range.start);
    symbol->spans.count = 0;
    PL_TRY_ALLOC(pl_vector_push(&symbol->spans,
                                (struct pl_span){0, is_thumb ? PL_SPAN_THUMB : PL_SPAN_CODE}));
    for (size_t index = pl_vector_count_up_to(&image->symbols.spans, range.start);
         index < image->symbols.spans.count; index++) {
        const struct pl_code_span *span = &image->symbols.spans.items[index];
        if (span->address - range.start >= bytes.size)
            break;
        PL_TRY_ALLOC(
            pl_vector_push(&symbol->spans, (struct pl_span){(uint32_t)(span->address - range.start),
                                                            span_kind(span->kind)}));
    }
    symbol->code = (struct pl_machine_code){.arch = image->arch,
                                            .elf_vaddr = range.start,
                                            .bytes = bytes,
                                            .spans = symbol->spans.items,
                                            .span_count = symbol->spans.count,
                                            .is_unrelocated = image->kind == PL_IMAGE_MODULE};
    PL_TRY_ALLOC(pl_decode(&symbol->code, &store->decoded));
    return NULL;
}

/* A symbol's lines name few files, and the latest most often. */
static uint32_t index_of_file(struct pl_symbol_code *symbol, const char *path)
{
    for (size_t index = symbol->files.count; index-- > 0;) {
        if (symbol->files.items[index] == path)
            return (uint32_t)index;
    }
    return pl_vector_push(&symbol->files, path) ? (uint32_t)symbol->files.count - 1 : PL_NONE;
}

static struct pl_error *add_lines(struct pl_symbol_code *symbol, const struct pl_debug_part *part,
                                  struct pl_range range)
{
    size_t index = range.start ? pl_vector_count_up_to(&part->lines, range.start - 1) : 0;
    for (; index < part->lines.count && part->lines.items[index].range.start < range.end; index++) {
        const struct pl_debug_line *given = &part->lines.items[index];
        struct pl_code_line line = {given->range.start - range.start, PL_NONE, given->line};
        if (given->file != PL_NONE) {
            line.file = index_of_file(symbol, part->files.items[given->file]);
            PL_TRY_ALLOC(line.file != PL_NONE);
        }
        PL_TRY_ALLOC(pl_vector_push(&symbol->lines, line));
        uint64_t next = index + 1 < part->lines.count ? given[1].range.start : range.end;
        if (given->range.end < PL_MIN(next, range.end))
            PL_TRY_ALLOC(pl_vector_push(
                &symbol->lines, (struct pl_code_line){given->range.end - range.start, PL_NONE, 0}));
    }
    return NULL;
}

static struct pl_error *add_targets(struct store *store, struct pl_range range)
{
    struct pl_symbol_code *symbol = &store->code;
    for (size_t index = 0; index < store->decoded.all.count; index++) {
        const struct pl_decoded *decoded = &store->decoded.all.items[index];
        bool leaves = decoded->target < range.start || decoded->target >= range.end;
        if (decoded->has_target &&
            (leaves || (decoded->flow == PL_FLOW_CALL && decoded->target == range.start)))
            PL_TRY_ALLOC(
                pl_vector_push(&symbol->targets, (struct pl_code_target){decoded->target, NULL}));
    }
    pl_vector_sort_by_key(&symbol->targets);
    size_t kept = 0;
    for (size_t index = 0; index < symbol->targets.count; index++) {
        uint64_t target = symbol->targets.items[index].elf_vaddr;
        if (kept && symbol->targets.items[kept - 1].elf_vaddr == target)
            continue;
        const struct pl_symbol *found = pl_symbols_find(&store->image->symbols, target);
        if (found)
            symbol->targets.items[kept++] = (struct pl_code_target){target, found->name};
    }
    symbol->targets.count = kept;
    return NULL;
}

static struct pl_error *attach_code(struct store *store, const struct sampled_symbol *sampled,
                                    struct pl_range range)
{
    struct pl_symbol_code *symbol = &store->code;
    symbol->files.count = symbol->lines.count = symbol->targets.count = store->stored.size = 0;
    if (sampled->part)
        PL_TRY(add_lines(symbol, sampled->part, range));
    /* The addresses of JIT code are places in its dump, so distances between them mean nothing. */
    if (store->image->kind != PL_IMAGE_JIT)
        PL_TRY(add_targets(store, range));
    pl_symbol_code_encode(symbol, &store->stored);
    PL_TRY_ALLOC(!store->stored.failed);
    return pl_writer_attach(store->analysis->writer, PL_ATTACHMENT_CODE, sampled->function,
                            pl_buffer_bytes(&store->stored));
}

static struct pl_error *store_symbol(struct store *store, const struct sampled_symbol *sampled)
{
    const struct pl_report_function *function =
        &store->analysis->model.functions.items[sampled->function];
    struct pl_range range = {function->address, function->address + function->size};
    uint64_t *budget = sampled->has_samples ? &store->sampled_budget : &store->caller_budget;
    bool keeps_code = function->size <= *budget;
    struct pl_frame_size size = pl_table_frame_size(&store->cfi, store->image, range);
    /* A cold part is entered with its function's frame already there. */
    bool reads_prologue = size.kind == PL_FRAME_UNKNOWN && !strstr(function->name, ".cold");

    store->decoded.all.count = 0;
    if (keeps_code || reads_prologue)
        PL_TRY(decode_symbol(store, range));
    if (reads_prologue)
        PL_TRY(pl_measure_frame(store->image->arch, &store->decoded, &size));
    if (size.kind != PL_FRAME_UNKNOWN)
        pl_frame_sizes_add(&store->frame_sizes, sampled->function, size);
    if (!keeps_code || !store->decoded.all.count)
        return NULL;
    *budget -= function->size;
    return attach_code(store, sampled, range);
}

struct pl_error *pl_analysis_store_code(struct pl_analysis *analysis, struct pl_image *image,
                                        struct pl_debug_answer *answer)
{
    const struct pl_image_frames *frames = &analysis->frames_by_image.items[image->id];
    PL_CLEANUP(store_deinit)
    struct store store = {.analysis = analysis,
                          .image = image,
                          .sampled_budget = SAMPLED_BUDGET,
                          .caller_budget = CALLER_BUDGET};
    pl_cfi_init(&store.cfi, image);
    PL_TRY(list_symbols(&store, frames));
    for (size_t index = 0; index < answer->parts.count; index++)
        claim_symbols(&store, frames, &answer->parts.items[index]);
    for (size_t index = 0; index < store.symbols.count; index++)
        PL_TRY(store_symbol(&store, &store.symbols.items[index]));
    PL_TRY_ALLOC(!store.frame_sizes.failed);
    if (!store.frame_sizes.size)
        return NULL;
    return pl_writer_attach(analysis->writer, PL_ATTACHMENT_CODE, pl_frame_sizes_key(image->id),
                            pl_buffer_bytes(&store.frame_sizes));
}
