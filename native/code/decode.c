/* Sweeps over a symbol's spans with the decoder for each. */
#include "code/decode.h"

typedef void instruction_decoder(struct pl_decoder *decoder);

/* Whole words where they are aligned, as literal pools are. */
static void decode_data(struct pl_decoder *decoder)
{
    size_t size = sizeof(uint32_t);
    while (size > 1 &&
           (size > pl_cursor_left(&decoder->cursor) || decoder->decoded->elf_vaddr % size))
        size /= 2;
    pl_cursor_skip(&decoder->cursor, size);
    decoder->decoded->flow = PL_FLOW_DATA;
}

static instruction_decoder *decoder_for(enum pl_arch arch, enum pl_span_kind kind)
{
    if (kind == PL_SPAN_DATA)
        return decode_data;
    switch (arch) {
    case PL_ARCH_X86_64:
    case PL_ARCH_X86:
        return pl_decode_x86;
    case PL_ARCH_AARCH64:
        return pl_decode_aarch64;
    case PL_ARCH_ARM:
        return kind == PL_SPAN_THUMB ? pl_decode_thumb : pl_decode_arm;
    default:
        return decode_data;
    }
}

static bool decode_span(const struct pl_machine_code *code, size_t span,
                        struct pl_decoded_list *list)
{
    instruction_decoder *decode = decoder_for(code->arch, code->spans[span].kind);
    struct pl_decoder decoder = {.is_64_bit = code->arch != PL_ARCH_X86};
    uint32_t end = pl_span_end(code, span);
    for (uint32_t offset = code->spans[span].offset; offset < end;) {
        struct pl_decoded fresh = {.elf_vaddr = code->elf_vaddr + offset};
        if (!pl_vector_push(&list->all, fresh))
            return false;
        struct pl_decoded *decoded = pl_vector_last(&list->all);
        decoder.decoded = decoded;
        decoder.cursor = pl_cursor_over(code->bytes.data + offset, end - offset);
        decode(&decoder);
        decoded->size = (uint8_t)pl_cursor_offset(&decoder.cursor);
        if (decoder.cursor.failed)
            *decoded = (struct pl_decoded){
                .elf_vaddr = fresh.elf_vaddr, .size = 1, .flow = PL_FLOW_UNKNOWN};
        /* What still awaits its relocation leads to itself, or just past itself. */
        if (code->is_unrelocated && decoded->target - decoded->elf_vaddr <= decoded->size)
            decoded->has_target = false;
        offset += decoded->size;
    }
    return true;
}

bool pl_decode(const struct pl_machine_code *code, struct pl_decoded_list *list)
{
    list->all.count = 0;
    for (size_t span = 0; span < code->span_count; span++) {
        if (!decode_span(code, span, list))
            return false;
    }
    return true;
}

uint32_t pl_decoded_find(const struct pl_decoded_list *decoded, uint64_t elf_vaddr)
{
    size_t up_to = pl_vector_count_up_to(&decoded->all, elf_vaddr);
    return up_to && decoded->all.items[up_to - 1].elf_vaddr == elf_vaddr ? (uint32_t)up_to - 1
                                                                         : PL_NONE;
}
