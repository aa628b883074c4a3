/* Joins counters.xml, which says what is there, with events.xml, which says what it is. */
#include "gator/offer.h"

#include <fnmatch.h>
#include <inttypes.h>

#include "base/text.h"
#include "gator/names.h"
#include "wire/spe_options.h"

enum {
    MOST_SLOTS = 64
};

struct pl_error *pl_gator_offer_read(struct pl_gator_offer *offer, struct pl_bytes counters_xml,
                                     struct pl_bytes events_xml)
{
    const struct pl_xml *events;
    PL_TRY(pl_xml_parse(counters_xml, "gatord's counters.xml", &offer->arena, &offer->counters));
    PL_TRY(pl_xml_parse(events_xml, "gatord's events.xml", &offer->arena, &events));
    PL_XML_EACH (counter, offer->counters, "counter")
        PL_TRY_ALLOC(pl_intern(&offer->available, pl_xml_text(counter, "name")) != PL_NONE);
    return pl_gator_catalogue_fill(&offer->catalogue, events);
}

void pl_gator_offer_deinit(struct pl_gator_offer *offer)
{
    pl_gator_catalogue_deinit(&offer->catalogue);
    pl_interner_deinit(&offer->available);
    pl_arena_deinit(&offer->arena);
}

static unsigned count_slots(const struct pl_gator_offer *offer, const char *set)
{
    unsigned count = 0;
    for (; count < MOST_SLOTS; count++) {
        PL_AUTO_FREE char *slot = pl_format("%s%u", set, count);
        if (!slot || pl_interner_find(&offer->available, slot) == PL_NONE)
            break;
    }
    return count;
}

typedef struct pl_error *counter_visitor(struct pl_gator_offer *offer, const char *name,
                                         const struct pl_gator_counter *counter, void *context);

/* In the order of events.xml, and then those that it does not describe by their own name. */
static struct pl_error *visit_all(struct pl_gator_offer *offer, counter_visitor *visit,
                                  void *context)
{
    const struct pl_gator_catalogue *catalogue = &offer->catalogue;
    for (size_t i = 0; i < catalogue->counters.count; i++) {
        const struct pl_gator_counter *counter = &catalogue->counters.items[i];
        if (counter->set ? count_slots(offer, counter->set) > 0
                         : pl_interner_find(&offer->available, counter->name) != PL_NONE)
            PL_TRY(visit(offer, counter->name, counter, context));
    }
    for (uint32_t id = 0; id < offer->available.keys.count; id++) {
        const char *name = pl_interned(&offer->available, id);
        if (!pl_gator_set_length(name) && pl_interner_find(&catalogue->names, name) == PL_NONE)
            PL_TRY(visit(offer, name, pl_gator_catalogue_find(catalogue, name), context));
    }
    return NULL;
}

static bool can_sample(const struct pl_gator_counter *counter)
{
    return counter && pl_gator_counter_flag(counter, "supports_event_based_sampling");
}

static struct pl_error *put_entry(struct pl_gator_offer *offer, const char *name,
                                  const struct pl_gator_counter *counter, void *chunks)
{
    const struct pl_xml *event = counter ? counter->event : NULL;
    const char *counter_class = pl_xml_text(event, "class");
    struct pl_counter_entry entry = {
        .name = name,
        .title = counter ? pl_gator_counter_title(counter, &offer->arena) : name,
        .unit = counter ? pl_gator_counter_unit(counter) : "",
        .counter_class =
            pl_equals(counter_class, "absolute") || pl_equals(counter_class, "activity")
                ? PL_READING_LEVEL
                : PL_READING_DELTA,
        .scale = 1,
        .group = event ? pl_xml_text(event->parent, "name") : "Other",
        .can_sample = can_sample(counter),
        .slots = counter && counter->set ? count_slots(offer, counter->set) : 0,
        .cpus = "",
    };
    PL_TRY_ALLOC(entry.title);
    pl_payload_put(PL_CHUNK_COUNTER, &entry, chunks);
    return ((struct pl_buffer *)chunks)->size > 2 * (size_t)PL_XML_MAX_SIZE
               ? pl_error_create(PL_ERROR_LIMIT, "gatord's list of counters does not end")
               : NULL;
}

struct pl_error *pl_gator_offer_list(struct pl_gator_offer *offer, struct pl_buffer *chunks)
{
    if (pl_xml_child(offer->counters, "spe"))
        pl_payload_put(PL_CHUNK_COUNTER,
                       &(struct pl_counter_entry){"spe", "Arm Statistical Profiling Extension",
                                                  "operations", .scale = 1, .group = "Arm SPE",
                                                  .can_sample = true, .cpus = ""},
                       chunks);
    return visit_all(offer, put_entry, chunks);
}

struct choice {
    struct pl_gator_configuration *configuration;
    const char *pattern;
    uint64_t every;
    unsigned matches;
};

static struct pl_error *add_if_matching(struct pl_gator_offer *offer, const char *name,
                                        const struct pl_gator_counter *counter, void *context)
{
    struct choice *choice = context;
    if (!pl_equals(choice->pattern, name) && fnmatch(choice->pattern, name, FNM_CASEFOLD) != 0)
        return NULL;
    choice->matches++;
    if (choice->every && counter && !can_sample(counter))
        return pl_error_advise(
            pl_error_create(PL_ERROR_UNSUPPORTED, "gatord cannot sample on %s", name),
            "leave out @%" PRIu64 " to count it", choice->every);
    return pl_gator_configuration_add(choice->configuration, name,
                                      counter ? pl_xml_text(counter->event, "event") : "",
                                      choice->every, &offer->available);
}

/* A slot takes any event, described or not. Its number, if one is given, does not matter. */
static struct pl_error *choose_named(struct pl_gator_offer *offer, const char *name,
                                     struct choice *choice)
{
    size_t length = pl_gator_set_length(name);
    const char *colon = strchr(name, ':');
    choice->pattern = name;
    if (!length || !colon || strchr(name, '*'))
        return visit_all(offer, add_if_matching, choice);
    char *end;
    uint64_t number = strtoull(colon + 1, &end, 16);
    const char *set = pl_arena_copy(&offer->arena, name, length);
    PL_TRY_ALLOC(set &&
                 (choice->pattern = pl_arena_format(&offer->arena, "%s:0x%" PRIx64, set, number)));
    if (*end || end == colon + 1 || !count_slots(offer, set))
        return NULL;
    return add_if_matching(offer, choice->pattern,
                           pl_gator_catalogue_find(&offer->catalogue, choice->pattern), choice);
}

static struct pl_error *choose_by_agent_name(struct pl_gator_offer *offer, const char *name,
                                             struct choice *choice)
{
    const struct pl_xml *cluster = pl_xml_child(offer->counters, "cluster");
    /* Old daemons list no clusters. */
    do {
        const char *own =
            pl_gator_name_of(name, cluster ? pl_xml_text(cluster, "name") : "ARMv*", &offer->arena);
        if (own)
            PL_TRY(choose_named(offer, own, choice));
    } while ((cluster = pl_xml_next(cluster)));
    return NULL;
}

static struct pl_error *choose_spe(const struct pl_gator_offer *offer, const char *event,
                                   struct pl_gator_configuration *configuration)
{
    if (!pl_xml_child(offer->counters, "spe"))
        return pl_error_advise(
            pl_error_create(PL_ERROR_UNSUPPORTED, "gatord finds no SPE on this target"),
            "`pathline doctor` with an ssh:// target says why");
    PL_XML_EACH (spe, offer->counters, "spe")
        PL_TRY(pl_gator_configuration_add_spe(configuration, pl_xml_text(spe, "id"), event));
    return NULL;
}

struct pl_error *pl_gator_offer_choose(struct pl_gator_offer *offer, const char *event,
                                       struct pl_gator_configuration *configuration)
{
    if (pl_is_spe_event(event))
        return choose_spe(offer, event, configuration);
    struct choice choice = {.configuration = configuration};
    const char *name;
    PL_TRY(pl_gator_parse_event(event, &offer->arena, &name, &choice.every));
    PL_TRY(choose_named(offer, name, &choice));
    if (!choice.matches)
        PL_TRY(choose_by_agent_name(offer, name, &choice));
    if (choice.matches)
        return NULL;
    return pl_error_advise(
        pl_error_create(PL_ERROR_NOT_FOUND, "this gatord has no counter called %s", name),
        "list its counters with `pathline counters --target ADDRESS`");
}
