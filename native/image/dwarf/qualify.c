/* GCC gives no linkage name to a C++ function that is local to its unit: a lambda, a method of a
 * class in an anonymous namespace, or a template made from either. Its scope then has to be read
 * from the entries around its own. */
#include <dwarf.h>

#include "base/buffer.h"
#include "image/dwarf/part_builder.h"

enum {
    DEEPEST_SCOPE = 32
};

static const struct pl_dwarf_abbreviation *read_at(const struct pl_dwarf_unit *unit,
                                                   struct pl_cursor *cursor, uint64_t offset,
                                                   struct pl_dwarf_entry *entry)
{
    *cursor = unit->entries;
    pl_cursor_seek(cursor, offset);
    const struct pl_dwarf_abbreviation *abbreviation = pl_dwarf_next_entry(unit, cursor);
    if (abbreviation)
        pl_dwarf_read_entry(unit, abbreviation, cursor, entry);
    return abbreviation;
}

/* Lists the offsets of an entry's children once, since a namespace can have thousands. */
static struct pl_error *list_children(struct pl_open_unit *open, uint64_t parent,
                                      const struct pl_child_list **result)
{
    uint32_t index = pl_map_get(&open->child_lists_by_parent, parent);
    if (index == PL_NONE) {
        index = (uint32_t)open->child_lists.count;
        PL_TRY_ALLOC(pl_vector_resize(&open->child_lists, index + (size_t)1) &&
                     pl_map_put(&open->child_lists_by_parent, parent, index));
        struct pl_cursor cursor;
        struct pl_dwarf_entry entry;
        const struct pl_dwarf_abbreviation *abbreviation =
            read_at(&open->unit, &cursor, parent, &entry);
        for (bool goes_on = abbreviation && abbreviation->has_children; goes_on;) {
            uint64_t offset = pl_cursor_offset(&cursor);
            abbreviation = pl_dwarf_next_entry(&open->unit, &cursor);
            if (abbreviation && abbreviation->has_children)
                pl_dwarf_read_entry(&open->unit, abbreviation, &cursor, &entry);
            else if (abbreviation)
                pl_dwarf_skip_entry(&open->unit, abbreviation, &cursor);
            goes_on = abbreviation && !cursor.failed;
            PL_TRY_ALLOC(!goes_on ||
                         pl_vector_push(&open->child_lists.items[index].offsets, offset));
            if (goes_on && abbreviation->has_children)
                pl_dwarf_skip_children(&open->unit, &cursor, &entry);
        }
    }
    *result = &open->child_lists.items[index];
    return NULL;
}

static const char *name_of_function(const struct pl_dwarf_unit *unit, struct pl_dwarf_entry entry)
{
    enum {
        LONGEST_CHAIN = 3
    };
    struct pl_cursor cursor;
    uint64_t offset;
    for (unsigned i = 0; i < LONGEST_CHAIN && !pl_dwarf_has(&entry, PL_SLOT_NAME); i++) {
        if (pl_dwarf_reference(unit, &entry, PL_SLOT_ORIGIN, &offset) != unit->file ||
            !read_at(unit, &cursor, offset, &entry))
            break;
    }
    return pl_dwarf_text(unit, &entry, PL_SLOT_NAME);
}

static void print_scope(const struct pl_dwarf_unit *unit, uint32_t tag,
                        const struct pl_dwarf_entry *entry, struct pl_buffer *text)
{
    const char *name = tag == DW_TAG_subprogram ? name_of_function(unit, *entry)
                                                : pl_dwarf_text(unit, entry, PL_SLOT_NAME);
    bool is_class =
        tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
    if (is_class && (!name || name[0] == '<'))
        pl_buffer_print(text, "{lambda}::");
    else if (name || tag == DW_TAG_namespace)
        pl_buffer_print(text, "%s::", name ? name : "(anonymous namespace)");
}

struct pl_error *pl_part_qualify(struct pl_part_builder *builder, struct pl_open_unit *open,
                                 uint64_t offset, struct pl_debug_function *function)
{
    PL_AUTO_BUFFER struct pl_buffer text = {0};
    uint64_t parent = pl_cursor_offset(&open->unit.entries);
    uint64_t scope_line = 0;
    for (unsigned depth = 0; depth < DEEPEST_SCOPE; depth++) {
        const struct pl_child_list *children;
        PL_TRY(list_children(open, parent, &children));
        size_t index = pl_vector_count_up_to(&children->offsets, offset);
        if (!index || children->offsets.items[index - 1] == offset)
            break;
        parent = children->offsets.items[index - 1];
        struct pl_cursor cursor;
        struct pl_dwarf_entry entry;
        const struct pl_dwarf_abbreviation *abbreviation =
            read_at(&open->unit, &cursor, parent, &entry);
        if (!abbreviation)
            break;
        print_scope(&open->unit, abbreviation->tag, &entry, &text);
        scope_line = pl_dwarf_number(&entry, PL_SLOT_DECL_LINE);
    }
    /* A lambda's call operator has no line of its own, and two in one function must stay apart. */
    if (!function->line)
        function->line = (uint32_t)scope_line;
    function->name =
        pl_arena_format(&builder->part->arena, "%s%s", pl_buffer_text(&text), function->name);
    PL_TRY_ALLOC(function->name && !text.failed);
    return NULL;
}
