/* Reads the summary and attribute frames, and gives each perf event its role. */
#include "source/apc/description.h"

#include <inttypes.h>
#include <linux/perf_event.h>

#include "base/text.h"
#include "source/apc/driver.h"
#include "source/apc/premises.h"
#include "source/spe/trace.h"

enum {
    MOST_CORES = 4096,
    LONGEST_KALLSYMS = 256 << 20,
    LARGEST_PAGE = 1 << 20,
    SMALLEST_PAGE = 256,
    UNKNOWN_CPU_ID = 0xfffff,
};

void pl_apc_description_deinit(struct pl_apc_description *description)
{
    pl_apc_counters_deinit(&description->counters);
    pl_gator_perf_deinit(&description->perf);
    pl_vector_deinit(&description->roles);
    pl_vector_deinit(&description->formats);
    pl_map_deinit(&description->formats_by_id);
    pl_buffer_deinit(&description->kallsyms);
    pl_map_deinit(&description->cores_by_cpu);
    pl_vector_deinit(&description->cookie_names);
    pl_map_deinit(&description->cookies);
    pl_map_deinit(&description->spe_keys);
    pl_map_deinit(&description->linked_pids);
    pl_buffer_deinit(&description->premises);
}

/* A document that cannot be read costs only what it would have said. */
static struct pl_error *read_document(struct pl_apc_description *description, const char *name,
                                      const struct pl_xml **root)
{
    struct pl_error *error = pl_apc_document(description->files, name, root);
    if (!error || pl_error_code(error) == PL_ERROR_NO_MEMORY)
        return error;
    struct pl_error *failure =
        pl_recording_warn(&description->source->recording, pl_error_remedy(error),
                          "%s; it is left out", pl_error_message(error));
    pl_error_destroy(error);
    return failure;
}

/* Null in `*core` if there are too many. */
static struct pl_error *get_core(struct pl_apc_description *description, uint64_t cpu,
                                 struct pl_recorded_core **core)
{
    struct pl_recording *recording = &description->source->recording;
    *core = NULL;
    if (cpu >= MOST_CORES)
        return NULL;
    const struct pl_map_slot *slot =
        pl_map_insert(&description->cores_by_cpu, cpu, (uint32_t)recording->cores.count);
    PL_TRY_ALLOC(slot && pl_vector_resize(&recording->cores, description->cores_by_cpu.count));
    *core = &recording->cores.items[slot->value];
    (*core)->cpu = (uint32_t)cpu;
    recording->cpu_count = PL_MAX(recording->cpu_count, (uint32_t)cpu + 1);
    return NULL;
}

static struct pl_error *read_clusters(struct pl_apc_description *description)
{
    const struct pl_xml *offered;
    PL_TRY(read_document(description, "counters.xml", &offered));
    PL_XML_EACH (element, offered, "cpu") {
        uint64_t cpu;
        uint64_t cluster;
        struct pl_recorded_core *core = NULL;
        if (pl_xml_number(element, "id", 10, &cpu) &&
            pl_xml_number(element, "cluster", 10, &cluster))
            PL_TRY(get_core(description, cpu, &core));
        if (core)
            core->cluster = (uint32_t)cluster;
    }
    return NULL;
}

struct pl_error *pl_apc_description_begin(struct pl_apc_description *description)
{
    struct pl_recording *recording = &description->source->recording;
    const struct pl_xml *events;
    const struct pl_xml *session;
    PL_TRY(read_document(description, "captured.xml", &description->captured));
    uint64_t number = PL_GATOR_NEWEST;
    pl_xml_number(description->captured, "protocol", 10, &number);
    description->protocol = (uint32_t)PL_MIN(number, UINT32_MAX);
    if (number < PL_GATOR_OLDEST)
        return pl_error_advise(pl_error_create(PL_ERROR_UNSUPPORTED,
                                               "%s has protocol %" PRIu64
                                               ", which is older than gatord 5.20",
                                               description->files->path, number),
                               "record again with a newer gatord, or with `pathline record`");
    if (number > PL_GATOR_NEWEST)
        PL_TRY(pl_recording_warn(
            recording, "look for a newer Pathline",
            "the capture has protocol %" PRIu64 ", and is read as that of gatord 9.7", number));
    if (pl_xml_number(pl_xml_child(description->captured, "target"), "cores", 10, &number))
        recording->cpu_count = (uint32_t)PL_MIN(number, (uint64_t)MOST_CORES);
    PL_TRY(read_document(description, "session.xml", &session));
    recording->command = pl_xml_text(session, "capture_command");
    PL_TRY(read_clusters(description));
    PL_TRY(read_document(description, "events.xml", &events));
    if (description->captured && !events)
        PL_TRY(pl_recording_warn(recording, "copy one from a capture by the same gatord",
                                 "without events.xml, counters have no titles, units or scales"));
    PL_XML_EACH (spe, pl_xml_child(description->captured, "counters"), "spe") {
        if (pl_xml_number(spe, "key", 16, &number))
            PL_TRY_ALLOC(pl_map_put(&description->spe_keys, (uint32_t)number, 0));
    }
    description->counters.recording = recording;
    return pl_apc_counters_read(&description->counters, description->captured, events);
}

/* "Linux HOST RELEASE VERSION... MACHINE GNU/Linux" */
static struct pl_error *read_uname(struct pl_recording *recording, struct pl_bytes uname)
{
    char *rest = pl_arena_copy(&recording->arena, uname.data, uname.size);
    PL_TRY_ALLOC(rest);
    strsep(&rest, " ");
    recording->host_name = strsep(&rest, " ");
    recording->kernel_release = strsep(&rest, " ");
    for (const char *word; (word = strsep(&rest, " "));) {
        if (pl_arch_from_name(word))
            recording->arch = pl_arch_from_name(word);
    }
    return NULL;
}

static struct pl_error *take_summary(struct pl_apc_description *description, struct pl_cursor *body)
{
    struct pl_recording *recording = &description->source->recording;
    struct pl_gator_summary summary;
    pl_gator_summary_read(body, &summary);
    if (!summary.is_intact)
        return pl_error_advise(pl_error_create(PL_ERROR_FORMAT, "%s was copied as if it were text",
                                               description->files->path),
                               "copy it from the target again, in binary mode");
    if (description->has_summary)
        return NULL;
    description->has_summary = description->is_system_wide = true;
    description->page_size =
        PL_MIN(PL_MAX(summary.page_size, (uint32_t)SMALLEST_PAGE), (uint32_t)LARGEST_PAGE);
    description->zero_ns = recording->start_ns = PL_MAX(summary.raw_ns, 1);
    recording->started_wall_ns = summary.wall_ns;
    for (struct pl_bytes name; (name = pl_gator_bytes(&summary.attributes)).size;) {
        struct pl_bytes value = pl_gator_bytes(&summary.attributes);
        PL_AUTO_FREE char *key = strndup((const char *)name.data, name.size);
        PL_AUTO_FREE char *text = strndup((const char *)value.data, value.size);
        PL_TRY_ALLOC(key && text);
        if (pl_equals(key, "perf.is_system_wide"))
            description->is_system_wide = !pl_equals(text, "0");
        else if (pl_starts_with(key, "perf.devices.arm_spe") && pl_ends_with(key, ".type"))
            description->spe_type = (uint32_t)strtoul(text, NULL, 10);
    }
    return read_uname(recording, summary.uname);
}

static struct pl_error *take_summaries(struct pl_apc_description *description,
                                       struct pl_cursor *body)
{
    while (pl_cursor_left(body)) {
        uint32_t code = pl_gator_u32(body);
        if (code == PL_SUMMARY_CLOCKS) {
            PL_TRY(take_summary(description, body));
        } else if (code == PL_SUMMARY_CORE_NAME) {
            struct pl_recorded_core *core;
            PL_TRY(get_core(description, pl_gator_u32(body), &core));
            uint32_t id = pl_gator_u32(body); /* the implementer, then 12 bits of part */
            if (core && id < UNKNOWN_CPU_ID)
                core->midr = (id >> 12) << 24 | (id & 0xfff) << 4;
            pl_gator_bytes(body);
        } else {
            pl_cursor_fail(body);
        }
    }
    return NULL;
}

const struct pl_trace_format *pl_apc_format_of(const struct pl_apc_description *description,
                                               uint64_t id)
{
    uint32_t place = pl_map_get(&description->formats_by_id, id);
    return place == PL_NONE ? NULL : description->formats.items[place];
}

static struct pl_error *add_build_id(struct pl_recording *recording,
                                     const struct pl_gator_message *message)
{
    struct pl_recorded_file file = {PL_KERNEL_PATH, pl_build_id_from_bytes(message->bytes),
                                    .inode = 0};
    if (message->code == PL_CODE_MODULE_BUILD_ID)
        file.path = pl_arena_format(&recording->arena, "[%.*s]",
                                    (int)PL_MIN(message->module.size, (size_t)UINT8_MAX),
                                    (const char *)message->module.data);
    PL_TRY_ALLOC(file.path && pl_vector_push(&recording->files, file));
    return NULL;
}

static struct pl_error *take_message(struct pl_apc_description *description,
                                     const struct pl_gator_message *message)
{
    struct pl_recording *recording = &description->source->recording;
    struct pl_trace_format *format;
    switch (message->code) {
    case PL_CODE_FORMAT:
        PL_TRY(pl_trace_format_parse(message->text, &recording->arena, &format));
        PL_TRY_ALLOC(pl_map_put(&description->formats_by_id, format->id,
                                (uint32_t)description->formats.count) &&
                     pl_vector_push(&description->formats, format));
        return NULL;
    case PL_CODE_PAGE_HEADER:
        PL_TRY(pl_trace_format_parse(message->text, &recording->arena, &format));
        description->page_header = format;
        return NULL;
    case PL_CODE_KALLSYMS:
        if (description->kallsyms.size < LONGEST_KALLSYMS)
            pl_buffer_put(&description->kallsyms, message->text, strlen(message->text));
        return NULL;
    case PL_CODE_KERNEL_BUILD_ID:
    case PL_CODE_MODULE_BUILD_ID:
        return add_build_id(recording, message);
    default:
        return pl_apc_premises_take(description, message);
    }
}

struct pl_error *pl_apc_describe(struct pl_apc_description *description, struct pl_cursor frame)
{
    if (!pl_cursor_left(&frame))
        return NULL;
    uint32_t type = pl_gator_u32(&frame);
    if (type == PL_FRAME_SUMMARY) {
        PL_TRY(take_summaries(description, &frame));
    } else if (type == PL_FRAME_PERF_ATTRS) {
        pl_gator_u32(&frame); /* a core */
        for (struct pl_gator_message message; pl_cursor_left(&frame);) {
            PL_TRY(pl_gator_perf_read(&description->perf, &frame, &message));
            if (!frame.failed)
                PL_TRY(take_message(description, &message));
        }
    } else {
        description->has_events |= type == PL_FRAME_PERF_DATA || type == PL_FRAME_BACKTRACE ||
                                   type == PL_FRAME_BLOCK_COUNTER;
        return pl_apc_driver_describe(description, type, frame);
    }
    description->damaged_frames += frame.failed;
    return NULL;
}

struct pl_error *pl_apc_data_source(struct pl_apc_description *description, const char *name,
                                    enum pl_data_source_kind kind, uint32_t *index)
{
    const size_t most = 256;
    struct pl_recording *recording = &description->source->recording;
    PL_TRY_ALLOC(name);
    for (*index = 0; *index < recording->data_sources.count; ++*index) {
        if (pl_equals(recording->data_sources.items[*index].name, name))
            return NULL;
    }
    if (*index == most)
        *index = PL_NONE;
    else
        PL_TRY_ALLOC(
            pl_vector_push(&recording->data_sources, (struct pl_data_source){name, kind, false}));
    return NULL;
}

/* For an event that captured.xml does not name. */
static const char *name_by_attribute(const struct pl_perf_attr *attr,
                                     const struct pl_trace_format *format, struct pl_arena *arena)
{
    static const char *const software[] = {"cpu-clock",        "task-clock",     "page-faults",
                                           "context-switches", "cpu-migrations", "minor-faults",
                                           "major-faults"};
    if (attr->type == PERF_TYPE_SOFTWARE && attr->config < PL_COUNT_OF(software))
        return software[attr->config];
    return format ? format->name
                  : pl_arena_format(arena, "pmu%" PRIu32 ":0x%" PRIx64, attr->type, attr->config);
}

static bool is_spe(const struct pl_apc_description *description, uint32_t index)
{
    if (pl_map_get(&description->spe_keys, description->perf.keys.items[index].key) != PL_NONE)
        return true;
    return description->spe_type &&
           description->perf.decoder.attrs.items[index].type == description->spe_type;
}

static struct pl_error *assign_role(struct pl_apc_description *description, uint32_t index,
                                    struct pl_apc_role *role)
{
    /* The daemon's own events have keys that count down from the top. */
    const uint32_t first_own_key = 0x70000000;
    struct pl_source *source = description->source;
    const struct pl_perf_attr *attr = &description->perf.decoder.attrs.items[index];
    uint32_t key = description->perf.keys.items[index].key;
    *role = (struct pl_apc_role){PL_NONE, pl_apc_counter_of(&description->counters, key),
                                 .format = NULL};
    if (is_spe(description, index))
        return source->spe
                   ? NULL
                   : pl_spe_trace_create(&source->recording, PL_NONE, attr->period, &source->spe);
    if (attr->type == PERF_TYPE_TRACEPOINT)
        role->format = pl_apc_format_of(description, attr->config);
    bool has_period = attr->period && !attr->uses_frequency;
    role->is_scheduler = role->format && pl_equals(role->format->name, "sched_switch") &&
                         description->is_system_wide && has_period &&
                         (attr->sample_type & PERF_SAMPLE_RAW);
    description->has_scheduler |= role->is_scheduler;
    const char *name = role->counter
                           ? role->counter->description.name
                           : name_by_attribute(attr, role->format, &source->recording.arena);
    if (!description->counters.is_listed && key < first_own_key && !role->is_scheduler)
        PL_TRY(pl_apc_counters_invent(&description->counters, key, name, PL_COUNTER_DELTA,
                                      &role->counter));
    bool is_chosen = role->counter && role->counter->every;
    role->is_timer = pl_gator_is_timer(attr) && has_period && !is_chosen;
    if (!has_period || !(attr->sample_type & PERF_SAMPLE_IP) ||
        (!is_chosen && (attr->type == PERF_TYPE_TRACEPOINT || pl_gator_is_switch_event(attr))))
        return NULL;
    return pl_apc_data_source(description, role->is_timer ? "timer" : name,
                              role->is_timer ? PL_DATA_SOURCE_TIMER : PL_DATA_SOURCE_EVENT,
                              &role->data_source);
}

/* These come after the others, so that a report does not open with one. */
static struct pl_error *add_lesser_source(struct pl_apc_description *description, uint32_t index,
                                          struct pl_apc_role *role)
{
    const struct pl_perf_attr *attr = &description->perf.decoder.attrs.items[index];
    if (role->data_source != PL_NONE || attr->period != 1 || attr->uses_frequency)
        return NULL;
    if (role->is_scheduler || pl_gator_is_switch_event(attr))
        return attr->sample_type & PERF_SAMPLE_CALLCHAIN
                   ? pl_apc_data_source(description, "off-cpu", PL_DATA_SOURCE_OFF_CPU,
                                        &role->data_source)
                   : NULL;
    return role->counter && (attr->sample_type & PERF_SAMPLE_IP)
               ? pl_apc_data_source(description, role->counter->description.name,
                                    PL_DATA_SOURCE_EVENT, &role->data_source)
               : NULL;
}

struct pl_error *pl_apc_description_settle(struct pl_apc_description *description)
{
    struct pl_recording *recording = &description->source->recording;
    size_t first = description->roles.count;
    PL_TRY_ALLOC(pl_vector_resize(&description->roles, description->perf.keys.count));
    for (size_t i = first; i < description->roles.count; i++)
        PL_TRY(assign_role(description, (uint32_t)i, &description->roles.items[i]));
    for (size_t i = first; i < description->roles.count; i++)
        PL_TRY(add_lesser_source(description, (uint32_t)i, &description->roles.items[i]));
    for (size_t i = 0; description->source->spe && i < recording->cores.count; i++)
        PL_TRY(pl_spe_trace_set_midr(description->source->spe, recording->cores.items[i].cpu,
                                     recording->cores.items[i].midr));
    if (description->kallsyms.size == recording->kallsyms.size)
        return NULL;
    const char *kallsyms = pl_buffer_text(&description->kallsyms);
    PL_TRY_ALLOC(!description->kallsyms.failed);
    recording->kallsyms = pl_buffer_bytes(&description->kallsyms);
    return pl_apc_premises_add_modules(description, kallsyms);
}
