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
    pl_vector_deinit(&queue->filling.samples);
    pl_vector_deinit(&queue->filling.frames);
    pl_vector_deinit(&queue->full.samples);
    pl_vector_deinit(&queue->full.frames);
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
        PL_TRY(pl_stacks_announce(stacks, (uint32_t)sample->row[PL_STREAM_THREAD], frames,
                                  sample->depth));
    }
    PL_TRY(pl_stacks_add_announced(stacks));
    for (size_t i = 0; i < batch.samples.count; i++) {
        struct pl_queued_sample sample = batch.samples.items[i];
        sample.row[PL_STREAM_STACK] = stacks->leaves.items[i];
        PL_TRY(pl_blocks_add_row(&queue->encoded, PL_STREAM_SAMPLES, sample.source, sample.row));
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

static struct pl_error *turn_over(struct pl_sample_queue *queue)
{
    PL_TRY(take_back(queue));
    PL_TRY(pl_writer_append(queue->analysis->writer, &queue->encoded));
    struct pl_sample_batch spare = queue->full;
    spare.samples.count = spare.frames.count = 0;
    queue->full = queue->filling;
    queue->filling = spare;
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
