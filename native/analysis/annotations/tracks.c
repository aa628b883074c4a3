/* Tracks and their names, which a program may give before or after it uses them. */
#include "analysis/annotations/parts.h"
#include "base/text.h"

enum {
    MOST_TRACKS = 1 << 18,
    MOST_NAMES = 1 << 19,
    MOST_NAME_BYTES = 32 << 20,
    LONGEST_NAME = 256,
    CONTINUATION_MASK = 0xc0,
    CONTINUATION_BYTE = 0x80,
};

struct pl_error *pl_annotations_keep(struct pl_annotations *annotations, const void *data,
                                     size_t size, const char **copy)
{
    *copy = NULL;
    if (annotations->name_bytes + size >= MOST_NAME_BYTES) {
        annotations->left_out++;
        return NULL;
    }
    annotations->name_bytes += size + sizeof(uint64_t);
    PL_TRY_ALLOC(*copy = pl_arena_copy(&annotations->analysis->model.arena, data, size));
    return NULL;
}

struct pl_error *pl_annotations_keep_name(struct pl_annotations *annotations, const char *name,
                                          const char **copy)
{
    size_t length = strnlen(name, LONGEST_NAME);
    while (length && (name[length] & CONTINUATION_MASK) == CONTINUATION_BYTE)
        length--;
    return pl_annotations_keep(annotations, name, length, copy);
}

static const struct pl_given_name *find_name(const struct pl_annotations *annotations,
                                             struct pl_subject subject)
{
    uint32_t index = pl_map_get(&annotations->names_by_key, pl_subject_key(subject, ""));
    return index < annotations->names.count ? &annotations->names.items[index] : NULL;
}

struct pl_error *pl_annotations_name(struct pl_annotations *annotations, struct pl_subject subject,
                                     struct pl_given_name name)
{
    uint64_t key = pl_subject_key(subject, "");
    uint32_t index = pl_map_get(&annotations->names_by_key, key);
    if (index == PL_NONE && annotations->names.count >= MOST_NAMES) {
        annotations->left_out++;
        return NULL;
    }
    if (index != PL_NONE && pl_equals(annotations->names.items[index].text, name.text))
        name.text = annotations->names.items[index].text;
    else
        PL_TRY(pl_annotations_keep_name(annotations, name.text, &name.text));
    if (name.text && index != PL_NONE)
        annotations->names.items[index] = name;
    else if (name.text)
        PL_TRY_ALLOC(
            pl_vector_push(&annotations->names, name) &&
            pl_map_put(&annotations->names_by_key, key, (uint32_t)annotations->names.count - 1));
    return NULL;
}

static bool name_by_numbers(struct pl_arena *arena, struct pl_subject subject,
                            struct pl_report_track *track)
{
    if (subject.kind == PL_TRACK_CHANNEL)
        track->name = pl_arena_format(arena, "Channel %u", subject.id);
    if (subject.kind == PL_TRACK_ACTIVITIES)
        track->name = pl_arena_format(arena, "Core %u", subject.within);
    if (subject.kind == PL_TRACK_JOBS) {
        track->name = pl_arena_format(arena, "Track %u", subject.id);
        track->group = pl_arena_format(arena, "Map %u", subject.within);
    }
    return track->name && track->group;
}

struct pl_error *pl_annotations_track(struct pl_annotations *annotations, struct pl_subject subject,
                                      const char *name, uint32_t thread, uint32_t *track)
{
    struct pl_model *model = &annotations->analysis->model;
    /* The system reuses threads' numbers, but the report does not. */
    uint64_t key = pl_subject_key(subject, name) + (subject.tid ? thread : 0);
    if ((*track = pl_map_get(&annotations->tracks_by_key, key)) != PL_NONE)
        return NULL;
    if (model->tracks.count >= MOST_TRACKS) {
        annotations->left_out++;
        return NULL;
    }
    struct pl_report_track added = {
        .name = "",
        .group = "",
        .kind = subject.kind,
        .process = model->threads.items[thread].process,
        .thread = subject.tid ? thread : PL_NONE,
        .parent = PL_NONE,
    };
    if (*name)
        PL_TRY(pl_annotations_keep_name(annotations, name, &added.name));
    else
        PL_TRY_ALLOC(name_by_numbers(&model->arena, subject, &added));
    if (!added.name)
        return NULL;
    /* Activities end with the process's first thread. */
    uint32_t owner = subject.kind == PL_TRACK_ACTIVITIES ? subject.pid : subject.tid;
    struct pl_track_state state = {subject, *name, owner,
                                   .previous_of_thread =
                                       pl_map_get(&annotations->last_tracks_by_tid, owner)};
    uint32_t index = (uint32_t)model->tracks.count;
    PL_TRY_ALLOC(pl_vector_push(&annotations->tracks, state) &&
                 pl_vector_push(&model->tracks, added) &&
                 pl_map_put(&annotations->tracks_by_key, key, index) &&
                 (!owner || pl_map_put(&annotations->last_tracks_by_tid, owner, index)));
    *track = index;
    return NULL;
}

struct pl_error *pl_annotations_job_track(struct pl_annotations *annotations,
                                          struct pl_subject subject, struct pl_entry *entry)
{
    size_t known = annotations->tracks.count;
    PL_TRY(pl_annotations_track(annotations, subject, "", entry->thread, &entry->track));
    for (const struct pl_given_name *name; annotations->tracks.count > known &&
                                           (name = find_name(annotations, subject)) &&
                                           name->parent != PL_NONE;) {
        uint32_t parent;
        known = annotations->tracks.count;
        subject.id = name->parent;
        PL_TRY(pl_annotations_track(annotations, subject, "", entry->thread, &parent));
    }
    return NULL;
}

/* A thread's own name for it, or else the last that any thread of its process gave. */
static const struct pl_given_name *find_shared_name(const struct pl_annotations *annotations,
                                                    struct pl_subject subject)
{
    const struct pl_given_name *name = find_name(annotations, subject);
    subject.tid = 0;
    return name ? name : find_name(annotations, subject);
}

static void name_track(const struct pl_annotations *annotations, struct pl_subject subject,
                       struct pl_report_track *track)
{
    const struct pl_given_name *name = find_shared_name(annotations, subject);
    struct pl_subject group = {PL_SUBJECT_COUNTER, subject.pid, .id = subject.id};
    if (name && *name->text)
        track->name = name->text;
    if (subject.kind == PL_TRACK_CHANNEL) {
        group = (struct pl_subject){PL_SUBJECT_GROUP, subject.pid, subject.tid,
                                    .id = name ? name->parent : PL_NONE};
    } else if (subject.kind == PL_TRACK_JOBS) {
        group = (struct pl_subject){PL_SUBJECT_MAP, subject.pid, .id = subject.within};
        subject.id = name ? name->parent : PL_NONE;
        track->parent = pl_map_get(&annotations->tracks_by_key, pl_subject_key(subject, ""));
    } else if (subject.kind != PL_TRACK_ACTIVITIES) {
        return;
    }
    if ((name = find_shared_name(annotations, group)) && *name->text)
        track->group = name->text;
}

void pl_annotations_name_tracks(struct pl_annotations *annotations)
{
    struct pl_model *model = &annotations->analysis->model;
    for (size_t i = 0; i < model->tracks.count; i++) {
        const struct pl_track_state *state = &annotations->tracks.items[i];
        if (!state->has_own_name)
            name_track(annotations, state->subject, &model->tracks.items[i]);
    }
}
