/* What the library asks of a `pathline worker record`. */
#ifndef PL_CAPTURE_REQUEST_H
#define PL_CAPTURE_REQUEST_H

#include "pathline/capture.h"
#include "target/connection.h"

struct pl_capture_request {
    enum pl_operation operation;
    const char *output;
    const char *token;
    const char *askpass;
    struct pl_route route;
    bool chose_dwarf;         /* rather than leave the call graph to the default */
    struct pl_bytes settings; /* the payload of a settings chunk */
};

struct pl_error *pl_capture_request_encode(const struct pl_capture_options *options,
                                           enum pl_operation operation, struct pl_buffer *bytes);
/* The result points into `bytes`. */
struct pl_error *pl_capture_request_decode(struct pl_bytes bytes,
                                           struct pl_capture_request *request);

#endif
