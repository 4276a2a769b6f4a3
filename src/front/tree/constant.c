#include "front/tree/constant.h"

#include "base/bits.h"
#include "base/floats.h"
#include "base/text.h"
#include "front/tree/object_size.h"
#include "front/tree/walk.h"

#include <assert.h>
#include <float.h>
#include <math.h>
#include <string.h>

/* ---- Numbers ---- */

Int128 wrap_to_type(Int128 value, const CType *type)
{
    if (type->kind == CTYPE_BOOL)
        return value != 0;
    if (type->size >= sizeof value)
        return value;
    uint32_t bits = 8 * (uint32_t)type->size;
    return type->is_signed ? (Int128)sign_extend((uint64_t)value, bits)
                           : (Int128)((uint64_t)value & low_bits_mask(bits));
}

static uint32_t fraction_bits_of(const CType *type)
{
    return type->kind == CTYPE_DOUBLE ? 52 : type->kind == CTYPE_FLOAT ? 23 : type->kind == CTYPE_BF16 ? 7 : 10;
}

static long double round_to_16_bits(long double value, const CType *type)
{
    assert(type->size == 2);
    FloatFormat format = type->kind == CTYPE_BF16 ? BFLOAT_FORMAT : HALF_FORMAT;
    return widen_float(narrow_float(round_to_odd_double(value), format), format);
}

long double round_to_type(long double value, const CType *type)
{
    if (isnan(value) || type->kind == CTYPE_LDOUBLE)
        return value;
    return type->kind == CTYPE_DOUBLE  ? (double)value
           : type->kind == CTYPE_FLOAT ? (float)value
                                       : round_to_16_bits(value, type);
}

/* Works on the bits, since a conversion by the host would quieten a signalling NaN. */
void encode_float(long double value, const CType *type, uint8_t *bytes)
{
    assert(ctype_is_floating(type));
    enum { EXTENDED_SIZE = 10, EXTENDED_BIAS = 16383 };
    struct {
        uint64_t significand;
        uint16_t sign_and_exponent;
    } parts;
    memcpy(&parts, &value, EXTENDED_SIZE);
    memset(bytes, 0, type->size);
    if (type->kind == CTYPE_LDOUBLE) {
        memcpy(bytes, &parts, EXTENDED_SIZE);
        return;
    }
    uint32_t bits = 8 * (uint32_t)type->size, fraction_bits = fraction_bits_of(type);
    int32_t top = (1 << (bits - 1 - fraction_bits)) - 1,
            exponent = (parts.sign_and_exponent & 0x7fff) - EXTENDED_BIAS + top / 2;
    uint64_t fraction = parts.significand >> (63 - fraction_bits);
    if (exponent <= 0)
        fraction = exponent < -(int32_t)fraction_bits ? 0 : fraction >> (1 - exponent);
    uint64_t result = (uint64_t)(parts.sign_and_exponent >> 15) << (bits - 1) |
                      (fraction & low_bits_mask(fraction_bits)) |
                      (uint64_t)min_i64(max_i64(exponent, 0), top) << fraction_bits;
    memcpy(bytes, &result, type->size);
}

bool fold_integers(ExprKind kind, Int128 a, Int128 b, const CType *type, Int128 *result)
{
    Uint128 x = (Uint128)a, y = (Uint128)b;
    bool is_signed = type->is_signed, is_less = is_signed ? a < b : x < y;
    switch (kind) {
    case EXPR_MULTIPLY: x *= y; break;
    case EXPR_DIVIDE:
    case EXPR_REMAINDER:
        if (!b)
            return false;
        if (is_signed && b == -1)
            x = kind == EXPR_DIVIDE ? -x : 0;
        else if (is_signed)
            x = (Uint128)(kind == EXPR_DIVIDE ? a / b : a % b);
        else
            x = kind == EXPR_DIVIDE ? x / y : x % y;
        break;
    case EXPR_ADD: x += y; break;
    case EXPR_SUBTRACT: x -= y; break;
    case EXPR_SHIFT_LEFT:
    case EXPR_SHIFT_RIGHT:
        /* Undefined, but headers write it in branches that are never taken. */
        y = y < 8 * type->size ? y : 8 * type->size - 1;
        x = kind == EXPR_SHIFT_LEFT ? x << y : is_signed ? (Uint128)(a >> y) : x >> y;
        break;
    case EXPR_BIT_AND: x &= y; break;
    case EXPR_BIT_XOR: x ^= y; break;
    case EXPR_BIT_OR: x |= y; break;
    case EXPR_LESS: x = is_less; break;
    case EXPR_GREATER: x = !is_less && a != b; break;
    case EXPR_LESS_EQUAL: x = is_less || a == b; break;
    case EXPR_GREATER_EQUAL: x = !is_less; break;
    case EXPR_EQUAL: x = a == b; break;
    default:
        assert(kind == EXPR_NOT_EQUAL);
        x = a != b;
        break;
    }
    *result = wrap_to_type((Int128)x, type);
    return true;
}

static bool set_integer(CConstant *result, Int128 value)
{
    *result = (CConstant){.kind = CCONSTANT_INTEGER, .integer = value};
    return true;
}

static bool set_float(CConstant *result, long double real, long double imaginary)
{
    *result = (CConstant){.kind = CCONSTANT_FLOAT, .real = real, .imaginary = imaginary};
    return true;
}

static const CType *part_type(const CType *type)
{
    return type->kind == CTYPE_COMPLEX ? type->element : type;
}

static long double float_operation(ExprKind kind, long double a, long double b, const CType *type)
{
    /* A double is computed as one, since rounding twice can be off by one place. */
    double x = (double)a, y = (double)b;
    long double value;
    if (type->kind == CTYPE_LDOUBLE)
        value = kind == EXPR_ADD ? a + b : kind == EXPR_SUBTRACT ? a - b : kind == EXPR_MULTIPLY ? a * b : a / b;
    else
        value = kind == EXPR_ADD ? x + y : kind == EXPR_SUBTRACT ? x - y : kind == EXPR_MULTIPLY ? x * y : x / y;
    return isnan(value) && !isnan(a) && !isnan(b) ? NAN : round_to_type(value, type);
}

static bool fold_complex_floats(const Expr *expr, const CConstant *a, const CConstant *b, CConstant *result)
{
    const CType *type = expr->type->element;
    bool left_is_real = expr->left->type->kind != CTYPE_COMPLEX,
         right_is_real = expr->right->type->kind != CTYPE_COMPLEX;
    long double real = float_operation(expr->kind, a->real, b->real, type);
    if (expr->kind == EXPR_ADD || expr->kind == EXPR_SUBTRACT) {
        if (left_is_real || right_is_real)
            return set_float(result, real,
                             right_is_real            ? a->imaginary
                             : expr->kind == EXPR_ADD ? b->imaginary
                                                      : -b->imaginary);
        return set_float(result, real, float_operation(expr->kind, a->imaginary, b->imaginary, type));
    }
    if (right_is_real)
        return set_float(result, real, float_operation(expr->kind, a->imaginary, b->real, type));
    if (left_is_real && expr->kind == EXPR_MULTIPLY)
        return set_float(result, real, float_operation(expr->kind, a->real, b->imaginary, type));
    long double _Complex x = __builtin_complex(a->real, a->imaginary), y = __builtin_complex(b->real, b->imaginary);
    x = expr->kind == EXPR_MULTIPLY ? x * y : x / y;
    return set_float(result, round_to_type(__real__ x, type), round_to_type(__imag__ x, type));
}

static bool fold_floats(const Expr *expr, const CConstant *a, const CConstant *b, CConstant *result)
{
    switch (expr->kind) {
    case EXPR_LESS: return set_integer(result, a->real < b->real);
    case EXPR_GREATER: return set_integer(result, a->real > b->real);
    case EXPR_LESS_EQUAL: return set_integer(result, a->real <= b->real);
    case EXPR_GREATER_EQUAL: return set_integer(result, a->real >= b->real);
    case EXPR_EQUAL:
    case EXPR_NOT_EQUAL:
        return set_integer(result, (a->real == b->real && a->imaginary == b->imaginary) == (expr->kind == EXPR_EQUAL));
    default:
        if (expr->type->kind == CTYPE_COMPLEX)
            return fold_complex_floats(expr, a, b, result);
        return set_float(result, float_operation(expr->kind, a->real, b->real, expr->type), 0);
    }
}

static bool fold_complex_integers(const Expr *expr, const CConstant *left, const CConstant *right, CConstant *result)
{
    const CType *type = expr->left->type->element;
    Uint128 a = (Uint128)left->integer, b = (Uint128)left->imaginary_integer;
    Uint128 c = (Uint128)right->integer, d = (Uint128)right->imaginary_integer, real, imaginary, divisor = 1;
    switch (expr->kind) {
    case EXPR_ADD: real = a + c, imaginary = b + d; break;
    case EXPR_SUBTRACT: real = a - c, imaginary = b - d; break;
    case EXPR_MULTIPLY: real = a * c - b * d, imaginary = a * d + b * c; break;
    case EXPR_DIVIDE: real = a * c + b * d, imaginary = b * c - a * d, divisor = c * c + d * d; break;
    default:
        assert(IS_AMONG(expr->kind, EXPR_EQUAL, EXPR_NOT_EQUAL));
        return set_integer(result, (a == c && b == d) == (expr->kind == EXPR_EQUAL));
    }
    result->kind = CCONSTANT_INTEGER;
    return fold_integers(EXPR_DIVIDE, (Int128)real, (Int128)divisor, type, &result->integer) &&
           fold_integers(EXPR_DIVIDE, (Int128)imaginary, (Int128)divisor, type, &result->imaginary_integer);
}

/* ---- Addresses ---- */

/* What a scalar of `type` holds when it is zero or null. */
static Int128 null_bits(const CType *type)
{
    return ctype_is_short_pointer(type) ? UINT32_MAX : 0;
}

static bool same_base(const AddressConstant *a, const AddressConstant *b)
{
    return a->decl == b->decl && a->string == b->string && a->label == b->label && a->minus_label == b->minus_label;
}

static bool is_surely_nonnull(const AddressConstant *address)
{
    return !address->minus_label && !(address->decl && address->decl->attributes & (CATTR_WEAK | CATTR_WEAKREF));
}

/* Then it differs from every address in another variable or function. */
static bool is_inside_own_object(const AddressConstant *address)
{
    const Decl *decl = address->decl;
    return decl && is_surely_nonnull(address) && !(decl->details && decl->details->alias_target) &&
           (decl->is_defined || decl->kind == DECL_FUNCTION) && decl->symbol == decl->name &&
           (uint64_t)address->offset < decl->type->size;
}

static bool add_offset(CConstant *pointer, Uint128 offset, const CType *type)
{
    if (pointer->kind == CCONSTANT_ADDRESS)
        pointer->address.offset = (int64_t)((uint64_t)pointer->address.offset + (uint64_t)offset);
    else
        pointer->integer =
            (Int128)(((uint64_t)pointer->integer + (uint64_t)offset) & low_bits_mask(8 * (uint32_t)type->size));
    return true;
}

static bool set_address(CConstant *result, AddressConstant address)
{
    *result = (CConstant){.kind = CCONSTANT_ADDRESS, .address = address};
    return true;
}

static bool fold_addresses(const Expr *expr, CConstant *a, CConstant *b, CConstant *result)
{
    bool is_equality = expr->kind == EXPR_EQUAL || expr->kind == EXPR_NOT_EQUAL;
    if (a->kind == b->kind && same_base(&a->address, &b->address) &&
        (expr->kind == EXPR_SUBTRACT || IS_AMONG(expr->kind, EXPRS_COMPARISON)))
        return set_integer(result, 0) &&
               fold_integers(expr->kind, a->address.offset, b->address.offset, expr->type, &result->integer);
    if (a->kind == b->kind && is_equality)
        return is_inside_own_object(&a->address) && is_inside_own_object(&b->address) &&
               a->address.decl->name != b->address.decl->name && set_integer(result, expr->kind == EXPR_NOT_EQUAL);
    if (a->kind == b->kind) {
        *result = *a;
        result->address.minus_label = b->address.label;
        return expr->kind == EXPR_SUBTRACT && a->address.label && b->address.label && !a->address.minus_label &&
               !b->address.minus_label && add_offset(result, -(Uint128)b->address.offset, expr->type);
    }
    const CConstant *address = a->kind == CCONSTANT_ADDRESS ? a : b, *number = a == address ? b : a;
    if (is_equality)
        return number->integer == null_bits(expr->left->type) && is_surely_nonnull(&address->address) &&
               set_integer(result, expr->kind == EXPR_NOT_EQUAL);
    *result = *address;
    if (expr->kind == EXPR_ADD)
        return add_offset(result, (Uint128)number->integer, expr->type);
    return expr->kind == EXPR_SUBTRACT && a == address && add_offset(result, -(Uint128)number->integer, expr->type);
}

static bool evaluate_pointer_arithmetic(const Expr *expr, CConstant *result)
{
    const CType *target = expr->left->type->element;
    CConstant right;
    if (target->has_variable_size || !evaluate_scalar(expr->left, result) || !evaluate_scalar(expr->right, &right))
        return false;
    if (expr->kind != EXPR_POINTER_DIFFERENCE) {
        Uint128 offset = (Uint128)right.integer * target->size;
        return right.kind == CCONSTANT_INTEGER &&
               add_offset(result, expr->kind == EXPR_POINTER_ADD ? offset : -offset, expr->type);
    }
    CConstant left = *result;
    Expr subtraction = {.kind = EXPR_SUBTRACT, .type = expr->type};
    if (left.kind == CCONSTANT_INTEGER && right.kind == CCONSTANT_INTEGER)
        set_integer(result, (int64_t)(left.integer - right.integer));
    else if (left.kind != right.kind || !fold_addresses(&subtraction, &left, &right, result))
        return false;
    if (result->kind == CCONSTANT_ADDRESS)
        return target->size == 1;
    return fold_integers(EXPR_DIVIDE, result->integer, target->size, expr->type, &result->integer);
}

bool evaluate_lvalue(const Expr *expr, CConstant *result)
{
    switch (expr->kind) {
    case EXPR_STRING: return set_address(result, (AddressConstant){.string = expr->string});
    case EXPR_DECL:
    case EXPR_COMPOUND_LITERAL:
        return expr->decl->storage == STORAGE_STATIC && set_address(result, (AddressConstant){.decl = expr->decl});
    case EXPR_DEREF: return evaluate_scalar(expr->operand, result);
    case EXPR_MEMBER:
    case EXPR_REAL:
    case EXPR_IMAG: {
        uint64_t offset = expr->kind == EXPR_MEMBER ? expr->member->offset
                          : expr->kind == EXPR_IMAG ? expr->type->size
                                                    : 0;
        return evaluate_lvalue(expr->operand, result) && add_offset(result, offset, &(CType){.size = sizeof offset});
    }
    default: return false;
    }
}

/* ---- Reading constant objects ---- */

const Initializer *constant_initializer(const Decl *decl)
{
    bool is_fixed = (decl->type->qualifiers & (QUALIFIER_CONST | QUALIFIER_VOLATILE)) == QUALIFIER_CONST;
    return decl->kind == DECL_VARIABLE && is_fixed && !(decl->attributes & CATTR_WEAK) ? decl->initializer : NULL;
}

bool read_constant(Bytes bytes, uint64_t offset, const CType *type, CConstant *result)
{
    union {
        Int128 integer;
        float single;
        double twice;
        long double extended;
    } value = {0};
    if (offset < bytes.size && type->size <= sizeof value)
        memcpy(&value, bytes.at + offset, min_u64(type->size, bytes.size - offset));
    if (ctype_is_integer(type) || type->kind == CTYPE_POINTER)
        return set_integer(result, wrap_to_type(value.integer, type));
    return IS_AMONG(type->kind, CTYPES_STANDARD_FLOATING) && set_float(result,
                                                                       type->kind == CTYPE_FLOAT    ? value.single
                                                                       : type->kind == CTYPE_DOUBLE ? value.twice
                                                                                                    : value.extended,
                                                                       0);
}

static bool read_static_data(const StaticData *data, uint64_t offset, const CType *type, CConstant *result)
{
    uint32_t low = 0, high = data->address_count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (data->addresses[middle].offset + data->addresses[middle].type->size <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == data->address_count || data->addresses[low].offset >= offset + type->size)
        return read_constant(data->bytes, offset, type, result);
    const StaticAddress *slot = &data->addresses[low];
    return slot->offset == offset && slot->type->kind == type->kind && set_address(result, slot->address);
}

static bool evaluate_load(const Expr *object, CConstant *result)
{
    if (object->type->qualifiers & (QUALIFIER_VOLATILE | QUALIFIER_BIG_ENDIAN) ||
        (object->kind == EXPR_MEMBER && object->member->is_bit_field))
        return false;
    if (object->kind == EXPR_COMPOUND_LITERAL || object->kind == EXPR_DECL) {
        const Initializer *initializer =
            object->kind == EXPR_DECL ? constant_initializer(object->decl) : object->decl->initializer;
        const Expr *value = initializer && initializer->is_whole ? initializer->items->value : NULL;
        /* A named constant was folded when it was defined, so this cannot go round in a circle. */
        if (value && (value->kind == EXPR_INTEGER || value->kind == EXPR_FLOAT ||
                      (object->kind != EXPR_DECL && !object->decl->is_referenced)))
            return evaluate_scalar(value, result);
    }
    CConstant place;
    if (!evaluate_lvalue(object, &place) || place.kind != CCONSTANT_ADDRESS)
        return false;
    const Decl *decl = place.address.decl;
    const StringLiteral *string = place.address.string;
    uint64_t offset = (uint64_t)place.address.offset;
    if (string)
        return offset < string->bytes.size && read_constant(string->bytes, offset, object->type, result);
    return decl && constant_initializer(decl) && decl->data && offset < decl->size &&
           read_static_data(decl->data, offset, object->type, result);
}

/* ---- Conversions ---- */

static bool truth_of(const CConstant *value, const CType *type, bool *result)
{
    if (value->kind == CCONSTANT_ADDRESS) {
        *result = true;
        return is_surely_nonnull(&value->address);
    }
    *result = value->kind == CCONSTANT_FLOAT ? value->real != 0 || value->imaginary != 0
                                             : value->integer != null_bits(type) || value->imaginary_integer;
    return true;
}

static long double integer_to_float(Int128 value, const CType *from, const CType *to)
{
    Uint128 bits = (Uint128)value;
    if (to->kind == CTYPE_FLOAT)
        return from->is_signed ? (float)value : (float)bits;
    if (to->kind == CTYPE_DOUBLE)
        return from->is_signed ? (double)value : (double)bits;
    return round_to_type(from->is_signed ? (long double)value : (long double)bits, to);
}

/* Saturates where C leaves the result undefined. */
static Int128 float_to_integer(long double value, const CType *type)
{
    int bits = 8 * (int)type->size - type->is_signed;
    Uint128 largest = ~(Uint128)0 >> (128 - bits);
    long double bound = ldexpl(1, bits);
    if (isnan(value) || (!type->is_signed && value < 0))
        return 0;
    if (value >= bound || value <= -bound)
        return (Int128)(value < 0 ? ~largest : largest);
    return type->is_signed ? (Int128)value : (Int128)(Uint128)value;
}

static bool convert_constant(CConstant *value, const CType *from, const CType *to)
{
    bool truth, keeps_imaginary = to->kind == CTYPE_COMPLEX;
    if (to->kind == CTYPE_BOOL)
        return truth_of(value, from, &truth) && set_integer(value, truth);
    if (!ctype_is_scalar(to))
        return false;
    if (value->kind == CCONSTANT_ADDRESS)
        return to->kind == CTYPE_POINTER ||
               (ctype_is_integer(to) && (to->size == from->size || value->address.minus_label));
    if (to->kind == CTYPE_POINTER && value->integer == null_bits(from))
        return set_integer(value, null_bits(to));
    if (to->kind == CTYPE_POINTER && from->kind == CTYPE_POINTER &&
        to->element->address_space != from->element->address_space)
        return false;
    from = part_type(from), to = part_type(to);
    CConstant old = *value;
    if (!keeps_imaginary)
        memset(&old.imaginary_integer, 0, sizeof old.imaginary_integer);
    if (ctype_is_floating(to) && old.kind == CCONSTANT_FLOAT)
        return set_float(value, round_to_type(old.real, to), round_to_type(old.imaginary, to));
    if (ctype_is_floating(to))
        return set_float(value, integer_to_float(old.integer, from, to),
                         integer_to_float(old.imaginary_integer, from, to));
    bool is_float = old.kind == CCONSTANT_FLOAT;
    set_integer(value, is_float ? float_to_integer(old.real, to) : wrap_to_type(old.integer, to));
    value->imaginary_integer = is_float ? float_to_integer(old.imaginary, to) : wrap_to_type(old.imaginary_integer, to);
    return true;
}

/* ---- Builtins ---- */

static uint32_t bit_length(Uint128 x)
{
    return x >> 64 ? 128 - leading_zeros((uint64_t)(x >> 64)) : 64 - leading_zeros((uint64_t)x);
}

static bool fold_bit_builtin(const Expr *expr, const CConstant *arguments, CConstant *result)
{
    uint32_t bits = 8 * (uint32_t)expr->arguments[0]->type->size;
    Uint128 mask = ~(Uint128)0 >> (128 - bits), x = (Uint128)arguments[0].integer & mask, y = 0;
    uint32_t ones = count_ones((uint64_t)x) + count_ones((uint64_t)(x >> 64)),
             step = expr->builtin == BUILTIN_BSWAP ? 8 : 1;
    switch (expr->builtin) {
    case BUILTIN_CLZ: return x && set_integer(result, bits - bit_length(x));
    case BUILTIN_CTZ: return x && set_integer(result, bit_length(x & -x) - 1);
    case BUILTIN_CLRSB: return set_integer(result, bits - 1 - bit_length(x >> (bits - 1) ? ~x & mask : x));
    case BUILTIN_FFS: return set_integer(result, bit_length(x & -x));
    case BUILTIN_POPCOUNT: return set_integer(result, ones);
    case BUILTIN_PARITY: return set_integer(result, ones & 1);
    case BUILTIN_BSWAP:
    case BUILTIN_BITREVERSE:
        for (uint32_t i = 0; i < bits; i += step)
            y = y << step | (x >> i & low_bits_mask(step));
        return set_integer(result, (Int128)y);
    default: {
        uint32_t count =
            (uint32_t)(expr->builtin == BUILTIN_ROTATE_LEFT ? arguments[1].integer : -arguments[1].integer) % bits;
        return set_integer(result, (Int128)((x << count | x >> (bits - count) % bits) & mask));
    }
    }
}

/* In the order of the arguments of __builtin_fpclassify. */
typedef enum { CLASS_NAN, CLASS_INFINITE, CLASS_NORMAL, CLASS_SUBNORMAL, CLASS_ZERO, CLASS_COUNT } FloatClass;

static FloatClass class_of(long double x, const CType *type)
{
    long double least_normal = type->kind == CTYPE_LDOUBLE  ? LDBL_MIN
                               : type->kind == CTYPE_DOUBLE ? DBL_MIN
                               : type->kind == CTYPE_FLOAT  ? FLT_MIN
                                                            : 0x1p-14;
    if (!isfinite(x))
        return isnan(x) ? CLASS_NAN : CLASS_INFINITE;
    return x == 0 ? CLASS_ZERO : fabsl(x) < least_normal ? CLASS_SUBNORMAL : CLASS_NORMAL;
}

static bool evaluate_builtin(const Expr *expr, CConstant *result)
{
    CConstant arguments[CLASS_COUNT + 1] = {0};
    if (expr->builtin == BUILTIN_CONSTANT_P)
        return set_integer(result, 0);
    if (expr->builtin == BUILTIN_OBJECT_SIZE || expr->builtin == BUILTIN_DYNAMIC_OBJECT_SIZE)
        return set_integer(result, unknown_object_size((uint64_t)expr->arguments[1]->integer));
    if (expr->argument_count > COUNT_OF(arguments))
        return false;
    for (uint32_t i = 0; i < expr->argument_count; i++) {
        if (!evaluate_scalar(expr->arguments[i], &arguments[i]) || arguments[i].kind == CCONSTANT_ADDRESS)
            return false;
    }
    long double x = arguments[0].real, y = arguments[1].real;
    *result = arguments[0];
    switch (expr->builtin) {
    case BUILTIN_EXPECT: return true;
    case BUILTIN_CLZ ... BUILTIN_ROTATE_RIGHT: return fold_bit_builtin(expr, arguments, result);
    case BUILTIN_ISNAN: return set_integer(result, isnan(x) != 0);
    case BUILTIN_ISINF: return set_integer(result, isinf(x) != 0);
    case BUILTIN_ISINF_SIGN: return set_integer(result, !isinf(x) ? 0 : x < 0 ? -1 : 1);
    case BUILTIN_ISFINITE: return set_integer(result, isfinite(x) != 0);
    case BUILTIN_SIGNBIT: return set_integer(result, signbit(x) != 0);
    case BUILTIN_ISNORMAL: return set_integer(result, class_of(x, expr->arguments[0]->type) == CLASS_NORMAL);
    case BUILTIN_FPCLASSIFY:
        *result = arguments[class_of(arguments[CLASS_COUNT].real, expr->arguments[CLASS_COUNT]->type)];
        return true;
    case BUILTIN_ISGREATER: return set_integer(result, isgreater(x, y));
    case BUILTIN_ISGREATEREQUAL: return set_integer(result, isgreaterequal(x, y));
    case BUILTIN_ISLESS: return set_integer(result, isless(x, y));
    case BUILTIN_ISLESSEQUAL: return set_integer(result, islessequal(x, y));
    case BUILTIN_ISLESSGREATER: return set_integer(result, islessgreater(x, y));
    case BUILTIN_ISUNORDERED: return set_integer(result, isunordered(x, y));
    case BUILTIN_COMPLEX: memcpy(&result->imaginary_integer, &arguments[1].integer, sizeof(Int128)); return true;
    default: return false;
    }
}

static bool is_function_family(const char *name, const char *family)
{
    return starts_with(name, family) && strlen(name) <= strlen(family) + 1;
}

/* The rest of the string literal that a constant points into; `at` is null if there is none. */
static Bytes text_at(const CConstant *pointer)
{
    const StringLiteral *string = pointer->kind == CCONSTANT_ADDRESS ? pointer->address.string : NULL;
    uint64_t offset = (uint64_t)pointer->address.offset;
    if (!string || offset >= string->bytes.size)
        return (Bytes){0};
    return (Bytes){string->bytes.at + offset, string->bytes.size - offset};
}

static bool fold_string_function(const char *name, const CConstant *arguments, CConstant *result)
{
    Bytes a = text_at(&arguments[0]), b = text_at(&arguments[1]);
    if (a.at && strcmp(name, "strlen") == 0)
        return set_integer(result, strlen((const char *)a.at));
    if (!a.at || !b.at || arguments[2].kind != CCONSTANT_INTEGER)
        return false;
    size_t count = (size_t)arguments[2].integer;
    int order;
    if (strcmp(name, "strcmp") == 0)
        order = strcmp((const char *)a.at, (const char *)b.at);
    else if (strcmp(name, "strncmp") == 0)
        order = strncmp((const char *)a.at, (const char *)b.at, count);
    else if (strcmp(name, "memcmp") == 0 && count <= a.size && count <= b.size)
        order = memcmp(a.at, b.at, count);
    else
        return false;
    return set_integer(result, (order > 0) - (order < 0));
}

static bool evaluate_library_call(const Expr *expr, CConstant *result)
{
    const Expr *callee = expr->callee->kind == EXPR_ADDRESS ? expr->callee->operand : expr->callee;
    const Decl *function = callee->kind == EXPR_DECL ? callee->decl : NULL;
    if (!function || !(function->is_builtin || (function->is_library && !function->is_defined)) ||
        !expr->argument_count || expr->argument_count > 3)
        return false;
    CConstant arguments[3] = {0};
    for (uint32_t i = 0; i < expr->argument_count; i++) {
        if (!evaluate_scalar(expr->arguments[i], &arguments[i]))
            return false;
    }
    const char *name = function->symbol->text;
    if (arguments[0].kind == CCONSTANT_ADDRESS)
        return fold_string_function(name, arguments, result);
    long double x = arguments[0].real, y = arguments[1].real;
    if (strcmp(name, "abs") == 0 || strcmp(name, "labs") == 0 || strcmp(name, "llabs") == 0)
        return set_integer(result,
                           wrap_to_type(arguments[0].integer * (arguments[0].integer < 0 ? -1 : 1), expr->type));
    if (is_function_family(name, "fabs"))
        return set_float(result, fabsl(x), 0);
    if (is_function_family(name, "copysign"))
        return set_float(result, copysignl(x, y), 0);
    if (is_function_family(name, "fmax"))
        return set_float(result, fmaxl(x, y), 0);
    return is_function_family(name, "fmin") && set_float(result, fminl(x, y), 0);
}

/* ---- Expressions ---- */

static bool evaluate_unary(const Expr *expr, CConstant *result)
{
    if (!evaluate_scalar(expr->operand, result) || result->kind == CCONSTANT_ADDRESS)
        return false;
    const CType *type = part_type(expr->type);
    CConstant old = *result;
    bool negates = expr->kind == EXPR_NEGATE;
    if (expr->kind == EXPR_REAL || expr->kind == EXPR_IMAG) {
        if (old.kind == CCONSTANT_FLOAT)
            return set_float(result, expr->kind == EXPR_REAL ? old.real : old.imaginary, 0);
        return set_integer(result, expr->kind == EXPR_REAL ? old.integer : old.imaginary_integer);
    }
    if (old.kind == CCONSTANT_FLOAT)
        return set_float(result, negates ? -old.real : old.real, expr->type == type ? 0 : -old.imaginary);
    if (negates || expr->type == type)
        result->integer = wrap_to_type((Int128)(~(Uint128)old.integer + negates), type);
    result->imaginary_integer = wrap_to_type((Int128) - (Uint128)old.imaginary_integer, type);
    return true;
}

static bool evaluate_binary(const Expr *expr, CConstant *result)
{
    CConstant left, right;
    if (!evaluate_scalar(expr->right, &right) || !evaluate_scalar(expr->left, &left))
        return false;
    if (left.kind == CCONSTANT_ADDRESS || right.kind == CCONSTANT_ADDRESS)
        return fold_addresses(expr, &left, &right, result);
    if (left.kind == CCONSTANT_FLOAT)
        return fold_floats(expr, &left, &right, result);
    if (expr->left->type->kind == CTYPE_COMPLEX)
        return fold_complex_integers(expr, &left, &right, result);
    return set_integer(result, 0) &&
           fold_integers(expr->kind, left.integer, right.integer, expr->left->type, &result->integer);
}

bool evaluate_scalar(const Expr *expr, CConstant *result)
{
    bool truth;
    if (!ctype_is_scalar(expr->type))
        return false;
    switch (expr->kind) {
    case EXPR_INTEGER: return set_integer(result, expr->integer);
    case EXPR_FLOAT: return set_float(result, expr->real, 0);
    case EXPR_LABEL_ADDRESS: return set_address(result, (AddressConstant){.label = expr->label});
    case EXPR_LOAD: return evaluate_load(expr->operand, result);
    case EXPR_ADDRESS: return evaluate_lvalue(expr->operand, result);
    case EXPR_CONVERT:
        return evaluate_scalar(expr->operand, result) && convert_constant(result, expr->operand->type, expr->type);
    case EXPR_REAL:
    case EXPR_IMAG:
    case EXPR_NEGATE:
    case EXPR_COMPLEMENT: return evaluate_unary(expr, result);
    case EXPR_NOT: return evaluate_condition(expr->operand, &truth) && set_integer(result, !truth);
    case EXPRS_COMPUTING:
    case EXPRS_COMPARISON: return evaluate_binary(expr, result);
    case EXPRS_POINTER_ARITHMETIC: return evaluate_pointer_arithmetic(expr, result);
    case EXPR_AND:
    case EXPR_OR:
        if (!evaluate_condition(expr->left, &truth))
            return false;
        return (truth == (expr->kind == EXPR_OR) || evaluate_condition(expr->right, &truth)) &&
               set_integer(result, truth);
    case EXPR_COMMA: return evaluate_scalar(expr->right, result) && !has_side_effects(expr->left);
    case EXPR_CONDITIONAL:
        return evaluate_condition(expr->condition, &truth) && evaluate_scalar(truth ? expr->left : expr->right, result);
    case EXPR_STATEMENTS: return !expr->block->body && evaluate_scalar(expr->result, result);
    case EXPR_BUILTIN: return evaluate_builtin(expr, result);
    case EXPR_CALL: return evaluate_library_call(expr, result);
    default: return false;
    }
}

bool evaluate_integer(const Expr *expr, Int128 *result)
{
    CConstant value;
    if (!ctype_is_integer(expr->type) || !evaluate_scalar(expr, &value) || value.kind != CCONSTANT_INTEGER)
        return false;
    *result = value.integer;
    return true;
}

bool evaluate_condition(const Expr *expr, bool *result)
{
    CConstant value;
    return evaluate_scalar(expr, &value) && truth_of(&value, expr->type, result);
}

bool has_side_effects(const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_ERROR:
    case EXPR_COMPOUND_LITERAL:
    case EXPR_ASSIGN:
    case EXPR_UPDATE:
    case EXPR_CALL:
    case EXPR_INTRINSIC:
    case EXPR_ATOMIC:
    case EXPR_STATEMENTS: return true;
    case EXPR_BUILTIN: return expr->builtin != BUILTIN_OBJECT_SIZE && expr->builtin != BUILTIN_DYNAMIC_OBJECT_SIZE;
    default: break;
    }
    if (expr->kind == EXPR_LOAD && expr->operand->type->qualifiers & (QUALIFIER_VOLATILE | QUALIFIER_ATOMIC))
        return true;
    for_each_operand (expr, operand) {
        if (has_side_effects(operand))
            return true;
    }
    return false;
}
