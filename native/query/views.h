/* The views. docs/views.md defines their columns. */
#ifndef PL_QUERY_VIEWS_H
#define PL_QUERY_VIEWS_H

#include "query/request.h"

typedef struct pl_error *pl_view_function(struct pl_request *request, struct pl_table **result);

pl_view_function pl_view_info;
pl_view_function pl_view_summary;
pl_view_function pl_view_warnings;
pl_view_function pl_view_findings;
pl_view_function pl_view_images;
pl_view_function pl_view_truncations;
pl_view_function pl_view_stops;
pl_view_function pl_view_threads;
pl_view_function pl_view_cores;
pl_view_function pl_view_functions;
pl_view_function pl_view_callers;
pl_view_function pl_view_callees;
pl_view_function pl_view_call_paths;
pl_view_function pl_view_flame_graph;
pl_view_function pl_view_call_graph;
pl_view_function pl_view_call_graph_boxes;
pl_view_function pl_view_timings;
pl_view_function pl_view_lines;
pl_view_function pl_view_file_lines;
pl_view_function pl_view_source;
pl_view_function pl_view_files;
pl_view_function pl_view_instructions;
pl_view_function pl_view_stack;
pl_view_function pl_view_thread_stacks;
pl_view_function pl_view_deepest_paths;
pl_view_function pl_view_memory;
pl_view_function pl_view_memory_accesses;
pl_view_function pl_view_counters;
pl_view_function pl_view_timeline;
pl_view_function pl_view_readings;
pl_view_function pl_view_series;
pl_view_function pl_view_expression;
pl_view_function pl_view_snippets;
pl_view_function pl_view_correlation;
pl_view_function pl_view_thread_states;
pl_view_function pl_view_thread_times;
pl_view_function pl_view_waits;
pl_view_function pl_view_log;
pl_view_function pl_view_spans;
pl_view_function pl_view_ranges;
pl_view_function pl_view_tracks;
pl_view_function pl_view_track_items;
pl_view_function pl_view_picture;

#endif
