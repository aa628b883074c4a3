/* The views `log` and `picture`: annotations one by one. */
#include "base/text.h"
#include "query/annotations/filter.h"
#include "query/views.h"

struct log {
    struct pl_entry_filter filter;
    struct pl_kept_entries kept;
    size_t limit;
    uint64_t until_ns;
};

static void log_deinit(struct log *log)
{
    pl_kept_entries_deinit(&log->kept);
}

static struct pl_error *take_entry(void *context, const struct pl_entry *entry)
{
    struct log *log = context;
    if (!pl_entry_filter_passes(&log->filter, entry))
        return NULL;
    PL_TRY(pl_kept_entries_add(&log->kept, entry));
    if (log->kept.list.count / 2 >= log->limit) {
        pl_kept_entries_sort(&log->kept, log->limit);
        log->until_ns = pl_vector_last(&log->kept.list)->entry.start_ns;
    }
    return NULL;
}

struct pl_error *pl_view_log(struct pl_request *request, struct pl_table **result)
{
    static const struct pl_column columns[] = {PL_ENTRY_COLUMNS};
    PL_CLEANUP(log_deinit)
    struct log log = {.limit = request->query.limit ? request->query.limit : SIZE_MAX,
                      .until_ns = UINT64_MAX};
    PL_TRY(pl_entry_filter_init(&log.filter, request));
    PL_TRY(pl_entries_visit(request, &log.until_ns, take_entry, &log));
    pl_kept_entries_sort(&log.kept, log.limit);
    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &table));
    for (size_t index = 0; index < log.kept.list.count; index++)
        pl_table_put_entry(table, request->model, &log.kept.list.items[index].entry);
    return pl_table_finish(&table, result);
}

static const char *format_of(struct pl_bytes file)
{
    static const char *const signatures[][2] = {
        {"\x89PNG", "png"}, {"\xff\xd8\xff", "jpeg"}, {"GIF8", "gif"}, {"BM", "bmp"}};
    for (size_t i = 0; i < PL_COUNT_OF(signatures); i++) {
        size_t size = strlen(signatures[i][0]);
        if (file.size >= size && memcmp(file.data, signatures[i][0], size) == 0)
            return signatures[i][1];
    }
    return "unknown";
}

struct pl_error *pl_view_picture(struct pl_request *request, struct pl_table **result)
{
    static const struct pl_column columns[] = {
        {"format", PL_FORMAT_TEXT}, {"bytes", PL_FORMAT_BYTES}, {"data", PL_FORMAT_TEXT}};
    const struct pl_reader *reader = request->report->reader;
    uint32_t number = (uint32_t)PL_MIN(request->query.node, UINT32_MAX);
    if (!pl_reader_has_attachment(reader, PL_ATTACHMENT_PICTURE, number))
        return pl_error_advise(
            pl_error_create(PL_ERROR_NOT_FOUND, "the report has no image number %u", number),
            "give as --node the `number` of an image in the log view");
    PL_AUTO_BUFFER struct pl_buffer file = {0};
    PL_TRY(pl_reader_attachment(reader, PL_ATTACHMENT_PICTURE, number, &file));
    PL_AUTO_FREE char *digits = malloc(2 * file.size + 1);
    PL_TRY_ALLOC(digits);
    pl_format_hex(file.data, file.size, digits);
    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &table));
    pl_table_put_lasting_text(table, format_of(pl_buffer_bytes(&file)));
    pl_table_put_unsigned(table, file.size);
    pl_table_put_text(table, digits);
    return pl_table_finish(&table, result);
}
