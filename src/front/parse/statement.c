/* Statements. */
#include "front/check.h"
#include "front/declaration.h"
#include "front/tree/constant.h"

#include <stdlib.h>

struct Switch {
    const CType *type;
    SwitchCases *cases;
    const JumpLimit *barrier;
    void *omp_region;
};

Stmt *new_stmt(Parser *parser, StmtKind kind, SourceLoc loc)
{
    Stmt *stmt = arena_new(parser->arena, Stmt);
    stmt->kind = kind;
    stmt->loc = loc;
    return stmt;
}

static Expr *parse_parenthesized(Parser *parser)
{
    SourceLoc opening = parser->token.loc;
    expect(parser, TOKEN_LEFT_PAREN);
    Expr *expr = parse_expression(parser);
    /* Before a block it was just forgotten, and parsing can go on. */
    if (at(parser, TOKEN_LEFT_BRACE)) {
        error_at(parser, parser->token.loc, "expected ')'");
        note_at(parser, opening, "to match this '('");
    } else {
        expect_closing(parser, TOKEN_RIGHT_PAREN, opening);
    }
    return expr;
}

static Expr *parse_for_effect(Parser *parser)
{
    Expr *expr = parse_expression(parser);
    return parser->cxx ? cxx_finish_expression(parser, expr, USED_FOR_EFFECT) : as_discarded(parser, expr);
}

static Expr *as_tested(Parser *parser, Expr *expr)
{
    if (parser->cxx)
        return cxx_finish_expression(parser, expr, USED_AS_CONDITION);
    warn_about_condition(parser, expr);
    return make_condition(parser, expr);
}

/* From C99 on, a selection or loop has a scope of its own, and so has each statement that it controls. */
static Stmt *parse_in_scope(Parser *parser, Stmt *(*parse)(Parser *parser))
{
    if (parser->standard < STANDARD_C99 || at(parser, TOKEN_LEFT_BRACE))
        return parse(parser);
    Scope scope = open_scope(parser);
    Stmt *stmt = parse(parser);
    close_scope(parser, scope);
    return stmt;
}

/* ---- Selection ---- */

static Stmt *parse_branch(Parser *parser, const Expr *condition, bool when)
{
    bool is_dead = condition->kind == EXPR_INTEGER && (condition->integer != 0) != when;
    parser->unreachable += is_dead;
    Stmt *stmt = parse_in_scope(parser, parse_statement);
    parser->unreachable -= is_dead;
    return stmt;
}

/* A chain of `else if` is read in a loop, so it may be of any length. */
static Stmt *parse_if(Parser *parser)
{
    Stmt *first;
    uint32_t outer_names = parser->shadowed.count;
    for (Stmt **place = &first;;) {
        Stmt *stmt = *place = new_stmt(parser, STMT_IF, parser->token.loc);
        advance(parser);
        stmt->condition = as_tested(parser, parse_parenthesized(parser));
        Token start = parser->token;
        stmt->body = parse_branch(parser, stmt->condition, true);
        if (!accept_token(parser, KEYWORD_ELSE)) {
            warn_about_body(parser, stmt, &start);
            return first;
        }
        if (!at(parser, KEYWORD_IF) || parser->shadowed.count != outer_names) {
            stmt->otherwise = parse_branch(parser, stmt->condition, false);
            return first;
        }
        place = &stmt->otherwise;
    }
}

static int compare_cases(const void *left, const void *right)
{
    const CSwitchCase *a = left, *b = right;
    if (a->low != b->low)
        return a->low < b->low ? -1 : 1;
    return a->label->index < b->label->index ? -1 : 1;
}

/* Flipping the top bit puts 128-bit unsigned values in signed order. */
static Int128 sort_key(Int128 value, const CType *type)
{
    return type->kind == CTYPE_UINT128 ? (Int128)((Uint128)value ^ (Uint128)1 << 127) : value;
}

static void finish_cases(Parser *parser, const Switch *state, uint32_t first)
{
    SwitchCases *cases = state->cases;
    cases->count = parser->case_stack.count - first;
    parser->case_stack.count = first;
    if (!cases->count)
        return;
    cases->at = arena_copy(parser->arena, parser->case_stack.at + first, cases->count * sizeof(CSwitchCase));
    qsort(cases->at, cases->count, sizeof(CSwitchCase), compare_cases);
    for (uint32_t i = 1; i < cases->count; i++) {
        const CSwitchCase *before = &cases->at[i - 1], *after = before + 1;
        if (after->low > before->high)
            continue;
        bool is_later = after->label->index > before->label->index;
        error_at(parser, (is_later ? after : before)->label->loc, "duplicate case value '%lld'", (long long)after->low);
        note_at(parser, (is_later ? before : after)->label->loc, "previous case defined here");
    }
    for (uint32_t i = 0; i < cases->count; i++) {
        cases->at[i].low = sort_key(cases->at[i].low, state->type);
        cases->at[i].high = sort_key(cases->at[i].high, state->type);
    }
}

void parse_switch_body(Parser *parser, Stmt *stmt, Expr *value)
{
    value = stmt->condition = make_promoted(parser, value);
    if (!ctype_is_integer(value->type) && !is_error(value))
        error_at(parser, start_of(value), "a switch needs a value of integer type, not %s",
                 quoted(parser, value->type));
    stmt->cases = arena_new(parser->arena, SwitchCases);
    Jumps outer = parser->function.jumps;
    const CType *type = ctype_is_integer(value->type) ? value->type : basic_type(parser, CTYPE_INT128);
    Switch state = {type, stmt->cases, parser->function.barrier, outer.omp_region};
    uint32_t first = parser->case_stack.count;
    parser->function.jumps.in_switch = &state;
    parser->function.jumps.break_target = stmt;
    stmt->body = parse_in_scope(parser, parse_statement);
    parser->function.jumps = outer;
    finish_cases(parser, &state, first);
    warn_about_switch(parser, stmt);
}

static Stmt *parse_switch(Parser *parser)
{
    Stmt *stmt = new_stmt(parser, STMT_SWITCH, parser->token.loc);
    advance(parser);
    parse_switch_body(parser, stmt, parse_parenthesized(parser));
    return stmt;
}

/* ---- Labels ---- */

static Stmt *place_label(Parser *parser, Label *label, SourceLoc loc)
{
    label->is_defined = true;
    label->loc = loc;
    label->guarded = parser->function.guarded;
    label->barrier = parser->function.barrier;
    label->omp_region = parser->function.jumps.omp_region;
    Stmt *stmt = new_stmt(parser, STMT_LABEL, loc);
    stmt->label = label;
    return stmt;
}

static void parse_case_values(Parser *parser, const Switch *state, Label *label)
{
    Int128 low = 0, high;
    bool is_valid = parse_integer_constant(parser, &low);
    high = low;
    if (at(parser, TOKEN_ELLIPSIS))
        note_extension(parser, WARNING_C2Y_EXTENSIONS, parser->token.loc, "a case range");
    if (accept_token(parser, TOKEN_ELLIPSIS))
        is_valid &= parse_integer_constant(parser, &high);
    if (!is_valid || !state)
        return;
    CSwitchCase added = {sort_key(wrap_to_type(low, state->type), state->type),
                         sort_key(wrap_to_type(high, state->type), state->type), label};
    if (added.low <= added.high)
        array_push(&parser->scratch, &parser->case_stack, added);
}

static Stmt *parse_case(Parser *parser)
{
    SourceLoc loc = parser->token.loc;
    bool is_default = at(parser, KEYWORD_DEFAULT);
    const Switch *state = parser->function.jumps.in_switch;
    Label *label = new_label(parser, NULL, loc);
    label->is_used = true;
    if (!state)
        error_at(parser, loc, "'%s' label is not in a switch statement", is_default ? "default" : "case");
    else if (state->omp_region != parser->function.jumps.omp_region)
        error_at(parser, loc, "a switch cannot jump into an OpenMP region");
    else
        check_jump_barriers(parser, state->barrier, parser->function.barrier, loc);
    advance(parser);
    if (!is_default) {
        loc = parser->token.loc;
        parse_case_values(parser, state, label);
    } else if (state && state->cases->default_label) {
        error_at(parser, loc, "multiple default labels in one switch");
        note_at(parser, state->cases->default_label->loc, "previous case defined here");
    } else if (state) {
        state->cases->default_label = label;
    }
    expect(parser, TOKEN_COLON);
    return place_label(parser, label, loc);
}

static bool at_label(Parser *parser)
{
    if (at(parser, TOKEN_IDENTIFIER))
        return peek(parser)->kind == TOKEN_COLON;
    return at(parser, KEYWORD_CASE) || at(parser, KEYWORD_DEFAULT);
}

static Stmt *parse_label(Parser *parser)
{
    if (!at(parser, TOKEN_IDENTIFIER))
        return parse_case(parser);
    SourceLoc loc = parser->token.loc;
    Label *label = find_label(parser, expect_identifier(parser), loc, ACTION_DECLARES);
    if (label->is_defined) {
        error_at(parser, loc, "redefinition of label '%s'", label->name->text);
        note_at(parser, label->loc, "previous definition is here");
    }
    advance(parser);
    Attributes attributes = {0};
    if (at(parser, KEYWORD_ATTRIBUTE))
        parse_attributes(parser, &attributes);
    label->is_used |= (attributes.flags & CATTR_UNUSED) != 0;
    return place_label(parser, label, loc);
}

/* ---- Loops ---- */

void parse_loop_body(Parser *parser, Stmt *loop)
{
    Jumps outer = parser->function.jumps;
    parser->function.jumps.break_target = parser->function.jumps.continue_target = loop;
    Token start = parser->token;
    loop->body = parse_in_scope(parser, parse_statement);
    if (loop->kind != STMT_DO)
        warn_about_body(parser, loop, &start);
    parser->function.jumps = outer;
}

static Stmt *parse_while(Parser *parser)
{
    Stmt *loop = new_stmt(parser, STMT_WHILE, parser->token.loc);
    advance(parser);
    loop->condition = as_tested(parser, parse_parenthesized(parser));
    parse_loop_body(parser, loop);
    return loop;
}

static Stmt *parse_do(Parser *parser)
{
    Stmt *loop = new_stmt(parser, STMT_DO, parser->token.loc);
    advance(parser);
    parse_loop_body(parser, loop);
    expect(parser, KEYWORD_WHILE);
    loop->condition = as_tested(parser, parse_parenthesized(parser));
    expect_semicolon(parser, "do/while statement");
    return loop;
}

static Stmt *parse_expression_statement(Parser *parser)
{
    Stmt *stmt = new_stmt(parser, STMT_EXPRESSION, parser->token.loc);
    stmt->expr = parse_for_effect(parser);
    expect_semicolon(parser, "expression");
    /* The last one of a block may be the value of a statement expression. */
    if (!at(parser, TOKEN_RIGHT_BRACE) || !parser->statement_expression_depth)
        warn_if_result_unused(parser, stmt->expr);
    return stmt;
}

static Stmt *parse_for(Parser *parser)
{
    Stmt *loop = new_stmt(parser, STMT_FOR, parser->token.loc);
    advance(parser);
    SourceLoc opening = parser->token.loc;
    expect(parser, TOKEN_LEFT_PAREN);
    Scope scope = open_scope(parser);
    StmtList start = {0};
    bool is_extension = accept_token(parser, KEYWORD_EXTENSION);
    parser->extension_depth += is_extension;
    if (starts_declaration(parser))
        note_later_feature(parser, STANDARD_C99, parser->token.loc, "a declaration in 'for'");
    if (starts_declaration(parser) || at_standard_attribute(parser))
        parse_declaration(parser, (Attributes){0}, &start);
    else if (!accept_token(parser, TOKEN_SEMICOLON))
        append_stmt(&start, parse_expression_statement(parser));
    parser->extension_depth -= is_extension;
    loop->start = start.first;
    if (!at(parser, TOKEN_SEMICOLON))
        loop->condition = as_tested(parser, parse_expression(parser));
    expect(parser, TOKEN_SEMICOLON);
    if (!at(parser, TOKEN_RIGHT_PAREN)) {
        loop->step = parse_for_effect(parser);
        warn_if_result_unused(parser, loop->step);
    }
    if (!expect_closing(parser, TOKEN_RIGHT_PAREN, opening))
        parser->is_in_for_head = true;
    parse_loop_body(parser, loop);
    close_scope(parser, scope);
    return loop;
}

static Stmt *parse_hinted_loop(Parser *parser)
{
    SourceLoc loc = parser->token.loc;
    LoopHint hint = parse_loop_pragma(parser);
    Stmt *loop = parse_statement(parser);
    if (!IS_AMONG(loop->kind, STMTS_LOOP)) {
        error_at(parser, loc, "expected a for, while or do loop after this pragma");
        return loop;
    }
    hint = complete_loop_hint(hint, (LoopHint){loop->unroll, loop->vectorize});
    loop->unroll = hint.unroll;
    loop->vectorize = hint.vectorize;
    return loop;
}

/* ---- Jumps ---- */

Stmt *make_goto(Parser *parser, Identifier *name, SourceLoc loc)
{
    Stmt *jump = new_stmt(parser, STMT_GOTO, loc);
    jump->label = find_label(parser, name, loc, ACTION_READS);
    jump->label->is_used = true;
    jump->guarded = parser->function.guarded;
    array_push(&parser->scratch, &parser->function.gotos,
               (PendingGoto){jump, parser->function.jumps.omp_region, parser->function.barrier});
    return jump;
}

static Stmt *parse_goto(Parser *parser)
{
    advance(parser);
    SourceLoc loc = parser->token.loc;
    Stmt *jump;
    if (accept_token(parser, TOKEN_STAR)) {
        note_extension(parser, WARNING_GNU_LABEL_AS_VALUE, loc, "'goto *'");
        jump = new_stmt(parser, STMT_COMPUTED_GOTO, loc);
        const CType *target = ctype_qualified(parser->types, basic_type(parser, CTYPE_VOID), QUALIFIER_CONST);
        jump->expr =
            convert_as_assigned(parser, parse_expression(parser), ctype_pointer(parser->types, target), PASSING);
    } else {
        Identifier *name = expect_identifier(parser);
        jump = name ? make_goto(parser, name, loc) : new_stmt(parser, STMT_EMPTY, loc);
    }
    expect_semicolon(parser, "goto statement");
    return jump;
}

static Stmt *parse_break_or_continue(Parser *parser)
{
    const Jumps *jumps = &parser->function.jumps;
    bool is_break = at(parser, KEYWORD_BREAK);
    const char *word = is_break ? "break" : "continue";
    Stmt *jump = new_stmt(parser, is_break ? STMT_BREAK : STMT_CONTINUE, parser->token.loc);
    if (is_break ? jumps->break_target : jumps->continue_target) {
        if (parser->omp)
            omp_note_jump(parser, jump);
    } else if (jumps->omp_region) {
        error_at(parser, jump->loc, "'%s' cannot leave an OpenMP region", word);
    } else {
        error_at(parser, jump->loc, "'%s' is not in a loop%s", word, is_break ? " or switch statement" : "");
    }
    advance(parser);
    expect_semicolon(parser, is_break ? "break statement" : "continue statement");
    return jump;
}

static Stmt *parse_return(Parser *parser)
{
    Stmt *stmt = new_stmt(parser, STMT_RETURN, parser->token.loc);
    const Decl *function = parser->function.decl;
    const CType *result = function->type->element;
    if (parser->function.jumps.omp_region)
        error_at(parser, stmt->loc, "cannot return from an OpenMP region");
    if (function->attributes & CATTR_NORETURN)
        warn_at(parser, WARNING_INVALID_NORETURN, stmt->loc, "function '%s' is declared not to return",
                function->name->text);
    advance(parser);
    if (at(parser, TOKEN_SEMICOLON)) {
        if (!IS_AMONG(result->kind, CTYPES_WITHOUT_VALUE))
            warn_at(parser, parser->standard >= STANDARD_C99 ? WARNING_RETURN_MISMATCH : WARNING_RETURN_TYPE, stmt->loc,
                    "non-void function '%s' should return a value", function->name->text);
    } else if (result->kind == CTYPE_VOID) {
        Expr *value = parse_expression(parser);
        if (!IS_AMONG(value->type->kind, CTYPES_WITHOUT_VALUE))
            warn_at(parser, WARNING_RETURN_MISMATCH, stmt->loc, "void function '%s' should not return a value",
                    function->name->text);
        else if (value->type->kind == CTYPE_VOID)
            note_extension(parser, WARNING_PEDANTIC, stmt->loc, "returning a void expression");
        stmt->expr = make_cast(parser, value, result, value->loc);
    } else {
        stmt->expr = convert_as_assigned(parser, parse_expression(parser), result, RETURNING);
        warn_about_return(parser, stmt->expr);
    }
    expect_semicolon(parser, "return statement");
    return stmt;
}

/* ---- Blocks ---- */

static Stmt *parse_block(Parser *parser)
{
    Scope scope = open_scope(parser);
    Stmt *block = parse_block_items(parser, (StmtList){0});
    close_scope(parser, scope);
    accept_token(parser, TOKEN_RIGHT_BRACE);
    return block;
}

static Stmt *parse_omp(Parser *parser, bool is_block_item)
{
    begin_nested(parser);
    Stmt *stmt = omp_parse_statement(parser, is_block_item);
    end_nested(parser);
    return stmt;
}

static Stmt *parse_unlabelled(Parser *parser)
{
    SourceLoc loc = parser->token.loc;
    Stmt *own = parser->cxx ? cxx_parse_statement(parser) : NULL;
    if (own)
        return own;
    switch (parser->token.kind) {
    case TOKEN_LEFT_BRACE: return parse_block(parser);
    case TOKEN_SEMICOLON: advance(parser); return new_stmt(parser, STMT_EMPTY, loc);
    case KEYWORD_IF: return parse_in_scope(parser, parse_if);
    case KEYWORD_SWITCH: return parse_in_scope(parser, parse_switch);
    case KEYWORD_WHILE: return parse_in_scope(parser, parse_while);
    case KEYWORD_DO: return parse_in_scope(parser, parse_do);
    case KEYWORD_FOR: return parse_for(parser);
    case KEYWORD_GOTO: return parse_goto(parser);
    case KEYWORD_BREAK:
    case KEYWORD_CONTINUE: return parse_break_or_continue(parser);
    case KEYWORD_RETURN: return parse_return(parser);
    case KEYWORD_ASM: return parse_asm_statement(parser);
    case TOKEN_PRAGMA_LOOP: return parse_hinted_loop(parser);
    case TOKEN_PRAGMA_OMP: return parse_omp(parser, false);
    case KEYWORD_ELSE:
        syntax_error(parser, loc, "'else' without a previous 'if'");
        return new_stmt(parser, STMT_EMPTY, loc);
    default: return parse_expression_statement(parser);
    }
}

static Stmt *parse_attributed(Parser *parser, const Attributes *attributes)
{
    begin_nested(parser);
    Stmt *stmt = parse_unlabelled(parser);
    end_nested(parser);
    stmt->is_fallthrough = attributes->flags & CATTR_FALLTHROUGH;
    if (stmt->is_fallthrough && (stmt->kind != STMT_EMPTY || !parser->function.jumps.in_switch))
        error_at(parser, attributes->loc, "'fallthrough' must be a statement of its own, inside a switch");
    stmt->is_musttail = attributes->flags & CATTR_MUSTTAIL;
    return stmt;
}

Stmt *parse_statement(Parser *parser)
{
    StmtList labels = {0};
    Attributes attributes = {0};
    for (parse_attributes(parser, &attributes); at_label(parser); parse_attributes(parser, &attributes))
        append_stmt(&labels, parse_label(parser));
    Stmt *stmt = labels.first && at(parser, TOKEN_RIGHT_BRACE) ? new_stmt(parser, STMT_EMPTY, parser->token.loc)
                                                               : parse_attributed(parser, &attributes);
    if (!labels.first)
        return stmt;
    append_stmt(&labels, stmt);
    Stmt *block = new_stmt(parser, STMT_BLOCK, labels.first->loc);
    block->body = labels.first;
    block->end_loc = stmt->loc;
    return block;
}

static void parse_local_labels(Parser *parser)
{
    do {
        SourceLoc loc = parser->token.loc;
        Identifier *name = expect_identifier(parser);
        if (name)
            bind_local_label(parser, name, new_label(parser, name->name, loc));
    } while (accept_token(parser, TOKEN_COMMA));
    expect_semicolon(parser, "label declaration");
}

static void check_place_of_declaration(Parser *parser, const Stmt *previous)
{
    if (previous && previous->kind == STMT_LABEL)
        note_later_feature(parser, STANDARD_C23, parser->token.loc, "a declaration after a label");
    else if (previous && previous->kind != STMT_DECLARATION && parser->standard < STANDARD_C99)
        note_extension(parser, WARNING_DECLARATION_AFTER_STATEMENT, parser->token.loc,
                       "a declaration after a statement");
}

static void parse_block_item(Parser *parser, StmtList *statements)
{
    Attributes attributes = {0};
    uint32_t outer_extension_depth = parser->extension_depth;
    while (accept_token(parser, KEYWORD_EXTENSION))
        parser->extension_depth++;
    parse_attributes(parser, &attributes);
    bool is_declaration = starts_declaration(parser) && !at_label(parser);
    if (is_declaration)
        check_place_of_declaration(parser, statements->last);
    if (at_label(parser))
        append_stmt(statements, parse_label(parser));
    else if (is_declaration)
        parse_declaration(parser, attributes, statements);
    else if (at(parser, TOKEN_PRAGMA_OMP))
        for (Stmt *stmt = parse_omp(parser, true); stmt; stmt = stmt->next)
            append_stmt(statements, stmt);
    else if (accept_token(parser, KEYWORD_LABEL))
        parse_local_labels(parser);
    else
        append_stmt(statements, parse_attributed(parser, &attributes));
    parser->extension_depth = outer_extension_depth;
}

Stmt *parse_block_items(Parser *parser, StmtList statements)
{
    Stmt *block = new_stmt(parser, STMT_BLOCK, parser->token.loc);
    FloatState outer = parser->pragmas.floats;
    expect(parser, TOKEN_LEFT_BRACE);
    block->floats = parser->pragmas.floats.liberties;
    while (!at(parser, TOKEN_RIGHT_BRACE) && !at(parser, TOKEN_END)) {
        /* Such pragmas belong at the start. Of those that come later, only the stricter count, for the whole block. */
        block->floats.forbidden |= parser->pragmas.floats.liberties.forbidden;
        parse_block_item(parser, &statements);
        if (parser->is_stalled)
            recover(parser);
    }
    parser->pragmas.floats = outer;
    block->body = statements.first;
    block->end_loc = parser->token.loc;
    if (!at(parser, TOKEN_RIGHT_BRACE))
        expect_closing(parser, TOKEN_RIGHT_BRACE, block->loc);
    return block;
}

Expr *parse_statement_expression(Parser *parser, SourceLoc loc)
{
    if (!parser->function.decl || parser->prototype_depth) {
        syntax_error(parser, loc, "a statement expression is allowed only inside a function");
        return error_expr(parser, loc);
    }
    note_extension(parser, WARNING_GNU_STATEMENT_EXPRESSION, loc, "a statement expression");
    Expr *expr = new_expr(parser, EXPR_STATEMENTS, basic_type(parser, CTYPE_VOID), loc);
    uint16_t outer_height = parser->tallest_expression;
    parser->tallest_expression = 0;
    parser->statement_expression_depth++;
    const JumpLimit *outer_barrier = parser->function.barrier;
    add_barrier(parser, loc, "a statement expression");
    expr->block = parse_block(parser);
    parser->function.barrier = outer_barrier;
    parser->statement_expression_depth--;

    Stmt **last = NULL;
    for (Stmt **place = &expr->block->body; *place; place = &(*place)->next) {
        if ((*place)->kind != STMT_EMPTY)
            last = place;
    }
    if (last && (*last)->kind == STMT_EXPRESSION && (*last)->expr->type->kind != CTYPE_VOID) {
        expr->result = make_rvalue(parser, (*last)->expr);
        expr->type = expr->result->type;
        *last = NULL;
    }
    expr->height = parser->tallest_expression;
    parser->tallest_expression = outer_height > expr->height ? outer_height : expr->height;
    return expr;
}
