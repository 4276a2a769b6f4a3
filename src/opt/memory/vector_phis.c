/* Joins the phis of a vector's lanes into one, so that a loop does not take it apart and rebuild it each time.
 *
 *     a = phi(0, v[0]);  b = phi(0, v[1]);  v = {a, b} + x   =>   p = phi({0, 0}, v);  a = p[0];  b = p[1];  ...
 *
 * Folding then removes the inserts. Phis that no whole vector flows into are left alone. */
#include "opt/memory/vector_phis.h"

enum { DEEPEST_SEARCH = 3, MOST_PREDECESSORS = 8 };

/* False unless a chain of inserts sets each lane in order. */
static bool list_lanes(const Function *fn, Value vector, Value *lanes)
{
    for (uint32_t lane = type_lanes(type_of(fn, vector)); lane--; vector = operand(fn, vector, 0)) {
        if (op_of(fn, vector) != OP_INSERT || !const_equals(fn, operand(fn, vector, 2), lane))
            return false;
        lanes[lane] = operand(fn, vector, 1);
    }
    return true;
}

static bool are_phis_of_one_block(const Function *fn, const Value *lanes, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (op_of(fn, lanes[i]) != OP_PHI || block_of(fn, lanes[i]) != block_of(fn, lanes[0]))
            return false;
    }
    return operand_count(fn, lanes[0]) <= MOST_PREDECESSORS;
}

/* Judges by the last lane, which a vector of the same length must give. */
static bool comes_from_vector(const Function *fn, Value last, uint32_t count, uint32_t depth)
{
    if (op_of(fn, last) == OP_EXTRACT)
        return type_lanes(type_of(fn, operand(fn, last, 0))) == count &&
               const_equals(fn, operand(fn, last, 1), count - 1);
    if (op_of(fn, last) != OP_PHI || depth == DEEPEST_SEARCH || operand_count(fn, last) > MOST_PREDECESSORS)
        return false;
    for (uint32_t i = 0; i < operand_count(fn, last); i++) {
        if (comes_from_vector(fn, operand(fn, last, i), count, depth + 1))
            return true;
    }
    return false;
}

static void join(Function *fn, Type type, const Value *lanes, ValueArray *assembled, Arena *arena)
{
    Block block = block_of(fn, lanes[0]);
    Value phi = add_phi(fn, block, type);
    for (uint32_t i = 0; i < predecessors_of(fn, block).count; i++) {
        Builder b = builder_before(fn, terminator_of(fn, predecessors_of(fn, block).at[i]));
        Value input = const_undef(fn, type);
        for (uint32_t lane = 0; lane < type_lanes(type); lane++)
            input = build_insert(&b, input, operand(fn, lanes[lane], i), lane);
        append_operand(fn, phi, input);
        array_push(arena, assembled, input);
    }
    Builder b = builder_before(fn, first_non_phi(fn, block));
    for (uint32_t lane = 0; lane < type_lanes(type); lane++) {
        /* A phi may have served for several lanes. */
        if (op_of(fn, lanes[lane]) == OP_PHI)
            replace_value(fn, lanes[lane], build_extract(&b, phi, lane));
    }
}

void join_lane_phis(Function *fn, ValueArray *assembled, Arena *arena)
{
    while (assembled->count) {
        Value vector = array_pop(assembled), lanes[MAX_LANES];
        Type type = type_of(fn, vector);
        uint32_t count = type_lanes(type);
        if (list_lanes(fn, vector, lanes) && are_phis_of_one_block(fn, lanes, count) &&
            comes_from_vector(fn, lanes[count - 1], count, 0))
            join(fn, type, lanes, assembled, arena);
    }
}
