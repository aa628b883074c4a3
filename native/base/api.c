/* The version, cancellation tokens and size-prefixed options. */
#include "base/api.h"

#include <stdatomic.h>
#include <string.h>

struct pl_cancel {
    atomic_bool requested;
};

const char *pl_version(void)
{
    return PL_VERSION;
}

struct pl_error *pl_cancel_create(struct pl_cancel **cancel)
{
    struct pl_cancel *created = malloc(sizeof *created);
    PL_TRY_ALLOC(created);
    atomic_init(&created->requested, false);
    *cancel = created;
    return NULL;
}

void pl_cancel_destroy(struct pl_cancel *cancel)
{
    free(cancel);
}

void pl_cancel_request(struct pl_cancel *cancel)
{
    if (cancel)
        atomic_store(&cancel->requested, true);
}

struct pl_error *pl_cancel_check(struct pl_cancel *cancel)
{
    return cancel && atomic_load(&cancel->requested) ? pl_error_cancelled() : NULL;
}

struct pl_error *pl_options_copy(const void *given, void *copy, size_t copy_size)
{
    memset(copy, 0, copy_size);
    if (!given)
        return NULL;
    uint32_t given_size;
    memcpy(&given_size, given, sizeof given_size);
    if (given_size < sizeof given_size)
        return pl_error_advise(pl_error_create(PL_ERROR_ARGUMENT, "the options have no size"),
                               "set their `size` field to sizeof");
    for (size_t i = copy_size; i < given_size; i++) {
        if (((const uint8_t *)given)[i])
            return pl_error_advise(pl_error_create(PL_ERROR_UNSUPPORTED,
                                                   "an option is newer than Pathline " PL_VERSION),
                                   "upgrade Pathline");
    }
    memcpy(copy, given, PL_MIN(copy_size, given_size));
    return NULL;
}
