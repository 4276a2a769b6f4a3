/* Implicit conversions that change a constant, or cross between enumerations. */
#include "front/check.h"
#include "front/tree/constant.h"

#include <math.h>

/* Whether the bits can hold the value, taken as signed or as unsigned. `~MASK` counts as fitting where MASK does. */
static bool fits_bits(const Expr *literal, uint32_t bits)
{
    Int128 range = (Int128)1 << bits;
    return (literal->integer < range && literal->integer >= -range) ||
           (!literal->type->is_signed && literal->is_folded);
}

static void warn_about_integer(Parser *parser, const Expr *literal, const CType *type)
{
    if (IS_AMONG(type->kind, CTYPES_CHARACTER, CTYPE_SHORT, CTYPE_USHORT, CTYPE_INT, CTYPE_UINT) &&
        !fits_bits(literal, 8 * (uint32_t)type->size))
        warn_at(parser, WARNING_CONSTANT_CONVERSION, literal->loc,
                "implicit conversion from %s to %s changes value from %lld to %lld", quoted(parser, literal->type),
                quoted(parser, type), (long long)literal->integer, (long long)wrap_to_type(literal->integer, type));
}

void warn_about_conversion(Parser *parser, const Expr *expr, const CType *type)
{
    if (!is_live(parser) || !ctype_is_integer(type))
        return;
    const Tag *from = expr->type->tag, *to = type->tag;
    if (expr->kind == EXPR_INTEGER)
        warn_about_integer(parser, expr, type);
    else if (expr->kind == EXPR_FLOAT && type->kind != CTYPE_BOOL && truncl(expr->real) != expr->real)
        warn_at(parser, WARNING_LITERAL_CONVERSION, expr->loc,
                "implicit conversion from %s to %s changes value from %Lg to %.0Lf", quoted(parser, expr->type),
                quoted(parser, type), expr->real, truncl(expr->real));
    else if (from && to && (from->name || from->first_alias) && (to->name || to->first_alias))
        warn_at(parser, WARNING_ENUM_CONVERSION, start_of(expr),
                "implicit conversion from enumeration type %s to different enumeration type %s",
                quoted(parser, expr->type), quoted(parser, type));
}

void warn_about_bit_field_store(Parser *parser, const Member *field, const Expr *value)
{
    if (value->kind == EXPR_INTEGER && field->bit_width < 64 && field->type->kind != CTYPE_BOOL && is_live(parser) &&
        !fits_bits(value, field->bit_width))
        warn_at(parser, WARNING_BITFIELD_CONSTANT_CONVERSION, value->loc,
                "the value %lld does not fit in a bit-field of %u bit%s", (long long)value->integer, field->bit_width,
                field->bit_width == 1 ? "" : "s");
}
