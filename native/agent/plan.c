/* Chooses the attributes of a capture's perf events. */
#include "agent/plan.h"

#include <ctype.h>
#include <errno.h>
#include <unistd.h>

#include "agent/counters/discover.h"
#include "base/text.h"
#include "pathline/capture.h"

#define BIT(number) (UINT64_C(1) << (number))

enum {
    PARANOID_KERNEL = 1,
    PARANOID_SYSTEM = 0,
    LEAF_STACK_BYTES = 64, /* enough to find the return address of a function without a frame */
    PLAIN_SAMPLE_BYTES = 512,
    GUESSED_EVENT_RATE_HZ = 10000,
    MOST_EVENTS = 512,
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

static struct pl_error *add_sampled_counter(struct pl_plan *plan, const struct pl_counter *counter,
                                            const char *name, uint64_t period)
{
    if (!counter->entry.can_sample)
        return pl_error_advise(
            pl_error_create(PL_ERROR_UNSUPPORTED, "%s can be counted, but not sampled on", name),
            "leave out its @EVERY");
    for (size_t i = 0; i < plan->events.count; i++) {
        if (plan->events.items[i].role == PL_EVENT_FOR_SAMPLES &&
            pl_equals(plan->events.items[i].name, name))
            return pl_error_create(PL_ERROR_ARGUMENT, "%s is sampled on twice", name);
    }
    struct pl_planned_event event = sampling_event(plan, name, period, GUESSED_EVENT_RATE_HZ);
    event.counter = counter;
    if (counter->only_in_kernel)
        event.attr.exclude_kernel = 0;
    for (size_t i = 0; i < counter->codes.count && counter->kind == PL_KIND_CORE; i++)
        event.attr.precise_ip |= counter->codes.items[i].best_precision & 3;
    return add_event(plan, &event);
}

static struct pl_error *add_counted(struct pl_plan *plan, const struct pl_counter *counter)
{
    for (size_t i = 0; i < plan->counters.count; i++) {
        if (pl_equals(plan->counters.items[i]->entry.name, counter->entry.name))
            return NULL;
    }
    struct pl_planned_event event = blank_event(plan, PL_EVENT_FOR_COUNTING, counter->entry.name);
    event.counter = counter;
    event.counter_index = (uint32_t)plan->counters.count;
    PL_TRY_ALLOC(pl_vector_push(&plan->counters, counter));
    if (!counter->codes.count)
        return NULL;
    event.attr.exclude_kernel = !includes_kernel(plan) && !counter->only_in_kernel;
    if (counter->kind == PL_KIND_UNCORE) {
        /* Their drivers refuse whatever has to do with threads or samples. */
        event.attr = (struct perf_event_attr){
            .size = sizeof event.attr, .read_format = event.attr.read_format, .disabled = 1};
    } else if (plan->settings->scope == PL_SCOPE_SYSTEM) {
        struct pl_planned_event leader = event;
        leader.role = PL_EVENT_FOR_READING;
        leader.attr.config = PERF_COUNT_SW_CONTEXT_SWITCHES;
        leader.attr.sample_period = 1;
        leader.attr.sample_type |= PERF_SAMPLE_READ;
        leader.attr.read_format |= PERF_FORMAT_GROUP;
        leader.attr.exclude_kernel = 0;
        PL_TRY(add_event(plan, &leader));
    }
    return add_event(plan, &event);
}

/* "NAME" or "NAME@EVERY". */
static struct pl_error *add_choice(struct pl_plan *plan, struct pl_counter_list *list,
                                   const char *choice)
{
    const char *at = strchr(choice, '@');
    char *end = "";
    errno = 0;
    uint64_t period = at ? strtoull(at + 1, &end, 10) : 0;
    if (at && (!isdigit((unsigned char)at[1]) || *end || errno || !period || period > INT64_MAX))
        return pl_error_create(PL_ERROR_ARGUMENT,
                               "in \"%s\", what follows the @ is not a positive whole number",
                               choice);
    PL_AUTO_VECTOR struct pl_chosen_counters chosen = {0};
    PL_TRY(pl_choose_counters(
        list, pl_counter_text(list, "%.*s", (int)strcspn(choice, "@"), choice), &chosen));
    for (size_t i = 0; i < chosen.count; i++) {
        const struct pl_counter *counter = chosen.items[i];
        if (counter->only_in_kernel && !plan->features.may_see_kernel)
            return pl_paranoid_error(pl_counter_text(list, "see %s", counter->entry.name),
                                     PARANOID_KERNEL);
        PL_TRY(at ? add_sampled_counter(plan, counter, counter->entry.name, period)
                  : add_counted(plan, counter));
        if (plan->events.count > MOST_EVENTS)
            return pl_error_advise(pl_error_create(PL_ERROR_LIMIT,
                                                   "a capture has at most %d perf events",
                                                   MOST_EVENTS),
                                   "choose fewer counters");
    }
    return NULL;
}

static struct pl_error *add_spe(struct pl_plan *plan, const char *choice, struct pl_link *link)
{
    struct pl_spe_options options;
    PL_TRY(pl_spe_options_parse(choice, &options));
    if (plan->spe.codes.count)
        return pl_error_create(PL_ERROR_ARGUMENT, "spe is sampled on twice");
    PL_TRY(pl_spe_event_encode(&options, link, &plan->spe));
    struct pl_planned_event event = blank_event(plan, PL_EVENT_FOR_OPERATIONS, "spe");
    event.source_kind = PL_SAMPLED_ON_OPERATIONS;
    event.attr.type = plan->spe.codes.items[0].type;
    event.attr.sample_period = plan->spe.interval;
    event.attr.exclude_kernel = !includes_kernel(plan);
    return add_event(plan, &event);
}

/* A counter file that came with the settings is there to be recorded. */
static struct pl_error *add_chosen_counters(struct pl_plan *plan, struct pl_counter_list *list,
                                            struct pl_link *link)
{
    for (size_t i = 0; i < list->counters.count && plan->settings->counter_file.size; i++) {
        if (list->counters.items[i]->is_declared)
            PL_TRY(add_counted(plan, list->counters.items[i]));
    }
    struct pl_bytes choices = plan->settings->events;
    for (const char *choice; (choice = pl_list_next(&choices));)
        PL_TRY(pl_is_spe_event(choice) ? add_spe(plan, choice, link)
                                       : add_choice(plan, list, choice));
    return NULL;
}

/* sched_waking, since Linux 4.3, fires in the waker; sched_wakeup may fire on another core. */
static struct pl_error *add_off_cpu(struct pl_plan *plan, struct pl_counter_list *list,
                                    struct pl_link *link)
{
    const char *waking = "sched:sched_waking";
    if (!plan->features.may_see_kernel)
        return pl_paranoid_error("see where threads wait", PARANOID_KERNEL);
    if (!plan->features.switches)
        return pl_error_advise(
            pl_error_create(PL_ERROR_UNSUPPORTED, "this kernel does not report context switches"),
            "leave out --off-cpu, or use Linux 4.3 or later");
    struct pl_planned_event event = sampling_event(plan, "off-cpu", 1, GUESSED_EVENT_RATE_HZ);
    event.attr.config = PERF_COUNT_SW_CONTEXT_SWITCHES;
    event.attr.exclude_kernel = 0;
    event.source_kind = PL_SAMPLED_ON_LEAVING_CORE;
    PL_TRY(add_event(plan, &event));

    PL_AUTO_VECTOR struct pl_chosen_counters chosen = {0};
    struct pl_error *error = pl_choose_counters(list, waking, &chosen);
    if (error) {
        pl_link_warn(link, pl_error_remedy(error), "the capture cannot tell who woke a thread: %s",
                     pl_error_message(error));
        pl_error_destroy(error);
        return NULL;
    }
    PL_TRY(add_sampled_counter(plan, chosen.items[0], "wakeups", 1));
    /* Raw fields need more than the right to see the kernel. */
    if (geteuid() == 0 || pl_paranoid_level() < 0) {
        pl_vector_last(&plan->events)->attr.sample_type |= PERF_SAMPLE_RAW;
        pl_vector_last(&plan->events)->woken_tid_offset =
            pl_tracepoint_field_offset(list, waking, "pid");
    }
    return NULL;
}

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

static void warn_of_too_many_cores(struct pl_link *link)
{
    struct pl_line online = pl_system_line(PL_CPU_FOLDER "/online");
    const char *highest = online.text + strlen(online.text);
    while (highest > online.text && isdigit((unsigned char)highest[-1]))
        highest--;
    if (strtoul(highest, NULL, 10) >= CPU_SETSIZE)
        pl_link_warn(link, "keep the program on the others with taskset, or record with perf",
                     "cores from number %d up are not recorded", CPU_SETSIZE);
}

struct pl_error *pl_plan_init(struct pl_plan *plan, const struct pl_settings *settings,
                              struct pl_counter_list *counters, struct pl_link *link)
{
    *plan = (struct pl_plan){.settings = settings};
    PL_TRY(pl_features_probe(&plan->features));

    if (settings->scope == PL_SCOPE_SYSTEM && !plan->features.may_see_all)
        return pl_paranoid_error("sample the whole system", PARANOID_SYSTEM);
    warn_of_too_many_cores(link);
    PL_TRY(add_tracking(plan));
    PL_TRY(add_timer_and_switches(plan));
    PL_TRY(add_chosen_counters(plan, counters, link));
    if (settings->flags & PL_CAPTURE_OFF_CPU)
        PL_TRY(add_off_cpu(plan, counters, link));
    warn_of_gaps(plan, link);
    return NULL;
}

void pl_plan_deinit(struct pl_plan *plan)
{
    pl_vector_deinit(&plan->events);
    pl_vector_deinit(&plan->counters);
    pl_vector_deinit(&plan->spe.codes);
}

void pl_plan_describe(const struct pl_plan *plan, struct pl_link *link)
{
    for (size_t i = 0; i < plan->events.count; i++) {
        const struct pl_planned_event *event = &plan->events.items[i];
        bool is_source =
            event->role == PL_EVENT_FOR_SAMPLES || event->role == PL_EVENT_FOR_OPERATIONS;
        pl_link_send(link, PL_CHUNK_EVENT,
                     &(struct pl_event_description){
                         .attribute = {(const uint8_t *)&event->attr, sizeof event->attr},
                         .source = is_source ? event->name : "",
                         .source_kind = event->source_kind,
                         .precision = event->attr.precise_ip,
                         .woken_tid_offset = event->woken_tid_offset,
                     });
    }
    for (size_t i = 0; i < plan->counters.count; i++)
        pl_link_send(link, PL_CHUNK_COUNTER, &plan->counters.items[i]->entry);
}
