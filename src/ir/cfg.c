#include "ir/cfg.h"

#include <assert.h>

enum { ABSENT = UINT32_MAX, FEW_PREDECESSORS = 16 };

/* From the end, where the most recent edges are. */
static uint32_t index_in(BlockArray blocks, Block block)
{
    for (uint32_t i = blocks.count; i-- > 0;) {
        if (blocks.at[i] == block)
            return i;
    }
    return ABSENT;
}

bool has_edge(const Function *fn, Block from, Block to)
{
    BlockArray successors = successors_of(fn, from), predecessors = predecessors_of(fn, to);
    return (successors.count < predecessors.count ? index_in(successors, to) : index_in(predecessors, from)) != ABSENT;
}

uint32_t predecessor_index(const Function *fn, Block block, Block predecessor)
{
    BlockArray predecessors = predecessors_of(fn, block);
    uint32_t hint = block_info(fn, predecessor)->join_hint;
    uint32_t index =
        hint < predecessors.count && predecessors.at[hint] == predecessor ? hint : index_in(predecessors, predecessor);
    assert(index != ABSENT);
    return index;
}

static void set_predecessor(Function *fn, Block block, uint32_t index, Block predecessor)
{
    BlockArray predecessors = predecessors_of(fn, block);
    predecessors.at[index] = predecessor;
    if (predecessors.count > FEW_PREDECESSORS)
        block_info(fn, predecessor)->join_hint = index;
}

static void add_predecessor(Function *fn, Block block, Block predecessor)
{
    BlockArray *predecessors = &block_info(fn, block)->predecessors;
    array_push(&fn->arena, predecessors, NO_BLOCK);
    set_predecessor(fn, block, predecessors->count - 1, predecessor);
}

Value phi_input(const Function *fn, Value phi, Block predecessor)
{
    assert(op_of(fn, phi) == OP_PHI);
    return operand(fn, phi, predecessor_index(fn, block_of(fn, phi), predecessor));
}

void add_edge(Function *fn, Block from, Block to)
{
    array_push(&fn->arena, &block_info(fn, from)->successors, to);
    add_predecessor(fn, to, from);
}

static void remove_predecessor(Function *fn, Block block, Block predecessor)
{
    BlockInfo *info = block_info(fn, block);
    if (info->is_removed)
        return;
    uint32_t index = predecessor_index(fn, block, predecessor), last = --info->predecessors.count;
    set_predecessor(fn, block, index, info->predecessors.at[last]);
    for_each_phi (fn, block, phi) {
        ValueList inputs = raw_operands(fn, phi);
        if (inputs.count > last) { /* else it is still being built */
            inputs.at[index] = inputs.at[last];
            inst_of(fn, phi)->pooled.count = last;
        }
    }
}

static void rename_predecessor(Function *fn, Block block, Block old, Block new)
{
    set_predecessor(fn, block, predecessor_index(fn, block, old), new);
}

static void rename_case_target(BlockInfo *info, Block old, Block new)
{
    for (uint32_t i = 0; i < info->cases.count; i++) {
        if (info->cases.at[i].target == old)
            info->cases.at[i].target = new;
    }
}

void remove_terminator(Function *fn, Block block)
{
    BlockInfo *info = block_info(fn, block);
    while (info->successors.count)
        remove_predecessor(fn, array_pop(&info->successors), block);
    info->cases.count = 0;
    if (is_terminated(fn, block))
        remove_value(fn, info->last);
}

void keep_only_edge(Function *fn, Block block, Block kept)
{
    BlockInfo *info = block_info(fn, block);
    assert(index_in(info->successors, kept) != ABSENT);
    while (info->successors.count) {
        Block successor = array_pop(&info->successors);
        if (successor != kept)
            remove_predecessor(fn, successor, block);
    }
    info->successors.at[info->successors.count++] = kept;
    info->cases.count = 0;
    *inst_of(fn, info->last) = (Inst){.op = OP_JUMP};
}

bool redirect_edge(Function *fn, Block from, Block old_to, Block new_to)
{
    assert(old_to != new_to && op_of(fn, terminator_of(fn, from)) != OP_INDIRECT_JUMP);
    BlockInfo *info = block_info(fn, from);
    uint32_t position = index_in(info->successors, old_to), twin = index_in(info->successors, new_to);
    assert(position != ABSENT);
    remove_predecessor(fn, old_to, from);
    rename_case_target(info, old_to, new_to);
    info->successors.at[position] = new_to;
    if (twin == ABSENT) {
        add_predecessor(fn, new_to, from);
        return true;
    }
    /* Dropping the later of the two leaves a switch's default first. */
    Block last = array_pop(&info->successors);
    info->successors.at[max_u32(position, twin)] = last;
    if (info->successors.count == 1)
        keep_only_edge(fn, from, new_to);
    return false;
}

Block split_edge(Function *fn, Block from, Block to)
{
    assert(op_of(fn, terminator_of(fn, from)) != OP_INDIRECT_JUMP);
    Block middle = add_block(fn);
    BlockInfo *info = block_info(fn, from);
    uint32_t position = index_in(info->successors, to);
    assert(position != ABSENT);
    info->successors.at[position] = middle;
    rename_case_target(info, to, middle);
    rename_predecessor(fn, to, from, middle);
    add_predecessor(fn, middle, from);
    array_push(&fn->arena, &block_info(fn, middle)->successors, to);
    place_value(fn, add_inst(fn, (Inst){.op = OP_JUMP}, NO_VALUES, loc_of(fn, info->last)), middle, NO_VALUE);
    return middle;
}

/* Appends `first` and the rest of its block, with the block's outgoing edges, to `to`. */
static void move_tail(Function *fn, Value first, Block to)
{
    Block from = block_of(fn, first);
    BlockInfo *source = block_info(fn, from), *destination = block_info(fn, to);
    assert(from && from != to && !destination->successors.count);
    Value previous = previous_value(fn, first);

    fn->placements[first].previous = destination->last;
    *(destination->last ? &fn->placements[destination->last].next : &destination->first) = first;
    destination->last = source->last;
    *(previous ? &fn->placements[previous].next : &source->first) = NO_VALUE;
    source->last = previous;
    for (Value value = first; value; value = next_value(fn, value))
        fn->placements[value].block = to;

    BlockInfo emptied = {0};
    destination->successors = source->successors;
    destination->cases = source->cases;
    source->successors = emptied.successors;
    source->cases = emptied.cases;
    for (uint32_t i = 0; i < destination->successors.count; i++)
        rename_predecessor(fn, destination->successors.at[i], from, to);
}

Block split_block(Function *fn, Value first)
{
    assert(op_of(fn, first) != OP_PHI);
    Block tail = add_block(fn);
    move_tail(fn, first, tail);
    return tail;
}

Block start_block_at(Function *fn, Value first)
{
    Block before = block_of(fn, first), after = split_block(fn, first);
    place_value(fn, add_inst(fn, (Inst){.op = OP_JUMP}, NO_VALUES, loc_of(fn, first)), before, NO_VALUE);
    add_edge(fn, before, after);
    return after;
}

void merge_with_successor(Function *fn, Block block)
{
    Block successor = successors_of(fn, block).at[0];
    assert(successors_of(fn, block).count == 1 && predecessors_of(fn, successor).count == 1 && successor != block);
    for_each_phi (fn, successor, phi) {
        Value input = operand(fn, phi, 0);
        replace_value(fn, phi, input == phi ? const_undef(fn, type_of(fn, phi)) : input);
    }
    remove_terminator(fn, block);
    move_tail(fn, first_value(fn, successor), block);
    block_info(fn, successor)->is_removed = true;
}

void remove_block(Function *fn, Block block)
{
    assert(block != ENTRY_BLOCK);
    remove_terminator(fn, block);
    for_each_value (fn, block, value)
        remove_value(fn, value);
    block_info(fn, block)->predecessors.count = 0;
    block_info(fn, block)->is_removed = true;
}

bool remove_unreachable_blocks(Function *fn)
{
    Arena scratch = scratch_arena(fn);
    bool *is_reached = arena_zeroed(&scratch, bool, fn->blocks.count);
    Block *pending = arena_uninitialized(&scratch, Block, fn->blocks.count);
    uint32_t pending_count = 0;

    pending[pending_count++] = ENTRY_BLOCK;
    is_reached[ENTRY_BLOCK] = true;
    while (pending_count) {
        BlockArray successors = successors_of(fn, pending[--pending_count]);
        for (uint32_t i = 0; i < successors.count; i++) {
            if (!is_reached[successors.at[i]]) {
                is_reached[successors.at[i]] = true;
                pending[pending_count++] = successors.at[i];
            }
        }
    }
    bool removed_any = false;
    for (Block block = fn->blocks.count - 1; block > ENTRY_BLOCK; block--) {
        if (!is_reached[block] && !block_info(fn, block)->is_removed) {
            remove_block(fn, block);
            removed_any = true;
        }
    }
    arena_release(&scratch);
    return removed_any;
}

BlockArray reverse_postorder(const Function *fn, Arena *arena)
{
    /* The search's stack grows up from the start of the array, and the result down from its end. */
    uint32_t size = fn->blocks.count, depth = 0, first = size;
    Block *blocks = arena_uninitialized(arena, Block, size);
    uint32_t *visits = arena_zeroed(arena, uint32_t, size); /* one more than the successors tried */

    blocks[depth++] = ENTRY_BLOCK;
    visits[ENTRY_BLOCK] = 1;
    while (depth) {
        Block block = blocks[depth - 1];
        BlockArray successors = successors_of(fn, block);
        if (visits[block] > successors.count) {
            depth--;
            blocks[--first] = block;
            continue;
        }
        /* The last successor is finished first, so the first comes first in the result. */
        Block successor = successors.at[successors.count - visits[block]++];
        if (!visits[successor]) {
            visits[successor] = 1;
            blocks[depth++] = successor;
        }
    }
    return (BlockArray){blocks + first, size - first, size - first};
}
