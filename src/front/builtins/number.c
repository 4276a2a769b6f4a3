/* The builtins that compute with numbers and vectors. */
#include "base/bits.h"
#include "front/builtins/table.h"
#include "front/tree/constant.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static Expr *check_infinity(Parser *parser, const BuiltinInfo *info, const BuiltinCall *call)
{
    return make_float(parser, INFINITY, basic_type(parser, info->kind), call->loc);
}

static Expr *make_nan(Parser *parser, const BuiltinInfo *info, const BuiltinCall *call, bool is_signalling)
{
    const StringLiteral *text = string_of(call->arguments[0]);
    if (!text)
        return wrong_argument(parser, call->arguments[0], "a string literal");
    const uint64_t quiet = (uint64_t)1 << 62;
    uint32_t unused_bits = info->kind == CTYPE_LDOUBLE  ? 0
                           : info->kind == CTYPE_DOUBLE ? 11
                           : info->kind == CTYPE_FLOAT  ? 40
                                                        : 53;
    uint64_t payload = strtoull((const char *)text->bytes.at, NULL, 0) << unused_bits & (quiet - 1);
    uint64_t significand = quiet << 1 | payload;
    if (!is_signalling)
        significand |= quiet;
    else if (!payload)
        significand |= quiet >> 1; /* or it would be an infinity */
    Expr *nan = make_float(parser, NAN, basic_type(parser, info->kind), call->loc);
    memcpy(&nan->real, &significand, sizeof significand);
    return nan;
}

static Expr *check_quiet_nan(Parser *parser, const BuiltinInfo *info, const BuiltinCall *call)
{
    return make_nan(parser, info, call, false);
}

static Expr *check_signalling_nan(Parser *parser, const BuiltinInfo *info, const BuiltinCall *call)
{
    return make_nan(parser, info, call, true);
}

static Expr *check_bits(Parser *parser, const BuiltinInfo *info, const BuiltinCall *call)
{
    const CType *type = info->kind ? basic_type(parser, info->kind) : call->arguments[0]->type;
    if (!ctype_is_integer(type) || type->kind == CTYPE_BOOL)
        return wrong_argument(parser, call->arguments[0], "an integer");
    for (uint32_t i = 0; i < call->count; i++)
        pass_argument(parser, call, i, type);
    return finish_builtin(parser, info, call, info->builtin < BUILTIN_BSWAP ? basic_type(parser, CTYPE_INT) : type);
}

static Expr *check_overflow(Parser *parser, const BuiltinInfo *info, const BuiltinCall *call)
{
    for (uint32_t i = 0; i < 3; i++) {
        const CType *fixed = basic_type(parser, info->kind);
        Expr *argument = call->arguments[i] =
            info->kind ? pass_argument(parser, call, i, i < 2 ? fixed : ctype_pointer(parser->types, fixed))
                       : make_rvalue(parser, call->arguments[i]);
        const CType *type = i < 2                                   ? argument->type
                            : argument->type->kind == CTYPE_POINTER ? argument->type->element
                                                                    : NULL;
        if (!type || !ctype_is_integer(type) || type->qualifiers & QUALIFIER_CONST)
            return wrong_argument(parser, argument, i < 2 ? "an integer" : "a pointer to a modifiable integer");
    }
    return finish_builtin(parser, info, call, basic_type(parser, CTYPE_BOOL));
}

static Expr *check_classification(Parser *parser, const BuiltinInfo *info, const BuiltinCall *call)
{
    uint32_t last = call->count - 1;
    for (uint32_t i = 0; i < last; i++)
        pass_argument(parser, call, i, basic_type(parser, CTYPE_INT));
    Expr *value = call->arguments[last] = info->kind ? pass_argument(parser, call, last, basic_type(parser, info->kind))
                                                     : make_promoted(parser, call->arguments[last]);
    return ctype_is_floating(value->type) ? finish_builtin(parser, info, call, basic_type(parser, CTYPE_INT))
                                          : wrong_argument(parser, value, "a floating-point number");
}

static Expr *check_pair(Parser *parser, const BuiltinInfo *info, const BuiltinCall *call)
{
    Expr *a = call->arguments[0] = make_promoted(parser, call->arguments[0]),
         *b = call->arguments[1] = make_promoted(parser, call->arguments[1]);
    if (!ctype_is_real(a->type) || !ctype_is_real(b->type) || !ctype_is_floating(common_type(parser, a->type, b->type)))
        return wrong_argument(parser, ctype_is_floating(a->type) ? b : a, "a floating-point number");
    const CType *type = common_type(parser, a->type, b->type);
    pass_argument(parser, call, 0, type);
    pass_argument(parser, call, 1, type);
    return finish_builtin(parser, info, call,
                          info->builtin == BUILTIN_COMPLEX ? parser->types->complex[type->kind]
                                                           : basic_type(parser, CTYPE_INT));
}

static Expr *check_shufflevector(Parser *parser, const BuiltinInfo *info, const BuiltinCall *call)
{
    const Expr *first = call->arguments[0] = make_rvalue(parser, call->arguments[0]);
    const CType *type = first->type;
    if (type->kind != CTYPE_VECTOR)
        return wrong_argument(parser, first, "a vector");
    pass_argument(parser, call, 1, type);
    for (uint32_t i = 2; i < call->count; i++)
        call->arguments[i] = literal_between(parser, call->arguments[i], -1, 2 * (int64_t)type->length - 1);
    return finish_builtin(parser, info, call,
                          ctype_vector(parser->types, type->element, call->count - 2, type->is_ext_vector));
}

static Expr *check_power(Parser *parser, const BuiltinInfo *info, const BuiltinCall *call)
{
    pass_argument(parser, call, 0, basic_type(parser, info->kind));
    pass_argument(parser, call, 1, basic_type(parser, CTYPE_INT));
    return finish_builtin(parser, info, call, basic_type(parser, info->kind));
}

static Expr *check_elementwise(Parser *parser, const BuiltinInfo *info, const BuiltinCall *call)
{
    const Expr *first = call->arguments[0] = make_rvalue(parser, call->arguments[0]);
    const CType *type = first->type, *element = type->kind == CTYPE_VECTOR ? type->element : type;
    if (!ctype_is_real(element) || element->kind == CTYPE_BOOL || element->kind == CTYPE_BF16)
        return wrong_argument(parser, first, "a number or a vector");
    if (info->builtin == BUILTIN_ABS && ctype_is_integer(element) && !element->is_signed)
        return wrong_argument(parser, first, "signed");
    if (info->builtin == BUILTIN_FMA && !ctype_is_floating(element))
        return wrong_argument(parser, first, "of a floating type");
    for (uint32_t i = 1; i < call->count; i++) {
        const Expr *other = call->arguments[i] = make_rvalue(parser, call->arguments[i]);
        if (!ctypes_compatible_unqualified(other->type, type))
            return wrong_argument(parser, other, "of the same type as the first");
    }
    return finish_builtin(parser, info, call, type);
}

static Expr *check_reduction(Parser *parser, const BuiltinInfo *info, const BuiltinCall *call)
{
    const Expr *vector = call->arguments[0] = make_rvalue(parser, call->arguments[0]);
    bool takes_floats = info->builtin <= BUILTIN_REDUCE_MAX;
    const CType *element = vector->type->kind == CTYPE_VECTOR ? vector->type->element : NULL;
    if (!element || element->kind == CTYPE_BF16 || (!takes_floats && !ctype_is_integer(element)))
        return wrong_argument(parser, vector, takes_floats ? "a vector" : "a vector of integers");
    return finish_builtin(parser, info, call, element);
}

/* ---- Those that stand for other expressions ---- */

/* Operands that an expansion uses twice are evaluated once, before it. */
typedef struct Expansion {
    Parser *parser;
    SourceLoc loc;
    Expr *effects; /* or null */
} Expansion;

static Expr *binary(const Expansion *e, ExprKind kind, Expr *left, Expr *right)
{
    return make_binary(e->parser, kind, left, right, e->loc);
}

static Expr *after_effects(const Expansion *e, Expr *value)
{
    return e->effects ? binary(e, EXPR_COMMA, e->effects, value) : value;
}

static void add_effect(Expansion *e, Expr *effect)
{
    e->effects =
        after_effects(e, new_unary(e->parser, EXPR_CONVERT, basic_type(e->parser, CTYPE_VOID), effect, e->loc));
}

/* Returns an lvalue. */
static Expr *keep(Expansion *e, Expr *value)
{
    if (is_error(value))
        return value;
    Expr *temporary = make_temporary(e->parser, value->type, value);
    add_effect(e, temporary);
    return make_reference(e->parser, temporary->decl, e->loc);
}

static Expr *reusable(Expansion *e, Expr *value)
{
    CConstant constant;
    return evaluate_scalar(value, &constant) ? value : keep(e, value);
}

/* With a second argument, which is the result for zero. */
static Expr *check_zero_count(Parser *parser, const BuiltinInfo *info, const BuiltinCall *call)
{
    if (call->count == 1)
        return check_bits(parser, info, call);
    Expansion e = {parser, call->loc, NULL};
    Expr *value = reusable(&e, make_rvalue(parser, call->arguments[0]));
    Expr *for_zero = reusable(&e, pass_argument(parser, call, 1, basic_type(parser, CTYPE_INT))), *operand = value;
    Expr *count = check_bits(parser, info, &(BuiltinCall){call->name, &operand, 1, call->loc});
    return after_effects(&e, make_conditional(parser, value, count, for_zero, call->loc));
}

/* (a, b, carry in, pointer to the carry out) */
static Expr *check_carry(Parser *parser, const BuiltinInfo *info, const BuiltinCall *call)
{
    const CType *type = basic_type(parser, info->kind);
    Expansion e = {parser, call->loc, NULL};
    Expr *total = keep(&e, pass_argument(parser, call, 0, type)), *carries[2];
    for (uint32_t i = 0; i < 2; i++) {
        Expr *operands[] = {total, call->arguments[i + 1], make_address(parser, total, call->loc)};
        carries[i] = keep(&e, check_overflow(parser, info, &(BuiltinCall){call->name, operands, 3, call->loc}));
    }
    Expr *out = make_deref(parser, pass_argument(parser, call, 3, ctype_pointer(parser->types, type)), call->loc);
    add_effect(&e, make_assignment(parser, out, binary(&e, EXPR_BIT_OR, carries[0], carries[1]), call->loc));
    return after_effects(&e, total);
}

static Expr *check_alignment(Parser *parser, const BuiltinInfo *info, const BuiltinCall *call)
{
    Expansion e = {parser, call->loc, NULL};
    Expr *value = make_rvalue(parser, call->arguments[0]);
    const CType *type = value->type, *size_type = basic_type(parser, CTYPE_ULONG);
    if (type->kind != CTYPE_POINTER && (!ctype_is_integer(type) || type->kind == CTYPE_BOOL))
        return wrong_argument(parser, value, "an integer or a pointer");
    value = reusable(&e, value);
    Expr *mask = binary(&e, EXPR_SUBTRACT, pass_argument(parser, call, 1, size_type), int_literal(parser, 1, e.loc));
    bool goes_up = strcmp(info->name, "align_up") == 0;
    Expr *bits = make_cast(parser, value, size_type, e.loc);
    Expr *distance = binary(&e, EXPR_BIT_AND, goes_up ? make_unary(parser, EXPR_NEGATE, bits, e.loc) : bits, mask);
    if (info->kind == CTYPE_BOOL)
        return after_effects(
            &e, convert_to(parser, make_unary(parser, EXPR_NOT, distance, e.loc), basic_type(parser, CTYPE_BOOL)));
    if (type->kind == CTYPE_POINTER) {
        const CType *byte =
            ctype_in_address_space(parser->types, basic_type(parser, CTYPE_CHAR), type->element->address_space);
        value = convert_to(parser, make_rvalue(parser, value), ctype_pointer(parser->types, byte));
    }
    return after_effects(&e, convert_to(parser, binary(&e, goes_up ? EXPR_ADD : EXPR_SUBTRACT, value, distance), type));
}

static Expr *check_small_class(Parser *parser, const BuiltinInfo *info, const BuiltinCall *call)
{
    bool wants_zero = strcmp(info->name, "iszero") == 0;
    Expr *no = int_literal(parser, 0, call->loc), *yes = int_literal(parser, 1, call->loc);
    Expr *arguments[] = {no, no, no, wants_zero ? no : yes, wants_zero ? yes : no, call->arguments[0]};
    return check_classification(parser, info, &(BuiltinCall){call->name, arguments, COUNT_OF(arguments), call->loc});
}

/* ---- The table ---- */

#define BIT_COUNTS(text, id, int_kind)                                                                          \
    ROW(text, check_bits, 1, id, .kind = (int_kind)), ROW(text "l", check_bits, 1, id, .kind = (int_kind) + 2), \
        ROW(text "ll", check_bits, 1, id, .kind = (int_kind) + 4)
#define BY_WIDTH(text, count, id)                                    \
    ROW(text "8", check_bits, count, id, .kind = CTYPE_UCHAR),       \
        ROW(text "16", check_bits, count, id, .kind = CTYPE_USHORT), \
        ROW(text "32", check_bits, count, id, .kind = CTYPE_UINT),   \
        ROW(text "64", check_bits, count, id, .kind = CTYPE_ULONG)
#define OVERFLOWS(text, id)                                                      \
    ROW(text "_overflow", check_overflow, 3, .builtin = (id)),                   \
        ROW("s" text "_overflow", check_overflow, 3, id, .kind = CTYPE_INT),     \
        ROW("s" text "l_overflow", check_overflow, 3, id, .kind = CTYPE_LONG),   \
        ROW("s" text "ll_overflow", check_overflow, 3, id, .kind = CTYPE_LLONG), \
        ROW("u" text "_overflow", check_overflow, 3, id, .kind = CTYPE_UINT),    \
        ROW("u" text "l_overflow", check_overflow, 3, id, .kind = CTYPE_ULONG),  \
        ROW("u" text "ll_overflow", check_overflow, 3, id, .kind = CTYPE_ULLONG)
#define BY_PRECISION(text, function, count)                                                                \
    ROW(text, function, count, .kind = CTYPE_DOUBLE), ROW(text "f", function, count, .kind = CTYPE_FLOAT), \
        ROW(text "l", function, count, .kind = CTYPE_LDOUBLE), ROW(text "f16", function, count, .kind = CTYPE_FLOAT16)
#define CLASSIFIES(text, id)                                             \
    ROW(text, check_classification, 1, .builtin = (id)),                 \
        ROW(text "f", check_classification, 1, id, .kind = CTYPE_FLOAT), \
        ROW(text "l", check_classification, 1, id, .kind = CTYPE_LDOUBLE)
#define CARRIES(text, id)                                                                                            \
    ROW(text "b", check_carry, 4, id, .kind = CTYPE_UCHAR), ROW(text "s", check_carry, 4, id, .kind = CTYPE_USHORT), \
        ROW(text, check_carry, 4, id, .kind = CTYPE_UINT), ROW(text "l", check_carry, 4, id, .kind = CTYPE_ULONG),   \
        ROW(text "ll", check_carry, 4, id, .kind = CTYPE_ULLONG)

const BuiltinInfo number_builtins[] = {
    BIT_COUNTS("clz", BUILTIN_CLZ, CTYPE_UINT),
    BIT_COUNTS("ctz", BUILTIN_CTZ, CTYPE_UINT),
    BIT_COUNTS("popcount", BUILTIN_POPCOUNT, CTYPE_UINT),
    BIT_COUNTS("parity", BUILTIN_PARITY, CTYPE_UINT),
    BIT_COUNTS("clrsb", BUILTIN_CLRSB, CTYPE_INT),
    BIT_COUNTS("ffs", BUILTIN_FFS, CTYPE_INT),
    BY_WIDTH("bswap", 1, BUILTIN_BSWAP),
    BY_WIDTH("bitreverse", 1, BUILTIN_BITREVERSE),
    BY_WIDTH("rotateleft", 2, BUILTIN_ROTATE_LEFT),
    BY_WIDTH("rotateright", 2, BUILTIN_ROTATE_RIGHT),
    OVERFLOWS("add", BUILTIN_ADD_OVERFLOW),
    OVERFLOWS("sub", BUILTIN_SUB_OVERFLOW),
    OVERFLOWS("mul", BUILTIN_MUL_OVERFLOW),
    BY_PRECISION("inf", check_infinity, 0),
    BY_PRECISION("huge_val", check_infinity, 0),
    BY_PRECISION("nan", check_quiet_nan, 1),
    BY_PRECISION("nans", check_signalling_nan, 1),
    CLASSIFIES("isnan", BUILTIN_ISNAN),
    CLASSIFIES("isinf", BUILTIN_ISINF),
    CLASSIFIES("finite", BUILTIN_ISFINITE),
    CLASSIFIES("signbit", BUILTIN_SIGNBIT),
    ROW("isinf_sign", check_classification, 1, .builtin = BUILTIN_ISINF_SIGN),
    ROW("isfinite", check_classification, 1, .builtin = BUILTIN_ISFINITE),
    ROW("isnormal", check_classification, 1, .builtin = BUILTIN_ISNORMAL),
    ROW("fpclassify", check_classification, 6, .builtin = BUILTIN_FPCLASSIFY),
    ROW("isgreater", check_pair, 2, .builtin = BUILTIN_ISGREATER),
    ROW("isgreaterequal", check_pair, 2, .builtin = BUILTIN_ISGREATEREQUAL),
    ROW("isless", check_pair, 2, .builtin = BUILTIN_ISLESS),
    ROW("islessequal", check_pair, 2, .builtin = BUILTIN_ISLESSEQUAL),
    ROW("islessgreater", check_pair, 2, .builtin = BUILTIN_ISLESSGREATER),
    ROW("isunordered", check_pair, 2, .builtin = BUILTIN_ISUNORDERED),
    ROW("complex", check_pair, 2, .builtin = BUILTIN_COMPLEX),
    {"shufflevector", check_shufflevector, 3, 130, .builtin = BUILTIN_SHUFFLEVECTOR},
    ROW("popcountg", check_bits, 1, .builtin = BUILTIN_POPCOUNT),
    {"clzg", check_zero_count, 1, 2, .builtin = BUILTIN_CLZ},
    {"ctzg", check_zero_count, 1, 2, .builtin = BUILTIN_CTZ},
    ROW("clzs", check_bits, 1, BUILTIN_CLZ, .kind = CTYPE_USHORT),
    ROW("ctzs", check_bits, 1, BUILTIN_CTZ, .kind = CTYPE_USHORT),
    CARRIES("addc", BUILTIN_ADD_OVERFLOW),
    CARRIES("subc", BUILTIN_SUB_OVERFLOW),
    ROW("align_up", check_alignment, 2, .kind = CTYPE_ERROR),
    ROW("align_down", check_alignment, 2, .kind = CTYPE_ERROR),
    ROW("is_aligned", check_alignment, 2, .kind = CTYPE_BOOL),
    ROW("iszero", check_small_class, 1, .builtin = BUILTIN_FPCLASSIFY),
    ROW("issubnormal", check_small_class, 1, .builtin = BUILTIN_FPCLASSIFY),
    ROW("powif", check_power, 2, BUILTIN_POWI, .kind = CTYPE_FLOAT),
    ROW("powi", check_power, 2, BUILTIN_POWI, .kind = CTYPE_DOUBLE),
    ROW("powil", check_power, 2, BUILTIN_POWI, .kind = CTYPE_LDOUBLE),
    ROW("elementwise_abs", check_elementwise, 1, .builtin = BUILTIN_ABS),
    ROW("elementwise_min", check_elementwise, 2, .builtin = BUILTIN_MIN),
    ROW("elementwise_max", check_elementwise, 2, .builtin = BUILTIN_MAX),
    ROW("elementwise_fma", check_elementwise, 3, .builtin = BUILTIN_FMA),
    ROW("reduce_min", check_reduction, 1, .builtin = BUILTIN_REDUCE_MIN),
    ROW("reduce_max", check_reduction, 1, .builtin = BUILTIN_REDUCE_MAX),
    ROW("reduce_add", check_reduction, 1, .builtin = BUILTIN_REDUCE_ADD),
    ROW("reduce_mul", check_reduction, 1, .builtin = BUILTIN_REDUCE_MUL),
    ROW("reduce_and", check_reduction, 1, .builtin = BUILTIN_REDUCE_AND),
    ROW("reduce_or", check_reduction, 1, .builtin = BUILTIN_REDUCE_OR),
    ROW("reduce_xor", check_reduction, 1, .builtin = BUILTIN_REDUCE_XOR),
    {0},
};
