/* Rules that a declaration must keep, beyond having a valid type. Nothing here changes what is declared. */
#include "front/check.h"
#include "front/declaration.h"
#include "front/tree/constant.h"

#include <math.h>
#include <string.h>

void check_alignas(Parser *parser, const Attributes *attributes, const CType *type, const char *unsuitable)
{
    if (!attributes->alignas_loc)
        return;
    if (unsuitable)
        error_at(parser, attributes->alignas_loc, "'_Alignas' cannot be applied to %s", unsuitable);
    else if (attributes->alignment && attributes->alignment < type->alignment)
        error_at(parser, attributes->alignas_loc, "requested alignment is less than the %u that type %s needs",
                 type->alignment, quoted(parser, type));
}

/* ---- Functions ---- */

static bool is_string_list(const CType *type)
{
    return type->kind == CTYPE_POINTER && type->element->kind == CTYPE_POINTER &&
           type->element->element->kind == CTYPE_CHAR;
}

static void check_main(Parser *parser, const Specifiers *specifiers, const Declarator *declarator)
{
    const CType *type = declarator->type;
    if (specifiers->is_inline)
        error_at(parser, declarator->loc, "'main' cannot be declared inline");
    if (type->element->kind != CTYPE_INT && type->element->kind != CTYPE_ERROR)
        warn_at(parser, WARNING_MAIN_RETURN_TYPE, specifiers->loc, "return type of 'main' is not 'int'");
    for (uint32_t i = 0; type->has_prototype && i < type->parameter_count; i++) {
        const CType *parameter = type->parameters[i];
        if (i == 3)
            error_at(parser, declarator->loc, "'main' takes at most 3 parameters");
        else if (parameter->kind != CTYPE_ERROR && (i ? !is_string_list(parameter) : parameter->kind != CTYPE_INT))
            error_at(parser, declarator->loc, "parameter %u of 'main' must have type '%s'", i + 1,
                     i ? "char **" : "int");
        else
            continue;
        return;
    }
}

static void check_parameter_positions(Parser *parser, const Declarator *declarator)
{
    const DeclDetails *details = declarator->attributes.details;
    const CType *type = declarator->type;
    SourceLoc loc = declarator->attributes.loc;
    uint32_t count = type->parameter_count, format = details->format_parameter;
    if (details->nonnull_parameters != UINT64_MAX && count < 64 && !type->is_variadic &&
        details->nonnull_parameters >> count)
        error_at(parser, loc, "the 'nonnull' attribute names a parameter that the function does not have");
    if (format > count || (type->is_variadic && details->format_first_argument > count + 1))
        error_at(parser, loc, "the 'format' attribute names a parameter that the function does not have");
    else if (format && type->parameters[format - 1]->kind != CTYPE_POINTER &&
             type->parameters[format - 1]->kind != CTYPE_ERROR)
        error_at(parser, loc, "the parameter that the 'format' attribute names is not a string");
}

static void check_function(Parser *parser, const Specifiers *specifiers, const Declarator *declarator)
{
    const char *name = declarator->identifier->name->text;
    bool allows_storage = specifiers->storage == KEYWORD_EXTERN || !specifiers->storage ||
                          (specifiers->storage == KEYWORD_STATIC && !parser->scope_depth);
    if (!allows_storage || specifiers->is_thread_local || specifiers->is_constexpr)
        error_at(parser, declarator->loc, "invalid storage class for function '%s'", name);
    if (declarator->type->is_variably_modified)
        error_at(parser, declarator->loc, "a function cannot have a variably modified type");
    if (declarator->attributes.details && declarator->type->has_prototype)
        check_parameter_positions(parser, declarator);
    if (*name == 'm' && strcmp(name, "main") == 0 && !parser->options->is_freestanding)
        check_main(parser, specifiers, declarator);
}

/* ---- Variables ---- */

static void check_variable(Parser *parser, const Specifiers *specifiers, const Declarator *declarator)
{
    const DeclDetails *details = declarator->attributes.details;
    bool is_automatic =
        parser->scope_depth && specifiers->storage != KEYWORD_STATIC && specifiers->storage != KEYWORD_EXTERN;
    if (is_automatic && details && details->section)
        error_at(parser, declarator->loc, "an automatic variable cannot be placed in a section");
    if (specifiers->is_constexpr && (specifiers->storage == KEYWORD_EXTERN || specifiers->is_thread_local))
        error_at(parser, declarator->loc, "a constexpr variable cannot be 'extern' or 'thread_local'");
    if (specifiers->is_constexpr && declarator->type->qualifiers & ~QUALIFIER_CONST)
        error_at(parser, declarator->loc, "a constexpr variable cannot have type %s", quoted(parser, declarator->type));
}

void check_declarator(Parser *parser, const Specifiers *specifiers, const Declarator *declarator)
{
    const Attributes *attributes = &declarator->attributes;
    bool is_typedef = specifiers->storage == KEYWORD_TYPEDEF;
    bool is_function = declarator->type->kind == CTYPE_FUNCTION && !is_typedef;
    if (declarator->type->kind == CTYPE_ERROR)
        return;
    if ((specifiers->is_inline || specifiers->is_noreturn) && !is_function)
        error_at(parser, declarator->loc, "'%s' can only appear on functions",
                 specifiers->is_inline ? "inline" : "_Noreturn");
    if (specifiers->storage == KEYWORD_STATIC && (attributes->flags & (CATTR_WEAK | CATTR_WEAKREF)) == CATTR_WEAK)
        error_at(parser, declarator->loc, "a weak declaration cannot have internal linkage");
    check_alignas(parser, attributes, declarator->type,
                  is_typedef                                ? "a typedef"
                  : is_function                             ? "a function"
                  : specifiers->storage == KEYWORD_REGISTER ? "a register variable"
                                                            : NULL);
    if (is_function)
        check_function(parser, specifiers, declarator);
    else if (!is_typedef)
        check_variable(parser, specifiers, declarator);
    else if (specifiers->is_thread_local || specifiers->is_constexpr)
        error_at(parser, declarator->loc, "a typedef cannot have another storage class");
}

static bool is_same_number(const CConstant *a, const CType *a_type, const CConstant *b, const CType *b_type)
{
    if (a->kind == CCONSTANT_FLOAT)
        return a->real == b->real || isnan(a->real);
    bool is_negative = a_type->is_signed && a->integer < 0;
    if (b->kind == CCONSTANT_FLOAT)
        return b->real == (is_negative ? (long double)a->integer : (long double)(Uint128)a->integer);
    return a->integer == b->integer && is_negative == (b_type->is_signed && b->integer < 0);
}

void check_constexpr_value(Parser *parser, const Expr *written, const Expr *converted)
{
    const CType *from = written->type, *to = converted->type;
    CConstant before, after;
    if (!evaluate_scalar(written, &before) || !evaluate_scalar(converted, &after))
        return;
    if (to->kind == CTYPE_POINTER && (after.kind == CCONSTANT_ADDRESS || after.integer))
        error_at(parser, start_of(written), "a constexpr pointer must be null");
    else if (ctype_is_integer(to) && !ctype_is_integer(from))
        error_at(parser, start_of(written), "a constexpr integer cannot be initialized from type %s",
                 quoted(parser, from));
    else if (ctype_is_real(from) && ctype_is_real(to) && !is_same_number(&before, from, &after, to))
        error_at(parser, start_of(written), "the constexpr initializer is not exactly representable in type %s",
                 quoted(parser, to));
}
