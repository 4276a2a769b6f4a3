/* Prvalues, temporaries, and the ends of full expressions.
 *
 * A class's prvalue is the read of a compound literal that nothing else names. Lowering builds it straight in its
 * destination, which is how copies are elided. */
#include "front/cxx/cxx.h"
#include "front/tree/walk.h"

Expr *value_from(Parser *parser, const CType *type, Initializer initializer, SourceLoc loc)
{
    type = unqualified(parser, type);
    /* An empty class has a byte, but may share it. */
    initializer.leaves_rest_unset |= class_of(type) && !type->tag->data_size;
    Expr *literal = new_expr(parser, EXPR_COMPOUND_LITERAL, type, loc);
    literal->is_lvalue = true;
    literal->decl = new_variable(parser, NULL, type, STORAGE_AUTOMATIC, loc);
    literal->decl->initializer = arena_copy(parser->arena, &initializer, sizeof initializer);
    for (uint32_t i = 0; i < initializer.count; i++)
        attach(parser, literal, initializer.items[i].value);
    if (initializer.construction)
        attach(parser, literal, initializer.construction);
    return new_unary(parser, EXPR_LOAD, type, literal, loc);
}

bool is_fresh(const Expr *value)
{
    return value->kind == EXPR_LOAD && value->operand->kind == EXPR_COMPOUND_LITERAL &&
           !value->operand->decl->is_address_taken;
}

Initializer *initializer_of(Parser *parser, Expr *value)
{
    if (is_fresh(value))
        return value->operand->decl->initializer;
    InitializerItem item = {.type = value->type, .value = value};
    Initializer whole = {.items = arena_copy(parser->arena, &item, sizeof item),
                         .count = 1,
                         .is_whole = value->type->kind != CTYPE_ARRAY};
    return arena_copy(parser->arena, &whole, sizeof whole);
}

Expr *materialize(Parser *parser, Expr *value)
{
    if (value->is_lvalue || is_error(value))
        return value;
    if (!require_complete(parser, value->type, value->loc, "temporary"))
        return error_expr(parser, value->loc);
    Expr *object = is_fresh(value) ? value->operand : make_temporary(parser, value->type, value);
    object->decl->is_address_taken = object->is_expiring = true;
    if (!needs_destruction(object->type) || parser->unevaluated)
        return object;
    /* The pointer is set once the object lives, which a condition may prevent. */
    const CType *pointer = ctype_pointer(parser->types, object->type);
    Decl *living = new_variable(parser, NULL, pointer, STORAGE_AUTOMATIC, value->loc);
    array_push(&parser->scratch, &parser->cxx->temporaries, living);
    Expr *kept = new_binary(parser, EXPR_ASSIGN, pointer, make_reference(parser, living, value->loc),
                            pointer_to_object(parser, object), value->loc);
    return as_expiring(parser, pointee(parser, kept));
}

Expr *keep_value(Parser *parser, Expr *value, Expr **again)
{
    if (is_error(value))
        return *again = value;
    Expr *kept = make_temporary(parser, value->type, value);
    *again = make_rvalue(parser, make_reference(parser, kept->decl, value->loc));
    return kept;
}

Expr *no_effect(Parser *parser, SourceLoc loc)
{
    return make_cast(parser, make_integer(parser, 0, basic_type(parser, CTYPE_INT), loc),
                     basic_type(parser, CTYPE_VOID), loc);
}

Expr *discarded(Parser *parser, Expr *expr)
{
    expr = resolved(parser, expr);
    if (expr->has_rvalue_form)
        return expr->rvalue_form;
    if (needs_destruction(expr->type))
        return materialize(parser, expr);
    return expr->type->tag && expr->is_lvalue ? expr : as_discarded(parser, expr);
}

Expr *sequence(Parser *parser, Expr *left, Expr *right)
{
    if (!left || is_error(right))
        return right;
    if (is_error(left))
        return left;
    return new_binary(parser, EXPR_COMMA, right->type, discarded(parser, left), right, right->loc);
}

static void guard_temporary(Parser *parser, Decl *living, StmtList *statements)
{
    SourceLoc loc = living->loc;
    Expr *pointer = make_rvalue(parser, make_reference(parser, living, loc));
    living->initializer = initializer_of(parser, make_cast(parser, long_literal(parser, 0, loc), living->type, loc));
    add_cleanup(
        parser, living,
        make_conditional(parser, pointer, destroy(parser, pointee(parser, pointer)), no_effect(parser, loc), loc));
    append_declaration(parser, statements, living);
}

/* What the pointer or lvalue lies in: a temporary, the assignment that marks one as living, or something else. */
static const Expr *bound_object(const Expr *expr)
{
    for (;;) {
        switch (expr->kind) {
        case EXPR_ADDRESS:
        case EXPR_DEREF:
        case EXPR_MEMBER:
        case EXPR_CONVERT: expr = expr->operand; break;
        case EXPR_POINTER_ADD: expr = expr->left; break;
        case EXPR_COMMA: expr = expr->right; break;
        default: return expr;
        }
    }
}

/* A list holds its array as a reference would. */
static void extend_parts(Parser *parser, const Expr *literal, StmtList *statements)
{
    const Initializer *parts = literal->decl->initializer;
    for (uint32_t i = 0; i < parts->count; i++) {
        const InitializerItem *item = &parts->items[i];
        bool is_array = list_element(literal->type) && item->type->kind == CTYPE_POINTER;
        extend_temporaries(parser, is_array ? reference_to(parser, item->type->element, LVALUE_REFERENCE) : item->type,
                           item->value, statements);
    }
}

void extend_temporaries(Parser *parser, const CType *type, const Expr *value, StmtList *statements)
{
    if (is_fresh(value))
        extend_parts(parser, value->operand, statements);
    const Expr *bound = type->reference ? bound_object(value) : NULL;
    const Expr *birth = bound && bound->kind == EXPR_ASSIGN && bound->left->kind == EXPR_DECL ? bound : NULL;
    const Expr *object = birth ? bound_object(birth->right) : bound;
    if (object && object->kind == EXPR_COMPOUND_LITERAL)
        extend_parts(parser, object, statements);
    Cxx *cxx = parser->cxx;
    for (uint32_t i = cxx->context.first_temporary; birth && i < cxx->temporaries.count; i++) {
        Decl *living = cxx->temporaries.at[i];
        if (living != birth->left->decl)
            continue;
        cxx->temporaries.at[i] = array_last(&cxx->temporaries);
        uint32_t first = cxx->context.first_temporary;
        cxx->context.first_temporary = --cxx->temporaries.count;
        guard_temporary(parser, living, statements);
        cxx->context.first_temporary = first;
        add_barrier(parser, living->loc, "a variable with a destructor");
        return;
    }
}

/* Moves the temporaries that `expr` makes to the places from `next` on, in the order in which they come to life. An
 * operand may become one only after its neighbour was parsed, so the list is not yet so. Returns the next place. */
static uint32_t order_temporaries(Cxx *cxx, const Expr *expr, uint32_t next)
{
    const Initializer *initializer = expr->kind == EXPR_COMPOUND_LITERAL ? expr->decl->initializer : NULL;
    for (uint32_t i = 0; initializer && i < initializer->count; i++)
        next = order_temporaries(cxx, initializer->items[i].value, next);
    if (initializer && initializer->construction)
        next = order_temporaries(cxx, initializer->construction, next);
    for_each_operand (expr, operand)
        next = order_temporaries(cxx, operand, next);
    Decl **living = cxx->temporaries.at;
    for (uint32_t i = next; expr->kind == EXPR_ASSIGN && expr->left->kind == EXPR_DECL && i < cxx->temporaries.count;
         i++) {
        if (living[i] == expr->left->decl) {
            living[i] = living[next];
            living[next] = expr->left->decl;
            return next + 1;
        }
    }
    return next;
}

Expr *end_full_expression(Parser *parser, Expr *expr)
{
    Cxx *cxx = parser->cxx;
    uint32_t first = cxx->context.first_temporary, count = cxx->temporaries.count;
    if (count <= first || is_error(expr)) {
        cxx->temporaries.count = min_u32(first, count);
        return expr;
    }
    Decl *outer_guarded = parser->function.guarded;
    StmtList guards = {0};
    order_temporaries(cxx, expr, first);
    cxx->context.first_temporary = count;
    for (uint32_t i = first; i < count; i++)
        guard_temporary(parser, cxx->temporaries.at[i], &guards);
    cxx->context.first_temporary = cxx->temporaries.count = first;
    parser->function.guarded = outer_guarded;
    if (expr->is_lvalue)
        expr = new_unary(parser, EXPR_CONVERT, basic_type(parser, CTYPE_VOID), expr, expr->loc);
    Expr *whole = new_expr(parser, EXPR_STATEMENTS, expr->type, expr->loc);
    if (expr->type->kind == CTYPE_VOID)
        append_expression(parser, &guards, attach(parser, whole, expr));
    else
        whole->result = attach(parser, whole, expr);
    whole->block = new_stmt(parser, STMT_BLOCK, expr->loc);
    whole->block->body = guards.first;
    return whole;
}
