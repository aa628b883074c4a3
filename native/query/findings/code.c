/* Findings about the samples: doubts, the line that dominates, and unoptimised code. */
#include <ctype.h>
#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "query/findings/findings.h"
#include "query/tally.h"

static const double HOT_LINE_SHARE = 0.25;
static const double HOT_LINE_LEAD = 1.5; /* over the next line */
static const double UNOPTIMIZED_SHARE = 0.1;

static void append_sentence(struct pl_buffer *sentences, const char *text)
{
    bool starts_with_word = text[strspn(text, "abcdefghijklmnopqrstuvwxyz")] == ' ';
    if (*text)
        pl_buffer_print(sentences, "%s%c%s.", sentences->size ? " " : "",
                        starts_with_word ? toupper((unsigned char)*text) : *text, text + 1);
}

struct pl_error *pl_find_doubts(struct pl_findings *findings)
{
    struct pl_request *request = findings->request;
    PL_AUTO_TABLE struct pl_table *warnings = NULL;
    PL_TRY(pl_request_view(request, (struct pl_query){.view = PL_VIEW_WARNINGS}, &warnings));
    PL_AUTO_BUFFER struct pl_buffer causes = {0};
    PL_AUTO_BUFFER struct pl_buffer remedies = {0};
    double percent = NAN;
    bool needs_images = false;
    for (uint32_t row = 0; row < pl_table_row_count(warnings); row++) {
        if (!pl_cell_integer(warnings, row, "is_severe") &&
            !pl_equals(pl_cell_text(warnings, row, "kind"), "few-samples"))
            continue;
        append_sentence(&causes, pl_cell_text(warnings, row, "text"));
        const char *remedy = pl_cell_text(warnings, row, "remedy");
        if (!strcasestr(pl_buffer_text(&remedies), remedy))
            append_sentence(&remedies, remedy);
        percent = fmax(percent, pl_cell_real(warnings, row, "percent"));
        needs_images |= pl_cell_integer(warnings, row, "needs_images") != 0;
    }
    PL_TRY_ALLOC(!causes.failed && !remedies.failed);
    if (!causes.size)
        return NULL;
    return pl_findings_add(
        findings, (struct pl_finding){
                      .kind = "untrusted",
                      .title = "This profile may mislead",
                      .evidence = pl_arena_string(&request->arena, pl_buffer_text(&causes)),
                      .advice = pl_arena_string(&request->arena, pl_buffer_text(&remedies)),
                      .percent = percent,
                      .view = needs_images ? "images" : "warnings",
                  });
}

/* Whether it is at least `least`, even at the low end of its sampling error. */
static bool is_surely(struct pl_cost cost, const struct pl_whole *whole, double least)
{
    double share = pl_cost_share(cost, whole->cost);
    return whole->cost.samples >= PL_FEWEST_FINDING_SAMPLES &&
           share - pl_sampling_error(share, whole->effective_samples) >= least;
}

struct pl_error *pl_find_hot_line(struct pl_findings *findings)
{
    struct pl_request *request = findings->request;
    PL_AUTO_TALLY struct pl_tally tally = {0};
    uint32_t *order;
    PL_TRY(pl_tally_run(request, pl_tally_by_line, NULL, &tally));
    PL_TRY(pl_tally_rank(request, &tally, &order));
    if (!tally.rows.count)
        return NULL;
    const struct pl_tally_row *top = &tally.rows.items[order[0]];
    struct pl_place place = {top->key.subject, top->key.file, top->key.line, PL_NONE};
    double percent = pl_cost_percent(top->self, tally.whole->cost);
    double next = tally.rows.count > 1
                      ? pl_cost_percent(tally.rows.items[order[1]].self, tally.whole->cost)
                      : 0;
    if (place.file == PL_NONE || !place.line ||
        !is_surely(top->self, tally.whole, HOT_LINE_SHARE) || percent < HOT_LINE_LEAD * next)
        return NULL;
    const struct pl_report_source *source = &request->model->sources.items[request->source];
    return pl_findings_add(
        findings,
        (struct pl_finding){
            .kind = "hot-line",
            .title = PL_SENTENCE(findings, "One line, in %s, takes %.0f%% of the %s",
                                 pl_findings_place(findings, &place), percent,
                                 pl_equals(source->unit, "ns") ? "time"
                                                               : pl_request_source_name(request)),
            .evidence = PL_SENTENCE(findings,
                                    "It has %" PRIu64 " of %" PRIu64
                                    " samples; no other line has more than %.0f%%.",
                                    top->self.samples, tally.whole->cost.samples, ceil(next)),
            .advice = "Make this line cheaper, or reach it less often.",
            .percent = percent,
            .view = "source",
            .place = &place,
        });
}

static bool by_unoptimized_function(const void *context, uint32_t frame,
                                    const struct pl_place *place, struct pl_tally_key *key)
{
    const struct pl_model *model = context;
    uint32_t host = pl_place_outermost(model, frame).function;
    key->subject = place->function;
    return host != PL_NONE && (model->functions.items[host].flags & PL_FUNCTION_UNOPTIMIZED);
}

struct pl_error *pl_find_unoptimized_code(struct pl_findings *findings)
{
    struct pl_request *request = findings->request;
    PL_AUTO_TALLY struct pl_tally tally = {0};
    uint32_t *order;
    PL_TRY(pl_tally_run(request, by_unoptimized_function, request->model, &tally));
    struct pl_cost cost = {0};
    for (size_t index = 0; index < tally.rows.count; index++)
        pl_cost_add(&cost, tally.rows.items[index].self);
    if (!tally.rows.count || !is_surely(cost, tally.whole, UNOPTIMIZED_SHARE))
        return NULL;
    const struct pl_facts *facts;
    PL_TRY(pl_facts_get(request, &facts));
    PL_TRY(pl_tally_rank(request, &tally, &order));
    const struct pl_tally_row *top = &tally.rows.items[order[0]];
    uint32_t function = top->key.subject;
    struct pl_place place = {function, facts->functions[function].file,
                             facts->functions[function].line, PL_NONE};
    double percent = pl_cost_percent(cost, tally.whole->cost);
    return pl_findings_add(
        findings,
        (struct pl_finding){
            .kind = "unoptimized",
            .title = PL_SENTENCE(
                findings, "%.0f%% of the samples are in code built without optimisation", percent),
            .evidence = PL_SENTENCE(findings,
                                    "The debug information of %s says so. The costliest such "
                                    "function is %s, with %.0f%%.",
                                    pl_function_image(request->model, function)->name,
                                    pl_findings_place(findings, &place),
                                    pl_cost_percent(top->self, tally.whole->cost)),
            .advice = "Build with -O2 -g and record again: the hotspots will change.",
            .percent = percent,
            .view = "functions",
            .place = &place,
        });
}
