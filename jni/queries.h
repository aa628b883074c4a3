/* Reading Java's requests, for every call that takes one. */
#ifndef PL_JNI_QUERIES_H
#define PL_JNI_QUERIES_H

#include "marshal.h"
#include "pathline.h"

/* The fields are those of a Selection, and of a Query. The query then points to `selection`. */
void pl_jni_read_selection(const struct pl_fields *fields, struct pl_selection *selection);
void pl_jni_read_query(const struct pl_fields *fields, struct pl_query *query,
                       struct pl_selection *selection);

#endif
