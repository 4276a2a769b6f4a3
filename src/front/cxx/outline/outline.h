/* The outline of one declaration in a namespace or class: where its parts lie and which names it declares, found from
 * the tokens alone. The parser indexes declarations by it, and the host's side of a CUDA source is rewritten by it. */
#ifndef HEDDLE_FRONT_CXX_OUTLINE_OUTLINE_H
#define HEDDLE_FRONT_CXX_OUTLINE_OUTLINE_H

#include "front/cxx/outline/tokens.h"

typedef enum {
    OUTLINE_NOTHING,
    OUTLINE_ACCESS,          /* `public:` */
    OUTLINE_NAMESPACE,       /* `name` is the first of `a::b`, or 0; it ends at its `body` */
    OUTLINE_LINKAGE,         /* `extern "C"` with a `body`, where it ends */
    OUTLINE_USING_NAMESPACE, /* `name` is where the namespace's starts */
    OUTLINE_NAMESPACE_ALIAS,
    OUTLINE_USING,
    OUTLINE_ALIAS,
    OUTLINE_STATIC_ASSERT,
    OUTLINE_FUNCTION,
    OUTLINE_OTHER, /* classes, enumerations, typedefs, variables and fields */
} OutlineKind;

/* The specifiers that matter before a declaration is parsed. */
typedef enum {
    WORD_STATIC = 1 << 0,
    WORD_TYPEDEF = 1 << 1,
    WORD_EXTERN = 1 << 2,
    WORD_INLINE = 1 << 3,
    WORD_CONSTEXPR = 1 << 4,
    WORD_FRIEND = 1 << 5,
    WORD_VIRTUAL = 1 << 6,
    WORD_EXPLICIT = 1 << 7,
    WORD_MUTABLE = 1 << 8,
    WORD_C_LINKAGE = 1 << 9,
    WORD_HOST = 1 << 10,
    WORD_DEVICE = 1 << 11,
    WORD_GLOBAL = 1 << 12,
    WORD_SHARED = 1 << 13,
    WORD_CONSTANT = 1 << 14,
    WORD_MANAGED = 1 << 15,
    WORD_NOINLINE = 1 << 16,
    WORD_PROPERTY = 1 << 17, /* a function that its bare name calls, as `threadIdx` does */
} Word;

enum { WORDS_ON_DEVICE = WORD_DEVICE | WORD_GLOBAL | WORD_SHARED | WORD_CONSTANT | WORD_MANAGED };

Word keyword_bit(const Token *token); /* or 0 */

/* A part that is absent is 0. */
typedef struct Outline {
    OutlineKind kind;
    uint32_t words;
    TokenIndex first, end;
    TokenIndex header, start; /* the first `template <`, and the token after the last header */
    uint32_t header_count;
    bool is_specialization; /* its last header is empty */
    bool is_instantiation;  /* `template` with no header */
    bool has_type;          /* a type stands before the name; not so for a constructor */

    /* The first name that is declared: its last identifier or `operator`, and its start with any qualifier. */
    TokenIndex name, name_start;
    bool is_qualified, is_destructor;
    IndexArray names; /* all that it declares, with tags and enumerators */

    TokenIndex parameters, initializers, body; /* the `(`, a constructor's `:`, and the `{` */
    TokenIndex tag_keyword, tag_name, tag_body;
} Outline;

/* Always moves on, unless it is at the end. */
Outline outline_declaration(const CxxTokens *tokens, TokenIndex first);
/* The token after the attributes that start here. */
TokenIndex after_attributes(const CxxTokens *tokens, TokenIndex at);
/* Whether an expression can start so, but no parameter. */
bool starts_only_values(TokenKind kind);
/* Whether this `(` holds a declarator, as in `int (*f)(int)`, as opposed to `T x(p)`. */
bool opens_declarator(const CxxTokens *tokens, TokenIndex at);
/* From `operator`, the `(` of its parameters. */
TokenIndex after_operator_name(const CxxTokens *tokens, TokenIndex at);

#endif
