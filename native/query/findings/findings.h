/* The rules that make findings, and what they share. docs/findings.md states each rule. */
#ifndef PL_QUERY_FINDINGS_FINDINGS_H
#define PL_QUERY_FINDINGS_FINDINGS_H

#include "query/cells.h"
#include "query/facts.h"
#include "query/phrase.h"
#include "query/place.h"
#include "query/profile.h"

enum {
    /* With fewer, a share says too little. */
    PL_FEWEST_FINDING_SAMPLES = 100,
    PL_FINDING_BINS = 100,
};

/* Shorter waits and phases are not worth a reader's time. */
#define PL_SHORTEST_FINDING_SECONDS 0.05

/* Its texts are whole sentences, and null when memory ran out. */
struct pl_finding {
    const char *kind;
    const char *title;
    const char *evidence;
    const char *advice;
    double percent; /* how much of the profile or of the time it is about */

    /* Where to look. Each is optional. */
    const char *view;
    struct pl_stretch stretch; /* empty for the selection's own */
    uint32_t tid;              /* 0 for none */
    const char *source;
    const char *series;
    const struct pl_place *place;
};

struct pl_findings {
    struct pl_request *request;
    struct pl_stretch stretch;
    const struct pl_table *thread_times; /* of the selection; null without context switches */
    double busy_seconds;                 /* their sum */
    PL_VECTOR(struct pl_finding) found;
    bool *lacks_memory; /* set when a name in a sentence has become "?" */
};

/* Copies the place. */
struct pl_error *pl_findings_add(struct pl_findings *findings, struct pl_finding finding);
#define PL_SENTENCE(findings, ...) pl_arena_format(&(findings)->request->arena, __VA_ARGS__)

/* The data source of this kind, or PL_NONE. */
uint32_t pl_findings_source(const struct pl_findings *findings, uint32_t kind);

/* The series' PL_FINDING_BINS bins in the selected time. */
struct pl_error *pl_findings_chart(const struct pl_findings *findings, const char *series,
                                   const struct pl_selection *selection, struct pl_table **bins);
/* From the start of the bin `first` to that of `end`. */
struct pl_stretch pl_findings_bins(const struct pl_findings *findings, uint32_t first,
                                   uint32_t end);

/* Where most of a cost lies. */
struct pl_culprit {
    struct pl_place place; /* in the program's own code; its function is PL_NONE without samples */
    uint32_t thread;
    struct pl_cost cost;  /* of that function */
    struct pl_cost whole; /* of all that passed the test */
};

typedef bool pl_stack_test(const struct pl_model *model, uint32_t stack);

struct pl_search {
    uint32_t source;
    struct pl_stretch stretch; /* empty for the selection's own */
    uint32_t tid;              /* 0 for the selection's own */
    pl_stack_test *test;       /* null passes all */
};

struct pl_error *pl_findings_blame(const struct pl_findings *findings, struct pl_search search,
                                   struct pl_culprit *culprit);

/* Short enough for a sentence: "parse", "parse (lexer.c:12)", "worker (4711)". Never null. */
const char *pl_findings_function(const struct pl_findings *findings, uint32_t function);
const char *pl_findings_place(const struct pl_findings *findings, const struct pl_place *place);
const char *pl_findings_thread(const struct pl_findings *findings, const char *name, uint32_t tid);

typedef struct pl_error *pl_finding_rule(struct pl_findings *findings);

pl_finding_rule pl_find_doubts;
pl_finding_rule pl_find_hot_line;
pl_finding_rule pl_find_unoptimized_code;
pl_finding_rule pl_find_serial_phase;
pl_finding_rule pl_find_core_waits;
pl_finding_rule pl_find_lock_waits;
pl_finding_rule pl_find_spikes;
pl_finding_rule pl_find_frequency_drop;

#endif
