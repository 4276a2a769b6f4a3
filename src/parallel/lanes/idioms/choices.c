/* Searches: carried values that an iteration either keeps or replaces, and that matter to nothing else in the loop.
 *
 *     if (a[i] > most) { most = a[i]; where = i; }        if (a[i] < 0) last = i;
 *
 * Each lane searches among its own iterations, and notes when it last chose. Afterwards the best lane wins, and the
 * order of the iterations settles a tie. So the result has the scalar loop's bits, even for -0 and NaN.
 *
 * Needs:  the iteration, with short branches turned into selects.
 * Method: one pass follows all that is computed from such values, and builds for each a flag that says whether it was
 *         replaced. Those with the same flag follow one leader, and only a leader may be compared.
 * Cost:   linear. */
#include "parallel/lanes/lane_loop.h"

#include "ir/cfg.h"
#include "ir/fold/fold.h"

/* What is known of a value that is computed from a choice. */
typedef struct Trace {
    Carried *choice; /* the one that it holds, or has replaced; null for a verdict, which is a condition on some */
    Value flag;      /* whether it has been replaced */
    bool is_traced;
} Trace;

typedef struct Search {
    Value contest;       /* a comparison by which it is replaced with the other operand */
    bool is_judged;      /* a verdict decides whether it is replaced */
    bool is_overwritten; /* it may be replaced without winning a contest */
} Search;

typedef struct Tracer {
    LaneLoop *loop;
    Function *fn;
    Trace *traces; /* by value */
    uint32_t value_count;
    Search *searches; /* by carried value */
} Tracer;

static Trace trace_of(const Tracer *t, Value value)
{
    return value < t->value_count ? t->traces[value] : (Trace){0};
}

static uint32_t position_of(const Tracer *t, const Carried *choice)
{
    return (uint32_t)(choice - t->loop->carried.at);
}

static bool is_ordering(Predicate predicate)
{
    uint32_t orders = accepted_orders(predicate) & (FCMP_OGT | FCMP_OLT);
    return orders == FCMP_OGT || orders == FCMP_OLT;
}

/* Whether `verdict` is `outcome` just if `rival` beats the choice's old value, and perhaps other things hold. */
static bool match_contest(Tracer *t, Value verdict, bool outcome, Value rival, Carried *choice)
{
    const Function *fn = t->fn;
    Opcode op = op_of(fn, verdict);
    if (match_not(fn, verdict))
        return match_contest(t, match_not(fn, verdict), !outcome, rival, choice);
    if (op == (outcome ? OP_AND : OP_OR)) {
        uint32_t side = trace_of(t, right_of(fn, verdict)).is_traced;
        return !trace_of(t, operand(fn, verdict, !side)).is_traced &&
               match_contest(t, operand(fn, verdict, side), outcome, rival, choice);
    }
    Value held = fn->params.at[position_of(t, choice)];
    bool is_swapped = left_of(fn, verdict) == held;
    if ((op != OP_ICMP && op != OP_FCMP) || operand(fn, verdict, is_swapped) != rival ||
        operand(fn, verdict, !is_swapped) != held)
        return false;
    Predicate beats = is_swapped ? predicate_swapped(predicate_of(fn, verdict)) : predicate_of(fn, verdict);
    beats = outcome ? beats : predicate_negated(beats);
    Search *search = &t->searches[position_of(t, choice)];
    if (!is_ordering(beats) || (search->contest && choice->beats != beats))
        return false;
    /* Only one rival is watched for NaN. */
    if (search->contest && op == OP_FCMP && beats & FCMP_UNO)
        return false;
    search->contest = verdict;
    choice->beats = beats;
    return true;
}

/* Gives the choice that the operands from `first` on hold, unless there is a verdict or another choice among them. */
static Carried *held_choice(const Tracer *t, Value value, uint32_t first)
{
    Carried *choice = NULL;
    for (uint32_t i = first; i < operand_count(t->fn, value); i++) {
        Trace trace = trace_of(t, operand(t->fn, value, i));
        if (trace.is_traced && (!trace.choice || (choice && choice != trace.choice)))
            return NULL;
        choice = trace.is_traced ? trace.choice : choice;
    }
    return choice;
}

static Value flag_of(const Tracer *t, Value value)
{
    return trace_of(t, value).is_traced ? trace_of(t, value).flag : const_bits(t->fn, TYPE_I1, 1);
}

static Value trace_phi(Tracer *t, Value phi, Search *search)
{
    Value flag = add_phi(t->fn, block_of(t->fn, phi), TYPE_I1);
    for (uint32_t i = 0; i < operand_count(t->fn, phi); i++) {
        search->is_overwritten |= !trace_of(t, operand(t->fn, phi, i)).is_traced;
        append_operand(t->fn, flag, flag_of(t, operand(t->fn, phi, i)));
    }
    return flag;
}

static Value trace_select(Tracer *t, Value select, Carried *choice, Search *search)
{
    Function *fn = t->fn;
    Value condition = operand(fn, select, 0), if_true = operand(fn, select, 1), if_false = operand(fn, select, 2);
    Value held = fn->params.at[position_of(t, choice)], rival = if_true == held ? if_false : if_true;
    bool is_verdict = trace_of(t, condition).is_traced;
    bool replaces = !trace_of(t, if_true).is_traced || !trace_of(t, if_false).is_traced;
    bool is_contest = is_verdict && replaces && (if_true == held || if_false == held) &&
                      match_contest(t, condition, if_false == held, rival, choice);
    search->is_judged |= is_verdict;
    search->is_overwritten |= (replaces || is_verdict) && !is_contest;
    Builder b = builder_before(fn, select);
    return build_select(&b, condition, flag_of(t, if_true), flag_of(t, if_false));
}

/* Folding makes an integer's select a minimum or maximum. The comparison stays for the values that follow it. */
static Value trace_extreme(Tracer *t, Value extreme, Carried *choice)
{
    Function *fn = t->fn;
    Value held = fn->params.at[position_of(t, choice)], rival = match_partner(fn, extreme, op_of(fn, extreme), held);
    if (!rival || trace_of(t, rival).is_traced)
        return NO_VALUE;
    Predicate wins_or_ties = min_max_predicate(op_of(fn, extreme));
    for_each_value (fn, block_of(fn, extreme), test) {
        if (op_of(fn, test) != OP_ICMP)
            continue;
        Predicate beats =
            left_of(fn, test) == held ? predicate_swapped(predicate_of(fn, test)) : predicate_of(fn, test);
        bool outcome = beats == wins_or_ties || predicate_swapped(predicate_negated(beats)) == wins_or_ties;
        bool is_opposite = predicate_negated(beats) == wins_or_ties || predicate_swapped(beats) == wins_or_ties;
        if ((outcome || is_opposite) && match_contest(t, test, outcome, rival, choice)) {
            Builder b = builder_before(fn, extreme);
            return build_compare(&b, choice->beats, rival, held);
        }
    }
    return NO_VALUE;
}

/* False if the value does something else with a choice. */
static bool trace_value(Tracer *t, Value value)
{
    Opcode op = op_of(t->fn, value);
    bool uses_choice = false;
    for (uint32_t i = 0; i < operand_count(t->fn, value); i++)
        uses_choice |= trace_of(t, operand(t->fn, value, i)).is_traced;
    if (!uses_choice || op == OP_RETURN || value >= t->value_count)
        return true;
    if (op == OP_ICMP || op == OP_FCMP || (opcode_has(op, TRAIT_BITWISE) && type_of(t->fn, value) == TYPE_I1)) {
        t->traces[value] = (Trace){.is_traced = true};
        return true;
    }
    Carried *choice = held_choice(t, value, op == OP_SELECT);
    if (!choice)
        return false;
    Search *search = &t->searches[position_of(t, choice)];
    Value flag = NO_VALUE;
    if (op == OP_PHI)
        flag = trace_phi(t, value, search);
    else if (op == OP_SELECT)
        flag = trace_select(t, value, choice, search);
    else if (opcode_has(op, TRAIT_MIN_MAX))
        flag = trace_extreme(t, value, choice);
    t->traces[value] = (Trace){choice, flag, true};
    return flag;
}

/* Under a test such as `!(x <= most)`, a NaN beats everything and is beaten by everything. */
static void stop_at_nan(Tracer *t, Carried *choice, Value contest)
{
    Builder b = builder_before(t->fn, contest);
    Value is_nan = build_compare(&b, FCMP_UNO, left_of(t->fn, contest), right_of(t->fn, contest));
    array_push(t->loop->arena, &t->loop->stops, add_result(t->loop, is_nan));
    choice->beats &= ~(uint32_t)FCMP_UNO;
}

static bool return_flags(Tracer *t, const Dominators *dominators)
{
    LaneLoop *loop = t->loop;
    for (uint32_t i = 0; i < loop->stops.count; i++) {
        if (trace_of(t, iteration_result(loop, loop->stops.at[i])).is_traced)
            return false;
    }
    for (uint32_t i = 0; i < loop->carried.count; i++) {
        Carried *carried = &loop->carried.at[i];
        if (carried->kind == CARRY_INDUCTION)
            continue;
        Trace next = trace_of(t, iteration_result(loop, carried->result));
        if (carried->kind == CARRY_CHOICE ? next.choice != carried : next.is_traced)
            return false;
        if (carried->kind != CARRY_CHOICE)
            continue;
        const Search *search = &t->searches[i];
        if (search->contest && search->is_overwritten)
            return false;
        bool lets_nan_win = op_of(t->fn, search->contest) == OP_FCMP && carried->beats & FCMP_UNO;
        if (lets_nan_win &&
            !dominates(dominators, block_of(t->fn, search->contest), block_of(t->fn, iteration_return(t->fn))))
            return false;
        if (lets_nan_win)
            stop_at_nan(t, carried, search->contest);
        carried->helper = add_result(loop, next.flag);
    }
    return true;
}

static bool find_leader(const Tracer *t, Carried *choice)
{
    const LaneLoop *loop = t->loop;
    choice->leader = position_of(t, choice);
    if (choice->beats)
        return true;
    for (uint32_t i = 0; i < loop->carried.count; i++) {
        const Carried *other = &loop->carried.at[i];
        if (other->kind == CARRY_CHOICE && (other->beats || !t->searches[i].is_judged) &&
            iteration_result(loop, other->helper) == iteration_result(loop, choice->helper)) {
            choice->leader = i;
            return true;
        }
    }
    return false;
}

static bool trace_choices(Tracer *t)
{
    LaneLoop *loop = t->loop;
    Dominators dominators = compute_dominators(t->fn, loop->arena);
    if (dominators.has_cycles || !iteration_return(t->fn))
        return false;
    for (uint32_t i = 0; i < dominators.order.count; i++) {
        for_each_value (t->fn, dominators.order.at[i], value) {
            if (!trace_value(t, value))
                return false;
        }
    }
    if (!return_flags(t, &dominators))
        return false;
    /* Equal flags become one value. */
    clean_up_iteration(loop);
    for (uint32_t i = 0; i < loop->carried.count; i++) {
        if (loop->carried.at[i].kind == CARRY_CHOICE && !find_leader(t, &loop->carried.at[i]))
            return false;
    }
    return true;
}

static Value is_negative_zero(Builder *b, Value x)
{
    uint32_t bits = element_bits(type_of(b->fn, x));
    return build_compare(b, ICMP_EQ, build_reinterpret(b, integer_type(bits), x),
                         const_bits(b->fn, integer_type(bits), (uint64_t)1 << (bits - 1)));
}

/* The order of `fmin` or `fmax` matters only for -0, and for a NaN at the start. Lanes stop at those. */
static bool keep_extreme_exact(LaneLoop *loop, const Carried *carried, Value held)
{
    Function *fn = loop->iteration;
    Value next = iteration_result(loop, carried->result), rival = match_partner(fn, next, carried->combine, held);
    const uint32_t *uses = count_uses(fn, loop->arena);
    if (!rival || uses[held] != 1 || uses[next] != 1 || element_bits(type_of(fn, held)) > 64)
        return false;
    Builder b = builder_before(fn, next);
    Value odd_start = build_binary(&b, OP_OR, is_negative_zero(&b, held), build_compare(&b, FCMP_UNO, held, held));
    array_push(loop->arena, &loop->stops,
               add_result(loop, build_binary(&b, OP_OR, odd_start, is_negative_zero(&b, rival))));
    return true;
}

bool prepare_choices(LaneLoop *loop)
{
    for (uint32_t i = 0; i < loop->carried.count; i++) {
        if (loop->carried.at[i].must_be_exact &&
            !keep_extreme_exact(loop, &loop->carried.at[i], loop->iteration->params.at[i]))
            return refuse(loop, "an iteration uses a value from the one before");
    }
    if (!carries(loop, CARRY_CHOICE))
        return true;
    Function *fn = loop->iteration;
    Value not_replaced = const_bits(fn, TYPE_I1, 0);
    Tracer t = {.loop = loop,
                .fn = fn,
                .traces = arena_zeroed(loop->arena, Trace, fn->value_count),
                .value_count = fn->value_count,
                .searches = arena_zeroed(loop->arena, Search, loop->carried.count)};
    for (uint32_t i = 0; i < loop->carried.count; i++) {
        if (loop->carried.at[i].kind == CARRY_CHOICE)
            t.traces[fn->params.at[i]] = (Trace){&loop->carried.at[i], not_replaced, true};
    }
    return trace_choices(&t) || refuse(loop, "an iteration uses a value from the one before");
}
