/* Reading a loop for widening: how often it runs, and what one iteration hands to the next.
 *
 * Needs:  canonical loops.
 * Method: each phi of the header must be an induction, a reduction, a copy of what was loaded, or unused inside the
 *         loop. OpenMP marks its reductions; others are recognized as a chain of one associative operation that
 *         nothing else reads.
 * Cost:   linear in the loop for each phi that is not an induction. */
#include "parallel/lanes/lane_loop.h"

#include "ir/cfg.h"
#include "ir/edit/clone.h"

typedef struct Reader {
    LaneLoop *loop;
    Function *fn;
    const LoopForest *forest;
    const Loop *natural;
    Block latch;
} Reader;

bool refuse(LaneLoop *loop, const char *format, ...)
{
    Buffer text = buffer_make(loop->arena);
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    loop->refusal = buffer_string(&text);
    return false;
}

static bool is_invariant(const Reader *r, Value value)
{
    return is_loop_invariant(r->fn, r->forest, r->natural, value);
}

static bool read_induction(const Reader *r, Carried *carried)
{
    Value next = phi_input(r->fn, carried->phi, r->latch);
    Inst inst = *inst_of(r->fn, next);
    if ((inst.op != OP_ADD && inst.op != OP_SUB && inst.op != OP_PTR_ADD) || element_bits(inst.type) > 64 ||
        is_vector(inst.type))
        return false;
    bool is_swapped = inst.op == OP_ADD && operand(r->fn, next, 1) == carried->phi;
    Value step = operand(r->fn, next, !is_swapped);
    if (operand(r->fn, next, is_swapped) != carried->phi || !is_invariant(r, step) ||
        (inst.op == OP_SUB && !is_const(r->fn, step)))
        return false;
    carried->kind = CARRY_INDUCTION;
    carried->step = inst.op == OP_SUB ? const_bits(r->fn, inst.type, -immediate_of(r->fn, step)) : step;
    carried->no_wrap = inst.op == OP_PTR_ADD ? 0 : inst.flags & (FLAG_NSW | FLAG_NUW);
    return true;
}

/* The operation of the reduction that `user` could be a link of, with the running value as operand `i`; or OP_NONE. */
static Opcode reduction_link(const Function *fn, Value user, uint32_t i)
{
    const Inst *inst = inst_of(fn, user);
    bool may_reorder = inst->flags & FLAG_REASSOCIATE;
    switch (inst->op) {
    case OP_ADD:
    case OP_MUL:
    case OP_AND:
    case OP_OR:
    case OP_XOR:
    case OP_SMIN:
    case OP_SMAX:
    case OP_UMIN:
    case OP_UMAX: return (Opcode)inst->op;
    case OP_SUB: return i == 0 ? OP_ADD : OP_NONE;
    case OP_FADD:
    case OP_FMUL:
    case OP_FMIN:
    case OP_FMAX: return may_reorder ? (Opcode)inst->op : OP_NONE;
    case OP_FSUB: return may_reorder && i == 0 ? OP_FADD : OP_NONE;
    case OP_FMULADD: return may_reorder && i == 2 ? OP_FADD : OP_NONE;
    default: return OP_NONE;
    }
}

/* Adds `user` to the chain of values that hold the running total, if it uses one. False if that breaks the chain. */
static bool extend_chain(const Reader *r, Map *chain, Value user, Carried *carried)
{
    ValueList operands = operands_of(r->fn, user);
    uint32_t links = 0, position = 0;
    for (uint32_t i = 0; i < operands.count; i++) {
        if (map_get(chain, operands.at[i]).number) {
            links++;
            position = i;
        }
    }
    if (!links)
        return true;
    map_slot(r->loop->arena, chain, user)->number = true;
    if (op_of(r->fn, user) == OP_PHI)
        return links == operands.count && block_of(r->fn, user) != r->natural->header;
    if (op_of(r->fn, user) == OP_SELECT)
        return links == 2 && !map_get(chain, operands.at[0]).number;
    Opcode combine = links == 1 ? reduction_link(r->fn, user, position) : OP_NONE;
    bool agrees = combine && (!carried->combine || carried->combine == combine);
    carried->combine = combine;
    return agrees;
}

static bool read_unmarked_reduction(const Reader *r, Carried *carried)
{
    Map chain = {0};
    map_slot(r->loop->arena, &chain, carried->phi)->number = true;
    for (uint32_t i = 0; i < r->natural->blocks.count; i++) {
        for_each_value (r->fn, r->natural->blocks.at[i], value) {
            bool is_carried = i == 0 && op_of(r->fn, value) == OP_PHI;
            if (!is_carried && !extend_chain(r, &chain, value, carried))
                return false;
        }
    }
    for_each_phi (r->fn, r->natural->header, phi) {
        if ((phi == carried->phi) != (bool)map_get(&chain, phi_input(r->fn, phi, r->latch)).number)
            return false;
    }
    return carried->combine;
}

static bool read_carried(const Reader *r, Carried *carried)
{
    if (read_induction(r, carried))
        return true;
    uint32_t uses = 0;
    for (uint32_t b = 0; b < r->natural->blocks.count; b++) {
        for_each_value (r->fn, r->natural->blocks.at[b], user) {
            ValueList operands = operands_of(r->fn, user);
            for (uint32_t i = 0; i < operands.count; i++)
                uses += operands.at[i] == carried->phi;
            if (op_of(r->fn, user) == OP_LANE_PARTIAL && operands.at[0] == carried->phi &&
                loop_of(r->forest, block_of(r->fn, user)) == r->natural)
                carried->combine = (Opcode)inst_of(r->fn, user)->detail;
        }
    }
    carried->kind = uses ? CARRY_REDUCTION : CARRY_LAST;
    if (!uses || carried->combine)
        return true;
    Value next = phi_input(r->fn, carried->phi, r->latch);
    bool is_passed_on =
        op_of(r->fn, next) == OP_PHI && block_of(r->fn, next) == r->natural->header && next != carried->phi;
    if (is_passed_on || (op_of(r->fn, next) == OP_LOAD && !is_invariant(r, next))) {
        carried->kind = CARRY_PREVIOUS;
        return r->loop->permission == LANES_IF_PROVEN;
    }
    return !r->natural->first_child && read_unmarked_reduction(r, carried);
}

static bool read_comparison(const Reader *r, Value tested, Value bound, Predicate keeps_going)
{
    LaneLoop *loop = r->loop;
    for (uint32_t i = 0; i < loop->carried.count && is_invariant(r, bound); i++) {
        Carried *carried = &loop->carried.at[i];
        bool is_after_step = tested == phi_input(r->fn, carried->phi, r->latch);
        if (carried->kind != CARRY_INDUCTION || !is_const(r->fn, carried->step) ||
            (tested != carried->phi && !is_after_step))
            continue;
        int64_t step = signed_const(r->fn, carried->step);
        bool is_below =
            keeps_going == ICMP_SLT || keeps_going == ICMP_SLE || keeps_going == ICMP_ULT || keeps_going == ICMP_ULE;
        if (!step || keeps_going == ICMP_EQ || (keeps_going != ICMP_NE && is_below != (step > 0)))
            return false;
        if (keeps_going != ICMP_NE && !is_after_step)
            carried->no_wrap |= predicate_is_signed(keeps_going) ? FLAG_NSW : FLAG_NUW;
        loop->exit = (ExitTest){loop->exit.block, i, is_after_step, keeps_going, bound};
        return true;
    }
    return false;
}

static bool read_exit_test(const Reader *r)
{
    Block block = r->loop->exit.block;
    Value branch = terminator_of(r->fn, block);
    if (op_of(r->fn, branch) != OP_BRANCH || op_of(r->fn, operand(r->fn, branch, 0)) != OP_ICMP)
        return false;
    Value test = operand(r->fn, branch, 0), left = operand(r->fn, test, 0), right = operand(r->fn, test, 1);
    Predicate predicate = (Predicate)inst_of(r->fn, test)->detail;
    if (!loop_contains(r->forest, r->natural, successors_of(r->fn, block).at[0]))
        predicate = predicate_negated(predicate);
    return read_comparison(r, left, right, predicate) || read_comparison(r, right, left, predicate_swapped(predicate));
}

bool read_loop(LaneLoop *loop, const LoopForest *forest, const Loop *natural, const Dominators *dominators)
{
    Function *fn = loop->fn;
    Reader r = {loop, fn, forest, natural, loop_latch(fn, forest, natural)};
    loop->preheader = loop_preheader(fn, forest, natural);
    if (!loop->preheader || !r.latch)
        return refuse(loop, "it is the target of a computed goto");
    EdgeArray exits = loop_exits(fn, forest, natural, loop->arena);
    if (exits.count != 1 || loop_of(forest, exits.at[0].from) != natural ||
        !dominates(dominators, exits.at[0].from, r.latch))
        return refuse(loop, "it can be left early");
    loop->exit.block = exits.at[0].from;

    for_each_phi (fn, natural->header, phi) {
        Carried carried = {.phi = phi};
        if (!read_carried(&r, &carried))
            return refuse(loop, "an iteration uses a value from the one before");
        array_push(loop->arena, &loop->carried, carried);
    }
    return read_exit_test(&r) || refuse(loop, "its number of iterations is not known when it starts");
}

Value induction_step(const LaneLoop *loop, const Carried *carried, Function *in)
{
    return carried->step_param ? in->params.at[carried->step_param] : copy_constant(loop->fn, carried->step, in);
}

Value build_induction(Builder *b, Value start, Value step, Value trips)
{
    Value distance = build_binary(b, OP_MUL, build_resize(b, type_of(b->fn, step), trips, false), step);
    return is_pointer(type_of(b->fn, start)) ? build_ptr_add(b, start, distance, 0)
                                             : build_binary(b, OP_ADD, start, distance);
}

Value build_trip_count(const LaneLoop *loop, Builder *b)
{
    Function *fn = loop->fn;
    const ExitTest *test = &loop->exit;
    const Carried *induction = &loop->carried.at[test->induction];
    int64_t step = signed_const(fn, induction->step);
    int64_t size = (int64_t)(step < 0 ? -(uint64_t)step : (uint64_t)step);
    Type type = type_of(fn, induction->step);

    Value first = build_reinterpret(b, type, phi_input(fn, induction->phi, loop->preheader));
    if (test->is_after_step)
        first = build_binary(b, OP_ADD, first, induction->step);
    Value bound = build_reinterpret(b, type, test->bound);
    Value gap = step > 0 ? build_binary(b, OP_SUB, bound, first) : build_binary(b, OP_SUB, first, bound);
    gap = build_resize(b, TYPE_I64, gap, false);
    if (test->keeps_going == ICMP_NE)
        return build_binary_const(b, OP_UDIV, gap, size);

    Predicate p = test->keeps_going;
    if (p == ICMP_SLT || p == ICMP_ULT || p == ICMP_SGT || p == ICMP_UGT)
        gap = build_binary_const(b, OP_ADD, gap, -1);
    Value trips = build_binary_const(b, OP_ADD, build_binary_const(b, OP_UDIV, gap, size), 1);
    return build_select(b, build_compare(b, p, first, bound), trips, const_int(fn, TYPE_I64, 0));
}
