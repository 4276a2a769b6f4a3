/* Tests for the ends of a loop's range, which the scalar loop can see to, so that lanes need not make them.
 *
 *     for (i = 0; i < n; i++) y[i] = (i > 0 ? x[i - 1] : 0) + x[min(i + 1, n - 1)];
 *
 * Method: a value that counts with the loop is compared with an invariant. If the two are equal in one of the first or
 *         the last few trips, then the outcome is the same in all those between.
 * Cost:   linear. */
#include "parallel/lanes/lane_loop.h"

#include "ir/cfg.h"
#include "ir/fold/fold.h"

enum { LONGEST_END = 8, LARGEST_SMALL_START = 100 };

typedef struct Ends {
    LaneLoop *loop;
    const SimpleLoop *simple;
    const Dominators *dominators;
    int64_t step; /* 1 or -1 */
} Ends;

/* Whether the counter keeps its order, read as the predicate does, through all the trips that are counted. */
static bool counts_in_order(const Ends *ends, Predicate predicate)
{
    const Function *fn = ends->loop->fn;
    const CountedExit *exit = &ends->loop->exit;
    bool is_signed = predicate_is_signed(predicate);
    if (op_of(fn, exit->counter.next) == OP_ADD && flags_of(fn, exit->counter.next) & (is_signed ? FLAG_NSW : FLAG_NUW))
        return true;
    bool starts_low = is_const(fn, exit->counter.start) && immediate_of(fn, exit->counter.start) <= LARGEST_SMALL_START;
    return starts_low && (exit->stays == ICMP_SLT || (exit->stays == ICMP_ULT && !is_signed));
}

/* Whether `x` is the counter plus `*offset`, and does not wrap where the predicate would notice. */
static bool match_counting(const Ends *ends, Value x, Predicate predicate, int64_t *offset)
{
    const Function *fn = ends->loop->fn;
    Value counter = ends->loop->exit.counter.phi, base;
    uint64_t bits;
    *offset = 0;
    if (x != counter && !(match_with_const(fn, x, OP_ADD, &base, &bits) && base == counter))
        return false;
    if (x != counter)
        *offset = signed_const(fn, right_of(fn, x));
    if (is_equality(predicate))
        return true;
    /* A flag promises something only of the trips that use the sum. */
    bool is_exact = x == counter || (predicate_is_signed(predicate) && flags_of(fn, x) & FLAG_NSW &&
                                     dominates(ends->dominators, block_of(fn, x), ends->simple->latch));
    return is_exact && counts_in_order(ends, predicate);
}

/* How many steps lead from `from` to `to`, if that is a small constant. */
static bool count_steps(const Ends *ends, Value from, Value to, int64_t offset, int64_t *steps)
{
    int64_t distance;
    if (!constant_distance(ends->loop->fn, from, to, &distance) || !fits_signed(distance, 8) || !fits_signed(offset, 8))
        return false;
    *steps = (distance - offset) * ends->step;
    return true;
}

/* If `x` meets `mark` near an end, leaves that end to the scalar loop, and gives the order of the two in between. */
static Predicate order_between_ends(const Ends *ends, Value x, Value mark, Predicate predicate)
{
    LaneLoop *loop = ends->loop;
    const CountedExit *exit = &loop->exit;
    int64_t offset, steps;
    if (varies_in(ends->simple, mark) || !match_counting(ends, x, predicate, &offset))
        return FCMP_FALSE;
    if (count_steps(ends, exit->counter.start, mark, offset, &steps) && steps >= 0 && steps < LONGEST_END) {
        loop->leading_trips = max_u32(loop->leading_trips, (uint32_t)steps + 1);
        return ends->step > 0 ? FCMP_OGT : FCMP_OLT;
    }
    if (!count_steps(ends, exit->bound, mark, offset, &steps))
        return FCMP_FALSE;
    bool reaches_bound = accepted_orders(exit->stays) & FCMP_OEQ;
    int64_t trips_after = -steps - !reaches_bound;
    if (trips_after < 0 || trips_after >= LONGEST_END)
        return FCMP_FALSE;
    loop->trailing_trips = max_u32(loop->trailing_trips, (uint32_t)trips_after + !exit->is_after_step);
    return ends->step > 0 ? FCMP_OLT : FCMP_OGT;
}

static void settle_test(const Ends *ends, Value value)
{
    LaneLoop *loop = ends->loop;
    Function *fn = loop->fn;
    bool is_test = op_of(fn, value) == OP_ICMP;
    Predicate predicate = is_test ? predicate_of(fn, value) : min_max_predicate(op_of(fn, value));
    uint32_t side = !varies_in(ends->simple, left_of(fn, value));
    Predicate order = order_between_ends(ends, operand(fn, value, side), operand(fn, value, !side), predicate);
    if (!order)
        return;
    Value outcome;
    if (is_test)
        outcome =
            const_bits(fn, TYPE_I1, (accepted_orders(side ? predicate_swapped(predicate) : predicate) & order) != 0);
    else
        outcome = operand(fn, value, accepted_orders(predicate) & order ? side : !side);
    map_slot(loop->arena, &loop->settled, value)->number = outcome;
}

void settle_end_tests(LaneLoop *loop, const SimpleLoop *simple, const Dominators *dominators)
{
    const Function *fn = loop->fn;
    const CountedExit *exit = &loop->exit;
    Ends ends = {loop, simple, dominators, signed_const(fn, exit->counter.step)};
    bool tests_each_trip = exit->block == (exit->is_after_step ? simple->latch : simple->loop->header);
    if (simple->loop->first_child || loop->early_exits.count || loop->bound_load || !tests_each_trip ||
        (ends.step != 1 && ends.step != -1) || !is_integer(type_of(fn, exit->counter.phi)))
        return;
    /* The scalar loop's math would give other last bits than that of the lanes. */
    BlockArray blocks = simple->loop->blocks;
    for (uint32_t i = 0; i < blocks.count && loop->permission != LANES_IF_PROVEN; i++) {
        for_each_value (fn, blocks.at[i], value) {
            if (op_of(fn, value) == OP_CALL)
                return;
        }
    }
    Value own_test = operand(fn, terminator_of(fn, exit->block), 0);
    for (uint32_t i = 0; i < blocks.count; i++) {
        for_each_value (fn, blocks.at[i], value) {
            if (value != own_test && (op_of(fn, value) == OP_ICMP || opcode_has(op_of(fn, value), TRAIT_MIN_MAX)))
                settle_test(&ends, value);
        }
    }
}
