/* Turns the sensor's mosaic into a clean, well exposed picture. */
#include "camera.h"

enum {
    LEVELS = 256,
};

static uint8_t saturate(int value)
{
    return (uint8_t)(value < 0 ? 0 : value >= LEVELS ? LEVELS - 1 : value);
}

static uint8_t luminance(int red, int green, int blue)
{
    return (uint8_t)((77 * red + 150 * green + 29 * blue) >> 8);
}

__attribute__((noinline)) static void demosaic(const struct plane *in, struct plane *out)
{
    for (int y = 0; y < SIDE; y++) {
        const uint8_t *even = in->pixels[y & ~1];
        const uint8_t *odd = in->pixels[y | 1];
        for (int x = 0; x < SIDE; x++) {
            int green = x % 2 == y % 2 ? (even[x | 1] + odd[x & ~1]) / 2 : in->pixels[y][x];
            out->pixels[y][x] = luminance(even[x & ~1], green, odd[x | 1]);
        }
    }
}

static int blur_at(const struct plane *in, int x, int y)
{
    int sum = 0;
    for (int dy = -2; dy <= 2; dy++) {
        for (int dx = -2; dx <= 2; dx++)
            sum += in->pixels[(y + dy) & (SIDE - 1)][(x + dx) & (SIDE - 1)];
    }
    return sum / 25;
}

__attribute__((noinline)) static void sharpen(const struct plane *in, struct plane *out)
{
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++)
            out->pixels[y][x] = saturate(2 * in->pixels[y][x] - blur_at(in, x, y));
    }
}

static void count_levels(const struct plane *in, uint32_t *histogram)
{
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++)
            histogram[in->pixels[y][x]]++;
    }
}

__attribute__((noinline)) static void tone_map(const struct plane *in, struct plane *out)
{
    uint32_t darker[LEVELS] = {0};
    count_levels(in, darker);
    for (int level = 1; level < LEVELS; level++)
        darker[level] += darker[level - 1];
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++)
            out->pixels[y][x] = (uint8_t)(darker[in->pixels[y][x]] * (LEVELS - 1) / (SIDE * SIDE));
    }
}

void develop(struct frame *frame)
{
    demosaic(&frame->raw, &frame->scratch);
    denoise(&frame->scratch, &frame->luma);
    sharpen(&frame->luma, &frame->scratch);
    tone_map(&frame->scratch, &frame->luma);
}
