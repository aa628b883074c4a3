/* The lifetime of an answer from debug information. */
#include "image/debug_info.h"

void pl_debug_answer_deinit(struct pl_debug_answer *answer)
{
    for (size_t i = 0; i < answer->parts.count; i++) {
        struct pl_debug_part *part = &answer->parts.items[i];
        pl_vector_deinit(&part->places);
        pl_vector_deinit(&part->scopes);
        pl_vector_deinit(&part->functions);
        pl_vector_deinit(&part->files);
        pl_vector_deinit(&part->lines);
        pl_buffer_deinit(&part->listed_functions.contents);
        pl_buffer_deinit(&part->listed_lines.contents);
        pl_vector_deinit(&part->new_names);
        pl_arena_deinit(&part->arena);
    }
    pl_vector_deinit(&answer->parts);
}
