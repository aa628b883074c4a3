/* Orders and places the layers of a drawing, and routes its edges. */
#include "query/drawing.h"

#include <math.h>

enum {
    BOX_GAP = 28,
    EDGE_GAP = 14,
    LAYER_GAP = 56,
    MARGIN = 24,
    ORDERING_SWEEPS = 9, /* odd, so that the last one runs downwards */
    PLACING_SWEEPS = 24,
    LONG_EDGE_STIFFNESS = 4,
};

/* A box, or the place where a long edge crosses a layer. Boxes come first. */
struct slot {
    uint32_t layer;
    uint32_t first_link[2]; /* of the lists of links above and below it */
    double x;               /* of its middle */
    double wish;
    double pull;
};

enum side {
    ABOVE,
    BELOW,
};

struct link {
    uint32_t slot; /* at the other end */
    uint32_t next;
    double pull;
};

/* Neighbouring slots that wish to be closer than they can, and so move as one. */
struct block {
    uint32_t count;
    double weighted_wish;
    double pull;
};

struct canvas {
    struct pl_request *request;
    struct pl_drawing *drawing;
    struct slot *slots;
    uint32_t slot_count;
    struct link *links;
    uint32_t link_count;
    uint32_t *first_slot_of_edge;
    uint32_t *order; /* the slots by layer, and from left to right */
    uint32_t *layer_starts;
    uint32_t layer_count;
    struct block *blocks;
};

static uint32_t add_slot(struct canvas *canvas, uint32_t layer, double x)
{
    canvas->slots[canvas->slot_count] = (struct slot){layer, {PL_NONE, PL_NONE}, .x = x};
    return canvas->slot_count++;
}

static void add_link(struct canvas *canvas, uint32_t slot, enum side side, struct link link)
{
    link.next = canvas->slots[slot].first_link[side];
    canvas->slots[slot].first_link[side] = canvas->link_count;
    canvas->links[canvas->link_count++] = link;
}

static uint32_t span_of(const struct pl_drawing *drawing, const struct pl_drawn_edge *edge)
{
    return drawing->boxes[pl_edge_lower(edge)].layer - drawing->boxes[pl_edge_upper(edge)].layer;
}

static void add_edge(struct canvas *canvas, const struct pl_drawn_edge *edge)
{
    const double heaviest_pull = 8;
    uint32_t span = span_of(canvas->drawing, edge);
    uint32_t upper = pl_edge_upper(edge);
    for (uint32_t step = 1; step <= span; step++) {
        uint32_t lower = pl_edge_lower(edge);
        if (step < span)
            lower = add_slot(canvas, canvas->slots[upper].layer + 1, canvas->slots[lower].x);
        double pull =
            (1 + heaviest_pull * edge->share) * (step > 1 && step < span ? LONG_EDGE_STIFFNESS : 1);
        add_link(canvas, upper, BELOW, (struct link){.slot = lower, .pull = pull});
        add_link(canvas, lower, ABOVE, (struct link){.slot = upper, .pull = pull});
        upper = lower;
    }
}

static struct pl_error *make_slots(struct canvas *canvas)
{
    const struct pl_drawing *drawing = canvas->drawing;
    struct pl_arena *arena = &canvas->request->arena;
    size_t steps = 0;
    for (uint32_t edge = 0; edge < drawing->edge_count; edge++)
        steps += span_of(drawing, &drawing->edges[edge]);
    PL_TRY_ARRAY(arena, canvas->slots, drawing->box_count + steps);
    PL_TRY_ARRAY(arena, canvas->links, 2 * steps);
    PL_TRY_ARRAY(arena, canvas->first_slot_of_edge, drawing->edge_count);
    for (uint32_t box = 0; box < drawing->box_count; box++) {
        add_slot(canvas, drawing->boxes[box].layer, box);
        canvas->layer_count = PL_MAX(canvas->layer_count, drawing->boxes[box].layer + 1);
    }
    for (uint32_t edge = 0; edge < drawing->edge_count; edge++) {
        canvas->first_slot_of_edge[edge] = canvas->slot_count;
        add_edge(canvas, &drawing->edges[edge]);
    }
    return NULL;
}

static struct pl_error *group_by_layer(struct canvas *canvas)
{
    struct pl_arena *arena = &canvas->request->arena;
    PL_TRY_ARRAY(arena, canvas->order, canvas->slot_count);
    PL_TRY_ARRAY(arena, canvas->blocks, canvas->slot_count);
    PL_TRY_ARRAY(arena, canvas->layer_starts, canvas->layer_count);
    for (uint32_t slot = 0; slot < canvas->slot_count; slot++)
        canvas->layer_starts[canvas->slots[slot].layer]++;
    for (uint32_t layer = 0; layer < canvas->layer_count; layer++)
        canvas->layer_starts[layer + 1] += canvas->layer_starts[layer];
    for (uint32_t slot = 0; slot < canvas->slot_count; slot++)
        canvas->order[--canvas->layer_starts[canvas->slots[slot].layer]] = slot;
    return NULL;
}

/* Sets where the slot's neighbours on the given sides would have it. Without any, it stays. */
static void make_wish(const struct canvas *canvas, struct slot *slot, bool above, bool below)
{
    const double inertia = 1e-3;
    double sum = inertia * slot->x;
    slot->pull = inertia;
    for (int side = above ? ABOVE : BELOW; side <= (below ? BELOW : ABOVE); side++) {
        for (uint32_t id = slot->first_link[side]; id != PL_NONE; id = canvas->links[id].next) {
            sum += canvas->links[id].pull * canvas->slots[canvas->links[id].slot].x;
            slot->pull += canvas->links[id].pull;
        }
    }
    slot->wish = sum / slot->pull;
}

static int compare_wishes(const void *left_id, const void *right_id, void *slots)
{
    const struct slot *left = (const struct slot *)slots + *(const uint32_t *)left_id;
    const struct slot *right = (const struct slot *)slots + *(const uint32_t *)right_id;
    int order = PL_COMPARE(left->wish, right->wish);
    return order ? order : PL_COMPARE(left, right);
}

static double half_width(const struct canvas *canvas, uint32_t slot)
{
    return (slot < canvas->drawing->box_count ? PL_BOX_WIDTH + BOX_GAP : EDGE_GAP) / 2.0;
}

static double block_shift(const struct block *block)
{
    return block->weighted_wish / block->pull;
}

/* Puts the slots as near their wishes as their order and widths allow, in the sense of least
 * squares: packs them to the left, then shifts them by isotonic regression. */
static void place_layer(struct canvas *canvas, const uint32_t *order, uint32_t count)
{
    struct block *blocks = canvas->blocks;
    uint32_t block_count = 0;
    double packed = 0;
    for (uint32_t index = 0; index < count; index++) {
        struct slot *slot = &canvas->slots[order[index]];
        slot->x = packed + half_width(canvas, order[index]);
        packed += 2 * half_width(canvas, order[index]);
        struct block block = {1, slot->pull * (slot->wish - slot->x), slot->pull};
        while (block_count && block_shift(&blocks[block_count - 1]) > block_shift(&block)) {
            const struct block *left = &blocks[--block_count];
            block =
                (struct block){left->count + block.count, left->weighted_wish + block.weighted_wish,
                               left->pull + block.pull};
        }
        blocks[block_count++] = block;
    }
    for (const struct block *block = blocks; block < blocks + block_count; block++) {
        for (uint32_t index = 0; index < block->count; index++)
            canvas->slots[*order++].x += block_shift(block);
    }
}

/* While ordering, a layer looks only at the one that the sweep has just left. */
static struct pl_error *sweep(struct canvas *canvas, bool is_downwards, bool is_ordering)
{
    for (uint32_t step = 0; step < canvas->layer_count; step++) {
        PL_TRY(pl_cancel_check(canvas->request->cancel));
        uint32_t layer = is_downwards ? step : canvas->layer_count - 1 - step;
        uint32_t *order = &canvas->order[canvas->layer_starts[layer]];
        uint32_t count = canvas->layer_starts[layer + 1] - canvas->layer_starts[layer];
        for (uint32_t index = 0; index < count; index++)
            make_wish(canvas, &canvas->slots[order[index]], is_downwards || !is_ordering,
                      !is_downwards || !is_ordering);
        if (is_ordering)
            qsort_r(order, count, sizeof *order, compare_wishes, canvas->slots);
        place_layer(canvas, order, count);
    }
    return NULL;
}

static int64_t layer_top(uint32_t layer)
{
    return MARGIN + (int64_t)layer * (PL_BOX_HEIGHT + LAYER_GAP);
}

static void place_boxes(struct canvas *canvas)
{
    double left = HUGE_VAL;
    for (uint32_t slot = 0; slot < canvas->slot_count; slot++)
        left = fmin(left, canvas->slots[slot].x - half_width(canvas, slot));
    for (uint32_t slot = 0; slot < canvas->slot_count; slot++)
        canvas->slots[slot].x += MARGIN - left;
    for (uint32_t box = 0; box < canvas->drawing->box_count; box++)
        canvas->drawing->boxes[box].corner = (struct pl_point){
            llround(canvas->slots[box].x) - PL_BOX_WIDTH / 2, layer_top(canvas->slots[box].layer)};
}

/* Edges fan out along a box's side, in the order of where they lead. One that points back keeps
 * clear of its opposite. */
static int64_t port(const struct canvas *canvas, const struct pl_drawn_edge *edge, uint32_t box,
                    uint32_t towards)
{
    const double reach = PL_BOX_WIDTH / 2.0 - 2 * EDGE_GAP;
    const double half_reach_distance = 2 * PL_BOX_WIDTH;
    double distance = canvas->slots[towards].x - canvas->slots[box].x;
    return llround(canvas->slots[box].x +
                   reach * distance / (fabs(distance) + half_reach_distance)) +
           (edge->is_back ? 3 * EDGE_GAP / 2 : 0);
}

static struct pl_error *route(struct canvas *canvas, struct pl_drawn_edge *edge,
                              uint32_t first_slot)
{
    uint32_t crossed = span_of(canvas->drawing, edge) - 1;
    uint32_t upper = pl_edge_upper(edge);
    uint32_t lower = pl_edge_lower(edge);
    edge->point_count = 2 * crossed + 2;
    PL_TRY_ARRAY(&canvas->request->arena, edge->points, edge->point_count);
    struct pl_point *point = edge->points;
    *point++ = (struct pl_point){port(canvas, edge, upper, crossed ? first_slot : lower),
                                 layer_top(canvas->slots[upper].layer) + PL_BOX_HEIGHT};
    for (uint32_t index = 0; index < crossed; index++) {
        const struct slot *slot = &canvas->slots[first_slot + index];
        *point++ = (struct pl_point){llround(slot->x), layer_top(slot->layer)};
        *point++ = (struct pl_point){llround(slot->x), layer_top(slot->layer) + PL_BOX_HEIGHT};
    }
    *point =
        (struct pl_point){port(canvas, edge, lower, crossed ? first_slot + crossed - 1 : upper),
                          layer_top(canvas->slots[lower].layer)};
    for (struct pl_point *first = edge->points; edge->is_back && first < point; first++, point--) {
        struct pl_point swapped = *first;
        *first = *point;
        *point = swapped;
    }
    return NULL;
}

struct pl_error *pl_drawing_lay_out(struct pl_request *request, struct pl_drawing *drawing)
{
    struct canvas canvas = {.request = request, .drawing = drawing};
    PL_TRY(pl_drawing_assign_layers(request, drawing));
    PL_TRY(make_slots(&canvas));
    PL_TRY(group_by_layer(&canvas));
    for (int turn = 0; turn < ORDERING_SWEEPS + PLACING_SWEEPS; turn++)
        PL_TRY(sweep(&canvas, turn % 2 == 0, turn < ORDERING_SWEEPS));
    place_boxes(&canvas);
    for (uint32_t edge = 0; edge < drawing->edge_count; edge++)
        PL_TRY(route(&canvas, &drawing->edges[edge], canvas.first_slot_of_edge[edge]));
    return NULL;
}
