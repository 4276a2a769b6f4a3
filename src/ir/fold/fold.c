/* The folder's entry, and its rules for vectors and loads. */
#include "ir/fold/rules.h"

#include <assert.h>

static bool has_narrow_lanes(const Function *fn, Value value)
{
    return is_literal(fn, value) && element_bits(type_of(fn, value)) <= 64;
}

static Value fold_extract(Builder *b, Inst *inst)
{
    Function *fn = b->fn;
    Value vector = inst->args[0];
    if (op_of(fn, vector) == OP_SPLAT)
        return left_of(fn, vector);
    if (is_const(fn, vector))
        return const_bits(fn, inst->type, immediate_of(fn, vector));
    uint64_t lane, other;
    if (!match_const(fn, inst->args[1], &lane))
        return NO_VALUE;
    for (uint32_t step = 0; step < MAX_LANES; step++) {
        uint32_t lanes = type_lanes(type_of(fn, vector));
        if (lane >= lanes || op_of(fn, vector) == OP_UNDEF)
            return const_undef(fn, inst->type);
        if (has_narrow_lanes(fn, vector))
            return const_bits(fn, inst->type, const_lane(fn, vector, (uint32_t)lane));
        if (op_of(fn, vector) == OP_SPLAT)
            return left_of(fn, vector);
        if (op_of(fn, vector) == OP_INSERT && match_const(fn, operand(fn, vector, 2), &other)) {
            if (other == lane)
                return right_of(fn, vector);
            vector = left_of(fn, vector);
        } else if (op_of(fn, vector) == OP_SHUFFLE && has_narrow_lanes(fn, operand(fn, vector, 2))) {
            lane = const_lane(fn, operand(fn, vector, 2), (uint32_t)lane);
            lanes = type_lanes(type_of(fn, left_of(fn, vector)));
            vector = lane < lanes ? left_of(fn, vector) : right_of(fn, vector);
            lane -= lane < lanes ? 0 : lanes;
        } else {
            break;
        }
    }
    inst->args[0] = vector;
    inst->args[1] = const_bits(fn, TYPE_I32, lane);
    return NO_VALUE;
}

static bool is_literal_or_undef(const Function *fn, Value value)
{
    return has_narrow_lanes(fn, value) || (op_of(fn, value) == OP_UNDEF && element_bits(type_of(fn, value)) <= 64);
}

static uint64_t lane_or_zero(const Function *fn, Value vector, uint64_t lane)
{
    bool is_known = is_literal(fn, vector) && lane < type_lanes(type_of(fn, vector));
    return is_known ? const_lane(fn, vector, (uint32_t)lane) : 0;
}

/* A chain of inserts that fills each lane in order may only put a vector back together, or repeat one scalar. */
static Value fold_filled_vector(Builder *b, const Inst *last)
{
    const Function *fn = b->fn;
    Value scalar = last->args[1], whole = op_of(fn, scalar) == OP_EXTRACT ? left_of(fn, scalar) : NO_VALUE;
    bool repeats = true, reassembles = whole && type_of(fn, whole) == last->type;
    const Inst *insert = last;
    for (uint32_t lane = type_lanes(last->type); lane--; insert = inst_of(fn, resolve(fn, insert->args[0]))) {
        if (insert->op != OP_INSERT || !const_equals(fn, resolve(fn, insert->args[2]), lane))
            return NO_VALUE;
        Value element = resolve(fn, insert->args[1]);
        repeats &= element == scalar;
        reassembles = reassembles && op_of(fn, element) == OP_EXTRACT && left_of(fn, element) == whole &&
                      const_equals(fn, right_of(fn, element), lane);
        if (!repeats && !reassembles)
            return NO_VALUE;
    }
    return reassembles ? whole : build_splat(b, type_lanes(last->type), scalar);
}

static Value fold_insert(Builder *b, const Inst *inst)
{
    Function *fn = b->fn;
    Value vector = inst->args[0], element = inst->args[1];
    if (op_of(fn, element) == OP_UNDEF)
        return vector;
    if (op_of(fn, element) == OP_EXTRACT && left_of(fn, element) == vector && right_of(fn, element) == inst->args[2])
        return vector;
    Value whole = fold_filled_vector(b, inst);
    if (whole)
        return whole;
    uint64_t lane, lanes[MAX_LANES];
    if (!is_const(fn, element) || !is_literal_or_undef(fn, vector) || !match_const(fn, inst->args[2], &lane))
        return NO_VALUE;
    for (uint32_t i = 0; i < type_lanes(inst->type); i++)
        lanes[i] = i == lane || !is_literal(fn, vector) ? immediate_of(fn, element) : const_lane(fn, vector, i);
    return const_from_lanes(fn, inst->type, lanes);
}

/* The operand of an earlier shuffle, if a shuffle of that one only takes the operand out again. */
static Value recovered_operand(const Function *fn, const Inst *inst)
{
    Value earlier = inst->args[0], choice = inst->args[2];
    if (op_of(fn, earlier) != OP_SHUFFLE || type_of(fn, left_of(fn, earlier)) != inst->type ||
        !has_narrow_lanes(fn, operand(fn, earlier, 2)))
        return NO_VALUE;
    uint32_t count = type_lanes(inst->type);
    bool is_left = true, is_right = true;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t lane = const_lane(fn, choice, i);
        if (lane >= type_lanes(type_of(fn, earlier)))
            return NO_VALUE;
        uint64_t origin = const_lane(fn, operand(fn, earlier, 2), (uint32_t)lane);
        is_left &= origin == i;
        is_right &= origin == i + count;
    }
    return is_left || is_right ? operand(fn, earlier, is_right) : NO_VALUE;
}

static Value fold_shuffle(Builder *b, Inst *inst)
{
    Function *fn = b->fn;
    Value x = inst->args[0], y = inst->args[1], choice = inst->args[2];
    if (!has_narrow_lanes(fn, choice))
        return NO_VALUE;
    uint32_t count = type_lanes(inst->type), source_count = type_lanes(type_of(fn, x));
    bool is_x = count == source_count, is_y = is_x;
    uint64_t lanes[MAX_LANES];
    for (uint32_t i = 0; i < count; i++) {
        uint64_t lane = const_lane(fn, choice, i);
        is_x &= lane == i || lane == UINT32_MAX;
        is_y &= lane == i + count || lane == UINT32_MAX;
        lanes[i] = lane < source_count ? lane_or_zero(fn, x, lane) : lane_or_zero(fn, y, lane - source_count);
    }
    if (is_x || is_y)
        return is_x ? x : y;
    if (is_literal_or_undef(fn, x) && is_literal_or_undef(fn, y))
        return const_from_lanes(fn, inst->type, lanes);
    if (op_of(fn, x) == OP_INSERT && is_const(fn, choice) &&
        const_equals(fn, operand(fn, x, 2), immediate_of(fn, choice)))
        return become(b, inst, OP_SPLAT, 0, right_of(fn, x), NO_VALUE);
    return recovered_operand(fn, inst);
}

static Value fold_reduce(Builder *b, const Inst *inst)
{
    Function *fn = b->fn;
    Value vector = inst->args[0];
    Opcode combine = (Opcode)inst->detail;
    bool is_idempotent = combine == OP_AND || combine == OP_OR || opcode_has(combine, TRAIT_MIN_MAX);
    if (is_idempotent && (op_of(fn, vector) == OP_SPLAT || is_const(fn, vector)))
        return build_extract(b, vector, 0);
    if (!has_narrow_lanes(fn, vector) || !is_integer(inst->type))
        return NO_VALUE;
    Value result = const_bits(fn, inst->type, const_lane(fn, vector, 0));
    for (uint32_t i = 1; i < type_lanes(type_of(fn, vector)); i++)
        result = build_binary(b, combine, result, const_bits(fn, inst->type, const_lane(fn, vector, i)));
    return result;
}

static Value fold_vector(Builder *b, Inst *inst)
{
    Function *fn = b->fn;
    switch ((Opcode)inst->op) {
    case OP_SPLAT:
        if (op_of(fn, inst->args[0]) == OP_UNDEF)
            return const_undef(fn, inst->type);
        return is_const(fn, inst->args[0]) ? const_bits(fn, inst->type, immediate_of(fn, inst->args[0])) : NO_VALUE;
    case OP_EXTRACT: return fold_extract(b, inst);
    case OP_INSERT: return fold_insert(b, inst);
    case OP_SHUFFLE: return fold_shuffle(b, inst);
    default: assert(inst->op == OP_REDUCE); return fold_reduce(b, inst);
    }
}

static Value fold_load(Function *fn, const Inst *inst)
{
    Value address = inst->args[0];
    if (op_of(fn, address) == OP_SPACE_CAST)
        address = left_of(fn, address);
    if (op_of(fn, address) != OP_GLOBAL || !access_is_plain(inst->access))
        return NO_VALUE;
    return fold_constant_load(fn, inst->type, global_of(fn, address), (int64_t)immediate_of(fn, address));
}

/* A mask that is all on or all off needs no masked operation. */
static Value fold_masked_access(Builder *b, Inst *inst)
{
    bool is_load = inst->op == OP_MASKED_LOAD;
    Value *mask = &inst->args[is_load ? 1 : 2];
    if (is_load && const_equals(b->fn, *mask, 0))
        return const_bits(b->fn, inst->type, 0);
    if (const_equals(b->fn, *mask, 1)) {
        inst->op = is_load ? OP_LOAD : OP_STORE;
        *mask = NO_VALUE;
    }
    return NO_VALUE;
}

/* Zero is as good a choice for an undefined operand as any, and keeps known bits true. */
static bool settle_operands(Function *fn, Inst *inst)
{
    bool are_literal = true;
    for (uint32_t i = 0; i < opcode_table[inst->op].operand_count; i++) {
        if (op_of(fn, inst->args[i]) == OP_UNDEF && inst->op != OP_SELECT && inst->op != OP_BITCAST)
            inst->args[i] = const_bits(fn, type_of(fn, inst->args[i]), 0);
        are_literal &= is_literal(fn, inst->args[i]);
    }
    return are_literal;
}

static Value fold_lanewise(Builder *b, Inst *inst)
{
    Function *fn = b->fn;
    if (function_has(fn, ATTR_STRICT_FP) && (opcode_has((Opcode)inst->op, TRAIT_ROUNDS) || inst->op == OP_FCMP))
        return NO_VALUE;
    if (settle_operands(fn, inst)) {
        Value constant = evaluate_constant(fn, inst);
        if (constant)
            return constant;
    } else if (is_literal(fn, inst->args[0]) && opcode_has((Opcode)inst->op, TRAIT_COMMUTES) &&
               !is_literal(fn, inst->args[1])) {
        Value swapped = inst->args[0];
        inst->args[0] = inst->args[1];
        inst->args[1] = swapped;
    }

    switch ((Opcode)inst->op) {
    case OP_AND:
    case OP_OR:
    case OP_XOR: return fold_bitwise(b, inst);
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR:
    case OP_FSHL:
    case OP_FSHR: return fold_shift(b, inst);
    case OP_ICMP: return fold_integer_compare(b, inst);
    case OP_FCMP: return fold_float(b, inst);
    case OP_SELECT: return fold_select(b, inst);
    case OP_PTR_ADD: return fold_ptr_add(b, inst);
    default:
        if (opcode_has((Opcode)inst->op, TRAIT_CONVERSION))
            return fold_conversion(b, inst);
        return is_float(inst->type) ? fold_float(b, inst) : fold_arithmetic(b, inst);
    }
}

Value fold_inst(Builder *b, Inst *inst)
{
    Opcode op = (Opcode)inst->op;
    if (is_lanewise(op))
        return fold_lanewise(b, inst);
    if (opcode_has(op, TRAIT_ACROSS_LANES))
        return fold_vector(b, inst);
    if (op == OP_MASKED_LOAD || op == OP_MASKED_STORE)
        return fold_masked_access(b, inst);
    return op == OP_LOAD ? fold_load(b->fn, inst) : NO_VALUE;
}

Block successor_for(const Function *fn, Block block, uint64_t tested)
{
    const BlockInfo *info = block_info(fn, block);
    if (op_of(fn, info->last) == OP_BRANCH)
        return info->successors.at[!tested];
    uint32_t low = 0, high = info->cases.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (info->cases.at[middle].value == tested)
            return info->cases.at[middle].target;
        if (info->cases.at[middle].value < tested)
            low = middle + 1;
        else
            high = middle;
    }
    return info->successors.at[0];
}
