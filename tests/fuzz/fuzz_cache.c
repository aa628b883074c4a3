/* The cache's entries, and the readers of DWARF and of code that use them.
 * Input: a byte that is 0xff to leave checksums wrong, then a part for each entry that reading
 * the sample stored. The part is laid over the entry with XOR; a first byte N cuts off N bytes. */
#include <zlib.h>

#include "analysis/read_code.h"
#include "base/file.h"
#include "base/text.h"
#include "support/debug_reading.h"

enum {
    LEAVES_CHECKSUMS = 0xff,
    LARGEST_FILE = 1 << 20,
};

struct entry {
    char *name;
    struct pl_buffer contents;
};

static struct pl_buffer sample;
static PL_VECTOR(struct entry) entries;
static uint64_t true_answer;

static uint64_t read_outlines(struct pl_elf *elf)
{
    struct pl_image image = {.name = "", .path = "", .code = elf, .debug = elf, .arch = elf->arch};
    require_ok(pl_image_load_symbols(&image));
    PL_CLEANUP(pl_memo_deinit) struct pl_memo memo;
    require_ok(pl_memo_init_for_code(&memo, elf, "outlines"));
    PL_CLEANUP(pl_code_reader_deinit)
    struct pl_code_reader reader = {&image, .known_outlines = &memo};
    PL_AUTO_BUFFER struct pl_buffer stored = {0};
    for (size_t i = 0; i < image.symbols.functions.count; i++) {
        const struct pl_symbol *symbol = &image.symbols.functions.items[i];
        struct pl_sampled_symbol sampled = {
            .range = {symbol->address, symbol->address + symbol->size},
            .keeps_code = true,
            .needs_prologue = true,
        };
        require_ok(pl_code_reader_read(&reader, &sampled, &stored));
    }
    for (size_t i = 0; i < reader.new_outlines.count; i++)
        require_ok(pl_memo_add(&memo, reader.new_outlines.items[i]));
    require_ok(pl_memo_store(&memo));
    pl_symbols_deinit(&image.symbols);
    return digest(pl_buffer_bytes(&stored));
}

/* An analysis would by itself remember only large files. */
static uint64_t read_sample(void)
{
    PL_AUTO_ELF struct pl_elf *elf = open_elf(pl_buffer_bytes(&sample));
    REQUIRE(elf);
    struct pl_dwarf_input dwarf = {.elf = elf, .uses_cache = true};
    require_ok(pl_memo_init(&dwarf.functions, elf, "functions"));
    require_ok(pl_memo_init(&dwarf.names, elf, "names"));
    require_ok(pl_memo_init(&dwarf.lines, elf, "lines"));
    return read_debug_information(&dwarf, NULL) + read_outlines(elf);
}

static struct pl_error *keep_entry(void *unused, const char *path, const struct pl_file_info *info)
{
    (void)unused;
    if (info->kind != PL_FILE_REGULAR)
        return NULL;
    struct entry entry = {.name = strdup(path + strlen(scratch_path("")))};
    require_ok(pl_file_load(path, LARGEST_FILE, &entry.contents));
    REQUIRE(entry.name && pl_vector_push(&entries, entry));
    return NULL;
}

static void prepare(void)
{
    require_ok(pl_file_load(SAMPLE_PATH, LARGEST_FILE, &sample));
    true_answer = read_sample();
    require_ok(pl_folder_walk(scratch_path("cache"), 2, keep_entry, NULL));
    REQUIRE(entries.count && read_sample() == true_answer);
}

static void store_changed(const struct entry *entry, struct pl_cursor change, bool reseals)
{
    size_t size = entry->contents.size - sizeof(uint32_t);
    size_t cut = pl_cursor_u8(&change);
    PL_AUTO_BUFFER struct pl_buffer changed = {0};
    for (size_t i = 0; i + cut < size || pl_cursor_left(&change); i++)
        pl_buffer_put_u8(&changed,
                         (i < size ? entry->contents.data[i] : 0) ^ pl_cursor_u8(&change));
    if (reseals)
        pl_buffer_put_u32(&changed, (uint32_t)crc32(0, changed.data, (uInt)changed.size));
    else
        pl_buffer_put(&changed, entry->contents.data + size, sizeof(uint32_t));
    scratch_file(entry->name, pl_buffer_bytes(&changed));
}

void fuzz(struct pl_bytes input)
{
    if (!sample.size)
        prepare();
    struct pl_cursor cursor = pl_cursor_of(input);
    bool reseals = pl_cursor_u8(&cursor) != LEAVES_CHECKSUMS;
    for (size_t i = 0; i < entries.count; i++)
        store_changed(&entries.items[i], pl_cursor_of(next_part(&cursor)), reseals);
    REQUIRE(read_sample() == true_answer || reseals);
}
