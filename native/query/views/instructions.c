/* The view `instructions`. */
#include "base/text.h"
#include "query/facts.h"
#include "query/listing.h"
#include "query/tally.h"
#include "query/views.h"

enum {
    MAX_SYMBOLS = 8,
    MAX_INSTRUCTION_SIZE = 32,
};

/* A frame that lies in an instruction. */
struct sampled_instruction {
    uint32_t frame; /* PL_NONE if there is none */
    uint32_t row;   /* of the tally, or PL_NONE */
};

struct code_view {
    struct pl_request *request;
    struct pl_listing listings[MAX_SYMBOLS];
    uint32_t first_rows[MAX_SYMBOLS];
    size_t listing_count;
    uint32_t row_count;
    uint32_t *row_of_frame; /* plus one; 0 for a frame that is not listed */
    struct sampled_instruction *sampled;
    struct pl_map functions_by_address; /* of the symbols in this image */
    struct pl_tally tally;
    struct pl_table *table;
};

static void code_view_deinit(struct code_view *view)
{
    for (size_t index = 0; index < view->listing_count; index++)
        pl_listing_deinit(&view->listings[index]);
    pl_map_deinit(&view->functions_by_address);
    pl_tally_deinit(&view->tally);
    pl_table_destroy(view->table);
}

/* The frame's place in the query's function; its function is PL_NONE if it has none. */
static struct pl_place place_in_function(const struct pl_request *request, uint32_t frame)
{
    struct pl_place place = pl_place_first(request->model, frame, request->shows_inlines);
    while (place.function != PL_NONE && place.function != request->function)
        place = pl_place_next(request->model, place);
    return place;
}

static bool by_symbol(const void *context, uint32_t frame, const struct pl_place *place,
                      struct pl_tally_key *key)
{
    const struct pl_request *request = context;
    key->subject = request->model->frames.items[frame].symbol;
    return place->function == request->function &&
           pl_reader_has_attachment(request->report->reader, PL_ATTACHMENT_CODE, key->subject);
}

static struct pl_error *explain_missing_code(const struct pl_request *request)
{
    const struct pl_report_image *image = pl_function_image(request->model, request->function);
    const char *remedy = "the report keeps the code of the functions with samples of their own, "
                         "and of as many callers as fit";
    if (request->report->reader->stage < PL_STAGE_COMPLETE)
        remedy = "wait for the analysis to finish";
    else if (*image->remedy &&
             (!(image->features & PL_IMAGE_HAS_CODE) ||
              request->model->functions.items[request->function].flags & PL_FUNCTION_UNRESOLVED))
        remedy = image->remedy;
    else if (!(image->features & PL_IMAGE_HAS_CODE))
        remedy = "analyse again, and give the file that holds it with --image";
    return pl_error_advise(pl_error_create(PL_ERROR_NOT_FOUND,
                                           "the report has no machine code for %s",
                                           pl_function_name(request->model, request->function)),
                           "%s", remedy);
}

/* A function without samples in the selection is still shown, from wherever it was sampled. */
static struct pl_error *add_unselected_symbols(struct pl_request *request, struct pl_tally *symbols)
{
    for (uint32_t frame = 0; frame < request->model->frames.count; frame++) {
        struct pl_place place = place_in_function(request, frame);
        struct pl_tally_key key = {0};
        if (by_symbol(request, frame, &place, &key))
            PL_TRY_ALLOC(pl_tally_row(symbols, key) != PL_NONE);
    }
    return NULL;
}

static struct pl_error *choose_symbols(struct code_view *view)
{
    struct pl_request *request = view->request;
    PL_AUTO_TALLY struct pl_tally symbols = {0};
    uint32_t *order;
    PL_TRY(pl_tally_run(request, by_symbol, request, &symbols));
    if (!symbols.rows.count)
        PL_TRY(add_unselected_symbols(request, &symbols));
    if (!symbols.rows.count)
        return explain_missing_code(request);
    PL_TRY(pl_tally_rank(request, &symbols, &order));
    view->listing_count = PL_MIN(symbols.rows.count, MAX_SYMBOLS);
    for (size_t index = 0; index < view->listing_count; index++)
        view->listings[index].symbol = symbols.rows.items[order[index]].key.subject;
    return NULL;
}

static void place_frame(struct code_view *view, uint32_t frame_id)
{
    const struct pl_report_frame *frame = &view->request->model->frames.items[frame_id];
    for (size_t index = 0; index < view->listing_count; index++) {
        const struct pl_listing *listing = &view->listings[index];
        if (frame->symbol != listing->symbol ||
            frame->address - listing->code.code.elf_vaddr >= listing->code.code.bytes.size)
            continue;
        size_t up_to = pl_vector_count_up_to(&listing->decoded.all, frame->address);
        if (!up_to)
            continue;
        view->row_of_frame[frame_id] = view->first_rows[index] + (uint32_t)up_to;
        view->sampled[view->row_of_frame[frame_id] - 1].frame = frame_id;
    }
}

static struct pl_error *place_frames(struct code_view *view)
{
    struct pl_request *request = view->request;
    const struct pl_model *model = request->model;
    for (size_t index = 0; index < view->listing_count; index++) {
        view->first_rows[index] = view->row_count;
        view->row_count += (uint32_t)view->listings[index].decoded.all.count;
    }
    PL_TRY_ARRAY(&request->arena, view->row_of_frame, model->frames.count);
    PL_TRY_ARRAY(&request->arena, view->sampled, view->row_count);
    for (uint32_t row = 0; row < view->row_count; row++)
        view->sampled[row] = (struct sampled_instruction){PL_NONE, PL_NONE};
    uint32_t image = model->functions.items[request->function].image;
    for (uint32_t id = 0; id < model->frames.count; id++) {
        const struct pl_report_function *symbol =
            &model->functions.items[model->frames.items[id].symbol];
        if (symbol->image != image || (symbol->flags & PL_FUNCTION_UNRESOLVED))
            continue;
        place_frame(view, id);
        PL_TRY_ALLOC(pl_map_put(&view->functions_by_address, symbol->address,
                                pl_frame_owner(model, id, request->shows_inlines)));
    }
    return NULL;
}

static bool by_instruction(const void *context, uint32_t frame, const struct pl_place *place,
                           struct pl_tally_key *key)
{
    const struct code_view *view = context;
    (void)place;
    key->subject = view->row_of_frame[frame] - 1;
    return view->row_of_frame[frame] != 0;
}

static struct pl_error *sum_instructions(struct code_view *view)
{
    uint32_t *order;
    PL_TRY(pl_tally_run(view->request, by_instruction, view, &view->tally));
    PL_TRY(pl_tally_run_besides(view->request, by_instruction, view, &view->tally));
    PL_TRY(pl_tally_rank(view->request, &view->tally, &order));
    for (uint32_t row = 0; row < view->tally.rows.count; row++)
        view->sampled[view->tally.rows.items[row].key.subject].row = row;
    return NULL;
}

/* Arm's instructions are shown as words or half-words, as its manuals and objdump do. */
static void put_bytes(struct pl_table *table, const struct pl_machine_code *code,
                      const struct pl_decoded *decoded, enum pl_span_kind kind)
{
    bool is_x86 = code->arch == PL_ARCH_X86_64 || code->arch == PL_ARCH_X86;
    size_t size = PL_MIN(decoded->size, MAX_INSTRUCTION_SIZE);
    size_t group = is_x86 ? 1 : kind == PL_SPAN_THUMB ? PL_MIN(size, 2) : size;
    const uint8_t *bytes = code->bytes.data + (decoded->elf_vaddr - code->elf_vaddr);
    char text[3 * MAX_INSTRUCTION_SIZE + 1] = "";
    char *next = text;
    for (size_t start = 0; start + group <= size; start += group) {
        if (start)
            *next++ = ' ';
        for (size_t index = group; index-- > 0; next += 2)
            pl_format_hex(&bytes[start + index], 1, next);
    }
    pl_table_put_text(table, text);
}

static void put_text(struct pl_table *table, const struct pl_decoded *decoded,
                     const struct pl_listed_instruction *instruction)
{
    static const char *const kinds[PL_FLOW_COUNT] = {
        [PL_FLOW_PLAIN] = "plain",     [PL_FLOW_JUMP] = "jump",     [PL_FLOW_BRANCH] = "branch",
        [PL_FLOW_CALL] = "call",       [PL_FLOW_RETURN] = "return", [PL_FLOW_DATA] = "data",
        [PL_FLOW_UNKNOWN] = "unknown",
    };
    bool is_known = *instruction->mnemonic != '\0';
    pl_table_put_text(table, is_known ? instruction->mnemonic : "(unknown)");
    pl_table_put_text(table, instruction->operands);
    pl_table_put_lasting_text(table, kinds[is_known ? decoded->flow : PL_FLOW_UNKNOWN]);
}

static void put_source(struct code_view *view, const struct pl_symbol_code *code, uint64_t offset,
                       uint32_t frame)
{
    const struct pl_request *request = view->request;
    const struct pl_model *model = request->model;
    struct pl_place innermost = pl_place_at(model, PL_NONE);
    struct pl_place own = innermost;
    if (frame != PL_NONE) {
        innermost = pl_place_first(model, frame, true);
        own = place_in_function(request, frame);
    }
    size_t up_to = pl_vector_count_up_to(&code->lines, offset);
    const struct pl_code_line *line = up_to ? &code->lines.items[up_to - 1] : NULL;
    if (innermost.file == PL_NONE && line && line->file < model->files.count)
        pl_table_put_line(view->table, model, line->file, line->line);
    else
        pl_table_put_line(view->table, model, innermost.file, innermost.line);
    pl_table_put_lasting_text(view->table, pl_function_name(model, innermost.function));
    pl_table_put_integer(view->table, own.function != PL_NONE);
    pl_table_put_id(view->table, own.line ? own.line : PL_NONE);
}

static void put_target(struct code_view *view, const struct pl_decoded *decoded,
                       const struct pl_listed_instruction *instruction, uint32_t first_row)
{
    bool is_local = instruction->target != PL_NONE;
    uint32_t function = decoded->has_target && !is_local
                            ? pl_map_get(&view->functions_by_address, decoded->target)
                            : PL_NONE;
    pl_table_put_integer(view->table, decoded->has_target ? (int64_t)decoded->target : PL_NO_VALUE);
    pl_table_put_id(view->table, is_local ? first_row + instruction->target : PL_NONE);
    pl_table_put_id(view->table, instruction->lane);
    pl_table_put_text(view->table, *instruction->target_name
                                       ? instruction->target_name
                                       : pl_function_name(view->request->model, function));
    pl_table_put_function_id(view->table, function);
}

static void put_listing(struct code_view *view, const struct pl_listing *listing,
                        uint32_t first_row)
{
    const struct pl_machine_code *code = &listing->code.code;
    size_t span = 0;
    for (size_t index = 0; index < listing->decoded.all.count; index++) {
        const struct pl_decoded *decoded = &listing->decoded.all.items[index];
        struct sampled_instruction sampled = view->sampled[first_row + index];
        uint64_t offset = decoded->elf_vaddr - code->elf_vaddr;
        while (offset >= pl_span_end(code, span))
            span++;
        pl_table_put_lasting_text(view->table,
                                  pl_function_name(view->request->model, listing->symbol));
        pl_table_put_unsigned(view->table, decoded->elf_vaddr);
        pl_table_put_unsigned(view->table, offset);
        put_bytes(view->table, code, decoded, code->spans[span].kind);
        put_text(view->table, decoded, &listing->instructions[index]);
        pl_table_put_heat(view->table, &view->tally, sampled.row);
        put_source(view, &listing->code, offset, sampled.frame);
        put_target(view, decoded, &listing->instructions[index], first_row);
        pl_table_put_besides(view->table, &view->tally, sampled.row);
    }
}

struct pl_error *pl_view_instructions(struct pl_request *request, struct pl_table **result)
{
    static const struct pl_column columns[] = {
        {"symbol", PL_FORMAT_TEXT},
        {"address", PL_FORMAT_ADDRESS},
        {"offset", PL_FORMAT_NUMBER},
        {"bytes", PL_FORMAT_TEXT},
        {"mnemonic", PL_FORMAT_TEXT},
        {"operands", PL_FORMAT_TEXT},
        {"kind", PL_FORMAT_TEXT},
        PL_HEAT_COLUMNS,
        {"file", PL_FORMAT_TEXT},
        {"line", PL_FORMAT_NUMBER},
        {"function", PL_FORMAT_TEXT},
        {"is_in_function", PL_FORMAT_FLAG},
        {"function_line", PL_FORMAT_NUMBER},
        {"target", PL_FORMAT_ADDRESS},
        {"target_row", PL_FORMAT_NUMBER},
        {"lane", PL_FORMAT_NUMBER},
        {"target_name", PL_FORMAT_TEXT},
        {"target_id", PL_FORMAT_NUMBER},
    };
    PL_CLEANUP(code_view_deinit) struct code_view view = {.request = request};
    PL_TRY(pl_request_need_function(request));
    PL_TRY(choose_symbols(&view));
    PL_TRY(pl_listings_make(request, view.listings, view.listing_count));
    PL_TRY(place_frames(&view));
    PL_TRY(sum_instructions(&view));
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &view.table));
    pl_table_add_beside_columns(view.table, request, &view.tally);
    for (size_t index = 0; index < view.listing_count; index++)
        put_listing(&view, &view.listings[index], view.first_rows[index]);
    return pl_table_finish(&view.table, result);
}
