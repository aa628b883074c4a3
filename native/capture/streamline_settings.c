/* Imports and exports Streamline's session.xml and configuration.xml. */
#include <inttypes.h>
#include <strings.h>

#include "base/api.h"
#include "base/c_locale.h"
#include "base/file.h"
#include "base/replacement.h"
#include "gator/catalogue.h"
#include "gator/documents.h"
#include "gator/frames.h"
#include "gator/names.h"
#include "pathline/streamline.h"
#include "query/table.h"
#include "target/daemon.h"
#include "wire/settings.h"
#include "wire/spe_options.h"

enum {
    LONGEST_FILE = 4 << 20
};

struct import {
    const char *path;
    uint32_t daemon;
    struct pl_table *table;
    struct pl_arena arena;
    struct pl_interner events;
};

static void import_deinit(struct import *import)
{
    pl_table_destroy(import->table);
    pl_arena_deinit(&import->arena);
    pl_interner_deinit(&import->events);
}

static void put_option(struct import *import, const char *option, const char *value)
{
    pl_table_put_lasting_text(import->table, option);
    pl_table_put_text(import->table, value);
}

static void put_if_given(struct import *import, const char *option, const char *value)
{
    if (*value)
        put_option(import, option, value);
}

static struct pl_error *refuse(const struct import *import, const struct pl_xml *element,
                               const char *attribute, const char *expected)
{
    return pl_error_advise(pl_error_create(PL_ERROR_FORMAT, "%s, line %lu: %s cannot be \"%s\"",
                                           import->path, element->line, attribute,
                                           pl_xml_text(element, attribute)),
                           "it takes %s", expected);
}

/* `words` are the allowed ones, as the message lists them. */
static struct pl_error *put_word(struct import *import, const struct pl_xml *session,
                                 const char *attribute, const char *option, const char *words)
{
    const char *value = pl_xml_text(session, attribute);
    for (const char *word = words; *value && *word; word += strspn(word, ", ")) {
        size_t length = strcspn(word, ",");
        if (strlen(value) == length && strncasecmp(value, word, length) == 0) {
            put_option(import, option, pl_arena_copy(&import->arena, word, length));
            return NULL;
        }
        word += length;
    }
    return *value ? refuse(import, session, attribute, words) : NULL;
}

static void put_command(struct import *import, const struct pl_xml *session)
{
    const char *line = pl_xml_text(session, "capture_command");
    if (!*line)
        return;
    put_option(import, "command", "sh");
    put_option(import, "command", "-c");
    put_option(import, "command", line);
    put_if_given(import, "cwd", pl_xml_text(session, "capture_working_dir"));
    put_if_given(import, "user", pl_xml_text(session, "capture_user"));
    if (!pl_xml_flag(session, "stop_gator", false))
        put_option(import, "note",
                   "the capture will end with its command, although the file "
                   "lets it go on");
}

static struct pl_error *import_session(struct import *import, const struct pl_xml *session)
{
    put_option(import, "file", "session");
    const char *target = pl_xml_text(session, "target_address");
    put_if_given(import, "target", *target ? target : pl_xml_text(session, "target_host"));
    PL_TRY(put_word(import, session, "sample_rate", "rate", "none, low, normal, high"));
    PL_TRY(put_word(import, session, "buffer_mode", "buffer", "streaming, small, normal, large"));
    put_option(import, "call-graph",
               pl_xml_flag(session, "call_stack_unwinding", false) ? "fp" : "none");
    uint64_t seconds = 0;
    if (*pl_xml_text(session, "duration") &&
        (!pl_xml_number(session, "duration", 10, &seconds) || seconds > INT32_MAX))
        return refuse(import, session, "duration", "whole seconds, or 0 for no limit");
    if (seconds)
        put_option(import, "duration", pl_arena_format(&import->arena, "%" PRIu64, seconds));
    if (pl_xml_flag(session, "off_cpu_profiling", false))
        put_option(import, "off-cpu", "");
    if (pl_xml_flag(session, "exclude_kernel_events", false))
        put_option(import, "no-kernel", "");
    put_command(import, session);
    PL_XML_EACH (image, session, "image") {
        if (pl_xml_flag(image, "enabled", true))
            put_if_given(import, "image", pl_xml_text(image, "path"));
    }
    const char *probe = pl_xml_text(pl_xml_child(session, "energy_capture"), "type");
    if (*probe && strcasecmp(probe, "none") != 0)
        put_option(import, "note", "the energy capture is left out: Pathline reads no probes");
    if (pl_xml_flag(session, "gpu_timeline", false))
        put_option(import, "note", "the GPU timeline is left out");
    return NULL;
}

static struct pl_error *import_counter(struct import *import, const struct pl_xml *element)
{
    const char *counter = pl_xml_text(element, "counter");
    uint64_t number;
    uint64_t every = 0;
    if (!*counter)
        return refuse(import, element, "counter", "the name of a counter");
    if (pl_gator_set_length(counter) && !pl_xml_number(element, "event", 16, &number))
        return refuse(import, element, "event", "a hexadecimal number");
    if (*pl_xml_text(element, "count") &&
        (!pl_xml_number(element, "count", 10, &every) || every > INT32_MAX))
        return refuse(import, element, "count", "the number of events between two samples");
    const char *name = pl_gator_counter_name(counter, element, &import->arena);
    PL_TRY_ALLOC(name);
    const char *event =
        import->daemon == PL_DAEMON_GATORD ? name : pl_agent_name_of(name, &import->arena);
    if (!event) {
        pl_table_put_lasting_text(import->table, "note");
        pl_table_put_format(import->table, "%s is left out: only gatord has it", name);
        return NULL;
    }
    if (every)
        PL_TRY_ALLOC(event = pl_arena_format(&import->arena, "%s@%" PRIu64, event, every));
    if (pl_interner_find(&import->events, event) == PL_NONE)
        put_option(import, "event", event);
    PL_TRY_ALLOC(pl_intern(&import->events, event) != PL_NONE);
    return NULL;
}

static struct pl_error *import_spe(struct import *import, const struct pl_xml *element)
{
    static const char *const kinds[][2] = {
        {"load-filter", "load"}, {"store-filter", "store"}, {"branch-filter", "branch"}};
    const uint64_t highest_latency = 4095;
    uint64_t mask = 0;
    uint64_t latency = 0;
    if (*pl_xml_text(element, "event-filter") && !pl_xml_number(element, "event-filter", 10, &mask))
        return refuse(import, element, "event-filter", "a mask, such as 0x8");
    if (*pl_xml_text(element, "min-latency") &&
        (!pl_xml_number(element, "min-latency", 10, &latency) || latency > highest_latency))
        return refuse(import, element, "min-latency", "0 to 4095 cycles");
    PL_AUTO_BUFFER struct pl_buffer terms = {0};
    for (size_t i = 0; i < PL_COUNT_OF(kinds); i++) {
        if (pl_xml_flag(element, kinds[i][0], false))
            pl_buffer_print(&terms, "%s%s", terms.size ? "+" : ",ops=", kinds[i][1]);
    }
    if (mask)
        pl_buffer_print(&terms, ",%s=0x%" PRIx64,
                        pl_xml_flag(element, "inverse-event-filter", false) ? "without" : "events",
                        mask);
    if (latency)
        pl_buffer_print(&terms, ",min-latency=%" PRIu64, latency);
    const char *text = pl_buffer_text(&terms);
    PL_TRY_ALLOC(!terms.failed);
    pl_table_put_lasting_text(import->table, "event");
    pl_table_put_format(import->table, "spe%s%s", *text ? "/" : "", *text ? text + 1 : "");
    return NULL;
}

static struct pl_error *import_configuration(struct import *import, const struct pl_xml *root)
{
    put_option(import, "file", "configuration");
    PL_XML_EACH (element, root, "configuration")
        PL_TRY(import_counter(import, element));
    const struct pl_xml *spe = pl_xml_child(root, "spe");
    if (pl_xml_next(spe))
        put_option(import, "note", "the first choice for SPE is used on all cores");
    return spe ? import_spe(import, spe) : NULL;
}

struct pl_error *pl_streamline_import_settings(const char *path, uint32_t daemon,
                                               struct pl_table **table)
{
    PL_USE_C_LOCALE();
    static const struct pl_column columns[] = {{"option", PL_FORMAT_TEXT},
                                               {"value", PL_FORMAT_TEXT}};
    if (daemon > PL_DAEMON_GATORD)
        return pl_error_create(PL_ERROR_ARGUMENT, "the kind of daemon is unknown");
    PL_CLEANUP(import_deinit) struct import import = {.path = path, .daemon = daemon};
    PL_AUTO_BUFFER struct pl_buffer text = {0};
    const struct pl_xml *root;
    PL_TRY(pl_file_load(path, LONGEST_FILE, &text));
    PL_TRY(pl_xml_parse(pl_buffer_bytes(&text), path, &import.arena, &root));
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &import.table));
    if (pl_equals(root->name, "session"))
        PL_TRY(import_session(&import, root));
    else if (pl_equals(root->name, "configurations"))
        PL_TRY(import_configuration(&import, root));
    else
        return pl_error_advise(pl_error_create(PL_ERROR_FORMAT,
                                               "%s holds <%s>, not Streamline's settings", path,
                                               root->name),
                               "give a session.xml or a configuration.xml");
    return pl_table_finish(&import.table, table);
}

/* gatord's names have a capital or an underscore, and none of the agent's punctuation. */
static bool is_gator_name(const char *name)
{
    if (pl_gator_set_length(name))
        return !strpbrk(name, "*?");
    return !strpbrk(name, "*?/:") &&
           (strpbrk(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") || pl_starts_with(name, "ftrace_") ||
            pl_starts_with(name, "atrace_") || pl_starts_with(name, "hwmon_") ||
            pl_starts_with(name, "filesystem_") || pl_starts_with(name, "diskstats_"));
}

static struct pl_error *write_configuration(const struct pl_settings *settings,
                                            struct pl_buffer *document, struct pl_buffer *notes)
{
    PL_CLEANUP(pl_gator_configuration_deinit) struct pl_gator_configuration configuration = {0};
    PL_AUTO_ARENA struct pl_arena arena = {0};
    struct pl_bytes events = settings->events;
    for (const char *event; (event = pl_list_next(&events));) {
        const char *name;
        uint64_t every;
        if (pl_is_spe_event(event)) {
            PL_TRY(pl_gator_configuration_add_spe(&configuration, "armv8.2_spe", event));
            pl_list_add(notes, "SPE has the id armv8.2_spe: put in the one that gatord lists for "
                               "the core, and give the interval with -F");
            continue;
        }
        PL_TRY(pl_gator_parse_event(event, &arena, &name, &every));
        const char *own = pl_gator_name_of(name, "*", &arena);
        if (!own && is_gator_name(name))
            own = name;
        if (own && *own != '*')
            PL_TRY(pl_gator_configuration_add(&configuration, own, "", every, NULL));
        else
            pl_list_add(notes, "%s is left out: %s", name,
                        own ? "gatord names it after the core, as `pathline counters` lists"
                            : "gatord has no such counter");
    }
    if (settings->counter_file.size)
        pl_list_add(notes, "the counter file is left out");
    return pl_gator_configuration_write(&configuration, document);
}

struct pl_error *pl_streamline_export_settings(const struct pl_capture_options *options,
                                               uint32_t file, const char *const *images,
                                               uint32_t image_count, const char *path,
                                               struct pl_table **notes)
{
    PL_USE_C_LOCALE();
    struct pl_capture_options copy;
    struct pl_settings settings;
    PL_AUTO_BUFFER struct pl_buffer payload = {0};
    PL_TRY(pl_options_copy(options, &copy, sizeof copy));
    PL_TRY(pl_settings_encode(&copy, false, &payload));
    PL_TRY_ALLOC(pl_payload_decode(PL_CHUNK_SETTINGS, pl_buffer_bytes(&payload), &settings));
    PL_AUTO_BUFFER struct pl_buffer document = {0};
    PL_AUTO_BUFFER struct pl_buffer list = {0};
    if (file == PL_STREAMLINE_CONFIGURATION) {
        PL_TRY(write_configuration(&settings, &document, &list));
    } else if (file == PL_STREAMLINE_SESSION) {
        struct pl_session_plan plan = {&settings,
                                       PL_GATOR_NEWEST,
                                       copy.call_graph == PL_CALL_GRAPH_DWARF,
                                       .target =
                                           pl_is_daemon_address(copy.target) ? copy.target : NULL,
                                       .images = images,
                                       .image_count = image_count};
        pl_session_write(&plan, &document, &list);
        if (copy.scope == PL_SCOPE_PROCESSES || copy.scope == PL_SCOPE_WAIT)
            pl_list_add(&list, "the choice of processes is left out: give gatord -i or -Q");
    } else {
        return pl_error_create(PL_ERROR_ARGUMENT, "the kind of settings file is unknown");
    }
    PL_TRY_ALLOC(!document.failed && !list.failed);
    PL_TRY(pl_replacement_store(path, pl_buffer_bytes(&document)));
    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(pl_table_create(&(struct pl_column){"note", PL_FORMAT_TEXT}, 1, &table));
    struct pl_bytes rest = pl_buffer_bytes(&list);
    for (const char *note; (note = pl_list_next(&rest));)
        pl_table_put_text(table, note);
    return pl_table_finish(&table, notes);
}
