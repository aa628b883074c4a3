/* Reads the annotations that a selection touches, and puts them into tables. */
#ifndef PL_QUERY_ANNOTATIONS_ENTRIES_H
#define PL_QUERY_ANNOTATIONS_ENTRIES_H

#include "query/facts.h"
#include "report/pages.h"

/* Visits those of the selected threads that touch the selected time, in no particular order. Their
 * times count from the start of the capture. Cores are no condition. Unless it is null, `*until_ns`
 * is the latest start that is of interest, and the visitor may lower it. */
struct pl_error *pl_entries_visit(const struct pl_request *request, const uint64_t *until_ns,
                                  pl_entry_visitor *visit, void *context);

/* An entry that outlasts its visit. */
struct pl_kept_entry {
    struct pl_entry entry;
    uint32_t count; /* of the entries that it stands for */
};

struct pl_kept_entries {
    PL_VECTOR(struct pl_kept_entry) list;
};

void pl_kept_entries_deinit(struct pl_kept_entries *kept);
struct pl_error *pl_kept_entries_add(struct pl_kept_entries *kept, const struct pl_entry *entry);
/* Puts them in order of time, each before those that it encloses, and keeps the first `limit`. */
void pl_kept_entries_sort(struct pl_kept_entries *kept, size_t limit);

const char *pl_track_kind_name(const struct pl_report_track *track);

/* clang-format off */
#define PL_ENTRY_COLUMNS                                                                           \
    {"time", PL_FORMAT_SECONDS}, {"duration", PL_FORMAT_SECONDS}, {"kind", PL_FORMAT_TEXT},        \
    {"text", PL_FORMAT_TEXT}, {"group", PL_FORMAT_TEXT}, {"channel", PL_FORMAT_TEXT},              \
    PL_THREAD_COLUMNS, {"track", PL_FORMAT_NUMBER}, {"depth", PL_FORMAT_NUMBER},                   \
    {"color", PL_FORMAT_TEXT}, {"number", PL_FORMAT_NUMBER}, {"after", PL_FORMAT_TEXT},            \
    {"is_unfinished", PL_FORMAT_FLAG}
/* clang-format on */

void pl_table_put_entry(struct pl_table *table, const struct pl_model *model,
                        const struct pl_entry *entry);

static inline void pl_table_put_seconds(struct pl_table *table, uint64_t time_ns)
{
    pl_table_put_real(table, (double)time_ns / PL_NS_PER_SECOND);
}

#endif
