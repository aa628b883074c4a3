/* A comparison's views `lines` and `file-lines`. Every run's lines are moved to where they are in
 * the latest: through the texts that the reports keep, or else along with their functions. */
#include "base/text.h"
#include "query/compare/align.h"
#include "query/compare/ledger.h"
#include "query/facts.h"
#include "query/source_files.h"

struct line_key {
    uint32_t function; /* PL_NONE in `file-lines` */
    uint32_t file;     /* an id of `paths`, or PL_NONE */
    uint32_t line;
    uint32_t is_gone; /* the latest run's text lacks it, and `line` is its old one */
};

struct line {
    struct line_key key;
    uint32_t line_before;
};

struct moved_file {
    uint32_t path;
    struct pl_alignment alignment; /* empty if either text is not at hand */
};

struct lines {
    struct pl_runs *runs;
    struct pl_ledger ledger;
    struct pl_interner paths;
    struct pl_interner keys;
    PL_VECTOR(struct line) list;
    uint32_t only_path; /* for `file-lines` */
    bool has_failed;
};

struct run_lines {
    struct lines *lines;
    const struct pl_compared_run *run;
    struct moved_file *files;
};

static void lines_deinit(struct lines *lines)
{
    pl_ledger_deinit(&lines->ledger);
    pl_interner_deinit(&lines->paths);
    pl_interner_deinit(&lines->keys);
    pl_vector_deinit(&lines->list);
}

/* For each file, whether the report keeps the text that its code was built from. */
static struct pl_error *find_true_texts(struct pl_request *request, bool **is_true)
{
    const struct pl_model *model = request->model;
    PL_TRY_ARRAY(&request->arena, *is_true, model->files.count);
    for (uint32_t file = 0; file < model->files.count; file++)
        (*is_true)[file] = pl_source_is_kept(request, file);
    for (size_t index = 0; index < model->locations.count; index++) {
        const struct pl_report_location *location = &model->locations.items[index];
        uint64_t built_ns = pl_function_image(model, location->function)->modified_ns;
        if (location->file != PL_NONE && built_ns &&
            model->files.items[location->file].modified_ns > built_ns)
            (*is_true)[location->file] = false;
    }
    return NULL;
}

static struct pl_error *align(struct pl_request *request, uint32_t file, struct pl_request *latest,
                              uint32_t latest_file, struct pl_alignment *alignment)
{
    PL_AUTO_BUFFER struct pl_buffer old_text = {0};
    PL_AUTO_BUFFER struct pl_buffer new_text = {0};
    PL_TRY(pl_source_lines(request, file, &old_text));
    PL_TRY(pl_source_lines(latest, latest_file, &new_text));
    return pl_align_lines(pl_buffer_bytes(&old_text), pl_buffer_bytes(&new_text), &request->arena,
                          alignment);
}

/* The file of the same name whose path ends most like `path`, or PL_NONE. */
static uint32_t find_twin(const struct pl_model *model, const char *path)
{
    size_t length = strlen(path);
    size_t longest = 0;
    uint32_t twin = PL_NONE;
    for (uint32_t file = 0; file < model->files.count; file++) {
        const char *other = pl_file_path(model, file);
        size_t other_length = strlen(other);
        size_t ending = 0;
        while (ending < PL_MIN(length, other_length) &&
               path[length - 1 - ending] == other[other_length - 1 - ending])
            ending++;
        if (ending == length && ending == other_length)
            return file;
        if (ending > longest && pl_equals(pl_path_name(path), pl_path_name(other))) {
            longest = ending;
            twin = file;
        }
    }
    return twin;
}

static struct pl_error *match_files(struct run_lines *matched, struct pl_request *request,
                                    const bool *is_latest_true)
{
    struct pl_request *latest = &pl_runs_latest(matched->lines->runs)->request;
    bool *is_true;
    PL_TRY(find_true_texts(request, &is_true));
    PL_TRY_ARRAY(&request->arena, matched->files, request->model->files.count);
    for (uint32_t file = 0; file < request->model->files.count; file++) {
        PL_TRY(pl_cancel_check(request->cancel));
        const char *path = pl_file_path(request->model, file);
        uint32_t twin = request == latest ? file : find_twin(latest->model, path);
        struct moved_file *moved = &matched->files[file];
        moved->path = pl_intern(&matched->lines->paths,
                                twin == PL_NONE ? path : pl_file_path(latest->model, twin));
        PL_TRY_ALLOC(moved->path != PL_NONE);
        if (request != latest && twin != PL_NONE && is_true[file] && is_latest_true[twin])
            PL_TRY(align(request, file, latest, twin, &moved->alignment));
    }
    return NULL;
}

/* 0 for a line that is gone. */
static uint32_t move_line(const struct run_lines *matched, const struct pl_place *place)
{
    const struct pl_runs *runs = matched->lines->runs;
    const struct pl_report_function *own =
        &matched->run->request.model->functions.items[place->function];
    const struct pl_report_function *latest =
        runs->functions.items[matched->run->matches[place->function]].function;
    const struct pl_alignment *alignment = &matched->files[place->file].alignment;
    bool can_shift = own->file == place->file && own->line && latest->line;
    /* The texts may have lost track of a function that moved past others. */
    bool is_aligned =
        place->line <= alignment->count &&
        (!can_shift || own == latest ||
         (own->line <= alignment->count && alignment->lines[own->line] == latest->line));
    if (is_aligned)
        return alignment->lines[place->line];
    return can_shift && place->line >= own->line ? place->line - own->line + latest->line
                                                 : place->line;
}

static bool by_moved_line(const void *context, uint32_t frame, const struct pl_place *place,
                          struct pl_tally_key *key)
{
    (void)frame;
    const struct run_lines *matched = context;
    struct lines *lines = matched->lines;
    if (lines->has_failed) /* its keys and its list are out of step */
        return false;
    struct line_key moved = {matched->run->matches[place->function], .file = PL_NONE};
    if (place->file != PL_NONE) {
        uint32_t line = place->line ? move_line(matched, place) : 0;
        moved.file = matched->files[place->file].path;
        moved.line = line ? line : place->line;
        moved.is_gone = place->line && !line;
    }
    if (lines->runs->query.view == PL_VIEW_FILE_LINES) {
        if (moved.file != lines->only_path || !moved.line || moved.is_gone)
            return false;
        moved.function = PL_NONE;
    }
    key->subject = pl_intern_bytes(&lines->keys, &moved, sizeof moved);
    if (key->subject == PL_NONE || (key->subject == lines->list.count &&
                                    !pl_vector_push(&lines->list, (struct line){moved, 0}))) {
        lines->has_failed = true;
        return false;
    }
    if (matched->run->side == PL_BEFORE)
        lines->list.items[key->subject].line_before = place->line;
    return true;
}

static struct pl_error *tally_lines(struct lines *lines)
{
    struct pl_runs *runs = lines->runs;
    struct pl_request *latest = &pl_runs_latest(runs)->request;
    if (runs->query.view == PL_VIEW_FILE_LINES) {
        uint32_t file;
        if (!latest->query.file)
            return pl_error_create(PL_ERROR_ARGUMENT, "this view needs a file");
        PL_TRY(pl_source_identify(latest, latest->query.file, &file));
        if (file == PL_NONE)
            return NULL;
        lines->only_path = pl_intern(&lines->paths, pl_file_path(latest->model, file));
    }
    bool *is_latest_true;
    PL_TRY(find_true_texts(latest, &is_latest_true));
    for (struct pl_compared_run *run = runs->items; run < runs->items + runs->count; run++) {
        struct run_lines matched = {.lines = lines, .run = run};
        PL_TRY(match_files(&matched, &run->request, is_latest_true));
        PL_TRY(pl_ledger_tally(&lines->ledger, run, by_moved_line, &matched));
        PL_TRY_ALLOC(!lines->has_failed);
    }
    return pl_ledger_judge(&lines->ledger);
}

static void put_line(struct pl_table *table, const struct lines *lines, uint32_t entry)
{
    const struct pl_runs *runs = lines->runs;
    const struct line *line = &lines->list.items[entry];
    const struct line_key *key = &line->key;
    const char *path = key->file == PL_NONE ? "" : pl_interned(&lines->paths, key->file);
    const char *name = key->function == PL_NONE ? "" : runs->functions.items[key->function].name;
    bool is_listed =
        runs->query.function
            ? key->function == runs->query.function - 1
            : pl_difference_is_sampled(&lines->ledger.entries.items[entry].costs[PL_SELF]);
    if (key->function != PL_NONE &&
        (!is_listed || !(pl_runs_match(runs, name) || pl_runs_match(runs, path))))
        return;
    pl_table_put_text(table, path);
    pl_table_put_id(table, key->line && !key->is_gone ? key->line : PL_NONE);
    pl_table_put_id(table, line->line_before ? line->line_before : PL_NONE);
    pl_table_put_text(table, name);
    pl_table_put_function_id(table, key->function);
    pl_table_put_differences(table, &lines->ledger, entry);
}

struct pl_error *pl_compare_lines(struct pl_runs *runs, struct pl_table **result)
{
    static const struct pl_column columns[] = {
        {"file", PL_FORMAT_TEXT},          {"line", PL_FORMAT_NUMBER},
        {"line_before", PL_FORMAT_NUMBER}, {"function", PL_FORMAT_TEXT},
        {"function_id", PL_FORMAT_NUMBER},
    };
    PL_CLEANUP(lines_deinit) struct lines lines = {.runs = runs, .ledger.runs = runs};
    uint32_t *order;
    PL_TRY(pl_runs_match_functions(runs));
    PL_TRY(tally_lines(&lines));
    PL_TRY(pl_ledger_rank(&lines.ledger, &order));
    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &table));
    pl_table_add_difference_columns(table, &lines.ledger);
    for (size_t index = 0; index < lines.ledger.entries.count; index++)
        put_line(table, &lines, order[index]);
    return pl_table_finish(&table, result);
}
