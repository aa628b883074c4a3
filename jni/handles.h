/* The handles that Java holds in place of pointers. A handle is a slot and its generation, so one
 * that has been closed is refused, never followed. */
#ifndef PL_JNI_HANDLES_H
#define PL_JNI_HANDLES_H

#include <jni.h>

#include "base/compiler.h"

enum pl_handle_kind {
    PL_HANDLE_CANCEL,
    PL_HANDLE_TASK,
    PL_HANDLE_REPORT,
    PL_HANDLE_TABLE,
};

/* Keeps a handle's object alive for one call. `object` is null if the handle was refused. */
struct pl_reference {
    void *object;
    uint32_t slot;
};

/* Takes over `object`, which keeps `parent` alive if there is one. Throws and gives 0 on failure.
 */
jlong pl_handle_open(JNIEnv *env, enum pl_handle_kind kind, void *object,
                     const struct pl_reference *parent);
/* The object goes with its last reference. A handle that is not open is ignored. */
void pl_handle_close(jlong handle);
/* How many objects are alive. */
uint32_t pl_handle_count(void);

/* Throws if the handle is not open. With an exception pending, it only refuses. */
struct pl_reference pl_reference_take(JNIEnv *env, jlong handle, enum pl_handle_kind kind);
void pl_reference_drop(struct pl_reference *reference);
#define PL_AUTO_REFERENCE PL_CLEANUP(pl_reference_drop)

#endif
