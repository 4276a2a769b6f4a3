/* A C++ source as one array of tokens, in which the parser can go back and forth. */
#ifndef HEDDLE_FRONT_CXX_OUTLINE_TOKENS_H
#define HEDDLE_FRONT_CXX_OUTLINE_TOKENS_H

#include "base/map.h"
#include "front/token.h"

/* Token 0 is in no source, so 0 means none. */
typedef uint32_t TokenIndex;

/* `::` is one token. `>>` is two, of which the first has TOKEN_JOINS_NEXT. */
typedef struct CxxTokens {
    Arena *arena;
    TokenArray list;      /* ends in TOKEN_END */
    TokenIndex first;     /* of the source; the room before it is for insertions */
    IndexArray partners;  /* by token: a bracket's match, or the end for one that has none */
    Map value_parameters; /* by name: whether some template has a parameter so named that is a number */
} CxxTokens;

CxxTokens cxx_tokens_make(Arena *arena);
/* The source will start at token `first`. */
CxxTokens cxx_tokens_make_with_room(Arena *arena, TokenIndex first);
/* Takes the tokens as the lexer gives them. The last is TOKEN_END. */
void cxx_tokens_add(CxxTokens *tokens, Token token);

/* Between these two calls, `cxx_tokens_add` fills a part of the room. The source must be complete. An insertion takes
 * INSERTION_PADDING more tokens than are added, which keep a parser from straying into what is not yet filled. */
typedef struct TokenInsertion {
    TokenIndex first;
    uint32_t saved_count;
} TokenInsertion;

enum { INSERTION_PADDING = 4 };

TokenInsertion begin_insertion(CxxTokens *tokens, TokenIndex at);
/* Returns the end of what was added. */
TokenIndex end_insertion(CxxTokens *tokens, TokenInsertion insertion, SourceLoc loc);

static inline TokenKind kind_at(const CxxTokens *tokens, TokenIndex at)
{
    return at < tokens->list.count ? tokens->list.at[at].kind : TOKEN_END;
}
static inline const Token *token_at(const CxxTokens *tokens, TokenIndex at)
{
    return &tokens->list.at[at < tokens->list.count ? at : tokens->list.count - 1];
}

#define TOKENS_OPENING ANY_OF(TOKEN_LEFT_PAREN, TOKEN_LEFT_BRACKET, TOKEN_LEFT_BRACE)
#define TOKENS_CLOSING ANY_OF(TOKEN_RIGHT_PAREN, TOKEN_RIGHT_BRACKET, TOKEN_RIGHT_BRACE)

/* These work without knowing what names mean, so a `<` after a name counts as a bracket if it can be one. */

/* The token after this one; or, after an opening bracket, the one after its match. */
TokenIndex after_group(const CxxTokens *tokens, TokenIndex at);
/* From a `<`, the token after its `>`; or 0. */
TokenIndex after_angles(const CxxTokens *tokens, TokenIndex at);
/* As `after_group`, but a `<` that can be a bracket is one. */
TokenIndex after_group_or_angles(const CxxTokens *tokens, TokenIndex at);
/* From the start of a name, the token after it and its qualifiers and arguments. */
TokenIndex after_qualified_name(const CxxTokens *tokens, TokenIndex at);
/* From the start of `Class::*`, the token after it; or 0. */
TokenIndex after_member_pointer(const CxxTokens *tokens, TokenIndex at);
/* The token after the next `;`, or the `}` that comes first. */
TokenIndex after_semicolon(const CxxTokens *tokens, TokenIndex at);
/* The first such token from `at` up to `end`, outside any brackets; or 0. */
TokenIndex find_outside_brackets(const CxxTokens *tokens, TokenIndex at, TokenIndex end, TokenKind kind);
/* The `,`, `;` or closing bracket that ends an element of a list. In template arguments, `>` ends one too. */
TokenIndex end_of_element(const CxxTokens *tokens, TokenIndex at, bool is_template_argument);

#endif
