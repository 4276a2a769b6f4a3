/* Values and objects: what a name denotes, temporaries, and the ends of full expressions.
 *
 * A class's prvalue is the read of a compound literal that nothing else names. Lowering builds it straight in its
 * destination, which is how copies are elided. */
#include "front/cxx/cxx.h"
#include "front/tree/constant.h"
#include "front/tree/walk.h"

ExprList list_with(Parser *parser, Expr *first, Expr *second)
{
    ExprList list = {0};
    if (first)
        array_push(&parser->scratch, &list, first);
    if (second)
        array_push(&parser->scratch, &list, second);
    return list;
}

Expr *new_unresolved(Parser *parser, Unresolved unresolved, SourceLoc loc)
{
    Expr *expr = new_expr(parser, EXPR_UNRESOLVED, basic_type(parser, CTYPE_VOID), loc);
    expr->unresolved = arena_copy(&parser->scratch, &unresolved, sizeof unresolved);
    return expr;
}

Expr *resolved(Parser *parser, Expr *expr)
{
    if (expr->kind != EXPR_UNRESOLVED)
        return expr;
    if (list_of(expr))
        return fail_at(parser, expr->loc, "a braced list is not allowed here");
    const NameUse *name = &expr->unresolved->name;
    Callable *only = choose_overload(parser, expr, NULL);
    if (only && !only->has_object)
        return function_designator(parser, only, expr->loc);
    if (name->found.count)
        return fail_at(parser, expr->loc,
                       only ? "member function '%s' must be called" : "cannot tell which '%s' is meant",
                       name->identifier->name->text);
    report_unknown_name(parser, name, "member");
    return error_expr(parser, expr->loc);
}

/* ---- Objects and their addresses ---- */

Expr *pointer_to_object(Parser *parser, Expr *lvalue)
{
    if (lvalue->kind != EXPR_DEREF)
        return make_address(parser, lvalue, lvalue->loc);
    return convert_to(parser, lvalue->operand, ctype_pointer(parser->types, lvalue->type));
}

Expr *pointee(Parser *parser, Expr *pointer)
{
    return make_deref(parser, pointer, pointer->loc);
}

Expr *through_reference(Parser *parser, Expr *reference)
{
    Expr *object = pointee(parser, reference);
    object->declared_as_reference = object->kind == EXPR_DEREF && object->operand->kind == EXPR_LOAD;
    return object;
}

Expr *as_result(Parser *parser, Expr *value, const CType *type)
{
    if (!type->reference || is_error(value))
        return value;
    Expr *object = pointee(parser, convert_to(parser, value, ctype_pointer(parser->types, type->element)));
    object->is_expiring = type->reference == RVALUE_REFERENCE && type->element->kind != CTYPE_FUNCTION;
    return object;
}

Expr *as_expiring(Parser *parser, Expr *lvalue)
{
    Expr *copy = arena_copy(parser->arena, lvalue, sizeof *lvalue);
    copy->is_expiring = true;
    return copy;
}

Expr *variable_lvalue(Parser *parser, Decl *variable, SourceLoc loc)
{
    Expr *expr = make_reference(parser, variable, loc);
    return variable->type->reference ? through_reference(parser, expr) : expr;
}

/* ---- Prvalues and temporaries ---- */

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

static Stmt *guard_temporary(Parser *parser, Decl *living)
{
    SourceLoc loc = living->loc;
    Expr *pointer = make_rvalue(parser, make_reference(parser, living, loc));
    living->initializer = initializer_of(
        parser, make_cast(parser, make_integer(parser, 0, basic_type(parser, CTYPE_LONG), loc), living->type, loc));
    add_cleanup(
        parser, living,
        make_conditional(parser, pointer, destroy(parser, pointee(parser, pointer)), no_effect(parser, loc), loc));
    Stmt *stmt = new_stmt(parser, STMT_DECLARATION, loc);
    stmt->decl = living;
    return stmt;
}

/* The assignment that marks as living the temporary which the pointer or lvalue lies in; or null. */
static const Expr *enclosing_temporary(const Expr *expr)
{
    for (;;) {
        switch (expr->kind) {
        case EXPR_ADDRESS:
        case EXPR_DEREF:
        case EXPR_MEMBER:
        case EXPR_CONVERT: expr = expr->operand; break;
        case EXPR_POINTER_ADD: expr = expr->left; break;
        case EXPR_COMMA: expr = expr->right; break;
        default: return expr->kind == EXPR_ASSIGN && expr->left->kind == EXPR_DECL ? expr : NULL;
        }
    }
}

void extend_temporaries(Parser *parser, const CType *type, const Expr *value, StmtList *statements)
{
    const Initializer *parts = is_fresh(value) ? value->operand->decl->initializer : NULL;
    for (uint32_t i = 0; parts && i < parts->count; i++)
        extend_temporaries(parser, parts->items[i].type, parts->items[i].value, statements);
    const Expr *birth = type->reference ? enclosing_temporary(value) : NULL;
    Cxx *cxx = parser->cxx;
    for (uint32_t i = cxx->context.first_temporary; birth && i < cxx->temporaries.count; i++) {
        Decl *living = cxx->temporaries.at[i];
        if (living != birth->left->decl)
            continue;
        cxx->temporaries.at[i] = array_last(&cxx->temporaries);
        uint32_t first = cxx->context.first_temporary;
        cxx->context.first_temporary = --cxx->temporaries.count;
        append_stmt(statements, guard_temporary(parser, living));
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
        append_stmt(&guards, guard_temporary(parser, cxx->temporaries.at[i]));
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

/* ---- Names ---- */

const Expr *literal_value(const Decl *variable)
{
    const Initializer *initializer = constant_initializer(variable);
    const Expr *value = initializer && initializer->is_whole ? initializer->items->value : NULL;
    return value && IS_AMONG(value->kind, EXPR_INTEGER, EXPR_FLOAT) ? value : NULL;
}

static Expr *use_variable(Parser *parser, const Entity *entity, SourceLoc loc)
{
    Decl *decl = entity->decl;
    if (decl->kind == DECL_ENUMERATOR || decl->type->kind == CTYPE_ERROR)
        return make_reference(parser, decl, loc);
    if (entity->is_host_only && !parser->unevaluated)
        return fail_at(parser, loc, "'%s' is a host variable, which device code cannot use; mark it __device__",
                       decl->name->text);
    bool is_foreign = decl->storage == STORAGE_AUTOMATIC && decl->function != parser->function.decl;
    if (is_foreign && literal_value(decl)) {
        Expr *literal = arena_copy(parser->arena, literal_value(decl), sizeof *literal);
        literal->loc = loc;
        literal->is_folded = true;
        return literal;
    }
    if (is_foreign && !parser->unevaluated)
        return fail_at(parser, loc, "'%s' belongs to an enclosing function, and is not captured", decl->name->text);
    Expr *variable = variable_lvalue(parser, decl, loc);
    if (decl->type == entity->type || !entity->type)
        return variable;
    /* Types in C++ have no address spaces. */
    return pointee(parser,
                   convert_to(parser, make_address(parser, variable, loc), ctype_pointer(parser->types, entity->type)));
}

static Expr *field_of(Parser *parser, Expr *object, const Entity *field, const Identifier *name, SourceLoc loc)
{
    Class *owner = field->record;
    while (owner->holder)
        owner = owner->holder;
    if (!object->is_lvalue && object->type->tag &&
        (object->type->tag->has_identity || field->type->kind == CTYPE_ARRAY))
        object = materialize(parser, object);
    object = as_base(parser, object, owner);
    Expr *part = make_member(parser, object, name->name, false, loc);
    part->is_expiring = object->is_expiring;
    if (field->is_mutable && !is_error(part))
        part->type = field->type;
    return field->type->reference ? through_reference(parser, part) : part;
}

/* The object whose field an unqualified name means. */
static Expr *implied_object(Parser *parser, const Entity *field, const Identifier *name, SourceLoc loc)
{
    const Callable *current = parser->cxx->context.callable;
    if (field->record->is_closure && current && current->owner == field->record)
        return pointee(parser, make_reference(parser, current->self, loc));
    if (parser->unevaluated && (field->record->is_closure || !look_up_local(parser, parser->cxx->this_name)))
        return NULL;
    if (field->record->is_closure)
        return fail_at(parser, loc, "'%s' belongs to an enclosing function, and is not captured", name->name->text);
    return pointee(parser, this_pointer(parser, loc));
}

static Expr *use_entity(Parser *parser, const Entity *entity, const Identifier *name, SourceLoc loc)
{
    switch (entity->kind) {
    case ENTITY_VALUE: return use_variable(parser, entity, loc);
    case ENTITY_FIELD: {
        Expr *object = implied_object(parser, entity, name, loc);
        if (!object)
            return dummy_of(parser, reference_to(parser, entity->type, LVALUE_REFERENCE), loc);
        return is_error(object) ? object : field_of(parser, object, entity, name, loc);
    }
    case ENTITY_ARGUMENT: {
        const TemplateArgument *argument = entity->argument;
        if (argument->address) {
            Expr *named = make_reference(parser, argument->address, loc);
            if (argument->type->reference)
                return named;
            return convert_to(parser, make_address(parser, named, loc), argument->type);
        }
        if (argument->kind != ARGUMENT_VALUE)
            break;
        Expr *literal =
            make_integer(parser, argument->value,
                         ctype_is_integer(argument->type) ? argument->type : basic_type(parser, CTYPE_LONG), loc);
        literal->is_folded = true;
        return convert_to(parser, literal, argument->type);
    }
    case ENTITY_PACK: return fail_at(parser, loc, "the pack '%s' must be expanded with '...'", name->name->text);
    default: break;
    }
    return fail_at(parser, loc, "'%s' does not name a value", name->name->text);
}

Expr *this_pointer(Parser *parser, SourceLoc loc)
{
    const Entity *entity = look_up_local(parser, parser->cxx->this_name);
    if (!entity)
        return fail_at(parser, loc, "there is no object here for 'this', or for a member that is not static");
    return make_rvalue(parser, use_entity(parser, entity, parser->cxx->this_name, loc));
}

Expr *expression_for_name(Parser *parser, const NameUse *name)
{
    if (!name->identifier)
        return error_expr(parser, name->loc);
    const Entity *first = name->found.count ? name->found.at[0] : NULL;
    if (first && first->kind == ENTITY_FUNCTION && first->callable->words & WORD_PROPERTY)
        return call_callable(parser, first->callable, NULL, (ExprList){0}, name->loc);
    if (first && !is_function_entity(first))
        return use_entity(parser, first, name->identifier, name->loc);
    if (first || (!name->qualifier && at(parser, TOKEN_LEFT_PAREN)))
        return new_unresolved(parser, (Unresolved){.name = *name, .allows_argument_lookup = !name->qualifier},
                              name->loc);
    report_unknown_name(parser, name, "member");
    if (at(parser, TOKEN_LESS))
        stall(parser);
    return error_expr(parser, name->loc);
}

Expr *member_access(Parser *parser, Expr *object, const NameUse *name)
{
    if (!name->identifier)
        return error_expr(parser, name->loc);
    if (!name->found.count) {
        report_no_member(parser, object->type, name->identifier->name, name->loc);
        stall(parser);
        return error_expr(parser, name->loc);
    }
    const Entity *first = name->found.at[0];
    if (is_function_entity(first))
        return new_unresolved(parser, (Unresolved){.name = *name, .object = object}, name->loc);
    if (first->kind == ENTITY_FIELD)
        return field_of(parser, object, first, name->identifier, name->loc);
    Expr *value = use_entity(parser, first, name->identifier, name->loc);
    return has_side_effects(object) ? apply_operator(parser, TOKEN_COMMA, object, value, name->loc) : value;
}
