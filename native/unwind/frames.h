/* The distinct code addresses of a recording, with what is known about each. A frame's id is its
 * index here and in the report. */
#ifndef PL_UNWIND_FRAMES_H
#define PL_UNWIND_FRAMES_H

#include "image/images.h"
#include "unwind/address_space.h"
#include "unwind/rules.h"

enum pl_root_verdict {
    PL_ROOT_UNASKED,
    PL_ROOT_YES,
    PL_ROOT_NO,
    PL_ROOT_PERHAPS, /* nameless code of the C library, where threads begin */
    PL_ROOT_UNKNOWN, /* nothing is known of its image */
};

struct pl_frame {
    struct pl_code_point point;
    const struct pl_rule *rule; /* null until it is needed */
    bool follows_call;          /* as far as can be told; for a caller */
    uint8_t root;               /* enum pl_root_verdict */
    uint8_t record;             /* enum pl_frame_record; known with the rule */
};

/* Whether a frame keeps the record that a chain of frame pointers is made of. */
enum pl_frame_record {
    PL_RECORD_UNKNOWN,
    PL_RECORD_KEPT,
    PL_RECORD_ABSENT,
};

struct pl_frame_ids {
    struct pl_map by_address[2]; /* of instructions, and of callers */
};

struct pl_frames {
    struct pl_images *images;
    struct pl_rules rules;
    PL_VECTOR(struct pl_frame) list;
    PL_VECTOR(struct pl_frame_ids) ids; /* by image */
};

/* Start from a zeroed one with `images` set. */
void pl_frames_deinit(struct pl_frames *frames);

struct pl_error *pl_frames_add(struct pl_frames *frames, struct pl_code_point point,
                               uint32_t *frame);

struct pl_error *pl_frames_look_up(struct pl_frames *frames, struct pl_address_space *space,
                                   uint64_t runtime_addr, bool is_return, uint32_t *frame);

/* The frame of an instruction's address or a return address; PL_NONE if nothing is mapped there. */
static inline struct pl_error *pl_frames_at(struct pl_frames *frames,
                                            struct pl_address_space *space, uint64_t runtime_addr,
                                            bool is_return, uint32_t *frame)
{
    *frame = pl_map_get(&space->known_frames[is_return], runtime_addr);
    return PL_LIKELY(*frame != PL_NONE)
               ? NULL
               : pl_frames_look_up(frames, space, runtime_addr, is_return, frame);
}

/* Sets the frame's `rule` and `record`. */
struct pl_error *pl_frame_find_rule(struct pl_frames *frames, struct pl_frame *frame);
/* Sets its `root`: whether a stack that ends there is whole. */
struct pl_error *pl_frame_judge_root(struct pl_frames *frames, struct pl_frame *frame);

#endif
