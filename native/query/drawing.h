/* Draws a directed graph in layers, after Sugiyama: breaks its cycles, assigns layers, gives long
 * edges a slot in each layer that they cross, orders each layer to avoid crossings, and places it.
 */
#ifndef PL_QUERY_DRAWING_H
#define PL_QUERY_DRAWING_H

#include "query/request.h"

enum {
    PL_BOX_WIDTH = 200,
    PL_BOX_HEIGHT = 52,
};

struct pl_point {
    int64_t x;
    int64_t y;
};

struct pl_drawn_box {
    uint32_t layer;
    struct pl_point corner;
};

/* The caller sets the first three fields. `from` and `to` differ. */
struct pl_drawn_edge {
    uint32_t from;
    uint32_t to;
    double share; /* from 0 to 1; heavier edges are kept straighter */
    bool is_back;
    struct pl_point *points; /* they last as long as the request */
    uint32_t point_count;
};

/* Earlier boxes tend to end up on the left. Of a cycle, the latest edge points upwards. */
struct pl_drawing {
    struct pl_drawn_box *boxes;
    uint32_t box_count;
    struct pl_drawn_edge *edges;
    uint32_t edge_count;
};

struct pl_error *pl_drawing_lay_out(struct pl_request *request, struct pl_drawing *drawing);

static inline uint32_t pl_edge_upper(const struct pl_drawn_edge *edge)
{
    return edge->is_back ? edge->to : edge->from;
}

static inline uint32_t pl_edge_lower(const struct pl_drawn_edge *edge)
{
    return edge->is_back ? edge->from : edge->to;
}

/* The first steps, in layers.c: sets each edge's `is_back` and each box's `layer`. */
struct pl_error *pl_drawing_assign_layers(struct pl_request *request, struct pl_drawing *drawing);

#endif
