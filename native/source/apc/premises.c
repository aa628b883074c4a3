/* Turns the daemon's copies of /proc into events that precede all others. */
#include "source/apc/premises.h"

#include "source/apc/items.h"

enum {
    PAGE_SIZE = 4096,
    LARGEST_MODULE = 256 << 20,
};

static struct pl_event premise(enum pl_event_kind kind, uint32_t pid, uint32_t tid)
{
    return (struct pl_event){kind, PL_NONE, .pid = pid, .tid = tid, .cpu = PL_NONE};
}

static const char *skip_word(const char *text, const char *end)
{
    while (text < end && *text != ' ')
        text++;
    while (text < end && *text == ' ')
        text++;
    return text;
}

/* "START-END PERMISSIONS OFFSET DEVICE INODE PATH" */
static void add_mapping(struct pl_buffer *items, uint32_t pid, const char *line, const char *end)
{
    struct pl_event event = premise(PL_EVENT_MAPPING, pid, pid);
    struct pl_mapping_event *mapping = &event.mapping;
    char *dash;
    *mapping = (struct pl_mapping_event){strtoull(line, &dash, 16), .is_executable = true};
    const char *permissions = skip_word(line, end);
    if (*dash != '-' || end - permissions < 4 || permissions[2] != 'x')
        return;
    mapping->size = strtoull(dash + 1, NULL, 16) - mapping->runtime_addr;
    const char *offset = skip_word(permissions, end);
    mapping->file_offset = strtoull(offset, NULL, 16);
    const char *path = skip_word(skip_word(skip_word(offset, end), end), end);
    pl_apc_item_put_event(items, PL_APC_EVENT, &event,
                          (struct pl_bytes){(const uint8_t *)path, (size_t)(end - path)});
}

static struct pl_error *add_first_values(struct pl_apc_description *description,
                                         const struct pl_gator_message *message)
{
    for (struct pl_cursor values = pl_cursor_of(message->bytes); pl_cursor_left(&values);) {
        struct pl_apc_change change = {.cpu = pl_gator_u32(&values), PL_NONE, PL_NONE, 0};
        struct pl_apc_counter *counter =
            pl_apc_counter_of(&description->counters, pl_gator_u32(&values));
        change.value = pl_cursor_sleb(&values);
        if (!counter)
            continue;
        if (counter->index == PL_NONE)
            PL_TRY(pl_apc_counters_enter(&description->counters, counter));
        counter->has_values = true;
        change.subject = counter->index;
        pl_apc_item_put(&description->premises, 0, PL_APC_READING,
                        (struct pl_bytes){(const uint8_t *)&change, sizeof change},
                        (struct pl_bytes){0});
    }
    return NULL;
}

struct pl_error *pl_apc_premises_take(struct pl_apc_description *description,
                                      const struct pl_gator_message *message)
{
    if (message->code == PL_CODE_FIRST_VALUES)
        return add_first_values(description, message);
    if (message->code == PL_CODE_THREAD) {
        struct pl_event event = premise(PL_EVENT_THREAD_NAME, message->pid, message->tid);
        pl_apc_item_put_event(
            &description->premises, PL_APC_EVENT, &event,
            (struct pl_bytes){(const uint8_t *)message->text, strcspn(message->text, "\n")});
    }
    for (const char *line = message->text; message->code == PL_CODE_MAPS && *line;) {
        const char *end = strchrnul(line, '\n');
        add_mapping(&description->premises, message->pid, line, end);
        line = end + (*end != '\0');
    }
    return NULL;
}

struct module {
    struct pl_bytes name; /* with its brackets */
    uint64_t first_addr;
    uint64_t last_addr;
};

static void add_module(struct pl_buffer *items, const struct module *module)
{
    if (!module->name.size || module->last_addr - module->first_addr > LARGEST_MODULE)
        return;
    struct pl_event event = premise(PL_EVENT_MAPPING, PL_NONE, PL_NONE);
    uint64_t start = module->first_addr / PAGE_SIZE * PAGE_SIZE;
    event.mapping =
        (struct pl_mapping_event){start, (module->last_addr / PAGE_SIZE + 1) * PAGE_SIZE - start,
                                  .is_kernel = true, .is_executable = true};
    pl_apc_item_put_event(items, PL_APC_EVENT, &event, module->name);
}

/* A module's lines stand together: "ADDRESS TYPE NAME\t[MODULE]". */
struct pl_error *pl_apc_premises_add_modules(struct pl_apc_description *description,
                                             const char *kallsyms)
{
    struct module module = {.name = {(const uint8_t *)"", 0}};
    for (const char *line = kallsyms, *end; *line; line = end + (*end != '\0')) {
        end = strchrnul(line, '\n');
        const char *tab = memchr(line, '\t', (size_t)(end - line));
        char *type;
        uint64_t address = tab ? strtoull(line, &type, 16) : 0;
        if (!address || tab[1] != '[' || *type != ' ' || (type[1] != 't' && type[1] != 'T'))
            continue;
        struct pl_bytes name = {(const uint8_t *)tab + 1, (size_t)(end - tab - 1)};
        /* Code that the kernel generates lies scattered among the modules. */
        if (strncmp(tab + 1, "[bpf]", name.size) == 0 || strncmp(tab + 1, "[__", 3) == 0)
            continue;
        if (name.size != module.name.size || memcmp(name.data, module.name.data, name.size) != 0) {
            add_module(&description->premises, &module);
            module = (struct module){name, address, address};
        }
        module.first_addr = PL_MIN(module.first_addr, address);
        module.last_addr = PL_MAX(module.last_addr, address);
    }
    add_module(&description->premises, &module);
    PL_TRY_ALLOC(!description->premises.failed);
    return NULL;
}
