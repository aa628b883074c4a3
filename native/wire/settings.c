/* Turns a user's options into a capture's settings. */
#include "wire/settings.h"

#include <ctype.h>
#include <strings.h>

#include "base/file.h"
#include "base/text.h"
#include "base/typed.h"

enum {
    /* Primes, so that sampling does not keep step with periodic work. */
    LOW_RATE_HZ = 101,
    NORMAL_RATE_HZ = 1009,
    HIGH_RATE_HZ = 10007,
    HIGHEST_RATE_HZ = 100000, /* the kernel's timer has a least period of 10 microseconds */
    DEFAULT_STACK_BYTES = 16 << 10,
    LEAST_STACK_BYTES = 64,
    MOST_STACK_BYTES = 65528, /* a record's size has 16 bits */
    MIB = 1 << 20,
    MOST_BUFFER_MIB = 2048,
    LONGEST_COUNTER_FILE = 256 << 10,
    LONGEST_TOKEN_FILE = 4096,
};

struct word {
    const char *text;
    uint32_t value;
};

/* One of `words`, which end with a null text, or a number from 1 to `most`. */
static bool parse_word(const char *text, const struct word *words, uint32_t most, uint32_t *value)
{
    for (; words->text; words++) {
        if (strcasecmp(words->text, text) == 0) {
            *value = words->value;
            return true;
        }
    }
    char *end;
    unsigned long long number = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || !number || number > most)
        return false;
    *value = (uint32_t)number;
    return true;
}

struct pl_error *pl_parse_rate(const char *text, uint32_t *rate_hz)
{
    static const struct word words[] = {{"none", PL_RATE_NONE},
                                        {"low", LOW_RATE_HZ},
                                        {"normal", NORMAL_RATE_HZ},
                                        {"high", HIGH_RATE_HZ},
                                        {0}};
    if (parse_word(text, words, HIGHEST_RATE_HZ, rate_hz))
        return NULL;
    return pl_error_create(PL_ERROR_ARGUMENT,
                           "--rate takes none, low, normal, high or 1 to %d Hz, not \"%s\"",
                           HIGHEST_RATE_HZ, text);
}

struct pl_error *pl_parse_buffer(const char *text, uint64_t *buffer_bytes)
{
    static const struct word words[] = {
        {"streaming", 0}, {"small", 16}, {"normal", 64}, {"large", 256}, {0}};
    uint32_t mebibytes;
    if (!parse_word(text, words, MOST_BUFFER_MIB, &mebibytes))
        return pl_error_create(
            PL_ERROR_ARGUMENT,
            "--buffer takes streaming, small, normal, large or 1 to %d MiB, not \"%s\"",
            MOST_BUFFER_MIB, text);
    *buffer_bytes = (uint64_t)mebibytes * MIB;
    return NULL;
}

struct pl_error *pl_parse_call_graph(const char *text, uint32_t *call_graph)
{
    static const struct word words[] = {{"none", PL_CALL_GRAPH_NONE},
                                        {"fp", PL_CALL_GRAPH_FRAME_POINTERS},
                                        {"dwarf", PL_CALL_GRAPH_DWARF},
                                        {0}};
    if (parse_word(text, words, 0, call_graph))
        return NULL;
    return pl_error_create(PL_ERROR_ARGUMENT, "--call-graph takes fp, dwarf or none, not \"%s\"",
                           text);
}

struct pl_error *pl_parse_kept_images(const char *text, uint32_t *kept_images)
{
    static const struct word words[] = {
        {"none", PL_KEEP_NONE}, {"own", PL_KEEP_OWN}, {"all", PL_KEEP_ALL}, {0}};
    if (parse_word(text, words, 0, kept_images))
        return NULL;
    return pl_error_create(PL_ERROR_ARGUMENT, "--keep-images takes own, all or none, not \"%s\"",
                           text);
}

struct pl_error *pl_scope_choose(struct pl_capture_options *options, enum pl_capture_scope scope)
{
    if (options->scope != PL_SCOPE_COMMAND && options->scope != scope)
        return pl_error_create(PL_ERROR_ARGUMENT, "all, pid and wait exclude each other");
    options->scope = scope;
    return NULL;
}

static struct pl_bytes make_list(const char *const *texts, uint32_t count, struct pl_buffer *list)
{
    for (uint32_t i = 0; i < count; i++)
        pl_buffer_put_string(list, texts[i]);
    return pl_buffer_bytes(list);
}

struct pl_error *pl_counter_file_load(const char *path, struct pl_buffer *contents)
{
    PL_TRY(pl_file_load(path, LONGEST_COUNTER_FILE, contents));
    if (contents->size && memchr(contents->data, '[', contents->size))
        return NULL;
    return pl_error_advise(pl_error_create(PL_ERROR_FORMAT, "%s declares no counter", path),
                           "start each with its [name]; see docs/counters.md");
}

struct pl_error *pl_settings_encode(const struct pl_capture_options *options, bool is_local,
                                    struct pl_buffer *payload)
{
    PL_AUTO_BUFFER struct pl_buffer command = {0};
    PL_AUTO_BUFFER struct pl_buffer environment = {0};
    PL_AUTO_BUFFER struct pl_buffer events = {0};
    PL_AUTO_BUFFER struct pl_buffer counter_file = {0};
    if (options->counter_file && *options->counter_file)
        PL_TRY(pl_counter_file_load(options->counter_file, &counter_file));
    struct pl_settings settings = {
        .scope = options->scope,
        .flags = options->flags,
        .rate_hz = options->rate_hz ? options->rate_hz : NORMAL_RATE_HZ,
        .call_graph = options->call_graph ? options->call_graph : PL_CALL_GRAPH_DWARF,
        .stack_bytes = options->stack_bytes ? options->stack_bytes : DEFAULT_STACK_BYTES,
        .duration_ns = options->duration_ns,
        .buffer_bytes = options->buffer_bytes,
        .kept_images = options->kept_images,
        .pids = {(const uint8_t *)options->pids, options->pid_count * sizeof *options->pids},
        .command = make_list(options->command, options->command_count, &command),
        .working_directory = options->working_directory,
        .environment = make_list(options->environment, options->environment_count, &environment),
        .user = options->user,
        .process_name = options->process_name,
        .events = make_list(options->events, options->event_count, &events),
        .counter_file = pl_buffer_bytes(&counter_file),
    };
    if (options->rate_hz == PL_RATE_NONE)
        settings.rate_hz = 0;
    if (options->kept_images == PL_KEEP_DEFAULT)
        settings.kept_images = is_local ? PL_KEEP_OWN : PL_KEEP_ALL;
    pl_payload_encode(PL_CHUNK_SETTINGS, &settings, payload);
    PL_TRY_ALLOC(!command.failed && !environment.failed && !events.failed && !payload->failed);
    return NULL;
}

static const char *fault_in_scope(const struct pl_settings *settings)
{
    bool has_command = settings->command.size;
    if (settings->scope > PL_SCOPE_WAIT)
        return "the scope of the capture is unknown";
    if (settings->scope == PL_SCOPE_COMMAND && !has_command)
        return "there is nothing to profile: give a command, -p PID, --wait NAME or -a";
    if (settings->scope == PL_SCOPE_PROCESSES && settings->pids.size < sizeof(uint32_t))
        return "no process was named";
    if (settings->scope == PL_SCOPE_WAIT && !*settings->process_name)
        return "no process name was given to wait for";
    if (settings->scope == PL_SCOPE_WAIT && has_command)
        return "--wait cannot be used with a command";
    if (!has_command &&
        (*settings->working_directory || *settings->user || settings->environment.size))
        return "a folder, an environment and a user apply only to a command";
    return NULL;
}

struct pl_error *pl_settings_check(const struct pl_settings *settings)
{
    const char *fault = fault_in_scope(settings);
    if (fault)
        return pl_error_create(PL_ERROR_ARGUMENT, "%s", fault);
    if (settings->stack_bytes < LEAST_STACK_BYTES || settings->stack_bytes > MOST_STACK_BYTES)
        return pl_error_create(PL_ERROR_ARGUMENT, "a stack copy takes from %d to %d bytes",
                               LEAST_STACK_BYTES, MOST_STACK_BYTES);
    if (settings->rate_hz > HIGHEST_RATE_HZ || settings->call_graph > PL_CALL_GRAPH_DWARF ||
        settings->kept_images > PL_KEEP_ALL ||
        settings->buffer_bytes > (uint64_t)MOST_BUFFER_MIB * MIB)
        return pl_error_create(PL_ERROR_ARGUMENT,
                               "the rate, call graph, buffer or choice of images is out of range");
    struct pl_bytes environment = settings->environment;
    for (const char *entry; (entry = pl_list_next(&environment));) {
        if (*entry == '=' || !strchr(entry, '='))
            return pl_error_create(PL_ERROR_ARGUMENT, "\"%s\" is not of the form NAME=VALUE",
                                   entry);
    }
    return NULL;
}

struct pl_error *pl_token_load(const char *path, char **token)
{
    PL_AUTO_BUFFER struct pl_buffer contents = {0};
    PL_TRY(pl_file_load(path, LONGEST_TOKEN_FILE, &contents));
    PL_AUTO_BUFFER struct pl_buffer normal = {0};
    pl_typed_normalize(pl_buffer_bytes(&contents), &normal);
    const char *text = pl_buffer_text(&normal);
    PL_TRY_ALLOC(!normal.failed);
    text += strspn(text, " \t\r\n");
    size_t length = strcspn(text, " \t\r\n");
    if (!length)
        return pl_error_advise(pl_error_create(PL_ERROR_FORMAT, "%s holds no token", path),
                               "put the agent's token on its first line");
    char *copy = strndup(text, length);
    PL_TRY_ALLOC(copy);
    *token = copy;
    return NULL;
}
