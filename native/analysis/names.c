/* Names frames from symbol tables, which is enough for the first table of functions. */
#include "analysis/analysis.h"
#include "base/text.h"

static struct pl_error *add_symbol(struct pl_model *model, const struct pl_image *image,
                                   const struct pl_symbol *symbol)
{
    struct pl_report_function function = {
        .name = symbol->name,
        .image = image->id,
        .flags = PL_FUNCTION_SYMBOL | (symbol->shared_with ? PL_FUNCTION_FOLDED : 0U) |
                 (symbol->flags & PL_SYMBOL_THUMB ? PL_FUNCTION_THUMB : 0U),
        .file = PL_NONE,
        .address = symbol->address,
        .size = symbol->size,
    };
    PL_TRY_ALLOC(pl_vector_push(&model->functions, function));
    return NULL;
}

/* A kernel sets some return addresses to the start of a label, such as ret_fast_syscall. */
static const struct pl_symbol *symbol_of(const struct pl_code_point *point)
{
    const struct pl_symbols *symbols = &point->image->symbols;
    const struct pl_symbol *next = point->is_caller && point->image->kind == PL_IMAGE_KERNEL
                                       ? pl_symbols_find(symbols, point->address + 1)
                                       : NULL;
    return next && pl_starts_with(next->name + strspn(next->name, "_"), "ret_")
               ? next
               : pl_symbols_find(symbols, point->address);
}

/* Functions are numbered as frames first meet them, however often a live analysis comes here. */
static struct pl_error *find_function(struct pl_model *model, const struct pl_code_point *point,
                                      const struct pl_symbol *symbol,
                                      struct pl_image_frames *frames, uint32_t *function)
{
    if (!symbol) {
        if (!frames->unresolved)
            frames->unresolved = pl_model_add_unresolved(model, point->image->id) + 1;
        PL_TRY_ALLOC(frames->unresolved);
        *function = frames->unresolved - 1;
        return NULL;
    }
    const struct pl_map_slot *slot = pl_map_insert(&frames->functions_by_address, symbol->address,
                                                   (uint32_t)model->functions.count);
    PL_TRY_ALLOC(slot);
    *function = slot->value;
    return *function == model->functions.count ? add_symbol(model, point->image, symbol) : NULL;
}

struct pl_error *pl_analysis_list_frames(struct pl_analysis *analysis)
{
    PL_TRY_ALLOC(pl_vector_resize(&analysis->frames_by_image, analysis->images.list.count));
    for (; analysis->listed_frames < analysis->frames.list.count; analysis->listed_frames++) {
        uint32_t id = analysis->listed_frames;
        const struct pl_code_point *point = &analysis->frames.list.items[id].point;
        PL_TRY_ALLOC(pl_vector_push(&analysis->frames_by_image.items[point->image->id].list,
                                    (struct pl_image_frame){point->address, id}));
    }
    return NULL;
}

static struct pl_error *load_symbols(struct pl_analysis *analysis)
{
    size_t count = analysis->frames_by_image.count;
    for (size_t i = 0; i < count; i++) {
        struct pl_image *image = analysis->images.list.items[i];
        /* The kernel goes on generating code. */
        if (image->kind == PL_IMAGE_JIT && image->pid == PL_NONE)
            image->has_loaded_symbols = false;
        if (image->has_loaded_symbols || !analysis->frames_by_image.items[i].list.count)
            continue;
        if (image->is_open)
            pl_analysis_progress(analysis, "Reading symbols", image->name, i, count);
        PL_TRY(pl_image_load_symbols(image));
    }
    return NULL;
}

/* For the frames that the model lacks. Going by address keeps the searches in the cache. */
static void find_symbols(const struct pl_analysis *analysis, const struct pl_symbol **symbols)
{
    size_t first = analysis->model.frames.count;
    for (size_t image = 0; image < analysis->frames_by_image.count; image++) {
        const struct pl_image_frames *frames = &analysis->frames_by_image.items[image];
        PL_BLAME(pl_image_subject(analysis->images.list.items[image]));
        for (size_t i = 0; i < frames->list.count; i++) {
            uint32_t id = frames->list.items[i].frame;
            if (id >= first)
                symbols[id - first] = symbol_of(&analysis->frames.list.items[id].point);
        }
    }
}

struct pl_error *pl_analysis_name_frames(struct pl_analysis *analysis)
{
    struct pl_model *model = &analysis->model;
    PL_TRY(pl_analysis_list_frames(analysis));
    PL_TRY(load_symbols(analysis));
    pl_analysis_progress(analysis, "Naming functions", "", 0, 0);
    PL_TRY(pl_analysis_describe_images(analysis));
    size_t named_before = model->functions.count;
    size_t first = model->frames.count;
    PL_AUTO_FREE const struct pl_symbol **symbols =
        calloc(analysis->frames.list.count - first + 1, sizeof(const struct pl_symbol *));
    PL_TRY_ALLOC(symbols);
    find_symbols(analysis, symbols);
    for (size_t id = first; id < analysis->frames.list.count; id++) {
        const struct pl_code_point *point = &analysis->frames.list.items[id].point;
        struct pl_report_frame frame = {point->address, point->image->id, PL_NONE, PL_NONE};
        PL_TRY(find_function(model, point, symbols[id - first],
                             &analysis->frames_by_image.items[frame.image], &frame.symbol));
        PL_TRY_ALLOC(pl_vector_push(&model->frames, frame));
    }
    return pl_analysis_demangle(analysis, named_before);
}
