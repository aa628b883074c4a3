/* everything REPORT: prints a number as the user's locale writes it, before and after every view,
 * export and comparison of a report. */
#include <locale.h>
#include <stdio.h>

#include "pathline.h"

static void print(struct pl_error *error, struct pl_table *table)
{
    fflush(stdout);
    for (uint32_t row = 0; table && row < pl_table_row_count(table); row++) {
        for (uint32_t column = 0; column < pl_table_column_count(table); column++)
            printf("%s|", pl_table_text(table, row, column));
    }
    if (table)
        error = pl_table_save_csv(table, "table.csv");
    FILE *saved = table ? fopen("table.csv", "r") : NULL;
    for (int byte; saved && (byte = getc(saved)) != EOF;)
        putchar(byte);
    if (saved)
        fclose(saved);
    printf("%s\n", error ? pl_error_message(error) : "done");
    fflush(stdout);
    pl_error_destroy(error);
    pl_table_destroy(table);
}

int main(int count, char **words)
{
    static const char *const series[] = {"$jobs * 0.25", "1.5"};
    struct pl_report *report;
    if (count != 2 || !setlocale(LC_ALL, "") || pl_report_open(words[1], &report))
        return 2;
    printf("%.1f\n", 1.5);
    const struct pl_run run = {sizeof run, .report = report};
    const struct pl_comparison same = {sizeof same, 0, &run, &run, 1, 1, 2.5};
    for (uint32_t view = 0; view <= PL_VIEW_TIMINGS; view++) {
        struct pl_query query = {sizeof query, view, .series = series, .series_count = 2};
        query.filter = view == PL_VIEW_FUNCTIONS ? "MIX" : view == PL_VIEW_LOG ? ">0.5ms" : NULL;
        struct pl_table *table = NULL;
        struct pl_error *error = pl_query_run(report, &query, NULL, &table);
        print(error, table);
        table = NULL;
        error = pl_compare(&same, &query, NULL, &table);
        print(error, table);
        print(pl_export(report, &query, PL_EXPORT_SVG, 1, NULL), NULL);
        print(pl_compare_export(&same, &query, PL_EXPORT_SVG, 1, NULL), NULL);
    }
    for (int format = PL_EXPORT_FOLDED; format < PL_EXPORT_SVG; format++)
        print(pl_export(report, NULL, (enum pl_export_format)format, 1, NULL), NULL);
    printf("%.1f\n", 1.5);
    pl_report_close(report);
    return 0;
}
