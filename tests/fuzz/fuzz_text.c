/* The small parsers: settings, Streamline's settings, counter files, kernel symbols, and the files
 * of JIT compilers. Input: a byte that picks the parser, then the file. */
#include "agent/counters/discover.h"
#include "capture/configuration.h"
#include "image/jit.h"
#include "image/kallsyms.h"
#include "support/querying.h"

/* What was read, and may be saved, must be read again. */
static void read_settings(struct pl_bytes file)
{
    PL_AUTO_CONFIGURATION struct pl_configuration *configuration = NULL;
    PL_AUTO_CONFIGURATION struct pl_configuration *again = NULL;
    if (!accepted(pl_configuration_load(scratch_file("input.plconf", file), &configuration)))
        return;
    struct pl_table *table;
    require_ok(pl_configuration_list(configuration, &table));
    use_table(table);
    if (accepted(pl_configuration_save(configuration, scratch_path("saved.plconf"))))
        require_ok(pl_configuration_load(scratch_path("saved.plconf"), &again));
}

static void read_streamline_settings(struct pl_bytes file)
{
    struct pl_table *table;
    if (accepted(pl_streamline_import_settings(scratch_file("input.xml", file),
                                               (uint32_t)file.size % 2, &table)))
        use_table(table);
}

static void read_counter_file(struct pl_bytes file)
{
    PL_CLEANUP(pl_counter_list_deinit) struct pl_counter_list counters = {0};
    accepted(pl_declare_counters(&counters, file));
}

static void check_symbols(struct pl_symbols *symbols)
{
    pl_symbols_finish(symbols);
    for (size_t i = 0; i < symbols->functions.count; i++) {
        const struct pl_symbol *symbol = &symbols->functions.items[i];
        digest_text(symbol->name);
        REQUIRE(!i || symbol[-1].address < symbol->address);
    }
}

static void read_kallsyms(struct pl_bytes file)
{
    PL_CLEANUP(pl_kallsyms_deinit) struct pl_kallsyms kallsyms = {0};
    PL_CLEANUP(pl_symbols_deinit) struct pl_symbols symbols = {0};
    require_ok(pl_kallsyms_parse(&kallsyms, file));
    uint64_t start = pl_kallsyms_address(&kallsyms, "", "_stext");
    require_ok(pl_kallsyms_add_to(&kallsyms, file.size % 2 ? NULL : "fan", start, &symbols));
    check_symbols(&symbols);
}

static void read_jit_file(struct pl_bytes file)
{
    PL_CLEANUP(pl_jit_deinit) struct pl_jit jit = {0};
    PL_CLEANUP(pl_symbols_deinit) struct pl_symbols symbols = {0};
    require_ok(pl_jit_read(&jit, scratch_file("jit", file), &symbols));
    check_symbols(&symbols);
    for (size_t i = 0; i < jit.lines.count; i++)
        digest_text(jit.lines.items[i].file);
}

void fuzz(struct pl_bytes input)
{
    static void (*const readers[])(struct pl_bytes) = {
        read_settings, read_streamline_settings, read_counter_file, read_kallsyms, read_jit_file};
    if (input.size)
        readers[*input.data % PL_COUNT_OF(readers)](
            (struct pl_bytes){input.data + 1, input.size - 1});
}
