/* Carries values and errors between Java and C. Text crosses as UTF-8 bytes. */
#ifndef PL_JNI_MARSHAL_H
#define PL_JNI_MARSHAL_H

#include <jni.h>

#include "base/error.h"
#include "base/memory.h"

#define PL_JAVA_PACKAGE "org/pathline/core/"
#define PL_JAVA_TYPE(name) "L" PL_JAVA_PACKAGE name ";"
#define PL_JAVA_NATIVE PL_JAVA_PACKAGE "internal/Native"
#define PL_JAVA_STRING "Ljava/lang/String;"

/* Throws `error` as a PathlineException and destroys it. Tells whether there was one. */
bool pl_jni_failed(JNIEnv *env, struct pl_error *error);

/* Null, with an exception pending, on failure or if one was pending already. */
jbyteArray pl_jni_bytes(JNIEnv *env, const char *text);

/* Reads the fields of a Java object by name. Once an exception is pending, every read gives zero,
 * so one check after the last is enough. What is read lives as long as `arena`. */
struct pl_fields {
    JNIEnv *env;
    jobject object;
    struct pl_arena *arena;
};

uint32_t pl_fields_int(const struct pl_fields *fields, const char *name);
uint64_t pl_fields_long(const struct pl_fields *fields, const char *name);
double pl_fields_double(const struct pl_fields *fields, const char *name);
/* Null for a null string. */
const char *pl_fields_text(const struct pl_fields *fields, const char *name);
/* For a name that the library gave: \x80 to \xff become the bytes that they stand for. */
const char *pl_fields_name(const struct pl_fields *fields, const char *name);
const char **pl_fields_texts(const struct pl_fields *fields, const char *name, uint32_t *count);
const uint32_t *pl_fields_ints(const struct pl_fields *fields, const char *name, uint32_t *count);
const uint64_t *pl_fields_longs(const struct pl_fields *fields, const char *name, uint32_t *count);
struct pl_fields pl_fields_object(const struct pl_fields *fields, const char *name,
                                  const char *type);

const char **pl_jni_texts(JNIEnv *env, jobjectArray array, struct pl_arena *arena, uint32_t *count);
/* Null for a null string, or with an exception pending. */
const char *pl_jni_text(JNIEnv *env, jstring string, struct pl_arena *arena);

#endif
