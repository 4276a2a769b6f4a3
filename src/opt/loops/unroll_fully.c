/* Full unrolling: an innermost loop with a small, known trip count becomes straight code. Its counter is then a
 * constant in each copy, so small arrays that it indexes can become values.
 *
 * Needs:  canonical loops.
 * Method: find the count by running the exit tests on constants, and peel that many iterations through the builder.
 * Cost:   linear in the copies, which have a budget for each loop and for the function.
 * Never:  a loop that is marked for lanes, or whose hint forbids it. One that suits vectors waits for them. */
#include "ir/edit/clone.h"
#include "ir/edit/induction.h"
#include "ir/fold/fold.h"
#include "opt/pass.h"

enum {
    MOST_TRIPS = 65,
    HOST_BUDGET = 160,
    WIDE_BUDGET = 900, /* on a GPU, or inside a loop that is marked for lanes */
    SLOT_FACTOR = 3,
    LARGEST_HELPED_SLOT = 1024,
    FUNCTION_BUDGET = 20000,
    MOST_ASKED_TRIPS = 1025,
    ASKED_BUDGET = 8000, /* under a pragma */
};

typedef struct Unrolling {
    SimpleLoop loop;
    uint32_t trips;
} Unrolling;

static bool indexes_small_slot(const Function *fn, Value value)
{
    if (op_of(fn, value) != OP_PTR_ADD || is_const(fn, right_of(fn, value)))
        return false;
    while (op_of(fn, value) == OP_PTR_ADD)
        value = left_of(fn, value);
    return op_of(fn, value) == OP_SLOT && immediate_of(fn, value) <= LARGEST_HELPED_SLOT;
}

static uint32_t budget_for(const Optimizer *opt, const Loop *loop)
{
    bool is_wide = runs_in_lockstep(opt);
    for (const Loop *outer = loop->parent; outer && opt->has_lane_loops && !is_wide; outer = outer->parent)
        is_wide = is_lane_loop(opt, outer);
    return is_wide ? WIDE_BUDGET : opt->options->prefers_size ? HOST_BUDGET / 8 : HOST_BUDGET;
}

/* Whether it is a constant in each copy, or an address that only differs by one from copy to copy. */
static bool folds_away(const SimpleLoop *loop, Value value, uint32_t depth)
{
    const Function *fn = loop->fn;
    Opcode op = op_of(fn, value);
    Counter counter;
    if (op == OP_PHI)
        return match_counter(loop, value, &counter) && is_const(fn, counter.start) && is_const(fn, counter.step);
    if (op == OP_CONST || !depth || !is_lanewise(op))
        return op == OP_CONST;
    for (uint32_t i = op == OP_PTR_ADD; i < operand_count(fn, value); i++) {
        if (!folds_away(loop, operand(fn, value, i), depth - 1))
            return false;
    }
    return true;
}

/* A loop says more than its copies do: which of their statements belong together, and which ranges to compare. */
static bool waits_for_vectors(const Optimizer *opt, const Unrolling *plan)
{
    enum { FEWEST_TRIPS = 8, SEVERAL_STORES = 4 };
    const Function *fn = opt->fn;
    const Loop *loop = plan->loop.loop;
    if (!opt->options->keeps_short_loops || plan->trips <= FEWEST_TRIPS || loop->blocks.count > 2 ||
        budget_for(opt, loop) != HOST_BUDGET ||
        hint_of_loop(fn, &opt->analysis.forest, loop).vectorize == VECTORIZE_NEVER)
        return false;
    uint32_t stores = 0, loads = 0;
    bool helps_slot = false;
    for (uint32_t i = 0; i < loop->blocks.count; i++) {
        for_each_value (fn, loop->blocks.at[i], value) {
            Opcode op = op_of(fn, value);
            if (!is_load_or_store(fn, value)) {
                if (has_effects(fn, value) && !opcode_has(op, TRAIT_TERMINATOR))
                    return false;
                continue;
            }
            int64_t step;
            Type type = accessed_type(fn, value);
            if (is_vector(type) || is_pointer(type) || !match_constant_step(&plan->loop, left_of(fn, value), &step))
                return false;
            stores += op == OP_STORE;
            loads += op == OP_LOAD;
            helps_slot |= op_of(fn, address_root(fn, left_of(fn, value))) == OP_SLOT;
        }
    }
    return loads && stores >= (helps_slot ? SEVERAL_STORES : 1);
}

/* Returns the size of the unrolled code, or 0 to leave the loop alone. */
static uint32_t plan_unrolling(const Optimizer *opt, Unrolling *plan)
{
    enum { FOLDING_DEPTH = 5 };
    const Function *fn = opt->fn;
    const Loop *loop = plan->loop.loop;
    uint32_t asked = hint_of_loop(fn, &opt->analysis.forest, loop).unroll;
    if (asked == UNROLL_NEVER)
        return 0;
    uint32_t size = 0, budget = asked ? ASKED_BUDGET : budget_for(opt, loop);
    bool helps_slot = false;
    for (uint32_t i = 0; i < loop->blocks.count; i++) {
        if (block_info(fn, loop->blocks.at[i])->is_address_taken || size > SLOT_FACTOR * budget)
            return 0;
        for_each_value (fn, loop->blocks.at[i], value) {
            /* All lanes run the same number of iterations, so convergent operations keep their company. */
            if (!is_duplicable(fn, value) && !is_convergent(fn, value))
                return 0;
            size += folds_away(&plan->loop, op_of(fn, value) == OP_BRANCH ? left_of(fn, value) : value, FOLDING_DEPTH)
                        ? 0
                        : size_of_value(fn, value);
            helps_slot |= indexes_small_slot(fn, value);
        }
    }
    size = max_u32(size, 1);
    uint32_t most_trips = asked ? min_u32(asked + 1, MOST_ASKED_TRIPS) : MOST_TRIPS;
    uint32_t limit = min_u32(most_trips, 1 + budget * (helps_slot ? SLOT_FACTOR : 1) / size);
    plan->trips = simulate_trip_count(&plan->loop, &opt->analysis.dominators, limit);
    return !asked && waits_for_vectors(opt, plan) ? 0 : plan->trips * size;
}

/* Each copy's back edge leads to the original header, and is the way into the next copy. */
static void peel_iterations(Cloner *cloner, const Unrolling *plan)
{
    Function *fn = cloner->into;
    const Loop *loop = plan->loop.loop;
    Block entry = plan->loop.preheader;
    for (uint32_t i = 0; i < plan->trips && entry && has_edge(fn, entry, loop->header); i++) {
        for_each_phi (fn, loop->header, phi)
            set_value_image(cloner, phi, phi_input(fn, phi, entry));
        redirect_edge(fn, entry, loop->header, clone_region(cloner, loop->blocks));
        entry = block_image(cloner, plan->loop.latch);
    }
    forget_images(cloner, loop->blocks);
}

Change unroll_fully(Optimizer *opt)
{
    Function *fn = opt->fn;
    const LoopAnalysis *analysis = require_canonical_loops(opt);
    Array(Unrolling) plans = {0};
    uint32_t total = fn->value_count / 4;
    for (uint32_t i = 0; i < analysis->forest.loops.count && total < FUNCTION_BUDGET; i++) {
        const Loop *loop = analysis->forest.loops.at[i];
        Unrolling plan;
        uint32_t size = !loop->first_child && match_simple_loop(fn, &analysis->forest, loop, &plan.loop)
                            ? plan_unrolling(opt, &plan)
                            : 0;
        if (size)
            array_push(&opt->scratch, &plans, plan);
        total += size;
    }
    if (!plans.count)
        return UNCHANGED;
    close_loops(fn, analysis, plans.count == 1 ? plans.at[0].loop.loop : NULL);
    Cloner cloner = cloner_make(fn, fn, &opt->scratch);
    for (uint32_t i = 0; i < plans.count; i++)
        peel_iterations(&cloner, &plans.at[i]);
    remove_unreachable_blocks(fn);
    return CHANGED_FLOW;
}
