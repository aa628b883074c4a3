/* One analysis: a recording goes in, and a report comes out. The stages share this state. */
#ifndef PL_ANALYSIS_ANALYSIS_H
#define PL_ANALYSIS_ANALYSIS_H

#include "analysis/live.h"
#include "analysis/progress.h"
#include "pathline/analysis.h"
#include "report/writer.h"
#include "source/source.h"
#include "task/worker.h"
#include "unwind/frames.h"

struct pl_image_frame {
    uint64_t address;
    uint32_t frame;
};

struct pl_image_frames {
    PL_VECTOR(struct pl_image_frame) list; /* by address, once all have been listed */
    struct pl_map functions_by_address;
    uint32_t unresolved; /* the function for what has no symbol, plus one */
};

struct pl_analysis {
    struct pl_analysis_options options;
    struct pl_worker *worker; /* may be null */
    struct pl_live *live;     /* null unless it follows a capture */
    const char *draft;        /* what the writer's file is called now */
    struct pl_pool *pool;
    struct pl_source *source;
    struct pl_writer *writer;
    struct pl_model model;
    struct pl_images images;
    struct pl_frames frames;
    PL_VECTOR(struct pl_image_frames) frames_by_image;
    uint32_t listed_frames;
    PL_VECTOR(uint64_t) self_samples; /* by frame */
    uint64_t sample_count;
    struct pl_interner files; /* a path's id is its file's in the model */
    struct pl_progress progress;
};

/* Writes the report to `draft`, which is renamed to the output at the end if the two differ. */
struct pl_error *pl_analysis_run(const struct pl_analysis_options *options, const char *draft,
                                 struct pl_worker *worker);
pl_worker_function pl_analysis_serve;

/* The stages, in order. */

/* Reads every event, and stores the samples with their stacks. */
struct pl_error *pl_analysis_read_events(struct pl_analysis *analysis);
/* Adds the new frames to `frames_by_image`. */
struct pl_error *pl_analysis_list_frames(struct pl_analysis *analysis);
/* Lists the new frames, and gives each its symbol. */
struct pl_error *pl_analysis_name_frames(struct pl_analysis *analysis);
/* Names the frames, commits that, and gives each its line and the functions that were inlined. */
struct pl_error *pl_analysis_locate_frames(struct pl_analysis *analysis);
struct pl_error *pl_analysis_keep_sources(struct pl_analysis *analysis);
/* Brings the model's images up to date with what has been learnt of them. */
struct pl_error *pl_analysis_describe_images(struct pl_analysis *analysis);
struct pl_error *pl_analysis_warn_of_images(struct pl_analysis *analysis);

/* For the stages. */

/* Demangles the names of the model's functions from `first` on. */
struct pl_error *pl_analysis_demangle(struct pl_analysis *analysis, size_t first);
/* Adds the data sources and counters that the source has announced since the last call. */
struct pl_error *pl_analysis_describe_streams(struct pl_analysis *analysis);
struct pl_error *pl_analysis_describe_recording(struct pl_analysis *analysis);
struct pl_error *pl_analysis_warn_of_recording(struct pl_analysis *analysis);
/* Makes what the model holds readable, and tells the caller if it can open that. */
struct pl_error *pl_analysis_commit(struct pl_analysis *analysis, enum pl_report_stage stage);

struct pl_error *pl_analysis_warn(struct pl_analysis *analysis, const char *kind,
                                  const char *remedy, const char *format, ...) PL_PRINTF(4, 5);
/* The model's id for a source file. */
struct pl_error *pl_analysis_file(struct pl_analysis *analysis, const char *path, uint32_t *file);

#endif
