/* The views `expression`, `snippets` and `correlation`. */
#include "base/text.h"
#include "query/table.h"
#include "query/timeline/expression.h"
#include "query/views.h"

struct pl_error *pl_view_expression(struct pl_request *request, struct pl_table **result)
{
    static const struct pl_column columns[] = {
        {"series", PL_FORMAT_TEXT},    {"is_valid", PL_FORMAT_FLAG}, {"has_cores", PL_FORMAT_FLAG},
        {"mistake", PL_FORMAT_TEXT},   {"start", PL_FORMAT_NUMBER},  {"length", PL_FORMAT_NUMBER},
        {"is_steady", PL_FORMAT_FLAG},
    };
    struct pl_catalogue catalogue;
    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(pl_catalogue_make(request, &catalogue));
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &table));
    for (uint32_t index = 0; index < request->query.series_count; index++) {
        struct pl_expression expression;
        PL_TRY(pl_expression_parse(request, &catalogue, request->query.series[index], &expression));
        pl_table_put_text(table, request->query.series[index]);
        pl_table_put_integer(table, !expression.mistake);
        pl_table_put_integer(table, expression.has_cores);
        pl_table_put_text(table, expression.mistake);
        pl_table_put_id(table, expression.mistake ? expression.mistake_start : PL_NONE);
        pl_table_put_id(table, expression.mistake ? expression.mistake_length : PL_NONE);
        bool is_steady = false;
        if (!expression.mistake)
            PL_TRY(pl_expression_is_steady(&request->arena, &expression, &is_steady));
        pl_table_put_integer(table, is_steady);
    }
    return pl_table_finish(&table, result);
}

/* `needs` are names as `record -e` takes them. */
static const struct snippet {
    const char *title;
    const char *unit;
    const char *expression;
    const char *needs[2];
} SNIPPETS[] = {
    {"Cycles per instruction", "", "$cycles / $instructions", {"cycles", "instructions"}},
    {"Instructions per cycle", "", "$instructions / $cycles", {"instructions", "cycles"}},
    {"Cache hit ratio",
     "%",
     "100 * (1 - $cache-misses / $cache-references)",
     {"cache-misses", "cache-references"}},
    {"L1 data cache read hit ratio",
     "%",
     "100 * (1 - $L1-dcache-load-misses / $L1-dcache-loads)",
     {"L1-dcache-load-misses", "L1-dcache-loads"}},
    {"L1 data cache hit ratio (Arm)",
     "%",
     "100 * (1 - $l1d_cache_refill / $l1d_cache)",
     {"l1d_cache_refill", "l1d_cache"}},
    {"L2 cache hit ratio (Arm)",
     "%",
     "100 * (1 - $l2d_cache_refill / $l2d_cache)",
     {"l2d_cache_refill", "l2d_cache"}},
    {"Cache misses per 1,000 instructions",
     "",
     "1000 * $cache-misses / $instructions",
     {"cache-misses", "instructions"}},
    {"Branch prediction",
     "%",
     "100 * (1 - $branch-misses / $branches)",
     {"branch-misses", "branches"}},
    {"Cycles stalled in the front end",
     "%",
     "100 * $stalled-cycles-frontend / $cycles",
     {"stalled-cycles-frontend", "cycles"}},
    {"Cycles stalled in the back end",
     "%",
     "100 * $stalled-cycles-backend / $cycles",
     {"stalled-cycles-backend", "cycles"}},
    {"Memory read bandwidth, with 64-byte lines",
     "B/s",
     "64 * rate($LLC-load-misses)",
     {"LLC-load-misses"}},
    {"L2 bandwidth (Arm), with 64-byte lines",
     "B/s",
     "64 * (rate($l2d_cache_refill) + rate($l2d_cache_wb))",
     {"l2d_cache_refill", "l2d_cache_wb"}},
    {"Power from the first energy meter", "W", "rate(${energy.*})", {"energy.*"}},
    {"Energy per instruction, by the first energy meter",
     "nJ",
     "1e9 * ${energy.*} / $instructions",
     {"energy.*", "instructions"}},
    {"Energy per instruction, by the first power meter",
     "nJ",
     "1e9 * ${power.*} / rate($instructions)",
     {"power.*", "instructions"}},
};

/* What SPE's raw counts mean. A report that has them starts with these charts. */
static const struct {
    const char *chart;
    struct snippet snippet;
} SPE_SNIPPETS[] = {
    {"SPE miss rates", {"L1D misses", "%", "100 * ${spe:l1d_miss} / ${spe:l1d_access}", {0}}},
    {"SPE miss rates",
     {"Last-level misses", "%", "100 * ${spe:llc_miss} / ${spe:llc_access}", {0}}},
    {"SPE miss rates", {"TLB misses", "%", "100 * ${spe:tlb_miss} / ${spe:tlb_access}", {0}}},
    {"SPE miss rates", {"Branch misses", "%", "100 * ${spe:mispredicted} / ${spe:branches}", {0}}},
    {"SPE mean latency", {"Mean latency", "cycles", "${spe:total_latency} / ${samples:spe}", {0}}},
};

static void put_needs(struct pl_table *table, const struct snippet *snippet,
                      const struct pl_catalogue *unless_in)
{
    const char *names[PL_COUNT_OF(snippet->needs)] = {"", ""};
    size_t count = 0;
    for (size_t index = 0; index < PL_COUNT_OF(names) && snippet->needs[index]; index++) {
        bool is_ambiguous;
        if (!unless_in || !pl_catalogue_find(unless_in, snippet->needs[index], &is_ambiguous))
            names[count++] = snippet->needs[index];
    }
    pl_table_put_format(table, "%s%s%s", names[0], count > 1 ? " " : "", names[1]);
}

/* clang-format off */
#define SNIPPET_COLUMNS                                                                            \
    {"title", PL_FORMAT_TEXT}, {"unit", PL_FORMAT_TEXT}, {"expression", PL_FORMAT_TEXT},           \
    {"needs", PL_FORMAT_TEXT}
/* clang-format on */

static void put_snippet(struct pl_table *table, const struct snippet *snippet)
{
    pl_table_put_lasting_text(table, snippet->title);
    pl_table_put_lasting_text(table, snippet->unit);
    pl_table_put_lasting_text(table, snippet->expression);
    put_needs(table, snippet, NULL);
}

struct pl_error *pl_snippets_list(struct pl_table **result)
{
    static const struct pl_column columns[] = {SNIPPET_COLUMNS};
    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &table));
    for (size_t index = 0; index < PL_COUNT_OF(SNIPPETS); index++)
        put_snippet(table, &SNIPPETS[index]);
    return pl_table_finish(&table, result);
}

/* One that belongs to a chart is left out unless it is available. */
static struct pl_error *offer(struct pl_request *request, const struct pl_catalogue *catalogue,
                              const struct snippet *snippet, const char *chart,
                              struct pl_table *table)
{
    if (!pl_request_matches(request, snippet->title))
        return NULL;
    struct pl_expression expression;
    PL_TRY(pl_expression_parse(request, catalogue, snippet->expression, &expression));
    if (*chart && expression.mistake)
        return NULL;
    put_snippet(table, snippet);
    put_needs(table, snippet, catalogue);
    pl_table_put_integer(table, !expression.mistake);
    pl_table_put_lasting_text(table, chart);
    return NULL;
}

struct pl_error *pl_view_snippets(struct pl_request *request, struct pl_table **result)
{
    static const struct pl_column columns[] = {
        SNIPPET_COLUMNS,
        {"missing", PL_FORMAT_TEXT},
        {"is_available", PL_FORMAT_FLAG},
        {"chart", PL_FORMAT_TEXT},
    };
    struct pl_catalogue catalogue;
    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(pl_catalogue_make(request, &catalogue));
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &table));
    for (size_t index = 0; index < PL_COUNT_OF(SNIPPETS); index++)
        PL_TRY(offer(request, &catalogue, &SNIPPETS[index], "", table));
    for (size_t index = 0; index < PL_COUNT_OF(SPE_SNIPPETS); index++)
        PL_TRY(offer(request, &catalogue, &SPE_SNIPPETS[index].snippet, SPE_SNIPPETS[index].chart,
                     table));
    return pl_table_finish(&table, result);
}

/* Means, and sums of the products of the distances from them, kept by Welford's method. */
struct moments {
    uint32_t count;
    double x;
    double y;
    double xx;
    double xy;
    double yy;
};

static void add_point(struct moments *moments, double x, double y)
{
    double from_x = x - moments->x;
    double from_y = y - moments->y;
    moments->count++;
    moments->x += from_x / moments->count;
    moments->y += from_y / moments->count;
    moments->xx += from_x * (x - moments->x);
    moments->xy += from_x * (y - moments->y);
    moments->yy += from_y * (y - moments->y);
}

/* Whether there is more spread than rounding leaves in a steady series. */
static bool varies(double squares, double mean, uint32_t count)
{
    const double rounding = 1e-9;
    return count > 1 && sqrt(squares / count) > fabs(mean) * rounding;
}

struct pl_error *pl_view_correlation(struct pl_request *request, struct pl_table **result)
{
    static const struct pl_column columns[] = {
        {"x", PL_FORMAT_TEXT}, {"y", PL_FORMAT_TEXT},     {"bins", PL_FORMAT_COUNT},
        {"r", PL_FORMAT_REAL}, {"slope", PL_FORMAT_REAL}, {"intercept", PL_FORMAT_REAL},
    };
    if (request->query.series_count != 2)
        return pl_error_advise(pl_error_create(PL_ERROR_ARGUMENT, "a correlation needs two series"),
                               "give x, then y");
    struct pl_viewport viewport;
    struct pl_bin *bins[2];
    PL_TRY(pl_viewport_init(&viewport, request));
    for (size_t axis = 0; axis < PL_COUNT_OF(bins); axis++) {
        struct pl_expression expression;
        PL_TRY(pl_expression_compile(&viewport, request->query.series[axis], &expression));
        PL_TRY_ARRAY(&request->arena, bins[axis], viewport.bin_count);
        PL_TRY(pl_expression_read(&viewport, &expression, PL_NONE, false, bins[axis]));
    }
    struct moments moments = {0};
    for (uint32_t bin = 0; bin < viewport.bin_count; bin++) {
        if (isfinite(bins[0][bin].mean) && isfinite(bins[1][bin].mean))
            add_point(&moments, bins[0][bin].mean, bins[1][bin].mean);
    }
    bool has_line = varies(moments.xx, moments.x, moments.count);
    bool has_r = has_line && varies(moments.yy, moments.y, moments.count);
    double slope = has_line ? moments.xy / moments.xx : NAN;

    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &table));
    pl_table_put_text(table, request->query.series[0]);
    pl_table_put_text(table, request->query.series[1]);
    pl_table_put_unsigned(table, moments.count);
    pl_table_put_real(table,
                      has_r ? fmax(-1, fmin(1, slope * sqrt(moments.xx / moments.yy))) : NAN);
    pl_table_put_real(table, slope);
    pl_table_put_real(table, moments.y - slope * moments.x);
    return pl_table_finish(&table, result);
}
