/* Breaks a graph's cycles and puts each box in a layer below its callers. */
#include "query/drawing.h"

struct vertex {
    uint32_t first_edge; /* the list of edges to boxes below it */
    uint32_t edges_above;
    uint32_t search;       /* the last one that met it */
    uint32_t reached_from; /* in that search */
    uint32_t next_to_try;
};

struct layering {
    struct pl_drawing *drawing;
    struct vertex *vertices;
    uint32_t *next_edge;
    uint32_t search;
    uint32_t *finished; /* each box comes after all that lie below it */
    uint32_t finished_count;
};

static void start_search(struct layering *layering)
{
    layering->search++;
    layering->finished_count = 0;
}

/* Returns the box that the search goes on from. */
static uint32_t meet(struct layering *layering, uint32_t box, uint32_t from)
{
    struct vertex *vertex = &layering->vertices[box];
    if (vertex->search == layering->search)
        return from;
    vertex->search = layering->search;
    vertex->reached_from = from;
    vertex->next_to_try = vertex->first_edge;
    return box;
}

/* Searches depth first, downwards. Returns whether it met `goal`, where it stops. */
static bool search_from(struct layering *layering, uint32_t start, uint32_t goal)
{
    uint32_t box = meet(layering, start, PL_NONE);
    while (box != PL_NONE && box != goal) {
        struct vertex *vertex = &layering->vertices[box];
        uint32_t edge = vertex->next_to_try;
        if (edge == PL_NONE) {
            layering->finished[layering->finished_count++] = box;
            box = vertex->reached_from;
        } else {
            vertex->next_to_try = layering->next_edge[edge];
            box = meet(layering, pl_edge_lower(&layering->drawing->edges[edge]), box);
        }
    }
    return box != PL_NONE;
}

/* An edge is turned round only if it closes a cycle of earlier edges. */
static void add_edge(struct layering *layering, uint32_t id)
{
    struct pl_drawn_edge *edge = &layering->drawing->edges[id];
    start_search(layering);
    edge->is_back =
        layering->vertices[edge->from].edges_above && search_from(layering, edge->to, edge->from);
    struct vertex *upper = &layering->vertices[pl_edge_upper(edge)];
    layering->next_edge[id] = upper->first_edge;
    upper->first_edge = id;
    layering->vertices[pl_edge_lower(edge)].edges_above++;
}

static void push_below(struct layering *layering, uint32_t box)
{
    const struct pl_drawing *drawing = layering->drawing;
    for (uint32_t edge = layering->vertices[box].first_edge; edge != PL_NONE;
         edge = layering->next_edge[edge]) {
        struct pl_drawn_box *lower = &drawing->boxes[pl_edge_lower(&drawing->edges[edge])];
        lower->layer = PL_MAX(lower->layer, drawing->boxes[box].layer + 1);
    }
}

/* Moves a box down to its callees if that shortens more edges than it stretches. */
static void sink(struct layering *layering, uint32_t box)
{
    const struct pl_drawing *drawing = layering->drawing;
    uint32_t edges_below = 0;
    uint32_t nearest = UINT32_MAX;
    for (uint32_t edge = layering->vertices[box].first_edge; edge != PL_NONE;
         edge = layering->next_edge[edge]) {
        nearest = PL_MIN(nearest, drawing->boxes[pl_edge_lower(&drawing->edges[edge])].layer);
        edges_below++;
    }
    if (edges_below > layering->vertices[box].edges_above)
        drawing->boxes[box].layer = nearest - 1;
}

struct pl_error *pl_drawing_assign_layers(struct pl_request *request, struct pl_drawing *drawing)
{
    struct layering layering = {.drawing = drawing};
    PL_TRY_ARRAY(&request->arena, layering.vertices, drawing->box_count);
    PL_TRY_ARRAY(&request->arena, layering.finished, drawing->box_count);
    PL_TRY_ARRAY(&request->arena, layering.next_edge, drawing->edge_count);
    for (uint32_t box = 0; box < drawing->box_count; box++)
        layering.vertices[box].first_edge = PL_NONE;
    for (uint32_t edge = 0; edge < drawing->edge_count; edge++) {
        PL_TRY(pl_cancel_check(request->cancel));
        add_edge(&layering, edge);
    }
    start_search(&layering);
    for (uint32_t box = 0; box < drawing->box_count; box++)
        search_from(&layering, box, PL_NONE);
    for (uint32_t index = drawing->box_count; index-- > 0;)
        push_below(&layering, layering.finished[index]);
    for (uint32_t index = 0; index < drawing->box_count; index++)
        sink(&layering, layering.finished[index]);
    return NULL;
}
