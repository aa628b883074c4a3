/* The options of `pathline record` that read and write Streamline's settings files. */
#ifndef PL_CLI_STREAMLINE_FILES_H
#define PL_CLI_STREAMLINE_FILES_H

#include "cli/arguments.h"
#include "pathline.h"

extern const struct pl_option pl_streamline_option_list[];

/* Calls `run` with what --session and --configuration say, under what the command line says. */
struct pl_error *pl_run_with_streamline_files(const struct pl_arguments *arguments,
                                              struct pl_error *(*run)(const struct pl_arguments *));

bool pl_streamline_export_is_asked(const struct pl_arguments *arguments);
struct pl_error *pl_streamline_export(const struct pl_arguments *arguments,
                                      const struct pl_capture_options *options);

/* The first capture-N that the current folder lacks, with the target's ending; allocated. */
struct pl_error *pl_default_capture_name(const struct pl_capture_options *options, char **name);

#endif
