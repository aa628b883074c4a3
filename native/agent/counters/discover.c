/* Puts the list of counters together, and resolves the names that users give. */
#include "agent/counters/discover.h"

#include <fnmatch.h>

#include "agent/spe/device.h"
#include "base/text.h"

struct pl_error *pl_discover_counters(struct pl_counter_list *list)
{
    if (list->has_builtins)
        return NULL;
    list->has_builtins = true;
    PL_TRY(pl_discover_perf_counters(list));
    pl_discover_spe(list);
    pl_discover_os_counters(list);
    pl_discover_device_counters(list);
    pl_discover_drm_counters(list);
    PL_TRY_ALLOC(!list->failed);
    return NULL;
}

static bool is_readable(const struct pl_counter *counter)
{
    return counter->codes.count || counter->probes.count;
}

static struct pl_error *choose_matching(const struct pl_counter_list *list, const char *pattern,
                                        struct pl_chosen_counters *chosen)
{
    size_t before = chosen->count;
    for (size_t i = 0; i < list->counters.count; i++) {
        struct pl_counter *counter = list->counters.items[i];
        if (!counter->is_unlisted && is_readable(counter) &&
            fnmatch(pattern, counter->entry.name, FNM_CASEFOLD) == 0)
            PL_TRY_ALLOC(pl_vector_push(chosen, counter));
    }
    if (chosen->count > before)
        return NULL;
    return pl_error_advise(
        pl_error_create(PL_ERROR_NOT_FOUND, "the target has no counter \"%s\"", pattern),
        "`pathline counters` lists what it has");
}

struct pl_error *pl_choose_counters(struct pl_counter_list *list, const char *name,
                                    struct pl_chosen_counters *chosen)
{
    PL_TRY(pl_discover_counters(list));
    struct pl_counter *counter = pl_counter_find(list, name);
    if (!counter && strchr(name, ':') && !strchr(name, '/')) {
        PL_TRY(pl_discover_tracepoints(list, name));
        return choose_matching(list, name, chosen);
    }
    if (!counter && (strpbrk(name, "*?[") || !*name || (strchr(name, '.') && !strchr(name, '/'))))
        return choose_matching(list, name, chosen);
    if (!counter || !is_readable(counter)) {
        PL_TRY(pl_add_spelled_out_counter(list, name));
        counter = *pl_vector_last(&list->counters);
    }
    PL_TRY_ALLOC(pl_vector_push(chosen, counter));
    return NULL;
}
