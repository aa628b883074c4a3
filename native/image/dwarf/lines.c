/* Finds the line at each address, and the lines of the code around it. */
#include "image/dwarf/part_builder.h"

/* Of several sequences for one address, as folded functions have, the first is kept. */
static struct pl_error *place_lines(struct pl_part_builder *builder, struct pl_open_unit *unit,
                                    const struct pl_line_sequence *sequence)
{
    struct pl_debug_part *part = builder->part;
    uint64_t end = pl_vector_last(&sequence->rows)->range.end;
    for (size_t i = pl_part_first_place(part, sequence->rows.items[0].range.start);
         i < part->places.count && part->places.items[i].address < end; i++) {
        struct pl_debug_place *place = &part->places.items[i];
        size_t index = pl_vector_count_up_to(&sequence->rows, place->address);
        place->is_contested |= place->file != PL_NONE;
        if (!index || place->file != PL_NONE)
            continue;
        place->entry_line = sequence->rows.items[0].line;
        const struct pl_line_row *row = &sequence->rows.items[index - 1];
        place->line = row->line;
        PL_TRY(pl_part_file(builder, unit, row->file, &place->file));
    }
    return NULL;
}

static struct pl_error *keep_rows(struct pl_part_builder *builder, struct pl_open_unit *unit,
                                  const struct pl_line_sequence *sequence, struct pl_range wanted)
{
    struct pl_debug_part *part = builder->part;
    size_t first_kept = part->lines.count;
    size_t index = pl_vector_count_up_to(&sequence->rows, wanted.start);
    for (index -= index > 0;
         index < sequence->rows.count && sequence->rows.items[index].range.start < wanted.end;
         index++) {
        const struct pl_line_row *row = &sequence->rows.items[index];
        struct pl_debug_line line = {
            {PL_MAX(row->range.start, wanted.start), PL_MIN(row->range.end, wanted.end)},
            PL_NONE,
            row->line};
        PL_TRY(pl_part_file(builder, unit, row->file, &line.file));
        struct pl_debug_line *last =
            part->lines.count > first_kept ? pl_vector_last(&part->lines) : NULL;
        if (last && last->file == line.file && last->line == line.line)
            last->range.end = line.range.end;
        else if (line.range.start < line.range.end)
            PL_TRY_ALLOC(pl_vector_push(&part->lines, line));
    }
    return NULL;
}

/* Comes before place_lines, so that it too can tell which places an earlier sequence covered. */
static struct pl_error *keep_surroundings(struct pl_part_builder *builder,
                                          struct pl_open_unit *unit,
                                          const struct pl_line_sequence *sequence,
                                          const struct pl_range *surroundings)
{
    const struct pl_debug_part *part = builder->part;
    uint64_t end = pl_vector_last(&sequence->rows)->range.end;
    uint64_t kept_until = 0;
    for (size_t i = pl_part_first_place(part, sequence->rows.items[0].range.start);
         i < part->places.count && part->places.items[i].address < end; i++) {
        const struct pl_debug_place *place = &part->places.items[i];
        struct pl_range wanted = surroundings[place->index];
        if (place->file != PL_NONE || wanted.end <= kept_until)
            continue;
        wanted.start = PL_MAX(wanted.start, kept_until);
        kept_until = wanted.end;
        PL_TRY(keep_rows(builder, unit, sequence, wanted));
    }
    return NULL;
}

struct pl_error *pl_part_find_lines(struct pl_part_builder *builder, struct pl_open_unit *unit,
                                    const struct pl_debug_query *query)
{
    struct pl_line_sequence sequence = {0};
    struct pl_error *error = NULL;
    while (!error && pl_line_program_next(&unit->program, &sequence)) {
        if (!sequence.rows.count || sequence.rows.items[0].range.start < builder->lowest_code)
            continue;
        if (query->surroundings)
            error = keep_surroundings(builder, unit, &sequence, query->surroundings);
        if (!error)
            error = place_lines(builder, unit, &sequence);
    }
    pl_vector_deinit(&sequence.rows);
    return !error && sequence.is_out_of_memory ? pl_error_no_memory() : error;
}
