/* Escaping, colours and labels. */
#include "query/formats/markup.h"

#include <math.h>

#include "base/text.h"
#include "query/formats/sink.h"

static bool escape_for_markup(struct pl_buffer *output, char character)
{
    bool is_special = strchr("&<>\"'", character) != NULL;
    if (is_special)
        pl_buffer_print(output, "&#%d;", character);
    return is_special;
}

void pl_put_markup(struct pl_buffer *output, const char *text)
{
    pl_put_escaped(output, text, escape_for_markup);
}

uint32_t pl_blend(uint32_t from, uint32_t to, double amount)
{
    double share = fmax(0, fmin(amount, 1));
    uint32_t color = 0;
    for (unsigned shift = 0; shift < 24; shift += 8) {
        double start = (uint8_t)(from >> shift);
        color |= (uint32_t)lround(start + ((uint8_t)(to >> shift) - start) * share) << shift;
    }
    return color;
}

void pl_svg_begin(struct pl_buffer *output, int width, int height)
{
    pl_buffer_print(output,
                    "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
                    "viewBox=\"0 0 %d %d\" font-family=\"Helvetica, Arial, sans-serif\" "
                    "font-size=\"12\" fill=\"#%06x\">\n",
                    width, height, width, height, PL_INK);
    pl_svg_fill(output, (struct pl_box){0, 0, width, height}, PL_PAPER);
}

void pl_svg_end(struct pl_buffer *output)
{
    pl_buffer_print(output, "</svg>\n");
}

void pl_svg_fill(struct pl_buffer *output, struct pl_box box, uint32_t color)
{
    pl_buffer_print(output, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"#%06x\"/>",
                    box.x, box.y, box.width, box.height, color);
}

/* The inner picture clips what is wider than the estimate. */
int pl_svg_label(struct pl_buffer *output, struct pl_box box, unsigned style, const char *name)
{
    const int fewest_characters = 3;
    const int baseline = 4; /* below the middle */
    int room = box.width / PL_CHARACTER_WIDTH;
    if (room < fewest_characters || !*name)
        return 0;
    PL_AUTO_BUFFER struct pl_buffer printable = {0};
    pl_put_escaped(&printable, name, NULL);
    const char *text = pl_buffer_text(&printable);
    size_t length = 0;
    size_t shortened = 0;
    int count = 0;
    for (; text[length] && count < room; count++) {
        uint32_t character;
        shortened = length;
        length += PL_MAX(1, pl_utf8_decode(text + length, &character));
    }
    PL_AUTO_FREE char *shown = strndup(text, text[length] ? shortened : length);
    output->failed |= !shown || printable.failed;
    pl_buffer_print(output, "<svg x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\"><text y=\"%d\"",
                    box.x, box.y, box.width, box.height, box.height / 2 + baseline);
    if (style & (PL_LABEL_RIGHT | PL_LABEL_CENTRE))
        pl_buffer_print(output, " x=\"%d\" text-anchor=\"%s\"",
                        style & PL_LABEL_RIGHT ? box.width : box.width / 2,
                        style & PL_LABEL_RIGHT ? "end" : "middle");
    if (style & PL_LABEL_MUTED)
        pl_buffer_print(output, " fill-opacity=\"0.68\"");
    pl_buffer_print(output, "%s%s>", style & PL_LABEL_BOLD ? " font-weight=\"bold\"" : "",
                    style & PL_LABEL_ITALIC ? " font-style=\"italic\"" : "");
    pl_put_markup(output, shown ? shown : "");
    pl_buffer_print(output, "%s</text></svg>", text[length] ? "…" : "");
    return count * PL_CHARACTER_WIDTH;
}
