/* The grammar of C++'s expressions. What each operator means is in check/. */
#include "front/cxx/cxx.h"

static Expr *parse_assignment_expression(Parser *parser);

/* ---- Lists ---- */

static void parse_list_element(Parser *parser, ExprList *list)
{
    PackExpansion expansion;
    TokenIndex first = position(parser);
    if (!begin_list_expansion(parser, false, &expansion)) {
        Expr *element = parse_initializer_clause(parser);
        array_push(&parser->scratch, list, element);
        return;
    }
    TokenIndex end = end_of_element(&parser->cxx->tokens, first, false);
    while (next_expansion(parser, &expansion, end)) {
        Expr *element = parse_initializer_clause(parser);
        array_push(&parser->scratch, list, element);
    }
}

ExprList parse_expression_list(Parser *parser, TokenKind closing)
{
    SourceLoc opening = parser->previous_loc;
    bool was_in_arguments = enter_brackets(parser);
    ExprList list = {0};
    for (bool more = !at(parser, closing); more; more = accept_token(parser, TOKEN_COMMA))
        parse_list_element(parser, &list);
    if (closing == TOKEN_RIGHT_PAREN && list.count && list_of(list.at[0]))
        list.at[0]->is_parenthesized = true;
    leave_brackets(parser, was_in_arguments);
    expect_closing(parser, closing, opening);
    return list;
}

static Expr *parse_braced_list(Parser *parser)
{
    SourceLoc opening = parser->token.loc;
    bool was_in_arguments = enter_brackets(parser);
    Unresolved list = {.is_list = true};
    advance(parser);
    begin_nested(parser);
    for (bool more = true; more && !at(parser, TOKEN_RIGHT_BRACE); more = accept_token(parser, TOKEN_COMMA)) {
        if (accept_token(parser, TOKEN_DOT)) {
            const Identifier *name = expect_identifier(parser);
            accept_token(parser, TOKEN_ASSIGN);
            array_extend_zeroed(&parser->scratch, &list.designators, list.items.count + 1);
            array_last(&list.designators) = name ? name->name : NULL;
        }
        parse_list_element(parser, &list.items);
    }
    end_nested(parser);
    leave_brackets(parser, was_in_arguments);
    if (!expect_closing(parser, TOKEN_RIGHT_BRACE, opening))
        parser->abandoned_braces++;
    return new_unresolved(parser, list, opening);
}

Expr *parse_initializer_clause(Parser *parser)
{
    return at(parser, TOKEN_LEFT_BRACE) ? parse_braced_list(parser) : parse_assignment_expression(parser);
}

/* ---- Primary expressions ---- */

static Expr *parse_functional_cast(Parser *parser, const CType *type, SourceLoc loc)
{
    if (at(parser, TOKEN_LEFT_BRACE))
        return functional_cast(parser, type, list_with(parser, parse_braced_list(parser), NULL), loc);
    if (accept_token(parser, TOKEN_LEFT_PAREN))
        return functional_cast(parser, type, parse_expression_list(parser, TOKEN_RIGHT_PAREN), loc);
    if (type->kind != CTYPE_ERROR)
        syntax_error(parser, loc, "unexpected type %s: expected expression", quoted(parser, type));
    return error_expr(parser, loc);
}

static Expr *parse_named(Parser *parser)
{
    SourceLoc loc = parser->token.loc;
    if (at(parser, TOKEN_IDENTIFIER) && parser->token.identifier->name->text[0] == '_') {
        Expr *special = parse_type_trait(parser);
        if (special || (special = parse_builtin(parser)))
            return special;
    }
    NameUse name = parse_cxx_name(parser, NAME_IN_USE, NULL);
    if (class_template_named(&name))
        return parse_functional_cast(parser, undeduced_class(parser, class_template_named(&name)), loc);
    return name.is_type ? parse_functional_cast(parser, name.type, loc) : expression_for_name(parser, &name);
}

static Expr *parse_named_cast(Parser *parser)
{
    Token keyword = parser->token;
    if (token_is(&keyword, "dynamic_cast"))
        syntax_error(parser, keyword.loc, "'dynamic_cast' is not supported in device code");
    advance(parser);
    expect(parser, TOKEN_LESS);
    const CType *type = parse_type_name(parser);
    expect(parser, TOKEN_GREATER);
    expect(parser, TOKEN_LEFT_PAREN);
    bool was_in_arguments = enter_brackets(parser);
    Expr *operand = parse_comma_expression(parser);
    leave_brackets(parser, was_in_arguments);
    expect(parser, TOKEN_RIGHT_PAREN);
    return apply_cast(parser, token_is(&keyword, "static_cast") ? CAST_STATIC : CAST_REINTERPRET, type, operand,
                      keyword.loc);
}

static Expr *parse_cxx_primary(Parser *parser)
{
    Token token = parser->token;
    switch (token.kind) {
    case TOKEN_IDENTIFIER:
    case TOKEN_SCOPE:
    case KEYWORD_DECLTYPE:
    case KEYWORD_OPERATOR: return parse_named(parser);
    case KEYWORD_THIS: advance(parser); return this_pointer(parser, token.loc);
    case KEYWORD_CAST: return parse_named_cast(parser);
    case TOKEN_LEFT_BRACKET: return parse_lambda(parser);
    case KEYWORD_NOEXCEPT: return parse_noexcept(parser);
    case KEYWORD_HOST_ONLY:
        syntax_error(parser, token.loc, "'%s' is not supported in device code", token.identifier->name->text);
        return error_expr(parser, token.loc);
    case KEYWORDS_TYPE_SPECIFIER:
    case KEYWORD_TYPENAME: {
        Specifiers specifiers = {0};
        parse_specifiers(parser, &specifiers, IN_TYPE_NAME);
        return parse_functional_cast(parser, specifiers.type, token.loc);
    }
    default: return parse_cxx_literal(parser);
    }
}

/* ---- Postfix expressions ---- */

static Expr *parse_member(Parser *parser, Expr *object, bool is_arrow, SourceLoc loc)
{
    object = resolved(parser, object);
    for (uint32_t steps = 0; is_arrow && class_of(object->type) && steps < 100; steps++)
        object = apply_operator(parser, TOKEN_ARROW, object, NULL, loc);
    if (is_arrow)
        object = make_deref(parser, object, loc);
    Class *record = class_of(object->type);
    if (!record && at(parser, TOKEN_TILDE)) {
        parse_cxx_name(parser, NAME_DECLARED, NULL);
        skip_group(parser);
        return sequence(parser, object, no_effect(parser, loc));
    }
    if (!record || !require_complete(parser, object->type, loc, "the base of the member access")) {
        accept_token(parser, KEYWORD_TEMPLATE);
        const Identifier *name = expect_identifier(parser);
        Expr *part = name && !record ? make_member(parser, object, name->name, false, parser->previous_loc)
                                     : error_expr(parser, loc);
        if (is_error(part))
            stall(parser);
        return part;
    }
    NameUse name = parse_cxx_name(parser, NAME_IN_USE, record->scope);
    return member_access(parser, object, &name);
}

/* `.*` or `->*` */
static bool at_member_pointer(const Parser *parser)
{
    return IS_AMONG(parser->token.kind, TOKEN_DOT, TOKEN_ARROW) && kind_ahead(parser, 1) == TOKEN_STAR;
}

static Expr *parse_suffixes(Parser *parser, Expr *expr)
{
    for (;;) {
        TokenKind kind = parser->token.kind;
        SourceLoc loc = parser->token.loc;
        if (kind == TOKEN_SHIFT_LEFT && kind_ahead(parser, 1) == TOKEN_LESS)
            syntax_error(parser, loc, "launching a kernel from device code is not supported");
        if (!IS_AMONG(kind, TOKENS_POSTFIX) || at_member_pointer(parser))
            return expr;
        advance(parser);
        if (kind == TOKEN_LEFT_PAREN) {
            expr = call_expression(parser, expr, parse_expression_list(parser, TOKEN_RIGHT_PAREN), expr->loc);
        } else if (kind == TOKEN_LEFT_BRACKET) {
            bool was_in_arguments = enter_brackets(parser);
            expr = apply_operator(parser, kind, expr, parse_comma_expression(parser), loc);
            leave_brackets(parser, was_in_arguments);
            expect_closing(parser, TOKEN_RIGHT_BRACKET, loc);
        } else if (kind == TOKEN_DOT || kind == TOKEN_ARROW) {
            expr = parse_member(parser, expr, kind == TOKEN_ARROW, loc);
        } else {
            expr = apply_postfix(parser, kind, expr, loc);
        }
    }
}

/* ---- Folds ---- */

static TokenKind operator_at(const CxxTokens *tokens, TokenIndex at)
{
    return token_at(tokens, at)->flags & TOKEN_JOINS_NEXT ? TOKEN_SHIFT_RIGHT : kind_at(tokens, at);
}

static TokenIndex fold_ellipsis(const Parser *parser, TokenIndex opening)
{
    const CxxTokens *tokens = &parser->cxx->tokens;
    if (!parser->cxx->context.scope->has_packs)
        return 0;
    for (TokenIndex at = opening + 1; at < tokens->partners.at[opening]; at = after_group(tokens, at)) {
        TokenKind before = kind_at(tokens, at - 1);
        bool is_operator =
            binary_precedence(before) || IS_AMONG(before, TOKEN_COMMA, TOKEN_ASSIGN, TOKENS_COMPOUND_ASSIGNMENT);
        if (kind_at(tokens, at) == TOKEN_ELLIPSIS && (at == opening + 1 || (is_operator && before != TOKEN_GREATER)))
            return at;
    }
    return 0;
}

/* One side of a fold, which is a pack's operands or a single one. Returns whether it is a pack. */
static bool parse_fold_side(Parser *parser, TokenIndex first, TokenIndex end, ExprList *operands)
{
    PackExpansion expansion;
    bool is_pack = first < end && begin_expansion(parser, first, end, &expansion);
    seek(parser, first);
    for (bool more = first < end; is_pack ? next_expansion(parser, &expansion, end) : more; more = false) {
        Expr *operand = parse_operand(parser);
        array_push(&parser->scratch, operands, operand);
    }
    return is_pack;
}

static Expr *parse_fold(Parser *parser, TokenIndex opening, TokenIndex ellipsis)
{
    const CxxTokens *tokens = &parser->cxx->tokens;
    TokenIndex closing = tokens->partners.at[opening];
    SourceLoc loc = token_at(tokens, ellipsis)->loc;
    TokenKind sign = operator_at(tokens, ellipsis == opening + 1 ? ellipsis + 1 : ellipsis - 1);
    ExprList operands = {0};
    bool folds_right = parse_fold_side(parser, opening + 1, ellipsis - 1, &operands);
    parse_fold_side(parser, ellipsis + 2 + (sign == TOKEN_SHIFT_RIGHT), closing, &operands);
    seek(parser, closing);
    if (!operands.count && IS_AMONG(sign, TOKEN_AND, TOKEN_OR))
        return make_integer(parser, sign == TOKEN_AND, basic_type(parser, CTYPE_BOOL), loc);
    if (!operands.count)
        return sign == TOKEN_COMMA ? no_effect(parser, loc) : fail_at(parser, loc, "this fold has no operands");
    Expr *result = operands.at[folds_right ? operands.count - 1 : 0];
    for (uint32_t i = 1; i < operands.count; i++)
        result = folds_right ? apply_operator(parser, sign, operands.at[operands.count - 1 - i], result, loc)
                             : apply_operator(parser, sign, result, operands.at[i], loc);
    return result;
}

/* ---- Unary expressions and casts ---- */

const CType *parse_parenthesized_type(Parser *parser)
{
    Mark start = mark(parser);
    advance(parser);
    bool is_call = kind_ahead(parser, 1) == TOKEN_LEFT_PAREN &&
                   !opens_declarator(&parser->cxx->tokens, position(parser) + 1) && !at(parser, KEYWORD_DECLTYPE);
    const CType *type = !is_call && at_type(parser) ? parse_type_name(parser) : NULL;
    if (type && type->kind != CTYPE_FUNCTION && accept_token(parser, TOKEN_RIGHT_PAREN))
        return type;
    rewind_to(parser, start);
    return NULL;
}

static Expr *parse_gnu_statements(Parser *parser, SourceLoc opening)
{
    CxxContext *context = &parser->cxx->context;
    uint32_t outer_first = context->first_temporary;
    context->first_temporary = parser->cxx->temporaries.count;
    Expr *expr = parse_statement_expression(parser, opening);
    context->first_temporary = outer_first;
    return expr;
}

static Expr *parse_parenthesized(Parser *parser)
{
    SourceLoc opening = parser->token.loc;
    TokenIndex first = position(parser), ellipsis = fold_ellipsis(parser, first);
    const CType *type = ellipsis ? NULL : parse_parenthesized_type(parser);
    if (type && at(parser, TOKEN_LEFT_BRACE))
        return parse_suffixes(parser, parse_functional_cast(parser, type, opening));
    if (type)
        return apply_cast(parser, CAST_ANY, type, parse_operand(parser), opening);
    bool was_in_arguments = enter_brackets(parser);
    advance(parser);
    Expr *expr = ellipsis                       ? parse_fold(parser, first, ellipsis)
                 : at(parser, TOKEN_LEFT_BRACE) ? parse_gnu_statements(parser, opening)
                                                : parse_comma_expression(parser);
    leave_brackets(parser, was_in_arguments);
    expect_closing(parser, TOKEN_RIGHT_PAREN, opening);
    expr->is_parenthesized = true;
    return parse_suffixes(parser, expr);
}

static Expr *parse_pack_size(Parser *parser, SourceLoc loc)
{
    expect(parser, TOKEN_LEFT_PAREN);
    const Identifier *name = expect_identifier(parser);
    const Entity *pack = name ? look_up_local(parser, name) : NULL;
    expect(parser, TOKEN_RIGHT_PAREN);
    /* Inside an expansion, the name stands for one element, and the pack lies further out. */
    for (NameScope *scope = parser->cxx->context.scope; pack && pack->kind != ENTITY_PACK && scope;
         scope = scope->parent) {
        EntityList found = declared_in(parser, scope, name);
        pack = found.count ? found.at[0] : pack;
    }
    if (!pack || pack->kind != ENTITY_PACK)
        return fail_at(parser, loc, "'sizeof...' needs the name of a pack");
    return make_integer(parser, pack->elements.count, basic_type(parser, CTYPE_ULONG), loc);
}

static Expr *parse_size_or_alignment(Parser *parser, bool is_size, SourceLoc loc)
{
    if (is_size && accept_token(parser, TOKEN_ELLIPSIS))
        return parse_pack_size(parser, loc);
    parser->unevaluated++;
    const CType *type = at(parser, TOKEN_LEFT_PAREN) ? parse_parenthesized_type(parser) : NULL;
    type = referred(type ? type : resolved(parser, parse_operand(parser))->type);
    parser->unevaluated--;
    if (!require_complete(parser, type, loc, is_size ? "the operand of 'sizeof'" : "the operand of 'alignof'") ||
        type->kind == CTYPE_ERROR)
        return error_expr(parser, loc);
    Expr *value = make_integer(parser, is_size ? type->size : type->alignment, basic_type(parser, CTYPE_ULONG), loc);
    value->is_folded = true;
    return value;
}

/* After `&`. Null, with nothing consumed, unless `Class::member` is the whole operand. */
static Expr *parse_address_of_member(Parser *parser)
{
    bool may_be_qualified = !at(parser, TOKEN_IDENTIFIER) || IS_AMONG(kind_ahead(parser, 1), TOKEN_SCOPE, TOKEN_LESS);
    if (!at_name(parser) || !may_be_qualified)
        return NULL;
    Mark start = mark(parser);
    NameUse name = parse_cxx_name(parser, NAME_IN_USE, NULL);
    Expr *pointer = IS_AMONG(parser->token.kind, TOKENS_POSTFIX) ? NULL : address_of_member(parser, &name);
    if (!pointer)
        rewind_to(parser, start);
    return pointer;
}

static Expr *parse_prefixed(Parser *parser)
{
    TokenKind kind = parser->token.kind;
    SourceLoc loc = parser->token.loc;
    switch (kind) {
    case TOKEN_LEFT_PAREN: return parse_parenthesized(parser);
    case KEYWORD_SIZEOF:
    case KEYWORD_ALIGNOF: advance(parser); return parse_size_or_alignment(parser, kind == KEYWORD_SIZEOF, loc);
    case KEYWORD_EXTENSION: advance(parser); return parse_operand(parser);
    case KEYWORD_NEW:
    case KEYWORD_DELETE: return parse_new_or_delete(parser);
    case TOKEN_AMPERSAND: {
        advance(parser);
        Expr *member = parse_address_of_member(parser);
        return member ? member : apply_operator(parser, kind, parse_operand(parser), NULL, loc);
    }
    case ANY_OF(TOKEN_PLUS_PLUS, TOKEN_MINUS_MINUS, TOKEN_STAR, TOKEN_PLUS, TOKEN_MINUS, TOKEN_TILDE, TOKEN_BANG):
        advance(parser);
        return apply_operator(parser, kind, parse_operand(parser), NULL, loc);
    default:
        if (kind == TOKEN_SCOPE && IS_AMONG(kind_ahead(parser, 1), KEYWORD_NEW, KEYWORD_DELETE))
            return parse_new_or_delete(parser);
        return parse_suffixes(parser, parse_cxx_primary(parser));
    }
}

Expr *parse_operand(Parser *parser)
{
    begin_nested(parser);
    Expr *expr = parse_prefixed(parser);
    end_nested(parser);
    return expr;
}

/* ---- Binary, conditional and assignment expressions ---- */

static Expr *parse_member_selection(Parser *parser)
{
    Expr *object = parse_operand(parser);
    while (at_member_pointer(parser)) {
        SourceLoc loc = parser->token.loc;
        object = resolved(parser, object);
        if (at(parser, TOKEN_ARROW))
            object = make_deref(parser, scalar_operand(parser, object), loc);
        seek(parser, position(parser) + 2);
        object = apply_member_pointer(parser, object, resolved(parser, parse_operand(parser)), loc);
    }
    return object;
}

static Expr *parse_binary(Parser *parser, int lowest)
{
    Expr *left = parse_member_selection(parser);
    for (;;) {
        TokenKind kind = parser->is_stalled ? TOKEN_END : operator_at(&parser->cxx->tokens, position(parser));
        int precedence = binary_precedence(kind);
        if (precedence < lowest || (at(parser, TOKEN_GREATER) && parser->cxx->context.in_arguments))
            return left;
        SourceLoc loc = parser->token.loc;
        seek(parser, position(parser) + 1 + (kind == TOKEN_SHIFT_RIGHT));
        left = apply_operator(parser, kind, left, parse_binary(parser, precedence + 1), loc);
    }
}

Expr *parse_constant_expression(Parser *parser)
{
    Expr *condition = parse_binary(parser, 1);
    SourceLoc loc = parser->token.loc;
    if (!accept_token(parser, TOKEN_QUESTION))
        return condition;
    begin_nested(parser);
    bool was_in_arguments = enter_brackets(parser);
    Expr *left = parse_comma_expression(parser);
    leave_brackets(parser, was_in_arguments);
    expect(parser, TOKEN_COLON);
    Expr *right = parse_assignment_expression(parser);
    end_nested(parser);
    return apply_conditional(parser, condition, left, right, loc);
}

static Expr *parse_assignment_expression(Parser *parser)
{
    Expr *left = parse_constant_expression(parser);
    TokenKind kind = parser->token.kind;
    SourceLoc loc = parser->token.loc;
    if (!IS_AMONG(kind, TOKEN_ASSIGN, TOKENS_COMPOUND_ASSIGNMENT))
        return left;
    advance(parser);
    begin_nested(parser);
    Expr *right = parse_initializer_clause(parser);
    end_nested(parser);
    return apply_operator(parser, kind, left, right, loc);
}

Expr *parse_comma_expression(Parser *parser)
{
    Expr *expr = parse_assignment_expression(parser);
    for (SourceLoc loc = parser->token.loc; accept_token(parser, TOKEN_COMMA); loc = parser->token.loc)
        expr = apply_operator(parser, TOKEN_COMMA, expr, parse_assignment_expression(parser), loc);
    return expr;
}

/* ---- What C's statements, attributes and builtins ask ---- */

Expr *cxx_parse_expression(Parser *parser, bool takes_commas)
{
    return resolved(parser, takes_commas ? parse_comma_expression(parser) : parse_assignment_expression(parser));
}

bool cxx_parse_integer_constant(Parser *parser, Int128 *value)
{
    *value = 1;
    if (parser->cxx->context.scope->has_placeholders &&
        skip_if_dependent(parser, end_of_element(&parser->cxx->tokens, position(parser), false)))
        return true;
    Expr *expr = resolved(parser, parse_constant_expression(parser));
    expr = class_of(expr->type) ? scalar_operand(parser, expr) : make_rvalue(parser, expr);
    Mark start = mark(parser);
    const Expr *literal = is_error(expr) ? NULL : fold_constant(parser, expr);
    if (literal && literal->kind == EXPR_INTEGER) {
        *value = literal->integer;
        return true;
    }
    if (!is_error(expr) && !has_failed_since(parser, start))
        error_at(parser, start_of(expr), "expression is not an integer constant expression");
    return false;
}

Expr *cxx_finish_expression(Parser *parser, Expr *expr, ExpressionUse use)
{
    if (use == USED_AS_CONDITION)
        expr = to_bool(parser, expr);
    else if (use == USED_FOR_EFFECT)
        expr = discarded(parser, expr);
    else
        expr = class_of(expr->type) ? scalar_operand(parser, expr) : make_rvalue(parser, expr);
    return end_full_expression(parser, expr);
}
