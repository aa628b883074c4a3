/* What a host sends to the agent. It is only parsed and checked, never performed.
 * Input: a part for each chunk. */
#include "agent/counters/discover.h"
#include "agent/link.h"
#include "support/sealing.h"
#include "wire/settings.h"
#include "wire/spe_options.h"
#include "wire/store.h"

static void check_settings(const struct pl_settings *settings)
{
    accepted(pl_settings_check(settings));
    PL_CLEANUP(pl_counter_list_deinit) struct pl_counter_list counters = {0};
    accepted(pl_declare_counters(&counters, settings->counter_file));
    struct pl_bytes events = settings->events;
    for (const char *event; (event = pl_list_next(&events));) {
        struct pl_spe_options options;
        if (pl_is_spe_event(event))
            accepted(pl_spe_options_parse(event, &options));
    }
    struct pl_bytes command = settings->command;
    for (const char *word; (word = pl_list_next(&command));)
        digest_text(word);
    digest_text(settings->working_directory);
    digest_text(settings->user);
    digest_text(settings->process_name);
}

/* What was decoded must survive being encoded and decoded again. */
static void check_request(struct pl_bytes payload)
{
    struct pl_request request;
    struct pl_settings settings;
    if (!pl_payload_decode(PL_CHUNK_REQUEST, payload, &request) ||
        !pl_payload_decode(PL_CHUNK_SETTINGS, request.settings, &settings))
        return;
    digest_text(request.token);
    check_settings(&settings);
    PL_AUTO_BUFFER struct pl_buffer first = {0};
    PL_AUTO_BUFFER struct pl_buffer second = {0};
    pl_payload_encode(PL_CHUNK_SETTINGS, &settings, &first);
    REQUIRE(pl_payload_decode(PL_CHUNK_SETTINGS, pl_buffer_bytes(&first), &settings));
    pl_payload_encode(PL_CHUNK_SETTINGS, &settings, &second);
    REQUIRE(digest(pl_buffer_bytes(&first)) == digest(pl_buffer_bytes(&second)));
}

static void check_answer(struct pl_bytes payload)
{
    struct pl_answer answer;
    if (!pl_payload_decode(PL_CHUNK_ANSWER, payload, &answer))
        return;
    PL_AUTO_FREE char *path = pl_capture_file_path("capture", answer.copy);
    REQUIRE(!path || !strchr(answer.copy, '/'));
}

void fuzz(struct pl_bytes input)
{
    PL_CLEANUP(pl_link_deinit) struct pl_link link;
    pl_link_init(&link, -1, -1, NULL);
    for (struct pl_cursor cursor = pl_cursor_of(input); pl_cursor_left(&cursor) && !link.failure;) {
        put_chunk(next_part(&cursor), &link.inbox);
        for (struct pl_chunk chunk; pl_link_receive(&link, &chunk);) {
            PL_AUTO_FREE uint8_t *copy = copy_of(chunk.payload);
            struct pl_bytes payload = {copy, chunk.payload.size};
            if (chunk.kind == PL_CHUNK_REQUEST)
                check_request(payload);
            else if (chunk.kind == PL_CHUNK_ANSWER)
                check_answer(payload);
        }
    }
}
