/* Stores to one element at the ends of a branch's arms become one store where the arms join.
 *
 *     if (c) a[i] += x; else a[i] += y;   =>   t = c ? a[i] + x : a[i] + y;  a[i] = t;
 *
 * Lanes run one arm after the other, and a load has to wait long for a masked store to the same place.
 *
 * Cost:   linear. */
#include "parallel/lanes/lane_loop.h"

#include "ir/cfg.h"

/* The store after which the block only jumps, if there is one. */
static Value final_store(const Function *fn, Block block)
{
    if (successors_of(fn, block).count != 1)
        return NO_VALUE;
    Value value = previous_value(fn, terminator_of(fn, block));
    while (value && !has_effects(fn, value) && !may_read_memory(fn, value))
        value = previous_value(fn, value);
    return op_of(fn, value) == OP_STORE && access_is_plain(inst_of(fn, value)->access) ? value : NO_VALUE;
}

static bool store_alike(const Function *fn, Value one, Value other)
{
    int64_t distance;
    return other && inst_of(fn, one)->detail == inst_of(fn, other)->detail &&
           accessed_type(fn, one) == accessed_type(fn, other) &&
           constant_distance(fn, operand(fn, one, 0), operand(fn, other, 0), &distance) && !distance;
}

/* For a value that is known in advance. */
static Value compute_again(Builder *b, Value value)
{
    if (is_floating(b->fn, value))
        return value;
    Value operands[INLINE_OPERANDS];
    uint32_t count = operand_count(b->fn, value);
    for (uint32_t i = 0; i < count; i++)
        operands[i] = compute_again(b, operand(b->fn, value, i));
    return build_inst(b, *inst_of(b->fn, value), (ValueList){operands, count});
}

static bool join_stores_at(Function *fn, Block join)
{
    BlockArray arms = predecessors_of(fn, join);
    Value first = arms.count > 1 ? final_store(fn, arms.at[0]) : NO_VALUE;
    if (!first || !is_known_in_advance(fn, operand(fn, first, 0)))
        return false;
    for (uint32_t i = 1; i < arms.count; i++) {
        if (!store_alike(fn, first, final_store(fn, arms.at[i])))
            return false;
    }
    Value stored = add_phi(fn, join, accessed_type(fn, first));
    Builder b = builder_before(fn, first_non_phi(fn, join));
    b.loc = loc_of(fn, first);
    build_store(&b, compute_again(&b, operand(fn, first, 0)), stored, inst_of(fn, first)->access);
    for (uint32_t i = 0; i < arms.count; i++) {
        Value store = final_store(fn, arms.at[i]);
        append_operand(fn, stored, operand(fn, store, 1));
        remove_value(fn, store);
    }
    return true;
}

bool join_stores(const LaneLoop *loop)
{
    Function *fn = loop->iteration;
    BlockArray order = reverse_postorder(fn, loop->arena);
    bool has_changed = false;
    for (uint32_t i = 0; i < order.count; i++)
        has_changed |= join_stores_at(fn, order.at[i]);
    return has_changed;
}
