/* A program's own counters. Those with values join the report's; activities become spans. */
#include <inttypes.h>
#include <stdio.h>

#include "analysis/annotations/parts.h"
#include "base/text.h"

enum {
    MOST_COUNTERS = 4096,
    ANY_PROCESS = 0,
};

static struct pl_error *get_counter(struct pl_annotations *annotations, struct pl_subject subject,
                                    const char *name, struct pl_program_counter **counter)
{
    uint64_t key = pl_subject_key(subject, name);
    uint32_t index = pl_map_get(&annotations->counters_by_key, key);
    if (index == PL_NONE && annotations->counters.count < MOST_COUNTERS) {
        index = (uint32_t)annotations->counters.count;
        struct pl_program_counter added = {subject, .index = PL_NONE};
        /* After a fork, Streamline's library does not repeat the parent's definitions. */
        subject.pid = ANY_PROCESS;
        uint32_t model = pl_map_get(&annotations->counters_by_key, pl_subject_key(subject, name));
        if (model != PL_NONE)
            added.definition = annotations->counters.items[model].definition;
        PL_TRY_ALLOC(pl_vector_push(&annotations->counters, added) &&
                     pl_map_put(&annotations->counters_by_key, key, index));
    }
    annotations->left_out += index == PL_NONE;
    *counter = index == PL_NONE ? NULL : &annotations->counters.items[index];
    return NULL;
}

static bool is_taken(const struct pl_model *model, const char *name, uint32_t own_index)
{
    for (uint32_t i = 0; name && i < model->counters.count; i++) {
        if (i != own_index && pl_equals(model->counters.items[i].name, name))
            return true;
    }
    return false;
}

static struct pl_error *describe(struct pl_annotations *annotations,
                                 const struct pl_program_counter *counter)
{
    static const enum pl_counter_class classes[] = {
        [PL_ANNOTATION_DELTA] = PL_COUNTER_DELTA,
        [PL_ANNOTATION_ABSOLUTE] = PL_COUNTER_ABSOLUTE,
        [PL_ANNOTATION_INCIDENT] = PL_COUNTER_INCIDENT,
        [PL_ANNOTATION_STATE] = PL_COUNTER_ABSOLUTE,
    };
    struct pl_model *model = &annotations->analysis->model;
    const struct pl_annotation_event *definition = &counter->definition;
    const char *name = definition->name;
    if (!name || !*name)
        name = pl_arena_format(&model->arena, "Counter %#x", counter->subject.id);
    if (is_taken(model, name, counter->index))
        name = pl_arena_format(&model->arena, "%s (%u)", name, counter->subject.pid);
    if (is_taken(model, name, counter->index))
        name = pl_arena_format(&model->arena, "%s#%u", name, counter->index + 1);
    PL_TRY_ALLOC(name);
    struct pl_report_counter *described = &model->counters.items[counter->index];
    described->name = described->title = name;
    described->unit = definition->name ? definition->unit : "";
    described->counter_class =
        definition->name ? classes[definition->counter_class] : PL_COUNTER_ABSOLUTE;
    described->scale = definition->value > 0 ? 1 / (double)definition->value : 1;
    described->is_from_program = true;
    return NULL;
}

/* Definitions are repeated, and the first one holds. */
static struct pl_error *define(struct pl_annotations *annotations,
                               struct pl_program_counter *counter,
                               struct pl_annotation_event definition)
{
    if (counter->is_defined)
        return NULL;
    const char *activities = "";
    PL_TRY(pl_annotations_keep_name(annotations, definition.name, &definition.name));
    PL_TRY(pl_annotations_keep_name(annotations, definition.unit, &definition.unit));
    if (definition.data.size)
        PL_TRY(pl_annotations_keep(annotations, definition.data.data, definition.data.size,
                                   &activities));
    if (!definition.name || !definition.unit || !activities)
        return NULL;
    definition.data.data = (const uint8_t *)activities;
    definition.text = "";
    counter->definition = definition;
    counter->is_defined = true;
    return counter->index == PL_NONE ? NULL : describe(annotations, counter);
}

static struct pl_error *take_value(struct pl_annotations *annotations,
                                   struct pl_program_counter *counter, const struct pl_event *event)
{
    struct pl_analysis *analysis = annotations->analysis;
    if (counter->index == PL_NONE) {
        struct pl_recording *recording = &analysis->source->recording;
        PL_TRY_ALLOC(pl_vector_resize(&recording->counters, recording->counters.count + 1));
        counter->index = (uint32_t)recording->counters.count - 1;
        PL_TRY(pl_analysis_describe_streams(analysis));
        PL_TRY(describe(annotations, counter));
    }
    struct pl_entry entry;
    PL_TRY(pl_annotations_entry(annotations, event, &entry));
    /* A level is the process's, whichever thread tells it. */
    bool is_level =
        analysis->model.counters.items[counter->index].counter_class == PL_COUNTER_ABSOLUTE;
    bool has_core =
        counter->definition.is_per_core && event->annotation.core < analysis->model.info.cpu_count;
    uint64_t row[PL_STREAM_COLUMN_COUNT] = {
        [PL_STREAM_TIME] = counter->last_ns = PL_MAX(counter->last_ns, entry.start_ns),
        [PL_STREAM_THREAD] = is_level ? PL_NONE : entry.thread,
        [PL_STREAM_CPU] = has_core ? event->annotation.core : PL_NONE,
        [PL_STREAM_VALUE] = (uint64_t)event->annotation.value,
    };
    return pl_writer_add_row(analysis->writer, PL_STREAM_COUNTER, counter->index, row);
}

static struct pl_error *take_activity(struct pl_annotations *annotations,
                                      const struct pl_program_counter *counter,
                                      const struct pl_event *event)
{
    const struct pl_annotation_event *given = &event->annotation;
    struct pl_subject track = {PL_TRACK_ACTIVITIES, event->pid, 0, given->id, given->core};
    struct pl_entry entry;
    PL_TRY(pl_annotations_entry(annotations, event, &entry));
    PL_TRY(pl_annotations_track(annotations, track, "", entry.thread, &entry.track));
    struct pl_cursor activities = pl_cursor_of(counter->definition.data);
    for (int64_t number = 1; number <= given->value && !activities.failed; number++) {
        entry.color = pl_cursor_u32(&activities);
        entry.text = pl_cursor_string(&activities);
    }
    char nameless[sizeof "Activity -9223372036854775808"];
    if (given->value && !*entry.text) {
        snprintf(nameless, sizeof nameless, "Activity %" PRId64, given->value);
        entry.text = nameless;
    }
    return entry.track == PL_NONE ? NULL : pl_annotations_replace(annotations, &entry);
}

struct pl_error *pl_annotations_take_counter(struct pl_annotations *annotations,
                                             const struct pl_event *event)
{
    struct pl_annotation_event given = event->annotation;
    bool is_named = given.kind == PL_ANNOTATION_NAMED_VALUE;
    struct pl_subject subject = {PL_SUBJECT_COUNTER, event->pid,
                                 .id = is_named ? given.counter_class : given.id};
    struct pl_program_counter *counter;
    PL_TRY(get_counter(annotations, subject, is_named ? given.name : "", &counter));
    if (!counter)
        return NULL;
    if (given.kind == PL_ANNOTATION_ACTIVITY)
        return take_activity(annotations, counter, event);
    if (is_named) {
        given.value = 1;
        PL_TRY(define(annotations, counter, given));
    }
    if (given.kind != PL_ANNOTATION_COUNTER)
        return take_value(annotations, counter, event);
    PL_TRY(define(annotations, counter, given));
    PL_TRY(pl_annotations_name(annotations, subject, (struct pl_given_name){given.name, PL_NONE}));
    subject.pid = ANY_PROCESS;
    PL_TRY_ALLOC(pl_map_put(&annotations->counters_by_key, pl_subject_key(subject, ""),
                            (uint32_t)(counter - annotations->counters.items)));
    return NULL;
}
