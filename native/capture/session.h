/* The host's side of one conversation with an agent. It runs in `pathline worker record`. */
#ifndef PL_CAPTURE_SESSION_H
#define PL_CAPTURE_SESSION_H

#include "task/worker.h"

struct pl_error *pl_capture_serve(struct pl_worker *worker, struct pl_bytes request);

#endif
