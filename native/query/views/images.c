/* The views `images` and `truncations`. */
#include <string.h>

#include "base/arch.h"
#include "query/quality.h"
#include "query/tally.h"
#include "query/views.h"

struct image_row {
    const struct pl_report_image *image;
    const struct pl_image_quality *quality;
    struct pl_cost total;
};

static bool by_image(const void *model, uint32_t frame, const struct pl_place *place,
                     struct pl_tally_key *key)
{
    (void)place;
    key->subject = ((const struct pl_model *)model)->frames.items[frame].image;
    return true;
}

static int compare_images(const void *left_item, const void *right_item)
{
    const struct image_row *left = left_item;
    const struct image_row *right = right_item;
    int order = pl_cost_order(left->quality->affected, right->quality->affected);
    if (!order)
        order = pl_cost_order(left->quality->self, right->quality->self);
    if (!order)
        order = pl_cost_order(left->total, right->total);
    return order ? order : PL_COMPARE(left->image, right->image);
}

static const char *status_name(uint32_t status)
{
    static const char *const names[] = {
        [PL_IMAGE_MISSING] = "missing",
        [PL_IMAGE_FOUND] = "found",
        [PL_IMAGE_MISMATCHED] = "mismatched",
        [PL_IMAGE_CRASHED] = "crashed",
    };
    return status < PL_COUNT_OF(names) ? names[status] : "unknown";
}

static const char *remedy_for(const struct pl_model *model, const struct image_row *row)
{
    if (*row->image->remedy)
        return row->image->remedy;
    for (unsigned reason = 0; row->quality->affected.samples && reason < PL_TRUNCATION_COUNT;
         reason++) {
        if (pl_truncation_is_fault_of_image(reason) && row->quality->truncated[reason].samples)
            return pl_truncation_remedy(model, reason, row->image);
    }
    return "";
}

static void put_image(struct pl_table *table, const struct pl_model *model,
                      const struct image_row *row, const struct pl_whole *whole)
{
    const struct pl_report_image *image = row->image;
    uint64_t truncated = 0;
    for (unsigned reason = 0; reason < PL_TRUNCATION_COUNT; reason++)
        truncated += row->quality->truncated[reason].samples;
    pl_table_put_lasting_text(table, image->name);
    pl_table_put_lasting_text(table, status_name(image->status));
    pl_table_put_cost(table, row->quality->self, whole);
    pl_table_put_unsigned(table, row->total.samples);
    pl_table_put_integer(table, (image->features & PL_IMAGE_HAS_SYMBOLS) != 0);
    pl_table_put_integer(table, (image->features & PL_IMAGE_HAS_LINES) != 0);
    pl_table_put_integer(table, (image->features & PL_IMAGE_HAS_FRAME_TABLES) != 0);
    pl_table_put_integer(table, (image->features & PL_IMAGE_UNVERIFIED) != 0);
    pl_table_put_unsigned(table, row->quality->unresolved.samples);
    pl_table_put_unsigned(table, row->quality->without_lines.samples);
    pl_table_put_unsigned(table, truncated);
    pl_table_put_unsigned(table, row->quality->affected.samples);
    pl_table_put_lasting_text(table, image->path);
    pl_table_put_lasting_text(table, image->build_id);
    pl_table_put_lasting_text(table, pl_arch_name(image->arch));
    pl_table_put_lasting_text(table, image->file);
    pl_table_put_lasting_text(table, image->debug_file);
    pl_table_put_lasting_text(table, image->searched);
    pl_table_put_lasting_text(table, remedy_for(model, row));
}

struct pl_error *pl_view_images(struct pl_request *request, struct pl_table **result)
{
    static const struct pl_column columns[] = {
        {"image", PL_FORMAT_TEXT},
        {"status", PL_FORMAT_TEXT},
        PL_COST_COLUMNS("samples"),
        {"total", PL_FORMAT_COUNT},
        {"has_symbols", PL_FORMAT_FLAG},
        {"has_lines", PL_FORMAT_FLAG},
        {"has_frame_tables", PL_FORMAT_FLAG},
        {"is_unverified", PL_FORMAT_FLAG},
        {"unresolved", PL_FORMAT_COUNT},
        {"without_lines", PL_FORMAT_COUNT},
        {"truncated", PL_FORMAT_COUNT},
        {"affected", PL_FORMAT_COUNT},
        {"path", PL_FORMAT_TEXT},
        {"build_id", PL_FORMAT_TEXT},
        {"arch", PL_FORMAT_TEXT},
        {"file", PL_FORMAT_TEXT},
        {"debug_file", PL_FORMAT_TEXT},
        {"searched", PL_FORMAT_TEXT},
        {"remedy", PL_FORMAT_TEXT},
    };
    const struct pl_model *model = request->model;
    struct pl_quality quality;
    PL_AUTO_TALLY struct pl_tally tally = {0};
    struct image_row *rows;
    PL_TRY(pl_quality_measure(request, request->source, &quality));
    PL_TRY(pl_tally_run(request, by_image, model, &tally));
    PL_TRY_ARRAY(&request->arena, rows, model->images.count);
    for (size_t image = 0; image < model->images.count; image++)
        rows[image] = (struct image_row){&model->images.items[image], &quality.images[image], {0}};
    for (size_t row = 0; row < tally.rows.count; row++)
        rows[tally.rows.items[row].key.subject].total = tally.rows.items[row].total;
    qsort(rows, model->images.count, sizeof *rows, compare_images);

    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &table));
    for (const struct image_row *row = rows; row < rows + model->images.count; row++) {
        if (row->image->kind != PL_IMAGE_TRUNCATED && pl_request_matches(request, row->image->name))
            put_image(table, request->model, row, quality.whole);
    }
    return pl_table_finish(&table, result);
}

struct pl_error *pl_view_truncations(struct pl_request *request, struct pl_table **result)
{
    static const struct pl_column columns[] = {
        {"reason", PL_FORMAT_TEXT}, PL_COST_COLUMNS("samples"), {"image", PL_FORMAT_TEXT},
        {"text", PL_FORMAT_TEXT},   {"remedy", PL_FORMAT_TEXT},
    };
    struct pl_quality quality;
    PL_TRY(pl_quality_measure(request, request->source, &quality));
    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &table));
    for (;;) {
        enum pl_truncation worst = 0;
        for (unsigned reason = 1; reason < PL_TRUNCATION_COUNT; reason++) {
            if (pl_cost_order(quality.truncated_by[reason], quality.truncated_by[worst]) < 0)
                worst = reason;
        }
        if (!quality.truncated_by[worst].samples)
            return pl_table_finish(&table, result);
        const struct pl_truncation_words *words = pl_truncation_words(worst);
        uint32_t image = pl_truncation_image(request->model, &quality, worst);
        pl_table_put_lasting_text(table, words->name);
        pl_table_put_cost(table, quality.truncated_by[worst], quality.whole);
        const struct pl_report_image *ends_in =
            image == PL_NONE ? NULL : &request->model->images.items[image];
        pl_table_put_lasting_text(table, ends_in ? ends_in->name : "");
        pl_table_put_lasting_text(table, words->text);
        pl_table_put_lasting_text(table, pl_truncation_remedy(request->model, worst, ends_in));
        quality.truncated_by[worst] = (struct pl_cost){0};
    }
}
