/* Finds natural loops, inner ones first, by walking back from each header's latches. A loop that is already
 * known counts as one node, so the cost is almost linear at any depth of nesting. */
#include "ir/analysis/loops.h"

typedef struct Finder {
    const Function *fn;
    const Dominators *dominators;
    LoopForest *forest;
    Arena *arena, *scratch;
    Block *enclosing; /* by header: the header of a loop around it, as far out as is known; or NO_BLOCK */
    BlockArray pending;
} Finder;

static Block outermost_header(Finder *finder, Block header)
{
    Block *enclosing = finder->enclosing;
    while (enclosing[header]) {
        if (enclosing[enclosing[header]])
            enclosing[header] = enclosing[enclosing[header]];
        header = enclosing[header];
    }
    return header;
}

static void push_predecessors(Finder *finder, Block block)
{
    BlockArray predecessors = predecessors_of(finder->fn, block);
    for (uint32_t i = 0; i < predecessors.count; i++) {
        if (is_reachable(finder->dominators, predecessors.at[i]))
            array_push(finder->scratch, &finder->pending, predecessors.at[i]);
    }
}

static void push_latches(Finder *finder, Block header)
{
    const DominatorNode *nodes = finder->dominators->nodes;
    BlockArray predecessors = predecessors_of(finder->fn, header);
    for (uint32_t i = 0; i < predecessors.count; i++) {
        Block from = predecessors.at[i];
        if (nodes[from].position < nodes[header].position || !is_reachable(finder->dominators, from))
            continue;
        if (dominates(finder->dominators, header, from))
            array_push(finder->scratch, &finder->pending, from);
        else
            finder->forest->is_irreducible = true;
    }
}

/* Leaves the number of the loop's blocks in `blocks.capacity`. */
static void collect_loop(Finder *finder, Block header)
{
    Loop **innermost = finder->forest->innermost;
    Loop *loop = arena_new(finder->arena, Loop);
    *loop = (Loop){.header = header, .blocks.capacity = 1};
    innermost[header] = loop;
    while (finder->pending.count) {
        Block block = array_pop(&finder->pending);
        if (!innermost[block]) {
            innermost[block] = loop;
            loop->blocks.capacity++;
        } else {
            block = outermost_header(finder, innermost[block]->header);
            if (block == header)
                continue;
            Loop *inner = innermost[block];
            finder->enclosing[block] = header;
            inner->parent = loop;
            loop->blocks.capacity += inner->blocks.capacity;
        }
        push_predecessors(finder, block);
    }
}

/* Deals the blocks out in reverse postorder. A header claims room for its whole loop. */
static void order_blocks(LoopForest *forest, BlockArray reverse_postorder, Arena *arena)
{
    for (uint32_t i = 0; i < reverse_postorder.count; i++) {
        Block block = reverse_postorder.at[i];
        Loop *loop = forest->innermost[block];
        if (loop && loop->header == block) {
            BlockArray *around = loop->parent ? &loop->parent->blocks : &forest->order;
            loop->blocks.at = around->at + around->count;
            around->count += loop->blocks.capacity;
            loop->depth = loop->parent ? loop->parent->depth + 1 : 1;
        }
        BlockArray *home = loop ? &loop->blocks : &forest->order;
        forest->position[block] = (uint32_t)(home->at + home->count - forest->order.at);
        home->at[home->count++] = block;
    }
    for (uint32_t i = 0; i < forest->order.count; i++) {
        if (is_loop_header(forest, forest->order.at[i])) {
            Loop *loop = forest->innermost[forest->order.at[i]];
            loop->index = forest->loops.count;
            array_push(arena, &forest->loops, loop);
        }
    }
}

static void link_children(LoopForest *forest)
{
    Loop *first_outermost = NULL;
    for (uint32_t i = forest->loops.count; i--;) {
        Loop *loop = forest->loops.at[i];
        Loop **first = loop->parent ? &loop->parent->first_child : &first_outermost;
        loop->next_sibling = *first;
        *first = loop;
    }
}

LoopForest find_loops(const Function *fn, const Dominators *dominators, Arena *arena)
{
    uint32_t count = fn->blocks.count;
    LoopForest forest = {
        .order = {arena_uninitialized(arena, Block, count), 0, count},
        .position = __builtin_memset(arena_uninitialized(arena, uint32_t, count), 0xff, count * sizeof(uint32_t)),
        .innermost = arena_zeroed(arena, Loop *, count),
        .block_count = count,
    };
    if (dominators->has_cycles) {
        Arena scratch = scratch_arena(fn);
        Finder finder = {fn, dominators, &forest, arena, &scratch, arena_zeroed(&scratch, Block, count), {0}};
        for (uint32_t i = dominators->order.count; i--;) {
            push_latches(&finder, dominators->order.at[i]);
            if (finder.pending.count)
                collect_loop(&finder, dominators->order.at[i]);
        }
        arena_release(&scratch);
    }
    order_blocks(&forest, dominators->order, arena);
    link_children(&forest);
    return forest;
}

static Block only_header_predecessor(const Function *fn, const LoopForest *forest, const Loop *loop, bool inside)
{
    BlockArray predecessors = predecessors_of(fn, loop->header);
    Block found = NO_BLOCK;
    for (uint32_t i = 0; i < predecessors.count; i++) {
        if (loop_contains(forest, loop, predecessors.at[i]) != inside)
            continue;
        if (found)
            return NO_BLOCK;
        found = predecessors.at[i];
    }
    return found;
}

Block loop_preheader(const Function *fn, const LoopForest *forest, const Loop *loop)
{
    Block block = only_header_predecessor(fn, forest, loop, false);
    return block && op_of(fn, terminator_of(fn, block)) == OP_JUMP ? block : NO_BLOCK;
}

Block loop_latch(const Function *fn, const LoopForest *forest, const Loop *loop)
{
    return only_header_predecessor(fn, forest, loop, true);
}

EdgeArray loop_exits(const Function *fn, const LoopForest *forest, const Loop *loop, Arena *arena)
{
    EdgeArray exits = {0};
    for (uint32_t i = 0; i < loop->blocks.count; i++) {
        BlockArray successors = successors_of(fn, loop->blocks.at[i]);
        for (uint32_t j = 0; j < successors.count; j++) {
            if (!loop_contains(forest, loop, successors.at[j]))
                array_push(arena, &exits, (Edge){loop->blocks.at[i], successors.at[j]});
        }
    }
    return exits;
}

LoopHint hint_of_loop(const Function *fn, const LoopForest *forest, const Loop *loop)
{
    LoopHint hint = {0};
    for (uint32_t i = 0; i < loop->blocks.count; i++) {
        Block block = loop->blocks.at[i];
        const Inst *branch = inst_of(fn, terminator_of(fn, block));
        if (branch->op != OP_BRANCH || loop_of(forest, block) != loop)
            continue;
        const Block *targets = successors_of(fn, block).at;
        if (!loop_contains(forest, loop, targets[0]) || !loop_contains(forest, loop, targets[1]))
            hint = complete_loop_hint(hint, branch->loop_hint);
    }
    return hint;
}

void hint_all_loops(Module *module, LoopHint usual)
{
    for_each_function (module, fn) {
        for_each_block (fn, block) {
            Inst *branch = inst_of(fn, terminator_of(fn, block));
            if (branch->op == OP_BRANCH)
                branch->loop_hint = complete_loop_hint(branch->loop_hint, usual);
        }
    }
}

Value loop_lane_marker(const Function *fn, const LoopForest *forest, const Loop *loop)
{
    for (uint32_t i = 0; i < loop->blocks.count; i++) {
        if (loop_of(forest, loop->blocks.at[i]) != loop)
            continue;
        for_each_value (fn, loop->blocks.at[i], value) {
            if (op_of(fn, value) == OP_LANE_LOOP)
                return value;
        }
    }
    return NO_VALUE;
}
