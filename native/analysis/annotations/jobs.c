/* Custom activity maps: their tracks, and jobs that any thread of the process may start or stop. */
#include "analysis/annotations/parts.h"

enum {
    MOST_OPEN_JOBS = 1 << 17
};

/* A map cannot forget, so its entries are checked against the jobs. */
static struct pl_open_job *find_job(const struct pl_annotations *annotations, uint64_t key)
{
    uint32_t index = pl_map_get(&annotations->jobs_by_key, key);
    return index < annotations->jobs.count && annotations->jobs.items[index].key == key
               ? &annotations->jobs.items[index]
               : NULL;
}

static struct pl_error *add_job(struct pl_annotations *annotations, uint64_t key)
{
    PL_TRY_ALLOC(pl_vector_push(&annotations->jobs, (struct pl_open_job){.key = key}));
    size_t first = annotations->jobs.count - 1;
    if (annotations->jobs_by_key.count >= 2 * (size_t)MOST_OPEN_JOBS) {
        pl_map_clear(&annotations->jobs_by_key);
        first = 0;
    }
    for (size_t i = first; i < annotations->jobs.count; i++)
        PL_TRY_ALLOC(
            pl_map_put(&annotations->jobs_by_key, annotations->jobs.items[i].key, (uint32_t)i));
    return NULL;
}

static struct pl_error *stop_job(struct pl_annotations *annotations, struct pl_open_job *job,
                                 uint64_t time_ns)
{
    if (job->has_started)
        PL_TRY(pl_open_entry_end(annotations, &job->open, time_ns));
    pl_open_entry_deinit(annotations, &job->open);
    *job = annotations->jobs.items[--annotations->jobs.count];
    pl_map_probe(&annotations->jobs_by_key, job->key)->value =
        (uint32_t)(job - annotations->jobs.items);
    return NULL;
}

static struct pl_error *make_entry(struct pl_annotations *annotations, const struct pl_event *event,
                                   struct pl_entry *entry)
{
    const struct pl_annotation_event *given = &event->annotation;
    struct pl_subject track = {PL_TRACK_JOBS, event->pid, 0, given->parent, given->map};
    PL_TRY(pl_annotations_entry(annotations, event, entry));
    entry->number = given->id;
    entry->after = given->data;
    return pl_annotations_job_track(annotations, track, entry);
}

static struct pl_error *take_whole_job(struct pl_annotations *annotations,
                                       const struct pl_event *event)
{
    struct pl_entry entry;
    PL_TRY(make_entry(annotations, event, &entry));
    uint64_t end_ns = event->time_ns + (uint64_t)PL_MAX(event->annotation.value, 0);
    entry.end_ns = PL_MAX(entry.start_ns, end_ns);
    return entry.track == PL_NONE ? NULL : pl_page_writer_add(&annotations->pages, &entry);
}

/* Dependencies may come before the start. */
static struct pl_error *take_part(struct pl_annotations *annotations, const struct pl_event *event,
                                  struct pl_open_job *job)
{
    struct pl_entry entry = job->open.entry;
    if (event->annotation.kind == PL_ANNOTATION_JOB_DEPENDENCIES) {
        entry.text = entry.text ? entry.text : "";
        entry.after = event->annotation.data;
        return pl_open_entry_set(annotations, &job->open, &entry);
    }
    if (job->has_started) {
        job->open.entry.is_unfinished = true;
        PL_TRY(pl_open_entry_end(annotations, &job->open, event->time_ns));
    }
    PL_TRY(make_entry(annotations, event, &entry));
    entry.after = job->open.entry.after;
    PL_TRY(pl_open_entry_set(annotations, &job->open, &entry));
    job->has_started = entry.track != PL_NONE && job->open.bytes;
    return NULL;
}

struct pl_error *pl_annotations_take_job(struct pl_annotations *annotations,
                                         const struct pl_event *event)
{
    const struct pl_annotation_event *given = &event->annotation;
    struct pl_subject subject = {PL_SUBJECT_JOB, event->pid, 0, given->id, given->map};
    struct pl_given_name name = {given->text, given->parent};
    if (given->kind == PL_ANNOTATION_MAP_NAME)
        return pl_annotations_name(
            annotations, (struct pl_subject){PL_SUBJECT_MAP, event->pid, .id = given->map}, name);
    if (given->kind == PL_ANNOTATION_MAP_TRACK) {
        subject.kind = PL_TRACK_JOBS;
        return pl_annotations_name(annotations, subject, name);
    }
    if (given->kind == PL_ANNOTATION_JOB)
        return take_whole_job(annotations, event);
    uint64_t key = pl_subject_key(subject, "");
    struct pl_open_job *job = find_job(annotations, key);
    if (given->kind == PL_ANNOTATION_JOB_STOP)
        return job ? stop_job(annotations, job, event->time_ns) : NULL;
    if (!job && annotations->jobs.count >= MOST_OPEN_JOBS) {
        annotations->left_out++;
        return NULL;
    }
    if (!job)
        PL_TRY(add_job(annotations, key));
    return take_part(annotations, event, job ? job : pl_vector_last(&annotations->jobs));
}
