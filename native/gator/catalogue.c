/* Indexes an events.xml by name. */
#include "gator/catalogue.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/text.h"

/* Options multiply events, so a small document could otherwise ask for endless work. */
enum {
    MOST_STEPS = 2000000,
    LONGEST_SET_NAME = 128,
};

struct filling {
    struct pl_gator_catalogue *catalogue;
    size_t steps;
};

static struct pl_error *add(struct filling *filling, const char *name,
                            struct pl_gator_counter counter)
{
    struct pl_gator_catalogue *catalogue = filling->catalogue;
    uint32_t id = name ? pl_intern(&catalogue->names, name) : PL_NONE;
    PL_TRY_ALLOC(id != PL_NONE);
    counter.name = pl_interned(&catalogue->names, id);
    PL_TRY_ALLOC(id < catalogue->counters.count || pl_vector_push(&catalogue->counters, counter));
    return NULL;
}

static struct pl_error *add_to_set(struct filling *filling, struct pl_gator_counter counter,
                                   uint64_t number)
{
    uint64_t delta = 0;
    pl_xml_number(counter.option, "event_delta", 16, &delta);
    PL_AUTO_FREE char *name = pl_format("%s:0x%" PRIx64, counter.set, number + delta);
    return add(filling, name, counter);
}

static struct pl_error *add_event(struct filling *filling, const struct pl_xml *event)
{
    struct pl_gator_counter counter = {.event = event};
    if (*pl_xml_text(event, "counter"))
        return add(filling, pl_xml_text(event, "counter"), counter);
    uint64_t number;
    counter.set = pl_xml_text(event->parent, "counter_set");
    if (!*counter.set || strnlen(counter.set, LONGEST_SET_NAME) == LONGEST_SET_NAME ||
        !pl_xml_number(event, "event", 16, &number))
        return NULL;
    const char *option_set = pl_xml_text(event, "option_set");
    if (!*option_set)
        return add_to_set(filling, counter, number);
    for (const struct pl_xml *options = event->parent->children;
         options && ++filling->steps < MOST_STEPS; options = options->next) {
        if (!pl_equals(options->name, "option_set") ||
            !pl_equals(pl_xml_text(options, "name"), option_set))
            continue;
        PL_XML_EACH (option, options, "option") {
            counter.option = option;
            if (++filling->steps < MOST_STEPS)
                PL_TRY(add_to_set(filling, counter, number));
        }
        break;
    }
    return NULL;
}

struct pl_error *pl_gator_catalogue_fill(struct pl_gator_catalogue *catalogue,
                                         const struct pl_xml *events)
{
    struct filling filling = {catalogue, 0};
    PL_XML_EACH (category, events, "category") {
        PL_XML_EACH (event, category, "event")
            PL_TRY(add_event(&filling, event));
    }
    return NULL;
}

void pl_gator_catalogue_deinit(struct pl_gator_catalogue *catalogue)
{
    pl_vector_deinit(&catalogue->counters);
    pl_interner_deinit(&catalogue->names);
}

const struct pl_gator_counter *pl_gator_catalogue_find(const struct pl_gator_catalogue *catalogue,
                                                       const char *name)
{
    uint32_t id = pl_interner_find(&catalogue->names, name);
    const char *ending = strrchr(name, '_');
    if (id == PL_NONE && ending) {
        PL_AUTO_FREE char *of_any_cluster = pl_format("${cluster}%s", ending);
        id = of_any_cluster ? pl_interner_find(&catalogue->names, of_any_cluster) : PL_NONE;
    }
    return id == PL_NONE ? NULL : &catalogue->counters.items[id];
}

const char *pl_gator_counter_title(const struct pl_gator_counter *counter, struct pl_arena *arena)
{
    const char *title = pl_xml_text(counter->event, "title");
    const char *name = pl_xml_text(counter->event, "name");
    const char *option = pl_xml_text(counter->option, "name");
    if (!*title && !*name)
        return counter->name;
    return pl_arena_format(arena, "%.200s%s%.200s%s%.200s", title, *title && *name ? ": " : "",
                           name, *option ? ", " : "", option);
}

const char *pl_gator_counter_unit(const struct pl_gator_counter *counter)
{
    const char *unit = pl_xml_text(counter->event, "units");
    const char *kind = pl_xml_text(counter->event, "class");
    bool is_amount = !*kind || pl_equals(kind, "delta") || pl_equals(kind, "incident");
    if (pl_equals(kind, "activity"))
        return "%";
    if (pl_equals(unit, "B"))
        return "bytes";
    /* The hertz of an amount is its rate. */
    return is_amount && (!*unit || pl_equals(unit, "Hz")) ? "events" : unit;
}

bool pl_gator_counter_flag(const struct pl_gator_counter *counter, const char *attribute)
{
    return pl_xml_flag(counter->event, attribute,
                       pl_xml_flag(counter->event->parent, attribute, false));
}

size_t pl_gator_set_length(const char *name)
{
    const size_t ending = strlen("_cnt");
    size_t length = strcspn(name, ":");
    while (length && isdigit((unsigned char)name[length - 1]))
        length--;
    return length >= ending && strncmp(name + length - ending, "_cnt", ending) == 0 ? length : 0;
}

const char *pl_gator_counter_name(const char *counter, const struct pl_xml *element,
                                  struct pl_arena *arena)
{
    size_t length = pl_gator_set_length(counter);
    uint64_t number;
    if (!length || !pl_xml_number(element, "event", 16, &number))
        return counter;
    return pl_arena_format(arena, "%.*s:0x%" PRIx64, (int)length, counter, number);
}
