/* Chooses the attributes of a capture's perf events. */
#include "agent/plan.h"

#include "base/text.h"
#include "pathline/capture.h"

#define BIT(number) (UINT64_C(1) << (number))

enum {
    PARANOID_KERNEL = 1,
    PARANOID_SYSTEM = 0,
    LEAF_STACK_BYTES = 64, /* enough to find the return address of a function without a frame */
    PLAIN_SAMPLE_BYTES = 512,
    GUESSED_EVENT_RATE_HZ = 10000,
};

/* In the kernel's perf_regs numbering. */
struct register_set {
    uint64_t general;
    uint64_t frame;
    uint32_t stack_pointer;
};

static struct register_set registers_of(enum pl_arch arch)
{
    const uint64_t arm_frame = BIT(11) | BIT(13) | BIT(14) | BIT(15); /* fp, sp, lr, pc */
    if (arch == PL_ARCH_ARM)
        return (struct register_set){BIT(16) - 1, arm_frame, 13};
    if (arch == PL_ARCH_AARCH64) /* x29, lr, sp, pc, and those of 32-bit programs */
        return (struct register_set){BIT(33) - 1, UINT64_C(0xf) << 29 | arm_frame, 31};
    /* ax to ip, and r8 to r15; bp, sp, ip */
    return (struct register_set){(BIT(9) - 1) | UINT64_C(0xff) << 16, BIT(6) | BIT(7) | BIT(8), 7};
}

static bool includes_kernel(const struct pl_plan *plan)
{
    return plan->features.may_see_kernel && !(plan->settings->flags & PL_CAPTURE_NO_KERNEL);
}

static struct pl_planned_event blank_event(const struct pl_plan *plan, enum pl_event_role role,
                                           const char *name)
{
    struct pl_planned_event event = {role, name, .attr = pl_attr_blank(&plan->features)};
    event.attr.inherit = plan->settings->scope != PL_SCOPE_SYSTEM;
    event.attr.enable_on_exec = plan->settings->scope == PL_SCOPE_COMMAND;
    return event;
}

static struct pl_planned_event sampling_event(struct pl_plan *plan, const char *name,
                                              uint64_t period, uint64_t expected_hz)
{
    struct pl_planned_event event = blank_event(plan, PL_EVENT_FOR_SAMPLES, name);
    struct perf_event_attr *attr = &event.attr;
    event.source_kind = PL_SAMPLED_ON_EVENT;
    attr->sample_period = period;
    attr->exclude_kernel = attr->exclude_callchain_kernel = !includes_kernel(plan);

    uint64_t call_graph = plan->settings->call_graph;
    if (call_graph != PL_CALL_GRAPH_NONE)
        attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
    if (call_graph != PL_CALL_GRAPH_NONE && plan->features.user_stacks) {
        enum pl_arch arch = pl_kernel_arch();
        struct register_set registers = registers_of(arch);
        bool is_dwarf = call_graph == PL_CALL_GRAPH_DWARF;
        attr->sample_regs_user = is_dwarf ? registers.general : registers.frame;
        attr->sample_stack_user = arch == PL_ARCH_X86_64 ? LEAF_STACK_BYTES : 0;
        if (is_dwarf)
            attr->sample_stack_user = (uint32_t)plan->settings->stack_bytes / 8 * 8;
        attr->sample_type |=
            PERF_SAMPLE_REGS_USER | (attr->sample_stack_user ? PERF_SAMPLE_STACK_USER : 0);
        plan->stack_pointer_register = registers.stack_pointer;
    }
    plan->bytes_per_second += expected_hz * (PLAIN_SAMPLE_BYTES + attr->sample_stack_user);
    return event;
}

static struct pl_error *add_event(struct pl_plan *plan, const struct pl_planned_event *event)
{
    PL_TRY_ALLOC(pl_vector_push(&plan->events, *event));
    return NULL;
}

static struct pl_error *add_tracking(struct pl_plan *plan)
{
    const struct pl_features *features = &plan->features;
    struct pl_planned_event event = blank_event(plan, PL_EVENT_FOR_TRACKING, "process tracking");
    /* On from the start, so that nothing changes unseen while running processes are listed. */
    event.attr.disabled = event.attr.enable_on_exec;
    event.attr.mmap = event.attr.comm = event.attr.task = 1;
    event.attr.mmap2 = features->mapping_inodes;
    event.attr.comm_exec = features->exec_flag;
    event.attr.build_id = features->build_ids;
    event.attr.ksymbol = features->kernel_symbols && includes_kernel(plan);
    return add_event(plan, &event);
}

/* The timer carries the switches where there is one, which saves a descriptor for each thread. */
static struct pl_error *add_timer_and_switches(struct pl_plan *plan)
{
    uint64_t rate_hz = plan->settings->rate_hz;
    struct pl_planned_event event = blank_event(plan, PL_EVENT_FOR_SWITCHES, "context switches");
    if (rate_hz) {
        event = sampling_event(plan, "timer", PL_NS_PER_SECOND / rate_hz, rate_hz);
        event.attr.config = PERF_COUNT_SW_CPU_CLOCK;
        event.source_kind = PL_SAMPLED_ON_TIMER;
    }
    event.attr.context_switch = plan->features.switches;
    return add_event(plan, &event);
}

/*ADD_COUNTERS*/
static void warn_of_gaps(const struct pl_plan *plan, struct pl_link *link)
{
    const struct pl_settings *settings = plan->settings;
    if (!plan->features.may_see_kernel && !(settings->flags & PL_CAPTURE_NO_KERNEL))
        pl_link_warn(link,
                     "to see it, add --sudo or set kernel.perf_event_paranoid to 1; "
                     "--no-kernel silences this",
                     "time in the kernel is not sampled, because perf_event_paranoid is %d",
                     pl_paranoid_level());
    if (!plan->features.switches)
        pl_link_warn(link, "use Linux 4.3 or later",
                     "this kernel does not report context switches, so the capture cannot tell "
                     "when each thread ran");
    if (!plan->features.user_stacks && settings->call_graph == PL_CALL_GRAPH_DWARF)
        pl_link_warn(link, "build with -fno-omit-frame-pointer, or use Linux 3.15 or later",
                     "this kernel cannot copy stacks, so call paths follow frame pointers");
}

struct pl_error *pl_plan_init(struct pl_plan *plan, const struct pl_settings *settings,
                              struct pl_counter_list *counters, struct pl_link *link)
{
    *plan = (struct pl_plan){.settings = settings};
    PL_TRY(pl_features_probe(&plan->features));
    counters->features = &plan->features;
    if (settings->scope == PL_SCOPE_SYSTEM && !plan->features.may_see_all)
        return pl_paranoid_error("sample the whole system", PARANOID_SYSTEM);
    PL_TRY(add_tracking(plan));
    PL_TRY(add_timer_and_switches(plan));
    warn_of_gaps(plan, link);
    return NULL;
}

void pl_plan_deinit(struct pl_plan *plan)
{
    pl_vector_deinit(&plan->events);
    pl_vector_deinit(&plan->counters);
}

void pl_plan_describe(const struct pl_plan *plan, struct pl_link *link)
{
    for (size_t i = 0; i < plan->events.count; i++) {
        const struct pl_planned_event *event = &plan->events.items[i];
        pl_link_send(link, PL_CHUNK_EVENT,
                     &(struct pl_event_description){
                         .attribute = {(const uint8_t *)&event->attr, sizeof event->attr},
                         .source = event->role == PL_EVENT_FOR_SAMPLES ? event->name : "",
                         .source_kind = event->source_kind,
                         .precision = event->attr.precise_ip,
                         .woken_tid_offset = event->woken_tid_offset,
                     });
    }
    for (size_t i = 0; i < plan->counters.count; i++)
        pl_link_send(link, PL_CHUNK_COUNTER, &plan->counters.items[i]->entry);
}
