/* The readers of symbols and DWARF, on this program's own file: whole, and then damaged. */
#include "base/process.h"
#include "base/text.h"
#include "image/dwarf/resolve.h"
#include "image/stubs.h"
#include "support/check.h"

static char *no_split_files(void *context, const char *folder, const char *name, unsigned attempt)
{
    (void)context;
    (void)folder;
    (void)name;
    (void)attempt;
    return NULL;
}

/* Asks for the start of every function. Returns the line that "main" was declared on, or 0. */
static uint32_t read_everything(struct pl_bytes file, struct pl_pool *pool)
{
    PL_AUTO_ELF struct pl_elf *elf = NULL;
    if (!pl_succeeded(pl_elf_open_bytes("self", file, &elf)))
        return 0;
    PL_CLEANUP(pl_symbols_deinit) struct pl_symbols symbols = {0};
    assert_ok(pl_symbols_add_elf(&symbols, elf));
    pl_symbols_finish(&symbols);
    assert_ok(pl_symbols_add_plt(&symbols, elf));
    PL_AUTO_VECTOR PL_VECTOR(uint64_t) addresses = {0};
    PL_AUTO_VECTOR PL_VECTOR(struct pl_range) surroundings = {0};
    for (size_t i = 0; i < symbols.functions.count; i++) {
        const struct pl_symbol *symbol = &symbols.functions.items[i];
        assert_true(
            pl_vector_push(&addresses, symbol->address) &&
            pl_vector_push(&surroundings,
                           (struct pl_range){symbol->address, symbol->address + symbol->size}));
    }
    PL_CLEANUP(pl_debug_answer_deinit) struct pl_debug_answer answer = {0};
    struct pl_dwarf_input input = {.elf = elf, .split_path = no_split_files};
    struct pl_debug_query query = {addresses.items, addresses.count, surroundings.items};
    pl_dwarf_prefetch(&input, pool);
    assert_ok(pl_dwarf_begin(&input, &query, &answer));
    assert_ok(pl_dwarf_end(&input));
    pl_dwarf_settle(&input);
    for (size_t i = 0; i < answer.parts.count; i++) {
        const struct pl_debug_part *part = &answer.parts.items[i];
        for (size_t j = 0; j < part->functions.count; j++) {
            if (pl_equals(part->functions.items[j].name, "main"))
                return part->functions.items[j].line;
        }
    }
    return 0;
}

static uint32_t line_of_main(void);

static void damage_is_survived(void **state)
{
    (void)state;
    enum {
        ROUNDS = 300,
        FLIPS = 30,
    };
    PL_AUTO_FREE char *path = pl_own_executable();
    PL_AUTO_ELF struct pl_elf *whole = NULL;
    struct pl_pool *pool;
    assert_ok(pl_elf_open(path, &whole));
    assert_ok(pl_pool_create(2, &pool));
    if (!pl_elf_section(whole, ".debug_info")) {
        pl_pool_destroy(pool);
        pl_elf_destroy(whole);
        skip();
    }
    assert_int_equal(read_everything(whole->bytes, pool), line_of_main());

    static const char *const targets[] = {".debug_info",     ".debug_abbrev", ".debug_line",
                                          ".debug_rnglists", ".symtab",       ".rela.plt"};
    for (uint64_t round = 0; round < ROUNDS; round++) {
        PL_AUTO_BUFFER struct pl_buffer copy = {0};
        pl_buffer_put(&copy, whole->bytes.data, whole->bytes.size);
        const struct pl_elf_section *section =
            pl_elf_section(whole, targets[round % PL_COUNT_OF(targets)]);
        for (uint64_t flip = 0; section && flip < FLIPS; flip++) {
            uint64_t chance = pl_hash_u64(round * FLIPS + flip + 1);
            copy.data[section->file_offset + chance % section->size] = (uint8_t)(chance >> 40);
        }
        read_everything(pl_buffer_bytes(&copy), pool);
    }
    pl_pool_destroy(pool);
}

static uint32_t line_of_main(void)
{
    return __LINE__ + 3;
}

int main(void)
{
    const struct CMUnitTest debug_reader[] = {
        cmocka_unit_test(damage_is_survived),
    };
    return cmocka_run_group_tests(debug_reader, NULL, NULL);
}
