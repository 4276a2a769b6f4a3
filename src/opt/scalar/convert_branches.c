/* If-conversion: short arms become selects, and two tests with a common target become one.
 *
 *     if (c) x = a + 1;   =>   t = a + 1;  x = c ? t : x
 *
 * Method: visit branches in postorder, so that an inner choice is a select by the time the outer one is seen. The
 *         budget is small on the host, where a predicted branch is free, and larger where lanes diverge.
 * Cost:   linear.
 * Never:  loads, or anything else that may trap or has an effect. */
#include "ir/fold/fold.h"
#include "opt/float_traps.h"

enum { HOST_BUDGET = 4, GPU_BUDGET = 10, TOO_COSTLY = 1000 };

static bool orders_floats(const Function *fn, Value value)
{
    Predicate orders = op_of(fn, value) == OP_FCMP ? predicate_of(fn, value) & (FCMP_OGT | FCMP_OLT) : FCMP_FALSE;
    return orders == FCMP_OGT || orders == FCMP_OLT;
}

/* Such a comparison may become a minimum or maximum, which traps on a NaN. Keeping one away may be what the branch is
 * for, unless its own test is of that kind, as in a clamp. */
static bool is_shielded_from_nan(const Optimizer *opt, Value value)
{
    const Function *fn = opt->fn;
    if (runs_in_lockstep(opt) || !orders_floats(fn, value) || flags_of(fn, value) & FLAG_FINITE)
        return false;
    Value branch = terminator_of(fn, predecessors_of(fn, block_of(fn, value)).at[0]);
    return !orders_floats(fn, left_of(fn, branch));
}

static uint32_t speculation_cost(const Optimizer *opt, Value value)
{
    const Function *fn = opt->fn;
    if (!is_speculatable(fn, value) || may_spring_trap(opt, value) || is_shielded_from_nan(opt, value))
        return TOO_COSTLY;
    Opcode op = op_of(fn, value);
    bool is_slow = op == OP_FDIV || op == OP_SQRT || element_bits(type_of(fn, value)) > 64;
    if (is_slow)
        return TOO_COSTLY;
    return is_float(type_of(fn, value)) && !runs_in_lockstep(opt) ? 2 : size_of_value(fn, value);
}

/* Of running a block's instructions ahead of its only predecessor's branch. */
static uint32_t block_cost(const Optimizer *opt, Block block)
{
    const Function *fn = opt->fn;
    if (predecessors_of(fn, block).count != 1 || block_info(fn, block)->is_address_taken)
        return TOO_COSTLY;
    uint32_t cost = 0, count = 0;
    for (Value value = first_value(fn, block); value != terminator_of(fn, block); value = next_value(fn, value)) {
        cost += speculation_cost(opt, value);
        if (cost >= TOO_COSTLY || ++count > 2 * GPU_BUDGET)
            return TOO_COSTLY;
    }
    return cost;
}

static void hoist_block(Function *fn, Block block, Value before)
{
    while (first_value(fn, block) != terminator_of(fn, block))
        move_value(fn, first_value(fn, block), before);
}

static uint32_t select_cost(const Optimizer *opt, Value condition, Type type)
{
    const Function *fn = opt->fn;
    if (runs_in_lockstep(opt) || type_kind(type) == TYPE_I1)
        return 1;
    if (element_bits(type) > 64 || is_vector(type))
        return TOO_COSTLY;
    if (!is_float(type))
        return 1;
    return op_of(fn, condition) == OP_FCMP ? 2 : TOO_COSTLY;
}

static uint32_t budget_of(const Optimizer *opt, Value branch)
{
    bool is_predictable = flags_of(opt->fn, branch) & (FLAG_LIKELY | FLAG_UNLIKELY);
    if (is_predictable)
        return 1;
    return runs_in_lockstep(opt) ? GPU_BUDGET : HOST_BUDGET;
}

static Block jump_target(const Function *fn, Block block)
{
    bool is_arm = predecessors_of(fn, block).count == 1 && op_of(fn, terminator_of(fn, block)) == OP_JUMP;
    return is_arm ? successors_of(fn, block).at[0] : NO_BLOCK;
}

/* `ends` are the two blocks from which `join` is reached: arms, or the branching block itself. */
static bool convert_arms(const Optimizer *opt, Block block, const Block *ends, Block join)
{
    Function *fn = opt->fn;
    enum { MOST_PREDECESSORS = 64 };
    Value branch = terminator_of(fn, block), condition = left_of(fn, branch);
    uint32_t cost = 0;
    for (uint32_t i = 0; i < 2; i++)
        cost += ends[i] == block ? 0 : block_cost(opt, ends[i]);
    if (cost >= TOO_COSTLY || predecessors_of(fn, join).count > MOST_PREDECESSORS)
        return false;
    uint32_t if_true = predecessor_index(fn, join, ends[0]), if_false = predecessor_index(fn, join, ends[1]);
    for_each_phi (fn, join, phi) {
        if (operand(fn, phi, if_true) != operand(fn, phi, if_false))
            cost += select_cost(opt, condition, type_of(fn, phi));
    }
    if (cost > budget_of(opt, branch))
        return false;

    for (uint32_t i = 0; i < 2; i++) {
        if (ends[i] != block)
            hoist_block(fn, ends[i], branch);
    }
    Builder b = builder_before(fn, branch);
    for_each_phi (fn, join, phi) {
        Value chosen = build_select(&b, condition, operand(fn, phi, if_true), operand(fn, phi, if_false));
        set_operand(fn, phi, if_true, chosen);
        set_operand(fn, phi, if_false, chosen);
    }
    Block kept = ends[0] == block ? join : ends[0], dropped = ends[1] == block ? join : ends[1];
    if (dropped == join) {
        dropped = kept;
        kept = join;
    }
    keep_only_edge(fn, block, kept);
    remove_block(fn, dropped);
    if (kept != join)
        merge_with_successor(fn, block);
    return true;
}

/* Merging costs the length of the later block, so a long one is left to flow simplification. */
static void absorb_short_join(Function *fn, Block block)
{
    Block join = successors_of(fn, block).at[0];
    if (join == block || predecessors_of(fn, join).count != 1 || block_info(fn, join)->is_address_taken)
        return;
    Value value = first_value(fn, join);
    for (uint32_t i = 0; value && i < 2 * GPU_BUDGET; i++)
        value = next_value(fn, value);
    if (!value && successors_of(fn, join).count <= 2)
        merge_with_successor(fn, block);
}

/* What a sum or a difference adds to its first operand, if that is a constant; or NO_VALUE. */
static Value added_constant(Builder *b, Value value)
{
    Opcode op = op_of(b->fn, value);
    if ((op != OP_FADD && op != OP_FSUB) || !is_const(b->fn, right_of(b->fn, value)))
        return NO_VALUE;
    return op == OP_FADD ? right_of(b->fn, value) : build_unary(b, OP_FNEG, right_of(b->fn, value));
}

/* `c ? x - 0.5 : x + 0.5` is `x + (c ? -0.5 : 0.5)`, which computes nothing that the program would not. */
static bool share_addition(const Optimizer *opt, Block block, const Block *arms)
{
    Function *fn = opt->fn;
    Value x = first_value(fn, arms[0]), y = first_value(fn, arms[1]), branch = terminator_of(fn, block);
    if (!is_float(type_of(fn, x)) || function_has(fn, ATTR_STRICT_FP) ||
        next_value(fn, x) != terminator_of(fn, arms[0]) || next_value(fn, y) != terminator_of(fn, arms[1]) ||
        select_cost(opt, left_of(fn, branch), type_of(fn, x)) > budget_of(opt, branch))
        return false;
    Builder b = builder_before(fn, branch);
    Value first = added_constant(&b, x), second = added_constant(&b, y);
    if (!first || !second || left_of(fn, x) != left_of(fn, y))
        return false;
    Value chosen = build_select(&b, left_of(fn, branch), first, second);
    Value shared = build_binary_flagged(&b, OP_FADD, flags_of(fn, x) & flags_of(fn, y), left_of(fn, x), chosen);
    replace_value(fn, x, shared);
    replace_value(fn, y, shared);
    return true;
}

/* Whether it compares `x`, and not with `not_tested`. */
static bool tests_only(const Function *fn, Value test, Value x, Value not_tested)
{
    return op_of(fn, test) == OP_FCMP && (left_of(fn, test) == x || right_of(fn, test) == x) &&
           left_of(fn, test) != not_tested && right_of(fn, test) != not_tested;
}

/* `if (x > 0) sum += x` is hard to predict. Adding -0 in place of `x` changes no sum, and springs no trap. */
static void add_without_branch(const Optimizer *opt, Block block, Block arm, Block join)
{
    Function *fn = opt->fn;
    Value branch = terminator_of(fn, block), test = left_of(fn, branch), sum = first_value(fn, arm);
    Value phi = first_value(fn, join);
    if (runs_in_lockstep(opt) || flags_of(fn, branch) || op_of(fn, sum) != OP_FADD || !is_speculatable(fn, sum) ||
        !IS_AMONG(type_of(fn, sum), TYPE_F32, TYPE_F64) || next_value(fn, sum) != terminator_of(fn, arm) ||
        op_of(fn, phi) != OP_PHI || op_of(fn, next_value(fn, phi)) == OP_PHI || phi_input(fn, phi, arm) != sum)
        return;
    Value old = phi_input(fn, phi, block), x = match_partner(fn, sum, OP_FADD, old);
    if (!x || op_of(fn, old) != OP_PHI || !tests_only(fn, test, x, old))
        return;
    Builder b = builder_before(fn, branch);
    Value choices[2] = {x, const_float(fn, type_of(fn, x), -0.0)};
    uint32_t side = successors_of(fn, block).at[1] == arm;
    Value term = build_select(&b, test, choices[side], choices[!side]);
    Value total = build_binary_flagged(&b, OP_FADD, flags_of(fn, sum), old, term);
    replace_value(fn, sum, total);
    set_operand(fn, phi, predecessor_index(fn, join, block), total);
}

static bool convert_choice(const Optimizer *opt, Block block)
{
    Function *fn = opt->fn;
    Block first = successors_of(fn, block).at[0], second = successors_of(fn, block).at[1];
    Block ends[2] = {first, second}, join = jump_target(fn, first);
    if (join == second) {
        ends[1] = block;
    } else if (jump_target(fn, second) == first) {
        ends[0] = block;
        join = first;
    } else if (!join || join != jump_target(fn, second)) {
        return false;
    } else if (share_addition(opt, block, ends)) {
        return true;
    }
    if (ends[0] == block || ends[1] == block)
        add_without_branch(opt, block, ends[ends[0] == block], join);
    if (!convert_arms(opt, block, ends, join))
        return false;
    absorb_short_join(fn, block);
    return true;
}

/* A choice between two returns is a choice of what to return. */
static bool convert_returns(const Optimizer *opt, Block block)
{
    Function *fn = opt->fn;
    Value branch = terminator_of(fn, block), condition = left_of(fn, branch), results[2];
    Block arms[2] = {successors_of(fn, block).at[0], successors_of(fn, block).at[1]};
    uint32_t cost = 0;
    for (uint32_t i = 0; i < 2; i++) {
        Value exit = terminator_of(fn, arms[i]);
        if (op_of(fn, exit) != OP_RETURN || operand_count(fn, exit) != 1)
            return false;
        results[i] = operand(fn, exit, 0);
        cost += block_cost(opt, arms[i]);
    }
    if (cost + select_cost(opt, condition, type_of(fn, results[0])) > budget_of(opt, branch))
        return false;
    hoist_block(fn, arms[0], branch);
    hoist_block(fn, arms[1], branch);
    Builder b = builder_before(fn, branch);
    set_operand(fn, terminator_of(fn, arms[0]), 0, build_select(&b, condition, results[0], results[1]));
    keep_only_edge(fn, block, arms[0]);
    remove_block(fn, arms[1]);
    merge_with_successor(fn, block);
    return true;
}

/* The block from which the way through `target` comes to `join`, or none. */
static Block end_of_way(const Function *fn, Block block, Block target, Block join)
{
    if (target == join)
        return block;
    return jump_target(fn, target) == join ? target : NO_BLOCK;
}

static uint32_t switch_cost(const Optimizer *opt, Block block, Block join)
{
    const Function *fn = opt->fn;
    BlockArray targets = successors_of(fn, block);
    uint32_t cost = 0;
    for (uint32_t i = 0; i < targets.count && cost < TOO_COSTLY; i++) {
        if (!end_of_way(fn, block, targets.at[i], join))
            return TOO_COSTLY;
        cost += targets.at[i] == join ? 0 : block_cost(opt, targets.at[i]);
    }
    for_each_phi (fn, join, phi)
        cost += block_info(fn, block)->cases.count;
    return cost;
}

/* Lanes take a switch as a chain of tests anyway. */
static bool convert_switch(const Optimizer *opt, Block block)
{
    Function *fn = opt->fn;
    Block otherwise = successors_of(fn, block).at[0];
    Block join = jump_target(fn, otherwise) ? jump_target(fn, otherwise) : otherwise;
    if (!runs_in_lockstep(opt) || join == block || switch_cost(opt, block, join) > 2 * GPU_BUDGET)
        return false;

    Value last = terminator_of(fn, block), x = left_of(fn, last);
    BlockArray targets = successors_of(fn, block);
    for (uint32_t i = 0; i < targets.count; i++) {
        if (targets.at[i] != join)
            hoist_block(fn, targets.at[i], last);
    }
    Builder b = builder_before(fn, last);
    Block kept_end = end_of_way(fn, block, otherwise, join);
    for_each_phi (fn, join, phi) {
        Value chosen = phi_input(fn, phi, kept_end);
        for (uint32_t i = 0; i < block_info(fn, block)->cases.count; i++) {
            SwitchCase arm = block_info(fn, block)->cases.at[i];
            Value matches = build_compare(&b, ICMP_EQ, x, const_bits(fn, type_of(fn, x), arm.value));
            chosen = build_select(&b, matches, phi_input(fn, phi, end_of_way(fn, block, arm.target, join)), chosen);
        }
        set_operand(fn, phi, predecessor_index(fn, join, kept_end), chosen);
    }
    while (successors_of(fn, block).count > 1) {
        Block dropped = array_last(&block_info(fn, block)->successors);
        redirect_edge(fn, block, dropped, otherwise);
        if (dropped != join)
            remove_block(fn, dropped);
    }
    if (otherwise != join)
        merge_with_successor(fn, block);
    absorb_short_join(fn, block);
    return true;
}

/* On the host two branches beat a joined condition, unless the two tests fold into one. */
static bool tests_fold(const Function *fn, Value first, bool first_leaves, Value second, bool second_leaves)
{
    Value x, y;
    Range a, b;
    if (!match_range_test(fn, first, &x, &a) || !match_range_test(fn, second, &y, &b) || x != y ||
        is_pointer(type_of(fn, x)))
        return false;
    a = first_leaves ? range_complement(a) : a;
    b = second_leaves ? range_complement(b) : b;
    Range both = range_intersection(a, b);
    return range_includes(a, both) && range_includes(b, both);
}

/* `if (a) goto common; if (b) goto common;` with `inner` holding the second test. */
static bool join_tests(const Optimizer *opt, Block block, uint32_t side)
{
    Function *fn = opt->fn;
    Block inner = successors_of(fn, block).at[side], common = successors_of(fn, block).at[!side];
    Value outer_branch = terminator_of(fn, block), inner_branch = terminator_of(fn, inner);
    if (op_of(fn, inner_branch) != OP_BRANCH || inner == block || flags_of(fn, outer_branch))
        return false;
    BlockArray targets = successors_of(fn, inner);
    bool first_leaves = side == 1, second_leaves = targets.at[0] == common;
    if ((!second_leaves && targets.at[1] != common) || block_cost(opt, inner) > HOST_BUDGET)
        return false;
    Value first = left_of(fn, outer_branch), second = left_of(fn, inner_branch);
    if (!runs_in_lockstep(opt) && !tests_fold(fn, first, first_leaves, second, second_leaves))
        return false;
    for_each_phi (fn, common, phi) {
        if (phi_input(fn, phi, block) != phi_input(fn, phi, inner))
            return false;
    }
    Builder b = builder_before(fn, inner_branch);
    Value joined = build_binary(&b, second_leaves ? OP_OR : OP_AND,
                                first_leaves == second_leaves ? first : build_not(&b, first), second);
    set_operand(fn, inner_branch, 0, joined);
    keep_only_edge(fn, block, inner);
    merge_with_successor(fn, block);
    return true;
}

Change convert_branches(Optimizer *opt)
{
    Function *fn = opt->fn;
    BlockArray order = require_dominators(opt)->order;
    Change change = UNCHANGED;
    for (uint32_t i = order.count; i--;) {
        Block block = order.at[i];
        if (!block_info(fn, block)->is_removed && op_of(fn, terminator_of(fn, block)) == OP_SWITCH &&
            convert_switch(opt, block))
            change = CHANGED_FLOW;
        while (!block_info(fn, block)->is_removed && op_of(fn, terminator_of(fn, block)) == OP_BRANCH &&
               (convert_choice(opt, block) || convert_returns(opt, block) || join_tests(opt, block, 0) ||
                join_tests(opt, block, 1)))
            change = CHANGED_FLOW;
    }
    return change;
}
