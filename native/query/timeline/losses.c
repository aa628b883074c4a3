/* Finds the times in which records were dropped. */
#include <string.h>

#include "query/timeline/feed.h"

/* The times just after a core's last two rows. */
struct kept {
    uint64_t previous_ns;
    uint64_t latest_ns;
};

struct search {
    struct pl_feed *feed;
    struct pl_losses *losses;
    size_t next;
    struct kept *kept; /* for each core; the unknown one has the rows of all */
};

static struct pl_error *add_losses(void *context, const struct pl_batch *batch)
{
    struct search *search = context;
    for (size_t row = 0; row < batch->count; row++) {
        struct pl_loss loss = {pl_feed_time(search->feed, batch->columns[PL_STREAM_TIME][row]),
                               .core = pl_core_slot(batch->columns[PL_STREAM_CPU][row])};
        PL_TRY_ALLOC(pl_vector_push(&search->losses->list, loss));
    }
    return NULL;
}

static void settle_losses(struct search *search, uint64_t until_ns)
{
    for (; search->next < search->losses->list.count; search->next++) {
        struct pl_loss *loss = &search->losses->list.items[search->next];
        if (loss->to_ns > until_ns)
            return;
        /* The kernel stamps the first record that fits again before it writes the notice. So the
         * latest row may follow the loss, which then is the longer silence before that row. */
        struct kept kept = search->kept[loss->core];
        bool follows_loss = kept.latest_ns - kept.previous_ns > loss->to_ns - kept.latest_ns;
        loss->from_ns = PL_MAX(loss->from_ns, follows_loss ? kept.previous_ns : kept.latest_ns);
    }
}

static struct pl_error *note_rows(void *context, const struct pl_batch *batch)
{
    struct search *search = context;
    for (size_t row = 0; row < batch->count; row++) {
        uint64_t time_ns = pl_feed_time(search->feed, batch->columns[PL_STREAM_TIME][row]);
        settle_losses(search, time_ns);
        struct kept *own = &search->kept[pl_core_slot(batch->columns[PL_STREAM_CPU][row])];
        struct kept *any = &search->kept[PL_UNKNOWN_CORE];
        *own = (struct kept){own->latest_ns, time_ns + 1};
        if (any != own)
            *any = (struct kept){any->latest_ns, time_ns + 1};
    }
    return NULL;
}

static struct pl_error *search_stream(struct search *search, enum pl_stream_kind kind,
                                      uint32_t stream)
{
    search->next = 0;
    memset(search->kept, 0, PL_CORE_SLOTS * sizeof *search->kept);
    PL_TRY(pl_feed_scan(search->feed, kind, stream, note_rows, search));
    settle_losses(search, UINT64_MAX);
    return NULL;
}

struct pl_error *pl_feed_gap(struct pl_feed *feed, uint32_t core, struct pl_span span)
{
    if (core != PL_UNKNOWN_CORE) {
        uint32_t owner = pl_feed_core_lane(feed, core);
        return owner == PL_NONE ? NULL : pl_draft_gap(&feed->draft, owner, span);
    }
    for (uint32_t owner = 0; owner < feed->draft.owner_count; owner++)
        PL_TRY(pl_draft_gap(&feed->draft, owner, span));
    return NULL;
}

struct pl_error *pl_feed_losses(struct pl_feed *feed, struct pl_losses *losses)
{
    size_t source_count = feed->request->model->sources.count;
    struct search search = {.feed = feed, .losses = losses};
    for (uint32_t source = 0; source < source_count; source++)
        PL_TRY(pl_feed_scan(feed, PL_STREAM_LOSSES, source, add_losses, &search));
    if (!losses->list.count)
        return NULL;
    pl_vector_sort(&losses->list, pl_compare_leading_u64);
    PL_TRY_ARRAY(&feed->scratch, search.kept, PL_CORE_SLOTS);
    for (uint32_t source = 0; source < source_count; source++)
        PL_TRY(search_stream(&search, PL_STREAM_SAMPLES, source));
    /* An agent that falls behind drops samples first, so a switch says nothing about them. */
    if (feed->series->kind != PL_SERIES_SAMPLES)
        PL_TRY(search_stream(&search, PL_STREAM_SWITCHES, 0));
    for (size_t index = 0; index < losses->list.count; index++) {
        const struct pl_loss *loss = &losses->list.items[index];
        PL_TRY(pl_feed_gap(feed, loss->core, (struct pl_span){loss->from_ns, loss->to_ns}));
    }
    return NULL;
}
