/* The views `tracks` and `track-items`: annotations as a timeline draws them. */
#include "query/annotations/entries.h"
#include "query/views.h"

enum {
    DEFAULT_BINS = 100,
    /* What is drawn wider than a line needs more room of its own. */
    BINS_PER_MARKER = 4,
    BINS_PER_IMAGE = 24,
    MOST_APART = 100000, /* beyond this, long entries are merged like short ones */
    MOST_JOB_LANES = 8,
    DEEPEST_TRACK = 16,
};

/* Parents come from the program, and may form a ring. */
static uint32_t depth_of(const struct pl_model *model, uint32_t track)
{
    uint32_t depth = 0;
    while (depth < DEEPEST_TRACK && (track = model->tracks.items[track].parent) != PL_NONE)
        depth++;
    return depth < DEEPEST_TRACK ? depth : 0;
}

struct listed_track {
    const struct pl_report_track *track;
    uint32_t depth;
    uint32_t path[DEEPEST_TRACK]; /* from the outermost, to itself */
};

static int compare_tracks(const void *left_item, const void *right_item)
{
    const struct listed_track *left = left_item;
    const struct listed_track *right = right_item;
    int order = PL_COMPARE(left->track->process, right->track->process);
    if (!order)
        order = PL_COMPARE(left->track->kind, right->track->kind);
    if (!order)
        order = strcmp(left->track->group, right->track->group);
    if (!order)
        order = PL_COMPARE(left->track->thread, right->track->thread);
    for (uint32_t level = 0; !order && level <= PL_MIN(left->depth, right->depth); level++)
        order = PL_COMPARE(left->path[level], right->path[level]);
    return order ? order : PL_COMPARE(left->depth, right->depth);
}

struct pl_error *pl_view_tracks(struct pl_request *request, struct pl_table **result)
{
    static const struct pl_column columns[] = {
        {"track", PL_FORMAT_NUMBER}, {"kind", PL_FORMAT_TEXT},    {"group", PL_FORMAT_TEXT},
        {"channel", PL_FORMAT_TEXT}, {"depth", PL_FORMAT_NUMBER}, {"count", PL_FORMAT_COUNT},
        PL_THREAD_COLUMNS,
    };
    const struct pl_model *model = request->model;
    struct listed_track *listed;
    PL_TRY_ARRAY(&request->arena, listed, model->tracks.count);
    for (uint32_t index = 0; index < model->tracks.count; index++) {
        listed[index].track = &model->tracks.items[index];
        listed[index].depth = depth_of(model, index);
        for (uint32_t level = listed[index].depth + 1, track = index; level--;
             track = model->tracks.items[track].parent)
            listed[index].path[level] = track;
    }
    qsort(listed, model->tracks.count, sizeof *listed, compare_tracks);
    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &table));
    for (const struct listed_track *row = listed; row < listed + model->tracks.count; row++) {
        const struct pl_report_track *track = row->track;
        pl_table_put_id(table, row->path[row->depth]);
        pl_table_put_lasting_text(table, pl_track_kind_name(track));
        pl_table_put_lasting_text(table, track->group);
        pl_table_put_lasting_text(table, track->name);
        pl_table_put_id(table, row->depth);
        pl_table_put_unsigned(table, track->count);
        if (track->thread != PL_NONE) {
            pl_table_put_thread(table, model, track->thread);
            continue;
        }
        pl_table_put_lasting_text(table, model->processes.items[track->process].name);
        pl_table_put_id(table, model->processes.items[track->process].pid);
        pl_table_put_lasting_text(table, "");
        pl_table_put_id(table, PL_NONE);
    }
    return pl_table_finish(&table, result);
}

struct crowd {
    const struct pl_model *model;
    uint64_t bin_ns;
    struct pl_kept_entries kept;
    struct pl_map kept_by_cell;
};

static void crowd_deinit(struct crowd *crowd)
{
    pl_kept_entries_deinit(&crowd->kept);
    pl_map_deinit(&crowd->kept_by_cell);
}

/* Cells count from the start of the capture, so that scrolling does not regroup the entries. */
static struct pl_error *take_entry(void *context, const struct pl_entry *entry)
{
    struct crowd *crowd = context;
    uint32_t kind = crowd->model->tracks.items[entry->track].kind;
    uint64_t cell_ns = crowd->bin_ns;
    if (kind == PL_TRACK_MARKERS || kind == PL_TRACK_IMAGES)
        cell_ns *= kind == PL_TRACK_MARKERS ? BINS_PER_MARKER : BINS_PER_IMAGE;
    if (entry->end_ns - entry->start_ns >= cell_ns && crowd->kept.list.count < MOST_APART)
        return pl_kept_entries_add(&crowd->kept, entry);
    uint64_t key = pl_hash_u64(pl_pair(entry->track, entry->depth)) + entry->start_ns / cell_ns;
    const struct pl_map_slot *slot =
        pl_map_insert(&crowd->kept_by_cell, key, (uint32_t)crowd->kept.list.count);
    PL_TRY_ALLOC(slot);
    if (slot->value == crowd->kept.list.count)
        return pl_kept_entries_add(&crowd->kept, entry);
    struct pl_kept_entry *merged = &crowd->kept.list.items[slot->value];
    merged->count++;
    merged->entry.start_ns = PL_MIN(merged->entry.start_ns, entry->start_ns);
    merged->entry.end_ns = PL_MAX(merged->entry.end_ns, entry->end_ns);
    return NULL;
}

/* Gives a job the first lane that is free, or else the last. */
static uint32_t take_lane(uint64_t busy_until_ns[MOST_JOB_LANES], const struct pl_entry *job)
{
    uint32_t lane = 0;
    while (lane < MOST_JOB_LANES - 1 && busy_until_ns[lane] > job->start_ns)
        lane++;
    busy_until_ns[lane] = PL_MAX(busy_until_ns[lane], job->end_ns);
    return lane;
}

struct pl_error *pl_view_track_items(struct pl_request *request, struct pl_table **result)
{
    static const struct pl_column columns[] = {PL_ENTRY_COLUMNS, {"count", PL_FORMAT_COUNT}};
    const struct pl_model *model = request->model;
    struct pl_range range = pl_selected_range(request);
    uint32_t bins = request->query.bins ? request->query.bins : DEFAULT_BINS;
    PL_CLEANUP(crowd_deinit)
    struct crowd crowd = {model, .bin_ns = PL_MAX((range.to_ns - range.from_ns) / bins, 1)};
    PL_TRY(pl_entries_visit(request, NULL, take_entry, &crowd));
    pl_kept_entries_sort(&crowd.kept, SIZE_MAX);
    uint64_t(*lanes)[MOST_JOB_LANES];
    PL_TRY_ARRAY(&request->arena, lanes, model->tracks.count);
    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &table));
    for (size_t index = 0; index < crowd.kept.list.count; index++) {
        struct pl_entry *entry = &crowd.kept.list.items[index].entry;
        if (model->tracks.items[entry->track].kind == PL_TRACK_JOBS)
            entry->depth = take_lane(lanes[entry->track], entry);
        pl_table_put_entry(table, model, entry);
        pl_table_put_unsigned(table, crowd.kept.list.items[index].count);
    }
    return pl_table_finish(&table, result);
}
