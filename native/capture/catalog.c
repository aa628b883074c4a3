/* Lists the captures and reports in a folder. */
#include <math.h>

#include "base/file.h"
#include "base/text.h"
#include "gator/apc.h"
#include "pathline/capture.h"
#include "query/table.h"
#include "report/reader.h"
#include "wire/store.h"

enum {
    FOLDER_DEPTH = 2,
    LONGEST_GUESS_DAYS = 7,
    EARLIEST_PLAUSIBLE_DAY = 30 * 365,
};

static const uint64_t NS_PER_DAY = PL_NS_PER_SECOND * 24 * 60 * 60;

struct item {
    const char *path;
    const char *state;
    bool is_report;
    uint64_t identity; /* the target's date at the start, which a report shares with its capture */
    uint64_t started_wall_ns;
    uint64_t duration_ns;
    bool is_length_guessed; /* until a report tells it */
    uint64_t bytes;
    uint64_t modified_ns;
    struct item *capture; /* of a report, if it is in the folder */
};

struct catalog {
    struct pl_arena arena;
    PL_VECTOR(struct item) items;
};

static void catalog_deinit(struct catalog *catalog)
{
    pl_arena_deinit(&catalog->arena);
    pl_vector_deinit(&catalog->items);
}

static struct pl_error *add_size(void *bytes, const char *path, const struct pl_file_info *info)
{
    (void)path;
    *(uint64_t *)bytes += info->kind == PL_FILE_REGULAR ? info->size : 0;
    return NULL;
}

/* Without an end chunk, the length is how long the stream was written to, if the clocks agree. An
 * .apc has usually been copied, so its times say nothing. */
static void read_capture(struct item *item, bool is_apc)
{
    static const char *const states[] = {"damaged", "recording", "incomplete", "complete"};
    struct pl_capture_summary summary =
        (is_apc ? pl_apc_summarize : pl_capture_summarize)(item->path);
    pl_error_destroy(pl_folder_walk(item->path, FOLDER_DEPTH, add_size, &item->bytes));
    item->state = states[summary.state];
    item->identity = item->started_wall_ns = summary.started.wall_ns;
    item->duration_ns = summary.end.elapsed_ns;
    uint64_t written_for_ns = summary.written_wall_ns - summary.started.wall_ns;
    item->is_length_guessed = is_apc || !item->duration_ns;
    if (!is_apc && !item->duration_ns && written_for_ns < LONGEST_GUESS_DAYS * NS_PER_DAY)
        item->duration_ns = written_for_ns;
    /* A board without a battery starts in 1970. */
    if (item->started_wall_ns < EARLIEST_PLAUSIBLE_DAY * NS_PER_DAY)
        item->started_wall_ns = summary.written_wall_ns - item->duration_ns;
}

static void read_report(struct item *item)
{
    struct pl_reader *reader = NULL;
    item->is_report = true;
    if (!pl_succeeded(pl_reader_open(item->path, PL_READ_INFO, &reader)))
        return;
    const struct pl_report_info *info = &reader->model.info;
    item->state = reader->stage == PL_STAGE_COMPLETE ? "complete" : "incomplete";
    item->identity = item->started_wall_ns = info->started_wall_ns;
    item->duration_ns = info->end_ns - PL_MIN(info->end_ns, info->start_ns);
    pl_reader_close(reader);
}

static struct pl_error *visit(void *context, const char *path, const struct pl_file_info *info)
{
    struct catalog *catalog = context;
    bool is_folder = info->kind == PL_FILE_FOLDER;
    bool is_apc =
        pl_ends_with(path, is_folder ? ".apc" : ".apc.zip") || (is_folder && pl_is_apc(path));
    bool is_capture = is_apc || (is_folder && (pl_ends_with(path, ".plc") || pl_is_capture(path)));
    if (!is_capture && (info->kind != PL_FILE_REGULAR || !pl_ends_with(path, ".plr")))
        return NULL;
    struct item item = {pl_arena_string(&catalog->arena, path), .state = "damaged",
                        .modified_ns = info->modified_ns};
    PL_TRY_ALLOC(item.path);
    item.bytes = is_folder ? 0 : info->size;
    if (is_capture)
        read_capture(&item, is_apc);
    else
        read_report(&item);
    if (!item.started_wall_ns)
        item.started_wall_ns = info->modified_ns;
    PL_TRY_ALLOC(pl_vector_push(&catalog->items, item));
    return NULL;
}

static int compare_newest_first(const void *left, const void *right)
{
    const struct item *first = left;
    const struct item *second = right;
    int order = PL_COMPARE(second->started_wall_ns, first->started_wall_ns);
    if (!order)
        order = PL_COMPARE(second->modified_ns, first->modified_ns);
    return order ? order : strcmp(first->path, second->path);
}

static void put_item(struct pl_table *table, const struct item *item)
{

    pl_table_put_lasting_text(table, item->is_report ? "report" : "capture");
    pl_table_put_text(table, pl_path_name(item->path));
    pl_table_put_text(table, item->path);
    pl_table_put_text(table, item->capture ? item->capture->path : "");
    pl_table_put_lasting_text(table, item->state);
    pl_table_put_real(table, (double)item->started_wall_ns / PL_NS_PER_SECOND);
    pl_table_put_real(table,
                      item->duration_ns ? (double)item->duration_ns / PL_NS_PER_SECOND : NAN);
    pl_table_put_unsigned(table, item->bytes);
}

/* How much of a capture's name, without its ending, the report's name starts with: all or nothing.
 */
static size_t shared_length(const struct item *report, const struct item *capture)
{
    const char *name = pl_path_name(capture->path);
    const char *ending = strrchr(name, '.');
    size_t length = pl_ends_with(name, ".apc.zip") ? strlen(name) - strlen(".apc.zip")
                    : ending                       ? (size_t)(ending - name)
                                                   : strlen(name);
    return strncmp(pl_path_name(report->path), name, length) == 0 ? length : 0;
}

/* Copies of a capture have one identity, so among them the names decide. */
static struct item *find_capture(const struct catalog *catalog, const struct item *report)
{
    struct item *best = NULL;
    for (size_t i = 0; report->identity && i < catalog->items.count; i++) {
        struct item *item = &catalog->items.items[i];
        if (!item->is_report && item->identity == report->identity &&
            (!best || shared_length(report, item) > shared_length(report, best)))
            best = item;
    }
    return best;
}

struct pl_error *pl_catalog_list(const char *folder, struct pl_table **table)
{
    static const struct pl_column columns[] = {
        {"kind", PL_FORMAT_TEXT},        {"name", PL_FORMAT_TEXT},   {"path", PL_FORMAT_TEXT},
        {"capture", PL_FORMAT_TEXT},     {"state", PL_FORMAT_TEXT},  {"started", PL_FORMAT_REAL},
        {"duration", PL_FORMAT_SECONDS}, {"bytes", PL_FORMAT_BYTES},
    };
    PL_CLEANUP(catalog_deinit) struct catalog catalog = {0};
    PL_TRY(pl_folder_walk(folder, 0, visit, &catalog));
    pl_vector_sort(&catalog.items, compare_newest_first);
    PL_AUTO_TABLE struct pl_table *built = NULL;
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &built));
    struct item *items = catalog.items.items;
    for (size_t i = 0; i < catalog.items.count; i++) {
        items[i].capture = items[i].is_report ? find_capture(&catalog, &items[i]) : NULL;
        if (items[i].capture && items[i].capture->is_length_guessed &&
            pl_equals(items[i].state, "complete"))
            items[i].capture->duration_ns = items[i].duration_ns;
    }
    for (size_t i = 0; i < catalog.items.count; i++) {
        if (items[i].is_report)
            continue;
        put_item(built, &items[i]);
        for (size_t j = 0; j < catalog.items.count; j++) {
            if (items[j].capture == &items[i])
                put_item(built, &items[j]);
        }
    }
    for (size_t i = 0; i < catalog.items.count; i++) {
        if (items[i].is_report && !items[i].capture)
            put_item(built, &items[i]);
    }
    return pl_table_finish(&built, table);
}
