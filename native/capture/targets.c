/* The public functions that tell what a target is, and that find targets. */
#include <inttypes.h>

#include "base/api.h"
#include "base/c_locale.h"
#include "capture/gatord/abilities.h"
#include "capture/request.h"
#include "query/table.h"
#include "target/adb.h"
#include "target/daemon.h"
#include "target/discovery.h"
#include "task/task.h"

static struct pl_error *ask_facts(const struct pl_capture_options *options,
                                  struct pl_cancel *cancel, struct pl_gatord_facts *facts)
{
    PL_AUTO_BUFFER struct pl_buffer request = {0};
    PL_AUTO_BUFFER struct pl_buffer reply = {0};
    PL_TRY(pl_capture_request_encode(options, PL_OPERATION_DESCRIBE, &request));
    struct pl_task_plan plan = {options->program, "record", pl_buffer_bytes(&request),
                                .ends_by_itself = true};
    PL_TRY(pl_task_run(&plan, cancel, &reply));
    if (reply.size == sizeof *facts)
        memcpy(facts, reply.data, sizeof *facts);
    return NULL;
}

static void put_topic(struct pl_table *table, const char *topic, const char *value,
                      const char *note)
{
    pl_table_put_lasting_text(table, topic);
    pl_table_put_lasting_text(table, value);
    pl_table_put_lasting_text(table, note);
}

struct pl_error *pl_target_describe(const struct pl_capture_options *options,
                                    struct pl_cancel *cancel, struct pl_table **table)
{
    PL_USE_C_LOCALE();
    static const struct pl_column columns[] = {
        {"topic", PL_FORMAT_TEXT}, {"value", PL_FORMAT_TEXT}, {"note", PL_FORMAT_TEXT}};
    static const char *const modes[] = {"unknown", "system", "processes"};
    static const char *const values[] = {"yes", "limited", "no"};
    struct pl_capture_options copy;
    PL_TRY(pl_options_copy(options, &copy, sizeof copy));
    struct pl_gatord_facts facts = {0};
    if (pl_is_daemon_address(copy.target))
        PL_TRY(ask_facts(&copy, cancel, &facts));
    bool is_gatord = facts.protocol;
    PL_AUTO_TABLE struct pl_table *built = NULL;
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &built));
    put_topic(built, "daemon", is_gatord ? "gatord" : "pathline-agent", "");
    put_topic(built, "ending", is_gatord ? ".apc" : ".plc", "");
    put_topic(built, "profiles", is_gatord ? modes[facts.mode] : "options",
              is_gatord ? "gatord's own command line says what it profiles" : "");
    struct pl_ability abilities[PL_ABILITY_COUNT];
    pl_gatord_abilities(&facts, abilities);
    for (size_t i = 0; i < PL_ABILITY_COUNT; i++)
        put_topic(built, abilities[i].option, values[is_gatord ? abilities[i].verdict : 0],
                  is_gatord ? abilities[i].note : "");
    return pl_table_finish(&built, table);
}

static void discoveries_deinit(struct pl_discoveries *found)
{
    pl_vector_deinit(&found->list);
}

static struct pl_error *put_daemons(const struct pl_discovery_options *options,
                                    struct pl_cancel *cancel, struct pl_table *table)
{
    PL_CLEANUP(discoveries_deinit) struct pl_discoveries found = {0};
    PL_TRY(pl_discover_daemons(options, cancel, &found));
    for (size_t i = 0; i < found.list.count; i++) {
        const struct pl_discovered *daemon = &found.list.items[i];
        uint64_t place = daemon->place;
        pl_table_put_format(table, "%u.%u.%u.%u:%u", (uint8_t)(place >> 40), (uint8_t)(place >> 32),
                            (uint8_t)(place >> 24), (uint8_t)(place >> 16), (uint16_t)place);
        pl_table_put_text(table, daemon->name);
        pl_table_put_format(table, "gatord, protocol %" PRIu32, daemon->protocol);
    }
    return NULL;
}

/* Each line after the heading is "SERIAL STATE NAME:VALUE...". Having no adb is no error. */
static struct pl_error *put_devices(struct pl_cancel *cancel, struct pl_table *table)
{
    static const char model_key[] = " model:";
    PL_AUTO_BUFFER struct pl_buffer listing = {0};
    if (!pl_succeeded(pl_adb_list_devices(cancel, &listing)))
        return pl_cancel_check(cancel);
    char *rest = strstr(pl_buffer_text(&listing), "List of devices");
    strsep(&rest, "\n");
    for (char *line; (line = strsep(&rest, "\r\n"));) {
        const char *serial = strsep(&line, " \t");
        if (!*serial || !line || *serial == '*')
            continue;
        const char *state = line + strspn(line, " \t");
        const char *model = strstr(state, model_key);
        model = model ? model + strlen(model_key) : serial;
        pl_table_put_format(table, PL_ADB_SCHEME "%s", serial);
        pl_table_put_format(table, "%.*s", (int)strcspn(model, " "), model);
        pl_table_put_format(table, "Android, %.*s", (int)strcspn(state, " "), state);
    }
    return NULL;
}

struct pl_error *pl_target_discover(const struct pl_discovery_options *options,
                                    struct pl_cancel *cancel, struct pl_table **table)
{
    PL_USE_C_LOCALE();
    static const struct pl_column columns[] = {
        {"target", PL_FORMAT_TEXT}, {"name", PL_FORMAT_TEXT}, {"detail", PL_FORMAT_TEXT}};
    struct pl_discovery_options copy;
    PL_TRY(pl_options_copy(options, &copy, sizeof copy));
    PL_TRY(pl_flags_check(copy.flags, PL_DISCOVERY_NO_NETWORK | PL_DISCOVERY_NO_ADB));
    PL_AUTO_TABLE struct pl_table *built = NULL;
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &built));
    if (!(copy.flags & PL_DISCOVERY_NO_NETWORK))
        PL_TRY(put_daemons(&copy, cancel, built));
    if (!(copy.flags & PL_DISCOVERY_NO_ADB))
        PL_TRY(put_devices(cancel, built));
    return pl_table_finish(&built, table);
}
