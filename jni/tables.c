/* Copying tables to Java, a column in each call. */
#include <string.h>

#include "handles.h"
#include "marshal.h"
#include "natives.h"
#include "pathline.h"

#define TAKE_TABLE(name, handle)                                                                   \
    PL_AUTO_REFERENCE struct pl_reference name = pl_reference_take(env, handle, PL_HANDLE_TABLE)

static jint count_rows(PL_NATIVE, jlong handle)
{
    TAKE_TABLE(table, handle);
    return table.object ? (jint)pl_table_row_count(table.object) : 0;
}

static jint count_columns(PL_NATIVE, jlong handle)
{
    TAKE_TABLE(table, handle);
    return table.object ? (jint)pl_table_column_count(table.object) : 0;
}

static jbyteArray column_name(PL_NATIVE, jlong handle, jint column)
{
    TAKE_TABLE(table, handle);
    if (!table.object)
        return NULL;
    return pl_jni_bytes(env, pl_table_column_name(table.object, (uint32_t)column));
}

static jint column_format(PL_NATIVE, jlong handle, jint column)
{
    TAKE_TABLE(table, handle);
    return table.object ? (jint)pl_table_column_format(table.object, (uint32_t)column) : 0;
}

static void sort_table(PL_NATIVE, jlong handle, jint column, jboolean descending)
{
    TAKE_TABLE(table, handle);
    if (table.object)
        pl_jni_failed(env, pl_table_sort(table.object, (uint32_t)column, descending));
}

/* Fills a long[] or a double[], whichever suits the column, from the first row. */
static void read_numbers(PL_NATIVE, jlong handle, jint column, jarray array)
{
    TAKE_TABLE(table, handle);
    if (!table.object)
        return;
    uint32_t count = (uint32_t)(*env)->GetArrayLength(env, array);
    bool is_real = pl_table_column_type(table.object, (uint32_t)column) == PL_COLUMN_REAL;
    void *cells = (*env)->GetPrimitiveArrayCritical(env, array, NULL);
    if (!cells)
        return;
    for (uint32_t row = 0; row < count; row++) {
        if (is_real)
            ((jdouble *)cells)[row] = pl_table_real(table.object, row, (uint32_t)column);
        else
            ((jlong *)cells)[row] = pl_table_integer(table.object, row, (uint32_t)column);
    }
    (*env)->ReleasePrimitiveArrayCritical(env, array, cells, 0);
}

/* Returns the column's texts end to end, and fills `ends` with where each one ends. */
static jbyteArray read_texts(PL_NATIVE, jlong handle, jint column, jintArray ends)
{
    TAKE_TABLE(table, handle);
    if (!table.object)
        return NULL;
    uint32_t count = (uint32_t)(*env)->GetArrayLength(env, ends);
    size_t size = 0;
    for (uint32_t row = 0; row < count; row++)
        size += strlen(pl_table_text(table.object, row, (uint32_t)column));
    PL_AUTO_FREE char *texts = size < INT32_MAX ? calloc(size + 1, 1) : NULL;
    PL_AUTO_FREE jint *offsets = calloc((size_t)count + 1, sizeof *offsets);
    if (!texts || !offsets) {
        pl_jni_failed(env, pl_error_no_memory());
        return NULL;
    }
    char *end = texts;
    for (uint32_t row = 0; row < count; row++) {
        end = stpcpy(end, pl_table_text(table.object, row, (uint32_t)column));
        offsets[row] = (jint)(end - texts);
    }
    (*env)->SetIntArrayRegion(env, ends, 0, (jsize)count, offsets);
    return pl_jni_bytes(env, texts);
}

jboolean pl_jni_register_tables(JNIEnv *env, jclass class)
{
    static const JNINativeMethod methods[] = {
        {"countRows", "(J)I", count_rows},      {"countColumns", "(J)I", count_columns},
        {"columnName", "(JI)[B", column_name},  {"columnFormat", "(JI)I", column_format},
        {"sortTable", "(JIZ)V", sort_table},    {"readIntegers", "(JI[J)V", read_numbers},
        {"readReals", "(JI[D)V", read_numbers}, {"readTexts", "(JI[I)[B", read_texts},
    };
    return PL_REGISTER(env, class, methods);
}
