/* Shows libunwind a sample as if it were a stopped process. */
#include "unwind/libunwind_backend.h"

#include <dwarf.h>
#include <libunwind.h>

/* Exported by libunwind for this very purpose, but not declared in its headers. */
#define search_unwind_table UNW_OBJ(dwarf_search_unwind_table)
int search_unwind_table(unw_addr_space_t space, unw_word_t ip, unw_dyn_info_t *table,
                        unw_proc_info_t *info, int needs_unwind_info, void *context);

struct pl_libunwind {
    unw_addr_space_t handle;
    struct pl_frames *frames;
    struct pl_address_space *space;
    const struct pl_registers *registers;
    const struct pl_stack_copy *stack;
    const struct pl_elf *elf; /* of the current frame; its tables lie in no executable mapping */
    uint64_t load_bias;
    bool lacks_table;
    bool ran_out_of_stack;
};

static int find_procedure(unw_addr_space_t handle, unw_word_t ip, unw_proc_info_t *info,
                          int needs_unwind_info, void *context)
{
    struct pl_libunwind *state = context;
    const struct pl_mapping *mapping = pl_mappings_find(&state->space->files, ip);
    state->lacks_table = true;
    if (!mapping || !pl_succeeded(pl_image_open(mapping->image)))
        return -UNW_ENOINFO;
    state->elf = mapping->image->code;
    state->load_bias =
        ip - pl_image_address(mapping->image, ip - mapping->runtime_addr + mapping->offset);
    struct pl_elf_section *section = pl_elf_section(state->elf, ".eh_frame_hdr");
    struct pl_cursor index = pl_cursor_of(pl_elf_contents(state->elf, section));
    const uint32_t usual_encodings = 1 | (DW_EH_PE_pcrel | DW_EH_PE_sdata4) << 8 |
                                     DW_EH_PE_udata4 << 16 |
                                     (DW_EH_PE_datarel | DW_EH_PE_sdata4) << 24;
    if (pl_cursor_u32(&index) != usual_encodings)
        return -UNW_ENOINFO;
    pl_cursor_skip(&index, sizeof(uint32_t)); /* where .eh_frame is */
    uint64_t count = pl_cursor_u32(&index);
    unw_dyn_info_t table = {.start_ip = mapping->runtime_addr,
                            .end_ip = mapping->end,
                            .format = UNW_INFO_FORMAT_REMOTE_TABLE};
    table.u.rti.segbase = state->load_bias + section->elf_vaddr;
    table.u.rti.table_data = table.u.rti.segbase + pl_cursor_offset(&index);
    table.u.rti.table_len = count * 2 * sizeof(uint32_t) / sizeof(unw_word_t);
    int status = search_unwind_table(handle, ip, &table, info, needs_unwind_info, context);
    state->lacks_table = status < 0;
    return status;
}

static int access_memory(unw_addr_space_t handle, unw_word_t address, unw_word_t *value, int writes,
                         void *context)
{
    (void)handle;
    struct pl_libunwind *state = context;
    uint64_t word = 0;
    if (writes)
        return -UNW_EINVAL;
    if (!pl_stack_read(state->stack, address, sizeof *value, &word)) {
        struct pl_cursor file =
            pl_cursor_of(pl_elf_bytes_at(state->elf, address - state->load_bias));
        if (!pl_cursor_left(&file)) {
            state->ran_out_of_stack = true;
            return -UNW_EINVAL;
        }
        word = pl_cursor_uint(&file, PL_MIN(pl_cursor_left(&file), sizeof *value));
    }
    *value = (unw_word_t)word;
    return 0;
}

/* On both kinds of host, libunwind numbers the general registers as DWARF does. */
static int access_register(unw_addr_space_t handle, unw_regnum_t index, unw_word_t *value,
                           int writes, void *context)
{
    (void)handle;
    const struct pl_libunwind *state = context;
    if (writes || !pl_register_is_known(state->registers, (unsigned)index))
        return -UNW_EBADREG;
    *value = (unw_word_t)state->registers->values[index];
    return 0;
}

static void put_unwind_info(unw_addr_space_t handle, unw_proc_info_t *info, void *context)
{
    (void)handle;
    (void)info;
    (void)context;
}

static int find_dynamic_list(unw_addr_space_t handle, unw_word_t *address, void *context)
{
    (void)handle;
    (void)context;
    *address = 0;
    return -UNW_ENOINFO;
}

struct pl_error *pl_libunwind_create(struct pl_frames *frames, struct pl_libunwind **result)
{
    unw_accessors_t accessors = {
        .find_proc_info = find_procedure,
        .put_unwind_info = put_unwind_info,
        .get_dyn_info_list_addr = find_dynamic_list,
        .access_mem = access_memory,
        .access_reg = access_register,
    };
    PL_AUTO_FREE struct pl_libunwind *state = calloc(1, sizeof *state);
    PL_TRY_ALLOC(state && (state->handle = unw_create_addr_space(&accessors, 0)));
    /* Its cache is by runtime address, and one handle serves every process. */
    unw_set_caching_policy(state->handle, UNW_CACHE_NONE);
    state->frames = frames;
    *result = PL_TAKE(state);
    return NULL;
}

void pl_libunwind_destroy(struct pl_libunwind *libunwind)
{
    if (libunwind)
        unw_destroy_addr_space(libunwind->handle);
    free(libunwind);
}

struct pl_error *pl_libunwind_unwind(struct pl_libunwind *state, struct pl_address_space *space,
                                     const struct pl_registers *registers,
                                     const struct pl_stack_copy *stack, struct pl_unwound *unwound,
                                     enum pl_truncation *reason)
{
    *state = (struct pl_libunwind){.handle = state->handle,
                                   .frames = state->frames,
                                   .space = space,
                                   .registers = registers,
                                   .stack = stack};
    unw_cursor_t cursor;
    *reason = PL_TRUNCATION_NO_REGISTERS;
    if (unw_init_remote(&cursor, state->handle, state) < 0)
        return NULL;
    for (; unwound->count + 1 < PL_DEEPEST_STACK; unwound->count++) {
        const struct pl_frame *callee =
            &state->frames->list.items[unwound->frames[unwound->count - 1]];
        PL_BLAME(pl_image_subject(callee->point.image));
        state->ran_out_of_stack = false;
        int status = unw_step(&cursor);
        unw_word_t ip = 0;
        unw_get_reg(&cursor, UNW_REG_IP, &ip);
        /* Without a table libunwind would go on by guessing. */
        if (state->lacks_table || status <= 0 || !ip) {
            *reason = status < 0 || state->ran_out_of_stack ? PL_TRUNCATION_STACK_COPY
                                                            : PL_TRUNCATION_NONE;
            *reason = state->lacks_table ? PL_TRUNCATION_NO_FRAME_TABLE : *reason;
            return NULL;
        }
        bool was_interrupted = unw_is_signal_frame(&cursor) > 0;
        PL_TRY(pl_frames_at(state->frames, space, ip, !was_interrupted,
                            &unwound->frames[unwound->count]));
        *reason = PL_TRUNCATION_BAD_ADDRESS;
        if (unwound->frames[unwound->count] == PL_NONE)
            return NULL;
    }
    *reason = PL_TRUNCATION_DEPTH_LIMIT;
    return NULL;
}
