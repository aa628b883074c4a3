/* Loading the library, and the methods that belong to no one kind of object. */
#include "handles.h"
#include "marshal.h"
#include "natives.h"

static jbyteArray version(PL_NATIVE)
{
    return pl_jni_bytes(env, pl_version());
}

static void close_handle(PL_NATIVE, jlong handle)
{
    pl_handle_close(handle);
}

static jint count_handles(PL_NATIVE)
{
    return (jint)pl_handle_count();
}

JNIEXPORT jint JNI_OnLoad(JavaVM *vm, void *reserved)
{
    (void)reserved;
    static const JNINativeMethod methods[] = {
        {"version", "()[B", version},
        {"close", "(J)V", close_handle},
        {"countHandles", "()I", count_handles},
    };
    JNIEnv *env;
    if ((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_10) != JNI_OK)
        return JNI_ERR;
    jclass class = (*env)->FindClass(env, PL_JAVA_NATIVE);
    bool registered = class && PL_REGISTER(env, class, methods) &&
                      pl_jni_register_captures(env, class) && pl_jni_register_tasks(env, class) &&
                      pl_jni_register_queries(env, class) && pl_jni_register_tables(env, class) &&
                      pl_jni_register_exports(env, class);
    return registered ? JNI_VERSION_10 : JNI_ERR;
}
