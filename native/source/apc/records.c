/* Each block is in the order of one core's ring, which is all that differencing totals needs. */
#include "source/apc/records.h"

#include <linux/perf_event.h>

#include "base/text.h"
#include "source/spe/trace.h"

enum {
    FORMAT_LOST = 1 << 4,
    /* Above these, a task's state only says that it was preempted. */
    WAITING_STATES = 0xff,
    HZ_PER_KHZ = 1000,
    COLOR_MARK = 0x1b,
};

struct sample {
    struct pl_apc_pass *pass;
    const struct pl_event *event;
    const struct pl_perf_attr *attr;
    const struct pl_apc_role *role;
};

static int64_t number_in(const struct sample *sample, const char *field)
{
    return pl_trace_number(pl_trace_field(sample->role->format, field), sample->event->sample.raw);
}

static struct pl_bytes text_in(const struct sample *sample, const char *field)
{
    return pl_trace_text(pl_trace_field(sample->role->format, field), sample->event->sample.raw);
}

static struct pl_error *add_reading(const struct sample *sample, struct pl_apc_counter *counter,
                                    uint64_t value)
{
    const struct pl_event *event = sample->event;
    return pl_apc_pass_reading(
        sample->pass, counter, event->time_ns,
        (struct pl_apc_change){0, event->cpu, event->pid, event->tid, (int64_t)value});
}

static bool takes_a_field(const struct pl_apc_role *role)
{
    return role->format &&
           (*role->counter->argument || pl_equals(role->format->name, "cpu_frequency"));
}

static struct pl_error *take_total(const struct sample *sample, uint64_t id,
                                   struct pl_apc_total total)
{
    struct pl_apc_pass *pass = sample->pass;
    const struct pl_apc_description *description = pass->description;
    uint32_t index = pl_map_get(&description->perf.decoder.attrs_by_id, id);
    if (index >= description->roles.count)
        return NULL;
    const struct pl_apc_role *role = &description->roles.items[index];
    if (!role->counter || takes_a_field(role))
        return NULL;
    bool is_inherited = description->perf.keys.items[index].is_inherited;
    const struct pl_map_slot *slot = pl_map_insert(
        &pass->totals_by_id, pl_pair((uint32_t)id, is_inherited ? sample->event->tid : 0),
        (uint32_t)pass->totals.count);
    PL_TRY_ALLOC(slot && pl_vector_resize(&pass->totals, pass->totals_by_id.count));
    struct pl_apc_total before = pass->totals.items[slot->value];
    pass->totals.items[slot->value] = total;
    /* A new thread has taken an old one's number. */
    if (total.value < before.value)
        before = (struct pl_apc_total){0};
    uint64_t amount = total.value - before.value;
    uint64_t enabled_ns = total.enabled_ns - before.enabled_ns;
    uint64_t running_ns = total.running_ns - before.running_ns;
    /* A thread's event for one core is also enabled while the thread runs on another. */
    if (description->is_system_wide && running_ns && running_ns < enabled_ns) {
        double scaled = (double)amount * (double)enabled_ns / (double)running_ns;
        amount = scaled < (double)INT64_MAX ? (uint64_t)scaled : amount;
    }
    role->counter->is_read = true;
    return add_reading(sample, role->counter, amount);
}

static struct pl_error *take_totals(const struct sample *sample)
{
    uint64_t format = sample->attr->read_format;
    bool is_group = format & PERF_FORMAT_GROUP;
    struct pl_cursor counts = pl_cursor_of(sample->event->sample.counts);
    uint64_t first = pl_cursor_u64(&counts);
    struct pl_apc_total total = {first, 0, 0};
    if (format & PERF_FORMAT_TOTAL_TIME_ENABLED)
        total.enabled_ns = pl_cursor_u64(&counts);
    if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
        total.running_ns = pl_cursor_u64(&counts);
    while ((format & PERF_FORMAT_ID) && pl_cursor_left(&counts)) {
        if (is_group)
            total.value = pl_cursor_u64(&counts);
        PL_TRY(take_total(sample, pl_cursor_u64(&counts), total));
        if (format & FORMAT_LOST)
            pl_cursor_u64(&counts);
    }
    return NULL;
}

static struct pl_error *take_own_count(const struct sample *sample)
{
    struct pl_apc_counter *counter = sample->role->counter;
    if (!takes_a_field(sample->role)) {
        if (counter->is_read)
            return NULL;
        sample->pass->has_estimates |= sample->attr->uses_frequency;
        return add_reading(sample, counter, sample->event->sample.weight);
    }
    bool is_level = counter->description.counter_class == PL_COUNTER_ABSOLUTE;
    if (*counter->argument && !is_level)
        return add_reading(sample, counter, (uint64_t)number_in(sample, counter->argument));
    /* A level belongs to neither the thread nor the core that happens to set it. */
    struct pl_apc_change change = {0, PL_NONE, PL_NONE, PL_NONE,
                                   number_in(sample, counter->argument)};
    if (!*counter->argument) {
        change.cpu = (uint32_t)number_in(sample, "cpu_id");
        change.value = (int64_t)(uint32_t)number_in(sample, "state") * HZ_PER_KHZ;
    }
    return pl_apc_pass_reading(sample->pass, counter, sample->event->time_ns, change);
}

static struct pl_error *take_switch(const struct sample *sample, struct pl_apc_core *core)
{
    const struct pl_event *event = sample->event;
    if (!core->scheduler)
        core->scheduler = event->source + 1;
    if (core->scheduler != event->source + 1)
        return NULL;
    uint32_t leaving = (uint32_t)number_in(sample, "prev_pid");
    uint32_t coming = (uint32_t)number_in(sample, "next_pid");
    uint32_t pid = event->tid == leaving ? event->pid : PL_NONE;
    PL_TRY(pl_apc_pass_guess_name(sample->pass, event->time_ns, pid, leaving,
                                  text_in(sample, "prev_comm")));
    PL_TRY(pl_apc_pass_guess_name(sample->pass, event->time_ns, PL_NONE, coming,
                                  text_in(sample, "next_comm")));
    enum pl_switch_kind kind = number_in(sample, "prev_state") & WAITING_STATES
                                   ? PL_SWITCH_OUT_BLOCKED
                                   : PL_SWITCH_OUT_PREEMPTED;
    pl_apc_pass_switch(sample->pass, event->time_ns,
                       (struct pl_apc_change){kind, event->cpu, pid, leaving, 0});
    pl_apc_pass_switch(sample->pass, event->time_ns,
                       (struct pl_apc_change){PL_SWITCH_IN, event->cpu, PL_NONE, coming, 0});
    return NULL;
}

static char *copy_of(const struct sample *sample, const char *field)
{
    struct pl_bytes text = text_in(sample, field);
    return strndup((const char *)text.data, text.size);
}

/* The tracepoints of Arm's module for annotations from the kernel. */
static struct pl_error *take_annotation(const struct sample *sample, const char *kind)
{
    bool is_counter = pl_equals(kind, "counter");
    if (!is_counter && !pl_equals(kind, "text") && !pl_equals(kind, "bookmark"))
        return NULL;
    PL_AUTO_FREE char *text = copy_of(sample, is_counter ? "title" : "label");
    PL_AUTO_FREE char *series = copy_of(sample, "name");
    PL_AUTO_FREE char *unit = copy_of(sample, "units");
    PL_TRY_ALLOC(text && series && unit);
    PL_AUTO_FREE char *name = pl_format("%s: %s", text, series);
    PL_TRY_ALLOC(name);
    uint32_t tid = (uint32_t)number_in(sample, "tid");
    uint32_t color = (uint32_t)number_in(sample, "color");
    struct pl_event event = {PL_EVENT_ANNOTATION,      PL_NONE,
                             sample->event->time_ns,   PL_NONE,
                             tid == PL_NONE ? 0 : tid, .cpu = sample->event->cpu};
    event.annotation = (struct pl_annotation_event){
        is_counter ? PL_ANNOTATION_NAMED_VALUE
                   : (*kind == 't' ? PL_ANNOTATION_TEXT : PL_ANNOTATION_MARKER),
        number_in(sample, "isdelta") ? PL_ANNOTATION_DELTA : PL_ANNOTATION_ABSOLUTE,
        color >> 24 == COLOR_MARK ? PL_COLOR_IS_SET | __builtin_bswap32(color) >> 8 : 0,
        .id = (uint32_t)number_in(sample, "channel"),
        .value = number_in(sample, "value"),
        .text = text,
        .name = is_counter ? name : "",
        .unit = unit};
    return pl_annotation_decoder_add(&sample->pass->annotations, &event);
}

/* The timer's samples divide the busy time between programs and the kernel. */
static struct pl_error *take_activity(const struct sample *sample)
{
    const struct pl_apc_counters *counters = &sample->pass->description->counters;
    struct pl_apc_counter *counter =
        sample->event->sample.mode == PL_MODE_USER ? counters->user_time : counters->kernel_time;
    return counter && sample->event->tid
               ? add_reading(sample, counter, sample->event->sample.weight)
               : NULL;
}

static struct pl_error *take_sample(const struct sample *sample, struct pl_apc_core *core)
{
    const char *const annotation_prefix = "gator_";
    const struct pl_apc_role *role = sample->role;
    if (role->format && pl_starts_with(role->format->name, annotation_prefix))
        return take_annotation(sample, role->format->name + strlen(annotation_prefix));
    if (sample->event->sample.counts.size)
        PL_TRY(take_totals(sample));
    if (role->counter)
        PL_TRY(take_own_count(sample));
    if (role->is_timer)
        return take_activity(sample);
    return role->is_scheduler ? take_switch(sample, core) : NULL;
}

/* Where two events ask for them, each record about a task comes twice. */
static bool is_repeat(struct pl_apc_core *core, uint32_t type, const struct pl_event *event)
{
    uint64_t hash = pl_hash_u64(pl_pair(event->pid, event->tid)) + type;
    if (event->kind == PL_EVENT_THREAD_NAME)
        hash ^= pl_hash_bytes(event->thread_name.name, strlen(event->thread_name.name));
    else if (event->kind != PL_EVENT_FORK && event->kind != PL_EVENT_EXIT)
        return false;
    if (hash == core->last_record_hash && event->source != core->last_attribute)
        return true;
    core->last_record_hash = hash;
    core->last_attribute = event->source;
    return false;
}

static struct pl_error *take_record(struct pl_apc_pass *pass, uint32_t cpu,
                                    struct pl_apc_core *core, struct pl_bytes record)
{
    const struct pl_apc_description *description = pass->description;
    struct pl_event event;
    pl_perf_record_decode(&description->perf.decoder, record, &event);
    event.cpu = cpu;
    event.time_ns += event.time_ns ? description->perf_offset_ns : 0;
    struct pl_cursor header = pl_cursor_of(record);
    uint32_t type = pl_cursor_u32(&header);
    struct pl_spe_trace *spe = description->source->spe;
    if (!pl_apc_pass_see(pass, event.time_ns))
        return spe && !pass->items && pl_spe_trace_wants(type)
                   ? pl_spe_trace_take_record(spe, &description->perf.decoder, record, cpu)
                   : NULL;
    const struct pl_apc_role *role =
        event.kind == PL_EVENT_SAMPLE ? &description->roles.items[event.source] : NULL;
    bool is_wanted = event.kind != PL_EVENT_IGNORED && !is_repeat(core, type, &event) &&
                     !(event.kind == PL_EVENT_SWITCH && description->has_scheduler);
    /* An idle core waits for nothing. */
    if (role)
        is_wanted = role->data_source != PL_NONE && !(role->is_scheduler && !event.tid);
    pass->has_samples |= role && is_wanted;
    if (is_wanted)
        pl_apc_item_put(pass->items, event.time_ns, PL_APC_RECORD | cpu << PL_APC_TAG_BITS, record,
                        (struct pl_bytes){0});
    if (!role)
        return NULL;
    return take_sample(
        &(struct sample){pass, &event, &description->perf.decoder.attrs.items[event.source], role},
        core);
}

struct pl_error *pl_apc_records_take(struct pl_apc_pass *pass, struct pl_cursor *body)
{
    uint32_t cpu;
    for (struct pl_cursor block;
         pl_gator_block_next(body, pass->description->protocol, &cpu, &block);) {
        struct pl_apc_core *core;
        PL_TRY(pl_apc_pass_core(pass, cpu, &core));
        if (!core)
            pl_cursor_fail(body);
        /* A block's first records are its earliest, so a survey needs more only for SPE. */
        bool reads_all = pass->items || pass->description->source->spe;
        for (size_t left = reads_all ? SIZE_MAX : 2; core && left; left--) {
            pass->scratch.size = 0;
            if (!pl_gator_record_next(&block, &pass->scratch))
                break;
            PL_TRY(take_record(pass, cpu, core, pl_buffer_bytes(&pass->scratch)));
        }
        pass->damaged_frames += block.failed || !core;
    }
    return NULL;
}
