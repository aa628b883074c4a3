/* Reads the summary frame. */
#include "gator/frames.h"

#include <ctype.h>

enum {
    USUAL_PAGE_SIZE = 4096,
};

static const char CANARY[] = "1\n2\r\n3\r4\n\r5";

static bool is_text(struct pl_bytes bytes, const char *text)
{
    return bytes.size == strlen(text) && memcmp(bytes.data, text, bytes.size) == 0;
}

static uint32_t decimal(struct pl_bytes digits)
{
    uint32_t value = 0;
    for (size_t i = 0; i < digits.size && isdigit(digits.data[i]); i++)
        value = value * 10 + (uint32_t)(digits.data[i] - '0');
    return value;
}

void pl_gator_summary_read(struct pl_cursor *body, struct pl_gator_summary *summary)
{
    *summary = (struct pl_gator_summary){.page_size = USUAL_PAGE_SIZE};
    summary->is_intact = is_text(pl_gator_bytes(body), CANARY);
    summary->wall_ns = pl_gator_u64(body);
    pl_gator_u64(body); /* since boot */
    summary->raw_ns = pl_gator_u64(body);
    /* What follows is the length of a name, or a clock, which is far larger. */
    struct pl_cursor ahead = *body;
    if (pl_gator_u64(&ahead) > pl_cursor_left(body))
        *body = ahead;
    summary->attributes = *body;
    for (struct pl_bytes name; (name = pl_gator_bytes(body)).size;) {
        struct pl_bytes value = pl_gator_bytes(body);
        if (is_text(name, "uname"))
            summary->uname = value;
        else if (is_text(name, "PAGESIZE"))
            summary->page_size = decimal(value);
    }
}

bool pl_gator_summary_find(struct pl_cursor body, struct pl_gator_summary *summary)
{
    for (;;) {
        uint32_t code = pl_gator_u32(&body);
        if (code == PL_SUMMARY_CLOCKS) {
            pl_gator_summary_read(&body, summary);
            return true;
        }
        if (code != PL_SUMMARY_CORE_NAME)
            return false;
        pl_gator_u32(&body); /* core */
        pl_gator_u32(&body); /* its kind */
        pl_gator_bytes(&body);
    }
}
