/* Part of pathline.h: opening a report and asking it for tables. */
#ifndef PATHLINE_QUERY_H
#define PATHLINE_QUERY_H

#include "common.h"

/* What a .plr had committed when it was opened. Any number of threads may query it at once. */
struct pl_report;

PL_API struct pl_error *pl_report_open(const char *path, struct pl_report **report);
/* Destroy its tables first. Accepts null. */
PL_API void pl_report_close(struct pl_report *report);

/* The samples that a query looks at: those that meet every condition. An empty list sets none.
 * Zeroed, it takes all those of the first data source that has any. */
struct pl_selection {
    uint32_t size;
    uint32_t pid_count;
    const uint32_t *pids;
    const uint32_t *tids;
    const uint32_t *cpus;
    uint32_t tid_count;
    uint32_t cpu_count;
    uint64_t from_ns;   /* since the start of the capture; inclusive */
    uint64_t to_ns;     /* exclusive; 0 is the end */
    const char *source; /* the name of a data source; "spe:COLUMN" makes that column the cost */
    /* Only the times inside the annotated spans with this name, on whichever thread they are. In
     * it * is any text and # any number, unless a backslash precedes them. */
    const char *span;
    uint64_t span_min_ns; /* of those, the ones that last at least this long */
    uint64_t span_count;  /* of those, this many of the longest; 0 for all */
};

/* docs/views.md lists each view's columns, and the fields of the query that it reads. */
enum pl_view {
    PL_VIEW_SUMMARY = 0, /* a row for each data source */
    PL_VIEW_FUNCTIONS = 1,
    PL_VIEW_CALL_PATHS = 2, /* the call tree, depth first */
    PL_VIEW_LINES = 3,
    PL_VIEW_IMAGES = 4,
    PL_VIEW_WARNINGS = 5,   /* why the profile may be doubtful */
    PL_VIEW_FILE_LINES = 6, /* the sampled lines of `file` */
    PL_VIEW_INFO = 7,       /* one row about the recording */
    PL_VIEW_THREADS = 8,
    PL_VIEW_CORES = 9,
    PL_VIEW_CALLERS = 10, /* of `function` */
    PL_VIEW_CALLEES = 11,
    PL_VIEW_SOURCE = 12,       /* every line of `file`, or of the file of `function` */
    PL_VIEW_INSTRUCTIONS = 13, /* of `function`; runs a child process */
    PL_VIEW_CALL_GRAPH = 14,   /* its edges */
    PL_VIEW_CALL_GRAPH_BOXES = 15,
    PL_VIEW_STACK = 16,         /* the functions' frame sizes */
    PL_VIEW_THREAD_STACKS = 17, /* how deep each thread's stack got */
    PL_VIEW_DEEPEST_PATHS = 18, /* the frames of those deepest stacks */
    PL_VIEW_FLAME_GRAPH = 19,
    PL_VIEW_FILES = 20,       /* source files, and where they are now */
    PL_VIEW_TRUNCATIONS = 21, /* why stacks end early */
    PL_VIEW_COUNTERS = 22,
    PL_VIEW_TIMELINE = 23,        /* the bins of `series` */
    PL_VIEW_READINGS = 24,        /* the counters, as they were recorded */
    PL_VIEW_SERIES = 25,          /* what can be charted */
    PL_VIEW_EXPRESSION = 26,      /* checks each of `series` */
    PL_VIEW_SNIPPETS = 27,        /* ready-made expressions */
    PL_VIEW_CORRELATION = 28,     /* of two `series` */
    PL_VIEW_THREAD_STATES = 29,   /* the bins of the heat map and the core map */
    PL_VIEW_THREAD_TIMES = 30,    /* how long each thread ran, waited and was blocked */
    PL_VIEW_STOPS = 31,           /* when a debugger held a process */
    PL_VIEW_WAITS = 32,           /* the stretches in which threads were blocked */
    PL_VIEW_LOG = 33,             /* annotations, in order of time */
    PL_VIEW_SPANS = 34,           /* how long the spans of each name take */
    PL_VIEW_RANGES = 35,          /* the stretches of time that are selected */
    PL_VIEW_TRACKS = 36,          /* the rows of annotations on a timeline */
    PL_VIEW_TRACK_ITEMS = 37,     /* what those hold, merged where it is crowded */
    PL_VIEW_PICTURE = 38,         /* the file of image annotation number `node` */
    PL_VIEW_MEMORY = 39,          /* the data cache lines that Arm SPE saw most */
    PL_VIEW_MEMORY_ACCESSES = 40, /* who touched the line `node`, or each line */
    PL_VIEW_FINDINGS = 41,        /* what stands out, with the evidence */
    PL_VIEW_TIMINGS = 42,         /* where the analysis spent its time */
};

enum pl_query_flag {
    PL_QUERY_NO_INLINE = 1,     /* fold inlined functions into their hosts */
    PL_QUERY_BOTTOM_UP = 2,     /* a tree from the sampled functions to their callers */
    PL_QUERY_MERGE_THREADS = 4, /* a tree without the levels of processes and threads */
    PL_QUERY_HOTTEST_PATH = 8,  /* only one path of the tree */
    PL_QUERY_ALL_SOURCES = 16,  /* add columns for the other data sources */
    PL_QUERY_BY_CORE = 32,      /* a series for each core */
    PL_QUERY_NO_INSTANCES = 64, /* functions without `instances`, which needs the call tree */
};

#define PL_MAX_BINS 100000U

/* Where source files are now. With `from`, a compiled path or its start, `to` is what that has
 * become; a rule for one file also finds its relatives. Without, `to` is a folder to look in. */
struct pl_source_rule {
    uint32_t size;
    uint32_t reserved; /* 0 */
    const char *from;
    const char *to;
};

/* Zero or null leaves a field out. */
struct pl_query {
    uint32_t size;
    uint32_t view;     /* enum pl_view */
    uint32_t flags;    /* enum pl_query_flag */
    uint32_t function; /* a `function_id`, from a table with the same PL_QUERY_NO_INLINE */
    const struct pl_selection *selection;
    const char *file;   /* a source file, as the report names it or where it is now */
    const char *filter; /* text that a name must contain, in either case */
    uint64_t node;      /* a `node`, from a table with the same selection and kind of tree */
    uint32_t depth;     /* how many levels of a tree or graph */
    uint32_t limit;     /* how many boxes of the call graph, or rows of the log, or waits */
    double min_percent; /* leaves out the nodes or boxes that cost less */
    const struct pl_source_rule *source_rules;
    uint64_t source_rule_count;
    const char *program;      /* the `pathline` executable; null looks on PATH */
    const uint64_t *expanded; /* nodes whose children are listed even below `depth` */
    uint64_t expanded_count;
    const char *const *series; /* names or expressions; see docs/timeline.md */
    uint32_t series_count;
    uint32_t bins; /* how many parts the selected time is cut into */
};

/* A query's answer. Reads may run in parallel; sorting needs the table to itself. */
struct pl_table;

PL_API struct pl_error *pl_query_run(struct pl_report *report, const struct pl_query *query,
                                     struct pl_cancel *cancel, struct pl_table **table);
/* Accepts null. */
PL_API void pl_table_destroy(struct pl_table *table);

/* The ready-made expressions, without a report: `title`, `unit`, `expression` and `needs`. */
PL_API struct pl_error *pl_snippets_list(struct pl_table **table);

/* How a column's cells are read. */
enum pl_column_type {
    PL_COLUMN_INTEGER = 0,
    PL_COLUMN_REAL = 1,
    PL_COLUMN_TEXT = 2,
};

/* What a column's cells mean, and so how to show them. */
enum pl_column_format {
    PL_FORMAT_TEXT = 0,
    PL_FORMAT_COUNT = 1,   /* an integer, shown with its digits grouped */
    PL_FORMAT_NUMBER = 2,  /* an integer that is no amount: an id, a pid, a line */
    PL_FORMAT_FLAG = 3,    /* the integer 0 or 1 */
    PL_FORMAT_BYTES = 4,   /* an integer */
    PL_FORMAT_ADDRESS = 5, /* an integer, unsigned and shown in hexadecimal */
    PL_FORMAT_REAL = 6,
    PL_FORMAT_PERCENT = 7, /* a real from 0 to 100 */
    PL_FORMAT_SECONDS = 8, /* a real */
};

/* An integer cell without a value. A real one is NaN. */
#define PL_NO_VALUE INT64_C(-1)
/* No row, column, function or node. */
#define PL_NO_ID UINT32_MAX

PL_API uint32_t pl_table_row_count(const struct pl_table *table);
PL_API uint32_t pl_table_column_count(const struct pl_table *table);
PL_API const char *pl_table_column_name(const struct pl_table *table, uint32_t column);
PL_API enum pl_column_type pl_table_column_type(const struct pl_table *table, uint32_t column);
PL_API enum pl_column_format pl_table_column_format(const struct pl_table *table, uint32_t column);
/* PL_NO_ID when there is none. Later versions add columns, so always look them up by name. */
PL_API uint32_t pl_table_find_column(const struct pl_table *table, const char *name);
/* The first row whose integer in `column` is `value`, or PL_NO_ID. */
PL_API uint32_t pl_table_find_row(const struct pl_table *table, uint32_t column, int64_t value);

/* A cell outside the table, or of another type, reads as 0 or "". Text lives as long as the
 * table. */
PL_API int64_t pl_table_integer(const struct pl_table *table, uint32_t row, uint32_t column);
PL_API double pl_table_real(const struct pl_table *table, uint32_t row, uint32_t column);
PL_API const char *pl_table_text(const struct pl_table *table, uint32_t row, uint32_t column);

/* Ties keep the view's own order. In a tree, rows stay below their parents. */
PL_API struct pl_error *pl_table_sort(struct pl_table *table, uint32_t column, bool descending);

/* Writes the table to a file, replacing it. No cell becomes a formula in a spreadsheet. */
PL_API struct pl_error *pl_table_save_csv(const struct pl_table *table, const char *path);

enum pl_export_format {
    PL_EXPORT_FOLDED = 0,
    PL_EXPORT_PPROF = 1,
    PL_EXPORT_PERFETTO = 2,
    PL_EXPORT_HTML = 3,
    PL_EXPORT_SVG = 4, /* of the query's view: the flame graph, the call graph or the timeline */
};

/* Writes the query's selection to the descriptor `fd`. Of the rest, a picture reads what its view
 * reads, and the other formats only the flags. */
PL_API struct pl_error *pl_export(struct pl_report *report, const struct pl_query *query,
                                  enum pl_export_format format, int fd, struct pl_cancel *cancel);

#endif
