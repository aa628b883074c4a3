/* Writes and reads pages of annotations. docs/annotation-format.md specifies them. */
#include "report/pages.h"

enum {
    PAGE_VERSION = 1,
    PAGE_SIZE = 128 << 10,
    FLAG_UNFINISHED = 1,
};

void pl_page_writer_deinit(struct pl_page_writer *pages)
{
    pl_buffer_deinit(&pages->contents);
    pl_buffer_deinit(&pages->entry);
}

struct pl_error *pl_page_writer_flush(struct pl_page_writer *pages)
{
    if (!pages->page.count)
        return NULL;
    PL_TRY(pl_writer_attach(pages->writer, PL_ATTACHMENT_PAGE, (uint32_t)pages->model->pages.count,
                            pl_buffer_bytes(&pages->contents)));
    PL_TRY_ALLOC(pl_vector_push(&pages->model->pages, pages->page));
    pages->page.count = 0;
    return NULL;
}

/* Interleaves the positive and the negative, so that both are short. */
static uint64_t fold_sign(uint64_t difference)
{
    return difference << 1 ^ (uint64_t)((int64_t)difference >> 63);
}

static uint64_t unfold_sign(uint64_t folded)
{
    return folded >> 1 ^ -(folded & 1);
}

struct pl_error *pl_page_writer_add(struct pl_page_writer *pages, const struct pl_entry *entry)
{
    struct pl_report_page *page = &pages->page;
    if (!page->count) {
        *page = (struct pl_report_page){.first_ns = UINT64_MAX};
        pages->contents.size = pages->previous_ns = 0;
        pl_buffer_put_u8(&pages->contents, PAGE_VERSION);
    }
    const uint64_t numbers[] = {
        fold_sign(entry->start_ns - pages->previous_ns),
        entry->end_ns - entry->start_ns,
        entry->track,
        entry->thread,
        entry->depth,
        entry->color,
        entry->number,
        entry->is_unfinished ? FLAG_UNFINISHED : 0,
        entry->after.size,
    };
    struct pl_buffer *bytes = &pages->entry;
    bytes->size = 0;
    for (size_t i = 0; i < PL_COUNT_OF(numbers); i++)
        pl_buffer_put_uleb(bytes, numbers[i]);
    pl_buffer_put(bytes, entry->after.data, entry->after.size);
    pl_buffer_put_string(bytes, entry->text);
    pl_buffer_put_uleb(&pages->contents, bytes->size);
    pl_buffer_put(&pages->contents, bytes->data, bytes->size);
    PL_TRY_ALLOC(!bytes->failed && !pages->contents.failed);

    pages->previous_ns = entry->start_ns;
    pages->model->tracks.items[entry->track].count++;
    page->count++;
    page->first_ns = PL_MIN(page->first_ns, entry->start_ns);
    page->last_ns = PL_MAX(page->last_ns, entry->end_ns);
    return pages->contents.size < PAGE_SIZE ? NULL : pl_page_writer_flush(pages);
}

static bool read_entry(const struct pl_model *model, struct pl_cursor *page, uint64_t *previous_ns,
                       struct pl_entry *entry)
{
    struct pl_cursor cursor = pl_cursor_sub(page, pl_cursor_uleb(page));
    uint64_t start_ns = *previous_ns += unfold_sign(pl_cursor_uleb(&cursor));
    uint64_t duration_ns = pl_cursor_uleb(&cursor);
    entry->start_ns = PL_MIN(PL_MAX(start_ns, model->info.start_ns), model->info.end_ns);
    entry->end_ns = entry->start_ns + PL_MIN(duration_ns, model->info.end_ns - entry->start_ns);
    entry->track = (uint32_t)pl_cursor_uleb(&cursor);
    entry->thread = (uint32_t)pl_cursor_uleb(&cursor);
    entry->depth = (uint32_t)pl_cursor_uleb(&cursor);
    entry->color = (uint32_t)pl_cursor_uleb(&cursor);
    entry->number = (uint32_t)pl_cursor_uleb(&cursor);
    entry->is_unfinished = (pl_cursor_uleb(&cursor) & FLAG_UNFINISHED) ||
                           entry->end_ns - entry->start_ns < duration_ns;
    entry->after = pl_cursor_bytes(&cursor, pl_cursor_uleb(&cursor));
    entry->text = pl_cursor_string(&cursor);
    return !cursor.failed && entry->track < model->tracks.count &&
           entry->thread < model->threads.count;
}

struct pl_error *pl_page_read(const struct pl_reader *reader, uint32_t page,
                              pl_entry_visitor *visit, void *context)
{
    PL_AUTO_BUFFER struct pl_buffer contents = {0};
    PL_TRY(pl_reader_attachment(reader, PL_ATTACHMENT_PAGE, page, &contents));
    struct pl_cursor cursor = pl_cursor_of(pl_buffer_bytes(&contents));
    uint8_t version = pl_cursor_u8(&cursor);
    if (version > PAGE_VERSION)
        return pl_error_advise(
            pl_error_create(PL_ERROR_UNSUPPORTED,
                            "%s has annotations in format %u, and this Pathline reads up to %d",
                            reader->path, version, PAGE_VERSION),
            "upgrade Pathline, or analyse the capture again with this one");
    for (uint64_t previous_ns = 0; pl_cursor_left(&cursor);) {
        struct pl_entry entry;
        if (!read_entry(&reader->model, &cursor, &previous_ns, &entry))
            return pl_error_advise(pl_error_create(PL_ERROR_FORMAT,
                                                   "%s is damaged in page %u of its annotations",
                                                   reader->path, page),
                                   "analyse the capture again");
        if (reader->model.tracks.items[entry.track].kind < PL_TRACK_KIND_COUNT)
            PL_TRY(visit(context, &entry));
    }
    return NULL;
}
