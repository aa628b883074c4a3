#include "marshal.h"

#include <string.h>

static bool is_failing(JNIEnv *env)
{
    return (*env)->ExceptionCheck(env);
}

jbyteArray pl_jni_bytes(JNIEnv *env, const char *text)
{
    if (is_failing(env))
        return NULL;
    jsize size = (jsize)strnlen(text, INT32_MAX);
    jbyteArray bytes = (*env)->NewByteArray(env, size);
    if (bytes)
        (*env)->SetByteArrayRegion(env, bytes, 0, size, (const jbyte *)text);
    return is_failing(env) ? NULL : bytes;
}

static void throw_error(JNIEnv *env, const struct pl_error *error)
{
    jbyteArray message = pl_jni_bytes(env, pl_error_message(error));
    jbyteArray remedy = pl_jni_bytes(env, pl_error_remedy(error));
    jclass class = remedy ? (*env)->FindClass(env, PL_JAVA_PACKAGE "PathlineException") : NULL;
    jmethodID constructor = class ? (*env)->GetMethodID(env, class, "<init>", "(I[B[B)V") : NULL;
    if (!constructor)
        return;
    jint code = (jint)pl_error_code(error);
    jthrowable exception = (*env)->NewObject(env, class, constructor, code, message, remedy);
    if (!is_failing(env))
        (*env)->Throw(env, exception);
}

bool pl_jni_failed(JNIEnv *env, struct pl_error *error)
{
    if (error)
        throw_error(env, error);
    return !pl_succeeded(error);
}

/* Room for the items of `array`, and a zeroed one after them. */
static void *allocate_for(JNIEnv *env, jarray array, size_t item_size, struct pl_arena *arena,
                          uint32_t *count)
{
    *count = 0;
    if (is_failing(env) || !array)
        return NULL;
    uint32_t length = (uint32_t)(*env)->GetArrayLength(env, array);
    void *items = pl_arena_allocate(arena, (size_t)length + 1, item_size);
    if (items)
        *count = length;
    else
        pl_jni_failed(env, pl_error_no_memory());
    return items;
}

const char *pl_jni_text(JNIEnv *env, jstring string, struct pl_arena *arena)
{
    if (is_failing(env) || !string)
        return NULL;
    jclass class = (*env)->FindClass(env, PL_JAVA_NATIVE);
    jmethodID encode =
        class ? (*env)->GetStaticMethodID(env, class, "encode", "(" PL_JAVA_STRING ")[B") : NULL;
    if (!encode)
        return NULL;
    jbyteArray bytes = (*env)->CallStaticObjectMethod(env, class, encode, string);
    uint32_t size;
    char *text = allocate_for(env, bytes, 1, arena, &size);
    if (text)
        (*env)->GetByteArrayRegion(env, bytes, 0, (jsize)size, (jbyte *)text);
    (*env)->DeleteLocalRef(env, bytes);
    (*env)->DeleteLocalRef(env, class);
    return text;
}

static jfieldID find_field(const struct pl_fields *fields, const char *name, const char *type)
{
    JNIEnv *env = fields->env;
    if (is_failing(env) || !fields->object)
        return NULL;
    jclass class = (*env)->GetObjectClass(env, fields->object);
    jfieldID field = (*env)->GetFieldID(env, class, name, type);
    (*env)->DeleteLocalRef(env, class);
    return field;
}

uint32_t pl_fields_int(const struct pl_fields *fields, const char *name)
{
    jfieldID field = find_field(fields, name, "I");
    return field ? (uint32_t)(*fields->env)->GetIntField(fields->env, fields->object, field) : 0;
}

uint64_t pl_fields_long(const struct pl_fields *fields, const char *name)
{
    jfieldID field = find_field(fields, name, "J");
    return field ? (uint64_t)(*fields->env)->GetLongField(fields->env, fields->object, field) : 0;
}

double pl_fields_double(const struct pl_fields *fields, const char *name)
{
    jfieldID field = find_field(fields, name, "D");
    return field ? (*fields->env)->GetDoubleField(fields->env, fields->object, field) : 0;
}

struct pl_fields pl_fields_object(const struct pl_fields *fields, const char *name,
                                  const char *type)
{
    JNIEnv *env = fields->env;
    jfieldID field = find_field(fields, name, type);
    jobject object = field ? (*env)->GetObjectField(env, fields->object, field) : NULL;
    return (struct pl_fields){env, object, fields->arena};
}

const char *pl_fields_text(const struct pl_fields *fields, const char *name)
{
    jstring string = pl_fields_object(fields, name, PL_JAVA_STRING).object;
    const char *text = pl_jni_text(fields->env, string, fields->arena);
    (*fields->env)->DeleteLocalRef(fields->env, string);
    return text;
}

static bool is_escaped_byte(const char *text)
{
    return strncmp(text, "\\x", 2) == 0 && strspn(text + 2, "89abcdef") >= 1 &&
           strspn(text + 2, "0123456789abcdef") >= 2;
}

const char *pl_fields_name(const struct pl_fields *fields, const char *name)
{
    char *text = (char *)pl_fields_text(fields, name); /* the arena's own copy */
    if (!text)
        return NULL;
    char *end = text;
    for (const char *next = text; *next; end++) {
        if (is_escaped_byte(next)) {
            *end = (char)strtoul((char[]){next[2], next[3], '\0'}, NULL, 16);
            next += strlen("\\xNN");
        } else {
            *end = *next++;
        }
    }
    *end = '\0';
    return text;
}

const char **pl_jni_texts(JNIEnv *env, jobjectArray array, struct pl_arena *arena, uint32_t *count)
{
    const char **texts = allocate_for(env, array, sizeof *texts, arena, count);
    for (uint32_t index = 0; index < *count && !is_failing(env); index++) {
        jstring string = (*env)->GetObjectArrayElement(env, array, (jsize)index);
        texts[index] = pl_jni_text(env, string, arena);
        (*env)->DeleteLocalRef(env, string);
    }
    return texts;
}

const char **pl_fields_texts(const struct pl_fields *fields, const char *name, uint32_t *count)
{
    jobjectArray array = pl_fields_object(fields, name, "[" PL_JAVA_STRING).object;
    return pl_jni_texts(fields->env, array, fields->arena, count);
}

const uint32_t *pl_fields_ints(const struct pl_fields *fields, const char *name, uint32_t *count)
{
    JNIEnv *env = fields->env;
    jintArray array = pl_fields_object(fields, name, "[I").object;
    uint32_t *numbers = allocate_for(env, array, sizeof *numbers, fields->arena, count);
    if (numbers)
        (*env)->GetIntArrayRegion(env, array, 0, (jsize)*count, (jint *)numbers);
    return numbers;
}

const uint64_t *pl_fields_longs(const struct pl_fields *fields, const char *name, uint32_t *count)
{
    JNIEnv *env = fields->env;
    jlongArray array = pl_fields_object(fields, name, "[J").object;
    uint64_t *numbers = allocate_for(env, array, sizeof *numbers, fields->arena, count);
    if (numbers)
        (*env)->GetLongArrayRegion(env, array, 0, (jsize)*count, (jlong *)numbers);
    return numbers;
}
