/* What a GPU does that the CPU's instructions do not, for the kernels that run there. */
#include "backend/gpu/gpu.h"

#include "ir/analysis/known_bits.h"
#include "ir/cfg.h"
#include "ir/match.h"

/* ---- Before optimization ---- */

static Value reciprocal(Builder *b, Value x)
{
    return build_binary(b, OP_FDIV, const_float(b->fn, TYPE_F32, 1), x);
}

static Value on_pairs(Builder *b, Opcode op, Value value)
{
    Value halves[INLINE_OPERANDS];
    Type pair = vector_type(TYPE_F16, 2);
    uint32_t count = operand_count(b->fn, value);
    for (uint32_t i = 0; i < count; i++)
        halves[i] = build_convert(b, OP_BITCAST, pair, operand(b->fn, value, i));
    return build_convert(b, OP_BITCAST, TYPE_I32,
                         build_inst(b, (Inst){.op = op, .type = pair}, (ValueList){halves, count}));
}

static Value exact_instead(Builder *b, Value value)
{
    Value x = operand_count(b->fn, value) ? operand(b->fn, value, 0) : NO_VALUE;
    switch ((Intrinsic)inst_of(b->fn, value)->detail) {
    case INTRINSIC_ESTIMATE_EXP2: return build_call_named(b, "__heddle_exp2f", TYPE_F32, VALUES(x));
    case INTRINSIC_ESTIMATE_LOG2: return build_call_named(b, "__heddle_log2f", TYPE_F32, VALUES(x));
    case INTRINSIC_ESTIMATE_SINE: return build_call_named(b, "__heddle_sinf", TYPE_F32, VALUES(x));
    case INTRINSIC_ESTIMATE_COSINE: return build_call_named(b, "__heddle_cosf", TYPE_F32, VALUES(x));
    case INTRINSIC_ESTIMATE_RECIPROCAL: return reciprocal(b, x);
    case INTRINSIC_ESTIMATE_RECIPROCAL_ROOT: return reciprocal(b, build_unary(b, OP_SQRT, x));
    case INTRINSIC_ADD_HALVES: return on_pairs(b, OP_FADD, value);
    case INTRINSIC_MULTIPLY_HALVES: return on_pairs(b, OP_FMUL, value);
    case INTRINSIC_FUSE_HALVES: return on_pairs(b, OP_FMA, value);
    default: return NO_VALUE;
    }
}

bool replace_gpu_instructions(Function *fn)
{
    Value count = fn->value_count;
    for (Value value = 1; value < count; value++) {
        if (op_of(fn, value) != OP_INTRINSIC)
            continue;
        Builder b = builder_before(fn, value);
        Value replacement = exact_instead(&b, value);
        if (replacement)
            replace_value(fn, value, replacement);
        else if (inst_of(fn, value)->detail == INTRINSIC_PREFETCH)
            remove_value(fn, value);
    }
    return fn->value_count != count;
}

/* ---- Before widening ---- */

/* A GPU fuses, and converts a number that is out of range to the nearest that is in it. */
void round_as_gpu(Function *fn)
{
    for (Value value = fn->value_count; --value;) {
        Opcode op = op_of(fn, value);
        if (op == OP_FMULADD)
            inst_of(fn, value)->op = OP_FMA;
        if (!converts_to_integer(op) || element_bits(type_of(fn, value)) > 64)
            continue;
        Builder b = builder_before(fn, value);
        Type type = type_of(fn, value), word = element_bits(type) < 32 ? with_element(type, TYPE_I32) : type;
        Value nearest = build_saturating_conversion(&b, word, element_bits(word), left_of(fn, value), op == OP_FPTOSI);
        replace_value(fn, value, build_convert(&b, OP_TRUNC, type, nearest));
    }
}

static void split_access(Function *fn, Value value)
{
    VectorAccess access = vector_access_of(fn, value);
    Type element = element_type(access.type);
    Builder b = builder_before(fn, value);
    Value loaded = const_undef(fn, access.type);
    for (uint32_t lane = 0; lane < type_lanes(access.type); lane++) {
        Value address = build_lane_address(&b, &access, lane);
        Access how = access_at_offset(access.access, (uint64_t)lane * type_size(element));
        if (access.stored)
            build_store(&b, address, build_extract(&b, access.stored, lane), how);
        else
            loaded = build_insert(&b, loaded, build_load(&b, element, address, how), lane);
    }
    if (access.stored)
        remove_value(fn, value);
    else
        replace_value(fn, value, loaded);
}

bool split_vector_accesses(Function *fn)
{
    Value count = fn->value_count;
    for (Value value = 1; value < count; value++) {
        if (IS_AMONG(op_of(fn, value), OP_LOAD, OP_STORE) && is_vector(accessed_type(fn, value)))
            split_access(fn, value);
    }
    return fn->value_count != count;
}

/* ---- After it ---- */

/* On a GPU these give some number, where x86 would trap: a division by 0, and that of the lowest number by -1. */
static void guard_division(Function *fn, Value division)
{
    Inst inst = *inst_of(fn, division);
    Value x = left_of(fn, division), y = right_of(fn, division), one = const_int(fn, inst.type, 1);
    bool is_signed = inst.op == OP_SDIV || inst.op == OP_SREM;
    if (element_bits(inst.type) <= 64 && is_known_nonzero(fn, y) &&
        (!is_signed || !range_has(known_range(fn, y), UINT64_MAX)))
        return;
    Builder b = builder_before(fn, division);
    Value may_trap = is_signed ? build_compare(&b, ICMP_ULE, build_binary(&b, OP_ADD, y, one), one)
                               : build_compare_const(&b, ICMP_EQ, y, 0);
    Value result = build_inst(&b, inst, VALUES(x, build_select(&b, may_trap, one, y)));
    if (inst.op == OP_SDIV)
        result = build_select(&b, may_trap, build_negate(&b, x), result);
    replace_value(fn, division, result);
}

void guard_divisions(Function *fn)
{
    for (Value value = fn->value_count; --value;) {
        if (opcode_has(op_of(fn, value), TRAIT_DIVISION))
            guard_division(fn, value);
    }
}

/* A maximum or minimum soon stops changing, and a load is far cheaper than the loop that x86 needs for the update. */
static void look_before_update(Function *fn, Value update)
{
    Inst inst = *inst_of(fn, update);
    Builder b = builder_before(fn, update);
    Access look = inst.access;
    look.operation = 0;
    Value seen = build_load(&b, inst.type, left_of(fn, update), look);
    Value changes = build_compare(&b, ICMP_NE, build_updated(&b, update, seen), seen);
    Block before = b.block, after = split_block(fn, update), change = add_block(fn);
    builder_move_to_end(&b, before);
    build_branch(&b, changes, change, after);
    builder_move_to_end(&b, change);
    Value old = build_inst(&b, inst, VALUES(left_of(fn, update), right_of(fn, update)));
    build_jump(&b, after);
    Value result = add_phi(fn, after, inst.type);
    append_operand(fn, result, seen);
    append_operand(fn, result, old);
    replace_value(fn, update, result);
}

static bool is_relaxed_extreme(const Function *fn, Value value)
{
    Access access = inst_of(fn, value)->access;
    return op_of(fn, value) == OP_ATOMIC_RMW && access.ordering == ORDER_RELAXED &&
           IS_AMONG(access.operation, ATOMIC_SMAX, ATOMIC_SMIN, ATOMIC_UMAX, ATOMIC_UMIN);
}

/* A block's threads are all on one core. */
void relax_block_atomics(Function *fn)
{
    for (Value value = fn->value_count; --value;) {
        if (!opcode_has(op_of(fn, value), TRAIT_ACCESS))
            continue;
        Access *access = &inst_of(fn, value)->access;
        if (op_of(fn, value) == OP_FENCE && IS_AMONG(access->scope, SCOPE_BLOCK, SCOPE_WAVE))
            access->scope = SCOPE_THREAD;
        else if (op_of(fn, value) != OP_FENCE && access->ordering && access->scope == SCOPE_THREAD)
            drop_atomicity(fn, value);
        else if (is_relaxed_extreme(fn, value))
            look_before_update(fn, value);
    }
}
