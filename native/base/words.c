#include "base/words.h"

#include <string.h>

static const char SPACES[] = " \t\n";

/* Returns where the word at `next` ends, or null if a quote is not closed. `word` may be null. */
static const char *take_word(const char *next, struct pl_buffer *word)
{
    char quote = '\0';
    for (; *next && (quote || !strchr(SPACES, *next)); next++) {
        if (quote ? *next == quote : *next == '"' || *next == '\'') {
            quote = (char)(quote ? '\0' : *next);
            continue;
        }
        if (*next == '\\' && next[1] && (!quote || (quote == '"' && strchr("\"\\$`", next[1]))))
            next++;
        if (word)
            pl_buffer_put(word, next, 1);
    }
    return quote ? NULL : next;
}

struct pl_error *pl_words_split(const char *line, struct pl_arena *arena, struct pl_words *words)
{
    for (const char *next = line; *(next += strspn(next, SPACES));) {
        PL_AUTO_BUFFER struct pl_buffer word = {0};
        next = take_word(next, &word);
        if (!next)
            return pl_error_advise(
                pl_error_create(PL_ERROR_ARGUMENT, "a quote is not closed in: %s", line),
                "close it, or put a backslash before it");
        const char *copy = pl_arena_string(arena, pl_buffer_text(&word));
        PL_TRY_ALLOC(copy && !word.failed && pl_vector_push(words, copy));
    }
    return NULL;
}

size_t pl_words_before_comment(const char *line)
{
    size_t length = strlen(line);
    for (const char *next = line; next && *(next += strspn(next, SPACES));
         next = take_word(next, NULL)) {
        if (*next == '#')
            return (size_t)(next - line);
    }
    return length;
}

void pl_words_put(struct pl_buffer *line, const char *word)
{
    if (*word && !strpbrk(word, " \t\n\"'\\#")) {
        pl_buffer_print(line, "%s", word);
        return;
    }
    pl_buffer_print(line, "\"");
    for (; *word; word++)
        pl_buffer_print(line, strchr("\"\\", *word) ? "\\%c" : "%c", *word);
    pl_buffer_print(line, "\"");
}
