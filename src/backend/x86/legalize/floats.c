/* Floating-point operations and conversions that need other types, several instructions, or a library. */
#include "base/floats.h"
#include "backend/x86/legalize/legalizer.h"
#include "ir/intrinsics/x86.h"
#include "ir/match.h"

#include <assert.h>
#include <math.h>

static bool is_half(Type type)
{
    return type_kind(type) == TYPE_F16 || type_kind(type) == TYPE_BF16;
}

/* To lib/support, or to libm if it has the operation. */
static Value call_library(const Rewrite *r)
{
    static const char *const names[OPCODE_COUNT] = {
        [OP_FMIN] = "fmin",   [OP_FMAX] = "fmax", [OP_COPYSIGN] = "copysign", [OP_FMA] = "fma",   [OP_SQRT] = "sqrt",
        [OP_FLOOR] = "floor", [OP_CEIL] = "ceil", [OP_FTRUNC] = "trunc",      [OP_RINT] = "rint",
    };
    static const char *const suffixes[] = {[TYPE_F32] = "f", [TYPE_F64] = "", [TYPE_F80] = "l", [TYPE_F128] = "f128"};
    if (is_vector(r->from))
        return build_lane_by_lane(r->b, r->value);
    ValueList operands = {(Value[]){r->x, r->y, r->z}, operand_count(r->fn, r->value)};
    if (!names[r->inst.op])
        return build_support_call(r->b, r->inst.op, r->inst.type, operands);
    const char *name = arena_printf(&r->fn->arena, "%s%s", names[r->inst.op], suffixes[r->from]);
    return build_call_named(r->b, name, r->inst.type, operands);
}

static Value to_element(const Rewrite *r, Opcode op, Type element, Value x)
{
    return build_convert(r->b, op, with_element(r->from, element), x);
}

static Value change_sign_bit(const Rewrite *r)
{
    Builder *b = r->b;
    Type integer = as_integer(r->from);
    Value sign = build_binary_const(b, OP_SHL, const_bits(r->fn, integer, 1), element_bits(integer) - 1);
    Value bits = build_reinterpret(b, integer, r->x);
    bits =
        r->inst.op == OP_FNEG ? build_binary(b, OP_XOR, bits, sign) : build_binary(b, OP_AND, bits, build_not(b, sign));
    if (r->inst.op == OP_COPYSIGN)
        bits = build_binary(b, OP_OR, bits, build_binary(b, OP_AND, build_reinterpret(b, integer, r->y), sign));
    return build_reinterpret(b, r->from, bits);
}

static bool is_number(const Function *fn, Value value)
{
    if (!is_const(fn, value))
        return false;
    uint64_t bits = immediate_of(fn, value);
    return !isnan(element_bits(type_of(fn, value)) == 32 ? float_from_bits((uint32_t)bits) : double_from_bits(bits));
}

static Value expand_extreme(const Rewrite *r)
{
    Builder *b = r->b;

    Value extreme =
        build_select(b, build_compare(b, r->inst.op == OP_FMIN ? FCMP_OLT : FCMP_OGT, r->x, r->y), r->x, r->y);
    if (r->inst.flags & FLAG_FINITE || is_number(r->fn, r->y))
        return extreme;
    return build_select(b, build_compare(b, FCMP_UNO, r->y, r->y), r->x, extreme);
}

/* Adding and taking away a large number leaves a whole number next to x, in any rounding mode. */
static Value expand_rounding(const Rewrite *r)
{
    Builder *b = r->b;
    Opcode op = r->inst.op;
    Value limit = const_float(r->fn, r->from, type_kind(r->from) == TYPE_F32 ? 0x1p23 : 0x1p52), number = r->x;
    /* Ordering a NaN would raise an exception. A number that is as well left alone stands in for it. */
    if (!(r->inst.flags & FLAG_FINITE))
        number = build_select(b, build_compare(b, FCMP_UNO, r->x, r->x), limit, r->x);
    Value magnitude = build_unary(b, OP_FABS, number), x = op == OP_FTRUNC ? magnitude : number;
    Value large = build_binary(b, OP_COPYSIGN, limit, x);
    Value whole = build_binary(b, OP_FSUB, build_binary(b, OP_FADD, x, large), large);
    if (op != OP_RINT) {
        Value overshot = build_compare(b, op == OP_CEIL ? FCMP_OLT : FCMP_OGT, whole, x);
        Value corrected = build_binary(b, OP_FADD, whole, const_float(r->fn, r->from, op == OP_CEIL ? 1 : -1));
        whole = build_select(b, overshot, corrected, whole);
    }
    whole = build_binary(b, OP_COPYSIGN, whole, r->x);
    return build_select(b, build_compare(b, FCMP_OLT, magnitude, limit), whole, r->x);
}

static Value compare_quads(const Rewrite *r, Predicate predicate)
{
    static const struct {
        const char *helper;
        Predicate against_zero;
    } tests[] = {
        [FCMP_OEQ] = {"__eqtf2", ICMP_EQ},  [FCMP_OGT] = {"__gttf2", ICMP_SGT}, [FCMP_OGE] = {"__getf2", ICMP_SGE},
        [FCMP_OLT] = {"__lttf2", ICMP_SLT}, [FCMP_OLE] = {"__letf2", ICMP_SLE}, [FCMP_ORD] = {"__unordtf2", ICMP_EQ},
    };
    if (predicate >= FCMP_UNO)
        return build_not(r->b, compare_quads(r, predicate_negated(predicate)));
    Value order = build_call_named(r->b, tests[predicate].helper, TYPE_I32, VALUES(r->x, r->y));
    return build_compare_const(r->b, tests[predicate].against_zero, order, 0);
}

static Value legalize_compare(const Rewrite *r)
{
    Predicate predicate = r->inst.detail;
    if (predicate == FCMP_FALSE || predicate == FCMP_TRUE)
        return const_bits(r->fn, r->inst.type, predicate == FCMP_TRUE);
    if (is_half(r->from))
        return build_promoted(r->b, r->value, TYPE_I32);
    bool lacks_some = r->from == TYPE_F128 || (is_vector(r->from) && r->level == CPU_BASELINE);
    if (lacks_some && (predicate == FCMP_ONE || predicate == FCMP_UEQ)) {
        Value first = build_compare(r->b, predicate == FCMP_ONE ? FCMP_OLT : FCMP_UNO, r->x, r->y);
        return build_binary(r->b, OP_OR, first,
                            build_compare(r->b, predicate == FCMP_ONE ? FCMP_OGT : FCMP_OEQ, r->x, r->y));
    }
    return r->from == TYPE_F128 ? compare_quads(r, predicate) : NO_VALUE;
}

Value x86_legalize_float(const Rewrite *r)
{
    Opcode op = r->inst.op;
    bool is_native = type_kind(r->from) == TYPE_F32 || type_kind(r->from) == TYPE_F64;
    bool can_fuse = is_native && has_feature(r->features, FEATURE_FMA);
    bool can_round = is_native && x86_has_row(r->features, X86_ROUNDPS);
    bool may_expand = is_native && !function_has(r->fn, ATTR_STRICT_FP);
    if (op == OP_FCMP)
        return legalize_compare(r);
    if (op == OP_FMULADD && !can_fuse)
        return build_binary(r->b, OP_FADD, build_binary(r->b, OP_FMUL, r->x, r->y), r->z);
    if ((op == OP_FNEG || op == OP_FABS || op == OP_COPYSIGN) && !is_native && r->from != TYPE_F80)
        return change_sign_bit(r);
    if (is_half(r->from))
        return build_promoted(r->b, r->value, TYPE_I32);
    switch (op) {
    case OP_FMIN:
    case OP_FMAX: return may_expand ? expand_extreme(r) : call_library(r);
    case OP_COPYSIGN: return is_native ? NO_VALUE : call_library(r);
    case OP_FMA: return can_fuse ? NO_VALUE : call_library(r);
    case OP_FLOOR:
    case OP_CEIL:
    case OP_FTRUNC:
    case OP_RINT:
        if (can_round)
            return NO_VALUE;
        return may_expand ? expand_rounding(r) : call_library(r);
    default: return r->from == TYPE_F128 ? call_library(r) : NO_VALUE;
    }
}

/* ---- Conversions ---- */

static Value legalize_float_resize(const Rewrite *r)
{
    Type from = element_type(r->from), to = element_type(r->inst.type);
    if (is_half(from) && to != TYPE_F32)
        return to_element(r, OP_FPEXT, to, to_element(r, OP_FPEXT, TYPE_F32, r->x));
    bool has_f16c = has_feature(r->features, FEATURE_F16C) && (!is_vector(r->from) || r->level >= CPU_AVX2);
    bool has_instruction = has_f16c && (from == TYPE_F16 || (from == TYPE_F32 && to == TYPE_F16));
    if (has_f16c && from == TYPE_F64 && to == TYPE_F16 && !function_has(r->fn, ATTR_STRICT_FP))
        return to_element(r, OP_FPTRUNC, to, build_narrowed_to_odd(r->b, TYPE_F32, r->x));
    if (!has_instruction && (is_half(from) || is_half(to) || from == TYPE_F128 || to == TYPE_F128))
        return call_library(r);
    return NO_VALUE;
}

/* Each half converts exactly, so their sum is rounded once. */
static Value convert_by_halves(const Rewrite *r)
{
    Builder *b = r->b;
    uint32_t half = element_bits(r->from) / 2;
    bool is_signed = r->inst.op == OP_SITOFP;
    Type to = element_type(r->inst.type);
    Value high = to_element(r, OP_TRUNC, TYPE_I32, build_binary_const(b, OP_LSHR, r->x, half));
    Value low = half == 32 ? to_element(r, OP_TRUNC, TYPE_I32, r->x) : build_binary_const(b, OP_AND, r->x, UINT16_MAX);
    high = to_element(r, half == 32 && !is_signed ? OP_UITOFP : OP_SITOFP, to, high);
    low = to_element(r, half == 32 ? OP_UITOFP : OP_SITOFP, to, low);
    return build_ternary(b, OP_FMULADD, high, const_float(r->fn, r->inst.type, (double)((uint64_t)1 << half)), low);
}

/* A number too large for the signed conversion is halved, keeping the bit that decides the rounding. */
static Value convert_unsigned_long(const Rewrite *r)
{
    Builder *b = r->b;
    Type to = r->inst.type;
    Value is_large = build_compare_const(b, ICMP_SLT, r->x, 0);
    if (to == TYPE_F80) {
        Value wrapped = build_select(b, is_large, const_float(r->fn, to, 0x1p64), const_float(r->fn, to, 0));
        return build_binary(b, OP_FADD, build_convert(b, OP_SITOFP, to, r->x), wrapped);
    }
    Value half = build_binary_const(b, OP_LSHR, r->x, 1);
    half = build_binary(b, OP_OR, half, build_binary_const(b, OP_AND, r->x, 1));
    Value converted = build_convert(b, OP_SITOFP, to, build_select(b, is_large, half, r->x));
    Value addend = build_select(b, is_large, converted, const_float(r->fn, to, 0));
    return build_binary(b, OP_FADD, converted, addend);
}

/* Two doubles, of which x is the first and the other raises nothing of its own when it is converted. */
static Value build_harmless_pair(const Rewrite *r, Value x)
{
    Function *fn = r->fn;
    if (op_of(fn, x) != OP_FMUL || op_of(fn, right_of(fn, x)) != OP_CONST)
        return build_splat(r->b, 2, x);
    /* A scalar product takes its other lane from its first operand, which saves the shuffle. */
    Type pair = vector_type(TYPE_F64, 2);
    Value scale = const_from_lanes(fn, pair, (uint64_t[]){immediate_of(fn, right_of(fn, x)), 0});
    Value scaled = build_insert(r->b, const_undef(fn, pair), left_of(fn, x), 0);
    return build_x86_instruction(r->b, "mulsd", (X86Use){0}, pair, VALUES(scale, scaled));
}

/* `(double)(int)x` is twice as quick if the integer stays in a vector register. */
static Value convert_there_and_back(const Rewrite *r)
{
    Value pair = build_harmless_pair(r, left_of(r->fn, r->x));
    Value whole = build_convert(r->b, OP_FPTOSI, vector_type(TYPE_I32, 2), pair);
    return build_extract(r->b, build_convert(r->b, OP_SITOFP, vector_type(TYPE_F64, 2), whole), 0);
}

static Value legalize_from_integer(const Rewrite *r)
{
    Type to = element_type(r->inst.type);
    uint32_t bits = element_bits(r->from);
    bool is_signed = r->inst.op == OP_SITOFP, has_lanes = is_vector(r->from);
    bool was_double = type_of(r->fn, match_unary(r->fn, r->x, OP_FPTOSI)) == TYPE_F64;
    if (is_signed && r->from == TYPE_I32 && to == TYPE_F64 && was_double)
        return convert_there_and_back(r);
    if (is_half(to))
        return to_element(r, OP_FPTRUNC, to, to_element(r, r->inst.op, TYPE_F32, r->x));
    if (has_lanes ? bits < 32 : bits < 64 && to >= TYPE_F80)
        return to_element(r, OP_SITOFP, to,
                          build_resized_elements(r->b, has_lanes ? TYPE_I32 : TYPE_I64, r->x, is_signed));
    if (bits == 128 || to == TYPE_F128)
        return call_library(r);
    if (r->level == CPU_AVX512 && to != TYPE_F80)
        return NO_VALUE;
    if (!has_lanes)
        return !is_signed && bits == 64 ? convert_unsigned_long(r) : NO_VALUE;
    if (bits == 32 && is_signed)
        return NO_VALUE;
    if (bits == 32 && to == TYPE_F64) {
        Value biased = to_element(r, OP_SITOFP, to, build_binary_const(r->b, OP_XOR, r->x, INT32_MIN));
        return build_binary(r->b, OP_FADD, biased, const_float(r->fn, r->inst.type, 0x1p31));
    }
    return bits == element_bits(to) ? convert_by_halves(r) : build_lane_by_lane(r->b, r->value);
}

/* The upper half of the range is moved down into the signed one. */
static Value convert_to_unsigned(const Rewrite *r)
{
    Builder *b = r->b;
    uint64_t top = (uint64_t)1 << (element_bits(r->inst.type) - 1);
    Value limit = const_float(r->fn, r->from, (double)top), is_large = build_compare(b, FCMP_OLE, limit, r->x);
    Value reduced = build_binary(b, OP_FSUB, r->x, build_select(b, is_large, limit, const_float(r->fn, r->from, 0)));
    Value converted = build_convert(b, OP_FPTOSI, r->inst.type, reduced);
    return build_select(b, is_large, build_binary(b, OP_XOR, converted, const_bits(r->fn, r->inst.type, top)),
                        converted);
}

static Value legalize_to_integer(const Rewrite *r)
{
    Type from = element_type(r->from), to = element_type(r->inst.type);
    uint32_t bits = element_bits(to);
    bool is_signed = r->inst.op == OP_FPTOSI, has_lanes = is_vector(r->from);
    if (is_half(from))
        return to_element(r, r->inst.op, to, to_element(r, OP_FPEXT, TYPE_F32, r->x));
    if (has_lanes ? bits < 32 : bits == 1 || (bits < 64 && from >= TYPE_F80))
        return to_element(r, OP_TRUNC, to, to_element(r, OP_FPTOSI, has_lanes ? TYPE_I32 : TYPE_I64, r->x));
    if (bits == 128 || from == TYPE_F128)
        return call_library(r);
    if (r->level == CPU_AVX512 && from != TYPE_F80)
        return NO_VALUE;
    if (has_lanes && bits == 64)
        return build_lane_by_lane(r->b, r->value);
    return !is_signed && (has_lanes || bits == 64) ? convert_to_unsigned(r) : NO_VALUE;
}

Value x86_legalize_conversion(const Rewrite *r)
{
    Type to = r->inst.type;
    Value without_bfloat = build_bfloat_conversion(r->b, r->value);
    if (without_bfloat)
        return without_bfloat;
    switch (r->inst.op) {
    case OP_TRUNC:
        if (!is_vector(to) || type_kind(to) != TYPE_I1)
            return NO_VALUE;
        return build_compare_const(r->b, ICMP_NE, build_binary_const(r->b, OP_AND, r->x, 1), 0);
    case OP_ZEXT:
        if (!is_vector(to) || type_kind(r->from) != TYPE_I1)
            return NO_VALUE;
        return build_select(r->b, r->x, const_bits(r->fn, to, 1), const_bits(r->fn, to, 0));
    case OP_SEXT: return NO_VALUE;
    case OP_FPEXT:
    case OP_FPTRUNC: return legalize_float_resize(r);
    case OP_SITOFP:
    case OP_UITOFP: return legalize_from_integer(r);
    default: assert(IS_AMONG(r->inst.op, OP_FPTOSI, OP_FPTOUI)); return legalize_to_integer(r);
    }
}
