/* The kernel takes longer to print its symbols than a small analysis takes, so the cache keeps them
 * for as long as the boot and the modules stay the same. */
#include "image/host_kallsyms.h"

#include <inttypes.h>

#include "base/cursor.h"
#include "base/map.h"
#include "base/text.h"
#include "image/cache.h"

/* A line of /proc/modules has the name and the size, what uses the module now, and the address. */
static void keep_lasting_words(struct pl_bytes line, struct pl_buffer *identity)
{
    enum {
        FIRST_PASSING = 2,
        LAST_PASSING = 3,
    };
    unsigned word = 0;
    for (size_t i = 0; i < line.size; i++) {
        word += line.data[i] == ' ';
        if (word < FIRST_PASSING || word > LAST_PASSING)
            pl_buffer_put_u8(identity, line.data[i]);
    }
}

/* Null if the kernel does not tell its boots apart. */
static char *entry_name(void)
{
    PL_AUTO_BUFFER struct pl_buffer identity = {0};
    PL_AUTO_BUFFER struct pl_buffer modules = {0};
    if (!pl_succeeded(
            pl_file_load("/proc/sys/kernel/random/boot_id", PL_LARGEST_KALLSYMS, &identity)) ||
        (pl_path_info("/proc/modules").kind != PL_FILE_ABSENT &&
         !pl_succeeded(pl_file_load("/proc/modules", PL_LARGEST_KALLSYMS, &modules))))
        return NULL;
    for (struct pl_cursor rest = pl_cursor_of(pl_buffer_bytes(&modules)); pl_cursor_left(&rest);)
        keep_lasting_words(pl_cursor_line(&rest), &identity);
    return identity.failed
               ? NULL
               : pl_format("%016" PRIx64 "-kallsyms", pl_hash_bytes(identity.data, identity.size));
}

/* BPF programs come and go, so the list of one moment would misname those of another. A recording
 * names its own. */
static struct pl_error *parse_lasting(struct pl_bytes text, struct pl_kallsyms *kallsyms)
{
    PL_TRY(pl_kallsyms_parse(kallsyms, text));
    size_t kept = 0;
    for (size_t i = 0; i < kallsyms->symbols.count; i++) {
        const struct pl_kernel_symbol *symbol = &kallsyms->symbols.items[i];
        if (!*symbol->module || !pl_equals(symbol->module, "bpf"))
            kallsyms->symbols.items[kept++] = *symbol;
    }
    kallsyms->symbols.count = kept;
    return NULL;
}

struct pl_error *pl_host_kallsyms_read(bool uses_cache, struct pl_kallsyms *kallsyms)
{
    PL_AUTO_FREE char *name = uses_cache ? entry_name() : NULL;
    PL_CLEANUP(pl_file_unmap) struct pl_bytes mapping = {0};
    struct pl_bytes cached = pl_cache_load_named(name, &mapping);
    if (cached.size)
        return parse_lasting(cached, kallsyms);
    PL_AUTO_BUFFER struct pl_buffer text = {0};
    struct pl_error *error = pl_file_load(PL_HOST_KALLSYMS, PL_LARGEST_KALLSYMS, &text);
    if (text.failed)
        return error;
    if (!pl_succeeded(error))
        return NULL;
    PL_TRY(parse_lasting(pl_buffer_bytes(&text), kallsyms));
    if (kallsyms->symbols.count)
        pl_cache_store_named(name, pl_buffer_bytes(&text));
    return NULL;
}
