/* Joins stored code with its disassembly, and gives each jump a lane. */
#include "query/listing.h"

#include "code/disassembly.h"

enum {
    MAX_LANES = 64
};

struct arrow {
    uint64_t length;
    uint32_t from;
};

void pl_listing_deinit(struct pl_listing *listing)
{
    pl_buffer_deinit(&listing->stored);
    pl_symbol_code_deinit(&listing->code);
    pl_vector_deinit(&listing->decoded.all);
}

static int compare_arrows(const void *left_item, const void *right_item)
{
    const struct arrow *left = left_item;
    const struct arrow *right = right_item;
    int order = PL_COMPARE(left->length, right->length);
    return order ? order : PL_COMPARE(left->from, right->from);
}

/* Takes the innermost lane that is free beside all these rows. */
static uint32_t take_lane(uint64_t *lanes_in_use, uint32_t first, uint32_t last)
{
    uint64_t taken = 0;
    for (uint32_t row = first; row <= last && ~taken; row++)
        taken |= lanes_in_use[row];
    if (!~taken)
        return PL_NONE;
    unsigned lane = pl_lowest_bit(~taken);
    for (uint32_t row = first; row <= last; row++)
        lanes_in_use[row] |= UINT64_C(1) << lane;
    return lane;
}

/* Short arrows go first, so that inner loops lie nearest the code. */
static struct pl_error *assign_lanes(struct pl_request *request, struct pl_listing *listing)
{
    _Static_assert(MAX_LANES == 8 * sizeof(uint64_t), "a row's lanes are the bits of a word");
    PL_AUTO_VECTOR PL_VECTOR(struct arrow) arrows = {0};
    uint64_t *lanes_in_use;
    PL_TRY_ARRAY(&request->arena, lanes_in_use, listing->decoded.all.count);
    for (uint32_t row = 0; row < listing->decoded.all.count; row++) {
        uint32_t target = listing->instructions[row].target;
        if (target != PL_NONE)
            PL_TRY_ALLOC(pl_vector_push(
                &arrows, (struct arrow){PL_MAX(row, target) - PL_MIN(row, target), row}));
    }
    pl_vector_sort(&arrows, compare_arrows);
    for (size_t index = 0; index < arrows.count; index++) {
        PL_TRY(pl_request_poll(request, index));
        uint32_t row = arrows.items[index].from;
        struct pl_listed_instruction *jump = &listing->instructions[row];
        jump->lane = take_lane(lanes_in_use, PL_MIN(row, jump->target), PL_MAX(row, jump->target));
    }
    return NULL;
}

static const char *name_of_target(const struct pl_symbol_code *code, uint64_t elf_vaddr)
{
    size_t up_to = pl_vector_count_up_to(&code->targets, elf_vaddr);
    return up_to && code->targets.items[up_to - 1].elf_vaddr == elf_vaddr
               ? code->targets.items[up_to - 1].name
               : "";
}

static struct pl_error *read_texts(struct pl_request *request, struct pl_listing *listing,
                                   struct pl_cursor *reply)
{
    PL_TRY_ARRAY(&request->arena, listing->instructions, listing->decoded.all.count);
    for (size_t index = 0; index < listing->code.targets.count; index++)
        listing->code.targets.items[index].name = pl_cursor_string(reply);
    for (size_t row = 0; row < listing->decoded.all.count; row++) {
        const struct pl_decoded *decoded = &listing->decoded.all.items[row];
        struct pl_listed_instruction *instruction = &listing->instructions[row];
        instruction->mnemonic = pl_cursor_string(reply);
        instruction->operands = pl_cursor_string(reply);
        instruction->target = decoded->has_target && decoded->flow != PL_FLOW_CALL
                                  ? pl_decoded_find(&listing->decoded, decoded->target)
                                  : PL_NONE;
        instruction->target_name = decoded->has_target && instruction->target == PL_NONE
                                       ? name_of_target(&listing->code, decoded->target)
                                       : "";
        instruction->lane = PL_NONE;
    }
    if (reply->failed)
        return pl_error_create(PL_ERROR_CRASHED, "the disassembler's answer broke off");
    return assign_lanes(request, listing);
}

struct pl_error *pl_listings_make(struct pl_request *request, struct pl_listing *listings,
                                  size_t count)
{
    struct pl_bytes *stored;
    PL_TRY_ARRAY(&request->arena, stored, count);
    for (size_t index = 0; index < count; index++) {
        struct pl_listing *listing = &listings[index];
        PL_TRY(pl_reader_attachment(request->report->reader, PL_ATTACHMENT_CODE, listing->symbol,
                                    &listing->stored));
        stored[index] = pl_buffer_bytes(&listing->stored);
        PL_TRY(pl_symbol_code_decode(stored[index], &listing->code));
        PL_TRY_ALLOC(pl_decode(&listing->code.code, &listing->decoded));
    }
    PL_AUTO_BUFFER struct pl_buffer reply = {0};
    PL_TRY(pl_disassemble(request->query.program, stored, count, request->cancel, &reply));
    const char *texts = pl_arena_copy(&request->arena, reply.data, reply.size);
    PL_TRY_ALLOC(texts);
    struct pl_cursor cursor = pl_cursor_over(texts, reply.size);
    for (size_t index = 0; index < count; index++)
        PL_TRY(read_texts(request, &listings[index], &cursor));
    return NULL;
}
