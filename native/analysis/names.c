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

static struct pl_error *name_image(struct pl_analysis *analysis, struct pl_image *image,
                                   const struct pl_image_frames *frames)
{
    struct pl_model *model = &analysis->model;
    PL_TRY(pl_image_load_symbols(image));
    PL_BLAME(pl_image_subject(image));
    PL_AUTO_MAP struct pl_map functions_by_address = {0};
    for (size_t i = 0; i < frames->list.count; i++) {
        const struct pl_symbol *symbol =
            symbol_of(&analysis->frames.list.items[frames->list.items[i].frame].point);
        if (!symbol)
            continue;
        const struct pl_map_slot *slot =
            pl_map_insert(&functions_by_address, symbol->address, (uint32_t)model->functions.count);
        PL_TRY_ALLOC(slot);
        if (slot->value == model->functions.count)
            PL_TRY(add_symbol(model, image, symbol));
        model->frames.items[frames->list.items[i].frame].symbol = slot->value;
    }
    return NULL;
}

static struct pl_error *list_frames(struct pl_analysis *analysis)
{
    struct pl_model *model = &analysis->model;
    PL_TRY_ALLOC(pl_vector_resize(&model->frames, analysis->frames.list.count) &&
                 pl_vector_resize(&analysis->frames_by_image, analysis->images.list.count));
    for (uint32_t i = 0; i < model->frames.count; i++) {
        const struct pl_code_point *point = &analysis->frames.list.items[i].point;
        model->frames.items[i] =
            (struct pl_report_frame){point->address, point->image->id, PL_NONE, PL_NONE};
        PL_TRY_ALLOC(pl_vector_push(&analysis->frames_by_image.items[point->image->id].list,
                                    (struct pl_image_frame){point->address, i}));
    }
    for (size_t i = 0; i < analysis->frames_by_image.count; i++)
        pl_vector_sort_by_key(&analysis->frames_by_image.items[i].list);
    return NULL;
}

struct pl_error *pl_analysis_name_frames(struct pl_analysis *analysis)
{
    PL_TRY(list_frames(analysis));
    for (size_t i = 0; i < analysis->frames_by_image.count; i++) {
        struct pl_image *image = analysis->images.list.items[i];
        if (!analysis->frames_by_image.items[i].list.count)
            continue;
        pl_analysis_progress(analysis, "Reading symbols", image->name, i,
                             analysis->frames_by_image.count);
        PL_TRY(name_image(analysis, image, &analysis->frames_by_image.items[i]));
    }
    PL_TRY(pl_analysis_describe_images(analysis));
    PL_TRY_ALLOC(pl_model_name_unresolved(&analysis->model));
    return NULL;
}
