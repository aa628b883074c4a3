/* Exception Handling ABI for the Arm Architecture, sections 6, 7 and 10.3. */
#include "unwind/exidx.h"

#define COMPACT_MODEL UINT32_C(0x80000000)

enum {
    WORD = 4,
    DOUBLE_WORD = 8,
    ENTRY_SIZE = 8,
    CANNOT_UNWIND = 1,
    FINISH = 0xb0,
    MOST_INSTRUCTIONS = 3 + UINT8_MAX * WORD,
    LARGE_STEP_BASE = 0x204,
};

/* The virtual stack pointer is `offset` above the rule's CFA register. */
struct translation {
    struct pl_rule *rule;
    int64_t offset;
};

static bool pop(struct translation *translation, uint32_t registers)
{
    for (uint32_t left = registers; left; left &= left - 1) {
        if (!pl_rule_save(translation->rule, pl_lowest_bit(left), translation->offset))
            return false;
        translation->offset += WORD;
    }
    return registers != 0;
}

static bool set_base(struct translation *translation, unsigned index)
{
    /* What was popped before would be relative to the old base. */
    translation->rule->cfa_register = (uint8_t)index;
    translation->offset = 0;
    return !translation->rule->saved_count && index != PL_ARM_SP && index != PL_ARM_PC;
}

/* Floating-point and vector registers only matter for the room that they take. */
static bool skip_coprocessor(struct translation *translation, uint8_t opcode,
                             struct pl_cursor *code)
{
    if (opcode == 0xb3 || opcode == 0xc6 || opcode == 0xc8 || opcode == 0xc9)
        translation->offset +=
            (pl_bits(pl_cursor_u8(code), 0, 4) + 1) * DOUBLE_WORD + (opcode == 0xb3 ? WORD : 0);
    else if (opcode == 0xc7)
        translation->offset += pl_count_bits(pl_cursor_u8(code)) * WORD;
    else if (opcode >= 0xb8 && opcode <= 0xbf)
        translation->offset += (pl_bits(opcode, 0, 3) + 1) * DOUBLE_WORD + WORD;
    else if ((opcode >= 0xc0 && opcode <= 0xc5) || (opcode >= 0xd0 && opcode <= 0xd7))
        translation->offset += (pl_bits(opcode, 0, 3) + 1) * DOUBLE_WORD;
    else
        return false;
    return true;
}

static bool translate_one(struct translation *translation, uint8_t opcode, struct pl_cursor *code)
{
    if (opcode < 0x80) {
        int64_t step = pl_bits(opcode, 0, 6) * WORD + WORD;
        translation->offset += opcode & 0x40 ? -step : step;
        return true;
    }
    if (opcode < 0x90)
        return pop(translation, (pl_bits(opcode, 0, 4) << 8 | pl_cursor_u8(code)) << 4);
    if (opcode < 0xa0)
        return set_base(translation, pl_bits(opcode, 0, 4));
    if (opcode < 0xb0)
        return pop(translation, ((2U << pl_bits(opcode, 0, 3)) - 1) << 4 | pl_bits(opcode, 3, 1)
                                                                               << PL_ARM_LR);
    if (opcode == 0xb1) {
        uint8_t registers = pl_cursor_u8(code);
        return registers < 0x10 && pop(translation, registers);
    }
    if (opcode == 0xb2) {
        translation->offset += LARGE_STEP_BASE + (int64_t)(uint32_t)pl_cursor_uleb(code) * WORD;
        return true;
    }
    return skip_coprocessor(translation, opcode, code);
}

bool pl_exidx_translate(struct pl_bytes instructions, struct pl_rule *rule)
{
    *rule = (struct pl_rule){.kind = PL_RULE_OFFSETS, .cfa_register = PL_ARM_SP};
    struct translation translation = {.rule = rule};
    struct pl_cursor code = pl_cursor_of(instructions);
    for (uint8_t opcode; pl_cursor_left(&code) && (opcode = pl_cursor_u8(&code)) != FINISH;) {
        if (!translate_one(&translation, opcode, &code) || code.failed ||
            translation.offset != (int32_t)translation.offset)
            return false;
    }
    rule->cfa_offset = (int32_t)translation.offset;
    for (size_t i = 0; i < rule->saved_count; i++) {
        if (!pl_rule_save(rule, rule->saved[i].index, rule->saved[i].offset - translation.offset))
            return false;
    }
    rule->is_signal_frame = pl_rule_saved(rule, PL_ARM_SP) && pl_rule_saved(rule, PL_ARM_PC);
    return true;
}

static uint32_t relative_target(uint64_t place, uint32_t word)
{
    return (uint32_t)(place + pl_sign_extend(word, 31));
}

/* Unpacks the last `byte_count` bytes of `first`, then `word_count` words from `rest`. */
static bool translate_words(uint32_t first, unsigned byte_count, unsigned word_count,
                            struct pl_cursor *rest, struct pl_rule *rule)
{
    uint8_t instructions[MOST_INSTRUCTIONS];
    size_t size = 0;
    for (uint32_t word = first;; word = pl_cursor_u32(rest), byte_count = WORD) {
        while (byte_count--)
            instructions[size++] = (uint8_t)(word >> 8 * byte_count);
        if (!word_count--)
            break;
    }
    return !rest->failed && pl_exidx_translate((struct pl_bytes){instructions, size}, rule);
}

static bool translate_entry(struct pl_cursor entry, struct pl_rule *rule)
{
    uint32_t word = pl_cursor_u32(&entry);
    if (!(word & COMPACT_MODEL)) {
        /* The personality routines of GCC and Clang all put the instructions right after. */
        word = pl_cursor_u32(&entry);
        return translate_words(word, 3, word >> 24, &entry, rule);
    }
    uint32_t routine = pl_bits(word, 24, 4);
    if (routine == 0)
        return translate_words(word, 3, 0, &entry, rule);
    return routine <= 2 && translate_words(word, 2, pl_bits(word, 16, 8), &entry, rule);
}

bool pl_exidx_find_rule(const struct pl_elf *elf, uint64_t address, struct pl_rule *rule)
{
    uint64_t table_addr = elf->arm_index.elf_vaddr;
    struct pl_bytes table = pl_elf_bytes_at(elf, table_addr);
    size_t low = 0;
    for (size_t high = PL_MIN(table.size, elf->arm_index.size) / ENTRY_SIZE; low < high;) {
        size_t middle = (low + high) / 2;
        struct pl_cursor entry = pl_cursor_at(table, middle * ENTRY_SIZE);
        if ((relative_target(table_addr + middle * ENTRY_SIZE, pl_cursor_u32(&entry)) & ~1U) <=
            address)
            low = middle + 1;
        else
            high = middle;
    }
    if (!low)
        return false;
    size_t offset = low * ENTRY_SIZE - WORD;
    struct pl_cursor entry = pl_cursor_at(table, offset);
    entry = pl_cursor_sub(&entry, WORD);
    struct pl_cursor peek = entry;
    uint32_t word = pl_cursor_u32(&peek);
    if (word == CANNOT_UNWIND)
        return false;
    if (!(word & COMPACT_MODEL))
        entry = pl_cursor_of(pl_elf_bytes_at(elf, relative_target(table_addr + offset, word)));
    return translate_entry(entry, rule);
}
