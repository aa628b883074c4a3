/* make-large-report FILE: writes a synthetic report whose figures are known.
 *
 * main calls `dispatch`, which calls each of 100,000 leaves, and 900 groups, each of which calls
 * 1,000 leaves. That makes over a million nodes. The timer has one sample at the end of each path,
 * so every leaf has ten. The second data source has all its samples in a function whose name is
 * awkward to show. */
#include <stdio.h>

#include "report/writer.h"

enum {
    LEAVES = 100000,
    GROUPS = 900,
    LEAVES_PER_GROUP = 1000,
    MISSES = 500,
    PERIOD_NS = 1000,
    FUNCTION_BYTES = 16,
};

static const char awkward_name[] = "=SUM(A1)&<b>\"x\",\n\xff\xc3\xa9";

/* Each function has one frame, with the same id. */
static struct pl_error *add_function(struct pl_model *model, const char *name)
{
    uint32_t id = (uint32_t)model->functions.count;
    uint64_t address = (uint64_t)id * FUNCTION_BYTES;
    struct pl_report_function function = {
        name, 0, PL_FUNCTION_SYMBOL, PL_NONE, 0, address, FUNCTION_BYTES,
    };
    struct pl_report_frame frame = {.address = address, .symbol = id, .location = PL_NONE};
    PL_TRY_ALLOC(name && pl_vector_push(&model->functions, function) &&
                 pl_vector_push(&model->frames, frame));
    return NULL;
}

/* Adds a node for a new function. */
static struct pl_error *add_caller(struct pl_model *model, uint32_t parent, const char *name,
                                   uint32_t *node)
{
    struct pl_report_stack stack = {parent, (uint32_t)model->frames.count};
    *node = (uint32_t)model->stacks.count;
    PL_TRY_ALLOC(pl_vector_push(&model->stacks, stack));
    return add_function(model, name);
}

static struct pl_error *add_sample(struct pl_model *model, struct pl_writer *writer,
                                   uint32_t source, uint32_t node)
{
    uint64_t row[PL_STREAM_COLUMN_COUNT] = {
        [PL_STREAM_TIME] = model->sources.items[source].samples++ * PERIOD_NS,
        [PL_STREAM_VALUE] = PERIOD_NS,
        [PL_STREAM_STACK] = node,
    };
    return pl_writer_add_row(writer, PL_STREAM_SAMPLES, source, row);
}

static struct pl_error *call_leaves(struct pl_model *model, struct pl_writer *writer,
                                    uint32_t caller, uint32_t first, uint32_t count)
{
    for (uint32_t leaf = first; leaf < first + count; leaf++) {
        struct pl_report_stack stack = {caller, leaf % LEAVES};
        PL_TRY(add_sample(model, writer, 0, (uint32_t)model->stacks.count));
        PL_TRY_ALLOC(pl_vector_push(&model->stacks, stack));
    }
    return NULL;
}

static struct pl_error *describe(struct pl_model *model)
{
    struct pl_report_source timer = {.name = "timer", .unit = "ns"};
    struct pl_report_source misses = {.name = "cache-misses", .unit = "events"};
    struct pl_report_process process = {"synthetic", 1};
    struct pl_report_thread thread = {"synthetic", 0, 1};
    struct pl_report_image image = {
        "synthetic",
        "/synthetic",
        "",
        "",
        "",
        "",
        "",
        .status = PL_IMAGE_FOUND,
        .features = PL_IMAGE_HAS_SYMBOLS,
    };
    model->info.cpu_count = 1;
    model->info.end_ns = PL_NS_PER_SECOND;
    PL_TRY_ALLOC(pl_vector_push(&model->sources, timer) &&
                 pl_vector_push(&model->sources, misses) &&
                 pl_vector_push(&model->processes, process) &&
                 pl_vector_push(&model->threads, thread) && pl_vector_push(&model->images, image));
    return NULL;
}

static struct pl_error *fill(struct pl_model *model, struct pl_writer *writer)
{
    PL_TRY(describe(model));
    for (uint32_t leaf = 0; leaf < LEAVES; leaf++)
        PL_TRY(add_function(model, pl_arena_format(&model->arena, "leaf_%05u", leaf)));
    uint32_t root;
    uint32_t caller;
    PL_TRY(add_caller(model, PL_NONE, "main", &root));
    PL_TRY(add_caller(model, root, "dispatch", &caller));
    PL_TRY(call_leaves(model, writer, caller, 0, LEAVES));
    for (uint32_t group = 0; group < GROUPS; group++) {
        PL_TRY(
            add_caller(model, root, pl_arena_format(&model->arena, "group_%03u", group), &caller));
        PL_TRY(call_leaves(model, writer, caller, group * LEAVES_PER_GROUP, LEAVES_PER_GROUP));
    }
    PL_TRY(add_caller(model, root, awkward_name, &caller));
    for (uint32_t miss = 0; miss < MISSES; miss++)
        PL_TRY(add_sample(model, writer, 1, caller));
    return pl_writer_commit(writer, model, PL_STAGE_COMPLETE);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    struct pl_model model;
    pl_model_init(&model);
    struct pl_writer *writer = NULL;
    struct pl_error *error = pl_writer_create(argv[1], &writer);
    if (!error)
        error = fill(&model, writer);
    if (error)
        fprintf(stderr, "%s\n", pl_error_message(error));
    pl_writer_destroy(writer);
    pl_model_deinit(&model);
    return pl_succeeded(error) ? 0 : 1;
}
