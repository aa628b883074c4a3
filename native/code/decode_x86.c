/* x86 and x86-64, after the opcode maps in volume 2, appendix A of Intel's manual. */
#include "code/decode.h"

/* What follows each opcode:
 *   .  nothing           m  a ModRM operand          p  it is a prefix
 *   b  an 8-bit value    B  ModRM and 8 bits         !  it is invalid
 *   z  16 or 32 bits     Z  ModRM and 16 or 32 bits  g  ModRM, and a value if it is a TEST
 *   w  16 bits           v  16, 32 or 64 bits        o  an address
 *   e  24 bits           r  32 bits
 */
static const char ONE_BYTE_FORMS[] = "mmmmbz..mmmmbz.!"
                                     "mmmmbz..mmmmbz.."
                                     "mmmmbzp.mmmmbzp."
                                     "mmmmbzp.mmmmbzp."
                                     "................"
                                     "................"
                                     "..mmppppzZbB...."
                                     "bbbbbbbbbbbbbbbb"
                                     "BZBBmmmmmmmmmmmm"
                                     "..........!....."
                                     "oooo....bz......"
                                     "bbbbbbbbvvvvvvvv"
                                     "BBw.mmBZe.w..b.."
                                     "mmmmbb..mmmmmmmm"
                                     "bbbbbbbbrr!b...."
                                     "p.pp..gg......mm";

static const char TWO_BYTE_FORMS[] = "mmmm!.....!.!m.B"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmm!!!!mmmmmmmm"
                                     "......!.!!!!!!!!"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm"
                                     "BBBBmmm.mmmmmmmm"
                                     "rrrrrrrrrrrrrrrr"
                                     "mmmmmmmmmmmmmmmm"
                                     "...mBm!!...mBmmm"
                                     "mmmmmmmmmmBmmmmm"
                                     "mmBmBBBm........"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm";

enum {
    MAX_LENGTH = 15,
    OPERAND_SIZE_PREFIX = 0x66,
    ADDRESS_SIZE_PREFIX = 0x67,
    REX = 0x40,
    REX_B = 1,
    REX_R = 4,
    REX_W = 8,
    ESCAPE = 0x0f,
    ESCAPE_38 = 0x38,
    ESCAPE_3A = 0x3a,
    EVEX = 0x62,
    VEX_3 = 0xc4,
    VEX_2 = 0xc5,
    MOD_REGISTER = 3,
    RM_SIB = 4,
    RM_NO_BASE = 5,
    STACK_POINTER = 4,
    FRAME_POINTER = 5,
};

enum map {
    MAP_ONE_BYTE = 0,
    MAP_0F = 1,
    MAP_0F38 = 2,
    MAP_0F3A = 3,
};

enum opcode {
    ADD_TO_RM = 0x01,
    AND_TO_RM = 0x21,
    SUB_FROM_RM = 0x29,
    SUB_FROM_REGISTER = 0x2b,
    PUSH_REGISTER = 0x50,
    POP_REGISTER = 0x58,
    PUSH_VALUE = 0x68,
    PUSH_BYTE = 0x6a,
    SHORT_BRANCH = 0x70,
    ARITHMETIC = 0x81,
    ARITHMETIC_BYTE = 0x83,
    MOV_TO_RM = 0x89,
    MOV_TO_REGISTER = 0x8b,
    LEA = 0x8d,
    POP_RM = 0x8f,
    PUSH_FLAGS = 0x9c,
    POP_FLAGS = 0x9d,
    RET_POPPING = 0xc2,
    RET = 0xc3,
    ENTER = 0xc8,
    LEAVE = 0xc9,
    LOOP = 0xe0,
    CALL = 0xe8,
    JMP = 0xe9,
    SHORT_JMP = 0xeb,
    GROUP_5 = 0xff,
    NEAR_BRANCH = 0x80, /* in MAP_0F */
};

/* The operations that ModRM's `reg` field picks. */
enum extension {
    ARITHMETIC_ADD = 0,
    ARITHMETIC_AND = 4,
    ARITHMETIC_SUB = 5,
    GROUP_3_LAST_TEST = 1,
    GROUP_5_CALL = 2,
    GROUP_5_JMP = 4,
    GROUP_5_PUSH = 6,
};

struct instruction {
    bool has_operand_prefix;
    bool has_address_prefix;
    uint8_t rex;
    unsigned map;
    uint8_t opcode;
    unsigned reg;     /* ModRM's field, without REX */
    unsigned base;    /* the register that the r/m operand is, or is addressed by */
    bool is_register; /* whether it is that register */
    int64_t displacement;
    int64_t value;
};

static int64_t read_signed(struct pl_cursor *cursor, unsigned size)
{
    return size ? pl_signed(pl_cursor_uint(cursor, size), 8 * size) : 0;
}

static bool is_vector_prefix(const struct pl_decoder *decoder, uint8_t byte)
{
    const struct pl_cursor *cursor = &decoder->cursor;
    return (byte == VEX_2 || byte == VEX_3 || byte == EVEX) &&
           (decoder->is_64_bit || (pl_cursor_left(cursor) && *cursor->next >> 6 == MOD_REGISTER));
}

static void read_opcode(struct pl_decoder *decoder, struct instruction *instruction)
{
    struct pl_cursor *cursor = &decoder->cursor;
    uint8_t byte = pl_cursor_u8(cursor);
    for (; pl_cursor_offset(cursor) < MAX_LENGTH; byte = pl_cursor_u8(cursor)) {
        bool is_rex = decoder->is_64_bit && (byte & 0xf0) == REX;
        if (!is_rex && ONE_BYTE_FORMS[byte] != 'p')
            break;
        instruction->rex = is_rex ? byte : 0;
        instruction->has_operand_prefix |= byte == OPERAND_SIZE_PREFIX;
        instruction->has_address_prefix |= byte == ADDRESS_SIZE_PREFIX;
    }
    if (byte == ESCAPE) {
        byte = pl_cursor_u8(cursor);
        instruction->map = byte == ESCAPE_38 ? MAP_0F38 : byte == ESCAPE_3A ? MAP_0F3A : MAP_0F;
        if (instruction->map != MAP_0F)
            byte = pl_cursor_u8(cursor);
    } else if (is_vector_prefix(decoder, byte)) {
        unsigned map = pl_field(pl_cursor_u8(cursor), 2, 0);
        instruction->map = byte == VEX_2 || map == MAP_ONE_BYTE ? MAP_0F : map;
        pl_cursor_skip(cursor, byte == VEX_2 ? 0 : byte == VEX_3 ? 1 : 2);
        byte = pl_cursor_u8(cursor);
    }
    instruction->opcode = byte;
}

static void read_modrm(struct pl_cursor *cursor, struct instruction *instruction)
{
    uint8_t modrm = pl_cursor_u8(cursor);
    unsigned mod = pl_field(modrm, 7, 6);
    unsigned base = pl_field(modrm, 2, 0);
    instruction->reg = pl_field(modrm, 5, 3);
    instruction->is_register = mod == MOD_REGISTER;
    if (!instruction->is_register && base == RM_SIB)
        base = pl_field(pl_cursor_u8(cursor), 2, 0);
    instruction->base = base | (instruction->rex & REX_B ? 8 : 0);
    instruction->displacement =
        read_signed(cursor, mod == 1                                       ? 1
                            : mod == 2 || (mod == 0 && base == RM_NO_BASE) ? 4
                                                                           : 0);
}

static void read_operands(struct pl_decoder *decoder, struct instruction *instruction)
{
    int form = instruction->map == MAP_ONE_BYTE ? ONE_BYTE_FORMS[instruction->opcode]
               : instruction->map == MAP_0F     ? TWO_BYTE_FORMS[instruction->opcode]
               : instruction->map == MAP_0F3A   ? 'B'
                                                : 'm';
    if (form == 'm' || form == 'B' || form == 'Z' || form == 'g')
        read_modrm(&decoder->cursor, instruction);
    if (form == 'g' && instruction->reg <= GROUP_3_LAST_TEST)
        form = instruction->opcode & 1 ? 'z' : 'b';
    bool is_wide = instruction->rex & REX_W;
    unsigned word = instruction->has_operand_prefix && !is_wide ? 2 : 4;
    unsigned size = 0;
    if (form == 'b' || form == 'B')
        size = 1;
    else if (form == 'z' || form == 'Z' || form == 'v')
        size = form == 'v' && is_wide ? 8 : word;
    else if (form == 'w' || form == 'e' || form == 'r')
        size = form == 'w' ? 2 : form == 'e' ? 3 : 4;
    else if (form == 'o')
        size = (decoder->is_64_bit ? 8U : 4U) >> instruction->has_address_prefix;
    else if (form == '!' || form == 'p')
        pl_cursor_fail(&decoder->cursor);
    instruction->value = read_signed(&decoder->cursor, size);
}

static void find_flow(struct pl_decoder *decoder, const struct instruction *instruction)
{
    struct pl_decoded *decoded = decoder->decoded;
    int64_t distance = (int64_t)((uint64_t)instruction->value + pl_cursor_offset(&decoder->cursor));
    uint8_t opcode = instruction->opcode;
    if (instruction->map != MAP_ONE_BYTE) {
        if (instruction->map == MAP_0F && (opcode & 0xf0) == NEAR_BRANCH)
            pl_decoded_lead(decoded, PL_FLOW_BRANCH, distance);
    } else if ((opcode & 0xf0) == SHORT_BRANCH || (opcode & 0xfc) == LOOP) {
        pl_decoded_lead(decoded, PL_FLOW_BRANCH, distance);
    } else if (opcode == CALL || opcode == JMP || opcode == SHORT_JMP) {
        pl_decoded_lead(decoded, opcode == CALL ? PL_FLOW_CALL : PL_FLOW_JUMP, distance);
    } else if (opcode == RET || opcode == RET_POPPING) {
        decoded->flow = PL_FLOW_RETURN;
    } else if (opcode == GROUP_5 && instruction->reg == GROUP_5_CALL) {
        decoded->flow = PL_FLOW_CALL;
    } else if (opcode == GROUP_5 && instruction->reg == GROUP_5_JMP) {
        decoded->flow = PL_FLOW_JUMP;
    }
}

/* For an instruction whose r/m operand is the stack pointer. */
static void find_effect_on_rm(struct pl_decoded *decoded, const struct instruction *instruction)
{
    uint8_t opcode = instruction->opcode;
    bool is_arithmetic = opcode == ARITHMETIC || opcode == ARITHMETIC_BYTE;
    if (is_arithmetic && instruction->reg == ARITHMETIC_SUB)
        pl_decoded_grow(decoded, instruction->value);
    else if (is_arithmetic && instruction->reg == ARITHMETIC_ADD)
        pl_decoded_grow(decoded, -instruction->value);
    else if (opcode == MOV_TO_RM && instruction->reg == FRAME_POINTER &&
             !(instruction->rex & REX_R))
        decoded->effect = PL_STACK_RESTORED;
    else if ((is_arithmetic && instruction->reg == ARITHMETIC_AND) || opcode == MOV_TO_RM ||
             opcode == SUB_FROM_RM || opcode == ADD_TO_RM || opcode == AND_TO_RM)
        decoded->effect = PL_STACK_VARIES;
}

/* For an instruction whose `reg` operand is the stack pointer. */
static void find_effect_on_reg(struct pl_decoded *decoded, const struct instruction *instruction)
{
    uint8_t opcode = instruction->opcode;
    if (opcode == LEA && instruction->base == STACK_POINTER)
        pl_decoded_grow(decoded, -instruction->displacement);
    else if ((opcode == LEA || opcode == MOV_TO_REGISTER) && instruction->base == FRAME_POINTER)
        decoded->effect = PL_STACK_RESTORED;
    else if (opcode == LEA || opcode == MOV_TO_REGISTER || opcode == SUB_FROM_REGISTER)
        decoded->effect = PL_STACK_VARIES;
}

static void find_effect(struct pl_decoder *decoder, const struct instruction *instruction)
{
    struct pl_decoded *decoded = decoder->decoded;
    int word = decoder->is_64_bit ? 8 : 4;
    uint8_t opcode = instruction->opcode;
    if ((opcode & 0xf8) == PUSH_REGISTER || opcode == PUSH_VALUE || opcode == PUSH_BYTE ||
        opcode == PUSH_FLAGS || (opcode == GROUP_5 && instruction->reg == GROUP_5_PUSH))
        pl_decoded_grow(decoded, word);
    else if ((opcode & 0xf8) == POP_REGISTER || opcode == POP_RM || opcode == POP_FLAGS)
        pl_decoded_grow(decoded, -word);
    else if (opcode == ENTER)
        pl_decoded_grow(decoded, word + (uint16_t)instruction->value);
    else if (opcode == LEAVE)
        decoded->effect = PL_STACK_RESTORED;
    else if (instruction->is_register && instruction->base == STACK_POINTER)
        find_effect_on_rm(decoded, instruction);
    else if (instruction->reg == STACK_POINTER && !(instruction->rex & REX_R))
        find_effect_on_reg(decoded, instruction);
}

void pl_decode_x86(struct pl_decoder *decoder)
{
    struct instruction instruction = {0};
    read_opcode(decoder, &instruction);
    read_operands(decoder, &instruction);
    find_flow(decoder, &instruction);
    if (instruction.map == MAP_ONE_BYTE)
        find_effect(decoder, &instruction);
}
