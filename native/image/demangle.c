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

const char *pl_demangle(struct pl_arena *arena, const char *symbol)
{
    if (!pl_is_mangled(symbol))
        return pl_arena_string(arena, symbol);
    const char *suffix = symbol + strcspn(symbol, "@");
    PL_AUTO_FREE char *mangled = strndup(symbol, (size_t)(suffix - symbol));
    PL_AUTO_BUFFER struct pl_buffer name = {0};
    if (!mangled)
        return NULL;
    /* Rust goes first, because its older names are valid C++ names too. */
    if (!rust_demangle_callback(mangled, DMGL_NO_OPTS, append, &name)) {
        name.size = 0;
        if (!cplus_demangle_v3_callback(mangled, DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP, append,
                                        &name))
            return pl_arena_string(arena, symbol);
    }
    pl_buffer_put(&name, suffix, strlen(suffix));
    return name.failed ? NULL : pl_arena_copy(arena, name.data, name.size);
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
    const char *end =
        symbol + (pl_ends_with(symbol, "@plt") ? strlen(symbol) : strcspn(symbol, "@"));
    for (const char *dot = strchr(symbol, '.'); dot && dot < end; dot = strchr(dot + 1, '.')) {
        if (dot > symbol && starts_clone_suffix(dot + 1))
            end = dot;
    }
    PL_AUTO_FREE char *whole = strndup(symbol, (size_t)(end - symbol));
    return whole ? pl_demangle(arena, whole) : NULL;
}
