/* Every wait ends in the scheduler, so a stack tells something only where it enters the runtime. */
#include "query/timeline/wait_site.h"

#include "base/text.h"
#include "query/facts.h"

static bool starts_with_any(const char *text, const char *const *starts)
{
    while (*starts && !pl_starts_with(text, *starts))
        starts++;
    return *starts != NULL;
}

/* Names count too, for static programs and for what headers inline. */
static bool is_runtime(const struct pl_model *model, uint32_t function)
{
    static const char *const images[] = {"libc.so", "libc-",     "libpthread", "librt.", "librt-",
                                         "ld-",     "libstdc++", "libc++",     "[vdso]", NULL};
    static const char *const names[] = {"__",    "pthread_", "futex_",  "lll_", "sem_",
                                        "std::", "runtime.", "syscall", NULL};
    const struct pl_report_image *image = pl_function_image(model, function);
    return pl_image_is_kernel(image) || starts_with_any(image->name, images) ||
           starts_with_any(pl_function_name(model, function), names);
}

static const char *public_name(const char *name)
{
    name += strspn(name, "_");
    /* glibc's sem_wait jumps here, and so leaves no frame. */
    return pl_starts_with(name, "new_sem_wait") ? "sem_wait" : name;
}

static bool has_symbol_with(const struct pl_model *model, uint32_t stack, const char *const *parts)
{
    for (; stack != PL_NONE; stack = model->stacks.items[stack].parent) {
        uint32_t symbol = model->frames.items[model->stacks.items[stack].frame].symbol;
        for (const char *const *part = parts; *part; part++) {
            if (strstr(pl_function_name(model, symbol), *part))
                return true;
        }
    }
    return false;
}

bool pl_stack_waits_for_lock(const struct pl_model *model, uint32_t stack)
{
    static const char *const parts[] = {"pthread_mutex_", "pthread_rwlock_", "lll_lock_wa",
                                        "::lock_contended", NULL};
    return has_symbol_with(model, stack, parts);
}

bool pl_stack_kills_threads(const struct pl_model *model, uint32_t stack)
{
    static const char *const parts[] = {"zap_other_threads", NULL};
    return has_symbol_with(model, stack, parts);
}

struct pl_wait_site pl_wait_site_of(const struct pl_model *model, uint32_t stack,
                                    bool shows_inlines)
{
    struct pl_wait_site fallback = {pl_place_at(model, PL_NONE), ""};
    uint32_t call = PL_NONE;
    for (; stack != PL_NONE; stack = model->stacks.items[stack].parent) {
        uint32_t frame = model->stacks.items[stack].frame;
        uint32_t symbol = model->frames.items[frame].symbol;
        if (pl_function_image(model, symbol)->kind == PL_IMAGE_TRUNCATED)
            break;
        for (struct pl_place place = pl_place_first(model, frame, shows_inlines);
             place.function != PL_NONE; place = pl_place_next(model, place)) {
            if (!is_runtime(model, place.function))
                return (struct pl_wait_site){place, public_name(pl_function_name(model, call))};
            /* A symbol has the name that programs call, and debug information an inner one. */
            call = place.caller == PL_NONE ? symbol : place.function;
            /* A kernel thread has no place of its own, nor has a stack that ends early. */
            bool is_in_kernel = pl_image_is_kernel(pl_function_image(model, symbol));
            bool is_better = fallback.place.function == PL_NONE ||
                             strstr(pl_function_name(model, fallback.place.function), "schedule");
            if (is_better || !is_in_kernel)
                fallback.place = place;
        }
    }
    return fallback;
}
