/* The pragmas that go before a loop: `unroll`, `nounroll`, `GCC unroll`, `GCC novector` and `clang loop`. */
#include "front/check.h"
#include "front/declaration.h"

static uint16_t parse_unroll_count(Parser *parser)
{
    Int128 count;
    if (!parse_integer_constant(parser, &count))
        return UNROLL_UNSET;
    if (count <= 1)
        return UNROLL_NEVER;
    return count < UNROLL_FULLY ? (uint16_t)count : UNROLL_FULLY;
}

/* Starts at the `(`. A width of one lane is how to say none. */
static Vectorize parse_vector_width(Parser *parser)
{
    Int128 width = 0;
    advance(parser);
    if (!token_is(&parser->token, "fixed") && !token_is(&parser->token, "scalable"))
        parse_integer_constant(parser, &width);
    while (token_is_word(&parser->token) || at(parser, TOKEN_COMMA))
        advance(parser);
    expect(parser, TOKEN_RIGHT_PAREN);
    return width == 1 ? VECTORIZE_NEVER : VECTORIZE_WANTED;
}

/* The other options are about interleaving, distribution and pipelining, and change no result. */
static LoopHint parse_loop_options(Parser *parser)
{
    LoopHint hint = {0};
    while (token_is_word(&parser->token)) {
        Token option = parser->token;
        advance(parser);
        if (!at(parser, TOKEN_LEFT_PAREN)) {
            expect(parser, TOKEN_LEFT_PAREN);
            break;
        }
        if (token_is(&option, "unroll_count")) {
            hint.unroll = parse_unroll_count(parser);
        } else if (token_is(&option, "vectorize_width")) {
            hint.vectorize = parse_vector_width(parser);
        } else {
            bool disables = token_is(peek(parser), "disable");
            if (token_is(&option, "unroll"))
                hint.unroll = disables ? UNROLL_NEVER : UNROLL_FULLY;
            else if (token_is(&option, "vectorize"))
                hint.vectorize = disables ? VECTORIZE_NEVER : VECTORIZE_WANTED;
            skip_balanced(parser);
        }
    }
    return hint;
}

LoopHint parse_loop_pragma(Parser *parser)
{
    advance(parser);
    if (token_is(&parser->token, "GCC") || token_is(&parser->token, "clang"))
        advance(parser);
    Token name = parser->token;
    advance(parser);
    LoopHint hint = {0};
    if (token_is(&name, "loop"))
        hint = parse_loop_options(parser);
    else if (token_is(&name, "novector"))
        hint.vectorize = VECTORIZE_NEVER;
    else if (token_is(&name, "nounroll"))
        hint.unroll = UNROLL_NEVER;
    else
        hint.unroll = at(parser, TOKEN_PRAGMA_END) ? UNROLL_FULLY : parse_unroll_count(parser);
    skip_pragma(parser);
    return hint;
}
