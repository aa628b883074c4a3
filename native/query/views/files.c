/* The view `files`: where each source file is now, and whether it still fits its binary. */
#include <string.h>

#include "base/file.h"
#include "query/facts.h"
#include "query/source_files.h"
#include "query/tally.h"
#include "query/views.h"

static bool by_file(const void *context, uint32_t frame, const struct pl_place *place,
                    struct pl_tally_key *key)
{
    (void)context;
    (void)frame;
    key->file = place->file;
    return place->file != PL_NONE;
}

/* For each file, when the oldest image with code from it was built; 0 if that is unknown. */
static void find_build_times(const struct pl_model *model, uint64_t *built_ns)
{
    for (size_t index = 0; index < model->locations.count; index++) {
        const struct pl_report_location *location = &model->locations.items[index];
        uint64_t time_ns = pl_function_image(model, location->function)->modified_ns;
        if (location->file != PL_NONE && time_ns &&
            (!built_ns[location->file] || time_ns < built_ns[location->file]))
            built_ns[location->file] = time_ns;
    }
}

/* A text that cannot be read counts as different. */
static struct pl_error *compare_with_kept(struct pl_request *request, uint32_t file,
                                          const char *found, bool *differs)
{
    PL_AUTO_BUFFER struct pl_buffer kept = {0};
    PL_AUTO_BUFFER struct pl_buffer current = {0};
    struct pl_error *error = pl_source_text(request, file, &kept);
    if (!error)
        error = pl_source_load(found, &current);
    if (error && pl_error_code(error) == PL_ERROR_NO_MEMORY)
        return error;
    *differs = !pl_succeeded(error) || kept.size != current.size ||
               (kept.size && memcmp(kept.data, current.data, kept.size) != 0);
    return NULL;
}

static struct pl_error *put_file(struct pl_table *table, struct pl_request *request,
                                 const struct pl_tally *tally, uint32_t row,
                                 const uint64_t *built_ns)
{
    uint32_t file = tally->rows.items[row].key.file;
    const char *found;
    PL_TRY(pl_cancel_check(request->cancel));
    PL_TRY(pl_source_locate(request, file, &found));
    bool is_kept = pl_source_is_kept(request, file);
    uint64_t kept_ns = request->model->files.items[file].modified_ns;
    uint64_t found_ns = found ? pl_path_info(found).modified_ns : 0;
    bool is_changed = false;
    if (is_kept && found && found_ns != kept_ns)
        PL_TRY(compare_with_kept(request, file, found, &is_changed));
    pl_table_put_lasting_text(table, pl_file_path(request->model, file));
    pl_table_put_cost(table, tally->rows.items[row].self, tally->whole);
    pl_table_put_integer(table, is_kept);
    pl_table_put_text(table, found);
    pl_table_put_integer(table, is_changed);
    pl_table_put_integer(table, built_ns[file] && (is_kept ? kept_ns : found_ns) > built_ns[file]);
    return NULL;
}

struct pl_error *pl_view_files(struct pl_request *request, struct pl_table **result)
{
    static const struct pl_column columns[] = {
        {"file", PL_FORMAT_TEXT},  PL_COST_COLUMNS("self"),        {"is_kept", PL_FORMAT_FLAG},
        {"found", PL_FORMAT_TEXT}, {"is_changed", PL_FORMAT_FLAG}, {"is_newer", PL_FORMAT_FLAG},
    };
    PL_AUTO_TALLY struct pl_tally tally = {0};
    uint32_t chosen = PL_NONE;
    uint32_t *order;
    uint64_t *built_ns;
    if (request->query.file)
        PL_TRY(pl_source_identify(request, request->query.file, &chosen));
    PL_TRY(pl_tally_run(request, by_file, NULL, &tally));
    if (chosen != PL_NONE)
        PL_TRY_ALLOC(pl_tally_row(&tally, (struct pl_tally_key){.file = chosen}) != PL_NONE);
    PL_TRY(pl_tally_rank(request, &tally, &order));
    PL_TRY_ARRAY(&request->arena, built_ns, request->model->files.count);
    find_build_times(request->model, built_ns);

    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &table));
    for (size_t index = 0; index < tally.rows.count; index++) {
        uint32_t file = tally.rows.items[order[index]].key.file;
        if ((!request->query.file || file == chosen) &&
            pl_request_matches(request, pl_file_path(request->model, file)))
            PL_TRY(put_file(table, request, &tally, order[index], built_ns));
    }
    return pl_table_finish(&table, result);
}
