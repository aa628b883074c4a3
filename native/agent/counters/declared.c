/* Reads a counter file, in which users declare counters of their own. See docs/counters.md. */
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <strings.h>

#include "agent/counters/discover.h"
#include "base/text.h"
#include "base/typed.h"

enum {
    DEFAULT_WIDTH = 32,
    WIDEST = 64,
    LONGEST_INTERVAL_MS = 60000,
    MOST_COLUMNS = 1000,
    /* A file's number may have a fraction. More decimals would leave less room for a large one. */
    USUAL_DECIMALS = 3,
    FINE_DECIMALS = 6,
};

enum key {
    KEY_TITLE,
    KEY_UNIT,
    KEY_CLASS,
    KEY_SCALE,
    KEY_EVERY,
    KEY_WRAP,
    KEY_FILE,
    KEY_KEY,
    KEY_COLUMN,
    KEY_DEVICE,
    KEY_OFFSET,
    KEY_WIDTH,
    KEY_COUNT,
};

static const char *const KEYS[KEY_COUNT] = {"title", "unit", "class",  "scale",  "every",  "wrap",
                                            "file",  "key",  "column", "device", "offset", "width"};

struct section {
    const char *name;
    unsigned line;
    const char *values[KEY_COUNT];
    unsigned lines[KEY_COUNT];
};

PL_PRINTF(2, 3) static struct pl_error *mistake(unsigned line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    PL_AUTO_FREE char *what = pl_format_list(format, arguments);
    va_end(arguments);
    PL_TRY_ALLOC(what);
    return pl_error_advise(
        pl_error_create(PL_ERROR_FORMAT, "line %u of the counter file: %s", line, what),
        "see \"Your own counters\" in docs/counters.md");
}

static struct pl_error *get_number(const struct section *section, enum key key, uint64_t least,
                                   uint64_t most, uint64_t *number)
{
    const char *text = section->values[key];
    if (!text)
        return NULL;
    char *end;
    errno = 0;
    uint64_t value = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    if (!isdigit((unsigned char)*text) || *end || errno || value < least || value > most)
        return mistake(section->lines[key], "%s is \"%s\", not a whole number from %llu to %llu",
                       KEYS[key], text, (unsigned long long)least, (unsigned long long)most);
    *number = value;
    return NULL;
}

static struct pl_error *get_entry(const struct section *section, struct pl_counter_entry *entry)
{
    const char *const *values = section->values;
    *entry = (struct pl_counter_entry){section->name,
                                       values[KEY_TITLE] ? values[KEY_TITLE] : section->name,
                                       values[KEY_UNIT] ? values[KEY_UNIT] : "",
                                       PL_READING_LEVEL,
                                       1,
                                       .group = "Your own"};
    if (values[KEY_CLASS] ? strcasecmp(values[KEY_CLASS], "delta") == 0 : values[KEY_WRAP] != NULL)
        entry->counter_class = PL_READING_DELTA;
    else if (values[KEY_CLASS] && strcasecmp(values[KEY_CLASS], "absolute") != 0)
        return mistake(section->lines[KEY_CLASS], "class is \"%s\", not absolute or delta",
                       values[KEY_CLASS]);
    char *end = "";
    if (values[KEY_SCALE])
        entry->scale = strtod(values[KEY_SCALE], &end);
    if (*end || !isnormal(entry->scale))
        return mistake(section->lines[KEY_SCALE], "scale is \"%s\", not a number such as 0.001",
                       values[KEY_SCALE]);
    return NULL;
}

static struct pl_error *check_keys(const struct section *section)
{
    bool is_register = section->values[KEY_DEVICE];
    if (is_register == (section->values[KEY_FILE] != NULL))
        return mistake(section->line, "%s needs either a file or a device", section->name);
    if (is_register && !section->values[KEY_OFFSET])
        return mistake(section->line, "%s needs an offset", section->name);
    for (enum key key = KEY_KEY; key < KEY_COUNT; key++) {
        if (section->values[key] && is_register != (key >= KEY_DEVICE))
            return mistake(section->lines[key], "%s does not go with a %s", KEYS[key],
                           is_register ? "device" : "file");
    }
    return NULL;
}

static struct pl_error *get_probe(const struct section *section, bool is_delta,
                                  struct pl_probe *probe)
{
    const char *const *values = section->values;
    bool is_register = values[KEY_DEVICE];
    uint64_t column = 1;
    uint64_t width = is_register ? DEFAULT_WIDTH : WIDEST;
    *probe = (struct pl_probe){values[is_register ? KEY_DEVICE : KEY_FILE],
                               values[KEY_KEY] ? values[KEY_KEY] : "", .cpu = PL_NONE};
    PL_TRY(get_number(section, KEY_COLUMN, 1, MOST_COLUMNS, &column));
    PL_TRY(get_number(section, KEY_WIDTH, CHAR_BIT, WIDEST, &width));
    PL_TRY(get_number(section, KEY_OFFSET, 0, INT64_MAX, &probe->offset));
    uint64_t wrap_bits = is_register && is_delta ? width : 0;
    PL_TRY(get_number(section, KEY_WRAP, 1, width, &wrap_bits));
    if (pl_count_bits(width) != 1)
        return mistake(section->lines[KEY_WIDTH], "width is not 8, 16, 32 or 64");
    if (probe->offset % (width / CHAR_BIT))
        return mistake(section->lines[KEY_OFFSET], "the offset is not aligned to the width");
    if (wrap_bits && !is_delta)
        return mistake(section->lines[KEY_WRAP], "only a counter of class delta wraps");
    probe->column = (uint32_t)column - 1;
    probe->width = (uint32_t)width;
    probe->highest = wrap_bits ? UINT64_MAX >> (WIDEST - wrap_bits) : 0;
    if (!is_register && !wrap_bits)
        probe->decimals =
            strchr(pl_system_line("%s", probe->path).text, '.') ? FINE_DECIMALS : USUAL_DECIMALS;
    return NULL;
}

static struct pl_error *declare(struct pl_counter_list *list, const struct section *section)
{
    if (!section->name)
        return NULL;
    struct pl_counter_entry entry;
    struct pl_probe probe;
    uint64_t interval_ms = 0;
    PL_TRY(check_keys(section));
    PL_TRY(get_entry(section, &entry));
    PL_TRY(get_probe(section, entry.counter_class == PL_READING_DELTA, &probe));
    PL_TRY(get_number(section, KEY_EVERY, 1, LONGEST_INTERVAL_MS, &interval_ms));
    double divisor = 1;
    for (uint32_t i = 0; i < probe.decimals; i++)
        divisor *= 10;
    entry.scale /= divisor;
    struct pl_counter *counter =
        pl_counter_add(list, section->values[KEY_DEVICE] ? PL_KIND_REGISTER : PL_KIND_FILE, entry);
    pl_counter_add_probe(list, counter, probe);
    PL_TRY_ALLOC(counter && !list->failed);
    counter->is_declared = true;
    if (interval_ms)
        counter->interval_ms = (uint32_t)interval_ms;
    return NULL;
}

static struct pl_error *begin_section(struct pl_counter_list *list, char *text, unsigned line,
                                      struct section *section)
{
    PL_TRY(declare(list, section));
    if (!pl_ends_with(text, "]"))
        return mistake(line, "a [ is not closed");
    text[strlen(text) - 1] = '\0';
    const char *name = pl_trim(text + 1);
    if (!*name || strpbrk(name, "@*?[/: \t"))
        return mistake(line, "a name has no spaces and none of @*?[/:");
    if (pl_counter_find(list, name))
        return mistake(line, "%s is declared twice", name);
    *section = (struct section){pl_counter_text(list, "%s", name), .line = line};
    return NULL;
}

static struct pl_error *take_line(struct pl_counter_list *list, char *text, unsigned line,
                                  struct section *section)
{
    pl_cut_comment(text);
    text = pl_trim(text);
    if (!*text || *text == ';')
        return NULL;
    if (*text == '[')
        return begin_section(list, text, line, section);
    char *value = text;
    const char *name = pl_trim(strsep(&value, "="));
    if (!value || !section->name)
        return mistake(line, value ? "a [name] must come first" : "it is not KEY = VALUE");
    enum key key = 0;
    while (key < KEY_COUNT && strcasecmp(KEYS[key], name) != 0)
        key++;
    if (key == KEY_COUNT || section->values[key])
        return mistake(line, "the key \"%s\" is %s", name,
                       key == KEY_COUNT ? "unknown" : "given twice");
    value = pl_trim(value);
    size_t length = strlen(value);
    if (!length)
        return NULL;
    size_t quotes = length > 1 && strchr("\"'", *value) && value[length - 1] == *value;
    section->values[key] =
        pl_counter_text(list, "%.*s", (int)(length - 2 * quotes), value + quotes);
    section->lines[key] = line;
    return NULL;
}

struct pl_error *pl_declare_counters(struct pl_counter_list *list, struct pl_bytes file)
{
    PL_AUTO_BUFFER struct pl_buffer text = {0};
    pl_typed_normalize(file, &text);
    char *rest = (char *)pl_buffer_text(&text);
    PL_TRY_ALLOC(!text.failed);
    struct section section = {0};
    for (unsigned line = 1; text.size && rest; line++)
        PL_TRY(take_line(list, strsep(&rest, "\n"), line, &section));
    return declare(list, &section);
}
