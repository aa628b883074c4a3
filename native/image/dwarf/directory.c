/* For each unit the cache has its offset, the size of its listing, and the listing. */
#include "image/dwarf/directory.h"

#include "image/cache.h"

enum {
    SMALLEST_LISTED_SECTION = 1 << 20
};

static const char KIND[] = "functions";

void pl_listing_put(struct pl_buffer *listing, struct pl_listed_function function)
{
    pl_buffer_put_u64(listing, function.bounds.start);
    pl_buffer_put_u64(listing, function.bounds.end);
    pl_buffer_put_u64(listing, function.offset);
}

bool pl_listing_next(struct pl_cursor *listing, struct pl_listed_function *function)
{
    function->bounds.start = pl_cursor_u64(listing);
    function->bounds.end = pl_cursor_u64(listing);
    function->offset = pl_cursor_u64(listing);
    return !listing->failed;
}

void pl_directory_deinit(struct pl_directory *directory)
{
    pl_file_unmap(&directory->stored);
    pl_vector_deinit(&directory->units);
}

bool pl_directory_is_worthwhile(struct pl_bytes entries)
{
    return entries.size >= SMALLEST_LISTED_SECTION;
}

struct pl_error *pl_directory_load(struct pl_directory *directory, const struct pl_elf *elf)
{
    struct pl_cursor cursor = pl_cursor_of(
        pl_cache_load_derived(elf, pl_elf_section(elf, ".debug_info"), KIND, &directory->stored));
    while (pl_cursor_left(&cursor)) {
        struct pl_listed_unit unit = {.offset = pl_cursor_u64(&cursor)};
        unit.listing = pl_cursor_bytes(&cursor, pl_cursor_u64(&cursor));
        PL_TRY_ALLOC(cursor.failed || pl_vector_push(&directory->units, unit));
    }
    return NULL;
}

const struct pl_bytes *pl_directory_find(const struct pl_directory *directory, uint64_t unit_offset)
{
    size_t index = pl_vector_count_up_to(&directory->units, unit_offset);
    return index && directory->units.items[index - 1].offset == unit_offset
               ? &directory->units.items[index - 1].listing
               : NULL;
}

struct pl_error *pl_directory_extend(struct pl_directory *directory, const struct pl_elf *elf,
                                     const struct pl_debug_answer *answer)
{
    size_t known = directory->units.count;
    for (size_t i = 0; i < answer->parts.count; i++) {
        const struct pl_debug_part *part = &answer->parts.items[i];
        struct pl_listed_unit unit = {part->unit_offset, pl_buffer_bytes(&part->listing)};
        PL_TRY_ALLOC(!part->is_listed || part->listing.failed ||
                     pl_vector_push(&directory->units, unit));
    }
    if (directory->units.count == known)
        return NULL;
    pl_vector_sort_by_key(&directory->units);
    PL_AUTO_BUFFER struct pl_buffer contents = {0};
    for (size_t i = 0; i < directory->units.count; i++) {
        const struct pl_listed_unit *unit = &directory->units.items[i];
        pl_buffer_put_u64(&contents, unit->offset);
        pl_buffer_put_u64(&contents, unit->listing.size);
        pl_buffer_put(&contents, unit->listing.data, unit->listing.size);
    }
    PL_TRY_ALLOC(!contents.failed);
    pl_cache_store_derived(elf, pl_elf_section(elf, ".debug_info"), KIND,
                           pl_buffer_bytes(&contents));
    return NULL;
}
