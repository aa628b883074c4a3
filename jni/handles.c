#include "handles.h"

#include "base/thread.h"
#include "marshal.h"
#include "pathline.h"

enum {
    SLOT_COUNT = 4096,
    GENERATION_SHIFT = 32,
};

struct slot {
    void *object; /* null when the slot is free */
    enum pl_handle_kind kind;
    uint32_t generation;
    uint32_t references; /* Java's own, those of running calls, and those of children */
    bool is_open;
    struct pl_reference parent;
};

/* Global, because a JVM loads the library once and gives it no place for state. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct slot slots[SLOT_COUNT];

static void destroy(enum pl_handle_kind kind, void *object)
{
    switch (kind) {
    case PL_HANDLE_CANCEL:
        pl_cancel_destroy(object);
        break;
    case PL_HANDLE_TASK:
        pl_task_destroy(object);
        break;
    case PL_HANDLE_REPORT:
        pl_report_close(object);
        break;
    case PL_HANDLE_TABLE:
        pl_table_destroy(object);
        break;
    }
}

static jlong claim_slot(enum pl_handle_kind kind, void *object, const struct pl_reference *parent)
{
    PL_LOCK(&mutex);
    for (uint32_t index = 0; index < SLOT_COUNT; index++) {
        struct slot *slot = &slots[index];
        if (slot->object)
            continue;
        uint32_t generation = slot->generation == UINT32_MAX ? 1 : slot->generation + 1;
        *slot = (struct slot){object, kind, generation, 1, true, {0}};
        if (parent) {
            slot->parent = *parent;
            slots[parent->slot].references++;
        }
        return (jlong)((uint64_t)generation << GENERATION_SHIFT | index);
    }
    return 0;
}

jlong pl_handle_open(JNIEnv *env, enum pl_handle_kind kind, void *object,
                     const struct pl_reference *parent)
{
    jlong handle = claim_slot(kind, object, parent);
    if (!handle) {
        destroy(kind, object);
        struct pl_error *error = pl_error_create(
            PL_ERROR_LIMIT, "more than %d reports, queries and tasks are open", SLOT_COUNT);
        pl_jni_failed(env, pl_error_advise(error, "close some reports"));
    }
    return handle;
}

/* The caller holds the mutex. */
static struct slot *find_open(jlong handle)
{
    uint32_t index = (uint32_t)handle;
    if (index >= SLOT_COUNT || !slots[index].is_open)
        return NULL;
    return slots[index].generation == (uint64_t)handle >> GENERATION_SHIFT ? &slots[index] : NULL;
}

void pl_handle_close(jlong handle)
{
    PL_AUTO_REFERENCE struct pl_reference own = {0};
    PL_LOCK(&mutex);
    struct slot *slot = find_open(handle);
    if (slot) {
        slot->is_open = false;
        own = (struct pl_reference){slot->object, (uint32_t)handle};
    }
}

uint32_t pl_handle_count(void)
{
    PL_LOCK(&mutex);
    uint32_t count = 0;
    for (uint32_t index = 0; index < SLOT_COUNT; index++)
        count += slots[index].object != NULL;
    return count;
}

struct pl_reference pl_reference_take(JNIEnv *env, jlong handle, enum pl_handle_kind kind)
{
    struct pl_reference reference = {0};
    if ((*env)->ExceptionCheck(env))
        return reference;
    pthread_mutex_lock(&mutex);
    struct slot *slot = find_open(handle);
    if (slot && slot->kind == kind) {
        slot->references++;
        reference = (struct pl_reference){slot->object, (uint32_t)handle};
    }
    pthread_mutex_unlock(&mutex);
    /* Closing cancels, so a call that comes too late ends like one that was under way. */
    if (!reference.object)
        pl_jni_failed(env, pl_error_cancelled());
    return reference;
}

void pl_reference_drop(struct pl_reference *reference)
{
    for (struct pl_reference next = *reference; next.object;) {
        struct slot *slot = &slots[next.slot];
        struct slot freed = {0};
        pthread_mutex_lock(&mutex);
        if (--slot->references == 0) {
            freed = *slot;
            slot->object = NULL;
        }
        pthread_mutex_unlock(&mutex);
        /* Outside the lock: destroying a task waits for its process. */
        if (freed.object)
            destroy(freed.kind, freed.object);
        next = freed.parent;
    }
}
