/* Float and double, as scalars and as vectors: arithmetic, choices and scalar conversions. */
#include "backend/x86/select/selector.h"

#include <assert.h>

enum { ROUND_DOWN = 9, ROUND_UP = 10, ROUND_TO_ZERO = 11, ROUND_BY_MODE = 4 };

/* The member of a family of four that works on `type`. */
static X86Opcode float_opcode(X86Opcode family, Type type)
{
    return family + (type_kind(type) == TYPE_F64) + (is_vector(type) ? 0 : X86_FORM_SCALAR);
}

static Source part_source(Selector *s, Value value, uint32_t part, X86Opcode user)
{
    VectorShape shape = x86_shape_of(s, value);
    if (!is_vector(type_of(s->fn, value)))
        return x86_source_of(s, value, shape.lane);
    return x86_piece_source(s, value, part << shape.part, shape.part, user);
}

static Virtual emit_float_binary(Selector *s, X86Opcode family, Value x, Value y, uint32_t part)
{
    X86Opcode opcode = float_opcode(family, type_of(s->fn, x));
    bool swaps = x86_rows[opcode].traits & COMMUTES && x86_is_memory_piece(s, x) && !x86_is_memory_piece(s, y);
    Virtual first = x86_use_part(s, swaps ? y : x, part);
    return EMIT(s, opcode, .length = x86_shape_of(s, x).part, .in = {first},
                .rm = part_source(s, swaps ? x : y, part, opcode));
}

/* A scalar's other lanes come from the operand itself, so that the result waits for nothing else. */
static Virtual emit_float_unary(Selector *s, X86Opcode family, Value x, uint32_t part, int64_t immediate)
{
    Virtual reg = x86_use_part(s, x, part);
    return EMIT(s, float_opcode(family, type_of(s->fn, x)), .length = x86_shape_of(s, x).part, .in = {reg},
                .rm = in_register(reg), .immediate = immediate);
}

/* Combines each lane with its sign bit, or with all its other bits. */
static Virtual mask_sign(Selector *s, X86Opcode family, Value x, uint32_t part, bool keeps_sign)
{
    VectorShape shape = x86_shape_of(s, x);
    X86Opcode opcode = family + (shape.lane == SIZE_64);
    uint64_t sign = (uint64_t)1 << ((8 << shape.lane) - 1);
    Source bits = x86_splat_source(s, opcode, shape.part, shape.lane, keeps_sign ? sign : sign - 1);
    return EMIT(s, opcode, .length = shape.part, .in = {x86_use_part(s, x, part)}, .rm = bits);
}

static bool strip_negation(const Selector *s, Value *value)
{
    bool negates = op_of(s->fn, *value) == OP_FNEG && block_of(s->fn, *value) == s->block;
    if (negates) {
        bool is_shared = s->uses[*value] > 1;
        *value = operand(s->fn, *value, 0);
        s->uses[*value] += is_shared;
    }
    return negates;
}

/* Whether the root is probably the last to read a value's register, which the result can then take. */
static bool is_last_use(const Selector *s, Value value)
{
    Block block = block_of(s->fn, value);
    return block && loop_of(&s->loops, block) == loop_of(&s->loops, s->block) &&
           (s->uses[value] == 1 || !is_needed(s, value));
}

/* AVX-512 can also spread one element of memory over the lanes. */
static bool is_memory_factor(const Selector *s, Value value)
{
    if (s->level == CPU_AVX512 && is_absorbable(s, value, OP_SPLAT) && x86_shape_of(s, value).count == 1)
        return x86_is_foldable_load(s, operand(s->fn, value, 0));
    return x86_is_memory_piece(s, value);
}

static void select_fma(Selector *s, Value value)
{
    Value a = operand(s->fn, value, 0), b = operand(s->fn, value, 1), c = operand(s->fn, value, 2);
    bool negates_product = strip_negation(s, &a) ^ strip_negation(s, &b), negates_addend = strip_negation(s, &c);
    X86Opcode row = float_opcode(X86_FMADD132PS, type_of(s->fn, value)) + negates_product * X86_FMA_NEGATED_PRODUCT +
                    negates_addend * X86_FMA_NEGATED_ADDEND;
    if (is_memory_factor(s, a) || (!is_memory_factor(s, b) && !is_last_use(s, a))) {
        Value kept = a;
        a = b;
        b = kept;
    }
    bool addend_last = x86_is_memory_piece(s, c) && !x86_is_memory_piece(s, b);
    bool takes_addend = !addend_last && (is_last_use(s, c) || !is_last_use(s, a));
    VectorShape shape = x86_shape_of(s, value);
    for (uint32_t part = 0; part < shape.count; part++) {
        Virtual result = x86_new_register(s, FILE_VECTOR, shape.part);
        MachineOperand def = with_flags(def_operand(result), OPERAND_PREFERS);
        def.partner = takes_addend ? 2 : 1;
        Virtual first = x86_use_part(s, a, part), second = x86_use_part(s, addend_last ? b : c, part);
        Source last = part_source(s, addend_last ? c : b, part, row);
        MachineOperand operands[] = {
            def,
            with_role(use_operand(first), 1),
            with_role(use_operand(second), addend_last ? 2 : 3),
            with_role(immediate_operand(row), ROLE_IMMEDIATE),
            with_role(foldable(use_operand(last.reg), 1U << max_u32(shape.part, SIZE_128)), addend_last ? 3 : 2),
        };
        x86_emit_raw(
            s, PSEUDO_FMA, (X86Modifiers){.length = shape.part, .broadcast = last.broadcasts, .variant = addend_last},
            (OperandList){operands, COUNT_OF(operands) - last.is_memory}, last.is_memory ? &last.address : NULL);
        x86_define_part(s, value, part, result);
    }
}

static Virtual compute_float(Selector *s, Value value, uint32_t part)
{
    Opcode op = op_of(s->fn, value);
    Value x = operand(s->fn, value, 0), y = opcode_table[op].operand_count == 2 ? operand(s->fn, value, 1) : NO_VALUE;
    switch (op) {
    case OP_FADD: return emit_float_binary(s, X86_ADDPS, x, y, part);
    case OP_FSUB: return emit_float_binary(s, X86_SUBPS, x, y, part);
    case OP_FMUL: return emit_float_binary(s, X86_MULPS, x, y, part);
    case OP_FDIV: return emit_float_binary(s, X86_DIVPS, x, y, part);
    case OP_SQRT: return emit_float_unary(s, X86_SQRTPS, x, part, 0);
    case OP_FLOOR: return emit_float_unary(s, X86_ROUNDPS, x, part, ROUND_DOWN);
    case OP_CEIL: return emit_float_unary(s, X86_ROUNDPS, x, part, ROUND_UP);
    case OP_FTRUNC: return emit_float_unary(s, X86_ROUNDPS, x, part, ROUND_TO_ZERO);
    case OP_RINT: return emit_float_unary(s, X86_ROUNDPS, x, part, ROUND_BY_MODE);
    case OP_FNEG: return mask_sign(s, X86_XORPS, x, part, true);
    case OP_FABS: return mask_sign(s, X86_ANDPS, x, part, false);
    case OP_COPYSIGN: {
        Virtual magnitude = mask_sign(s, X86_ANDPS, x, part, false);
        return x86_emit_vector(s, X86_ORPS, x86_shape_of(s, x).part, magnitude, mask_sign(s, X86_ANDPS, y, part, true));
    }
    default: assert(!"a floating-point operation that legalization should have removed"); return 0;
    }
}

void x86_select_float(Selector *s, Value value)
{
    if (op_of(s->fn, value) == OP_FMA || op_of(s->fn, value) == OP_FMULADD) {
        select_fma(s, value);
        return;
    }
    for (uint32_t part = 0, count = x86_shape_of(s, value).count; part < count; part++)
        x86_define_part(s, value, part, compute_float(s, value, part));
}

bool x86_float_compare_code(const Selector *s, Predicate predicate, uint32_t *code, bool *swaps)
{
    enum { SSE2_CODES = 8, QUIET_FORM = 16 };
    static const uint8_t codes[] = {
        [FCMP_OEQ] = 0,  [FCMP_OLT] = 1,  [FCMP_OLE] = 2,  [FCMP_UNO] = 3,   [FCMP_UNE] = 4,  [FCMP_UGE] = 5,
        [FCMP_UGT] = 6,  [FCMP_ORD] = 7,  [FCMP_UEQ] = 8,  [FCMP_ULT] = 9,   [FCMP_ULE] = 10, [FCMP_FALSE] = 11,
        [FCMP_ONE] = 12, [FCMP_OGE] = 13, [FCMP_OGT] = 14, [FCMP_TRUE] = 15,
    };
    *swaps = s->level == CPU_BASELINE && codes[predicate] >= SSE2_CODES;
    *code = codes[*swaps ? predicate_swapped(predicate) : predicate];
    /* AVX has each test of order again in a form that, like ucomiss, does not trap on a quiet NaN. */
    bool signals = *code % 4 == 1 || *code % 4 == 2;
    if (signals && s->level > CPU_BASELINE && !function_has(s->fn, ATTR_STRICT_FP))
        *code += QUIET_FORM;
    return s->level > CPU_BASELINE || *code < SSE2_CODES;
}

/* minps and maxps give their second operand unless the first is less, or greater. */
static bool select_minimum_or_maximum(Selector *s, Value value)
{
    const Function *fn = s->fn;
    Value compare = operand(fn, value, 0);
    Predicate predicate = inst_of(fn, compare)->detail;
    bool negates = predicate >= FCMP_UNO;
    Value chosen = operand(fn, value, 1 + negates), otherwise = operand(fn, value, 2 - negates);
    if (negates)
        predicate = predicate_negated(predicate);
    if (operand(fn, compare, 0) == otherwise && operand(fn, compare, 1) == chosen)
        predicate = predicate_swapped(predicate);
    else if (operand(fn, compare, 0) != chosen || operand(fn, compare, 1) != otherwise)
        return false;
    if (predicate != FCMP_OLT && predicate != FCMP_OGT)
        return false;
    for (uint32_t part = 0, count = x86_shape_of(s, value).count; part < count; part++)
        x86_define_part(s, value, part,
                        emit_float_binary(s, predicate == FCMP_OLT ? X86_MINPS : X86_MAXPS, chosen, otherwise, part));
    return true;
}

bool x86_select_float_choice(Selector *s, Value value)
{
    const Function *fn = s->fn;
    Type type = type_of(fn, value);
    Value compare = operand(fn, value, 0);
    if ((type_kind(type) != TYPE_F32 && type_kind(type) != TYPE_F64) || op_of(fn, compare) != OP_FCMP ||
        type_of(fn, operand(fn, compare, 0)) != type || function_has(fn, ATTR_STRICT_FP))
        return false;
    if (select_minimum_or_maximum(s, value))
        return true;
    uint32_t code;
    bool swaps;
    if (is_vector(type) || block_of(fn, compare) != s->block ||
        !x86_float_compare_code(s, inst_of(fn, compare)->detail, &code, &swaps))
        return false;
    Virtual x = use(s, operand(fn, compare, swaps)), y = use(s, operand(fn, compare, !swaps));
    Virtual mask = EMIT(s, float_opcode(s->level == CPU_AVX512 ? X86_CMPPS_K : X86_CMPPS, type), .in = {x},
                        .rm = in_register(y), .immediate = code);
    Virtual if_true = use(s, operand(fn, value, 1));
    x86_define(s, value,
               x86_blend(s, x86_shape_of(s, value), mask, in_register(if_true), use(s, operand(fn, value, 2))));
    return true;
}

static Virtual convert_from_integer(Selector *s, Type to, Value x, bool is_signed)
{
    Type from = type_of(s->fn, x);
    bool needs_unsigned_form = !is_signed && from == TYPE_I64;
    X86Size size = !is_signed && from == TYPE_I32 ? SIZE_64 : working_size(from);
    Source source =
        element_size(from) == size ? x86_source_of(s, x, size) : in_register(x86_use_extended(s, x, is_signed, size));
    return EMIT(s, (needs_unsigned_form ? X86_CVTUSI2SS : X86_CVTSI2SS) + (to == TYPE_F64), .size = size,
                .in = {x86_filled_register(s, FILE_VECTOR, SIZE_128, false)}, .rm = source);
}

static Virtual convert_to_integer(Selector *s, Type to, Value x, bool is_signed)
{
    Type from = type_of(s->fn, x);
    X86Opcode opcode = (!is_signed && to == TYPE_I64 ? X86_CVTTSS2USI : X86_CVTTSS2SI) + (from == TYPE_F64);
    return EMIT(s, opcode, .size = !is_signed && to == TYPE_I32 ? SIZE_64 : working_size(to),
                .rm = x86_source_of(s, x, element_size(from)));
}

static Virtual convert_between_floats(Selector *s, Type to, Value x)
{
    Virtual reg = use(s, x);
    if (type_of(s->fn, x) == TYPE_F16)
        return x86_emit_vector_unary(s, X86_CVTPH2PS, SIZE_128, reg, 0);
    if (to == TYPE_F16)
        return EMIT(s, X86_CVTPS2PH, .in = {reg}, .immediate = ROUND_BY_MODE);
    return x86_emit_vector(s, to == TYPE_F64 ? X86_CVTSS2SD : X86_CVTSD2SS, SIZE_128, reg, reg);
}

void x86_select_scalar_conversion(Selector *s, Value value)
{
    Opcode op = op_of(s->fn, value);
    Type to = type_of(s->fn, value);
    Value x = operand(s->fn, value, 0);
    if (op == OP_SITOFP || op == OP_UITOFP)
        x86_define(s, value, convert_from_integer(s, to, x, op == OP_SITOFP));
    else if (op == OP_FPTOSI || op == OP_FPTOUI)
        x86_define(s, value, convert_to_integer(s, to, x, op == OP_FPTOSI));
    else
        x86_define(s, value, convert_between_floats(s, to, x));
}
