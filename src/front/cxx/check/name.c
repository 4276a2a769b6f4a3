/* The expression that a name denotes, alone or after an object. */
#include "front/cxx/cxx.h"
#include "front/tree/constant.h"

const Expr *literal_value(const Decl *variable)
{
    const Initializer *initializer = constant_initializer(variable);
    const Expr *value = initializer && initializer->is_whole ? initializer->items->value : NULL;
    return value && IS_AMONG(value->kind, EXPR_INTEGER, EXPR_FLOAT) ? value : NULL;
}

const Expr *constant_of(const Entity *entity)
{
    while (entity->captured)
        entity = entity->captured;
    return entity->kind == ENTITY_VALUE && !entity->part ? literal_value(entity->decl) : NULL;
}

static Expr *copy_at(Parser *parser, const Expr *expr, SourceLoc loc)
{
    Expr *copy = arena_copy(parser->arena, expr, sizeof *expr);
    copy->loc = loc;
    copy->is_folded = !copy->is_lvalue;
    return copy;
}

Expr *use_variable(Parser *parser, const Entity *entity, SourceLoc loc)
{
    Decl *decl = entity->decl;
    if (decl->kind == DECL_ENUMERATOR || decl->type->kind == CTYPE_ERROR)
        return make_reference(parser, decl, loc);
    if (entity->is_host_only && !parser->unevaluated)
        return fail_at(parser, loc, "'%s' is a host variable, which device code cannot use; mark it __device__",
                       decl->name->text);
    bool is_foreign = decl->storage == STORAGE_AUTOMATIC && decl->function != parser->function.decl;
    if (is_foreign && literal_value(decl))
        return copy_at(parser, literal_value(decl), loc);
    if (is_foreign && !parser->unevaluated)
        return fail_at(parser, loc, "'%s' belongs to an enclosing function, and is not captured", decl->name->text);
    if (entity->part)
        return copy_at(parser, entity->part, loc);
    Expr *variable = variable_lvalue(parser, decl, loc);
    if (decl->type == entity->type || !entity->type)
        return variable;
    /* Types in C++ have no address spaces. */
    return pointee(parser,
                   convert_to(parser, make_address(parser, variable, loc), ctype_pointer(parser->types, entity->type)));
}

static Expr *field_of(Parser *parser, Expr *object, const Entity *field, SourceLoc loc)
{
    Class *owner = field->record;
    /* The default initializer of an anonymous member's part has that member as its object. */
    while (owner->holder && owner != class_of(object->type))
        owner = owner->holder;
    if (!object->is_lvalue && object->type->tag &&
        (object->type->tag->has_identity || field->type->kind == CTYPE_ARRAY))
        object = materialize(parser, object);
    object = as_base(parser, object, owner);
    Expr *part = make_member(parser, object, field->member, false, loc);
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

static Expr *use_field(Parser *parser, const Entity *field, const Identifier *name, SourceLoc loc)
{
    const Callable *current = parser->cxx->context.callable;
    const Expr *literal = constant_of(field);
    if (literal && !(current && current->owner == field->record))
        return copy_at(parser, literal, loc);
    Expr *object = implied_object(parser, field, name, loc);
    if (!object)
        return dummy_of(parser, reference_to(parser, field->type, LVALUE_REFERENCE), loc);
    Expr *part = is_error(object) ? object : field_of(parser, object, field, loc);
    return literal && !is_error(part)
               ? with_both_forms(parser, pointer_to_object(parser, part), copy_at(parser, literal, loc))
               : part;
}

Expr *use_argument(Parser *parser, const TemplateArgument *argument, SourceLoc loc)
{
    if (member_pointed_to(argument->type))
        return member_pointer_of(parser, argument, loc);
    if (argument->address) {
        Expr *named = make_reference(parser, argument->address, loc);
        return argument->type->reference ? named : convert_to(parser, make_address(parser, named, loc), argument->type);
    }
    const CType *type = ctype_is_integer(argument->type) ? argument->type : basic_type(parser, CTYPE_LONG);
    Expr *literal = make_integer(parser, argument->value, type, loc);
    literal->is_folded = true;
    return convert_to(parser, literal, argument->type);
}

Expr *use_entity(Parser *parser, const Entity *entity, const Identifier *name, SourceLoc loc)
{
    switch (entity->kind) {
    case ENTITY_VALUE: return use_variable(parser, entity, loc);
    case ENTITY_FIELD: return use_field(parser, entity, name, loc);
    case ENTITY_ARGUMENT:
        if (entity->argument->kind == ARGUMENT_VALUE)
            return use_argument(parser, entity->argument, loc);
        break;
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
    /* A lambda may have captured the object itself. */
    Expr *self = use_entity(parser, entity, parser->cxx->this_name, loc);
    return class_of(self->type) ? pointer_to_object(parser, self) : make_rvalue(parser, self);
}

Expr *as_named_base(Parser *parser, Expr *object, const NameUse *name)
{
    Class *named = name->qualifier ? name->qualifier->record : NULL;
    bool is_base = named && class_of(object->type) && base_distance(parser, class_of(object->type), named) > 0;
    return is_base ? as_base(parser, materialize(parser, object), named) : object;
}

Expr *expression_for_name(Parser *parser, const NameUse *name)
{
    if (!name->identifier)
        return error_expr(parser, name->loc);
    const Entity *first = name->found.count ? name->found.at[0] : NULL;
    if (first && first->kind == ENTITY_FUNCTION && first->callable->words & WORD_PROPERTY)
        return call_callable(parser, first->callable, NULL, (ExprList){0}, name->loc);
    if (first && first->kind == ENTITY_FIELD && name->qualifier && !parser->unevaluated) {
        Expr *object = pointee(parser, this_pointer(parser, name->loc));
        return is_error(object) ? object : member_access(parser, object, name);
    }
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
        return field_of(parser, as_named_base(parser, object, name), first, name->loc);
    Expr *value = use_entity(parser, first, name->identifier, name->loc);
    return has_side_effects(object) ? apply_operator(parser, TOKEN_COMMA, object, value, name->loc) : value;
}
