/* Writes session.xml and configuration.xml. */
#include "gator/documents.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/text.h"
#include "gator/catalogue.h"
#include "gator/frames.h"
#include "pathline/capture.h"
#include "wire/spe_options.h"

enum {
    MIB = 1 << 20,
    LIVE_RATE_MS = 100,
};

struct step {
    const char *name;
    uint64_t value;
    uint64_t up_to; /* the most for which it is the nearest */
};

static const struct step *nearest(const struct step *steps, uint64_t value)
{
    while (value > steps->up_to)
        steps++;
    return steps;
}

static void put_word(struct pl_buffer *line, const char *word)
{
    static const char plain[] = "%+,-./:=@_";
    bool is_plain = *word && (line->size || !strchr(word, '='));
    for (const char *next = word; *next; next++)
        is_plain &= isalnum((unsigned char)*next) || strchr(plain, *next);
    pl_buffer_print(line, "%s%s", line->size ? " " : "", is_plain ? "" : "'");
    for (; *word; word++)
        pl_buffer_print(line, *word == '\'' ? "%c\\''" : "%c", *word);
    pl_buffer_print(line, "%s", is_plain ? "" : "'");
}

/* gatord gives the line to `sh -c`. */
static void write_command_line(const struct pl_settings *settings, struct pl_buffer *line)
{
    static const char shell[] = "sh\0-c";
    struct pl_bytes words = settings->command;
    struct pl_bytes environment = settings->environment;
    if (!environment.size && words.size > sizeof shell &&
        memcmp(words.data, shell, sizeof shell) == 0) {
        struct pl_bytes rest = {words.data + sizeof shell, words.size - sizeof shell};
        const char *script = pl_list_next(&rest);
        if (script && !rest.size) {
            pl_buffer_print(line, "%s", script);
            return;
        }
    }
    if (environment.size)
        put_word(line, "env");
    for (const char *word; (word = pl_list_next(&environment)) || (word = pl_list_next(&words));)
        put_word(line, word);
}

static void put_command(const struct pl_settings *settings, struct pl_buffer *document)
{
    PL_AUTO_BUFFER struct pl_buffer line = {0};
    write_command_line(settings, &line);
    pl_xml_put(document, "capture_command", pl_buffer_text(&line));
    document->failed |= line.failed;
    pl_xml_put(document, "stop_gator", "yes");
    if (*settings->working_directory)
        pl_xml_put(document, "capture_working_dir", settings->working_directory);
    if (*settings->user)
        pl_xml_put(document, "capture_user", settings->user);
}

static void put_amounts(const struct pl_settings *settings, struct pl_buffer *document,
                        struct pl_buffer *notes)
{
    static const struct step rates[] = {
        {"none", 0, 0}, {"low", 101, 319}, {"normal", 1009, 3177}, {"high", 10007, UINT64_MAX}};
    static const struct step buffers[] = {{"streaming", 0, 0},
                                          {"small", 16 * MIB, 16 * MIB},
                                          {"normal", 64 * MIB, 64 * MIB},
                                          {"large", 256 * MIB, UINT64_MAX}};
    const struct step *rate = nearest(rates, settings->rate_hz);
    pl_xml_put(document, "sample_rate", rate->name);
    if (rate->value != settings->rate_hz)
        pl_list_add(notes, "gatord has three sample rates: %" PRIu64 " Hz became %" PRIu64 " Hz",
                    settings->rate_hz, rate->value);
    const struct step *buffer = nearest(buffers, settings->buffer_bytes);
    pl_xml_put(document, "buffer_mode", buffer->name);
    if (buffer->value != settings->buffer_bytes)
        pl_list_add(notes, "gatord has three sizes of buffer: %" PRIu64 " MiB became \"%s\"",
                    settings->buffer_bytes / MIB, buffer->name);
    bool has_fraction = settings->duration_ns % PL_NS_PER_SECOND;
    uint64_t seconds = settings->duration_ns / PL_NS_PER_SECOND + has_fraction;
    pl_buffer_print(document, " duration=\"%" PRIu64 "\"", PL_MIN(seconds, (uint64_t)INT32_MAX));
    if (has_fraction)
        pl_list_add(notes, "gatord counts whole seconds: the duration became %" PRIu64 " s",
                    seconds);
}

static void put_switches(const struct pl_session_plan *plan, struct pl_buffer *document,
                         struct pl_buffer *notes)
{
    const struct pl_settings *settings = plan->settings;
    pl_xml_put(document, "call_stack_unwinding",
               settings->call_graph == PL_CALL_GRAPH_NONE ? "no" : "yes");
    if (plan->chose_dwarf)
        pl_list_add(notes, "gatord sends no stack memory: its stacks follow frame pointers");
    if ((settings->flags & PL_CAPTURE_NO_KERNEL) && plan->protocol >= PL_GATOR_7_8)
        pl_xml_put(document, "exclude_kernel_events", "yes");
    else if (settings->flags & PL_CAPTURE_NO_KERNEL)
        pl_list_add(notes, "only gatord 7.8 and later can leave the kernel out");
    /* For processes the daemon leaves it out by default, and then cannot sample switches. */
    else if (plan->may_see_kernel || (settings->flags & PL_CAPTURE_OFF_CPU))
        pl_xml_put(document, "exclude_kernel_events", "no");
    if ((settings->flags & PL_CAPTURE_OFF_CPU) && plan->protocol >= PL_GATOR_8_7)
        pl_xml_put(document, "off_cpu_profiling", "yes");
    else if (settings->flags & PL_CAPTURE_OFF_CPU)
        pl_list_add(notes, "only gatord 8.7 and later can record where threads wait");
    pl_xml_put(document, "use_efficient_ftrace", "yes");
}

void pl_session_write(const struct pl_session_plan *plan, struct pl_buffer *document,
                      struct pl_buffer *notes)
{
    pl_buffer_print(document, PL_XML_DECLARATION "<session version=\"1\"");
    if (plan->target && *plan->target)
        pl_xml_put(document, "target_address", plan->target);
    put_amounts(plan->settings, document, notes);
    put_switches(plan, document, notes);
    if (plan->is_live)
        pl_buffer_print(document, " live_rate=\"%d\"", LIVE_RATE_MS);
    if (plan->settings->command.size && plan->protocol < PL_GATOR_6_7)
        pl_list_add(notes, "only gatord 6.7 and later end the capture with its command");
    if (plan->settings->command.size)
        put_command(plan->settings, document);
    pl_buffer_print(document, "%s\n", plan->image_count ? ">" : "/>");
    for (uint32_t i = 0; i < plan->image_count; i++) {
        pl_buffer_print(document, "  <image");
        pl_xml_put(document, "path", plan->images[i]);
        pl_buffer_print(document, "/>\n%s", i + 1 == plan->image_count ? "</session>\n" : "");
    }
}

void pl_gator_configuration_deinit(struct pl_gator_configuration *configuration)
{
    pl_buffer_deinit(&configuration->elements);
    pl_interner_deinit(&configuration->chosen);
    pl_interner_deinit(&configuration->slots);
}

struct pl_error *pl_gator_parse_event(const char *text, struct pl_arena *arena, const char **name,
                                      uint64_t *every)
{
    size_t length = strcspn(text, "@");
    char *end = NULL;
    *every = text[length] ? strtoull(text + length + 1, &end, 10) : 0;
    if (!length || (end && (*end || !*every || *every > INT32_MAX)))
        return pl_error_advise(pl_error_create(PL_ERROR_ARGUMENT, "\"%s\" is not a counter", text),
                               "write COUNTER, or COUNTER@EVERY with EVERY from 1 to %d",
                               INT32_MAX);
    PL_TRY_ALLOC(*name = pl_arena_copy(arena, text, length));
    return NULL;
}

static struct pl_error *take_slot(struct pl_gator_configuration *configuration, const char *name,
                                  const struct pl_interner *available, const char **slot)
{
    int length = (int)pl_gator_set_length(name);
    for (unsigned number = 0;; number++) {
        PL_AUTO_FREE char *candidate = pl_format("%.*s%u", length, name, number);
        PL_TRY_ALLOC(candidate);
        if (available && pl_interner_find(available, candidate) == PL_NONE)
            return pl_error_advise(pl_error_create(PL_ERROR_LIMIT,
                                                   "%s has no free slot: %.*s counts %u at once",
                                                   name, length, name, number),
                                   "gatord does not take turns; choose fewer of them");
        if (pl_interner_find(&configuration->slots, candidate) == PL_NONE) {
            uint32_t id = pl_intern(&configuration->slots, candidate);
            PL_TRY_ALLOC(id != PL_NONE);
            *slot = pl_interned(&configuration->slots, id);
            return NULL;
        }
    }
}

struct pl_error *pl_gator_configuration_add(struct pl_gator_configuration *configuration,
                                            const char *name, const char *fixed_event,
                                            uint64_t every, const struct pl_interner *available)
{
    if (pl_interner_find(&configuration->chosen, name) != PL_NONE)
        return NULL;
    PL_TRY_ALLOC(pl_intern(&configuration->chosen, name) != PL_NONE);
    const char *counter = name;
    const char *event = fixed_event;
    const char *colon = strchr(name, ':');
    if (colon && pl_gator_set_length(name)) {
        PL_TRY(take_slot(configuration, name, available, &counter));
        event = colon + 1;
    }
    struct pl_buffer *elements = &configuration->elements;
    pl_buffer_print(elements, "  <configuration");
    pl_xml_put(elements, "counter", counter);
    if (*event)
        pl_xml_put(elements, "event", event);
    if (every)
        pl_buffer_print(elements, " count=\"%" PRIu64 "\"", every);
    pl_buffer_print(elements, "/>\n");
    configuration->has_sampling |= every != 0;
    return NULL;
}

struct pl_error *pl_gator_configuration_add_spe(struct pl_gator_configuration *configuration,
                                                const char *id, const char *event)
{
    struct pl_spe_options options;
    PL_TRY(pl_spe_options_parse(event, &options));
    if (options.events && options.excluded_events)
        return pl_error_advise(
            pl_error_create(PL_ERROR_UNSUPPORTED, "gatord has only one filter of SPE events"),
            "give either events= or without=");
    struct pl_buffer *elements = &configuration->elements;
    pl_buffer_print(elements, "  <spe");
    pl_xml_put(elements, "id", id);
    if (options.events || options.excluded_events)
        pl_buffer_print(elements, " event-filter=\"0x%" PRIx64 "\"",
                        options.events | options.excluded_events);
    if (options.excluded_events)
        pl_xml_put(elements, "inverse-event-filter", "true");
    pl_xml_put(elements, "load-filter", options.loads ? "true" : "false");
    pl_xml_put(elements, "store-filter", options.stores ? "true" : "false");
    pl_xml_put(elements, "branch-filter", options.branches ? "true" : "false");
    pl_buffer_print(elements, " min-latency=\"%" PRIu64 "\"/>\n", options.min_latency);
    configuration->has_spe_interval |= options.interval != PL_SPE_DEFAULT_INTERVAL;
    return NULL;
}

struct pl_error *pl_gator_configuration_write(struct pl_gator_configuration *configuration,
                                              struct pl_buffer *document)
{
    pl_buffer_print(document,
                    PL_XML_DECLARATION "<configurations revision=\"3\">\n%s</configurations>\n",
                    pl_buffer_text(&configuration->elements));
    PL_TRY_ALLOC(!document->failed && !configuration->elements.failed);
    return NULL;
}
