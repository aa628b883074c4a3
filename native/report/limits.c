/* Queries run inside other programs, so a small file must not be able to make them huge. */
#include "report/limits.h"

enum {
    MOST_STREAMS = 16384,
    FREE_ROWS = 1 << 21,
    MOST_ROWS_PER_BYTE = 16, /* a real row takes a byte or more, for its time */
    FREE_CALLS = 1 << 20,
    MOST_CALLS_PER_NODE = 64,
    FREE_ATTACHMENT_SIZE = 32 << 20, /* a blank image shrinks to almost nothing */
    MOST_EXPANSION = 200,
};

static struct pl_error *refuse(const struct pl_reader *reader, int most, const char *things)
{
    return pl_error_advise(
        pl_error_create(PL_ERROR_LIMIT, "%s has more than %d %s", reader->path, most, things),
        "no real recording gives that; check where the file came from");
}

/* Adds how many nodes the call tree has once inlined functions are nodes of their own. Adds nothing
 * where no inlining is deep enough to matter, which spares nearly every report the walk. */
static struct pl_error *count_deep_calls(const struct pl_model *model, uint64_t *calls)
{
    PL_AUTO_FREE uint32_t *depths = calloc(model->locations.count + 1, sizeof *depths);
    PL_TRY_ALLOC(depths);
    uint32_t deepest = 0;
    for (size_t i = 0; i < model->locations.count; i++) {
        uint32_t caller = model->locations.items[i].caller;
        depths[i] = 1 + (caller == PL_NONE ? 0 : depths[caller]);
        deepest = PL_MAX(deepest, depths[i]);
    }
    for (size_t i = 0; deepest > MOST_CALLS_PER_NODE && i < model->stacks.count; i++) {
        uint32_t location = model->frames.items[model->stacks.items[i].frame].location;
        *calls += location == PL_NONE ? 1 : depths[location];
    }
    return NULL;
}

struct pl_error *pl_reader_check_limits(const struct pl_reader *reader, uint64_t file_size)
{
    const struct pl_model *model = &reader->model;
    if (model->sources.count + model->counters.count > MOST_STREAMS)
        return refuse(reader, MOST_STREAMS, "data sources and counters");

    uint64_t rows = 0;
    for (size_t i = 0; i < reader->segments.count; i++)
        rows += reader->segments.items[i].rows;
    if (rows > FREE_ROWS + MOST_ROWS_PER_BYTE * file_size)
        return refuse(reader, MOST_ROWS_PER_BYTE, "events for each of its bytes");

    for (size_t i = 0; i < reader->attachments.count; i++) {
        const struct pl_attachment *attachment = &reader->attachments.items[i];
        if (attachment->size > FREE_ATTACHMENT_SIZE + MOST_EXPANSION * attachment->stored_size)
            return refuse(reader, MOST_EXPANSION, "bytes packed into each byte of one part");
    }

    uint64_t calls = 0;
    PL_TRY(count_deep_calls(model, &calls));
    if (calls > FREE_CALLS + MOST_CALLS_PER_NODE * (uint64_t)model->stacks.count)
        return refuse(reader, MOST_CALLS_PER_NODE, "inlined calls in its average frame");
    return NULL;
}
