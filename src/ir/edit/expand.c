#include "ir/edit/expand.h"

#include <assert.h>
#include <math.h>

Value build_lane_by_lane(Builder *b, Value value)
{
    Function *fn = b->fn;
    Inst scalar = *inst_of(fn, value);
    Type type = scalar.type;
    scalar.type = element_type(type);
    bool gives_mask = scalar.type == TYPE_I1;
    Value result = const_bits(fn, gives_mask ? with_element(type, TYPE_I32) : type, 0);
    for (uint32_t lane = 0; lane < type_lanes(type); lane++) {
        Value operands[INLINE_OPERANDS];
        uint32_t count = operand_count(fn, value);
        for (uint32_t i = 0; i < count; i++) {
            Value x = operand(fn, value, i);
            operands[i] = is_vector(type_of(fn, x)) ? build_extract(b, x, lane) : x;
        }
        Value element = build_inst(b, scalar, (ValueList){operands, count});
        result = build_insert(b, result, gives_mask ? build_resize(b, TYPE_I32, element, true) : element, lane);
    }
    return gives_mask ? build_compare_const(b, ICMP_SLT, result, 0) : result;
}

/* ---- Floating point ---- */

static Value to_element(Builder *b, Opcode op, Type element, Value x)
{
    return build_convert(b, op, with_element(type_of(b->fn, x), element), x);
}

static Value bits_of(Builder *b, Value x)
{
    return build_reinterpret(b, as_integer(type_of(b->fn, x)), x);
}

static Value float_like(Builder *b, Value x, double number)
{
    return const_float(b->fn, type_of(b->fn, x), number);
}

/* Of the two numbers around an exact result, the one whose last bit is set. */
static Value odd_neighbour(Builder *b, Value nearest, Value is_inexact, Value went_outward)
{
    Type type = type_of(b->fn, nearest), integer = as_integer(type);
    Value inward = build_binary(b, OP_SUB, bits_of(b, nearest), build_convert(b, OP_ZEXT, integer, went_outward));
    return build_reinterpret(b, type, build_binary(b, OP_OR, inward, build_convert(b, OP_ZEXT, integer, is_inexact)));
}

Value build_narrowed_to_odd(Builder *b, Type element, Value x)
{
    Value nearest = to_element(b, OP_FPTRUNC, element, x);
    Value back = build_convert(b, OP_FPEXT, type_of(b->fn, x), nearest);
    Value magnitude = build_unary(b, OP_FABS, x);
    Value went_outward = build_compare(b, FCMP_OGT, build_unary(b, OP_FABS, back), magnitude);
    return odd_neighbour(b, nearest, build_compare(b, FCMP_ONE, back, x), went_outward);
}

/* The bits that a float has no room for are folded into the lowest that it keeps. */
static Value integer_to_odd_float(Builder *b, Value x, bool is_signed)
{
    enum { FLOAT_DIGITS = 24 };
    Type type = type_of(b->fn, x);
    if (element_bits(type) <= FLOAT_DIGITS)
        return to_element(b, is_signed ? OP_SITOFP : OP_UITOFP, TYPE_F32, x);

    Value magnitude = is_signed ? build_unary(b, OP_ABS, x) : x;
    Value unused = build_unary(b, OP_CLZ, build_binary_const(b, OP_OR, magnitude, 1));
    Value lost =
        build_binary_const(b, OP_LSHR, build_binary(b, OP_LSHR, const_int(b->fn, type, -1), unused), FLOAT_DIGITS);
    Value carried = build_binary(b, OP_ADD, build_binary(b, OP_AND, magnitude, lost), lost);
    Value marked = build_binary(b, OP_OR, magnitude, carried);
    Value single = to_element(b, OP_UITOFP, TYPE_F32, build_binary(b, OP_AND, marked, build_not(b, lost)));
    if (!is_signed)
        return single;
    Value is_negative = build_compare_const(b, ICMP_SLT, x, 0);
    return build_select(b, is_negative, build_unary(b, OP_FNEG, single), single);
}

Value build_bfloat_bits(Builder *b, Value x, bool is_signed)
{
    enum { QUIET = 1 << 22, JUST_UNDER_HALF = 0x7fff };
    Type type = type_of(b->fn, x);
    if (is_integer(type))
        x = integer_to_odd_float(b, x, is_signed);
    else
        x = element_bits(type) > 32 ? build_narrowed_to_odd(b, TYPE_F32, x) : to_element(b, OP_FPEXT, TYPE_F32, x);

    Value bits = bits_of(b, x), is_odd = build_binary_const(b, OP_AND, build_binary_const(b, OP_LSHR, bits, 16), 1);
    Value number = build_binary(b, OP_ADD, build_binary_const(b, OP_ADD, bits, JUST_UNDER_HALF), is_odd);
    Value quiet_nan = build_binary_const(b, OP_OR, bits, QUIET);
    bits = build_select(b, build_compare(b, FCMP_UNO, x, x), quiet_nan, number);
    return to_element(b, OP_TRUNC, TYPE_I16, build_binary_const(b, OP_LSHR, bits, 16));
}

Value build_float_from_bfloat(Builder *b, Value x)
{
    Value word = to_element(b, OP_ZEXT, TYPE_I32, bits_of(b, x));
    return to_element(b, OP_BITCAST, TYPE_F32, build_binary_const(b, OP_SHL, word, 16));
}

Value build_bfloat_conversion(Builder *b, Value value)
{
    Opcode op = op_of(b->fn, value);
    Type to = type_of(b->fn, value);
    if (!opcode_has(op, TRAIT_CONVERSION) || op == OP_BITCAST)
        return NO_VALUE;
    Value x = operand(b->fn, value, 0);
    if (type_kind(to) == TYPE_BF16)
        return build_reinterpret(b, to, build_bfloat_bits(b, x, op == OP_SITOFP));
    if (type_kind(type_of(b->fn, x)) == TYPE_BF16)
        return build_convert(b, op, to, build_float_from_bfloat(b, x));
    return NO_VALUE;
}

/* The product is exact. The sum's rounding error is too, by Knuth's two-sum. */
Value build_narrow_fma(Builder *b, Value x, Value y, Value z)
{
    Type type = type_of(b->fn, x);
    assert(element_bits(type) == 16);
    Value factor = to_element(b, OP_FPEXT, TYPE_F64, x), addend = to_element(b, OP_FPEXT, TYPE_F64, z);
    Value product = build_binary(b, OP_FMUL, factor, to_element(b, OP_FPEXT, TYPE_F64, y));
    Value sum = build_binary(b, OP_FADD, product, addend);
    /* A half's range is too small for a double's rounding to make a tie. */
    if (type_kind(type) == TYPE_BF16) {
        Value added = build_binary(b, OP_FSUB, sum, product), zero = float_like(b, sum, 0);
        Value error = build_binary(b, OP_FSUB, product, build_binary(b, OP_FSUB, sum, added));
        error = build_binary(b, OP_FADD, error, build_binary(b, OP_FSUB, addend, added));
        Value went_outward = build_compare(b, FCMP_OLT, build_binary(b, OP_FMUL, error, sum), zero);
        sum = odd_neighbour(b, sum, build_compare(b, FCMP_ONE, error, zero), went_outward);
    }
    return build_convert(b, OP_FPTRUNC, type, sum);
}

Value build_ordered_extreme(Builder *b, Opcode op, NanRule rule, Value x, Value y)
{
    Predicate beats = op == OP_FMIN ? FCMP_OLT : FCMP_OGT;
    Value sign = build_binary(b, OP_COPYSIGN, float_like(b, x, 1), x), tested = rule == NAN_WINS ? x : y;
    Value is_tied = build_compare(b, FCMP_OEQ, x, y),
          has_winning_sign = build_compare(b, beats, sign, float_like(b, x, 0));
    Value takes_x = build_binary(b, OP_AND, is_tied, has_winning_sign);
    takes_x = build_binary(b, OP_OR, takes_x, build_compare(b, beats, x, y));
    takes_x = build_binary(b, OP_OR, takes_x, build_compare(b, FCMP_UNO, tested, tested));
    return build_select(b, takes_x, x, y);
}

Value build_saturating_conversion(Builder *b, Type to, uint32_t bits, Value x, bool is_signed)
{
    Function *fn = b->fn;
    Type wide = element_bits(to) < 32 ? with_element(to, TYPE_I32) : to;
    if (element_bits(type_of(fn, x)) == 16)
        x = to_element(b, OP_FPEXT, TYPE_F32, x);
    uint32_t digits = bits - is_signed;
    double limit = ldexp(1, (int)digits);
    Value zero = const_int(fn, wide, 0);
    Value highest =
        digits ? build_binary_const(b, OP_LSHR, const_int(fn, wide, -1), element_bits(wide) - digits) : zero;

    Value result = build_convert(b, is_signed ? OP_FPTOSI : OP_FPTOUI, wide, x);
    result = build_select(b, build_compare(b, FCMP_OGE, x, float_like(b, x, limit)), highest, result);
    if (is_signed) {
        Value lowest = build_not(b, highest);
        result = build_select(b, build_compare(b, FCMP_OLE, x, float_like(b, x, -limit)), lowest, result);
    }
    Value gives_zero =
        is_signed ? build_compare(b, FCMP_UNO, x, x) : build_compare(b, FCMP_ULE, x, float_like(b, x, 0));
    return build_resize(b, to, build_select(b, gives_zero, zero, result), is_signed);
}

/* ---- Memory ---- */

Value build_atomic_operation(Builder *b, AtomicOperation operation, Value old, Value x)
{
    static const Opcode plain[ATOMIC_OPERATION_COUNT] = {
        [ATOMIC_ADD] = OP_ADD,   [ATOMIC_SUB] = OP_SUB,   [ATOMIC_AND] = OP_AND,   [ATOMIC_OR] = OP_OR,
        [ATOMIC_XOR] = OP_XOR,   [ATOMIC_SMAX] = OP_SMAX, [ATOMIC_SMIN] = OP_SMIN, [ATOMIC_UMAX] = OP_UMAX,
        [ATOMIC_UMIN] = OP_UMIN, [ATOMIC_FADD] = OP_FADD, [ATOMIC_FSUB] = OP_FSUB, [ATOMIC_FMAX] = OP_FMAX,
        [ATOMIC_FMIN] = OP_FMIN,
    };
    switch (operation) {
    case ATOMIC_XCHG: return x;
    case ATOMIC_NAND: return build_not(b, build_binary(b, OP_AND, old, x));
    case ATOMIC_INC_WRAP: {
        Value wraps = build_compare(b, ICMP_UGE, old, x);
        return build_select(b, wraps, const_bits(b->fn, type_of(b->fn, x), 0), build_binary_const(b, OP_ADD, old, 1));
    }
    case ATOMIC_DEC_WRAP: return build_binary(b, OP_UMIN, build_binary_const(b, OP_SUB, old, 1), x);
    default: return build_binary(b, plain[operation], old, x);
    }
}

VectorAccess vector_access_of(const Function *fn, Value value)
{
    Opcode op = op_of(fn, value);
    ValueList x = operands_of(fn, value);
    bool has_indices = op == OP_GATHER || op == OP_SCATTER, has_mask = op != OP_LOAD && op != OP_STORE;
    bool stores = op == OP_STORE || op == OP_MASKED_STORE || op == OP_SCATTER;
    Value stored = stores ? x.at[1 + has_indices] : NO_VALUE;
    return (VectorAccess){.type = type_of(fn, stores ? stored : value),
                          .access = inst_of(fn, value)->access,
                          .base = x.at[0],
                          .indices = has_indices ? x.at[1] : NO_VALUE,
                          .stored = stored,
                          .mask = has_mask ? x.at[x.count - 1] : NO_VALUE};
}

Value build_lane_address(Builder *b, const VectorAccess *access, uint32_t lane)
{
    Type integer = as_integer(type_of(b->fn, access->base));
    if (!access->indices)
        return build_ptr_add(b, access->base,
                             const_bits(b->fn, integer, (uint64_t)lane * type_size(element_type(access->type))), 0);
    Value index = build_resize(b, integer, build_extract(b, access->indices, lane), true);
    uint32_t scale = access->access.operation;
    Value offset = scale ? build_binary_const(b, OP_SHL, index, scale) : index;
    if (const_equals(b->fn, access->base, 0))
        return build_reinterpret(b, type_of(b->fn, access->base), offset);
    return build_ptr_add(b, access->base, offset, 0);
}
