/* Puts loops in canonical form and in closed SSA. */
#include "ir/analysis/loops.h"
#include "ir/cfg.h"
#include "ir/edit/ssa_update.h"
#include "ir/fold/builder.h"

/* Changes the source's end of an edge only. */
static void retarget(Function *fn, Block from, Block old_to, Block new_to)
{
    BlockInfo *info = block_info(fn, from);
    for (uint32_t i = 0; i < info->successors.count; i++) {
        if (info->successors.at[i] == old_to)
            info->successors.at[i] = new_to;
    }
    for (uint32_t i = 0; i < info->cases.count; i++) {
        if (info->cases.at[i].target == old_to)
            info->cases.at[i].target = new_to;
    }
}

/* Moves the inputs at the positions in `moved` to one value in `merged`, which becomes the phi's last input. */
static void split_phi(Function *fn, Value phi, BitSet moved, Block merged)
{
    uint32_t count = operand_count(fn, phi), kept = 0;
    Value joined = operand(fn, phi, bitset_next(moved, 0));
    bool differs = false;
    for_each_bit (moved, i)
        differs |= operand(fn, phi, i) != joined;
    if (differs)
        joined = add_phi(fn, merged, type_of(fn, phi));
    for (uint32_t i = 0; i < count; i++) {
        if (!bitset_has(moved, i))
            set_operand(fn, phi, kept++, operand(fn, phi, i));
        else if (differs)
            append_operand(fn, joined, operand(fn, phi, i));
    }
    set_operand(fn, phi, kept, joined);
    inst_of(fn, phi)->pooled.count = kept + 1;
}

Block merge_predecessors(Function *fn, Block block, BlockArray predecessors)
{
    Arena scratch = scratch_arena(fn);
    Block merged = add_block(fn);
    for (uint32_t i = 0; i < predecessors.count; i++)
        retarget(fn, predecessors.at[i], block, merged);

    BlockArray *all = &block_info(fn, block)->predecessors;
    BitSet moved = bitset_make(&scratch, all->count);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < all->count; i++) {
        BlockArray successors = successors_of(fn, all->at[i]);
        bool is_moved = false;
        for (uint32_t j = 0; j < successors.count; j++)
            is_moved |= successors.at[j] == merged;
        if (is_moved) {
            bitset_add(moved, i);
            array_push(&fn->arena, &block_info(fn, merged)->predecessors, all->at[i]);
        } else {
            all->at[kept++] = all->at[i];
        }
    }
    all->count = kept;
    for_each_phi (fn, block, phi)
        split_phi(fn, phi, moved, merged);
    Builder b = builder_at_end(fn, merged);
    b.loc = loc_of(fn, terminator_of(fn, predecessors_of(fn, merged).at[0]));
    build_jump(&b, block);
    arena_release(&scratch);
    return merged;
}

typedef struct Former {
    Function *fn;
    const LoopForest *forest;
    Arena *arena;
    BlockArray group;
} Former;

static bool ends_in(const Function *fn, Block block, Opcode op)
{
    return op_of(fn, terminator_of(fn, block)) == op;
}

static void merge_group(Former *former, Block block)
{
    for (uint32_t i = 0; i < former->group.count; i++) {
        if (ends_in(former->fn, former->group.at[i], OP_INDIRECT_JUMP))
            return;
    }
    merge_predecessors(former->fn, block, former->group);
}

/* Gives each loop that exits to `block` an exit block of its own, unless it is the only way in. */
static void dedicate_exits(Former *former, Block block)
{
    const LoopForest *forest = former->forest;
    for (uint32_t i = 0; i < predecessors_of(former->fn, block).count; i++) {
        BlockArray predecessors = predecessors_of(former->fn, block);
        const Loop *left = loop_of(forest, predecessors.at[i]);
        if (!left || loop_contains(forest, left, block) || ends_in(former->fn, predecessors.at[i], OP_INDIRECT_JUMP))
            continue;
        former->group.count = 0;
        for (uint32_t j = i; j < predecessors.count; j++) {
            if (loop_of(forest, predecessors.at[j]) == left &&
                !ends_in(former->fn, predecessors.at[j], OP_INDIRECT_JUMP))
                array_push(former->arena, &former->group, predecessors.at[j]);
        }
        if (former->group.count == predecessors.count)
            return;
        merge_predecessors(former->fn, block, former->group);
        i--;
    }
}

static void group_header_predecessors(Former *former, const Loop *loop, bool inside)
{
    BlockArray predecessors = predecessors_of(former->fn, loop->header);
    former->group.count = 0;
    for (uint32_t i = 0; i < predecessors.count; i++) {
        Block origin = predecessors.at[i];
        while (origin >= former->forest->block_count) /* a new block lies where its predecessors do */
            origin = predecessors_of(former->fn, origin).at[0];
        if (loop_contains(former->forest, loop, origin) == inside)
            array_push(former->arena, &former->group, predecessors.at[i]);
    }
}

static void shape_header(Former *former, const Loop *loop)
{
    group_header_predecessors(former, loop, false);
    if (former->group.count > 1 || !ends_in(former->fn, former->group.at[0], OP_JUMP))
        merge_group(former, loop->header);
    group_header_predecessors(former, loop, true);
    if (former->group.count > 1)
        merge_group(former, loop->header);
}

static LoopAnalysis analyze_loops(const Function *fn, Arena *arena)
{
    LoopAnalysis analysis = {.dominators = compute_dominators(fn, arena)};
    analysis.forest = find_loops(fn, &analysis.dominators, arena);
    return analysis;
}

bool shape_loops(Function *fn, const LoopForest *forest)
{
    Arena scratch = scratch_arena(fn);
    Former former = {.fn = fn, .forest = forest, .arena = &scratch};
    for (uint32_t i = 0; forest->loops.count && i < forest->order.count; i++) {
        Block block = forest->order.at[i];
        if (predecessors_of(fn, block).count > 1)
            dedicate_exits(&former, block);
        if (is_loop_header(forest, block))
            shape_header(&former, loop_of(forest, block));
    }
    arena_release(&scratch);
    return fn->blocks.count != forest->block_count;
}

LoopAnalysis canonicalize_loops(Function *fn, Arena *arena)
{
    remove_unreachable_blocks(fn);
    LoopAnalysis analysis = analyze_loops(fn, arena);
    return shape_loops(fn, &analysis.forest) ? analyze_loops(fn, arena) : analysis;
}

typedef struct Closer {
    Function *fn;
    const LoopForest *forest;
    const Loop *only;
    Arena arena;
    Map variables; /* by escaping value */
} Closer;

static void close_use(Closer *closer, Value user, uint32_t position, Block place)
{
    Function *fn = closer->fn;
    Value used = operand(fn, user, position);
    const Loop *loop = loop_of(closer->forest, block_of(fn, used));
    if (!loop || loop_contains(closer->forest, loop, place))
        return;
    if (closer->only && !loop_contains(closer->forest, closer->only, loop->header))
        return;
    MapValue *slot = map_slot(&closer->arena, &closer->variables, used);
    if (!slot->pointer) {
        SsaVariable variable = {
            .fn = fn, .arena = &closer->arena, .type = type_of(fn, used), .forest = closer->forest, .escaping = used};
        slot->pointer = arena_copy(&closer->arena, &variable, sizeof variable);
    }
    Value closed = ssa_value_at_start(slot->pointer, place);
    set_operand(fn, user, position, closed);
}

void close_loops(Function *fn, const LoopAnalysis *analysis, const Loop *only)
{
    Closer closer = {.fn = fn, .forest = &analysis->forest, .only = only, .arena = scratch_arena(fn)};
    if (!closer.forest->loops.count)
        return;
    Value first_new = fn->value_count;
    for (uint32_t i = 0; i < closer.forest->order.count; i++) {
        Block block = closer.forest->order.at[i];
        for_each_value (fn, block, user) {
            bool is_phi = op_of(fn, user) == OP_PHI;
            for (uint32_t j = 0; user < first_new && j < operand_count(fn, user); j++)
                close_use(&closer, user, j, is_phi ? predecessors_of(fn, block).at[j] : block);
        }
    }
    arena_release(&closer.arena);
}
