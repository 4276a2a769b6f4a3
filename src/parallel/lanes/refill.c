/* Refilling lanes: where iterations spend very different times in an inner loop, as the histories of a Monte Carlo
 * simulation do, a lane that is done starts its next iteration and does not wait for the others.
 *
 *     before;  do body; while (c);  after
 *  => do { if (is_fresh) before;  body;  is_fresh = !c;  if (is_fresh) { after; advance; } } while (some are left)
 *
 * Needs:  the iteration, with its mask plan and costs. They are stale afterwards.
 * Method: the iteration becomes a function that runs a lane's whole share of a batch. What the inner loop carried, the
 *         new loop carries, and values from before it get phis.
 * Cost:   linear, times the number of those values. */
#include "parallel/lanes/lane_loop.h"

#include "ir/cfg.h"
#include "ir/edit/ssa_update.h"

/* In the units of lanes/cost.c. The code around the loop will run on nearly every trip, with its accesses scattered. */
static const float scattered_access = 5, carried_value = 0.5F, largest_overhead = 0.6F;

/* ---- Whether to ---- */

static bool is_access(const Function *fn, Value value)
{
    return opcode_has(op_of(fn, value), TRAIT_ACCESS);
}

/* `simd` lets an iteration rely on what earlier ones do earlier in the body, so no lane may run ahead of those. */
static bool may_run_ahead(const LaneLoop *loop, Value store)
{
    const Function *fn = loop->iteration;
    for (Value other = 1; loop->permission == LANES_ASSERTED && other < fn->value_count; other++) {
        if (other != store && block_of(fn, other) && is_access(fn, other) && !never_meet(loop, store, other))
            return false;
    }
    return shape_of(&loop->plan.divergence, operand(fn, store, 0)).stride;
}

static const Loop *choose_inner_loop(const LaneLoop *loop)
{
    const Function *fn = loop->iteration;
    const Divergence *divergence = &loop->plan.divergence;
    const LoopForest *forest = &loop->analysis.forest;
    if (forest->loops.count != 1 || !divergence->loops[0].is_divergent || loop->permission == LANES_IF_PROVEN ||
        loop->hint.safe_lanes || loop->has_private_slots || loop->tallies.count)
        return NULL;
    for (uint32_t i = 0; i < loop->carried.count; i++) {
        if (loop->carried.at[i].kind == CARRY_LAST)
            return NULL;
    }
    const Loop *inner = forest->loops.at[0];
    float body = 0, overhead = carried_value * (float)loop->carried.count;
    for (PlanStep step = FIRST_STEP; step < divergence->step_count; step++) {
        Block block = divergence->steps[step].block;
        if (!block)
            continue;
        bool is_inside = loop_contains(forest, inner, block);
        if (!bitset_has(loop->rare_steps, step))
            *(is_inside ? &body : &overhead) += loop->step_costs[step + 1] - loop->step_costs[step];
        for_each_value (fn, block, value) {
            if (is_access(fn, value) && op_of(fn, value) != OP_LOAD && !may_run_ahead(loop, value))
                return NULL;
            if (is_access(fn, value) && !is_varying(divergence, operand(fn, value, 0)) &&
                !is_known_in_advance(fn, operand(fn, value, 0)))
                overhead += scattered_access;
            else if (is_access(fn, value) && shape_of(divergence, operand(fn, value, 0)).stride)
                overhead += op_of(fn, value) == OP_LOAD ? scattered_access / 2 : scattered_access;
        }
    }
    return overhead <= largest_overhead * body ? inner : NULL;
}

/* ---- The new loop ---- */

typedef struct Refiller {
    LaneLoop *loop;
    Function *fn;
    Block top, out;
    Map variables;  /* SsaVariable, by value that is defined before the inner loop */
    Value *carried; /* phis of `top` */
} Refiller;

/* The phi of `top` for a value that enters with `first`, and comes back after a trip or after a whole iteration. */
static void complete_phi(Function *fn, Value phi, Value first, Value after_trip, Value after_iteration)
{
    append_operand(fn, phi, first);
    append_operand(fn, phi, after_trip);
    append_operand(fn, phi, after_iteration);
}

static void add_batch_parameters(LaneLoop *loop)
{
    Function *fn = loop->iteration;
    ValueArray old = {0};
    Signature signature = *fn->global->signature;
    Param *params = arena_zeroed(loop->arena, Param, signature.param_count + 2);
    for (uint32_t i = 0; i < signature.param_count; i++) {
        params[i] = signature.params[i];
        array_push(loop->arena, &old, fn->params.at[i]);
    }
    params[signature.param_count++].type = TYPE_I32;
    params[signature.param_count++].type = TYPE_I32;
    signature.params = params;
    function_set_signature(fn, intern_signature(fn->module, signature));
    for (uint32_t i = 0; i < old.count; i++)
        replace_value(fn, old.at[i], fn->params.at[i]);
    loop->batch_left = fn->params.at[old.count];
    loop->batch_width = fn->params.at[old.count + 1];
}

/* What is the same in every iteration moves to the entry, where it stays uniform. */
static void note_definitions(Refiller *r, Block block, Value entry_end)
{
    for_each_value (r->fn, block, value) {
        if (type_of(r->fn, value) == TYPE_VOID)
            continue;
        if (is_uniform(&r->loop->plan.divergence, value) && is_known_in_advance(r->fn, value)) {
            detach_value(r->fn, value);
            place_value(r->fn, value, ENTRY_BLOCK, entry_end);
            continue;
        }
        SsaVariable *variable = arena_new(r->loop->arena, SsaVariable);
        *variable = (SsaVariable){.fn = r->fn, .arena = r->loop->arena, .type = type_of(r->fn, value)};
        ssa_define(variable, block, value);
        map_slot(r->loop->arena, &r->variables, value)->pointer = variable;
    }
}

static void repair_operand(Refiller *r, Value user, uint32_t i)
{
    Function *fn = r->fn;
    Value value = operand(fn, user, i);
    Block block = block_of(fn, user);
    SsaVariable *variable = map_get(&r->variables, value).pointer;
    if (op_of(fn, value) == OP_PARAM && inst_of(fn, value)->detail < r->loop->carried.count &&
        user != r->carried[inst_of(fn, value)->detail])
        value = r->carried[inst_of(fn, value)->detail];
    else if (variable && op_of(fn, user) == OP_PHI)
        value = ssa_value_at_end(variable, predecessors_of(fn, block).at[i]);
    else if (variable && block != block_of(fn, value))
        value = ssa_value_at_start(variable, block);
    set_operand(fn, user, i, value);
}

/* The inner loop's back edge goes to `top`, which can resume it. */
static void open_inner_loop(Refiller *r, Block header, Block latch, Block start)
{
    Function *fn = r->fn;
    Value is_fresh = add_phi(fn, r->top, TYPE_I1);
    complete_phi(fn, is_fresh, const_bits(fn, TYPE_I1, 1), const_bits(fn, TYPE_I1, 0), const_bits(fn, TYPE_I1, 1));
    ValueArray states = {0};
    for_each_phi (fn, header, phi) {
        Value state = add_phi(fn, r->top, type_of(fn, phi)), nothing = const_undef(fn, type_of(fn, phi));
        complete_phi(fn, state, nothing, phi_input(fn, phi, latch), nothing);
        array_push(r->loop->arena, &states, state);
    }
    redirect_edge(fn, latch, header, r->top);
    Builder b = builder_at_end(fn, r->top);
    build_branch(&b, is_fresh, start, header);
    for_each_phi (fn, header, phi)
        append_operand(fn, phi, *states.at++);
}

/* The return goes to `top`, with the lane's next iteration, if it has one. */
static void advance_at_return(Refiller *r, Block last)
{
    LaneLoop *loop = r->loop;
    Function *fn = r->fn;
    ValueList results = operands_of(fn, terminator_of(fn, last));
    results.at = arena_copy(loop->arena, results.at, results.count * sizeof *results.at);
    remove_terminator(fn, last);
    Builder b = builder_at_end(fn, last);
    const Value *result = results.at;
    for (uint32_t i = 0; i < loop->carried.count; i++) {
        const Carried *carried = &loop->carried.at[i];
        Value phi = r->carried[i];
        Value next = carried->kind == CARRY_INDUCTION
                         ? build_induction(&b, phi, induction_step(loop, carried, fn), loop->batch_width)
                         : *result++;
        complete_phi(fn, phi, fn->params.at[i], phi, next);
    }
    Value left = add_phi(fn, r->top, TYPE_I32), still_left = build_binary(&b, OP_SUB, left, loop->batch_width);
    complete_phi(fn, left, loop->batch_left, left, still_left);
    build_branch(&b, build_compare_const(&b, ICMP_SGT, still_left, 0), r->top, r->out);
    builder_move_to_end(&b, r->out);
    build_return(&b, results);
}

/* Lanes will no longer keep step, and the addresses that the checks need will be gone. */
static void adapt_proof(LaneLoop *loop)
{
    if (loop->proof.needs_lockstep)
        loop->proof = (Proof){.flaw = "two iterations may touch the same memory"};
    if (loop->proof.checks.count)
        loop->proof = (Proof){.overlap_test = build_overlap_function(loop)};
}

bool refill_lanes(LaneLoop *loop)
{
    const Loop *inner = choose_inner_loop(loop);
    if (!inner)
        return false;
    adapt_proof(loop);
    Function *fn = loop->iteration;
    const LoopForest *forest = &loop->analysis.forest;
    Block preheader = loop_preheader(fn, forest, inner), latch = loop_latch(fn, forest, inner);
    BlockArray before = {0};
    for (Block block = preheader; block != ENTRY_BLOCK; block = immediate_dominator(&loop->analysis.dominators, block))
        array_push(loop->arena, &before, block);
    Block start = split_block(fn, first_value(fn, ENTRY_BLOCK));
    array_push(loop->arena, &before, start);

    Refiller r = {loop, fn, add_block(fn), add_block(fn),
                  .carried = arena_zeroed(loop->arena, Value, loop->carried.count)};
    Builder b = builder_at_end(fn, ENTRY_BLOCK);
    Value entry_end = build_jump(&b, r.top);
    while (before.count)
        note_definitions(&r, array_pop(&before), entry_end);
    add_batch_parameters(loop);
    for (uint32_t i = 0; i < loop->carried.count; i++)
        r.carried[i] = add_phi(fn, r.top, type_of(fn, fn->params.at[i]));
    open_inner_loop(&r, inner->header, latch, start);
    advance_at_return(&r, block_of(fn, iteration_return(fn)));

    for (Value user = 1, count = fn->value_count; user < count; user++) {
        for (uint32_t i = 0; block_of(fn, user) && i < operand_count(fn, user); i++)
            repair_operand(&r, user, i);
    }
    return true;
}
