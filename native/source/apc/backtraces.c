/* The driver gives each address as a file and an offset, and sends no mappings. So each process
 * gets a made-up address space, in which a file is mapped when it first turns up. */
#include "source/apc/backtraces.h"

#include "base/text.h"
#include "source/apc/driver.h"

enum {
    DEEPEST = 256,
    PAGE_BITS = 16,
    SMALLEST_REGION = 1 << 18,
    USUAL_RATE_HZ = 1009,
};

static const uint64_t LARGEST_OFFSET = UINT64_C(1) << 32;
/* Where a 32-bit kernel keeps its modules, below itself. */
static const uint64_t LOWEST_32_BIT_KERNEL = 0xbf000000;

struct entry {
    uint32_t cookie;
    uint64_t address;
};

struct backtrace {
    struct pl_event event;
    bool has_program;
    struct entry entries[DEEPEST];
    size_t count;
};

static bool is_32_bit(const struct pl_apc_pass *pass)
{
    enum pl_arch arch = pass->description->source->recording.arch;
    return arch == pl_arch_32_bit(arch);
}

/* Samples are by the timer, unless one counter was chosen to sample on. */
static struct pl_error *choose_source(struct pl_apc_pass *pass)
{
    struct pl_apc_description *description = pass->description;
    const char *name = "timer";
    enum pl_data_source_kind kind = PL_DATA_SOURCE_TIMER;
    uint64_t rate_hz = 0;
    pl_xml_number(pl_xml_child(description->captured, "target"), "sample_rate", 10, &rate_hz);
    pass->driver_weight = PL_NS_PER_SECOND / (rate_hz ? rate_hz : USUAL_RATE_HZ);
    for (size_t i = 0; i < description->counters.list.count; i++) {
        const struct pl_apc_counter *counter = description->counters.list.items[i];
        if (counter->every) {
            name = counter->description.name;
            kind = PL_DATA_SOURCE_EVENT;
            pass->driver_weight = counter->every;
        }
    }
    PL_TRY(pl_apc_data_source(description, name, kind, &pass->driver_source));
    pass->driver_source++;
    return NULL;
}

/* A `pid` of PL_NONE is the kernel. Regions stay low, where a 32-bit file can be. */
static struct pl_error *place(struct pl_apc_pass *pass, uint32_t pid, struct entry entry,
                              uint64_t *runtime_addr)
{
    const char *name = pl_apc_cookie_name(pass->description, entry.cookie);
    if (!name || entry.cookie == PL_COOKIE_NONE || entry.address >= LARGEST_OFFSET) {
        name = "[unresolved]";
        entry = (struct entry){PL_COOKIE_NONE, SMALLEST_REGION / 2};
    }
    const struct pl_map_slot *slot = pl_map_insert(
        &pass->regions_by_file, pl_pair(pid, entry.cookie), (uint32_t)pass->regions.count);
    PL_TRY_ALLOC(slot && pl_vector_resize(&pass->regions, pass->regions_by_file.count));
    struct pl_apc_region *region = &pass->regions.items[slot->value];
    if (entry.address >= region->size) {
        struct pl_map_slot *free_page = pl_map_insert(&pass->free_pages, pid, 1);
        PL_TRY_ALLOC(free_page);
        /* A module is known by its address, so it cannot move to grow. */
        region->size = pid == PL_NONE ? SMALLEST_REGION * 64 : SMALLEST_REGION;
        while (region->size <= entry.address)
            region->size *= 2;
        region->runtime_addr = (uint64_t)free_page->value << PAGE_BITS;
        free_page->value = (free_page->value + (uint32_t)(region->size >> PAGE_BITS)) & INT32_MAX;
        struct pl_event event = {PL_EVENT_MAPPING, PL_NONE, 0, pid, PL_NONE, .cpu = PL_NONE};
        event.mapping = (struct pl_mapping_event){
            region->runtime_addr, region->size, .is_kernel = pid == PL_NONE, .is_executable = true};
        PL_AUTO_FREE char *path = pl_format(pid == PL_NONE ? "[%s]" : "%s", name);
        PL_TRY_ALLOC(path);
        pl_apc_item_put_event(pass->items, PL_APC_EVENT, &event,
                              (struct pl_bytes){(const uint8_t *)path, strlen(path)});
    }
    *runtime_addr = region->runtime_addr + entry.address;
    return NULL;
}

/* Nothing marks a cookie as a module's, except that the kernel calls it. */
static struct pl_error *count_kernel_entries(struct pl_apc_pass *pass,
                                             const struct backtrace *backtrace, size_t *count)
{
    uint64_t lowest = is_32_bit(pass) ? LOWEST_32_BIT_KERNEL : UINT64_C(1) << 63;
    *count = backtrace->has_program ? 0 : backtrace->count;
    for (size_t i = *count; i < backtrace->count; i++) {
        struct entry entry = backtrace->entries[i];
        if (entry.cookie == PL_COOKIE_NONE && entry.address >= lowest)
            *count = i + 1;
        else if (*count == i && pl_map_get(&pass->module_cookies, entry.cookie) != PL_NONE)
            ++*count;
        else if (entry.cookie == PL_COOKIE_NONE)
            break;
    }
    for (size_t i = 0; i < *count; i++) {
        uint32_t cookie = backtrace->entries[i].cookie;
        PL_TRY_ALLOC(cookie == PL_COOKIE_NONE || cookie == PL_NONE ||
                     pl_map_put(&pass->module_cookies, cookie, 0));
    }
    return NULL;
}

static struct pl_error *add_sample(struct pl_apc_pass *pass, struct backtrace *backtrace)
{
    if (!pass->driver_source)
        PL_TRY(choose_source(pass));
    pass->has_samples = true;
    size_t kernel_count;
    PL_TRY(count_kernel_entries(pass, backtrace, &kernel_count));
    struct pl_event *event = &backtrace->event;
    event->source = pass->driver_source - 1;
    event->sample = (struct pl_sample_event){kernel_count ? PL_MODE_KERNEL : PL_MODE_USER,
                                             .weight = pass->driver_weight, .chain_limit = DEEPEST};
    event->sample.wants_stack = event->sample.has_user_chain =
        backtrace->count > PL_MAX(kernel_count, 1);
    struct pl_buffer *chain = &pass->scratch;
    chain->size = 0;
    for (size_t i = 0; i < backtrace->count; i++) {
        struct entry entry = backtrace->entries[i];
        bool is_kernel = i < kernel_count;
        uint64_t runtime_addr = entry.address;
        if (!is_kernel || entry.cookie != PL_COOKIE_NONE)
            PL_TRY(place(pass, is_kernel ? PL_NONE : event->pid, entry, &runtime_addr));
        if (!i)
            event->sample.runtime_addr = runtime_addr;
        if (!i || i == kernel_count)
            pl_buffer_put_u64(chain, is_kernel ? PL_CHAIN_KERNEL : PL_CHAIN_USER);
        pl_buffer_put_u64(chain, runtime_addr);
    }
    pl_apc_item_put_event(pass->items, PL_APC_EVENT, event, pl_buffer_bytes(chain));
    return NULL;
}

struct pl_error *pl_apc_backtraces_take(struct pl_apc_pass *pass, struct pl_cursor *body)
{
    uint32_t cpu = pl_gator_u32(body);
    uint64_t address_mask = is_32_bit(pass) ? UINT32_MAX : UINT64_MAX;
    struct backtrace backtrace;
    while (pl_cursor_left(body)) {
        struct pl_event *event = &backtrace.event;
        *event = (struct pl_event){PL_EVENT_SAMPLE, .cpu = cpu};
        event->time_ns = pass->description->zero_ns + pl_gator_u64(body);
        backtrace.has_program = pl_gator_u32(body) != PL_COOKIE_NONE;
        event->pid = pl_gator_u32(body);
        event->tid = pl_gator_u32(body);
        backtrace.count = 0;
        for (uint32_t cookie; (cookie = pl_gator_u32(body)) != PL_COOKIE_END && !body->failed;) {
            struct entry entry = {cookie, pl_gator_u64(body) & address_mask};
            if (backtrace.count < DEEPEST)
                backtrace.entries[backtrace.count++] = entry;
        }
        if (!body->failed && backtrace.count && pl_apc_pass_see(pass, event->time_ns))
            PL_TRY(add_sample(pass, &backtrace));
    }
    return NULL;
}
