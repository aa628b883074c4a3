/* The INPUT of a command: a report, or a recording to analyse first. */
#ifndef PL_CLI_INPUT_H
#define PL_CLI_INPUT_H

#include "cli/arguments.h"
#include "pathline.h"

extern const struct pl_option pl_analysis_option_list[];

/* Analyses the one operand into `output`. "-" is standard input. `flags` are added to those that
 * the options give. */
struct pl_error *pl_input_analyze(const struct pl_arguments *arguments, const char *output,
                                  uint32_t flags);

/* Opens the one operand. A recording is analysed, with `flags`, into a file that is already
 * deleted, so nothing is left behind. */
struct pl_error *pl_input_open(const struct pl_arguments *arguments, uint32_t flags,
                               struct pl_report **report);

/* Does what --timings asks for. */
struct pl_error *pl_input_tell_timings(const struct pl_arguments *arguments,
                                       struct pl_report *report);

#endif
