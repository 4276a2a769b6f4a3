/* Warnings about code that is valid but probably wrong. Nothing here changes the tree's meaning.
 *
 * What a macro wrote is mostly left alone, since it may make sense for other arguments or configurations. */
#ifndef HEDDLE_FRONT_WARNINGS_H
#define HEDDLE_FRONT_WARNINGS_H

#include "front/parser.h"

static inline bool warns(const Parser *parser, Warning warning)
{
    return warning_level(&parser->diagnostics->warnings, warning) != WARNING_IS_IGNORED;
}

/* Whether the code being read can run. */
static inline bool is_live(const Parser *parser)
{
    return !parser->unevaluated && !parser->unreachable;
}

static inline bool is_written_out(const Expr *expr)
{
    return !source_is_from_macro(expr->loc);
}

/* Whether a macro wrote a token next to what was just read, which may then be its argument. */
static inline bool is_beside_macro(const Parser *parser)
{
    return source_is_from_macro(parser->previous_loc) || source_is_from_macro(parser->token.loc);
}

/* Whether an operand stands right after the operator at `loc`, and so is no macro's argument. */
static inline bool comes_just_after(const Expr *operand, SourceLoc loc)
{
    return !source_is_from_macro(loc) && operand->loc - loc <= sizeof "==";
}

/* The variable that an expression is, or reads; or null. */
static inline Decl *variable_of(const Expr *expr)
{
    expr = expr->kind == EXPR_LOAD ? expr->operand : expr;
    return expr->kind == EXPR_DECL ? expr->decl : NULL;
}

/* ---- warnings/operators.c ---- */

/* `type` is the one that the operator works in. The operands are not yet converted to it. */
void warn_about_operands(Parser *parser, ExprKind kind, const CType *type, const Expr *left, const Expr *right,
                         SourceLoc loc);
void warn_about_complement(Parser *parser, const Expr *operand, SourceLoc loc);
/* For the condition of `?:`. */
void warn_about_choice(Parser *parser, const Expr *condition, SourceLoc loc);
void warn_about_assignment(Parser *parser, const Expr *left, const Expr *right, SourceLoc loc);
void warn_about_index(Parser *parser, const Expr *array, const Expr *index);
/* Whether the value can only be 0 or 1. */
bool is_truth_value(const Expr *expr);

/* ---- warnings/comparisons.c ---- */

void warn_about_comparison(Parser *parser, ExprKind kind, const CType *type, const Expr *left, const Expr *right,
                           SourceLoc loc);
/* For an address that is tested, or compared with null. */
void warn_if_never_null(Parser *parser, Warning warning, const Expr *pointer);

/* ---- warnings/conversions.c ---- */

/* For the implicit conversion of a number. */
void warn_about_conversion(Parser *parser, const Expr *expr, const CType *type);
void warn_about_bit_field_store(Parser *parser, const Member *field, const Expr *value);

/* ---- warnings/sequence.c ---- */

/* For two operands that may be evaluated in either order. */
void warn_if_unsequenced(Parser *parser, const Expr *left, const Expr *right);
void warn_if_store_unsequenced(Parser *parser, const Expr *target, const Expr *value);

/* ---- warnings/calls.c, warnings/format.c ---- */

void warn_about_call(Parser *parser, const Expr *call);
void check_format(Parser *parser, const Expr *call, const DeclDetails *details);

/* ---- warnings/statements.c ---- */

void warn_if_result_unused(Parser *parser, const Expr *expr);
void warn_about_condition(Parser *parser, const Expr *condition);
/* Just after the statement that an `if` without `else`, a `while` or a `for` controls. `start` is its first token. */
void warn_about_body(Parser *parser, const Stmt *stmt, const Token *start);
void warn_about_return(Parser *parser, const Expr *value);
void warn_about_switch(Parser *parser, const Stmt *stmt);
void warn_if_unused(Parser *parser, const Decl *decl);

/* ---- warnings/flow.c ---- */

/* Warns of a missing return, and of variables read before they are set. */
void check_flow(Parser *parser, const Decl *function);

#endif
