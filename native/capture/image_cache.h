/* The images that were fetched from targets, so that each build crosses a link only once. Captures
 * have their own links to them, or copies, so the cache can be deleted at any time. */
#ifndef PL_CAPTURE_IMAGE_CACHE_H
#define PL_CAPTURE_IMAGE_CACHE_H

#include "wire/payload.h"

/* Zeroed, it is ready. */
struct pl_image_cache {
    bool has_grown;
};

/* Brings the cache back within its size, if it has grown. */
void pl_image_cache_deinit(struct pl_image_cache *cache);

/* Puts the offered image into the capture, if the cache has it. */
bool pl_image_cache_supply(const struct pl_file_note *offer, const char *capture);
/* Takes an image that has arrived in the capture. */
void pl_image_cache_keep(struct pl_image_cache *cache, const struct pl_file_note *note,
                         const char *capture);

#endif
