/* Serves a capture worker's request when the target turns out to run gatord. */
#ifndef PL_CAPTURE_GATORD_SERVE_H
#define PL_CAPTURE_GATORD_SERVE_H

#include "capture/gatord/link.h"

struct pl_error *pl_gatord_serve(struct pl_gatord *gatord);

#endif
