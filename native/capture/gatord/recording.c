/* gatord programs its counters from a file as each connection begins. So a choice of counters is
 * delivered on one connection and used on the next, and a third puts back what the file held. */
#include "capture/gatord/recording.h"

#include "base/clock.h"
#include "base/file.h"
#include "gator/apc_writer.h"
#include "gator/perf.h"

enum {
    WAIT_MS = 100,
    PROGRESS_MS = 250,
    PING_SECONDS = 2,
    SILENCE_SECONDS = 20,
    SILENCE_AFTER_STOP_SECONDS = 60,
};

struct recording {
    struct pl_gatord *gatord;
    struct pl_gatord_survey *survey;
    struct pl_settings settings;
    struct pl_gator_configuration chosen;
    struct pl_buffer former_configuration; /* empty unless it has to be put back */
    struct pl_apc_writer writer;
    struct pl_gator_tally tally;
    enum pl_worker_order order;
    uint64_t started_ns;
    uint64_t heard_ns;
    uint64_t pinged_ns;
    uint64_t reported_ns;
    bool has_ended;
};

static void recording_deinit(struct recording *recording)
{
    pl_gator_configuration_deinit(&recording->chosen);
    pl_buffer_deinit(&recording->former_configuration);
    pl_apc_writer_deinit(&recording->writer);
    pl_gator_tally_deinit(&recording->tally);
}

static void warn(const struct recording *recording, const char *text, const char *remedy)
{
    pl_worker_send(
        recording->gatord->worker,
        &(struct pl_task_event){.kind = PL_TASK_WARNING, .text = text, .detail = remedy});
}

static struct pl_error *refuse(const struct recording *recording, const char *option)
{
    struct pl_ability abilities[PL_ABILITY_COUNT];
    pl_gatord_abilities(&recording->survey->facts, abilities);
    const struct pl_ability *ability = abilities;
    while (!pl_equals(ability->option, option))
        ability++;
    if (ability->verdict != PL_VERDICT_PROBLEM)
        return NULL;
    return pl_error_advise(pl_error_create(PL_ERROR_UNSUPPORTED, "%s", ability->note),
                           "leave out --%s, or use ssh://, which needs no daemon", option);
}

static struct pl_error *check_settings(const struct recording *recording)
{
    static const char *const options[] = {
        [PL_SCOPE_PROCESSES] = "pid", [PL_SCOPE_SYSTEM] = "all", [PL_SCOPE_WAIT] = "wait"};
    const struct pl_settings *settings = &recording->settings;
    if (settings->scope != PL_SCOPE_COMMAND)
        PL_TRY(refuse(recording, options[settings->scope]));
    if (settings->counter_file.size)
        PL_TRY(refuse(recording, "counter-file"));
    if (settings->scope == PL_SCOPE_COMMAND && settings->command.size &&
        recording->survey->facts.mode == PL_GATORD_MODE_SYSTEM)
        warn(recording, "this gatord profiles the whole system, not only the command",
             "start it with -S no, or select the process in the report");
    const char *uid = pl_xml_text(recording->survey->mode, "uid");
    if ((settings->flags & PL_CAPTURE_OFF_CPU) && *uid && !pl_equals(uid, "0"))
        warn(recording,
             "gatord is not root, and with --off-cpu it records nothing unless it may sample the "
             "kernel",
             "start it as root, or set kernel.perf_event_paranoid to 1 on the target");
    return NULL;
}

static struct pl_error *choose_counters(struct recording *recording)
{
    struct pl_gatord *gatord = recording->gatord;
    struct pl_bytes events = recording->settings.events;
    if (!events.size)
        return NULL;
    for (const char *event; (event = pl_list_next(&events));)
        PL_TRY(pl_gator_offer_choose(&recording->survey->offer, event, &recording->chosen));
    if (recording->chosen.has_sampling && recording->settings.rate_hz)
        warn(recording, "with gatord, sampling on an event replaces the timer",
             "for a profile by time, record again without @EVERY");
    if (recording->chosen.has_spe_interval)
        warn(recording, "gatord takes SPE's interval only on its own command line",
             "start it with -F INTERVAL");
    PL_AUTO_BUFFER struct pl_buffer document = {0};
    PL_TRY(pl_gator_configuration_write(&recording->chosen, &document));
    PL_TRY(pl_gatord_fetch(gatord, "configuration", &recording->former_configuration));
    PL_TRY(pl_gatord_deliver(gatord, pl_buffer_bytes(&document)));
    pl_gatord_leave(gatord);
    return pl_gatord_reconnect(gatord);
}

static void restore_counters(struct recording *recording)
{
    struct pl_gatord *gatord = recording->gatord;
    /* The order that ended the capture must not end this too. */
    const struct pl_route *route = gatord->daemon->route;
    struct pl_route undisturbed = *route;
    undisturbed.cancel_fd = -1;
    gatord->daemon->route = &undisturbed;
    if (pl_succeeded(pl_gatord_reconnect(gatord)) &&
        pl_succeeded(pl_gatord_deliver(gatord, pl_buffer_bytes(&recording->former_configuration))))
        pl_gatord_leave(gatord);
    else
        warn(recording, "gatord's configuration.xml could not be put back as it was",
             "until counters are chosen again, it records those of this capture");
    gatord->daemon->route = route;
}

/* The daemon drops a counter that it cannot set up, and says so only on its own console. */
static struct pl_error *check_captured(struct recording *recording, struct pl_bytes document)
{
    PL_AUTO_ARENA struct pl_arena arena = {0};
    PL_AUTO_INTERNER struct pl_interner captured = {0};
    const struct pl_xml *root;
    PL_TRY(pl_xml_parse(document, "gatord's captured.xml", &arena, &root));
    PL_XML_EACH (counter, pl_xml_child(root, "counters"), "counter") {
        const char *name = pl_gator_counter_name(pl_xml_text(counter, "type"), counter, &arena);
        PL_TRY_ALLOC(name && pl_intern(&captured, name) != PL_NONE);
    }
    const struct pl_interner *chosen = &recording->chosen.chosen;
    for (uint32_t id = 0; id < chosen->keys.count; id++) {
        const char *const remedy = "gatord's own output on the target says why";
        if (pl_interner_find(&captured, pl_interned(chosen, id)) != PL_NONE)
            continue;
        const char *text =
            pl_arena_format(&arena, "gatord left out the counter %s", pl_interned(chosen, id));
        PL_TRY_ALLOC(text);
        warn(recording, text, remedy);
        pl_apc_writer_warn(&recording->writer, text, remedy);
    }
    return NULL;
}

/* Fetches it in place of `document`, and saves it. */
static struct pl_error *keep_document(struct recording *recording, const char *type,
                                      struct pl_buffer *document)
{
    document->size = 0;
    PL_TRY(pl_gatord_fetch(recording->gatord, type, document));
    PL_AUTO_FREE char *name = pl_format("%s.xml", type);
    PL_TRY_ALLOC(name);
    return pl_apc_writer_store(&recording->writer, name, pl_buffer_bytes(document));
}

static struct pl_error *prepare(struct recording *recording)
{
    struct pl_gatord *gatord = recording->gatord;
    PL_AUTO_BUFFER struct pl_buffer document = {0};
    PL_AUTO_BUFFER struct pl_buffer notes = {0};
    struct pl_session_plan plan = {&recording->settings, gatord->daemon->protocol,
                                   gatord->request->chose_dwarf, .is_live = true,
                                   .may_see_kernel =
                                       pl_equals(pl_xml_text(recording->survey->mode, "uid"), "0")};
    pl_session_write(&plan, &document, &notes);
    PL_TRY_ALLOC(!document.failed);
    struct pl_bytes list = pl_buffer_bytes(&notes);
    for (const char *note; (note = pl_list_next(&list));)
        warn(recording, note, "");
    PL_TRY(pl_gatord_deliver(gatord, pl_buffer_bytes(&document)));
    PL_TRY(pl_apc_writer_store(&recording->writer, "session.xml", pl_buffer_bytes(&document)));
    PL_TRY(pl_apc_writer_store(&recording->writer, "events.xml",
                               pl_buffer_bytes(&recording->survey->events)));
    PL_TRY(keep_document(recording, "counters", &document));
    /* An old daemon forgets its counters' keys when it is asked for this. */
    if (gatord->daemon->protocol >= PL_GATOR_7_8)
        PL_TRY(keep_document(recording, "configuration", &document));
    PL_TRY(keep_document(recording, "captured", &document));
    return check_captured(recording, pl_buffer_bytes(&document));
}

static struct pl_status status_of(const struct recording *recording)
{
    return (struct pl_status){pl_clock_monotonic_ns() - recording->started_ns,
                              recording->tally.samples, .lost = recording->tally.lost};
}

static void report_progress(struct recording *recording)
{
    struct pl_status status = status_of(recording);
    recording->reported_ns = pl_clock_monotonic_ns();
    pl_worker_send(recording->gatord->worker,
                   &(struct pl_task_event){.kind = PL_TASK_PROGRESS,
                                           .text = recording->order ? "Finishing" : "Recording",
                                           .detail = recording->gatord->request->route.address,
                                           .elapsed_ns = status.elapsed_ns,
                                           .bytes = recording->writer.size,
                                           .samples = status.samples,
                                           .lost = status.lost});
}

static struct pl_error *take_messages(struct recording *recording)
{
    struct pl_gatord *gatord = recording->gatord;
    for (struct pl_gatord_message message; !recording->has_ended;) {
        PL_TRY(pl_gatord_take(gatord, &message));
        if (!message.type)
            break;
        if (message.type != PL_GATORD_DATA)
            continue;
        if ((recording->has_ended = !message.payload.size))
            break;
        PL_TRY(pl_apc_writer_append(&recording->writer, message.frame));
        PL_TRY(pl_gator_tally_add(&recording->tally, gatord->daemon->protocol,
                                  pl_cursor_of(message.payload)));
    }
    return NULL;
}

static struct pl_error *obey(struct recording *recording, bool has_order)
{
    struct pl_gatord *gatord = recording->gatord;
    unsigned interrupts = atomic_load(gatord->interrupts);
    if (interrupts > 1)
        return pl_error_create(PL_ERROR_TARGET, "interrupted again before the rest arrived");
    if (!has_order && !interrupts && !recording->order)
        return NULL;
    if (!recording->order) {
        pl_gatord_send(gatord, PL_GATORD_STOP, (struct pl_bytes){0});
        recording->heard_ns = pl_clock_monotonic_ns();
    }
    recording->order = PL_MAX(pl_worker_take_order(gatord->worker), PL_ORDER_STOP);
    return recording->order == PL_ORDER_CANCEL ? pl_error_cancelled() : NULL;
}

/* It pings only in a silence: a daemon that closes with a ping unread resets the connection, and
 * the end of its data is lost. */
static struct pl_error *check_pulse(struct recording *recording)
{
    uint64_t now_ns = pl_clock_monotonic_ns();
    uint64_t silence_seconds = (now_ns - recording->heard_ns) / PL_NS_PER_SECOND;
    if (silence_seconds >= PING_SECONDS && recording->pinged_ns < recording->heard_ns &&
        !recording->order) {
        pl_gatord_send(recording->gatord, PL_GATORD_PING, (struct pl_bytes){0});
        recording->pinged_ns = now_ns;
    }
    unsigned patience = recording->order ? SILENCE_AFTER_STOP_SECONDS : SILENCE_SECONDS;
    /* Until its process appears, a waiting daemon may not even read. */
    if (silence_seconds < patience || (!recording->writer.size && !recording->order))
        return NULL;
    return pl_error_advise(
        pl_error_create(PL_ERROR_TARGET, "the target has been silent for %u seconds", patience),
        "check whether it rebooted or hangs, and check the link");
}

static struct pl_error *receive(struct recording *recording)
{
    struct pl_gatord *gatord = recording->gatord;
    pl_gatord_send(gatord, PL_GATORD_START, (struct pl_bytes){0});
    recording->started_ns = recording->heard_ns = pl_clock_monotonic_ns();
    for (;;) {
        PL_TRY(take_messages(recording));
        if (recording->has_ended ||
            pl_clock_monotonic_ns() - recording->reported_ns >= PROGRESS_MS * PL_NS_PER_MS)
            report_progress(recording);
        if (recording->has_ended)
            return NULL;
        /* After a stop the descriptor may stay readable, so a cancel is only looked for. */
        int order_fd = recording->order ? -1 : pl_worker_order_fd(gatord->worker);
        enum pl_wait_result result = pl_connection_wait(gatord->connection, order_fd, WAIT_MS);
        if (result == PL_WAIT_CLOSED)
            return pl_gatord_broke_off(gatord);
        if (result == PL_WAIT_DATA)
            recording->heard_ns = pl_clock_monotonic_ns();
        PL_TRY(obey(recording, result == PL_WAIT_OTHER));
        PL_TRY(check_pulse(recording));
    }
}

/* What has been recorded stays, with the reason why it ends early. */
static struct pl_error *conclude(struct recording *recording, struct pl_error *error)
{
    const char *output = recording->gatord->request->output;
    struct pl_status status = status_of(recording);
    if (!error && !recording->writer.size)
        error = pl_error_advise(pl_error_create(PL_ERROR_TARGET, "gatord sent no data"),
                                "see gatord's own output on the target");
    if (!error && !status.samples &&
        (recording->settings.rate_hz || recording->chosen.has_sampling))
        warn(recording, "gatord sent no samples",
             "see gatord's own output on the target: it goes on when the kernel refuses to sample");
    if (!error)
        return pl_apc_writer_note(&recording->writer, &status, true);
    if (!recording->writer.size || recording->order == PL_ORDER_CANCEL) {
        if (recording->writer.path)
            pl_folder_remove(output);
        return error;
    }
    pl_apc_writer_warn(&recording->writer, pl_error_message(error), pl_error_remedy(error));
    pl_error_destroy(pl_apc_writer_note(&recording->writer, &status, false));
    struct pl_error *explained = pl_error_advise(
        pl_error_create(pl_error_code(error), "%s; what was recorded is kept in %s, as incomplete",
                        pl_error_message(error), output),
        "%s", pl_error_remedy(error));
    pl_error_destroy(error);
    return explained;
}

static struct pl_error *capture(struct recording *recording)
{
    PL_TRY(check_settings(recording));
    PL_TRY(pl_apc_writer_init(&recording->writer, recording->gatord->request->output));
    PL_TRY(choose_counters(recording));
    PL_TRY(prepare(recording));
    return receive(recording);
}

struct pl_error *pl_gatord_record(struct pl_gatord *gatord, struct pl_gatord_survey *survey)
{
    PL_CLEANUP(recording_deinit) struct recording recording = {.gatord = gatord, .survey = survey};
    PL_TRY_ALLOC(
        pl_payload_decode(PL_CHUNK_SETTINGS, gatord->request->settings, &recording.settings));
    struct pl_error *error = conclude(&recording, capture(&recording));
    pl_apc_writer_deinit(&recording.writer);
    if (recording.former_configuration.size)
        restore_counters(&recording);
    return error;
}
