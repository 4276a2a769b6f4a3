#include "front/token.h"

#include <assert.h>
#include <string.h>

static const char *const kind_texts[TOKEN_KIND_COUNT] = {
    [TOKEN_LEFT_PAREN] = "(",
    [TOKEN_RIGHT_PAREN] = ")",
    [TOKEN_LEFT_BRACKET] = "[",
    [TOKEN_RIGHT_BRACKET] = "]",
    [TOKEN_LEFT_BRACE] = "{",
    [TOKEN_RIGHT_BRACE] = "}",
    [TOKEN_DOT] = ".",
    [TOKEN_ARROW] = "->",
    [TOKEN_PLUS_PLUS] = "++",
    [TOKEN_MINUS_MINUS] = "--",
    [TOKEN_TILDE] = "~",
    [TOKEN_BANG] = "!",
    [TOKEN_QUESTION] = "?",
    [TOKEN_COLON] = ":",
    [TOKEN_SCOPE] = "::",
    [TOKEN_SEMICOLON] = ";",
    [TOKEN_COMMA] = ",",
    [TOKEN_ELLIPSIS] = "...",
    [TOKEN_HASH] = "#",
    [TOKEN_HASH_HASH] = "##",
    [TOKEN_STAR] = "*",
    [TOKEN_SLASH] = "/",
    [TOKEN_PERCENT] = "%",
    [TOKEN_PLUS] = "+",
    [TOKEN_MINUS] = "-",
    [TOKEN_SHIFT_LEFT] = "<<",
    [TOKEN_SHIFT_RIGHT] = ">>",
    [TOKEN_AMPERSAND] = "&",
    [TOKEN_CARET] = "^",
    [TOKEN_BAR] = "|",
    [TOKEN_LESS] = "<",
    [TOKEN_GREATER] = ">",
    [TOKEN_LESS_EQUAL] = "<=",
    [TOKEN_GREATER_EQUAL] = ">=",
    [TOKEN_EQUAL] = "==",
    [TOKEN_NOT_EQUAL] = "!=",
    [TOKEN_AND] = "&&",
    [TOKEN_OR] = "||",
    [TOKEN_ASSIGN] = "=",
    [TOKEN_STAR_ASSIGN] = "*=",
    [TOKEN_SLASH_ASSIGN] = "/=",
    [TOKEN_PERCENT_ASSIGN] = "%=",
    [TOKEN_PLUS_ASSIGN] = "+=",
    [TOKEN_MINUS_ASSIGN] = "-=",
    [TOKEN_SHIFT_LEFT_ASSIGN] = "<<=",
    [TOKEN_SHIFT_RIGHT_ASSIGN] = ">>=",
    [TOKEN_AMPERSAND_ASSIGN] = "&=",
    [TOKEN_CARET_ASSIGN] = "^=",
    [TOKEN_BAR_ASSIGN] = "|=",
    [KEYWORD_WHILE] = "while",
    [TOKEN_PRAGMA] = "#pragma",
    [TOKEN_PRAGMA_OMP] = "#pragma omp",
    [TOKEN_PRAGMA_LOOP] = "#pragma",
};

static const char *const digraph_texts[TOKEN_KIND_COUNT] = {
    [TOKEN_LEFT_BRACKET] = "<:", [TOKEN_RIGHT_BRACKET] = ":>", [TOKEN_LEFT_BRACE] = "<%",
    [TOKEN_RIGHT_BRACE] = "%>",  [TOKEN_HASH] = "%:",          [TOKEN_HASH_HASH] = "%:%:",
};

static const uint8_t precedences[TOKEN_KIND_COUNT] = {
    [TOKEN_STAR] = 10,     [TOKEN_SLASH] = 10,     [TOKEN_PERCENT] = 10,      [TOKEN_PLUS] = 9,
    [TOKEN_MINUS] = 9,     [TOKEN_SHIFT_LEFT] = 8, [TOKEN_SHIFT_RIGHT] = 8,   [TOKEN_LESS] = 7,
    [TOKEN_GREATER] = 7,   [TOKEN_LESS_EQUAL] = 7, [TOKEN_GREATER_EQUAL] = 7, [TOKEN_EQUAL] = 6,
    [TOKEN_NOT_EQUAL] = 6, [TOKEN_AMPERSAND] = 5,  [TOKEN_CARET] = 4,         [TOKEN_BAR] = 3,
    [TOKEN_AND] = 2,       [TOKEN_OR] = 1,
};

static const uint8_t operations[TOKEN_KIND_COUNT] = {
    [TOKEN_STAR] = EXPR_MULTIPLY,
    [TOKEN_SLASH] = EXPR_DIVIDE,
    [TOKEN_PERCENT] = EXPR_REMAINDER,
    [TOKEN_PLUS] = EXPR_ADD,
    [TOKEN_MINUS] = EXPR_SUBTRACT,
    [TOKEN_SHIFT_LEFT] = EXPR_SHIFT_LEFT,
    [TOKEN_SHIFT_RIGHT] = EXPR_SHIFT_RIGHT,
    [TOKEN_AMPERSAND] = EXPR_BIT_AND,
    [TOKEN_CARET] = EXPR_BIT_XOR,
    [TOKEN_BAR] = EXPR_BIT_OR,
    [TOKEN_LESS] = EXPR_LESS,
    [TOKEN_GREATER] = EXPR_GREATER,
    [TOKEN_LESS_EQUAL] = EXPR_LESS_EQUAL,
    [TOKEN_GREATER_EQUAL] = EXPR_GREATER_EQUAL,
    [TOKEN_EQUAL] = EXPR_EQUAL,
    [TOKEN_NOT_EQUAL] = EXPR_NOT_EQUAL,
    [TOKEN_AND] = EXPR_AND,
    [TOKEN_OR] = EXPR_OR,
    [TOKEN_STAR_ASSIGN] = EXPR_MULTIPLY,
    [TOKEN_SLASH_ASSIGN] = EXPR_DIVIDE,
    [TOKEN_PERCENT_ASSIGN] = EXPR_REMAINDER,
    [TOKEN_PLUS_ASSIGN] = EXPR_ADD,
    [TOKEN_MINUS_ASSIGN] = EXPR_SUBTRACT,
    [TOKEN_SHIFT_LEFT_ASSIGN] = EXPR_SHIFT_LEFT,
    [TOKEN_SHIFT_RIGHT_ASSIGN] = EXPR_SHIFT_RIGHT,
    [TOKEN_AMPERSAND_ASSIGN] = EXPR_BIT_AND,
    [TOKEN_CARET_ASSIGN] = EXPR_BIT_XOR,
    [TOKEN_BAR_ASSIGN] = EXPR_BIT_OR,
};

ExprKind token_operation(TokenKind kind)
{
    return operations[kind];
}

const char *binary_operator_text(ExprKind kind)
{
    assert(IS_AMONG(kind, EXPRS_COMPUTING, EXPRS_COMPARISON, EXPRS_LOGICAL));
    TokenKind token = 0;
    while (operations[token] != kind || IS_AMONG(token, TOKENS_COMPOUND_ASSIGNMENT))
        token++;
    return token_kind_text(token);
}

const char *token_kind_text(TokenKind kind)
{
    return kind_texts[kind] ? kind_texts[kind] : "";
}

Bytes token_spelling(const Token *token)
{
    if (token_is_word(token))
        return (Bytes){(const uint8_t *)token->identifier->name->text, token->identifier->name->length};
    if (IS_AMONG(token->kind, TOKENS_SPELLED))
        return (Bytes){(const uint8_t *)token->text, token->length == LONG_TOKEN ? strlen(token->text) : token->length};
    const char *text = token->flags & TOKEN_IS_DIGRAPH ? digraph_texts[token->kind] : token_kind_text(token->kind);
    return (Bytes){(const uint8_t *)text, strlen(text)};
}

bool token_is(const Token *token, const char *word)
{
    return token_is_word(token) && strcmp(token->identifier->name->text, word) == 0;
}

int binary_precedence(TokenKind kind)
{
    return precedences[kind];
}
