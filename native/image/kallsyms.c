/* Parses lines of "ADDRESS TYPE NAME [MODULE]", as in /proc/kallsyms and System.map. */
#include "image/kallsyms.h"

#include "base/text.h"

enum {
    PAGE_SIZE = 4096
};

/* strtoull would take most of the time, so it gets only what the kernel would not have written. */
static uint64_t parse_address(char *line, char **rest)
{
    uint64_t address = 0;
    char *next = line;
    for (; (*next >= '0' && *next <= '9') || (*next >= 'a' && *next <= 'f'); next++)
        address = address << 4 | (uint64_t)(*next <= '9' ? *next - '0' : *next - 'a' + 10);
    *rest = next;
    return next > line && *next == ' ' ? address : strtoull(line, rest, 16);
}

static bool parse_line(char *line, struct pl_kernel_symbol *symbol)
{
    char *rest;
    uint64_t address = parse_address(line, &rest);
    if (!address || rest[0] != ' ' || !rest[1] || rest[2] != ' ' || rest[3] == '$' ||
        rest[1] == 'A' || rest[1] == 'a')
        return false;
    char *name = rest + 3;
    char *name_end = name + strcspn(name, " \t\r");
    char *module = strchr(name_end, '[');
    if (module)
        module[strcspn(module, "]")] = '\0';
    *name_end = '\0';
    *symbol =
        (struct pl_kernel_symbol){address, name, module ? module + 1 : "", strchr("tTwW", rest[1])};
    return *name;
}

struct pl_error *pl_kallsyms_parse(struct pl_kallsyms *kallsyms, struct pl_bytes text)
{
    pl_kallsyms_deinit(kallsyms);
    kallsyms->text = text.size ? strndup((const char *)text.data, text.size) : strdup("");
    PL_TRY_ALLOC(kallsyms->text);
    char *rest = kallsyms->text;
    if (pl_starts_with(rest, "\xef\xbb\xbf"))
        rest += strlen("\xef\xbb\xbf");
    while (rest) {
        struct pl_kernel_symbol symbol;
        if (parse_line(strsep(&rest, "\n"), &symbol))
            PL_TRY_ALLOC(pl_vector_push(&kallsyms->symbols, symbol));
    }
    pl_vector_sort_by_key(&kallsyms->symbols);
    return NULL;
}

void pl_kallsyms_deinit(struct pl_kallsyms *kallsyms)
{
    pl_vector_deinit(&kallsyms->symbols);
    free(PL_TAKE(kallsyms->text));
}

uint64_t pl_kallsyms_address(const struct pl_kallsyms *kallsyms, const char *module,
                             const char *name)
{
    uint64_t found = 0;
    for (size_t i = 0; i < kallsyms->symbols.count; i++) {
        const struct pl_kernel_symbol *symbol = &kallsyms->symbols.items[i];
        if (!pl_equals(symbol->name, name) || !pl_equals(symbol->module, module))
            continue;
        if (found)
            return 0;
        found = symbol->runtime_addr;
    }
    return found;
}

void pl_kallsyms_move(struct pl_kallsyms *kallsyms, uint64_t distance)
{
    size_t kept = 0;
    for (size_t i = 0; i < kallsyms->symbols.count; i++) {
        struct pl_kernel_symbol symbol = kallsyms->symbols.items[i];
        symbol.runtime_addr += distance;
        if (!symbol.module[0])
            kallsyms->symbols.items[kept++] = symbol;
    }
    kallsyms->symbols.count = kept;
}

struct pl_error *pl_kallsyms_add_to(const struct pl_kallsyms *kallsyms, const char *module,
                                    uint64_t base, struct pl_symbols *symbols)
{
    const struct pl_kernel_symbol *end = kallsyms->symbols.items + kallsyms->symbols.count;
    for (size_t i = 0; i < kallsyms->symbols.count; i++) {
        const struct pl_kernel_symbol *symbol = &kallsyms->symbols.items[i];
        const struct pl_kernel_symbol *next = symbol + 1;
        if (!symbol->is_code || (module && !pl_equals(symbol->module, module)))
            continue;
        /* Of several names for one address perf shows the last, and so do we. */
        while (next < end && next->runtime_addr == symbol->runtime_addr && !next->is_code)
            next++;
        if (next < end && next->runtime_addr == symbol->runtime_addr)
            continue;
        uint64_t size = 2 * PAGE_SIZE - symbol->runtime_addr % PAGE_SIZE;
        if (next < end && pl_equals(next->module, symbol->module))
            size = next->runtime_addr - symbol->runtime_addr;
        struct pl_symbol function = {.address = symbol->runtime_addr - base,
                                     .size = size,
                                     .name = symbol->name,
                                     .flags = PL_SYMBOL_UNSIZED};
        if (!pl_equals(symbol->name, "_etext") && !pl_equals(symbol->name, "_einittext"))
            PL_TRY_ALLOC(pl_vector_push(&symbols->functions, function));
    }
    return NULL;
}
