/* The statements that differ from those of C: `if`, `switch`, the `for` over a range, and `return`. */
#include "front/cxx/cxx.h"

static Stmt *block_of(Parser *parser, StmtList statements, SourceLoc loc)
{
    if (statements.first && statements.first == statements.last && statements.first->kind != STMT_DECLARATION)
        return statements.first;
    Stmt *block = new_stmt(parser, STMT_BLOCK, loc);
    block->body = statements.first;
    block->end_loc = parser->previous_loc;
    return block;
}

static Stmt *parse_substatement(Parser *parser)
{
    Scope scope = open_scope(parser);
    Stmt *stmt = parse_statement(parser);
    close_scope(parser, scope);
    return stmt;
}

/* The first such token between the brackets that open here, outside any inner ones; or 0. */
static TokenIndex find_in_head(const CxxTokens *tokens, TokenIndex opening, TokenKind kind)
{
    for (TokenIndex at = opening + 1; at < after_group(tokens, opening) - 1; at = after_group(tokens, at)) {
        if (kind_at(tokens, at) == kind)
            return at;
    }
    return 0;
}

/* ---- `if` and `switch` ---- */

static TokenIndex after_statement(Parser *parser, TokenIndex at)
{
    const CxxTokens *tokens = &parser->cxx->tokens;
    for (;;) {
        TokenKind kind = kind_at(tokens, at = after_attributes(tokens, at));
        if (kind == TOKEN_PRAGMA_LOOP) {
            while (!IS_AMONG(kind_at(tokens, at++), TOKEN_PRAGMA_END, TOKEN_END))
                continue;
        } else if (IS_AMONG(kind, KEYWORD_FOR, KEYWORD_WHILE, KEYWORD_SWITCH)) {
            at = after_group(tokens, at + 1);
        } else if (kind == KEYWORD_IF) {
            begin_nested(parser);
            at = after_statement(parser, after_group(tokens, at + 1 + (kind_at(tokens, at + 1) == KEYWORD_CONSTEXPR)));
            end_nested(parser);
            if (kind_at(tokens, at) != KEYWORD_ELSE)
                return at;
            at++;
        } else if (kind == TOKEN_LEFT_BRACE) {
            return after_group(tokens, at);
        } else {
            while (!IS_AMONG(kind_at(tokens, at), TOKEN_SEMICOLON, TOKEN_RIGHT_BRACE, TOKEN_END))
                at = after_group(tokens, at);
            return at + (kind_at(tokens, at) == TOKEN_SEMICOLON);
        }
    }
}

static Stmt *parse_branch(Parser *parser, bool is_discarded)
{
    if (!is_discarded)
        return parse_substatement(parser);
    seek(parser, after_statement(parser, position(parser)));
    return new_stmt(parser, STMT_EMPTY, parser->previous_loc);
}

/* Any statement before a `;`, and a condition, which may declare a variable. */
static Expr *parse_condition(Parser *parser, StmtList *statements)
{
    const CxxTokens *tokens = &parser->cxx->tokens;
    SourceLoc opening = parser->token.loc;
    TokenIndex head = position(parser);
    expect(parser, TOKEN_LEFT_PAREN);
    if (find_in_head(tokens, head, TOKEN_SEMICOLON) && cxx_starts_declaration(parser))
        cxx_parse_declaration(parser, (Attributes){0}, statements);
    else if (find_in_head(tokens, head, TOKEN_SEMICOLON))
        append_stmt(statements, parse_statement(parser));
    Expr *condition;
    if (find_in_head(tokens, head, TOKEN_ASSIGN) > position(parser) && cxx_starts_declaration(parser)) {
        Specifiers specifiers = parse_cxx_specifiers(parser, NULL);
        parse_local_declarator(parser, &specifiers, statements);
        condition =
            statements->last ? variable_lvalue(parser, statements->last->decl, opening) : error_expr(parser, opening);
    } else {
        condition = parse_comma_expression(parser);
    }
    expect_closing(parser, TOKEN_RIGHT_PAREN, opening);
    return condition;
}

static Stmt *parse_if(Parser *parser)
{
    Stmt *stmt = new_stmt(parser, STMT_IF, parser->token.loc);
    Scope scope = open_scope(parser);
    StmtList statements = {0};
    advance(parser);
    bool is_constant = accept_token(parser, KEYWORD_CONSTEXPR);
    stmt->condition = cxx_finish_expression(parser, parse_condition(parser, &statements), USED_AS_CONDITION);
    Expr *value = is_constant && !is_error(stmt->condition) ? fold_constant(parser, stmt->condition) : NULL;
    if (value)
        stmt->condition = value;
    else if (is_constant && !is_error(stmt->condition))
        error_at(parser, start_of(stmt->condition), "the condition of 'if constexpr' is not a constant expression");
    stmt->body = parse_branch(parser, is_constant && !(value && value->integer));
    if (accept_token(parser, KEYWORD_ELSE))
        stmt->otherwise = parse_branch(parser, is_constant && !(value && !value->integer));
    close_scope(parser, scope);
    append_stmt(&statements, stmt);
    return block_of(parser, statements, stmt->loc);
}

static Stmt *parse_switch(Parser *parser)
{
    Stmt *stmt = new_stmt(parser, STMT_SWITCH, parser->token.loc);
    Scope scope = open_scope(parser);
    StmtList statements = {0};
    advance(parser);
    parse_switch_body(parser, stmt, cxx_finish_expression(parser, parse_condition(parser, &statements), USED_AS_VALUE));
    close_scope(parser, scope);
    append_stmt(&statements, stmt);
    return block_of(parser, statements, stmt->loc);
}

/* ---- `for` over a range ---- */

static Expr *range_end(Parser *parser, Decl *range, const char *which, SourceLoc loc)
{
    Expr *whole = variable_lvalue(parser, range, loc);
    if (whole->type->kind == CTYPE_ARRAY) {
        Expr *count =
            make_integer(parser, *which == 'e' ? whole->type->length : 0, basic_type(parser, CTYPE_LONG), loc);
        return make_binary(parser, EXPR_ADD, whole, count, loc);
    }
    NameUse name = {.loc = loc, .identifier = identifier_named(parser, which)};
    if (class_of(whole->type))
        name.found = look_up_in(parser, class_of(whole->type)->scope, name.identifier);
    if (name.found.count)
        return call_expression(parser, member_access(parser, whole, &name), (ExprList){0}, loc);
    return is_error(whole) ? whole : call_named(parser, which, list_with(parser, whole, NULL), loc);
}

/* A braced list serves as an array. */
static Expr *parse_range(Parser *parser)
{
    Expr *range = parse_initializer_clause(parser);
    const Unresolved *list = list_of(range);
    if (!list || !list->items.count)
        return resolved(parser, range);
    return copy_initialize(parser, ctype_unsized_array(parser->types, decayed(parser, list->items.at[0]->type)), range);
}

static Decl *declare_auto(Parser *parser, const CType *pattern, Expr *value, StmtList *statements)
{
    return declare_hidden(parser, deduce_auto(parser, pattern, value), value, statements);
}

static void declare_element(Parser *parser, Expr *element, StmtList *statements)
{
    Specifiers specifiers = parse_cxx_specifiers(parser, NULL);
    CxxDeclarator declarator = parse_cxx_declarator(parser, &specifiers, DECLARES_LOCAL);
    WrittenInitializer written = {INITIALIZER_COPY, list_with(parser, element, NULL)};
    if (at(parser, TOKEN_LEFT_BRACKET))
        declare_bindings(parser, &specifiers, &declarator, position(parser), written, statements);
    else if (declarator.name.identifier)
        declare_local_variable(parser, &specifiers, &declarator, written, statements);
}

static Stmt *parse_range_for(Parser *parser, TokenIndex colon)
{
    const CType *any = parser->cxx->auto_type;
    SourceLoc loc = parser->token.loc;
    Stmt *loop = new_stmt(parser, STMT_FOR, loc);
    TokenIndex head = position(parser) + 1;
    Scope outer = open_scope(parser);
    StmtList start = {0}, body = {0};
    seek(parser, colon + 1);
    Decl *range = declare_auto(parser, reference_to(parser, any, RVALUE_REFERENCE), parse_range(parser), &start);
    Decl *cursor = declare_auto(parser, any, range_end(parser, range, "begin", loc), &start);
    Decl *end = declare_auto(parser, any, range_end(parser, range, "end", loc), &start);
    expect(parser, TOKEN_RIGHT_PAREN);
    loop->start = start.first;
    Expr *differ = apply_operator(parser, TOKEN_NOT_EQUAL, variable_lvalue(parser, cursor, loc),
                                  variable_lvalue(parser, end, loc), loc);
    loop->condition = cxx_finish_expression(parser, differ, USED_AS_CONDITION);
    Expr *step = apply_operator(parser, TOKEN_PLUS_PLUS, variable_lvalue(parser, cursor, loc), NULL, loc);
    loop->step = cxx_finish_expression(parser, step, USED_FOR_EFFECT);

    Scope inner = open_scope(parser);
    seek(parser, head + 1);
    declare_element(parser, apply_operator(parser, TOKEN_STAR, variable_lvalue(parser, cursor, loc), NULL, loc), &body);
    seek(parser, after_group(&parser->cxx->tokens, head));
    parse_loop_body(parser, loop);
    append_stmt(&body, loop->body);
    loop->body = block_of(parser, body, loc);
    close_scope(parser, inner);
    close_scope(parser, outer);
    return loop;
}

/* ---- `return` ---- */

/* A local variable that is returned is moved from. */
static Expr *as_returned(Parser *parser, Expr *value, const CType *result)
{
    bool is_local = value->kind == EXPR_DECL && value->decl->storage == STORAGE_AUTOMATIC;
    return is_local && !result->reference && class_of(value->type) && value->type->tag->has_identity
               ? as_expiring(parser, value)
               : value;
}

static Stmt *parse_return(Parser *parser)
{
    Callable *callable = parser->cxx->context.callable;
    Stmt *stmt = new_stmt(parser, STMT_RETURN, parser->token.loc);
    advance(parser);
    Expr *value = NULL;
    if (!at(parser, TOKEN_SEMICOLON))
        value = at(parser, TOKEN_LEFT_BRACE) ? parse_initializer_clause(parser) : parse_comma_expression(parser);
    if (callable->deduces_result)
        set_result_type(parser, callable,
                        value ? unqualified(parser, deduce_auto(parser, callable->type->element, value))
                              : basic_type(parser, CTYPE_VOID));
    const CType *result = callable->type->element;
    bool gives_value = value && (value->kind == EXPR_UNRESOLVED || !IS_AMONG(value->type->kind, CTYPES_WITHOUT_VALUE));
    if (result->kind == CTYPE_VOID && gives_value)
        error_at(parser, stmt->loc, "void function '%s' should not return a value", callable->name->name->text);
    else if (!IS_AMONG(result->kind, CTYPES_WITHOUT_VALUE) && !value)
        error_at(parser, stmt->loc, "non-void function '%s' should return a value", callable->name->name->text);
    else if (value)
        stmt->expr = end_full_expression(
            parser,
            result->kind == CTYPE_VOID ? value : copy_initialize(parser, result, as_returned(parser, value, result)));
    expect_semicolon(parser, "return statement");
    return stmt;
}

Stmt *cxx_parse_statement(Parser *parser)
{
    const CxxTokens *tokens = &parser->cxx->tokens;
    SourceLoc loc = parser->token.loc;
    if (at(parser, KEYWORD_IF))
        return parse_if(parser);
    if (at(parser, KEYWORD_SWITCH))
        return parse_switch(parser);
    if (at(parser, KEYWORD_RETURN))
        return parse_return(parser);
    if (at(parser, KEYWORD_FOR)) {
        TokenIndex head = position(parser) + 1, colon = find_in_head(tokens, head, TOKEN_COLON);
        return colon && !find_in_head(tokens, head, TOKEN_SEMICOLON) ? parse_range_for(parser, colon) : NULL;
    }
    if (!IS_AMONG(parser->token.kind, KEYWORDS_STARTING_DECLARATION) || !cxx_starts_declaration(parser))
        return NULL;
    StmtList statements = {0};
    cxx_parse_declaration(parser, (Attributes){0}, &statements);
    return block_of(parser, statements, loc);
}
