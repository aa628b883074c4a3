/* Opening reports, and the calls that answer with a table. */
#include "queries.h"

#include "handles.h"
#include "natives.h"

static jlong create_cancel(PL_NATIVE)
{
    struct pl_cancel *cancel;
    if (pl_jni_failed(env, pl_cancel_create(&cancel)))
        return 0;
    return pl_handle_open(env, PL_HANDLE_CANCEL, cancel, NULL);
}

static void request_cancel(PL_NATIVE, jlong handle)
{
    PL_AUTO_REFERENCE struct pl_reference cancel = pl_reference_take(env, handle, PL_HANDLE_CANCEL);
    if (cancel.object)
        pl_cancel_request(cancel.object);
}

static jlong open_report(PL_NATIVE, jstring path)
{
    PL_AUTO_ARENA struct pl_arena arena = {0};
    const char *text = pl_jni_text(env, path, &arena);
    struct pl_report *report;
    if (!text || pl_jni_failed(env, pl_report_open(text, &report)))
        return 0;
    return pl_handle_open(env, PL_HANDLE_REPORT, report, NULL);
}

static jlong list_catalog(PL_NATIVE, jstring folder)
{
    PL_AUTO_ARENA struct pl_arena arena = {0};
    const char *text = pl_jni_text(env, folder, &arena);
    struct pl_table *table;
    if (!text || pl_jni_failed(env, pl_catalog_list(text, &table)))
        return 0;
    return pl_handle_open(env, PL_HANDLE_TABLE, table, NULL);
}

void pl_jni_read_selection(const struct pl_fields *fields, struct pl_selection *selection)
{
    selection->size = sizeof *selection;
    selection->pids = pl_fields_ints(fields, "pids", &selection->pid_count);
    selection->tids = pl_fields_ints(fields, "tids", &selection->tid_count);
    selection->cpus = pl_fields_ints(fields, "cpus", &selection->cpu_count);
    selection->from_ns = pl_fields_long(fields, "fromNs");
    selection->to_ns = pl_fields_long(fields, "toNs");
    selection->span = pl_fields_name(fields, "span");
    selection->span_min_ns = pl_fields_long(fields, "spanMinNs");
    selection->span_count = pl_fields_long(fields, "spanCount");
    selection->source = pl_fields_name(fields, "source");
}

/* Java gives the rules as one array, with `from` and `to` in turn. */
static void read_source_rules(const struct pl_fields *fields, struct pl_query *query)
{
    uint32_t count;
    const char **texts = pl_fields_texts(fields, "sourceRules", &count);
    if (count < 2)
        return;
    struct pl_source_rule *rules = pl_arena_allocate(fields->arena, count / 2, sizeof *rules);
    if (!rules) {
        pl_jni_failed(fields->env, pl_error_no_memory());
        return;
    }
    for (size_t index = 0; index < count / 2; index++)
        rules[index] = (struct pl_source_rule){sizeof *rules, .from = texts[2 * index],
                                               .to = texts[2 * index + 1]};
    query->source_rules = rules;
    query->source_rule_count = count / 2;
}

void pl_jni_read_query(const struct pl_fields *fields, struct pl_query *query,
                       struct pl_selection *selection)
{
    *query = (struct pl_query){.size = sizeof *query, .selection = selection};
    query->view = pl_fields_int(fields, "view");
    query->flags = pl_fields_int(fields, "flags");
    query->function = pl_fields_int(fields, "function");
    query->file = pl_fields_name(fields, "file");
    query->filter = pl_fields_name(fields, "filter");
    query->node = pl_fields_long(fields, "node");
    query->depth = pl_fields_int(fields, "depth");
    query->limit = pl_fields_int(fields, "limit");
    query->min_percent = pl_fields_double(fields, "minPercent");
    uint32_t expanded_count;
    query->expanded = pl_fields_longs(fields, "expanded", &expanded_count);
    query->expanded_count = expanded_count;
    query->series = pl_fields_texts(fields, "series", &query->series_count);
    query->bins = pl_fields_int(fields, "bins");
    const struct pl_fields chosen =
        pl_fields_object(fields, "selection", PL_JAVA_TYPE("Selection"));
    pl_jni_read_selection(&chosen, selection);
    read_source_rules(fields, query);
}

static jlong run_query(PL_NATIVE, jlong report_handle, jobject request, jstring program,
                       jlong cancel_handle)
{
    PL_AUTO_ARENA struct pl_arena arena = {0};
    struct pl_selection selection = {0};
    struct pl_query query;
    pl_jni_read_query(&(struct pl_fields){env, request, &arena}, &query, &selection);
    query.program = pl_jni_text(env, program, &arena);

    PL_AUTO_REFERENCE struct pl_reference report =
        pl_reference_take(env, report_handle, PL_HANDLE_REPORT);
    PL_AUTO_REFERENCE struct pl_reference cancel =
        pl_reference_take(env, cancel_handle, PL_HANDLE_CANCEL);
    struct pl_table *table;
    if (!cancel.object ||
        pl_jni_failed(env, pl_query_run(report.object, &query, cancel.object, &table)))
        return 0;
    return pl_handle_open(env, PL_HANDLE_TABLE, table, &report);
}

jboolean pl_jni_register_queries(JNIEnv *env, jclass class)
{
    static const JNINativeMethod methods[] = {
        {"createCancel", "()J", create_cancel},
        {"requestCancel", "(J)V", request_cancel},
        {"openReport", "(" PL_JAVA_STRING ")J", open_report},
        {"listCatalog", "(" PL_JAVA_STRING ")J", list_catalog},
        {"runQuery", "(J" PL_JAVA_TYPE("Query") PL_JAVA_STRING "J)J", run_query},
    };
    return PL_REGISTER(env, class, methods);
}
