/* Reads what a .plc says besides its records. */
#include "source/capture_metadata.h"

#include <libdeflate.h>
#include <stdio.h>

#include "base/file.h"
#include "base/text.h"
#include "wire/store.h"

enum {
    LONGEST_KALLSYMS = 256 << 20,
    MOST_KALLSYMS_EXPANSION = 100, /* a real one shrinks to a sixth */
    MOST_CPUS = 1 << 16,
    LONGEST_ANCHOR = 32,
};

static const char KERNEL_NAME[] = "[kernel.kallsyms]";

union message {
    struct pl_settings settings;
    struct pl_target_description target;
    struct pl_event_description event;
    struct pl_counter_entry counter;
    struct pl_started started;
    struct pl_file_note file;
    struct pl_module_note module;
    struct pl_notice notice;
    struct pl_status status;
};

void pl_capture_metadata_deinit(struct pl_capture_metadata *metadata)
{
    pl_perf_decoder_deinit(&metadata->decoder);
    pl_vector_deinit(&metadata->kernel_mappings);
    pl_buffer_deinit(&metadata->kallsyms);
}

static struct pl_error *take_settings(struct pl_recording *recording,
                                      const struct pl_settings *settings)
{
    PL_AUTO_BUFFER struct pl_buffer text = {0};
    struct pl_bytes words = settings->command;
    for (const char *word; (word = pl_list_next(&words));)
        pl_buffer_print(&text, "%s%s", text.size ? " " : "", word);
    PL_TRY_ALLOC(!text.failed);
    if (text.size)
        PL_TRY_ALLOC(recording->command = pl_arena_copy(&recording->arena, text.data, text.size));
    return NULL;
}

static struct pl_error *take_target(struct pl_capture_metadata *metadata,
                                    const struct pl_target_description *target)
{
    struct pl_recording *recording = metadata->recording;
    recording->arch = pl_arch_from_name(target->machine);
    recording->host_name = target->host_name;
    recording->kernel_release = target->kernel_release;
    recording->cpu_count = (uint32_t)PL_MIN(target->cpu_count, (uint64_t)MOST_CPUS);
    metadata->kernel_build_id = pl_build_id_from_bytes(target->kernel_build_id);
    struct pl_bytes cpus = target->cpus;
    for (const char *entry; (entry = pl_list_next(&cpus));) {
        uint32_t numbers[5]; /* in the order of the list's description */
        for (size_t i = 0; i < PL_COUNT_OF(numbers); i++) {
            char *end;
            numbers[i] = (uint32_t)strtoull(entry, &end, 0);
            entry = end;
        }
        struct pl_recorded_core core = {numbers[0], numbers[1], numbers[2], numbers[4]};
        PL_TRY_ALLOC(pl_vector_push(&recording->cores, core));
    }
    return NULL;
}

static struct pl_error *take_event(struct pl_capture_metadata *metadata,
                                   const struct pl_event_description *event)
{
    struct pl_recording *recording = metadata->recording;
    struct pl_perf_attr attr = pl_perf_attr_parse(event->attribute);
    if (*event->source) {
        struct pl_data_source source = {event->source, PL_DATA_SOURCE_EVENT, event->precision};
        if (event->source_kind == PL_SAMPLED_ON_TIMER)
            source.kind = PL_DATA_SOURCE_TIMER;
        else if (event->source_kind == PL_SAMPLED_ON_LEAVING_CORE)
            source.kind = PL_DATA_SOURCE_OFF_CPU;
        else if (event->source_kind == PL_SAMPLED_ON_OPERATIONS)
            source = (struct pl_data_source){event->source, PL_DATA_SOURCE_OPERATIONS, true};
        attr.source = (uint32_t)recording->data_sources.count;
        if (event->woken_tid_offset) {
            recording->wakeup_source = attr.source;
            recording->woken_tid_offset = (uint32_t)event->woken_tid_offset;
        }
        PL_TRY_ALLOC(pl_vector_push(&recording->data_sources, source));
    }
    uint32_t index = (uint32_t)metadata->decoder.attrs.count;
    PL_TRY(pl_perf_decoder_add_attr(&metadata->decoder, &attr));
    return pl_perf_decoder_add_id(&metadata->decoder, (uint64_t)index + 1, index);
}

static struct pl_error *take_counter(struct pl_recording *recording,
                                     const struct pl_counter_entry *entry)
{
    struct pl_counter_description counter = {
        entry->name, entry->title, entry->unit,
        entry->counter_class == PL_READING_DELTA ? PL_COUNTER_DELTA : PL_COUNTER_ABSOLUTE,
        entry->scale};
    PL_TRY_ALLOC(pl_vector_push(&recording->counters, counter));
    return NULL;
}

static struct pl_error *take_kallsyms(struct pl_capture_metadata *metadata, const char *copy)
{
    PL_AUTO_BUFFER struct pl_buffer frames = {0};
    size_t before = metadata->kallsyms.size;
    if (pl_succeeded(pl_file_load(copy, LONGEST_KALLSYMS, &frames)) &&
        pl_unpack_frames(pl_buffer_bytes(&frames),
                         PL_MIN(LONGEST_KALLSYMS - before, frames.size * MOST_KALLSYMS_EXPANSION),
                         &metadata->kallsyms))
        return NULL;
    PL_TRY_ALLOC(!frames.failed && !metadata->kallsyms.failed);
    metadata->kallsyms.size = before;
    return pl_recording_warn(metadata->recording, "give the target's with --kallsyms",
                             "the capture's copy of the kernel's symbols is missing or damaged");
}

/* Sets `*copy` to null unless the file is as it was stored. A wrong byte would give wrong names. */
static struct pl_error *check_copy(struct pl_capture_metadata *metadata,
                                   const struct pl_file_note *note, const char **copy)
{
    uint64_t checksum = 0;
    struct pl_error *error = pl_copy_checksum(*copy, libdeflate_crc32, &checksum);
    if (error && pl_error_code(error) == PL_ERROR_NO_MEMORY)
        return error;
    const char *state = "is damaged";
    if (error)
        state = pl_error_code(error) == PL_ERROR_NOT_FOUND ? "is missing" : "cannot be read";
    if (pl_succeeded(error) && checksum == note->checksum)
        return NULL;
    *copy = NULL;
    metadata->has_bad_copy = true;
    metadata->recording->image_store = NULL;
    return pl_recording_warn(
        metadata->recording, "copy the capture again, or give the file with --image or --kallsyms",
        "the capture's copy of %s, " PL_FILES_NAME "/%s, %s", note->path, note->copy, state);
}

static struct pl_error *take_file(struct pl_capture_metadata *metadata,
                                  const struct pl_file_note *note)
{
    struct pl_recording *recording = metadata->recording;
    PL_AUTO_FREE char *path = pl_capture_file_path(metadata->path, note->copy);
    const char *copy = path ? pl_arena_string(&recording->arena, path) : NULL;
    PL_TRY_ALLOC(copy || !path);
    if (copy && note->checksum)
        PL_TRY(check_copy(metadata, note, &copy));
    if (note->role == PL_ROLE_IMAGE) {
        struct pl_recorded_file file = {note->path, pl_build_id_from_bytes(note->build_id),
                                        note->inode, .copy = copy};
        PL_TRY_ALLOC(pl_vector_push(&recording->files, file));
    } else if (metadata->is_settled) {
        recording->is_outdated = true;
    } else if (note->role == PL_ROLE_JIT && copy) {
        PL_TRY_ALLOC(
            pl_vector_push(&recording->jit_files, (struct pl_jit_file){(uint32_t)note->pid, copy}));
    } else if (note->role == PL_ROLE_KALLSYMS && copy) {
        return take_kallsyms(metadata, copy);
    }
    return NULL;
}

static struct pl_error *add_kernel_mapping(struct pl_capture_metadata *metadata, const char *name,
                                           struct pl_mapping_event mapping, uint64_t time_ns)
{
    mapping.is_kernel = mapping.is_executable = true;
    struct pl_event event = {PL_EVENT_MAPPING, PL_NONE, time_ns,           PL_NONE,
                             PL_NONE,          PL_NONE, .mapping = mapping};
    struct pl_recorded_file file = {.path = name, .build_id = mapping.build_id};
    PL_TRY_ALLOC(name && mapping.path && pl_vector_push(&metadata->kernel_mappings, event) &&
                 pl_vector_push(&metadata->recording->files, file));
    return NULL;
}

static struct pl_error *take_module(struct pl_capture_metadata *metadata,
                                    const struct pl_module_note *module)
{
    struct pl_recording *recording = metadata->recording;
    recording->is_outdated |= metadata->is_settled;
    if (metadata->is_settled)
        return NULL;
    struct pl_bytes sections = module->sections;
    for (const char *entry; (entry = pl_list_next(&sections));) {
        char *name;
        uint64_t address = strtoull(entry, &name, 16);
        struct pl_module_section section = {module->name, name + (*name == ' '), address};
        PL_TRY_ALLOC(pl_vector_push(&recording->module_sections, section));
    }
    const char *name = pl_arena_format(&recording->arena, "[%s]", module->name);
    struct pl_mapping_event mapping = {.runtime_addr = module->runtime_addr,
                                       .size = module->size,
                                       .path = name,
                                       .build_id = pl_build_id_from_bytes(module->build_id)};
    return add_kernel_mapping(metadata, name, mapping, module->since_ns);
}

static struct pl_error *take_message(struct pl_capture_metadata *metadata, enum pl_chunk_kind kind,
                                     const union message *message)
{
    struct pl_recording *recording = metadata->recording;
    switch (kind) {
    case PL_CHUNK_SETTINGS:
        return take_settings(recording, &message->settings);
    case PL_CHUNK_TARGET:
        return take_target(metadata, &message->target);
    case PL_CHUNK_EVENT:
        return take_event(metadata, &message->event);
    case PL_CHUNK_COUNTER:
        return take_counter(recording, &message->counter);
    case PL_CHUNK_STARTED:
        recording->start_ns = message->started.time_ns;
        recording->started_wall_ns = message->started.wall_ns;
        return NULL;
    case PL_CHUNK_FILE:
        return take_file(metadata, &message->file);
    case PL_CHUNK_MODULE:
        return take_module(metadata, &message->module);
    case PL_CHUNK_WARNING:
        return pl_recording_warn(recording, message->notice.remedy, "%s", message->notice.text);
    case PL_CHUNK_END:
        recording->end_ns = recording->start_ns + message->status.elapsed_ns;
        metadata->has_end = true;
        return NULL;
    default:
        return NULL;
    }
}

struct pl_error *pl_capture_metadata_take(struct pl_capture_metadata *metadata,
                                          const struct pl_chunk *chunk)
{
    if (chunk->kind <= PL_CHUNK_HELLO || chunk->kind > PL_CHUNK_END)
        return NULL;
    /* The recording's texts point into this copy. */
    const char *copy =
        pl_arena_copy(&metadata->recording->arena, chunk->payload.data, chunk->payload.size);
    PL_TRY_ALLOC(copy);
    union message message;
    struct pl_bytes payload = {(const uint8_t *)copy, chunk->payload.size};
    if (chunk->packing != PL_PACKING_NONE || !pl_payload_decode(chunk->kind, payload, &message))
        return pl_error_create(PL_ERROR_FORMAT, "a chunk is damaged");
    return take_message(metadata, chunk->kind, &message);
}

/* 0 when the symbol is absent. */
static uint64_t address_of(const char *kallsyms, const char *symbol)
{
    char ending[LONGEST_ANCHOR];
    snprintf(ending, sizeof ending, " %s\n", symbol);
    const char *line = strstr(kallsyms, ending);
    if (!line)
        return 0;
    while (line > kallsyms && line[-1] != '\n')
        line--;
    return strtoull(line, NULL, 16);
}

struct pl_error *pl_capture_metadata_settle(struct pl_capture_metadata *metadata)
{
    struct pl_recording *recording = metadata->recording;
    recording->has_monotonic_clock = true;
    metadata->is_settled = true;
    recording->image_store =
        pl_arena_format(&recording->arena, "%s/" PL_FILES_NAME, metadata->path);
    const char *kallsyms = pl_buffer_text(&metadata->kallsyms);
    PL_TRY_ALLOC(recording->image_store && !metadata->kallsyms.failed);
    if (metadata->has_bad_copy)
        recording->image_store = NULL;
    recording->kallsyms = pl_buffer_bytes(&metadata->kallsyms);

    /* Only some kernels list _text. Without symbols, the mapping covers all, as perf's does. */
    const char *anchor = !*kallsyms || address_of(kallsyms, "_text") ? "_text" : "_stext";
    uint64_t start = address_of(kallsyms, anchor);
    uint64_t end = PL_MAX(address_of(kallsyms, "_etext"), address_of(kallsyms, "_einittext"));
    struct pl_mapping_event mapping = {
        .runtime_addr = start,
        .size = (end > start ? end : UINT64_MAX) - start,
        .file_offset = start,
        .path = pl_arena_format(&recording->arena, "%s%s", KERNEL_NAME, anchor),
        .build_id = metadata->kernel_build_id,
    };
    PL_TRY(add_kernel_mapping(metadata, KERNEL_NAME, mapping, 0));
    /* First, so that modules are laid over it. */
    struct pl_event *events = metadata->kernel_mappings.items;
    struct pl_event kernel = *pl_vector_last(&metadata->kernel_mappings);
    memmove(events + 1, events, (metadata->kernel_mappings.count - 1) * sizeof *events);
    events[0] = kernel;
    return NULL;
}
