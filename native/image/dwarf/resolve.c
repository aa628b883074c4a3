/* Shares a query's addresses out among the units, and has each answer for its own. */
#include "image/dwarf/resolve.h"

#include <dwarf.h>

#include "image/cache.h"

#include "image/dwarf/part_builder.h"
#include "image/dwarf/split.h"
#include "task/worker.h"

/* Below this size, a file's entries are read in less time than the cache is. */
enum {
    SMALLEST_REMEMBERED = 1 << 20
};

struct pl_dwarf_resolution {
    const struct pl_dwarf_input *input;
    const struct pl_debug_query *query;
    struct pl_debug_answer *answer;
    struct pl_dwarf_file file;
    struct pl_dwarf_file supplement;
    uint64_t lowest_code;
    bool has_mapped_entries; /* whose memory can be given back after each unit */

    struct pl_job_group parts;
};

static struct pl_elf_section *section_of(const struct pl_elf *elf, size_t index)
{
    return pl_elf_section(elf, pl_dwarf_section_name((enum pl_dwarf_section)index));
}

static struct pl_error *cache_section(void *context, size_t index)
{
    const struct pl_dwarf_input *input = context;
    PL_BLAME(input->subject);
    pl_cache_store(input->elf, section_of(input->elf, index));
    return NULL;
}

static struct pl_error *unpack_section(void *context, size_t index)
{
    struct pl_dwarf_input *input = context;
    PL_BLAME(input->subject);
    struct pl_elf_section *section = section_of(input->elf, index);
    if (input->uses_cache && pl_cache_load(input->elf, section))
        return NULL;
    pl_elf_contents(input->elf, section);
    if (input->uses_cache && section && section->unpacked.size)
        pl_pool_add_one(input->pool, &input->caching, cache_section, input, index);
    return NULL;
}

void pl_dwarf_prefetch(struct pl_dwarf_input *input, struct pl_pool *pool)
{
    input->pool = pool;
    pl_pool_add(pool, &input->unpacking, unpack_section, input, PL_DWARF_SECTION_COUNT);
}

bool pl_dwarf_is_ready(struct pl_dwarf_input *input)
{
    return !input->pool || pl_pool_is_done(input->pool, &input->unpacking);
}

static struct pl_error *release_sections(void *context, size_t unused)
{
    (void)unused;
    struct pl_dwarf_input *input = context;
    PL_TRY(pl_pool_wait(input->pool, &input->unpacking));
    PL_TRY(pl_pool_wait(input->pool, &input->caching));
    for (size_t i = 0; i < PL_DWARF_SECTION_COUNT; i++)
        pl_elf_drop_contents(section_of(input->elf, i));
    return NULL;
}

void pl_dwarf_settle(struct pl_dwarf_input *input)
{
    if (!input->pool)
        return;
    pl_error_destroy(pl_pool_wait(input->pool, &input->unpacking));
    pl_error_destroy(pl_pool_wait(input->pool, &input->remembering));
    pl_error_destroy(pl_pool_wait(input->pool, &input->releasing));
    pl_error_destroy(pl_pool_wait(input->pool, &input->caching));
}

static struct pl_error *load_file(struct pl_elf *elf, struct pl_dwarf_file *file)
{
    for (enum pl_dwarf_section section = 0; section < PL_DWARF_SECTION_COUNT; section++)
        file->sections[section] = pl_elf_contents(elf, section_of(elf, section));
    return pl_dwarf_list_units(file);
}

static uint64_t lowest_code_of(const struct pl_elf *elf)
{
    uint64_t lowest = UINT64_MAX;
    for (size_t i = 0; i < elf->sections.count; i++) {
        if (elf->sections.items[i].flags & SHF_EXECINSTR)
            lowest = PL_MIN(lowest, elf->sections.items[i].elf_vaddr);
    }
    return lowest == UINT64_MAX ? 1 : lowest;
}

static struct pl_error *claim_range(struct pl_dwarf_resolution *resolution, uint64_t unit_offset,
                                    struct pl_range range, bool *is_claimed)
{
    const struct pl_debug_query *query = resolution->query;
    struct pl_debug_answer *answer = resolution->answer;
    if (range.start < resolution->lowest_code)
        return NULL;
    size_t i = range.start ? pl_count_up_to(query->addresses, query->count, sizeof(uint64_t),
                                            range.start - 1)
                           : 0;
    for (; i < query->count && query->addresses[i] < range.end; i++) {
        if (is_claimed[i])
            continue;
        if (!answer->parts.count || pl_vector_last(&answer->parts)->unit_offset != unit_offset)
            PL_TRY_ALLOC(
                pl_vector_push(&answer->parts, (struct pl_debug_part){.unit_offset = unit_offset}));
        struct pl_debug_place place = {query->addresses[i], (uint32_t)i, .scope = PL_NONE,
                                       .file = PL_NONE};
        PL_TRY_ALLOC(pl_vector_push(&pl_vector_last(&answer->parts)->places, place));
        is_claimed[i] = true;
    }
    return NULL;
}

/* The units that `perf inject --jit` writes have lines, but no ranges. */
static struct pl_error *claim_by_lines(struct pl_dwarf_resolution *resolution,
                                       const struct pl_dwarf_unit *unit, bool *is_claimed)
{
    PL_CLEANUP(pl_line_program_deinit) struct pl_line_program program = {0};
    struct pl_line_sequence sequence = {0};
    struct pl_error *error = pl_line_program_init(&program, unit);
    while (!error && pl_line_program_next(&program, &sequence)) {
        if (sequence.rows.count)
            error = claim_range(resolution, unit->offset,
                                (struct pl_range){sequence.rows.items[0].range.start,
                                                  pl_vector_last(&sequence.rows)->range.end},
                                is_claimed);
    }
    pl_vector_deinit(&sequence.rows);
    return error;
}

/* The unit's own ranges are used, since Clang writes no .debug_aranges. */
static struct pl_error *claim_addresses(struct pl_dwarf_resolution *resolution,
                                        uint64_t unit_offset, bool *is_claimed)
{
    PL_CLEANUP(pl_dwarf_unit_deinit) struct pl_dwarf_unit unit = {0};
    PL_TRY(pl_dwarf_unit_init(&unit, &resolution->file, unit_offset, NULL, true));
    if (unit.root_tag != DW_TAG_compile_unit && unit.root_tag != DW_TAG_skeleton_unit)
        return NULL;
    if (!pl_dwarf_has(&unit.root, PL_SLOT_RANGES) && !pl_dwarf_has(&unit.root, PL_SLOT_HIGH_PC))
        return claim_by_lines(resolution, &unit, is_claimed);
    struct pl_dwarf_ranges ranges = pl_dwarf_ranges_of(&unit, &unit.root);
    for (struct pl_range range; pl_dwarf_next_range(&ranges, &range);)
        PL_TRY(claim_range(resolution, unit_offset, range, is_claimed));
    return NULL;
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

static struct pl_error *build_part(void *context, size_t index)
{
    const struct pl_dwarf_resolution *resolution = context;
    PL_BLAME(resolution->input->subject);
    PL_CLEANUP(pl_part_builder_deinit)
    struct pl_part_builder builder = {
        .part = &resolution->answer->parts.items[index],
        .lowest_code = resolution->lowest_code,
        .known_names = &resolution->input->names,
        .strings = resolution->file.sections[PL_DWARF_STRINGS],
    };
    pl_vector_sort_by_key(&builder.part->places);
    struct pl_open_unit *unit;
    PL_TRY(pl_part_open_unit(&builder, &resolution->file, builder.part->unit_offset, NULL, &unit));
    PL_TRY(pl_part_find_lines(&builder, unit, resolution->query));
    builder.is_split = pl_dwarf_text(&unit->unit, &unit->unit.root, PL_SLOT_SPLIT_NAME);
    if (builder.is_split)
        return find_split_scopes(resolution->input, &builder, unit);
    builder.known_listing = pl_memo_find(&resolution->input->functions, builder.part->unit_offset);
    builder.part->is_listed = resolution->input->functions.elf && !builder.known_listing;
    PL_TRY(pl_part_find_scopes(&builder, unit));
    const struct pl_cursor *entries = &unit->unit.entries;
    if (resolution->has_mapped_entries)
        pl_file_release_pages((struct pl_bytes){entries->next, pl_cursor_left(entries)});
    return NULL;
}

struct pl_error *pl_dwarf_begin(struct pl_dwarf_input *input, const struct pl_debug_query *query,
                                struct pl_debug_answer *answer)
{
    PL_TRY(pl_pool_wait(input->pool, &input->unpacking));
    PL_BLAME(input->subject);
    struct pl_dwarf_resolution *resolution = input->resolution = malloc(sizeof *resolution);
    PL_TRY_ALLOC(resolution);
    *resolution = (struct pl_dwarf_resolution){
        .input = input,
        .query = query,
        .answer = answer,
        .lowest_code = lowest_code_of(input->elf),
    };
    PL_TRY(load_file(input->elf, &resolution->file));
    if (input->supplement) {
        PL_TRY(load_file(input->supplement, &resolution->supplement));
        resolution->file.supplement = &resolution->supplement;
    }
    if (input->package)
        pl_split_prepare(input->package);
    const struct pl_elf_section *entries = section_of(input->elf, PL_DWARF_INFO);
    resolution->has_mapped_entries =
        entries && (entries->cached.size || (!entries->unpacked.data && input->elf->mapping.size));
    if (input->uses_cache && resolution->file.sections[PL_DWARF_INFO].size >= SMALLEST_REMEMBERED) {
        PL_TRY(pl_memo_init(&input->functions, input->elf, "functions"));
        PL_TRY(pl_memo_init(&input->names, input->elf, "names"));
    }

    PL_AUTO_FREE bool *is_claimed = calloc(query->count + 1, sizeof *is_claimed);
    PL_TRY_ALLOC(is_claimed);
    for (size_t i = 0; i < resolution->file.unit_offsets.count; i++)
        PL_TRY(claim_addresses(resolution, resolution->file.unit_offsets.items[i], is_claimed));
    pl_pool_add(input->pool, &resolution->parts, build_part, resolution, answer->parts.count);
    return NULL;
}

static struct pl_error *store_memos(void *context, size_t unused)
{
    (void)unused;
    struct pl_dwarf_input *input = context;
    PL_TRY(pl_memo_store(&input->functions));
    return pl_memo_store(&input->names);
}

static struct pl_error *remember(struct pl_dwarf_input *input, const struct pl_debug_answer *answer)
{
    for (size_t i = 0; i < answer->parts.count; i++) {
        const struct pl_debug_part *part = &answer->parts.items[i];
        if (part->is_listed && !part->listing.failed)
            PL_TRY(pl_memo_add(
                &input->functions,
                (struct pl_memo_entry){part->unit_offset, pl_buffer_bytes(&part->listing)}));
        for (size_t j = 0; j < part->new_names.count; j++)
            PL_TRY(pl_memo_add(&input->names, part->new_names.items[j]));
    }
    pl_pool_add(input->pool, &input->remembering, store_memos, input, 1);
    return NULL;
}

struct pl_error *pl_dwarf_end(struct pl_dwarf_input *input)
{
    PL_AUTO_FREE struct pl_dwarf_resolution *resolution = PL_TAKE(input->resolution);
    if (!resolution)
        return NULL;
    struct pl_error *error = pl_pool_wait(input->pool, &resolution->parts);
    if (!error)
        error = remember(input, resolution->answer);
    pl_vector_deinit(&resolution->file.unit_offsets);
    pl_vector_deinit(&resolution->supplement.unit_offsets);
    return error;
}

void pl_dwarf_release(struct pl_dwarf_input *input)
{
    if (!input->pool || input->is_released)
        return;
    input->is_released = true;
    pl_error_destroy(pl_pool_wait(input->pool, &input->remembering));
    pl_memo_deinit(&input->functions);
    pl_memo_deinit(&input->names);
    pl_pool_add(input->pool, &input->releasing, release_sections, input, 1);
}
