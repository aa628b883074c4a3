/* crowd REPORT PATHLINE ROUNDS: several threads ask one report for every view, while another
 * cancels them. Each answer must be the one that a single thread got, or "cancelled". */
#include <fcntl.h>
#include <pathline.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    THREADS = 4,
    VIEWS = PL_VIEW_TIMINGS + 1,
    QUESTIONS = VIEWS + PL_EXPORT_HTML + 2, /* the views, the exports and a comparison */
    VARIANTS = 3,
};

static const char *program;
static struct pl_report *report;
static uint32_t hottest_function;
static uint64_t expected[QUESTIONS][VARIANTS];
static pthread_mutex_t tokens_lock = PTHREAD_MUTEX_INITIALIZER;
static struct pl_cancel *tokens[THREADS];
static atomic_uint working, answered, cancelled, wrong;

static void check(struct pl_error *error)
{
    if (!error)
        return;
    fprintf(stderr, "%s\n", pl_error_message(error));
    exit(1);
}

static uint64_t digest_of(const struct pl_table *table)
{
    uint64_t digest = UINT32_MAX;
    for (uint32_t row = 0; row < pl_table_row_count(table); row++) {
        for (uint32_t column = 0; column < pl_table_column_count(table); column++) {
            double real = pl_table_real(table, row, column);
            uint64_t bits;
            memcpy(&bits, &real, sizeof bits);
            digest = digest * 31 + bits + (uint64_t)pl_table_integer(table, row, column);
            for (const char *text = pl_table_text(table, row, column); *text; text++)
                digest = digest * 31 + (unsigned char)*text;
        }
    }
    return digest;
}

static bool needs_function(enum pl_view view)
{
    return view == PL_VIEW_FILE_LINES || (view >= PL_VIEW_CALLERS && view <= PL_VIEW_INSTRUCTIONS);
}

static uint32_t find_hottest_function(void)
{
    struct pl_query query = {.size = sizeof query, .view = PL_VIEW_LINES};
    struct pl_table *table;
    check(pl_query_run(report, &query, NULL, &table));
    int64_t id = pl_table_integer(table, 0, pl_table_find_column(table, "function_id"));
    pl_table_destroy(table);
    return (uint32_t)id;
}

/* A digest of the table, or the error's code. */
static uint64_t ask(unsigned question, unsigned variant, struct pl_cancel *cancel)
{
    struct pl_selection selection = {.size = sizeof selection, .from_ns = variant * 20000000ULL};
    struct pl_query query = {.size = sizeof query,
                             .view = question < VIEWS ? question : PL_VIEW_FUNCTIONS,
                             .flags = variant == 1 ? PL_QUERY_NO_INLINE : 0,
                             .selection = &selection,
                             .program = program};
    if (question < VIEWS && needs_function(question))
        query.function = hottest_function;
    if (question == PL_VIEW_CORRELATION || question == PL_VIEW_EXPRESSION) {
        static const char *const series[] = {"activity", "contention"};
        query.series = series;
        query.series_count = 2;
    }
    struct pl_table *table = NULL;
    struct pl_error *error;
    if (question < VIEWS) {
        error = pl_query_run(report, &query, cancel, &table);
    } else if (question < QUESTIONS - 1) {
        int fd = open("/dev/null", O_WRONLY | O_CLOEXEC);
        error = pl_export(report, &query, question - VIEWS, fd, cancel);
        close(fd);
    } else {
        struct pl_run whole = {.report = report};
        struct pl_run part = {.report = report, .selection = &selection};
        struct pl_comparison comparison = {.size = sizeof comparison,
                                           .before = &whole,
                                           .after = &part,
                                           .before_count = 1,
                                           .after_count = 1};
        error = pl_compare(&comparison, &query, cancel, &table);
    }
    uint64_t answer = error ? pl_error_code(error) : table ? digest_of(table) : 0;
    pl_error_destroy(error);
    pl_table_destroy(table);
    return answer;
}

static void replace_token(struct pl_cancel **place, struct pl_cancel *token)
{
    pthread_mutex_lock(&tokens_lock);
    pl_cancel_destroy(*place);
    *place = token;
    pthread_mutex_unlock(&tokens_lock);
}

/* All go through the questions in one order, so that they want the same cached values at once. */
static void *interrogate(void *place)
{
    unsigned number = (unsigned)((struct pl_cancel **)place - tokens);
    for (unsigned step = 0; step < QUESTIONS * VARIANTS; step++) {
        struct pl_cancel *token = NULL;
        if ((step + number) % 2)
            check(pl_cancel_create(&token));
        replace_token(place, token);
        unsigned question = step % QUESTIONS;
        uint64_t answer = ask(question, step / QUESTIONS, token);
        if (answer == expected[question][step / QUESTIONS]) {
            answered++;
        } else if (token && answer == PL_ERROR_CANCELLED) {
            cancelled++;
        } else {
            fprintf(stderr, "question %u has another answer\n", question);
            wrong++;
        }
    }
    replace_token(place, NULL);
    working--;
    return NULL;
}

static void run_round(useconds_t patience_us)
{
    pthread_t threads[THREADS];
    working = THREADS;
    for (unsigned i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, interrogate, &tokens[i]);
    while (working) {
        usleep(patience_us);
        pthread_mutex_lock(&tokens_lock);
        for (unsigned i = 0; i < THREADS; i++) {
            if (tokens[i])
                pl_cancel_request(tokens[i]);
        }
        pthread_mutex_unlock(&tokens_lock);
    }
    for (unsigned i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

int main(int count, char **words)
{
    if (count != 4)
        return 2;
    program = words[2];
    check(pl_report_open(words[1], &report));
    hottest_function = find_hottest_function();
    unsigned tables = 0;
    for (unsigned step = 0; step < QUESTIONS * VARIANTS; step++) {
        expected[step % QUESTIONS][step / QUESTIONS] =
            ask(step % QUESTIONS, step / QUESTIONS, NULL);
        tables += step < VIEWS && expected[step][0] >= UINT32_MAX;
    }
    pl_report_close(report);
    for (long round = 0; round < strtol(words[3], NULL, 10); round++) {
        check(pl_report_open(words[1], &report));
        run_round(50U << round % 6);
        pl_report_close(report);
    }
    printf("%u views, %u answered, %u cancelled\n", tables, answered, cancelled);
    return wrong > 0;
}
