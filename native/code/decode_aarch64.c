/* A64, after chapter C4 of the Arm Architecture Reference Manual. */
#include "code/decode.h"

static const struct pl_pattern B_OR_BL = {0x7c000000, 0x14000000};
static const struct pl_pattern B_CONDITIONAL = {0xff000000, 0x54000000};
static const struct pl_pattern CBZ_OR_CBNZ = {0x7e000000, 0x34000000};
static const struct pl_pattern TBZ_OR_TBNZ = {0x7e000000, 0x36000000};
static const struct pl_pattern BRANCH_TO_REGISTER = {0xfe800000, 0xd6000000};
static const struct pl_pattern MOVZ = {0x7f800000, 0x52800000};
static const struct pl_pattern MOVK = {0x7f800000, 0x72800000};
static const struct pl_pattern ADD_OR_SUB_VALUE_TO_SP = {0xbf80001f, 0x9100001f};
static const struct pl_pattern ADD_OR_SUB_REGISTER_TO_SP = {0xbfe0001f, 0x8b20001f};
static const struct pl_pattern AND_VALUE_TO_SP = {0xff80001f, 0x9200001f};
static const struct pl_pattern ADDVL_TO_SP = {0xffa0f81f, 0x0420501f};
static const struct pl_pattern PAIR_WITH_SP_WRITEBACK = {0x3a8003e0, 0x288003e0};
static const struct pl_pattern SINGLE_WITH_SP_WRITEBACK = {0x3b2007e0, 0x380007e0};

enum {
    FRAME_POINTER = 29,
    STACK_POINTER = 31,
    INSTRUCTION_SIZE = 4,
    /* How long a constant is trusted to stay in its register. */
    CONSTANT_REACH = 8 * INSTRUCTION_SIZE,
};

static bool find_flow(struct pl_decoded *decoded, uint32_t word)
{
    static const uint8_t register_flows[] = {PL_FLOW_JUMP, PL_FLOW_CALL, PL_FLOW_RETURN,
                                             PL_FLOW_PLAIN};
    if (pl_fits(word, B_OR_BL))
        pl_decoded_lead(decoded, pl_field(word, 31, 31) ? PL_FLOW_CALL : PL_FLOW_JUMP,
                        pl_signed(pl_field(word, 25, 0), 26) * INSTRUCTION_SIZE);
    else if (pl_fits(word, B_CONDITIONAL) || pl_fits(word, CBZ_OR_CBNZ))
        pl_decoded_lead(decoded, PL_FLOW_BRANCH,
                        pl_signed(pl_field(word, 23, 5), 19) * INSTRUCTION_SIZE);
    else if (pl_fits(word, TBZ_OR_TBNZ))
        pl_decoded_lead(decoded, PL_FLOW_BRANCH,
                        pl_signed(pl_field(word, 18, 5), 14) * INSTRUCTION_SIZE);
    else if (pl_fits(word, BRANCH_TO_REGISTER))
        decoded->flow = register_flows[pl_field(word, 22, 21)];
    return decoded->flow != PL_FLOW_PLAIN;
}

static bool knows_constant(const struct pl_decoder *decoder, unsigned number)
{
    return decoder->constant_vaddr && decoder->constant_register == number &&
           decoder->decoded->elf_vaddr - decoder->constant_vaddr < CONSTANT_REACH;
}

/* Any other instruction that names the register where a destination stands may overwrite it. */
static void track_constant(struct pl_decoder *decoder, uint32_t word)
{
    unsigned destination = pl_field(word, 4, 0);
    unsigned shift = 16 * pl_field(word, 22, 21);
    uint64_t part = (uint64_t)pl_field(word, 20, 5) << shift;
    if (pl_fits(word, MOVZ)) {
        decoder->constant_register = destination;
        decoder->constant = part;
        decoder->constant_vaddr = decoder->decoded->elf_vaddr + INSTRUCTION_SIZE;
    } else if (pl_fits(word, MOVK) && knows_constant(decoder, destination)) {
        decoder->constant = (decoder->constant & ~((uint64_t)UINT16_MAX << shift)) | part;
    } else if (destination == decoder->constant_register) {
        decoder->constant_vaddr = 0;
    }
}

static void adjust(struct pl_decoded *decoded, uint32_t word, uint64_t amount)
{
    unsigned source = pl_field(word, 9, 5);
    if (source == STACK_POINTER && amount <= INT32_MAX)
        pl_decoded_grow(decoded, pl_field(word, 30, 30) ? (int64_t)amount : -(int64_t)amount);
    else
        decoded->effect = source == FRAME_POINTER ? PL_STACK_RESTORED : PL_STACK_VARIES;
}

static void find_effect(struct pl_decoder *decoder, uint32_t word)
{
    struct pl_decoded *decoded = decoder->decoded;
    if (pl_fits(word, ADD_OR_SUB_VALUE_TO_SP)) {
        adjust(decoded, word, pl_field(word, 21, 10) << 12 * pl_field(word, 22, 22));
    } else if (pl_fits(word, ADD_OR_SUB_REGISTER_TO_SP)) {
        if (knows_constant(decoder, pl_field(word, 20, 16)))
            adjust(decoded, word, decoder->constant << pl_field(word, 12, 10));
        else if (pl_field(word, 30, 30))
            decoded->effect = PL_STACK_VARIES;
        else
            decoded->effect = PL_STACK_RESTORED;
    } else if (pl_fits(word, AND_VALUE_TO_SP) || pl_fits(word, ADDVL_TO_SP)) {
        decoded->effect = PL_STACK_VARIES;
    } else if (pl_fits(word, PAIR_WITH_SP_WRITEBACK)) {
        unsigned scale = pl_field(word, 26, 26) ? pl_field(word, 31, 30) : pl_field(word, 31, 31);
        pl_decoded_grow(decoded, -pl_signed(pl_field(word, 21, 15), 7) * (4 << scale));
    } else if (pl_fits(word, SINGLE_WITH_SP_WRITEBACK)) {
        pl_decoded_grow(decoded, -pl_signed(pl_field(word, 20, 12), 9));
    }
}

void pl_decode_aarch64(struct pl_decoder *decoder)
{
    uint32_t word = pl_cursor_u32(&decoder->cursor);
    if (find_flow(decoder->decoded, word)) {
        decoder->constant_vaddr = 0;
        return;
    }
    find_effect(decoder, word);
    track_constant(decoder, word);
}
