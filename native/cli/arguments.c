/* Parses a command line against a command's option lists. */
#include "cli/arguments.h"

#include "base/buffer.h"
#include "base/long_options.h"
#include "base/text.h"
#include "base/typed.h"

enum {
    MOST_OPTIONS = 96,
    FIRST_LONG_CODE = 256,
    HELP_COLUMN = 30,
};

static const struct pl_option HELP_OPTION = {"help", 'h', NULL, "show this help"};

static size_t gather_options(const struct pl_command *command,
                             const struct pl_option *options[MOST_OPTIONS])
{
    size_t count = 0;
    for (const struct pl_option *const *list = command->options; list && *list; list++) {
        for (const struct pl_option *option = *list; option->name && count < MOST_OPTIONS - 1;
             option++)
            options[count++] = option;
    }
    options[count++] = &HELP_OPTION;
    return count;
}

static struct pl_error *refuse_option(int code, const char *word)
{
    if (code == ':')
        return pl_error_create(PL_ERROR_ARGUMENT, "%s needs a value", word);
    if (optopt > 0 && optopt < FIRST_LONG_CODE && !pl_starts_with(word, "--"))
        return pl_error_create(PL_ERROR_ARGUMENT, "unknown option -%c", optopt);
    return pl_error_create(PL_ERROR_ARGUMENT, "unknown option %s", word);
}

static bool takes_many(const struct pl_option *option)
{
    return option->value && pl_ends_with(option->value, "...") && !strchr(option->value, ',');
}

struct pl_error *pl_arguments_parse(const struct pl_command *command, int count, char **words,
                                    struct pl_arguments *arguments)
{
    const struct pl_option *options[MOST_OPTIONS];
    size_t option_count = gather_options(command, options);
    struct option long_options[MOST_OPTIONS + 1] = {{0}};
    PL_AUTO_BUFFER struct pl_buffer letters = {0};
    pl_buffer_print(&letters, "%s:", command->takes_command ? "+" : "");
    PL_TRY_ALLOC(pl_vector_resize(&arguments->options, option_count));
    for (size_t i = 0; i < option_count; i++) {
        const struct pl_option *option = options[i];
        arguments->options.items[i].name = option->name;
        long_options[i] =
            (struct option){option->name, option->value ? required_argument : no_argument, NULL,
                            option->letter ? option->letter : FIRST_LONG_CODE + (int)i};
        if (option->letter)
            pl_buffer_print(&letters, "%c%s", option->letter, option->value ? ":" : "");
    }

    opterr = 0;
    optind = 0;
    for (int code;
         (code = pl_next_option(count, words, pl_buffer_text(&letters), long_options)) != -1;) {
        size_t index = 0;
        while (index < option_count && long_options[index].val != code)
            index++;
        if (index == option_count)
            return refuse_option(code, words[optind - 1]);
        PL_TRY_ALLOC(pl_vector_push(&arguments->options.items[index].values, optarg ? optarg : ""));
        while (takes_many(options[index]) && optind < count && *words[optind] != '-')
            PL_TRY_ALLOC(pl_vector_push(&arguments->options.items[index].values, words[optind++]));
    }
    arguments->operands = (const char *const *)words + optind;
    arguments->operand_count = (uint32_t)(count - optind);
    return NULL;
}

void pl_arguments_deinit(struct pl_arguments *arguments)
{
    for (size_t i = 0; i < arguments->options.count; i++)
        pl_vector_deinit(&arguments->options.items[i].values);
    pl_vector_deinit(&arguments->options);
}

void pl_print_command_help(const struct pl_command *command, FILE *stream)
{
    const struct pl_option *options[MOST_OPTIONS];
    size_t count = gather_options(command, options);
    fprintf(stream, "Usage: pathline %s %s\n\n%s.\n\n", command->name, command->usage,
            command->summary);
    for (size_t i = 0; i < count; i++) {
        const struct pl_option *option = options[i];
        int width =
            option->letter ? fprintf(stream, "  -%c, ", option->letter) : fprintf(stream, "      ");
        width += fprintf(stream, "--%s %s", option->name, option->value ? option->value : "");
        if (width >= HELP_COLUMN) {
            fputc('\n', stream);
            width = 0;
        }
        fprintf(stream, "%*s%s\n", HELP_COLUMN - width, "", option->help);
    }
}

const char *const *pl_option_list(const struct pl_arguments *arguments, const char *name,
                                  uint32_t *count)
{
    *count = 0;
    for (size_t i = 0; i < arguments->options.count; i++) {
        const struct pl_given_option *option = &arguments->options.items[i];
        if (pl_equals(option->name, name)) {
            *count = (uint32_t)option->values.count;
            return option->values.items;
        }
    }
    return NULL;
}

const char *pl_option_text(const struct pl_arguments *arguments, const char *name)
{
    uint32_t count;
    const char *const *values = pl_option_list(arguments, name, &count);
    return count ? values[count - 1] : NULL;
}

static struct pl_error *refuse_value(const char *name, const char *expected, const char *text)
{
    return pl_error_create(PL_ERROR_ARGUMENT, "--%s takes %s, not \"%s\"", name, expected, text);
}

struct pl_error *pl_option_choice(const struct pl_arguments *arguments, const char *name,
                                  const char *const *choices, uint32_t *index)
{
    const char *text = pl_option_text(arguments, name);
    if (!text)
        return NULL;
    PL_AUTO_BUFFER struct pl_buffer expected = {0};
    for (uint32_t i = 0; choices[i]; i++) {
        if (pl_equals(choices[i], text)) {
            *index = i;
            return NULL;
        }
        const char *separator = choices[i + 1] ? ", " : " or ";
        pl_buffer_print(&expected, "%s%s", i ? separator : "", choices[i]);
    }
    return refuse_value(name, pl_buffer_text(&expected), text);
}

struct pl_error *pl_option_seconds(const struct pl_arguments *arguments, const char *name,
                                   uint64_t *nanoseconds)
{
    const char *text = pl_option_text(arguments, name);
    if (text && !pl_parse_seconds(text, nanoseconds))
        return refuse_value(name, "seconds, such as 2.5 or 1:30", text);
    return NULL;
}

struct pl_error *pl_option_number(const struct pl_arguments *arguments, const char *name,
                                  uint32_t least, uint32_t most, uint32_t *number)
{
    const char *text = pl_option_text(arguments, name);
    if (!text)
        return NULL;
    const char *rest = text;
    uint64_t value;
    if (!pl_take_digits(&rest, &value) || *rest || value < least || value > most)
        return pl_error_create(PL_ERROR_ARGUMENT, "--%s takes a number from %u to %u, not \"%s\"",
                               name, least, most, text);
    *number = (uint32_t)value;
    return NULL;
}

struct pl_error *pl_option_percent(const struct pl_arguments *arguments, const char *name,
                                   double most, double *percent)
{
    const char *text = pl_option_text(arguments, name);
    if (!text)
        return NULL;
    char *end;
    double value = strtod(text, &end);
    if (end == text || (*end && !pl_equals(end, "%")) || !(value >= 0 && value <= most))
        return refuse_value(name, "a percentage such as 5 or 0.5", text);
    *percent = value;
    return NULL;
}

struct pl_error *pl_option_numbers(const struct pl_arguments *arguments, const char *name,
                                   uint32_t **numbers, uint32_t *count)
{
    PL_AUTO_VECTOR PL_VECTOR(uint32_t) found = {0};
    uint32_t text_count;
    const char *const *texts = pl_option_list(arguments, name, &text_count);
    for (uint32_t i = 0; i < text_count; i++) {
        const char *rest = texts[i];
        do {
            uint64_t value;
            if (!pl_take_digits(&rest, &value) || (*rest && *rest != ','))
                return refuse_value(name, "whole numbers, such as 3 or 3,5", texts[i]);
            PL_TRY_ALLOC(pl_vector_push(&found, (uint32_t)value));
        } while (*rest++);
    }
    *count = (uint32_t)found.count;
    *numbers = PL_TAKE(found.items);
    return NULL;
}
