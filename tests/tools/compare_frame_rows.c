/* Holds the short cut through .eh_frame against libdw, at both ends of each row of a file's code.
 * Prints how many addresses libdw knows, how many the short cut knows, and how many differ. */
#include <inttypes.h>
#include <stdio.h>

#include "unwind/cfi.h"

struct tally {
    uint64_t known;
    uint64_t taken;
    uint64_t different;
};

static bool are_equal(const struct pl_rule *one, const struct pl_rule *other)
{
    bool equal = one->kind == other->kind && one->cfa_register == other->cfa_register &&
                 one->cfa_offset == other->cfa_offset && one->saved_count == other->saved_count &&
                 one->is_signal_frame == other->is_signal_frame;
    for (size_t i = 0; equal && i < one->saved_count; i++)
        equal = one->saved[i].index == other->saved[i].index &&
                one->saved[i].offset == other->saved[i].offset;
    return equal;
}

/* Returns where libdw's row ends. */
static uint64_t compare_at(struct pl_cfi *libdw, const struct pl_eh_frame *short_cut,
                           const struct pl_image *image, uint64_t address, struct tally *tally)
{
    struct pl_rule expected = {0};
    struct pl_rule rule;
    struct pl_eh_walk walk;
    bool is_known = pl_cfi_find_rule(libdw, image, address, &expected);
    bool is_taken = pl_eh_walk_begin(short_cut, address, &walk) && pl_eh_walk_rule(&walk, &rule);
    tally->known += is_known;
    tally->taken += is_taken;
    if (is_taken && (!is_known || !are_equal(&rule, &expected) || walk.row_end != libdw->row_end)) {
        fprintf(stderr, "they differ at %" PRIx64 "\n", address);
        tally->different++;
    }
    free(expected.row);
    return is_known ? PL_MAX(libdw->row_end, address + 1) : address + 1;
}

int main(int count, char **words)
{
    struct pl_image image = {.name = "", .path = ""};
    if (count != 2 || !pl_succeeded(pl_elf_open(words[1], &image.code)))
        return 1;
    image.debug = image.code;
    image.arch = image.code->arch;
    struct pl_cfi libdw;
    pl_cfi_init(&libdw, &image);
    struct pl_eh_frame short_cut = libdw.short_cut;
    libdw.short_cut = (struct pl_eh_frame){0};
    struct tally tally = {0};
    for (size_t i = 0; i < image.code->sections.count; i++) {
        const struct pl_elf_section *section = &image.code->sections.items[i];
        uint64_t end = section->flags & SHF_EXECINSTR ? section->elf_vaddr + section->size : 0;
        for (uint64_t address = section->elf_vaddr; address < end;) {
            address = compare_at(&libdw, &short_cut, &image, address, &tally);
            compare_at(&libdw, &short_cut, &image, address - 1, &tally);
        }
    }
    printf("%" PRIu64 " %" PRIu64 " %" PRIu64 "\n", tally.known, tally.taken, tally.different);
    pl_cfi_deinit(&libdw);
    pl_image_drop_files(&image);
    return 0;
}
