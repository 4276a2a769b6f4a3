/* Shrink-wrapping: paths that need no frame return without building one.
 *
 *     if (!p) return 0;       <- no pushes before this
 *     return g(p) + p->x;
 *
 * Needs:  predecessor lists.
 * Method: a block has the frame if it needs it, or follows one that has it. The frame is built on the edges into that
 *         part, and taken down at its returns; a short return that both parts share is copied. The same analysis runs
 *         before allocation too, so that the allocator keeps saved registers out of the blocks that may go without.
 * Cost:   linear. */
#include "backend/x86/function.h"

enum { LONGEST_COPIED_RETURN = 8, MOST_PROLOGUES = 4, ESCAPE_ROUNDS = 2 };

/* A block from which a return without the frame is less likely than this gets the frame. Each is tried in turn, until
 * few enough prologues are left. */
static const float least_escapes[] = {0.04F, 0.3F};

static bool needs_frame(const MachineFunction *fn, const MachineBlock *block)
{
    for_each_instruction (block, instruction) {
        if (instruction->clobbers || x86_opcode_of(instruction) == PSEUDO_ASM)
            return true;
        for_each_machine_operand (instruction, operand) {
            if (operand->kind == OPERAND_SLOT || operand->kind == OPERAND_ARGUMENT)
                return true;
            if (operand->kind == OPERAND_REGISTER && operand->reg != NO_REGISTER &&
                (operand->reg == RSP || register_set_has(&fn->registers->callee_saved, operand->reg)))
                return true;
        }
    }
    return false;
}

static bool is_short_return(const MachineBlock *block)
{
    return !block->successors[EDGES_LINEAR].count && block->instructions.count <= LONGEST_COPIED_RETURN;
}

static uint32_t count_frameless(const MachineFunction *fn, const MachineEdgeArray *edges)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < edges->count; i++)
        count += fn->blocks.at[edges->at[i].block].is_frameless;
    return count;
}

/* `stack` has room for every block. */
static void give_frame_from(MachineFunction *fn, uint32_t first, uint32_t *stack)
{
    uint32_t depth = 0;
    fn->blocks.at[first].is_frameless = false;
    stack[depth++] = first;
    while (depth) {
        const MachineEdgeArray *successors = &fn->blocks.at[stack[--depth]].successors[EDGES_LINEAR];
        for (uint32_t i = 0; i < successors->count; i++) {
            MachineBlock *next = &fn->blocks.at[successors->at[i].block];
            if (next->is_frameless && !is_short_return(next)) {
                next->is_frameless = false;
                stack[depth++] = successors->at[i].block;
            }
        }
    }
}

static void give_frame_where_likely(MachineFunction *fn, float least_escape, uint32_t *stack, float *escapes)
{
    for (uint32_t i = 0; i < fn->blocks.count; i++)
        escapes[i] = fn->blocks.at[i].is_frameless;
    for (uint32_t round = 0; round < ESCAPE_ROUNDS; round++) {
        for (uint32_t i = fn->blocks.count; i--;) {
            const MachineEdgeArray *successors = &fn->blocks.at[i].successors[EDGES_LINEAR];
            if (!fn->blocks.at[i].is_frameless || !successors->count)
                continue;
            escapes[i] = 0;
            for (uint32_t j = 0; j < successors->count; j++)
                escapes[i] += successors->at[j].probability * escapes[successors->at[j].block];
        }
    }
    for (uint32_t i = 0; i < fn->blocks.count; i++) {
        if (fn->blocks.at[i].is_frameless && escapes[i] < least_escape)
            give_frame_from(fn, i, stack);
    }
}

static uint32_t count_prologues(const MachineFunction *fn)
{
    uint32_t count = 0;
    for (const MachineBlock *block = fn->blocks.at; block < fn->blocks.at + fn->blocks.count; block++)
        count += !block->is_frameless && count_frameless(fn, &block->predecessors[EDGES_LINEAR]);
    return count;
}

static void give_frame_everywhere(MachineFunction *fn)
{
    for (uint32_t i = 0; i < fn->blocks.count; i++)
        fn->blocks.at[i].is_frameless = false;
}

void x86_find_frameless_blocks(X86Function *function)
{
    MachineFunction *fn = function->machine;
    bool is_possible = !function->frame.has_canary && !function->frame.has_dynamic_size && !fn->calls_setjmp &&
                       fn->blocks.count > 1 && !needs_frame(fn, &fn->blocks.at[0]);
    for (uint32_t i = 0; is_possible && i < fn->blocks.count; i++) {
        fn->blocks.at[i].is_frameless = true;
        is_possible = !fn->blocks.at[i].label;
    }
    if (!is_possible) {
        give_frame_everywhere(fn);
        return;
    }

    uint32_t *stack = arena_uninitialized(fn->arena, uint32_t, fn->blocks.count);
    float *escapes = arena_uninitialized(fn->arena, float, fn->blocks.count);
    for (uint32_t i = 1; i < fn->blocks.count; i++) {
        if (fn->blocks.at[i].is_frameless && needs_frame(fn, &fn->blocks.at[i]))
            give_frame_from(fn, i, stack);
    }
    for (uint32_t i = 0; i < COUNT_OF(least_escapes); i++) {
        give_frame_where_likely(fn, least_escapes[i], stack, escapes);
        if (!fn->blocks.at[0].is_frameless || count_prologues(fn) > MOST_PROLOGUES)
            continue;
        for (MachineBlock *block = fn->blocks.at + 1; block < fn->blocks.at + fn->blocks.count; block++)
            block->is_frameless = block->is_frameless && count_frameless(fn, &block->predecessors[EDGES_LINEAR]);
        return;
    }
    give_frame_everywhere(fn);
}

/* Makes an empty block that takes over the edges into `target` from frameless blocks. */
static uint32_t divert_frameless_edges(MachineFunction *fn, uint32_t target)
{
    uint32_t added = machine_add_block(fn, 0);
    MachineEdgeArray *predecessors = &fn->blocks.at[target].predecessors[EDGES_LINEAR];
    uint32_t kept = 0;
    for (uint32_t i = 0; i < predecessors->count; i++) {
        MachineEdge edge = predecessors->at[i];
        MachineBlock *from = &fn->blocks.at[edge.block];
        if (!from->is_frameless) {
            predecessors->at[kept++] = edge;
            continue;
        }
        MachineEdge *out = from->successors[EDGES_LINEAR].at;
        while (out->block != target)
            out++;
        out->block = added;
        array_push(fn->arena, &fn->blocks.at[added].predecessors[EDGES_LINEAR], edge);
        fn->blocks.at[added].frequency += from->frequency * edge.probability;
    }
    predecessors->count = kept;
    return added;
}

void x86_shrink_wrap(X86Function *function)
{
    MachineFunction *fn = function->machine;
    const X86Frame *frame = &function->frame;
    bool is_empty = !frame->size && !frame->saved_registers && !frame->has_frame_pointer;
    if (is_empty || frame->probed_size) { /* probing takes r11, which is free only on entry */
        give_frame_everywhere(fn);
        return;
    }
    x86_find_frameless_blocks(function);
    if (!fn->blocks.at[0].is_frameless)
        return;
    for (uint32_t i = 1, count = fn->blocks.count; i < count; i++) {
        const MachineEdgeArray *predecessors = &fn->blocks.at[i].predecessors[EDGES_LINEAR];
        uint32_t frameless = count_frameless(fn, predecessors);
        if (frameless == 0 || frameless == predecessors->count) {
            fn->blocks.at[i].opens_frame = frameless && !fn->blocks.at[i].is_frameless;
            continue;
        }
        uint32_t added = divert_frameless_edges(fn, i);
        if (fn->blocks.at[i].is_frameless) {
            machine_copy_instructions(fn, added, i);
            fn->blocks.at[added].is_frameless = true;
            fn->blocks.at[i].is_frameless = false;
        } else {
            machine_append(fn, added, MACHINE_JUMP, 0, NULL, 0);
            machine_add_edge(fn, EDGES_LINEAR, added, i, 1);
            fn->blocks.at[added].opens_frame = true;
        }
    }
}
