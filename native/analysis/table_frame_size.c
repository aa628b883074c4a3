/* A frame's size is the furthest that its canonical frame address lies from the stack pointer. */
#include "analysis/table_frame_size.h"

#include <dwarf.h>

/* libdw starts from the function's entry for every row, so many rows cost their square. The frame
 * of such a function is found sooner from its code. */
enum {
    MOST_ROWS = 64
};

static Dwarf_CFI *table_for(struct pl_cfi *cfi, const struct pl_image *image, uint64_t address)
{
    PL_AUTO_FREE Dwarf_Frame *row = NULL;
    if (pl_cfi_row_at(cfi->eh_frame, address, &row))
        return cfi->eh_frame;
    struct pl_rule rule = {0};
    if (!cfi->has_tried_debug_frame && pl_cfi_find_rule(cfi, image, address, &rule))
        free(rule.row);
    return cfi->debug_frame ? dwarf_getcfi(cfi->debug_frame) : NULL;
}

/* False if libdw has to tell. */
static bool take_short_cut(const struct pl_eh_frame *table, struct pl_range code,
                           struct pl_frame_size *size)
{
    struct pl_eh_walk walk;
    *size = (struct pl_frame_size){.kind = PL_FRAME_FIXED, .origin = PL_FRAME_FROM_TABLE};
    for (bool is_plain = pl_eh_walk_begin(table, code.start, &walk); is_plain;
         is_plain = walk.row_end < walk.function_end && pl_eh_walk_next(&walk)) {
        if (walk.row.cfa_register != table->machine->sp ||
            (uint64_t)walk.row.cfa_offset > INT32_MAX) {
            *size = (struct pl_frame_size){0};
            return true;
        }
        size->bytes = PL_MAX(size->bytes, (uint32_t)walk.row.cfa_offset);
        if (walk.row_end >= code.end)
            return true;
    }
    return false;
}

struct pl_frame_size pl_table_frame_size(struct pl_cfi *cfi, const struct pl_image *image,
                                         struct pl_range code)
{
    struct pl_frame_size found;
    if (take_short_cut(&cfi->short_cut, code, &found))
        return found;
    const struct pl_frame_size unknown = {0};
    const struct pl_machine *machine = pl_machine_of(image->arch);
    Dwarf_CFI *table = machine && image->debug ? table_for(cfi, image, code.start) : NULL;
    struct pl_frame_size size = {.kind = PL_FRAME_FIXED, .origin = PL_FRAME_FROM_TABLE};
    uint64_t address = code.start;
    for (unsigned rows = 0; table && rows < MOST_ROWS; rows++) {
        PL_AUTO_FREE Dwarf_Frame *row = NULL;
        Dwarf_Op *cfa;
        size_t count;
        if (!pl_cfi_row_at(table, address, &row) || dwarf_frame_cfa(row, &cfa, &count) != 0 ||
            count != 1 || cfa->atom != DW_OP_bregx || cfa->number != machine->sp ||
            cfa->number2 > INT32_MAX || dwarf_frame_info(row, NULL, &address, NULL) < 0)
            return unknown;
        size.bytes = PL_MAX(size.bytes, (uint32_t)cfa->number2);
        if (address >= code.end)
            return size;
    }
    return unknown;
}
