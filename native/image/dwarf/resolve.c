/* Shares a query's addresses out among the units, and has each answer for its own. */
#include "image/dwarf/resolve.h"

#include "image/cache.h"
#include "image/dwarf/part_builder.h"
#include "image/dwarf/split.h"
#include "task/worker.h"

/* Below this size, a file's entries are read in less time than the cache is. */
enum {
    SMALLEST_REMEMBERED = 1 << 20
};

static struct pl_error *cache_section(void *context, size_t index)
{
    const struct pl_dwarf_input *input = context;
    PL_BLAME(input->subject);
    pl_cache_store(input->elf, pl_dwarf_section_in(input->elf, index));
    return NULL;
}

static struct pl_error *unpack_section(void *context, size_t index)
{
    struct pl_dwarf_input *input = context;
    PL_BLAME(input->subject);
    struct pl_elf_section *section = pl_dwarf_section_in(input->elf, index);
    if (input->uses_cache && pl_cache_load(input->elf, section))
        return NULL;
    pl_elf_contents(input->elf, section);
    if (input->uses_cache && section && section->unpacked.size)
        pl_pool_add_one(input->pool, &input->caching, cache_section, input, index);
    return NULL;
}

/* What a missing section hides must not be remembered as absent. */
static bool is_worth_remembering(const struct pl_dwarf_input *input)
{
    const struct pl_bytes *contents = input->index.file.sections;
    for (size_t i = 0; i < PL_DWARF_SECTION_COUNT; i++) {
        if (pl_dwarf_section_in(input->elf, i) && !contents[i].size)
            return false;
    }
    return input->uses_cache && contents[PL_DWARF_INFO].size >= SMALLEST_REMEMBERED;
}

static struct pl_error *prepare(void *context, size_t unused)
{
    (void)unused;
    struct pl_dwarf_input *input = context;
    PL_TRY(pl_pool_wait(input->pool, &input->unpacking));
    PL_BLAME(input->subject);
    PL_TRY(pl_unit_index_init(&input->index, input->elf, input->supplement));
    if (input->package)
        pl_split_prepare(input->package);
    if (!is_worth_remembering(input))
        return NULL;
    PL_TRY(pl_memo_init(&input->functions, input->elf, "functions"));
    PL_TRY(pl_memo_init(&input->lines, input->elf, "lines"));
    return pl_memo_init(&input->names, input->elf, "names");
}

void pl_dwarf_prefetch(struct pl_dwarf_input *input, struct pl_pool *pool)
{
    input->pool = pool;
    pl_pool_add(pool, &input->unpacking, unpack_section, input, PL_DWARF_SECTION_COUNT);
    pl_pool_add(pool, &input->preparing, prepare, input, 1);
}

bool pl_dwarf_is_ready(struct pl_dwarf_input *input)
{
    return !input->pool || pl_pool_is_done(input->pool, &input->preparing);
}

static struct pl_error *release_sections(void *context, size_t unused)
{
    (void)unused;
    struct pl_dwarf_input *input = context;
    PL_TRY(pl_pool_wait(input->pool, &input->unpacking));
    PL_TRY(pl_pool_wait(input->pool, &input->caching));
    for (size_t i = 0; i < PL_DWARF_SECTION_COUNT; i++) {
        struct pl_elf_section *section = pl_dwarf_section_in(input->elf, i);
        if (section && !section->unpacked.data && input->elf->mapping.size)
            pl_file_release_pages(input->index.file.sections[i]);
        pl_elf_drop_contents(section);
    }
    return NULL;
}

static void forget(struct pl_dwarf_input *input)
{
    pl_error_destroy(pl_pool_wait(input->pool, &input->preparing));
    pl_error_destroy(pl_pool_wait(input->pool, &input->remembering));
    pl_memo_deinit(&input->functions);
    pl_memo_deinit(&input->lines);
    pl_memo_deinit(&input->names);
    pl_unit_index_deinit(&input->index);
}

void pl_dwarf_settle(struct pl_dwarf_input *input)
{
    if (!input->pool)
        return;
    forget(input);
    pl_error_destroy(pl_pool_wait(input->pool, &input->releasing));
    pl_error_destroy(pl_pool_wait(input->pool, &input->unpacking));
    pl_error_destroy(pl_pool_wait(input->pool, &input->caching));
}

static struct pl_error *find_split_scopes(const struct pl_dwarf_input *input,
                                          struct pl_part_builder *builder,
                                          struct pl_open_unit *skeleton)
{
    const char *name = pl_dwarf_text(&skeleton->unit, &skeleton->unit.root, PL_SLOT_SPLIT_NAME);
    const char *folder = pl_dwarf_text(&skeleton->unit, &skeleton->unit.root, PL_SLOT_FOLDER);
    struct pl_dwarf_file file = {0};
    uint64_t offset = 0;
    if (input->package)
        PL_TRY(pl_split_find(input->package, &skeleton->unit, &file, &offset));
    PL_AUTO_ELF struct pl_elf *elf = NULL;
    for (unsigned attempt = 0; !file.sections[PL_DWARF_INFO].size; attempt++) {
        PL_AUTO_FREE char *path =
            input->split_path(input->context, folder ? folder : ".", name, attempt);
        if (!path) {
            builder->part->missing_file = pl_arena_string(&builder->part->arena, name);
            /* Clang can leave the inlining in the skeleton too. */
            return pl_part_find_scopes(builder, skeleton);
        }
        pl_elf_destroy(PL_TAKE(elf));
        if (pl_succeeded(pl_elf_open(path, &elf)))
            PL_TRY(pl_split_find(elf, &skeleton->unit, &file, &offset));
    }
    struct pl_open_unit *unit;
    PL_TRY(pl_part_open_unit(builder, &file, offset, skeleton, &unit));
    return pl_part_find_scopes(builder, unit);
}

/* Null if the cache lacks it; `listing` then asks for one, if it can be kept. */
static const struct pl_bytes *find_listing(const struct pl_memo *memo, uint64_t unit_offset,
                                           struct pl_debug_listing *listing)
{
    const struct pl_bytes *known = pl_memo_find(memo, unit_offset);
    listing->is_wanted = memo->elf && !known;
    return known;
}

static struct pl_error *build_part(void *context, size_t index)
{
    const struct pl_dwarf_input *input = context;
    struct pl_debug_part *part = &input->answer->parts.items[index];
    PL_BLAME(input->subject);
    PL_CLEANUP(pl_part_builder_deinit)
    struct pl_part_builder builder = {
        .part = part,
        .lowest_code = input->index.lowest_code,
        .known_names = &input->names,
        .known_lines = find_listing(&input->lines, part->unit_offset, &part->listed_lines),
        .strings = input->index.file.sections[PL_DWARF_STRINGS],
    };
    pl_vector_sort_by_key(&part->places);
    struct pl_open_unit *unit;
    PL_TRY(pl_part_open_unit(&builder, &input->index.file, part->unit_offset, NULL, &unit));
    PL_TRY(pl_part_find_lines(&builder, unit, input->query));
    builder.is_split = pl_dwarf_text(&unit->unit, &unit->unit.root, PL_SLOT_SPLIT_NAME);
    if (builder.is_split)
        return find_split_scopes(input, &builder, unit);
    builder.known_functions =
        find_listing(&input->functions, part->unit_offset, &part->listed_functions);
    PL_TRY(pl_part_find_scopes(&builder, unit));

    const struct pl_elf_section *section = pl_dwarf_section_in(input->elf, PL_DWARF_INFO);
    const struct pl_cursor *entries = &unit->unit.entries;
    if (section->cached.size || (!section->unpacked.data && input->elf->mapping.size))
        pl_file_release_pages((struct pl_bytes){entries->next, pl_cursor_left(entries)});
    return NULL;
}

struct pl_error *pl_dwarf_begin(struct pl_dwarf_input *input, const struct pl_debug_query *query,
                                struct pl_debug_answer *answer)
{
    PL_TRY(pl_pool_wait(input->pool, &input->preparing));
    input->query = query;
    input->answer = answer;
    PL_TRY(pl_unit_index_share_out(&input->index, query, answer));
    pl_pool_add(input->pool, &input->building, build_part, input, answer->parts.count);
    return NULL;
}

static struct pl_error *store_memos(void *context, size_t unused)
{
    (void)unused;
    struct pl_dwarf_input *input = context;
    PL_TRY(pl_memo_store(&input->functions));
    PL_TRY(pl_memo_store(&input->lines));
    return pl_memo_store(&input->names);
}

static struct pl_error *add_listing(struct pl_memo *memo, uint64_t unit_offset,
                                    const struct pl_debug_listing *listing)
{
    struct pl_memo_entry entry = {unit_offset, pl_buffer_bytes(&listing->contents)};
    return listing->is_wanted && !listing->contents.failed ? pl_memo_add(memo, entry) : NULL;
}

struct pl_error *pl_dwarf_end(struct pl_dwarf_input *input)
{
    if (!input->answer)
        return NULL;
    struct pl_error *error = pl_pool_wait(input->pool, &input->building);
    const struct pl_debug_answer *answer = PL_TAKE(input->answer);
    PL_TRY(error);
    for (size_t i = 0; i < answer->parts.count; i++) {
        const struct pl_debug_part *part = &answer->parts.items[i];
        PL_TRY(add_listing(&input->functions, part->unit_offset, &part->listed_functions));
        PL_TRY(add_listing(&input->lines, part->unit_offset, &part->listed_lines));
        for (size_t j = 0; j < part->new_names.count; j++)
            PL_TRY(pl_memo_add(&input->names, part->new_names.items[j]));
    }
    pl_pool_add(input->pool, &input->remembering, store_memos, input, 1);
    return NULL;
}

void pl_dwarf_release(struct pl_dwarf_input *input)
{
    if (!input->pool || input->is_released)
        return;
    input->is_released = true;
    forget(input);
    pl_pool_add(input->pool, &input->releasing, release_sections, input, 1);
}
