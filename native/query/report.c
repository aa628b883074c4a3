/* Opening and closing a report. */
#include "query/report.h"

struct pl_error *pl_report_load(const char *path, enum pl_reader_extent extent,
                                struct pl_report **report)
{
    PL_AUTO_FREE struct pl_report *opened = calloc(1, sizeof *opened);
    PL_TRY_ALLOC(opened);
    PL_TRY(pl_reader_open(path, extent, &opened->reader));
    pl_cache_init(&opened->cache);
    *report = PL_TAKE(opened);
    return NULL;
}

struct pl_error *pl_report_open(const char *path, struct pl_report **report)
{
    return pl_report_load(path, PL_READ_ALL, report);
}

void pl_report_close(struct pl_report *report)
{
    if (!report)
        return;
    pl_cache_deinit(&report->cache);
    pl_reader_close(report->reader);
    free(report);
}
