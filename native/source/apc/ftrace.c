/* Both forms become an event's text, which the counters' patterns are matched against. */
#include "source/apc/ftrace.h"

#include <ctype.h>

#include "base/text.h"

#define MARKER_PREFIX "tracing_mark_write: "

enum {
    LONGEST_MATCHED = 2048,
    KIND_BITS = 5,
    DELTA_BITS = 27,
    KIND_PADDING = 29,
    KIND_LONG_DELTA = 30,
    KIND_TIME = 31,
    COMMIT_MASK = (1 << 30) - 1,
    WORD = 4,
};

struct trace_event {
    uint64_t time_ns;
    uint32_t cpu;
    uint32_t tid;
    const char *text;
    const struct pl_trace_format *format; /* these two only from a page */
    struct pl_bytes raw;
};

/* Only since Linux 4.2 can ftrace use the raw clock. */
static uint64_t clock_offset(const struct pl_apc_description *description)
{
    const char *release = description->source->recording.kernel_release;
    bool is_raw =
        description->protocol >= PL_GATOR_5_23_1 && (!release || strverscmp(release, "4.2") >= 0);
    return is_raw ? 0 : description->perf_offset_ns;
}

/* "B|PID|NAME" begins a span, "E" ends one, and "C|PID|NAME|VALUE" sets a counter. */
static struct pl_error *take_atrace(struct pl_apc_pass *pass, const struct trace_event *traced,
                                    const char *text)
{
    if (!pass->items || !*text || !strchr("BEC", *text) ||
        (text[1] != '|' && !pl_equals(text, "E")))
        return NULL;
    const char *second_bar = text[1] ? strchr(text + 2, '|') : NULL;
    if (!second_bar && *text != 'E')
        return NULL;
    PL_AUTO_FREE char *name = strdup(second_bar ? second_bar + 1 : "");
    PL_TRY_ALLOC(name);
    struct pl_event event = {PL_EVENT_ANNOTATION, PL_NONE,           traced->time_ns, PL_NONE,
                             traced->tid,         .cpu = traced->cpu};
    event.annotation = (struct pl_annotation_event){
        *text == 'B' ? PL_ANNOTATION_BEGIN : PL_ANNOTATION_END, .text = name, .name = "atrace"};
    char *last_bar = strrchr(name, '|');
    if (*text == 'C') {
        if (!last_bar)
            return NULL;
        *last_bar = '\0';
        event.annotation =
            (struct pl_annotation_event){PL_ANNOTATION_NAMED_VALUE, PL_ANNOTATION_ABSOLUTE,
                                         .value = strtoll(last_bar + 1, NULL, 10), .name = name};
    }
    return pl_annotation_decoder_add(&pass->annotations, &event);
}

static bool find_value(const struct pl_apc_counter *counter, const struct trace_event *traced,
                       int64_t *value)
{
    /* The kernel's own text can differ from the one made here, so a field is the surer. */
    if (traced->format && *counter->argument) {
        *value = (int64_t)((uint64_t)pl_trace_number(
                               pl_trace_field(traced->format, counter->argument), traced->raw) *
                           counter->steps);
        return pl_equals(counter->tracepoint, traced->format->name);
    }
    regmatch_t groups[2];
    if (regexec(counter->pattern, traced->text, PL_COUNT_OF(groups), groups, 0) != 0)
        return false;
    *value = counter->steps;
    if (groups[1].rm_so < 0)
        return true;
    char number[sizeof "-9223372036854775808.000"] = "";
    memcpy(number, traced->text + groups[1].rm_so,
           PL_MIN((size_t)(groups[1].rm_eo - groups[1].rm_so), sizeof number - 1));
    double steps = strtod(number, NULL) * counter->steps;
    bool is_in_range = steps > (double)INT64_MIN && steps < (double)INT64_MAX;
    *value = is_in_range ? (int64_t)(steps + (steps < 0 ? -0.5 : 0.5)) : 0;
    return is_in_range;
}

static struct pl_error *take_event(struct pl_apc_pass *pass, struct trace_event traced)
{
    const struct pl_apc_description *description = pass->description;
    traced.time_ns += clock_offset(description);
    if (!pl_apc_pass_see(pass, traced.time_ns) || strlen(traced.text) > LONGEST_MATCHED)
        return NULL;
    for (size_t i = 0; i < description->counters.with_patterns.count; i++) {
        struct pl_apc_counter *counter = description->counters.with_patterns.items[i];
        struct pl_apc_change change = {0, traced.cpu, PL_NONE, traced.tid, 0};
        if (pl_map_get(&description->perf.attrs_by_key, counter->key) != PL_NONE ||
            !find_value(counter, &traced, &change.value))
            continue;
        if (counter->description.counter_class == PL_COUNTER_ABSOLUTE)
            change.cpu = change.tid = PL_NONE;
        PL_TRY(pl_apc_pass_reading(pass, counter, traced.time_ns, change));
    }
    return pl_starts_with(traced.text, MARKER_PREFIX)
               ? take_atrace(pass, &traced, traced.text + strlen(MARKER_PREFIX))
               : NULL;
}

/* "NAME-TID [CPU] FLAGS SECONDS.FRACTION: TEXT". The flags may be missing, and "(TGID)" may stand
 * before the core. */
struct pl_error *pl_apc_ftrace_line(struct pl_apc_pass *pass, const char *line)
{
    const char *core = line;
    while ((core = strstr(core, " [")) && !isdigit((unsigned char)core[2]))
        core++;
    const char *colon = core ? strstr(core, ": ") : NULL;
    if (!colon)
        return NULL;
    const char *dash = core;
    while (dash > line && !(*dash == '-' && isdigit((unsigned char)dash[1])))
        dash--;
    const char *time = colon;
    while (time[-1] != ' ')
        time--;
    char *fraction;
    uint64_t time_ns = strtoull(time, &fraction, 10) * PL_NS_PER_SECOND;
    if (*fraction != '.')
        return NULL;
    for (uint64_t unit_ns = PL_NS_PER_SECOND / 10; isdigit((unsigned char)*++fraction);
         unit_ns /= 10)
        time_ns += (uint64_t)(*fraction - '0') * unit_ns;
    return take_event(pass, (struct trace_event){time_ns, (uint32_t)strtoul(core + 2, NULL, 10),
                                                 (uint32_t)strtoul(dash + 1, NULL, 10),
                                                 .text = colon + 2});
}

static struct pl_error *take_payload(struct pl_apc_pass *pass, uint32_t cpu, uint64_t time_ns,
                                     struct pl_bytes raw)
{
    struct pl_cursor id = pl_cursor_of(raw);
    const struct pl_trace_format *format = pl_apc_format_of(pass->description, pl_cursor_u16(&id));
    if (!format)
        return NULL;
    pass->scratch.size = 0;
    if (pass->items)
        pl_trace_render(format, raw, &pass->scratch);
    uint32_t tid = (uint32_t)pl_trace_number(pl_trace_field(format, "common_pid"), raw);
    return take_event(
        pass, (struct trace_event){time_ns, cpu, tid, pl_buffer_text(&pass->scratch), format, raw});
}

struct pl_error *pl_apc_ftrace_page(struct pl_apc_pass *pass, uint32_t cpu, struct pl_bytes page)
{
    const struct pl_apc_description *description = pass->description;
    enum pl_arch arch = description->source->recording.arch;
    const struct pl_trace_field *data = pl_trace_field(description->page_header, "data");
    struct pl_cursor header = pl_cursor_of(page);
    uint64_t time_ns = pl_cursor_u64(&header);
    uint32_t size = pl_cursor_u32(&header) & COMMIT_MASK;
    /* That count is a long. */
    pl_cursor_seek(&header,
                   data ? data->offset
                        : pl_cursor_offset(&header) + (arch == pl_arch_32_bit(arch) ? 0 : WORD));
    struct pl_cursor events = pl_cursor_sub(&header, size);
    while (pl_cursor_left(&events)) {
        uint32_t word = pl_cursor_u32(&events);
        uint32_t kind = word & ((1U << KIND_BITS) - 1);
        uint64_t delta_ns = word >> KIND_BITS;
        if (kind == KIND_PADDING && !delta_ns)
            break;
        if (kind >= KIND_LONG_DELTA)
            delta_ns += (uint64_t)pl_cursor_u32(&events) << DELTA_BITS;
        time_ns = kind == KIND_TIME ? delta_ns : time_ns + delta_ns;
        if (kind >= KIND_LONG_DELTA)
            continue;
        struct pl_bytes raw = pl_cursor_bytes(
            &events, kind && kind != KIND_PADDING ? kind * WORD : pl_cursor_u32(&events) - WORD);
        if (kind != KIND_PADDING && !events.failed)
            PL_TRY(take_payload(pass, cpu, time_ns, raw));
    }
    pass->damaged_frames += events.failed;
    return NULL;
}
