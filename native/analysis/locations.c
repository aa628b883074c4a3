/* Gives frames their lines and inlined functions, merging what each compilation unit says. */
#include "analysis/locations.h"

#include "base/text.h"
#include "image/demangle.h"

struct merger {
    struct pl_analysis *analysis;
    struct pl_image *image;
    const struct pl_image_frames *frames;
    struct pl_buffer key;
    struct pl_interner functions; /* ids count from `first_function` */
    struct pl_interner locations; /* likewise */
    uint32_t first_function;
    uint32_t first_location;
    struct pl_map hosts_by_symbol;

    const struct pl_debug_part *part;
    /* The model's ids for the part's, plus one; 0 until they are needed. */
    PL_VECTOR(uint32_t) files;
    PL_VECTOR(uint32_t) inlined_functions;
    struct pl_map call_sites; /* by scope and host: where an inlined scope was called */
};

static void merger_deinit(struct merger *merger)
{
    pl_buffer_deinit(&merger->key);
    /* The model's names lie in the keys. */
    pl_arena_adopt(&merger->analysis->model.arena, &merger->functions.arena);
    pl_interner_deinit(&merger->functions);
    pl_interner_deinit(&merger->locations);
    pl_map_deinit(&merger->hosts_by_symbol);
    pl_map_deinit(&merger->call_sites);
    pl_vector_deinit(&merger->files);
    pl_vector_deinit(&merger->inlined_functions);
}

static struct pl_error *merge_file(struct merger *merger, uint32_t file, uint32_t *merged)
{
    *merged = file == PL_NONE ? PL_NONE : merger->files.items[file] - 1;
    if (file == PL_NONE || *merged != PL_NONE)
        return NULL;
    PL_TRY(pl_analysis_file(merger->analysis, merger->part->files.items[file], merged));
    merger->files.items[file] = *merged + 1;
    return NULL;
}

/* Two functions are one if they have the same name and were declared in the same place. */
static struct pl_error *merge_function(struct merger *merger, struct pl_debug_function given,
                                       uint32_t flags, uint32_t *merged)
{
    struct pl_model *model = &merger->analysis->model;
    struct pl_report_function function = {
        .image = merger->image->id,
        .flags = flags | (given.is_unoptimized ? PL_FUNCTION_UNOPTIMIZED : 0U),
        .line = given.line};
    PL_TRY(merge_file(merger, given.file, &function.file));
    merger->key.size = 0;
    pl_buffer_put_u64(&merger->key, pl_pair(function.file, function.line));
    pl_buffer_put_string(&merger->key, given.name);
    uint32_t id = merger->key.failed
                      ? PL_NONE
                      : pl_intern_bytes(&merger->functions, merger->key.data, merger->key.size);
    PL_TRY_ALLOC(id != PL_NONE);
    *merged = merger->first_function + id;
    if (*merged == model->functions.count) {
        const char *kept = pl_interned(&merger->functions, id) + sizeof(uint64_t);
        function.name = *kept ? kept : "[inlined]";
        PL_TRY_ALLOC(pl_vector_push(&model->functions, function));
    }
    return NULL;
}

static struct pl_error *merge_location(struct merger *merger, struct pl_report_location location,
                                       uint32_t *merged)
{
    struct pl_model *model = &merger->analysis->model;
    PL_TRY(merge_file(merger, location.file, &location.file));
    uint32_t id = pl_intern_bytes(&merger->locations, &location, sizeof location);
    PL_TRY_ALLOC(id != PL_NONE);
    *merged = merger->first_location + id;
    PL_TRY_ALLOC(*merged < model->locations.count || pl_vector_push(&model->locations, location));
    return NULL;
}

/* The model has demangled the symbol already, which serves unless it is a clone or an alias. */
static const char *function_name_of(const struct pl_model *model, uint32_t symbol_id,
                                    const struct pl_symbol *symbol, struct pl_arena *arena)
{
    const struct pl_report_function *named = &model->functions.items[symbol_id];
    bool serves = named->address == symbol->address && symbol->plainest == symbol->name &&
                  !strchr(symbol->name, '.');
    return serves ? named->name : pl_demangle_function(arena, symbol->plainest);
}

/* The function that a frame's code belongs to. Its symbol usually has the better name: qualified
 * in C++, and the public one in C. DWARF's is taken when the symbol may be another function's. */
static struct pl_error *merge_host(struct merger *merger, const struct pl_debug_place *place,
                                   uint32_t *merged)
{
    const struct pl_debug_part *part = merger->part;
    const struct pl_model *model = &merger->analysis->model;
    uint32_t root = place->scope;
    while (root != PL_NONE && part->scopes.items[root].parent != PL_NONE)
        root = part->scopes.items[root].parent;
    uint32_t symbol_id = model->frames.items[merger->frames->list.items[place->index].frame].symbol;
    *merged = pl_map_get(&merger->hosts_by_symbol, pl_pair(symbol_id, root));
    if (*merged != PL_NONE)
        return NULL;

    struct pl_debug_function function = {.name = "", .file = PL_NONE};
    if (root != PL_NONE)
        function = part->functions.items[part->scopes.items[root].function];
    const struct pl_symbol *symbol = pl_symbols_find(&merger->image->symbols, place->address);
    PL_AUTO_ARENA struct pl_arena arena = {0};
    bool is_folded = symbol && symbol->shared_with && !pl_image_is_of_system(merger->image);
    if (symbol && !(is_folded && *function.name))
        function.name = function_name_of(model, symbol_id, symbol, &arena);
    else if (function.is_mangled)
        function.name = pl_demangle_function(&arena, function.name);
    PL_TRY_ALLOC(function.name);
    *merged = symbol_id;
    if (*function.name)
        PL_TRY(merge_function(merger, function, is_folded ? PL_FUNCTION_FOLDED : 0, merged));
    PL_TRY_ALLOC(pl_map_put(&merger->hosts_by_symbol, pl_pair(symbol_id, root), *merged));
    return NULL;
}

/* Sets the function and the caller of a location that lies in `scope`. The walk of a unit bounds
 * how deep this recurses. */
static struct pl_error *enter_scope(struct merger *merger, uint32_t scope_id, uint32_t host,
                                    struct pl_report_location *location)
{
    const struct pl_debug_scope *scope =
        scope_id == PL_NONE ? NULL : &merger->part->scopes.items[scope_id];
    location->function = host;
    location->caller = PL_NONE;
    if (!scope || scope->parent == PL_NONE)
        return NULL;
    uint32_t *function = &merger->inlined_functions.items[scope->function];
    if (!*function) {
        PL_TRY(merge_function(merger, merger->part->functions.items[scope->function], 0, function));
        ++*function;
    }
    location->function = *function - 1;
    location->caller = pl_map_get(&merger->call_sites, pl_pair(scope_id, host));
    if (location->caller != PL_NONE)
        return NULL;
    struct pl_report_location call = {.file = scope->call_file, .line = scope->call_line};
    PL_TRY(enter_scope(merger, scope->parent, host, &call));
    PL_TRY(merge_location(merger, call, &location->caller));
    PL_TRY_ALLOC(pl_map_put(&merger->call_sites, pl_pair(scope_id, host), location->caller));
    return NULL;
}

static struct pl_error *merge_part(struct merger *merger, const struct pl_debug_part *part)
{
    merger->part = part;
    merger->files.count = merger->inlined_functions.count = 0;
    pl_map_deinit(&merger->hosts_by_symbol);
    pl_map_deinit(&merger->call_sites);
    PL_TRY_ALLOC(pl_vector_resize(&merger->files, part->files.count) &&
                 pl_vector_resize(&merger->inlined_functions, part->functions.count));
    for (size_t i = 0; i < part->places.count; i++) {
        const struct pl_debug_place *place = &part->places.items[i];
        if (place->scope == PL_NONE && place->file == PL_NONE)
            continue;
        uint32_t host;
        struct pl_report_location location = {.file = place->file, .line = place->line};
        PL_TRY(merge_host(merger, place, &host));
        PL_TRY(enter_scope(merger, place->scope, host, &location));
        PL_TRY(merge_location(
            merger, location,
            &merger->analysis->model.frames.items[merger->frames->list.items[place->index].frame]
                 .location));
    }
    if (part->missing_file && !merger->image->missing_debug_file)
        merger->image->missing_debug_file =
            pl_arena_string(&merger->analysis->model.arena, part->missing_file);
    return NULL;
}

/* Without debug information, the parts and clones of a function can still be joined by name. */
static struct pl_error *merge_bare_symbols(struct merger *merger)
{
    struct pl_model *model = &merger->analysis->model;
    const struct pl_symbol *previous = NULL;
    uint32_t location = PL_NONE;
    PL_AUTO_MAP struct pl_map whole_functions = {0};
    for (size_t i = 0; i < merger->frames->list.count && merger->image->kind == PL_IMAGE_FILE;
         i++) {
        struct pl_report_frame *frame = &model->frames.items[merger->frames->list.items[i].frame];
        const struct pl_symbol *symbol =
            frame->location == PL_NONE ? pl_symbols_find(&merger->image->symbols, frame->address)
                                       : NULL;
        if (symbol && symbol != previous) {
            PL_AUTO_ARENA struct pl_arena arena = {0};
            struct pl_debug_function function = {
                .name = function_name_of(model, frame->symbol, symbol, &arena), .file = PL_NONE};
            struct pl_report_location place = {.file = PL_NONE, .caller = PL_NONE};
            PL_TRY_ALLOC(function.name);
            PL_TRY(merge_function(merger, function, 0, &place.function));
            PL_TRY(merge_location(merger, place, &location));
            previous = symbol;
            /* A second whole function of one name is a static one of another file. */
            if (!strchr(symbol->plainest, '.')) {
                const struct pl_map_slot *owner =
                    pl_map_insert(&whole_functions, place.function, frame->symbol);
                PL_TRY_ALLOC(owner);
                location = owner->value == frame->symbol ? location : PL_NONE;
            }
        }
        if (symbol)
            frame->location = location;
    }
    return NULL;
}

/* A runtime compiles a function again as it gets hotter, and gives each version a symbol. */
static struct pl_error *merge_jit_versions(struct merger *merger)
{
    struct pl_model *model = &merger->analysis->model;
    for (size_t i = 0; i < merger->frames->list.count; i++) {
        struct pl_report_frame *frame = &model->frames.items[merger->frames->list.items[i].frame];
        struct pl_report_function symbol = model->functions.items[frame->symbol];
        if (frame->location != PL_NONE || symbol.flags & PL_FUNCTION_UNRESOLVED || !*symbol.name)
            continue;
        struct pl_debug_function function = {.name = symbol.name, .file = PL_NONE};
        struct pl_report_location place = {.file = PL_NONE, .caller = PL_NONE};
        PL_TRY(merge_function(merger, function, 0, &place.function));
        PL_TRY(merge_location(merger, place, &frame->location));
    }
    return NULL;
}

struct pl_error *pl_analysis_merge_locations(struct pl_analysis *analysis, struct pl_image *image,
                                             const struct pl_debug_answer *answer)
{
    PL_CLEANUP(merger_deinit)
    struct merger merger = {
        .analysis = analysis,
        .image = image,
        .frames = &analysis->frames_by_image.items[image->id],
        .first_function = (uint32_t)analysis->model.functions.count,
        .first_location = (uint32_t)analysis->model.locations.count,
    };
    PL_BLAME(pl_image_subject(image));
    for (size_t i = 0; i < answer->parts.count; i++)
        PL_TRY(merge_part(&merger, &answer->parts.items[i]));
    return image->kind == PL_IMAGE_JIT ? merge_jit_versions(&merger) : merge_bare_symbols(&merger);
}
