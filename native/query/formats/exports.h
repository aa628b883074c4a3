/* The formats of pl_export. Each leaves the end of its output waiting in the sink. */
#ifndef PL_QUERY_FORMATS_EXPORTS_H
#define PL_QUERY_FORMATS_EXPORTS_H

#include "query/formats/sink.h"
#include "query/request.h"

typedef struct pl_error *pl_export_writer(struct pl_request *request, struct pl_sink *sink);

pl_export_writer pl_write_folded;
pl_export_writer pl_write_pprof;
pl_export_writer pl_write_perfetto;
pl_export_writer pl_write_html;

#endif
