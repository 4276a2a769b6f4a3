/* Conversions, operators and comparisons on values that are already computed. */
#include "ir/edit/expand.h"
#include "lower/lowering.h"

Value integer_constant(FunctionLowering *fl, Type type, Int128 number)
{
    if (type == TYPE_I128)
        return const_from_bytes(fl->fn, type, &number);
    return const_bits(fl->fn, type, (uint64_t)number);
}

/* Address 0 is valid where AMDGPU's pointers are short. */
Value null_pointer(FunctionLowering *fl, Type type)
{
    return const_int(fl->fn, type, type_kind(type) == TYPE_PTR32 ? -1 : 0);
}

Value build_float(FunctionLowering *fl, Opcode op, ValueList operands)
{
    /* On a division, the flag means that it may become a product. */
    bool is_loose = fl->liberties & (op == OP_FDIV ? MAY_USE_RECIPROCALS : MAY_REASSOCIATE);
    uint8_t flags = (is_loose ? FLAG_REASSOCIATE : 0) | (fl->liberties & MAY_ASSUME_FINITE ? FLAG_FINITE : 0);
    return build_inst(&fl->b, (Inst){.op = op, .flags = flags, .type = type_of(fl->fn, operands.at[0])}, operands);
}

static bool has_signed_elements(const CType *type)
{
    return type->kind == CTYPE_VECTOR || type->kind == CTYPE_COMPLEX ? type->element->is_signed : type->is_signed;
}

/* ---- Conversions ---- */

static Value is_nonzero(FunctionLowering *fl, Value x)
{
    Type type = type_of(fl->fn, x);
    if (is_float(type))
        return build_compare(&fl->b, FCMP_UNE, x, const_float(fl->fn, type, 0));
    return build_compare(&fl->b, ICMP_NE, x, is_pointer(type) ? null_pointer(fl, type) : const_int(fl->fn, type, 0));
}

Value test_nonzero(FunctionLowering *fl, Rvalue value)
{
    Value real = is_nonzero(fl, value.value);
    return value.imaginary ? build_binary(&fl->b, OP_OR, real, is_nonzero(fl, value.imaginary)) : real;
}

Value convert_pointer(FunctionLowering *fl, Value pointer, Type to)
{
    Type from = type_of(fl->fn, pointer);
    if (from == to)
        return pointer;
    return pointer == null_pointer(fl, from) ? null_pointer(fl, to) : build_convert(&fl->b, OP_SPACE_CAST, to, pointer);
}

static Value convert_value(FunctionLowering *fl, Value x, bool is_signed, Type to, bool to_signed)
{
    Builder *b = &fl->b;
    Type from = type_of(fl->fn, x);
    if (from == to)
        return x;
    if (is_pointer(from))
        return is_pointer(to) ? convert_pointer(fl, x, to)
                              : build_resize(b, to, build_convert(b, OP_PTRTOINT, as_integer(from), x), false);
    if (is_pointer(to))
        return build_convert(b, OP_INTTOPTR, to, build_resize(b, as_integer(to), x, is_signed));
    if (is_integer(from))
        return is_integer(to) ? build_resize(b, to, x, is_signed)
                              : build_convert(b, is_signed ? OP_SITOFP : OP_UITOFP, to, x);
    if (is_integer(to))
        return build_convert(b, to_signed ? OP_FPTOSI : OP_FPTOUI, to, x);
    return build_convert(b, element_bits(to) < element_bits(from) ? OP_FPTRUNC : OP_FPEXT, to, x);
}

static bool holds_bfloats(const CType *type)
{
    return (type->kind == CTYPE_VECTOR ? type->element : type)->kind == CTYPE_BF16;
}

static Value narrow_to_bfloat(FunctionLowering *fl, Value x, bool is_signed)
{
    Value bits = build_bfloat_bits(&fl->b, x, is_signed);
    return build_reinterpret(&fl->b, with_element(type_of(fl->fn, bits), TYPE_F16), bits);
}

Rvalue convert_rvalue(FunctionLowering *fl, Rvalue value, const CType *from, const CType *to)
{
    if (from->plain == to->plain || ctype_is_record(to))
        return value;
    if (holds_bfloats(from) && !holds_bfloats(to))
        value.value = build_float_from_bfloat(&fl->b, value.value);
    else if (holds_bfloats(to) && !holds_bfloats(from))
        value = (Rvalue){.value = narrow_to_bfloat(fl, value.value, has_signed_elements(from))};
    if (to->kind == CTYPE_BOOL)
        return (Rvalue){.value = build_convert(&fl->b, OP_ZEXT, TYPE_I8, test_nonzero(fl, value))};
    Type type = lower_type(fl->unit, to);
    bool is_signed = has_signed_elements(from), to_signed = has_signed_elements(to);
    if (to->kind == CTYPE_VECTOR && from->kind != CTYPE_VECTOR) {
        Value element = convert_value(fl, value.value, is_signed, element_type(type), to_signed);
        return (Rvalue){.value = is_vector(type) ? build_splat(&fl->b, type_lanes(type), element) : element};
    }
    Rvalue result = {.value = convert_value(fl, value.value, is_signed, type, to_signed)};
    if (to->kind == CTYPE_COMPLEX && value.imaginary)
        result.imaginary = convert_value(fl, value.imaginary, is_signed, type, to_signed);
    else if (to->kind == CTYPE_COMPLEX)
        result.imaginary = is_float(type) ? const_float(fl->fn, type, 0) : const_int(fl->fn, type, 0);
    return result;
}

/* ---- Operators ---- */

typedef struct OperatorRow {
    Opcode for_unsigned, for_signed, for_floats;
    Opcode overflows; /* the test for what C leaves undefined, if signed */
} OperatorRow;

static const OperatorRow operators[EXPR_BIT_OR + 1] = {
    [EXPR_MULTIPLY] = {OP_MUL, OP_MUL, OP_FMUL, OP_SMUL_OVERFLOWS},
    [EXPR_DIVIDE] = {OP_UDIV, OP_SDIV, .for_floats = OP_FDIV},
    [EXPR_REMAINDER] = {OP_UREM, .for_signed = OP_SREM},
    [EXPR_ADD] = {OP_ADD, OP_ADD, OP_FADD, OP_SADD_OVERFLOWS},
    [EXPR_SUBTRACT] = {OP_SUB, OP_SUB, OP_FSUB, OP_SSUB_OVERFLOWS},
    [EXPR_SHIFT_LEFT] = {OP_SHL, .for_signed = OP_SHL},
    [EXPR_SHIFT_RIGHT] = {OP_LSHR, .for_signed = OP_ASHR},
    [EXPR_BIT_AND] = {OP_AND, .for_signed = OP_AND},
    [EXPR_BIT_XOR] = {OP_XOR, .for_signed = OP_XOR},
    [EXPR_BIT_OR] = {OP_OR, .for_signed = OP_OR},
};

static Value move_pointer(FunctionLowering *fl, const CType *type, Value pointer, Value count, bool is_backwards)
{
    Builder *b = &fl->b;
    bool wraps = fl->unit->options->wraps;
    Value offset = count;
    if (type->element->size != 1)
        offset = build_binary_flagged(b, OP_MUL, wraps ? 0 : FLAG_NSW, count, lower_size(fl, type->element));
    if (is_backwards)
        offset = build_negate(b, offset);
    offset = build_resize(b, as_integer(type_of(fl->fn, pointer)), offset, true);
    /* Programs turn an integer into a pointer by adding it to null. */
    return build_ptr_add(b, pointer, offset, wraps || is_const(fl->fn, pointer) ? 0 : FLAG_INBOUNDS);
}

static void trap_if(FunctionLowering *fl, Value condition)
{
    Block passed = NO_BLOCK;
    branch_to(fl, condition, FLAG_UNLIKELY, NULL, &passed);
    lower_trap(fl);
    continue_at(fl, &passed);
}

static Value clamped_shift(Builder *b, Opcode op, Value x, Value count)
{
    Type type = type_of(b->fn, x);
    uint32_t bits = element_bits(type);
    if (op == OP_ASHR)
        return build_binary(b, op, x, build_binary_const(b, OP_UMIN, count, bits - 1));
    Value is_within = build_compare_const(b, ICMP_ULT, count, bits);
    return build_select(b, is_within, build_binary(b, op, x, count), const_bits(b->fn, type, 0));
}

Rvalue lower_operation(FunctionLowering *fl, ExprKind operation, const CType *type, Rvalue left, Rvalue right)
{
    if (operation == EXPR_POINTER_ADD || operation == EXPR_POINTER_SUBTRACT)
        return (Rvalue){.value = move_pointer(fl, type, left.value, right.value, operation == EXPR_POINTER_SUBTRACT)};
    if (type->kind == CTYPE_COMPLEX)
        return lower_complex_operation(fl, operation, type, left, right);
    const OperatorRow *row = &operators[operation];
    Type value_type = type_of(fl->fn, left.value);
    if (is_float(value_type))
        return (Rvalue){.value = build_float(fl, row->for_floats, VALUES(left.value, right.value))};
    bool is_nsw = row->overflows && type->is_signed && !IS_AMONG(type->kind, CTYPES_PROMOTED) &&
                  ctype_is_integer(type) && !fl->unit->options->wraps;
    Opcode op = has_signed_elements(type) ? row->for_signed : row->for_unsigned;
    Value y = build_resize(&fl->b, value_type, right.value, false);
    if (opcode_has(op, TRAIT_SHIFT) && fl->unit->options->clamps_shifts && ctype_is_integer(type))
        return (Rvalue){.value = clamped_shift(&fl->b, op, left.value, y)};
    if (is_nsw && fl->unit->options->traps_on_overflow)
        trap_if(fl, build_inst(&fl->b, (Inst){.op = row->overflows, .type = TYPE_I1}, VALUES(left.value, y)));
    return (Rvalue){.value = build_binary_flagged(&fl->b, op, is_nsw ? FLAG_NSW : 0, left.value, y)};
}

Value lower_comparison(FunctionLowering *fl, ExprKind comparison, const CType *type, Rvalue left, Rvalue right)
{
    static const struct {
        Predicate for_unsigned, for_signed, for_floats;
    } rows[EXPR_NOT_EQUAL + 1] = {
        [EXPR_LESS] = {ICMP_ULT, ICMP_SLT, FCMP_OLT},       [EXPR_GREATER] = {ICMP_UGT, ICMP_SGT, FCMP_OGT},
        [EXPR_LESS_EQUAL] = {ICMP_ULE, ICMP_SLE, FCMP_OLE}, [EXPR_GREATER_EQUAL] = {ICMP_UGE, ICMP_SGE, FCMP_OGE},
        [EXPR_EQUAL] = {ICMP_EQ, ICMP_EQ, FCMP_OEQ},        [EXPR_NOT_EQUAL] = {ICMP_NE, ICMP_NE, FCMP_UNE},
    };
    Type left_type = type_of(fl->fn, left.value);
    if (is_pointer(left_type) && left_type != type_of(fl->fn, right.value)) {
        left.value = convert_pointer(fl, left.value, TYPE_PTR);
        right.value = convert_pointer(fl, right.value, TYPE_PTR);
    }
    Predicate predicate = has_signed_elements(type) ? rows[comparison].for_signed : rows[comparison].for_unsigned;
    if (is_float(left_type))
        predicate = rows[comparison].for_floats;
    Value result = build_compare(&fl->b, predicate, left.value, right.value);
    if (!left.imaginary)
        return result;
    Value imaginary = build_compare(&fl->b, predicate, left.imaginary, right.imaginary);
    return build_binary(&fl->b, comparison == EXPR_EQUAL ? OP_AND : OP_OR, result, imaginary);
}
