/* Pointers to members. The type `T C::*` is the prelude's class `__member_pointer<T, C>`, which has the conversions and
 * comparisons. Its last field is an offset in the object. One to a function has that function's address first. */
#include "front/cxx/cxx.h"
#include "front/tree/constant.h"

static const char template_name[] = "__member_pointer";

const CType *method_type(Parser *parser, const CType *function, const Prototype *prototype)
{
    CType *type = ctype_copy(parser->types, function);
    type->qualifiers = prototype->qualifiers;
    type->unqualified = function;
    return prototype->qualifiers ? type : function;
}

const CType *member_pointer_type(Parser *parser, const CType *member, const CType *record, SourceLoc loc)
{
    return member->kind == CTYPE_ERROR ? member
                                       : library_type(parser, template_name, member, unqualified(parser, record), loc);
}

const CType *member_pointed_to(const CType *type)
{
    return library_argument(type, template_name, 1) ? library_argument(type, template_name, 0) : NULL;
}

/* `function` is null for a field, and for a null pointer. */
static Expr *make_member_pointer(Parser *parser, const CType *type, Expr *function, int64_t offset, SourceLoc loc)
{
    if (type->kind == CTYPE_ERROR || !require_complete(parser, type, loc, "pointer") ||
        (function && is_error(function)))
        return error_expr(parser, loc);
    Initializer initializer = {.items = arena_zeroed(parser->arena, InitializerItem, 2)};
    if (function) {
        Expr *address = make_cast(parser, function, ctype_pointer(parser->types, basic_type(parser, CTYPE_VOID)), loc);
        initializer.items[initializer.count++] = (InitializerItem){.type = address->type, .value = address};
    }
    Expr *bytes = long_literal(parser, offset, loc);
    initializer.items[initializer.count++] =
        (InitializerItem){type->size - bytes->type->size, bytes->type, NULL, bytes};
    return value_from(parser, type, initializer, loc);
}

/* ---- `&Class::member` ---- */

Expr *pointer_to_method(Parser *parser, Callable *callable, SourceLoc loc)
{
    if (callable->deduces_result && !use_callable(parser, callable, loc))
        return error_expr(parser, loc);
    const CType *function = method_type(parser, callable->type, callable->prototype);
    const CType *type = member_pointer_type(parser, function, callable->owner->tag->type, loc);
    if (complete_class(parser, callable->owner, loc) && is_virtual(parser, callable)) {
        if (!callable->forwarder)
            callable->forwarder = new_forwarder(parser, callable, callable->owner, callable, 0);
        callable = callable->forwarder;
    }
    return make_member_pointer(parser, type, function_designator(parser, callable, loc), 0, loc);
}

static Expr *pointer_to_field(Parser *parser, const Entity *field, SourceLoc loc)
{
    Class *owner = field->record;
    while (owner->holder)
        owner = owner->holder;
    const CType *record = owner->tag->type;
    if (!require_complete(parser, record, loc, "class"))
        return error_expr(parser, loc);
    const Expr *part = make_member(parser, dummy_of(parser, record, loc), field->member, false, loc);
    if (part->kind != EXPR_MEMBER || part->member->is_bit_field || field->type->reference)
        return fail_at(parser, loc, "there can be no pointer to the member '%s'", field->member->text);
    uint64_t offset = 0;
    for (; part->kind == EXPR_MEMBER; part = part->operand)
        offset += part->member->offset;
    return make_member_pointer(parser, member_pointer_type(parser, field->type, record, loc), NULL, (int64_t)offset,
                               loc);
}

Expr *address_of_member(Parser *parser, const NameUse *name)
{
    if (!name->qualifier || !name->qualifier->record || !name->found.count)
        return NULL;
    if (name->found.at[0]->kind == ENTITY_FIELD)
        return pointer_to_field(parser, name->found.at[0], name->loc);
    if (!is_function_entity(name->found.at[0]))
        return NULL;
    Expr *overloads = new_unresolved(parser, (Unresolved){.name = *name, .is_member_pointer = true}, name->loc);
    Callable *only = choose_overload(parser, overloads, NULL);
    if (!only)
        return overloads;
    return only->has_object ? pointer_to_method(parser, only, name->loc) : NULL;
}

/* ---- `.*` ---- */

/* The field that lies this many bytes into the pointer. */
static Expr *read_field(Parser *parser, Expr *address, uint64_t offset, const CType *type)
{
    Expr *field = moved_pointer(parser, address, long_literal(parser, (int64_t)offset, address->loc), type);
    return make_rvalue(parser, pointee(parser, field));
}

static Expr *read_offset(Parser *parser, Expr *address)
{
    const CType *type = basic_type(parser, CTYPE_LONG);
    return read_field(parser, address, address->type->element->size - type->size, type);
}

Expr *apply_member_pointer(Parser *parser, Expr *object, Expr *pointer, SourceLoc loc)
{
    if (is_error(object) || is_error(pointer))
        return error_expr(parser, loc);
    const CType *member = member_pointed_to(pointer->type), *owner = library_argument(pointer->type, template_name, 1);
    if (!member || !class_of(owner) || !class_of(object->type) ||
        !require_complete(parser, pointer->type, loc, "pointer"))
        return fail_at(parser, loc, "%s is no pointer to a member of %s", quoted(parser, pointer->type),
                       quoted(parser, object->type));
    object = as_base(parser, materialize(parser, object), class_of(owner));
    Expr *address = pointer_to_object(parser, materialize(parser, pointer));
    if (is_error(object) || is_error(address))
        return error_expr(parser, loc);
    if (member->kind == CTYPE_FUNCTION)
        return new_unresolved(parser, (Unresolved){.name.loc = loc, .object = object, .member_pointer = address}, loc);
    const CType *type = qualified(parser, member, cv_of(object->type));
    Expr *field =
        pointee(parser, moved_pointer(parser, pointer_to_object(parser, object), read_offset(parser, address), type));
    field->is_expiring = object->is_expiring;
    return field;
}

Expr *call_member_pointer(Parser *parser, const Unresolved *bound, ExprList arguments, SourceLoc loc)
{
    const CType *type = member_pointed_to(bound->member_pointer->type->element);
    if (cv_of(bound->object->type) & ~cv_of(type))
        return fail_at(parser, loc, "this member function does not suit the object's qualifiers");
    if (!check_call_through_pointer(parser, type, arguments, loc))
        return error_expr(parser, loc);
    Expr *object, *address;
    Call call = {.first = keep_value(parser, pointer_to_object(parser, bound->object), &object), .loc = loc};
    call.first = sequence(
        parser, call.first,
        make_cast(parser, keep_value(parser, bound->member_pointer, &address), basic_type(parser, CTYPE_VOID), loc));
    call.passed =
        list_with(parser, moved_pointer(parser, object, read_offset(parser, address), bound->object->type), NULL);
    pass_arguments(parser, type, NULL, arguments, &call.passed);
    Expr *function = read_field(parser, address, 0, ctype_pointer(parser->types, basic_type(parser, CTYPE_VOID)));
    const CType *whole = with_object(parser, type, bound->object->type);
    return finish_call(parser, make_cast(parser, function, ctype_pointer(parser->types, whole), loc), call);
}

/* ---- As a template's argument ---- */

TemplateArgument member_pointer_argument(Parser *parser, Expr *value)
{
    const CType *type = unqualified(parser, value->type);
    Decl *holder = new_variable(parser, NULL, type, STORAGE_STATIC, value->loc);
    holder->initializer = initializer_of(parser, make_rvalue(parser, value));
    const StaticData *data = evaluate_object(parser, holder);
    if (!data) {
        error_at(parser, value->loc, "this template argument is not a constant");
        return (TemplateArgument){ARGUMENT_TYPE, .type = basic_type(parser, CTYPE_ERROR)};
    }
    CConstant offset = {0};
    const CType *number = basic_type(parser, CTYPE_LONG);
    read_constant(data->bytes, type->size - number->size, number, &offset);
    return (TemplateArgument){ARGUMENT_VALUE, .type = type, .value = offset.integer,
                              .address = data->address_count ? data->addresses->address.decl : NULL};
}

Expr *member_pointer_of(Parser *parser, const TemplateArgument *argument, SourceLoc loc)
{
    Callable *callable = argument->address ? callable_of(parser, argument->address) : NULL;
    Expr *function = callable ? function_designator(parser, callable, loc) : NULL;
    return make_member_pointer(parser, argument->type, function, (int64_t)argument->value, loc);
}
