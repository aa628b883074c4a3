/* One query while it runs: its checked options, its scratch memory and the cached values that it
 * uses. All of that is given back at once when it ends. */
#ifndef PL_QUERY_REQUEST_H
#define PL_QUERY_REQUEST_H

#include "base/api.h"
#include "query/annotations/ranges.h"
#include "query/report.h"

struct pl_request {
    struct pl_report *report;
    const struct pl_model *model;
    struct pl_cancel *cancel;
    struct pl_query query;
    struct pl_selection selection;
    const struct pl_ranges *ranges; /* of the selection's spans; null if it names none */
    uint32_t source;                /* the selected data source; PL_NONE if the report has none */
    uint32_t measure;  /* enum pl_measure_id, if it is named "SOURCE:COLUMN"; else PL_NONE */
    uint32_t function; /* the query's, as an id of the model, or PL_NONE */
    bool shows_inlines;
    bool keeps_nameless_runs; /* otherwise consecutive frames of one nameless image are one node */
    struct pl_arena arena;
    PL_VECTOR(struct pl_cache_entry *) held;
};

/* Deinitialise it even if this fails. */
struct pl_error *pl_request_init(struct pl_request *request, struct pl_report *report,
                                 const struct pl_query *query, struct pl_cancel *cancel);
void pl_request_deinit(struct pl_request *request);
#define PL_AUTO_REQUEST PL_CLEANUP(pl_request_deinit)

/* Makes `pointer` an array of zeroed items in `arena`, or returns out-of-memory. */
#define PL_TRY_ARRAY(arena, pointer, count)                                                        \
    PL_TRY_ALLOC((pointer) = pl_arena_allocate((arena), (size_t)(count) + 1, sizeof *(pointer)))

/* For loops: looks at the cancellation token once in many turns. */
static inline struct pl_error *pl_request_poll(const struct pl_request *request, size_t turn)
{
    const size_t interval = 4096;
    return PL_UNLIKELY(turn % interval == 0) ? pl_cancel_check(request->cancel) : NULL;
}

static inline bool pl_request_has(const struct pl_request *request, enum pl_query_flag flag)
{
    return (request->query.flags & flag) != 0;
}

/* Whether `text` passes the query's filter. */
bool pl_request_matches(const struct pl_request *request, const char *text);
/* Fails unless the query names a function. */
struct pl_error *pl_request_need_function(const struct pl_request *request);

enum pl_derived_kind {
    PL_DERIVED_FACTS, /* the only one that does not depend on the selection */
    PL_DERIVED_PROFILE,
    PL_DERIVED_QUALITY,
    PL_DERIVED_TREE,
    PL_DERIVED_SHEET,
    PL_DERIVED_PEAKS,
    PL_DERIVED_RANGES,
    PL_DERIVED_OPERATIONS,
    PL_DERIVED_CACHE_LINES,
};

/* The cached value of this kind and `variant` for the request's selection. */
struct pl_error *pl_request_derive(struct pl_request *request, enum pl_derived_kind kind,
                                   uint64_t variant, pl_cache_builder *build, void *context,
                                   const void **value);
/* Likewise for another selection. */
struct pl_error *pl_request_derive_for(struct pl_request *request,
                                       const struct pl_selection *selection,
                                       enum pl_derived_kind kind, uint64_t variant,
                                       pl_cache_builder *build, void *context, const void **value);

#endif
