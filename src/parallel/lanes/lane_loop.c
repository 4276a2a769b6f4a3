/* Reading a loop for widening: how often it runs, and what one iteration hands to the next.
 *
 * Needs:  canonical loops.
 * Method: each phi of the header must be an induction, a reduction, a choice, a cursor, unused inside the loop, or no
 *         part of its own next value. OpenMP marks its reductions; others are recognized as a chain of one associative
 *         operation that nothing else reads.
 * Cost:   linear in the loop for each phi that is not an induction. */
#include "parallel/lanes/lane_loop.h"

#include "ir/cfg.h"
#include "ir/edit/clone.h"
#include "opt/pass.h"

#include <assert.h>
#include <math.h>

enum {
    LONGEST_UPDATE = 32, /* in instructions between a phi and its next value, over all paths */
    DEEPEST_BOUND = 4,
    TRIPS_BEFORE_LANES = 16, /* of a loop with an early exit, since many end that soon */
};

typedef struct Reader {
    LaneLoop *loop;
    Function *fn;
    const LoopForest *forest;
    const Dominators *dominators;
    const Loop *natural;
    SimpleLoop simple;
} Reader;

bool refuse(LaneLoop *loop, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    loop->refusal = arena_vprintf(loop->arena, format, arguments);
    va_end(arguments);
    return false;
}

static bool read_induction(const Reader *r, Carried *carried)
{
    Counter counter;
    if (!match_counter(&r->simple, carried->phi, &counter))
        return false;
    carried->kind = CARRY_INDUCTION;
    carried->step = as_assumed(r->loop, counter.step);
    if (op_of(r->fn, counter.next) == OP_ADD)
        carried->no_wrap = flags_of(r->fn, counter.next) & (FLAG_NSW | FLAG_NUW);
    return true;
}

/* Whether `value` is the phi plus the same constant on every path, as when both sides of a branch count. */
static bool read_common_step(const Reader *r, Carried *carried, Value value, uint64_t *step, uint32_t *budget)
{
    const Function *fn = r->fn;
    Opcode op = op_of(fn, value);
    *step = 0;
    if (value == carried->phi || !*budget || !varies_in(&r->simple, value))
        return value == carried->phi;
    --*budget;
    if ((op == OP_ADD || op == OP_PTR_ADD) && is_const(fn, right_of(fn, value))) {
        carried->no_wrap &= op == OP_ADD ? flags_of(fn, value) : 0;
        bool is_common = read_common_step(r, carried, left_of(fn, value), step, budget);
        *step += (uint64_t)signed_const(fn, right_of(fn, value));
        return is_common;
    }
    if (op != OP_PHI || is_loop_header(r->forest, block_of(fn, value)))
        return false;
    for (uint32_t i = 0; i < operand_count(fn, value); i++) {
        uint64_t other;
        if (!read_common_step(r, carried, operand(fn, value, i), &other, budget) || (i && other != *step))
            return false;
        *step = other;
    }
    return true;
}

static bool read_branching_induction(const Reader *r, Carried *carried)
{
    Type type = as_integer(type_of(r->fn, carried->phi));
    Carried induction = {.phi = carried->phi, .kind = CARRY_INDUCTION, .no_wrap = FLAG_NSW};
    uint64_t step;
    uint32_t budget = LONGEST_UPDATE;
    if (!IS_AMONG(type, TYPE_I32, TYPE_I64) ||
        !read_common_step(r, &induction, phi_input(r->fn, carried->phi, r->simple.latch), &step, &budget) || !step ||
        !fits_signed((int64_t)step, 32))
        return false;
    induction.step = const_int(r->fn, type, (int64_t)step);
    *carried = induction;
    return true;
}

Value reduction_identity(Function *fn, Opcode combine, Type type)
{
    uint64_t sign = (uint64_t)1 << (element_bits(type) - 1);
    switch (combine) {
    case OP_MUL: return const_int(fn, type, 1);
    case OP_AND:
    case OP_UMIN: return const_int(fn, type, -1);
    case OP_SMIN: return const_bits(fn, type, sign - 1);
    case OP_SMAX:
    case OP_FADD: return const_bits(fn, type, sign);
    case OP_FMUL: return const_float(fn, type, 1);
    case OP_FMIN: return const_float(fn, type, INFINITY);
    case OP_FMAX: return const_float(fn, type, -INFINITY);
    default: assert(IS_AMONG(combine, OP_ADD, OP_OR, OP_XOR, OP_UMAX)); return const_bits(fn, type, 0);
    }
}

Opcode reduction_link(const Function *fn, Value user, uint32_t i)
{
    const Inst *inst = inst_of(fn, user);
    bool may_reorder = inst->flags & (FLAG_REASSOCIATE | FLAG_IN_REDUCTION);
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

/* Whether it keeps a copy of the next total in memory: see idioms/memory_sums.c. */
static bool is_copying_store(const Reader *r, const Map *chain, Value store, Value phi)
{
    return op_of(r->fn, store) == OP_STORE && r->loop->permission == LANES_IF_PROVEN &&
           right_of(r->fn, store) == phi_input(r->fn, phi, r->simple.latch) &&
           map_get(chain, right_of(r->fn, store)).number;
}

static bool read_unmarked_reduction(const Reader *r, Carried *carried)
{
    Map chain = {0};
    uint32_t copies = 0;
    map_slot(r->loop->arena, &chain, carried->phi)->number = true;
    for (uint32_t i = 0; i < r->natural->blocks.count; i++) {
        for_each_value (r->fn, r->natural->blocks.at[i], value) {
            bool is_carried = i == 0 && op_of(r->fn, value) == OP_PHI;
            if (is_copying_store(r, &chain, value, carried->phi))
                copies++;
            else if (!is_carried && !extend_chain(r, &chain, value, carried))
                return false;
        }
    }
    for_each_phi (r->fn, r->natural->header, phi) {
        if ((phi == carried->phi) != (bool)map_get(&chain, phi_input(r->fn, phi, r->simple.latch)).number)
            return false;
    }
    if (carried->combine)
        r->loop->copying_stores += copies;
    return carried->combine;
}

/* The values that an iteration of an innermost loop computes from the phi. */
static Map find_dependents(const Reader *r, Value phi)
{
    Map dependents = {0};
    map_slot(r->loop->arena, &dependents, phi)->number = true;
    for (uint32_t b = 0; b < r->natural->blocks.count; b++) {
        Block block = r->natural->blocks.at[b];
        for (Value user = b ? first_value(r->fn, block) : first_non_phi(r->fn, block); user;
             user = next_value(r->fn, user)) {
            for (uint32_t i = 0; i < operand_count(r->fn, user); i++) {
                if (map_get(&dependents, operand(r->fn, user, i)).number)
                    map_slot(r->loop->arena, &dependents, user)->number = true;
            }
        }
    }
    return dependents;
}

/* Whether `value` is the phi, or something that owes nothing to it, on every path. */
static bool is_kept_or_replaced(const Reader *r, const Map *dependents, Value phi, Value value, uint32_t *budget)
{
    if (value == phi || !map_get(dependents, value).number)
        return true;
    Opcode op = op_of(r->fn, value);
    if (!*budget || (op != OP_PHI && op != OP_SELECT && !opcode_has(op, TRAIT_MIN_MAX)))
        return false;
    --*budget;
    for (uint32_t i = op == OP_SELECT; i < operand_count(r->fn, value); i++) {
        if (!is_kept_or_replaced(r, dependents, phi, operand(r->fn, value, i), budget))
            return false;
    }
    return true;
}

/* Whether `value` is the phi, or the phi plus a constant, on every path. */
static bool is_kept_or_moved(const Reader *r, Value phi, Value value, uint32_t *budget)
{
    const Function *fn = r->fn;
    if (IS_AMONG(op_of(fn, value), OP_ADD, OP_PTR_ADD))
        return left_of(fn, value) == phi && is_const(fn, right_of(fn, value));
    if (value == phi || !*budget || op_of(fn, value) != OP_PHI || block_of(fn, value) == r->natural->header)
        return value == phi;
    --*budget;
    for (uint32_t i = 0; i < operand_count(fn, value); i++) {
        if (!is_kept_or_moved(r, phi, operand(fn, value, i), budget))
            return false;
    }
    return true;
}

/* Later stages check that lanes can follow what this only suggests. */
static bool read_recurrence(const Reader *r, Carried *carried, Value next)
{
    Map dependents = find_dependents(r, carried->phi);
    uint32_t budget = LONGEST_UPDATE;
    bool is_extreme =
        match_partner(r->fn, next, OP_FMIN, carried->phi) || match_partner(r->fn, next, OP_FMAX, carried->phi);
    carried->combine = is_extreme ? op_of(r->fn, next) : OP_NONE;
    carried->must_be_exact = is_extreme;
    if (is_extreme)
        return true;
    carried->kind = map_get(&dependents, next).number ? CARRY_CHOICE : CARRY_PREVIOUS;
    if (is_kept_or_replaced(r, &dependents, carried->phi, next, &budget))
        return true;
    carried->kind = CARRY_CURSOR;
    return is_kept_or_moved(r, carried->phi, next, &budget);
}

static bool read_carried(const Reader *r, Carried *carried)
{
    if (read_induction(r, carried) || read_branching_induction(r, carried))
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
    if (r->natural->first_child)
        return false;
    return read_unmarked_reduction(r, carried) ||
           (r->loop->permission == LANES_IF_PROVEN && read_recurrence(r, carried, next));
}

/* In the iterations that lanes run, a counter that is compared before its step has not passed the bound. */
static uint8_t promise_of_test(const CountedExit *exit)
{
    if (exit->stays == ICMP_NE || exit->is_after_step)
        return 0;
    return predicate_is_signed(exit->stays) ? FLAG_NSW : FLAG_NUW;
}

/* Whether the value is invariant but for one load, which `*load` is set to. */
static bool match_loaded_bound(const Reader *r, Value value, uint32_t depth, Value *load)
{
    const Function *fn = r->fn;
    if (!varies_in(&r->simple, value))
        return true;
    bool is_load = op_of(fn, value) == OP_LOAD && access_is_plain(inst_of(fn, value)->access) && !*load;
    if (!depth || !(is_load || (opcode_has(op_of(fn, value), TRAIT_LANEWISE) && is_speculatable(fn, value))))
        return false;
    if (is_load)
        *load = value;
    map_slot(r->loop->arena, &r->loop->bound_parts, value)->number = true;
    for (uint32_t i = 0; i < operand_count(fn, value); i++) {
        if (!match_loaded_bound(r, operand(fn, value, i), depth - 1, load))
            return false;
    }
    return true;
}

/* The first iteration is sure to load it, so that can be done earlier. The proof keeps all stores away from it. */
static bool read_loaded_bound(const Reader *r, const CountedExit *exit)
{
    Value load = NO_VALUE;
    if (r->loop->permission != LANES_IF_PROVEN || r->natural->first_child ||
        !dominates(r->dominators, exit->block, r->simple.latch) ||
        !match_loaded_bound(r, exit->bound, DEEPEST_BOUND, &load))
        return false;
    r->loop->bound_load = load;
    return load;
}

/* An iteration need not reach the test, since any that does will stay, for as many trips as are counted. */
static bool read_counted_exit(const Reader *r, Block block, bool is_only_exit, CountedExit *exit)
{
    if (loop_of(r->forest, block) != r->natural || !match_counter_test(&r->simple, block, exit))
        return false;
    exit->counter.step = as_assumed(r->loop, exit->counter.step);
    if (!is_const(r->fn, exit->counter.step) ||
        !leads_towards_bound(exit->stays, signed_const(r->fn, exit->counter.step)))
        return false;
    return !varies_in(&r->simple, exit->bound) || (is_only_exit && read_loaded_bound(r, exit));
}

static bool read_exits(const Reader *r)
{
    LaneLoop *loop = r->loop;
    EdgeArray exits = loop_exits(r->fn, r->forest, r->natural, loop->arena);
    uint32_t after_counted = exits.count;
    while (after_counted && !read_counted_exit(r, exits.at[after_counted - 1].from, exits.count == 1, &loop->exit))
        after_counted--;
    if (!after_counted)
        return refuse(loop, "its number of iterations is not known when it starts");
    for (uint32_t i = 0; i < exits.count; i++) {
        if (i == after_counted - 1)
            continue;
        if (loop->permission != LANES_IF_PROVEN || r->natural->first_child ||
            op_of(r->fn, terminator_of(r->fn, exits.at[i].from)) != OP_BRANCH)
            return refuse(loop, "it can be left early");
        array_push(loop->arena, &loop->early_exits, exits.at[i]);
        loop->leading_trips = TRIPS_BEFORE_LANES;
    }
    return true;
}

static bool uses_floats(const Reader *r)
{
    for (uint32_t i = 0; i < r->natural->blocks.count; i++) {
        for_each_value (r->fn, r->natural->blocks.at[i], value) {
            if (is_float(type_of(r->fn, value)))
                return true;
        }
    }
    return false;
}

/* Systems code has many loops that search a few names or fields, where lanes would only cost time to compile. */
static bool is_likely_short(const Reader *r)
{
    const LaneLoop *loop = r->loop;
    bool is_irregular = loop->early_exits.count || loop->bound_load || carries(loop, CARRY_CURSOR);
    return is_irregular && loop->options->optimizer->level < 3 && !uses_floats(r) &&
           hint_of_loop(r->fn, r->forest, r->natural).vectorize != VECTORIZE_WANTED;
}

bool read_loop(LaneLoop *loop, const LoopAnalysis *analysis, const Loop *natural)
{
    const LoopForest *forest = &analysis->forest;
    Function *fn = loop->fn;
    Reader r = {.loop = loop, .fn = fn, .forest = forest, .dominators = &analysis->dominators, .natural = natural};
    if (!match_simple_loop(fn, forest, natural, &r.simple))
        return refuse(loop, "it is the target of a computed goto");
    loop->preheader = r.simple.preheader;
    if (!read_exits(&r))
        return false;
    uint32_t result_count = 0;
    for_each_phi (fn, natural->header, phi) {
        Carried carried = {.phi = phi};
        if (!read_carried(&r, &carried))
            return refuse(loop, "an iteration uses a value from the one before");
        if (phi == loop->exit.counter.phi)
            carried.no_wrap |= promise_of_test(&loop->exit);
        if (carried.kind != CARRY_INDUCTION)
            carried.result = result_count++;
        array_push(loop->arena, &loop->carried, carried);
    }
    if (is_likely_short(&r))
        return refuse(loop, "such a loop on integers is mostly short, and gets lanes only at -O3");
    settle_end_tests(loop, &r.simple, r.dominators);
    return true;
}

bool carries(const LaneLoop *loop, CarryKind kind)
{
    for (uint32_t i = 0; i < loop->carried.count; i++) {
        if (loop->carried.at[i].kind == kind)
            return true;
    }
    return false;
}

Value induction_step(const LaneLoop *loop, const Carried *carried, Function *in)
{
    assert(carried->kind == CARRY_INDUCTION);
    return carried->step_param ? in->params.at[carried->step_param] : copy_constant(loop->fn, carried->step, in);
}

/* Copies what the loop computes of its bound. */
static Value build_bound(const LaneLoop *loop, Builder *b, Value value)
{
    Function *fn = loop->fn;
    if (!map_get(&loop->bound_parts, value).number)
        return resolve(fn, value);
    Value operands[INLINE_OPERANDS];
    uint32_t count = operand_count(fn, value);
    for (uint32_t i = 0; i < count; i++)
        operands[i] = build_bound(loop, b, operand(fn, value, i));
    return build_inst(b, *inst_of(fn, value), (ValueList){operands, count});
}

Value build_trip_count(const LaneLoop *loop, Builder *b, Block preheader)
{
    CountedExit exit = loop->exit;
    exit.bound = build_bound(loop, b, exit.bound);
    exit.counter.start = phi_input(loop->fn, exit.counter.phi, preheader);
    return build_resize(b, TYPE_I64, build_repeat_count(&exit, b), false);
}
