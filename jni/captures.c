/* Starting captures, asking targets, and the files that keep a capture's settings. */
#include "handles.h"
#include "marshal.h"
#include "natives.h"
#include "pathline.h"

/* In the order of Target.Question. */
static struct pl_error *(*const QUESTIONS[])(const struct pl_capture_options *, struct pl_cancel *,
                                             struct pl_table **) = {
    pl_target_list_counters, pl_target_check, pl_target_describe};

/* A CaptureRequest, as the library takes it. */
struct request {
    struct pl_arena arena;
    struct pl_configuration *configuration;
    struct pl_capture_options options;
};

static void request_deinit(struct request *request)
{
    pl_configuration_destroy(request->configuration);
    pl_arena_deinit(&request->arena);
}

#define AUTO_REQUEST(name) PL_CLEANUP(request_deinit) struct request name = {0}

/* False, with an exception pending, on failure. Java gives keys and values in turn. */
static bool read_request(JNIEnv *env, jobject object, jstring program, struct request *request)
{
    const struct pl_fields fields = {env, object, &request->arena};
    uint32_t count;
    const char **texts = pl_fields_texts(&fields, "settings", &count);
    if ((*env)->ExceptionCheck(env) ||
        pl_jni_failed(env, pl_configuration_create(&request->configuration)))
        return false;
    for (uint32_t i = 0; i + 1 < count; i += 2) {
        if (pl_jni_failed(env,
                          pl_configuration_add(request->configuration, texts[i], texts[i + 1])))
            return false;
    }
    request->options.size = sizeof request->options;
    if (pl_jni_failed(env, pl_configuration_fill(request->configuration, &request->options)))
        return false;
    request->options.program = pl_jni_text(env, program, &request->arena);
    request->options.output = pl_fields_text(&fields, "output");
    request->options.token = pl_fields_text(&fields, "token");
    request->options.askpass = pl_fields_text(&fields, "askpass");
    return !(*env)->ExceptionCheck(env);
}

static jlong start_capture(PL_NATIVE, jobject object, jstring program)
{
    AUTO_REQUEST(request);
    struct pl_task *task;
    if (!read_request(env, object, program, &request) ||
        pl_jni_failed(env, pl_capture_start(&request.options, &task)))
        return 0;
    return pl_handle_open(env, PL_HANDLE_TASK, task, NULL);
}

static jlong ask_target(PL_NATIVE, jobject object, jint question, jstring program,
                        jlong cancel_handle)
{
    AUTO_REQUEST(request);
    if ((size_t)question >= PL_COUNT_OF(QUESTIONS) || !read_request(env, object, program, &request))
        return 0;
    PL_AUTO_REFERENCE struct pl_reference cancel =
        pl_reference_take(env, cancel_handle, PL_HANDLE_CANCEL);
    struct pl_table *table;
    if (!cancel.object ||
        pl_jni_failed(env, QUESTIONS[question](&request.options, cancel.object, &table)))
        return 0;
    return pl_handle_open(env, PL_HANDLE_TABLE, table, NULL);
}

static jlong discover_targets(PL_NATIVE, jobjectArray addresses, jboolean with_adb,
                              jlong cancel_handle)
{
    PL_AUTO_ARENA struct pl_arena arena = {0};
    struct pl_discovery_options options = {sizeof options,
                                           .flags = with_adb ? 0 : PL_DISCOVERY_NO_ADB};
    options.addresses = pl_jni_texts(env, addresses, &arena, &options.address_count);
    PL_AUTO_REFERENCE struct pl_reference cancel =
        pl_reference_take(env, cancel_handle, PL_HANDLE_CANCEL);
    struct pl_table *table;
    if (!cancel.object || pl_jni_failed(env, pl_target_discover(&options, cancel.object, &table)))
        return 0;
    return pl_handle_open(env, PL_HANDLE_TABLE, table, NULL);
}

static jlong import_settings(PL_NATIVE, jstring path, jboolean is_for_gatord)
{
    PL_AUTO_ARENA struct pl_arena arena = {0};
    const char *text = pl_jni_text(env, path, &arena);
    uint32_t daemon = is_for_gatord ? PL_DAEMON_GATORD : PL_DAEMON_AGENT;
    struct pl_table *table;
    if (!text || pl_jni_failed(env, pl_streamline_import_settings(text, daemon, &table)))
        return 0;
    return pl_handle_open(env, PL_HANDLE_TABLE, table, NULL);
}

static jlong export_settings(PL_NATIVE, jobject object, jint kind, jstring path)
{
    AUTO_REQUEST(request);
    const struct pl_fields fields = {env, object, &request.arena};
    uint32_t count;
    const char **images = pl_fields_texts(&fields, "images", &count);
    const char *text = pl_jni_text(env, path, &request.arena);
    struct pl_table *notes;
    if (!text || !read_request(env, object, NULL, &request) ||
        pl_jni_failed(env, pl_streamline_export_settings(&request.options, (uint32_t)kind, images,
                                                         count, text, &notes)))
        return 0;
    return pl_handle_open(env, PL_HANDLE_TABLE, notes, NULL);
}

static jlong list_snippets(PL_NATIVE)
{
    struct pl_table *table;
    if (pl_jni_failed(env, pl_snippets_list(&table)))
        return 0;
    return pl_handle_open(env, PL_HANDLE_TABLE, table, NULL);
}

static jlong load_configuration(PL_NATIVE, jstring path)
{
    AUTO_REQUEST(request);
    const char *text = pl_jni_text(env, path, &request.arena);
    struct pl_table *table;
    if (!text || pl_jni_failed(env, pl_configuration_load(text, &request.configuration)) ||
        pl_jni_failed(env, pl_configuration_list(request.configuration, &table)))
        return 0;
    return pl_handle_open(env, PL_HANDLE_TABLE, table, NULL);
}

static void save_configuration(PL_NATIVE, jobject object, jstring path)
{
    AUTO_REQUEST(request);
    const char *text = pl_jni_text(env, path, &request.arena);
    if (text && read_request(env, object, NULL, &request))
        pl_jni_failed(env, pl_configuration_save(request.configuration, text));
}

jboolean pl_jni_register_captures(JNIEnv *env, jclass class)
{
#define REQUEST PL_JAVA_TYPE("CaptureRequest")
    static const JNINativeMethod methods[] = {
        {"startCapture", "(" REQUEST PL_JAVA_STRING ")J", start_capture},
        {"askTarget", "(" REQUEST "I" PL_JAVA_STRING "J)J", ask_target},
        {"discoverTargets", "([" PL_JAVA_STRING "ZJ)J", discover_targets},
        {"importSettings", "(" PL_JAVA_STRING "Z)J", import_settings},
        {"exportSettings", "(" REQUEST "I" PL_JAVA_STRING ")J", export_settings},
        {"listSnippets", "()J", list_snippets},
        {"loadConfiguration", "(" PL_JAVA_STRING ")J", load_configuration},
        {"saveConfiguration", "(" REQUEST PL_JAVA_STRING ")V", save_configuration},
    };
#undef REQUEST
    return PL_REGISTER(env, class, methods);
}
