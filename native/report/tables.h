/* Stores the model's tables as blocks of columns, and loads them again. */
#ifndef PL_REPORT_TABLES_H
#define PL_REPORT_TABLES_H

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/error.h"
#include "report/model.h"

/* The numbers are stored in reports. */
enum pl_model_table {
    PL_MODEL_INFO,
    PL_MODEL_SOURCES,
    PL_MODEL_COUNTERS,
    PL_MODEL_PROCESSES,
    PL_MODEL_THREADS,
    PL_MODEL_IMAGES,
    PL_MODEL_FRAMES,
    PL_MODEL_STACKS,
    PL_MODEL_FUNCTIONS,
    PL_MODEL_LOCATIONS,
    PL_MODEL_FILES,
    PL_MODEL_WARNINGS,
    PL_MODEL_STOPS,
    PL_MODEL_CORES,
    PL_MODEL_TRACKS,
    PL_MODEL_PAGES,
    PL_MODEL_TIMINGS,
    PL_MODEL_TABLE_COUNT,
};

enum {
    PL_TABLE_BLOCK_ROWS = 4096
};

size_t pl_model_row_count(const struct pl_model *model, enum pl_model_table table);

/* Encodes up to PL_TABLE_BLOCK_ROWS rows from `first` on. */
void pl_model_encode(const struct pl_model *model, enum pl_model_table table, size_t first,
                     struct pl_buffer *head);

/* Adds or replaces the rows in a block. Fails the cursor if they make no sense. Tables and columns
 * that this build does not know are passed over. Unless it `names_functions`, their names are
 * empty. */
struct pl_error *pl_model_decode(struct pl_model *model, struct pl_cursor *head,
                                 bool names_functions);

/* Whether every id refers to something, and no chain of parents can loop. */
bool pl_model_is_consistent(const struct pl_model *model);

#endif
