/* Reads and writes the files that keep configurations. See docs/configurations.md. */
#include "base/c_locale.h"
#include "base/file.h"
#include "base/replacement.h"
#include "base/text.h"
#include "base/typed.h"
#include "capture/configuration.h"
#include "capture/shareable.h"

enum {
    VERSION = 1,
    LONGEST_FILE = 1 << 20,
};

/* Allocated, absolute if the folder exists, and without a slash at its end. */
static char *folder_of(const char *path)
{
    PL_AUTO_FREE char *folder = pl_path_folder(path);
    char *resolved = folder ? pl_path_resolve(folder) : NULL;
    if (resolved && pl_equals(resolved, "/"))
        *resolved = '\0';
    return resolved || !folder ? resolved : strdup(folder);
}

static struct pl_error *check_version(const char *value)
{
    const char *rest = value;
    uint64_t version;
    if (!pl_take_digits(&rest, &version) || *rest || !version)
        return pl_error_create(PL_ERROR_ARGUMENT, "version takes a number, not \"%s\"", value);
    if (version > VERSION)
        return pl_error_advise(pl_error_create(PL_ERROR_UNSUPPORTED,
                                               "this Pathline reads version %d, not %s", VERSION,
                                               value),
                               "upgrade Pathline");
    return NULL;
}

/* A command has a shell's quotes. Any other value is in quotes as a whole, or is taken as it is. */
static struct pl_error *read_value(char *text, uint32_t traits, struct pl_arena *arena,
                                   const char **value)
{
    bool is_quoted = *text == '"' || *text == '\'';
    if (is_quoted || traits & PL_KEY_COMMAND)
        text[pl_words_before_comment(text)] = '\0';
    else
        pl_cut_comment(text);
    *value = pl_trim(text);
    if (!is_quoted || traits & PL_KEY_COMMAND)
        return NULL;
    PL_AUTO_VECTOR struct pl_words words = {0};
    PL_TRY(pl_words_split(*value, arena, &words));
    if (words.count != 1)
        return pl_error_create(PL_ERROR_ARGUMENT, "something follows the closing quote");
    *value = words.items[0];
    return NULL;
}

static struct pl_error *read_line(struct pl_configuration *configuration, const char *folder,
                                  char *line)
{
    struct pl_arena *arena = &configuration->arena;
    char *text = line;
    char *key = pl_trim(strsep(&text, "="));
    if (*key == '#' || *key == ';' || (!*key && !text))
        return NULL;
    if (!text)
        return pl_error_create(PL_ERROR_ARGUMENT, "it is not KEY = VALUE");
    key += strspn(key, "-");
    for (char *next = key; *next; next++)
        *next = (char)(*next == '_'                   ? '-'
                       : *next >= 'A' && *next <= 'Z' ? *next - 'A' + 'a'
                                                      : *next);
    const char *value;
    PL_TRY(read_value(pl_trim(text), pl_key_traits(key), arena, &value));
    if (pl_equals(key, "version"))
        return check_version(value);
    if (pl_key_traits(key) & PL_KEY_HOST_PATH && *value && *value != '/') {
        bool is_at_home = pl_starts_with(value, "~/") && getenv("HOME");
        value = is_at_home ? pl_arena_format(arena, "%s%s", getenv("HOME"), value + 1)
                           : pl_arena_format(arena, "%s/%s", folder, value);
        PL_TRY_ALLOC(value);
    }
    return pl_configuration_add(configuration, key, value);
}

static struct pl_error *place_mistake(struct pl_error *mistake, const char *path, unsigned line)
{
    enum pl_error_code code = pl_error_code(mistake);
    if (code == PL_ERROR_NO_MEMORY)
        return mistake;
    const char *what = pl_error_message(mistake);
    struct pl_error *error = pl_error_advise(
        pl_error_create(code == PL_ERROR_ARGUMENT ? PL_ERROR_FORMAT : code, "%s, line %u: %s", path,
                        line, what + strspn(what, "-")),
        "%s", *pl_error_remedy(mistake) ? pl_error_remedy(mistake) : "see docs/configurations.md");
    pl_error_destroy(mistake);
    return error;
}

/* Gives the first mistake, unless a newer version further down explains it. */
static struct pl_error *read_lines(struct pl_configuration *configuration, const char *path,
                                   const char *folder, char *text)
{
    struct pl_error *first = NULL;
    for (unsigned line = 1; text; line++) {
        struct pl_error *mistake = read_line(configuration, folder, strsep(&text, "\n"));
        if (mistake && pl_error_code(mistake) == PL_ERROR_UNSUPPORTED) {
            pl_error_destroy(first);
            return place_mistake(mistake, path, line);
        }
        if (first)
            pl_error_destroy(mistake);
        else if (mistake)
            first = place_mistake(mistake, path, line);
    }
    return first;
}

struct pl_error *pl_configuration_load(const char *path, struct pl_configuration **configuration)
{
    PL_USE_C_LOCALE();
    PL_AUTO_BUFFER struct pl_buffer file = {0};
    PL_AUTO_BUFFER struct pl_buffer text = {0};
    PL_TRY(pl_file_load(path, LONGEST_FILE, &file));
    pl_typed_normalize(pl_buffer_bytes(&file), &text);
    char *rest = (char *)pl_buffer_text(&text);
    PL_AUTO_FREE char *folder = folder_of(path);
    PL_TRY_ALLOC(folder && !text.failed);
    if (!rest[strspn(rest, " \t\n")])
        return pl_error_advise(pl_error_create(PL_ERROR_FORMAT, "%s is empty", path),
                               "save or copy it again");
    PL_AUTO_CONFIGURATION struct pl_configuration *loaded = NULL;
    PL_TRY(pl_configuration_create(&loaded));
    PL_TRY(read_lines(loaded, path, folder, rest));
    PL_TRY(pl_check_shareable(&loaded->options, path));
    *configuration = loaded;
    loaded = NULL;
    return NULL;
}

static bool needs_quotes(const char *value)
{
    return strchr("\"' \t", *value) || strchr(" \t", value[strlen(value) - 1]) ||
           strchr(value, '#');
}

static void write_value(const struct pl_configuration *configuration, const char *value,
                        uint32_t traits, struct pl_buffer *text)
{
    if (traits & PL_KEY_COMMAND && value[pl_words_before_comment(value)]) {
        pl_words_put(text, configuration->program_as_typed);
        for (size_t i = 1; i < configuration->command.count; i++) {
            pl_buffer_print(text, " ");
            pl_words_put(text, configuration->command.items[i]);
        }
    } else if (!(traits & PL_KEY_COMMAND) && needs_quotes(value)) {
        pl_words_put(text, value);
    } else {
        pl_buffer_print(text, "%s", value);
    }
}

struct pl_error *pl_configuration_save(const struct pl_configuration *configuration,
                                       const char *path)
{
    PL_USE_C_LOCALE();
    PL_TRY(pl_check_shareable(&configuration->options, path));
    PL_AUTO_FREE char *folder = folder_of(path);
    PL_TRY_ALLOC(folder);
    PL_AUTO_BUFFER struct pl_buffer text = {0};
    pl_buffer_print(&text,
                    "# A Pathline configuration, for Eclipse and `pathline record --config`\n");
    pl_buffer_print(&text, "version = %d\n", VERSION);
    for (size_t i = 0; i < configuration->settings.count; i++) {
        const struct pl_setting *setting = &configuration->settings.items[i];
        const char *value = setting->value;
        if (strpbrk(value, "\r\n"))
            return pl_error_advise(
                pl_error_create(PL_ERROR_ARGUMENT, "a value of %s has several lines", setting->key),
                "a configuration file holds each value on one line");
        size_t length = strlen(folder);
        if (setting->traits & PL_KEY_HOST_PATH && pl_starts_with(value, folder) &&
            value[length] == '/' && value[length + 1] && !strchr("/~", value[length + 1]))
            value += length + 1;
        pl_buffer_print(&text, "%s = ", setting->key);
        write_value(configuration, value, setting->traits, &text);
        pl_buffer_print(&text, "\n");
    }
    PL_TRY_ALLOC(!text.failed);
    return pl_replacement_store(path, pl_buffer_bytes(&text));
}
