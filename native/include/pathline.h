/* The Pathline API: record a capture, analyse it into a report, and query the report.
 *
 * This is the one header to include. Throughout it:
 * - A function that can fail returns a struct pl_error, null on success, which the caller
 *   destroys. Out-parameters come last and change only on success.
 * - Options start with their own size, so that they can grow: zero them, then set `size` to
 *   sizeof. Zero is every field's default. Nothing they point to is kept after the call.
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
