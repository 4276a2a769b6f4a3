/* Dominators by the Semi-NCA method (Georgiadis, "Linear-Time Algorithms for Dominators and Related Problems").
 *
 * Both directions hang the graph from a virtual root, NO_BLOCK. Nothing recurses, so depth is no limit. */
#include "ir/analysis/dominators.h"

#include "ir/cfg.h"

/* A block by its preorder number. The root is 1, and 0 stands for none. */
typedef struct Vertex {
    Block block;
    uint32_t ancestor; /* in the search tree, with paths compressed */
    uint32_t semi, best;
    uint32_t dominator;
    uint32_t edges_left; /* while on the search stack */
} Vertex;

enum { ROOT = 1, EXCLUDED = UINT32_MAX };

typedef struct Search {
    const Function *fn;
    bool is_reversed;
    uint32_t *numbers; /* by block */
    Vertex *vertices;
    uint32_t vertex_count;
    uint32_t *stack;
    Dominators tree; /* `order` holds the postorder until the end */
} Search;

static BlockArray edges_of(const Function *fn, Block block, bool backwards)
{
    return backwards ? predecessors_of(fn, block) : successors_of(fn, block);
}

static Search start_search(const Function *fn, bool is_reversed, Arena *arena, Arena *scratch)
{
    uint32_t count = fn->blocks.count;
    Search search = {
        .fn = fn,
        .is_reversed = is_reversed,
        .numbers = arena_zeroed(scratch, uint32_t, count),
        .vertices = arena_uninitialized(scratch, Vertex, count + 1),
        .vertex_count = ROOT,
        .stack = arena_uninitialized(scratch, uint32_t, count),
        .tree.order = {arena_uninitialized(arena, Block, count), 0, count},
        .tree.nodes = arena_zeroed(arena, DominatorNode, count),
    };
    search.vertices[ROOT] = (Vertex){.semi = ROOT, .best = ROOT};
    return search;
}

static uint32_t discover(Search *search, Block block, uint32_t parent)
{
    uint32_t number = ++search->vertex_count;
    search->numbers[block] = number;
    search->vertices[number] = (Vertex){.block = block,
                                        .ancestor = parent,
                                        .semi = parent,
                                        .best = number,
                                        .dominator = parent,
                                        .edges_left = edges_of(search->fn, block, search->is_reversed).count};
    return number;
}

/* Takes the last edge first, so that the first successor comes first in reverse postorder. */
static void search_from(Search *search, Block start)
{
    uint32_t current = discover(search, start, ROOT);
    while (current != ROOT) {
        Vertex *vertex = &search->vertices[current];
        if (!vertex->edges_left) {
            search->tree.order.at[search->tree.order.count++] = vertex->block;
            vertex->edges_left = EXCLUDED;
            current = vertex->ancestor;
            continue;
        }
        Block next = edges_of(search->fn, vertex->block, search->is_reversed).at[--vertex->edges_left];
        uint32_t number = search->numbers[next];
        if (!number)
            current = discover(search, next, current);
        else if (number != EXCLUDED && search->vertices[number].edges_left != EXCLUDED)
            search->tree.has_cycles = true;
    }
}

/* The least semidominator on the tree path above `start`, among the vertices numbered over `limit`. */
static uint32_t least_semi(Search *search, uint32_t start, uint32_t limit)
{
    Vertex *vertices = search->vertices;
    uint32_t depth = 0, top = start;
    for (; vertices[top].ancestor > limit; top = vertices[top].ancestor)
        search->stack[depth++] = top;
    while (depth) {
        Vertex *below = &vertices[search->stack[--depth]];
        below->best = min_u32(below->best, vertices[top].best);
        below->ancestor = vertices[top].ancestor;
        top = search->stack[depth];
    }
    return vertices[start].best;
}

static void find_immediate_dominators(Search *search)
{
    Vertex *vertices = search->vertices;
    for (uint32_t number = search->vertex_count; number > ROOT; number--) {
        Vertex *vertex = &vertices[number];
        BlockArray sources = edges_of(search->fn, vertex->block, !search->is_reversed);
        for (uint32_t i = 0; i < sources.count; i++) {
            uint32_t source = search->numbers[sources.at[i]];
            if (source && source != EXCLUDED)
                vertex->semi = min_u32(vertex->semi, source <= number ? source : least_semi(search, source, number));
        }
        vertex->best = vertex->semi;
    }
    for (uint32_t number = ROOT + 1; number <= search->vertex_count; number++) {
        Vertex *vertex = &vertices[number];
        while (vertex->dominator > vertex->semi)
            vertex->dominator = vertices[vertex->dominator].dominator;
        search->tree.nodes[vertex->block].parent = vertices[vertex->dominator].block;
    }
}

static Dominators finish_tree(Search *search)
{
    find_immediate_dominators(search);
    DominatorNode *nodes = search->tree.nodes;
    BlockArray order = search->tree.order;

    /* In postorder a subtree is complete before its root. `leave` counts its blocks for now. */
    for (uint32_t i = 0; i < order.count; i++) {
        DominatorNode *node = &nodes[order.at[i]], *parent = &nodes[node->parent];
        node->next_sibling = parent->first_child;
        parent->first_child = order.at[i];
        parent->leave += ++node->leave;
    }
    for (uint32_t i = 0, j = order.count; i + 1 < j; i++) {
        Block swapped = order.at[--j];
        order.at[j] = order.at[i];
        order.at[i] = swapped;
    }

    /* A parent's `leave` now runs from just after its `enter` as its children take their shares. */
    nodes[NO_BLOCK].enter = 1;
    nodes[NO_BLOCK].leave = 2;
    for (uint32_t i = 0; i < order.count; i++) {
        DominatorNode *node = &nodes[order.at[i]], *parent = &nodes[node->parent];
        node->position = i;
        node->depth = parent->depth + 1;
        node->enter = parent->leave;
        parent->leave += node->leave;
        node->leave = node->enter + 1;
    }
    return search->tree;
}

Dominators compute_dominators(const Function *fn, Arena *arena)
{
    Arena scratch = scratch_arena(fn);
    Search search = start_search(fn, false, arena, &scratch);
    search_from(&search, ENTRY_BLOCK);
    Dominators tree = finish_tree(&search);
    arena_release(&scratch);
    return tree;
}

Dominators compute_post_dominators(const Function *fn, Arena *arena)
{
    Arena scratch = scratch_arena(fn);
    Search search = start_search(fn, true, arena, &scratch);
    BlockArray forward = reverse_postorder(fn, &scratch);
    for (Block block = 0; block < fn->blocks.count; block++)
        search.numbers[block] = EXCLUDED;
    for (uint32_t i = 0; i < forward.count; i++)
        search.numbers[forward.at[i]] = 0;

    for (uint32_t i = forward.count; i--;) {
        if (!successors_of(fn, forward.at[i]).count)
            search_from(&search, forward.at[i]);
    }
    for (uint32_t i = forward.count; i--;) {
        if (!search.numbers[forward.at[i]])
            search_from(&search, forward.at[i]);
    }
    Dominators tree = finish_tree(&search);
    arena_release(&scratch);
    return tree;
}

Block common_dominator(const Dominators *tree, Block a, Block b)
{
    if (tree->nodes[a].depth > tree->nodes[b].depth)
        return common_dominator(tree, b, a);
    while (!dominates(tree, a, b))
        a = immediate_dominator(tree, a);
    return a;
}

BlockArray dominator_preorder(const Dominators *tree, Arena *arena)
{
    uint32_t count = tree->order.count, first = tree->nodes[NO_BLOCK].enter + 1;
    BlockArray preorder = {arena_uninitialized(arena, Block, count), count, count};
    for (uint32_t i = 0; i < count; i++)
        preorder.at[tree->nodes[tree->order.at[i]].enter - first] = tree->order.at[i];
    return preorder;
}
