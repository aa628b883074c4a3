/* Names PLT stubs and the insides of the vdso by following their jumps. */
#include "image/stubs.h"

#include "base/bits.h"
#include "base/cursor.h"
#include "base/map.h"
#include "base/text.h"

#define X86_ENDBR64 UINT32_C(0xfa1e0ff3)
#define A64_BTI_C UINT32_C(0xd503245f)

enum {
    X86_STUB_SIZE = 16,
    X86_SHORT_STUB_SIZE = 8,
    X86_JUMP_THROUGH_MEMORY = 0x25ff,
    X86_JUMP = 0xe9,
    LONGEST_STUB = 24,
    ARM_PC_LEAD = 8,
    A64_PAGE_BITS = 12,
};

static bool is_plt(const struct pl_elf_section *section)
{
    return (section->flags & SHF_EXECINSTR) &&
           (pl_starts_with(section->name, ".plt") || pl_equals(section->name, ".iplt"));
}

const struct pl_elf_section *pl_plt_section_at(const struct pl_elf *elf, uint64_t elf_vaddr)
{
    for (size_t i = 0; elf && i < elf->sections.count; i++) {
        const struct pl_elf_section *section = &elf->sections.items[i];
        if (elf_vaddr - section->elf_vaddr < section->size && is_plt(section))
            return section;
    }
    return NULL;
}

/* Each of these returns the GOT slot that a stub at `elf_vaddr` jumps through, or 0. */

static uint64_t x86_64_slot(struct pl_cursor stub, uint64_t elf_vaddr)
{
    for (size_t at = 0; at + sizeof(uint16_t) + sizeof(uint32_t) <= pl_cursor_left(&stub); at++) {
        struct pl_cursor jump = stub;
        pl_cursor_skip(&jump, at);
        if (pl_cursor_u16(&jump) != X86_JUMP_THROUGH_MEMORY)
            continue;
        uint64_t distance = pl_sign_extend(pl_cursor_u32(&jump), 32);
        return elf_vaddr + pl_cursor_offset(&jump) + distance;
    }
    return 0;
}

/* adrp x16, PAGE; ldr x17, [x16, OFFSET] */
static uint64_t a64_slot(struct pl_cursor stub, uint64_t elf_vaddr)
{
    uint32_t page = pl_cursor_u32(&stub);
    if (page == A64_BTI_C) {
        page = pl_cursor_u32(&stub);
        elf_vaddr += sizeof page;
    }
    uint32_t load = pl_cursor_u32(&stub);
    if ((page & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211)
        return 0;
    uint64_t pages = pl_sign_extend(pl_bits(page, 5, 19) << 2 | pl_bits(page, 29, 2), 21);
    return ((elf_vaddr >> A64_PAGE_BITS) + pages) * (1 << A64_PAGE_BITS) +
           pl_bits(load, 10, 12) * sizeof(uint64_t);
}

/* add ip, pc, A; up to two of add ip, ip, B; ldr pc, [ip, C]! */
static uint64_t arm_slot(struct pl_cursor stub, uint64_t elf_vaddr)
{
    uint32_t word = pl_cursor_u32(&stub);
    if ((word & 0xfffff000) != 0xe28fc000)
        return 0;
    uint32_t slot = (uint32_t)elf_vaddr + ARM_PC_LEAD;
    do {
        slot += pl_rotate_right(pl_bits(word, 0, 8), 2 * pl_bits(word, 8, 4));
        word = pl_cursor_u32(&stub);
    } while ((word & 0xfffff000) == 0xe28cc000);
    return (word & 0xfffff000) == 0xe5bcf000 ? slot + pl_bits(word, 0, 12) : 0;
}

struct slots {
    struct pl_map names_by_address;
    PL_VECTOR(const char *) names;
};

static void slots_deinit(struct slots *slots)
{
    pl_map_deinit(&slots->names_by_address);
    pl_vector_deinit(&slots->names);
}

static bool is_relative(enum pl_arch arch, uint64_t type)
{
    return type == (arch == PL_ARCH_X86_64 ? R_X86_64_RELATIVE : R_AARCH64_RELATIVE);
}

static struct pl_error *list_slots(const struct pl_symbols *symbols, const struct pl_elf *elf,
                                   const struct pl_elf_section *table, struct slots *slots)
{
    const struct pl_elf_section *names =
        table->link < elf->sections.count ? &elf->sections.items[table->link] : NULL;
    GElf_Rela relocation;
    for (size_t i = 0; pl_elf_relocation(table, i, &relocation); i++) {
        struct pl_elf_symbol named = {.name = ""};
        if (GELF_R_SYM(relocation.r_info)) {
            pl_elf_symbol(elf, names, GELF_R_SYM(relocation.r_info), &named);
        } else if (relocation.r_addend && !is_relative(elf->arch, GELF_R_TYPE(relocation.r_info))) {
            const struct pl_symbol *resolver =
                pl_symbols_find(symbols, (uint64_t)relocation.r_addend);
            named.name = resolver ? resolver->name : "";
        }
        if (named.name[0])
            PL_TRY_ALLOC(pl_map_put(&slots->names_by_address, relocation.r_offset,
                                    (uint32_t)slots->names.count) &&
                         pl_vector_push(&slots->names, named.name));
    }
    return NULL;
}

static struct pl_error *add_stubs(struct pl_symbols *symbols, const struct pl_elf *elf,
                                  struct pl_elf_section *section, const struct slots *slots)
{
    struct pl_bytes code = pl_elf_contents(elf, section);
    bool is_x86 = elf->arch == PL_ARCH_X86_64;
    size_t step = sizeof(uint32_t);
    if (is_x86)
        step = section->entry_size == X86_SHORT_STUB_SIZE ? X86_SHORT_STUB_SIZE : X86_STUB_SIZE;
    uint64_t previous_slot = 0;
    for (size_t offset = 0; offset < code.size; offset += step) {
        uint64_t elf_vaddr = section->elf_vaddr + offset;
        size_t size = PL_MIN(code.size - offset, is_x86 ? step : LONGEST_STUB);
        struct pl_cursor stub = pl_cursor_over(code.data + offset, size);
        uint64_t slot = is_x86 ? x86_64_slot(stub, elf_vaddr)
                               : (elf->arch == PL_ARCH_ARM ? arm_slot : a64_slot)(stub, elf_vaddr);
        uint32_t index = pl_map_get(&slots->names_by_address, slot);
        if (index == PL_NONE || slot == previous_slot)
            continue;
        previous_slot = slot;
        struct pl_symbol symbol = {
            .address = elf_vaddr,
            .size = size,
            .name = pl_arena_format(&symbols->names, "%s@plt", slots->names.items[index]),
            .flags = PL_SYMBOL_UNSIZED | PL_SYMBOL_GLOBAL,
        };
        PL_TRY_ALLOC(symbol.name && pl_vector_push(&symbols->functions, symbol));
    }
    return NULL;
}

struct pl_error *pl_symbols_add_plt(struct pl_symbols *symbols, const struct pl_elf *elf)
{
    if (!elf || elf->is_object || elf->arch == PL_ARCH_X86)
        return NULL;
    PL_CLEANUP(slots_deinit) struct slots slots = {0};
    for (size_t i = 0; i < elf->sections.count; i++) {
        if (elf->sections.items[i].flags & SHF_ALLOC)
            PL_TRY(list_slots(symbols, elf, &elf->sections.items[i], &slots));
    }
    for (size_t i = 0; i < elf->sections.count; i++) {
        if (is_plt(&elf->sections.items[i]))
            PL_TRY(add_stubs(symbols, elf, &elf->sections.items[i], &slots));
    }
    pl_symbols_finish(symbols);
    return NULL;
}

/* Where the function at `elf_vaddr` jumps to at once, or 0. */
static uint64_t jump_target(const struct pl_elf *elf, uint64_t elf_vaddr)
{
    struct pl_cursor code = pl_cursor_of(pl_elf_bytes_at(elf, elf_vaddr));
    struct pl_cursor after_pad = code;
    uint32_t first = pl_cursor_u32(&after_pad);
    if (first == X86_ENDBR64 || first == A64_BTI_C)
        code = after_pad;
    elf_vaddr += pl_cursor_offset(&code);
    if (elf->arch == PL_ARCH_X86_64 && pl_cursor_u8(&code) == X86_JUMP)
        return elf_vaddr + 1 + sizeof(uint32_t) + pl_sign_extend(pl_cursor_u32(&code), 32);
    uint32_t word = pl_cursor_u32(&code);
    if (elf->arch == PL_ARCH_AARCH64 && (word & 0xfc000000) == 0x14000000)
        return elf_vaddr + pl_sign_extend(word, 26) * sizeof word;
    if (elf->arch == PL_ARCH_ARM && (word & 0xff000000) == 0xea000000)
        return elf_vaddr + ARM_PC_LEAD + pl_sign_extend(word, 24) * sizeof word;
    return 0;
}

struct pl_error *pl_symbols_add_jump_targets(struct pl_symbols *symbols, const struct pl_elf *elf)
{
    for (size_t i = symbols->functions.count; elf && i--;) {
        struct pl_symbol body = symbols->functions.items[i];
        body.address = jump_target(elf, body.address);
        body.size = pl_elf_bytes_at(elf, body.address).size;
        body.flags = PL_SYMBOL_UNSIZED;
        if (body.address && body.size)
            PL_TRY_ALLOC(pl_vector_push(&symbols->functions, body));
    }
    pl_symbols_finish(symbols);
    return NULL;
}
