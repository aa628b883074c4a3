/* Turns the rows of an imported file into options. */
#include "cli/streamline_files.h"

#include <fnmatch.h>

#include "base/file.h"
#include "base/replacement.h"
#include "base/text.h"
#include "cli/console.h"
#include "cli/target.h"
#include "gator/catalogue.h"
#include "query/table.h"
#include "wire/spe_options.h"

const struct pl_option pl_streamline_option_list[] = {
    {"session", 0, "FILE", "take the options that are not given from Streamline's session.xml"},
    {"configuration", 0, "FILE", "add the counters of Streamline's configuration.xml"},
    {"export-session", 0, "FILE", "write the options as a session.xml, and record nothing"},
    {"export-configuration", 0, "FILE", "likewise the counters, as a configuration.xml"},
    {"force", 0, NULL, "let those two replace a file; a capture is never replaced"},
    {0},
};

struct merge {
    const struct pl_arguments *given;
    struct pl_arguments merged;
    PL_VECTOR(const char *) command;
    struct pl_table *session;
    struct pl_table *configuration;
};

static void merge_deinit(struct merge *merge)
{
    pl_arguments_deinit(&merge->merged);
    pl_vector_deinit(&merge->command);
    pl_table_destroy(merge->session);
    pl_table_destroy(merge->configuration);
}

static struct pl_error *add_value(struct merge *merge, const char *name, const char *value)
{
    for (size_t i = 0; i < merge->merged.options.count; i++) {
        struct pl_given_option *option = &merge->merged.options.items[i];
        PL_TRY_ALLOC(!pl_equals(option->name, name) || pl_vector_push(&option->values, value));
    }
    return NULL;
}

static struct pl_error *copy_given(struct merge *merge)
{
    const struct pl_arguments *given = merge->given;
    merge->merged = (struct pl_arguments){given->program, .operands = given->operands,
                                          .operand_count = given->operand_count};
    for (size_t i = 0; i < given->options.count; i++) {
        const struct pl_given_option *option = &given->options.items[i];
        PL_TRY_ALLOC(
            pl_vector_push(&merge->merged.options, (struct pl_given_option){.name = option->name}));
        for (size_t j = 0; j < option->values.count; j++)
            PL_TRY(add_value(merge, option->name, option->values.items[j]));
    }
    return NULL;
}

static struct pl_error *import(const struct merge *merge, const char *kind, uint32_t daemon,
                               struct pl_table **table)
{
    const char *path = pl_option_text(merge->given, kind);
    PL_TRY(pl_streamline_import_settings(path, daemon, table));
    const char *found = pl_table_text(*table, 0, 1);
    if (!pl_equals(found, kind))
        return pl_error_advise(pl_error_create(PL_ERROR_FORMAT, "%s is a %s.xml", path, found),
                               "give it with --%s", found);
    for (uint32_t row = 1; row < pl_table_row_count(*table); row++) {
        if (pl_equals(pl_table_text(*table, row, 0), "note"))
            pl_console_message("note", pl_table_text(*table, row, 1), NULL);
    }
    return NULL;
}

static struct pl_error *apply_session(struct merge *merge)
{
    const struct pl_arguments *given = merge->given;
    PL_TRY(import(merge, "session", PL_DAEMON_AGENT, &merge->session));
    bool has_subject =
        given->operand_count || pl_option_given(given, "pid") || pl_option_given(given, "wait");
    for (uint32_t row = 1; row < pl_table_row_count(merge->session); row++) {
        const char *name = pl_table_text(merge->session, row, 0);
        const char *value = pl_table_text(merge->session, row, 1);
        if (pl_equals(name, "command")) {
            PL_TRY_ALLOC(has_subject || pl_vector_push(&merge->command, value));
        } else if (pl_equals(name, "image")) {
            PL_AUTO_FREE char *note = pl_format("give the analysis --image %s", value);
            pl_console_message("note", note ? note : value, NULL);
        } else if (!pl_option_given(given, name) &&
                   !(has_subject && (pl_equals(name, "cwd") || pl_equals(name, "user")))) {
            PL_TRY(add_value(merge, name, value));
        }
    }
    if (merge->command.count) {
        const char *target = pl_option_text(&merge->merged, "target");
        PL_AUTO_FREE char *note =
            pl_format("%s gives the command for %s: %s", pl_option_text(given, "session"),
                      target ? target : "this machine", *pl_vector_last(&merge->command));
        PL_TRY_ALLOC(note);
        pl_console_message("note", note, NULL);
        merge->merged.operands = merge->command.items;
        merge->merged.operand_count = (uint32_t)merge->command.count;
    }
    return NULL;
}

/* A slot, like a raw code, takes events that no list has. */
static bool is_offered(const struct pl_table *counters, const char *event)
{
    PL_AUTO_FREE char *name = strndup(event, strcspn(event, pl_is_spe_event(event) ? "/@" : "@"));
    if (!name)
        return true;
    size_t set_length = pl_gator_set_length(name);
    bool is_raw = name[0] == 'r' && !name[1 + strspn(name + 1, "0123456789abcdef")];
    for (uint32_t row = 0; row < pl_table_row_count(counters); row++) {
        const char *offered = pl_table_text(counters, row, 0);
        if (set_length ? strncmp(offered, name, set_length + 1) == 0
                       : fnmatch(is_raw ? "cycles" : name, offered, 0) == 0)
            return true;
    }
    return false;
}

/* Such a file often names the counters of every core that Streamline knows. */
static struct pl_error *apply_configuration(struct merge *merge)
{
    const uint32_t most_named = 3;
    bool exports = pl_streamline_export_is_asked(merge->given);
    PL_AUTO_TABLE struct pl_table *description = NULL;
    PL_AUTO_TABLE struct pl_table *counters = NULL;
    if (!exports) {
        PL_TRY(pl_target_ask(&merge->merged, pl_target_describe, &description));
        PL_TRY(pl_target_ask(&merge->merged, pl_target_list_counters, &counters));
    }
    bool is_gatord = exports || pl_equals(pl_table_text(description, 0, 1), "gatord");
    PL_TRY(import(merge, "configuration", is_gatord ? PL_DAEMON_GATORD : PL_DAEMON_AGENT,
                  &merge->configuration));
    PL_AUTO_BUFFER struct pl_buffer missing = {0};
    uint32_t missing_count = 0;
    for (uint32_t row = 1; row < pl_table_row_count(merge->configuration); row++) {
        const char *event = pl_table_text(merge->configuration, row, 1);
        if (!pl_equals(pl_table_text(merge->configuration, row, 0), "event"))
            continue;
        if (exports || is_offered(counters, event))
            PL_TRY(add_value(merge, "event", event));
        else if (missing_count++ < most_named)
            pl_buffer_print(&missing, "%s%s", missing.size ? ", " : "the target lacks ", event);
    }
    if (missing_count > most_named)
        pl_buffer_print(&missing, " and %u more", missing_count - most_named);
    if (missing_count)
        pl_console_message("warning", pl_buffer_text(&missing),
                           "they are left out; `pathline counters` lists what it has");
    return NULL;
}

struct pl_error *pl_run_with_streamline_files(const struct pl_arguments *arguments,
                                              struct pl_error *(*run)(const struct pl_arguments *))
{
    PL_CLEANUP(merge_deinit) struct merge merge = {.given = arguments};
    PL_TRY(copy_given(&merge));
    if (pl_option_given(arguments, "session"))
        PL_TRY(apply_session(&merge));
    if (pl_option_given(arguments, "configuration"))
        PL_TRY(apply_configuration(&merge));
    return run(&merge.merged);
}

bool pl_streamline_export_is_asked(const struct pl_arguments *arguments)
{
    return pl_option_given(arguments, "export-session") ||
           pl_option_given(arguments, "export-configuration");
}

struct pl_error *pl_streamline_export(const struct pl_arguments *arguments,
                                      const struct pl_capture_options *options)
{
    static const char *const names[] = {[PL_STREAMLINE_SESSION] = "export-session",
                                        [PL_STREAMLINE_CONFIGURATION] = "export-configuration"};
    for (uint32_t file = 0; file < PL_COUNT_OF(names); file++) {
        if (pl_option_given(arguments, names[file]) && !pl_option_given(arguments, "force"))
            PL_TRY(pl_replacement_check(pl_option_text(arguments, names[file])));
    }
    for (uint32_t file = 0; file < PL_COUNT_OF(names); file++) {
        const char *path = pl_option_text(arguments, names[file]);
        if (!path)
            continue;
        PL_AUTO_TABLE struct pl_table *notes = NULL;
        PL_TRY(pl_streamline_export_settings(options, file, NULL, 0, path, &notes));
        for (uint32_t row = 0; row < pl_table_row_count(notes); row++)
            pl_console_message("note", pl_table_text(notes, row, 0), NULL);
        pl_console_message("wrote", path, NULL);
    }
    return NULL;
}

struct pl_error *pl_default_capture_name(const struct pl_capture_options *options, char **name)
{
    PL_AUTO_TABLE struct pl_table *description = NULL;
    PL_TRY(pl_target_describe(options, NULL, &description));
    for (unsigned number = 1;; number++) {
        PL_AUTO_FREE char *plc = pl_format("capture-%u.plc", number);
        PL_AUTO_FREE char *apc = pl_format("capture-%u.apc", number);
        PL_TRY_ALLOC(plc && apc);
        if (pl_path_info(plc).kind != PL_FILE_ABSENT || pl_path_info(apc).kind != PL_FILE_ABSENT)
            continue;
        *name = pl_ends_with(apc, pl_table_text(description, 1, 1)) ? PL_TAKE(apc) : PL_TAKE(plc);
        return NULL;
    }
}
