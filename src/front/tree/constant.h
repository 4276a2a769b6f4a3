/* Evaluation of expressions at compile time. It folds more than ISO C asks for, as gcc and clang do, and never
 * folds away a side effect. */
#ifndef HEDDLE_FRONT_TREE_CONSTANT_H
#define HEDDLE_FRONT_TREE_CONSTANT_H

#include "front/tree/ast.h"

typedef enum { CCONSTANT_INTEGER, CCONSTANT_FLOAT, CCONSTANT_ADDRESS } CConstantKind;

/* A scalar. Pointers without a base, such as null, are integers. */
typedef struct CConstant {
    CConstantKind kind;
    union {
        struct {
            Int128 integer, imaginary_integer;
        };
        struct {
            long double real, imaginary;
        };
        AddressConstant address;
    };
} CConstant;

/* Each says whether the expression is constant, and reports nothing. */
bool evaluate_scalar(const Expr *expr, CConstant *result);
bool evaluate_integer(const Expr *expr, Int128 *result);
bool evaluate_condition(const Expr *expr, bool *result);

/* The address of an lvalue. */
bool evaluate_lvalue(const Expr *expr, CConstant *result);
/* A binary operator, up to EXPR_NOT_EQUAL, on operands of `type`. False on division by zero. */
bool fold_integers(ExprKind kind, Int128 a, Int128 b, const CType *type, Int128 *result);
/* The value of `type` at an offset. Bytes past the end are zero. */
bool read_constant(Bytes bytes, uint64_t offset, const CType *type, CConstant *result);
/* The initializer of a variable whose value cannot change; or null. */
const Initializer *constant_initializer(const Decl *decl);

/* The bytes of an initializer. If an item is not constant: null, and `*culprit` is its value. */
StaticData *evaluate_initializer(Arena *arena, const Initializer *initializer, const Expr **culprit);

/* May answer true for an expression that has none. */
bool has_side_effects(const Expr *expr);

/* `value`, cut to an integer type and extended again. */
Int128 wrap_to_type(Int128 value, const CType *type);
long double round_to_type(long double value, const CType *type);
/* Writes the `type->size` bytes that represent `value` in a floating type. */
void encode_float(long double value, const CType *type, uint8_t *bytes);

#endif
