/* Collects an image's functions and picks one name for each. */
#include "image/symbols.h"

#include "base/text.h"

/* How many symbols back to look for a function that encloses smaller ones. */
enum {
    NESTING_SEARCH = 8
};

void pl_symbols_deinit(struct pl_symbols *symbols)
{
    pl_vector_deinit(&symbols->functions);
    pl_vector_deinit(&symbols->spans);
    pl_arena_deinit(&symbols->names);
}

static bool is_mapping_symbol(const char *name)
{
    return name[0] == '$' && name[1] && strchr("atxd", name[1]) &&
           (name[2] == '\0' || name[2] == '.');
}

static struct pl_symbol convert(const struct pl_elf *elf, const struct pl_elf_symbol *entry)
{
    struct pl_symbol symbol = {
        .address = entry->elf_vaddr, .size = entry->size, .name = entry->name};
    if (entry->type == STT_NOTYPE) {
        symbol.flags |= PL_SYMBOL_LABEL;
    } else if (elf->arch == PL_ARCH_ARM && (symbol.address & 1)) {
        symbol.address--;
        symbol.flags |= PL_SYMBOL_THUMB;
    }
    if (entry->binding == STB_GLOBAL)
        symbol.flags |= PL_SYMBOL_GLOBAL;
    if (entry->binding == STB_WEAK)
        symbol.flags |= PL_SYMBOL_WEAK;
    if (!symbol.size) {
        symbol.flags |= PL_SYMBOL_UNSIZED;
        symbol.size = entry->section->elf_vaddr + entry->section->size - symbol.address;
    }
    return symbol;
}

struct pl_error *pl_symbols_add_elf(struct pl_symbols *symbols, const struct pl_elf *elf)
{
    const struct pl_elf_section *table = pl_elf_section_of_type(elf, SHT_SYMTAB);
    bool is_stripped = !table;
    if (is_stripped)
        table = pl_elf_section_of_type(elf, SHT_DYNSYM);
    struct pl_elf_symbol entry;
    for (size_t i = 1; pl_elf_symbol(elf, table, i, &entry); i++) {
        const struct pl_elf_section *section = entry.section;
        bool is_code =
            entry.type == STT_FUNC || entry.type == STT_GNU_IFUNC || entry.type == STT_NOTYPE;
        if (!is_code || !section || !(section->flags & SHF_EXECINSTR) || !entry.name[0] ||
            entry.elf_vaddr - section->elf_vaddr >= section->size)
            continue;
        if (is_mapping_symbol(entry.name)) {
            PL_TRY_ALLOC(pl_vector_push(
                &symbols->spans,
                (struct pl_code_span){entry.elf_vaddr, (enum pl_code_kind)entry.name[1]}));
            continue;
        }
        /* In a stripped file, a symbol without a size would swallow its nameless neighbours. */
        if ((entry.size || !is_stripped) && !pl_starts_with(entry.name, ".L"))
            PL_TRY_ALLOC(pl_vector_push(&symbols->functions, convert(elf, &entry)));
    }
    return NULL;
}

static bool is_better_name(const struct pl_symbol *candidate, const struct pl_symbol *best)
{
    uint32_t differences = candidate->flags ^ best->flags;
    if (differences & PL_SYMBOL_UNSIZED)
        return best->flags & PL_SYMBOL_UNSIZED;
    if (differences & PL_SYMBOL_WEAK)
        return best->flags & PL_SYMBOL_WEAK;
    if (differences & PL_SYMBOL_GLOBAL)
        return candidate->flags & PL_SYMBOL_GLOBAL;
    size_t candidate_underscores = strspn(candidate->name, "_");
    size_t best_underscores = strspn(best->name, "_");
    if (candidate_underscores != best_underscores)
        return candidate_underscores < best_underscores;
    return strlen(candidate->name) > strlen(best->name);
}

/* Whether two names for the same code look like two functions rather than one with an alias. The
 * complete and base variants of a C++ constructor or destructor differ in a single digit. */
static bool are_unrelated(const struct pl_symbol *left, const struct pl_symbol *right)
{
    if ((left->flags | right->flags) & (PL_SYMBOL_UNSIZED | PL_SYMBOL_LABEL) ||
        left->size != right->size)
        return false;
    const char *one = left->name + strspn(left->name, "_");
    const char *other = right->name + strspn(right->name, "_");
    size_t one_length = strcspn(one, "@");
    size_t other_length = strcspn(other, "@");
    size_t common = 0;
    while (one[common] && one[common] == other[common])
        common++;
    bool are_variants = one[0] == 'Z' && common && strchr("CD", one[common - 1]) && one[common] &&
                        other[common] && pl_equals(one + common + 1, other + common + 1);
    return !are_variants && !memmem(one, one_length, other, other_length) &&
           !memmem(other, other_length, one, one_length);
}

static bool is_plainer(const struct pl_symbol *alias, const char *name)
{
    size_t alias_underscores = strspn(alias->name, "_");
    size_t underscores = strspn(name, "_");
    if (alias->flags & (PL_SYMBOL_UNSIZED | PL_SYMBOL_LABEL))
        return false;
    return alias_underscores != underscores ? alias_underscores < underscores
                                            : strcspn(alias->name, "@") < strcspn(name, "@");
}

/* Merges the names from `first` on that share its address, and returns how many they are. */
static size_t merge_aliases(const struct pl_symbol *first, size_t available,
                            struct pl_symbol *merged)
{
    const struct pl_symbol *best = first;
    size_t count = 1;
    for (; count < available && first[count].address == first->address; count++) {
        if (is_better_name(&first[count], best))
            best = &first[count];
    }
    *merged = *best;
    if (!merged->plainest)
        merged->plainest = merged->name;
    for (size_t i = 0; count > 1 && i < count; i++) {
        if (are_unrelated(&first[i], best))
            merged->shared_with = first[i].name;
        else if (is_plainer(&first[i], merged->plainest))
            merged->plainest = first[i].name;
    }
    return count;
}

void pl_symbols_finish(struct pl_symbols *symbols)
{
    pl_vector_sort_by_key(&symbols->spans);
    pl_vector_sort_by_key(&symbols->functions);
    struct pl_symbol *items = symbols->functions.items;
    size_t kept = 0;
    for (size_t i = 0; i < symbols->functions.count;) {
        struct pl_symbol symbol;
        i += merge_aliases(&items[i], symbols->functions.count - i, &symbol);
        struct pl_symbol *previous = kept ? &items[kept - 1] : NULL;
        bool is_inside = previous && symbol.address - previous->address < previous->size;
        if (is_inside && (previous->flags & PL_SYMBOL_UNSIZED))
            previous->size = symbol.address - previous->address;
        else if (is_inside && (symbol.flags & PL_SYMBOL_UNSIZED))
            continue; /* a label within a function */
        items[kept++] = symbol;
    }
    symbols->functions.count = kept;
}

const struct pl_symbol *pl_symbols_find(const struct pl_symbols *symbols, uint64_t address)
{
    size_t index = pl_vector_count_up_to(&symbols->functions, address);
    for (size_t tries = PL_MIN(index, (size_t)NESTING_SEARCH); tries; tries--) {
        const struct pl_symbol *symbol = &symbols->functions.items[--index];
        if (address - symbol->address < symbol->size)
            return symbol;
    }
    return NULL;
}
