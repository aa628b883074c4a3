/* The description of a recording. */
#include "source/recording.h"

#include "base/text.h"

void pl_recording_deinit(struct pl_recording *recording)
{
    pl_vector_deinit(&recording->data_sources);
    pl_vector_deinit(&recording->counters);
    pl_vector_deinit(&recording->cores);
    pl_vector_deinit(&recording->files);
    pl_vector_deinit(&recording->module_sections);
    pl_vector_deinit(&recording->jit_files);
    pl_vector_deinit(&recording->warnings);
    pl_arena_deinit(&recording->arena);
}

struct pl_error *pl_recording_warn(struct pl_recording *recording, const char *remedy,
                                   const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    PL_AUTO_FREE char *text = pl_format_list(format, arguments);
    va_end(arguments);
    PL_TRY_ALLOC(text);
    struct pl_recording_warning warning = {pl_arena_string(&recording->arena, text),
                                           pl_arena_string(&recording->arena, remedy)};
    PL_TRY_ALLOC(warning.text && warning.remedy && pl_vector_push(&recording->warnings, warning));
    return NULL;
}
