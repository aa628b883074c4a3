/* Takes a host's request, checks it, and performs it. */
#include "agent/serve.h"

#include <inttypes.h>
#include <string.h>

#include "agent/counters/discover.h"
#include "agent/doctor.h"
#include "agent/features.h"
#include "agent/recorder.h"
#include "base/clock.h"

enum {
    REQUEST_SECONDS = 10, /* that a stranger may hold a connection without a token */
    WAIT_MS = 250,
};

/* Takes the same time wherever the first difference is. */
static bool is_same_token(const char *given, const char *token)
{
    size_t given_length = strlen(given);
    size_t length = strlen(token);
    unsigned difference = given_length != length;
    for (size_t i = 0; i < length; i++)
        difference |= (unsigned char)(token[i] ^ given[i < given_length ? i : given_length]);
    return !difference;
}

static struct pl_error *await_request(struct pl_link *link, const struct pl_policy *policy,
                                      struct pl_buffer *payload)
{
    uint64_t deadline_ns = pl_clock_monotonic_ns() + REQUEST_SECONDS * PL_NS_PER_SECOND;
    struct pl_chunk chunk;
    while (!pl_link_receive(link, &chunk)) {
        if (link->failure || (policy->token && pl_clock_monotonic_ns() > deadline_ns))
            return pl_error_create(PL_ERROR_TARGET, "no request came");
        struct pollfd fds[PL_LINK_POLL_COUNT];
        pl_link_wait(link, fds, PL_COUNT_OF(fds), WAIT_MS);
    }
    if (chunk.kind != PL_CHUNK_REQUEST || chunk.packing != PL_PACKING_NONE)
        return pl_error_create(PL_ERROR_TARGET, "the host did not begin with a request");
    pl_buffer_put(payload, chunk.payload.data, chunk.payload.size);
    PL_TRY_ALLOC(!payload->failed);
    return NULL;
}

static struct pl_error *check_policy(const struct pl_policy *policy,
                                     const struct pl_settings *settings)
{
    if (settings->command.size && !policy->allows_command)
        return pl_error_advise(
            pl_error_create(PL_ERROR_PERMISSION, "this agent does not run commands"),
            "start it with --allow-command, or profile with -a, -p or --wait");
    if (settings->counter_file.size && policy->token)
        return pl_error_advise(
            pl_error_create(PL_ERROR_PERMISSION,
                            "a listening agent takes no counter file from the network"),
            "put the file on the target, and start the agent with --counter-file FILE");
    return NULL;
}

struct pl_error *pl_policy_check(const struct pl_policy *policy)
{
    PL_CLEANUP(pl_counter_list_deinit) struct pl_counter_list counters = {0};
    return pl_declare_counters(&counters, policy->counter_file);
}

static struct pl_error *list_counters(struct pl_link *link, struct pl_counter_list *list)
{
    struct pl_features features;
    PL_TRY(pl_features_probe(&features));
    PL_TRY(pl_discover_counters(list));
    pl_error_destroy(pl_discover_tracepoints(list, "*:*"));
    for (size_t i = 0; i < list->counters.count; i++) {
        const struct pl_counter *counter = list->counters.items[i];
        if (!counter->is_unlisted && (features.may_see_kernel || !counter->only_in_kernel))
            pl_link_send(link, PL_CHUNK_COUNTER, &counter->entry);
    }
    return NULL;
}

struct pl_error *pl_perform(struct pl_link *link, enum pl_operation operation,
                            const struct pl_settings *settings, const struct pl_policy *policy)
{
    PL_TRY(check_policy(policy, settings));
    PL_CLEANUP(pl_counter_list_deinit) struct pl_counter_list counters = {0};
    PL_TRY(pl_declare_counters(&counters, policy->counter_file));
    PL_TRY(pl_declare_counters(&counters, settings->counter_file));
    if (operation == PL_OPERATION_RECORD)
        return pl_record(link, settings, &counters);
    if (operation == PL_OPERATION_LIST_COUNTERS)
        PL_TRY(list_counters(link, &counters));
    else if (operation == PL_OPERATION_CHECK)
        PL_TRY(pl_examine_target(link, &counters));
    else
        return pl_error_create(PL_ERROR_UNSUPPORTED, "this agent does not know the request");
    PL_TRY_ALLOC(!pl_shortage_take());
    pl_link_send(link, PL_CHUNK_END, &link->status);
    return NULL;
}

static struct pl_error *converse(struct pl_link *link, const struct pl_policy *policy,
                                 bool *is_trusted)
{
    pl_link_send(link, PL_CHUNK_HELLO,
                 &(struct pl_hello){PL_CAPTURE_VERSION, "pathline-agent " PL_VERSION});
    PL_AUTO_BUFFER struct pl_buffer payload = {0};
    PL_TRY(await_request(link, policy, &payload));
    struct pl_request request;
    struct pl_settings settings;
    if (!pl_payload_decode(PL_CHUNK_REQUEST, pl_buffer_bytes(&payload), &request) ||
        !pl_payload_decode(PL_CHUNK_SETTINGS, request.settings, &settings))
        return pl_error_create(PL_ERROR_TARGET, "the agent cannot read the request");
    if (policy->token && !is_same_token(request.token, policy->token))
        return pl_error_advise(
            pl_error_create(PL_ERROR_TOKEN, "the agent %s",
                            *request.token ? "refused the token" : "needs its token"),
            "put the token that it printed in PATHLINE_TOKEN, or in a file for --token-file");
    *is_trusted = true;
    if (request.version != PL_CAPTURE_VERSION)
        return pl_error_advise(pl_error_create(PL_ERROR_UNSUPPORTED,
                                               "the host speaks protocol %" PRIu64
                                               " and the agent %d",
                                               request.version, PL_CAPTURE_VERSION),
                               "use the agent that came with this Pathline");
    link->flags = request.flags;
    if (policy->token)
        link->flags |= PL_REQUEST_REMOTE | PL_REQUEST_RELAY_OUTPUT;
    return pl_perform(link, (enum pl_operation)request.operation, &settings, policy);
}

int pl_serve(int in_fd, int out_fd, const struct pl_policy *policy)
{
    PL_CLEANUP(pl_link_deinit) struct pl_link link;
    pl_link_init(&link, in_fd, out_fd, NULL);
    bool is_trusted = false;
    struct pl_error *error = pl_shortage_explain(converse(&link, policy, &is_trusted));
    if (error)
        pl_link_send(&link, PL_CHUNK_ERROR,
                     &(struct pl_notice){.code = pl_error_code(error),
                                         .text = pl_error_message(error),
                                         .remedy = pl_error_remedy(error)});
    if (is_trusted)
        pl_link_close(&link);
    else
        pl_link_tend(&link);
    return pl_succeeded(error) ? EXIT_SUCCESS : EXIT_FAILURE;
}
