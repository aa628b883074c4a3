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

static uint32_t size_of(const void *options)
{
    uint32_t size;
    memcpy(&size, options, sizeof size);
    return size;
}

static struct pl_error *check_size(const void *options)
{
    if (size_of(options) >= sizeof(uint32_t))
        return NULL;
    return pl_error_advise(pl_error_create(PL_ERROR_ARGUMENT, "the options have no size"),
                           "set their `size` field to sizeof");
}

static bool is_set_beyond(const void *options, size_t known_size)
{
    for (size_t i = known_size; i < size_of(options); i++) {
        if (((const uint8_t *)options)[i])
            return true;
    }
    return false;
}

static struct pl_error *refuse_newer(const char *what)
{
    return pl_error_advise(
        pl_error_create(PL_ERROR_UNSUPPORTED, "%s is newer than Pathline " PL_VERSION, what),
        "upgrade Pathline");
}

struct pl_error *pl_options_copy(const void *given, void *copy, size_t copy_size)
{
    memset(copy, 0, copy_size);
    if (!given)
        return NULL;
    PL_TRY(check_size(given));
    if (is_set_beyond(given, copy_size))
        return refuse_newer("an option");
    memcpy(copy, given, PL_MIN(copy_size, (size_t)size_of(given)));
    return NULL;
}

struct pl_error *pl_options_copy_item(const void *array, size_t index, void *copy, size_t copy_size)
{
    const void *item = (const char *)array + index * size_of(array);
    if (size_of(item) != size_of(array))
        return pl_error_advise(
            pl_error_create(PL_ERROR_ARGUMENT, "the elements of an array differ in size"),
            "set the `size` field of each to sizeof");
    return pl_options_copy(item, copy, copy_size);
}

struct pl_error *pl_options_return(const void *ours, void *given)
{
    PL_TRY(check_size(given));
    uint32_t size = size_of(given);
    if (is_set_beyond(ours, size))
        return pl_error_advise(
            pl_error_create(PL_ERROR_UNSUPPORTED, "a setting is newer than this program"),
            "build the program again with the pathline.h of Pathline " PL_VERSION);
    memset(given, 0, size);
    memcpy(given, ours, PL_MIN(size, size_of(ours)));
    memcpy(given, &size, sizeof size);
    return NULL;
}

struct pl_error *pl_flags_check(uint32_t flags, uint32_t known)
{
    return flags & ~known ? refuse_newer("a flag") : NULL;
}
