/* Describes the captured counters. */
#include "source/apc/counters.h"

#include <ctype.h>
#include <math.h>

#include "base/text.h"
#include "gator/names.h"

enum {
    MOST_COUNTERS = 4096,
    MOST_PATTERNS = 64,
    LONGEST_PATTERN = 256,
    MOST_REPEATED_GROUPS = 2,
    STEPS_WITH_DECIMALS = 1000,
    MOST_NAMED = 8,
};

void pl_apc_counters_deinit(struct pl_apc_counters *counters)
{
    for (size_t i = 0; i < counters->with_patterns.count; i++)
        regfree(counters->with_patterns.items[i]->pattern);
    pl_vector_deinit(&counters->with_patterns);
    pl_vector_deinit(&counters->list);
    pl_map_deinit(&counters->by_key);
}

struct pl_apc_counter *pl_apc_counter_of(const struct pl_apc_counters *counters, uint32_t key)
{
    uint32_t place = pl_map_get(&counters->by_key, key);
    return place == PL_NONE ? NULL : counters->list.items[place];
}

struct pl_error *pl_apc_counters_invent(struct pl_apc_counters *counters, uint32_t key,
                                        const char *name, enum pl_counter_class counter_class,
                                        struct pl_apc_counter **result)
{
    *result = NULL;
    if (counters->list.count == MOST_COUNTERS)
        return NULL;
    struct pl_arena *arena = &counters->recording->arena;
    struct pl_apc_counter *counter = pl_arena_allocate(arena, 1, sizeof *counter);
    PL_TRY_ALLOC(counter && name && (name = pl_arena_string(arena, name)) &&
                 pl_map_put(&counters->by_key, key, (uint32_t)counters->list.count) &&
                 pl_vector_push(&counters->list, counter));
    *counter = (struct pl_apc_counter){{name, name, "", counter_class, 1},
                                       key,
                                       PL_NONE,
                                       .tracepoint = "",
                                       .argument = "",
                                       .is_optional = true};
    *result = counter;
    return NULL;
}

struct pl_error *pl_apc_counters_enter(struct pl_apc_counters *counters,
                                       struct pl_apc_counter *counter)
{
    counter->index = (uint32_t)counters->recording->counters.count;
    PL_TRY_ALLOC(pl_vector_push(&counters->recording->counters, counter->description));
    return NULL;
}

/* Rewrites Java's classes for POSIX. False for what could make the matcher take endless time or
 * memory: counted or heaped repetition, and references back. */
static bool translate_pattern(const char *text, struct pl_buffer *pattern)
{
    unsigned repeated_groups = 0;
    bool is_in_class = false;
    for (char last = 0; *text; last = *text++) {
        if (*text == '\\' && text[1] == 'd') {
            pl_buffer_print(pattern, "%s", is_in_class ? "0-9" : "[0-9]");
            text++;
        } else if (*text == '\\') {
            if (!text[1] || isdigit((unsigned char)text[1]))
                return false;
            pl_buffer_put(pattern, text, 2);
            text++;
        } else if (*text == '{' || (last == ')' && strchr("+*", *text) &&
                                    ++repeated_groups > MOST_REPEATED_GROUPS)) {
            return false;
        } else if (!strchr("+*?", *text) || !last || !strchr("+*?", last) || text[-2] == '\\') {
            is_in_class = (is_in_class || *text == '[') && *text != ']';
            pl_buffer_put_u8(pattern, (uint8_t)*text);
        }
    }
    return true;
}

static struct pl_error *compile_pattern(struct pl_apc_counters *counters,
                                        struct pl_apc_counter *counter, const char *text)
{
    PL_AUTO_BUFFER struct pl_buffer translated = {0};
    regex_t *pattern = pl_arena_allocate(&counters->recording->arena, 1, sizeof *pattern);
    PL_TRY_ALLOC(pattern &&
                 pl_vector_reserve(&counters->with_patterns, counters->with_patterns.count + 1));
    if (counters->with_patterns.count == MOST_PATTERNS || strlen(text) > LONGEST_PATTERN ||
        strchr("+*?", *text) || !translate_pattern(text, &translated) ||
        regcomp(pattern, pl_buffer_text(&translated), REG_EXTENDED) != 0) {
        counter->is_optional = true;
        return pl_recording_warn(counters->recording, "simplify its regex in events.xml",
                                 "the pattern of the counter %s cannot be used",
                                 counter->description.name);
    }
    counter->pattern = pattern;
    counter->steps = strstr(text, "\\.") || strstr(text, ".]") ? STEPS_WITH_DECIMALS : 1;
    counter->description.scale /= counter->steps;
    counters->with_patterns.items[counters->with_patterns.count++] = counter;
    return NULL;
}

static double scale_of(const struct pl_xml *event)
{
    double multiplier = strtod(pl_xml_text(event, "multiplier"), NULL);
    uint64_t modifier = 0;
    if (isnormal(multiplier))
        return multiplier;
    return pl_xml_number(event, "modifier", 10, &modifier) && modifier ? 1 / (double)modifier : 1;
}

static struct pl_error *describe(struct pl_apc_counters *counters, struct pl_apc_counter *counter,
                                 const struct pl_gator_counter *entry)
{
    struct pl_arena *arena = &counters->recording->arena;
    struct pl_counter_description *description = &counter->description;
    const struct pl_xml *event = entry->event;
    const char *kind = pl_xml_text(event, "class");
    const char *tracepoint = pl_xml_text(event, "tracepoint");
    description->title = pl_gator_counter_title(entry, arena);
    PL_TRY_ALLOC(description->title &&
                 (description->title = pl_arena_string(arena, description->title)));
    description->unit = pl_gator_counter_unit(entry);
    description->scale = scale_of(event);
    if (pl_equals(kind, "incident"))
        description->counter_class = PL_COUNTER_INCIDENT;
    else if (*kind && !pl_equals(kind, "delta"))
        description->counter_class = PL_COUNTER_ABSOLUTE;
    counter->is_per_core = pl_gator_counter_flag(entry, "per_cpu");
    counter->is_derived = pl_xml_flag(event, "derived", false);
    counter->tracepoint = pl_path_name(*tracepoint ? tracepoint : pl_xml_text(event, "enable"));
    counter->argument = pl_xml_text(event, "arg");
    if (pl_equals(kind, "activity"))
        description->scale = 100; /* its values are 0 for idle and 1 for busy */
    const char *regex = pl_xml_text(event, "regex");
    return *regex && !*pl_xml_text(event, "path") ? compile_pattern(counters, counter, regex)
                                                  : NULL;
}

/* Each cluster has a key for the common events, and one series serves all cores. It has the agent's
 * name, which ready-made expressions and comparisons go by. */
static struct pl_error *share(struct pl_apc_counters *counters, struct pl_apc_counter *counter)
{
    static const struct pl_counter_description user = {"cpu.user", "CPU Activity: User", "s",
                                                       PL_COUNTER_INCIDENT, 1e-9};
    static const struct pl_counter_description kernel = {"cpu.system", "CPU Activity: System", "s",
                                                         PL_COUNTER_INCIDENT, 1e-9};
    const char *name = counter->description.name;
    struct pl_counter_description shared = counter->description;
    struct pl_apc_counter **derived = NULL;
    counter->is_derived |= pl_starts_with(name, "Linux_cpu_");
    if (counter->is_derived && pl_ends_with(name, "_user")) {
        shared = user;
        derived = &counters->user_time;
    } else if (counter->is_derived && pl_ends_with(name, "_system")) {
        shared = kernel;
        derived = &counters->kernel_time;
    } else if (counter->is_per_core && pl_ends_with(name, "_freq")) {
        shared.name = "cpu.frequency";
    } else if (!(shared.name = pl_core_event_name_of(name))) {
        return NULL;
    }
    for (uint32_t i = 0; counters->list.items[i] != counter; i++) {
        struct pl_apc_counter *first = counters->list.items[i];
        if (pl_equals(first->description.name, shared.name)) {
            first->every = PL_MAX(first->every, counter->every);
            counter->is_optional = true;
            PL_TRY_ALLOC(pl_map_put(&counters->by_key, counter->key, i));
            return NULL;
        }
    }
    counter->description = shared;
    if (derived)
        *derived = counter;
    return NULL;
}

/* Two clusters' counters have one title, so the name of the cluster joins it. */
static struct pl_error *tell_titles_apart(struct pl_apc_counters *counters, const char **groups)
{
    PL_AUTO_INTERNER struct pl_interner seen = {0};
    PL_AUTO_INTERNER struct pl_interner repeated = {0};
    for (size_t i = 0; i < counters->list.count; i++) {
        const struct pl_apc_counter *counter = counters->list.items[i];
        const char *title = counter->description.title;
        bool is_repeat = pl_interner_find(&seen, title) != PL_NONE;
        PL_TRY_ALLOC(counter->is_optional ||
                     pl_intern(is_repeat ? &repeated : &seen, title) != PL_NONE);
    }
    for (size_t i = 0; i < counters->list.count; i++) {
        struct pl_counter_description *description = &counters->list.items[i]->description;
        if (!counters->list.items[i]->is_optional &&
            pl_interner_find(&repeated, description->title) != PL_NONE)
            PL_TRY_ALLOC(description->title =
                             pl_arena_format(&counters->recording->arena, "%s (%.200s)",
                                             description->title, groups[i]));
    }
    return NULL;
}

static struct pl_error *add_captured(struct pl_apc_counters *counters,
                                     const struct pl_gator_catalogue *catalogue,
                                     const struct pl_xml *element, const char **groups)
{
    uint64_t key;
    if (!pl_xml_number(element, "key", 16, &key) || pl_apc_counter_of(counters, (uint32_t)key))
        return NULL;
    /* A constant is described where it stands. */
    const char *type = pl_xml_text(element, "type");
    const char *name = *type ? pl_gator_counter_name(type, element, &counters->recording->arena)
                             : pl_xml_text(element, "counter");
    struct pl_apc_counter *counter;
    PL_TRY(pl_apc_counters_invent(counters, (uint32_t)key, name, PL_COUNTER_DELTA, &counter));
    if (!counter)
        return NULL;
    counter->is_optional = !*type;
    pl_xml_number(element, "count", 10, &counter->every);
    const struct pl_gator_counter constant = {name, .event = element};
    const struct pl_gator_counter *entry =
        *type ? pl_gator_catalogue_find(catalogue, name) : &constant;
    groups[counters->list.count - 1] = name;
    if (entry) {
        if (entry->set)
            groups[counters->list.count - 1] = pl_xml_text(entry->event->parent, "name");
        PL_TRY(describe(counters, counter, entry));
    } else if (strstr(name, "meminfo")) {
        counter->description.counter_class = PL_COUNTER_ABSOLUTE;
    }
    return share(counters, counter);
}

struct pl_error *pl_apc_counters_read(struct pl_apc_counters *counters,
                                      const struct pl_xml *captured, const struct pl_xml *events)
{
    PL_CLEANUP(pl_gator_catalogue_deinit) struct pl_gator_catalogue catalogue = {0};
    PL_AUTO_FREE const char **groups = calloc(MOST_COUNTERS, sizeof *groups);
    PL_TRY_ALLOC(groups);
    PL_TRY(pl_gator_catalogue_fill(&catalogue, events));
    counters->is_listed = captured;
    PL_XML_EACH (element, pl_xml_child(captured, "counters"), "counter")
        PL_TRY(add_captured(counters, &catalogue, element, groups));
    PL_TRY(tell_titles_apart(counters, groups));
    for (size_t i = 0; i < counters->list.count; i++) {
        if (!counters->list.items[i]->is_optional && !counters->list.items[i]->is_derived)
            PL_TRY(pl_apc_counters_enter(counters, counters->list.items[i]));
    }
    return NULL;
}

struct pl_error *pl_apc_counters_warn(const struct pl_apc_counters *counters)
{
    PL_AUTO_BUFFER struct pl_buffer names = {0};
    size_t count = 0;
    bool has_software_event = false;
    for (size_t i = 0; i < counters->list.count; i++) {
        const struct pl_apc_counter *counter = counters->list.items[i];
        const char *name = counter->description.name;
        /* An incident that never happens has no value, and rightly so. */
        if (counter->has_values || counter->is_optional || counter->is_derived ||
            counter->description.counter_class == PL_COUNTER_INCIDENT)
            continue;
        has_software_event |= pl_starts_with(name, "PERF_COUNT_SW_");
        if (count++ < MOST_NAMED)
            pl_buffer_print(&names, "%s%.200s", names.size ? ", " : "", name);
    }
    if (count > MOST_NAMED)
        pl_buffer_print(&names, " and %zu more", count - MOST_NAMED);
    return count ? pl_recording_warn(counters->recording,
                                     has_software_event
                                         ? "newer gatord reads the kernel's software events only "
                                           "when it samples on them: choose COUNTER@EVERY"
                                         : "gatord's own output on the target may say why",
                                     "gatord sent no values for %s", pl_buffer_text(&names))
                 : NULL;
}
