/* Asks each image where its frames lie. The pool works on the larger images while this thread
 * names the frames, commits them and takes in the smaller ones. */
#include "analysis/locations.h"
#include "analysis/store_code.h"

struct inquiry {
    uint64_t size; /* of its debug file */
    struct pl_image *image;
    uint64_t *addresses;
    struct pl_range *surroundings;
    struct pl_debug_query query;
    struct pl_debug_answer answer;
};

struct inquiries {
    PL_VECTOR(struct inquiry) list; /* smallest first */
};

static void inquiry_deinit(struct inquiry *inquiry)
{
    pl_error_destroy(pl_image_end_resolving(inquiry->image));
    pl_dwarf_release(&inquiry->image->dwarf);
    pl_debug_answer_deinit(&inquiry->answer);
    free(PL_TAKE(inquiry->addresses));
    free(PL_TAKE(inquiry->surroundings));
}

static void inquiries_deinit(struct inquiries *inquiries)
{
    for (size_t i = 0; i < inquiries->list.count; i++)
        inquiry_deinit(&inquiries->list.items[i]);
    pl_vector_deinit(&inquiries->list);
}

static struct pl_error *begin(struct pl_analysis *analysis, struct inquiry *inquiry)
{
    if (inquiry->addresses || !pl_image_has_lines(inquiry->image))
        return NULL;

    const struct pl_image_frames *frames = &analysis->frames_by_image.items[inquiry->image->id];
    size_t count = frames->list.count;
    PL_TRY_ALLOC(inquiry->addresses = calloc(count, sizeof *inquiry->addresses));
    PL_TRY_ALLOC(inquiry->surroundings = calloc(count, sizeof *inquiry->surroundings));
    PL_TRY(pl_image_load_symbols(inquiry->image));
    for (size_t i = 0; i < count; i++) {
        inquiry->addresses[i] = frames->list.items[i].address;
        const struct pl_symbol *symbol =
            pl_symbols_find(&inquiry->image->symbols, inquiry->addresses[i]);
        if (symbol)
            inquiry->surroundings[i] =
                (struct pl_range){symbol->address, symbol->address + symbol->size};
    }
    bool keeps_code = !(analysis->options.flags & PL_ANALYSIS_NO_CODE);
    inquiry->query = (struct pl_debug_query){inquiry->addresses, count,
                                             keeps_code ? inquiry->surroundings : NULL};
    return pl_image_begin_resolving(inquiry->image, &inquiry->query, &inquiry->answer);
}

/* The pool reads the code while this thread merges the locations. */
static struct pl_error *keep_answer(struct pl_analysis *analysis, struct inquiry *inquiry,
                                    uint64_t done, uint64_t total)
{
    struct pl_image *image = inquiry->image;
    PL_CLEANUP(pl_code_store_destroy) struct pl_code_store *code = NULL;
    if (!(analysis->options.flags & PL_ANALYSIS_NO_CODE))
        PL_TRY(pl_code_store_begin(analysis, image, &inquiry->answer, &code));
    PL_TRY(pl_analysis_merge_locations(analysis, image, &inquiry->answer));
    if (!code)
        return NULL;
    pl_analysis_progress(analysis, "Keeping code", image->name, done, total);
    return pl_code_store_finish(code);
}

static struct pl_error *finish(struct pl_analysis *analysis, struct inquiry *inquiry, uint64_t done,
                               uint64_t total)
{
    struct pl_image *image = inquiry->image;
    if (!pl_dwarf_is_ready(&image->dwarf)) {
        pl_analysis_progress(analysis, "Unpacking debug information", image->name, done, total);
        PL_TRY(pl_pool_wait(analysis->pool, &image->dwarf.preparing));
    }
    pl_analysis_progress(analysis, "Reading debug information", image->name, done, total);
    PL_TRY(begin(analysis, inquiry));
    PL_TRY(pl_image_end_resolving(image));
    PL_TRY(keep_answer(analysis, inquiry, done + inquiry->size / 2, total));
    inquiry_deinit(inquiry);
    return NULL;
}

static struct pl_error *begin_if_ready(struct pl_analysis *analysis, struct inquiry *inquiry)
{
    if (!inquiry || inquiry->addresses || !pl_dwarf_is_ready(&inquiry->image->dwarf))
        return NULL;
    pl_analysis_progress(analysis, "Reading debug information", inquiry->image->name, 0, 0);
    return begin(analysis, inquiry);
}

struct pl_error *pl_analysis_locate_frames(struct pl_analysis *analysis)
{
    PL_CLEANUP(inquiries_deinit) struct inquiries inquiries = {0};
    pl_analysis_progress(analysis, "Naming functions", "", 0, 0);
    PL_TRY(pl_analysis_list_frames(analysis));
    uint64_t total = 0;
    for (size_t i = 0; i < analysis->frames_by_image.count; i++) {
        struct pl_image *image = analysis->images.list.items[i];
        struct inquiry inquiry = {image->debug ? image->debug->bytes.size : 0, .image = image};
        pl_vector_sort_by_key(&analysis->frames_by_image.items[i].list);
        if (!analysis->frames_by_image.items[i].list.count)
            continue;
        PL_TRY_ALLOC(pl_vector_push(&inquiries.list, inquiry));
        total += inquiry.size;
    }
    pl_vector_sort_by_key(&inquiries.list);
    size_t count = inquiries.list.count;
    struct inquiry *largest = count ? pl_vector_last(&inquiries.list) : NULL;
    PL_TRY(begin_if_ready(analysis, largest));
    PL_TRY(pl_analysis_name_frames(analysis));
    PL_TRY(pl_analysis_commit(analysis, PL_STAGE_NAMES));
    uint64_t done = 0;
    for (size_t i = 0; i < count; i++) {
        PL_TRY(begin_if_ready(analysis, largest));
        PL_TRY(finish(analysis, &inquiries.list.items[i], done, total));
        done += inquiries.list.items[i].size;
    }
    return NULL;
}
