/* Turns runtime addresses into frames, and works out each frame's facts once. */
#include "unwind/frames.h"

#include "base/text.h"
#include "unwind/code_patterns.h"

/* Keeps JIT code that nothing names apart from the addresses of that which has a name. */
static const uint64_t NAMELESS_JIT = UINT64_C(1) << 62;

void pl_frames_deinit(struct pl_frames *frames)
{
    for (size_t i = 0; i < frames->ids.count; i++) {
        pl_map_deinit(&frames->ids.items[i].by_address[0]);
        pl_map_deinit(&frames->ids.items[i].by_address[1]);
    }
    pl_vector_deinit(&frames->ids);
    pl_vector_deinit(&frames->list);
    pl_rules_deinit(&frames->rules);
}

struct pl_error *pl_frames_add(struct pl_frames *frames, struct pl_code_point point,
                               uint32_t *frame)
{
    if (point.image->id >= frames->ids.count)
        PL_TRY_ALLOC(pl_vector_resize(&frames->ids, point.image->id + (size_t)1));
    PL_TRY_ALLOC(pl_vector_reserve(&frames->list, frames->list.count + 1));
    const struct pl_map_slot *slot =
        pl_map_insert(&frames->ids.items[point.image->id].by_address[point.is_caller],
                      point.address, (uint32_t)frames->list.count);
    PL_TRY_ALLOC(slot);
    *frame = slot->value;
    if (*frame == frames->list.count)
        frames->list.items[frames->list.count++] = (struct pl_frame){
            .point = point,
            .follows_call = !point.is_caller ||
                            pl_code_follows_call(point.image, point.address + 1, point.is_thumb),
        };
    return NULL;
}

/* Leaves `point->image` null if nothing is mapped there. */
static struct pl_error *locate(struct pl_address_space *space, uint64_t runtime_addr,
                               struct pl_code_point *point)
{
    const struct pl_mapping *mapping = pl_mappings_find(&space->files, runtime_addr);
    const struct pl_mapping *function = !mapping || mapping->image->kind == PL_IMAGE_JIT
                                            ? pl_mappings_find(&space->jit_functions, runtime_addr)
                                            : NULL;
    if (function)
        mapping = function;
    point->image = mapping ? mapping->image : space->fallback;
    if (!point->image)
        return NULL;
    PL_TRY(pl_image_open(point->image));
    uint64_t offset =
        mapping ? runtime_addr - mapping->runtime_addr + mapping->offset : runtime_addr;
    bool is_nameless_jit = point->image->kind == PL_IMAGE_JIT && !function;
    point->address =
        is_nameless_jit ? runtime_addr | NAMELESS_JIT : pl_image_address(point->image, offset);
    return NULL;
}

/* A signal handler, and a function that makecontext starts, return to the start of a trampoline,
 * which no call precedes. */
static struct pl_error *step_into_trampoline(struct pl_code_point *point)
{
    const struct pl_machine *machine = pl_machine_of(point->image->arch);
    uint64_t address = point->address + 1;
    struct pl_rule unused;
    bool is_trampoline = machine && pl_signal_return_rule(point->image, machine, address, &unused);
    if (!is_trampoline && !pl_code_follows_call(point->image, address, point->is_thumb)) {
        PL_TRY(pl_image_load_symbols(point->image));
        const struct pl_symbol *symbol = pl_symbols_find(&point->image->symbols, address);
        is_trampoline = symbol && pl_equals(symbol->name, "__start_context");
    }
    if (is_trampoline)
        *point = (struct pl_code_point){.image = point->image, .address = address};
    return NULL;
}

struct pl_error *pl_frames_look_up(struct pl_frames *frames, struct pl_address_space *space,
                                   uint64_t runtime_addr, bool is_return, uint32_t *frame)
{
    struct pl_code_point point = {.is_caller = is_return};
    *frame = PL_NONE;
    PL_TRY(locate(space, runtime_addr - is_return, &point));
    if (!point.image)
        return NULL;
    PL_BLAME(pl_image_subject(point.image));
    enum pl_arch arch = point.image->arch ? point.image->arch : frames->images->recording->arch;
    if (pl_arch_32_bit(arch) == PL_ARCH_ARM && (runtime_addr & 1)) {
        point.is_thumb = true;
        point.address--;
    }
    if (is_return)
        PL_TRY(step_into_trampoline(&point));
    PL_TRY(pl_frames_add(frames, point, frame));
    /* Nameless JIT code may get its name a moment later. */
    bool may_change = point.image->kind == PL_IMAGE_JIT && (point.address & NAMELESS_JIT) &&
                      space->jit_loads_applied < point.image->jit.loads.count;
    PL_TRY_ALLOC(may_change || pl_map_put(&space->known_frames[is_return], runtime_addr, *frame));
    return NULL;
}

static enum pl_frame_record record_of(const struct pl_rule *rule, const struct pl_machine *machine)
{
    if (rule->kind != PL_RULE_OFFSETS || !machine)
        return PL_RECORD_UNKNOWN;
    const struct pl_saved_register *fp = pl_rule_saved(rule, machine->fp);
    const struct pl_saved_register *return_address = pl_rule_saved(rule, machine->return_address);
    if (!fp || !return_address || rule->is_signal_frame)
        return PL_RECORD_ABSENT;
    /* Only AArch64 code keeps a frame pointer without basing its frame on it. */
    bool is_kept = machine->arch == PL_ARCH_AARCH64
                       ? return_address->offset == fp->offset + machine->word_size
                       : rule->cfa_register == machine->fp;
    return is_kept ? PL_RECORD_KEPT : PL_RECORD_ABSENT;
}

struct pl_error *pl_frame_find_rule(struct pl_frames *frames, struct pl_frame *frame)
{
    PL_TRY(pl_rules_find(&frames->rules, frame->point, &frame->rule));
    if (!frame->point.image->is_go)
        frame->record = (uint8_t)record_of(frame->rule, pl_machine_of(frame->point.image->arch));
    return NULL;
}

static bool is_c_library(const struct pl_image *image)
{
    static const char *const prefixes[] = {"libc.", "libc-", "libpthread", "libuClibc", "ld-"};
    for (size_t i = 0; i < PL_COUNT_OF(prefixes); i++) {
        if (pl_starts_with(image->name, prefixes[i]))
            return true;
    }
    return false;
}

static bool is_among(const char *name, const char *const *names)
{
    size_t length = strcspn(name, "@");
    for (; *names; names++) {
        if (strlen(*names) == length && strncmp(*names, name, length) == 0)
            return true;
    }
    return false;
}

static bool has_root_name(const struct pl_code_point *point, const struct pl_symbol *symbol)
{
    /* Above main there is only the C library's start-up code. */
    static const char *const anywhere[] = {
        "main",
        "_start",
        "_start_c",
        "__libc_start_main",
        "__libc_start_call_main",
        "libc_start_main_stage2",
        "__libc_init",
        "__start_context",
        "_dl_start",
        "_dl_start_user",
        "runtime.goexit.abi0",
        "runtime.mstart.abi0",
        "runtime.rt0_go.abi0",
        NULL,
    };
    /* A program may have a `start` of its own, and a thread that is in `clone` may be the parent.
     */
    static const char *const of_threads[] = {"start",        "start_thread", "__start_thread",
                                             "thread_start", "clone",        "__clone",
                                             "clone3",       "__clone3",     NULL};
    const struct pl_elf *elf = point->image->code;
    bool is_static = elf && !pl_elf_section(elf, ".interp") && !elf->is_object && elf->entry &&
                     !pl_ends_with(point->image->name, ".so");
    return is_among(symbol->plainest, anywhere) ||
           (point->is_caller && (is_c_library(point->image) || is_static) &&
            is_among(symbol->plainest, of_threads));
}

static bool is_at_entry(const struct pl_code_point *point)
{
    enum {
        LONGEST_ENTRY_CODE = 64
    };
    return point->is_caller && point->image->code &&
           point->address - point->image->code->entry < LONGEST_ENTRY_CODE;
}

struct pl_error *pl_frame_judge_root(struct pl_frames *frames, struct pl_frame *frame)
{
    struct pl_image *image = frame->point.image;
    if (!frame->rule)
        PL_TRY(pl_frame_find_rule(frames, frame));
    PL_TRY(pl_image_load_symbols(image));
    const struct pl_symbol *symbol = pl_symbols_find(&image->symbols, frame->point.address);
    if (frame->rule->kind == PL_RULE_OUTERMOST ||
        (symbol ? has_root_name(&frame->point, symbol) : is_at_entry(&frame->point)))
        frame->root = PL_ROOT_YES;
    else if (!symbol && is_c_library(image))
        frame->root = PL_ROOT_PERHAPS;
    else
        frame->root = image->status != PL_IMAGE_FOUND && image->kind == PL_IMAGE_FILE
                          ? PL_ROOT_UNKNOWN
                          : PL_ROOT_NO;
    return NULL;
}
