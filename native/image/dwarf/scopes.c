/* Finds the function, and the chain of inlined functions, at each address. */
#include <dwarf.h>

#include "image/dwarf/part_builder.h"

enum {
    DEEPEST_NESTING = 1024
};

struct walk {
    struct pl_part_builder *builder;
    struct pl_open_unit *open;
    struct pl_cursor cursor;
    /* Whether to jump over types and over functions without an address of ours. That is far
     * faster, but misses the methods of local classes, which GCC nests inside them. */
    bool prunes;
    bool lists;             /* the functions that lie in no other, and so goes on to the end */
    struct pl_range bounds; /* of the last entry's code */
    size_t unsettled;
    size_t depth;
    uint32_t scopes[DEEPEST_NESTING]; /* the scope that each open entry lies in */
};

static uint32_t root_of(const struct pl_debug_part *part, uint32_t scope)
{
    while (part->scopes.items[scope].parent != PL_NONE)
        scope = part->scopes.items[scope].parent;
    return scope;
}

static uint32_t distance_to_entry(const struct pl_debug_part *part, uint32_t function,
                                  const struct pl_debug_place *place)
{
    uint32_t line = part->functions.items[function].line;
    return PL_MAX(line, place->entry_line) - PL_MIN(line, place->entry_line);
}

/* An inlined copy takes the places of the function around it. A function takes those that are
 * free; of several that the linker folded into one, it is the one that the lines belong to. */
static struct pl_error *may_take(struct walk *walk, const struct pl_dwarf_entry *entry,
                                 uint32_t parent, const struct pl_debug_place *place, bool *takes)
{
    const struct pl_debug_part *part = walk->builder->part;
    bool is_free = place->scope == PL_NONE;
    if (parent != PL_NONE)
        *takes = !is_free && place->scope >= root_of(part, parent);
    else
        *takes = is_free;
    if (parent != PL_NONE || is_free || !place->is_contested || place->scope == part->scopes.count)
        return NULL;
    uint32_t function;
    PL_TRY(pl_part_function(walk->builder, walk->open, entry, &function));
    uint32_t holder = part->scopes.items[root_of(part, place->scope)].function;
    *takes = distance_to_entry(part, function, place) < distance_to_entry(part, holder, place);
    return NULL;
}

/* Gives the entry's addresses to the scope that will be added next. */
static struct pl_error *claim_places(struct walk *walk, const struct pl_dwarf_entry *entry,
                                     uint32_t parent, bool *has_claimed)
{
    struct pl_debug_part *part = walk->builder->part;
    struct pl_dwarf_ranges ranges = pl_dwarf_ranges_of(&walk->open->unit, entry);
    for (struct pl_range range; pl_dwarf_next_range(&ranges, &range);) {
        if (range.start < walk->builder->lowest_code)
            continue;
        walk->bounds.start = PL_MIN(walk->bounds.start, range.start);
        walk->bounds.end = PL_MAX(walk->bounds.end, range.end);
        for (size_t i = pl_part_first_place(part, range.start);
             i < part->places.count && part->places.items[i].address < range.end; i++) {
            struct pl_debug_place *place = &part->places.items[i];
            bool takes;
            PL_TRY(may_take(walk, entry, parent, place, &takes));
            if (!takes)
                continue;
            walk->unsettled -= place->scope == PL_NONE && !place->is_contested;
            place->scope = (uint32_t)part->scopes.count;
            *has_claimed = true;
        }
    }
    return NULL;
}

static struct pl_error *add_scope(struct walk *walk, const struct pl_dwarf_entry *entry,
                                  uint32_t parent)
{
    struct pl_debug_scope scope = {.parent = parent,
                                   .call_file = PL_NONE,
                                   .call_line =
                                       (uint32_t)pl_dwarf_number(entry, PL_SLOT_CALL_LINE)};
    PL_TRY(pl_part_function(walk->builder, walk->open, entry, &scope.function));
    struct pl_debug_function *function = &walk->builder->part->functions.items[scope.function];
    if (parent != PL_NONE)
        PL_TRY(pl_part_demangle(walk->builder, function));
    if (pl_dwarf_has(entry, PL_SLOT_CALL_FILE))
        PL_TRY(pl_part_file(walk->builder, walk->open, pl_dwarf_number(entry, PL_SLOT_CALL_FILE),
                            &scope.call_file));
    PL_TRY_ALLOC(pl_vector_push(&walk->builder->part->scopes, scope));
    return NULL;
}

static bool may_hold_code(uint32_t tag)
{
    return tag == DW_TAG_compile_unit || tag == DW_TAG_skeleton_unit || tag == DW_TAG_namespace ||
           tag == DW_TAG_module || tag == DW_TAG_lexical_block || tag == DW_TAG_try_block ||
           tag == DW_TAG_catch_block;
}

static struct pl_error *visit_entry(struct walk *walk,
                                    const struct pl_dwarf_abbreviation *abbreviation)
{
    const struct pl_dwarf_unit *unit = &walk->open->unit;
    uint32_t scope = walk->scopes[walk->depth];
    bool is_function = abbreviation->tag == DW_TAG_subprogram;
    bool has_code =
        (is_function || (abbreviation->tag == DW_TAG_inlined_subroutine && scope != PL_NONE)) &&
        (abbreviation->slots & (1U << PL_SLOT_HIGH_PC | 1U << PL_SLOT_RANGES));
    bool descends = !walk->prunes || may_hold_code(abbreviation->tag);
    struct pl_dwarf_entry entry;
    entry.slots = 0;
    if (has_code || (!descends && (abbreviation->slots & 1U << PL_SLOT_SIBLING)))
        pl_dwarf_read_entry(unit, abbreviation, &walk->cursor, &entry);
    else
        pl_dwarf_skip_entry(unit, abbreviation, &walk->cursor);

    if (is_function)
        scope = PL_NONE;
    bool has_claimed = false;
    if (has_code)
        PL_TRY(claim_places(walk, &entry, scope, &has_claimed));
    if (has_claimed) {
        PL_TRY(add_scope(walk, &entry, scope));
        scope = (uint32_t)walk->builder->part->scopes.count - 1;
        descends = true;
    }
    if (abbreviation->has_children && descends && walk->depth + 1 < DEEPEST_NESTING)
        walk->scopes[++walk->depth] = scope;
    else if (abbreviation->has_children)
        pl_dwarf_skip_children(unit, &walk->cursor, &entry);
    return NULL;
}

static struct pl_error *step(struct walk *walk)
{
    const struct pl_dwarf_abbreviation *abbreviation =
        pl_dwarf_next_entry(&walk->open->unit, &walk->cursor);
    if (abbreviation)
        return visit_entry(walk, abbreviation);
    walk->depth -= walk->depth > 0;
    return NULL;
}

static struct pl_error *walk_unit(struct walk *walk)
{
    walk->cursor = walk->open->unit.entries;
    walk->depth = 0;
    size_t function_depth = 0; /* of the outermost open function that has a scope */
    while (pl_cursor_left(&walk->cursor) && (walk->unsettled || function_depth || walk->lists)) {
        uint64_t offset = pl_cursor_offset(&walk->cursor);
        walk->bounds = (struct pl_range){UINT64_MAX, 0};
        PL_TRY(step(walk));
        if (walk->lists && !function_depth && walk->bounds.end) {
            struct pl_buffer *listing = &walk->builder->part->listed_functions.contents;
            pl_buffer_put_u64(listing, walk->bounds.start);
            pl_buffer_put_u64(listing, walk->bounds.end);
            pl_buffer_put_u64(listing, offset);
        }
        if (walk->depth < function_depth)
            function_depth = 0;
        else if (!function_depth && walk->scopes[walk->depth] != PL_NONE)
            function_depth = walk->depth;
    }
    return NULL;
}

/* Does what a walk that prunes would, with the list that an earlier one made. */
static struct pl_error *walk_listed(struct walk *walk, struct pl_bytes listing)
{
    const struct pl_debug_part *part = walk->builder->part;
    for (struct pl_cursor rest = pl_cursor_of(listing); pl_cursor_left(&rest);) {
        size_t place = pl_part_first_place(part, pl_cursor_u64(&rest));
        uint64_t end = pl_cursor_u64(&rest);
        uint64_t offset = pl_cursor_u64(&rest);
        if (place == part->places.count || part->places.items[place].address >= end)
            continue;
        walk->cursor = walk->open->unit.entries;
        pl_cursor_seek(&walk->cursor, offset);
        walk->depth = 0;
        do
            PL_TRY(step(walk));
        while (walk->depth && pl_cursor_left(&walk->cursor));
    }
    return NULL;
}

struct pl_error *pl_part_find_scopes(struct pl_part_builder *builder, struct pl_open_unit *unit)
{
    struct walk walk = {.builder = builder,
                        .open = unit,
                        .prunes = true,
                        .lists = builder->part->listed_functions.is_wanted,
                        .unsettled = builder->part->places.count,
                        .scopes = {PL_NONE}};
    PL_TRY(builder->known_functions ? walk_listed(&walk, *builder->known_functions)
                                    : walk_unit(&walk));
    walk.prunes = walk.lists = false;
    return walk_unit(&walk);
}
