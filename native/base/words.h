/* Command lines as people type them: words with a shell's quotes, and none of its expansions. */
#ifndef PL_BASE_WORDS_H
#define PL_BASE_WORDS_H

#include "base/buffer.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/vector.h"

struct pl_words {
    const char **items;
    size_t count;
    size_t capacity;
};

/* Appends the words of `line`, which live in `arena`. Fails if a quote is not closed. */
struct pl_error *pl_words_split(const char *line, struct pl_arena *arena, struct pl_words *words);
/* How much of `line` comes before a word that starts with #. */
size_t pl_words_before_comment(const char *line);
/* Writes `word`, in quotes if it needs them. */
void pl_words_put(struct pl_buffer *line, const char *word);

#endif
