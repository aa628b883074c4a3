/* Gathers a symbol's bytes, spans, lines and call targets. */
#include "analysis/read_code.h"

#include "code/prologue.h"

void pl_code_reader_deinit(struct pl_code_reader *reader)
{
    pl_symbol_code_deinit(&reader->code);
    pl_vector_deinit(&reader->decoded.all);
}

static enum pl_span_kind span_kind(enum pl_code_kind kind)
{
    return kind == PL_CODE_DATA    ? PL_SPAN_DATA
           : kind == PL_CODE_THUMB ? PL_SPAN_THUMB
                                   : PL_SPAN_CODE;
}

/* Leaves `decoded` empty if the code is not at hand. */
static struct pl_error *decode_symbol(struct pl_code_reader *reader, struct pl_range range)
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
    PL_TRY_ALLOC(pl_decode(&symbol->code, &reader->decoded));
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

static struct pl_error *add_targets(struct pl_code_reader *reader, struct pl_range range)
{
    struct pl_symbol_code *symbol = &reader->code;
    for (size_t index = 0; index < reader->decoded.all.count; index++) {
        const struct pl_decoded *decoded = &reader->decoded.all.items[index];
        bool leaves = decoded->target < range.start || decoded->target >= range.end;
        if (decoded->has_target &&
            (leaves || (decoded->flow == PL_FLOW_CALL && decoded->target == range.start)))
            PL_TRY_ALLOC(
                pl_vector_push(&symbol->targets, (struct pl_code_target){decoded->target, NULL}));
    }
    pl_vector_sort_by_key(&symbol->targets);
    size_t kept = 0;
    for (size_t index = 0; index < symbol->targets.count; index++) {
        uint64_t target = symbol->targets.items[index].elf_vaddr;
        if (kept && symbol->targets.items[kept - 1].elf_vaddr == target)
            continue;
        const struct pl_symbol *found = pl_symbols_find(&reader->image->symbols, target);
        if (found)
            symbol->targets.items[kept++] = (struct pl_code_target){target, found->name};
    }
    symbol->targets.count = kept;
    return NULL;
}

struct pl_error *pl_code_reader_read(struct pl_code_reader *reader,
                                     struct pl_sampled_symbol *sampled, struct pl_buffer *stored)
{
    struct pl_symbol_code *symbol = &reader->code;
    reader->decoded.all.count = symbol->lines.count = symbol->targets.count = 0;
    if (sampled->keeps_code || sampled->needs_prologue)
        PL_TRY(decode_symbol(reader, sampled->range));
    if (sampled->needs_prologue)
        PL_TRY(pl_measure_frame(reader->image->arch, &reader->decoded, &sampled->frame));
    if (!sampled->keeps_code || !reader->decoded.all.count)
        return NULL;
    if (sampled->part)
        PL_TRY(add_lines(symbol, sampled));
    /* The addresses of JIT code are places in its dump, so distances between them mean nothing. */
    if (reader->image->kind != PL_IMAGE_JIT)
        PL_TRY(add_targets(reader, sampled->range));
    size_t size_before = stored->size;
    pl_symbol_code_encode(symbol, stored);
    PL_TRY_ALLOC(!stored->failed);
    sampled->stored_size = stored->size - size_before;
    return NULL;
}
