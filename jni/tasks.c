/* Starting analyses, and following tasks. */
#include "handles.h"
#include "marshal.h"
#include "natives.h"
#include "pathline.h"

static jlong start_analysis(PL_NATIVE, jobject request, jstring program)
{
    PL_AUTO_ARENA struct pl_arena arena = {0};
    const struct pl_fields fields = {env, request, &arena};
    struct pl_analysis_options options = {.size = sizeof options};
    options.program = pl_jni_text(env, program, &arena);
    options.input = pl_fields_text(&fields, "input");
    options.output = pl_fields_text(&fields, "output");
    options.images = pl_fields_texts(&fields, "images", &options.image_count);
    options.sysroot = pl_fields_text(&fields, "sysroot");
    options.flags = pl_fields_int(&fields, "flags");
    options.kallsyms = pl_fields_text(&fields, "kallsyms");

    struct pl_task *task;
    if ((*env)->ExceptionCheck(env) || pl_jni_failed(env, pl_analysis_start(&options, &task)))
        return 0;
    return pl_handle_open(env, PL_HANDLE_TASK, task, NULL);
}

static jobject poll_task(PL_NATIVE, jlong handle, jint timeout_ms)
{
    PL_AUTO_REFERENCE struct pl_reference task = pl_reference_take(env, handle, PL_HANDLE_TASK);
    const struct pl_task_event *event;
    if (!task.object || pl_jni_failed(env, pl_task_poll(task.object, (uint32_t)timeout_ms, &event)))
        return NULL;
    jbyteArray text = pl_jni_bytes(env, event->text);
    jbyteArray detail = pl_jni_bytes(env, event->detail);
    jclass type = detail ? (*env)->FindClass(env, PL_JAVA_PACKAGE "TaskEvent") : NULL;
    jmethodID constructor =
        type ? (*env)->GetMethodID(env, type, "<init>", "(I[B[BJJJJJJ)V") : NULL;
    if (!constructor)
        return NULL;
    return (*env)->NewObject(env, type, constructor, (jint)event->kind, text, detail,
                             (jlong)event->done, (jlong)event->total, (jlong)event->elapsed_ns,
                             (jlong)event->bytes, (jlong)event->samples, (jlong)event->lost);
}

static void end_task(PL_NATIVE, jlong handle, jboolean keep)
{
    PL_AUTO_REFERENCE struct pl_reference task = pl_reference_take(env, handle, PL_HANDLE_TASK);
    if (task.object)
        (keep ? pl_task_stop : pl_task_cancel)(task.object);
}

jboolean pl_jni_register_tasks(JNIEnv *env, jclass class)
{
    static const JNINativeMethod methods[] = {
        {"startAnalysis", "(" PL_JAVA_TYPE("AnalysisRequest") PL_JAVA_STRING ")J", start_analysis},
        {"pollTask", "(JI)" PL_JAVA_TYPE("TaskEvent"), poll_task},
        {"endTask", "(JZ)V", end_task},
    };
    return PL_REGISTER(env, class, methods);
}
