/* The statements that differ from those of C: those whose conditions may declare, `for` over a range, and `return`. */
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
    return find_outside_brackets(tokens, opening + 1, after_group(tokens, opening) - 1, kind);
}

/* Whether the condition from here up to `end` declares a variable. */
static bool condition_declares(Parser *parser, TokenIndex end)
{
    const CxxTokens *tokens = &parser->cxx->tokens;
    bool has_initializer = find_outside_brackets(tokens, position(parser), end, TOKEN_ASSIGN) ||
                           find_outside_brackets(tokens, position(parser), end, TOKEN_LEFT_BRACE);
    return has_initializer && cxx_starts_declaration(parser);
}

static Expr *parse_declared_condition(Parser *parser, StmtList *statements)
{
    SourceLoc loc = parser->token.loc;
    Specifiers specifiers = parse_cxx_specifiers(parser, NULL);
    CxxDeclarator declarator = parse_cxx_declarator(parser, &specifiers, DECLARES_LOCAL);
    if (!declarator.name.identifier)
        return fail_at(parser, loc, "a condition must declare one variable");
    WrittenInitializer written = parse_written_initializer(parser);
    return use_variable(parser, declare_local_variable(parser, &specifiers, &declarator, written, statements), loc);
}

/* Up to past the first `;` in a statement's head. */
static void parse_first_clause(Parser *parser, StmtList *statements)
{
    if (cxx_starts_declaration(parser))
        cxx_parse_declaration(parser, (Attributes){0}, statements);
    else
        append_stmt(statements, parse_statement(parser));
}

/* ---- `if` and `switch` ---- */

static Stmt *parse_branch(Parser *parser, bool is_discarded)
{
    if (!is_discarded)
        return parse_substatement(parser);
    seek(parser, after_statement(&parser->cxx->tokens, position(parser)));
    return new_stmt(parser, STMT_EMPTY, parser->previous_loc);
}

/* Any statement before a `;`, and a condition, which may declare a variable. */
static Expr *parse_condition(Parser *parser, StmtList *statements)
{
    const CxxTokens *tokens = &parser->cxx->tokens;
    SourceLoc opening = parser->token.loc;
    TokenIndex head = position(parser);
    expect(parser, TOKEN_LEFT_PAREN);
    if (find_in_head(tokens, head, TOKEN_SEMICOLON))
        parse_first_clause(parser, statements);
    Expr *condition = condition_declares(parser, after_group(tokens, head) - 1)
                          ? parse_declared_condition(parser, statements)
                          : parse_comma_expression(parser);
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

/* ---- Loops whose conditions declare a variable ---- */

static void append_break(Parser *parser, StmtList *statements, Expr *condition)
{
    Stmt *test = new_stmt(parser, STMT_IF, condition->loc);
    test->condition = cxx_finish_expression(parser, condition, USED_AS_CONDITION);
    test->body = new_stmt(parser, STMT_BREAK, condition->loc);
    append_stmt(statements, test);
}

/* The step sees the variable, and `continue` must reach it. So the body becomes a loop that runs once:
 *
 *     bool breaks = true;  for (; breaks; step, breaks = false) body;  if (breaks) break; */
static void parse_step_and_body(Parser *parser, StmtList *turn)
{
    SourceLoc loc = parser->token.loc;
    const CType *truth = basic_type(parser, CTYPE_BOOL);
    Expr *breaks =
        make_reference(parser, declare_hidden(parser, truth, make_integer(parser, true, truth, loc), turn), loc);
    Stmt *once = new_stmt(parser, STMT_FOR, loc);
    once->condition = make_rvalue(parser, breaks);
    Expr *step = at(parser, TOKEN_RIGHT_PAREN) ? NULL : parse_comma_expression(parser);
    step = sequence(parser, step, make_assignment(parser, breaks, make_integer(parser, false, truth, loc), loc));
    once->step = cxx_finish_expression(parser, step, USED_FOR_EFFECT);
    expect(parser, TOKEN_RIGHT_PAREN);
    parse_loop_body(parser, once);
    append_stmt(turn, once);
    append_break(parser, turn, breaks);
}

/* `for (start; ; ) { declaration; if (!variable) break; ... }` */
static Stmt *parse_declaring_loop(Parser *parser)
{
    Stmt *loop = new_stmt(parser, STMT_FOR, parser->token.loc);
    bool is_for = at(parser, KEYWORD_FOR);
    StmtList start = {0}, turn = {0};
    Scope outer = open_scope(parser);
    seek(parser, position(parser) + 2);
    if (is_for)
        parse_first_clause(parser, &start);
    Scope inner = open_scope(parser);
    Expr *holds = to_bool(parser, parse_declared_condition(parser, &turn));
    append_break(parser, &turn, apply_operator(parser, TOKEN_BANG, holds, NULL, loop->loc));
    expect(parser, is_for ? TOKEN_SEMICOLON : TOKEN_RIGHT_PAREN);
    if (is_for) {
        parse_step_and_body(parser, &turn);
    } else {
        parse_loop_body(parser, loop);
        append_stmt(&turn, loop->body);
    }
    loop->start = start.first;
    loop->body = block_of(parser, turn, loop->loc);
    close_scope(parser, inner);
    close_scope(parser, outer);
    return loop;
}

/* At `for` or `while`. */
static bool loop_declares(Parser *parser)
{
    const CxxTokens *tokens = &parser->cxx->tokens;
    Mark start = mark(parser);
    TokenIndex before = start.position + 1, end = after_group(tokens, before) - 1;
    if (kind_at(tokens, before) != TOKEN_LEFT_PAREN)
        return false;
    if (at(parser, KEYWORD_FOR)) {
        before = find_in_head(tokens, before, TOKEN_SEMICOLON);
        end = before ? find_outside_brackets(tokens, before + 1, end, TOKEN_SEMICOLON) : 0;
    }
    seek(parser, before + 1);
    bool declares = condition_declares(parser, end);
    rewind_to(parser, start);
    return declares;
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
    return call_member_or_free(parser, name, whole);
}

static void declare_element(Parser *parser, Expr *element, StmtList *statements)
{
    Specifiers specifiers = parse_cxx_specifiers(parser, NULL);
    CxxDeclarator declarator = parse_cxx_declarator(parser, &specifiers, DECLARES_LOCAL);
    WrittenInitializer written = {INITIALIZER_COPY, list_with(parser, element, NULL)};
    if (at(parser, TOKEN_LEFT_BRACKET))
        declare_bindings(parser, &declarator, position(parser), written, statements);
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
    Decl *range =
        declare_deduced(parser, reference_to(parser, any, RVALUE_REFERENCE), parse_initializer_clause(parser), &start);
    Decl *cursor = declare_deduced(parser, any, range_end(parser, range, "begin", loc), &start);
    Decl *end = declare_deduced(parser, any, range_end(parser, range, "end", loc), &start);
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
    if (!is_local || result->reference || !class_of(value->type))
        return value;
    Expr *moved = as_expiring(parser, value);
    Conversion conversion = rank_conversion(parser, moved, result, ALSO_IMPLICIT);
    return conversion.rank != RANK_NONE && conversion.second == RANK_EXACT ? moved : value;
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
    if ((at(parser, KEYWORD_FOR) || at(parser, KEYWORD_WHILE)) && loop_declares(parser))
        return parse_declaring_loop(parser);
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
