/* Judges whether a file is the one that ran, or its debug file, and notes the verdict. */
#ifndef PL_IMAGE_CANDIDATE_H
#define PL_IMAGE_CANDIDATE_H

#include "image/image.h"

/* How far a file can be trusted when there is no build-id to check it by. */
enum pl_trust {
    PL_TRUST_NONE,    /* it is only the host's file of that name */
    PL_TRUST_LOCAL,   /* the recording was made here: it will do if it has not changed since */
    PL_TRUST_NAMED,   /* the user offered it */
    PL_TRUST_CERTAIN, /* the recording brought it, or a checksum matches */
};

/* Whether the image has both its code and its debug information. */
bool pl_image_is_satisfied(const struct pl_image *image);

/* Tries the file at the formatted path, unless the image is satisfied. */
struct pl_error *pl_candidate_try(struct pl_image *image, enum pl_trust trust, const char *format,
                                  ...) PL_PRINTF(3, 4);
/* Takes over `elf`. */
void pl_candidate_judge(struct pl_image *image, enum pl_trust trust, struct pl_elf *elf);
void pl_candidate_note(struct pl_image *image, const char *place, const char *verdict);

#endif
