/* The public functions that reach a target. Each starts a worker, which does the rest. */
#include "base/api.h"
#include "base/c_locale.h"
#include "capture/request.h"
#include "gator/names.h"
#include "query/table.h"
#include "target/daemon.h"
#include "task/task.h"
#include "wire/settings.h"

static struct pl_task_plan plan_for(const struct pl_capture_options *options,
                                    const struct pl_buffer *request)
{
    return (struct pl_task_plan){
        .program = options->program,
        .kind = "record",
        .request = pl_buffer_bytes(request),
        .ends_by_itself = true,
        .shares_terminal = options->flags & PL_CAPTURE_SHARE_TERMINAL,
    };
}

static struct pl_error *check_request(struct pl_bytes bytes)
{
    struct pl_capture_request request;
    struct pl_settings settings;
    PL_TRY(pl_capture_request_decode(bytes, &request));
    PL_TRY_ALLOC(pl_payload_decode(PL_CHUNK_SETTINGS, request.settings, &settings));
    if (!*request.output)
        return pl_error_create(PL_ERROR_ARGUMENT, "the capture has no name");
    /* gatord needs to be told no scope. A listening agent checks for itself. */
    if (pl_is_daemon_address(request.route.address) && settings.scope == PL_SCOPE_COMMAND)
        settings.scope = PL_SCOPE_SYSTEM;
    return pl_settings_check(&settings);
}

struct pl_error *pl_capture_start(const struct pl_capture_options *options, struct pl_task **task)
{
    PL_USE_C_LOCALE();
    struct pl_capture_options copy;
    PL_TRY(pl_options_copy(options, &copy, sizeof copy));
    PL_AUTO_BUFFER struct pl_buffer request = {0};
    PL_TRY(pl_capture_request_encode(&copy, PL_OPERATION_RECORD, &request));
    PL_TRY(check_request(pl_buffer_bytes(&request)));
    struct pl_task_plan plan = plan_for(&copy, &request);
    return pl_task_start(&plan, task);
}

/* Adds the row for one chunk of a reply. False if the chunk is damaged. */
typedef bool row_writer(struct pl_table *table, const struct pl_chunk *chunk);

static struct pl_error *ask(const struct pl_capture_options *options, enum pl_operation operation,
                            struct pl_cancel *cancel, row_writer *put_row, struct pl_table *table)
{
    PL_USE_C_LOCALE();
    struct pl_capture_options copy;
    PL_TRY(pl_options_copy(options, &copy, sizeof copy));
    PL_AUTO_BUFFER struct pl_buffer request = {0};
    PL_TRY(pl_capture_request_encode(&copy, operation, &request));
    struct pl_task_plan plan = plan_for(&copy, &request);
    PL_AUTO_BUFFER struct pl_buffer reply = {0};
    PL_TRY(pl_task_run(&plan, cancel, &reply));
    struct pl_chunk chunk;
    for (size_t at = 0; at < reply.size; at += chunk.size) {
        struct pl_bytes rest = {reply.data + at, reply.size - at};
        if (pl_chunk_parse(rest, &chunk) != PL_CHUNK_WHOLE || !put_row(table, &chunk))
            return pl_error_create(PL_ERROR_TARGET, "the agent's answer is damaged");
    }
    return NULL;
}

static bool put_counter(struct pl_table *table, const struct pl_chunk *chunk)
{
    struct pl_counter_entry entry;
    if (!pl_payload_decode(PL_CHUNK_COUNTER, chunk->payload, &entry))
        return false;
    pl_table_put_text(table, entry.name);
    pl_table_put_text(table, entry.title);
    pl_table_put_text(table, entry.group);
    pl_table_put_text(table, entry.unit);
    pl_table_put_lasting_text(table,
                              entry.counter_class == PL_READING_DELTA ? "delta" : "absolute");
    pl_table_put_lasting_text(table, entry.can_sample ? "yes" : "no");
    pl_table_put_integer(table, entry.slots ? (int64_t)entry.slots : PL_NO_VALUE);
    pl_table_put_text(table, entry.cpus);
    PL_AUTO_ARENA struct pl_arena arena = {0};
    pl_table_put_text(table, pl_agent_name_of(entry.name, &arena));
    return true;
}

struct pl_error *pl_target_list_counters(const struct pl_capture_options *options,
                                         struct pl_cancel *cancel, struct pl_table **table)
{
    static const struct pl_column columns[] = {
        {"name", PL_FORMAT_TEXT},    {"title", PL_FORMAT_TEXT}, {"group", PL_FORMAT_TEXT},
        {"unit", PL_FORMAT_TEXT},    {"class", PL_FORMAT_TEXT}, {"sampling", PL_FORMAT_TEXT},
        {"slots", PL_FORMAT_NUMBER}, {"cpus", PL_FORMAT_TEXT},  {"alias", PL_FORMAT_TEXT},
    };
    PL_AUTO_TABLE struct pl_table *built = NULL;
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &built));
    PL_TRY(ask(options, PL_OPERATION_LIST_COUNTERS, cancel, put_counter, built));
    return pl_table_finish(&built, table);
}

static bool put_finding(struct pl_table *table, const struct pl_chunk *chunk)
{
    static const char *const verdicts[] = {"ok", "limited", "problem"};
    struct pl_notice finding;
    if (!pl_payload_decode(PL_CHUNK_FINDING, chunk->payload, &finding))
        return false;
    pl_table_put_text(table, finding.topic);
    pl_table_put_lasting_text(table, verdicts[PL_MIN(finding.code, (uint64_t)PL_VERDICT_PROBLEM)]);
    pl_table_put_text(table, finding.text);
    pl_table_put_text(table, finding.remedy);
    return true;
}

struct pl_error *pl_target_check(const struct pl_capture_options *options, struct pl_cancel *cancel,
                                 struct pl_table **table)
{
    static const struct pl_column columns[] = {{"topic", PL_FORMAT_TEXT},
                                               {"verdict", PL_FORMAT_TEXT},
                                               {"finding", PL_FORMAT_TEXT},
                                               {"remedy", PL_FORMAT_TEXT}};
    PL_AUTO_TABLE struct pl_table *built = NULL;
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &built));
    PL_TRY(ask(options, PL_OPERATION_CHECK, cancel, put_finding, built));
    return pl_table_finish(&built, table);
}
