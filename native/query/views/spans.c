/* The views `spans` and `ranges`: what a selection of spans can choose from, and what it chose. */
#include <math.h>

#include "base/interner.h"
#include "query/annotations/filter.h"
#include "query/annotations/pattern.h"
#include "query/views.h"

enum {
    MOST_FAMILIES = 1 << 16
};

/* The spans whose names differ at most in numbers. */
struct family {
    const char *pattern;
    const char *only_text; /* null once there are several */
    uint64_t count;
    uint64_t total_ns;
    uint64_t whole_count; /* these three leave out the unfinished */
    uint64_t whole_ns;
    uint64_t shortest_ns;
    uint64_t longest_ns;
    uint64_t longest_start_ns;
};

struct census {
    struct pl_request *request;
    struct pl_entry_filter filter;
    struct pl_interner patterns;
    struct pl_buffer pattern;
    PL_VECTOR(struct family) families;
};

static void census_deinit(struct census *census)
{
    pl_interner_deinit(&census->patterns);
    pl_buffer_deinit(&census->pattern);
    pl_vector_deinit(&census->families);
}

static const char *make_pattern(struct census *census, const char *text, bool any_number)
{
    census->pattern.size = 0;
    pl_pattern_put(&census->pattern, text, any_number);
    return pl_buffer_text(&census->pattern);
}

static struct pl_error *find_family(struct census *census, const char *text, struct family **family)
{
    const char *pattern = make_pattern(census, text, true);
    if (census->families.count >= MOST_FAMILIES &&
        pl_interner_find(&census->patterns, pattern) == PL_NONE)
        pattern = "*";
    uint32_t id = pl_intern(&census->patterns, pattern);
    PL_TRY_ALLOC(id != PL_NONE && !census->pattern.failed);
    if (id == census->families.count) {
        struct family added = {pl_interned(&census->patterns, id),
                               pl_arena_string(&census->request->arena, text),
                               .shortest_ns = UINT64_MAX};
        PL_TRY_ALLOC(added.only_text && pl_vector_push(&census->families, added));
    }
    *family = &census->families.items[id];
    return NULL;
}

static struct pl_error *take_entry(void *context, const struct pl_entry *entry)
{
    struct census *census = context;
    if (!pl_track_has_spans(&census->request->model->tracks.items[entry->track]) ||
        !pl_entry_filter_passes(&census->filter, entry))
        return NULL;
    struct family *family;
    PL_TRY(find_family(census, entry->text, &family));
    if (family->only_text && strcmp(family->only_text, entry->text) != 0)
        family->only_text = NULL;
    uint64_t duration_ns = entry->end_ns - entry->start_ns;
    if (!family->count++ || duration_ns > family->longest_ns) {
        family->longest_ns = duration_ns;
        family->longest_start_ns = entry->start_ns;
    }
    family->total_ns += duration_ns;
    if (entry->is_unfinished)
        return NULL;
    family->whole_count++;
    family->whole_ns += duration_ns;
    family->shortest_ns = PL_MIN(family->shortest_ns, duration_ns);
    return NULL;
}

static int compare_families(const void *left_item, const void *right_item)
{
    const struct family *left = left_item;
    const struct family *right = right_item;
    int order = PL_COMPARE(right->total_ns, left->total_ns);
    return order ? order : strcmp(left->pattern, right->pattern);
}

struct pl_error *pl_view_spans(struct pl_request *request, struct pl_table **result)
{
    static const struct pl_column columns[] = {
        {"span", PL_FORMAT_TEXT},
        {"count", PL_FORMAT_COUNT},
        {"total", PL_FORMAT_SECONDS},
        {"mean", PL_FORMAT_SECONDS},
        {"minimum", PL_FORMAT_SECONDS},
        {"maximum", PL_FORMAT_SECONDS},
        {"maximum_time", PL_FORMAT_SECONDS},
    };
    PL_CLEANUP(census_deinit) struct census census = {.request = request};
    PL_TRY(pl_entry_filter_init(&census.filter, request));
    PL_TRY(pl_entries_visit(request, NULL, take_entry, &census));
    pl_vector_sort(&census.families, compare_families);
    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &table));
    for (size_t index = 0; index < census.families.count; index++) {
        const struct family *family = &census.families.items[index];
        pl_table_put_text(table, family->only_text ? make_pattern(&census, family->only_text, false)
                                                   : family->pattern);
        pl_table_put_unsigned(table, family->count);
        pl_table_put_seconds(table, family->total_ns);
        double seconds_per_ns = family->whole_count ? 1.0 / PL_NS_PER_SECOND : NAN;
        pl_table_put_real(table, seconds_per_ns * (double)family->whole_ns /
                                     (double)PL_MAX(family->whole_count, 1));
        pl_table_put_real(table, seconds_per_ns * (double)family->shortest_ns);
        pl_table_put_seconds(table, family->longest_ns);
        pl_table_put_seconds(table, family->longest_start_ns);
    }
    PL_TRY_ALLOC(!census.pattern.failed);
    return pl_table_finish(&table, result);
}

struct pl_error *pl_view_ranges(struct pl_request *request, struct pl_table **result)
{
    static const struct pl_column columns[] = {{"time", PL_FORMAT_SECONDS},
                                               {"duration", PL_FORMAT_SECONDS}};
    struct pl_range whole = pl_selected_range(request);
    const struct pl_ranges *ranges =
        request->ranges ? request->ranges : &(struct pl_ranges){&whole, 1};
    uint32_t bins = request->query.bins;
    uint64_t least_gap_ns = bins ? (whole.to_ns - whole.from_ns) / bins : 0;
    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &table));
    for (size_t next = pl_ranges_first_after(ranges, whole.from_ns);
         next < ranges->count && ranges->items[next].from_ns < whole.to_ns;) {
        struct pl_range joined = ranges->items[next++];
        while (next < ranges->count && ranges->items[next].from_ns - joined.to_ns < least_gap_ns)
            joined.to_ns = ranges->items[next++].to_ns;
        joined.from_ns = PL_MAX(joined.from_ns, whole.from_ns);
        pl_table_put_seconds(table, joined.from_ns);
        pl_table_put_seconds(table, PL_MIN(joined.to_ns, whole.to_ns) - joined.from_ns);
    }
    return pl_table_finish(&table, result);
}
