/* How far a data source's samples can be trusted, and which images are to blame. */
#ifndef PL_QUERY_QUALITY_H
#define PL_QUERY_QUALITY_H

#include "query/profile.h"

struct pl_image_quality {
    struct pl_cost self;
    struct pl_cost unresolved;
    struct pl_cost without_lines;
    struct pl_cost truncated[PL_TRUNCATION_COUNT]; /* stacks whose outermost frame lies here */
    struct pl_cost affected; /* unresolved, or truncated for a reason that lies in the image */
};

struct pl_quality {
    const struct pl_whole *whole;
    uint64_t lost;
    struct pl_cost unresolved;
    struct pl_cost truncated;
    struct pl_cost truncated_by[PL_TRUNCATION_COUNT];
    struct pl_image_quality *images;
};

/* It lasts as long as the request. */
struct pl_error *pl_quality_measure(struct pl_request *request, uint32_t source,
                                    struct pl_quality *quality);

double pl_lost_percent(const struct pl_quality *quality);
double pl_throttled_percent(const struct pl_model *model, uint32_t source);

struct pl_truncation_words {
    const char *name;
    const char *text;
    const char *remedy;
    bool needs_images;
};

const struct pl_truncation_words *pl_truncation_words(enum pl_truncation reason);
/* For stacks that end in `image`, which may be null. */
const char *pl_truncation_remedy(const struct pl_model *model, enum pl_truncation reason,
                                 const struct pl_report_image *image);
/* Whether another build of the image, or the right file for it, would mend it. */
bool pl_truncation_is_fault_of_image(enum pl_truncation reason);
/* Where most of the stacks that were truncated for `reason` end; PL_NONE if there are none. */
uint32_t pl_truncation_image(const struct pl_model *model, const struct pl_quality *quality,
                             enum pl_truncation reason);

#endif
