/* The batch of samples that is being filled, and the one that is being encoded. */
#include "analysis/sample_queue.h"

enum {
    BATCH_SAMPLES = 2048,
    BATCH_FRAMES = 64 << 10,
};

static void batch_deinit(struct pl_sample_batch *batch)
{
    pl_vector_deinit(&batch->samples);
    pl_vector_deinit(&batch->rows);
    pl_vector_deinit(&batch->frames);
}

void pl_sample_queue_deinit(struct pl_sample_queue *queue)
{
    if (queue->stacks)
        pl_error_destroy(pl_pool_wait(queue->stacks->pool, &queue->stacks->job));
    batch_deinit(&queue->filling);
    batch_deinit(&queue->full);
    pl_blocks_deinit(&queue->encoded);
}

static struct pl_error *encode_batch(void *context, size_t unused)
{
    (void)unused;
    struct pl_sample_queue *queue = context;
    const struct pl_sample_batch batch = queue->full;
    struct pl_stacks *stacks = queue->stacks;
    uint64_t *self_samples = queue->analysis->self_samples.items;
    const uint32_t *frames = batch.frames.items;
    for (size_t i = 0; i < batch.samples.count; frames += batch.samples.items[i++].depth) {
        const struct pl_queued_sample *sample = &batch.samples.items[i];
        self_samples[*frames]++;
        PL_TRY(pl_stacks_announce(stacks, sample->thread, frames, sample->depth));
    }
    PL_TRY(pl_stacks_add_announced(stacks));
    for (size_t first = 0, i = 0; first < batch.samples.count; first = i) {
        uint32_t source = batch.samples.items[first].source;
        for (; i < batch.samples.count && batch.samples.items[i].source == source; i++)
            batch.rows.items[i].values[PL_STREAM_STACK] = stacks->leaves.items[i];
        PL_TRY(pl_blocks_add_rows(&queue->encoded, PL_STREAM_SAMPLES, source,
                                  batch.rows.items + first, i - first));
    }
    return NULL;
}

/* Afterwards no job runs, and there is a count for every frame. */
static struct pl_error *take_back(struct pl_sample_queue *queue)
{
    struct pl_analysis *analysis = queue->analysis;
    PL_TRY(pl_pool_wait(queue->stacks->pool, &queue->stacks->job));
    PL_TRY_ALLOC(pl_vector_resize(&analysis->self_samples, analysis->frames.list.count));
    return NULL;
}

/* Swapping the two would have every sample wait for cache lines that the other core holds. */
static bool move_batch(struct pl_sample_batch *from, struct pl_sample_batch *to)
{
    size_t count = from->samples.count;
    if (!pl_vector_reserve(&to->samples, count) || !pl_vector_reserve(&to->rows, count) ||
        !pl_vector_reserve(&to->frames, from->frames.count))
        return false;
    if (count) {
        memcpy(to->samples.items, from->samples.items, count * sizeof *to->samples.items);
        memcpy(to->rows.items, from->rows.items, count * sizeof *to->rows.items);
        memcpy(to->frames.items, from->frames.items, from->frames.count * sizeof *to->frames.items);
    }
    to->samples.count = to->rows.count = count;
    to->frames.count = from->frames.count;
    from->samples.count = from->rows.count = from->frames.count = 0;
    return true;
}

static struct pl_error *turn_over(struct pl_sample_queue *queue)
{
    PL_TRY(take_back(queue));
    PL_TRY(pl_writer_append(queue->analysis->writer, &queue->encoded));
    PL_TRY_ALLOC(move_batch(&queue->filling, &queue->full));
    pl_pool_add(queue->stacks->pool, &queue->stacks->job, encode_batch, queue,
                queue->full.samples.count > 0);
    return NULL;
}

static struct pl_error *take(struct pl_sample_queue *queue, struct pl_unwound *unwound)
{
    struct pl_analysis *analysis = queue->analysis;
    analysis->sample_count++;
    if (!unwound->truncation)
        return NULL;
    uint32_t *root = &queue->truncated_roots[unwound->truncation];
    if (!*root) {
        struct pl_code_point point = {.address = unwound->truncation};
        PL_TRY(pl_images_special(&analysis->images, PL_IMAGE_TRUNCATED, &point.image));
        PL_TRY(pl_frames_add(&analysis->frames, point, root));
        ++*root;
    }
    unwound->frames[unwound->count++] = *root - 1;
    return NULL;
}

struct pl_error *pl_sample_queue_add(struct pl_sample_queue *queue, uint32_t source,
                                     struct pl_unwound *unwound,
                                     const uint64_t row[PL_STREAM_COLUMN_COUNT])
{
    struct pl_sample_batch *batch = &queue->filling;
    PL_TRY(take(queue, unwound));
    PL_TRY_ALLOC(pl_vector_reserve(&batch->samples, batch->samples.count + 1) &&
                 pl_vector_reserve(&batch->rows, batch->rows.count + 1) &&
                 pl_vector_reserve(&batch->frames, batch->frames.count + unwound->count));
    batch->samples.items[batch->samples.count++] = (struct pl_queued_sample){
        source, (uint32_t)row[PL_STREAM_THREAD], (uint32_t)unwound->count};
    memcpy(&batch->rows.items[batch->rows.count++], row, sizeof *batch->rows.items);
    memcpy(batch->frames.items + batch->frames.count, unwound->frames,
           unwound->count * sizeof *unwound->frames);
    batch->frames.count += unwound->count;
    bool is_full = batch->samples.count >= BATCH_SAMPLES || batch->frames.count >= BATCH_FRAMES;
    return is_full ? turn_over(queue) : NULL;
}

struct pl_error *pl_sample_queue_bypass(struct pl_sample_queue *queue, struct pl_unwound *unwound,
                                        uint64_t row[PL_STREAM_COLUMN_COUNT])
{
    struct pl_analysis *analysis = queue->analysis;
    uint32_t node;
    PL_TRY(take(queue, unwound));
    PL_TRY(take_back(queue));
    analysis->self_samples.items[unwound->frames[0]]++;
    PL_TRY(pl_stacks_intern(queue->stacks, unwound->frames, unwound->count, &node));
    row[PL_STREAM_STACK] = node;
    return NULL;
}

struct pl_error *pl_sample_queue_flush(struct pl_sample_queue *queue)
{
    PL_TRY(turn_over(queue));
    PL_TRY(take_back(queue));
    PL_TRY(pl_blocks_finish_rows(&queue->encoded));
    return pl_writer_append(queue->analysis->writer, &queue->encoded);
}
