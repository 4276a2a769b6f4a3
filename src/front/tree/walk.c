#include "front/tree/walk.h"

#include "base/bits.h"

#include <assert.h>

static const Expr *nth_of_two(const Expr *expr, uint32_t index)
{
    if (index > 1)
        return NULL;
    return index ? expr->right : expr->left;
}

static const Expr *nth_argument(const Expr *call, uint32_t index)
{
    return index < call->argument_count ? call->arguments[index] : NULL;
}

static const Expr *nth_atomic_operand(const AtomicCall *call, uint32_t index)
{
    const Expr *slots[] = {call->pointer, call->value, call->expected, call->order, call->failure_order, call->scope};
    for (size_t i = 0; i < COUNT_OF(slots); i++) {
        if (slots[i] && index-- == 0)
            return slots[i];
    }
    return NULL;
}

const Expr *nth_operand(const Expr *expr, uint32_t index)
{
    switch (expr->kind) {
    case EXPRS_PRIMARY:
    case EXPR_LABEL_ADDRESS:
    case EXPR_VARIABLE_SIZE: return NULL;
    case EXPR_DEREF:
    case EXPRS_FIXED_PART:
    case EXPR_LOAD:
    case EXPR_ADDRESS:
    case EXPRS_UNARY: return index ? NULL : expr->operand;
    case EXPR_ELEMENT:
    case EXPRS_BINARY:
    case EXPRS_ASSIGNMENT: return nth_of_two(expr, index);
    case EXPR_CONDITIONAL: return index ? nth_of_two(expr, index - 1) : expr->condition;
    case EXPR_CALL: return index ? nth_argument(expr, index - 1) : expr->callee;
    case EXPR_BUILTIN:
    case EXPR_INTRINSIC: return nth_argument(expr, index);
    case EXPR_ATOMIC: return nth_atomic_operand(expr->atomic, index);
    case EXPR_STATEMENTS: return index ? NULL : expr->result;
    }
    assert(!"an expression of no known kind");
    return NULL;
}
