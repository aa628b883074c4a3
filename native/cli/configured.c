#include "cli/configured.h"

#include "base/file.h"
#include "base/text.h"

static bool is_among(const char *key, const char *first, const char *second, const char *third)
{
    return pl_equals(key, first) || pl_equals(key, second) || pl_equals(key, third);
}

/* The others mean something else elsewhere: a report's --pid selects. */
static bool is_for_any_command(const char *key)
{
    return is_among(key, "target", "sudo", "ssh-option") || pl_equals(key, "agent") ||
           pl_key_traits(key) & PL_KEY_HOST_PATH;
}

/* What the command line says to profile replaces what the file says. */
struct overrides {
    bool has_scope;
    bool has_command;
};

static bool is_replaced(const char *key, struct overrides overrides)
{
    if (is_among(key, "all", "pid", "wait"))
        return overrides.has_scope || (overrides.has_command && pl_equals(key, "wait"));
    return is_among(key, "cwd", "env", "user") && overrides.has_scope && !overrides.has_command;
}

/* The file's agent is a path on its own target. On this machine it could be any program. */
static bool is_for_other_target(const char *key, const struct pl_configuration *configuration,
                                const char *target)
{
    const char *own = configuration->options.target;
    return pl_equals(key, "agent") && target && !(own && pl_equals(own, target));
}

static const char *unused_capture(struct pl_arena *arena, const char *name)
{
    for (unsigned number = 1;; number++) {
        const char *path = pl_arena_format(arena, "%s-%u.plc", name, number);
        if (!path || pl_path_info(path).kind == PL_FILE_ABSENT)
            return path;
    }
}

static struct pl_error *fill_in(struct pl_given_option *option, bool is_recording,
                                struct pl_configuration *configuration)
{
    bool is_output = is_recording && pl_equals(option->name, "output");
    for (size_t i = 0; i < configuration->settings.count; i++) {
        const struct pl_setting *setting = &configuration->settings.items[i];
        if (!pl_equals(setting->key, is_output ? "name" : option->name))
            continue;
        const char *value =
            is_output ? unused_capture(&configuration->arena, setting->value) : setting->value;
        PL_TRY_ALLOC(value && pl_vector_push(&option->values, value));
    }
    return NULL;
}

struct pl_error *pl_arguments_configure(const struct pl_command *command,
                                        struct pl_arguments *arguments,
                                        struct pl_configuration **configuration)
{
    if (!pl_option_given(arguments, "config"))
        return NULL;
    PL_TRY(pl_configuration_load(pl_option_text(arguments, "config"), configuration));
    bool is_recording = command->takes_command;
    const char *target = pl_option_text(arguments, "target");
    struct overrides overrides = {
        .has_scope = pl_option_given(arguments, "all") || pl_option_given(arguments, "pid") ||
                     pl_option_given(arguments, "wait"),
        .has_command = arguments->operand_count > 0,
    };
    for (size_t i = 0; i < arguments->options.count; i++) {
        struct pl_given_option *option = &arguments->options.items[i];
        bool applies =
            is_recording ? !is_replaced(option->name, overrides) : is_for_any_command(option->name);
        if (applies && !option->values.count &&
            !is_for_other_target(option->name, *configuration, target))
            PL_TRY(fill_in(option, is_recording, *configuration));
    }
    if (is_recording && !overrides.has_scope && !overrides.has_command) {
        arguments->operands = (*configuration)->options.command;
        arguments->operand_count = (*configuration)->options.command_count;
    }
    return NULL;
}
