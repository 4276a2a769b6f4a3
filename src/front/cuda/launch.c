/* callee<<<configuration>>>(arguments)   =>   (__heddle_push_launch(configuration) ? (void)0 : callee(arguments)) */
#include "front/cuda/rewriter.h"

/* From a `>`, its `<`; or 0. */
static TokenIndex opening_angle(const CxxTokens *tokens, TokenIndex closing)
{
    for (TokenIndex at = closing - 1; at && !IS_AMONG(kind_at(tokens, at), TOKENS_OPENING, TOKEN_SEMICOLON); at--) {
        if (IS_AMONG(kind_at(tokens, at), TOKENS_CLOSING))
            at = tokens->partners.at[at];
        if (!at || (kind_at(tokens, at) == TOKEN_LESS && after_angles(tokens, at) == closing + 1))
            return at;
    }
    return 0;
}

/* Whether a postfix expression or a part of a name can end with this token. The condition of an `if` cannot. */
static bool ends_operand(const CxxTokens *tokens, TokenIndex at)
{
    TokenKind kind = kind_at(tokens, at);
    if (kind == TOKEN_GREATER)
        return opening_angle(tokens, at) != 0;
    if (kind == TOKEN_RIGHT_PAREN) {
        TokenIndex opening = tokens->partners.at[at];
        return opening && !IS_AMONG(kind_at(tokens, opening - 1), KEYWORD_IF, KEYWORD_FOR, KEYWORD_WHILE,
                                    KEYWORD_SWITCH, KEYWORD_CONSTEXPR);
    }
    if (kind == TOKEN_RIGHT_BRACKET)
        return tokens->partners.at[at] != 0;
    return IS_AMONG(kind, TOKEN_IDENTIFIER, KEYWORD_THIS, KEYWORD_CAST);
}

/* The first token of the postfix expression that ends before `end`. */
static TokenIndex start_of_callee(const CxxTokens *tokens, TokenIndex end)
{
    TokenIndex at = end;
    while (at > 1 && ends_operand(tokens, at - 1)) {
        TokenKind kind = kind_at(tokens, --at);
        if (kind == TOKEN_GREATER) {
            at = opening_angle(tokens, at);
        } else if (IS_AMONG(kind, TOKENS_CLOSING)) {
            at = tokens->partners.at[at];
        } else {
            at -= kind_at(tokens, at - 1) == KEYWORD_TEMPLATE;
            if (!IS_AMONG(kind_at(tokens, at - 1), TOKEN_SCOPE, TOKEN_DOT, TOKEN_ARROW))
                break;
            at--;
        }
    }
    return at;
}

/* The `>>>` that the arguments follow; or 0. */
static TokenIndex end_of_configuration(const CxxTokens *tokens, TokenIndex at)
{
    for (; !IS_AMONG(kind_at(tokens, at), TOKENS_CLOSING, TOKEN_SEMICOLON, TOKEN_END); at = after_group(tokens, at)) {
        if (kind_at(tokens, at) == TOKEN_GREATER && kind_at(tokens, at + 1) == TOKEN_GREATER &&
            kind_at(tokens, at + 2) == TOKEN_GREATER && kind_at(tokens, at + 3) == TOKEN_LEFT_PAREN)
            return at;
    }
    return 0;
}

void rewrite_launch(Rewriter *rewriter, TokenIndex at)
{
    const CxxTokens *tokens = &rewriter->tokens;
    if (kind_at(tokens, at) != TOKEN_SHIFT_LEFT || kind_at(tokens, at + 1) != TOKEN_LESS ||
        kind_at(tokens, at - 1) == KEYWORD_OPERATOR)
        return;
    TokenIndex callee = start_of_callee(tokens, at), closing = end_of_configuration(tokens, at + 2);
    if (callee == at || !closing) {
        report_error(rewriter->diagnostics, token_at(tokens, at)->loc,
                     "a launch is written 'kernel<<<grid, block>>>(arguments)'");
        return;
    }
    const char *call = arena_printf(rewriter->arena, ") ? (void)0 : %s", text_between(rewriter, callee, at));
    replace_tokens(rewriter, callee, at + 2, "(__heddle_push_launch(");
    replace_tokens(rewriter, closing, closing + 3, call);
    replace_token(rewriter, tokens->partners.at[closing + 3], "))");
}
