#include "capture/shareable.h"

#include <strings.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "target/shell.h"
#include "wire/address.h"

#define AGENT_NAME "pathline-agent"

enum {
    SSH_PORT = 22
};

enum allowed_values {
    ANY_PATH,
    PLAIN_WORDS,
    ONLY_YES, /* the safer of the two */
};

/* Others run programs, write files, or choose algorithms and which host keys are trusted. */
static const struct {
    const char *name;
    enum allowed_values values;
} SSH_OPTIONS[] = {
    {"AddressFamily", PLAIN_WORDS},
    {"Compression", PLAIN_WORDS},
    {"ConnectTimeout", PLAIN_WORDS},
    {"IdentitiesOnly", ONLY_YES},
    {"IdentityFile", ANY_PATH},
    {"Port", PLAIN_WORDS},
    {"ProxyJump", PLAIN_WORDS},
    {"ServerAliveCountMax", PLAIN_WORDS},
    {"ServerAliveInterval", PLAIN_WORDS},
    {"StrictHostKeyChecking", ONLY_YES},
    {"User", PLAIN_WORDS},
};

/* ssh hands the hosts of ProxyJump to a shell, as the arguments of another ssh. */
static bool is_plain(const char *value)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789@:.,_-";
    return !value[strspn(value, plain)] && *value != '-' && !strstr(value, ",-") &&
           !strstr(value, "@-");
}

static bool is_harmless(const char *option)
{
    size_t length = strcspn(option, "= \t");
    const char *value = option + length + strspn(option + length, "= \t");
    for (size_t i = 0; i < PL_COUNT_OF(SSH_OPTIONS); i++) {
        const char *name = SSH_OPTIONS[i].name;
        if (strlen(name) != length || strncasecmp(name, option, length) != 0)
            continue;
        enum allowed_values values = SSH_OPTIONS[i].values;
        return values == ANY_PATH ||
               (values == ONLY_YES ? strcasecmp(value, "yes") == 0 : is_plain(value));
    }
    return false;
}

static bool overrides_port(const struct pl_capture_options *options)
{
    for (uint32_t i = 0; i < options->ssh_option_count; i++) {
        if (strncasecmp(options->ssh_options[i], "Port", strlen("Port")) == 0)
            return true;
    }
    return false;
}

/* Another port of this machine leads to a guest or a tunnel. Under any other name, ssh asks before
 * it trusts this machine's key. */
static bool is_this_machine(const struct pl_capture_options *options)
{
    const char *login = options->target + strlen(PL_SSH_SCHEME);
    const char *at = strrchr(login, '@');
    const char *start = at ? at + 1 : login;
    PL_AUTO_FREE char *text = strndup(start, strcspn(start, "/"));
    struct pl_address address;
    char own_name[sizeof address.host] = "";
    if (!text || !pl_succeeded(pl_address_parse(text, &address)))
        return true;
    if (address.has_port && address.port != SSH_PORT && !overrides_port(options))
        return false;
    gethostname(own_name, sizeof own_name - 1);
    return strcasecmp(address.host, "localhost") == 0 || strcasecmp(address.host, own_name) == 0 ||
           pl_starts_with(address.host, "127.") || pl_equals(address.host, "::1");
}

static const char *fault_in_agent(const struct pl_capture_options *options)
{
    if (!options->target || !pl_starts_with(options->target, PL_SSH_SCHEME) ||
        is_this_machine(options))
        return "for the ssh:// address of another machine";
    if (!pl_starts_with(pl_path_name(options->agent), AGENT_NAME))
        return "if the file's name starts with " AGENT_NAME;
    return NULL;
}

struct pl_error *pl_check_shareable(const struct pl_capture_options *options, const char *path)
{
    for (uint32_t i = 0; i < options->ssh_option_count; i++) {
        if (!is_harmless(options->ssh_options[i]))
            return pl_error_advise(
                pl_error_create(PL_ERROR_PERMISSION, "%s may not hold the ssh option \"%s\"", path,
                                options->ssh_options[i]),
                "put it in ~/.ssh/config, or give it with --ssh-option; configurations are shared, "
                "so they take only options that neither weaken ssh nor run a program");
    }
    const char *fault = options->agent ? fault_in_agent(options) : NULL;
    if (fault)
        return pl_error_advise(
            pl_error_create(PL_ERROR_PERMISSION, "%s may name an agent only %s", path, fault),
            "give --agent on the command line");
    return NULL;
}
