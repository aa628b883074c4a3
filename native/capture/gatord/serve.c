/* Answers questions about a gatord; recording.c does the rest. */
#include "capture/gatord/serve.h"

#include <ctype.h>

#include "capture/gatord/recording.h"

enum {
    MOST_WARNINGS = 100
};

static struct pl_error *read_mode(struct pl_gatord *gatord, struct pl_gatord_survey *survey)
{
    if (survey->facts.protocol < PL_GATOR_7_5) {
        survey->facts.mode =
            survey->facts.protocol < PL_GATOR_6_7 ? PL_GATORD_MODE_SYSTEM : PL_GATORD_MODE_UNKNOWN;
        return NULL;
    }
    PL_AUTO_BUFFER struct pl_buffer document = {0};
    PL_TRY(pl_gatord_ask_mode(gatord, &document));
    PL_TRY(pl_xml_parse(pl_buffer_bytes(&document), "gatord's current configuration",
                        &survey->offer.arena, &survey->mode));
    survey->facts.mode = pl_xml_flag(pl_xml_child(survey->mode, "state"), "is_system_wide", true)
                             ? PL_GATORD_MODE_SYSTEM
                             : PL_GATORD_MODE_PROCESSES;
    return NULL;
}

static struct pl_error *take_survey(struct pl_gatord *gatord, struct pl_gatord_survey *survey)
{
    static const char no_events[] = "<events/>";
    enum pl_operation operation = gatord->request->operation;
    PL_AUTO_BUFFER struct pl_buffer counters = {0};
    PL_TRY(pl_gatord_fetch(gatord, "counters", &counters));
    if (operation == PL_OPERATION_RECORD || operation == PL_OPERATION_LIST_COUNTERS)
        PL_TRY(pl_gatord_fetch(gatord, "events", &survey->events));
    else
        pl_buffer_put(&survey->events, no_events, strlen(no_events));
    PL_TRY(pl_gator_offer_read(&survey->offer, pl_buffer_bytes(&counters),
                               pl_buffer_bytes(&survey->events)));
    survey->facts.protocol = gatord->daemon->protocol;
    survey->facts.has_spe = pl_xml_child(survey->offer.counters, "spe") != NULL;
    return read_mode(gatord, survey);
}

static void put_finding(struct pl_buffer *chunks, const char *topic, enum pl_verdict verdict,
                        const char *text, const char *remedy)
{
    pl_payload_put(PL_CHUNK_FINDING, &(struct pl_notice){verdict, text ? text : "", remedy, topic},
                   chunks);
}

/* Items end in a bar, and their first line is a heading. */
static void put_warnings(struct pl_buffer *chunks, const struct pl_xml *element,
                         struct pl_arena *arena)
{
    char *rest = element ? pl_arena_string(arena, element->text) : NULL;
    for (unsigned count = 0; rest && count < MOST_WARNINGS; count++) {
        char *heading = strsep(&rest, "|");
        while (isspace((unsigned char)*heading))
            heading++;
        char *body = heading + strcspn(heading, "\n");
        if (*body)
            *body++ = '\0';
        for (char *next = body; (next = strchr(next, '\n'));)
            *next = ' ';
        if (*heading)
            put_finding(chunks, "gatord says",
                        pl_equals(heading, "Profiling Source") ? PL_VERDICT_OK : PL_VERDICT_LIMITED,
                        pl_arena_format(arena, "%.200s%s%.1000s", heading, *body ? ": " : "", body),
                        "");
    }
}

static void put_findings(struct pl_gatord_survey *survey, struct pl_buffer *chunks)
{
    static const char *const modes[] = {
        [PL_GATORD_MODE_UNKNOWN] = "gatord profiles what its command line says",
        [PL_GATORD_MODE_SYSTEM] = "gatord profiles the whole system",
        [PL_GATORD_MODE_PROCESSES] = "gatord profiles processes, not the whole system",
    };
    struct pl_arena *arena = &survey->offer.arena;
    uint32_t protocol = survey->facts.protocol;
    bool is_known = protocol >= PL_GATOR_5_22 && protocol <= PL_GATOR_NEWEST;
    put_finding(chunks, "daemon", is_known ? PL_VERDICT_OK : PL_VERDICT_LIMITED,
                pl_arena_format(arena, "gatord, protocol %u", protocol),
                is_known ? "" : "Pathline is made for gatord 5.22 to 9.7");
    put_finding(chunks, "scope", PL_VERDICT_OK, modes[survey->facts.mode], "");
    put_finding(chunks, "access", PL_VERDICT_LIMITED,
                "gatord has no authentication and no encryption",
                "on a shared network, reach it through an SSH or adb tunnel");
    struct pl_ability abilities[PL_ABILITY_COUNT];
    pl_gatord_abilities(&survey->facts, abilities);
    for (size_t i = 0; i < PL_ABILITY_COUNT; i++) {
        if (abilities[i].verdict != PL_VERDICT_OK)
            put_finding(chunks, abilities[i].option, PL_VERDICT_LIMITED, abilities[i].note, "");
    }
    put_warnings(chunks, pl_xml_child(survey->offer.counters, "setup_warnings"), arena);
    put_warnings(chunks, pl_xml_child(survey->offer.counters, "other_warnings"), arena);
}

static void survey_deinit(struct pl_gatord_survey *survey)
{
    pl_gator_offer_deinit(&survey->offer);
    pl_buffer_deinit(&survey->events);
}

struct pl_error *pl_gatord_serve(struct pl_gatord *gatord)
{
    if (gatord->daemon->protocol < PL_GATOR_OLDEST)
        return pl_error_advise(pl_error_create(PL_ERROR_UNSUPPORTED,
                                               "this gatord speaks protocol %u, which is too old",
                                               gatord->daemon->protocol),
                               "use gatord 5.22 or later, or ssh://, which needs no daemon");
    PL_CLEANUP(survey_deinit) struct pl_gatord_survey survey = {0};
    PL_TRY(take_survey(gatord, &survey));
    enum pl_operation operation = gatord->request->operation;
    if (operation == PL_OPERATION_RECORD)
        return pl_gatord_record(gatord, &survey);
    pl_gatord_leave(gatord);
    PL_AUTO_BUFFER struct pl_buffer reply = {0};
    if (operation == PL_OPERATION_LIST_COUNTERS)
        PL_TRY(pl_gator_offer_list(&survey.offer, &reply));
    else if (operation == PL_OPERATION_CHECK)
        put_findings(&survey, &reply);
    else
        pl_buffer_put(&reply, &survey.facts, sizeof survey.facts);
    PL_TRY_ALLOC(!reply.failed);
    pl_worker_reply(gatord->worker, pl_buffer_bytes(&reply));
    return NULL;
}
