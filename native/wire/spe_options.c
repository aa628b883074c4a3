/* Parses the SPE event. docs/spe.md lists its terms. */
#include "wire/spe_options.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <strings.h>

#include "base/bits.h"
#include "base/buffer.h"
#include "base/text.h"
#include "wire/operation.h"

#define EXAMPLE "write it as in spe/ops=load+store,events=l1d-miss,min-latency=50@4096"

enum {
    HIGHEST_MIN_LATENCY = 4095
};

static const struct {
    const char *name;
    enum pl_operation_event event;
} EVENTS[] = {
    {"retired", PL_MET_RETIRED},           {"l1d-access", PL_MET_L1D_ACCESS},
    {"l1d-miss", PL_MET_L1D_MISS},         {"tlb-access", PL_MET_TLB_ACCESS},
    {"tlb-miss", PL_MET_TLB_MISS},         {"llc-access", PL_MET_LLC_ACCESS},
    {"llc-miss", PL_MET_LLC_MISS},         {"not-taken", PL_MET_NOT_TAKEN},
    {"mispredicted", PL_MET_MISPREDICTED}, {"remote", PL_MET_REMOTE},
    {"misaligned", PL_MET_MISALIGNED},
};

bool pl_is_spe_event(const char *text)
{
    return (strncasecmp(text, "spe", strlen("spe")) == 0 && strchr("/@", text[strlen("spe")])) ||
           pl_starts_with(text, "arm_spe");
}

static struct pl_error *parse_number(const char *what, const char *text, uint64_t least,
                                     uint64_t most, uint64_t *number)
{
    char *end;
    errno = 0;
    *number = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    if (isdigit((unsigned char)*text) && !*end && !errno && *number >= least && *number <= most)
        return NULL;
    return pl_error_advise(pl_error_create(PL_ERROR_ARGUMENT,
                                           "SPE's %s is a whole number from %" PRIu64 " to %" PRIu64
                                           ", not \"%s\"",
                                           what, least, most, text),
                           EXAMPLE);
}

static struct pl_error *parse_event(char *name, uint64_t *mask)
{
    uint64_t bits = 0;
    if (isdigit((unsigned char)*name))
        PL_TRY(parse_number("mask of events", name, 1, UINT64_MAX, &bits));
    /* The tables' columns have the same names, with underscores. */
    for (char *next = strchr(name, '_'); next; next = strchr(next, '_'))
        *next = '-';
    PL_AUTO_BUFFER struct pl_buffer names = {0};
    for (size_t i = 0; i < PL_COUNT_OF(EVENTS); i++) {
        bits |= strcasecmp(name, EVENTS[i].name) == 0 ? pl_bit(EVENTS[i].event) : 0;
        pl_buffer_print(&names, "%s, ", EVENTS[i].name);
    }
    *mask |= bits;
    return bits ? NULL
                : pl_error_advise(
                      pl_error_create(PL_ERROR_ARGUMENT, "SPE has no event \"%s\"", name),
                      "choose among %sor give a mask such as 0x8", pl_buffer_text(&names));
}

static struct pl_error *parse_kind(const char *name, struct pl_spe_options *options)
{
    if (strcasecmp(name, "load") == 0)
        options->loads = true;
    else if (strcasecmp(name, "store") == 0)
        options->stores = true;
    else if (strcasecmp(name, "branch") == 0)
        options->branches = true;
    else
        return pl_error_advise(
            pl_error_create(PL_ERROR_ARGUMENT, "SPE has no kind of operation \"%s\"", name),
            "choose among load, store and branch, and join them with +");
    return NULL;
}

static struct pl_error *parse_term(char *value, struct pl_spe_options *options)
{
    const char *name = strsep(&value, "=");
    if (value && pl_equals(name, "min-latency"))
        return parse_number(name, value, 0, HIGHEST_MIN_LATENCY, &options->min_latency);
    bool is_kinds = pl_equals(name, "ops");
    if (!value || (!is_kinds && !pl_equals(name, "events") && !pl_equals(name, "without")))
        return pl_error_advise(
            pl_error_create(PL_ERROR_ARGUMENT,
                            "SPE takes ops=, events=, without= and min-latency=, not \"%s\"", name),
            EXAMPLE);
    uint64_t *mask = pl_equals(name, "events") ? &options->events : &options->excluded_events;
    while (value) {
        char *item = strsep(&value, "+");
        PL_TRY(is_kinds ? parse_kind(item, options) : parse_event(item, mask));
    }
    return NULL;
}

struct pl_error *pl_spe_options_parse(const char *text, struct pl_spe_options *options)
{
    if (pl_starts_with(text, "arm_spe"))
        return pl_error_advise(
            pl_error_create(PL_ERROR_ARGUMENT, "\"%s\" is perf's name; here it is spe", text),
            EXAMPLE);
    struct pl_spe_options parsed = {.interval = PL_SPE_DEFAULT_INTERVAL};
    PL_AUTO_FREE char *copy = strdup(text + strlen("spe"));
    PL_TRY_ALLOC(copy);
    char *interval = copy;
    char *terms = strsep(&interval, "@");
    if (interval)
        PL_TRY(parse_number("interval", interval, 1, UINT32_MAX, &parsed.interval));
    while (terms) {
        char *term = strsep(&terms, ",/");
        if (*term)
            PL_TRY(parse_term(term, &parsed));
    }
    if (parsed.events & parsed.excluded_events)
        return pl_error_advise(
            pl_error_create(PL_ERROR_ARGUMENT, "in \"%s\", no operation can pass the filter", text),
            "name an event in either events= or without=, not in both");
    *options = parsed;
    return NULL;
}
