/* The lifetime of a model, and the stand-ins for functions without names. */
#include "report/model.h"

#include "base/map.h"

void pl_model_init(struct pl_model *model)
{
    *model = (struct pl_model){
        .info = {.input = "", .host_name = "", .kernel_release = "", .command = ""}};
}

void pl_model_deinit(struct pl_model *model)
{
    pl_vector_deinit(&model->sources);
    pl_vector_deinit(&model->counters);
    pl_vector_deinit(&model->cores);
    pl_vector_deinit(&model->processes);
    pl_vector_deinit(&model->threads);
    pl_vector_deinit(&model->images);
    pl_vector_deinit(&model->frames);
    pl_vector_deinit(&model->stacks);
    pl_vector_deinit(&model->functions);
    pl_vector_deinit(&model->locations);
    pl_vector_deinit(&model->files);
    pl_vector_deinit(&model->warnings);
    pl_vector_deinit(&model->stops);
    pl_vector_deinit(&model->tracks);
    pl_vector_deinit(&model->pages);
    pl_vector_deinit(&model->timings);
    pl_arena_deinit(&model->arena);
}

uint32_t pl_model_add_unresolved(struct pl_model *model, uint32_t image)
{
    const char *name = model->images.items[image].name;
    struct pl_report_function function = {
        .name = name[0] == '[' ? name : pl_arena_format(&model->arena, "[%s]", name),
        .image = image,
        .flags = PL_FUNCTION_SYMBOL,
        .file = PL_NONE,
    };
    if (model->images.items[image].kind != PL_IMAGE_TRUNCATED)
        function.flags |= PL_FUNCTION_UNRESOLVED;
    if (!function.name || !pl_vector_push(&model->functions, function))
        return PL_NONE;
    return (uint32_t)model->functions.count - 1;
}

bool pl_model_name_unresolved(struct pl_model *model)
{
    PL_AUTO_MAP struct pl_map functions_by_image = {0};
    for (size_t i = 0; i < model->frames.count; i++) {
        struct pl_report_frame *frame = &model->frames.items[i];
        if (frame->symbol != PL_NONE)
            continue;
        frame->symbol = pl_map_get(&functions_by_image, frame->image);
        if (frame->symbol == PL_NONE)
            frame->symbol = pl_model_add_unresolved(model, frame->image);
        if (frame->symbol == PL_NONE ||
            !pl_map_put(&functions_by_image, frame->image, frame->symbol))
            return false;
    }
    return true;
}
