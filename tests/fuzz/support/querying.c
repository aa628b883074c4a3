#include "support/querying.h"

#include <fcntl.h>

#include "base/file.h"

enum {
    FIRST_EXPORT = 64,
    FIRST_PICTURE = 128,    /* plus a view */
    FIRST_COMPARISON = 192, /* plus a view */
    DISASSEMBLES = 0xd5,    /* as the limit; it is rare, because that starts a process */
    MOST_ROWS_READ = 2000,
    TIME_STEP_NS = 50000,
};

void use_table(struct pl_table *table)
{
    uint32_t columns = pl_table_column_count(table);
    uint32_t rows = pl_table_row_count(table);
    if (columns)
        accepted(pl_table_sort(table, rows % columns, true));
    for (uint32_t column = 0; column < columns; column++) {
        if (pl_table_column_type(table, column) != PL_COLUMN_TEXT)
            continue;
        for (uint32_t row = 0; row < PL_MIN(rows, (uint32_t)MOST_ROWS_READ); row++)
            digest_text(pl_table_text(table, row, column));
    }
    pl_table_destroy(table);
}

static const char *next_text(struct pl_cursor *choices)
{
    const char *text = pl_cursor_string(choices);
    return *text ? text : NULL;
}

static struct pl_selection next_selection(struct pl_cursor *choices, uint32_t ids[3])
{
    struct pl_selection selection = {sizeof selection, .pids = &ids[0], &ids[1], &ids[2]};
    selection.pid_count = (ids[0] = pl_cursor_u8(choices)) != 0;
    selection.tid_count = (ids[1] = pl_cursor_u8(choices)) != 0;
    selection.cpu_count = (ids[2] = pl_cursor_u8(choices) - 1U) != PL_NONE;
    selection.from_ns = pl_cursor_u8(choices) * (uint64_t)TIME_STEP_NS;
    selection.to_ns = pl_cursor_u8(choices) * (uint64_t)TIME_STEP_NS;
    selection.span_count = pl_cursor_u8(choices);
    selection.source = next_text(choices);
    selection.span = next_text(choices);
    return selection;
}

static struct pl_error *export_to_nowhere(struct pl_report *report, const struct pl_query *query,
                                          enum pl_export_format format)
{
    PL_AUTO_CLOSE int fd = open("/dev/null", O_WRONLY | O_CLOEXEC);
    REQUIRE(fd >= 0);
    return pl_export(report, query, format, fd, NULL);
}

static struct pl_error *compare_with_whole(struct pl_report *report, const struct pl_query *query)
{
    const struct pl_run whole = {sizeof whole, .report = report};
    const struct pl_run runs[] = {whole, {sizeof whole, .report = report, query->selection}, whole};
    struct pl_comparison comparison = {sizeof comparison,
                                       query->depth % 2,
                                       runs,
                                       runs + 1,
                                       1,
                                       .after_count = 1 + query->limit % 2};
    struct pl_table *table;
    PL_TRY(pl_compare(&comparison, query, NULL, &table));
    use_table(table);
    return NULL;
}

struct pl_error *query_as_chosen(struct pl_report *report, struct pl_bytes choices)
{
    struct pl_cursor cursor = pl_cursor_of(choices);
    uint8_t choice = pl_cursor_u8(&cursor);
    struct pl_query query = {sizeof query, .view = choice % FIRST_EXPORT};
    query.flags = pl_cursor_u8(&cursor);
    query.function = pl_cursor_u8(&cursor);
    query.node = pl_cursor_u8(&cursor);
    query.depth = pl_cursor_u8(&cursor);
    query.limit = pl_cursor_u8(&cursor);
    query.bins = pl_cursor_u8(&cursor);
    query.program = query.limit == DISASSEMBLES ? PATHLINE_PATH : scratch_path("no-such-program");
    uint32_t ids[3];
    struct pl_selection selection = next_selection(&cursor, ids);
    query.selection = &selection;
    query.file = next_text(&cursor);
    query.filter = next_text(&cursor);
    const char *series[2];
    query.series = series;
    while (query.series_count < PL_COUNT_OF(series) &&
           (series[query.series_count] = next_text(&cursor)))
        query.series_count++;

    if (choice >= FIRST_COMPARISON)
        return compare_with_whole(report, &query);
    if (choice >= FIRST_PICTURE)
        return export_to_nowhere(report, &query, PL_EXPORT_SVG);
    if (choice >= FIRST_EXPORT)
        return export_to_nowhere(report, &query, (enum pl_export_format)(choice % PL_EXPORT_SVG));
    struct pl_table *table;
    PL_TRY(pl_query_run(report, &query, NULL, &table));
    use_table(table);
    return NULL;
}
