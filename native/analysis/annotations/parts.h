/* What the files of this folder share. */
#ifndef PL_ANALYSIS_ANNOTATIONS_PARTS_H
#define PL_ANALYSIS_ANNOTATIONS_PARTS_H

#include "analysis/annotations/annotations.h"

enum pl_subject_kind {
    /* Below these come the values of enum pl_track_kind. */
    PL_SUBJECT_GROUP = PL_TRACK_KIND_COUNT,
    PL_SUBJECT_MAP,
    PL_SUBJECT_COUNTER,
    PL_SUBJECT_JOB,
};

/* Something that a program refers to by numbers. */
struct pl_subject {
    uint32_t kind;
    uint32_t pid;
    uint32_t tid; /* 0 for what belongs to the whole process */
    uint32_t id;
    uint32_t within; /* the map of a job or its track; the core of an activity */
};

static inline uint64_t pl_subject_key(struct pl_subject subject, const char *name)
{
    return pl_hash_u64(pl_hash_bytes(&subject, sizeof subject)) ^ pl_hash_bytes(name, strlen(name));
}

/* An entry whose text and list of jobs are its own. */
struct pl_open_entry {
    struct pl_entry entry;
    size_t bytes;
};

struct pl_track_state {
    struct pl_subject subject;
    bool has_own_name;
    uint32_t owner;              /* the tid with which its spans end, or 0 */
    uint32_t previous_of_thread; /* or PL_NONE */
    uint64_t excess_depth;       /* spans that are open but were left out */
    PL_VECTOR(struct pl_open_entry) open;
};

struct pl_given_name {
    const char *text;
    uint32_t parent;
};

struct pl_program_counter {
    struct pl_subject subject;
    struct pl_annotation_event definition; /* `name` is null until there is one */
    bool is_defined;                       /* by its own process */
    uint32_t index;                        /* among the report's; PL_NONE before its first value */
    uint64_t last_ns;
};

struct pl_open_job {
    uint64_t key;
    bool has_started;
    struct pl_open_entry open;
};

/* In these, a result of PL_NONE or null means that a limit was reached, and that was counted. */

/* `name` is "" for a track that goes by numbers. */
struct pl_error *pl_annotations_track(struct pl_annotations *annotations, struct pl_subject subject,
                                      const char *name, uint32_t thread, uint32_t *track);
/* A copy that lasts as long as the model. */
struct pl_error *pl_annotations_keep(struct pl_annotations *annotations, const void *data,
                                     size_t size, const char **copy);
/* Likewise, cut short if it is long. */
struct pl_error *pl_annotations_keep_name(struct pl_annotations *annotations, const char *name,
                                          const char **copy);
/* The track of the job that `entry` is. Tracks that only hold others are added with it. */
struct pl_error *pl_annotations_job_track(struct pl_annotations *annotations,
                                          struct pl_subject subject, struct pl_entry *entry);
struct pl_error *pl_annotations_name(struct pl_annotations *annotations, struct pl_subject subject,
                                     struct pl_given_name name);
void pl_annotations_name_tracks(struct pl_annotations *annotations);

/* Replaces `*open`. `open->bytes` is 0 if there is no room. */
struct pl_error *pl_open_entry_set(struct pl_annotations *annotations, struct pl_open_entry *open,
                                   const struct pl_entry *entry);
void pl_open_entry_deinit(struct pl_annotations *annotations, struct pl_open_entry *open);
/* Stores and deinitialises it. */
struct pl_error *pl_open_entry_end(struct pl_annotations *annotations, struct pl_open_entry *open,
                                   uint64_t time_ns);

/* The entry that an event would begin, without a track. */
struct pl_error *pl_annotations_entry(struct pl_annotations *annotations,
                                      const struct pl_event *event, struct pl_entry *entry);
/* Ends what is open on the entry's track, and begins the entry unless its text is empty. */
struct pl_error *pl_annotations_replace(struct pl_annotations *annotations,
                                        const struct pl_entry *entry);

struct pl_error *pl_annotations_take_counter(struct pl_annotations *annotations,
                                             const struct pl_event *event);
struct pl_error *pl_annotations_take_job(struct pl_annotations *annotations,
                                         const struct pl_event *event);

#endif
