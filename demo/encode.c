/* Compresses a picture as a quadtree: a block that is not flat splits into four. */
#include "camera.h"

enum {
    TOLERANCE = 24,
    SPLIT = 255, /* no block has this level */
};

static const uint32_t crc_polynomial = 0xedb88320;

struct range {
    int darkest;
    int brightest;
};

__attribute__((noinline)) static struct range measure_block(const struct plane *in, int left,
                                                            int top, int side)
{
    struct range range = {SPLIT - 1, 0};
    for (int y = top; y < top + side; y++) {
        for (int x = left; x < left + side; x++) {
            int level = in->pixels[y][x];
            range.darkest = level < range.darkest ? level : range.darkest;
            range.brightest = level > range.brightest ? level : range.brightest;
        }
    }
    return range;
}

__attribute__((noinline)) static void encode_block(const struct plane *in, int left, int top,
                                                   int side, struct packet *packet)
{
    struct range range = measure_block(in, left, top, side);
    if (range.brightest - range.darkest <= TOLERANCE) {
        packet->bytes[packet->size++] = (uint8_t)((range.darkest + range.brightest) / 2);
        return;
    }
    packet->bytes[packet->size++] = SPLIT;
    int half = side / 2;
    for (int quarter = 0; quarter < 4; quarter++)
        encode_block(in, left + quarter % 2 * half, top + quarter / 2 * half, half, packet);
}

static uint32_t checksum(const struct packet *packet)
{
    uint32_t crc = UINT32_MAX;
    for (size_t index = 0; index < packet->size; index++) {
        crc ^= packet->bytes[index];
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1 ? crc_polynomial : 0);
    }
    return ~crc;
}

uint32_t encode(const struct frame *frame, struct packet *packet)
{
    packet->size = 0;
    encode_block(&frame->luma, 0, 0, SIDE, packet);
    return checksum(packet);
}
