/* Initialization: of references, by constructors, and from other values. check/aggregate.c has the braced lists. */
#include "front/cxx/cxx.h"

/* ---- By constructors ---- */

/* A value that `construction` makes, given the object. */
typedef struct Making {
    Decl *self;
    Expr *object;
} Making;

static Making begin_making(Parser *parser, const CType *type, SourceLoc loc)
{
    Decl *self =
        new_variable(parser, NULL, ctype_pointer(parser->types, unqualified(parser, type)), STORAGE_AUTOMATIC, loc);
    return (Making){self, pointee(parser, make_reference(parser, self, loc))};
}

static Expr *end_making(Parser *parser, Making making, Expr *construction, bool zeroes_first)
{
    if (is_error(construction))
        return construction;
    Initializer initializer = {.self = making.self, .construction = construction, .leaves_rest_unset = !zeroes_first};
    return value_from(parser, making.object->type, initializer, making.self->loc);
}

/* An inherited constructor makes its base, and the rest is made by default. */
static Expr *with_other_members(Parser *parser, Expr *object, const Class *base, Expr *construction)
{
    const Tag *tag = object->type->tag;
    if (tag->record == base)
        return construction;
    Expr *effect = no_effect(parser, object->loc);
    for (uint32_t i = 0; i < tag->member_count; i++) {
        const Member *member = &tag->members[i];
        bool leads_to_base = member->is_base && base_distance(parser, class_of(member->type), base) >= 0;
        Expr *steps[] = {leads_to_base
                             ? with_other_members(parser, raw_member(parser, object, member), base, construction)
                             : initialize_member_by_default(parser, object, i),
                         point_to_tables_after(parser, object, i)};
        for (size_t k = 0; k < COUNT_OF(steps); k++)
            effect = steps[k] ? sequence(parser, effect, steps[k]) : effect;
    }
    return effect;
}

static Expr *by_constructor(Parser *parser, const CType *type, Callable *constructor, ExprList arguments,
                            bool zeroes_first, SourceLoc loc)
{
    if (is_trivial(constructor))
        check_call_access(parser, constructor, NULL, loc);
    if (is_trivial(constructor) && constructor->special == SPECIAL_DEFAULT)
        return value_from(parser, type, (Initializer){.leaves_rest_unset = !zeroes_first}, loc);
    if (is_trivial(constructor))
        return make_rvalue(parser,
                           pointee(parser, copy_initialize(parser, constructor->type->parameters[0], arguments.at[0])));
    if (!check_concrete(parser, class_of(type), loc))
        return error_expr(parser, loc);
    Making making = begin_making(parser, type, loc);
    /* Passing an argument may call for the same constructor again. */
    begin_nested(parser);
    Expr *call = call_callable(parser, constructor, making.object, arguments, loc);
    end_nested(parser);
    /* It is the class that makes its other parts, and it may use more of them. */
    const Template *substituted = parser->cxx->context.substituted;
    parser->cxx->context.substituted = NULL;
    Expr *construction = with_other_members(parser, making.object, constructor->owner, call);
    parser->cxx->context.substituted = substituted;
    return end_making(parser, making, construction, zeroes_first);
}

static Callable *require_constructor(Parser *parser, const CType *type, EntityList candidates, const CallSite *site)
{
    return require_overload(parser, candidates, site,
                            arena_printf(&parser->scratch, "constructor of %s", quoted(parser, type)));
}

static Expr *construct_from(Parser *parser, const CType *type, CallSite site, bool may_zero)
{
    if (!require_complete(parser, type, site.loc, "object"))
        return error_expr(parser, site.loc);
    Class *record = class_of(type);
    Expr *only = site.arguments.count == 1 ? site.arguments.at[0] : NULL;
    bool copies = only && class_of(only->type) == record;
    bool is_plain =
        record->is_aggregate && record->has_trivial_copy && !record->lacks_copy && !checks_access(parser, record);
    if (copies && (!only->is_lvalue || is_plain))
        return make_rvalue(parser, only);
    Callable *constructor = require_constructor(parser, type, record->constructors, &site);
    if (!constructor)
        return error_expr(parser, site.loc);
    return by_constructor(parser, type, constructor, site.arguments, may_zero && constructor->is_defaulted, site.loc);
}

/* ---- By default ---- */

static Expr *default_element(Parser *parser, Expr *element, Expr *unused)
{
    (void)unused;
    return construct(parser, element, default_initialize(parser, element->type, element->loc));
}

static Expr *default_array(Parser *parser, const CType *type, bool zeroes_first, SourceLoc loc)
{
    Making making = begin_making(parser, type, loc);
    return end_making(parser, making, for_each_element(parser, making.object, NULL, false, default_element),
                      zeroes_first);
}

static bool needs_constructor(Parser *parser, const CType *type, SourceLoc loc)
{
    Class *record = class_of(innermost_element(type));
    return record && complete_class(parser, record, loc) &&
           (!record->has_trivial_default || checks_access(parser, record));
}

Expr *default_initialize(Parser *parser, const CType *type, SourceLoc loc)
{
    if (type->reference)
        return fail_at(parser, loc, "a reference must be initialized");
    if (!needs_constructor(parser, type, loc) || !type->is_complete)
        return NULL;
    return type->kind == CTYPE_ARRAY ? default_array(parser, type, false, loc)
                                     : construct_from(parser, type, (CallSite){.loc = loc}, false);
}

Expr *value_initialize(Parser *parser, const CType *type, SourceLoc loc)
{
    if (type->reference)
        return default_initialize(parser, type, loc);
    if (ctype_is_scalar(type))
        return apply_cast(parser, CAST_ANY, type, make_integer(parser, 0, basic_type(parser, CTYPE_INT), loc), loc);
    if (type->kind == CTYPE_ERROR || !require_complete(parser, type, loc, "object"))
        return error_expr(parser, loc);
    if (!needs_constructor(parser, type, loc))
        return value_from(parser, type, (Initializer){0}, loc);
    return type->kind == CTYPE_ARRAY ? default_array(parser, type, true, loc)
                                     : construct_from(parser, type, (CallSite){.loc = loc}, true);
}

/* Null if the member has no initializer. */
Expr *default_member_value(Parser *parser, Class *record, uint32_t index, Expr *object)
{
    if (!record->initializers.at[index])
        return NULL;
    NameScope *scope = new_scope(parser, SCOPE_BLOCK, record->scope);
    Expr *self = make_temporary(parser, ctype_pointer(parser->types, object->type), pointer_to_object(parser, object));
    declare_name(parser, scope, parser->cxx->this_name, (Entity){ENTITY_VALUE, .decl = self->decl});
    Detour detour = begin_detour(parser, scope, record->initializers.at[index]);
    const Member *member = &record->tag->members[index];
    Expr *value = initial_value(parser, member->type, parse_written_initializer(parser), member->loc);
    end_detour(parser, &detour);
    return self->decl->is_mentioned ? sequence(parser, self, value) : value;
}

static Expr *copy_element(Parser *parser, Expr *element, Expr *source)
{
    return construct(parser, element, copy_initialize(parser, element->type, source));
}

static Expr *copy_of_array(Parser *parser, Expr *array)
{
    Making making = begin_making(parser, array->type, array->loc);
    return end_making(parser, making, for_each_element(parser, making.object, array, false, copy_element), false);
}

/* ---- From a value ---- */

static Expr *report_mismatch(Parser *parser, const CType *type, const Expr *value)
{
    if (is_error(value) || type->kind == CTYPE_ERROR)
        return error_expr(parser, value->loc);
    if (value->kind == EXPR_UNRESOLVED)
        return fail_at(parser, value->loc, "cannot convert %s to %s",
                       list_of(value) ? "this list" : "any of these functions", quoted(parser, type));
    return fail_at(parser, start_of(value), "cannot convert %s %s to %s", category_text(value),
                   quoted(parser, value->type), quoted(parser, type));
}

static Expr *convert(Parser *parser, const CType *type, Expr *value, UserConversions users);

static Expr *from_list(Parser *parser, const CType *type, Expr *list, UserConversions users)
{
    ExprList items = list_of(list)->items;
    Class *record = class_of(type);
    if (record && !require_complete(parser, type, list->loc, "object"))
        return error_expr(parser, list->loc);
    bool is_copy = record && items.count == 1 && reference_distance(parser, items.at[0]->type, type) >= 0;
    if (IS_AMONG(type->kind, CTYPE_ARRAY, CTYPE_VECTOR) || (record && record->is_aggregate && !is_copy))
        return initialize_aggregate(parser, type, list);
    if (list_element(type) && !is_copy)
        return make_initializer_list(parser, type, list);
    CallSite site = {.arguments = items};
    EntityList candidates = record ? candidates_for_list(parser, record->constructors, list, &site) : (EntityList){0};
    if (record && candidates.at != record->constructors.at) {
        Callable *constructor = require_constructor(parser, type, candidates, &site);
        return constructor ? by_constructor(parser, type, constructor, site.arguments, false, list->loc)
                           : error_expr(parser, list->loc);
    }
    if (!items.count)
        return value_initialize(parser, type, list->loc);
    if (record)
        return construct_from(parser, type, site, false);
    if (items.count > 1)
        return report_mismatch(parser, type, list);
    return check_narrowing(parser, type, items.at[0]) ? convert(parser, type, items.at[0], users)
                                                      : error_expr(parser, list->loc);
}

static Expr *bind_reference(Parser *parser, const CType *type, Expr *value, UserConversions users)
{
    const CType *to = type->element;
    if (list_of(value) && list_of(value)->items.count == 1 &&
        reference_distance(parser, list_of(value)->items.at[0]->type, to) >= 0)
        value = list_of(value)->items.at[0];
    Conversion conversion = rank_conversion(parser, value, type, users);
    if (conversion.rank == RANK_NONE && !list_of(value))
        return report_mismatch(parser, type, value);
    if (conversion.user && conversion.user->role == ROLE_CONVERSION)
        value = call_callable(parser, conversion.user, value, (ExprList){0}, value->loc);
    if (value->kind == EXPR_UNRESOLVED || reference_distance(parser, value->type, to) < 0 || bit_field_of(value) ||
        value->kind == EXPR_ELEMENT)
        value = convert(parser, unqualified(parser, to), value, users);
    check_base_access(parser, value->type, to, value->loc);
    value = materialize(parser, value);
    return convert_to(parser, pointer_to_object(parser, class_of(to) ? as_base(parser, value, class_of(to)) : value),
                      ctype_pointer(parser->types, to));
}

static Expr *from_overloads(Parser *parser, const CType *type, Expr *overloads)
{
    Callable *chosen = choose_overload_for(parser, overloads, type);
    if (chosen && chosen->has_object && overloads->unresolved->is_member_pointer)
        return pointer_to_method(parser, chosen, overloads->loc);
    return chosen && !chosen->has_object ? function_designator(parser, chosen, overloads->loc)
                                         : resolved(parser, overloads);
}

static Expr *convert(Parser *parser, const CType *type, Expr *value, UserConversions users)
{
    if (overloads_of(value))
        value = from_overloads(parser, referred(type), value);
    if (is_error(value) || type->kind == CTYPE_ERROR)
        return error_expr(parser, value->loc);
    if (type->reference)
        return bind_reference(parser, type, value, users);
    type = unqualified(parser, type);
    if (list_of(value))
        return from_list(parser, type, value, users);
    if (type->kind == CTYPE_ARRAY && value->kind == EXPR_STRING)
        return initialize_aggregate(parser, type, value);
    if (type->kind == CTYPE_ARRAY && same_unqualified(type, value->type))
        return value->is_lvalue ? copy_of_array(parser, value) : value;
    Conversion conversion = rank_conversion(parser, value, type, users);
    if (conversion.rank == RANK_NONE)
        return report_mismatch(parser, type, value);
    if (conversion.user && conversion.user->role == ROLE_CONVERSION)
        return convert(parser, type, call_callable(parser, conversion.user, value, (ExprList){0}, value->loc),
                       ONLY_STANDARD);
    if (class_of(type))
        return construct_from(parser, type,
                              (CallSite){value->loc, .arguments = list_with(parser, value, NULL),
                                         .skips_explicit = true, .is_converting = true},
                              false);
    value = make_rvalue(parser, value);
    if (type->kind == CTYPE_POINTER && conversion.distance && class_of(type->element)) {
        check_base_access(parser, value->type->element, type->element, value->loc);
        return convert_class_pointer(parser, value, type, true);
    }
    return type->kind == CTYPE_BOOL && !type->tag ? to_bool(parser, value) : convert_to(parser, value, type);
}

Expr *copy_initialize(Parser *parser, const CType *type, Expr *value)
{
    return convert(parser, type, value, ALSO_IMPLICIT);
}

/* The argument's conversion function, if the class has no constructor for it but one that would copy its result. */
static Callable *direct_conversion(Parser *parser, const CType *type, const CallSite *site)
{
    Expr *only = site->arguments.at[0];
    if (site->arguments.count > 1 || reference_distance(parser, only->type, type) >= 0 ||
        !try_completing(parser, class_of(type), site->loc))
        return NULL;
    Callable *function = find_conversion_function(parser, only, type, ALSO_EXPLICIT);
    const Callable *constructor = function ? resolve_overloads(parser, class_of(type)->constructors, site).best : NULL;
    return !constructor || constructor->special ? function : NULL;
}

Expr *direct_initialize(Parser *parser, const CType *type, ExprList arguments, SourceLoc loc)
{
    if (!arguments.count)
        return value_initialize(parser, type, loc);
    /* In `T({1})`, the list is a constructor's argument. */
    bool is_list = arguments.count == 1 && list_of(arguments.at[0]) && !arguments.at[0]->is_parenthesized;
    if (class_of(type) && !is_list) {
        CallSite site = {loc, .arguments = arguments};
        Callable *function = direct_conversion(parser, type, &site);
        return function ? convert(parser, type, call_callable(parser, function, arguments.at[0], (ExprList){0}, loc),
                                  ONLY_STANDARD)
                        : construct_from(parser, type, site, false);
    }
    if (arguments.count > 1)
        return type->kind == CTYPE_ERROR ? error_expr(parser, loc)
                                         : fail_at(parser, loc, "%s takes only one initializer", quoted(parser, type));
    return convert(parser, type, arguments.at[0], ALSO_EXPLICIT);
}
