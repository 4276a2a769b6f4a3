/* The one statement of which expressions lie directly under another.
 *
 * A walk handles the kinds that it cares about, and leaves the rest to `for_each_operand`. The statements of an
 * EXPR_STATEMENTS and the initializer of an EXPR_COMPOUND_LITERAL are not operands. */
#ifndef HEDDLE_FRONT_TREE_WALK_H
#define HEDDLE_FRONT_TREE_WALK_H

#include "front/tree/ast.h"

/* Null past the last one. A condition comes before its arms, and a callee before its arguments. */
const Expr *nth_operand(const Expr *expr, uint32_t index);

#define for_each_operand(expr, operand)                                                        \
    for (uint32_t operand##_index = 0, operand##_once = 1; operand##_once; operand##_once = 0) \
        for (const Expr *operand; ((operand) = nth_operand(expr, operand##_index)); operand##_index++)

#endif
