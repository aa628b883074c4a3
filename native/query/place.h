/* The places in the source that one frame stands for, from the innermost inlined function out. */
#ifndef PL_QUERY_PLACE_H
#define PL_QUERY_PLACE_H

#include "report/model.h"

struct pl_place {
    uint32_t function; /* PL_NONE past the outermost */
    uint32_t file;
    uint32_t line;
    uint32_t caller; /* the location that it was inlined at, or PL_NONE */
};

static inline struct pl_place pl_place_at(const struct pl_model *model, uint32_t location_id)
{
    if (location_id == PL_NONE)
        return (struct pl_place){PL_NONE, PL_NONE, 0, PL_NONE};
    const struct pl_report_location *location = &model->locations.items[location_id];
    return (struct pl_place){location->function, location->file, location->line, location->caller};
}

static inline struct pl_place pl_place_next(const struct pl_model *model, struct pl_place place)
{
    return pl_place_at(model, place.caller);
}

/* The place that was not inlined; its function is PL_NONE without debug information. */
static inline struct pl_place pl_place_outermost(const struct pl_model *model, uint32_t frame)
{
    struct pl_place place = pl_place_at(model, model->frames.items[frame].location);
    while (place.caller != PL_NONE)
        place = pl_place_next(model, place);
    return place;
}

/* Without inlines, or without debug information, a frame has one place: in its symbol. */
static inline struct pl_place pl_place_first(const struct pl_model *model, uint32_t frame,
                                             bool shows_inlines)
{
    uint32_t location = model->frames.items[frame].location;
    if (shows_inlines && location != PL_NONE)
        return pl_place_at(model, location);
    struct pl_place place = pl_place_outermost(model, frame);
    place.function = model->frames.items[frame].symbol;
    return place;
}

/* The function that a frame's symbol is shown as. */
static inline uint32_t pl_frame_owner(const struct pl_model *model, uint32_t frame,
                                      bool shows_inlines)
{
    uint32_t host = shows_inlines ? pl_place_outermost(model, frame).function : PL_NONE;
    return host != PL_NONE ? host : model->frames.items[frame].symbol;
}

#endif
