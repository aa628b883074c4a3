/* What a gatord replies, through a whole survey or capture.
 * Input: the operation in a byte and the protocol in 16 bits; then a part for each reply, with its
 * type in the first byte. Type 0 is bare bytes. The replies lie in the inbox of a socket pair whose
 * other end is closed, and nothing here makes the host connect again. */
#include <sys/socket.h>

#include "base/file.h"
#include "capture/gatord/recording.h"
#include "capture/gatord/serve.h"
#include "support/harness.h"

static void fill_inbox(struct pl_cursor replies, struct pl_buffer *inbox)
{
    while (pl_cursor_left(&replies)) {
        struct pl_cursor reply = pl_cursor_of(next_part(&replies));
        uint8_t type = pl_cursor_u8(&reply);
        if (type) {
            pl_buffer_put_u8(inbox, type);
            pl_buffer_put_u32(inbox, (uint32_t)pl_cursor_left(&reply));
        }
        pl_buffer_put(inbox, reply.next, pl_cursor_left(&reply));
    }
}

static void serve(struct pl_cursor replies, enum pl_operation operation, uint32_t protocol)
{
    int ends[2];
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0);
    pl_file_close(&ends[1]);
    PL_CLEANUP(pl_connection_deinit) struct pl_connection connection = {ends[0], .errors_fd = -1};
    fill_inbox(replies, &connection.inbox);
    struct pl_capture_request request = {operation, scratch_path("output.apc"),
                                         .route = {"the fuzzer", .cancel_fd = -1}};
    struct pl_daemon_link daemon = {&request.route, .is_gatord = true, .protocol = protocol};
    atomic_uint interrupts = 0;
    struct pl_gatord gatord = {NULL, &request, &daemon, &connection, &interrupts, true};
    accepted(pl_gatord_serve(&gatord));
    pl_folder_remove(request.output);
}

static struct pl_bytes next_document(struct pl_cursor *replies)
{
    struct pl_cursor reply = pl_cursor_at(next_part(replies), 1);
    return pl_cursor_bytes(&reply, pl_cursor_left(&reply));
}

static void choose_counters(struct pl_cursor replies)
{
    static const char *const events[] = {"cycles@1000", "instructions", "*Bus*", "spe/loads"};
    struct pl_bytes counters = next_document(&replies);
    PL_CLEANUP(pl_gator_offer_deinit) struct pl_gator_offer offer = {0};
    if (!accepted(pl_gator_offer_read(&offer, counters, next_document(&replies))))
        return;
    PL_CLEANUP(pl_gator_configuration_deinit) struct pl_gator_configuration chosen = {0};
    for (size_t i = 0; i < PL_COUNT_OF(events); i++)
        accepted(pl_gator_offer_choose(&offer, events[i], &chosen));
    PL_AUTO_BUFFER struct pl_buffer document = {0};
    accepted(pl_gator_configuration_write(&chosen, &document));
}

void fuzz(struct pl_bytes input)
{
    struct pl_cursor cursor = pl_cursor_of(input);
    enum pl_operation operation = pl_cursor_u8(&cursor) % (PL_OPERATION_DESCRIBE + 1);
    uint32_t protocol = pl_cursor_u16(&cursor);
    serve(cursor, operation, protocol);
    if (operation == PL_OPERATION_LIST_COUNTERS)
        choose_counters(cursor);
}
