/* Sends files into the capture, a piece at a time, whenever the link has nothing better to do. */
#ifndef PL_AGENT_TRANSFER_H
#define PL_AGENT_TRANSFER_H

#include "agent/link.h"
#include "base/build_id.h"
#include "base/file.h"
#include "base/interner.h"

struct pl_transfer {
    enum pl_file_role role;
    const char *path; /* as the capture knows the file */
    const char *copy;
    struct pl_build_id build_id;
    uint64_t inode;
    uint32_t pid;
    int fd; /* or negative, to send `memory` or open `source` in its turn */
    const char *source;
    struct pl_bytes memory;   /* must outlast the transfer */
    const char *line_ending;  /* of kallsyms: send only the lines that end so; null for all */
    struct pl_file_info info; /* an image must still be like this when it has been read */
    bool awaits_answer;
    bool is_unwanted;
};

/* Zeroed but for `link`, it is ready. */
struct pl_transfers {
    struct pl_link *link;
    PL_VECTOR(struct pl_transfer) queue;
    size_t first;
    uint64_t read_bytes; /* of the first */
    uint64_t sent_bytes;
    uint64_t stepped_ns; /* since the start of the capture */
    struct pl_interner texts;
    struct pl_buffer piece;
    struct pl_buffer partial_line;
    struct pl_packer chunk_packer;
    struct pl_packer frame_packer;
};

void pl_transfers_deinit(struct pl_transfers *transfers);

/* Takes the descriptor, and copies the texts. A copy's name is sent only once. */
struct pl_error *pl_transfers_add(struct pl_transfers *transfers, struct pl_transfer transfer);
void pl_transfers_take_answer(struct pl_transfers *transfers, const struct pl_answer *answer);
/* Whether a step would do something now. */
bool pl_transfers_can_step(const struct pl_transfers *transfers);
void pl_transfers_step(struct pl_transfers *transfers);

static inline bool pl_transfers_are_done(const struct pl_transfers *transfers)
{
    return transfers->first == transfers->queue.count;
}

#endif
