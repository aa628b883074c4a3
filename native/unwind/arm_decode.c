/* Decodes as much of A32 and T32 as it takes to follow a function to its return (Arm Architecture
 * Reference Manual for ARMv7-A, chapters A5 and A6). The masks are the manual's bit patterns. */
#include "unwind/arm_decode.h"

#include "base/arm_fields.h"

enum {
    WORD = 4,
    ALWAYS = 0xe,
};

typedef struct pl_arm_instruction instruction;

static uint32_t bit_if(bool condition, uint32_t index)
{
    return condition ? 1U << index : 0;
}

static instruction only(enum pl_arm_effect effect)
{
    return (instruction){.effect = effect};
}

static instruction writes(uint32_t registers)
{
    return (instruction){.effect = registers >> PL_ARM_PC & 1 ? PL_ARM_DEAD_END : PL_ARM_PLAIN,
                         .registers = registers};
}

static instruction jump(uint32_t source)
{
    return (instruction){.effect = PL_ARM_JUMP, .source = (uint8_t)source};
}

static instruction add(uint32_t target, uint32_t source, uint32_t amount, bool subtracts)
{
    if (target == PL_ARM_PC)
        return amount ? only(PL_ARM_DEAD_END) : jump(source);
    return (instruction){.effect = PL_ARM_ADD,
                         .target = (uint8_t)target,
                         .source = (uint8_t)source,
                         .amount = (int32_t)(subtracts ? -amount : amount)};
}

static instruction transfer(enum pl_arm_effect effect, uint32_t registers, uint32_t amount,
                            uint32_t offset)
{
    return (instruction){.effect = effect,
                         .registers = registers,
                         .amount = (int32_t)amount,
                         .offset = (int32_t)offset};
}

static instruction transfer_list(enum pl_arm_effect effect, uint32_t registers)
{
    return transfer(effect, registers, pl_count_bits(registers) * WORD, 0);
}

static instruction branch(int64_t distance, bool is_conditional)
{
    return (instruction){
        .effect = PL_ARM_BRANCH, .amount = (int32_t)distance, .is_conditional = is_conditional};
}

/* A load or store of one register or a pair, with an immediate offset. */
struct access {
    bool loads;
    uint32_t registers;
    uint32_t base;
    uint32_t distance;
    bool goes_up;
    bool is_before; /* the offset applies to this access */
    bool writes_back;
};

static instruction decode_access(struct access access)
{
    uint32_t step = access.goes_up ? access.distance : -access.distance;
    if (access.base != PL_ARM_SP)
        return writes((access.loads ? access.registers : 0) | (uint32_t)access.writes_back
                                                                  << access.base);
    if (access.loads)
        return transfer(PL_ARM_POP, access.registers, access.writes_back ? step : 0,
                        access.is_before ? step : 0);
    if (!access.writes_back)
        return transfer(PL_ARM_STORE, access.registers, 0, step);
    return access.is_before ? transfer(PL_ARM_PUSH, access.registers, -step, 0)
                            : add(PL_ARM_SP, PL_ARM_SP, step, false);
}

/* Loads and stores of a list, which have the same layout in both instruction sets. */
static instruction decode_multiple(uint32_t word)
{
    uint32_t base = pl_bits(word, 16, 4);
    uint32_t list = pl_bits(word, 0, 16);
    bool loads = pl_bits(word, 20, 1);
    bool writes_back = pl_bits(word, 21, 1);
    bool goes_up = pl_bits(word, 23, 1);
    bool is_before = pl_bits(word, 24, 1);
    if (base == PL_ARM_SP && writes_back && loads == goes_up && loads != is_before)
        return transfer_list(loads ? PL_ARM_POP : PL_ARM_PUSH, list);
    return writes((loads ? list : 0) | bit_if(writes_back, base));
}

/* Likewise for the coprocessors, which include floating point. */
static instruction decode_coprocessor(uint32_t word)
{
    uint32_t base = pl_bits(word, 16, 4);
    uint32_t target = pl_bits(word, 12, 4);
    if ((word & 0x0ff00000) == 0x0c500000)
        return writes(1U << base | 1U << target);
    if ((word & 0x0e200000) == 0x0c200000)
        return add(base, base, pl_bits(word, 0, 8) * WORD, !pl_bits(word, 23, 1));
    return writes((word & 0x0f100010) == 0x0e100010 && target != PL_ARM_PC ? 1U << target : 0);
}

static instruction decode_arm_data(uint32_t word)
{
    enum {
        SUBTRACT = 2,
        ADD = 4,
        FIRST_TEST = 8,
        LAST_TEST = 11,
        MOVE = 13
    };
    uint32_t opcode = pl_bits(word, 21, 4);
    uint32_t target = pl_bits(word, 12, 4);
    uint32_t first = pl_bits(word, 16, 4);
    if ((word & 0x0fffffd0) == 0x012fff10)
        return pl_bits(word, 5, 1) ? only(PL_ARM_CALL) : jump(pl_bits(word, 0, 4));
    if ((word & 0x0e5000d0) == 0x004000d0)
        return decode_access((struct access){!pl_bits(word, 5, 1), 3U << target, first,
                                             pl_bits(word, 8, 4) << 4 | pl_bits(word, 0, 4),
                                             pl_bits(word, 23, 1), pl_bits(word, 24, 1),
                                             pl_bits(word, 21, 1) || !pl_bits(word, 24, 1)});
    if ((word & 0x0f0000f0) == 0x00000090) /* multiplications */
        return writes(1U << first | pl_bits(word, 23, 1) << target);
    if ((word & 0x0e000090) == 0x00000090) /* other loads and stores */
        return writes(pl_bits(word, 20, 1) << target);
    if (opcode >= FIRST_TEST && opcode <= LAST_TEST)
        return writes(pl_bits(word, 20, 1) || target == PL_ARM_PC ? 0 : 1U << target);
    if (pl_bits(word, 25, 1) && (opcode == ADD || opcode == SUBTRACT))
        return add(target, first, pl_arm_constant(word), opcode == SUBTRACT);
    if (opcode == MOVE && !(word & 0x02000ff0))
        return add(target, pl_bits(word, 0, 4), 0, false);
    return writes(1U << target);
}

static instruction decode_arm_single(uint32_t word)
{
    uint32_t target = pl_bits(word, 12, 4);
    bool loads = pl_bits(word, 20, 1);
    if ((word & 0x0ff000f0) == 0x07f000f0)
        return only(PL_ARM_DEAD_END);
    if ((word & 0x02000010) == 0x02000010) /* media */
        return writes(target == PL_ARM_PC ? 1U << pl_bits(word, 16, 4) : 1U << target);
    if (word & 0x02400000) /* bytes, or a register offset */
        return writes(bit_if(loads, target));
    if ((word & 0x0ffff000) == 0x05bcf000) /* the end of a PLT stub, which is a tail call */
        return jump(PL_ARM_PC);
    return decode_access((struct access){
        loads, 1U << target, pl_bits(word, 16, 4), pl_bits(word, 0, 12), pl_bits(word, 23, 1),
        pl_bits(word, 24, 1), pl_bits(word, 21, 1) || !pl_bits(word, 24, 1)});
}

static instruction decode_arm_word(uint32_t word)
{
    uint32_t group = pl_bits(word, 25, 3);
    if (word >> 28 == 0xf)
        return only(group == 5 ? PL_ARM_CALL : PL_ARM_PLAIN);
    if (group <= 1)
        return decode_arm_data(word);
    if (group <= 3)
        return decode_arm_single(word);
    if (group == 4)
        return decode_multiple(word);
    if (group == 5)
        return pl_bits(word, 24, 1) ? only(PL_ARM_CALL)
                                    : branch(pl_arm_branch_distance(word), false);
    return pl_bits(word, 24, 4) == 0xf ? writes(1) : decode_coprocessor(word);
}

struct pl_arm_instruction pl_arm_decode(struct pl_bytes code)
{
    struct pl_cursor cursor = pl_cursor_of(code);
    uint32_t word = pl_cursor_u32(&cursor);
    instruction decoded = cursor.failed ? only(PL_ARM_DEAD_END) : decode_arm_word(word);
    decoded.size = WORD;
    decoded.is_conditional = word >> 28 < ALWAYS;
    return decoded;
}

static instruction decode_narrow_special(uint32_t half)
{
    uint32_t target = pl_bits(half, 7, 1) << 3 | pl_bits(half, 0, 3);
    uint32_t source = pl_bits(half, 3, 4);
    switch (pl_bits(half, 8, 2)) {
    case 0:
        return writes(1U << target);
    case 1:
        return only(PL_ARM_PLAIN);
    case 2:
        return add(target, source, 0, false);
    default:
        return pl_bits(half, 7, 1) ? only(PL_ARM_CALL) : jump(source);
    }
}

static instruction decode_narrow_miscellaneous(uint32_t half)
{
    if ((half & 0xff00) == 0xb000)
        return add(PL_ARM_SP, PL_ARM_SP, pl_bits(half, 0, 7) * WORD, pl_bits(half, 7, 1));
    if ((half & 0xf500) == 0xb100)
        return branch(pl_thumb_compare_distance(half), true);
    if ((half & 0xfe00) == 0xb400)
        return transfer_list(PL_ARM_PUSH, pl_bits(half, 0, 8) | pl_bits(half, 8, 1) << PL_ARM_LR);
    if ((half & 0xfe00) == 0xbc00)
        return transfer_list(PL_ARM_POP, pl_bits(half, 0, 8) | pl_bits(half, 8, 1) << PL_ARM_PC);
    if ((half & 0xff00) == 0xbf00 && pl_bits(half, 0, 4))
        return transfer(PL_ARM_IF_THEN, 0, pl_thumb_block_length(half), 0);
    if ((half & 0xff00) == 0xbe00)
        return only(PL_ARM_DEAD_END);
    return writes((half & 0xf700) == 0xb200 ? 1U << pl_bits(half, 0, 3) : 0);
}

static instruction decode_narrow(uint32_t half)
{
    uint32_t low = pl_bits(half, 0, 3);
    uint32_t high = pl_bits(half, 8, 3);
    uint32_t byte = pl_bits(half, 0, 8);
    bool loads = pl_bits(half, 11, 1);
    switch (half >> 12) {
    case 0x0:
    case 0x1:
        return (half & 0xfc00) == 0x1c00
                   ? add(low, pl_bits(half, 3, 3), pl_bits(half, 6, 3), pl_bits(half, 9, 1))
                   : writes(1U << low);
    case 0x2:
        return writes(loads ? 0 : 1U << high);
    case 0x3:
        return add(high, high, byte, loads);
    case 0x4:
        if (loads)
            return writes(1U << high);
        if (pl_bits(half, 10, 1))
            return decode_narrow_special(half);
        return writes(
            (half & 0xff00) == 0x4200 && pl_bits(half, 6, 2) != 1 ? 0 : 1U << low); /* tests */
    case 0x5:
        return writes(pl_bits(half, 9, 3) >= 3 ? 1U << low : 0);
    case 0x9:
        return transfer(loads ? PL_ARM_POP : PL_ARM_STORE, 1U << high, 0, byte * WORD);
    case 0xa:
        return add(high, loads ? PL_ARM_SP : PL_ARM_PC, byte * WORD, false);
    case 0xb:
        return decode_narrow_miscellaneous(half);
    case 0xc:
        return writes((loads ? byte : 0) | 1U << high);
    case 0xd:
        if (pl_bits(half, 8, 4) >= ALWAYS)
            return pl_bits(half, 8, 1) ? writes(1) : only(PL_ARM_DEAD_END);
        return branch(pl_thumb_branch_distance(half, 8), true);
    case 0xe:
        return branch(pl_thumb_branch_distance(half, 11), false);
    default:
        return writes(bit_if(loads, low));
    }
}

static instruction decode_wide_control(uint32_t word)
{
    if (pl_bits(word, 14, 1))
        return only(PL_ARM_CALL);
    if (pl_bits(word, 12, 1))
        return branch(pl_thumb_far_distance(word), false);
    if (pl_bits(word, 23, 3) == 7)
        return only(pl_bits(word, 26, 1) ? PL_ARM_DEAD_END : PL_ARM_PLAIN);
    return branch(pl_thumb_conditional_distance(word), true);
}

static instruction decode_wide_immediate(uint32_t word)
{
    uint32_t target = pl_bits(word, 8, 4);
    uint32_t source = pl_bits(word, 16, 4);
    if (target == PL_ARM_PC)
        return only(PL_ARM_PLAIN); /* a comparison */
    if ((word & 0x03f00000) == 0x02000000 || (word & 0x03f00000) == 0x02a00000)
        return add(target, source, pl_thumb_plain_constant(word), pl_bits(word, 23, 1));
    bool is_sum = (word & 0x03e00000) == 0x01000000 || (word & 0x03e00000) == 0x01a00000;
    return is_sum ? add(target, source, pl_thumb_constant(word), pl_bits(word, 23, 1))
                  : writes(1U << target);
}

static instruction decode_wide_single(uint32_t word)
{
    uint32_t target = pl_bits(word, 12, 4);
    uint32_t base = pl_bits(word, 16, 4);
    bool loads = pl_bits(word, 20, 1);
    bool is_word = pl_bits(word, 21, 2) == 2 && !pl_bits(word, 24, 1);
    if (!is_word)
        return writes(loads && target != PL_ARM_PC ? 1U << target : 0);
    if (pl_bits(word, 23, 1))
        return decode_access(
            (struct access){loads, 1U << target, base, pl_bits(word, 0, 12), true, true, false});
    if (base == PL_ARM_PC || !pl_bits(word, 11, 1))
        return writes(bit_if(loads, target));
    return decode_access((struct access){loads, 1U << target, base, pl_bits(word, 0, 8),
                                         pl_bits(word, 9, 1), pl_bits(word, 10, 1),
                                         pl_bits(word, 8, 1)});
}

static instruction decode_wide_pair(uint32_t word)
{
    uint32_t first = pl_bits(word, 12, 4);
    uint32_t second = pl_bits(word, 8, 4);
    bool loads = pl_bits(word, 20, 1);
    if ((word & 0xfff0ffe0) == 0xe8d0f000)
        return only(PL_ARM_DEAD_END); /* a table branch */
    if (!(word & 0x01200000))         /* exclusive accesses */
        return writes((1U << (loads ? first : second)) & ~(1U << PL_ARM_PC));
    /* A pair that is not in the order of a list cannot be told as one. */
    if (first > second && !pl_bits(word, 21, 1))
        return writes(loads ? 1U << first | 1U << second : 0);
    return decode_access((struct access){loads, 1U << first | 1U << second, pl_bits(word, 16, 4),
                                         pl_bits(word, 0, 8) * WORD, pl_bits(word, 23, 1),
                                         pl_bits(word, 24, 1), pl_bits(word, 21, 1)});
}

static instruction decode_wide(uint32_t word)
{
    uint32_t target = pl_bits(word, 8, 4);
    if ((word & 0xfe000000) == 0xe8000000)
        return pl_bits(word, 22, 1) ? decode_wide_pair(word) : decode_multiple(word);
    if ((word & 0xec000000) == 0xec000000)
        return pl_bits(word, 24, 2) == 3 ? only(PL_ARM_PLAIN) : decode_coprocessor(word);
    if ((word & 0xf8000000) == 0xf0000000)
        return pl_bits(word, 15, 1) ? decode_wide_control(word) : decode_wide_immediate(word);
    if ((word & 0xfe000000) == 0xf8000000)
        return decode_wide_single(word);
    if ((word & 0xffef70f0) == 0xea4f0000)
        return add(target, pl_bits(word, 0, 4), 0, false);
    uint32_t second_target = (word & 0xff800000) == 0xfb800000 ? 1U << pl_bits(word, 12, 4) : 0;
    return writes((1U << target | second_target) & ~(1U << PL_ARM_PC));
}

struct pl_arm_instruction pl_thumb_decode(struct pl_bytes code)
{
    struct pl_cursor cursor = pl_cursor_of(code);
    uint32_t half = pl_cursor_u16(&cursor);
    bool is_wide = pl_thumb_is_wide(half);
    instruction decoded =
        is_wide ? decode_wide(half << 16 | pl_cursor_u16(&cursor)) : decode_narrow(half);
    if (cursor.failed)
        decoded = only(PL_ARM_DEAD_END);
    decoded.size = is_wide ? WORD : WORD / 2;
    return decoded;
}
