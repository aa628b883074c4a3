/* What earlier analyses worked out from a section of a file, by key, in the cache. Each
 * analysis adds what it had to work out itself. */
#ifndef PL_IMAGE_MEMO_H
#define PL_IMAGE_MEMO_H

#include "image/elf_file.h"

struct pl_memo_entry {
    uint64_t key;
    struct pl_bytes value;
};

/* Zeroed, it knows and keeps nothing. */
struct pl_memo {
    const struct pl_elf *elf;
    const struct pl_elf_section *section; /* that it is worked out from */
    const char *kind;
    struct pl_bytes mapping;
    struct pl_bytes stored;                  /* the known entries, in that */
    PL_VECTOR(struct pl_memo_entry) entries; /* the first `known` are in order of key */
    size_t known;
};

/* For what comes from the debug information. */
struct pl_error *pl_memo_init(struct pl_memo *memo, const struct pl_elf *elf, const char *kind);
/* All copies of one build share this one, so its keys must tell if their code was patched. */
struct pl_error *pl_memo_init_for_code(struct pl_memo *memo, const struct pl_elf *elf,
                                       const char *kind);
void pl_memo_deinit(struct pl_memo *memo);

/* Null for a key that it does not know. Any thread may ask, while none adds. */
const struct pl_bytes *pl_memo_find(const struct pl_memo *memo, uint64_t key);
/* The same for an entry of pl_memo_text. */
const char *pl_memo_find_text(const struct pl_memo *memo, uint64_t key);
struct pl_memo_entry pl_memo_text(uint64_t key, const char *text);
/* The value must last until the memo is stored. */
struct pl_error *pl_memo_add(struct pl_memo *memo, struct pl_memo_entry entry);
/* Stores it again, if anything was added. Only its end may follow. */
struct pl_error *pl_memo_store(struct pl_memo *memo);

#endif
