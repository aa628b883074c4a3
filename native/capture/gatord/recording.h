/* One capture from a gatord, saved as an .apc. */
#ifndef PL_CAPTURE_GATORD_RECORDING_H
#define PL_CAPTURE_GATORD_RECORDING_H

#include "capture/gatord/abilities.h"
#include "capture/gatord/link.h"
#include "gator/frames.h"
#include "gator/offer.h"

/* What the daemon has said of itself. */
struct pl_gatord_survey {
    struct pl_gatord_facts facts;
    struct pl_gator_offer offer;
    struct pl_buffer events;   /* the text of events.xml */
    const struct pl_xml *mode; /* null before gatord 7.5 */
};

struct pl_error *pl_gatord_record(struct pl_gatord *gatord, struct pl_gatord_survey *survey);

#endif
