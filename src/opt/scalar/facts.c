#include "opt/scalar/facts.h"

#include "ir/analysis/known_bits.h"
#include "ir/fold/fold.h"

#include <assert.h>

enum { FACTS_CONSULTED = 6, CONDITION_DEPTH = 4, RANGE_DEPTH = 3, MOST_PHI_INPUTS = 4 };

Facts facts_make(Function *fn, const Dominators *dominators, Arena *arena)
{
    Facts facts = {.fn = fn,
                   .arena = arena,
                   .dominators = dominators,
                   .latest = arena_zeroed(arena, uint32_t, fn->value_count),
                   .value_count = fn->value_count,
                   .height = arena_uninitialized(arena, uint32_t, fn->blocks.count)};
    array_push(arena, &facts.stack, (Fact){0});
    facts.height[NO_BLOCK] = facts.stack.count;
    return facts;
}

static void push_fact(Facts *facts, Fact fact)
{
    if (fact.subject >= facts->value_count || is_constant(facts->fn, fact.subject))
        return;
    fact.earlier = facts->latest[fact.subject];
    facts->latest[fact.subject] = facts->stack.count;
    array_push(facts->arena, &facts->stack, fact);
}

void facts_drop_to(Facts *facts, uint32_t height)
{
    assert(height > 0);
    while (facts->stack.count > height) {
        const Fact *fact = &array_pop(&facts->stack);
        facts->latest[fact->subject] = fact->earlier;
    }
}

static const Fact *latest_fact(const Facts *facts, Value value)
{
    return has_facts(facts, value) ? &facts->stack.at[facts->latest[value]] : NULL;
}

static const Fact *earlier_fact(const Facts *facts, const Fact *fact)
{
    return fact->earlier ? &facts->stack.at[fact->earlier] : NULL;
}

static bool has_range(const Function *fn, Value value)
{
    Type type = type_of(fn, value);
    return !is_vector(type) && !is_float(type) && element_bits(type) <= 64;
}

/* Each fact carries all that is known of its subject's range. */
static Range recorded_range(const Facts *facts, Value value)
{
    const Fact *fact = latest_fact(facts, value);
    return fact ? fact->range : full_range(element_bits(type_of(facts->fn, value)));
}

static void assume_range(Facts *facts, Value value, Range range)
{
    push_fact(facts, (Fact){.subject = value, .range = range_intersection(recorded_range(facts, value), range)});
    Value inner;
    uint64_t added;
    if (match_with_const(facts->fn, value, OP_ADD, &inner, &added))
        push_fact(facts,
                  (Fact){.subject = inner,
                         .range = range_intersection(range_shifted(range, -added), recorded_range(facts, inner))});
}

static void assume_relation(Facts *facts, Predicate predicate, Value x, Value y)
{
    Range range = recorded_range(facts, x), allowed;
    if (has_range(facts->fn, x) && !is_pointer(type_of(facts->fn, x)) && predicate != ICMP_NE &&
        range_satisfying(predicate, refined_range(facts, y), &allowed))
        range = range_intersection(range, allowed);
    push_fact(facts, (Fact){.subject = x, .other = y, .predicate = predicate, .range = range});
}

static void assume_condition(Facts *facts, Value condition, bool holds, uint32_t depth)
{
    Function *fn = facts->fn;
    Opcode op = op_of(fn, condition);
    push_fact(facts, (Fact){.subject = condition, .range = range_between(holds, holds, 1)});
    if (op == (holds ? OP_AND : OP_OR) && depth) {
        assume_condition(facts, left_of(fn, condition), holds, depth - 1);
        assume_condition(facts, right_of(fn, condition), holds, depth - 1);
    }
    if (op != OP_ICMP && op != OP_FCMP)
        return;
    Predicate predicate = holds ? predicate_of(fn, condition) : predicate_negated(predicate_of(fn, condition));
    Value x = left_of(fn, condition), y = right_of(fn, condition);
    Range allowed;
    if (!is_const(fn, y) || op == OP_FCMP) {
        assume_relation(facts, predicate, x, y);
        assume_relation(facts, predicate_swapped(predicate), y, x);
    } else if (range_satisfying(predicate, known_range(fn, y), &allowed)) {
        if (predicate == ICMP_NE && has_facts(facts, x)) /* a range cannot hold a second hole */
            assume_relation(facts, predicate, x, y);
        assume_range(facts, x, allowed);
    }
}

/* A switch with more cases than this proves nothing, since finding a block's cases costs them all. */
enum { MOST_CASES_SEARCHED = 256 };

static void assume_case(Facts *facts, Block from, Block to)
{
    const BlockInfo *info = block_info(facts->fn, from);
    Value tested = left_of(facts->fn, info->last);
    if (to == info->successors.at[0] || info->cases.count > MOST_CASES_SEARCHED)
        return;
    uint64_t least = UINT64_MAX, greatest = 0;
    for (uint32_t i = 0; i < info->cases.count; i++) {
        if (info->cases.at[i].target == to) {
            least = min_u64(least, info->cases.at[i].value);
            greatest = info->cases.at[i].value;
        }
    }
    Range range = range_between(least, greatest, element_bits(type_of(facts->fn, tested)));
    assume_range(facts, tested, range);
    Value narrow = is_extension(facts->fn, tested) ? left_of(facts->fn, tested) : NO_VALUE;
    if (narrow)
        assume_range(facts, narrow, range_resized(range, element_bits(type_of(facts->fn, narrow)), false));
}

void facts_assume_edge(Facts *facts, Block from, Block to)
{
    Value terminator = terminator_of(facts->fn, from);
    if (op_of(facts->fn, terminator) == OP_BRANCH)
        assume_condition(facts, left_of(facts->fn, terminator), successors_of(facts->fn, from).at[0] == to,
                         CONDITION_DEPTH);
    else if (op_of(facts->fn, terminator) == OP_SWITCH)
        assume_case(facts, from, to);
}

void facts_enter_block(Facts *facts, Block block)
{
    facts_drop_to(facts, facts->height[immediate_dominator(facts->dominators, block)]);
    BlockArray predecessors = predecessors_of(facts->fn, block);
    if (predecessors.count == 1)
        facts_assume_edge(facts, predecessors.at[0], block);
    facts->height[block] = facts->stack.count;
}

Value refined_value(Facts *facts, Value value)
{
    const Fact *fact = latest_fact(facts, value);
    if (!fact || fact->range.span || !has_range(facts->fn, value))
        return value;
    return const_bits(facts->fn, type_of(facts->fn, value), fact->range.first);
}

static Range find_range(const Facts *facts, Value value, uint32_t depth);

/* The union of the inputs. A counter that only steps one way, and cannot wrap, stays on that side of its start.
 * Facts about an input may be about a later run of it than the phi saw, so they are not consulted. */
static Range phi_range(const Facts *facts, Value phi)
{
    const Function *fn = facts->fn;
    uint32_t bits = element_bits(type_of(fn, phi));
    ValueList inputs = operands_of(fn, phi);
    Range range = full_range(bits);
    bool is_first = true, rises = false, falls = false;
    for (uint32_t i = 0; inputs.count <= MOST_PHI_INPUTS && i < inputs.count; i++) {
        Value input = inputs.at[i], stepped;
        uint64_t step;
        if (match_with_const(fn, input, OP_ADD, &stepped, &step) && stepped == phi && flags_of(fn, input) & FLAG_NSW) {
            *(sign_extend(step, bits) > 0 ? &rises : &falls) = true;
        } else if (input != phi) {
            range = is_first ? known_range(fn, input) : range_union(range, known_range(fn, input));
            is_first = false;
        }
    }
    if (!rises && !falls)
        return range;
    uint64_t greatest = low_bits_mask(bits - 1);
    return range_between(falls ? ~greatest : (uint64_t)range_signed_min(range),
                         rises ? greatest : (uint64_t)range_signed_max(range), bits);
}

/* A sum that cannot wrap stops at the ends of its type. */
static Range sum_range(const Facts *facts, Value sum, uint32_t depth)
{
    const Function *fn = facts->fn;
    uint32_t bits = element_bits(type_of(fn, sum));
    Range x = find_range(facts, left_of(fn, sum), depth), y = find_range(facts, right_of(fn, sum), depth);
    int64_t greatest = (int64_t)low_bits_mask(bits - 1), low, high;
    if (!(flags_of(fn, sum) & FLAG_NSW))
        return range_sum(x, y);
    if (__builtin_add_overflow(range_signed_min(x), range_signed_min(y), &low) || !fits_signed(low, bits))
        low = -greatest - 1;
    if (__builtin_add_overflow(range_signed_max(x), range_signed_max(y), &high) || !fits_signed(high, bits))
        high = greatest;
    return range_between((uint64_t)low, (uint64_t)high, bits);
}

static Range derived_range(const Facts *facts, Value value, uint32_t depth)
{
    const Function *fn = facts->fn;
    uint32_t bits = element_bits(type_of(fn, value));
    if (is_pointer(type_of(fn, value)))
        return is_const(fn, value) ? known_range(fn, value)
                                   : range_between(is_known_nonzero(fn, value), UINT64_MAX, bits);
    Opcode op = depth-- ? op_of(fn, value) : OP_NONE;
    if (op == OP_PHI)
        return phi_range(facts, value);
    if (op == OP_ADD)
        return sum_range(facts, value, depth);
    if ((op == OP_ZEXT || op == OP_SEXT || op == OP_TRUNC) && has_range(fn, left_of(fn, value)))
        return range_resized(find_range(facts, left_of(fn, value), depth), bits, op == OP_SEXT);
    if (op == OP_MUL && flags_of(fn, value) & FLAG_NSW &&
        range_signed_min(find_range(facts, left_of(fn, value), depth)) >= 0 &&
        range_signed_min(find_range(facts, right_of(fn, value), depth)) >= 0)
        return range_between(0, low_bits_mask(bits - 1), bits);
    return known_range(fn, value);
}

static Range find_range(const Facts *facts, Value value, uint32_t depth)
{
    Range range = derived_range(facts, value, depth);
    return has_facts(facts, value) ? range_intersection(recorded_range(facts, value), range) : range;
}

Range refined_range(const Facts *facts, Value value)
{
    return find_range(facts, value, RANGE_DEPTH);
}

static Truth implied_by(Predicate known, Predicate asked)
{
    if (!is_equality(known) && !is_equality(asked) && predicate_is_signed(known) != predicate_is_signed(asked))
        return UNKNOWN;
    uint32_t possible = accepted_orders(known), accepted = accepted_orders(asked);
    return !(possible & ~accepted) ? KNOWN_TRUE : !(possible & accepted) ? KNOWN_FALSE : UNKNOWN;
}

bool facts_may_decide(const Facts *facts, Value x, Value y)
{
    Opcode op = op_of(facts->fn, x);
    return has_facts(facts, x) || has_facts(facts, y) ||
           (op != OP_LOAD && op != OP_CALL && op != OP_PARAM && op != OP_AND);
}

Truth decide_compare(const Facts *facts, Predicate predicate, Value x, Value y)
{
    const Fact *fact = latest_fact(facts, x);
    for (uint32_t i = 0; fact && i < FACTS_CONSULTED; i++, fact = earlier_fact(facts, fact)) {
        if (fact->other == y && implied_by(fact->predicate, predicate) != UNKNOWN)
            return implied_by(fact->predicate, predicate);
    }
    if (!has_range(facts->fn, x))
        return UNKNOWN;
    Range left = refined_range(facts, x);
    if (range_is_full(left) && !has_facts(facts, y))
        return UNKNOWN;
    return compare_ranges(predicate, left, refined_range(facts, y));
}
