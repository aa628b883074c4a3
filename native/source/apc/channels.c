/* Joins each channel's bytes, and tells its protocol by its first line. */
#include "source/apc/channels.h"

#include "base/text.h"
#include "source/apc/ftrace.h"

enum {
    MOST_CHANNELS = 1 << 16,
    LONGEST_FIRST_LINE = 64,
    LONGEST_LINE = 64 << 10,
};

static struct pl_error *feed_annotations(struct pl_apc_pass *pass, uint32_t number,
                                         struct pl_bytes bytes)
{
    if (!pass->items)
        return NULL;
    return pl_annotation_decoder_feed(
        &pass->annotations, &(struct pl_annotation_piece){.stream = number, .bytes = bytes});
}

static struct pl_error *decide(struct pl_apc_pass *pass, uint32_t number,
                               struct pl_apc_channel *channel)
{
    struct pl_buffer *rest = &channel->rest;
    const char *text = pl_buffer_text(rest);
    if (!strchr(text, '\n') && rest->size < LONGEST_FIRST_LINE)
        return NULL;
    if (pl_starts_with(text, "ANNOTATE ") || pl_starts_with(text, PL_RING_GREETING)) {
        channel->protocol = PL_APC_ANNOTATE;
        PL_TRY(feed_annotations(pass, number, pl_buffer_bytes(rest)));
        pl_buffer_deinit(rest);
    } else if (pl_starts_with(text, "FTRACE 1\n") || pl_starts_with(text, "FTRACE 2\n")) {
        bool has_pages = pl_starts_with(text, "FTRACE 2");
        channel->protocol = has_pages ? PL_APC_FTRACE_PAGES : PL_APC_FTRACE_TEXT;
        channel->cpu = pass->ftrace_cores;
        pass->ftrace_cores += has_pages;
        pl_buffer_drop(rest, strlen("FTRACE 1\n"));
    } else {
        channel->protocol = PL_APC_FOREIGN;
        pass->foreign_channels++;
        pl_buffer_deinit(rest);
    }
    return NULL;
}

static struct pl_error *take_ftrace(struct pl_apc_pass *pass, struct pl_apc_channel *channel)
{
    struct pl_buffer *rest = &channel->rest;
    size_t page_size = pass->description->page_size;
    size_t done = 0;
    if (channel->protocol == PL_APC_FTRACE_PAGES) {
        for (; rest->size - done >= page_size; done += page_size)
            PL_TRY(pl_apc_ftrace_page(pass, channel->cpu,
                                      (struct pl_bytes){rest->data + done, page_size}));
    } else {
        for (uint8_t *end;
             done < rest->size && (end = memchr(rest->data + done, '\n', rest->size - done));
             done = (size_t)(end + 1 - rest->data)) {
            *end = '\0';
            PL_TRY(pl_apc_ftrace_line(pass, (const char *)rest->data + done));
        }
        if (rest->size - done > LONGEST_LINE)
            done = rest->size;
    }
    if (done)
        pl_buffer_drop(rest, done);
    return NULL;
}

struct pl_error *pl_apc_channels_take(struct pl_apc_pass *pass, struct pl_cursor *body)
{
    uint32_t number = pl_gator_u32(body);
    bool closes = number == PL_NONE;
    if (closes)
        number = pl_gator_u32(body);
    if (pass->channels.count == MOST_CHANNELS)
        pl_cursor_fail(body);
    if (body->failed)
        return NULL;
    const struct pl_map_slot *slot =
        pl_map_insert(&pass->channels_by_number, number, (uint32_t)pass->channels.count);
    PL_TRY_ALLOC(slot && pl_vector_resize(&pass->channels, pass->channels_by_number.count));
    struct pl_apc_channel *channel = &pass->channels.items[slot->value];
    struct pl_bytes bytes = pl_cursor_bytes(body, pl_cursor_left(body));
    if (closes) {
        pl_annotation_decoder_close(&pass->annotations, number);
        pl_buffer_deinit(&channel->rest);
        *channel = (struct pl_apc_channel){0};
        return NULL;
    }
    if (channel->protocol == PL_APC_ANNOTATE)
        return feed_annotations(pass, number, bytes);
    if (channel->protocol == PL_APC_FOREIGN)
        return NULL;
    pl_buffer_put(&channel->rest, bytes.data, bytes.size);
    PL_TRY_ALLOC(!channel->rest.failed);
    if (channel->protocol == PL_APC_UNDECIDED)
        PL_TRY(decide(pass, number, channel));
    bool is_ftrace =
        channel->protocol == PL_APC_FTRACE_TEXT || channel->protocol == PL_APC_FTRACE_PAGES;
    return is_ftrace ? take_ftrace(pass, channel) : NULL;
}
