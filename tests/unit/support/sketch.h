/* Writes small reports from stacks that are spelt out, and reads tables back as text.
 *
 * A stack is frames from the outermost in, with semicolons between them:
 *   parse             a symbol without debug information
 *   parse@12          at line 12 of SKETCH_FILE
 *   parse@12>next@40  in `next`, which was inlined there
 *   kernel_read       a name that starts so is in the kernel
 *   ?                 in libbare.so, which has no symbols
 *   ??                in no mapping
 *   !3                the root of a stack that was truncated for reason 3
 * Threads 0 and 1 ("main", "worker"; tids 10, 11) are in process "app" (pid 10). Thread 2
 * ("worker"; tid 20) is in "other" (pid 20). The data sources are "timer" and "misses:p".
 */
#ifndef PL_TESTS_SKETCH_H
#define PL_TESTS_SKETCH_H

#include "base/buffer.h"
#include "base/interner.h"
#include "code/frame_size.h"
#include "pathline/query.h"
#include "report/writer.h"

#define SKETCH_FILE "/build/app/src/app.c"
#define SKETCH_START_NS UINT64_C(5000000000)

struct sketch {
    struct pl_model model;
    struct pl_writer *writer;
    char *path;
    struct pl_interner functions;
    struct pl_interner frames;
    struct pl_map stacks;
    struct pl_buffer frame_sizes;
    uint64_t time_ns; /* of the next sample, since the start; each takes a millisecond */
    struct pl_report *report;
    struct pl_table *table; /* the last query's */
    struct pl_buffer text;
};

struct sketch_samples {
    const char *stack;
    uint32_t count;
    uint32_t thread;
    uint32_t cpu;
    uint32_t source;
    uint64_t weight; /* of each; 1 unless given */
    uint64_t stack_pointer;
};

/* A test whose `*state` is an empty sketch. */
#define sketch_test(test) cmocka_unit_test_setup_teardown(test, sketch_create, sketch_destroy)
int sketch_create(void **state);
int sketch_destroy(void **state);

void sketch_add_samples(struct sketch *sketch, struct sketch_samples samples);
#define sketch_add(sketch, ...)                                                                    \
    sketch_add_samples(sketch, (struct sketch_samples){.stack = __VA_ARGS__})
void sketch_frame_size(struct sketch *sketch, const char *symbol, uint32_t bytes,
                       enum pl_frame_kind kind);
/* A path in the test's scratch folder. */
const char *sketch_path(struct sketch *sketch, const char *name);

/* The first call commits the report and opens it. */
struct pl_report *sketch_report(struct sketch *sketch);
struct pl_error *sketch_try(struct sketch *sketch, struct pl_query query);
struct pl_table *sketch_run(struct sketch *sketch, struct pl_query query);
#define sketch_query(sketch, ...) sketch_run(sketch, (struct pl_query){.view = __VA_ARGS__})
#define SELECT(...) (&(struct pl_selection){.size = sizeof(struct pl_selection), __VA_ARGS__})

/* The `function_id` of a function of the source, or else of a symbol. */
uint32_t sketch_function(const struct sketch *sketch, const char *name);

/* The named columns of the last table: cells with spaces between them, and rows with " | ". */
const char *sketch_cells(struct sketch *sketch, const char *columns);
#define assert_cells(sketch, columns, expected)                                                    \
    assert_string_equal(sketch_cells(sketch, columns), expected)

int64_t cell_integer(const struct pl_table *table, uint32_t row, const char *column);
double cell_real(const struct pl_table *table, uint32_t row, const char *column);
const char *cell_text(const struct pl_table *table, uint32_t row, const char *column);

#endif
