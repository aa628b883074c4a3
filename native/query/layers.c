/* Breaks a graph's cycles and puts each box in a layer below its callers. */
#include "query/drawing.h"

enum search_state {
    UNSEEN,
    ON_PATH,
    FINISHED,
};

struct vertex {
    enum search_state state;
    uint32_t first_edge; /* the list of edges that leave it */
    uint32_t reached_from;
    uint32_t edges_above;
};

struct layering {
    struct pl_drawing *drawing;
    struct vertex *vertices;
    uint32_t *next_edge;
    uint32_t *met;
    uint32_t met_count;
    uint32_t *finished; /* each box comes after all that lie below it */
    uint32_t finished_count;
};

static void list_edges(struct layering *layering)
{
    const struct pl_drawing *drawing = layering->drawing;
    for (uint32_t box = 0; box < drawing->box_count; box++)
        layering->vertices[box] = (struct vertex){.first_edge = PL_NONE};
    for (uint32_t edge = drawing->edge_count; edge-- > 0;) {
        struct vertex *upper = &layering->vertices[pl_edge_upper(&drawing->edges[edge])];
        layering->next_edge[edge] = upper->first_edge;
        upper->first_edge = edge;
        layering->vertices[pl_edge_lower(&drawing->edges[edge])].edges_above++;
    }
}

static void enter(struct layering *layering, uint32_t box, uint32_t from)
{
    layering->vertices[box].state = ON_PATH;
    layering->vertices[box].reached_from = from;
    layering->met[layering->met_count++] = box;
}

/* Uses up the lists of edges. */
static void search_from(struct layering *layering, uint32_t box)
{
    enter(layering, box, PL_NONE);
    while (box != PL_NONE) {
        struct vertex *vertex = &layering->vertices[box];
        if (vertex->first_edge == PL_NONE) {
            vertex->state = FINISHED;
            layering->finished[layering->finished_count++] = box;
            box = vertex->reached_from;
            continue;
        }
        struct pl_drawn_edge *edge = &layering->drawing->edges[vertex->first_edge];
        vertex->first_edge = layering->next_edge[vertex->first_edge];
        edge->is_back = layering->vertices[edge->to].state == ON_PATH;
        if (layering->vertices[edge->to].state == UNSEEN) {
            enter(layering, edge->to, box);
            box = edge->to;
        }
    }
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

struct pl_error *pl_drawing_assign_layers(struct pl_request *request, struct pl_drawing *drawing,
                                          uint32_t *met)
{
    struct layering layering = {.drawing = drawing, .met = met};
    PL_TRY_ARRAY(&request->arena, layering.vertices, drawing->box_count);
    PL_TRY_ARRAY(&request->arena, layering.finished, drawing->box_count);
    PL_TRY_ARRAY(&request->arena, layering.next_edge, drawing->edge_count);
    list_edges(&layering);
    for (uint32_t box = 0; box < drawing->box_count; box++) {
        if (layering.vertices[box].state == UNSEEN)
            search_from(&layering, box);
    }
    list_edges(&layering);
    for (uint32_t index = drawing->box_count; index-- > 0;)
        push_below(&layering, layering.finished[index]);
    for (uint32_t index = 0; index < drawing->box_count; index++)
        sink(&layering, layering.finished[index]);
    return NULL;
}
