/* The Pathline API: record a capture, analyse it into a report, and query the report.
 *
 * This is the one header to include. Throughout it:
 * - A function that can fail returns a struct pl_error, null on success, which the caller
 *   destroys. Out-parameters come last and change only on success.
 * - Each struct that the caller fills starts with its own size, so that it can grow: zero it, then
 *   set `size` to sizeof, also in each element of an array. Zero is every field's default. Nothing
 *   that it points to is kept after the call.
 * - A field, flag or value that the library does not know fails with PL_ERROR_UNSUPPORTED or
 *   PL_ERROR_ARGUMENT. Later libraries may return further error codes, kinds of event, columns and
 *   column formats, so allow for unknown ones.
 * - No result depends on the caller's locale.
 * - Text is null-terminated. Names from a profiled program are raw bytes, usually UTF-8.
 * - Times are nanoseconds.
 */
#ifndef PATHLINE_H
#define PATHLINE_H

#include "pathline/analysis.h"
#include "pathline/capture.h"
#include "pathline/common.h"
#include "pathline/compare.h"
#include "pathline/configuration.h"
#include "pathline/query.h"
#include "pathline/streamline.h"
#include "pathline/task.h"

#endif
