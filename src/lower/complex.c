/* Complex arithmetic. A real operand has no imaginary part, which differs from one of zero for signs and infinities.
 * The support library divides, and redoes a product that came out as NaN. */
#include "lower/lowering.h"

typedef struct Parts {
    FunctionLowering *fl;
    const CType *type; /* the complex one */
} Parts;

static Value apply(Parts parts, ExprKind operation, Value x, Value y)
{
    return lower_operation(parts.fl, operation, parts.type->element, (Rvalue){.value = x}, (Rvalue){.value = y}).value;
}

/* a * b OPERATION c * d */
static Value combine_products(Parts parts, Value a, Value b, ExprKind operation, Value c, Value d)
{
    Value first = apply(parts, EXPR_MULTIPLY, a, b);
    return apply(parts, operation, first, apply(parts, EXPR_MULTIPLY, c, d));
}

static Rvalue scale(Parts parts, ExprKind operation, Rvalue z, Value factor)
{
    Value real = apply(parts, operation, z.value, factor);
    return (Rvalue){real, apply(parts, operation, z.imaginary, factor)};
}

static Rvalue call_support(Parts parts, const char *operation, Rvalue x, Rvalue y)
{
    FunctionLowering *fl = parts.fl;
    const CType *element = parts.type->element, *parameters[] = {element, element, element, element};
    char letter = element->kind == CTYPE_FLOAT ? 's' : element->kind == CTYPE_DOUBLE ? 'd' : 'x';
    const Signature *signature = lower_signature(fl->unit, parts.type, parameters, 4, 4, false);
    Global *callee =
        module_declare_function(fl->unit->module, arena_printf(&fl->arena, "__%s%cc3", operation, letter), signature);
    Place result = new_temporary(fl, parts.type);
    build_call(&fl->b, signature, const_global(fl->fn, callee, 0),
               VALUES(result.address, x.value, x.imaginary, y.value, y.imaginary));
    return load_place(fl, result);
}

static bool heeds_range(Parts parts)
{
    return ctype_is_floating(parts.type->element) && !(parts.fl->liberties & MAY_LIMIT_COMPLEX_RANGE);
}

static Rvalue multiply(Parts parts, Rvalue x, Rvalue y)
{
    if (!x.imaginary || !y.imaginary)
        return x.imaginary ? scale(parts, EXPR_MULTIPLY, x, y.value) : scale(parts, EXPR_MULTIPLY, y, x.value);
    FunctionLowering *fl = parts.fl;
    Rvalue z = {.value = combine_products(parts, x.value, y.value, EXPR_SUBTRACT, x.imaginary, y.imaginary)};
    z.imaginary = combine_products(parts, x.value, y.imaginary, EXPR_ADD, x.imaginary, y.value);
    if (!heeds_range(parts))
        return z;
    Join join = {0};
    Block redo = NO_BLOCK;
    branch_to(fl, build_compare(&fl->b, FCMP_UNO, z.value, z.imaginary), FLAG_UNLIKELY, &redo, NULL);
    if (!redo)
        return z;
    jump_to_join(fl, &join, z);
    continue_at(fl, &redo);
    return finish_join(fl, &join, call_support(parts, "mul", x, y));
}

static Rvalue divide(Parts parts, Rvalue x, Rvalue y)
{
    if (!y.imaginary)
        return scale(parts, EXPR_DIVIDE, x, y.value);
    if (!x.imaginary)
        x = convert_rvalue(parts.fl, x, parts.type->element, parts.type);
    if (heeds_range(parts))
        return call_support(parts, "div", x, y);
    Rvalue z = {.value = combine_products(parts, x.value, y.value, EXPR_ADD, x.imaginary, y.imaginary)};
    z.imaginary = combine_products(parts, x.imaginary, y.value, EXPR_SUBTRACT, x.value, y.imaginary);
    return scale(parts, EXPR_DIVIDE, z, combine_products(parts, y.value, y.value, EXPR_ADD, y.imaginary, y.imaginary));
}

static Rvalue add_or_subtract(Parts parts, ExprKind operation, Rvalue x, Rvalue y)
{
    Rvalue z = {apply(parts, operation, x.value, y.value), x.imaginary ? x.imaginary : y.imaginary};
    if (x.imaginary && y.imaginary)
        z.imaginary = apply(parts, operation, x.imaginary, y.imaginary);
    else if (y.imaginary && operation == EXPR_SUBTRACT)
        z.imaginary = build_float(parts.fl, OP_FNEG, VALUES(y.imaginary));
    return z;
}

Rvalue lower_complex_operation(FunctionLowering *fl, ExprKind operation, const CType *type, Rvalue left, Rvalue right)
{
    if (IS_AMONG(type->element->kind, CTYPES_HALF)) {
        const CType *wide = fl->unit->tree->types.complex[CTYPE_FLOAT];
        left = convert_rvalue(fl, left, type, wide);
        right = convert_rvalue(fl, right, type, wide);
        return convert_rvalue(fl, lower_complex_operation(fl, operation, wide, left, right), wide, type);
    }
    Parts parts = {fl, type};
    if (operation == EXPR_MULTIPLY)
        return multiply(parts, left, right);
    return operation == EXPR_DIVIDE ? divide(parts, left, right) : add_or_subtract(parts, operation, left, right);
}
