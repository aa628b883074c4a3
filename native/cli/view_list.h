/* The views that `pathline report` prints, and how each looks. */
#ifndef PL_CLI_VIEW_LIST_H
#define PL_CLI_VIEW_LIST_H

#include "cli/text_table.h"

enum pl_view_trait {
    PL_VIEW_IS_RANKING = 1,     /* on a terminal, its first rows will do */
    PL_VIEW_NEEDS_FUNCTION = 2, /* without one, it takes the costliest */
    PL_VIEW_NEEDS_SOURCES = 4,  /* so the analysis must keep them */
    PL_VIEW_NEEDS_CODE = 8,
    PL_VIEW_SHOWS_SKID = 16,
};

struct pl_listed_view {
    const char *name;
    enum pl_view view;
    unsigned traits; /* enum pl_view_trait */
    struct pl_layout layout;
};

/* A null name means the default view. */
struct pl_error *pl_view_named(const char *name, const struct pl_listed_view **view);

#endif
