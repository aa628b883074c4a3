/* pathline-agent: the program that runs on the target. */
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "agent/listen.h"
#include "agent/options.h"
#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "wire/address.h"

enum {
    EXIT_USAGE = 2,
};

static const struct pl_policy OWNER = {.allows_command = true};

static struct pl_error *record_into(struct pl_store *store, const struct pl_settings *settings)
{
    PL_CLEANUP(pl_link_deinit) struct pl_link link;
    pl_link_init(&link, -1, -1, store);
    struct pl_error *error = pl_perform(&link, PL_OPERATION_RECORD, settings, &OWNER);
    pl_link_close(&link);
    if (!error)
        error = PL_TAKE(link.failure);
    if (error && !link.status.elapsed_ns) {
        pl_store_discard(store);
        return error;
    }
    if (error)
        error = pl_store_keep(store, error);
    /* A board is often switched off as soon as its prompt is back. */
    struct pl_error *unsynced = pl_store_sync(store);
    if (error) {
        pl_error_destroy(unsynced);
        return error;
    }
    PL_TRY(unsynced);
    fprintf(stderr, "pathline-agent: recorded %" PRIu64 " samples in %.2f s, %" PRIu64 " lost\n",
            link.status.samples, (double)link.status.elapsed_ns / PL_NS_PER_SECOND,
            link.status.lost);
    return NULL;
}

static struct pl_error *record(const struct pl_agent_options *options)
{
    PL_AUTO_BUFFER struct pl_buffer payload = {0};
    PL_AUTO_FREE char *unused_name = pl_capture_unused_name();
    struct pl_settings settings;
    PL_TRY(pl_settings_encode(&options->capture, false, &payload));
    PL_TRY_ALLOC(unused_name &&
                 pl_payload_decode(PL_CHUNK_SETTINGS, pl_buffer_bytes(&payload), &settings));
    struct pl_store *store;
    PL_TRY(
        pl_store_create(options->capture.output ? options->capture.output : unused_name, &store));
    struct pl_error *error = record_into(store, &settings);
    pl_store_destroy(store);
    return error;
}

static struct pl_error *listen_for_hosts(const struct pl_agent_options *options)
{
    const struct pl_capture_options *capture = &options->capture;
    if (capture->command_count > 1)
        return pl_error_create(PL_ERROR_ARGUMENT, "listen takes one address");
    PL_AUTO_FREE char *token = NULL;
    PL_AUTO_BUFFER struct pl_buffer counter_file = {0};
    if (options->token_file)
        PL_TRY(pl_token_load(options->token_file, &token));
    if (capture->counter_file)
        PL_TRY(pl_counter_file_load(capture->counter_file, &counter_file));
    struct pl_policy policy = {token ? token : getenv("PATHLINE_TOKEN"), options->allows_command,
                               pl_buffer_bytes(&counter_file)};
    PL_TRY(pl_policy_check(&policy));
    return pl_listen(capture->command_count ? capture->command[0] : "", policy);
}

static struct pl_error *run(int count, char **words)
{
    bool is_record = pl_equals(words[0], "record");
    PL_CLEANUP(pl_agent_options_deinit) struct pl_agent_options options = {0};
    if (is_record || pl_equals(words[0], "listen"))
        PL_TRY(pl_agent_options_init(&options, count, words));
    else if (pl_equals(words[0], "--help") || pl_equals(words[0], "-h"))
        options.wants_help = true;
    else if (!pl_equals(words[0], "--version"))
        return pl_error_create(PL_ERROR_ARGUMENT, "unknown verb \"%s\"", words[0]);
    if (options.wants_help || *words[0] == '-') {
        fputs(options.wants_help ? pl_agent_usage : "pathline-agent " PL_VERSION "\n", stdout);
        return NULL;
    }
    return is_record ? record(&options) : listen_for_hosts(&options);
}

/* A copy that the host made removes itself first, so that even a power cut leaves nothing. */
static int serve_standard_streams(const char *program, bool is_copy)
{
    PL_AUTO_FREE char *folder = pl_path_folder(program);
    if (is_copy && folder && unlink(program) == 0)
        rmdir(folder);
    if (!pl_succeeded(pl_file_write(STDOUT_FILENO, "", PL_AGENT_READY, strlen(PL_AGENT_READY))))
        return EXIT_FAILURE;
    return pl_serve(STDIN_FILENO, STDOUT_FILENO, &OWNER);
}

/* The verbs that start with "serve" are for the host's own use. */
int main(int count, char **words)
{
    signal(SIGPIPE, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    if (count < 2) {
        fputs(pl_agent_usage, stderr);
        return EXIT_USAGE;
    }
    if (pl_equals(words[1], "serve-channel")) {
        pl_keep_from_children(PL_CHANNEL_FD);
        return pl_serve(PL_CHANNEL_FD, PL_CHANNEL_FD, &OWNER);
    }
    if (pl_equals(words[1], "serve") || pl_equals(words[1], "serve-once"))
        return serve_standard_streams(words[0], pl_equals(words[1], "serve-once"));
    struct pl_error *error = pl_shortage_explain(run(count - 1, words + 1));
    if (!error)
        return EXIT_SUCCESS;
    bool is_usage = pl_error_code(error) == PL_ERROR_ARGUMENT;
    const char *remedy = pl_error_remedy(error);
    fprintf(stderr, "pathline-agent: error: %s\n", pl_error_message(error));
    if (*remedy || is_usage)
        fprintf(stderr, "  remedy: %s\n", *remedy ? remedy : "see `pathline-agent --help`");
    pl_error_destroy(error);
    return is_usage ? EXIT_USAGE : EXIT_FAILURE;
}
