/* Takes annotations one by one, and pairs the beginnings and ends of spans. */
#include <inttypes.h>

#include "analysis/annotations/parts.h"

enum {
    DEEPEST_NESTING = 64,
    MOST_OPEN_BYTES = 64 << 20,
};

/* How long before the start a program may have spoken, and how long after all else it may speak in
 * a recording that states no end. */
static const uint64_t EARLY_NS = PL_NS_PER_SECOND;
static const uint64_t SILENCE_NS = 60 * PL_NS_PER_SECOND;

void pl_open_entry_deinit(struct pl_annotations *annotations, struct pl_open_entry *open)
{
    annotations->open_bytes -= open->bytes;
    free((char *)open->entry.text);
    *open = (struct pl_open_entry){0};
}

void pl_annotations_deinit(struct pl_annotations *annotations)
{
    for (size_t i = 0; i < annotations->tracks.count; i++) {
        struct pl_track_state *track = &annotations->tracks.items[i];
        for (size_t depth = 0; depth < track->open.count; depth++)
            pl_open_entry_deinit(annotations, &track->open.items[depth]);
        pl_vector_deinit(&track->open);
    }
    for (size_t i = 0; i < annotations->jobs.count; i++)
        pl_open_entry_deinit(annotations, &annotations->jobs.items[i].open);
    pl_page_writer_deinit(&annotations->pages);
    pl_vector_deinit(&annotations->tracks);
    pl_map_deinit(&annotations->tracks_by_key);
    pl_map_deinit(&annotations->last_tracks_by_tid);
    pl_vector_deinit(&annotations->thread_ends_ns);
    pl_map_deinit(&annotations->thread_ends_by_tid);
    pl_vector_deinit(&annotations->names);
    pl_map_deinit(&annotations->names_by_key);
    pl_vector_deinit(&annotations->counters);
    pl_map_deinit(&annotations->counters_by_key);
    pl_vector_deinit(&annotations->jobs);
    pl_map_deinit(&annotations->jobs_by_key);
}

struct pl_error *pl_open_entry_set(struct pl_annotations *annotations, struct pl_open_entry *open,
                                   const struct pl_entry *entry)
{
    size_t text_size = strlen(entry->text) + 1;
    struct pl_open_entry made = {*entry, sizeof made + text_size + entry->after.size};
    if (annotations->open_bytes + made.bytes > MOST_OPEN_BYTES) {
        annotations->left_out++;
        pl_open_entry_deinit(annotations, open);
        return NULL;
    }
    char *copy = malloc(text_size + entry->after.size);
    PL_TRY_ALLOC(copy);
    made.entry.text = memcpy(copy, entry->text, text_size);
    if (entry->after.size)
        made.entry.after.data = memcpy(copy + text_size, entry->after.data, entry->after.size);
    pl_open_entry_deinit(annotations, open);
    annotations->open_bytes += made.bytes;
    *open = made;
    return NULL;
}

struct pl_error *pl_open_entry_end(struct pl_annotations *annotations, struct pl_open_entry *open,
                                   uint64_t time_ns)
{
    open->entry.end_ns = PL_MAX(time_ns, open->entry.start_ns);
    struct pl_error *error =
        open->bytes ? pl_page_writer_add(&annotations->pages, &open->entry) : NULL;
    pl_open_entry_deinit(annotations, open);
    return error;
}

struct pl_error *pl_annotations_entry(struct pl_annotations *annotations,
                                      const struct pl_event *event, struct pl_entry *entry)
{
    struct pl_thread *thread;
    PL_TRY(pl_tracker_thread(annotations->tracker, event, &thread));
    uint64_t time_ns = PL_MAX(event->time_ns, annotations->analysis->model.info.start_ns);
    *entry = (struct pl_entry){time_ns,
                               time_ns,
                               PL_NONE,
                               thread->id,
                               .color = event->annotation.color,
                               .text = event->annotation.text};
    return NULL;
}

static struct pl_error *begin_span(struct pl_annotations *annotations, const struct pl_entry *entry)
{
    struct pl_track_state *track = &annotations->tracks.items[entry->track];
    if (track->open.count == DEEPEST_NESTING) {
        track->excess_depth++;
        annotations->left_out++;
        return NULL;
    }
    PL_TRY_ALLOC(pl_vector_resize(&track->open, track->open.count + 1));
    struct pl_open_entry *open = pl_vector_last(&track->open);
    PL_TRY(pl_open_entry_set(annotations, open, entry));
    open->entry.depth = (uint32_t)track->open.count - 1;
    return NULL;
}

/* An end without a beginning is that of a span from before the capture. */
static struct pl_error *end_span(struct pl_annotations *annotations, struct pl_track_state *track,
                                 uint64_t time_ns)
{
    if (track->excess_depth)
        track->excess_depth--;
    else if (track->open.count)
        return pl_open_entry_end(annotations, &track->open.items[--track->open.count], time_ns);
    return NULL;
}

static struct pl_error *cut_track(struct pl_annotations *annotations, struct pl_track_state *track,
                                  uint64_t time_ns)
{
    track->excess_depth = 0;
    while (track->open.count) {
        pl_vector_last(&track->open)->entry.is_unfinished = true;
        PL_TRY(end_span(annotations, track, time_ns));
    }
    pl_vector_deinit(&track->open);
    return NULL;
}

/* Cuts the track's spans at the end of their thread, if that came before `now_ns`. */
static struct pl_error *cut_if_orphaned(struct pl_annotations *annotations,
                                        struct pl_track_state *track, uint64_t now_ns)
{
    uint32_t index = pl_map_get(&annotations->thread_ends_by_tid, track->owner);
    if (!track->owner || !track->open.count || index == PL_NONE)
        return NULL;
    uint64_t end_ns = annotations->thread_ends_ns.items[index];
    bool is_orphaned = track->open.items[0].entry.start_ns <= end_ns && end_ns < now_ns;
    return is_orphaned ? cut_track(annotations, track, end_ns) : NULL;
}

struct pl_error *pl_annotations_end_thread(struct pl_annotations *annotations, uint32_t tid,
                                           uint64_t time_ns)
{
    for (uint32_t index = pl_map_get(&annotations->last_tracks_by_tid, tid); index != PL_NONE;
         index = annotations->tracks.items[index].previous_of_thread)
        PL_TRY(cut_if_orphaned(annotations, &annotations->tracks.items[index], time_ns));
    const struct pl_map_slot *slot = pl_map_insert(&annotations->thread_ends_by_tid, tid,
                                                   (uint32_t)annotations->thread_ends_ns.count);
    PL_TRY_ALLOC(slot && pl_vector_resize(&annotations->thread_ends_ns,
                                          annotations->thread_ends_by_tid.count));
    annotations->thread_ends_ns.items[slot->value] = time_ns;
    return NULL;
}

/* Their ends may be among the dropped, and a later one would give them a wrong length. */
static void forget_open_spans(struct pl_annotations *annotations, uint32_t tid)
{
    for (uint32_t index = pl_map_get(&annotations->last_tracks_by_tid, tid); index != PL_NONE;) {
        struct pl_track_state *track = &annotations->tracks.items[index];
        while (track->open.count)
            pl_open_entry_deinit(annotations, &track->open.items[--track->open.count]);
        track->excess_depth = 0;
        index = track->previous_of_thread;
    }
}

struct pl_error *pl_annotations_replace(struct pl_annotations *annotations,
                                        const struct pl_entry *entry)
{
    struct pl_track_state *track = &annotations->tracks.items[entry->track];
    PL_TRY(cut_if_orphaned(annotations, track, entry->start_ns));
    PL_TRY(end_span(annotations, track, entry->start_ns));
    return *entry->text ? begin_span(annotations, entry) : NULL;
}

static struct pl_error *take_span(struct pl_annotations *annotations, const struct pl_event *event)
{
    const struct pl_annotation_event *given = &event->annotation;
    struct pl_subject channel = {PL_TRACK_CHANNEL, event->pid, event->tid, .id = given->id};
    struct pl_entry entry;
    PL_TRY(pl_annotations_entry(annotations, event, &entry));
    PL_TRY(pl_annotations_track(annotations, channel, given->name, entry.thread, &entry.track));
    if (entry.track == PL_NONE)
        return NULL;
    if (given->kind == PL_ANNOTATION_TEXT)
        return pl_annotations_replace(annotations, &entry);
    struct pl_track_state *track = &annotations->tracks.items[entry.track];
    PL_TRY(cut_if_orphaned(annotations, track, entry.start_ns));
    if (given->kind == PL_ANNOTATION_BEGIN)
        return begin_span(annotations, &entry);
    return end_span(annotations, track, entry.start_ns);
}

static struct pl_error *take_instant(struct pl_annotations *annotations,
                                     const struct pl_event *event)
{
    bool is_image = event->annotation.kind == PL_ANNOTATION_IMAGE;
    struct pl_subject subject = {is_image ? PL_TRACK_IMAGES : PL_TRACK_MARKERS, .pid = event->pid};
    struct pl_entry entry;
    PL_TRY(pl_annotations_entry(annotations, event, &entry));
    PL_TRY(pl_annotations_track(annotations, subject, "", entry.thread, &entry.track));
    if (entry.track == PL_NONE)
        return NULL;
    if (is_image) {
        entry.number = ++annotations->image_count;
        PL_TRY(pl_writer_attach(annotations->analysis->writer, PL_ATTACHMENT_PICTURE, entry.number,
                                event->annotation.data));
    }
    return pl_page_writer_add(&annotations->pages, &entry);
}

static struct pl_error *take_name(struct pl_annotations *annotations, const struct pl_event *event)
{
    const struct pl_annotation_event *given = &event->annotation;
    struct pl_given_name name = {given->text, given->parent};
    struct pl_subject subject = {given->kind == PL_ANNOTATION_GROUP_NAME ? PL_SUBJECT_GROUP
                                                                         : PL_TRACK_CHANNEL,
                                 event->pid, event->tid, .id = given->id};
    PL_TRY(pl_annotations_name(annotations, subject, name));
    subject.tid = 0;
    return pl_annotations_name(annotations, subject, name);
}

enum pl_annotation_timing pl_annotations_judge(struct pl_annotations *annotations,
                                               const struct pl_event *event, uint64_t now_ns)
{
    const struct pl_annotation_event *given = &event->annotation;
    if (given->kind == PL_ANNOTATION_CHANNEL_NAME || given->kind == PL_ANNOTATION_GROUP_NAME ||
        given->kind == PL_ANNOTATION_COUNTER || given->kind == PL_ANNOTATION_MAP_NAME ||
        given->kind == PL_ANNOTATION_MAP_TRACK || given->kind == PL_ANNOTATION_JOB_DEPENDENCIES)
        return PL_TIMING_NONE;
    const struct pl_recording *recording = &annotations->analysis->source->recording;
    uint64_t start_ns = now_ns ? annotations->analysis->model.info.start_ns : recording->start_ns;
    uint64_t last_ns = PL_MAX(now_ns, recording->end_ns);
    if (!recording->end_ns)
        last_ns = PL_MAX(last_ns, start_ns) ? PL_MAX(last_ns, start_ns) + SILENCE_NS : UINT64_MAX;
    uint64_t end_ns = event->time_ns;
    if (given->kind == PL_ANNOTATION_JOB && given->value > 0)
        end_ns += (uint64_t)given->value;
    bool is_early = given->kind != PL_ANNOTATION_JOB_START && end_ns + EARLY_NS < start_ns;
    if (!is_early && event->time_ns <= last_ns)
        return PL_TIMING_INSIDE;
    /* A program goes on for a moment while the capture stops. */
    annotations->outside += is_early || event->time_ns - last_ns > SILENCE_NS;
    return PL_TIMING_OUTSIDE;
}

struct pl_error *pl_annotations_take(struct pl_annotations *annotations,
                                     const struct pl_event *event)
{
    annotations->pages.writer = annotations->analysis->writer;
    annotations->pages.model = &annotations->analysis->model;
    if (event->annotation.follows_loss)
        forget_open_spans(annotations, event->tid);
    switch (event->annotation.kind) {
    case PL_ANNOTATION_TEXT:
    case PL_ANNOTATION_BEGIN:
    case PL_ANNOTATION_END:
        return take_span(annotations, event);
    case PL_ANNOTATION_CHANNEL_NAME:
    case PL_ANNOTATION_GROUP_NAME:
        return take_name(annotations, event);
    case PL_ANNOTATION_MARKER:
    case PL_ANNOTATION_IMAGE:
        return take_instant(annotations, event);
    case PL_ANNOTATION_COUNTER:
    case PL_ANNOTATION_VALUE:
    case PL_ANNOTATION_NAMED_VALUE:
    case PL_ANNOTATION_ACTIVITY:
        return pl_annotations_take_counter(annotations, event);
    default:
        return pl_annotations_take_job(annotations, event);
    }
}

struct pl_error *pl_annotations_flush(struct pl_annotations *annotations)
{
    pl_annotations_name_tracks(annotations);
    return pl_page_writer_flush(&annotations->pages);
}

struct pl_error *pl_annotations_finish(struct pl_annotations *annotations)
{
    struct pl_analysis *analysis = annotations->analysis;
    uint64_t end_ns = analysis->model.info.end_ns;
    for (size_t i = 0; i < annotations->tracks.count; i++) {
        PL_TRY(cut_if_orphaned(annotations, &annotations->tracks.items[i], end_ns));
        PL_TRY(cut_track(annotations, &annotations->tracks.items[i], end_ns));
    }
    for (size_t i = 0; i < annotations->jobs.count; i++) {
        struct pl_open_job *job = &annotations->jobs.items[i];
        job->open.entry.is_unfinished = true;
        if (job->has_started)
            PL_TRY(pl_open_entry_end(annotations, &job->open, end_ns));
    }
    if (annotations->outside)
        PL_TRY(pl_analysis_warn(
            analysis, "annotations", "take the times of jobs and values from gator_get_time",
            "%" PRIu64 " annotations have times outside the capture, and were left out",
            annotations->outside));
    if (annotations->left_out)
        PL_TRY(pl_analysis_warn(analysis, "annotations",
                                "end every span and job, and reuse channels and counters",
                                "%" PRIu64 " annotations were left out, because too many spans "
                                "were open or too many things had names",
                                annotations->left_out));
    return pl_annotations_flush(annotations);
}
