/* Inline assembly. The text and the constraints are checked by the target. */
#include "front/check.h"
#include "front/declaration.h"
#include "front/tree/constant.h"

#include <string.h>

typedef Array(CAsmOperand) AsmOperands;

static bool allows_only_memory(const char *constraint)
{
    return constraint[strspn(constraint, "=+&%,moV<>")] == '\0';
}

static Expr *check_operand(Parser *parser, Expr *expr, const char *constraint, bool is_output)
{
    bool is_written = *constraint == '=' || *constraint == '+';
    if (is_error(expr))
        return expr;
    if (is_written != is_output)
        return fail_at(parser, expr->loc, "invalid %s constraint '%s' in asm", is_output ? "output" : "input",
                       constraint);
    if (is_output || allows_only_memory(constraint)) {
        if (!expr->is_lvalue)
            return fail_at(parser, start_of(expr), "this asm operand must be an lvalue");
        if (is_output && expr->type->qualifiers & QUALIFIER_CONST)
            return fail_at(parser, start_of(expr), "an asm output cannot be const");
        if (allows_only_memory(constraint))
            note_address_taken(expr);
        if (is_output)
            note_written(parser, expr);
        return expr;
    }
    Int128 value;
    expr = make_rvalue(parser, expr);
    return evaluate_integer(expr, &value) ? make_integer(parser, value, expr->type, expr->loc) : expr;
}

/* C++ has made one token of two colons that touch. */
static bool accept_colon(Parser *parser)
{
    if (!at(parser, TOKEN_SCOPE))
        return accept_token(parser, TOKEN_COLON);
    parser->token = (Token){.kind = TOKEN_COLON, .length = 1, .loc = parser->token.loc + 1};
    return true;
}

static void parse_operands(Parser *parser, AsmOperands *operands, bool is_output)
{
    if (!at(parser, TOKEN_STRING) && !at(parser, TOKEN_LEFT_BRACKET))
        return;
    do {
        CAsmOperand operand = {0};
        if (accept_token(parser, TOKEN_LEFT_BRACKET)) {
            const Identifier *name = expect_identifier(parser);
            operand.name = name ? name->name : NULL;
            expect(parser, TOKEN_RIGHT_BRACKET);
        }
        operand.constraint = parse_string_text(parser);
        expect(parser, TOKEN_LEFT_PAREN);
        operand.expr = check_operand(parser, parse_expression(parser), operand.constraint, is_output);
        expect(parser, TOKEN_RIGHT_PAREN);
        array_push(parser->arena, operands, operand);
    } while (accept_token(parser, TOKEN_COMMA));
}

static void parse_clobbers_and_labels(Parser *parser, CAssembly *assembly)
{
    for (bool more = at(parser, TOKEN_STRING); more; more = accept_token(parser, TOKEN_COMMA)) {
        const char *clobber = parse_string_text(parser);
        array_push(parser->arena, &assembly->clobbers, clobber);
    }
    for (bool more = accept_colon(parser); more && at(parser, TOKEN_IDENTIFIER);
         more = accept_token(parser, TOKEN_COMMA)) {
        SourceLoc loc = parser->token.loc;
        Label *label = make_goto(parser, expect_identifier(parser), loc)->label;
        array_push(parser->arena, &assembly->labels, label);
    }
}

Stmt *parse_asm_statement(Parser *parser)
{
    Stmt *stmt = new_stmt(parser, STMT_ASM, parser->token.loc);
    CAssembly *assembly = stmt->assembly = arena_new(parser->arena, CAssembly);
    for (advance(parser); at(parser, KEYWORD_VOLATILE) || at(parser, KEYWORD_INLINE) || at(parser, KEYWORD_GOTO);
         advance(parser))
        assembly->is_volatile |= !at(parser, KEYWORD_INLINE);
    SourceLoc opening = parser->token.loc;
    expect(parser, TOKEN_LEFT_PAREN);
    assembly->text = parse_string_text(parser);
    assembly->is_basic = !at(parser, TOKEN_COLON) && !at(parser, TOKEN_SCOPE);

    AsmOperands operands = {0};
    if (accept_colon(parser))
        parse_operands(parser, &operands, true);
    assembly->output_count = operands.count;
    if (accept_colon(parser))
        parse_operands(parser, &operands, false);
    assembly->input_count = operands.count - assembly->output_count;
    assembly->operands = operands.at;
    assembly->is_volatile |= !assembly->output_count;
    if (accept_colon(parser))
        parse_clobbers_and_labels(parser, assembly);
    expect_closing(parser, TOKEN_RIGHT_PAREN, opening);
    expect_semicolon(parser, "asm statement");
    return stmt;
}

void parse_file_asm(Parser *parser)
{
    advance(parser);
    accept_token(parser, KEYWORD_VOLATILE);
    expect(parser, TOKEN_LEFT_PAREN);
    const char *text = parse_string_text(parser);
    array_push(parser->arena, &parser->unit->assembly, text);
    expect(parser, TOKEN_RIGHT_PAREN);
    expect_semicolon(parser, "asm declaration");
}
