/* Encodes and decodes what a report keeps about machine code. */
#include "code/stored.h"

void pl_frame_sizes_add(struct pl_buffer *stored, uint32_t symbol, struct pl_frame_size size)
{
    if (!stored->size)
        pl_buffer_put_u8(stored, PL_CODE_VERSION);
    pl_buffer_put_uleb(stored, symbol);
    pl_buffer_put_uleb(stored, size.bytes);
    pl_buffer_put_u8(stored, size.kind);
    pl_buffer_put_u8(stored, size.origin);
}

struct pl_cursor pl_frame_sizes_open(struct pl_bytes stored)
{
    struct pl_cursor cursor = pl_cursor_of(stored);
    if (pl_cursor_u8(&cursor) != PL_CODE_VERSION)
        pl_cursor_fail(&cursor);
    return cursor;
}

bool pl_frame_sizes_next(struct pl_cursor *cursor, uint32_t *symbol, struct pl_frame_size *size)
{
    *symbol = (uint32_t)pl_cursor_uleb(cursor);
    size->bytes = (uint32_t)pl_cursor_uleb(cursor);
    size->kind = pl_cursor_u8(cursor);
    size->origin = pl_cursor_u8(cursor);
    if (size->kind >= PL_FRAME_KIND_COUNT)
        *size = (struct pl_frame_size){0};
    return !cursor->failed;
}

void pl_symbol_code_deinit(struct pl_symbol_code *symbol)
{
    pl_vector_deinit(&symbol->spans);
    pl_vector_deinit(&symbol->lines);
    pl_vector_deinit(&symbol->targets);
}

/* Numbers are ULEBs, and each list starts with its length. */
void pl_symbol_code_encode(const struct pl_symbol_code *symbol, struct pl_buffer *stored)
{
    const struct pl_machine_code *code = &symbol->code;
    pl_buffer_put_u8(stored, PL_CODE_VERSION);
    pl_buffer_put_uleb(stored, code->arch);
    pl_buffer_put_uleb(stored, code->is_unrelocated);
    pl_buffer_put_uleb(stored, code->elf_vaddr);
    pl_buffer_put_uleb(stored, code->bytes.size);
    pl_buffer_put(stored, code->bytes.data, code->bytes.size);
    pl_buffer_put_uleb(stored, code->span_count);
    for (size_t index = 0; index < code->span_count; index++) {
        pl_buffer_put_uleb(stored, code->spans[index].offset);
        pl_buffer_put_uleb(stored, code->spans[index].kind);
    }
    pl_buffer_put_uleb(stored, symbol->lines.count);
    for (size_t index = 0; index < symbol->lines.count; index++) {
        const struct pl_code_line *line = &symbol->lines.items[index];
        pl_buffer_put_uleb(stored, line->offset - (index ? line[-1].offset : 0));
        pl_buffer_put_uleb(stored, (uint32_t)(line->file + 1));
        pl_buffer_put_uleb(stored, line->line);
    }
    pl_buffer_put_uleb(stored, symbol->targets.count);
    for (size_t index = 0; index < symbol->targets.count; index++) {
        pl_buffer_put_uleb(stored, symbol->targets.items[index].elf_vaddr);
        pl_buffer_put_string(stored, symbol->targets.items[index].name);
    }
}

static size_t read_count(struct pl_cursor *cursor)
{
    uint64_t count = pl_cursor_uleb(cursor);
    return pl_cursor_expect(cursor, count, 1) ? (size_t)count : 0;
}

static struct pl_error *decode_spans(struct pl_cursor *cursor, struct pl_symbol_code *symbol)
{
    PL_TRY_ALLOC(pl_vector_resize(&symbol->spans, read_count(cursor)));
    for (size_t index = 0; index < symbol->spans.count; index++) {
        uint64_t offset = pl_cursor_uleb(cursor);
        uint64_t kind = pl_cursor_uleb(cursor);
        bool is_in_order = index ? offset >= symbol->spans.items[index - 1].offset : offset == 0;
        if (!is_in_order || offset > symbol->code.bytes.size || kind > PL_SPAN_DATA)
            pl_cursor_fail(cursor);
        symbol->spans.items[index] = (struct pl_span){(uint32_t)offset, (uint32_t)kind};
    }
    symbol->code.spans = symbol->spans.items;
    symbol->code.span_count = symbol->spans.count;
    return NULL;
}

static struct pl_error *decode_lists(struct pl_cursor *cursor, struct pl_symbol_code *symbol)
{
    struct pl_code_line line = {0};
    size_t count = read_count(cursor);
    for (size_t index = 0; index < count && !cursor->failed; index++) {
        line.offset += pl_cursor_uleb(cursor);
        line.file = (uint32_t)pl_cursor_uleb(cursor) - 1;
        line.line = (uint32_t)pl_cursor_uleb(cursor);
        PL_TRY_ALLOC(pl_vector_push(&symbol->lines, line));
    }
    count = read_count(cursor);
    for (size_t index = 0; index < count && !cursor->failed; index++) {
        struct pl_code_target target = {.elf_vaddr = pl_cursor_uleb(cursor)};
        target.name = pl_cursor_string(cursor);
        PL_TRY_ALLOC(pl_vector_push(&symbol->targets, target));
    }
    return NULL;
}

struct pl_error *pl_symbol_code_decode(struct pl_bytes stored, struct pl_symbol_code *symbol)
{
    struct pl_cursor cursor = pl_cursor_of(stored);
    unsigned version = pl_cursor_u8(&cursor);
    if (version > PL_CODE_VERSION)
        return pl_error_advise(pl_error_create(PL_ERROR_UNSUPPORTED,
                                               "the report's machine code has the newer format %u, "
                                               "and this Pathline reads up to %d",
                                               version, PL_CODE_VERSION),
                               "upgrade Pathline");
    symbol->code.arch = (enum pl_arch)pl_cursor_uleb(&cursor);
    symbol->code.is_unrelocated = pl_cursor_uleb(&cursor) & 1;
    symbol->code.elf_vaddr = pl_cursor_uleb(&cursor);
    symbol->code.bytes = pl_cursor_bytes(&cursor, pl_cursor_uleb(&cursor));
    if (symbol->code.bytes.size > PL_CODE_MAX_SIZE)
        pl_cursor_fail(&cursor);
    PL_TRY(decode_spans(&cursor, symbol));
    PL_TRY(decode_lists(&cursor, symbol));
    if (cursor.failed)
        return pl_error_advise(
            pl_error_create(PL_ERROR_FORMAT, "the report's machine code is damaged"),
            "analyse the capture again");
    return NULL;
}
