/* The pieces that directives and clauses are made of: words, modifiers and numbers. */
#include "front/omp/omp_parser.h"

#include <string.h>

bool omp_accept_word(Parser *parser, const char *word)
{
    if (!token_is(&parser->token, word))
        return false;
    advance(parser);
    return true;
}

int omp_find_word(const char *word, const char *const *words)
{
    for (int i = 0; words[i]; i++) {
        if (strcmp(word, words[i]) == 0)
            return i;
    }
    return -1;
}

int omp_parse_keyword(Parser *parser, const char *what, const char *const *words)
{
    int found = omp_find_word(word_of(parser), words);
    if (found >= 0) {
        advance(parser);
        return found;
    }
    Buffer choices = buffer_make(&parser->scratch);
    for (int i = 0; words[i]; i++) {
        if (i)
            buffer_puts(&choices, words[i + 1] ? ", " : " or ");
        buffer_printf(&choices, "'%s'", words[i]);
    }
    syntax_error(parser, parser->token.loc, "expected the %s: %s", what, buffer_string(&choices));
    return -1;
}

bool omp_accept_word_before(Parser *parser, const char *word, TokenKind next)
{
    if (!token_is(&parser->token, word) || peek(parser)->kind != next)
        return false;
    advance(parser);
    advance(parser);
    return true;
}

bool omp_accept_modifier(Parser *parser, const char *word)
{
    return omp_accept_word_before(parser, word, TOKEN_COLON);
}

Expr *omp_parse_integer(Parser *parser, CTypeKind kind)
{
    Expr *expr = make_rvalue(parser, parse_assignment(parser));
    if (!is_error(expr) && !ctype_is_integer(expr->type)) {
        error_at(parser, expr->loc, "expected an integer, not a value of type %s", quoted(parser, expr->type));
        return error_expr(parser, expr->loc);
    }
    return make_cast(parser, expr, basic_type(parser, kind), expr->loc);
}

uint32_t omp_parse_count(Parser *parser)
{
    SourceLoc loc = parser->token.loc;
    Int128 value;
    if (!parse_integer_constant(parser, &value))
        return 0;
    if (value > 0 && value <= INT32_MAX)
        return (uint32_t)value;
    error_at(parser, loc, "the argument of this clause must be a positive 'int'");
    return 0;
}

void omp_skip_argument(Parser *parser)
{
    uint32_t depth = 0;
    while ((depth || at(parser, TOKEN_LEFT_PAREN)) && !at_pragma_end(parser)) {
        depth += at(parser, TOKEN_LEFT_PAREN);
        depth -= at(parser, TOKEN_RIGHT_PAREN);
        advance(parser);
        if (!depth)
            return;
    }
    if (depth)
        expect(parser, TOKEN_RIGHT_PAREN);
}
