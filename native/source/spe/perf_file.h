/* The SPE data in a perf.data file. */
#ifndef PL_SOURCE_SPE_PERF_FILE_H
#define PL_SOURCE_SPE_PERF_FILE_H

#include "source/perf_header.h"
#include "source/spe/trace.h"

/* Takes the next record from a cursor, which then stands after any data that follows it. */
typedef bool pl_perf_file_walker(struct pl_cursor *records, struct pl_perf_record *record);

/* The body of a TIME_CONV record. */
struct pl_timer_formula pl_spe_parse_time_conversion(struct pl_cursor body);

/* For an AUXTRACE_INFO record, whose body is `info`. If it announces SPE, makes the trace and adds
 * all the data among `records`, the rest of the mapped file: perf writes a core's data only when
 * half its buffer has filled, long after the mappings and switches of that time. */
struct pl_error *pl_spe_read_perf_file(struct pl_perf_header *header, struct pl_cursor info,
                                       struct pl_cursor records, pl_perf_file_walker *walk,
                                       struct pl_spe_trace **trace);

/* Gives back the pages from `first` up to the cursor. Stepping over a piece maps much of it, long
 * before it is decoded. */
void pl_spe_release_pages(const struct pl_cursor *records, const uint8_t *first);

#endif
