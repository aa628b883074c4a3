/* Runs code with symbols for values: each register holds what some register or stack slot held at
 * the start. At a return, that says where the return address and the caller's stack are. */
#include "unwind/arm_trace.h"

#include "base/map.h"
#include "unwind/arm_decode.h"

enum {
    REGISTERS = 16,
    WORD = 4,
    MOST_STEPS = 4096,
    MOST_PENDING = 32,
    MOST_STORES = 20,
    RETURNS_TO_COMPARE = 3,
    SCRATCH_REGISTERS = 0x500f, /* r0-r3, ip, lr */
};

enum origin {
    UNKNOWN,
    SUM,  /* the register's value at the start, plus the offset */
    SLOT, /* what lay at that address at the start */
};

struct value {
    uint8_t origin;
    uint8_t base;
    int32_t offset;
};

struct store {
    struct value place;
    struct value value;
};

struct path {
    uint64_t address;
    bool is_thumb;
    bool follows_call;
    unsigned conditional_left;
    struct value registers[REGISTERS];
    struct store stores[MOST_STORES];
    size_t store_count;
};

struct trace {
    const struct pl_image *image;
    struct pl_map visited;
    struct path pending[MOST_PENDING];
    size_t pending_count;
    struct pl_rule *rule;
    unsigned returns;
    bool disagrees;
};

static struct value plus(struct value value, int32_t amount)
{
    if (value.origin != SUM)
        return amount ? (struct value){.origin = UNKNOWN} : value;
    value.offset = (int32_t)((uint32_t)value.offset + (uint32_t)amount);
    return value;
}

static struct store *find_store(struct path *path, struct value place)
{
    for (size_t i = 0; i < path->store_count; i++) {
        if (path->stores[i].place.base == place.base &&
            path->stores[i].place.offset == place.offset)
            return &path->stores[i];
    }
    return NULL;
}

static struct value load(struct path *path, struct value place)
{
    const struct store *store = find_store(path, place);
    if (place.origin != SUM || store)
        return place.origin == SUM ? store->value : (struct value){.origin = UNKNOWN};
    /* Nothing of the caller's lies below the stack pointer. */
    bool is_dead = place.base == PL_ARM_SP && place.offset < 0;
    return (struct value){is_dead ? UNKNOWN : SLOT, place.base, place.offset};
}

/* When there is no room, a store is dropped: the first ones are the saves, which matter. */
static void store_list(struct path *path, struct value place, uint32_t registers)
{
    for (; registers && place.origin == SUM;
         registers &= registers - 1, place = plus(place, WORD)) {
        struct store *store = find_store(path, place);
        if (!store && path->store_count < MOST_STORES)
            store = &path->stores[path->store_count++];
        if (store)
            *store = (struct store){place, path->registers[pl_lowest_bit(registers) % REGISTERS]};
    }
}

static void forget(struct path *path, uint32_t registers)
{
    for (; registers; registers &= registers - 1)
        path->registers[pl_lowest_bit(registers) % REGISTERS].origin = UNKNOWN;
}

static bool is_unchanged(struct value value, unsigned index)
{
    return value.origin == SUM && value.base == index && value.offset == 0;
}

static bool make_rule(const struct path *path, struct value return_address, struct pl_rule *rule)
{
    struct value sp = path->registers[PL_ARM_SP];
    if (sp.origin != SUM || (sp.base == PL_ARM_SP && sp.offset < 0))
        return false;
    *rule =
        (struct pl_rule){.kind = PL_RULE_OFFSETS, .cfa_register = sp.base, .cfa_offset = sp.offset};
    uint64_t wanted = pl_machine_of(PL_ARCH_ARM)->preserved | pl_bit(PL_ARM_LR);
    for (; wanted; wanted &= wanted - 1) {
        unsigned index = pl_lowest_bit(wanted);
        struct value value = index == PL_ARM_LR ? return_address : path->registers[index];
        if (value.origin == SLOT && value.base == sp.base && value.offset < sp.offset)
            pl_rule_save(rule, index, (int64_t)value.offset - sp.offset);
        else if (!is_unchanged(value, index))
            rule->lost |= pl_bit(index);
    }
    return !(rule->lost & pl_bit(PL_ARM_LR));
}

static int64_t return_slot(const struct pl_rule *rule)
{
    const struct pl_saved_register *saved = pl_rule_saved(rule, PL_ARM_LR);
    return saved ? saved->offset : 0;
}

static void note_return(struct trace *trace, const struct path *path, struct value return_address)
{
    struct pl_rule rule;
    if (!make_rule(path, return_address, &rule))
        return;
    const struct pl_rule *first = trace->rule;
    if (!trace->returns++)
        *trace->rule = rule;
    else if (rule.cfa_register == first->cfa_register)
        trace->disagrees |=
            rule.cfa_offset != first->cfa_offset || return_slot(&rule) != return_slot(first);
}

/* A jump through a register is a return, a tail call or a switch. It is taken for a tail call only
 * when it uses a scratch register and the frame is visibly gone: the link register was just
 * reloaded, or the jump ends a PLT stub. */
static void note_jump(struct trace *trace, const struct path *path, unsigned source)
{
    struct value link = path->registers[PL_ARM_LR];
    if (source == PL_ARM_LR || source == PL_ARM_PC ||
        (link.origin == SLOT && (SCRATCH_REGISTERS >> source & 1)))
        note_return(trace, path, link);
}

/* Returns whether the path goes on. */
static bool apply(struct trace *trace, struct path *path,
                  const struct pl_arm_instruction *instruction)
{
    struct value *registers = path->registers;
    struct value place = plus(registers[PL_ARM_SP], instruction->offset);
    switch (instruction->effect) {
    case PL_ARM_PLAIN:
        forget(path, instruction->registers);
        return true;
    case PL_ARM_ADD:
        registers[instruction->target] = plus(registers[instruction->source], instruction->amount);
        return true;
    case PL_ARM_PUSH:
        place = registers[PL_ARM_SP] = plus(place, -instruction->amount);
        PL_FALLTHROUGH;
    case PL_ARM_STORE:
        store_list(path, place, instruction->registers);
        return true;
    case PL_ARM_POP:
        registers[PL_ARM_SP] = plus(registers[PL_ARM_SP], instruction->amount);
        for (uint32_t left = instruction->registers; left;
             left &= left - 1, place = plus(place, WORD))
            registers[pl_lowest_bit(left) % REGISTERS] = load(path, place);
        if (instruction->registers >> PL_ARM_PC)
            note_return(trace, path, registers[PL_ARM_PC]);
        return !(instruction->registers >> PL_ARM_PC);
    case PL_ARM_BRANCH:
        path->address =
            (uint32_t)(path->address - instruction->size + (uint32_t)instruction->amount);
        return true;
    case PL_ARM_CALL:
        forget(path, SCRATCH_REGISTERS);
        path->follows_call = true;
        return true;
    case PL_ARM_JUMP:
        if (path->is_thumb && instruction->source == PL_ARM_PC) { /* a veneer into Arm code */
            path->is_thumb = false;
            path->address = (path->address + 2) & ~UINT64_C(3);
            return true;
        }
        note_jump(trace, path, instruction->source);
        return false;
    case PL_ARM_IF_THEN:
        path->conditional_left = (unsigned)instruction->amount;
        return true;
    default:
        return false;
    }
}

static bool moves_stack_or_leaves(const struct pl_arm_instruction *instruction)
{
    return instruction->effect == PL_ARM_BRANCH || instruction->effect == PL_ARM_JUMP ||
           instruction->effect == PL_ARM_DEAD_END || instruction->effect == PL_ARM_PUSH ||
           (instruction->effect == PL_ARM_POP && instruction->amount) ||
           (instruction->effect == PL_ARM_ADD && instruction->target == PL_ARM_SP);
}

/* After a call that never returns comes data or another function. Where symbols tell, stop. */
static bool has_run_off(const struct trace *trace, const struct path *path)
{
    const struct pl_symbols *symbols = &trace->image->symbols;
    size_t span = pl_vector_count_up_to(&symbols->spans, path->address);
    if (span && symbols->spans.items[span - 1].kind == PL_CODE_DATA)
        return true;
    if (!path->follows_call)
        return false;
    return pl_symbols_find(symbols, path->address) != pl_symbols_find(symbols, path->address - 2);
}

static bool step(struct trace *trace, struct path *path)
{
    if (pl_map_get(&trace->visited, path->address) != PL_NONE ||
        !pl_map_put(&trace->visited, path->address, 0) || has_run_off(trace, path))
        return false;
    struct pl_bytes code = pl_image_code(trace->image, path->address);
    struct pl_arm_instruction instruction =
        path->is_thumb ? pl_thumb_decode(code) : pl_arm_decode(code);
    bool is_conditional = instruction.is_conditional || path->conditional_left;
    path->conditional_left -= path->conditional_left > 0;
    path->address += instruction.size;
    path->follows_call &=
        instruction.effect == PL_ARM_PLAIN && !instruction.registers; /* padding */
    if (!is_conditional || !moves_stack_or_leaves(&instruction))
        return apply(trace, path, &instruction);
    /* The path goes on as if the condition failed. Stack moves under a condition belong to a
     * conditional return, so the other way matters only for branches and whole returns. */
    struct path taken = *path;
    taken.conditional_left = 0;
    if (instruction.effect == PL_ARM_BRANCH && trace->pending_count < MOST_PENDING &&
        apply(trace, &taken, &instruction))
        trace->pending[trace->pending_count++] = taken;
    return true;
}

bool pl_arm_trace_rule(const struct pl_image *image, struct pl_arm_start start,
                       struct pl_rule *rule)
{
    PL_AUTO_FREE struct trace *trace = calloc(1, sizeof *trace);
    if (!trace)
        return false;
    trace->image = image;
    trace->rule = rule;
    struct path path = {
        .address = start.address, .is_thumb = start.is_thumb, .follows_call = start.is_after_call};
    for (unsigned i = 0; i < PL_ARM_PC; i++)
        path.registers[i] = (struct value){SUM, (uint8_t)i, 0};
    if (start.is_after_call)
        forget(&path, SCRATCH_REGISTERS);
    for (unsigned steps = 0; steps < MOST_STEPS && trace->returns < RETURNS_TO_COMPARE; steps++) {
        if (step(trace, &path))
            continue;
        if (!trace->pending_count)
            break;
        path = trace->pending[--trace->pending_count];
    }
    pl_map_deinit(&trace->visited);
    return trace->returns && !trace->disagrees;
}
