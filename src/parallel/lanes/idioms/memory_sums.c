/* Reductions that stay in memory, because the optimizer cannot tell that the loop's other accesses miss them.
 *
 *     *total += x[i];        if (x[i] > 0) stats->count++;
 *
 * A step combines its lanes and stores once. The proof then sees an ordinary store to one place, and keeps all other
 * accesses away from it.
 *
 * Method: either the loop carries the total, and stores a copy in each iteration; or it loads the total, and then the
 *         load gives way to the identity, so that each lane computes only its own share.
 *         An update of `table[index[i]]` is done by one lane after the other, so it need not be associative.
 * Cost:   linear for each such store. */
#include "parallel/lanes/lane_loop.h"

enum { LONGEST_CHAIN = 4 };

/* The load of `address` that `value` is computed from by one reduction, which nothing else has a part of. */
static Value find_loaded_total(const Function *fn, const uint32_t *uses, Value value, Value address, Opcode *combine,
                               uint32_t depth)
{
    if (uses[value] != 1 || !depth)
        return NO_VALUE;
    if (op_of(fn, value) == OP_LOAD)
        return operand(fn, value, 0) == address && access_is_plain(inst_of(fn, value)->access) ? value : NO_VALUE;
    for (uint32_t i = 0; i < operand_count(fn, value); i++) {
        Opcode link = reduction_link(fn, value, i);
        if (!link || (*combine && link != *combine))
            continue;
        Value load = find_loaded_total(fn, uses, operand(fn, value, i), address, &link, depth - 1);
        if (load) {
            *combine = link;
            return load;
        }
    }
    return NO_VALUE;
}

static bool follows_without_writes(const Function *fn, Value load, Value store)
{
    Value value = load;
    while (value && value != store && !may_write_memory(fn, value))
        value = next_value(fn, value);
    return value == store;
}

static const Carried *stored_reduction(const LaneLoop *loop, Value store)
{
    for (uint32_t i = 0; i < loop->carried.count && loop->copying_stores; i++) {
        const Carried *carried = &loop->carried.at[i];
        if (carried->kind == CARRY_REDUCTION &&
            iteration_result(loop, carried->result) == operand(loop->iteration, store, 1))
            return carried;
    }
    return NULL;
}

/* Says whether it is a copy of a carried total. */
static bool consider_store(LaneLoop *loop, Value store)
{
    Function *fn = loop->iteration;
    Value address = operand(fn, store, 0), stored = operand(fn, store, 1);
    MemorySum sum = {.store = store, .carried = stored_reduction(loop, store)};
    if (sum.carried) {
        if (is_masked(loop, store))
            return false;
        sum.combine = sum.carried->combine;
    } else {
        Value load = find_loaded_total(fn, count_uses(fn, loop->arena), stored, address, &sum.combine, LONGEST_CHAIN);
        if (!load || !sum.combine || !follows_without_writes(fn, load, store))
            return false;
        replace_value(fn, load, reduction_identity(fn, sum.combine, type_of(fn, stored)));
    }
    array_push(loop->arena, &loop->memory_sums, sum);
    return sum.carried;
}

/* The load goes, so that the proof sees only a store that keeps its own order. */
static void consider_indirect_update(LaneLoop *loop, Value store)
{
    Function *fn = loop->iteration;
    Value update = operand(fn, store, 1);
    if (!IS_AMONG(op_of(fn, update), OP_ADD, OP_SUB, OP_AND, OP_OR, OP_XOR, OP_FADD, OP_FSUB, OP_FMUL, OP_FMULADD) &&
        !opcode_has(op_of(fn, update), TRAIT_MIN_MAX))
        return;
    for (uint32_t i = 0; i < operand_count(fn, update); i++) {
        Value load = operand(fn, update, i);
        if (match_unary(fn, load, OP_LOAD) != operand(fn, store, 0) || !access_is_plain(inst_of(fn, load)->access) ||
            !follows_without_writes(fn, load, store))
            continue;
        const uint32_t *uses = count_uses(fn, loop->arena);
        if (uses[load] == 1 && uses[update] == 1) {
            replace_value(fn, load, const_undef(fn, type_of(fn, load)));
            array_push(loop->arena, &loop->memory_sums, (MemorySum){.store = store, .loaded_operand = i});
        }
        return;
    }
}

bool find_memory_sums(LaneLoop *loop)
{
    const Function *fn = loop->iteration;
    uint32_t copies = 0;
    bool is_tried = loop->permission == LANES_IF_PROVEN && !loop->analysis.forest.loops.count;
    for (Value value = 1, count = fn->value_count; is_tried && value < count; value++) {
        if (op_of(fn, value) != OP_STORE || !block_of(fn, value) || accessed_type(fn, value) == TYPE_I1 ||
            is_packed(loop, value))
            continue;
        if (is_uniform(&loop->plan.divergence, operand(fn, value, 0)))
            copies += consider_store(loop, value);
        else if (access_pattern(loop, value) == PATTERN_INDEXED)
            consider_indirect_update(loop, value);
    }
    return copies == loop->copying_stores || refuse(loop, "it stores the running value of a reduction");
}

const MemorySum *memory_sum_of(const LaneLoop *loop, Value store)
{
    for (uint32_t i = 0; i < loop->memory_sums.count; i++) {
        if (loop->memory_sums.at[i].store == store)
            return &loop->memory_sums.at[i];
    }
    return NULL;
}
