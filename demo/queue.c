/* Hands frames from one thread to the next. */
#include "camera.h"

void queue_put(struct queue *queue, struct frame *frame)
{
    pthread_mutex_lock(&queue->mutex);
    while (queue->count == QUEUE_CAPACITY)
        pthread_cond_wait(&queue->changed, &queue->mutex);
    queue->frames[(queue->first + queue->count++) % QUEUE_CAPACITY] = frame;
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->mutex);
}

struct frame *queue_take(struct queue *queue)
{
    pthread_mutex_lock(&queue->mutex);
    while (queue->count == 0)
        pthread_cond_wait(&queue->changed, &queue->mutex);
    struct frame *frame = queue->frames[queue->first];
    queue->first = (queue->first + 1) % QUEUE_CAPACITY;
    queue->count--;
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->mutex);
    return frame;
}
