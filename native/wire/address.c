/* Parses addresses. */
#include "wire/address.h"

#include <ctype.h>
#include <string.h>

static bool is_host(const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (!isalnum((unsigned char)text[i]) && !strchr("._-:%", text[i]))
            return false;
    }
    return length && *text != '-';
}

struct pl_error *pl_address_parse(const char *text, struct pl_address *address)
{
    bool has_brackets = *text == '[' && strchr(text, ']');
    bool has_many_colons = strchr(text, ':') != strrchr(text, ':');
    const char *host = text + has_brackets;
    size_t length = strcspn(host, has_brackets ? "]" : has_many_colons ? "" : ":");
    const char *rest = host + length + has_brackets;
    struct pl_address parsed = {.has_port = *rest == ':'};
    unsigned long port = 0;
    if (parsed.has_port && isdigit((unsigned char)rest[1])) {
        char *end;
        port = strtoul(rest + 1, &end, 10);
        rest = end;
    }
    if (*rest || port > UINT16_MAX || length >= sizeof parsed.host || !is_host(host, length))
        return pl_error_advise(
            pl_error_create(PL_ERROR_ARGUMENT, "\"%s\" is not a host with an optional port", text),
            "write a target as ssh://[USER@]HOST[:PORT] or HOST[:PORT]");
    memcpy(parsed.host, host, length);
    parsed.port = (uint16_t)port;
    *address = parsed;
    return NULL;
}
