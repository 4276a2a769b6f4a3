/* What the files that check expressions share. */
#ifndef HEDDLE_FRONT_CHECK_H
#define HEDDLE_FRONT_CHECK_H

#include "front/warnings.h"

/* ---- check/convert.c ---- */

/* Counts `child` toward the height of `parent`, and returns it. */
Expr *attach(Parser *parser, Expr *parent, Expr *child);
Expr *new_unary(Parser *parser, ExprKind kind, const CType *type, Expr *operand, SourceLoc loc);
Expr *new_binary(Parser *parser, ExprKind kind, const CType *type, Expr *left, Expr *right, SourceLoc loc);
/* A call, builtin or intrinsic, with a copy of the arguments. */
Expr *new_call(Parser *parser, ExprKind kind, const CType *type, Expr *const *arguments, uint32_t count, SourceLoc loc);
Expr *make_float(Parser *parser, long double value, const CType *type, SourceLoc loc);
Expr *make_string(Parser *parser, Bytes bytes, const CType *element, SourceLoc loc);
Expr *fail_at(Parser *parser, SourceLoc loc, const char *format, ...) REPORT_FORMAT(3);
/* Where the expression starts. */
SourceLoc start_of(const Expr *expr);

/* An expression whose value is dropped. A volatile object is still read. */
Expr *as_discarded(Parser *parser, Expr *expr);
/* An rvalue, converted without any check. */
Expr *convert_to(Parser *parser, Expr *expr, const CType *type);
/* An rvalue of any type, as passed where no parameter gives one. */
Expr *promote_argument(Parser *parser, Expr *expr);
const CType *promoted_argument_type(Parser *parser, const CType *type);
const CType *promoted_type(Parser *parser, const Expr *expr);
/* The usual arithmetic conversions' result, for types already promoted. */
const CType *common_type(Parser *parser, const CType *a, const CType *b);
bool is_null_constant(const Expr *expr);
/* A hidden variable set from `value`. The result is its compound literal; `make_reference` uses it again. */
Expr *make_temporary(Parser *parser, const CType *type, Expr *value);
/* The member, if the expression is a bit-field or has a value read from one. */
const Member *bit_field_of(const Expr *expr);
const Expr *without_conversions(const Expr *expr);
/* The string literal that a pointer points to; or null. */
const StringLiteral *string_of(const Expr *expr);

/* ---- check/access.c ---- */

Expr *make_address(Parser *parser, Expr *operand, SourceLoc loc);
Expr *make_deref(Parser *parser, Expr *pointer, SourceLoc loc);
void note_address_taken(const Expr *lvalue);
void note_written(Parser *parser, const Expr *lvalue);
bool check_modifiable(Parser *parser, const Expr *lvalue, SourceLoc loc);
Expr *make_increment(Parser *parser, ExprKind operation, Expr *operand, bool is_postfix, SourceLoc loc);
/* The function that a call names directly; or null. */
Decl *named_callee(const Expr *call);
bool check_argument_count(Parser *parser, uint32_t count, uint32_t least, uint32_t most, SourceLoc loc);

/* ---- parse/expression.c, parse/initializer.c ---- */

/* Adjacent plain string literals; "" after an error. */
const char *parse_string_text(Parser *parser);
/* Pushes the arguments on `expr_stack`, from after the `(` to past the `)`. Returns how many there are. */
uint32_t parse_arguments(Parser *parser, SourceLoc opening);
bool require_integer_constant(Parser *parser, Expr *expr, Int128 *value);
void set_whole_initializer(Parser *parser, Decl *variable, Expr *value);

/* ---- builtins/builtin.c, builtins/atomic.c, builtins/target.c, builtins/library.c ---- */

/* At the name of a builtin, parses its use. Null, with nothing consumed, at any other name. */
Expr *parse_builtin(Parser *parser);
Expr *new_builtin(Parser *parser, Builtin builtin, const CType *type, Expr *const *arguments, uint32_t count,
                  SourceLoc loc);

typedef struct BuiltinCall {
    const char *name;
    Expr **arguments; /* as written */
    uint32_t count;
    SourceLoc loc;
} BuiltinCall;

bool is_atomic_builtin(const char *name);
Expr *check_atomic_builtin(Parser *parser, const BuiltinCall *call);
bool is_target_builtin(const COptions *options, const char *name, bool must_exist);
Expr *check_target_builtin(Parser *parser, const BuiltinCall *call);

/* In builtins/x86/expand.c. As `parse_builtin`, for the names of <immintrin.h>. */
Expr *parse_x86_intrinsic(Parser *parser);

bool is_library_function(const char *name);
/* A new declaration of the C library's function, in no scope; or null. */
Decl *new_library_function(Parser *parser, const char *name, SourceLoc loc);
void register_library_functions(Parser *parser);
/* Adds what is known of the library's function to the program's own declaration of it. */
void add_library_attributes(Parser *parser, const Identifier *identifier, Decl *function);

/* ---- suggest.c ---- */

/* How many edits apart two names may be for one to be suggested, counting down as closer ones are found. */
typedef struct Suggestion {
    const Name *typo, *best;
    uint32_t distance;
} Suggestion;

Suggestion start_suggestion(const Name *typo);
void consider_suggestion(Suggestion *suggestion, const Name *candidate);
/* "; did you mean 'NAME'?", or "". */
const char *suggestion_text(Parser *parser, const Suggestion *suggestion);
void report_unknown_type(Parser *parser, const Identifier *identifier, SourceLoc loc);
const char *suggest_function(Parser *parser, const Identifier *identifier);

#endif
