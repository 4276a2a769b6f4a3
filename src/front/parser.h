/* What the parts of the parser share. It is recursive descent, and checks each node as it builds it.
 *
 * After a semantic error, parsing goes on with an EXPR_ERROR or CTYPE_ERROR, which draws no further errors.
 * After a syntax error, the parser is *stalled*: the token reads as TOKEN_END and errors are dropped, so every
 * caller returns, until a statement or declaration boundary skips ahead. Loops must stop at TOKEN_END. */
#ifndef HEDDLE_FRONT_PARSER_H
#define HEDDLE_FRONT_PARSER_H

#include "base/map.h"
#include "front/frontend.h"
#include "front/references.h"
#include "front/token.h"

#include <assert.h>

typedef struct Preprocessor Preprocessor;
typedef struct Switch Switch;

/* What a declaration hid, to be put back when its scope ends. */
typedef struct Shadowed {
    Identifier *identifier;
    enum { SHADOWED_DECL, SHADOWED_TAG, SHADOWED_LABEL } space;
    uint16_t depth;
    void *meaning;
} Shadowed;

/* The start of a stretch of a block that no jump may enter. */
typedef struct JumpLimit {
    const struct JumpLimit *outer;
    SourceLoc loc;
    const char *what;
} JumpLimit;

typedef struct Scope {
    uint32_t shadowed_count;
    const JumpLimit *barrier;
    Decl *guarded;
} Scope;

/* Where jumps may go from here. Constructs save and restore it around their bodies. */
typedef struct Jumps {
    Stmt *break_target, *continue_target; /* null: not allowed */
    Switch *in_switch;
    /* The innermost OpenMP structured block, or null. No return, goto or case label may cross its edge. */
    void *omp_region;
} Jumps;

typedef struct PendingGoto {
    Stmt *stmt;
    void *omp_region;
    const JumpLimit *barrier;
} PendingGoto;

typedef struct FunctionState {
    Decl *decl; /* null at file scope */
    FunctionBody *body;
    Jumps jumps;
    Decl *guarded;
    const JumpLimit *barrier;
    Expr *name_literal;
    Array(Label *) labels;
    Array(PendingGoto) gotos;
} FunctionState;

typedef struct FloatState {
    FloatPragmas liberties;
    bool is_strict;
} FloatState;

typedef struct PragmaState {
    uint32_t pack; /* 0: no limit */
    Array(struct SavedPack) pack_stack;
    IndexArray visibility_stack;
    const FunctionOptions *options; /* or null */
    Array(const FunctionOptions *) options_stack;
    FloatState floats;
    Array(FloatState) float_stack;
    Array(struct WeakPragma) weak_names;
} PragmaState;

typedef struct Parser {
    Token token, lookahead;
    const Token *stored; /* in C++, the next token: all of them are in one array */
    TokenArray replayed; /* to be read before the preprocessor's, last first */
    bool has_lookahead, is_stalled;
    TokenKind stalled_kind;
    SourceLoc previous_loc, previous_end; /* of the last token consumed */
    uint32_t abandoned_braces;            /* of lists that a stall left open */
    /* Pragmas run when the token after them is fetched, and the code before them may not be checked by then. */
    SourceLoc before_pragmas; /* the token before the latest ones */
    WarningState warnings_before_pragmas, warnings_after_pragmas;
    uint32_t nesting;

    Preprocessor *preprocessor;
    Context *context;
    Diagnostics *diagnostics;
    const COptions *options;
    CStandard standard;
    Arena *arena;  /* the tree's */
    Arena scratch; /* lasts as long as the parse */
    TranslationUnit *unit;
    CTypes *types;
    References *references; /* or null */

    uint16_t scope_depth; /* 0: file scope */
    Array(Shadowed) shadowed;
    FunctionState function;
    PragmaState pragmas;
    uint32_t unevaluated;     /* above 0 inside sizeof and its kin */
    uint32_t unreachable;     /* above 0 inside an operand that a constant condition skips */
    uint32_t extension_depth; /* above 0 under __extension__ */
    uint32_t prototype_depth, statement_expression_depth;
    uint16_t tallest_expression; /* so far in the innermost statement expression */
    bool is_in_for_head;         /* where a stall began */
    bool has_unspecified_length; /* a `[*]` was seen in the present parameter list */
    bool is_under_address;       /* in the operand of a unary `&` */
    bool in_generic_type;        /* where a colon ends the type */

    Map members;              /* by tag and name: the position, from 1, of the member that is or holds it */
    Map latest_tags;          /* by name: the last one defined, from C23 on */
    Array(Decl *) file_decls; /* the variables and functions with linkage */
    uint32_t suggestions_left;

    /* Stacks on which lists are gathered before they are copied to the tree. */
    TokenArray string_pieces;
    Array(Expr *) expr_stack;
    Array(Expr *) pending_lengths; /* set the length variables of types just parsed */
    Array(Member) member_stack;
    Array(InitializerItem) item_stack;
    Array(Decl *) parameter_stack;
    Array(struct Derivation) derivations;
    Array(struct Subobject) subobjects;
    Array(CSwitchCase) case_stack;

    struct OmpParser *omp; /* null until the first directive */
    struct Cxx *cxx;       /* null in C */
} Parser;

/* ---- Tokens and errors (parser.c) ---- */

void advance(Parser *parser);
const Token *peek(Parser *parser); /* the token after the present one */

static inline bool at(const Parser *parser, TokenKind kind)
{
    return parser->token.kind == kind;
}

static inline bool accept_token(Parser *parser, TokenKind kind)
{
    if (!at(parser, kind))
        return false;
    advance(parser);
    return true;
}

/* These report a syntax error if the token is not there. */
bool expect(Parser *parser, TokenKind kind);
bool expect_closing(Parser *parser, TokenKind kind, SourceLoc opening);
void expect_semicolon(Parser *parser, const char *after);
Identifier *expect_identifier(Parser *parser);

void syntax_error(Parser *parser, SourceLoc loc, const char *format, ...) REPORT_FORMAT(3); /* stalls */
void stall(Parser *parser); /* after an error that is already reported */
void error_at(Parser *parser, SourceLoc loc, const char *format, ...) REPORT_FORMAT(3);
void note_at(Parser *parser, SourceLoc loc, const char *format, ...) REPORT_FORMAT(3);
void warn_at(Parser *parser, Warning warning, SourceLoc loc, const char *format, ...) REPORT_FORMAT(4);
/* For -pedantic: `what` is in no standard, or only in those from `since` on. */
void note_extension(Parser *parser, Warning warning, SourceLoc loc, const char *what);
void note_later_feature(Parser *parser, CStandard since, SourceLoc loc, const char *what);
const char *quoted(Parser *parser, const CType *type);

/* End a stall, if there is one: skip past the end of the statement or declaration. */
void recover(Parser *parser);
/* End a stall, if there is one, and skip past the TOKEN_PRAGMA_END of the pragma being read. */
void skip_pragma(Parser *parser);
/* Skips from an opening bracket past its closing one. */
void skip_balanced(Parser *parser);

/* Every recursion through the grammar passes these. */
void begin_nested(Parser *parser);
static inline void end_nested(Parser *parser)
{
    assert(parser->nesting);
    parser->nesting--;
}

Identifier *identifier_of(Parser *parser, const Name *name);
/* Makes these the next tokens read, ahead of the present one. */
void replay_tokens(Parser *parser, TokenArray tokens);

/* ---- Scopes (scope.c) ---- */

/* Every look-up of an ordinary name: the variable, function, typedef or enumerator that it means here; or null. */
static inline Decl *look_up(const Identifier *identifier)
{
    return identifier->decl;
}
static inline Tag *look_up_tag(const Identifier *identifier)
{
    return identifier->tag;
}
/* Null unless the innermost scope declares it. */
static inline Decl *look_up_innermost(const Parser *parser, const Identifier *identifier)
{
    return identifier->decl_depth == parser->scope_depth ? look_up(identifier) : NULL;
}
static inline Tag *look_up_innermost_tag(const Parser *parser, const Identifier *identifier)
{
    return identifier->tag_depth == parser->scope_depth ? look_up_tag(identifier) : NULL;
}

Scope open_scope(Parser *parser);
void close_scope(Parser *parser, Scope scope);
/* Keeps jumps out of the rest of the scope. */
void add_barrier(Parser *parser, SourceLoc loc, const char *what);
void bind_decl(Parser *parser, Identifier *identifier, Decl *decl);
void bind_tag(Parser *parser, Identifier *identifier, Tag *tag);
void bind_local_label(Parser *parser, Identifier *identifier, Label *label);
/* Not yet in any scope. Automatic storage needs `parser->function`. `name` may be null. */
Decl *new_variable(Parser *parser, const Name *name, const CType *type, Storage storage, SourceLoc loc);
Decl *new_decl(Parser *parser, DeclKind kind, const Name *name, const CType *type, SourceLoc loc);
/* In suggest.c: "use of undeclared identifier", with a suggestion if a name in scope is close. */
void report_undeclared(Parser *parser, const Identifier *identifier, SourceLoc loc);

static inline void note_decl_use(Parser *parser, const Decl *decl, SourceLoc loc, Action action)
{
    note_reference(parser->references, decl->name, (Reference){loc, action, ENTITY_DECL, .decl = decl}, NULL);
}

/* ---- Grammar (parse/) ---- */

/* These return expressions as written: an lvalue is not yet read, and an array has not decayed. */
Expr *parse_expression(Parser *parser);
Expr *parse_assignment(Parser *parser);
Expr *parse_conditional(Parser *parser);
Expr *parse_cast(Parser *parser);
Expr *parse_primary(Parser *parser);
/* A conditional expression that must be an integer constant. False after an error. */
bool parse_integer_constant(Parser *parser, Int128 *value);

bool starts_type_name(const Token *token);
const CType *parse_type_name(Parser *parser);
/* What follows `=`. Completes the type of an array without a length. */
void parse_initializer(Parser *parser, Decl *variable);

Stmt *parse_statement(Parser *parser); /* never null */
void parse_switch_body(Parser *parser, Stmt *stmt, Expr *value);
void parse_loop_body(Parser *parser, Stmt *loop);
Stmt *new_stmt(Parser *parser, StmtKind kind, SourceLoc loc);
void parse_external_declaration(Parser *parser);

/* Makes a function with internal linkage the one being parsed, for code that has no definition of its own; its
 * parameters are put in a new scope. `close_function` takes its block, and returns to the function before. */
typedef struct OpenFunction {
    FunctionState outer;
    Scope scope;
} OpenFunction;
OpenFunction open_function(Parser *parser, Decl *function);
Decl *add_parameter(Parser *parser, Identifier *identifier, const CType *type, SourceLoc loc);
void close_function(Parser *parser, OpenFunction open, Stmt *block);

/* ---- Building checked expressions (check/). Operands are given as written. ---- */

Expr *new_expr(Parser *parser, ExprKind kind, const CType *type, SourceLoc loc);
Expr *error_expr(Parser *parser, SourceLoc loc);
static inline bool is_error(const Expr *expr)
{
    return expr->type->kind == CTYPE_ERROR;
}
static inline const CType *basic_type(const Parser *parser, CTypeKind kind)
{
    return parser->types->basic[kind];
}

Expr *make_integer(Parser *parser, Int128 value, const CType *type, SourceLoc loc);
Expr *make_reference(Parser *parser, Decl *decl, SourceLoc loc);
Expr *make_rvalue(Parser *parser, Expr *expr); /* reads an lvalue; decays an array or function */
Expr *make_promoted(Parser *parser, Expr *expr);
Expr *make_condition(Parser *parser, Expr *expr);
Expr *make_cast(Parser *parser, Expr *expr, const CType *type, SourceLoc loc);
/* `kind`: EXPR_NEGATE, EXPR_COMPLEMENT, EXPR_NOT, EXPR_DEREF, EXPR_ADDRESS, EXPR_REAL, EXPR_IMAG; EXPR_ADD for `+`. */
Expr *make_unary(Parser *parser, ExprKind kind, Expr *operand, SourceLoc loc);
/* `kind`: from EXPR_MULTIPLY to EXPR_NOT_EQUAL, EXPR_AND, EXPR_OR or EXPR_COMMA. Sorts out pointer arithmetic. */
Expr *make_binary(Parser *parser, ExprKind kind, Expr *left, Expr *right, SourceLoc loc);
Expr *make_conditional(Parser *parser, Expr *condition, Expr *left, Expr *right, SourceLoc loc);
Expr *make_assignment(Parser *parser, Expr *left, Expr *right, SourceLoc loc);
/* `operation`: from EXPR_MULTIPLY to EXPR_BIT_OR. */
Expr *make_update(Parser *parser, ExprKind operation, Expr *left, Expr *right, SourceLoc loc);
Expr *make_subscript(Parser *parser, Expr *base, Expr *index, SourceLoc loc);
Expr *make_member(Parser *parser, Expr *base, const Name *name, bool is_arrow, SourceLoc loc);
Expr *make_call(Parser *parser, Expr *callee, Expr **arguments, uint32_t count, SourceLoc loc);
Expr *make_sizeof(Parser *parser, const CType *type, SourceLoc loc);

typedef enum { ASSIGNING, INITIALIZING, PASSING, RETURNING } AssignmentKind;
Expr *convert_as_assigned(Parser *parser, Expr *expr, const CType *type, AssignmentKind why);

/* ---- C++, in cxx/. It has its own declarations and expressions, to which C's grammar turns if `parser->cxx`. ---- */

void cxx_parse_unit(Parser *parser, CSource *source);
void cxx_open_block(Parser *parser);
void cxx_close_block(Parser *parser);
bool cxx_at_type(Parser *parser);
const CType *cxx_parse_type_name(Parser *parser);
/* Lays out a class if it can be. Returns whether that reported an error. */
bool cxx_complete_type(Parser *parser, const CType *type, SourceLoc loc);
Expr *cxx_parse_expression(Parser *parser, bool takes_commas);
bool cxx_parse_integer_constant(Parser *parser, Int128 *value);
/* Converts an expression that is a whole one, and destroys its temporaries after it. */
typedef enum { USED_AS_CONDITION, USED_FOR_EFFECT, USED_AS_VALUE } ExpressionUse;
Expr *cxx_finish_expression(Parser *parser, Expr *expr, ExpressionUse use);
bool cxx_starts_declaration(Parser *parser);
/* Null, with nothing consumed, at a statement that is as in C. */
Stmt *cxx_parse_statement(Parser *parser);

/* ---- OpenMP, in omp/. Without -fopenmp the parser skips the directives itself. ---- */

/* At TOKEN_PRAGMA_OMP inside a function: the directive and its statement. Never null. `is_block_item` is false
 * where only one statement may stand, as after `if`. */
Stmt *omp_parse_statement(Parser *parser, bool is_block_item);
/* At TOKEN_PRAGMA_OMP at file scope. */
void omp_parse_declarative(Parser *parser);

/* The rest are called only once `parser->omp` is set. */

/* The source names a variable or function; see `parser->unevaluated`. Returns the Decl to use, usually the same. */
Decl *omp_note_reference(Parser *parser, Decl *decl, SourceLoc loc);
/* A variable or function was declared, before its initializer or body. */
struct ParameterList;
void omp_note_declaration(Parser *parser, Decl *decl, const struct ParameterList *parameters);
/* A function is about to be defined. Inside `begin declare variant`, this gives it a name of its own. */
struct Specifiers;
struct Declarator;
void omp_note_definition(Parser *parser, const struct Specifiers *specifiers, struct Declarator *declarator);
/* A `break` or `continue` that has a target in `parser->function.jumps`. */
void omp_note_jump(Parser *parser, const Stmt *jump);
void omp_finish_unit(Parser *parser);

#endif
