/* Debug records for the functions, variables and types that the code uses. */
#include "ir/debug.h"
#include "lower/lowering.h"

static DebugId add(const UnitLowering *unit, DebugId parent, DebugRecord record)
{
    return debug_add(unit->module, parent, record);
}

/* ---- Types. `fl` is null outside a function. ---- */

static DebugId describe_type(UnitLowering *unit, const FunctionLowering *fl, const CType *type);

static DebugId describe_base_type(const UnitLowering *unit, const CType *type)
{
    DebugEncoding encoding = type->is_signed ? DEBUG_SIGNED : DEBUG_UNSIGNED;
    if (type->kind == CTYPE_BOOL)
        encoding = DEBUG_BOOLEAN;
    else if (type->size == 1)
        encoding = type->is_signed ? DEBUG_SIGNED_CHAR : DEBUG_UNSIGNED_CHAR;
    else if (!ctype_is_integer(type))
        encoding = type->kind == CTYPE_COMPLEX ? DEBUG_COMPLEX : DEBUG_FLOAT;
    const Name *name = intern_string(&unit->context->names, ctype_text(unit->module->arena, type));
    return add(unit, 0, (DebugRecord){.kind = DEBUG_BASE_TYPE, .encoding = encoding, .name = name, .size = type->size});
}

static DebugId describe_array(UnitLowering *unit, const FunctionLowering *fl, const CType *type)
{
    DebugId element = describe_type(unit, fl, type->element);
    DebugId array =
        add(unit, 0, (DebugRecord){.kind = DEBUG_ARRAY, .type = element, .is_vector = type->kind == CTYPE_VECTOR});
    DebugRecord dimension = {.kind = DEBUG_DIMENSION, .number = (int64_t)type->length};
    dimension.is_incomplete = !type->is_complete || type->length_variable;
    if (fl && type->length_variable && type->length_variable->function == fl->decl)
        dimension.length_variable = fl->locals[type->length_variable->index].debug_record;
    add(unit, array, dimension);
    return array;
}

static DebugId describe_function_type(UnitLowering *unit, const CType *type)
{
    DebugId result = describe_type(unit, NULL, type->element);
    DebugId id =
        add(unit, 0, (DebugRecord){.kind = DEBUG_FUNCTION_TYPE, .type = result, .has_prototype = type->has_prototype});
    for (uint32_t i = 0; i < type->parameter_count; i++)
        add(unit, id, (DebugRecord){.kind = DEBUG_PARAMETER, .type = describe_type(unit, NULL, type->parameters[i])});
    if (type->is_variadic)
        add(unit, id, (DebugRecord){.kind = DEBUG_MORE_PARAMETERS});
    return id;
}

/* Members are described later, since structs may refer to one another without end. */
static DebugId describe_tag(UnitLowering *unit, const CType *type)
{
    const Tag *tag = type->tag;
    DebugRecord record = {.name = tag->name, .loc = tag->loc, .size = type->size, .is_incomplete = !type->is_complete};
    record.kind = tag->is_enum ? DEBUG_ENUMERATION : type->kind == CTYPE_UNION ? DEBUG_UNION : DEBUG_STRUCT;
    if (tag->is_enum)
        record.type = describe_type(unit, NULL, unit->tree->types.basic[type->kind]);
    array_push(&unit->arena, &unit->undescribed_tags, tag);
    return add(unit, 0, record);
}

static DebugId describe_plain_type(UnitLowering *unit, const FunctionLowering *fl, const CType *type)
{
    if (type->tag)
        return describe_tag(unit, type);
    switch (type->kind) {
    case CTYPE_VOID: return 0;
    case CTYPE_NULLPTR: return add(unit, 0, (DebugRecord){.kind = DEBUG_POINTER, .size = type->size});
    case CTYPE_POINTER:
        return add(
            unit, 0,
            (DebugRecord){.kind = DEBUG_POINTER, .size = type->size, .type = describe_type(unit, fl, type->element)});
    case CTYPE_ARRAY:
    case CTYPE_VECTOR: return describe_array(unit, fl, type);
    case CTYPE_FUNCTION: return describe_function_type(unit, type);
    default: return describe_base_type(unit, type);
    }
}

static DebugId describe_typedef(UnitLowering *unit, const FunctionLowering *fl, const Decl *alias, const CType *named)
{
    DebugId id = (DebugId)map_get(&unit->debug_types, (uintptr_t)alias).number;
    if (id && !named->is_variably_modified)
        return id;
    /* The typedef's own type may be the copy that carries its name. */
    CType meaning = *alias->type;
    if (meaning.alias == alias)
        meaning.alias = NULL;
    const CType *kept = arena_copy(&unit->arena, &meaning, sizeof meaning);
    id = add(unit, 0,
             (DebugRecord){
                 .kind = DEBUG_TYPEDEF, .name = alias->name, .loc = alias->loc, .type = describe_type(unit, fl, kept)});
    map_slot(&unit->arena, &unit->debug_types, (uintptr_t)alias)->number = id;
    return id;
}

static DebugId describe_type(UnitLowering *unit, const FunctionLowering *fl, const CType *type)
{
    DebugId id = (DebugId)map_get(&unit->debug_types, (uintptr_t)type).number;
    if (id && !type->is_variably_modified)
        return id;
    unsigned qualifiers = type->qualifiers & ~(unsigned)QUALIFIER_BIG_ENDIAN;
    if (type->alias) {
        id = describe_typedef(unit, fl, type->alias, type);
        qualifiers &= ~(unsigned)type->alias->type->qualifiers;
    } else if (type->kind == CTYPE_ARRAY) {
        id = describe_array(unit, fl, type);
        qualifiers = 0;
    } else {
        id = type == type->plain ? describe_plain_type(unit, fl, type) : describe_type(unit, fl, type->plain);
    }
    for (DebugKind kind = DEBUG_CONST; qualifiers; kind++, qualifiers >>= 1) {
        if (qualifiers & 1)
            id = add(unit, 0, (DebugRecord){.kind = kind, .type = id});
    }
    map_slot(&unit->arena, &unit->debug_types, (uintptr_t)type)->number = id;
    return id;
}

void describe_tags(UnitLowering *unit)
{
    while (unit->undescribed_tags.count) {
        const Tag *tag = array_pop(&unit->undescribed_tags);
        DebugId id = describe_type(unit, NULL, tag->type);
        for (uint32_t i = 0; i < tag->enumerators.count; i++) {
            const Decl *enumerator = tag->enumerators.at[i];
            add(unit, id,
                (DebugRecord){
                    .kind = DEBUG_ENUMERATOR, .name = enumerator->name, .number = (int64_t)enumerator->value});
        }
        for (const Member *member = tag->members; member < tag->members + tag->member_count; member++) {
            DebugRecord record = {
                .kind = DEBUG_MEMBER, .name = member->name, .type = describe_type(unit, NULL, member->type)};
            record.number = (int64_t)(member->is_bit_field ? member->offset * 8 + member->bit_offset : member->offset);
            record.bit_width = member->is_bit_field ? member->bit_width : 0;
            if (member->name || !member->is_bit_field)
                add(unit, id, record);
        }
    }
}

/* ---- Functions and variables ---- */

void describe_function(FunctionLowering *fl)
{
    UnitLowering *unit = fl->unit;
    const Decl *decl = fl->decl;
    Global *global = fl->fn->global;
    DebugRecord record = {.kind = DEBUG_FUNCTION, .name = global->name, .loc = global->loc ? global->loc : decl->loc};
    if (unit->globals[decl->index] == global || map_get(&unit->wrapper_copies, decl->index).pointer == global) {
        record.name = decl->name;
        record.type = describe_type(unit, NULL, decl->type->element);
        record.has_prototype = decl->type->has_prototype;
    }
    global->debug_record = add(unit, 0, record);
    fl->debug_scope = unit->options->optimize ? 0 : global->debug_record;
    /* Optimized code does not say where its parameters are, but a debugger needs their types to call it. */
    for (uint32_t i = 0; !fl->debug_scope && record.name == decl->name && i < decl->body->parameter_count; i++) {
        const Decl *parameter = decl->body->parameters[i];
        DebugId type = describe_type(unit, NULL, parameter->type);
        add(unit, global->debug_record, (DebugRecord){.kind = DEBUG_PARAMETER, .name = parameter->name, .type = type});
    }
    if (record.name == decl->name && decl->type->is_variadic)
        add(unit, global->debug_record, (DebugRecord){.kind = DEBUG_MORE_PARAMETERS});
}

void describe_static_variable(UnitLowering *unit, const FunctionLowering *fl, const Decl *variable)
{
    Global *global = global_for_decl(unit, variable);
    if (!variable->name || global->debug_record)
        return;
    DebugRecord record = {.kind = DEBUG_VARIABLE, .name = variable->name, .loc = variable->loc, .global = global};
    record.type = describe_type(unit, fl, variable->type);
    DebugId parent = variable->function && unit->globals[variable->function->index]
                         ? unit->globals[variable->function->index]->debug_record
                         : 0;
    global->debug_record = add(unit, fl ? fl->debug_scope : parent, record);
}

void describe_variable(FunctionLowering *fl, const Decl *variable, Value address)
{
    if (!variable->name && variable->type->kind != CTYPE_ULONG)
        return;
    bool is_parameter = variable->is_parameter && fl->unit->globals[fl->decl->index] == fl->fn->global;
    DebugRecord record = {
        .kind = is_parameter ? DEBUG_PARAMETER : DEBUG_VARIABLE, .name = variable->name, .loc = variable->loc};
    record.type = describe_type(fl->unit, fl, variable->type);
    Value slot = address;
    if (op_of(fl->fn, address) != OP_SLOT || inst_of(fl->fn, address)->immediate.debug_record) {
        if (flow_is_dead(fl))
            return;
        record.is_indirect = true;
        slot = add_slot(fl->fn, sizeof(uint64_t), sizeof(uint64_t));
        build_store(&fl->b, slot, address, natural_access(TYPE_PTR));
    }
    DebugId id = add(fl->unit, variable->name ? fl->debug_scope : fl->fn->global->debug_record, record);
    inst_of(fl->fn, slot)->immediate.debug_record = id;
    if (variable->storage == STORAGE_AUTOMATIC)
        fl->locals[variable->index].debug_record = id;
}

DebugId open_debug_scope(FunctionLowering *fl, SourceLoc first, SourceLoc last)
{
    DebugId outer = fl->debug_scope;
    if (outer)
        fl->debug_scope = add(fl->unit, outer, (DebugRecord){.kind = DEBUG_SCOPE, .loc = first, .end_loc = last});
    return outer;
}
