#include "support/recordings.h"

#include "analysis/analysis.h"
#include "base/file.h"
#include "source/limits.h"
#include "source/spe/trace.h"
#include "support/querying.h"

enum {
    INPUTS_PER_ANALYSIS = 8,
    QUERIES_PER_ANALYSIS = 4,
    VIEWS_AND_EXPORTS = 68,
    OPERATIONS_AT_ONCE = 16,
};

struct pl_error *real_read(struct pl_source *source,
                           struct pl_batch *batch) __asm__("__real_pl_source_read");
struct pl_error *foreign_read(struct pl_source *source,
                              struct pl_batch *batch) __asm__("__wrap_pl_source_read");

/* The linker puts this in place of pl_source_read. A recording that passed for a local one would
 * bring in this machine's own kernel and libraries. */
struct pl_error *foreign_read(struct pl_source *source, struct pl_batch *batch)
{
    struct pl_error *error = real_read(source, batch);
    source->recording.may_be_local = false;
    return error;
}

static void check_event(const struct pl_recording *recording, const struct pl_event *event)
{
    REQUIRE(event->source == PL_NONE || event->kind <= PL_EVENT_DAMAGED ||
            event->source < recording->data_sources.count);
    if (event->kind == PL_EVENT_SAMPLE) {
        const struct pl_sample_event *sample = &event->sample;
        const struct pl_bytes parts[] = {sample->call_chain, sample->registers, sample->stack,
                                         sample->raw, sample->counts};
        for (size_t i = 0; i < PL_COUNT_OF(parts); i++)
            digest(parts[i]);
    } else if (event->kind == PL_EVENT_MAPPING) {
        digest_text(event->mapping.path);
    } else if (event->kind == PL_EVENT_THREAD_NAME) {
        digest_text(event->thread_name.name);
    } else if (event->kind == PL_EVENT_COUNTER) {
        REQUIRE(event->counter.counter < recording->counters.count);
    }
}

static void drain(struct pl_source *source)
{
    for (bool has_more = true; has_more;) {
        PL_CLEANUP(pl_batch_deinit) struct pl_batch batch = {0};
        if (!accepted(foreign_read(source, &batch)))
            return;
        for (size_t i = 0; i < batch.events.count; i++) {
            struct pl_event event;
            source->decode(source, &batch.events.items[i], &event);
            check_event(&source->recording, &event);
        }
        has_more = !batch.is_last;
    }
    struct pl_traced_operation operations[OPERATIONS_AT_ONCE];
    while (source->spe &&
           pl_spe_trace_take(source->spe, UINT64_MAX, operations, OPERATIONS_AT_ONCE))
        continue;
}

static void analyse(const char *path, uint64_t chance, struct pl_bytes image)
{
    scratch_file("sysroot/opt/sample", image);
    struct pl_analysis_options options = {
        sizeof options,
        PL_ANALYSIS_NO_CACHE | PL_ANALYSIS_NO_SOURCES,
        .input = path,
        .output = scratch_path("analysed.plr"),
        .sysroot = scratch_path("sysroot"),
    };
    pl_file_remove(options.output);
    if (!accepted(pl_analysis_run(&options, options.output, NULL)))
        return;
    struct pl_report *report;
    require_ok(pl_report_open(options.output, &report));
    for (unsigned i = 0; i < QUERIES_PER_ANALYSIS; i++) {
        uint8_t view = (uint8_t)((chance = pl_hash_u64(chance)) % VIEWS_AND_EXPORTS);
        struct pl_error *error = query_as_chosen(report, (struct pl_bytes){&view, 1});
        if (error && pl_error_code(error) == PL_ERROR_FORMAT)
            require_ok(error);
        accepted(error);
    }
    pl_report_close(report);
}

void read_recording(const char *path, struct pl_bytes input, struct pl_bytes image)
{
    struct pl_source *source;
    if (!accepted(pl_source_open(path, false, &source)))
        return;
    drain(source);
    pl_source_destroy(source);
    uint64_t chance = digest(input);
    if (chance % INPUTS_PER_ANALYSIS == 0)
        analyse(path, chance, image);
}
