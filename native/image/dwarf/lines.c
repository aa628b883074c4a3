/* Finds the line at each address, and the lines of the code around it. */
#include "image/dwarf/part_builder.h"

/* Of several sequences for one address, as folded functions have, the first is kept. */
static struct pl_error *place_lines(struct pl_part_builder *builder, struct pl_open_unit *unit,
                                    const struct pl_line_sequence *sequence)
{
    struct pl_debug_part *part = builder->part;
    uint64_t end = sequence->range.end;
    for (size_t i = pl_part_first_place(part, sequence->range.start);
         i < part->places.count && part->places.items[i].address < end; i++) {
        struct pl_debug_place *place = &part->places.items[i];
        size_t index = pl_vector_count_up_to(&sequence->rows, place->address);
        place->is_contested |= place->file != PL_NONE;
        if (!index || place->file != PL_NONE)
            continue;
        place->entry_line = sequence->first_line;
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
    const struct pl_line_row *before = NULL;
    uint32_t file = PL_NONE;
    size_t index = pl_vector_count_up_to(&sequence->rows, wanted.start);
    for (index -= index > 0;
         index < sequence->rows.count && sequence->rows.items[index].range.start < wanted.end;
         index++) {
        const struct pl_line_row *row = &sequence->rows.items[index];
        if (!before || before->file != row->file)
            PL_TRY(pl_part_file(builder, unit, row->file, &file));
        before = row;
        struct pl_debug_line line = {
            {PL_MAX(row->range.start, wanted.start), PL_MIN(row->range.end, wanted.end)},
            file,
            row->line};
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
    uint64_t end = sequence->range.end;
    uint64_t kept_until = 0;
    for (size_t i = pl_part_first_place(part, sequence->range.start);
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

static struct pl_error *use_sequence(struct pl_part_builder *builder, struct pl_open_unit *unit,
                                     const struct pl_line_sequence *sequence,
                                     const struct pl_debug_query *query)
{
    if (query->surroundings)
        PL_TRY(keep_surroundings(builder, unit, sequence, query->surroundings));
    return place_lines(builder, unit, sequence);
}

static void list_sequence(const struct pl_line_sequence *sequence, struct pl_buffer *listing)
{
    pl_buffer_put_u64(listing, sequence->range.start);
    pl_buffer_put_u64(listing, sequence->range.end);
    pl_buffer_put_u32(listing, sequence->first_line);
    pl_buffer_put_u32(listing, (uint32_t)sequence->marks.count);
    pl_buffer_put(listing, sequence->marks.items,
                  sequence->marks.count * sizeof(struct pl_line_mark));
}

static struct pl_line_mark take_mark(struct pl_cursor *marks)
{
    struct pl_line_mark mark = {.address = pl_cursor_u64(marks)};
    mark.offset = pl_cursor_u64(marks);
    mark.file = pl_cursor_u32(marks);
    mark.line = pl_cursor_u32(marks);
    return mark;
}

static struct pl_range wanted_for(const struct pl_debug_place *place,
                                  const struct pl_debug_query *query)
{
    struct pl_range around =
        query->surroundings ? query->surroundings[place->index] : (struct pl_range){0};
    if (around.start >= around.end)
        around.start = place->address;
    return (struct pl_range){PL_MIN(around.start, place->address),
                             PL_MAX(around.end, place->address + 1)};
}

/* Decodes only the stretches of a listed sequence that hold something wanted. */
static struct pl_error *decode_wanted(const struct pl_debug_part *part,
                                      const struct pl_debug_query *query,
                                      struct pl_line_program *program, struct pl_cursor marks,
                                      struct pl_line_sequence *sequence)
{
    size_t first = pl_part_first_place(part, sequence->range.start);
    size_t after = pl_part_first_place(part, sequence->range.end);
    sequence->rows.count = sequence->marks.count = 0;
    if (first >= after)
        return NULL;
    while (pl_cursor_left(&marks))
        PL_TRY_ALLOC(pl_vector_push(&sequence->marks, take_mark(&marks)));
    PL_AUTO_FREE bool *is_wanted = calloc(sequence->marks.count + 1, sizeof *is_wanted);
    PL_TRY_ALLOC(is_wanted);
    struct pl_range before = {0};
    for (size_t i = first; i < after; i++) {
        struct pl_range wanted = wanted_for(&part->places.items[i], query);
        if (wanted.start == before.start && wanted.end == before.end)
            continue;
        before = wanted;
        size_t index = pl_vector_count_up_to(&sequence->marks, wanted.start);
        for (index -= index > 0;
             index < sequence->marks.count && sequence->marks.items[index].address < wanted.end;
             index++)
            is_wanted[index] = true;
    }
    for (size_t index = 0; index < sequence->marks.count; index++) {
        if (is_wanted[index])
            pl_line_program_resume(program, sequence->marks.items[index], index == 0, sequence);
    }
    PL_TRY_ALLOC(!sequence->is_out_of_memory);
    return NULL;
}

static struct pl_error *use_listed(struct pl_part_builder *builder, struct pl_open_unit *unit,
                                   const struct pl_debug_query *query)
{
    PL_CLEANUP(pl_line_sequence_deinit) struct pl_line_sequence sequence = {0};
    for (struct pl_cursor rest = pl_cursor_of(*builder->known_lines); pl_cursor_left(&rest);) {
        sequence.range.start = pl_cursor_u64(&rest);
        sequence.range.end = pl_cursor_u64(&rest);
        sequence.first_line = pl_cursor_u32(&rest);
        uint64_t mark_count = pl_cursor_u32(&rest);
        struct pl_cursor marks = pl_cursor_sub(&rest, mark_count * sizeof(struct pl_line_mark));
        PL_TRY(decode_wanted(builder->part, query, &unit->program, marks, &sequence));
        if (sequence.rows.count)
            PL_TRY(use_sequence(builder, unit, &sequence, query));
    }
    return NULL;
}

struct pl_error *pl_part_find_lines(struct pl_part_builder *builder, struct pl_open_unit *unit,
                                    const struct pl_debug_query *query)
{
    if (builder->known_lines)
        return use_listed(builder, unit, query);
    struct pl_debug_listing *listing = &builder->part->listed_lines;
    PL_CLEANUP(pl_line_sequence_deinit) struct pl_line_sequence sequence = {0};
    while (pl_line_program_next(&unit->program, &sequence)) {
        if (!sequence.rows.count || sequence.range.start < builder->lowest_code)
            continue;
        if (listing->is_wanted)
            list_sequence(&sequence, &listing->contents);
        PL_TRY(use_sequence(builder, unit, &sequence, query));
    }
    listing->is_wanted &= !sequence.is_irregular;
    PL_TRY_ALLOC(!sequence.is_out_of_memory);
    return NULL;
}
