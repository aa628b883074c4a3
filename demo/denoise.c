/* A median filter: it removes the sensor's speckle and keeps the edges. */
#include "camera.h"

enum {
    RADIUS = 1,
    WINDOW = (2 * RADIUS + 1) * (2 * RADIUS + 1),
};

static int clamp(int position)
{
    return position < 0 ? 0 : position >= SIDE ? SIDE - 1 : position;
}

static void gather_window(const struct plane *in, int x, int y, uint8_t *window)
{
    for (int dy = -RADIUS; dy <= RADIUS; dy++) {
        for (int dx = -RADIUS; dx <= RADIUS; dx++)
            *window++ = in->pixels[clamp(y + dy)][clamp(x + dx)];
    }
}

/* Sorts the whole window, although only its middle value is wanted. */
__attribute__((noinline)) static uint8_t median(uint8_t *window)
{
    for (int sorted = 1; sorted < WINDOW; sorted++) {
        uint8_t value = window[sorted];
        int place = sorted;
        while (place > 0 && window[place - 1] > value) {
            window[place] = window[place - 1];
            place--;
        }
        window[place] = value;
    }
    return window[WINDOW / 2];
}

void denoise(const struct plane *in, struct plane *out)
{
    uint8_t window[WINDOW];
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++) {
            gather_window(in, x, y, window);
            out->pixels[y][x] = median(window);
        }
    }
}
