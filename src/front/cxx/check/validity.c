/* Rules that only forbid. Code that breaks one still has a plain meaning, and compilers differ on what they let pass.
 * But a template can ask whether an expression is valid, and choose by the answer. So they hold where nothing is
 * evaluated. */
#include "front/cxx/cxx.h"
#include "front/tree/constant.h"

static bool is_narrowing(Parser *parser, const CType *to, Expr *value)
{
    const CType *from = value->type;
    if (!ctype_is_real(from) || !ctype_is_real(to))
        return false;
    if (ctype_is_floating(from) && !ctype_is_floating(to))
        return true;
    const Expr *literal = fold_constant(parser, make_rvalue(parser, value));
    if (literal)
        return ctype_is_integer(to) && wrap_to_type(literal->integer, to) != literal->integer;
    if (ctype_is_floating(to))
        return !ctype_is_floating(from) || from->size > to->size;
    if (from->kind == CTYPE_BOOL || to->kind == CTYPE_BOOL)
        return from->kind != CTYPE_BOOL;
    return from->is_signed == to->is_signed ? from->size > to->size : from->is_signed || from->size >= to->size;
}

bool check_narrowing(Parser *parser, const CType *type, Expr *value)
{
    if (!parser->unevaluated || !is_narrowing(parser, type, value))
        return true;
    error_at(parser, value->loc, "braces cannot narrow %s to %s", quoted(parser, value->type), quoted(parser, type));
    return false;
}

static bool converts(Parser *parser, Expr *value, const CType *type)
{
    return rank_conversion(parser, value, type, ONLY_STANDARD).rank != RANK_NONE;
}

bool check_static_cast(Parser *parser, const CType *type, Expr *value)
{
    const CType *from = value->type;
    if (!parser->unevaluated || (from->kind != CTYPE_POINTER && type->kind != CTYPE_POINTER) ||
        converts(parser, value, type))
        return true;
    if (from->kind == type->kind && !(cv_of(from->element) & ~cv_of(type->element)) &&
        (from->element->kind == CTYPE_VOID || reference_distance(parser, type->element, from->element) >= 0))
        return true;
    error_at(parser, value->loc, "'static_cast' cannot turn %s into %s", quoted(parser, from), quoted(parser, type));
    return false;
}

static bool takes_other_pointer(Parser *parser, const Expr *pointer, Expr *other)
{
    if (pointer->type->kind != CTYPE_POINTER)
        return false;
    const CType *target = qualified(parser, pointer->type->element, QUALIFIER_CONST | QUALIFIER_VOLATILE);
    return converts(parser, other, ctype_pointer(parser->types, target));
}

bool check_comparison(Parser *parser, Expr *left, Expr *right, SourceLoc loc)
{
    if (!parser->unevaluated || (left->type->kind != CTYPE_POINTER && right->type->kind != CTYPE_POINTER) ||
        takes_other_pointer(parser, left, right) || takes_other_pointer(parser, right, left))
        return true;
    error_at(parser, loc, "cannot compare %s with %s", quoted(parser, left->type), quoted(parser, right->type));
    return false;
}

bool check_concrete(Parser *parser, Class *record, SourceLoc loc)
{
    if (!parser->unevaluated || !is_abstract(parser, record))
        return true;
    error_at(parser, loc, "%s has a pure virtual function", quoted(parser, record->tag->type));
    return false;
}
