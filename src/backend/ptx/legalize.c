/* Rewrites the operations that PTX has no instruction for. */
#include "backend/gpu/gpu.h"
#include "backend/ptx/ptx.h"

/* Whether the operation reads the unspecified bits above a narrow integer, or needs arithmetic that a predicate or a
 * half lacks. */
static bool needs_promotion(const Function *fn, Value value)
{
    Opcode op = op_of(fn, value);
    if (!opcode_has(op, TRAIT_ARITHMETIC | TRAIT_COMPARISON) && !converts_to_integer(op) && !converts_from_integer(op))
        return false;
    Type type = type_of(fn, value), source = type_of(fn, operand(fn, value, 0));
    if (opcode_has(op, TRAIT_BITWISE) || (op == OP_FMA && type == TYPE_F16))
        return false;
    if (op == OP_ADD || op == OP_SUB || op == OP_MUL || (op == OP_SHL && is_const(fn, operand(fn, value, 1))))
        return type == TYPE_I1;
    return element_bits(source) < 32 || (type != TYPE_I1 && element_bits(type) < 32) ||
           (type == TYPE_I1 && converts_to_integer(op));
}

static bool needs_expansion(const Function *fn, Value value)
{
    Opcode op = op_of(fn, value);
    bool is_wide = type_of(fn, value) == TYPE_I64;
    return opcode_has(op, TRAIT_OVERFLOW_TEST) || (is_wide && (op == OP_FSHL || op == OP_FSHR || op == OP_BSWAP));
}

static bool has_bfloat_instruction(const Function *fn, Value value)
{
    enum { FIRST_SM_WITH_BFLOAT = 80 };
    return op_of(fn, value) == OP_FPTRUNC && type_of(fn, operand(fn, value, 0)) == TYPE_F32 &&
           fn->module->target.sm >= FIRST_SM_WITH_BFLOAT;
}

static bool has_atomic_instruction(const Inst *inst)
{
    if (type_bits(inst->type) < 32)
        return false;
    if (inst->op == OP_CMPXCHG)
        return true;
    switch (inst->access.operation) {
    case ATOMIC_NAND:
    case ATOMIC_FMAX:
    case ATOMIC_FMIN: return false;
    case ATOMIC_INC_WRAP:
    case ATOMIC_DEC_WRAP: return inst->type == TYPE_I32;
    default: return true;
    }
}

static Value load_in_pieces(Builder *b, Type type, Value address, Access access)
{
    Type element = element_type(type), bits = as_integer(element), piece = integer_type(8 * access_align(access));
    Value result = const_undef(b->fn, type);
    for (uint32_t lane = 0, size = type_size(element); lane < type_lanes(type); lane++) {
        Value whole = NO_VALUE;
        for (uint32_t at = 0; at < size; at += access_align(access)) {
            Value part =
                build_resize(b, bits, build_load(b, piece, build_offset(b, address, lane * size + at), access), false);
            whole = at ? build_binary(b, OP_OR, whole, build_binary_const(b, OP_SHL, part, 8 * (int64_t)at)) : part;
        }
        result = build_insert(b, result, build_reinterpret(b, element, whole), lane);
    }
    return result;
}

static void store_in_pieces(Builder *b, Value address, Value x, Access access)
{
    Type type = type_of(b->fn, x), bits = as_integer(element_type(type)),
         piece = integer_type(8 * access_align(access));
    for (uint32_t lane = 0, size = type_size(bits); lane < type_lanes(type); lane++) {
        Value whole = build_reinterpret(b, bits, build_extract(b, x, lane));
        for (uint32_t at = 0; at < size; at += access_align(access)) {
            Value part = at ? build_binary_const(b, OP_LSHR, whole, 8 * (int64_t)at) : whole;
            build_store(b, build_offset(b, address, lane * size + at), build_resize(b, piece, part, false), access);
        }
    }
}

static void legalize_value(Function *fn, Value value)
{
    Inst inst = *inst_of(fn, value);
    Builder b = builder_before(fn, value);
    b.is_verbatim = true;

    Value without_bfloat = has_bfloat_instruction(fn, value) ? NO_VALUE : build_bfloat_conversion(&b, value);
    if (without_bfloat) {
        replace_value(fn, value, without_bfloat);
    } else if (needs_promotion(fn, value)) {
        replace_value(fn, value, build_promoted(&b, value, TYPE_I32));
    } else if (inst.op == OP_CTZ) {
        replace_value(fn, value, build_unary(&b, OP_CLZ, build_unary(&b, OP_BITREVERSE, operand(fn, value, 0))));
    } else if (needs_expansion(fn, value)) {
        replace_value(fn, value, build_expanded(&b, value));
    } else if (is_atomic_update(fn, value) && !has_atomic_instruction(&inst)) {
        expand_atomic(fn, value);
    } else if (inst.op == OP_LOAD && access_align(inst.access) < type_size(element_type(inst.type))) {
        replace_value(fn, value, load_in_pieces(&b, inst.type, operand(fn, value, 0), inst.access));
    } else if (inst.op == OP_STORE &&
               access_align(inst.access) < type_size(element_type(type_of(fn, operand(fn, value, 1))))) {
        store_in_pieces(&b, operand(fn, value, 0), operand(fn, value, 1), inst.access);
        remove_value(fn, value);
    }
}

/* What this adds has higher indices, so it is legalized in its turn. */
void legalize_for_ptx(Function *fn)
{
    for (Value value = 1; value < fn->value_count; value++) {
        if (block_of(fn, value))
            legalize_value(fn, value);
    }
}
