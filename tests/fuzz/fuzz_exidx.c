/* All that makes an unwind rule: EXIDX, the readers of Arm and Thumb code, code patterns, and frame
 * tables with their expressions; and the decoders that measure frames.
 * Input: an ELF file. Anything else is taken as EXIDX instructions, and as code of each kind. */
#include "code/prologue.h"
#include "support/debug_reading.h"
#include "unwind/arm_trace.h"
#include "unwind/cfi.h"
#include "unwind/code_patterns.h"
#include "unwind/exidx.h"
#include "unwind/step.h"

enum {
    MOST_FUNCTIONS = 12,
    PLACES_IN_FUNCTION = 6,
    MOST_CODE_BYTES = 512,
    STACK_ADDRESS = 0x8000,
};

static void try_rule(bool is_found, struct pl_rule *rule, const struct pl_machine *machine)
{
    static const uint8_t memory[2048] = {0x10, 0x80};
    if (is_found) {
        REQUIRE(rule->saved_count <= PL_RULE_MOST_SAVED);
        struct pl_stack_copy stack = {STACK_ADDRESS, {memory, sizeof memory}};
        struct pl_registers registers = {0};
        for (unsigned index = 0; index < PL_REGISTER_COUNT; index++)
            pl_register_set(&registers, index, STACK_ADDRESS + 8 * (uint64_t)index);
        pl_step(rule, false, machine, &stack, &registers);
        if (rule->kind == PL_RULE_EXPRESSIONS)
            free(rule->row);
    }
    *rule = (struct pl_rule){0};
}

static void try_rules_at(const struct pl_image *image, struct pl_cfi *cfi, uint64_t address,
                         bool is_caller)
{
    const struct pl_machine *machine = pl_machine_of(image->arch);
    struct pl_arm_start start = {address, pl_image_is_thumb(image, address), is_caller};
    struct pl_rule rule = {0};
    try_rule(pl_cfi_find_rule(cfi, image, address, &rule), &rule, machine);
    try_rule(pl_signal_return_rule(image, machine, address, &rule), &rule, machine);
    try_rule(pl_plt_rule(image, machine, address, &rule), &rule, machine);
    try_rule(pl_prologue_rule(image, machine, address, is_caller, &rule), &rule, machine);
    pl_code_follows_call(image, address, start.is_thumb);
    if (image->arch == PL_ARCH_ARM) {
        try_rule(pl_exidx_find_rule(image->code, address, &rule), &rule, machine);
        try_rule(pl_arm_trace_rule(image, start, &rule), &rule, machine);
    }
}

static void measure(enum pl_arch arch, bool is_thumb, struct pl_bytes bytes)
{
    bytes.size = PL_MIN(bytes.size, (size_t)MOST_CODE_BYTES);
    struct pl_span span = {0, is_thumb ? PL_SPAN_THUMB : PL_SPAN_CODE};
    struct pl_machine_code code = {arch, 0x1000, bytes, &span, 1, false};
    PL_AUTO_VECTOR struct pl_decoded_list decoded = {0};
    REQUIRE(pl_decode(&code, &decoded));
    size_t covered = 0;
    for (size_t i = 0; i < decoded.all.count; i++)
        covered += decoded.all.items[i].size;
    REQUIRE(covered == bytes.size);
    struct pl_frame_size size = {0};
    require_ok(pl_measure_frame(arch, &decoded, &size));
}

static void try_functions(struct pl_image *image)
{
    require_ok(pl_image_load_symbols(image));
    PL_CLEANUP(pl_cfi_deinit) struct pl_cfi cfi;
    pl_cfi_init(&cfi, image);
    for (size_t i = 0; i < PL_MIN(image->symbols.functions.count, (size_t)MOST_FUNCTIONS); i++) {
        const struct pl_symbol *symbol = &image->symbols.functions.items[i];
        for (unsigned place = 0; place < PLACES_IN_FUNCTION; place++) {
            uint64_t offset = symbol->size / PLACES_IN_FUNCTION * place & ~UINT64_C(1);
            try_rules_at(image, &cfi, symbol->address + offset, place % 2);
        }
        struct pl_bytes code = pl_image_code(image, symbol->address);
        code.size = (size_t)PL_MIN(code.size, symbol->size);
        measure(image->arch, symbol->flags & PL_SYMBOL_THUMB, code);
    }
}

void fuzz(struct pl_bytes input)
{
    struct pl_image image = {.name = "", .path = "", .code = open_elf(input)};
    if (!image.code) {
        struct pl_rule rule = {0};
        try_rule(pl_exidx_translate(input, &rule), &rule, pl_machine_of(PL_ARCH_ARM));
        measure(PL_ARCH_ARM, true, input);
        measure(PL_ARCH_ARM, false, input);
        measure(PL_ARCH_AARCH64, false, input);
        measure(PL_ARCH_X86_64, false, input);
        return;
    }
    image.debug = image.code;
    image.arch = image.code->arch;
    if (pl_machine_of(image.arch))
        try_functions(&image);
    pl_symbols_deinit(&image.symbols);
    pl_elf_destroy(image.mini_debug_info);
    pl_image_drop_files(&image);
}
