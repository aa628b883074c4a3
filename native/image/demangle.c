/* Demangling, by libiberty. */
#include "image/demangle.h"

#include <libiberty/demangle.h>

#include "base/buffer.h"
#include "base/text.h"

/* A short name can expand without end by referring back to its own parts. */
enum {
    LONGEST_NAME = 16 << 10
};

static void append(const char *text, size_t length, void *context)
{
    struct pl_buffer *name = context;
    pl_buffer_put(name, text, PL_MIN(length, LONGEST_NAME - name->size));
}

bool pl_is_mangled(const char *symbol)
{
    return pl_starts_with(symbol, "_Z") || pl_starts_with(symbol, "_R");
}

/* Rust's older names are valid C++ names too, which end in a hash of sixteen digits. */
static bool may_be_rust(const char *symbol)
{
    const size_t ending = strlen("17h0123456789abcdefE");
    size_t length = strlen(symbol);
    return symbol[1] == 'R' || strchr(symbol, '.') ||
           (length > ending && pl_starts_with(symbol + length - ending, "17h"));
}

const char *pl_demangle(struct pl_arena *arena, const char *symbol)
{
    /* A version shows only in a debug file's symbols, and would give one function two names. */
    const char *at = strchr(symbol, '@');
    bool is_stub = at && at != symbol && pl_ends_with(symbol, "@plt");
    bool has_suffix = at && at > symbol && (is_stub || !strchr(symbol, ' '));
    PL_AUTO_FREE char *cut = has_suffix ? strndup(symbol, (size_t)(at - symbol)) : NULL;
    const char *bare = has_suffix ? cut : symbol;
    PL_AUTO_BUFFER struct pl_buffer name = {0};
    if (!bare)
        return NULL;
    bool is_demangled = pl_is_mangled(bare) && may_be_rust(bare) &&
                        rust_demangle_callback(bare, DMGL_NO_OPTS, append, &name);
    if (!is_demangled && pl_is_mangled(bare)) {
        name.size = 0;
        is_demangled = cplus_demangle_v3_callback(bare, DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP,
                                                  append, &name);
    }
    const char *text = is_demangled ? pl_buffer_text(&name) : bare;
    if (name.failed)
        return NULL;
    return is_stub ? pl_arena_format(arena, "%s@plt", text) : pl_arena_string(arena, text);
}

static bool starts_clone_suffix(const char *text)
{
    static const char *const words[] = {
        "cold",       "constprop", "isra",   "part",   "lto_priv",
        "localalias", "llvm",      "__uniq", "__part", "specialized",
    };
    for (size_t i = 0; i < PL_COUNT_OF(words); i++) {
        size_t length = strlen(words[i]);
        if (strncmp(text, words[i], length) == 0 && (text[length] == '\0' || text[length] == '.'))
            return true;
    }
    return false;
}

const char *pl_demangle_function(struct pl_arena *arena, const char *symbol)
{
    const char *end = symbol + strlen(symbol);
    for (const char *dot = strchr(symbol, '.'); dot && dot < end; dot = strchr(dot + 1, '.')) {
        if (dot > symbol && starts_clone_suffix(dot + 1))
            end = dot;
    }
    if (!*end)
        return pl_demangle(arena, symbol);
    PL_AUTO_FREE char *whole = strndup(symbol, (size_t)(end - symbol));
    return whole ? pl_demangle(arena, whole) : NULL;
}
