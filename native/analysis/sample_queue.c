/* The two batches of samples, which take turns. */
#include "analysis/sample_queue.h"

enum {
    BATCH_SAMPLES = 2048,
    BATCH_FRAMES = 64 << 10,
};

void pl_sample_queue_deinit(struct pl_sample_queue *queue)
{
    if (queue->stacks)
        pl_error_destroy(pl_pool_wait(queue->stacks->pool, &queue->stacks->job));
    for (size_t i = 0; i < PL_COUNT_OF(queue->batches); i++) {
        pl_vector_deinit(&queue->batches[i].samples);
        pl_vector_deinit(&queue->batches[i].frames);
    }
}

static struct pl_error *intern_batch(void *context, size_t unused)
{
    (void)unused;
    const struct pl_sample_batch batch = *(struct pl_sample_batch *)context;
    const uint32_t *frames = batch.frames.items;
    for (size_t i = 0; i < batch.samples.count; i++) {
        struct pl_queued_sample *sample = &batch.samples.items[i];
        uint32_t node;
        PL_TRY(pl_stacks_add(batch.stacks, (uint32_t)sample->row[PL_STREAM_THREAD], frames,
                             sample->depth, &node));
        sample->row[PL_STREAM_STACK] = node;
        frames += sample->depth;
    }
    return NULL;
}

static struct pl_error *store_batch(struct pl_analysis *analysis, struct pl_sample_batch *batch)
{
    for (size_t i = 0; i < batch->samples.count; i++) {
        const struct pl_queued_sample *sample = &batch->samples.items[i];
        PL_TRY(pl_writer_add_row(analysis->writer, PL_STREAM_SAMPLES, sample->source, sample->row));
    }
    batch->samples.count = batch->frames.count = 0;
    return NULL;
}

static struct pl_error *count_leaves(struct pl_analysis *analysis,
                                     const struct pl_sample_batch *batch)
{
    PL_TRY_ALLOC(pl_vector_resize(&analysis->self_samples, analysis->frames.list.count));
    const uint32_t *frames = batch->frames.items;
    for (size_t i = 0; i < batch->samples.count; frames += batch->samples.items[i++].depth)
        analysis->self_samples.items[*frames]++;
    return NULL;
}

static struct pl_error *turn_over(struct pl_sample_queue *queue)
{
    struct pl_stacks *stacks = queue->stacks;
    struct pl_sample_batch *full = &queue->batches[queue->filling];
    PL_TRY(count_leaves(queue->analysis, full));
    PL_TRY(pl_pool_wait(stacks->pool, &stacks->job));
    full->stacks = stacks;
    pl_pool_add(stacks->pool, &stacks->job, intern_batch, full, full->samples.count > 0);
    queue->filling = !queue->filling;
    return store_batch(queue->analysis, &queue->batches[queue->filling]);
}

static struct pl_error *take(struct pl_analysis *analysis, struct pl_unwound *unwound)
{
    analysis->sample_count++;
    if (!unwound->truncation)
        return NULL;
    struct pl_code_point root = {.address = unwound->truncation};
    PL_TRY(pl_images_special(&analysis->images, PL_IMAGE_TRUNCATED, &root.image));
    return pl_frames_add(&analysis->frames, root, &unwound->frames[unwound->count++]);
}

struct pl_error *pl_sample_queue_add(struct pl_sample_queue *queue, uint32_t source,
                                     struct pl_unwound *unwound,
                                     const uint64_t row[PL_STREAM_COLUMN_COUNT])
{
    struct pl_sample_batch *batch = &queue->batches[queue->filling];
    PL_TRY(take(queue->analysis, unwound));
    PL_TRY_ALLOC(pl_vector_reserve(&batch->samples, batch->samples.count + 1) &&
                 pl_vector_reserve(&batch->frames, batch->frames.count + unwound->count));
    struct pl_queued_sample *sample = &batch->samples.items[batch->samples.count++];
    memcpy(sample->row, row, sizeof sample->row);
    sample->source = source;
    sample->depth = (uint32_t)unwound->count;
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
    PL_TRY(take(analysis, unwound));
    PL_TRY_ALLOC(pl_vector_resize(&analysis->self_samples, analysis->frames.list.count));
    analysis->self_samples.items[unwound->frames[0]]++;
    PL_TRY(pl_stacks_intern(queue->stacks, unwound->frames, unwound->count, &node));
    row[PL_STREAM_STACK] = node;
    return NULL;
}

struct pl_error *pl_sample_queue_flush(struct pl_sample_queue *queue)
{
    PL_TRY(turn_over(queue));
    return turn_over(queue);
}
