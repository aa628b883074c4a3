/* The finding of a counter, or a ratio of two, that is far above its usual level for a short while.
 */
#include <math.h>

#include "base/text.h"
#include "query/findings/findings.h"
#include "query/scan.h"
#include "source/recording.h"

enum {
    LONGEST_BINS = PL_FINDING_BINS / 5,
    /* Every program starts and ends with a burst of something. */
    EDGE_BINS = 2,
    MOST_SPIKES = 2,
};

static const double SHORTEST_RECORDING = 0.2;
static const double USUAL_BASE =
    0.25;                            /* a ratio counts where its divisor reaches this of its mean */
static const double BEYOND_LOAD = 2; /* a count must stand out this much even for the load */

struct rule {
    double height; /* over the median */
    double excess; /* what lies above the median, as a share of the whole */
};

static const struct rule COUNT_RULE = {4, 0.2};
static const struct rule LEVEL_RULE = {3, 0.05};

/* Those in which higher is worse. */
static const struct ratio {
    const char *title;
    const char *names[2];
} RATIOS[] = {
    {"Cycles per instruction", {"cycles", "instructions"}},
    {"The cache miss ratio", {"cache-misses", "cache-references"}},
    {"The branch miss ratio", {"branch-misses", "branches"}},
    {"The L1 data cache miss ratio", {"L1-dcache-load-misses", "L1-dcache-loads"}},
    {"The L1 data cache refill ratio", {"l1d_cache_refill", "l1d_cache"}},
    {"The L2 cache refill ratio", {"l2d_cache_refill", "l2d_cache"}},
};

/* Its level in a bin is the amount over the base: a duration, or another counter. */
struct chart {
    double amounts[PL_FINDING_BINS];
    double bases[PL_FINDING_BINS];
};

struct spike {
    uint32_t counter;
    const struct ratio *ratio; /* or null */
    uint32_t first;
    uint32_t end; /* 0 if there is none */
    double level;
    double median;
    double amount;
    double share; /* of the whole amount */
    double excess;
};

static int compare_reals(const void *left, const void *right)
{
    return PL_COMPARE(*(const double *)left, *(const double *)right);
}

static double sum_of(const double *values, uint32_t first, uint32_t end)
{
    double sum = 0;
    for (uint32_t bin = first; bin < end; bin++)
        sum += isfinite(values[bin]) ? values[bin] : 0;
    return sum;
}

static void find_spike(const struct chart *chart, struct rule rule, struct spike *spike)
{
    double least_base = USUAL_BASE * sum_of(chart->bases, 0, PL_FINDING_BINS) / PL_FINDING_BINS;
    double whole = sum_of(chart->amounts, 0, PL_FINDING_BINS);
    double levels[PL_FINDING_BINS];
    double known[PL_FINDING_BINS];
    size_t count = 0;
    for (uint32_t bin = 0; bin < PL_FINDING_BINS; bin++) {
        levels[bin] =
            chart->bases[bin] >= least_base ? chart->amounts[bin] / chart->bases[bin] : NAN;
        if (isfinite(levels[bin]))
            known[count++] = levels[bin];
    }
    if (count < PL_FINDING_BINS / 2 || !(whole > 0))
        return;
    qsort(known, count, sizeof *known, compare_reals);
    spike->median = known[count / 2];
    /* Above a median of nothing, the mean tells a spike from a trickle. */
    double threshold =
        fmax(rule.height * spike->median, whole / sum_of(chart->bases, 0, PL_FINDING_BINS));
    for (uint32_t first = 0, end; first < PL_FINDING_BINS; first = end + 1) {
        for (end = first; end < PL_FINDING_BINS && levels[end] > threshold;)
            end++;
        double amount = sum_of(chart->amounts, first, end);
        double base = sum_of(chart->bases, first, end);
        double excess = (amount - spike->median * base) / whole;
        if (first < EDGE_BINS || end > PL_FINDING_BINS - EDGE_BINS || end - first > LONGEST_BINS ||
            excess < rule.excess || excess <= spike->excess)
            continue;
        *spike = (struct spike){spike->counter, spike->ratio, first,          end,   amount / base,
                                spike->median,  amount,       amount / whole, excess};
    }
}

static struct pl_error *read_series(const struct pl_findings *findings, const char *series,
                                    double *values)
{
    PL_AUTO_TABLE struct pl_table *bins = NULL;
    PL_TRY(pl_findings_chart(findings, series, NULL, &bins));
    for (uint32_t bin = 0; bin < PL_FINDING_BINS; bin++)
        values[bin] =
            isnan(pl_cell_real(bins, bin, "mean")) ? NAN : pl_cell_real(bins, bin, "value");
    return NULL;
}

/* A spike of fewer does not matter, however tall it is. */
static double least_amount(const char *unit)
{
    const double events = 1000;
    const double bytes = 1e6;
    if (pl_equals(unit, "s") || pl_equals(unit, "J"))
        return PL_SHORTEST_FINDING_SECONDS;
    return pl_equals(unit, "bytes") ? bytes : events;
}

/* Other findings are about the load, the queue for the cores and their clock. */
static bool is_examined(const struct pl_report_counter *counter)
{
    return !pl_starts_with(counter->name, "cpu.") && !pl_ends_with(counter->name, "-clock") &&
           !pl_equals(counter->unit, "Hz") && !pl_equals(counter->unit, "threads");
}

static struct pl_error *examine_counter(const struct pl_findings *findings, const double *load,
                                        struct spike *spike)
{
    const struct pl_report_counter *counter =
        &findings->request->model->counters.items[spike->counter];
    bool is_level = counter->counter_class == PL_COUNTER_ABSOLUTE;
    struct chart chart;
    PL_TRY(read_series(findings, counter->name, chart.amounts));
    for (uint32_t bin = 0; bin < PL_FINDING_BINS; bin++)
        chart.bases[bin] =
            is_level ? 1 : (findings->stretch.to - findings->stretch.from) / PL_FINDING_BINS;
    find_spike(&chart, is_level ? LEVEL_RULE : COUNT_RULE, spike);
    double load_share = sum_of(load, spike->first, spike->end) / sum_of(load, 0, PL_FINDING_BINS);
    if (is_level ? !(spike->median > 0)
                 : spike->amount < least_amount(counter->unit) ||
                       spike->share < BEYOND_LOAD * load_share)
        spike->end = 0;
    return NULL;
}

static uint32_t counter_named(const struct pl_model *model, const char *name)
{
    for (uint32_t counter = 0; counter < model->counters.count; counter++) {
        if (strcasecmp(model->counters.items[counter].name, name) == 0)
            return counter;
    }
    return PL_NONE;
}

static struct pl_error *examine_ratio(const struct pl_findings *findings, struct spike *spike)
{
    const struct pl_model *model = findings->request->model;
    uint32_t divisor = counter_named(model, spike->ratio->names[1]);
    spike->counter = counter_named(model, spike->ratio->names[0]);
    if (spike->counter == PL_NONE || divisor == PL_NONE)
        return NULL;
    struct chart chart;
    PL_TRY(read_series(findings, model->counters.items[spike->counter].name, chart.amounts));
    PL_TRY(read_series(findings, model->counters.items[divisor].name, chart.bases));
    find_spike(&chart, LEVEL_RULE, spike);
    if (spike->amount < least_amount("events"))
        spike->end = 0;
    return NULL;
}

struct shares {
    double *of_thread;
    uint32_t largest;
};

static struct pl_error *add_readings(void *context, const struct pl_batch *batch)
{
    struct shares *shares = context;
    for (size_t row = 0; row < batch->count; row++) {
        uint32_t thread = (uint32_t)batch->columns[PL_STREAM_THREAD][row];
        if (thread == PL_NONE)
            continue;
        shares->of_thread[thread] += (double)(int64_t)batch->columns[PL_STREAM_VALUE][row];
        if (shares->largest == PL_NONE ||
            shares->of_thread[thread] > shares->of_thread[shares->largest])
            shares->largest = thread;
    }
    return NULL;
}

/* The thread is known if the readings name it, and the function if the event was sampled too. */
static struct pl_error *explain(struct pl_findings *findings, uint32_t counter,
                                struct pl_finding *finding, struct pl_culprit *culprit,
                                const char **words)
{
    struct pl_request *request = findings->request;
    const struct pl_model *model = request->model;
    struct shares shares = {.largest = PL_NONE};
    PL_TRY_ARRAY(&request->arena, shares.of_thread, model->threads.count);
    struct pl_request narrowed = *request;
    narrowed.selection.from_ns = (uint64_t)(finding->stretch.from * PL_NS_PER_SECOND);
    narrowed.selection.to_ns = (uint64_t)(finding->stretch.to * PL_NS_PER_SECOND);
    PL_TRY(pl_scan(&narrowed, PL_STREAM_COUNTER, counter,
                   PL_COLUMN_BIT(PL_STREAM_THREAD) | PL_COLUMN_BIT(PL_STREAM_VALUE), add_readings,
                   &shares));
    struct pl_search search = {request->source, finding->stretch, .test = NULL};
    for (uint32_t source = 0; source < model->sources.count; source++) {
        if (pl_equals(model->sources.items[source].name, model->counters.items[counter].name)) {
            search.source = source;
            finding->source = model->sources.items[source].name;
        }
    }
    search.tid = shares.largest == PL_NONE ? 0 : model->threads.items[shares.largest].tid;
    PL_TRY(pl_findings_blame(findings, search, culprit));
    uint32_t thread = search.tid ? shares.largest : culprit->thread;
    *words = "";
    if (thread == PL_NONE)
        return NULL;
    finding->tid = model->threads.items[thread].tid;
    PL_TRY_ALLOC(*words = PL_SENTENCE(
                     findings, " %s %s, in %s.",
                     search.tid || finding->source ? "Most of it comes from"
                                                   : "The busiest thread then is",
                     pl_findings_thread(findings, model->threads.items[thread].name, finding->tid),
                     pl_findings_place(findings, &culprit->place)));
    return NULL;
}

static struct pl_error *report_spike(struct pl_findings *findings, const struct spike *spike)
{
    const struct pl_report_counter *counter =
        &findings->request->model->counters.items[spike->counter];
    const struct ratio *ratio = spike->ratio;
    const char *unit = ratio ? "" : counter->unit;
    const char *per = ratio || counter->counter_class == PL_COUNTER_ABSOLUTE ? "" : "/s";
    struct pl_culprit culprit;
    struct pl_finding finding = {
        .kind = "spike",
        .advice = "Look at what runs in this stretch.",
        .percent = 100 * spike->excess,
        .view = "timeline",
        .stretch = pl_findings_bins(findings, spike->first, spike->end),
        .series = ratio ? PL_SENTENCE(findings, "${%s} / ${%s}", ratio->names[0], ratio->names[1])
                        : counter->name,
        .place = &culprit.place,
    };
    const char *origin;
    PL_TRY(explain(findings, spike->counter, &finding, &culprit, &origin));
    finding.title = PL_SENTENCE(findings, "%s spikes at %.2f s",
                                ratio ? ratio->title : counter->name, finding.stretch.from);
    finding.evidence =
        PL_SENTENCE(findings, "For %s it is at %s%s, against a median of %s%s.%s",
                    pl_say_amount(finding.stretch.to - finding.stretch.from, "s").text,
                    pl_say_amount(spike->level, unit).text, per,
                    pl_say_amount(spike->median, unit).text, per, origin);
    return pl_findings_add(findings, finding);
}

/* A ratio says more than a count, so it comes first. */
static int compare_spikes(const void *left_item, const void *right_item)
{
    const struct spike *left = left_item;
    const struct spike *right = right_item;
    int order = (right->ratio != NULL) - (left->ratio != NULL);
    if (!order)
        order = PL_COMPARE(right->excess, left->excess);
    return order ? order : PL_COMPARE(left->counter, right->counter);
}

struct pl_error *pl_find_spikes(struct pl_findings *findings)
{
    const struct pl_model *model = findings->request->model;
    if (!model->counters.count ||
        findings->stretch.to - findings->stretch.from < SHORTEST_RECORDING)
        return NULL;
    double load[PL_FINDING_BINS] = {0};
    if (findings->thread_times)
        PL_TRY(read_series(findings, "activity", load));
    struct spike *spikes;
    size_t count = 0;
    PL_TRY_ARRAY(&findings->request->arena, spikes, model->counters.count + PL_COUNT_OF(RATIOS));
    for (size_t index = 0; index < PL_COUNT_OF(RATIOS); index++) {
        spikes[count] = (struct spike){.ratio = &RATIOS[index]};
        PL_TRY(examine_ratio(findings, &spikes[count]));
        count += spikes[count].end != 0;
    }
    for (uint32_t counter = 0; counter < model->counters.count; counter++) {
        spikes[count] = (struct spike){.counter = counter};
        if (is_examined(&model->counters.items[counter]))
            PL_TRY(examine_counter(findings, load, &spikes[count]));
        count += spikes[count].end != 0;
    }
    qsort(spikes, count, sizeof *spikes, compare_spikes);
    /* Counters that spike together are one event. */
    size_t shown = 0;
    for (size_t index = 0; index < count && shown < MOST_SPIKES; index++) {
        if (shown && spikes[index].first < spikes[0].end && spikes[0].first < spikes[index].end)
            continue;
        PL_TRY(report_spike(findings, &spikes[index]));
        shown++;
    }
    return NULL;
}
