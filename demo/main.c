/* pathline-demo [FRAMES]: starts the pipeline's threads, and reports its frame rate. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <time.h>

#include "camera.h"

enum {
    DEVELOPERS = 2,
    DEFAULT_FRAMES = 600,
};

struct pipeline {
    uint32_t frame_count;
    struct queue empty;
    struct queue exposed;
    struct queue developed;
    size_t encoded_bytes;
    uint32_t checksum;
};

static struct pipeline pipeline = {
    .empty = {.mutex = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER},
    .exposed = {.mutex = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER},
    .developed = {.mutex = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER},
};

static void *sensor_thread(void *name)
{
    prctl(PR_SET_NAME, name);
    for (uint32_t number = 0; number < pipeline.frame_count; number++) {
        struct frame *frame = queue_take(&pipeline.empty);
        frame->number = number;
        sensor_read(frame);
        queue_put(&pipeline.exposed, frame);
    }
    for (int index = 0; index < DEVELOPERS; index++)
        queue_put(&pipeline.exposed, NULL);
    return NULL;
}

static void *develop_thread(void *name)
{
    prctl(PR_SET_NAME, name);
    for (struct frame *frame; (frame = queue_take(&pipeline.exposed));) {
        develop(frame);
        queue_put(&pipeline.developed, frame);
    }
    return NULL;
}

static void *encoder_thread(void *name)
{
    static struct packet packet;
    prctl(PR_SET_NAME, name);
    for (uint32_t done = 0; done < pipeline.frame_count; done++) {
        struct frame *frame = queue_take(&pipeline.developed);
        pipeline.checksum ^= encode(frame, &packet);
        pipeline.encoded_bytes += packet.size;
        queue_put(&pipeline.empty, frame);
    }
    return NULL;
}

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
    static struct frame frames[QUEUE_CAPACITY];
    static const struct {
        char *name;
        void *(*run)(void *name);
    } stages[] = {
        {"sensor", sensor_thread},
        {"develop-0", develop_thread},
        {"develop-1", develop_thread},
        {"encoder", encoder_thread},
    };
    pthread_t threads[sizeof stages / sizeof *stages];

    pipeline.frame_count = argc > 1 ? (uint32_t)strtoul(argv[1], NULL, 10) : DEFAULT_FRAMES;
    if (argc > 2 || pipeline.frame_count == 0) {
        fputs("Usage: pathline-demo [FRAMES]\n", stderr);
        return 2;
    }
    for (size_t index = 0; index < QUEUE_CAPACITY; index++)
        queue_put(&pipeline.empty, &frames[index]);

    double start = seconds_now();
    for (size_t index = 0; index < sizeof stages / sizeof *stages; index++) {
        if (pthread_create(&threads[index], NULL, stages[index].run, stages[index].name)) {
            fputs("pathline-demo: cannot start a thread\n", stderr);
            return 1;
        }
    }
    for (size_t index = 0; index < sizeof stages / sizeof *stages; index++)
        pthread_join(threads[index], NULL);
    printf("%u frames at %.0f a second, %zu bytes, checksum %08x\n", pipeline.frame_count,
           pipeline.frame_count / (seconds_now() - start), pipeline.encoded_bytes,
           pipeline.checksum);
    return 0;
}
