/* Finds each function in every run. A name is enough, so that programs and files may be renamed,
 * unless one run has two functions of that name. Then their files tell them apart, or their images.
 */
#include "base/interner.h"
#include "base/text.h"
#include "query/compare/runs.h"
#include "query/facts.h"
#include "query/place.h"

enum {
    MOST_TWINS_COMPARED = 64,
    RUST_HASH_DIGITS = 16,
};

struct name {
    const struct pl_compared_run *run; /* the last that had it */
    uint32_t function;                 /* the last of that run */
    uint32_t components;               /* how much of their paths tells its functions apart */
    bool lacks_file;
    bool spans_images;
};

struct matcher {
    struct pl_runs *runs;
    struct pl_buffer text;
    struct pl_interner name_ids;
    PL_VECTOR(struct name) names;
    struct pl_interner keys;
};

static void matcher_deinit(struct matcher *matcher)
{
    pl_buffer_deinit(&matcher->text);
    pl_interner_deinit(&matcher->name_ids);
    pl_vector_deinit(&matcher->names);
    pl_interner_deinit(&matcher->keys);
}

/* The length of a name without what a compiler adds to it, and changes from build to build. */
static size_t stable_length(const char *name)
{
    static const char *const suffixes[] = {" [clone .",  ".constprop.", ".isra.",   ".part.",
                                           ".lto_priv.", ".llvm.",      ".__uniq.", ".cold."};
    size_t length = strlen(name) - (pl_ends_with(name, ".cold") ? strlen(".cold") : 0);
    for (size_t index = 0; index < PL_COUNT_OF(suffixes); index++) {
        const char *found = strstr(name, suffixes[index]);
        if (found && (*found == ' ' || strspn(found + strlen(suffixes[index]), "0123456789")))
            length = PL_MIN(length, (size_t)(found - name));
    }
    size_t hash = strlen("::h") + RUST_HASH_DIGITS;
    if (length > hash && pl_starts_with(name + length - hash, "::h") &&
        strspn(name + length - RUST_HASH_DIGITS, "0123456789abcdef") == RUST_HASH_DIGITS)
        length -= hash;
    return length ? length : strlen(name);
}

static const char *last_components(const char *path, uint32_t count)
{
    const char *start = path + strlen(path);
    while (start > path && (start[-1] != '/' || --count))
        start--;
    return start;
}

/* 0 for equal paths. */
static uint32_t components_to_differ(const char *left, const char *right)
{
    if (pl_equals(left, right))
        return 0;
    uint32_t count = 1;
    while (pl_equals(last_components(left, count), last_components(right, count)))
        count++;
    return count;
}

static void note_twins(const struct pl_model *model, struct name *name, uint32_t id,
                       const uint32_t *earlier_twins)
{
    const struct pl_report_function *function = &model->functions.items[id];
    uint32_t other = earlier_twins[id];
    for (unsigned turn = 0; other != PL_NONE && turn < MOST_TWINS_COMPARED; turn++) {
        const struct pl_report_function *twin = &model->functions.items[other];
        name->spans_images |= twin->image != function->image;
        uint32_t needed = components_to_differ(pl_file_path(model, twin->file),
                                               pl_file_path(model, function->file));
        name->components = PL_MAX(name->components, needed);
        other = earlier_twins[other];
    }
}

static struct pl_error *note_name(struct matcher *matcher, struct pl_compared_run *run, uint32_t id,
                                  uint32_t *earlier_twins)
{
    const struct pl_report_function *function = &run->request.model->functions.items[id];
    run->matches[id] =
        pl_intern_bytes(&matcher->name_ids, function->name, stable_length(function->name));
    PL_TRY_ALLOC(run->matches[id] != PL_NONE &&
                 pl_vector_resize(&matcher->names, matcher->name_ids.keys.count));
    struct name *name = &matcher->names.items[run->matches[id]];
    earlier_twins[id] = name->run == run ? name->function : PL_NONE;
    name->run = run;
    name->function = id;
    name->lacks_file |= function->file == PL_NONE;
    note_twins(run->request.model, name, id, earlier_twins);
    return NULL;
}

/* Sets `matches` to the ids of the names of those functions that frames are shown as. */
static struct pl_error *collect_names(struct matcher *matcher, struct pl_compared_run *run)
{
    struct pl_request *request = &run->request;
    const struct pl_model *model = request->model;
    uint32_t *earlier_twins;
    PL_TRY_ARRAY(&request->arena, earlier_twins, model->functions.count);
    PL_TRY_ARRAY(&request->arena, run->matches, model->functions.count);
    for (size_t id = 0; id < model->functions.count; id++)
        run->matches[id] = PL_NONE;
    for (uint32_t frame = 0; frame < model->frames.count; frame++) {
        PL_TRY(pl_request_poll(request, frame));
        for (struct pl_place place = pl_place_first(model, frame, request->shows_inlines);
             place.function != PL_NONE; place = pl_place_next(model, place)) {
            if (run->matches[place.function] == PL_NONE)
                PL_TRY(note_name(matcher, run, place.function, earlier_twins));
        }
    }
    return NULL;
}

static struct pl_error *match(struct matcher *matcher, struct pl_compared_run *run, uint32_t id)
{
    struct pl_runs *runs = matcher->runs;
    const struct pl_model *model = run->request.model;
    const struct pl_report_function *function = &model->functions.items[id];
    const struct name *name = &matcher->names.items[run->matches[id]];
    matcher->text.size = 0;
    pl_buffer_put_u32(&matcher->text, run->matches[id]);
    if (name->components && !name->lacks_file)
        pl_buffer_put_string(
            &matcher->text, last_components(pl_file_path(model, function->file), name->components));
    else if (name->spans_images && name->lacks_file)
        pl_buffer_put_string(&matcher->text, pl_function_image(model, id)->name);
    PL_TRY_ALLOC(!matcher->text.failed);
    uint32_t key = pl_intern_bytes(&matcher->keys, matcher->text.data, matcher->text.size);
    PL_TRY_ALLOC(key != PL_NONE && pl_vector_resize(&runs->functions, matcher->keys.keys.count));
    struct pl_matched_function *matched = &runs->functions.items[key];
    if (!matched->name)
        PL_TRY_ALLOC(matched->name = pl_arena_copy(&runs->arena, function->name,
                                                   stable_length(function->name)));
    if (!matched->function || function->file != PL_NONE || matched->function->file == PL_NONE) {
        matched->run = run;
        matched->function = function;
    }
    run->matches[id] = key;
    return NULL;
}

struct pl_error *pl_runs_match_functions(struct pl_runs *runs)
{
    PL_CLEANUP(matcher_deinit) struct matcher matcher = {.runs = runs};
    struct pl_compared_run *end = runs->items + runs->count;
    for (struct pl_compared_run *run = runs->items; run < end; run++)
        PL_TRY(collect_names(&matcher, run));
    for (struct pl_compared_run *run = runs->items; run < end; run++) {
        for (uint32_t id = 0; id < run->request.model->functions.count; id++) {
            if (run->matches[id] < matcher.names.count)
                PL_TRY(match(&matcher, run, id));
        }
    }
    if (runs->query.function > runs->functions.count)
        return pl_error_create(PL_ERROR_ARGUMENT, "the comparison has no function %u",
                               runs->query.function);
    return NULL;
}
