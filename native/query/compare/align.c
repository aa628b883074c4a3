/* As in a patience diff, the lines that each text has once are anchors. Between two anchors, lines
 * are paired with their equals, and what remains with what is most like it, in order. */
#include "query/compare/align.h"

#include <ctype.h>
#include <string.h>

#include "base/interner.h"
#include "query/request.h"

enum {
    OLD,
    NEW,
};

struct text {
    PL_VECTOR(uint32_t) ids; /* equal for lines that differ only in their indentation */
};

struct occurrence {
    uint32_t counts[2];
    uint32_t new_index;
};

struct aligner {
    struct pl_arena scratch;
    struct pl_interner contents;
    struct text texts[2];
    uint32_t *lines; /* by the old index, from 0 */
};

static void aligner_deinit(struct aligner *aligner)
{
    pl_arena_deinit(&aligner->scratch);
    pl_interner_deinit(&aligner->contents);
    pl_vector_deinit(&aligner->texts[OLD].ids);
    pl_vector_deinit(&aligner->texts[NEW].ids);
}

static struct pl_error *split(struct aligner *aligner, struct pl_bytes bytes, struct text *text)
{
    for (size_t start = 0, next; start < bytes.size; start = next) {
        const uint8_t *newline = memchr(bytes.data + start, '\n', bytes.size - start);
        size_t end = newline ? (size_t)(newline - bytes.data) : bytes.size;
        next = end + 1;
        while (start < end && isspace(bytes.data[start]))
            start++;
        while (end > start && isspace(bytes.data[end - 1]))
            end--;
        uint32_t id = pl_intern_bytes(&aligner->contents, bytes.data + start, end - start);
        PL_TRY_ALLOC(id != PL_NONE && pl_vector_push(&text->ids, id));
    }
    return NULL;
}

/* Of the lines that both texts have once, pairs the most that are in the same order. */
static struct pl_error *find_anchors(struct aligner *aligner)
{
    const struct text *old = &aligner->texts[OLD];
    struct occurrence *occurrences;
    uint32_t *ends; /* of the best rising run of each length */
    uint32_t *earlier;
    PL_TRY_ARRAY(&aligner->scratch, occurrences, aligner->contents.keys.count);
    PL_TRY_ARRAY(&aligner->scratch, ends, old->ids.count);
    PL_TRY_ARRAY(&aligner->scratch, earlier, old->ids.count);
    for (unsigned side = OLD; side <= NEW; side++) {
        for (uint32_t index = 0; index < aligner->texts[side].ids.count; index++) {
            struct occurrence *occurrence = &occurrences[aligner->texts[side].ids.items[index]];
            occurrence->counts[side]++;
            occurrence->new_index = index;
        }
    }
    uint32_t length = 0;
    for (uint32_t index = 0; index < old->ids.count; index++) {
        const struct occurrence *occurrence = &occurrences[old->ids.items[index]];
        if (occurrence->counts[OLD] != 1 || occurrence->counts[NEW] != 1)
            continue;
        uint32_t low = 0;
        for (uint32_t high = length; low < high;) {
            uint32_t middle = low + (high - low) / 2;
            if (occurrences[old->ids.items[ends[middle]]].new_index < occurrence->new_index)
                low = middle + 1;
            else
                high = middle;
        }
        earlier[index] = low ? ends[low - 1] : PL_NONE;
        ends[low] = index;
        length = PL_MAX(length, low + 1);
    }
    for (uint32_t index = length ? ends[length - 1] : PL_NONE; index != PL_NONE;
         index = earlier[index])
        aligner->lines[index] = occurrences[old->ids.items[index]].new_index + 1;
    return NULL;
}

/* The indexes between two anchors; the ends are exclusive. */
struct gap {
    uint32_t old_start;
    uint32_t old_end;
    uint32_t new_start;
    uint32_t new_end;
};

static bool is_open(const struct gap *gap)
{
    return gap->old_start < gap->old_end && gap->new_start < gap->new_end;
}

/* How many characters two lines share at their starts and at their ends. */
static size_t likeness(struct pl_bytes left, struct pl_bytes right)
{
    size_t shorter = PL_MIN(left.size, right.size);
    size_t start = 0;
    size_t end = 0;
    while (start < shorter && left.data[start] == right.data[start])
        start++;
    while (start + end < shorter &&
           left.data[left.size - 1 - end] == right.data[right.size - 1 - end])
        end++;
    return start + end;
}

/* An index of `candidates`, up to `last`. */
static uint32_t most_alike(const struct aligner *aligner, uint32_t line, const uint32_t *candidates,
                           uint32_t last)
{
    const uint32_t farthest = 32;
    const struct pl_bytes *contents = aligner->contents.keys.items;
    uint32_t best = 0;
    for (uint32_t index = 1; index <= PL_MIN(last, farthest); index++) {
        if (likeness(contents[line], contents[candidates[index]]) >
            likeness(contents[line], contents[candidates[best]]))
            best = index;
    }
    return best;
}

static void fill_gap(struct aligner *aligner, struct gap gap)
{
    const uint32_t *old = aligner->texts[OLD].ids.items;
    const uint32_t *new = aligner->texts[NEW].ids.items;
    while (is_open(&gap) && old[gap.old_start] == new[gap.new_start])
        aligner->lines[gap.old_start++] = ++gap.new_start;
    while (is_open(&gap) && old[gap.old_end - 1] == new[gap.new_end - 1])
        aligner->lines[--gap.old_end] = gap.new_end--;
    while (is_open(&gap)) {
        /* The longer side can spare lines, so its next partner may lie further on. */
        uint32_t old_left = gap.old_end - gap.old_start;
        uint32_t new_left = gap.new_end - gap.new_start;
        if (old_left < new_left)
            gap.new_start +=
                most_alike(aligner, old[gap.old_start], &new[gap.new_start], new_left - old_left);
        else
            gap.old_start +=
                most_alike(aligner, new[gap.new_start], &old[gap.old_start], old_left - new_left);
        aligner->lines[gap.old_start++] = ++gap.new_start;
    }
}

struct pl_error *pl_align_lines(struct pl_bytes old_text, struct pl_bytes new_text,
                                struct pl_arena *arena, struct pl_alignment *alignment)
{
    PL_CLEANUP(aligner_deinit) struct aligner aligner = {0};
    PL_TRY(split(&aligner, old_text, &aligner.texts[OLD]));
    PL_TRY(split(&aligner, new_text, &aligner.texts[NEW]));
    uint32_t count = (uint32_t)aligner.texts[OLD].ids.count;
    uint32_t *lines;
    PL_TRY_ARRAY(arena, lines, count);
    aligner.lines = lines + 1;
    PL_TRY(find_anchors(&aligner));
    struct gap gap = {0};
    for (uint32_t index = 0; index <= count; index++) {
        if (index < count && !aligner.lines[index])
            continue;
        gap.old_end = index;
        gap.new_end =
            index < count ? aligner.lines[index] - 1 : (uint32_t)aligner.texts[NEW].ids.count;
        fill_gap(&aligner, gap);
        gap = (struct gap){.old_start = index + 1, .new_start = gap.new_end + 1};
    }
    *alignment = (struct pl_alignment){lines, count};
    return NULL;
}
