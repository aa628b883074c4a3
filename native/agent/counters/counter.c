/* The list of counters. */
#include "agent/counters/counter.h"

#include <strings.h>
#include <unistd.h>

#include "base/text.h"

enum {
    DEFAULT_INTERVAL_MS = 100,
};

void pl_counter_list_deinit(struct pl_counter_list *list)
{
    for (size_t i = 0; i < list->counters.count; i++) {
        pl_vector_deinit(&list->counters.items[i]->codes);
        pl_vector_deinit(&list->counters.items[i]->probes);
    }
    pl_vector_deinit(&list->counters);
    pl_arena_deinit(&list->arena);
    if (list->tracefs_fd)
        close(list->tracefs_fd);
}

const char *pl_counter_text(struct pl_counter_list *list, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    PL_AUTO_FREE char *text = pl_format_list(format, arguments);
    va_end(arguments);
    const char *kept = text ? pl_arena_string(&list->arena, text) : NULL;
    list->failed |= !kept;
    return kept ? kept : "";
}

struct pl_counter *pl_counter_add(struct pl_counter_list *list, enum pl_counter_kind kind,
                                  struct pl_counter_entry entry)
{
    struct pl_counter *counter = pl_arena_allocate(&list->arena, 1, sizeof *counter);
    if (!counter || !pl_vector_push(&list->counters, counter)) {
        list->failed = true;
        return NULL;
    }
    entry.can_sample = kind == PL_KIND_CORE || kind == PL_KIND_KERNEL;
    if (entry.scale == 0)
        entry.scale = 1;
    if (!entry.unit)
        entry.unit = "events";
    *counter = (struct pl_counter){entry, kind, .interval_ms = DEFAULT_INTERVAL_MS};
    return counter;
}

void pl_counter_add_code(struct pl_counter_list *list, struct pl_counter *counter,
                         struct pl_event_code code)
{
    list->failed |= !counter || !pl_vector_push(&counter->codes, code);
}

void pl_counter_add_probe(struct pl_counter_list *list, struct pl_counter *counter,
                          struct pl_probe probe)
{
    list->failed |= !counter || !pl_vector_push(&counter->probes, probe);
}

struct pl_counter *pl_counter_add_file(struct pl_counter_list *list, struct pl_counter_entry entry,
                                       const char *path)
{
    char actual[PATH_MAX];
    if (!*pl_system_line("%s", path).text)
        return NULL;
    struct pl_counter *counter = pl_counter_add(list, PL_KIND_FILE, entry);
    struct pl_probe probe = {pl_counter_text(list, "%s", pl_system_path(actual, "%s", path)), "",
                             .cpu = PL_NONE};
    pl_counter_add_probe(list, counter, probe);
    return list->failed ? NULL : counter;
}

struct pl_counter *pl_counter_find(const struct pl_counter_list *list, const char *name)
{
    for (size_t i = 0; i < list->counters.count; i++) {
        if (strcasecmp(list->counters.items[i]->entry.name, name) == 0)
            return list->counters.items[i];
    }
    return NULL;
}
