/* The queue of files to send. */
#include "agent/transfer.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/cursor.h"
#include "base/text.h"

enum {
    PIECE_SIZE = 128 << 10,
    /* Compressing and sending disturb the profile. So files wait for the end of a short capture,
     * and trickle in a long one, which is then readable even if the board goes down. */
    QUIET_START_MS = 3000,
    TRICKLE_MS = 100,
};

void pl_transfers_deinit(struct pl_transfers *transfers)
{
    for (size_t i = 0; i < transfers->queue.count; i++)
        pl_file_close(&transfers->queue.items[i].fd);
    pl_vector_deinit(&transfers->queue);
    pl_interner_deinit(&transfers->texts);
    pl_buffer_deinit(&transfers->piece);
    pl_buffer_deinit(&transfers->partial_line);
    pl_packer_deinit(&transfers->chunk_packer);
    pl_packer_deinit(&transfers->frame_packer);
}

static void send_note(struct pl_link *link, enum pl_chunk_kind kind,
                      const struct pl_transfer *transfer)
{
    pl_link_send(link, kind,
                 &(struct pl_file_note){
                     .role = transfer->role,
                     .path = transfer->path,
                     .build_id = {transfer->build_id.bytes, transfer->build_id.size},
                     .inode = transfer->inode,
                     .pid = transfer->pid,
                     .size = transfer->info.size,
                     .copy = transfer->copy,
                 });
}

static bool keep_text(struct pl_transfers *transfers, const char **text)
{
    if (!*text)
        return true;
    uint32_t id = pl_intern(&transfers->texts, *text);
    *text = id == PL_NONE ? NULL : pl_interned(&transfers->texts, id);
    return *text;
}

struct pl_error *pl_transfers_add(struct pl_transfers *transfers, struct pl_transfer transfer)
{
    PL_AUTO_CLOSE int fd = transfer.fd;
    if (pl_interner_find(&transfers->texts, transfer.copy) != PL_NONE)
        return NULL;
    transfer.awaits_answer = (transfers->link->flags & PL_REQUEST_OFFER_FILES) &&
                             transfer.build_id.size && !transfer.memory.size;
    PL_TRY_ALLOC(keep_text(transfers, &transfer.path) && keep_text(transfers, &transfer.copy) &&
                 keep_text(transfers, &transfer.source) &&
                 keep_text(transfers, &transfer.line_ending) &&
                 pl_vector_push(&transfers->queue, transfer));
    fd = -1;
    if (transfer.awaits_answer)
        send_note(transfers->link, PL_CHUNK_OFFER, &transfer);
    return NULL;
}

void pl_transfers_take_answer(struct pl_transfers *transfers, const struct pl_answer *answer)
{
    for (size_t i = transfers->first; i < transfers->queue.count; i++) {
        struct pl_transfer *transfer = &transfers->queue.items[i];
        if (transfer->awaits_answer && pl_equals(transfer->copy, answer->copy)) {
            transfer->awaits_answer = false;
            transfer->is_unwanted = !answer->is_wanted;
        }
    }
}

bool pl_transfers_can_step(const struct pl_transfers *transfers)
{
    const struct pl_link *link = transfers->link;
    uint64_t due_ns =
        PL_MAX(QUIET_START_MS * PL_NS_PER_MS, transfers->stepped_ns + TRICKLE_MS * PL_NS_PER_MS);
    if ((link->flags & PL_REQUEST_REMOTE) && !link->status.is_finishing &&
        link->status.elapsed_ns < due_ns)
        return false;
    return !pl_transfers_are_done(transfers) && !transfers->link->is_holding &&
           !transfers->queue.items[transfers->first].awaits_answer &&
           pl_link_backlog(transfers->link) < PIECE_SIZE;
}

/* Fills the piece; it is shorter only at the end. Returns 0 or an errno. */
static int read_piece(struct pl_transfers *transfers, struct pl_transfer *transfer)
{
    struct pl_buffer *piece = &transfers->piece;
    piece->size = 0;
    if (transfer->memory.size) {
        size_t left = transfer->memory.size - (size_t)transfers->read_bytes;
        pl_buffer_put(piece, transfer->memory.data + transfers->read_bytes,
                      PL_MIN(left, (size_t)PIECE_SIZE));
        return 0;
    }
    if (transfer->fd < 0 &&
        (transfer->fd = open(transfer->source, O_RDONLY | O_CLOEXEC | O_NONBLOCK)) < 0)
        return errno;
    uint8_t *place = pl_buffer_extend(piece, PIECE_SIZE);
    if (!place)
        return ENOMEM;
    ssize_t got = 1;
    for (piece->size = 0; piece->size < PIECE_SIZE && got > 0; piece->size += (size_t)got) {
        got = TEMP_FAILURE_RETRY(read(transfer->fd, place + piece->size, PIECE_SIZE - piece->size));
        if (got < 0)
            return errno;
    }
    return 0;
}

static void filter_lines(struct pl_transfers *transfers, const char *ending)
{
    struct pl_buffer *text = &transfers->partial_line;
    pl_buffer_put(text, transfers->piece.data, transfers->piece.size);
    transfers->piece.size = 0;
    struct pl_cursor cursor = pl_cursor_of(pl_buffer_bytes(text));
    size_t length = strlen(ending);
    while (memchr(cursor.next, '\n', pl_cursor_left(&cursor))) {
        struct pl_bytes line = pl_cursor_line(&cursor);
        if (line.size >= length && memcmp(line.data + line.size - length, ending, length) == 0)
            pl_buffer_put(&transfers->piece, line.data, line.size + 1);
    }
    pl_buffer_drop(text, pl_cursor_offset(&cursor));
}

static void send_piece(struct pl_transfers *transfers, const struct pl_transfer *transfer,
                       bool is_last)
{
    struct pl_link *link = transfers->link;
    PL_AUTO_BUFFER struct pl_buffer packed = {0};
    if (transfer->line_ending)
        filter_lines(transfers, transfer->line_ending);
    struct pl_piece piece = {transfer->copy, transfers->sent_bytes, is_last,
                             .data = pl_buffer_bytes(&transfers->piece)};
    /* Sources are compared with this time, so it is only of use from the host's own clock. */
    if (!link->store && !(link->flags & PL_REQUEST_REMOTE))
        piece.modified_ns = transfer->info.modified_ns;
    if (transfer->role == PL_ROLE_KALLSYMS) {
        pl_packer_put_frame(&transfers->frame_packer, piece.data, &packed);
        piece.data = pl_buffer_bytes(&packed);
        pl_link_send(link, PL_CHUNK_PIECE, &piece);
    } else if (link->flags & PL_REQUEST_REMOTE) {
        pl_payload_encode(PL_CHUNK_PIECE, &piece, &packed);
        pl_link_send_packed(link, &transfers->chunk_packer, PL_CHUNK_PIECE,
                            pl_buffer_bytes(&packed));
    } else {
        pl_link_send(link, PL_CHUNK_PIECE, &piece);
    }
    link->outbox.failed |= packed.failed || transfers->piece.failed;
    transfers->sent_bytes += piece.data.size;
}

static bool has_changed(const struct pl_transfer *transfer)
{
    if (transfer->role != PL_ROLE_IMAGE || transfer->fd < 0)
        return false;
    struct pl_file_info now = pl_file_info(transfer->fd);
    return now.inode != transfer->info.inode || now.size != transfer->info.size ||
           now.modified_ns != transfer->info.modified_ns;
}

/* Returns whether the transfer is over. */
static bool advance(struct pl_transfers *transfers, struct pl_transfer *transfer)
{
    if (transfer->is_unwanted) {
        send_note(transfers->link, PL_CHUNK_FILE, transfer);
        return true;
    }
    int failure = read_piece(transfers, transfer);
    if (failure || has_changed(transfer)) {
        pl_link_warn(transfers->link, "give the analysis a copy, with --image or --kallsyms",
                     "the capture has no copy of %s: %s", transfer->path,
                     failure ? strerror(failure) : "it changed while it was in use");
        return true;
    }
    bool is_last = transfers->piece.size < PIECE_SIZE;
    transfers->read_bytes += transfers->piece.size;
    send_piece(transfers, transfer, is_last);
    if (is_last)
        send_note(transfers->link, PL_CHUNK_FILE, transfer);
    return is_last;
}

void pl_transfers_step(struct pl_transfers *transfers)
{
    if (!pl_transfers_can_step(transfers))
        return;
    struct pl_transfer *transfer = &transfers->queue.items[transfers->first];
    transfers->stepped_ns = transfers->link->status.elapsed_ns;
    if (!advance(transfers, transfer))
        return;
    pl_file_close(&transfer->fd);
    transfers->read_bytes = transfers->sent_bytes = 0;
    transfers->partial_line.size = 0;
    if (++transfers->first == transfers->queue.count)
        transfers->first = transfers->queue.count = 0;
}
