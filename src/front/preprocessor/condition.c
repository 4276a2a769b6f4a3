/* The expressions of `#if`, in intmax_t and uintmax_t. */
#include "front/literal.h"
#include "front/preprocessor/preprocessor.h"
#include "front/tree/input_limits.h"

#include <assert.h>

typedef struct Operand {
    uint64_t bits;
    bool is_unsigned;
} Operand;

typedef struct Evaluator {
    Preprocessor *pp;
    Token token;
    uint32_t nesting, skipped; /* `skipped`: above 0 where the value does not matter */
    bool has_failed;
} Evaluator;

static void step(Evaluator *evaluator)
{
    next_token(evaluator->pp, &evaluator->token);
}

static Operand fail(Evaluator *evaluator, SourceLoc loc, const char *message)
{
    if (!evaluator->has_failed)
        report_error(evaluator->pp->diagnostics, loc, "%s in preprocessor expression", message);
    evaluator->has_failed = true;
    return (Operand){0};
}

static Operand evaluate_list(Evaluator *evaluator);

static Operand evaluate_defined(Evaluator *evaluator)
{
    Token *token = &evaluator->token;
    next_unexpanded(evaluator->pp, token);
    bool is_parenthesized = token->kind == TOKEN_LEFT_PAREN;
    if (is_parenthesized)
        next_unexpanded(evaluator->pp, token);
    if (token->kind != TOKEN_IDENTIFIER)
        return fail(evaluator, token->loc, "expected a macro name after 'defined'");
    note_macro_use(evaluator->pp, token, ACTION_READS);
    Operand value = {.bits = token->identifier->macro != NULL};
    if (is_parenthesized) {
        next_unexpanded(evaluator->pp, token);
        if (token->kind != TOKEN_RIGHT_PAREN)
            return fail(evaluator, token->loc, "missing ')' after 'defined'");
    }
    step(evaluator);
    return value;
}

static Operand evaluate_name(Evaluator *evaluator)
{
    Preprocessor *pp = evaluator->pp;
    Token name = evaluator->token;
    if (name.identifier == pp->defined)
        return evaluate_defined(evaluator);
    note_macro_use(pp, &name, ACTION_READS);
    step(evaluator);
    const char *text = name.identifier->name->text;
    if (evaluator->token.kind == TOKEN_LEFT_PAREN)
        return fail(evaluator, name.loc, arena_printf(pp->arena, "function-like macro '%s' is not defined", text));
    if (!evaluator->skipped && name.identifier->kind != KEYWORD_TRUE && name.identifier->kind != KEYWORD_FALSE)
        report_warning(pp->diagnostics, WARNING_UNDEF, name.loc, "'%s' is not defined, evaluates to 0", text);
    return (Operand){.bits = name.identifier->kind == KEYWORD_TRUE};
}

static Operand evaluate_literal(Evaluator *evaluator)
{
    Preprocessor *pp = evaluator->pp;
    Token token = evaluator->token;
    Number number = token.kind == TOKEN_NUMBER ? read_number(pp->diagnostics, &token)
                                               : read_character(pp->diagnostics, &token, pp->options->char_is_unsigned);
    evaluator->has_failed |= number.kind == CTYPE_ERROR;
    if (!IS_AMONG(number.kind, CTYPES_STANDARD_INTEGER) || number.is_imaginary)
        return fail(evaluator, token.loc, "floating-point or imaginary literal");
    step(evaluator);
    if (token.kind == TOKEN_CHARACTER)
        return (Operand){number.integer, number.kind != CTYPE_INT};
    /* Every type acts as a 64-bit one here, so only the suffix or the 64th bit makes a number unsigned. */
    Operand value = {number.integer, number.integer > INT64_MAX};
    for (uint32_t i = 1; i < token.length; i++)
        value.is_unsigned |= (token.text[i] | 0x20) == 'u';
    return value;
}

static Operand evaluate_unary(Evaluator *evaluator)
{
    Token token = evaluator->token;
    if (token.kind == TOKEN_IDENTIFIER)
        return evaluate_name(evaluator);
    if (token.kind == TOKEN_NUMBER || token.kind == TOKEN_CHARACTER)
        return evaluate_literal(evaluator);
    if (token.kind != TOKEN_LEFT_PAREN && token.kind != TOKEN_BANG && token.kind != TOKEN_TILDE &&
        token.kind != TOKEN_PLUS && token.kind != TOKEN_MINUS)
        return fail(evaluator, token.loc, "expected a value");
    if (evaluator->nesting >= MAX_NESTING)
        return fail(evaluator, token.loc, "nesting is too deep");
    step(evaluator);
    evaluator->nesting++;
    Operand value = token.kind == TOKEN_LEFT_PAREN ? evaluate_list(evaluator) : evaluate_unary(evaluator);
    evaluator->nesting--;
    switch (token.kind) {
    case TOKEN_BANG: return (Operand){.bits = !value.bits};
    case TOKEN_TILDE: return (Operand){~value.bits, value.is_unsigned};
    case TOKEN_MINUS: return (Operand){-value.bits, value.is_unsigned};
    case TOKEN_PLUS: return value;
    default:
        assert(token.kind == TOKEN_LEFT_PAREN);
        if (evaluator->token.kind != TOKEN_RIGHT_PAREN)
            return fail(evaluator, evaluator->token.loc, "expected ')'");
        step(evaluator);
        return value;
    }
}

static Int128 widen(Operand value, bool is_unsigned)
{
    return is_unsigned ? (Int128)value.bits : (Int128)(int64_t)value.bits;
}

static Operand apply(Evaluator *evaluator, const Token *operator, Operand left, Operand right)
{
    bool is_unsigned = left.is_unsigned || right.is_unsigned;
    Int128 a = widen(left, is_unsigned), b = widen(right, is_unsigned);
    uint32_t shift = right.bits < 64 ? (uint32_t)right.bits : 64;
    switch (operator->kind) {
    case TOKEN_STAR: return (Operand){left.bits * right.bits, is_unsigned};
    case TOKEN_SLASH:
    case TOKEN_PERCENT:
        if (!b)
            return evaluator->skipped ? (Operand){0, is_unsigned} : fail(evaluator, operator->loc, "division by zero");
        return (Operand){(uint64_t)(operator->kind == TOKEN_SLASH ? a / b : a % b), is_unsigned};
    case TOKEN_PLUS: return (Operand){left.bits + right.bits, is_unsigned};
    case TOKEN_MINUS: return (Operand){left.bits - right.bits, is_unsigned};
    case TOKEN_SHIFT_LEFT: return (Operand){(uint64_t)((Uint128)left.bits << shift), left.is_unsigned};
    case TOKEN_SHIFT_RIGHT: return (Operand){(uint64_t)(widen(left, left.is_unsigned) >> shift), left.is_unsigned};
    case TOKEN_AMPERSAND: return (Operand){left.bits & right.bits, is_unsigned};
    case TOKEN_CARET: return (Operand){left.bits ^ right.bits, is_unsigned};
    case TOKEN_BAR: return (Operand){left.bits | right.bits, is_unsigned};
    case TOKEN_LESS: return (Operand){.bits = a < b};
    case TOKEN_GREATER: return (Operand){.bits = a > b};
    case TOKEN_LESS_EQUAL: return (Operand){.bits = a <= b};
    case TOKEN_GREATER_EQUAL: return (Operand){.bits = a >= b};
    case TOKEN_EQUAL: return (Operand){.bits = a == b};
    case TOKEN_NOT_EQUAL: return (Operand){.bits = a != b};
    case TOKEN_AND: return (Operand){.bits = a && b};
    default: assert(operator->kind == TOKEN_OR); return (Operand){.bits = a || b};
    }
}

static Operand evaluate_binary(Evaluator *evaluator, int lowest)
{
    Operand left = evaluate_unary(evaluator);
    for (int precedence; !evaluator->has_failed && (precedence = binary_precedence(evaluator->token.kind)) >= lowest;) {
        Token operator= evaluator->token;
        bool is_decided = operator.kind ==(left.bits ? TOKEN_OR : TOKEN_AND);
        step(evaluator);
        evaluator->skipped += is_decided;
        Operand right = evaluate_binary(evaluator, precedence + 1);
        evaluator->skipped -= is_decided;
        left = apply(evaluator, &operator, left, right);
    }
    return left;
}

static Operand evaluate_choice(Evaluator *evaluator)
{
    Operand condition = evaluate_binary(evaluator, 1);
    if (evaluator->has_failed || evaluator->token.kind != TOKEN_QUESTION)
        return condition;
    if (++evaluator->nesting >= MAX_NESTING)
        return fail(evaluator, evaluator->token.loc, "nesting is too deep");
    step(evaluator);
    evaluator->skipped += !condition.bits;
    Operand left = evaluate_list(evaluator);
    evaluator->skipped -= !condition.bits;
    if (evaluator->token.kind != TOKEN_COLON)
        return fail(evaluator, evaluator->token.loc, "expected ':'");
    step(evaluator);
    evaluator->skipped += condition.bits != 0;
    Operand right = evaluate_choice(evaluator);
    evaluator->skipped -= condition.bits != 0;
    evaluator->nesting--;
    return (Operand){condition.bits ? left.bits : right.bits, left.is_unsigned || right.is_unsigned};
}

static Operand evaluate_list(Evaluator *evaluator)
{
    Operand value = evaluate_choice(evaluator);
    while (!evaluator->has_failed && evaluator->token.kind == TOKEN_COMMA) {
        step(evaluator);
        value = evaluate_choice(evaluator);
    }
    return value;
}

static uint64_t evaluate_until(Preprocessor *pp, TokenKind end)
{
    Evaluator evaluator = {.pp = pp};
    step(&evaluator);
    Operand value = evaluate_list(&evaluator);
    if (evaluator.token.kind != end)
        fail(&evaluator, evaluator.token.loc, "expected a binary operator");
    return evaluator.has_failed ? 0 : value.bits;
}

bool evaluate_if(Preprocessor *pp)
{
    bool is_true = evaluate_until(pp, TOKEN_NEWLINE) != 0;
    finish_directive(pp, NULL);
    return is_true;
}

int64_t evaluate_parenthesized(Preprocessor *pp)
{
    return (int64_t)evaluate_until(pp, TOKEN_RIGHT_PAREN);
}
