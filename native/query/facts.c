/* Gathers the facts about functions from the frames and the stored frame sizes. */
#include "query/facts.h"

#include <string.h>

#include "code/stored.h"
#include "query/place.h"

static struct pl_error *load_frame_sizes(const struct pl_reader *reader, uint32_t image,
                                         struct pl_facts *facts)
{
    if (!pl_reader_has_attachment(reader, PL_ATTACHMENT_CODE, pl_frame_sizes_key(image)))
        return NULL;
    PL_AUTO_BUFFER struct pl_buffer stored = {0};
    PL_TRY(pl_reader_attachment(reader, PL_ATTACHMENT_CODE, pl_frame_sizes_key(image), &stored));
    struct pl_cursor cursor = pl_frame_sizes_open(pl_buffer_bytes(&stored));
    uint32_t symbol;
    struct pl_frame_size size;
    while (pl_frame_sizes_next(&cursor, &symbol, &size)) {
        if (symbol < reader->model.functions.count)
            facts->functions[symbol].frame = size;
    }
    return NULL;
}

static void join_symbol(struct pl_function_facts *function, struct pl_function_facts *symbol)
{
    if (symbol->file == PL_NONE) {
        symbol->file = function->file;
        symbol->line = function->line;
    }
    function->has_symbol = true;
    function->code_bytes += symbol->code_bytes;
    if (pl_frame_size_exceeds(symbol->frame, function->frame))
        function->frame = symbol->frame;
}

static struct pl_error *join_symbols(const struct pl_request *request, struct pl_facts *facts)
{
    const struct pl_model *model = request->model;
    PL_AUTO_MAP struct pl_map joined = {0};
    for (uint32_t frame = 0; frame < model->frames.count; frame++) {
        PL_TRY(pl_request_poll(request, frame));
        uint32_t symbol = model->frames.items[frame].symbol;
        uint32_t host = pl_place_outermost(model, frame).function;
        facts->functions[symbol].has_symbol = true;
        if (host == PL_NONE || host == symbol)
            continue;
        struct pl_map_slot *slot = pl_map_insert(&joined, pl_pair(host, symbol), frame);
        PL_TRY_ALLOC(slot);
        if (slot->value == frame &&
            !(model->functions.items[symbol].flags & PL_FUNCTION_UNRESOLVED))
            join_symbol(&facts->functions[host], &facts->functions[symbol]);
        facts->functions[host].has_symbol = true;
    }
    return NULL;
}

static struct pl_error *build_facts(void *context, struct pl_cached *cached)
{
    const struct pl_request *request = context;
    const struct pl_model *model = request->model;
    struct pl_facts *facts;
    PL_TRY_ARRAY(&cached->arena, facts, 0);
    PL_TRY_ARRAY(&cached->arena, facts->functions, model->functions.count);
    facts->model = model;
    for (size_t id = 0; id < model->functions.count; id++) {
        const struct pl_report_function *function = &model->functions.items[id];
        facts->functions[id] = (struct pl_function_facts){
            .file = function->file,
            .line = function->line,
            .code_bytes = function->flags & PL_FUNCTION_SYMBOL ? function->size : 0,
        };
    }
    for (size_t id = 0; id < model->locations.count; id++) {
        const struct pl_report_location *location = &model->locations.items[id];
        facts->functions[location->function].is_inlined |= location->caller != PL_NONE;
    }
    for (uint32_t image = 0; image < model->images.count; image++)
        PL_TRY(load_frame_sizes(request->report->reader, image, facts));
    PL_TRY(join_symbols(request, facts));
    cached->value = facts;
    cached->bytes = model->functions.count * sizeof *facts->functions;
    return NULL;
}

struct pl_error *pl_facts_get(struct pl_request *request, const struct pl_facts **facts)
{
    const void *value;
    PL_TRY(pl_request_derive(request, PL_DERIVED_FACTS, 0, build_facts, request, &value));
    *facts = value;
    return NULL;
}

int pl_function_order(const struct pl_model *model, uint32_t left, uint32_t right)
{
    int order = strcmp(pl_function_name(model, left), pl_function_name(model, right));
    return order ? order : PL_COMPARE(left, right);
}

void pl_table_put_function_id(struct pl_table *table, uint32_t function)
{
    pl_table_put_unsigned(table, function == PL_NONE ? 0 : (uint64_t)function + 1);
}

void pl_table_put_line(struct pl_table *table, const struct pl_model *model, uint32_t file,
                       uint32_t line)
{
    pl_table_put_lasting_text(table, pl_file_path(model, file));
    pl_table_put_id(table, file != PL_NONE && line ? line : PL_NONE);
}

void pl_table_put_function(struct pl_table *table, const struct pl_facts *facts, uint32_t function)
{
    pl_table_put_lasting_text(table, pl_function_name(facts->model, function));
    pl_table_put_function_id(table, function);
    pl_table_put_lasting_text(table, pl_function_image(facts->model, function)->name);
    pl_table_put_line(table, facts->model, facts->functions[function].file,
                      facts->functions[function].line);
}

void pl_table_put_heading(struct pl_table *table, const char *name)
{
    pl_table_put_lasting_text(table, name);
    pl_table_put_function_id(table, PL_NONE);
    pl_table_put_lasting_text(table, "");
    pl_table_put_lasting_text(table, "");
    pl_table_put_id(table, PL_NONE);
}

void pl_table_put_frame(struct pl_table *table, const struct pl_function_facts *function)
{
    static const char *const kinds[] = {
        [PL_FRAME_UNKNOWN] = "unknown",
        [PL_FRAME_FIXED] = "fixed",
        [PL_FRAME_VARIABLE] = "variable",
    };
    pl_table_put_id(table,
                    function->frame.kind == PL_FRAME_UNKNOWN ? PL_NONE : function->frame.bytes);
    pl_table_put_lasting_text(table, function->is_inlined && !function->has_symbol
                                         ? "inlined"
                                         : kinds[function->frame.kind]);
}

void pl_table_put_code_bytes(struct pl_table *table, const struct pl_function_facts *function)
{
    pl_table_put_integer(table, function->code_bytes ? (int64_t)function->code_bytes : PL_NO_VALUE);
}

void pl_table_put_thread(struct pl_table *table, const struct pl_model *model, uint32_t id)
{
    const struct pl_report_thread *thread = &model->threads.items[id];
    pl_table_put_lasting_text(table, model->processes.items[thread->process].name);
    pl_table_put_id(table, model->processes.items[thread->process].pid);
    pl_table_put_lasting_text(table, thread->name);
    pl_table_put_id(table, thread->tid);
}
