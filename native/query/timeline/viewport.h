/* A range of time cut into bins, and the bins of a series in it. */
#ifndef PL_QUERY_TIMELINE_VIEWPORT_H
#define PL_QUERY_TIMELINE_VIEWPORT_H

#include "query/timeline/feed.h"

struct pl_viewport {
    struct pl_request *request;
    struct pl_catalogue catalogue;
    struct pl_span span;
    uint32_t bin_count;   /* 0 if the span is empty */
    bool *has_thread;     /* null for all */
    bool *has_core;       /* for each core slot; null for all */
    uint32_t core_count;  /* of those that are selected */
    bool takes_any_sheet; /* it wants none that is finer than that of the whole recording */
};

/* Takes the range and the bins from the request. It lasts as long as that. */
struct pl_error *pl_viewport_init(struct pl_viewport *viewport, struct pl_request *request);
struct pl_span pl_viewport_bin(const struct pl_viewport *viewport, uint32_t bin);
/* Adds a row for each bin to `row_count`, and fails if a table would be too large to be of use. */
struct pl_error *pl_viewport_count_rows(const struct pl_viewport *viewport, size_t *row_count);

static inline double pl_seconds(uint64_t time_ns)
{
    return (double)time_ns / PL_NS_PER_SECOND;
}

/* A sheet that covers the viewport finely enough. With `is_total` it is of all threads. */
struct pl_error *pl_viewport_sheet(const struct pl_viewport *viewport,
                                   const struct pl_series *series, enum pl_split split,
                                   bool is_total, const struct pl_sheet **sheet);

/* Fails, with a remedy, if the recording has no context switches. */
struct pl_error *pl_viewport_need_switches(const struct pl_viewport *viewport);
/* The times at which a switch may have been lost. */
struct pl_error *pl_viewport_schedule_gaps(const struct pl_viewport *viewport,
                                           struct pl_gaps *gaps);

/* As pl_lane_measure, but only where the selection's annotated spans are. */
struct pl_portion pl_viewport_measure(const struct pl_viewport *viewport,
                                      const struct pl_lane *lane, struct pl_gaps gaps,
                                      struct pl_span span);

/* In the series' unit; NaN where there is nothing to tell. */
struct pl_bin {
    double value; /* the sum of an amount, or the mean of a level */
    double mean;  /* this and the extremes are per second for an amount */
    double minimum;
    double maximum;
    double known;     /* the share of the bin that lies in no gap */
    uint64_t blur_ns; /* how far its edges may be off */
};

/* Fills a bin for each of the viewport's. `core` is PL_NONE for the selected cores together. */
struct pl_error *pl_viewport_read(const struct pl_viewport *viewport,
                                  const struct pl_series *series, uint32_t core, bool is_total,
                                  struct pl_bin *bins);

#endif
