/* The Log's filter: terms that an annotation must all meet. docs/annotations.md lists them. */
#ifndef PL_QUERY_ANNOTATIONS_FILTER_H
#define PL_QUERY_ANNOTATIONS_FILTER_H

#include "query/annotations/entries.h"

struct pl_filter_term;

struct pl_entry_filter {
    const struct pl_model *model;
    struct pl_filter_term *terms;
    size_t count;
};

/* From the query's `filter`. It lasts as long as the request. */
struct pl_error *pl_entry_filter_init(struct pl_entry_filter *filter, struct pl_request *request);
bool pl_entry_filter_passes(const struct pl_entry_filter *filter, const struct pl_entry *entry);

#endif
