/* Whether a loop can tell that a reduction is split among lanes.
 *
 * Without `simd`, a reduction's private copy belongs to the thread, and the body may read its running value.
 *
 * Method: follow that value forward, through data and through the branches that test it. It may reach nothing but its
 *         own next value.
 * Cost:   linear in the loop, for each level of nesting. */
#include "parallel/lanes/lane_loop.h"

#include "ir/cfg.h"

typedef struct Influence {
    const Function *fn;
    const LoopAnalysis *analysis;
    const Loop *natural;
    Block latch;
    Map values, blocks; /* what the running value decides: a result, or whether a block runs */
    Arena *arena;
    bool has_grown;
} Influence;

static bool has(const Map *set, uint32_t member)
{
    return map_get(set, member).number;
}

static void add(Influence *influence, Map *set, uint32_t member)
{
    influence->has_grown |= !has(set, member);
    map_slot(influence->arena, set, member)->number = true;
}

static bool is_entry_influenced(const Influence *influence, Block block)
{
    BlockArray predecessors = predecessors_of(influence->fn, block);
    for (uint32_t i = 0; i < predecessors.count; i++) {
        if (has(&influence->blocks, predecessors.at[i]) ||
            has(&influence->values, terminator_of(influence->fn, predecessors.at[i])))
            return true;
    }
    return false;
}

/* False if the influence reaches memory. */
static bool spread_through(Influence *influence, Block block)
{
    const Function *fn = influence->fn;
    bool is_header = block == influence->natural->header;
    bool is_entered = !is_header && is_entry_influenced(influence, block);
    bool runs_once = loop_of(&influence->analysis->forest, block) == influence->natural &&
                     dominates(&influence->analysis->dominators, block, influence->latch);
    if (is_entered && !runs_once)
        add(influence, &influence->blocks, block);

    for_each_value (fn, block, value) {
        Opcode op = op_of(fn, value);
        if (op == OP_PHI && is_header)
            continue;
        bool is_influenced = op == OP_PHI && is_entered;
        for (uint32_t i = 0; i < operand_count(fn, value); i++)
            is_influenced |= has(&influence->values, operand(fn, value, i));
        if (is_influenced)
            add(influence, &influence->values, value);
        bool writes = op != OP_SLOT_BEGIN && op != OP_SLOT_END && may_write_memory(fn, value);
        if (writes && (is_influenced || has(&influence->blocks, block)))
            return false;
    }
    return true;
}

static Influence influence_within(const Function *fn, const LoopAnalysis *analysis, const Loop *natural, Arena *arena)
{
    Block latch = loop_latch(fn, &analysis->forest, natural);
    return (Influence){.fn = fn, .analysis = analysis, .natural = natural, .latch = latch, .arena = arena};
}

static bool is_observed(Influence *influence, Value phi)
{
    const Loop *natural = influence->natural;
    add(influence, &influence->values, phi);
    while (influence->has_grown) {
        influence->has_grown = false;
        for (uint32_t i = 0; i < natural->blocks.count; i++) {
            if (!spread_through(influence, natural->blocks.at[i]))
                return true;
        }
    }
    for_each_phi (influence->fn, natural->header, other) {
        if (other != phi && has(&influence->values, phi_input(influence->fn, other, influence->latch)))
            return true;
    }
    return false;
}

bool check_partial_results(LaneLoop *loop, const LoopAnalysis *analysis, const Loop *natural)
{
    for (uint32_t i = 0; loop->permission == LANES_IF_UNTIED && i < loop->carried.count; i++) {
        const Carried *carried = &loop->carried.at[i];
        Influence influence = influence_within(loop->fn, analysis, natural, loop->arena);
        if (carried->kind == CARRY_REDUCTION && is_observed(&influence, carried->phi))
            return refuse(loop, "it reads the running value of a reduction");
    }
    return true;
}

/* Whether it combines the running value with something that does not depend on that. */
static bool is_link(const Influence *influence, Value value, Opcode combine)
{
    const Function *fn = influence->fn;
    Opcode op = op_of(fn, value);
    bool adds = combine == OP_FADD && (op == OP_FSUB || op == OP_FMULADD);
    uint32_t running = 0;
    for (uint32_t i = 0; (op == combine || adds) && i < operand_count(fn, value); i++)
        running += has(&influence->values, operand(fn, value, i));
    return running == 1;
}

static void free_links(Function *fn, const Influence *influence, Opcode combine)
{
    const Loop *natural = influence->natural;
    for (uint32_t i = 0; i < natural->blocks.count; i++) {
        if (loop_of(&influence->analysis->forest, natural->blocks.at[i]) == natural)
            continue;
        for_each_value (fn, natural->blocks.at[i], value) {
            if (is_link(influence, value, combine))
                inst_of(fn, value)->flags |= FLAG_IN_REDUCTION;
        }
    }
}

void free_inner_reductions(Function *fn, const LoopAnalysis *analysis, const Loop *marked, Arena *arena)
{
    for (uint32_t i = 0; marked->first_child && i < marked->blocks.count; i++) {
        for_each_value (fn, marked->blocks.at[i], partial) {
            Value phi = match_unary(fn, partial, OP_LANE_PARTIAL);
            if (op_of(fn, phi) != OP_PHI || block_of(fn, phi) != marked->header || !is_float(type_of(fn, phi)))
                continue;
            Influence influence = influence_within(fn, analysis, marked, arena);
            if (influence.latch && !is_observed(&influence, phi))
                free_links(fn, &influence, (Opcode)inst_of(fn, partial)->detail);
        }
    }
}
