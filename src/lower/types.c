/* C's types as the IR sees them: value types, accesses with their alias classes, layouts and signatures. */
#include "lower/lowering.h"

Type lower_type(const UnitLowering *unit, const CType *type)
{
    switch (type->kind) {
    case CTYPE_VOID: return TYPE_VOID;
    case CTYPE_BF16: /* only to hold the bits: see `convert_rvalue` */
    case CTYPE_FP16:
    case CTYPE_FLOAT16: return TYPE_F16;
    case CTYPE_FLOAT: return TYPE_F32;
    case CTYPE_DOUBLE: return TYPE_F64;
    case CTYPE_LDOUBLE: return TYPE_F80;
    case CTYPE_COMPLEX: return lower_type(unit, type->element);
    case CTYPE_POINTER: return pointer_type(unit->module->target, (AddressSpace)type->element->address_space);
    case CTYPE_VECTOR:
        if (type->length > MAX_LANES)
            report_fatal(diagnostics_of(unit), 0, "vectors of more than %d elements are not supported", MAX_LANES);
        return vector_type(lower_type(unit, type->element), (uint32_t)type->length);
    default: return ctype_is_integer(type) ? integer_type((uint32_t)type->size * 8) : TYPE_PTR;
    }
}

Type passed_type(const UnitLowering *unit, const CType *type)
{
    /* To the IR a vector of one element is a scalar, but System V passes __m64 in a vector register. */
    if (type->kind == CTYPE_VECTOR && type->length == 1 && type->size >= 8 && ctype_is_integer(type->element) &&
        !target_is_gpu(unit->module->target))
        return vector_type(TYPE_I32, (uint32_t)type->size / 4);
    return lower_type(unit, type);
}

static AliasType alias_type_of(const CType *type)
{
    static const uint8_t classes[CTYPE_FUNCTION + 1] = {
        [CTYPE_BOOL] = ALIAS_BOOL,       [CTYPE_SHORT] = ALIAS_SHORT,
        [CTYPE_USHORT] = ALIAS_SHORT,    [CTYPE_INT] = ALIAS_INT,
        [CTYPE_UINT] = ALIAS_INT,        [CTYPE_LONG] = ALIAS_LONG,
        [CTYPE_ULONG] = ALIAS_LONG,      [CTYPE_LLONG] = ALIAS_LONG,
        [CTYPE_ULLONG] = ALIAS_LONG,     [CTYPE_INT128] = ALIAS_INT128,
        [CTYPE_UINT128] = ALIAS_INT128,  [CTYPE_FP16] = ALIAS_HALF,
        [CTYPE_FLOAT16] = ALIAS_HALF,    [CTYPE_FLOAT] = ALIAS_FLOAT,
        [CTYPE_DOUBLE] = ALIAS_DOUBLE,   [CTYPE_LDOUBLE] = ALIAS_LONG_DOUBLE,
        [CTYPE_POINTER] = ALIAS_POINTER,
    };
    if (type->may_alias)
        return ALIAS_ANY;
    return (AliasType)classes[type->kind == CTYPE_COMPLEX ? type->element->kind : type->kind];
}

Access access_for_type(const UnitLowering *unit, const CType *type)
{
    Access access = aligned_access(type->alignment);
    access.is_volatile = (type->qualifiers & QUALIFIER_VOLATILE) || (type->tag && type->tag->has_volatile_member);
    if (!unit->options->no_strict_aliasing)
        access.alias_type = alias_type_of(type);
    return access;
}

typedef Array(LayoutField) LayoutFields;

static Layout layout_of(UnitLowering *unit, const CType *type);

static void add_field(UnitLowering *unit, LayoutFields *fields, uint64_t offset, Type type)
{
    /* Unions repeat fields, and nested ones would do so exponentially. */
    for (uint32_t i = 0; i < fields->count; i++) {
        if (fields->at[i].offset == offset && fields->at[i].type == type)
            return;
    }
    array_push(&unit->arena, fields, (LayoutField){(uint32_t)offset, type});
}

static void add_fields(UnitLowering *unit, LayoutFields *fields, uint64_t offset, const CType *type)
{
    if (!type->size)
        return;
    if (ctype_is_record(type)) {
        Layout inner = layout_of(unit, type);
        for (uint32_t i = 0; i < inner.field_count; i++)
            add_field(unit, fields, offset + inner.fields[i].offset, inner.fields[i].type);
    } else if (is_aggregate(type)) {
        for (uint64_t at = 0; at < type->size; at += type->element->size)
            add_fields(unit, fields, offset + at, type->element);
    } else {
        add_field(unit, fields, offset, passed_type(unit, type));
    }
}

static void add_members(UnitLowering *unit, LayoutFields *fields, const Tag *tag)
{
    for (const Member *member = tag->members; member < tag->members + tag->member_count; member++) {
        if (!member->is_bit_field)
            add_fields(unit, fields, member->offset, member->type);
        for (uint32_t bit = 0;
             member->is_bit_field && member->bit_width && bit < member->bit_offset + member->bit_width; bit += 8)
            add_field(unit, fields, member->offset + bit / 8, TYPE_I8);
    }
}

static Layout layout_of(UnitLowering *unit, const CType *type)
{
    if (type->tag && unit->layouts[type->tag->index].align)
        return unit->layouts[type->tag->index];
    LayoutFields fields = {0};
    if (type->size <= LARGEST_LAYOUT_WITH_FIELDS && type->tag)
        add_members(unit, &fields, type->tag);
    else if (type->size <= LARGEST_LAYOUT_WITH_FIELDS)
        add_fields(unit, &fields, 0, type);
    Layout layout = {type->size, max_u32(type->plain->alignment, 1), type->kind == CTYPE_COMPLEX, fields.count,
                     fields.at};
    if (type->tag)
        unit->layouts[type->tag->index] = layout;
    return layout;
}

static Param lower_parameter(UnitLowering *unit, const CType *type)
{
    if (is_aggregate(type))
        return (Param){.type = TYPE_PTR, .passing = PASS_BY_VALUE, .layout = layout_of(unit, type)};
    Param param = {.type = passed_type(unit, type)};
    if (ctype_is_integer(type) && type->size < 4)
        param.attributes = type->is_signed ? PARAM_SIGN_EXTENDED : PARAM_ZERO_EXTENDED;
    return param;
}

/* What a function's declaration promises about its pointer parameter at `position`. */
static uint8_t promises_about(const UnitLowering *unit, const Decl *function, uint32_t position)
{
    const FunctionBody *body = function->body;
    uint8_t attributes = 0;
    if (body && position < body->parameter_count && body->parameters[position]->type->qualifiers & QUALIFIER_RESTRICT)
        attributes |= PARAM_NOALIAS;
    /* A check that reports a broken promise and carries on must not find the optimizer relying on it. */
    bool is_checked = unit->command_options->checks & CHECK_NONNULL_ARGUMENTS;
    if (!is_checked && promises_nonnull(function, position) && !options_of_function(unit, function).keeps_null_checks)
        attributes |= PARAM_NONNULL;
    return attributes;
}

static const Signature *make_signature(UnitLowering *unit, const CType *type, const Decl *function,
                                       uint32_t fixed_count)
{
    Arena scratch = arena_make(unit->arena.pool);
    Param result = lower_parameter(unit, type->element), few[8];
    Param *params =
        type->parameter_count < COUNT_OF(few) ? few : arena_uninitialized(&scratch, Param, type->parameter_count + 1);
    Signature wanted = {.params = params, .results = &result, .is_variadic = type->is_variadic};
    if (result.passing == PASS_BY_VALUE) {
        result.passing = PASS_RESULT;
        params[wanted.param_count++] = has_identity(type->element) ? (Param){.type = TYPE_PTR} : result;
    } else {
        wanted.result_count = result.type != TYPE_VOID;
    }
    wanted.fixed_count = wanted.param_count + fixed_count;
    for (uint32_t i = 0; i < type->parameter_count; i++) {
        Param param = lower_parameter(unit, type->parameters[i]);
        /* The host sends a kernel its arguments' bytes, whatever their class. */
        if (has_identity(type->parameters[i]) && !(function && function->attributes & CATTR_KERNEL))
            param = (Param){.type = TYPE_PTR};
        if (function && type->parameters[i]->kind == CTYPE_POINTER)
            param.attributes |= promises_about(unit, function, i);
        params[wanted.param_count++] = param;
    }
    const Signature *signature = intern_signature(unit->module, wanted);
    arena_release(&scratch);
    return signature;
}

const Signature *lower_signature(UnitLowering *unit, const CType *result, const CType *const *parameters,
                                 uint32_t count, uint32_t fixed_count, bool is_variadic)
{
    CType type = {.kind = CTYPE_FUNCTION,
                  .element = result,
                  .parameters = parameters,
                  .parameter_count = count,
                  .is_variadic = is_variadic};
    return make_signature(unit, &type, NULL, fixed_count);
}

const Signature *signature_for_decl(UnitLowering *unit, const Decl *function)
{
    const Signature **known = &unit->signatures[function->index];
    if (!*known)
        *known = make_signature(unit, function->type, function, function->type->parameter_count);
    return *known;
}

Value to_passed(FunctionLowering *fl, Value value, const CType *type)
{
    return type->kind == CTYPE_VECTOR ? build_reinterpret(&fl->b, passed_type(fl->unit, type), value) : value;
}

Value from_passed(FunctionLowering *fl, Value value, const CType *type)
{
    return type->kind == CTYPE_VECTOR ? build_reinterpret(&fl->b, lower_type(fl->unit, type), value) : value;
}

Value lower_size(FunctionLowering *fl, const CType *type)
{
    if (!type->has_variable_size)
        return const_bits(fl->fn, TYPE_I64, type->size);
    Value length = type->length_variable ? load_place(fl, variable_place(fl, type->length_variable)).value
                                         : const_bits(fl->fn, TYPE_I64, type->length);
    return build_binary_flagged(&fl->b, OP_MUL, FLAG_NUW, length, lower_size(fl, type->element));
}
