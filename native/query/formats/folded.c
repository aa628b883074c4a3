/* Folded stacks: "thread;root;...;leaf COUNT". Paths that read alike are one line, so the call
 * tree is first merged by name. */
#include <inttypes.h>

#include "base/interner.h"
#include "query/formats/exports.h"
#include "query/tree.h"

struct named_node {
    uint32_t parent;
    uint32_t name;
    uint64_t samples;
};

struct folder {
    struct pl_request *request;
    struct pl_interner names;
    uint32_t *name_of_function; /* plus one; 0 until it is needed */
    struct pl_buffer escaped;
    PL_VECTOR(struct named_node) nodes;
    struct pl_map children;
    PL_VECTOR(uint32_t) path;
};

static void folder_deinit(struct folder *folder)
{
    pl_interner_deinit(&folder->names);
    pl_buffer_deinit(&folder->escaped);
    pl_vector_deinit(&folder->nodes);
    pl_map_deinit(&folder->children);
    pl_vector_deinit(&folder->path);
}

static bool escape_for_folded(struct pl_buffer *output, char character)
{
    if (character == ';')
        pl_buffer_put_u8(output, ':');
    return character == ';';
}

static struct pl_error *name_node(struct folder *folder, const struct pl_node *node, uint32_t *name)
{
    uint32_t unused = 0;
    uint32_t *known =
        node->kind == PL_NODE_FUNCTION ? &folder->name_of_function[node->subject] : &unused;
    if (!*known) {
        const char *text = pl_node_name(folder->request->model, node);
        folder->escaped.size = 0;
        pl_put_escaped(&folder->escaped, *text ? text : "[unnamed]", escape_for_folded);
        PL_TRY_ALLOC(!folder->escaped.failed);
        *known = pl_intern_bytes(&folder->names, folder->escaped.data, folder->escaped.size) + 1;
        PL_TRY_ALLOC(*known);
    }
    *name = *known - 1;
    return NULL;
}

static struct pl_error *merge_by_name(struct folder *folder, const struct pl_tree *tree)
{
    struct pl_request *request = folder->request;
    uint32_t *merged;
    PL_TRY_ARRAY(&request->arena, merged, tree->count);
    PL_TRY_ARRAY(&request->arena, folder->name_of_function, request->model->functions.count);
    for (uint32_t id = 0; id < tree->count; id++) {
        PL_TRY(pl_request_poll(request, id));
        const struct pl_node *node = &tree->nodes[id];
        merged[id] = PL_NONE;
        if (node->kind == PL_NODE_ROOT || node->kind == PL_NODE_PROCESS)
            continue;
        struct named_node named = {.parent = merged[node->parent]};
        PL_TRY(name_node(folder, node, &named.name));
        struct pl_map_slot *slot = pl_map_insert(
            &folder->children, pl_pair(named.parent, named.name), (uint32_t)folder->nodes.count);
        PL_TRY_ALLOC(slot);
        PL_TRY_ALLOC(slot->value < folder->nodes.count || pl_vector_push(&folder->nodes, named));
        merged[id] = slot->value;
        folder->nodes.items[slot->value].samples += node->self.samples;
    }
    return NULL;
}

static struct pl_error *write_line(struct folder *folder, uint32_t leaf, struct pl_sink *sink)
{
    for (uint32_t id = leaf; id != PL_NONE; id = folder->nodes.items[id].parent)
        PL_TRY_ALLOC(pl_vector_push(&folder->path, folder->nodes.items[id].name));
    while (folder->path.count) {
        struct pl_bytes name = folder->names.keys.items[folder->path.items[--folder->path.count]];
        pl_buffer_put(&sink->waiting, name.data, name.size);
        pl_buffer_put_u8(&sink->waiting, folder->path.count ? ';' : ' ');
    }
    pl_buffer_print(&sink->waiting, "%" PRIu64 "\n", folder->nodes.items[leaf].samples);
    return pl_sink_drain(sink);
}

struct pl_error *pl_write_folded(struct pl_request *request, struct pl_sink *sink)
{
    request->keeps_nameless_runs = true;
    const struct pl_tree *tree;
    PL_TRY(pl_tree_get(request, pl_request_has(request, PL_QUERY_MERGE_THREADS), &tree));
    PL_CLEANUP(folder_deinit) struct folder folder = {.request = request};
    PL_TRY(merge_by_name(&folder, tree));
    for (uint32_t id = 0; id < folder.nodes.count; id++) {
        PL_TRY(pl_request_poll(request, id));
        if (folder.nodes.items[id].samples)
            PL_TRY(write_line(&folder, id, sink));
    }
    return NULL;
}
