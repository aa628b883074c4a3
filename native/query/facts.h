/* What is known of each function whatever the selection, and the columns that describe it. */
#ifndef PL_QUERY_FACTS_H
#define PL_QUERY_FACTS_H

#include "code/frame_size.h"
#include "query/request.h"
#include "query/table.h"

/* A symbol borrows the declaration of the function that it was compiled from. A function of the
 * source has the code of all its symbols, and the largest of their frames. */
struct pl_function_facts {
    uint32_t file;
    uint32_t line;
    uint64_t code_bytes; /* 0 when unknown */
    struct pl_frame_size frame;
    bool is_inlined; /* somewhere */
    bool has_symbol;
};

struct pl_facts {
    const struct pl_model *model;
    struct pl_function_facts *functions;
};

struct pl_error *pl_facts_get(struct pl_request *request, const struct pl_facts **facts);

static inline struct pl_report_core pl_core_of(const struct pl_model *model, uint64_t cpu)
{
    return cpu < model->cores.count ? model->cores.items[cpu]
                                    : (struct pl_report_core){"", PL_NONE};
}

static inline const char *pl_file_path(const struct pl_model *model, uint32_t file)
{
    return file == PL_NONE ? "" : model->files.items[file].path;
}

static inline const char *pl_function_name(const struct pl_model *model, uint32_t function)
{
    return function == PL_NONE ? "" : model->functions.items[function].name;
}

static inline const struct pl_report_image *pl_function_image(const struct pl_model *model,
                                                              uint32_t function)
{
    return &model->images.items[model->functions.items[function].image];
}

static inline bool pl_image_is_kernel(const struct pl_report_image *image)
{
    return image->kind == PL_IMAGE_KERNEL || image->kind == PL_IMAGE_MODULE;
}

/* For sorting: by name, then by id. */
int pl_function_order(const struct pl_model *model, uint32_t left, uint32_t right);

/* A `function_id` cell. */
void pl_table_put_function_id(struct pl_table *table, uint32_t function);
/* A file and a line. Line 0 has no value. */
void pl_table_put_line(struct pl_table *table, const struct pl_model *model, uint32_t file,
                       uint32_t line);

/* clang-format off */
#define PL_FUNCTION_COLUMNS                                                                        \
    {"function", PL_FORMAT_TEXT}, {"function_id", PL_FORMAT_NUMBER}, {"image", PL_FORMAT_TEXT},    \
    {"file", PL_FORMAT_TEXT}, {"line", PL_FORMAT_NUMBER}

#define PL_FRAME_COLUMNS {"frame_bytes", PL_FORMAT_BYTES}, {"frame_kind", PL_FORMAT_TEXT}

#define PL_THREAD_COLUMNS                                                                          \
    {"process", PL_FORMAT_TEXT}, {"pid", PL_FORMAT_NUMBER}, {"thread", PL_FORMAT_TEXT},            \
    {"tid", PL_FORMAT_NUMBER}
/* clang-format on */

void pl_table_put_function(struct pl_table *table, const struct pl_facts *facts, uint32_t function);
/* The function columns of a row that is no function. */
void pl_table_put_heading(struct pl_table *table, const char *name);
void pl_table_put_frame(struct pl_table *table, const struct pl_function_facts *function);
void pl_table_put_code_bytes(struct pl_table *table, const struct pl_function_facts *function);
void pl_table_put_thread(struct pl_table *table, const struct pl_model *model, uint32_t id);

#endif
