/* Gathers a symbol's bytes, spans, lines and call targets. */
#include "analysis/read_code.h"

#include "code/prologue.h"

void pl_code_reader_rest(struct pl_code_reader *reader)
{
    pl_buffer_deinit(&reader->outline);
    pl_symbol_code_deinit(&reader->code);
    pl_vector_deinit(&reader->decoded.all);
}

void pl_code_reader_deinit(struct pl_code_reader *reader)
{
    pl_code_reader_rest(reader);
    pl_vector_deinit(&reader->new_outlines);
    pl_arena_deinit(&reader->arena);
}

static enum pl_span_kind span_kind(enum pl_code_kind kind)
{
    return kind == PL_CODE_DATA    ? PL_SPAN_DATA
           : kind == PL_CODE_THUMB ? PL_SPAN_THUMB
                                   : PL_SPAN_CODE;
}

/* Leaves the code empty if it is not at hand. */
static struct pl_error *find_code(struct pl_code_reader *reader, struct pl_range range)
{
    const struct pl_image *image = reader->image;
    struct pl_symbol_code *symbol = &reader->code;
    struct pl_bytes bytes = pl_image_code(image, range.start);
    bytes.size = PL_MIN(bytes.size, range.end - range.start);
    if (!bytes.size || bytes.size > PL_CODE_MAX_SIZE)
        return NULL;
    bool is_thumb = image->arch == PL_ARCH_ARM && pl_image_is_thumb(image, range.start);
    symbol->spans.count = 0;
    PL_TRY_ALLOC(pl_vector_push(&symbol->spans,
                                (struct pl_span){0, is_thumb ? PL_SPAN_THUMB : PL_SPAN_CODE}));
    for (size_t index = pl_vector_count_up_to(&image->symbols.spans, range.start);
         index < image->symbols.spans.count; index++) {
        const struct pl_code_span *span = &image->symbols.spans.items[index];
        if (span->address - range.start >= bytes.size)
            break;
        PL_TRY_ALLOC(
            pl_vector_push(&symbol->spans, (struct pl_span){(uint32_t)(span->address - range.start),
                                                            span_kind(span->kind)}));
    }
    symbol->code = (struct pl_machine_code){.arch = image->arch,
                                            .elf_vaddr = range.start,
                                            .bytes = bytes,
                                            .spans = symbol->spans.items,
                                            .span_count = symbol->spans.count,
                                            .is_unrelocated = image->kind == PL_IMAGE_MODULE};

    return NULL;
}

static struct pl_error *add_lines(struct pl_symbol_code *symbol,
                                  const struct pl_sampled_symbol *sampled)
{
    const struct pl_debug_part *part = sampled->part;
    struct pl_range range = sampled->range;
    size_t index = range.start ? pl_vector_count_up_to(&part->lines, range.start - 1) : 0;
    for (; index < part->lines.count && part->lines.items[index].range.start < range.end; index++) {
        const struct pl_debug_line *given = &part->lines.items[index];
        struct pl_code_line line = {given->range.start - range.start,
                                    given->file == PL_NONE ? PL_NONE : sampled->files[given->file],
                                    given->line};
        PL_TRY_ALLOC(pl_vector_push(&symbol->lines, line));
        uint64_t next = index + 1 < part->lines.count ? given[1].range.start : range.end;
        if (given->range.end < PL_MIN(next, range.end))
            PL_TRY_ALLOC(pl_vector_push(
                &symbol->lines, (struct pl_code_line){given->range.end - range.start, PL_NONE, 0}));
    }
    return NULL;
}

/* Leaves the frame and then the targets, in order and each once, in the reader's outline. */
static struct pl_error *make_outline(struct pl_code_reader *reader,
                                     const struct pl_sampled_symbol *sampled)
{
    struct pl_symbol_code *symbol = &reader->code;
    struct pl_frame_size frame = {0};
    PL_TRY_ALLOC(pl_decode(&symbol->code, &reader->decoded));
    if (sampled->needs_prologue)
        PL_TRY(pl_measure_frame(reader->image->arch, &reader->decoded, &frame));
    struct pl_range range = sampled->range;
    for (size_t index = 0; index < reader->decoded.all.count; index++) {
        const struct pl_decoded *decoded = &reader->decoded.all.items[index];
        bool leaves = decoded->target < range.start || decoded->target >= range.end;
        if (decoded->has_target &&
            (leaves || (decoded->flow == PL_FLOW_CALL && decoded->target == range.start)))
            PL_TRY_ALLOC(
                pl_vector_push(&symbol->targets, (struct pl_code_target){decoded->target, NULL}));
    }
    pl_vector_sort_by_key(&symbol->targets);
    reader->outline.size = 0;
    pl_buffer_put_u32(&reader->outline, frame.bytes);
    pl_buffer_put_u8(&reader->outline, frame.kind);
    pl_buffer_put_u8(&reader->outline, frame.origin);
    for (size_t index = 0; index < symbol->targets.count; index++) {
        const struct pl_code_target *target = &symbol->targets.items[index];
        if (!index || target[-1].elf_vaddr != target->elf_vaddr)
            pl_buffer_put_u64(&reader->outline, target->elf_vaddr);
    }
    symbol->targets.count = 0;
    PL_TRY_ALLOC(!reader->outline.failed);
    return NULL;
}

static uint64_t outline_key(const struct pl_machine_code *code,
                            const struct pl_sampled_symbol *sampled)
{
    uint64_t facts[] = {pl_hash_bytes(code->bytes.data, code->bytes.size),
                        pl_hash_bytes(code->spans, code->span_count * sizeof *code->spans),
                        sampled->range.start,
                        sampled->range.end,
                        sampled->needs_prologue,
                        code->is_unrelocated};
    return pl_hash_bytes(facts, sizeof facts);
}

static struct pl_error *find_outline(struct pl_code_reader *reader,
                                     const struct pl_sampled_symbol *sampled,
                                     struct pl_bytes *outline)
{
    bool is_remembered = reader->known_outlines->elf;
    uint64_t key = is_remembered ? outline_key(&reader->code.code, sampled) : 0;
    const struct pl_bytes *known = pl_memo_find(reader->known_outlines, key);
    if (!known)
        PL_TRY(make_outline(reader, sampled));
    *outline = known ? *known : pl_buffer_bytes(&reader->outline);
    if (known || !is_remembered)
        return NULL;
    const void *copy = pl_arena_copy(&reader->arena, outline->data, outline->size);
    PL_TRY_ALLOC(copy && pl_vector_push(&reader->new_outlines,
                                        (struct pl_memo_entry){key, {copy, outline->size}}));
    return NULL;
}

static struct pl_error *name_targets(struct pl_code_reader *reader, struct pl_cursor targets)
{
    while (pl_cursor_left(&targets)) {
        uint64_t target = pl_cursor_u64(&targets);
        const struct pl_symbol *found = pl_symbols_find(&reader->image->symbols, target);
        PL_TRY_ALLOC(!found || pl_vector_push(&reader->code.targets,
                                              (struct pl_code_target){target, found->name}));
    }
    return NULL;
}

struct pl_error *pl_code_reader_read(struct pl_code_reader *reader,
                                     struct pl_sampled_symbol *sampled, struct pl_buffer *stored)
{
    struct pl_symbol_code *symbol = &reader->code;
    symbol->code.bytes.size = symbol->lines.count = symbol->targets.count = 0;
    if (sampled->keeps_code || sampled->needs_prologue)
        PL_TRY(find_code(reader, sampled->range));
    if (!symbol->code.bytes.size)
        return NULL;
    struct pl_bytes bytes;
    PL_TRY(find_outline(reader, sampled, &bytes));
    struct pl_cursor outline = pl_cursor_of(bytes);
    struct pl_frame_size frame = {.bytes = pl_cursor_u32(&outline)};
    frame.kind = pl_cursor_u8(&outline);
    frame.origin = pl_cursor_u8(&outline);
    if (sampled->needs_prologue)
        sampled->frame = frame;
    if (!sampled->keeps_code)
        return NULL;
    if (sampled->part)
        PL_TRY(add_lines(symbol, sampled));
    /* The addresses of JIT code are places in its dump, so distances between them mean nothing. */
    if (reader->image->kind != PL_IMAGE_JIT)
        PL_TRY(name_targets(reader, outline));
    pl_symbol_code_encode(symbol, stored);
    PL_TRY_ALLOC(!stored->failed);
    return NULL;
}
