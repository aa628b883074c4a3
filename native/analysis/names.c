/* Names frames from symbol tables, which is enough for the first table of functions. */
#include "analysis/analysis.h"
#include "base/text.h"
#include "image/demangle.h"

static struct pl_error *add_symbol(struct pl_model *model, const struct pl_image *image,
                                   const struct pl_symbol *symbol)
{
    struct pl_report_function function = {
        .name = pl_demangle(&model->arena, symbol->name),
        .image = image->id,
        .flags = PL_FUNCTION_SYMBOL | (symbol->shared_with ? PL_FUNCTION_FOLDED : 0U) |
                 (symbol->flags & PL_SYMBOL_THUMB ? PL_FUNCTION_THUMB : 0U),
        .file = PL_NONE,
        .address = symbol->address,
        .size = symbol->size,
    };
    PL_TRY_ALLOC(function.name && pl_vector_push(&model->functions, function));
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

static struct pl_error *load_symbols(struct pl_analysis *analysis, struct pl_image *image)
{
    if (!image->has_loaded_symbols && image->is_open)
        pl_analysis_progress(analysis, "Reading symbols", image->name, image->id,
                             analysis->images.list.count);
    return pl_image_load_symbols(image);
}

/* Functions are numbered as frames first meet them, however often a live analysis comes here. */
static struct pl_error *find_function(struct pl_model *model, const struct pl_code_point *point,
                                      struct pl_image_frames *frames, uint32_t *function)
{
    PL_BLAME(pl_image_subject(point->image));
    const struct pl_symbol *symbol = symbol_of(point);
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

struct pl_error *pl_analysis_name_frames(struct pl_analysis *analysis)
{
    struct pl_model *model = &analysis->model;
    PL_TRY(pl_analysis_describe_images(analysis));
    PL_TRY_ALLOC(pl_vector_resize(&analysis->frames_by_image, analysis->images.list.count));
    for (size_t i = 0; i < analysis->images.list.count; i++) {
        /* The kernel goes on generating code. */
        struct pl_image *image = analysis->images.list.items[i];
        if (image->kind == PL_IMAGE_JIT && image->pid == PL_NONE)
            image->has_loaded_symbols = false;
    }
    for (uint32_t id = (uint32_t)model->frames.count; id < analysis->frames.list.count; id++) {
        const struct pl_code_point *point = &analysis->frames.list.items[id].point;
        struct pl_image_frames *frames = &analysis->frames_by_image.items[point->image->id];
        struct pl_report_frame frame = {point->address, point->image->id, PL_NONE, PL_NONE};
        PL_TRY(load_symbols(analysis, point->image));
        PL_TRY(find_function(model, point, frames, &frame.symbol));
        PL_TRY_ALLOC(pl_vector_push(&model->frames, frame) &&
                     pl_vector_push(&frames->list, (struct pl_image_frame){point->address, id}));
    }
    return NULL;
}
