/* Turns annotation events into a report's tracks, entries and counters. It holds only what is still
 * open, and the names. */
#ifndef PL_ANALYSIS_ANNOTATIONS_ANNOTATIONS_H
#define PL_ANALYSIS_ANNOTATIONS_ANNOTATIONS_H

#include "analysis/analysis.h"
#include "analysis/tracker.h"
#include "report/pages.h"

struct pl_open_entry;
struct pl_track_state;
struct pl_given_name;
struct pl_program_counter;
struct pl_open_job;

/* Zeroed but for the first two, it is ready. */
struct pl_annotations {
    struct pl_analysis *analysis;
    struct pl_tracker *tracker;
    struct pl_page_writer pages;
    PL_VECTOR(struct pl_track_state) tracks; /* beside the model's */
    struct pl_map tracks_by_key;
    struct pl_map last_tracks_by_tid;
    PL_VECTOR(uint64_t) thread_ends_ns; /* the latest under each tid */
    struct pl_map thread_ends_by_tid;
    PL_VECTOR(struct pl_given_name) names;
    struct pl_map names_by_key;
    PL_VECTOR(struct pl_program_counter) counters;
    struct pl_map counters_by_key;
    PL_VECTOR(struct pl_open_job) jobs;
    struct pl_map jobs_by_key;
    uint32_t image_count;
    size_t name_bytes;
    size_t open_bytes;
    uint64_t outside;  /* how many had a time outside the capture */
    uint64_t left_out; /* or went beyond a limit */
};

void pl_annotations_deinit(struct pl_annotations *annotations);

enum pl_annotation_timing {
    PL_TIMING_NONE, /* it only gives a name */
    PL_TIMING_INSIDE,
    PL_TIMING_OUTSIDE, /* it has been counted, and must not be taken */
};

/* A program can state any time, which must not stretch the report. `now_ns` is how far the other
 * events have come, or 0. */
enum pl_annotation_timing pl_annotations_judge(struct pl_annotations *annotations,
                                               const struct pl_event *event, uint64_t now_ns);
/* An event that came late keeps its time. */
struct pl_error *pl_annotations_take(struct pl_annotations *annotations,
                                     const struct pl_event *event);
/* Tells when the spans that a thread leaves open end. Its last annotations may yet come. */
struct pl_error *pl_annotations_end_thread(struct pl_annotations *annotations, uint32_t tid,
                                           uint64_t time_ns);
/* Before a commit: stores what has ended, and gives the tracks their latest names. */
struct pl_error *pl_annotations_flush(struct pl_annotations *annotations);
/* Ends all that is open at the report's end, flushes, and warns of what was left out. */
struct pl_error *pl_annotations_finish(struct pl_annotations *annotations);

#endif
