/* Unwinds by rules as far as the sample's registers and stack reach, and from there takes up the
 * chain of frame pointers that the kernel followed. With a large copy of the stack the first does
 * nearly everything; with none, it still restores the caller of a leaf that keeps no frame. */
#include "unwind/unwinder.h"

#include "unwind/code_patterns.h"
#include "unwind/libunwind_backend.h"
#include "unwind/step.h"

enum {
    /* A smaller copy is meant for the leaf alone. */
    SMALLEST_FULL_COPY = 1024,
    ROOTS_TO_CHECK = 3,
    A64_KERNEL_BIT = 55,
    A64_ADDRESS_BITS = 48,
};

struct walk {
    struct pl_frames *frames;
    struct pl_address_space *space;
    const struct pl_sample_event *sample;
    const struct pl_machine *machine; /* null if only the chain can be used */
    struct pl_unwound *unwound;
    size_t first_user_frame;
    struct pl_registers *registers;
    struct pl_stack_copy stack;
    bool has_full_copy;
    uint64_t address_mask; /* removes a pointer authentication code */

    struct pl_cursor chain; /* the program's return addresses that the rules have not passed */
    bool chain_is_full;
    bool chain_is_in_step;
    uint64_t chain_fp; /* the record that its next address was read from; 0 when unknown */
};

static struct pl_frame *last_frame(const struct walk *walk)
{
    return &walk->frames->list.items[walk->unwound->frames[walk->unwound->count - 1]];
}

static bool has_room(struct pl_unwound *unwound)
{
    /* The analysis adds the root of a truncated stack. */
    if (unwound->count + 1 < PL_DEEPEST_STACK)
        return true;
    unwound->truncation = PL_TRUNCATION_DEPTH_LIMIT;
    return false;
}

/* An instruction that ran is kept even if nothing is known to be mapped there. */
static struct pl_error *push_interrupted(struct walk *walk, struct pl_address_space *space,
                                         uint64_t runtime_addr)
{
    uint32_t frame = PL_NONE;
    if (space)
        PL_TRY(pl_frames_at(walk->frames, space, runtime_addr, false, &frame));
    if (frame == PL_NONE) {
        struct pl_code_point point = {.address = runtime_addr};
        PL_TRY(pl_images_special(walk->frames->images, PL_IMAGE_UNMAPPED, &point.image));
        PL_TRY(pl_frames_add(walk->frames, point, &frame));
    }
    if (has_room(walk->unwound))
        walk->unwound->frames[walk->unwound->count++] = frame;
    return NULL;
}

/* Sets `*is_sound` to whether the address can be a caller's, and adds it if so. */
static inline struct pl_error *push_caller(struct walk *walk, uint64_t runtime_addr, bool is_return,
                                           bool is_proven, bool *is_sound)
{
    uint32_t frame;
    PL_TRY(pl_frames_at(walk->frames, walk->space, runtime_addr & walk->address_mask, is_return,
                        &frame));
    *is_sound = frame != PL_NONE && (is_proven || walk->frames->list.items[frame].follows_call) &&
                has_room(walk->unwound);
    if (*is_sound)
        walk->unwound->frames[walk->unwound->count++] = frame;
    return NULL;
}

/* Adds the kernel's callers, and leaves the chain at the program's first address. */
static struct pl_error *take_kernel_chain(struct walk *walk, struct pl_address_space *kernel)
{
    const struct pl_sample_event *sample = walk->sample;
    uint64_t context = sample->mode == PL_MODE_USER ? PL_CHAIN_USER : PL_CHAIN_KERNEL;
    size_t addresses = pl_cursor_left(&walk->chain) / sizeof context;
    for (bool is_first = true; pl_cursor_left(&walk->chain);) {
        struct pl_cursor before = walk->chain;
        uint64_t entry = pl_cursor_u64(&walk->chain);
        if (entry >= PL_CHAIN_FIRST_MARKER) {
            context = entry;
            addresses--;
        } else if (context == PL_CHAIN_USER) {
            walk->chain = before;
            break;
        } else if (context == PL_CHAIN_KERNEL && sample->mode == PL_MODE_KERNEL) {
            if (walk->frames->images->recording->arch == PL_ARCH_AARCH64 &&
                (entry >> A64_KERNEL_BIT & 1))
                entry |= UINT64_MAX << A64_ADDRESS_BITS;
            uint32_t frame = PL_NONE;
            if (!is_first && entry)
                PL_TRY(pl_frames_at(walk->frames, kernel, entry, true, &frame));
            if (frame != PL_NONE && has_room(walk->unwound))
                walk->unwound->frames[walk->unwound->count++] = frame;
            is_first = false;
        }
    }
    walk->chain_is_full = addresses >= sample->chain_limit && !sample->chain_is_unwound;
    return NULL;
}

/* The rule for the last frame, or null with the reason. */
static const struct pl_rule *choose_rule(const struct walk *walk, const struct pl_frame *frame,
                                         struct pl_rule *made, enum pl_truncation *reason)
{
    const struct pl_image *image = frame->point.image;
    if (frame->rule->kind != PL_RULE_UNKNOWN && image->arch == walk->machine->arch)
        return frame->rule;
    *reason = image->status == PL_IMAGE_FOUND ? PL_TRUNCATION_NO_FRAME_TABLE
                                              : PL_TRUNCATION_IMAGE_MISSING;
    if (image->kind == PL_IMAGE_UNMAPPED)
        *reason = PL_TRUNCATION_BAD_ADDRESS;
    /* Nothing returns into the AArch64 vdso from outside but a signal handler. */
    if (image->kind == PL_IMAGE_VDSO && !image->code && frame->point.is_caller &&
        walk->machine->arch == PL_ARCH_AARCH64) {
        *made = pl_a64_signal_frame_rule();
        return made;
    }
    if (image->kind != PL_IMAGE_JIT || walk->machine->arch == PL_ARCH_ARM)
        return NULL;
    *reason = PL_TRUNCATION_NO_FRAME_POINTER;
    *made = pl_frame_record_rule(walk->machine);
    return made;
}

static uint64_t known_fp(const struct walk *walk)
{
    return pl_register_is_known(walk->registers, walk->machine->fp)
               ? walk->registers->values[walk->machine->fp]
               : 0;
}

/* After a step: a frame whose record the kernel followed accounts for one address of its chain. */
static void keep_chain_in_step(struct walk *walk, enum pl_frame_record record, uint64_t fp_before)
{
    uint64_t fp = known_fp(walk);
    struct pl_cursor rest = walk->chain;
    uint64_t differences = pl_cursor_u64(&rest) ^ walk->registers->values[walk->machine->pc];
    bool is_next = !rest.failed && !(differences << (64 - A64_ADDRESS_BITS));
    bool has_left_record = fp != fp_before || (!fp && record == PL_RECORD_KEPT);
    if (is_next && record != PL_RECORD_ABSENT && fp_before == walk->chain_fp) {
        walk->chain = rest;
        walk->chain_fp = fp;
    } else if (has_left_record) {
        walk->chain_is_in_step = false;
    }
}

/* Returns through `reason` why it stopped; PL_TRUNCATION_NONE at the outermost frame. */
static struct pl_error *follow_rules(struct walk *walk, enum pl_truncation *reason)
{
    for (bool is_sound = true; is_sound;) {
        struct pl_frame *frame = last_frame(walk);
        if (PL_UNLIKELY(!frame->rule))
            PL_TRY(pl_frame_find_rule(walk->frames, frame));
        struct pl_rule made;
        const struct pl_rule *rule = choose_rule(walk, frame, &made, reason);
        if (!rule)
            return NULL;
        bool keeps_record =
            frame->record == PL_RECORD_KEPT || (rule == &made && !rule->is_signal_frame);
        uint64_t fp_before = known_fp(walk);
        /* Without a full copy, the kernel has already done better from here on. */
        if (keeps_record && !walk->has_full_copy && walk->chain_is_in_step &&
            frame->point.is_caller) {
            *reason = PL_TRUNCATION_NO_FRAME_POINTER;
            return NULL;
        }
        enum pl_truncation failure =
            rule->kind == PL_RULE_OUTERMOST
                ? PL_TRUNCATION_NONE
                : pl_step(rule, keeps_record, walk->machine, &walk->stack, walk->registers);
        if (failure || rule->kind == PL_RULE_OUTERMOST) {
            *reason = rule == &made && failure ? *reason : failure;
            return NULL;
        }
        keep_chain_in_step(walk, keeps_record ? PL_RECORD_KEPT : frame->record, fp_before);
        uint64_t pc = walk->registers->values[walk->machine->pc];
        *reason = PL_TRUNCATION_NONE;
        if (!pc && !rule->is_inferred)
            return NULL;
        PL_TRY(push_caller(walk, pc, !rule->is_signal_frame, !rule->is_inferred, &is_sound));
        *reason = rule == &made ? PL_TRUNCATION_NO_FRAME_POINTER : PL_TRUNCATION_BAD_ADDRESS;
    }
    walk->chain_is_in_step = false;
    return NULL;
}

/* Returns the caller's value among the familiar ones, or PL_NONE if it cannot become one yet. */
static uint32_t make_familiar(const struct walk *walk, uint64_t runtime_addr)
{
    uint32_t id = pl_map_get(&walk->space->known_frames[true], runtime_addr);
    const struct pl_frame *frame = id < PL_NONE / 2 ? &walk->frames->list.items[id] : NULL;
    if (!frame || !frame->follows_call || !frame->rule)
        return PL_NONE;
    uint32_t value = 2 * id + (frame->record == PL_RECORD_ABSENT);
    return pl_map_put(&walk->space->familiar_callers, runtime_addr, value) ? value : PL_NONE;
}

/* The usual case in a long recording, which takes one look-up a frame. */
static void follow_familiar_chain(struct walk *walk)
{
    const struct pl_frame *last = last_frame(walk);
    if (!last->rule)
        return;
    struct pl_unwound *unwound = walk->unwound;
    const struct pl_map *familiar = &walk->space->familiar_callers;
    const uint8_t *entries = walk->chain.next;
    const uint64_t mask = walk->address_mask;
    size_t most = PL_MIN(pl_cursor_left(&walk->chain) / sizeof(uint64_t),
                         PL_DEEPEST_STACK - 1 - unwound->count);
    uint32_t lacks_record = last->record == PL_RECORD_ABSENT;
    uint32_t skips_caller = 0;
    uint32_t *frames = unwound->frames + unwound->count;
    size_t count = 0;
    for (; count < most; count++) {
        uint64_t entry;
        memcpy(&entry, entries + count * sizeof entry, sizeof entry);
        if (!entry || entry >= PL_CHAIN_FIRST_MARKER)
            break;
        uint32_t value = pl_map_get(familiar, entry & mask);
        if (PL_UNLIKELY(value == PL_NONE) && (value = make_familiar(walk, entry & mask)) == PL_NONE)
            break;
        skips_caller |= lacks_record;
        lacks_record = value % 2;
        frames[count] = value / 2;
    }
    pl_cursor_skip(&walk->chain, count * sizeof(uint64_t));
    unwound->count += count;
    unwound->skips_caller |= skips_caller;
}

/* With a full copy the user has asked for exact stacks, so the chain is believed only as long as
 * every frame is known to keep its record. Without one it is all there is. */
static struct pl_error *follow_chain(struct walk *walk, enum pl_truncation *reason)
{
    bool is_unwound = walk->sample->chain_is_unwound;
    for (bool is_sound = true; is_sound;) {
        if (!walk->has_full_copy && !is_unwound)
            follow_familiar_chain(walk);
        struct pl_frame *frame = last_frame(walk);
        if (PL_UNLIKELY(!frame->rule))
            PL_TRY(pl_frame_find_rule(walk->frames, frame));
        uint8_t record = frame->record;
        if (walk->has_full_copy && record != PL_RECORD_KEPT &&
            frame->point.image->kind != PL_IMAGE_JIT)
            return NULL;
        uint64_t entry = pl_cursor_u64(&walk->chain);
        if (!entry || entry >= PL_CHAIN_FIRST_MARKER)
            break;
        PL_TRY(push_caller(walk, entry, !is_unwound, is_unwound, &is_sound));
        walk->unwound->skips_caller |= is_sound && record == PL_RECORD_ABSENT && !is_unwound;
    }
    if (!walk->has_full_copy || walk->chain_is_full)
        *reason = walk->chain_is_full && walk->chain.failed ? PL_TRUNCATION_DEPTH_LIMIT
                                                            : PL_TRUNCATION_NO_FRAME_POINTER;
    return NULL;
}

/* Unwinding can fail above `main`, in start-up code that has no tables or frame pointers. */
static struct pl_error *judge_end(struct walk *walk, enum pl_truncation reason)
{
    struct pl_unwound *unwound = walk->unwound;
    const struct pl_image *leaf_image =
        walk->frames->list.items[unwound->frames[walk->first_user_frame]].point.image;
    size_t user_count = unwound->count - walk->first_user_frame;
    for (size_t i = 1; i <= PL_MIN(user_count, (size_t)ROOTS_TO_CHECK) && reason; i++) {
        struct pl_frame *frame = &walk->frames->list.items[unwound->frames[unwound->count - i]];
        if (frame->root == PL_ROOT_UNASKED)
            PL_TRY(pl_frame_judge_root(walk->frames, frame));
        bool chain_just_ends = i == 1 && reason == PL_TRUNCATION_NO_FRAME_POINTER && user_count > 1;
        bool lacks_only_tables = i == 1 && reason == PL_TRUNCATION_NO_FRAME_TABLE &&
                                 walk->machine->arch == PL_ARCH_ARM && frame->point.is_caller;
        if (frame->root == PL_ROOT_YES || (chain_just_ends && frame->root == PL_ROOT_UNKNOWN) ||
            (frame->root == PL_ROOT_PERHAPS && (chain_just_ends || lacks_only_tables) &&
             (frame->point.image != leaf_image || user_count > ROOTS_TO_CHECK)))
            reason = PL_TRUNCATION_NONE;
    }
    if (!unwound->truncation)
        unwound->truncation = reason;
    return NULL;
}

static const struct pl_machine *choose_machine(const struct walk *walk)
{
    const struct pl_sample_event *sample = walk->sample;
    enum pl_arch arch = walk->frames->images->recording->arch;
    if (!arch || !sample->registers.size) {
        enum pl_arch of_image =
            walk->unwound->count ? last_frame(walk)->point.image->arch : PL_ARCH_UNKNOWN;
        arch = of_image ? of_image : arch;
    }
    return pl_machine_of(sample->is_32_bit ? pl_arch_32_bit(arch) : arch);
}

static struct pl_error *unwind_program(const struct pl_unwind_context *unwinder, struct walk *walk)
{
    const struct pl_sample_event *sample = walk->sample;
    const struct pl_machine *machine = walk->machine = choose_machine(walk);
    bool may_be_signed = machine && machine->arch == PL_ARCH_AARCH64;
    walk->address_mask =
        may_be_signed ? pl_address_space_strip(walk->space, UINT64_MAX) : UINT64_MAX;

    if (machine)
        pl_registers_load(walk->registers, machine, sample);
    if (machine && pl_register_is_known(walk->registers, machine->sp)) {
        walk->stack = (struct pl_stack_copy){walk->registers->values[machine->sp], sample->stack};
        walk->unwound->stack_pointer = walk->stack.runtime_addr;
    }
    uint64_t pc = pl_cursor_u64(&walk->chain);
    if (machine && pl_register_is_known(walk->registers, machine->pc) && !sample->chain_is_unwound)
        pc = walk->registers->values[machine->pc];
    /* Within exec, the registers are still those of the program that has gone. */
    walk->space->is_loading &=
        sample->mode != PL_MODE_USER && !pl_mappings_find(&walk->space->files, pc);
    if (sample->mode != PL_MODE_USER && (!pc || walk->space->is_loading)) {
        walk->unwound->stack_pointer = 0;
        walk->unwound->truncation =
            walk->chain_is_full ? PL_TRUNCATION_DEPTH_LIMIT : walk->unwound->truncation;
        return NULL;
    }
    if (sample->mode != PL_MODE_USER)
        PL_TRY(push_interrupted(walk, walk->space, pc));
    walk->first_user_frame = walk->unwound->count - 1;
    walk->has_full_copy = sample->stack_limit >= SMALLEST_FULL_COPY && !sample->chain_is_unwound;
    walk->chain_is_in_step = sample->has_user_chain;

    enum pl_truncation reason = PL_TRUNCATION_NO_REGISTERS;
    if (unwinder->libunwind && walk->has_full_copy && machine && machine->arch == pl_arch_host()) {
        PL_TRY(pl_libunwind_unwind(unwinder->libunwind, walk->space, walk->registers, &walk->stack,
                                   walk->unwound, &reason));
        return judge_end(walk, reason);
    }
    if (machine && walk->registers->known && !sample->chain_is_unwound) {
        walk->chain_fp = known_fp(walk);
        PL_TRY(follow_rules(walk, &reason));
    }
    if (reason && walk->chain_is_in_step)
        PL_TRY(follow_chain(walk, &reason));
    else if (reason == PL_TRUNCATION_STACK_COPY && !walk->has_full_copy)
        reason = PL_TRUNCATION_NO_FRAME_POINTER;
    return sample->chain_is_unwound ? NULL : judge_end(walk, reason);
}

struct pl_error *pl_unwind(const struct pl_unwind_context *unwinder, struct pl_address_space *space,
                           const struct pl_sample_event *sample, struct pl_unwound *unwound)
{
    unwound->count = 0;
    unwound->truncation = PL_TRUNCATION_NONE;
    unwound->skips_caller = false;
    unwound->stack_pointer = 0;
    struct pl_registers registers; /* apart, because zeroing them for each sample is costly */
    registers.known = 0;
    struct walk walk = {
        .frames = unwinder->frames,
        .space = space,
        .sample = sample,
        .unwound = unwound,
        .registers = &registers,
        .chain = pl_cursor_of(sample->call_chain),
    };
    if (sample->mode == PL_MODE_OTHER)
        return push_interrupted(&walk, NULL, sample->runtime_addr);
    PL_TRY(push_interrupted(&walk, sample->mode == PL_MODE_KERNEL ? unwinder->kernel : space,
                            sample->runtime_addr));
    PL_TRY(take_kernel_chain(&walk, unwinder->kernel));
    return sample->wants_stack ? unwind_program(unwinder, &walk) : NULL;
}
