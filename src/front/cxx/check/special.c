/* The members that every class has: constructors, assignments and a destructor. A trivial one is done in place, and for
 * any other that the program does not define, a body is made from the class's parts. */
#include "front/cxx/cxx.h"

static Special classify(const Callable *callable)
{
    const Prototype *prototype = callable->prototype;
    if (!prototype->parameters.count)
        return SPECIAL_DEFAULT;
    const CType *first = callable->type->parameters[0];
    if (referred(first)->tag != callable->owner->tag ||
        (prototype->parameters.count > 1 && !prototype->parameters.at[1].default_at))
        return SPECIAL_NONE;
    return first->reference == RVALUE_REFERENCE ? SPECIAL_MOVE : SPECIAL_COPY;
}

typedef struct Declared {
    bool is_declared[SPECIAL_COUNT], is_provided[SPECIAL_COUNT], is_deleted[SPECIAL_COUNT];
    bool any_provided;
} Declared;

static Declared survey(EntityList functions)
{
    Declared declared = {0};
    for (uint32_t i = 0; i < functions.count; i++) {
        Callable *callable = functions.at[i]->kind == ENTITY_FUNCTION ? functions.at[i]->callable : NULL;
        bool is_provided = !callable || (!callable->is_defaulted && !callable->is_deleted);
        Special special = callable ? callable->special = classify(callable) : SPECIAL_NONE;
        declared.is_declared[special] = true;
        declared.is_provided[special] |= is_provided;
        declared.is_deleted[special] |= callable && callable->is_deleted;
        declared.any_provided |= is_provided;
    }
    return declared;
}

static Callable *new_implicit(Parser *parser, Class *record, Identifier *name, Special special)
{
    const CType *own = record->tag->type;
    const CType **parameters = arena_uninitialized(parser->arena, const CType *, 1);
    Prototype *prototype = arena_new(&parser->scratch, Prototype);
    prototype->scope = new_scope(parser, SCOPE_BLOCK, record->scope);
    if (special != SPECIAL_DEFAULT) {
        *parameters = special == SPECIAL_MOVE
                          ? reference_to(parser, own, RVALUE_REFERENCE)
                          : reference_to(parser, qualified(parser, own, QUALIFIER_CONST), LVALUE_REFERENCE);
        Decl *other = new_variable(parser, NULL, *parameters, STORAGE_AUTOMATIC, record->tag->loc);
        array_push(&parser->scratch, &prototype->parameters, (Parameter){.decl = other});
    }
    bool is_assignment = name != parser->cxx->constructor && name != parser->cxx->destructor;
    const CType *result = is_assignment ? reference_to(parser, own, LVALUE_REFERENCE) : basic_type(parser, CTYPE_VOID);
    const CType *type = ctype_function(parser->types, result, parameters, prototype->parameters.count);
    Callable *callable = new_callable(parser, name, type, prototype, record, 0, record->tag->loc);
    callable->special = special;
    callable->is_defaulted = true;
    return callable;
}

static void add_implicit(Parser *parser, Class *record, Identifier *name, Special special, EntityList *list)
{
    Entity entity = {ENTITY_FUNCTION, .callable = new_implicit(parser, record, name, special)};
    Entity *declared = declare_name(parser, record->scope, name, entity);
    array_push(&parser->scratch, list, declared);
}

/* The host's may have been left out, and still count. */
static bool has_left_out(Parser *parser, const Class *record, const Identifier *name, uint32_t parsed_count)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < record->members.count; i++) {
        const Outline *outline = &record->members.at[i]->outline;
        count += outline->kind == OUTLINE_FUNCTION && declared_name(parser, outline, outline->name) == name;
    }
    return count > parsed_count;
}

static void summarize_parts(Parser *parser, Class *record)
{
    record->has_trivial_default = record->has_trivial_copy = record->has_trivial_assignment = !record->is_polymorphic;
    record->has_trivial_destructor = true;
    for (uint32_t i = 0; i < record->members.count; i++) {
        const Outline *outline = &record->members.at[i]->outline;
        record->has_trivial_destructor &= !(outline->is_destructor && outline->words & WORD_VIRTUAL);
    }
    for (uint32_t i = 0; i < record->tag->member_count; i++) {
        const Member *member = &record->tag->members[i];
        const CType *type = innermost_element(member->type);
        const Class *part = class_of(type);
        bool needs_default = !record->initializers.at[i] && record->tag->type->kind != CTYPE_UNION;
        record->lacks_default |= needs_default && (type->reference || (part && part->lacks_default));
        record->lacks_assignment |= type->reference || (part && part->lacks_assignment);
        record->has_trivial_default &= !record->initializers.at[i] && (!part || part->has_trivial_default);
        if (!part)
            continue;
        if (part->restricts_access) {
            record->lacks_default |=
                needs_default && withholds_special(parser, record, member, part->constructors, SPECIAL_DEFAULT);
            record->lacks_copy |= withholds_special(parser, record, member, part->constructors, SPECIAL_COPY);
            record->lacks_assignment |= withholds_special(parser, record, member, part->assignments, SPECIAL_COPY);
        }
        record->lacks_copy |= part->lacks_copy;
        record->provides_copy |= part->provides_copy;
        record->has_trivial_copy &= part->has_trivial_copy;
        record->has_trivial_assignment &= part->has_trivial_assignment;
        record->has_trivial_destructor &= part->has_trivial_destructor;
    }
}

static bool may_take_nothing(const Entity *constructor)
{
    const Callable *callable = constructor->kind == ENTITY_FUNCTION ? constructor->callable : NULL;
    return !callable || (!callable->is_deleted &&
                         (!callable->type->parameter_count || callable->prototype->parameters.at->default_at));
}

/* Deletes the defaulted one of that kind if a part has none. Returns whether the class then has none either. */
static bool delete_if_lacking(EntityList functions, Special special, bool part_lacks)
{
    bool lacks = true;
    for (uint32_t i = 0; i < functions.count; i++) {
        Callable *callable = functions.at[i]->kind == ENTITY_FUNCTION ? functions.at[i]->callable : NULL;
        if (callable && callable->special == special && callable->is_defaulted)
            callable->is_deleted = part_lacks;
        if (special == SPECIAL_DEFAULT ? may_take_nothing(functions.at[i])
                                       : callable && callable->special == special && !callable->is_deleted)
            lacks = false;
    }
    return lacks;
}

static void delete_impossible_members(Class *record)
{
    record->lacks_default = delete_if_lacking(record->constructors, SPECIAL_DEFAULT, record->lacks_default);
    record->lacks_copy = delete_if_lacking(record->constructors, SPECIAL_COPY, record->lacks_copy);
    record->lacks_assignment = delete_if_lacking(record->assignments, SPECIAL_COPY, record->lacks_assignment);
    record->has_trivial_default &= !record->lacks_default;
}

static void inherit_constructors(Parser *parser, Class *record)
{
    for (uint32_t i = 0; i < record->bases.count; i++) {
        EntityList inherited = record->bases.at[i]->constructors;
        for (uint32_t k = 0; k < inherited.count; k++) {
            if (inherited.at[k]->kind != ENTITY_FUNCTION || !inherited.at[k]->callable->special)
                array_push(&parser->scratch, &record->constructors, inherited.at[k]);
        }
    }
}

void declare_special_members(Parser *parser, Class *record)
{
    Cxx *cxx = parser->cxx;
    Identifier *assignment = identifier_named(parser, "operator=");
    record->constructors = look_up_everywhere(parser, record->scope, cxx->constructor);
    record->assignments = look_up_everywhere(parser, record->scope, assignment);
    EntityList destructors = look_up_everywhere(parser, record->scope, cxx->destructor);
    Declared made = survey(record->constructors), assigned = survey(record->assignments),
             destroyed = survey(destructors);
    made.any_provided |= has_left_out(parser, record, cxx->constructor, record->constructors.count);

    summarize_parts(parser, record);
    record->has_trivial_default &=
        !made.is_provided[SPECIAL_DEFAULT] && (made.is_declared[SPECIAL_DEFAULT] || !made.any_provided);
    record->provides_copy |= made.is_provided[SPECIAL_COPY] || made.is_provided[SPECIAL_MOVE];
    record->has_trivial_copy &= !record->provides_copy && !made.is_deleted[SPECIAL_COPY];
    record->has_trivial_assignment &= !assigned.is_provided[SPECIAL_COPY] && !assigned.is_provided[SPECIAL_MOVE];
    record->has_trivial_destructor &= !destroyed.any_provided;
    record->tag->has_identity = !record->has_trivial_copy || !record->has_trivial_destructor;
    record->is_aggregate &= !made.any_provided && !record->inherits_constructors;
    record->is_plain_data &= !made.any_provided && !assigned.is_provided[SPECIAL_COPY] && !destroyed.any_provided;

    bool declares_move = made.is_declared[SPECIAL_MOVE] || assigned.is_declared[SPECIAL_MOVE];
    bool may_move =
        !declares_move && !made.is_declared[SPECIAL_COPY] && !assigned.is_declared[SPECIAL_COPY] && !destructors.count;
    if (!record->constructors.count && !made.any_provided)
        add_implicit(parser, record, cxx->constructor, SPECIAL_DEFAULT, &record->constructors);
    if (!made.is_declared[SPECIAL_COPY] && !declares_move)
        add_implicit(parser, record, cxx->constructor, SPECIAL_COPY, &record->constructors);
    if (may_move && (!record->has_trivial_copy || record->lacks_copy))
        add_implicit(parser, record, cxx->constructor, SPECIAL_MOVE, &record->constructors);
    if (!assigned.is_declared[SPECIAL_COPY] && !declares_move)
        add_implicit(parser, record, assignment, SPECIAL_COPY, &record->assignments);
    if (may_move && (!record->has_trivial_assignment || record->lacks_assignment))
        add_implicit(parser, record, assignment, SPECIAL_MOVE, &record->assignments);
    if (!destructors.count)
        add_implicit(parser, record, cxx->destructor, SPECIAL_DEFAULT, &destructors);
    if (destructors.at[0]->kind != ENTITY_FUNCTION)
        report_fatal(parser->diagnostics, record->tag->loc, "a destructor cannot be a template");
    record->destructor = destructors.at[0]->callable;
    if (record->inherits_constructors)
        inherit_constructors(parser, record);
    delete_impossible_members(record);
}

bool is_trivial(const Callable *callable)
{
    const Class *record = callable->owner;
    if (!callable->is_defaulted || callable->is_deleted || !record)
        return false;
    if (callable->role == ROLE_DESTRUCTOR)
        return record->has_trivial_destructor;
    if (callable->role != ROLE_CONSTRUCTOR)
        return record->has_trivial_assignment;
    return callable->special == SPECIAL_DEFAULT ? record->has_trivial_default : record->has_trivial_copy;
}

/* ---- Arrays ---- */

static Expr *element_at(Parser *parser, Expr *array, Expr *index)
{
    Expr *first = make_cast(parser, pointer_to_object(parser, array),
                            ctype_pointer(parser->types, innermost_element(array->type)), array->loc);
    Expr *element = pointee(parser, make_binary(parser, EXPR_ADD, first, index, array->loc));
    element->is_expiring = array->is_expiring;
    return element;
}

Expr *counting_loop(Parser *parser, StmtList start, Expr *end, ExprKind step, Expr *effect)
{
    SourceLoc loc = end->loc;
    Expr *index = make_reference(parser, start.last->decl, loc);
    StmtList body = {0};
    append_expression(parser, &body, effect);
    Stmt *loop = new_stmt(parser, STMT_FOR, loc);
    loop->start = start.first;
    loop->condition = make_binary(parser, EXPR_NOT_EQUAL, index, end, loc);
    loop->step = make_increment(parser, step, index, false, loc);
    loop->body = body.first ? body.first : new_stmt(parser, STMT_EMPTY, loc);
    Expr *expr = new_expr(parser, EXPR_STATEMENTS, basic_type(parser, CTYPE_VOID), loc);
    expr->block = new_stmt(parser, STMT_BLOCK, loc);
    expr->block->body = loop;
    return expr;
}

Expr *for_each_element(Parser *parser, Expr *array, Expr *other, bool is_backwards, ElementAction *action)
{
    if (array->type->kind != CTYPE_ARRAY)
        return action(parser, array, other);
    SourceLoc loc = array->loc;
    const CType *index_type = basic_type(parser, CTYPE_LONG);
    Int128 count = array->type->size / innermost_element(array->type)->size;
    CxxContext *context = &parser->cxx->context;
    uint32_t outer_first = context->first_temporary;
    context->first_temporary = parser->cxx->temporaries.count;
    StmtList start = {0};
    Decl *counter =
        declare_hidden(parser, index_type, make_integer(parser, is_backwards ? count - 1 : 0, index_type, loc), &start);
    Expr *index = make_reference(parser, counter, loc);
    Expr *effect = action(parser, element_at(parser, array, index), other ? element_at(parser, other, index) : NULL);
    Expr *loop = counting_loop(parser, start, make_integer(parser, is_backwards ? -1 : count, index_type, loc),
                               is_backwards ? EXPR_SUBTRACT : EXPR_ADD, effect);
    context->first_temporary = outer_first;
    return loop;
}

/* ---- Destruction ---- */

bool has_mutable_part(const CType *type)
{
    const Class *record = class_of(innermost_element(type));
    return record && record->has_mutable_part;
}

bool needs_destruction(const CType *type)
{
    const Class *record = class_of(innermost_element(type));
    return record && record->destructor && !record->has_trivial_destructor;
}

static Expr *destroy_one(Parser *parser, Expr *object, Expr *unused)
{
    (void)unused;
    return call_callable(parser, class_of(object->type)->destructor, object, (ExprList){0}, object->loc);
}

Expr *destroy(Parser *parser, Expr *object)
{
    return for_each_element(parser, object, NULL, true, destroy_one);
}

Expr *destroy_members(Parser *parser, Expr *object)
{
    const Tag *tag = object->type->tag;
    Expr *effect = no_effect(parser, object->loc);
    for (uint32_t i = 0; i < tag->member_count && tag->type->kind != CTYPE_UNION; i++) {
        if (needs_destruction(tag->members[i].type))
            effect = sequence(parser, destroy(parser, raw_member(parser, object, &tag->members[i])), effect);
    }
    return effect;
}

/* ---- Construction and assignment ---- */

Expr *construct(Parser *parser, Expr *object, Expr *value)
{
    if (!value || is_error(value) || is_error(object))
        return value && !is_error(value) ? object : value;
    /* An empty base shares its byte with others. */
    if (class_of(object->type) && !object->type->tag->data_size && !object->type->tag->has_identity && !is_fresh(value))
        return value;
    Expr *store = new_binary(parser, EXPR_ASSIGN, unqualified(parser, object->type), object, value, value->loc);
    store->constructs = IS_AMONG(object->type->kind, CTYPES_AGGREGATE);
    if (store->constructs)
        store->type = basic_type(parser, CTYPE_VOID);
    return store;
}

Expr *initialize_member_by_default(Parser *parser, Expr *object, uint32_t index)
{
    Class *record = class_of(object->type);
    const Member *member = &record->tag->members[index];
    Expr *value = default_member_value(parser, record, index, object);
    if (!value && object->type->kind != CTYPE_UNION && !member->type->reference)
        value = default_initialize(parser, unqualified(parser, member->type), object->loc);
    return construct(parser, raw_member(parser, object, member), value);
}

static Expr *copy_one(Parser *parser, Expr *target, Expr *source)
{
    if (target->type->reference)
        return construct(parser, target, make_rvalue(parser, source));
    return construct(parser, target,
                     direct_initialize(parser, target->type, list_with(parser, source, NULL), source->loc));
}

static Expr *assign_one(Parser *parser, Expr *target, Expr *source)
{
    return apply_operator(parser, TOKEN_ASSIGN, target, source, source->loc);
}

void generate_special_member(Parser *parser, Callable *callable, StmtList *statements)
{
    const Tag *tag = callable->owner->tag;
    SourceLoc loc = callable->decl->loc;
    Expr *self = make_reference(parser, callable->self, loc), *object = pointee(parser, self);
    Expr *other = callable->prototype->parameters.count
                      ? variable_lvalue(parser, callable->prototype->parameters.at[0].decl, loc)
                      : NULL;
    if (callable->special == SPECIAL_MOVE)
        other = as_expiring(parser, other);
    for (uint32_t i = 0; i < tag->member_count && callable->role != ROLE_DESTRUCTOR; i++) {
        const Member *member = &tag->members[i];
        if (!other)
            append_expression(parser, statements, initialize_member_by_default(parser, object, i));
        else if ((member->name || !member->is_bit_field) && !is_table_address(callable->owner, i))
            append_expression(parser, statements,
                              for_each_element(parser, raw_member(parser, object, member),
                                               raw_member(parser, other, member), false,
                                               callable->role == ROLE_CONSTRUCTOR ? copy_one : assign_one));
        if (callable->role == ROLE_CONSTRUCTOR)
            append_expression(parser, statements, point_to_tables_after(parser, object, i));
    }
    if (callable->role != ROLE_PLAIN)
        return;
    Stmt *result = new_stmt(parser, STMT_RETURN, loc);
    result->expr = make_rvalue(parser, self);
    append_stmt(statements, result);
}
