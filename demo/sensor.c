/* A made-up sensor: a bright ball rolls past a tiled wall, in poor light. */
#include "camera.h"

enum {
    BALL_RADIUS = 40,
    TILE = 32,
};

static int read_noise(uint32_t *state)
{
    *state ^= *state << 13;
    *state ^= *state >> 17;
    *state ^= *state << 5;
    return (int)(*state % 25) - 12;
}

static int scene_brightness(int x, int y, int ball_x)
{
    int dx = x - ball_x;
    int dy = y - SIDE / 2;
    if (dx * dx + dy * dy < BALL_RADIUS * BALL_RADIUS)
        return 220 - dy / 2;
    return (x / TILE + y / TILE) % 2 ? 96 : 48;
}

void sensor_read(struct frame *frame)
{
    uint32_t noise = frame->number * 2654435761U + 1;
    int ball_x = (int)(frame->number % SIDE);
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++)
            frame->raw.pixels[y][x] =
                (uint8_t)(scene_brightness(x, y, ball_x) + read_noise(&noise));
    }
}
