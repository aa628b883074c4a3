/* The views `file-lines` and `source`: the costs of one file's lines. */
#include <string.h>

#include "base/cursor.h"
#include "query/facts.h"
#include "query/source_files.h"
#include "query/tally.h"
#include "query/views.h"

struct sampled_line {
    uint64_t line;
    uint32_t row; /* of the tally */
    bool is_in_function;
    const struct pl_tally_row *costliest_function;
};

struct listing {
    struct pl_request *request;
    uint32_t file;
    struct pl_tally lines;
    struct pl_tally lines_by_function;
    struct sampled_line *sampled; /* in order of line */
    struct pl_table *table;
};

static void listing_deinit(struct listing *listing)
{
    pl_tally_deinit(&listing->lines);
    pl_tally_deinit(&listing->lines_by_function);
    pl_table_destroy(listing->table);
}

static bool by_line_of_file(const void *context, uint32_t frame, const struct pl_place *place,
                            struct pl_tally_key *key)
{
    const struct listing *listing = context;
    (void)frame;
    key->line = place->line;
    return place->file == listing->file && place->file != PL_NONE && place->line;
}

static bool by_function_and_line(const void *context, uint32_t frame, const struct pl_place *place,
                                 struct pl_tally_key *key)
{
    key->subject = place->function;
    return by_line_of_file(context, frame, place, key);
}

static struct pl_error *sum_lines(struct listing *listing)
{
    struct pl_request *request = listing->request;
    uint32_t *order;
    PL_TRY(pl_tally_run(request, by_line_of_file, listing, &listing->lines));
    PL_TRY(pl_tally_run_besides(request, by_line_of_file, listing, &listing->lines));
    PL_TRY(pl_tally_rank(request, &listing->lines, &order));
    PL_TRY(pl_tally_run(request, by_function_and_line, listing, &listing->lines_by_function));
    PL_TRY(
        pl_tally_run_besides(request, by_function_and_line, listing, &listing->lines_by_function));
    size_t count = listing->lines.rows.count;
    PL_TRY_ARRAY(&request->arena, listing->sampled, count);
    for (uint32_t row = 0; row < count; row++)
        listing->sampled[row] =
            (struct sampled_line){.line = listing->lines.rows.items[row].key.line, .row = row};
    qsort(listing->sampled, count, sizeof *listing->sampled, pl_compare_leading_u64);

    for (size_t index = 0; index < listing->lines_by_function.rows.count; index++) {
        const struct pl_tally_row *part = &listing->lines_by_function.rows.items[index];
        size_t up_to =
            pl_count_up_to(listing->sampled, count, sizeof *listing->sampled, part->key.line);
        struct sampled_line *line = &listing->sampled[up_to - 1];
        line->is_in_function |= part->key.subject == request->function;
        if (!line->costliest_function || pl_tally_order(part, line->costliest_function) < 0)
            line->costliest_function = part;
    }
    return NULL;
}

static struct pl_error *start_table(struct listing *listing, bool has_text)
{
    static const struct pl_column columns[] = {
        {"file", PL_FORMAT_TEXT},
        {"line", PL_FORMAT_NUMBER},
        PL_HEAT_COLUMNS,
        {"function", PL_FORMAT_TEXT},
        {"function_id", PL_FORMAT_NUMBER},
        {"is_in_function", PL_FORMAT_FLAG},
    };
    PL_TRY(sum_lines(listing));
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &listing->table));
    pl_table_add_beside_columns(listing->table, listing->request, &listing->lines);
    if (has_text)
        pl_table_add_column(listing->table, "text", PL_FORMAT_TEXT);
    return NULL;
}

static void put_line(struct listing *listing, const struct sampled_line *line)
{
    const struct pl_model *model = listing->request->model;
    uint32_t function = line->costliest_function ? line->costliest_function->key.subject : PL_NONE;
    pl_table_put_line(listing->table, model, listing->file, (uint32_t)line->line);
    pl_table_put_heat(listing->table, &listing->lines, line->row);
    pl_table_put_lasting_text(listing->table, pl_function_name(model, function));
    pl_table_put_function_id(listing->table, function);
    pl_table_put_integer(listing->table, line->is_in_function);
    pl_table_put_besides(listing->table, &listing->lines, line->row);
}

static bool by_line_of_function(const void *request, uint32_t frame, const struct pl_place *place,
                                struct pl_tally_key *key)
{
    return place->function == ((const struct pl_request *)request)->function &&
           place->file != PL_NONE && place->line && pl_tally_by_line(NULL, frame, place, key);
}

static struct pl_error *find_file_of_function(struct pl_request *request, uint32_t *file)
{
    const struct pl_facts *facts;
    PL_AUTO_TALLY struct pl_tally tally = {0};
    uint32_t *order;
    PL_TRY(pl_facts_get(request, &facts));
    PL_TRY(pl_tally_run(request, by_line_of_function, request, &tally));
    PL_TRY(pl_tally_rank(request, &tally, &order));
    *file = tally.rows.count ? tally.rows.items[order[0]].key.file
                             : facts->functions[request->function].file;
    return NULL;
}

static struct pl_error *choose_file(struct pl_request *request, uint32_t *file)
{
    if (request->query.file)
        return pl_source_identify(request, request->query.file, file);
    if (request->function == PL_NONE)
        return pl_error_create(PL_ERROR_ARGUMENT, "this view needs a file or a function");
    return find_file_of_function(request, file);
}

struct pl_error *pl_view_file_lines(struct pl_request *request, struct pl_table **result)
{
    PL_CLEANUP(listing_deinit) struct listing listing = {.request = request};
    PL_TRY(choose_file(request, &listing.file));
    PL_TRY(start_table(&listing, false));
    for (size_t index = 0; index < listing.lines.rows.count; index++)
        put_line(&listing, &listing.sampled[index]);
    return pl_table_finish(&listing.table, result);
}

static struct pl_error *explain_missing_file(const struct pl_request *request)
{
    if (request->query.file)
        return pl_error_advise(pl_error_create(PL_ERROR_NOT_FOUND,
                                               "the report has no single source file like %s",
                                               request->query.file),
                               "the files view lists those that it has");
    const struct pl_report_image *image = pl_function_image(request->model, request->function);
    return pl_error_advise(pl_error_create(PL_ERROR_NOT_FOUND, "%s has no source lines",
                                           pl_function_name(request->model, request->function)),
                           "%s",
                           *image->remedy ? image->remedy : "build it with -g and record again");
}

struct pl_error *pl_view_source(struct pl_request *request, struct pl_table **result)
{
    PL_CLEANUP(listing_deinit) struct listing listing = {.request = request};
    PL_AUTO_BUFFER struct pl_buffer text = {0};
    PL_TRY(choose_file(request, &listing.file));
    if (listing.file == PL_NONE)
        return explain_missing_file(request);
    PL_TRY(pl_source_lines(request, listing.file, &text));
    PL_TRY(start_table(&listing, true));

    struct pl_cursor cursor = pl_cursor_of(pl_buffer_bytes(&text));
    const struct sampled_line *next = listing.sampled;
    const struct sampled_line *end = next + listing.lines.rows.count;
    for (uint64_t number = 1; pl_cursor_left(&cursor); number++) {
        PL_TRY(pl_request_poll(request, number));
        struct pl_bytes line = pl_cursor_line(&cursor);
        if (next < end && next->line == number)
            put_line(&listing, next++);
        else
            put_line(&listing, &(struct sampled_line){.line = number, .row = PL_NONE});
        pl_table_put_format(listing.table, "%.*s", (int)line.size, (const char *)line.data);
    }
    /* A file that has shrunk must not hide samples. */
    for (; next < end; next++) {
        put_line(&listing, next);
        pl_table_put_lasting_text(listing.table, "");
    }
    return pl_table_finish(&listing.table, result);
}
