#include "support/debug_reading.h"

#include "base/map.h"
#include "image/stubs.h"

enum {
    MOST_FUNCTIONS = 24,
    PLACES_IN_FUNCTION = 4,
};

struct pl_elf *open_elf(struct pl_bytes file)
{
    struct pl_elf *elf = NULL;
    return file.size && accepted(pl_elf_open_bytes("input", file, &elf)) ? elf : NULL;
}

/* The names that the input gives are never opened. */
static char *split_path(void *context, const char *folder, const char *name, unsigned attempt)
{
    digest_text(folder);
    digest_text(name);
    return context && !attempt ? strdup(context) : NULL;
}

static uint64_t digest_file(const struct pl_debug_part *part, uint32_t file)
{
    REQUIRE(file == PL_NONE || file < part->files.count);
    return file == PL_NONE ? 0 : digest_text(part->files.items[file]);
}

static uint64_t digest_part(const struct pl_debug_part *part, size_t address_count)
{
    uint64_t sum = digest_text(part->missing_file);
    for (size_t i = 0; i < part->places.count; i++) {
        const struct pl_debug_place *place = &part->places.items[i];
        REQUIRE(place->index < address_count);
        REQUIRE(place->scope == PL_NONE || place->scope < part->scopes.count);
        sum += pl_hash_u64(place->address + place->line + digest_file(part, place->file));
    }
    for (size_t i = 0; i < part->scopes.count; i++) {
        const struct pl_debug_scope *scope = &part->scopes.items[i];
        REQUIRE(scope->function < part->functions.count);
        REQUIRE(scope->parent == PL_NONE || scope->parent < i);
        sum += scope->call_line + digest_file(part, scope->call_file);
    }
    for (size_t i = 0; i < part->functions.count; i++) {
        const struct pl_debug_function *function = &part->functions.items[i];
        sum += digest_text(function->name) + digest_file(part, function->file);
    }
    for (size_t i = 0; i < part->lines.count; i++)
        sum += part->lines.items[i].line + digest_file(part, part->lines.items[i].file);
    return sum;
}

static uint64_t resolve(struct pl_dwarf_input *dwarf, const struct pl_debug_query *query)
{
    static struct pl_pool *pool;
    if (!pool)
        require_ok(pl_pool_create(1, &pool));
    PL_CLEANUP(pl_debug_answer_deinit) struct pl_debug_answer answer = {0};
    pl_dwarf_prefetch(dwarf, pool);
    require_ok(pl_dwarf_begin(dwarf, query, &answer));
    require_ok(pl_dwarf_end(dwarf));
    uint64_t sum = 0;
    for (size_t i = 0; i < answer.parts.count; i++)
        sum += digest_part(&answer.parts.items[i], query->count);
    pl_dwarf_release(dwarf);
    pl_dwarf_settle(dwarf);
    return sum;
}

uint64_t read_debug_information(struct pl_dwarf_input *dwarf, const char *split)
{
    PL_CLEANUP(pl_symbols_deinit) struct pl_symbols symbols = {0};
    require_ok(pl_symbols_add_elf(&symbols, dwarf->elf));
    pl_symbols_finish(&symbols);
    require_ok(pl_symbols_add_plt(&symbols, dwarf->elf));
    require_ok(pl_symbols_add_jump_targets(&symbols, dwarf->elf));

    uint64_t addresses[MOST_FUNCTIONS * PLACES_IN_FUNCTION];
    struct pl_range surroundings[PL_COUNT_OF(addresses)];
    struct pl_debug_query query = {addresses, 0, surroundings};
    for (size_t i = 0; i < PL_MIN(symbols.functions.count, (size_t)MOST_FUNCTIONS); i++) {
        const struct pl_symbol *symbol = &symbols.functions.items[i];
        digest_text(symbol->name);
        for (unsigned place = 0; place < PLACES_IN_FUNCTION; place++) {
            uint64_t address = symbol->address + symbol->size / PLACES_IN_FUNCTION * place;
            if (query.count && address <= addresses[query.count - 1])
                continue;
            surroundings[query.count] =
                (struct pl_range){symbol->address, symbol->address + symbol->size};
            addresses[query.count++] = address;
        }
    }
    dwarf->subject = "input";
    dwarf->split_path = split_path;
    dwarf->context = (void *)split;
    return resolve(dwarf, &query);
}
