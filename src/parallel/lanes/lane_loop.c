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

#include <assert.h>

typedef struct Reader {
    LaneLoop *loop;
    Function *fn;
    const LoopForest *forest;
    const Loop *natural;
    SimpleLoop simple;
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

static bool read_induction(const Reader *r, Carried *carried)
{
    Counter counter;
    if (!match_counter(&r->simple, carried->phi, &counter))
        return false;
    carried->kind = CARRY_INDUCTION;
    carried->step = counter.step;
    if (op_of(r->fn, counter.next) == OP_ADD)
        carried->no_wrap = flags_of(r->fn, counter.next) & (FLAG_NSW | FLAG_NUW);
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
        if ((phi == carried->phi) != (bool)map_get(&chain, phi_input(r->fn, phi, r->simple.latch)).number)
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
    Value next = phi_input(r->fn, carried->phi, r->simple.latch);
    bool is_passed_on =
        op_of(r->fn, next) == OP_PHI && block_of(r->fn, next) == r->natural->header && next != carried->phi;
    if (is_passed_on || (op_of(r->fn, next) == OP_LOAD && varies_in(&r->simple, next))) {
        carried->kind = CARRY_PREVIOUS;
        return r->loop->permission == LANES_IF_PROVEN;
    }
    return !r->natural->first_child && read_unmarked_reduction(r, carried);
}

/* In the iterations that lanes run, a counter that is compared before its step has not passed the bound. */
static uint8_t promise_of_test(const CountedExit *exit)
{
    if (exit->stays == ICMP_NE || exit->is_after_step)
        return 0;
    return predicate_is_signed(exit->stays) ? FLAG_NSW : FLAG_NUW;
}

bool read_loop(LaneLoop *loop, const LoopForest *forest, const Loop *natural, const Dominators *dominators)
{
    Function *fn = loop->fn;
    Reader r = {.loop = loop, .fn = fn, .forest = forest, .natural = natural};
    if (!match_simple_loop(fn, forest, natural, &r.simple))
        return refuse(loop, "it is the target of a computed goto");
    loop->preheader = r.simple.preheader;
    EdgeArray exits = loop_exits(fn, forest, natural, loop->arena);
    if (exits.count != 1 || loop_of(forest, exits.at[0].from) != natural ||
        !dominates(dominators, exits.at[0].from, r.simple.latch))
        return refuse(loop, "it can be left early");
    bool is_counted = match_exit_test(&r.simple, exits.at[0].from, &loop->exit);

    for_each_phi (fn, natural->header, phi) {
        Carried carried = {.phi = phi};
        if (!read_carried(&r, &carried))
            return refuse(loop, "an iteration uses a value from the one before");
        if (is_counted && phi == loop->exit.counter.phi)
            carried.no_wrap |= promise_of_test(&loop->exit);
        array_push(loop->arena, &loop->carried, carried);
    }
    return is_counted || refuse(loop, "its number of iterations is not known when it starts");
}

Value induction_step(const LaneLoop *loop, const Carried *carried, Function *in)
{
    assert(carried->kind == CARRY_INDUCTION);
    return carried->step_param ? in->params.at[carried->step_param] : copy_constant(loop->fn, carried->step, in);
}

Value build_trip_count(const LaneLoop *loop, Builder *b)
{
    assert(b->block == loop->preheader);
    CountedExit exit = loop->exit;
    exit.bound = resolve(loop->fn, exit.bound);
    exit.counter.start = phi_input(loop->fn, exit.counter.phi, loop->preheader);
    return build_resize(b, TYPE_I64, build_repeat_count(&exit, b), false);
}
