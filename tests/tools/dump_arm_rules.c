/* For each address on standard input, prints what three kinds of evidence in a 32-bit Arm file say
 * of its frame: .debug_frame, .ARM.exidx and the code. Each is "-", or the CFA and where the return
 * address is. */
#include <inttypes.h>
#include <stdio.h>

#include "unwind/arm_trace.h"
#include "unwind/cfi.h"
#include "unwind/exidx.h"

static void print_rule(bool is_found, const struct pl_rule *rule)
{
    if (!is_found || rule->kind != PL_RULE_OFFSETS) {
        printf("\t-");
        return;
    }
    const struct pl_saved_register *saved = pl_rule_saved(rule, PL_ARM_LR);
    printf("\tr%u%+d ", rule->cfa_register, rule->cfa_offset);
    if (saved)
        printf("%d", saved->offset);
    else
        printf("lr");
}

int main(int count, char **words)
{
    struct pl_image image = {.arch = PL_ARCH_ARM, .name = "", .path = ""};
    if (count != 2 || !pl_succeeded(pl_elf_open(words[1], &image.code)))
        return 1;
    image.debug = image.code;
    bool has_symbols = pl_succeeded(pl_image_load_symbols(&image));
    struct pl_cfi cfi;
    pl_cfi_init(&cfi, &image);
    for (char line[32]; has_symbols && fgets(line, sizeof line, stdin);) {
        uint64_t address = strtoull(line, NULL, 16);
        struct pl_arm_start start = {.address = address,
                                     .is_thumb = pl_image_is_thumb(&image, address)};
        struct pl_rule rule = {0};
        printf("%" PRIx64, address);
        print_rule(pl_cfi_find_rule(&cfi, &image, address, &rule), &rule);
        free(rule.kind == PL_RULE_EXPRESSIONS ? rule.row : NULL);
        rule.kind = PL_RULE_UNKNOWN;
        print_rule(pl_exidx_find_rule(image.code, address, &rule), &rule);
        print_rule(pl_arm_trace_rule(&image, start, &rule), &rule);
        putchar('\n');
    }
    pl_cfi_deinit(&cfi);
    pl_symbols_deinit(&image.symbols);
    pl_image_drop_files(&image);
    return !has_symbols;
}
