/* A camera's image pipeline, to try Pathline on. One thread reads the sensor, two develop its
 * frames, and one encodes them. It is slower than it need be: find out why. */
#ifndef DEMO_CAMERA_H
#define DEMO_CAMERA_H

#include <pthread.h>
#include <stddef.h>
#include <stdint.h>

enum {
    SIDE = 256, /* frames are square */
    QUEUE_CAPACITY = 8,
};

struct plane {
    uint8_t pixels[SIDE][SIDE];
};

struct frame {
    uint32_t number;
    struct plane raw; /* the sensor's mosaic of red, green and blue */
    struct plane luma;
    struct plane scratch;
};

struct packet {
    size_t size;
    uint8_t bytes[SIDE * SIDE * 2];
};

struct queue {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    struct frame *frames[QUEUE_CAPACITY];
    size_t first;
    size_t count;
};

void queue_put(struct queue *queue, struct frame *frame);
struct frame *queue_take(struct queue *queue);

void sensor_read(struct frame *frame);
void denoise(const struct plane *in, struct plane *out);
void develop(struct frame *frame);
/* Returns the packet's checksum. */
uint32_t encode(const struct frame *frame, struct packet *packet);

#endif
