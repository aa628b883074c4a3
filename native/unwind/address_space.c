/* Keeps mappings sorted and apart. */
#include "unwind/address_space.h"

#include "base/bits.h"

enum {
    FEWEST_ADDRESS_BITS = 39
};

static void forget_frames(struct pl_address_space *space)
{
    pl_map_deinit(&space->known_frames[0]);
    pl_map_deinit(&space->known_frames[1]);
    pl_map_deinit(&space->familiar_callers);
}

void pl_address_space_deinit(struct pl_address_space *space)
{
    pl_vector_deinit(&space->files.list);
    pl_vector_deinit(&space->jit_functions.list);
    forget_frames(space);
    *space = (struct pl_address_space){0};
}

struct pl_error *pl_address_space_inherit(struct pl_address_space *space,
                                          const struct pl_address_space *parent)
{
    size_t count = parent->files.list.count;
    PL_TRY_ALLOC(pl_vector_resize(&space->files.list, count));
    if (count)
        memcpy(space->files.list.items, parent->files.list.items,
               count * sizeof(struct pl_mapping));
    space->jit = parent->jit;
    return NULL;
}

const struct pl_mapping *pl_mappings_find(const struct pl_mappings *mappings, uint64_t runtime_addr)
{
    size_t index = pl_vector_count_up_to(&mappings->list, runtime_addr);
    return index && runtime_addr < mappings->list.items[index - 1].end
               ? &mappings->list.items[index - 1]
               : NULL;
}

static bool shows_the_same(const struct pl_mapping *one, const struct pl_mapping *other)
{
    return one->image == other->image &&
           one->runtime_addr - one->offset == other->runtime_addr - other->offset;
}

static struct pl_error *insert(struct pl_address_space *space, struct pl_mappings *mappings,
                               struct pl_mapping mapping)
{
    if (mapping.end <= mapping.runtime_addr)
        return NULL;
    PL_TRY_ALLOC(pl_vector_reserve(&mappings->list, mappings->list.count + 2));
    struct pl_mapping *items = mappings->list.items;
    size_t first = pl_vector_count_up_to(&mappings->list, mapping.runtime_addr);
    first -= first && items[first - 1].end > mapping.runtime_addr;
    size_t after = pl_vector_count_up_to(&mappings->list, mapping.end - 1);

    bool changes_frames = space->fallback;
    for (size_t i = first; i < after; i++)
        changes_frames |= !shows_the_same(&items[i], &mapping);
    if (changes_frames)
        forget_frames(space);

    struct pl_mapping pieces[3];
    size_t count = 0;
    if (first < after && items[first].runtime_addr < mapping.runtime_addr) {
        pieces[count] = items[first];
        pieces[count++].end = mapping.runtime_addr;
    }
    pieces[count++] = mapping;
    if (first < after && items[after - 1].end > mapping.end) {
        pieces[count] = items[after - 1];
        pieces[count].offset += mapping.end - pieces[count].runtime_addr;
        pieces[count++].runtime_addr = mapping.end;
    }
    memmove(items + first + count, items + after, (mappings->list.count - after) * sizeof *items);
    memcpy(items + first, pieces, count * sizeof *items);
    mappings->list.count += count - (after - first);
    return NULL;
}

struct pl_error *pl_address_space_map(struct pl_address_space *space, struct pl_mapping mapping)
{
    return insert(space, &space->files, mapping);
}

struct pl_error *pl_address_space_load_jit(struct pl_address_space *space, uint64_t time_ns)
{
    const struct pl_jit *jit = &space->jit->jit;
    for (; space->jit_loads_applied < jit->loads.count; space->jit_loads_applied++) {
        const struct pl_jit_load *load = &jit->loads.items[space->jit_loads_applied];
        if (jit->has_times && load->time_ns > time_ns)
            break;
        struct pl_mapping mapping = {load->runtime_addr, load->runtime_addr + load->size,
                                     load->address, space->jit};
        const struct pl_mapping *old = pl_mappings_find(&space->jit_functions, load->runtime_addr);
        if (old && !jit->has_times)
            space->jit->jit.is_ambiguous = true;
        PL_TRY(insert(space, &space->jit_functions, mapping));
    }
    return NULL;
}

uint64_t pl_address_space_strip(const struct pl_address_space *space, uint64_t pointer)
{
    uint64_t highest =
        space->files.list.count ? pl_vector_last(&space->files.list)->end - 1 : UINT64_MAX;
    uint64_t mask = pl_bit(FEWEST_ADDRESS_BITS) - 1;
    while (mask < highest)
        mask = mask << 1 | 1;
    return pointer & mask;
}
