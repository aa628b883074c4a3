/* The native methods of org.pathline.core.internal.Native, in groups. */
#ifndef PL_JNI_NATIVES_H
#define PL_JNI_NATIVES_H

#include <jni.h>

/* Each tells whether it succeeded. */
jboolean pl_jni_register_captures(JNIEnv *env, jclass class);
jboolean pl_jni_register_tasks(JNIEnv *env, jclass class);
jboolean pl_jni_register_queries(JNIEnv *env, jclass class);
jboolean pl_jni_register_exports(JNIEnv *env, jclass class);
jboolean pl_jni_register_tables(JNIEnv *env, jclass class);

#define PL_REGISTER(env, class, methods)                                                           \
    ((*(env))->RegisterNatives(env, class, methods, (jint)PL_COUNT_OF(methods)) == JNI_OK)

/* Begins the parameters of a native method. */
#define PL_NATIVE JNIEnv *env __attribute__((unused)), jobject self __attribute__((unused))

#endif
