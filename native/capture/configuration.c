/* Checks settings that are given as text, and turns them into a capture's options. */
#include "capture/configuration.h"

#include <ctype.h>
#include <stddef.h>
#include <strings.h>

#include "base/api.h"
#include "base/c_locale.h"
#include "base/typed.h"
#include "query/table.h"
#include "target/connection.h"
#include "wire/settings.h"

enum kind {
    KIND_TEXT, /* `detail` is the offset of its field */
    KIND_FLAG, /* `detail` is its enum pl_capture_flag */
    KIND_LIST, /* `detail` is the offset of its list */
    KIND_ALL,
    KIND_PID,
    KIND_WAIT,
    KIND_COMMAND,
    KIND_RATE,
    KIND_CALL_GRAPH,
    KIND_STACK_BYTES,
    KIND_DURATION,
    KIND_BUFFER,
    KIND_KEEP_IMAGES,
    KIND_NAME,
    KIND_ANALYSIS, /* no option of the capture itself */
};

#define AT(member) offsetof(struct pl_configuration, member)

static const struct key {
    const char *name;
    enum kind kind;
    uint32_t traits;
    size_t detail;
} KEYS[] = {
    {"target", KIND_TEXT, 0, AT(options.target)},
    {"sudo", KIND_FLAG, 0, PL_CAPTURE_SUDO},
    {"ssh-option", KIND_LIST, PL_KEY_REPEATS, AT(ssh_options)},
    {"agent", KIND_TEXT, 0, AT(options.agent)},
    {"counter-file", KIND_TEXT, PL_KEY_HOST_PATH, AT(options.counter_file)},
    {"command", KIND_COMMAND, PL_KEY_COMMAND, 0},
    {"all", KIND_ALL, 0, 0},
    {"pid", KIND_PID, PL_KEY_REPEATS, 0},
    {"wait", KIND_WAIT, 0, 0},
    {"cwd", KIND_TEXT, 0, AT(options.working_directory)},
    {"env", KIND_LIST, PL_KEY_REPEATS, AT(environment)},
    {"user", KIND_TEXT, 0, AT(options.user)},
    {"rate", KIND_RATE, 0, 0},
    {"call-graph", KIND_CALL_GRAPH, 0, 0},
    {"stack-bytes", KIND_STACK_BYTES, 0, 0},
    {"event", KIND_LIST, PL_KEY_REPEATS, AT(events)},
    {"off-cpu", KIND_FLAG, 0, PL_CAPTURE_OFF_CPU},
    {"no-kernel", KIND_FLAG, 0, PL_CAPTURE_NO_KERNEL},
    {"duration", KIND_DURATION, 0, 0},
    {"buffer", KIND_BUFFER, 0, 0},
    {"keep-images", KIND_KEEP_IMAGES, 0, 0},
    {"image", KIND_ANALYSIS, PL_KEY_REPEATS | PL_KEY_HOST_PATH, 0},
    {"sysroot", KIND_ANALYSIS, PL_KEY_HOST_PATH, 0},
    {"name", KIND_NAME, 0, 0},
};

struct pl_error *pl_configuration_create(struct pl_configuration **configuration)
{
    struct pl_configuration *created = calloc(1, sizeof *created);
    PL_TRY_ALLOC(created);
    created->options.size = sizeof created->options;
    *configuration = created;
    return NULL;
}

void pl_configuration_destroy(struct pl_configuration *configuration)
{
    if (!configuration)
        return;
    pl_arena_deinit(&configuration->arena);
    pl_vector_deinit(&configuration->settings);
    pl_vector_deinit(&configuration->command);
    pl_vector_deinit(&configuration->events);
    pl_vector_deinit(&configuration->environment);
    pl_vector_deinit(&configuration->ssh_options);
    pl_vector_deinit(&configuration->pids);
    free(configuration);
}

static const struct key *find_key(const char *name)
{
    for (size_t i = 0; i < PL_COUNT_OF(KEYS); i++) {
        if (pl_equals(KEYS[i].name, name))
            return &KEYS[i];
    }
    return NULL;
}

uint32_t pl_key_traits(const char *key)
{
    return find_key(key) ? find_key(key)->traits : 0;
}

static struct pl_error *refuse(const struct key *key, const char *expected, const char *value)
{
    return pl_error_create(PL_ERROR_ARGUMENT, "%s takes %s, not \"%s\"", key->name, expected,
                           value);
}

static struct pl_error *keep(struct pl_configuration *configuration, const struct key *key,
                             const char *value)
{
    PL_TRY_ALLOC(value);
    struct pl_setting setting = {key->name, value, key->traits};
    PL_TRY_ALLOC(pl_vector_push(&configuration->settings, setting));
    return NULL;
}

static struct pl_error *add_switch(struct pl_configuration *configuration, const struct key *key,
                                   const char *value)
{
    static const char *const words[] = {"no", "yes", "false", "true", "off", "on", "0", "1"};
    size_t index = 0;
    while (index < PL_COUNT_OF(words) && strcasecmp(words[index], value) != 0)
        index++;
    if (index == PL_COUNT_OF(words))
        return refuse(key, "yes or no", value);
    if (index % 2 == 0)
        return NULL;
    if (key->kind == KIND_ALL)
        PL_TRY(pl_scope_choose(&configuration->options, PL_SCOPE_SYSTEM));
    configuration->options.flags |= (uint32_t)key->detail;
    return keep(configuration, key, "yes");
}

static struct pl_error *add_pids(struct pl_configuration *configuration, const struct key *key,
                                 const char *value)
{
    const char *const separators = ", \t";
    for (const char *next = value; *(next += strspn(next, separators));) {
        uint64_t pid;
        if (!pl_take_digits(&next, &pid) || !pid || (*next && !strchr(separators, *next)))
            return refuse(key, "process ids", value);
        PL_TRY(pl_scope_choose(&configuration->options, PL_SCOPE_PROCESSES));
        PL_TRY_ALLOC(pl_vector_push(&configuration->pids, (uint32_t)pid));
        PL_TRY(
            keep(configuration, key, pl_arena_format(&configuration->arena, "%u", (unsigned)pid)));
    }
    return NULL;
}

static struct pl_error *add_to_list(struct pl_configuration *configuration, const struct key *key,
                                    const char *value)
{
    struct pl_words *list = (void *)((char *)configuration + key->detail);
    if (list == &configuration->environment && (*value == '=' || !strchr(value, '=')))
        return refuse(key, "NAME=VALUE", value);
    PL_TRY_ALLOC(pl_vector_push(list, value));
    return NULL;
}

static struct pl_error *set_command(struct pl_configuration *configuration, const char *value)
{
    configuration->command.count = 0;
    struct pl_error *error = pl_words_split(value, &configuration->arena, &configuration->command);
    if (error)
        configuration->command.count = 0;
    if (configuration->command.count)
        configuration->program_as_typed = configuration->command.items[0];
    return error;
}

static struct pl_error *set_option(struct pl_configuration *configuration, const struct key *key,
                                   const char *value)
{
    struct pl_capture_options *options = &configuration->options;
    const char *rest = value;
    uint64_t number;
    switch (key->kind) {
    case KIND_TEXT:
        *(const char **)(void *)((char *)configuration + key->detail) = value;
        return NULL;
    case KIND_LIST:
        return add_to_list(configuration, key, value);
    case KIND_WAIT:
        PL_TRY(pl_scope_choose(options, PL_SCOPE_WAIT));
        options->process_name = value;
        return NULL;
    case KIND_COMMAND:
        return set_command(configuration, value);
    case KIND_RATE:
        return pl_parse_rate(value, &options->rate_hz);
    case KIND_CALL_GRAPH:
        return pl_parse_call_graph(value, &options->call_graph);
    case KIND_STACK_BYTES:
        if (!pl_take_digits(&rest, &number) || *rest || !number)
            return refuse(key, "a number of bytes", value);
        options->stack_bytes = (uint32_t)number;
        return NULL;
    case KIND_DURATION:
        return pl_parse_seconds(value, &options->duration_ns)
                   ? NULL
                   : refuse(key, "seconds, such as 2.5 or 1:30", value);
    case KIND_BUFFER:
        return pl_parse_buffer(value, &options->buffer_bytes);
    case KIND_KEEP_IMAGES:
        return pl_parse_kept_images(value, &options->kept_images);
    case KIND_NAME:
        return strchr(value, '/') ? refuse(key, "a name without a slash", value) : NULL;
    default:
        return NULL;
    }
}

/* No shell runs the command, but on this machine its program may still start with ~/. */
static struct pl_error *expand_home(struct pl_configuration *configuration)
{
    const char *program = configuration->program_as_typed;
    if (!configuration->command.count)
        return NULL;
    if (pl_is_local_address(configuration->options.target) && pl_starts_with(program, "~/") &&
        getenv("HOME"))
        program = pl_arena_format(&configuration->arena, "%s%s", getenv("HOME"), program + 1);
    PL_TRY_ALLOC(program);
    configuration->command.items[0] = program;
    return NULL;
}

static void point_to_lists(struct pl_configuration *configuration)
{
    struct pl_capture_options *options = &configuration->options;
    options->command = configuration->command.items;
    options->command_count = (uint32_t)configuration->command.count;
    options->events = configuration->events.items;
    options->event_count = (uint32_t)configuration->events.count;
    options->environment = configuration->environment.items;
    options->environment_count = (uint32_t)configuration->environment.count;
    options->ssh_options = configuration->ssh_options.items;
    options->ssh_option_count = (uint32_t)configuration->ssh_options.count;
    options->pids = configuration->pids.items;
    options->pid_count = (uint32_t)configuration->pids.count;
}

static struct pl_error *add(struct pl_configuration *configuration, const struct key *key,
                            const char *value)
{
    for (size_t i = 0; !(key->traits & PL_KEY_REPEATS) && i < configuration->settings.count; i++) {
        if (configuration->settings.items[i].key == key->name)
            return pl_error_create(PL_ERROR_ARGUMENT, "%s is given twice", key->name);
    }
    if (key->kind == KIND_FLAG || key->kind == KIND_ALL)
        return add_switch(configuration, key, value);
    if (key->kind == KIND_PID)
        return add_pids(configuration, key, value);
    const char *copy = pl_arena_string(&configuration->arena, value);
    PL_TRY_ALLOC(copy);
    PL_TRY(set_option(configuration, key, copy));
    PL_TRY(keep(configuration, key, copy));
    return expand_home(configuration);
}

struct pl_error *pl_configuration_add(struct pl_configuration *configuration, const char *key,
                                      const char *value)
{
    PL_USE_C_LOCALE();
    const struct key *known = find_key(key);
    if (!known)
        return pl_error_create(PL_ERROR_ARGUMENT, "the key \"%s\" is unknown", key);
    struct pl_error *error = *value ? add(configuration, known, value) : NULL;
    point_to_lists(configuration);
    return error;
}

struct pl_error *pl_configuration_list(const struct pl_configuration *configuration,
                                       struct pl_table **table)
{
    static const struct pl_column columns[] = {{"key", PL_FORMAT_TEXT}, {"value", PL_FORMAT_TEXT}};
    PL_AUTO_TABLE struct pl_table *built = NULL;
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &built));
    for (size_t i = 0; i < configuration->settings.count; i++) {
        pl_table_put_lasting_text(built, configuration->settings.items[i].key);
        pl_table_put_text(built, configuration->settings.items[i].value);
    }
    return pl_table_finish(&built, table);
}

struct pl_error *pl_configuration_fill(const struct pl_configuration *configuration,
                                       struct pl_capture_options *options)
{
    return pl_options_return(&configuration->options, options);
}
