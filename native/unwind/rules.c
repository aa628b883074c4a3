/* The order in which the kinds of evidence about a frame are believed. */
#include "unwind/rules.h"

#include "task/worker.h"
#include "unwind/arm_trace.h"
#include "unwind/code_patterns.h"
#include "unwind/exidx.h"

void pl_rules_deinit(struct pl_rules *rules)
{
    for (size_t i = 0; i < rules->rows.count; i++)
        free(rules->rows.items[i]);
    for (size_t i = 0; i < rules->tables.count; i++) {
        pl_cfi_deinit(&rules->tables.items[i].cfi);
        pl_map_deinit(&rules->tables.items[i].rows_by_neighbourhood);
        pl_vector_deinit(&rules->tables.items[i].known_rows);
    }
    pl_vector_deinit(&rules->rows);
    pl_vector_deinit(&rules->tables);
    pl_interner_deinit(&rules->distinct);
}

bool pl_image_has_frame_tables(const struct pl_image *image)
{
    enum {
        EMPTY_TABLE_SIZE = 8
    };
    const struct pl_elf_section *eh_frame = pl_elf_section(image->code, ".eh_frame");
    return (eh_frame && eh_frame->size > EMPTY_TABLE_SIZE) ||
           (image->code && image->code->arm_index.size > EMPTY_TABLE_SIZE) ||
           pl_elf_section(image->debug, ".debug_frame") ||
           pl_elf_section(image->code, ".debug_frame");
}

static bool find_arm_rule(struct pl_code_point point, struct pl_rule *rule)
{
    const struct pl_image *image = point.image;
    if (point.is_caller && pl_exidx_find_rule(image->code, point.address, rule))
        return true;
    struct pl_arm_start start = {
        .address = point.address + point.is_caller,
        .is_thumb = point.is_caller ? point.is_thumb : pl_image_is_thumb(image, point.address),
        .is_after_call = point.is_caller,
    };
    return pl_arm_trace_rule(image, start, rule) ||
           pl_exidx_find_rule(image->code, point.address, rule);
}

static bool infer_rule(struct pl_code_point point, const struct pl_machine *machine,
                       struct pl_rule *rule)
{
    if (pl_plt_rule(point.image, machine, point.address, rule))
        return true;
    if (machine->arch == PL_ARCH_ARM)
        return find_arm_rule(point, rule);
    return pl_prologue_rule(point.image, machine, point.address, point.is_caller, rule);
}

static struct pl_error *keep_rule(struct pl_rules *rules, const struct pl_rule *rule,
                                  const struct pl_rule **result)
{
    if (rule->row)
        rules->rows.items[rules->rows.count++] = rule->row;
    uint32_t id = pl_intern_bytes(&rules->distinct, rule, sizeof *rule);
    PL_TRY_ALLOC(id != PL_NONE);
    *result = (const struct pl_rule *)rules->distinct.keys.items[id].data;
    return NULL;
}

/* Sets `*result` to null if no table covers the address. Most of a function shares one row, and
 * libdw runs the function's whole program for each address, so the last row nearby is tried first.
 */
static struct pl_error *find_in_tables(struct pl_rules *rules, struct pl_code_point point,
                                       const struct pl_rule **result)
{
    const unsigned neighbourhood_bits = 9;
    if (point.image->id >= rules->tables.count)
        PL_TRY_ALLOC(pl_vector_resize(&rules->tables, point.image->id + (size_t)1));
    struct pl_image_tables *tables = &rules->tables.items[point.image->id];
    if (!tables->is_open)
        pl_cfi_init(&tables->cfi, point.image);
    tables->is_open = true;
    const struct pl_map_slot *slot =
        pl_map_insert(&tables->rows_by_neighbourhood, point.address >> neighbourhood_bits,
                      (uint32_t)tables->known_rows.count);
    PL_TRY_ALLOC(slot &&
                 pl_vector_resize(&tables->known_rows, tables->rows_by_neighbourhood.count));
    struct pl_known_row *known = &tables->known_rows.items[slot->value];
    *result = known->rule;
    if (point.address >= known->range.start && point.address < known->range.end)
        return NULL;
    struct pl_rule rule = {0};
    *result = NULL;
    if (!pl_cfi_find_rule(&tables->cfi, point.image, point.address, &rule))
        return NULL;
    PL_TRY(keep_rule(rules, &rule, result));
    /* libdw's start of a row is wrong after DW_CFA_restore_state. */
    if (tables->cfi.row_end - point.address > known->range.end - known->range.start)
        *known = (struct pl_known_row){{point.address, tables->cfi.row_end}, *result};
    return NULL;
}

struct pl_error *pl_rules_find(struct pl_rules *rules, struct pl_code_point point,
                               const struct pl_rule **result)
{
    struct pl_image *image = point.image;
    PL_BLAME(pl_image_subject(image));
    PL_TRY_ALLOC(pl_vector_reserve(&rules->rows, rules->rows.count + 1));
    const struct pl_machine *machine = pl_machine_of(image->arch);
    struct pl_rule rule = {0};
    /* Tables for signal returns are often absent, and on AArch64 they leave out a frame. */
    if (!machine || !image->debug ||
        (!point.is_caller && pl_signal_return_rule(image, machine, point.address, &rule)))
        return keep_rule(rules, &rule, result);
    const struct pl_rule *in_table;
    PL_TRY(find_in_tables(rules, point, &in_table));
    /* Clang describes no epilogues on 32-bit Arm, so there the code is believed first. */
    bool believes_table = in_table && (machine->arch != PL_ARCH_ARM || point.is_caller ||
                                       in_table->kind != PL_RULE_OFFSETS);
    if (!believes_table && image->code) {
        PL_TRY(pl_image_load_symbols(image));
        struct pl_arm_start start = {.address = point.address,
                                     .is_thumb =
                                         in_table && pl_image_is_thumb(image, point.address)};
        if (in_table ? pl_arm_trace_rule(image, start, &rule) : infer_rule(point, machine, &rule)) {
            rule.is_inferred = true;
            return keep_rule(rules, &rule, result);
        }
    }
    if (!in_table)
        return keep_rule(rules, &(struct pl_rule){0}, result);
    *result = in_table;
    return NULL;
}
