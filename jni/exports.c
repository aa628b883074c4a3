/* Comparisons, and the calls that write a file. */
#include "base/replacement.h"
#include "handles.h"
#include "marshal.h"
#include "natives.h"
#include "pathline.h"
#include "queries.h"

enum {
    LOCAL_REFERENCES = 16 /* that reading one run takes */
};

struct call {
    struct pl_arena arena;
    struct pl_query query;
    struct pl_selection selection;
    struct pl_comparison comparison;
    struct pl_reference reports[2 * PL_MAX_RUNS];
    struct pl_reference cancel;
};

static void call_deinit(struct call *call)
{
    for (size_t index = 0; index < PL_COUNT_OF(call->reports); index++)
        pl_reference_drop(&call->reports[index]);
    pl_reference_drop(&call->cancel);
    pl_arena_deinit(&call->arena);
}

/* False with an exception pending. */
static bool read_request(JNIEnv *env, jobject request, jlong cancel, struct call *call)
{
    pl_jni_read_query(&(struct pl_fields){env, request, &call->arena}, &call->query,
                      &call->selection);
    call->cancel = pl_reference_take(env, cancel, PL_HANDLE_CANCEL);
    return call->cancel.object != NULL;
}

static void read_comparison(JNIEnv *env, jobject given, struct call *call)
{
    const struct pl_fields fields = {env, given, &call->arena};
    uint32_t count;
    const uint64_t *handles = pl_fields_longs(&fields, "reports", &count);
    jobjectArray selections =
        pl_fields_object(&fields, "selections", "[" PL_JAVA_TYPE("Selection")).object;
    uint32_t before_count = pl_fields_int(&fields, "beforeCount");
    call->comparison = (struct pl_comparison){.size = sizeof call->comparison,
                                              .flags = pl_fields_int(&fields, "flags")};
    if (!selections || count > PL_COUNT_OF(call->reports) || before_count > count)
        return;
    struct pl_run *runs = pl_arena_allocate(&call->arena, count + 1, sizeof *runs);
    struct pl_selection *copies = pl_arena_allocate(&call->arena, count + 1, sizeof *copies);
    if (!runs || !copies) {
        pl_jni_failed(env, pl_error_no_memory());
        return;
    }
    for (uint32_t index = 0; index < count; index++) {
        call->reports[index] = pl_reference_take(env, (jlong)handles[index], PL_HANDLE_REPORT);
        if (!call->reports[index].object || (*env)->PushLocalFrame(env, LOCAL_REFERENCES) != JNI_OK)
            return;
        jobject selection = (*env)->GetObjectArrayElement(env, selections, (jsize)index);
        pl_jni_read_selection(&(struct pl_fields){env, selection, &call->arena}, &copies[index]);
        (*env)->PopLocalFrame(env, NULL);
        runs[index] = (struct pl_run){sizeof *runs, .report = call->reports[index].object,
                                      .selection = &copies[index]};
    }
    call->comparison.before = runs;
    call->comparison.before_count = before_count;
    call->comparison.after = runs + before_count;
    call->comparison.after_count = count - before_count;
}

static jlong compare(PL_NATIVE, jobject comparison, jobject request, jlong cancel)
{
    PL_CLEANUP(call_deinit) struct call call = {0};
    read_comparison(env, comparison, &call);
    struct pl_table *table;
    if (!read_request(env, request, cancel, &call) ||
        pl_jni_failed(env, pl_compare(&call.comparison, &call.query, call.cancel.object, &table)))
        return 0;
    return pl_handle_open(env, PL_HANDLE_TABLE, table, NULL);
}

static struct pl_error *write_file(const struct call *call, enum pl_export_format format,
                                   const char *path)
{
    PL_AUTO_REPLACEMENT struct pl_replacement file;
    PL_TRY(pl_replacement_init(&file, path));
    PL_TRY(call->comparison.size ? pl_compare_export(&call->comparison, &call->query, format,
                                                     file.fd, call->cancel.object)
                                 : pl_export(call->reports[0].object, &call->query, format, file.fd,
                                             call->cancel.object));
    return pl_replacement_commit(&file);
}

static void export_comparison(PL_NATIVE, jobject comparison, jobject request, jint format,
                              jstring path, jlong cancel)
{
    PL_CLEANUP(call_deinit) struct call call = {0};
    const char *text = pl_jni_text(env, path, &call.arena);
    read_comparison(env, comparison, &call);
    if (read_request(env, request, cancel, &call))
        pl_jni_failed(env, write_file(&call, (enum pl_export_format)format, text));
}

static void export_report(PL_NATIVE, jlong report, jobject request, jint format, jstring path,
                          jlong cancel)
{
    PL_CLEANUP(call_deinit) struct call call = {0};
    const char *text = pl_jni_text(env, path, &call.arena);
    call.reports[0] = pl_reference_take(env, report, PL_HANDLE_REPORT);
    if (read_request(env, request, cancel, &call))
        pl_jni_failed(env, write_file(&call, (enum pl_export_format)format, text));
}

jboolean pl_jni_register_exports(JNIEnv *env, jclass class)
{
    static const JNINativeMethod methods[] = {
        {"compare", "(" PL_JAVA_TYPE("Comparison") PL_JAVA_TYPE("Query") "J)J", compare},
        {"exportComparison",
         "(" PL_JAVA_TYPE("Comparison") PL_JAVA_TYPE("Query") "I" PL_JAVA_STRING "J)V",
         export_comparison},
        {"exportReport", "(J" PL_JAVA_TYPE("Query") "I" PL_JAVA_STRING "J)V", export_report},
    };
    return PL_REGISTER(env, class, methods);
}
