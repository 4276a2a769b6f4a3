/* Arithmetic, compares and conversions in PTX. */
#include "backend/ptx/emitter.h"

#include <assert.h>

typedef enum { WIDE_RESULT, COUNT_RESULT, SHIFT_COUNT } OperandWidths;

/* The operand width completes each mnemonic. Rounding is spelled out, since PTX may fuse or approximate otherwise. */
static const struct {
    const char *mnemonic;
    OperandWidths shape;
} instructions[OPCODE_COUNT] = {
    [OP_ADD] = {"add.s", WIDE_RESULT},      [OP_PTR_ADD] = {"add.s", WIDE_RESULT},
    [OP_SUB] = {"sub.s", WIDE_RESULT},      [OP_MUL] = {"mul.lo.s", WIDE_RESULT},
    [OP_SMULH] = {"mul.hi.s", WIDE_RESULT}, [OP_UMULH] = {"mul.hi.u", WIDE_RESULT},
    [OP_SDIV] = {"div.s", WIDE_RESULT},     [OP_UDIV] = {"div.u", WIDE_RESULT},
    [OP_SREM] = {"rem.s", WIDE_RESULT},     [OP_UREM] = {"rem.u", WIDE_RESULT},
    [OP_AND] = {"and.b", WIDE_RESULT},      [OP_OR] = {"or.b", WIDE_RESULT},
    [OP_XOR] = {"xor.b", WIDE_RESULT},      [OP_SHL] = {"shl.b", SHIFT_COUNT},
    [OP_LSHR] = {"shr.u", SHIFT_COUNT},     [OP_ASHR] = {"shr.s", SHIFT_COUNT},
    [OP_SMIN] = {"min.s", WIDE_RESULT},     [OP_SMAX] = {"max.s", WIDE_RESULT},
    [OP_UMIN] = {"min.u", WIDE_RESULT},     [OP_UMAX] = {"max.u", WIDE_RESULT},
    [OP_ABS] = {"abs.s", WIDE_RESULT},      [OP_POPCOUNT] = {"popc.b", COUNT_RESULT},
    [OP_CLZ] = {"clz.b", COUNT_RESULT},     [OP_BITREVERSE] = {"brev.b", WIDE_RESULT},
    [OP_FADD] = {"add.rn.f", WIDE_RESULT},  [OP_FSUB] = {"sub.rn.f", WIDE_RESULT},
    [OP_FMUL] = {"mul.rn.f", WIDE_RESULT},  [OP_FDIV] = {"div.rn.f", WIDE_RESULT},
    [OP_FMIN] = {"min.f", WIDE_RESULT},     [OP_FMAX] = {"max.f", WIDE_RESULT},
    [OP_FMA] = {"fma.rn.f", WIDE_RESULT},   [OP_FMULADD] = {"fma.rn.f", WIDE_RESULT},
    [OP_FNEG] = {"neg.f", WIDE_RESULT},     [OP_FABS] = {"abs.f", WIDE_RESULT},
    [OP_SQRT] = {"sqrt.rn.f", WIDE_RESULT},
};

static const char *const comparisons[ICMP_SLE + 1] = {
    [FCMP_OEQ] = "eq.f",  [FCMP_OGT] = "gt.f",  [FCMP_OGE] = "ge.f",  [FCMP_OLT] = "lt.f",  [FCMP_OLE] = "le.f",
    [FCMP_ONE] = "ne.f",  [FCMP_ORD] = "num.f", [FCMP_UNO] = "nan.f", [FCMP_UEQ] = "equ.f", [FCMP_UGT] = "gtu.f",
    [FCMP_UGE] = "geu.f", [FCMP_ULT] = "ltu.f", [FCMP_ULE] = "leu.f", [FCMP_UNE] = "neu.f", [ICMP_EQ] = "eq.s",
    [ICMP_NE] = "ne.s",   [ICMP_UGT] = "gt.u",  [ICMP_UGE] = "ge.u",  [ICMP_ULT] = "lt.u",  [ICMP_ULE] = "le.u",
    [ICMP_SGT] = "gt.s",  [ICMP_SGE] = "ge.s",  [ICMP_SLT] = "lt.s",  [ICMP_SLE] = "le.s",
};

static uint32_t register_bits(Type type)
{
    return max_u32(element_bits(type), 32);
}

static PtxRegister as_half(Emitter *e, Value x)
{
    PtxRegister half = new_half_register(e);
    ptx_statement(e, "cvt.u16.u32 %r, %r", half, register_of(e, x));
    return half;
}

static bool may_estimate(const Inst *inst)
{
    return inst->type == TYPE_F32 && inst->flags & FLAG_REASSOCIATE;
}

static const char *mnemonic_for(const Inst *inst)
{
    if (may_estimate(inst) && inst->op == OP_FDIV)
        return "div.full.ftz.f";
    if (may_estimate(inst) && inst->op == OP_SQRT)
        return "sqrt.approx.ftz.f";
    return instructions[inst->op].mnemonic;
}

static void emit_from_table(Emitter *e, Value value, PtxRegister result)
{
    const Function *fn = e->fn;
    ValueList x = operands_of(fn, value);
    const char *mnemonic = mnemonic_for(inst_of(fn, value));
    OperandWidths shape = instructions[op_of(fn, value)].shape;
    uint32_t bits = register_bits(type_of(fn, value));
    assert(mnemonic && bits <= 64);

    if (bits == 64 && shape == COUNT_RESULT) {
        PtxRegister count = new_register(e, TYPE_I32);
        ptx_statement(e, "%s64 %r, %v", mnemonic, count, x.at[0]);
        ptx_statement(e, "cvt.u64.u32 %r, %r", result, count);
    } else if (bits == 64 && shape == SHIFT_COUNT && !is_const(fn, x.at[1])) {
        PtxRegister count = new_register(e, TYPE_I32);
        ptx_statement(e, "cvt.u32.u64 %r, %v", count, x.at[1]);
        ptx_statement(e, "%s64 %r, %v, %r", mnemonic, result, x.at[0], count);
    } else {
        ptx_write(e, "\t%s%u %r", mnemonic, bits, result);
        for (uint32_t i = 0; i < x.count; i++)
            ptx_write(e, ", %v", x.at[i]);
        ptx_write(e, ";\n");
    }
}

/* An index scaled to a 64-bit offset is one widening multiplication, and so is a product of two indices. */
static bool emit_widening_product(Emitter *e, Value value, PtxRegister result)
{
    const Function *fn = e->fn;
    Value extended = operand(fn, value, 0), factor = operand(fn, value, 1);
    Opcode extension = op_of(fn, extended);
    if (type_of(fn, value) != TYPE_I64 || (extension != OP_SEXT && extension != OP_ZEXT) ||
        type_of(fn, operand(fn, extended, 0)) != TYPE_I32)
        return false;
    const char *sign = extension == OP_SEXT ? "s" : "u";
    if (op_of(fn, value) == OP_MUL && op_of(fn, factor) == extension &&
        type_of(fn, operand(fn, factor, 0)) == TYPE_I32) {
        ptx_statement(e, "mul.wide.%s32 %r, %v, %v", sign, result, operand(fn, extended, 0), operand(fn, factor, 0));
        return true;
    }
    if (!is_const(fn, factor))
        return false;
    uint64_t scale =
        op_of(fn, value) == OP_SHL ? (uint64_t)1 << (immediate_of(fn, factor) & 63) : immediate_of(fn, factor);
    if (scale > INT32_MAX)
        return false;
    ptx_statement(e, "mul.wide.%s32 %r, %v, %u", sign, result, operand(fn, extended, 0), (uint32_t)scale);
    return true;
}

static void emit_on_predicates(Emitter *e, Opcode op, PtxRegister result, const Value *x)
{
    if (op == OP_SELECT) {
        ptx_statement(e, "mov.pred %r, %v", result, x[2]);
        ptx_statement(e, "@%v mov.pred %r, %v", x[0], result, x[1]);
    } else if (op == OP_XOR && const_equals(e->fn, x[1], 1)) {
        ptx_statement(e, "not.pred %r, %v", result, x[0]);
    } else {
        assert(opcode_has(op, TRAIT_BITWISE));
        ptx_statement(e, "%s.pred %r, %v, %v", opcode_table[op].name, result, x[0], x[1]);
    }
}

static void emit_half_fma(Emitter *e, PtxRegister result, const Value *x)
{
    PtxRegister a = as_half(e, x[0]), b = as_half(e, x[1]), c = as_half(e, x[2]);
    ptx_statement(e, "fma.rn.f16 %r, %r, %r, %r", a, a, b, c);
    ptx_statement(e, "cvt.u32.u16 %r, %r", result, a);
}

static void emit_compare(Emitter *e, Predicate predicate, PtxRegister result, const Value *x)
{
    assert(element_bits(type_of(e->fn, x[0])) >= 32);
    if (comparisons[predicate])
        ptx_statement(e, "setp.%s%u %r, %v, %v", comparisons[predicate], element_bits(type_of(e->fn, x[0])), result,
                      x[0], x[1]);
    else
        ptx_statement(e, "mov.pred %r, %D", result, (int64_t)(predicate == FCMP_TRUE ? -1 : 0));
}

/* Whether a selection is `count < width ? x << count : 0` or its mirror image, which is what PTX's shifts give anyway.
 */
static bool only_clamps_shift(const Function *fn, const Value *x)
{
    Value test = x[0], shift = x[1];
    if (!IS_AMONG(op_of(fn, shift), OP_SHL, OP_LSHR) || !const_equals(fn, x[2], 0) || op_of(fn, test) != OP_ICMP ||
        inst_of(fn, test)->detail != ICMP_ULT)
        return false;
    uint32_t bits = element_bits(type_of(fn, shift));
    Value count = operand(fn, shift, 1), tested = operand(fn, test, 0);
    if (op_of(fn, count) == OP_ZEXT)
        count = operand(fn, count, 0);
    if (op_of(fn, tested) == OP_ZEXT)
        tested = operand(fn, tested, 0);
    return bits >= 32 && count == tested && type_of(fn, count) == TYPE_I32 &&
           const_equals(fn, operand(fn, test, 1), bits);
}

static bool is_exact_reciprocal(const Function *fn, Value value)
{
    const Inst *inst = inst_of(fn, value);
    return inst->op == OP_FDIV && !may_estimate(inst) &&
           const_equals(fn, operand(fn, value, 0), inst->type == TYPE_F32 ? 0x3f800000 : 0x3ff0000000000000);
}

void emit_arithmetic(Emitter *e, Value value)
{
    static const char *const roundings[] = {
        [OP_FLOOR] = "rmi", [OP_CEIL] = "rpi", [OP_FTRUNC] = "rzi", [OP_RINT] = "rni"};
    const Inst *inst = inst_of(e->fn, value);
    const Value *x = operands_of(e->fn, value).at;
    PtxRegister result = register_of(e, value);
    uint32_t bits = element_bits(inst->type);
    Opcode op = inst->op;

    if (op == OP_ICMP || op == OP_FCMP) {
        emit_compare(e, (Predicate)inst->detail, result, x);
    } else if (op == OP_EXTRACT) {
        assert(is_const(e->fn, x[1]));
        ptx_write(e, "\tmov.%t %r, ", inst->type, result);
        write_lane(e, x[0], (uint32_t)immediate_of(e->fn, x[1]) % type_lanes(type_of(e->fn, x[0])));
        ptx_write(e, ";\n");
    } else if (inst->type == TYPE_I1) {
        emit_on_predicates(e, op, result, x);
    } else if (op == OP_SELECT && only_clamps_shift(e->fn, x)) {
        ptx_statement(e, "mov.%t %r, %v", inst->type, result, x[1]);
    } else if (op == OP_SELECT) {
        ptx_statement(e, "selp.%t %r, %v, %v, %v", inst->type, result, x[1], x[2], x[0]);
    } else if (op == OP_FSHL || op == OP_FSHR) {
        assert(bits == 32);
        ptx_statement(e, "shf.%s.wrap.b32 %r, %v, %v, %v", op == OP_FSHL ? "l" : "r", result, x[1], x[0], x[2]);
    } else if (op == OP_BSWAP) {
        assert(bits == 32);
        ptx_statement(e, "prmt.b32 %r, %v, 0, 0x0123", result, x[0]);
    } else if (op == OP_COPYSIGN) {
        ptx_statement(e, "copysign.f%u %r, %v, %v", bits, result, x[1], x[0]);
    } else if (opcode_has(op, TRAIT_TO_WHOLE)) {
        ptx_statement(e, "cvt.%s.f%u.f%u %r, %v", roundings[op], bits, bits, result, x[0]);
    } else if (is_exact_reciprocal(e->fn, value)) {
        ptx_statement(e, "rcp.rn.f%u %r, %v", bits, result, x[1]);
    } else if (inst->type == TYPE_F16) {
        assert(op == OP_FMA);
        emit_half_fma(e, result, x);
    } else if ((op != OP_MUL && op != OP_SHL) || !emit_widening_product(e, value, result)) {
        emit_from_table(e, value, result);
    }
}

static void emit_truncation(Emitter *e, Type to, PtxRegister result, Value x)
{
    uint32_t from_bits = register_bits(type_of(e->fn, x));
    if (to == TYPE_I1) {
        PtxRegister bit = new_register(e, type_of(e->fn, x));
        ptx_statement(e, "and.b%u %r, %v, 1", from_bits, bit, x);
        ptx_statement(e, "setp.ne.s%u %r, %r, 0", from_bits, result, bit);
    } else {
        ptx_statement(e, from_bits == 64 ? "cvt.u32.u64 %r, %r" : "mov.b32 %r, %r", result, register_of(e, x));
    }
}

static void emit_extension(Emitter *e, Type to, PtxRegister result, Value x, bool is_signed)
{
    const char *sign = is_signed ? "s" : "u";
    if (type_of(e->fn, x) == TYPE_I1)
        ptx_statement(e, "selp.%t %r, %s, 0, %v", to, result, is_signed ? "-1" : "1", x);
    else
        ptx_statement(e, "cvt.%s%u.%s%u %r, %r", sign, register_bits(to), sign, element_bits(type_of(e->fn, x)), result,
                      register_of(e, x));
}

static void emit_float_resize(Emitter *e, Value value, PtxRegister result, Value x)
{
    Type to = type_of(e->fn, value), from = type_of(e->fn, x);
    if (from == TYPE_F16) {
        ptx_statement(e, "cvt.%t.f16 %r, %r", to, result, as_half(e, x));
    } else if (element_bits(to) == 16) {
        PtxRegister half = new_half_register(e);
        ptx_statement(e, "cvt.rn.%s.%t %r, %r", to == TYPE_F16 ? "f16" : "bf16", from, half, register_of(e, x));
        ptx_statement(e, "cvt.u32.u16 %r, %r", result, half);
    } else {
        ptx_statement(e, to == TYPE_F64 ? "cvt.f64.f32 %r, %r" : "cvt.rn.f32.f64 %r, %r", result, register_of(e, x));
    }
}

static void emit_space_cast(Emitter *e, Value value, PtxRegister result, Value x)
{
    enum { VERSION_WITH_CVTA_PARAM = 77 };
    AddressSpace from = type_space(type_of(e->fn, x)), to = type_space(type_of(e->fn, value));
    PtxRegister source = register_of(e, x);
    if (from > SPACE_PRIVATE || to > SPACE_PRIVATE)
        e->version = max_u32(e->version, VERSION_WITH_CVTA_PARAM);
    if (from)
        ptx_statement(e, "cvta%s.u64 %r, %r", space_suffix(from), result, source);
    if (to)
        ptx_statement(e, "cvta.to%s.u64 %r, %r", space_suffix(to), result, from ? result : source);
}

void emit_conversion(Emitter *e, Value value)
{
    Opcode op = op_of(e->fn, value);
    Value x = operand(e->fn, value, 0);
    Type to = type_of(e->fn, value), from = type_of(e->fn, x);
    PtxRegister result = register_of(e, value);
    switch (op) {
    case OP_TRUNC: emit_truncation(e, to, result, x); break;
    case OP_ZEXT:
    case OP_SEXT: emit_extension(e, to, result, x, op == OP_SEXT); break;
    case OP_FPTRUNC:
    case OP_FPEXT: emit_float_resize(e, value, result, x); break;
    case OP_FPTOSI:
    case OP_FPTOUI:
        ptx_statement(e, "cvt.rzi.%s%u.%t %r, %r", op == OP_FPTOSI ? "s" : "u", element_bits(to), from, result,
                      register_of(e, x));
        break;
    case OP_SITOFP:
    case OP_UITOFP:
        ptx_statement(e, "cvt.rn.%t.%s%u %r, %r", to, op == OP_SITOFP ? "s" : "u", element_bits(from), result,
                      register_of(e, x));
        break;
    case OP_SPACE_CAST: emit_space_cast(e, value, result, x); break;
    default:
        assert(op == OP_BITCAST || op == OP_PTRTOINT || op == OP_INTTOPTR);
        ptx_statement(e, "mov.%t %r, %v", from, result, x);
        break;
    }
}
