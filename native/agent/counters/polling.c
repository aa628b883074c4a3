/* Polls counters, and turns running totals into differences. */
#include "agent/counters/polling.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "agent/counters/drm.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

enum {
    LONGEST_FILE = 4 << 20,
    /* A sensor on a slow bus is read less often, so that it takes at most this part of the time. */
    COST_SHARE = 10,
    LONGEST_BACK_OFF_MS = 1000,
};

struct probe_state {
    uint64_t last;
    bool has_last;
};

struct polled_counter {
    const struct pl_counter *counter;
    uint32_t index;
    uint64_t due_ns;
    struct probe_state *states;
    const uint8_t *page; /* of a register */
    struct pl_drm_reader drm;
    bool has_warned;
};

struct pl_polling {
    struct pl_records *records;
    PL_VECTOR(struct polled_counter) counters;
    struct pl_buffer text;
    const char *text_path; /* the file that `text` holds in this step; many counters share one */
    uint64_t next_ns;
};

/* A signal handler has no other way to its context. */
static sigjmp_buf *volatile bus_error_escape;

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

void pl_polling_destroy(struct pl_polling *polling)
{
    if (!polling)
        return;
    for (size_t i = 0; i < polling->counters.count; i++) {
        struct polled_counter *polled = &polling->counters.items[i];
        if (polled->page)
            munmap((void *)polled->page, page_size());
        pl_drm_reader_deinit(&polled->drm);
        free(polled->states);
    }
    pl_vector_deinit(&polling->counters);
    pl_buffer_deinit(&polling->text);
    free(polling);
}

static void escape_bus_error(int signal_number)
{
    if (bus_error_escape)
        siglongjmp(*bus_error_escape, 1);
    signal(signal_number, SIG_DFL);
}

/* One access of the register's width. A block that is powered down may answer with a bus error. */
static bool read_register(const uint8_t *page, const struct pl_probe *probe, uint64_t *value)
{
    const volatile void *address = page + probe->offset % page_size();
    sigjmp_buf escape;
    if (sigsetjmp(escape, true)) {
        bus_error_escape = NULL;
        return false;
    }
    bus_error_escape = &escape;
    if (probe->width == 8)
        *value = *(const volatile uint8_t *)address;
    else if (probe->width == 16)
        *value = *(const volatile uint16_t *)address;
    else if (probe->width == 32)
        *value = *(const volatile uint32_t *)address;
    else
        *value = *(const volatile uint64_t *)address;
    bus_error_escape = NULL;
    return true;
}

static struct pl_error *map_register(struct polled_counter *polled)
{
    const struct pl_probe *probe = polled->counter->probes.items;
    const char *name = polled->counter->entry.name;
    PL_AUTO_CLOSE int fd = open(probe->path, O_RDONLY | O_SYNC | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    struct pl_file_info info = pl_file_info(fd);
    if (info.kind == PL_FILE_REGULAR && probe->offset + probe->width / CHAR_BIT > info.size)
        return pl_error_advise(
            pl_error_create(PL_ERROR_FORMAT, "the offset of %s lies beyond %s", name, probe->path),
            "check the offset in the counter file");
    off_t start = (off_t)(probe->offset - probe->offset % page_size());
    void *page = fd < 0 ? NULL : mmap(NULL, page_size(), PROT_READ, MAP_SHARED, fd, start);
    if (!page || page == MAP_FAILED) /* NOLINT(performance-no-int-to-ptr) */
        return pl_error_advise(
            pl_error_from_errno(errno, "cannot map %s for the counter %s", probe->path, name),
            "check the device and the offset; /dev/mem needs root, and a kernel that allows it");
    polled->page = page;
    sigaction(SIGBUS, &(struct sigaction){.sa_handler = escape_bus_error}, NULL);
    return NULL;
}

/* Reads one word such as "-12.5", "0x1f" or "total=7", with `decimals` digits after the point. */
static bool parse_word(const char *word, uint32_t decimals, uint64_t *value)
{
    size_t name_length = strcspn(word, "= \t\n");
    word += word[name_length] == '=' ? name_length + 1 : 0;
    bool is_negative = *word == '-';
    word += is_negative || *word == '+';
    if (!isdigit((unsigned char)*word))
        return false;
    char *rest;
    uint64_t number = strtoull(word, &rest, word[0] == '0' && tolower(word[1]) == 'x' ? 16 : 10);
    bool has_fraction = *rest == '.';
    rest += has_fraction;
    for (uint32_t i = 0; i < decimals; i++) {
        has_fraction = has_fraction && isdigit((unsigned char)*rest);
        number = number * 10 + (has_fraction ? (uint64_t)(*rest++ - '0') : 0);
    }
    *value = is_negative ? -number : number;
    return true;
}

/* The key "Cached" is not the start of the word "CachedMore". */
static const char *after_key(const char *text, const char *key)
{
    bool ends_in_word = *key && isalnum((unsigned char)key[strlen(key) - 1]);
    while ((text = pl_find_key(text, key)) && ends_in_word &&
           (isalnum((unsigned char)*text) || *text == '_')) {
        if (!(text = strchr(text, '\n')))
            break;
    }
    return text;
}

static bool parse_line(const char *text, const char *key, const struct pl_probe *probe,
                       uint64_t *sum)
{
    const char *word = after_key(text, key);
    if (!word)
        return false;
    word += strspn(word, " \t:=");
    *sum = 0;
    for (uint32_t column = 0; column <= probe->column + probe->extra_columns; column++) {
        uint64_t value = 0;
        if (column >= probe->column && !parse_word(word, probe->decimals, &value))
            return false;
        *sum += value;
        word += strcspn(word, " \t\n");
        word += strspn(word, " \t");
    }
    return true;
}

static struct pl_error *read_probe(struct pl_polling *polling, const struct polled_counter *polled,
                                   const struct pl_probe *probe, uint64_t *value)
{
    if (polled->page)
        return read_register(polled->page, probe, value)
                   ? NULL
                   : pl_error_create(PL_ERROR_SYSTEM, "reading %s gave a bus error", probe->path);
    if (!polling->text_path || !pl_equals(polling->text_path, probe->path)) {
        polling->text_path = NULL;
        polling->text.size = 0;
        PL_TRY(pl_file_load(probe->path, LONGEST_FILE, &polling->text));
        polling->text_path = probe->path;
    }
    const char *text = pl_buffer_text(&polling->text);
    uint64_t less = 0;
    if (!parse_line(text, probe->key, probe, value) ||
        (probe->less_key && !parse_line(text, probe->less_key, probe, &less)))
        return pl_error_create(PL_ERROR_FORMAT, "%s has no number in column %u%s%s", probe->path,
                               probe->column + 1, *probe->key ? " after " : "", probe->key);
    *value -= less;
    return NULL;
}

/* The first reading is 0, and marks when counting began. So is one after a total was reset. */
static uint64_t difference(const struct pl_probe *probe, struct probe_state *state, uint64_t value)
{
    if (probe->highest && !(probe->highest & (probe->highest + 1)))
        value &= probe->highest;
    struct probe_state before = *state;
    *state = (struct probe_state){value, true};
    if (!before.has_last)
        return 0;
    if (probe->highest)
        return value - before.last + (value < before.last ? probe->highest + 1 : 0);
    return (int64_t)(value - before.last) < 0 ? 0 : value - before.last;
}

/* Fails if none of its probes could be read. Some cannot while their core is offline. */
static struct pl_error *poll_counter(struct pl_polling *polling, struct polled_counter *polled,
                                     uint64_t now_ns, bool records_it)
{
    const struct pl_counter *counter = polled->counter;
    struct pl_event reading = {PL_EVENT_COUNTER,
                               PL_NONE,
                               now_ns,
                               PL_NONE,
                               PL_NONE,
                               PL_NONE,
                               .counter = {polled->index, 0}};
    if (counter->kind == PL_KIND_DRM) {
        if (records_it)
            pl_drm_reader_poll(&polled->drm, counter->probes.items, reading, polling->records);
        return NULL;
    }
    struct pl_error *error = NULL;
    bool has_read = false;
    for (size_t i = 0; i < counter->probes.count; i++) {
        const struct pl_probe *probe = &counter->probes.items[i];
        uint64_t value = 0;
        pl_error_destroy(error);
        error = read_probe(polling, polled, probe, &value);
        has_read |= !error;
        if (error || !records_it)
            continue;
        if (counter->entry.counter_class == PL_READING_DELTA)
            value = difference(probe, &polled->states[i], value);
        reading.cpu = probe->cpu;
        reading.counter.value = (int64_t)value;
        pl_records_put_reading(polling->records, &reading);
    }
    if (has_read)
        pl_error_destroy(PL_TAKE(error));
    return error;
}

static struct pl_error *add_counter(struct pl_polling *polling, const struct pl_counter *counter,
                                    uint32_t index)
{
    PL_TRY_ALLOC(
        pl_vector_push(&polling->counters, (struct polled_counter){counter, .index = index}));
    struct polled_counter *polled = pl_vector_last(&polling->counters);
    PL_TRY_ALLOC(polled->states = calloc(counter->probes.count, sizeof *polled->states));
    if (counter->kind == PL_KIND_REGISTER)
        PL_TRY(map_register(polled));
    struct pl_error *cause = poll_counter(polling, polled, 0, false);
    if (!cause)
        return NULL;
    struct pl_error *error =
        pl_error_advise(pl_error_create(pl_error_code(cause), "cannot read the counter %s: %s",
                                        counter->entry.name, pl_error_message(cause)),
                        "check the file on the target, and that this user may read it");
    pl_error_destroy(cause);
    return error;
}

struct pl_error *pl_polling_create(const struct pl_plan *plan, struct pl_records *records,
                                   struct pl_polling **polling)
{
    struct pl_polling *created = calloc(1, sizeof *created);
    PL_TRY_ALLOC(created);
    created->records = records;
    struct pl_error *error = NULL;
    for (uint32_t i = 0; i < plan->counters.count && !error; i++) {
        if (plan->counters.items[i]->probes.count)
            error = add_counter(created, plan->counters.items[i], i);
    }
    if (error)
        pl_polling_destroy(created);
    else
        *polling = created;
    return error;
}

uint64_t pl_polling_step(struct pl_polling *polling, bool takes_all)
{
    uint64_t step_ns = pl_clock_monotonic_ns();
    if (step_ns < polling->next_ns && !takes_all)
        return polling->next_ns;
    polling->text_path = NULL;
    polling->next_ns = UINT64_MAX;
    /* While the host is behind, totals run on, and the next reading has all that was missed. */
    bool may_record = takes_all || !pl_records_must_drop(polling->records, false);
    for (size_t i = 0; i < polling->counters.count; i++) {
        struct polled_counter *polled = &polling->counters.items[i];
        if (takes_all || step_ns >= polled->due_ns) {
            uint64_t before_ns = pl_clock_monotonic_ns();
            struct pl_error *error = poll_counter(polling, polled, before_ns, may_record);
            if (error && !polled->has_warned && pl_error_code(error) != PL_ERROR_FORMAT) {
                pl_link_warn(polling->records->link, "", "the counter %s has gaps: %s",
                             polled->counter->entry.name, pl_error_message(error));
                polled->has_warned = true;
            }
            pl_error_destroy(error);
            uint64_t back_off_ns = PL_MIN((pl_clock_monotonic_ns() - before_ns) * COST_SHARE,
                                          LONGEST_BACK_OFF_MS * PL_NS_PER_MS);
            polled->due_ns =
                step_ns + PL_MAX(polled->counter->interval_ms * PL_NS_PER_MS, back_off_ns);
        }
        polling->next_ns = PL_MIN(polling->next_ns, polled->due_ns);
    }
    return polling->next_ns;
}
