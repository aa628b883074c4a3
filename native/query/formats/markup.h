/* What the SVG pictures and the HTML page share. Coordinates are whole numbers, since a host
 * program's locale may have another decimal point. */
#ifndef PL_QUERY_FORMATS_MARKUP_H
#define PL_QUERY_FORMATS_MARKUP_H

#include "base/buffer.h"

/* Colours are 0xRRGGBB. */
enum pl_color {
    PL_PAPER = 0xffffff,
    PL_INK = 0x1f2328,
    PL_MUTED = 0x6b7078,
    PL_RULE = 0xdddee0,
    PL_COOL = 0x246ed6,
    PL_WARM = 0xfcbe32,
    PL_HOT = 0xec5430,
    PL_MATCH = 0xa354e0,
};

enum {
    PL_PICTURE_WIDTH = 1200,
    PL_PICTURE_MARGIN = 12,
    PL_CHARACTER_WIDTH = 7, /* about */
};

struct pl_box {
    int x;
    int y;
    int width;
    int height;
};

/* Appends text that stays text, in an element or in a quoted attribute. */
void pl_put_markup(struct pl_buffer *output, const char *text);

/* Goes from `from` at 0 to `to` at 1. */
uint32_t pl_blend(uint32_t from, uint32_t to, double amount);

void pl_svg_begin(struct pl_buffer *output, int width, int height);
void pl_svg_end(struct pl_buffer *output);
void pl_svg_fill(struct pl_buffer *output, struct pl_box box, uint32_t color);

enum pl_label_style {
    PL_LABEL_MUTED = 1,
    PL_LABEL_BOLD = 2,
    PL_LABEL_ITALIC = 4,
    PL_LABEL_RIGHT = 8,
    PL_LABEL_CENTRE = 16,
};

/* One line, in the middle of the box's height and cut to its width. Returns about how wide it is.
 */
int pl_svg_label(struct pl_buffer *output, struct pl_box box, unsigned style, const char *name);

#endif
