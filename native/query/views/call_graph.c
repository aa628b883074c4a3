/* The views `call-graph` and `call-graph-boxes`. */
#include <inttypes.h>

#include "query/drawing.h"
#include "query/graph.h"
#include "query/views.h"

enum {
    MAX_DRAWN_BOXES = 5000,
    EDGES_PER_TWO_BOXES = 3,
    EDGES_ALWAYS_DRAWN = 16,
    FAINT_PERCENT = 3, /* of both its ends */
};

struct picture {
    struct pl_graph graph;
    struct pl_drawing drawing; /* empty if there are too many boxes */
    uint32_t *edge_of_call;    /* plus one; 0 if it is not drawn */
};

static void picture_deinit(struct picture *picture)
{
    pl_graph_deinit(&picture->graph);
}

/* Faint edges, and those past the budget, are drawn only where a box would be left unconnected. */
static struct pl_error *choose_edges(struct pl_request *request, struct picture *picture)
{
    struct pl_graph *graph = &picture->graph;
    struct pl_drawing *drawing = &picture->drawing;
    size_t budget = PL_MAX(EDGES_ALWAYS_DRAWN, graph->boxes.count * EDGES_PER_TWO_BOXES / 2);
    bool *has_caller;
    bool *has_edge;
    PL_TRY_ARRAY(&request->arena, has_caller, graph->boxes.count);
    PL_TRY_ARRAY(&request->arena, has_edge, graph->boxes.count);
    PL_TRY_ARRAY(&request->arena, drawing->edges, budget + 2 * graph->boxes.count);
    for (size_t index = 0; index < graph->calls.list.count; index++) {
        const struct pl_graph_call *call = &graph->calls.list.items[index];
        struct pl_graph_function *caller = &graph->functions[call->caller];
        struct pl_graph_function *callee = &graph->functions[call->callee];
        bool is_faint = pl_cost_percent(call->cost, caller->total) < FAINT_PERCENT &&
                        pl_cost_percent(call->cost, callee->total) < FAINT_PERCENT;
        bool is_needed = !has_edge[caller->box] || !has_edge[callee->box] ||
                         (!is_faint && !has_caller[callee->box]);
        if (!is_needed && index >= (is_faint ? EDGES_ALWAYS_DRAWN : budget)) {
            caller->hidden_callees += call->is_direct;
            callee->hidden_callers += call->is_direct;
            continue;
        }
        has_edge[caller->box] = has_edge[callee->box] = has_caller[callee->box] = true;
        drawing->edges[drawing->edge_count++] = (struct pl_drawn_edge){
            caller->box, callee->box, .share = pl_cost_share(call->cost, graph->tree->whole.cost)};
        picture->edge_of_call[index] = drawing->edge_count;
    }
    return NULL;
}

static struct pl_error *draw(struct pl_request *request, struct picture *picture)
{
    PL_TRY(pl_graph_build(request, &picture->graph));
    PL_TRY_ARRAY(&request->arena, picture->edge_of_call, picture->graph.calls.list.count);
    if (picture->graph.boxes.count > MAX_DRAWN_BOXES)
        return NULL;
    picture->drawing.box_count = (uint32_t)picture->graph.boxes.count;
    PL_TRY_ARRAY(&request->arena, picture->drawing.boxes, picture->drawing.box_count);
    PL_TRY(choose_edges(request, picture));
    return pl_drawing_lay_out(request, &picture->drawing);
}

struct pl_error *pl_view_call_graph(struct pl_request *request, struct pl_table **result)
{
    static const struct pl_column columns[] = {
        {"caller", PL_FORMAT_TEXT},  {"caller_id", PL_FORMAT_NUMBER},
        {"callee", PL_FORMAT_TEXT},  {"callee_id", PL_FORMAT_NUMBER},
        PL_COST_COLUMNS("samples"),  {"is_indirect", PL_FORMAT_FLAG},
        {"is_back", PL_FORMAT_FLAG}, {"points", PL_FORMAT_TEXT},
    };
    PL_CLEANUP(picture_deinit) struct picture picture = {0};
    PL_TRY(draw(request, &picture));
    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_AUTO_BUFFER struct pl_buffer points = {0};
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &table));
    for (size_t index = 0; index < picture.graph.calls.list.count; index++) {
        const struct pl_graph_call *call = &picture.graph.calls.list.items[index];
        struct pl_drawn_edge edge = {0};
        if (picture.edge_of_call[index])
            edge = picture.drawing.edges[picture.edge_of_call[index] - 1];
        points.size = 0;
        for (uint32_t point = 0; point < edge.point_count; point++)
            pl_buffer_print(&points, "%s%" PRId64 ",%" PRId64, point ? " " : "",
                            edge.points[point].x, edge.points[point].y);
        pl_table_put_lasting_text(table, pl_function_name(request->model, call->caller));
        pl_table_put_function_id(table, call->caller);
        pl_table_put_lasting_text(table, pl_function_name(request->model, call->callee));
        pl_table_put_function_id(table, call->callee);
        pl_table_put_cost(table, call->cost, &picture.graph.tree->whole);
        pl_table_put_integer(table, !call->is_direct);
        pl_table_put_integer(table, edge.is_back);
        pl_table_put_text(table, pl_buffer_text(&points));
    }
    PL_TRY_ALLOC(!points.failed);
    return pl_table_finish(&table, result);
}

static void put_geometry(struct pl_table *table, const struct pl_drawing *drawing, size_t index)
{
    struct pl_drawn_box box = {PL_NONE, {PL_NO_VALUE, PL_NO_VALUE}};
    if (index < drawing->box_count)
        box = drawing->boxes[index];
    pl_table_put_integer(table, box.corner.x);
    pl_table_put_integer(table, box.corner.y);
    pl_table_put_integer(table, PL_BOX_WIDTH);
    pl_table_put_integer(table, PL_BOX_HEIGHT);
    pl_table_put_id(table, box.layer);
}

struct pl_error *pl_view_call_graph_boxes(struct pl_request *request, struct pl_table **result)
{
    static const struct pl_column columns[] = {
        PL_FUNCTION_COLUMNS,
        PL_COST_COLUMNS("self"),
        PL_COST_COLUMNS("total"),
        {"x", PL_FORMAT_NUMBER},
        {"y", PL_FORMAT_NUMBER},
        {"width", PL_FORMAT_NUMBER},
        {"height", PL_FORMAT_NUMBER},
        {"layer", PL_FORMAT_NUMBER},
        {"heat", PL_FORMAT_REAL},
        {"hidden_callers", PL_FORMAT_COUNT},
        {"hidden_callees", PL_FORMAT_COUNT},
        {"is_recursive", PL_FORMAT_FLAG},
        {"is_inlined", PL_FORMAT_FLAG},
        {"is_match", PL_FORMAT_FLAG},
    };
    const struct pl_facts *facts;
    PL_CLEANUP(picture_deinit) struct picture picture = {0};
    PL_TRY(pl_facts_get(request, &facts));
    PL_TRY(draw(request, &picture));
    const struct pl_graph *graph = &picture.graph;
    struct pl_cost hottest = {0};
    for (size_t box = 0; box < graph->boxes.count; box++) {
        if (pl_cost_order(graph->functions[graph->boxes.items[box]].self, hottest) < 0)
            hottest = graph->functions[graph->boxes.items[box]].self;
    }
    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &table));
    for (size_t box = 0; box < graph->boxes.count; box++) {
        uint32_t id = graph->boxes.items[box];
        const struct pl_graph_function *function = &graph->functions[id];
        pl_table_put_function(table, facts, id);
        pl_table_put_cost(table, function->self, &graph->tree->whole);
        pl_table_put_cost(table, function->total, &graph->tree->whole);
        put_geometry(table, &picture.drawing, box);
        pl_table_put_real(table, pl_cost_share(function->self, hottest));
        pl_table_put_unsigned(table, function->hidden_callers);
        pl_table_put_unsigned(table, function->hidden_callees);
        pl_table_put_integer(table, function->is_recursive);
        pl_table_put_integer(table, function->is_inlined);
        pl_table_put_integer(table,
                             request->query.filter &&
                                 pl_request_matches(request, pl_function_name(request->model, id)));
    }
    return pl_table_finish(&table, result);
}
