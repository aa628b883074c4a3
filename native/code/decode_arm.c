/* A32 and T32, after chapters F3 to F5 of the Arm Architecture Reference Manual. */
#include "base/arm_fields.h"
#include "code/decode.h"

enum {
    WORD = 4,
    THUMB_FRAME_POINTER = 7,
    ARM_FRAME_POINTER = 11,
    SP = 13,
    LR = 14,
    ALWAYS = 14,
    UNCONDITIONAL = 15,
};

/* These are alike in both instruction sets, but for the condition. */
static const struct pl_pattern PUSH_MULTIPLE = {0x0fff0000, 0x092d0000};
static const struct pl_pattern POP_MULTIPLE = {0x0fff0000, 0x08bd0000};
static const struct pl_pattern VPUSH = {0x0fbf0e00, 0x0d2d0a00};
static const struct pl_pattern VPOP = {0x0fbf0e00, 0x0cbd0a00};

static const struct pl_pattern ARM_B_OR_BL = {0x0e000000, 0x0a000000};
static const struct pl_pattern ARM_BX_OR_BLX = {0x0fffffd0, 0x012fff10};
static const struct pl_pattern ARM_LOAD_MULTIPLE_WITH_PC = {0x0e108000, 0x08108000};
static const struct pl_pattern ARM_LOAD_PC = {0x0c50f000, 0x0410f000};
static const struct pl_pattern ARM_ADD_REGISTER_TO_PC = {0x0fe0f010, 0x0080f000};
static const struct pl_pattern ARM_MOV_TO_PC = {0x0feffff0, 0x01a0f000};
static const struct pl_pattern ARM_SUB_FROM_SP = {0x0de0f000, 0x0040d000};
static const struct pl_pattern ARM_ADD_TO_SP = {0x0de0f000, 0x0080d000};
static const struct pl_pattern ARM_MOV_TO_SP = {0x0feffff0, 0x01a0d000};
static const struct pl_pattern ARM_CLEAR_BITS_OF_SP = {0x0fc0f000, 0x03c0d000};
static const struct pl_pattern ARM_STORE_BELOW_SP = {0x0fff0000, 0x052d0000};
static const struct pl_pattern ARM_LOAD_ABOVE_SP = {0x0fff0000, 0x049d0000};
static const struct pl_pattern ARM_STORE_PAIR_BELOW_SP = {0x0fff00f0, 0x016d00f0};
static const struct pl_pattern ARM_LOAD_PAIR_ABOVE_SP = {0x0fff00f0, 0x00cd00d0};

static const struct pl_pattern NARROW_B = {0xf800, 0xe000};
static const struct pl_pattern NARROW_B_CONDITIONAL = {0xf000, 0xd000};
static const struct pl_pattern NARROW_CBZ_OR_CBNZ = {0xf500, 0xb100};
static const struct pl_pattern NARROW_BX_OR_BLX = {0xff00, 0x4700};
static const struct pl_pattern NARROW_IT = {0xff00, 0xbf00};
static const struct pl_pattern NARROW_PUSH_OR_POP = {0xf600, 0xb400};
static const struct pl_pattern NARROW_ADJUST_SP = {0xff00, 0xb000};
static const struct pl_pattern NARROW_ADD_TO_SP = {0xff87, 0x4485};
static const struct pl_pattern NARROW_MOV_TO_SP = {0xff87, 0x4685};
static const struct pl_pattern NARROW_MOV_TO_PC = {0xff87, 0x4687};

static const struct pl_pattern WIDE_BRANCH = {0xf8008000, 0xf0008000};
static const struct pl_pattern WIDE_TABLE_BRANCH = {0xfff0ffe0, 0xe8d0f000};
static const struct pl_pattern WIDE_LOAD_PC = {0xff70f000, 0xf850f000};
static const struct pl_pattern WIDE_LOAD_MULTIPLE_WITH_PC = {0xfe508000, 0xe8108000};
static const struct pl_pattern WIDE_SUB_VALUE_FROM_SP = {0xfbe08f00, 0xf1a00d00};
static const struct pl_pattern WIDE_ADD_VALUE_TO_SP = {0xfbe08f00, 0xf1000d00};
static const struct pl_pattern WIDE_SUBW_FROM_SP = {0xfbf08f00, 0xf2a00d00};
static const struct pl_pattern WIDE_ADDW_TO_SP = {0xfbf08f00, 0xf2000d00};
static const struct pl_pattern WIDE_SUB_REGISTER_FROM_SP = {0xffe08f00, 0xeba00d00};
static const struct pl_pattern WIDE_SINGLE_WITH_SP_WRITEBACK = {0xffef0900, 0xf84d0900};
static const struct pl_pattern WIDE_STORE_PAIR_BELOW_SP = {0xffff0000, 0xe96d0000};
static const struct pl_pattern WIDE_LOAD_PAIR_ABOVE_SP = {0xffff0000, 0xe8fd0000};

static void copy_to_sp(struct pl_decoded *decoded, unsigned source)
{
    bool is_frame_pointer = source == THUMB_FRAME_POINTER || source == ARM_FRAME_POINTER;
    decoded->effect = is_frame_pointer ? PL_STACK_RESTORED : PL_STACK_VARIES;
}

/* SP becomes `source` less `growth`. */
static void adjust(struct pl_decoded *decoded, unsigned source, int64_t growth)
{
    if (source == SP)
        pl_decoded_grow(decoded, growth);
    else
        copy_to_sp(decoded, source);
}

static void jump_to_register(struct pl_decoded *decoded, unsigned number, bool links)
{
    decoded->flow = links ? PL_FLOW_CALL : number == LR ? PL_FLOW_RETURN : PL_FLOW_JUMP;
}

static bool find_push_or_pop(struct pl_decoded *decoded, uint32_t word)
{
    int64_t words = 0;
    if (pl_fits(word, PUSH_MULTIPLE) || pl_fits(word, POP_MULTIPLE))
        words = pl_count_bits(pl_field(word, 15, 0));
    else if (pl_fits(word, VPUSH) || pl_fits(word, VPOP))
        words = pl_field(word, 7, 0);
    if (words)
        pl_decoded_grow(decoded, pl_field(word, 20, 20) ? -WORD * words : WORD * words);
    return words != 0;
}

static void apply_condition(struct pl_decoded *decoded)
{
    if (decoded->flow == PL_FLOW_JUMP)
        decoded->flow = PL_FLOW_BRANCH;
    else
        decoded->is_conditional = true;
}

static void find_arm_flow(struct pl_decoded *decoded, uint32_t word)
{
    if (pl_fits(word, ARM_B_OR_BL)) {
        int64_t distance = pl_arm_branch_distance(word);
        if (pl_field(word, 31, 28) == UNCONDITIONAL)
            pl_decoded_lead(decoded, PL_FLOW_CALL, distance + 2 * pl_field(word, 24, 24));
        else
            pl_decoded_lead(decoded, pl_field(word, 24, 24) ? PL_FLOW_CALL : PL_FLOW_JUMP,
                            distance);
    } else if (pl_field(word, 31, 28) == UNCONDITIONAL) {
        return;
    } else if (pl_fits(word, ARM_BX_OR_BLX) || pl_fits(word, ARM_MOV_TO_PC)) {
        jump_to_register(decoded, pl_field(word, 3, 0), pl_field(word, 5, 5));
    } else if (pl_fits(word, ARM_LOAD_MULTIPLE_WITH_PC)) {
        decoded->flow = PL_FLOW_RETURN;
    } else if (pl_fits(word, ARM_LOAD_PC) || pl_fits(word, ARM_ADD_REGISTER_TO_PC)) {
        decoded->flow = pl_field(word, 19, 16) == SP ? PL_FLOW_RETURN : PL_FLOW_JUMP;
    }
}

static void find_arm_effect(struct pl_decoded *decoded, uint32_t word)
{
    int64_t value = pl_arm_constant(word);
    int64_t split_value = pl_field(word, 11, 8) << 4 | pl_field(word, 3, 0);
    bool has_value = pl_field(word, 25, 25);
    bool is_arithmetic = has_value || !pl_field(word, 4, 4);
    if (pl_field(word, 31, 28) == UNCONDITIONAL || find_push_or_pop(decoded, word))
        return;
    if (pl_fits(word, ARM_STORE_BELOW_SP))
        pl_decoded_grow(decoded, pl_field(word, 11, 0));
    else if (pl_fits(word, ARM_LOAD_ABOVE_SP))
        pl_decoded_grow(decoded, -(int64_t)pl_field(word, 11, 0));
    else if (pl_fits(word, ARM_STORE_PAIR_BELOW_SP) || pl_fits(word, ARM_LOAD_PAIR_ABOVE_SP))
        pl_decoded_grow(decoded, pl_field(word, 23, 23) ? -split_value : split_value);
    else if (has_value && (pl_fits(word, ARM_SUB_FROM_SP) || pl_fits(word, ARM_ADD_TO_SP)))
        adjust(decoded, pl_field(word, 19, 16), pl_fits(word, ARM_SUB_FROM_SP) ? value : -value);
    else if ((is_arithmetic && pl_fits(word, ARM_SUB_FROM_SP)) ||
             pl_fits(word, ARM_CLEAR_BITS_OF_SP))
        decoded->effect = PL_STACK_VARIES;
    else if (pl_fits(word, ARM_MOV_TO_SP))
        copy_to_sp(decoded, pl_field(word, 3, 0));
}

void pl_decode_arm(struct pl_decoder *decoder)
{
    uint32_t word = pl_cursor_u32(&decoder->cursor);
    find_arm_flow(decoder->decoded, word);
    find_arm_effect(decoder->decoded, word);
    if (pl_field(word, 31, 28) < ALWAYS)
        apply_condition(decoder->decoded);
}

static void decode_narrow(struct pl_decoder *decoder, uint32_t half)
{
    struct pl_decoded *decoded = decoder->decoded;
    if (pl_fits(half, NARROW_B)) {
        pl_decoded_lead(decoded, PL_FLOW_JUMP, pl_thumb_branch_distance(half, 11));
    } else if (pl_fits(half, NARROW_B_CONDITIONAL) && pl_field(half, 11, 8) < ALWAYS) {
        pl_decoded_lead(decoded, PL_FLOW_BRANCH, pl_thumb_branch_distance(half, 8));
    } else if (pl_fits(half, NARROW_CBZ_OR_CBNZ)) {
        pl_decoded_lead(decoded, PL_FLOW_BRANCH, pl_thumb_compare_distance(half));
    } else if (pl_fits(half, NARROW_BX_OR_BLX) || pl_fits(half, NARROW_MOV_TO_PC)) {
        jump_to_register(decoded, pl_field(half, 6, 3), pl_field(half, 8, 7) == 3);
    } else if (pl_fits(half, NARROW_IT) && pl_field(half, 3, 0)) {
        decoder->conditional_left = pl_thumb_block_length(half);
    } else if (pl_fits(half, NARROW_PUSH_OR_POP)) {
        int64_t bytes = WORD * pl_count_bits(pl_field(half, 8, 0));
        bool pops = pl_field(half, 11, 11);
        pl_decoded_grow(decoded, pops ? -bytes : bytes);
        decoded->flow = pops && pl_field(half, 8, 8) ? PL_FLOW_RETURN : PL_FLOW_PLAIN;
    } else if (pl_fits(half, NARROW_ADJUST_SP)) {
        int64_t bytes = WORD * pl_field(half, 6, 0);
        pl_decoded_grow(decoded, pl_field(half, 7, 7) ? bytes : -bytes);
    } else if (pl_fits(half, NARROW_MOV_TO_SP)) {
        copy_to_sp(decoded, pl_field(half, 6, 3));
    } else if (pl_fits(half, NARROW_ADD_TO_SP)) {
        decoded->effect = PL_STACK_VARIES;
    }
}

static void decode_wide_branch(struct pl_decoded *decoded, uint32_t word)
{
    bool links = pl_field(word, 14, 14);
    bool stays_thumb = pl_field(word, 12, 12);
    if (links || stays_thumb) {
        int64_t misalignment = stays_thumb ? 0 : (int64_t)(decoded->elf_vaddr % WORD);
        pl_decoded_lead(decoded, links ? PL_FLOW_CALL : PL_FLOW_JUMP,
                        pl_thumb_far_distance(word) - misalignment);
    } else if (pl_field(word, 25, 22) < ALWAYS) {
        pl_decoded_lead(decoded, PL_FLOW_BRANCH, pl_thumb_conditional_distance(word));
    }
}

static void find_wide_effect(struct pl_decoded *decoded, uint32_t word)
{
    unsigned source = pl_field(word, 19, 16);
    int64_t sign = pl_field(word, 23, 23) ? 1 : -1;
    int64_t byte = pl_field(word, 7, 0);
    if (pl_field(word, 31, 28) == ALWAYS && find_push_or_pop(decoded, word))
        return;
    if (pl_fits(word, WIDE_SUB_VALUE_FROM_SP) || pl_fits(word, WIDE_ADD_VALUE_TO_SP))
        adjust(decoded, source, sign * pl_thumb_constant(word));
    else if (pl_fits(word, WIDE_SUBW_FROM_SP) || pl_fits(word, WIDE_ADDW_TO_SP))
        adjust(decoded, source, sign * pl_thumb_plain_constant(word));
    else if (pl_fits(word, WIDE_SUB_REGISTER_FROM_SP))
        decoded->effect = PL_STACK_VARIES;
    else if (pl_fits(word, WIDE_SINGLE_WITH_SP_WRITEBACK))
        pl_decoded_grow(decoded, pl_field(word, 9, 9) ? -byte : byte);
    else if (pl_fits(word, WIDE_STORE_PAIR_BELOW_SP) || pl_fits(word, WIDE_LOAD_PAIR_ABOVE_SP))
        pl_decoded_grow(decoded, -sign * WORD * byte);
}

static void decode_wide(struct pl_decoded *decoded, uint32_t word)
{
    if (pl_fits(word, WIDE_BRANCH))
        decode_wide_branch(decoded, word);
    else if (pl_fits(word, WIDE_TABLE_BRANCH))
        decoded->flow = PL_FLOW_JUMP;
    else if (pl_fits(word, WIDE_LOAD_PC) || pl_fits(word, WIDE_LOAD_MULTIPLE_WITH_PC))
        decoded->flow = pl_field(word, 19, 16) == SP ? PL_FLOW_RETURN : PL_FLOW_JUMP;
    else
        find_wide_effect(decoded, word);
}

void pl_decode_thumb(struct pl_decoder *decoder)
{
    bool is_conditional = decoder->conditional_left > 0;
    decoder->conditional_left -= is_conditional;
    uint32_t half = pl_cursor_u16(&decoder->cursor);
    if (!pl_thumb_is_wide(half))
        decode_narrow(decoder, half);
    else
        decode_wide(decoder->decoded, half << 16 | pl_cursor_u16(&decoder->cursor));
    if (is_conditional)
        apply_condition(decoder->decoded);
}
