/* For each entry the cache has its key, the size of its value, and the value. New ones go last. */
#include "image/memo.h"

#include "base/cursor.h"
#include "image/cache.h"

enum {
    /* A larger one would take longer to check and rewrite than it saves, so it starts afresh. */
    LARGEST_MEMO = 64 << 20
};

static struct pl_error *load(struct pl_memo *memo, const struct pl_elf *elf, const char *section,
                             const char *kind)
{
    *memo = (struct pl_memo){elf, pl_elf_section(elf, section), .kind = kind};
    struct pl_cursor cursor =
        pl_cursor_of(pl_cache_load_derived(elf, memo->section, kind, &memo->mapping));
    while (pl_cursor_left(&cursor) && memo->mapping.size <= LARGEST_MEMO) {
        struct pl_memo_entry entry = {.key = pl_cursor_u64(&cursor)};
        entry.value = pl_cursor_bytes(&cursor, pl_cursor_u32(&cursor));
        if (cursor.failed)
            break;
        PL_TRY_ALLOC(pl_vector_push(&memo->entries, entry));
        memo->stored = (struct pl_bytes){cursor.start, pl_cursor_offset(&cursor)};
    }
    pl_vector_sort_by_key(&memo->entries);
    memo->known = memo->entries.count;
    return NULL;
}

struct pl_error *pl_memo_init(struct pl_memo *memo, const struct pl_elf *elf, const char *kind)
{
    return load(memo, elf, ".debug_info", kind);
}

struct pl_error *pl_memo_init_for_code(struct pl_memo *memo, const struct pl_elf *elf,
                                       const char *kind)
{
    return load(memo, elf, ".text", kind);
}

void pl_memo_deinit(struct pl_memo *memo)
{
    pl_file_unmap(&memo->mapping);
    pl_vector_deinit(&memo->entries);
    *memo = (struct pl_memo){0};
}

const struct pl_bytes *pl_memo_find(const struct pl_memo *memo, uint64_t key)
{
    const struct pl_memo_entry *entries = memo->entries.items;
    size_t index = pl_count_up_to(entries, memo->known, sizeof *entries, key);
    return index && entries[index - 1].key == key ? &entries[index - 1].value : NULL;
}

const char *pl_memo_find_text(const struct pl_memo *memo, uint64_t key)
{
    const struct pl_bytes *value = pl_memo_find(memo, key);
    return value && value->size && !value->data[value->size - 1] ? (const char *)value->data : NULL;
}

struct pl_memo_entry pl_memo_text(uint64_t key, const char *text)
{
    return (struct pl_memo_entry){key, {(const uint8_t *)text, strlen(text) + 1}};
}

struct pl_error *pl_memo_add(struct pl_memo *memo, struct pl_memo_entry entry)
{
    PL_TRY_ALLOC(!memo->elf || entry.value.size > LARGEST_MEMO ||
                 pl_vector_push(&memo->entries, entry));
    return NULL;
}

struct pl_error *pl_memo_store(struct pl_memo *memo)
{
    size_t count = memo->entries.count - memo->known;
    if (!count)
        return NULL;
    struct pl_memo_entry *added = &memo->entries.items[memo->known];
    pl_sort_by_key(added, count, sizeof *added);
    PL_AUTO_BUFFER struct pl_buffer contents = {0};
    for (size_t i = 0; i < count; i++) {
        const struct pl_memo_entry *entry = &added[i];
        if (i && entry[-1].key == entry->key)
            continue;
        pl_buffer_put_u64(&contents, entry->key);
        pl_buffer_put_u32(&contents, (uint32_t)entry->value.size);
        pl_buffer_put(&contents, entry->value.data, entry->value.size);
    }
    PL_TRY_ALLOC(!contents.failed);
    pl_cache_store_derived(memo->elf, memo->section, memo->kind, memo->stored,
                           pl_buffer_bytes(&contents));
    return NULL;
}
