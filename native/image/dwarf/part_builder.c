/* The units, files and functions that a part refers to. */
#include "image/dwarf/part_builder.h"

#include <dwarf.h>

#include "image/demangle.h"
#include "image/dwarf/optimization.h"

enum {
    LONGEST_ORIGIN_CHAIN = 8
};

void pl_part_builder_deinit(struct pl_part_builder *builder)
{
    for (size_t i = 0; i < builder->units.count; i++) {
        struct pl_open_unit *open = builder->units.items[i];
        pl_dwarf_unit_deinit(&open->unit);
        pl_line_program_deinit(&open->program);
        pl_map_deinit(&open->files_by_number);
        for (size_t j = 0; j < open->child_lists.count; j++)
            pl_vector_deinit(&open->child_lists.items[j].offsets);
        pl_vector_deinit(&open->child_lists);
        pl_map_deinit(&open->child_lists_by_parent);
        free(open);
    }
    pl_vector_deinit(&builder->units);
    pl_map_deinit(&builder->units_by_start);
    pl_map_deinit(&builder->functions_by_entry);
}

/* Where an entry or a unit lies in memory tells it from those of every other file. */
static uint64_t key_of(const struct pl_dwarf_file *file, uint64_t offset)
{
    return (uintptr_t)file->sections[PL_DWARF_INFO].data + offset;
}

struct pl_error *pl_part_open_unit(struct pl_part_builder *builder,
                                   const struct pl_dwarf_file *file, uint64_t offset,
                                   struct pl_open_unit *skeleton, struct pl_open_unit **unit)
{
    uint32_t index = pl_map_get(&builder->units_by_start, key_of(file, offset));
    if (index == PL_NONE) {
        index = (uint32_t)builder->units.count;
        PL_TRY_ALLOC(pl_vector_reserve(&builder->units, index + (size_t)1));
        struct pl_open_unit *open = calloc(1, sizeof *open);
        PL_TRY_ALLOC(open);
        builder->units.items[builder->units.count++] = open;
        open->lines_owner = skeleton ? skeleton : open;
        PL_TRY(pl_dwarf_unit_init(&open->unit, file, offset, skeleton ? &skeleton->unit : NULL,
                                  false));
        if (!skeleton)
            PL_TRY(pl_line_program_init(&open->program, &open->unit));
        PL_TRY_ALLOC(pl_map_put(&builder->units_by_start, key_of(file, offset), index));
    }
    *unit = builder->units.items[index];
    return NULL;
}

struct pl_error *pl_part_file(struct pl_part_builder *builder, struct pl_open_unit *unit,
                              uint64_t number, uint32_t *file)
{
    struct pl_open_unit *owner = unit->lines_owner;
    *file = pl_map_get(&owner->files_by_number, number);
    if (*file != PL_NONE)
        return NULL;
    PL_AUTO_FREE char *path = NULL;
    PL_TRY(pl_line_program_path(&owner->program, number, &path));
    if (!path)
        return NULL;
    struct pl_debug_part *part = builder->part;
    const char *kept = pl_arena_string(&part->arena, path);
    *file = (uint32_t)part->files.count;
    PL_TRY_ALLOC(kept && pl_vector_push(&part->files, kept) &&
                 pl_map_put(&owner->files_by_number, number, *file));
    return NULL;
}

/* Replaces `entry` with its abstract origin or declaration. Sets `*unit` to null if it has none. */
static struct pl_error *follow_origin(struct pl_part_builder *builder, struct pl_open_unit **unit,
                                      struct pl_dwarf_entry *entry, uint64_t *reached)
{
    struct pl_open_unit *open = PL_TAKE(*unit);
    uint64_t offset;
    const struct pl_dwarf_file *file =
        pl_dwarf_reference(&open->unit, entry, PL_SLOT_ORIGIN, &offset);
    if (!file)
        return NULL;
    const struct pl_cursor *own = &open->unit.entries;
    if (file != open->unit.file || offset < open->unit.offset ||
        offset >= (uint64_t)(own->end - own->start)) {
        size_t index = pl_vector_count_up_to(&file->unit_offsets, offset);
        if (!index)
            return NULL;
        PL_TRY(pl_part_open_unit(builder, file, file->unit_offsets.items[index - 1], NULL, &open));
    }
    struct pl_cursor cursor = open->unit.entries;
    pl_cursor_seek(&cursor, offset);
    const struct pl_dwarf_abbreviation *abbreviation = pl_dwarf_next_entry(&open->unit, &cursor);
    if (abbreviation) {
        pl_dwarf_read_entry(&open->unit, abbreviation, &cursor, entry);
        *unit = open;
        *reached = offset;
    }
    return NULL;
}

static bool is_cpp(const struct pl_open_unit *open)
{
    uint64_t language = pl_dwarf_number(&open->unit.root, PL_SLOT_LANGUAGE);
    return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
           language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14;
}

static struct pl_error *describe_function(struct pl_part_builder *builder,
                                          struct pl_open_unit *unit, struct pl_dwarf_entry entry,
                                          struct pl_debug_function *function)
{
    const char *name = NULL;
    const char *linkage_name = NULL;
    *function = (struct pl_debug_function){
        .file = PL_NONE,
        .is_unoptimized = pl_is_unoptimized(
            pl_dwarf_text(&unit->unit, &unit->unit.root, PL_SLOT_PRODUCER),
            unit->unit.encoding.version >= 5 && pl_dwarf_has(&entry, PL_SLOT_FRAME_BASE) &&
                !pl_dwarf_has(&entry, PL_SLOT_ALL_CALLS)),
    };
    struct pl_open_unit *last_unit = unit;
    uint64_t offset = 0;
    for (unsigned i = 0; unit && i < LONGEST_ORIGIN_CHAIN; i++) {
        last_unit = unit;
        if (!name)
            name = pl_dwarf_text(&unit->unit, &entry, PL_SLOT_NAME);
        if (!linkage_name)
            linkage_name = pl_dwarf_text(&unit->unit, &entry, PL_SLOT_LINKAGE_NAME);
        if (!function->line)
            function->line = (uint32_t)pl_dwarf_number(&entry, PL_SLOT_DECL_LINE);
        if (function->file == PL_NONE && pl_dwarf_has(&entry, PL_SLOT_DECL_FILE))
            PL_TRY(pl_part_file(builder, unit, pl_dwarf_number(&entry, PL_SLOT_DECL_FILE),
                                &function->file));
        PL_TRY(follow_origin(builder, &unit, &entry, &offset));
    }
    /* In C a linkage name is only an assembler alias, such as glibc's __GI_memcpy. */
    function->is_mangled = linkage_name && (!name || pl_is_mangled(linkage_name));
    if (function->is_mangled)
        function->name = linkage_name;
    else
        function->name = name ? name : "";
    if (builder->is_split)
        function->name = pl_arena_string(&builder->part->arena, function->name);
    PL_TRY_ALLOC(function->name);
    return name && !linkage_name && offset && is_cpp(last_unit)
               ? pl_part_qualify(builder, last_unit, offset, function)
               : NULL;
}

struct pl_error *pl_part_function(struct pl_part_builder *builder, struct pl_open_unit *unit,
                                  const struct pl_dwarf_entry *entry, uint32_t *function)
{
    const uint32_t own_details = 1U << PL_SLOT_NAME | 1U << PL_SLOT_LINKAGE_NAME |
                                 1U << PL_SLOT_DECL_FILE | 1U << PL_SLOT_DECL_LINE;
    uint64_t offset = 0;
    const struct pl_dwarf_file *origin =
        entry->slots & own_details
            ? NULL
            : pl_dwarf_reference(&unit->unit, entry, PL_SLOT_ORIGIN, &offset);
    *function = origin ? pl_map_get(&builder->functions_by_entry, key_of(origin, offset)) : PL_NONE;
    if (*function != PL_NONE)
        return NULL;
    struct pl_debug_function described;
    PL_TRY(describe_function(builder, unit, *entry, &described));
    *function = (uint32_t)builder->part->functions.count;
    PL_TRY_ALLOC(pl_vector_push(&builder->part->functions, described));
    PL_TRY_ALLOC(!origin ||
                 pl_map_put(&builder->functions_by_entry, key_of(origin, offset), *function));
    return NULL;
}

struct pl_error *pl_part_demangle(struct pl_part_builder *builder,
                                  struct pl_debug_function *function)
{
    if (!function->is_mangled)
        return NULL;
    function->is_mangled = false;
    uint64_t offset = (uintptr_t)function->name - (uintptr_t)builder->strings.data;
    bool has_key = offset < builder->strings.size;
    const char *known = has_key ? pl_memo_find_text(builder->known_names, offset) : NULL;
    if (known) {
        function->name = known;
        return NULL;
    }
    PL_TRY_ALLOC(function->name = pl_demangle_function(&builder->part->arena, function->name));
    struct pl_memo_entry entry = pl_memo_text(offset, function->name);
    PL_TRY_ALLOC(!has_key || pl_vector_push(&builder->part->new_names, entry));
    return NULL;
}
