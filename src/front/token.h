/* Tokens, and what is known about each identifier. */
#ifndef HEDDLE_FRONT_TOKEN_H
#define HEDDLE_FRONT_TOKEN_H

#include "front/tree/ast.h"

typedef enum {
    TOKEN_END,
    TOKEN_IDENTIFIER,

    /* These keep their text. */
    TOKEN_NUMBER,
    TOKEN_CHARACTER,
    TOKEN_STRING,
    TOKEN_OTHER, /* a stray character, or a literal that is not closed */

    /* A pragma is its opening token, its words, and TOKEN_PRAGMA_END. */
    TOKEN_PRAGMA,
    TOKEN_PRAGMA_OMP,  /* stands for `#pragma omp`; the words have their macros expanded */
    TOKEN_PRAGMA_LOOP, /* unroll and its kin; the words start with the pragma's name */
    TOKEN_PRAGMA_END,

    /* Seen only by the preprocessor. */
    TOKEN_NEWLINE,
    TOKEN_PARAMETER,
    TOKEN_VA_OPT,
    TOKEN_PLACEMARKER,

    TOKEN_LEFT_PAREN,
    TOKEN_RIGHT_PAREN,
    TOKEN_LEFT_BRACKET,
    TOKEN_RIGHT_BRACKET,
    TOKEN_LEFT_BRACE,
    TOKEN_RIGHT_BRACE,
    TOKEN_DOT,
    TOKEN_ARROW,
    TOKEN_PLUS_PLUS,
    TOKEN_MINUS_MINUS,
    TOKEN_TILDE,
    TOKEN_BANG,
    TOKEN_QUESTION,
    TOKEN_COLON,
    TOKEN_SCOPE, /* `::`, which only C++'s parser makes, of two colons */
    TOKEN_SEMICOLON,
    TOKEN_COMMA,
    TOKEN_ELLIPSIS,
    TOKEN_HASH,
    TOKEN_HASH_HASH,

    /* Binary operators. */
    TOKEN_STAR,
    TOKEN_SLASH,
    TOKEN_PERCENT,
    TOKEN_PLUS,
    TOKEN_MINUS,
    TOKEN_SHIFT_LEFT,
    TOKEN_SHIFT_RIGHT,
    TOKEN_AMPERSAND,
    TOKEN_CARET,
    TOKEN_BAR,
    TOKEN_LESS,
    TOKEN_GREATER,
    TOKEN_LESS_EQUAL,
    TOKEN_GREATER_EQUAL,
    TOKEN_EQUAL,
    TOKEN_NOT_EQUAL,
    TOKEN_AND,
    TOKEN_OR,

    /* Assignments. */
    TOKEN_ASSIGN,
    TOKEN_STAR_ASSIGN,
    TOKEN_SLASH_ASSIGN,
    TOKEN_PERCENT_ASSIGN,
    TOKEN_PLUS_ASSIGN,
    TOKEN_MINUS_ASSIGN,
    TOKEN_SHIFT_LEFT_ASSIGN,
    TOKEN_SHIFT_RIGHT_ASSIGN,
    TOKEN_AMPERSAND_ASSIGN,
    TOKEN_CARET_ASSIGN,
    TOKEN_BAR_ASSIGN,

    /* Keywords, which the preprocessor sees as identifiers. First those that start a type name. */
    KEYWORD_VOID,
    KEYWORD_BOOL,
    KEYWORD_CHAR,
    KEYWORD_INT,
    KEYWORD_INT128,
    KEYWORD_BF16,
    KEYWORD_FP16,
    KEYWORD_FLOAT16,
    KEYWORD_FLOAT,
    KEYWORD_DOUBLE,
    KEYWORD_SHORT,
    KEYWORD_LONG,
    KEYWORD_SIGNED,
    KEYWORD_UNSIGNED,
    KEYWORD_COMPLEX,
    KEYWORD_STRUCT,
    KEYWORD_UNION,
    KEYWORD_ENUM,
    KEYWORD_TYPEOF,
    KEYWORD_TYPEOF_UNQUAL,
    KEYWORD_AUTO_TYPE,
    KEYWORD_UNSUPPORTED_TYPE,
    KEYWORD_CONST,
    KEYWORD_VOLATILE,
    KEYWORD_RESTRICT,
    KEYWORD_ATOMIC,
    KEYWORD_NULLABILITY,
    KEYWORD_ALIGNAS,
    KEYWORD_ATTRIBUTE,
    /* Then those that start only a declaration. */
    KEYWORD_TYPEDEF,
    KEYWORD_EXTERN,
    KEYWORD_STATIC,
    KEYWORD_AUTO,
    KEYWORD_REGISTER,
    KEYWORD_THREAD_LOCAL,
    KEYWORD_CONSTEXPR,
    KEYWORD_INLINE,
    KEYWORD_NORETURN,
    KEYWORD_STATIC_ASSERT,

    KEYWORD_IF,
    KEYWORD_ELSE,
    KEYWORD_WHILE,
    KEYWORD_DO,
    KEYWORD_FOR,
    KEYWORD_SWITCH,
    KEYWORD_CASE,
    KEYWORD_DEFAULT,
    KEYWORD_BREAK,
    KEYWORD_CONTINUE,
    KEYWORD_GOTO,
    KEYWORD_RETURN,
    KEYWORD_ASM,
    KEYWORD_LABEL,
    KEYWORD_EXTENSION,
    KEYWORD_SIZEOF,
    KEYWORD_ALIGNOF,
    KEYWORD_GENERIC,
    KEYWORD_REAL,
    KEYWORD_IMAG,
    KEYWORD_TRUE,
    KEYWORD_FALSE,
    KEYWORD_NULLPTR,
    KEYWORD_FUNC,
    KEYWORD_PRETTY_FUNCTION,

    /* Only in C++ and CUDA. */
    KEYWORD_TYPENAME,
    KEYWORD_TEMPLATE,
    KEYWORD_NAMESPACE,
    KEYWORD_USING,
    KEYWORD_OPERATOR,
    KEYWORD_THIS,
    KEYWORD_DECLTYPE,
    KEYWORD_NEW,
    KEYWORD_DELETE,
    KEYWORD_NOEXCEPT,
    KEYWORD_CAST,
    KEYWORD_ACCESS,
    KEYWORD_MEMBER_SPECIFIER,
    KEYWORD_CUDA_SPECIFIER,
    KEYWORD_LAUNCH_BOUNDS,
    KEYWORD_HOST_ONLY,
    TOKEN_KIND_COUNT,
} TokenKind;

/* The token has the text, since its kind does not tell it. */
#define TOKENS_SPELLED ANY_OF(TOKEN_NUMBER, TOKEN_CHARACTER, TOKEN_STRING, TOKEN_OTHER)
#define TOKENS_PRAGMA ANY_OF(TOKEN_PRAGMA, TOKEN_PRAGMA_OMP, TOKEN_PRAGMA_LOOP)
#define TOKENS_POSTFIX \
    ANY_OF(TOKEN_LEFT_PAREN, TOKEN_LEFT_BRACKET, TOKEN_DOT, TOKEN_ARROW, TOKEN_PLUS_PLUS, TOKEN_MINUS_MINUS)
#define TOKENS_COMPOUND_ASSIGNMENT                                                                             \
    ANY_OF(TOKEN_STAR_ASSIGN, TOKEN_SLASH_ASSIGN, TOKEN_PERCENT_ASSIGN, TOKEN_PLUS_ASSIGN, TOKEN_MINUS_ASSIGN, \
           TOKEN_SHIFT_LEFT_ASSIGN, TOKEN_SHIFT_RIGHT_ASSIGN, TOKEN_AMPERSAND_ASSIGN, TOKEN_CARET_ASSIGN,      \
           TOKEN_BAR_ASSIGN)
#define KEYWORDS_BASIC_TYPE                                                                                   \
    ANY_OF(KEYWORD_VOID, KEYWORD_BOOL, KEYWORD_CHAR, KEYWORD_INT, KEYWORD_INT128, KEYWORD_BF16, KEYWORD_FP16, \
           KEYWORD_FLOAT16, KEYWORD_FLOAT, KEYWORD_DOUBLE)
#define KEYWORDS_NAMED_TYPE                                                                                     \
    ANY_OF(KEYWORDS_BASIC_TYPE, KEYWORD_SHORT, KEYWORD_LONG, KEYWORD_SIGNED, KEYWORD_UNSIGNED, KEYWORD_COMPLEX, \
           KEYWORD_STRUCT, KEYWORD_UNION, KEYWORD_ENUM)
#define KEYWORDS_TYPE_SPECIFIER \
    ANY_OF(KEYWORDS_NAMED_TYPE, KEYWORD_TYPEOF, KEYWORD_TYPEOF_UNQUAL, KEYWORD_AUTO_TYPE, KEYWORD_UNSUPPORTED_TYPE)
#define KEYWORDS_QUALIFIER \
    ANY_OF(KEYWORD_CONST, KEYWORD_VOLATILE, KEYWORD_RESTRICT, KEYWORD_ATOMIC, KEYWORD_NULLABILITY)
/* Storage classes and function specifiers. */
#define KEYWORDS_STORAGE                                                                                          \
    ANY_OF(KEYWORD_TYPEDEF, KEYWORD_EXTERN, KEYWORD_STATIC, KEYWORD_AUTO, KEYWORD_REGISTER, KEYWORD_THREAD_LOCAL, \
           KEYWORD_CONSTEXPR, KEYWORD_INLINE, KEYWORD_NORETURN)
#define KEYWORDS_STARTING_TYPE_NAME \
    ANY_OF(KEYWORDS_TYPE_SPECIFIER, KEYWORDS_QUALIFIER, KEYWORD_ALIGNAS, KEYWORD_ATTRIBUTE)
#define KEYWORDS_STARTING_DECLARATION ANY_OF(KEYWORDS_STARTING_TYPE_NAME, KEYWORDS_STORAGE, KEYWORD_STATIC_ASSERT)
#define KEYWORDS_JUMP ANY_OF(KEYWORD_BREAK, KEYWORD_CONTINUE, KEYWORD_GOTO, KEYWORD_RETURN)
#define KEYWORDS_STATEMENT                                                                                 \
    ANY_OF(KEYWORD_IF, KEYWORD_ELSE, KEYWORD_WHILE, KEYWORD_DO, KEYWORD_FOR, KEYWORD_SWITCH, KEYWORD_CASE, \
           KEYWORD_DEFAULT, KEYWORDS_JUMP)

/* Punctuators come after all other kinds but keywords, which come last. */
enum { FIRST_PUNCTUATOR = TOKEN_LEFT_PAREN, FIRST_KEYWORD = KEYWORD_VOID };

/* The operation of a binary operator or a compound assignment, or EXPR_ERROR. */
ExprKind token_operation(TokenKind kind);
const char *binary_operator_text(ExprKind kind);

typedef struct Identifier {
    const Name *name;
    struct Macro *macro;
    uint32_t hash;
    TokenKind kind : 8; /* its keyword, or TOKEN_IDENTIFIER */
    uint8_t directive : 6;
    bool is_own_in_std : 1;             /* in C++: the source declares a type of this name in `std` */
    bool is_unpacked : 1;               /* in C++: the packed declarations of this name have been read */
    uint16_t builtin, library_function; /* rows of those tables, from 1, once they are known */
    uint16_t parameter_number;          /* from 1, while a macro with such a parameter is being defined */

    /* What the name means in the present scope, in each name space, and the depth of the scope that says so.
     * The parser reads these through `look_up` and its kin. */
    uint16_t decl_depth, tag_depth;
    Decl *decl;
    Tag *tag;
    Label *label;
    Decl *linked; /* the entity with linkage, even if it is out of scope */
} Identifier;

typedef enum {
    TOKEN_AFTER_SPACE = 1,
    TOKEN_STARTS_LINE = 2,
    TOKEN_NO_EXPAND = 4,
    TOKEN_IS_DIGRAPH = 8,
    TOKEN_STRINGIFIED = 16, /* in a macro's body: after `#` */
    TOKEN_PASTES = 32,      /* in a macro's body: before `##` */
    TOKEN_JOINS_NEXT = 64,  /* in C++: the first half of `>>` */
} TokenFlag;

enum { LONG_TOKEN = UINT16_MAX };

typedef struct Token {
    TokenKind kind : 8;
    uint8_t flags;
    uint16_t length; /* LONG_TOKEN if it is that or more: then `text` ends in a NUL */
    SourceLoc loc;
    union {
        Identifier *identifier; /* of identifiers and keywords */
        const char *text;       /* of literals */
        uint32_t index;         /* of a parameter; the number of tokens inside __VA_OPT__ */
    };
} Token;

typedef Array(Token) TokenArray;

/* An identifier or a keyword. */
static inline bool token_is_word(const Token *token)
{
    return token->kind == TOKEN_IDENTIFIER || token->kind >= (TokenKind)FIRST_KEYWORD;
}

/* How a punctuator or keyword is written. */
const char *token_kind_text(TokenKind kind);
Bytes token_spelling(const Token *token);
bool token_is(const Token *token, const char *word);

/* How tightly a binary operator binds, from 1 for `||`; 0 for any other token. */
int binary_precedence(TokenKind kind);

#endif
