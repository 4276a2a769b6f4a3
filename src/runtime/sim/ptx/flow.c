/* What is worked out from a program's branches and calls, once, when it is loaded. */
#include "runtime/sim/ptx/matrix.h"

#include <string.h>

typedef struct Edge {
    uint32_t from, next;
} Edge;

/* The flow graph, by the target of each edge. Edge 0 ends a list. */
typedef struct Predecessors {
    uint32_t *first;
    Array(Edge) edges;
} Predecessors;

static void add_edge(Arena *scratch, Predecessors *graph, uint32_t from, uint32_t to)
{
    array_push(scratch, &graph->edges, (Edge){from, graph->first[to]});
    graph->first[to] = graph->edges.count - 1;
}

static Predecessors find_predecessors(PtxFunction *fn, Arena *scratch)
{
    uint32_t exit = fn->code.count;
    Predecessors graph = {.first = arena_zeroed(scratch, uint32_t, exit + 1)};
    array_push(scratch, &graph.edges, (Edge){0});
    for (uint32_t i = 0; i < exit; i++) {
        const PtxInstruction *instruction = &fn->code.at[i];
        bool leaves = instruction->kind == PTX_RETURN || instruction->kind == PTX_EXIT || instruction->kind == PTX_TRAP;
        bool jumps = instruction->kind == PTX_BRANCH || instruction->kind == PTX_BRANCH_INDEXED;
        if (leaves)
            add_edge(scratch, &graph, i, exit);
        if (instruction->guard != PTX_ALL_ONES || !(leaves || jumps))
            add_edge(scratch, &graph, i, i + 1);
        if (instruction->kind == PTX_BRANCH)
            add_edge(scratch, &graph, i, instruction->target);
        for (uint32_t k = 0; instruction->kind == PTX_BRANCH_INDEXED && k < instruction->targets->count; k++)
            add_edge(scratch, &graph, i, instruction->targets->at[k]);
    }
    return graph;
}

/* The rank is the postorder of a search backwards from the exit. There an instruction comes before all
 * that post-dominate it, so lanes wait for each other at joins, however the text is laid out. */
static void rank_instructions(PtxFunction *fn, Arena *scratch)
{
    uint32_t exit = fn->code.count, rank = 0;
    Predecessors graph = find_predecessors(fn, scratch);
    for (uint32_t i = 0; i < exit; i++)
        fn->code.at[i].starts_block = graph.edges.at[graph.first[i]].next != 0;

    BitSet seen = bitset_make(scratch, exit + 1);
    IndexArray path = {0};
    array_push(scratch, &path, exit);
    while (path.count) {
        uint32_t at = array_last(&path);
        if (!graph.first[at]) {
            path.count--;
            if (at != exit)
                fn->code.at[at].rank = ++rank;
            continue;
        }
        Edge edge = graph.edges.at[graph.first[at]];
        graph.first[at] = edge.next;
        if (!bitset_has(seen, edge.from)) {
            bitset_add(seen, edge.from);
            array_push(scratch, &path, edge.from);
        }
    }
}

enum { MAX_READS = MAX_SOURCES + 1 + FRAGMENT_COUNT * MAX_FRAGMENT_REGISTERS };

static uint32_t list_reads(const PtxInstruction *instruction, PtxValue reads[MAX_READS])
{
    memcpy(reads, instruction->sources, sizeof instruction->sources);
    uint32_t count = MAX_SOURCES;
    reads[count++] = instruction->guard;
    for (uint32_t i = 0; instruction->kind == PTX_MATRIX && i < FRAGMENT_COUNT; i++) {
        const PtxFragment *fragment = &instruction->matrix->sources[i];
        memcpy(reads + count, fragment->registers, fragment->register_count * sizeof *reads);
        count += fragment->register_count;
    }
    return count;
}

/* Most registers are written and then read between two joins. The others start out undefined. */
static void find_maybe_unset(PtxFunction *fn, Arena *arena, Arena *scratch)
{
    uint32_t *written_in = arena_zeroed(scratch, uint32_t, fn->register_count), stretch = 1;
    BitSet listed = bitset_make(scratch, fn->register_count);
    const uint32_t entry_stretch = stretch;
    for (uint32_t i = 0; i < fn->code.count; i++) {
        const PtxInstruction *instruction = &fn->code.at[i];
        stretch += instruction->starts_block || (i && IS_AMONG(instruction[-1].kind, PTX_BRANCH, PTX_BRANCH_INDEXED));
        PtxValue reads[MAX_READS];
        for (uint32_t s = 0, count = list_reads(instruction, reads); s < count; s++) {
            PtxValue value = reads[s];
            if (value < PTX_FIRST_DECLARED || value & PTX_CONSTANT || bitset_has(listed, value) ||
                written_in[value] == stretch || written_in[value] == entry_stretch)
                continue;
            bitset_add(listed, value);
            array_push(arena, &fn->maybe_unset, value);
        }
        if (instruction->guard == PTX_ALL_ONES && written_in[instruction->result] != entry_stretch)
            written_in[instruction->result] = stretch;
    }
}

void ptx_analyze_function(PtxFunction *fn, Arena *arena, Arena *scratch)
{
    rank_instructions(fn, scratch);
    find_maybe_unset(fn, arena, scratch);
}

/* A call through a pointer is taken to reach every function. */
static BitSet reachable_shared(const PtxProgram *program, const PtxFunction *kernel, Arena *scratch)
{
    BitSet variables = bitset_make(scratch, program->shared.count),
           seen = bitset_make(scratch, program->functions.count);
    IndexArray pending = {0};
    bool reaches_all = false;
    array_push(scratch, &pending, kernel->index);
    while (pending.count) {
        const PtxFunction *fn = program->functions.at[array_pop(&pending)];
        if (bitset_has(seen, fn->index) || (fn->is_kernel && fn != kernel))
            continue;
        bitset_add(seen, fn->index);
        for (uint32_t i = 0; i < fn->shared_used.count; i++)
            bitset_add(variables, fn->shared_used.at[i]);
        for (uint32_t i = 0; i < fn->code.count && !reaches_all; i++) {
            if (fn->code.at[i].kind != PTX_CALL)
                continue;
            const PtxFunction *callee = fn->code.at[i].call->callee;
            if (callee)
                array_push(scratch, &pending, callee->index);
            reaches_all = !callee;
            for (uint32_t k = 0; reaches_all && k < program->functions.count; k++)
                array_push(scratch, &pending, k);
        }
    }
    return variables;
}

void ptx_measure_shared_memory(SimModule *module, Arena *scratch)
{
    const PtxProgram *program = module->code;
    for (SimKernel *kernel = module->kernels.at; kernel && kernel < module->kernels.at + module->kernels.count;
         kernel++) {
        PtxFunction *fn = kernel->code;
        BitSet variables = reachable_shared(program, fn, scratch);
        fn->shared_used.count = 0;
        for_each_bit (variables, i) {
            array_push(&module->arena, &fn->shared_used, i);
            kernel->shared_bytes += program->shared.at[i].size;
        }
        if (kernel->shared_bytes > PTX_MAX_STATIC_SHARED_BYTES)
            module_refuse(module, "kernel '%s' has %u bytes of static shared memory, but 48 KiB is the limit",
                          kernel->name, kernel->shared_bytes);
    }
}
