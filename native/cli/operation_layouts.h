/* How tables look when the data source is Arm SPE. */
#ifndef PL_CLI_OPERATION_LAYOUTS_H
#define PL_CLI_OPERATION_LAYOUTS_H

#include "cli/view_list.h"

/* The view's own layout, unless the table has the columns of operations. */
struct pl_layout pl_layout_with_operations(const struct pl_listed_view *view,
                                           const struct pl_table *table);

#endif
