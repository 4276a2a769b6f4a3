/* The questions about types and expressions that no template can answer. */
#include "front/cxx/cxx.h"

/* A deleted member counts as trivial, as it does for g++. */
static bool is_trivially_copyable(Parser *parser, const CType *type, SourceLoc loc)
{
    Class *record = class_of(innermost_element(type));
    if (!record)
        return !type->reference && !IS_AMONG(type->kind, CTYPE_VOID, CTYPE_FUNCTION);
    return complete_class(parser, record, loc) && !record->provides_copy && record->has_trivial_assignment &&
           record->has_trivial_destructor;
}

Expr *parse_type_trait(Parser *parser)
{
    enum {
        NULL_POINTER,
        IS_ENUM,
        IS_CLASS,
        IS_UNION,
        IS_FUNCTION,
        IS_EMPTY,
        IS_TRIVIALLY_COPYABLE,
        IS_BASE_OF,
        UNDERLYING,
        COUNT
    };
    static const char *const names[COUNT] = {"__null",
                                             "__is_enum",
                                             "__is_class",
                                             "__is_union",
                                             "__is_function",
                                             "__is_empty",
                                             "__is_trivially_copyable",
                                             "__is_base_of",
                                             "__heddle_underlying"};
    SourceLoc loc = parser->token.loc;
    uint32_t trait = 0;
    while (trait < COUNT && !token_is(&parser->token, names[trait]))
        trait++;
    if (trait == COUNT)
        return NULL;
    advance(parser);
    if (trait == NULL_POINTER)
        return make_integer(parser, 0, basic_type(parser, CTYPE_LONG), loc);
    expect(parser, TOKEN_LEFT_PAREN);
    const CType *type = parse_type_name(parser),
                *other = accept_token(parser, TOKEN_COMMA) ? parse_type_name(parser) : type;
    expect(parser, TOKEN_RIGHT_PAREN);
    Class *record = class_of(type);
    bool holds = false;
    switch (trait) {
    case IS_ENUM: holds = ctype_is_enum(type); break;
    case IS_CLASS: holds = type->kind == CTYPE_STRUCT && !member_pointed_to(type); break;
    case IS_UNION: holds = type->kind == CTYPE_UNION; break;
    case IS_FUNCTION: holds = type->kind == CTYPE_FUNCTION; break;
    case IS_EMPTY: holds = record && complete_class(parser, record, loc) && !type->tag->data_size; break;
    case IS_TRIVIALLY_COPYABLE: holds = is_trivially_copyable(parser, type, loc); break;
    case IS_BASE_OF: holds = record && class_of(other) && base_distance(parser, class_of(other), record) >= 0; break;
    default:
        assert(trait == UNDERLYING);
        return make_integer(
            parser, 0, ctype_is_integer(type) ? underlying_type(parser, type) : basic_type(parser, CTYPE_INT), loc);
    }
    return make_integer(parser, holds, basic_type(parser, CTYPE_BOOL), loc);
}

/* ---- `noexcept` ---- */

/* `noexcept`, `noexcept(condition)` or `throw()`. */
static bool promises_not_to_throw(Parser *parser, const Prototype *prototype)
{
    const CxxTokens *tokens = &parser->cxx->tokens;
    TokenIndex keyword = prototype->noexcept_at;
    if (kind_at(tokens, keyword + 1) != TOKEN_LEFT_PAREN || kind_at(tokens, keyword + 2) == TOKEN_RIGHT_PAREN)
        return true;
    Detour detour = begin_apart(parser, prototype->scope, keyword + 2, parser->cxx->context.request);
    Int128 holds = 0;
    if (kind_at(tokens, keyword) == KEYWORD_NOEXCEPT)
        parse_integer_constant(parser, &holds);
    end_detour(parser, &detour);
    return holds;
}

void note_call(Parser *parser, const Callable *callable)
{
    if (!parser->cxx->context.in_noexcept)
        return;
    bool is_safe = callable && (callable->prototype->noexcept_at ? promises_not_to_throw(parser, callable->prototype)
                                                                 : callable->is_defaulted || callable->is_built_in ||
                                                                       callable->role == ROLE_DESTRUCTOR);
    parser->cxx->context.may_throw |= !is_safe;
}

Expr *parse_noexcept(Parser *parser)
{
    CxxContext *context = &parser->cxx->context, outer = *context;
    SourceLoc loc = parser->token.loc;
    advance(parser);
    expect(parser, TOKEN_LEFT_PAREN);
    context->in_noexcept = true;
    context->may_throw = context->in_arguments = false;
    parser->unevaluated++;
    discarded(parser, parse_comma_expression(parser));
    parser->unevaluated--;
    expect(parser, TOKEN_RIGHT_PAREN);
    Expr *answer = make_integer(parser, !context->may_throw, basic_type(parser, CTYPE_BOOL), loc);
    *context = outer;
    return answer;
}
