/* Applies a selection to pages of annotations. */
#include "query/annotations/entries.h"

#include <math.h>

#include "query/scan.h"
#include "wire/annotation.h"

struct walk {
    const struct pl_request *request;
    const uint64_t *until_ns;
    bool *has_thread;
    pl_entry_visitor *visit;
    void *context;
};

/* Both times are inclusive. */
static bool is_wanted(const struct walk *walk, uint64_t first_ns, uint64_t last_ns)
{
    const struct pl_selection *selection = &walk->request->selection;
    if (walk->until_ns && first_ns > *walk->until_ns)
        return false;
    first_ns = PL_MAX(first_ns, selection->from_ns);
    last_ns = selection->to_ns ? PL_MIN(last_ns, selection->to_ns - 1) : last_ns;
    return first_ns <= last_ns && pl_ranges_touch(walk->request->ranges, first_ns, last_ns);
}

static struct pl_error *take_entry(void *context, const struct pl_entry *stored)
{
    const struct walk *walk = context;
    struct pl_entry entry = *stored;
    entry.start_ns -= walk->request->model->info.start_ns;
    entry.end_ns -= walk->request->model->info.start_ns;
    if ((walk->has_thread && !walk->has_thread[entry.thread]) ||
        !is_wanted(walk, entry.start_ns, entry.end_ns - (entry.end_ns > entry.start_ns)))
        return NULL;
    return walk->visit(walk->context, &entry);
}

struct pl_error *pl_entries_visit(const struct pl_request *request, const uint64_t *until_ns,
                                  pl_entry_visitor *visit, void *context)
{
    const struct pl_model *model = request->model;
    PL_AUTO_ARENA struct pl_arena arena = {0};
    struct walk walk = {request, until_ns, NULL, visit, context};
    PL_TRY(pl_select_threads(request, &arena, &walk.has_thread));
    for (uint32_t index = 0; index < model->pages.count; index++) {
        const struct pl_report_page *page = &model->pages.items[index];
        if (!is_wanted(&walk, page->first_ns - PL_MIN(page->first_ns, model->info.start_ns),
                       page->last_ns - PL_MIN(page->last_ns, model->info.start_ns)))
            continue;
        PL_TRY(pl_cancel_check(request->cancel));
        PL_TRY(pl_page_read(request->report->reader, index, take_entry, &walk));
    }
    return NULL;
}

static void keep_first(struct pl_kept_entries *kept, size_t count)
{
    while (kept->list.count > count)
        free((char *)kept->list.items[--kept->list.count].entry.text);
}

void pl_kept_entries_deinit(struct pl_kept_entries *kept)
{
    keep_first(kept, 0);
    pl_vector_deinit(&kept->list);
}

struct pl_error *pl_kept_entries_add(struct pl_kept_entries *kept, const struct pl_entry *entry)
{
    size_t text_size = strlen(entry->text) + 1;
    PL_TRY_ALLOC(pl_vector_reserve(&kept->list, kept->list.count + 1));
    char *copy = malloc(text_size + entry->after.size);
    PL_TRY_ALLOC(copy);
    struct pl_kept_entry *added = &kept->list.items[kept->list.count++];
    *added = (struct pl_kept_entry){*entry, 1};
    added->entry.text = memcpy(copy, entry->text, text_size);
    added->entry.after.data = memcpy(copy + text_size, entry->after.data, entry->after.size);
    return NULL;
}

static int compare_entries(const void *left_item, const void *right_item)
{
    const struct pl_entry *left = left_item;
    const struct pl_entry *right = right_item;
    int order = PL_COMPARE(left->start_ns, right->start_ns);
    if (!order)
        order = PL_COMPARE(left->track, right->track);
    if (!order)
        order = PL_COMPARE(left->depth, right->depth);
    if (!order)
        order = PL_COMPARE(left->end_ns, right->end_ns);
    if (!order)
        order = PL_COMPARE(left->number, right->number);
    return order ? order : strcmp(left->text, right->text);
}

void pl_kept_entries_sort(struct pl_kept_entries *kept, size_t limit)
{
    pl_vector_sort(&kept->list, compare_entries);
    keep_first(kept, limit);
}

const char *pl_track_kind_name(const struct pl_report_track *track)
{
    static const char *const names[PL_TRACK_KIND_COUNT] = {
        [PL_TRACK_CHANNEL] = "span", [PL_TRACK_MARKERS] = "marker",
        [PL_TRACK_IMAGES] = "image", [PL_TRACK_ACTIVITIES] = "activity",
        [PL_TRACK_JOBS] = "job",
    };
    return track->kind < PL_TRACK_KIND_COUNT ? names[track->kind] : "unknown";
}

static void put_jobs(struct pl_table *table, struct pl_bytes jobs)
{
    PL_AUTO_BUFFER struct pl_buffer text = {0};
    struct pl_cursor cursor = pl_cursor_of(jobs);
    while (pl_cursor_left(&cursor) >= sizeof(uint32_t))
        pl_buffer_print(&text, "%s%u", text.size ? " " : "", pl_cursor_u32(&cursor));
    pl_table_put_buffer(table, &text);
}

void pl_table_put_entry(struct pl_table *table, const struct pl_model *model,
                        const struct pl_entry *entry)
{
    const struct pl_report_track *track = &model->tracks.items[entry->track];
    pl_table_put_seconds(table, entry->start_ns);
    if (pl_track_has_spans(track))
        pl_table_put_seconds(table, entry->end_ns - entry->start_ns);
    else
        pl_table_put_real(table, NAN);
    pl_table_put_lasting_text(table, pl_track_kind_name(track));
    pl_table_put_text(table, entry->text);
    pl_table_put_lasting_text(table, track->group);
    pl_table_put_lasting_text(table, track->name);
    pl_table_put_thread(table, model, entry->thread);
    pl_table_put_id(table, entry->track);
    pl_table_put_id(table, entry->depth);
    if (entry->color & PL_COLOR_IS_SET)
        pl_table_put_format(table, "#%06x", entry->color % PL_COLOR_IS_SET);
    else
        pl_table_put_lasting_text(table, "");
    bool has_number = track->kind == PL_TRACK_JOBS || track->kind == PL_TRACK_IMAGES;
    pl_table_put_integer(table, has_number ? entry->number : PL_NO_VALUE);
    put_jobs(table, entry->after);
    pl_table_put_integer(table, entry->is_unfinished);
}
