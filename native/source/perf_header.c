/* The events and features of a perf.data file (tools/perf/Documentation/perf.data-file-format.txt
 * in the Linux sources). */
#include "source/perf_header.h"

#include <inttypes.h>
#include <linux/perf_event.h>

#include "base/buffer.h"
#include "base/text.h"
#include "source/simpleperf.h"

enum feature {
    FEATURE_BUILD_IDS = 2,
    FEATURE_HOST_NAME = 3,
    FEATURE_KERNEL_RELEASE = 4,
    FEATURE_ARCH = 6,
    FEATURE_CPU_COUNT = 7,
    FEATURE_CPU_ID = 9,
    FEATURE_COMMAND_LINE = 11,
    FEATURE_EVENT_NAMES = 12,
    FEATURE_CLOCK = 29,
};

enum {
    MOST_EVENTS = 4096,
    SOFTWARE_DUMMY = 9,
    BUILD_ID_SIZE = 20,
    MISC_HAS_BUILD_ID_SIZE = 1 << 15,
};

static const char *default_event_name(const struct pl_perf_attr *attr, struct pl_arena *arena)
{
    static const char *const hardware[] = {
        "cycles",
        "instructions",
        "cache-references",
        "cache-misses",
        "branches",
        "branch-misses",
        "bus-cycles",
        "stalled-cycles-frontend",
        "stalled-cycles-backend",
        "ref-cycles",
    };
    static const char *const software[] = {
        "cpu-clock",    "task-clock",   "page-faults",      "context-switches", "cpu-migrations",
        "minor-faults", "major-faults", "alignment-faults", "emulation-faults",
    };
    /* The upper half of a hardware event's config picks the PMU on a machine with several. */
    if (attr->type == PERF_TYPE_HARDWARE && (uint32_t)attr->config < PL_COUNT_OF(hardware))
        return hardware[(uint32_t)attr->config];
    if (attr->type == PERF_TYPE_SOFTWARE && attr->config < PL_COUNT_OF(software))
        return software[attr->config];
    if (attr->type == PERF_TYPE_RAW)
        return pl_arena_format(arena, "r%" PRIx64, attr->config);
    return pl_arena_format(arena, "event-%u-%" PRIx64, attr->type, attr->config);
}

static struct pl_error *add_data_source(struct pl_recording *recording, struct pl_perf_attr *attr)
{
    bool is_software = attr->type == PERF_TYPE_SOFTWARE;
    if (is_software && attr->config == SOFTWARE_DUMMY)
        return NULL; /* it only carries mappings and names */
    bool is_clock = is_software && (attr->config == PERF_COUNT_SW_CPU_CLOCK ||
                                    attr->config == PERF_COUNT_SW_TASK_CLOCK);
    struct pl_data_source source = {
        .name = default_event_name(attr, &recording->arena),
        .kind = is_clock ? PL_DATA_SOURCE_TIMER : PL_DATA_SOURCE_EVENT,
        .is_precise = attr->is_precise && !is_software,
    };
    attr->source = (uint32_t)recording->data_sources.count;
    PL_TRY_ALLOC(source.name && pl_vector_push(&recording->data_sources, source));
    return NULL;
}

struct pl_error *pl_perf_header_add_event(struct pl_perf_header *header, struct pl_bytes attr,
                                          struct pl_bytes ids)
{
    uint32_t index = (uint32_t)header->decoder.attrs.count;
    if (index == MOST_EVENTS)
        return pl_error_advise(
            pl_error_create(PL_ERROR_LIMIT, "the recording has more than %d events", MOST_EVENTS),
            "record fewer at a time");
    struct pl_perf_attr parsed = pl_perf_attr_parse(attr);
    PL_TRY(add_data_source(header->recording, &parsed));
    PL_TRY(pl_perf_decoder_add_attr(&header->decoder, &parsed));
    header->recording->has_monotonic_clock |= parsed.uses_monotonic_clock;
    for (struct pl_cursor cursor = pl_cursor_of(ids); pl_cursor_left(&cursor) >= sizeof(uint64_t);)
        PL_TRY(pl_perf_decoder_add_id(&header->decoder, pl_cursor_u64(&cursor), index));
    return NULL;
}

static void name_attr(struct pl_perf_header *header, uint32_t index, const char *name)
{
    uint32_t source =
        index < header->decoder.attrs.count ? header->decoder.attrs.items[index].source : PL_NONE;
    if (source != PL_NONE && name && *name)
        header->recording->data_sources.items[source].name = name;
}

void pl_perf_header_name_event(struct pl_perf_header *header, uint64_t id, const char *name)
{
    name_attr(header, pl_map_get(&header->decoder.attrs_by_id, id),
              pl_arena_string(&header->recording->arena, name));
}

/* A length, then that many bytes, padded with zeros. Null if it is empty or not all there. */
static const char *take_string(struct pl_cursor *body, struct pl_arena *arena)
{
    struct pl_bytes text = pl_cursor_bytes(body, pl_cursor_u32(body));
    return text.size && text.data[0] ? pl_arena_copy(arena, text.data, text.size) : NULL;
}

static struct pl_error *read_command_line(struct pl_recording *recording, struct pl_cursor *body)
{
    PL_AUTO_ARENA struct pl_arena words = {0};
    PL_AUTO_BUFFER struct pl_buffer line = {0};
    for (uint32_t count = pl_cursor_u32(body); count && !body->failed; count--) {
        const char *word = take_string(body, &words);
        if (word)
            pl_buffer_print(&line, line.size ? " %s" : "%s", line.size ? word : pl_path_name(word));
    }
    recording->command = pl_arena_string(&recording->arena, pl_buffer_text(&line));
    PL_TRY_ALLOC(recording->command);
    return NULL;
}

static void read_event_names(struct pl_perf_header *header, struct pl_cursor *body)
{
    uint32_t count = pl_cursor_u32(body);
    uint32_t attr_size = pl_cursor_u32(body);
    for (uint32_t i = 0; i < count && !body->failed; i++) {
        pl_cursor_skip(body, attr_size);
        uint64_t id_count = pl_cursor_u32(body);
        const char *name = take_string(body, &header->recording->arena);
        struct pl_cursor ids = pl_cursor_sub(body, id_count * sizeof(uint64_t));
        uint32_t index = pl_map_get(&header->decoder.attrs_by_id, pl_cursor_u64(&ids));
        name_attr(header, index == PL_NONE ? i : index, name);
    }
}

/* Older recorders pad a short id with zeros, and do not say so. */
static size_t unpadded_size(struct pl_bytes id)
{
    static const uint8_t padding[sizeof(uint32_t)];
    while (id.size >= sizeof padding &&
           memcmp(id.data + id.size - sizeof padding, padding, sizeof padding) == 0)
        id.size -= sizeof padding;
    return id.size;
}

struct pl_error *pl_perf_header_add_build_id(struct pl_perf_header *header,
                                             const struct pl_perf_record *record)
{
    struct pl_cursor body =
        pl_cursor_at(record->bytes, PL_PERF_HEADER_SIZE + sizeof(uint32_t) /* pid */);
    struct pl_bytes id = pl_cursor_bytes(&body, BUILD_ID_SIZE);
    size_t id_size = pl_cursor_u32(&body) & UINT8_MAX;
    id.size = record->misc & MISC_HAS_BUILD_ID_SIZE ? PL_MIN(id.size, id_size) : unpadded_size(id);
    const char *path = pl_cursor_string(&body);
    unsigned mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
    if (body.failed || mode == PERF_RECORD_MISC_GUEST_KERNEL || mode == PERF_RECORD_MISC_GUEST_USER)
        return NULL;
    /* When perf found a vmlinux, it lists the kernel under that file's name. */
    if (mode == PERF_RECORD_MISC_KERNEL && path[0] != '[' && !strstr(pl_path_name(path), ".ko"))
        path = PL_KERNEL_PATH;
    struct pl_recorded_file file = {
        .path = pl_arena_string(&header->recording->arena, path),
        .build_id = pl_build_id_from_bytes(id),
    };
    PL_TRY_ALLOC(file.path && pl_vector_push(&header->recording->files, file));
    return NULL;
}

struct pl_error *pl_perf_header_add_feature(struct pl_perf_header *header, uint64_t feature,
                                            struct pl_cursor body)
{
    struct pl_recording *recording = header->recording;
    struct pl_perf_record record;
    const char *machine;
    switch (feature) {
    case FEATURE_BUILD_IDS:
        while (pl_perf_record_next(&body, &record))
            PL_TRY(pl_perf_header_add_build_id(header, &record));
        return NULL;
    case FEATURE_HOST_NAME:
        recording->host_name = take_string(&body, &recording->arena);
        return NULL;
    case FEATURE_KERNEL_RELEASE:
        recording->kernel_release = take_string(&body, &recording->arena);
        return NULL;
    case FEATURE_ARCH:
        machine = take_string(&body, &recording->arena);
        recording->arch = pl_arch_from_name(machine ? machine : "");
        return NULL;
    case FEATURE_CPU_COUNT:
        recording->cpu_count = pl_cursor_u32(&body);
        return NULL;
    case FEATURE_CPU_ID:
        machine = take_string(&body, &recording->arena);
        header->midr = machine && pl_starts_with(machine, "0x") ? strtoull(machine, NULL, 16) : 0;
        return NULL;
    case FEATURE_COMMAND_LINE:
        return read_command_line(recording, &body);
    case FEATURE_EVENT_NAMES:
        read_event_names(header, &body);
        return NULL;
    case FEATURE_CLOCK:
        pl_cursor_skip(&body, 2 * sizeof(uint32_t)); /* version and clock */
        recording->started_wall_ns = pl_cursor_u64(&body);
        return NULL;
    default:
        return pl_simpleperf_add_feature(header, feature, body);
    }
}
