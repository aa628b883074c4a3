/* What debug information says about a sorted list of addresses. The answer comes in parts, one for
 * each compilation unit, which are made in parallel. Ids are indexes within a part. */
#ifndef PL_IMAGE_DEBUG_INFO_H
#define PL_IMAGE_DEBUG_INFO_H

#include "base/buffer.h"
#include "base/memory.h"
#include "image/dwarf/ranges.h"
#include "image/memo.h"

struct pl_debug_query {
    const uint64_t *addresses; /* rising */
    size_t count;
    /* Optional: for each address, the code around it whose lines are wanted too, or nothing. */
    const struct pl_range *surroundings;
};

struct pl_debug_function {
    const char *name; /* qualified where the compiler allows; may be ""; may lie in a section */
    uint32_t file;    /* of its declaration, or PL_NONE */
    uint32_t line;
    bool is_mangled; /* only one that was not inlined: its symbol mostly names it instead */
    bool is_unoptimized;
};

/* A function's body, or an inlined copy of it. Parents come first. */
struct pl_debug_scope {
    uint32_t function;
    uint32_t parent; /* what it was inlined into, or PL_NONE */
    uint32_t call_file;
    uint32_t call_line;
};

struct pl_debug_place {
    uint64_t address;
    uint32_t index; /* in the query */
    uint32_t scope; /* the innermost, or PL_NONE */
    uint32_t file;  /* or PL_NONE */
    uint32_t line;
    /* Where several functions claim the address, the first line of the one that `line` is of. */
    uint32_t entry_line;
    bool is_contested;
};

struct pl_debug_line {
    struct pl_range range;
    uint32_t file;
    uint32_t line;
};

/* Something that spares later analyses a pass over a unit, for the cache. */
struct pl_debug_listing {
    bool is_wanted;
    struct pl_buffer contents;
};

struct pl_debug_part {
    uint64_t unit_offset;
    struct pl_arena arena;
    PL_VECTOR(struct pl_debug_place) places; /* by address */
    PL_VECTOR(struct pl_debug_scope) scopes;
    PL_VECTOR(struct pl_debug_function) functions;
    PL_VECTOR(const char *) files;
    PL_VECTOR(struct pl_debug_line) lines; /* of the surroundings */
    const char *missing_file;              /* a .dwo that was not found, or null */
    struct pl_debug_listing listed_functions;
    struct pl_debug_listing listed_lines;
    PL_VECTOR(struct pl_memo_entry) new_names; /* for the cache too */
};

/* Zeroed, it is empty. */
struct pl_debug_answer {
    PL_VECTOR(struct pl_debug_part) parts;
};

void pl_debug_answer_deinit(struct pl_debug_answer *answer);

#endif
