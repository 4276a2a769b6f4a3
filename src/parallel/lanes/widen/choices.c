/* Which lane has won a search: see idioms/choices.c.
 *
 * For each leader, a lane keeps a mark: how many iterations had run by the end of the step in which it last chose, or
 * 0. That is a multiple of the width, so adding the lanes' numbers gives keys in the order of the iterations. */
#include "parallel/lanes/widen/widen.h"

#include "ir/fold/fold.h"

#include <assert.h>

/* As wide as the masks mostly are. */
static Type mark_type(const Widener *w)
{
    return w->loop->lanes_bits == 64 ? TYPE_I64 : TYPE_I32;
}

Value first_marks(Widener *w)
{
    return const_bits(w->into, wide_type(w, mark_type(w)), 0);
}

Value next_marks(Widener *w, Value marks, Value has_chosen, Value trips_run)
{
    Value now = broadcast(w, build_resize(&w->b, mark_type(w), trips_run, false));
    return blend(w, build_binary(&w->b, OP_AND, w->entry_mask, has_chosen), now, marks);
}

static Opcode extreme_of(Predicate beats)
{
    bool is_greater = accepted_orders(beats) & FCMP_OGT;
    if (!predicate_is_integer(beats))
        return is_greater ? OP_FMAX : OP_FMIN;
    if (predicate_is_signed(beats))
        return is_greater ? OP_SMAX : OP_SMIN;
    return is_greater ? OP_UMAX : OP_UMIN;
}

Value winning_lane(Widener *w, const Carried *leader, Value values, Value marks)
{
    assert(leader->kind == CARRY_CHOICE);
    Builder *b = &w->b;
    Value keys = build_binary(b, OP_ADD, marks, lane_numbers(w, mark_type(w), 1));
    bool first_wins = leader->beats && !(accepted_orders(leader->beats) & FCMP_OEQ);
    if (leader->beats) {
        /* If the search began with a NaN, all lanes still hold it. */
        Value best = broadcast(w, build_reduce(b, extreme_of(leader->beats), values));
        Value is_best = build_compare(b, predicate_is_integer(leader->beats) ? ICMP_EQ : FCMP_UEQ, values, best);
        keys = blend(w, is_best, keys, const_int(w->into, type_of(w->into, keys), first_wins ? INT32_MAX : 0));
    }
    Value key = build_reduce(b, first_wins ? OP_SMIN : OP_SMAX, keys);
    return build_binary_const(b, OP_AND, build_resize(b, TYPE_I64, key, false), w->width - 1);
}
