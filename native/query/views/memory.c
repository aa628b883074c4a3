/* The views `memory` and `memory-accesses`. */
#include <inttypes.h>
#include <math.h>

#include "query/facts.h"
#include "query/place.h"
#include "query/spe/cache_lines.h"
#include "query/spe/sums.h"
#include "query/views.h"
#include "report/variables.h"

enum {
    MOST_NAMES = 4
};

struct listing {
    struct pl_request *request;
    const struct pl_cache_lines *lines;
    struct pl_buffer stored;
    PL_VECTOR(struct pl_variable) variables; /* by process, then address */
    struct pl_buffer name;
    struct pl_table *table;
};

static void listing_deinit(struct listing *listing)
{
    pl_buffer_deinit(&listing->stored);
    pl_buffer_deinit(&listing->name);
    pl_vector_deinit(&listing->variables);
    pl_table_destroy(listing->table);
}

static int compare_places(const struct pl_variable *left, const struct pl_variable *right)
{
    int order = PL_COMPARE(left->process, right->process);
    return order ? order : PL_COMPARE(left->runtime_addr, right->runtime_addr);
}

/* Of several names for one address the last is used: the largest, then the plainest. */
static int compare_variables(const void *left_item, const void *right_item)
{
    const struct pl_variable *left = left_item;
    const struct pl_variable *right = right_item;
    int order = compare_places(left, right);
    if (!order)
        order = PL_COMPARE(left->size, right->size);
    if (!order)
        order = PL_COMPARE(strspn(right->name, "_"), strspn(left->name, "_"));
    return order ? order : strcmp(right->name, left->name);
}

static struct pl_error *load_variables(struct listing *listing)
{
    const struct pl_reader *reader = listing->request->report->reader;
    if (pl_reader_has_attachment(reader, PL_ATTACHMENT_VARIABLES, 0))
        PL_TRY(pl_reader_attachment(reader, PL_ATTACHMENT_VARIABLES, 0, &listing->stored));
    struct pl_cursor stored = pl_cursor_of(pl_buffer_bytes(&listing->stored));
    if (pl_cursor_u8(&stored) != PL_VARIABLES_VERSION)
        return NULL;
    for (struct pl_variable variable; pl_variable_decode(&stored, &variable);)
        PL_TRY_ALLOC(pl_vector_push(&listing->variables, variable));
    pl_vector_sort(&listing->variables, compare_variables);
    return NULL;
}

static const struct pl_variable *find_variable(const struct listing *listing,
                                               const struct pl_cache_line *line, unsigned offset)
{
    struct pl_variable place = {.runtime_addr = line->runtime_addr + offset,
                                .process = line->process};
    size_t low = 0;
    for (size_t high = listing->variables.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare_places(&listing->variables.items[middle], &place) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    const struct pl_variable *found = low ? &listing->variables.items[low - 1] : NULL;
    return found && found->process == place.process &&
                   place.runtime_addr - found->runtime_addr < found->size
               ? found
               : NULL;
}

/* Names the variables at these offsets of a line, each with where in it the first one lies. */
static const char *name_variables(struct listing *listing, const struct pl_cache_line *line,
                                  uint64_t offsets, bool is_exact)
{
    struct pl_buffer *name = &listing->name;
    const struct pl_variable *previous = NULL;
    size_t count = 0;
    name->size = 0;
    for (; offsets && count <= MOST_NAMES; offsets &= offsets - 1) {
        unsigned offset = pl_lowest_bit(offsets);
        const struct pl_variable *variable = find_variable(listing, line, offset);
        if (!variable || variable == previous)
            continue;
        previous = variable;
        uint64_t start = line->runtime_addr + (is_exact ? offset : 0);
        pl_buffer_print(name, "%s%s", count ? ", " : "",
                        count < MOST_NAMES ? variable->name : "...");
        if (count++ < MOST_NAMES && start > variable->runtime_addr)
            pl_buffer_print(name, "+0x%" PRIx64, start - variable->runtime_addr);
    }
    return pl_buffer_text(name);
}

/* clang-format off */
#define ACCESS_COLUMNS                                                                             \
    PL_COST_COLUMNS("samples"), {"loads", PL_FORMAT_COUNT}, {"stores", PL_FORMAT_COUNT},           \
    {"l1d_miss", PL_FORMAT_COUNT}, {"from_peer", PL_FORMAT_COUNT},                                 \
    {"total_latency", PL_FORMAT_COUNT}, {"total_latency_mean", PL_FORMAT_REAL},                    \
    {"sharing", PL_FORMAT_TEXT}
/* clang-format on */

static void put_sum(const struct listing *listing, const struct pl_access_sum *sum,
                    enum pl_sharing sharing)
{
    static const char *const words[] = {
        [PL_SHARING_NONE] = "", [PL_SHARING_TRUE] = "true", [PL_SHARING_FALSE] = "false"};
    struct pl_table *table = listing->table;
    pl_table_put_cost(table, sum->cost, &listing->lines->whole);
    pl_table_put_unsigned(table, sum->loads);
    pl_table_put_unsigned(table, sum->stores);
    pl_table_put_unsigned(table, sum->l1d_miss);
    pl_table_put_unsigned(table, sum->from_peer);
    pl_table_put_unsigned(table, sum->latency);
    pl_table_put_real(table, sum->timed ? (double)sum->latency / (double)sum->timed : NAN);
    pl_table_put_lasting_text(table, words[sharing]);
}

static struct pl_error *begin(struct listing *listing, const struct pl_column *columns,
                              size_t column_count)
{
    static const struct pl_cache_lines none;
    struct pl_request *request = listing->request;
    listing->lines = &none;
    const char *name = request->selection.source;
    for (uint32_t source = 0; !(name && *name) && source < request->model->sources.count;
         source++) {
        if (pl_source_has_operations(request->model, source))
            request->source = source;
    }
    if (!pl_request_has_operations(request))
        return pl_error_advise(
            pl_error_create(PL_ERROR_NOT_FOUND, "only Arm SPE samples have data addresses"),
            "choose the data source spe, or record with -e spe on a target that has it");
    PL_TRY(pl_cache_lines_get(request, &listing->lines));
    PL_TRY(load_variables(listing));
    return pl_table_create(columns, column_count, &listing->table);
}

static void put_line(struct listing *listing, size_t index)
{
    const struct pl_model *model = listing->request->model;
    const struct pl_cache_line *line = &listing->lines->items[index];
    const char *variables = name_variables(listing, line, line->touched_offsets, false);
    if (!line->access_count || !pl_request_matches(listing->request, variables))
        return;
    struct pl_table *table = listing->table;
    const struct pl_report_process *process =
        line->process == PL_NONE ? NULL : &model->processes.items[line->process];
    uint32_t function =
        pl_place_first(model, line->accesses->frame, listing->request->shows_inlines).function;
    pl_table_put_unsigned(table, index + 1);
    pl_table_put_unsigned(table, line->runtime_addr);
    pl_table_put_text(table, variables);
    pl_table_put_lasting_text(table, process ? process->name : "[kernel]");
    pl_table_put_id(table, process ? process->pid : PL_NONE);
    put_sum(listing, &line->sum, line->sharing);
    pl_table_put_unsigned(table, line->threads);
    pl_table_put_unsigned(table, line->writers);
    pl_table_put_unsigned(table, line->instructions);
    pl_table_put_lasting_text(table, pl_function_name(model, function));
    pl_table_put_function_id(table, function);
}

struct pl_error *pl_view_memory(struct pl_request *request, struct pl_table **result)
{
    static const struct pl_column columns[] = {
        {"node", PL_FORMAT_NUMBER},        {"address", PL_FORMAT_ADDRESS},
        {"variables", PL_FORMAT_TEXT},     {"process", PL_FORMAT_TEXT},
        {"pid", PL_FORMAT_NUMBER},         ACCESS_COLUMNS,
        {"threads", PL_FORMAT_COUNT},      {"writers", PL_FORMAT_COUNT},
        {"instructions", PL_FORMAT_COUNT}, {"function", PL_FORMAT_TEXT},
        {"function_id", PL_FORMAT_NUMBER},
    };
    PL_CLEANUP(listing_deinit) struct listing listing = {.request = request};
    PL_TRY(begin(&listing, columns, PL_COUNT_OF(columns)));
    for (size_t index = 0; index < listing.lines->count; index++)
        put_line(&listing, index);
    PL_TRY_ALLOC(!listing.name.failed);
    return pl_table_finish(&listing.table, result);
}

static void put_access(struct listing *listing, size_t index, const struct pl_access *access)
{
    const struct pl_model *model = listing->request->model;
    const struct pl_cache_line *line = &listing->lines->items[index];
    const char *variable = name_variables(listing, line, UINT64_C(1) << access->offset, true);
    if (!pl_request_matches(listing->request, variable))
        return;
    struct pl_table *table = listing->table;
    struct pl_place place = pl_place_first(model, access->frame, listing->request->shows_inlines);
    pl_table_put_unsigned(table, index + 1);
    pl_table_put_unsigned(table, line->runtime_addr + access->offset);
    pl_table_put_unsigned(table, access->offset);
    pl_table_put_text(table, variable);
    pl_table_put_thread(table, model, access->thread);
    put_sum(listing, &access->sum, line->sharing ? access->sharing : PL_SHARING_NONE);
    pl_table_put_lasting_text(table, pl_function_name(model, place.function));
    pl_table_put_function_id(table, place.function);
    pl_table_put_lasting_text(table, pl_function_image(model, place.function)->name);
    pl_table_put_line(table, model, place.file, place.line);
    pl_table_put_unsigned(table, model->frames.items[access->frame].address);
}

struct pl_error *pl_view_memory_accesses(struct pl_request *request, struct pl_table **result)
{
    static const struct pl_column columns[] = {
        {"node", PL_FORMAT_NUMBER},
        {"address", PL_FORMAT_ADDRESS},
        {"offset", PL_FORMAT_NUMBER},
        {"variable", PL_FORMAT_TEXT},
        PL_THREAD_COLUMNS,
        ACCESS_COLUMNS,
        PL_FUNCTION_COLUMNS,
        {"instruction", PL_FORMAT_ADDRESS},
    };
    PL_CLEANUP(listing_deinit) struct listing listing = {.request = request};
    PL_TRY(begin(&listing, columns, PL_COUNT_OF(columns)));
    uint64_t node = request->query.node;
    if (node > listing.lines->count)
        return pl_error_advise(
            pl_error_create(PL_ERROR_NOT_FOUND, "there is no cache line %" PRIu64, node),
            "take the node from the memory view of the same selection");
    for (size_t index = 0; index < listing.lines->count; index++) {
        const struct pl_cache_line *line = &listing.lines->items[index];
        PL_TRY(pl_cancel_check(request->cancel));
        for (size_t next = 0; (!node || node == index + 1) && next < line->access_count; next++)
            put_access(&listing, index, &line->accesses[next]);
    }
    PL_TRY_ALLOC(!listing.name.failed);
    return pl_table_finish(&listing.table, result);
}
