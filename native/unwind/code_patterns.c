/* Recognises calls, signal returns, PLT stubs and prologues by their bytes. */
#include "unwind/code_patterns.h"

#include "base/text.h"
#include "image/stubs.h"
#include "unwind/arm_decode.h"

#define A64_RETURN UINT32_C(0xd65f0000)
#define X86_ENDBR "\xf3\x0f\x1e\xfa"

enum {
    A64_STEP = 4,
    A64_SIGNAL_REGISTERS = 312,
    LONGEST_A64_PROLOGUE = 16,
    LONGEST_LEAF = 64 << 10,
    X86_CALL = 0xe8,
    X86_CALL_SIZE = 5,
    X86_INDIRECT = 0xff,
    X86_LONGEST_INDIRECT_CALL = 7,
    X86_RETURN = 0xc3,
    X86_PUSH = 0x68,
    X86_PUSH_SIZE = 5,
    X86_STUB_SIZE = 16,
};

#define HAS_CODE(image, address, text) has_code(image, address, text, sizeof(text) - 1)

static bool has_code(const struct pl_image *image, uint64_t address, const char *expected,
                     size_t size)
{
    struct pl_bytes code = pl_image_code(image, address);
    return code.size >= size && memcmp(code.data, expected, size) == 0;
}

static uint32_t word_at(const struct pl_image *image, uint64_t address)
{
    struct pl_cursor code = pl_cursor_of(pl_image_code(image, address));
    return pl_cursor_u32(&code);
}

static uint8_t byte_at(const struct pl_image *image, uint64_t address)
{
    struct pl_bytes code = pl_image_code(image, address);
    return code.size ? code.data[0] : 0;
}

static bool is_a64_call(uint32_t word)
{
    return (word & 0xfc000000) == 0x94000000 || (word & 0xfefff000) == 0xd63f0000;
}

bool pl_code_follows_call(const struct pl_image *image, uint64_t return_address, bool is_thumb)
{
    if (!image->code || image->is_go || !pl_image_code(image, return_address - 1).size)
        return true;
    if (image->arch == PL_ARCH_AARCH64)
        return is_a64_call(word_at(image, return_address - A64_STEP));
    if (image->arch == PL_ARCH_ARM) {
        struct pl_bytes wide = pl_image_code(image, return_address - 4);
        struct pl_arm_instruction call = is_thumb ? pl_thumb_decode(wide) : pl_arm_decode(wide);
        struct pl_arm_instruction narrow =
            pl_thumb_decode(pl_image_code(image, return_address - 2));
        return (call.effect == PL_ARM_CALL && call.size == 4) ||
               (is_thumb && narrow.effect == PL_ARM_CALL && narrow.size == 2);
    }
    for (unsigned size = 2; size <= X86_LONGEST_INDIRECT_CALL; size++) {
        if (byte_at(image, return_address - size) == X86_INDIRECT &&
            pl_bits(byte_at(image, return_address - size + 1), 3, 3) == 2)
            return true;
    }
    return byte_at(image, return_address - X86_CALL_SIZE) == X86_CALL;
}

/* The kernel's signal frames, from asm/sigcontext.h and each architecture's signal.c. */
struct signal_return {
    enum pl_arch arch;
    const char *code; /* loads the number of sigreturn, then makes the system call */
    uint8_t first_size;
    uint8_t size;
    int32_t registers_offset; /* from the stack pointer */
};

static const struct signal_return SIGNAL_RETURNS[] = {
    {PL_ARCH_X86_64, "\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05", 7, 9, 40},
    {PL_ARCH_AARCH64, "\x68\x11\x80\xd2\x01\x00\x00\xd4", 4, 8, A64_SIGNAL_REGISTERS},
    {PL_ARCH_ARM, "\x77\x70\xa0\xe3\x00\x00\x00\xef", 4, 8, 32},
    {PL_ARCH_ARM, "\xad\x70\xa0\xe3\x00\x00\x00\xef", 4, 8, 160},
    {PL_ARCH_ARM, "\x4f\xf0\x77\x07\x00\xdf", 4, 6, 32},
    {PL_ARCH_ARM, "\x4f\xf0\xad\x07\x00\xdf", 4, 6, 160},
    {PL_ARCH_ARM, "\x77\x27\x00\xdf", 2, 4, 32},
    {PL_ARCH_ARM, "\xad\x27\x00\xdf", 2, 4, 160},
};

static struct pl_rule signal_frame_rule(const struct pl_machine *machine, int32_t registers_offset)
{
    /* r8-r15, di, si, bp, bx, dx, ax, cx, sp, ip. On Arm the order is DWARF's own. */
    static const uint8_t x86_64_places[] = {13, 12, 14, 11, 9, 8, 10, 15, 0,
                                            1,  2,  3,  4,  5, 6, 7,  16};
    struct pl_rule rule = {.kind = PL_RULE_OFFSETS,
                           .cfa_register = machine->sp,
                           .cfa_offset = registers_offset,
                           .is_signal_frame = true};
    uint64_t wanted = machine->preserved | pl_bit(machine->sp) | pl_bit(machine->pc) |
                      pl_bit(machine->return_address);
    for (; wanted; wanted &= wanted - 1) {
        unsigned index = pl_lowest_bit(wanted);
        bool is_x86_64 = machine->arch == PL_ARCH_X86_64 && index < sizeof x86_64_places;
        pl_rule_save(&rule, index,
                     (int64_t)(is_x86_64 ? x86_64_places[index] : index) * machine->word_size);
    }
    return rule;
}

struct pl_rule pl_a64_signal_frame_rule(void)
{
    return signal_frame_rule(pl_machine_of(PL_ARCH_AARCH64), A64_SIGNAL_REGISTERS);
}

bool pl_signal_return_rule(const struct pl_image *image, const struct pl_machine *machine,
                           uint64_t address, struct pl_rule *rule)
{
    for (size_t i = 0; i < PL_COUNT_OF(SIGNAL_RETURNS); i++) {
        const struct signal_return *known = &SIGNAL_RETURNS[i];
        if (known->arch != machine->arch)
            continue;
        if (has_code(image, address, known->code, known->size) ||
            has_code(image, address - known->first_size, known->code, known->size)) {
            *rule = signal_frame_rule(machine, known->registers_offset);
            return true;
        }
    }
    return false;
}

/* The rule at a function's first instruction, after `pushed` more words. */
static struct pl_rule entry_rule(const struct pl_machine *machine, int pushed)
{
    bool call_pushes = machine->return_address == machine->pc;
    struct pl_rule rule = {.kind = PL_RULE_OFFSETS,
                           .cfa_register = machine->sp,
                           .cfa_offset = (call_pushes + pushed) * machine->word_size};
    if (call_pushes)
        pl_rule_save(&rule, machine->pc, -machine->word_size);
    return rule;
}

bool pl_plt_rule(const struct pl_image *image, const struct pl_machine *machine, uint64_t address,
                 struct pl_rule *rule)
{
    const struct pl_elf_section *section = pl_plt_section_at(image->code, address);
    const struct pl_symbol *stub = pl_symbols_find(&image->symbols, address);
    /* The code before the first stub calls the loader, and has a frame of its own. */
    if (!section || (!stub && pl_equals(section->name, ".plt") &&
                     address - section->elf_vaddr < 2 * X86_STUB_SIZE))
        return false;
    bool has_pushed = machine->return_address == machine->pc &&
                      (address - section->elf_vaddr) % X86_STUB_SIZE >= X86_PUSH_SIZE &&
                      pl_equals(section->name, ".plt") &&
                      byte_at(image, address - X86_PUSH_SIZE) == X86_PUSH &&
                      byte_at(image, address) != X86_INDIRECT;
    *rule = entry_rule(machine, has_pushed);
    return true;
}

struct pl_rule pl_frame_record_rule(const struct pl_machine *machine)
{
    struct pl_rule rule = {
        .kind = PL_RULE_OFFSETS,
        .cfa_register = machine->fp,
        .cfa_offset = 2 * machine->word_size,
        .is_inferred = true,
        .lost = machine->preserved & ~pl_bit(machine->fp),
    };
    /* On AArch64 the record can lie anywhere in the frame. */
    if (machine->arch == PL_ARCH_AARCH64)
        rule.lost |= pl_bit(machine->sp);
    pl_rule_save(&rule, machine->fp, -2 * machine->word_size);
    pl_rule_save(&rule, machine->return_address, -machine->word_size);
    return rule;
}

static bool x86_64_prologue_rule(const struct pl_image *image, const struct pl_symbol *function,
                                 uint64_t address, bool is_caller, struct pl_rule *rule)
{
    const struct pl_machine *machine = pl_machine_of(PL_ARCH_X86_64);
    uint64_t push =
        function->address + (HAS_CODE(image, function->address, X86_ENDBR) ? strlen(X86_ENDBR) : 0);
    if (!is_caller && (address <= push || byte_at(image, address) == X86_RETURN))
        *rule = entry_rule(machine, 0);
    else if (!HAS_CODE(image, push, "\x55\x48\x89\xe5")) /* push %rbp; mov %rsp, %rbp */
        return false;
    else
        *rule = address == push + 1 ? entry_rule(machine, 1) : pl_frame_record_rule(machine);
    return true;
}

static bool a64_prologue_rule(const struct pl_image *image, const struct pl_symbol *function,
                              uint64_t address, struct pl_rule *rule)
{
    const struct pl_machine *machine = pl_machine_of(PL_ARCH_AARCH64);
    bool calls = false;
    bool has_record = false;
    for (uint64_t offset = 0; offset < PL_MIN(function->size, (uint64_t)LONGEST_LEAF) && !calls;
         offset += A64_STEP) {
        uint32_t word = word_at(image, function->address + offset);
        bool sets_frame_pointer = (word & 0xffc003ff) == 0x910003fd; /* add x29, sp, #N */
        has_record |= sets_frame_pointer && function->address + offset < address &&
                      offset < LONGEST_A64_PROLOGUE * A64_STEP;
        calls = is_a64_call(word);
        if (function->address + offset == address && !has_record)
            break;
    }
    if (has_record && (word_at(image, address) & 0xfffff000) != A64_RETURN) {
        *rule = pl_frame_record_rule(machine);
        return true;
    }
    /* Until the first call, the return address is still in the link register. */
    *rule = entry_rule(machine, 0);
    rule->lost = (machine->preserved & ~pl_bit(machine->fp)) | pl_bit(machine->sp);
    return has_record || !calls;
}

bool pl_prologue_rule(const struct pl_image *image, const struct pl_machine *machine,
                      uint64_t address, bool is_caller, struct pl_rule *rule)
{
    const struct pl_symbol *function = pl_symbols_find(&image->symbols, address);
    /* A cold part runs in the frame of the function that it was split from. */
    if (!function || !pl_image_code(image, address).size || (function->flags & PL_SYMBOL_LABEL) ||
        strstr(function->name, ".cold"))
        return false;
    if (machine->arch == PL_ARCH_X86_64)
        return x86_64_prologue_rule(image, function, address, is_caller, rule);
    return machine->arch == PL_ARCH_AARCH64 && a64_prologue_rule(image, function, address, rule);
}
