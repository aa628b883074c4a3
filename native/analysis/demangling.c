/* Demangles the names of the model's symbols, on the pool and with the cache. */
#include "analysis/analysis.h"
#include "image/demangle.h"
#include "image/memo.h"

enum {
    NAMES_IN_JOB = 256,
    /* Fewer of an image's are demangled in no more time than the cache takes. */
    FEWEST_REMEMBERED = 256,
};

struct image_names {
    size_t mangled_count;
    struct pl_memo memo; /* by the hash of the mangled name */
};

struct job {
    struct pl_arena arena;
    uint64_t new_keys[NAMES_IN_JOB]; /* 0 for a name that its memo needs not learn */
};

struct demangling {
    struct pl_analysis *analysis;
    struct pl_report_function *functions;
    size_t count;
    PL_VECTOR(struct image_names) images;
    PL_VECTOR(struct job) jobs;
};

static void demangling_deinit(struct demangling *demangling)
{
    for (size_t i = 0; i < demangling->jobs.count; i++)
        pl_arena_adopt(&demangling->analysis->model.arena, &demangling->jobs.items[i].arena);
    for (size_t i = 0; i < demangling->images.count; i++)
        pl_memo_deinit(&demangling->images.items[i].memo);
    pl_vector_deinit(&demangling->jobs);
    pl_vector_deinit(&demangling->images);
}

static struct pl_error *open_memos(struct demangling *demangling)
{
    const struct pl_images *images = &demangling->analysis->images;
    for (size_t i = 0; i < demangling->count && images->places.uses_cache; i++) {
        const struct pl_report_function *function = &demangling->functions[i];
        const struct pl_image *image = images->list.items[function->image];
        struct image_names *names = &demangling->images.items[function->image];
        PL_BLAME(pl_image_subject(image));
        if (image->code && pl_is_mangled(function->name) &&
            ++names->mangled_count == FEWEST_REMEMBERED)
            PL_TRY(pl_memo_init_for_code(&names->memo, image->code, "symbols"));
    }
    return NULL;
}

static struct pl_error *demangle_some(void *context, size_t index)
{
    const struct demangling *demangling = context;
    struct job *job = &demangling->jobs.items[index];
    size_t first = index * NAMES_IN_JOB;
    for (size_t i = first; i < PL_MIN(first + NAMES_IN_JOB, demangling->count); i++) {
        struct pl_report_function *function = &demangling->functions[i];
        if (function->flags & PL_FUNCTION_UNRESOLVED)
            continue;
        PL_BLAME(pl_image_subject(demangling->analysis->images.list.items[function->image]));
        const struct pl_memo *memo = &demangling->images.items[function->image].memo;
        uint64_t key = memo->elf ? pl_hash_bytes(function->name, strlen(function->name)) : 0;
        const char *known = pl_memo_find_text(memo, key);
        job->new_keys[i - first] = known ? 0 : key;
        PL_TRY_ALLOC(function->name = known ? pl_arena_string(&job->arena, known)
                                            : pl_demangle(&job->arena, function->name));
    }
    return NULL;
}

static struct pl_error *remember(struct demangling *demangling)
{
    for (size_t i = 0; i < demangling->count; i++) {
        const struct pl_report_function *function = &demangling->functions[i];
        uint64_t key = demangling->jobs.items[i / NAMES_IN_JOB].new_keys[i % NAMES_IN_JOB];
        if (key)
            PL_TRY(pl_memo_add(&demangling->images.items[function->image].memo,
                               pl_memo_text(key, function->name)));
    }
    for (size_t i = 0; i < demangling->images.count; i++)
        PL_TRY(pl_memo_store(&demangling->images.items[i].memo));
    return NULL;
}

struct pl_error *pl_analysis_demangle(struct pl_analysis *analysis, size_t first)
{
    size_t count = analysis->model.functions.count - first;
    if (!count)
        return NULL;
    PL_CLEANUP(demangling_deinit)
    struct demangling demangling = {analysis, &analysis->model.functions.items[first],
                                    .count = count};
    PL_TRY_ALLOC(pl_vector_resize(&demangling.images, analysis->images.list.count) &&
                 pl_vector_resize(&demangling.jobs, (count + NAMES_IN_JOB - 1) / NAMES_IN_JOB));
    PL_TRY(open_memos(&demangling));
    PL_TRY(pl_pool_run(analysis->pool, demangle_some, &demangling, demangling.jobs.count));
    return remember(&demangling);
}
