/* Block placement: make the likely edges fall through, and keep cold code out of the way.
 *
 * Needs:  allocated registers, block frequencies and edge probabilities.
 * Keeps:  each block's number, and the order of its successors.
 * Method: Pettis and Hansen's: take edges by falling frequency, and join two chains of blocks whenever the
 *         edge leads from the end of one to the start of the other. Chains stay in the order of their
 *         blocks' numbers, except that cold ones go last. Before that, edges skip empty blocks, and an
 *         interpreter's computed jump is copied to the end of each handler, so that each is predicted apart.
 * Cost:   linear. */
#include "backend/codegen/machine.h"
#include "backend/codegen/order.h"

enum { NO_BLOCK = UINT32_MAX, LONGEST_BYPASS = 8 };
enum { LONGEST_COPIED_DISPATCH = 16, LONGEST_COPIED_SWITCH = 8, LONGEST_COPIED_TAIL = 4 };

/* A block is cold if it runs seldom, and only an unlikely branch leads to it. */
static const float COLD_FREQUENCY = 0.05F, COLD_PROBABILITY = 0.02F;
static const float LIKELY_PROBABILITY = 0.8F;
static const float COPYING_FREQUENCY = 0.05F;
static const float ALIGNED_LOOP_FREQUENCY = 3;
/* Falling out of a block with one successor saves an instruction as well as a taken branch. */
static const float JUMP_BONUS = 1.3F;

typedef struct Link {
    uint32_t previous, next;
    uint32_t other_end; /* valid at the ends of a chain */
    uint32_t rank;      /* the lowest number of a block that leads here, or its own */
    uint32_t place;     /* in the layout */
    bool is_reached, is_warm, is_placed;
} Link;

typedef struct Candidate {
    uint32_t from, to;
} Candidate;

typedef struct Placer {
    MachineFunction *fn;
    Arena *arena;
    Link *links;
    uint32_t *reached;
    uint32_t reached_count;
} Placer;

static bool jumps_indirectly(const MachineBlock *block)
{
    return array_last(&block->instructions).flags & INSTRUCTION_JUMPS_INDIRECTLY;
}

static bool is_cold(const Placer *placer, uint32_t block)
{
    return !placer->links[block].is_warm;
}

static void bypass_empty_blocks(MachineFunction *fn, MachineBlock *block)
{
    MachineEdgeArray *successors = &block->successors[EDGES_LINEAR];
    for (uint32_t i = 0; i < successors->count; i++) {
        for (uint32_t steps = 0; steps < LONGEST_BYPASS; steps++) {
            const MachineBlock *target = &fn->blocks.at[successors->at[i].block];
            if (target->instructions.at[0].opcode != MACHINE_JUMP || target->opens_frame)
                break;
            successors->at[i].block = target->successors[EDGES_LINEAR].at[0].block;
        }
    }
}

static bool can_copy(const MachineBlock *block, uint32_t longest)
{
    if (block->instructions.count > longest || block->opens_frame)
        return false;
    for_each_instruction (block, instruction) {
        if (instruction->flags & INSTRUCTION_UNIQUE)
            return false;
    }
    return true;
}

/* The block that this one ends by jumping to, or NO_BLOCK. */
static uint32_t jump_target(const MachineBlock *block)
{
    return array_last(&block->instructions).opcode == MACHINE_JUMP ? block->successors[EDGES_LINEAR].at[0].block
                                                                   : NO_BLOCK;
}

static void replace_jump_by_copy(MachineFunction *fn, uint32_t index)
{
    MachineBlock *block = &fn->blocks.at[index];
    uint32_t target = jump_target(block);
    block->instructions.count--;
    machine_copy_instructions(fn, index, target);
    block->successors[EDGES_LINEAR] = fn->blocks.at[target].successors[EDGES_LINEAR];
}

static void copy_dispatch(MachineFunction *fn, uint32_t block)
{
    uint32_t target = jump_target(&fn->blocks.at[block]);
    if (target != NO_BLOCK && jumps_indirectly(&fn->blocks.at[target]) &&
        can_copy(&fn->blocks.at[target], LONGEST_COPIED_DISPATCH))
        replace_jump_by_copy(fn, block);
}

static void reach(Placer *placer, uint32_t block, uint32_t from)
{
    Link *link = &placer->links[block];
    if (link->is_reached)
        return;
    *link = (Link){.previous = NO_BLOCK,
                   .next = NO_BLOCK,
                   .other_end = block,
                   .is_reached = true,
                   .rank = placer->fn->blocks.at[block].predecessors[EDGES_LINEAR].count == 1 ? min_u32(block, from)
                                                                                              : block};
    placer->reached[placer->reached_count++] = block;
}

static void find_reachable_blocks(Placer *placer)
{
    MachineFunction *fn = placer->fn;

    reach(placer, 0, 0);
    for (uint32_t i = 0; i < fn->blocks.count; i++) {
        if (!jumps_indirectly(&fn->blocks.at[i]))
            bypass_empty_blocks(fn, &fn->blocks.at[i]);
        if (fn->blocks.at[i].label)
            reach(placer, i, i);
    }
    for (uint32_t i = 0; i < placer->reached_count; i++) {
        MachineBlock *block = &fn->blocks.at[placer->reached[i]];
        copy_dispatch(fn, placer->reached[i]);
        for (uint32_t j = 0; !jumps_indirectly(block) && j < block->successors[EDGES_LINEAR].count; j++)
            reach(placer, block->successors[EDGES_LINEAR].at[j].block, placer->reached[i]);
    }
}

static void find_warm_blocks(Placer *placer)
{
    const MachineBlock *blocks = placer->fn->blocks.at;
    uint32_t *stack = arena_uninitialized(placer->arena, uint32_t, placer->reached_count), depth = 0;
    for (uint32_t i = 0; i < placer->reached_count; i++) {
        uint32_t block = placer->reached[i];
        placer->links[block].is_warm = blocks[block].frequency >= COLD_FREQUENCY || blocks[block].label;
        if (placer->links[block].is_warm)
            stack[depth++] = block;
    }
    while (depth) {
        const MachineBlock *block = &blocks[stack[--depth]];
        const MachineEdgeArray *successors = &block->successors[EDGES_LINEAR];
        for (uint32_t i = 0; !jumps_indirectly(block) && i < successors->count; i++) {
            Link *next = &placer->links[successors->at[i].block];
            if (!next->is_warm && successors->at[i].probability * (float)successors->count >= 2 * COLD_PROBABILITY) {
                next->is_warm = true;
                stack[depth++] = successors->at[i].block;
            }
        }
    }
}

/* Putting a loop's last block before its header saves a jump only if the block before that has an exit to fall to. */
static bool saves_jump(const MachineBlock *block, uint32_t from, uint32_t to)
{
    const MachineEdgeArray *predecessors = &block->predecessors[EDGES_LINEAR];
    return block->successors[EDGES_LINEAR].count == 1 &&
           (to > from || predecessors->count != 1 || predecessors->at[0].probability > LIKELY_PROBABILITY);
}

static void join_chains(Link *links, Candidate edge)
{
    if (links[edge.from].next != NO_BLOCK || links[edge.to].previous != NO_BLOCK ||
        links[edge.from].other_end == edge.to)
        return;
    uint32_t first = links[edge.from].other_end, last = links[edge.to].other_end;
    links[edge.from].next = edge.to;
    links[edge.to].previous = edge.from;
    links[first].other_end = last;
    links[last].other_end = first;
}

static void build_chains(Placer *placer)
{
    const MachineFunction *fn = placer->fn;
    Candidate *candidates = arena_uninitialized(placer->arena, Candidate, 2 * placer->reached_count);
    uint8_t *keys = arena_uninitialized(placer->arena, uint8_t, 2 * placer->reached_count);
    uint32_t count = 0;

    for (uint32_t from = 0; from < fn->blocks.count; from++) {
        const MachineBlock *block = &fn->blocks.at[from];
        const MachineEdgeArray *successors = &block->successors[EDGES_LINEAR];
        if (!placer->links[from].is_reached || successors->count > 2 || jumps_indirectly(block))
            continue;
        /* Among equals, the block that came first goes first. */
        bool is_reversed = successors->count == 2 && successors->at[1].block < successors->at[0].block;
        for (uint32_t i = 0; i < successors->count; i++) {
            MachineEdge edge = successors->at[i ^ is_reversed];
            if (is_cold(placer, from) != is_cold(placer, edge.block) && edge.probability < 0.5F)
                continue;
            if (is_cold(placer, from) && !is_cold(placer, edge.block))
                continue;
            candidates[count] = (Candidate){from, edge.block};
            keys[count++] =
                frequency_key(block->frequency * (saves_jump(block, from, edge.block) ? JUMP_BONUS : edge.probability));
        }
    }
    const uint32_t *order = order_by_key(placer->arena, keys, count);
    for (uint32_t i = 0; i < count; i++)
        join_chains(placer->links, candidates[order[i]]);
}

static void place_chain(Placer *placer, uint32_t block)
{
    Link *links = placer->links;
    if (links[block].is_placed)
        return;
    while (links[block].previous != NO_BLOCK)
        block = links[block].previous;
    for (; block != NO_BLOCK; block = links[block].next) {
        links[block].is_placed = true;
        links[block].place = placer->fn->layout.count;
        array_push(placer->fn->arena, &placer->fn->layout, block);
    }
}

static void order_chains(Placer *placer)
{
    uint32_t block_count = placer->fn->blocks.count;
    uint32_t *start = arena_zeroed(placer->arena, uint32_t, block_count + 1);
    uint32_t *by_rank = arena_uninitialized(placer->arena, uint32_t, placer->reached_count);

    for (uint32_t i = 0; i < placer->reached_count; i++)
        start[placer->links[placer->reached[i]].rank + 1]++;
    for (uint32_t i = 1; i < block_count; i++)
        start[i] += start[i - 1];
    for (uint32_t i = 0; i < block_count; i++) {
        if (placer->links[i].is_reached)
            by_rank[start[placer->links[i].rank]++] = i;
    }
    place_chain(placer, 0);
    for (uint32_t i = 0; i < placer->reached_count; i++) {
        if (!is_cold(placer, by_rank[i]))
            place_chain(placer, by_rank[i]);
    }
    for (uint32_t i = 0; i < placer->reached_count; i++)
        place_chain(placer, by_rank[i]);
}

/* Padding runs when the block before falls through, so align only what is mostly reached by jumping back. */
static void align_loops(Placer *placer)
{
    MachineFunction *fn = placer->fn;
    for (uint32_t i = 0; i < fn->layout.count; i++) {
        const MachineBlock *block = &fn->blocks.at[fn->layout.at[i]];
        const MachineEdgeArray *successors = &block->successors[EDGES_LINEAR];
        for (uint32_t j = 0; successors->count <= 2 && j < successors->count; j++) {
            MachineBlock *target = &fn->blocks.at[successors->at[j].block];
            float frequency = block->frequency * successors->at[j].probability;
            if (placer->links[successors->at[j].block].place <= i && frequency >= ALIGNED_LOOP_FREQUENCY &&
                frequency > target->frequency * 0.6F)
                target->is_aligned = true;
        }
    }
}

void place_blocks(MachineFunction *fn)
{
    Arena scratch = arena_make(fn->arena->pool);
    Placer placer = {
        .fn = fn,
        .arena = &scratch,
        .links = arena_zeroed(&scratch, Link, fn->blocks.count),
        .reached = arena_uninitialized(&scratch, uint32_t, fn->blocks.count),
    };
    fn->layout.count = 0;
    find_reachable_blocks(&placer);
    find_warm_blocks(&placer);
    build_chains(&placer);
    order_chains(&placer);
    align_loops(&placer);
    arena_release(&scratch);
}

/* A block whose jumps have all become copies may have no way in. */
static void drop_unreached_blocks(MachineFunction *fn)
{
    bool *is_target = arena_zeroed(fn->arena, bool, fn->blocks.count);
    const MachineEdge *seen = NULL; /* the copies of a switch share their list */
    for (uint32_t i = 0; i < fn->layout.count; i++) {
        const MachineEdgeArray *successors = &fn->blocks.at[fn->layout.at[i]].successors[EDGES_LINEAR];
        for (uint32_t j = 0; successors->at != seen && j < successors->count; j++)
            is_target[successors->at[j].block] = true;
        seen = successors->count > 2 ? successors->at : seen;
    }
    uint32_t kept = 1;
    for (uint32_t i = 1; i < fn->layout.count; i++) {
        if (is_target[fn->layout.at[i]] || fn->blocks.at[fn->layout.at[i]].label)
            fn->layout.at[kept++] = fn->layout.at[i];
    }
    fn->layout.count = kept;
}

void duplicate_tails(MachineFunction *fn)
{
    for (uint32_t i = 0; i < fn->layout.count; i++) {
        const MachineBlock *block = &fn->blocks.at[fn->layout.at[i]];
        uint32_t target = jump_target(block);
        if (target == NO_BLOCK || block->frequency < COPYING_FREQUENCY ||
            (i + 1 < fn->layout.count && fn->layout.at[i + 1] == target))
            continue;
        const MachineBlock *tail = &fn->blocks.at[target];
        bool is_switch = tail->successors[EDGES_LINEAR].count > 2;
        if (jump_target(tail) == NO_BLOCK && can_copy(tail, is_switch ? LONGEST_COPIED_SWITCH : LONGEST_COPIED_TAIL))
            replace_jump_by_copy(fn, fn->layout.at[i]);
    }
    drop_unreached_blocks(fn);
}
