#include "front/tree/type.h"

#include "base/bits.h"

static CType *new_type(CTypes *types, CTypeKind kind, uint64_t size, uint32_t alignment, const CType *element)
{
    CType *type = arena_new(types->arena, CType);
    type->kind = kind;
    type->size = size;
    type->alignment = alignment;
    type->is_complete = true;
    type->plain = type;
    type->element = element;
    if (element) {
        type->depth = element->depth + 1;
        type->is_variably_modified = element->is_variably_modified;
    }
    return type;
}

void ctypes_init(CTypes *types, Arena *arena, bool char_is_unsigned)
{
    static const struct {
        uint8_t size;
        bool is_signed;
    } basics[BASIC_CTYPE_COUNT] = {
        [CTYPE_ERROR] = {.size = 1},
        [CTYPE_VOID] = {.size = 1},
        [CTYPE_BOOL] = {.size = 1},
        [CTYPE_CHAR] = {.size = 1},
        [CTYPE_SCHAR] = {.size = 1, .is_signed = true},
        [CTYPE_UCHAR] = {.size = 1},
        [CTYPE_SHORT] = {.size = 2, .is_signed = true},
        [CTYPE_USHORT] = {.size = 2},
        [CTYPE_INT] = {.size = 4, .is_signed = true},
        [CTYPE_UINT] = {.size = 4},
        [CTYPE_LONG] = {.size = 8, .is_signed = true},
        [CTYPE_ULONG] = {.size = 8},
        [CTYPE_LLONG] = {.size = 8, .is_signed = true},
        [CTYPE_ULLONG] = {.size = 8},
        [CTYPE_INT128] = {.size = 16, .is_signed = true},
        [CTYPE_UINT128] = {.size = 16},
        [CTYPE_BF16] = {.size = 2},
        [CTYPE_FP16] = {.size = 2},
        [CTYPE_FLOAT16] = {.size = 2},
        [CTYPE_FLOAT] = {.size = 4},
        [CTYPE_DOUBLE] = {.size = 8},
        [CTYPE_LDOUBLE] = {.size = 16},
    };
    *types = (CTypes){.arena = arena};
    for (CTypeKind kind = 0; kind <= CTYPE_LDOUBLE; kind++) {
        CType *type = new_type(types, kind, basics[kind].size, basics[kind].size, NULL);
        type->is_signed = kind == CTYPE_CHAR ? !char_is_unsigned : basics[kind].is_signed;
        type->is_complete = kind != CTYPE_VOID;
        types->basic[kind] = type;
        types->complex[kind] = new_type(types, CTYPE_COMPLEX, 2 * type->size, type->alignment, type);
    }
    types->nullptr_type = new_type(types, CTYPE_NULLPTR, 8, 8, NULL);
}

const CType *ctype_pointer(CTypes *types, const CType *target)
{
    if (!target->pointer) {
        bool is_short = target->address_space < 8 && types->short_pointer_spaces >> target->address_space & 1;
        ((CType *)target)->pointer = new_type(types, CTYPE_POINTER, is_short ? 4 : 8, is_short ? 4 : 8, target);
    }
    return target->pointer;
}

static CType *new_array(CTypes *types, const CType *element, uint64_t length)
{
    CType *type = new_type(types, CTYPE_ARRAY, element->size * length, element->alignment, element);
    type->length = length;
    type->qualifiers = element->qualifiers;
    type->address_space = element->address_space;
    type->has_variable_size = element->has_variable_size;
    return type;
}

const CType *ctype_array(CTypes *types, const CType *element, uint64_t length)
{
    return new_array(types, element, length);
}

const CType *ctype_unsized_array(CTypes *types, const CType *element)
{
    CType *type = new_array(types, element, 0);
    type->is_complete = false;
    return type;
}

const CType *ctype_variable_array(CTypes *types, const CType *element, Decl *length_variable)
{
    CType *type = new_array(types, element, 0);
    type->length_variable = length_variable;
    type->has_variable_size = type->is_variably_modified = type->has_variable_length = true;
    return type;
}

const CType *ctype_vector(CTypes *types, const CType *element, uint64_t length, bool is_ext_vector)
{
    uint64_t size = element->size << log2_ceil(length);
    CType *type = new_type(types, CTYPE_VECTOR, size, (uint32_t)size, element);
    type->length = length;
    type->is_ext_vector = is_ext_vector;
    return type;
}

CType *ctype_function(CTypes *types, const CType *result, const CType *const *parameters, uint32_t parameter_count)
{
    CType *type = new_type(types, CTYPE_FUNCTION, 1, 4, result);
    type->parameters = parameters;
    type->parameter_count = parameter_count;
    type->has_prototype = true;
    for (uint32_t i = 0; i < parameter_count; i++)
        type->depth = (uint16_t)max_u32(type->depth, parameters[i]->depth + 1U);
    return type;
}

Tag *ctype_new_tag(CTypes *types, CTypeKind kind, const Name *name, SourceLoc loc)
{
    Tag *tag = arena_new(types->arena, Tag);
    tag->name = name;
    tag->loc = loc;
    tag->index = types->tag_count++;
    tag->type = new_type(types, kind, 0, 1, NULL);
    tag->type->tag = tag;
    tag->type->is_complete = false;
    tag->is_enum = ctype_is_integer(tag->type);
    return tag;
}

static void align_if_atomic(CType *type)
{
    if (type->qualifiers & QUALIFIER_ATOMIC && is_power_of_two(type->size) && type->size <= 16)
        type->alignment = max_u32(type->alignment, (uint32_t)type->size);
}

void ctype_complete_tag(Tag *tag)
{
    tag->type->is_complete = true;
    for (uint32_t i = 0; i < tag->incomplete_copies.count; i++) {
        CType *copy = tag->incomplete_copies.at[i];
        copy->kind = tag->type->kind;
        copy->plain = tag->type->plain;
        copy->size = tag->type->size;
        copy->alignment = max_u32(copy->alignment, tag->type->alignment);
        copy->is_signed = tag->type->is_signed;
        copy->may_alias |= tag->type->may_alias;
        copy->is_complete = true;
        align_if_atomic(copy);
    }
    tag->incomplete_copies.count = 0;
}

CType *ctype_copy(CTypes *types, const CType *type)
{
    CType *copy = arena_copy(types->arena, type, sizeof *type);
    copy->pointer = copy->next_qualified = NULL;
    if (type->tag && !type->is_complete)
        array_push(types->arena, &type->tag->incomplete_copies, copy);
    return copy;
}

static const CType *with_element_type(CTypes *types, const CType *array, const CType *element)
{
    CType *copy = ctype_copy(types, array);
    copy->plain = copy;
    copy->alias = NULL;
    copy->element = element;
    copy->qualifiers = element->qualifiers;
    copy->address_space = element->address_space;
    return copy;
}

/* Copies are chained from the type that they qualify. */
static const CType *requalified(CTypes *types, const CType *type, unsigned qualifiers, unsigned address_space)
{
    if (type->qualifiers == qualifiers && type->address_space == address_space)
        return type;
    if (type->kind == CTYPE_ARRAY)
        return with_element_type(types, type, requalified(types, type->element, qualifiers, address_space));
    CType *base = (CType *)(type->unqualified ? type->unqualified : type);
    if (!qualifiers && !address_space)
        return base;
    for (const CType *copy = base->next_qualified; copy; copy = copy->next_qualified) {
        if (copy->qualifiers == qualifiers && copy->address_space == address_space)
            return copy;
    }
    CType *copy = ctype_copy(types, base);
    copy->qualifiers = (uint8_t)qualifiers;
    copy->address_space = (uint8_t)address_space;
    copy->unqualified = base;
    copy->next_qualified = base->next_qualified;
    base->next_qualified = copy;
    align_if_atomic(copy);
    return copy;
}

const CType *ctype_qualified(CTypes *types, const CType *type, unsigned qualifiers)
{
    return type->kind == CTYPE_FUNCTION ? type
                                        : requalified(types, type, type->qualifiers | qualifiers, type->address_space);
}

const CType *ctype_in_address_space(CTypes *types, const CType *type, unsigned address_space)
{
    return requalified(types, type, type->qualifiers, address_space);
}

const CType *ctype_unqualified(CTypes *types, const CType *type)
{
    return requalified(types, type, 0, 0);
}

/* ---- Compatibility ---- */

static bool survives_promotion(const CType *type)
{
    return !IS_AMONG(type->kind, CTYPES_PROMOTED) && type->kind != CTYPE_FLOAT && type->kind != CTYPE_FP16;
}

static bool is_member_of_transparent_union(const CType *type, const CType *holder)
{
    for (uint32_t i = 0; holder->tag && holder->tag->is_transparent_union && i < holder->tag->member_count; i++) {
        if (ctypes_compatible_unqualified(type, holder->tag->members[i].type))
            return true;
    }
    return false;
}

static bool functions_compatible(const CType *a, const CType *b)
{
    if (!ctypes_compatible_unqualified(a->element, b->element))
        return false;
    if (!a->has_prototype || !b->has_prototype) {
        const CType *prototype = a->has_prototype ? a : b;
        for (uint32_t i = 0; i < prototype->parameter_count; i++) {
            if (!survives_promotion(prototype->parameters[i]))
                return false;
        }
        return !prototype->is_variadic;
    }
    if (a->parameter_count != b->parameter_count || a->is_variadic != b->is_variadic)
        return false;
    for (uint32_t i = 0; i < a->parameter_count; i++) {
        const CType *left = a->parameters[i], *right = b->parameters[i];
        if (!ctypes_compatible_unqualified(left, right) && !is_member_of_transparent_union(left, right) &&
            !is_member_of_transparent_union(right, left))
            return false;
    }
    return true;
}

static bool has_constant_length(const CType *array)
{
    return array->is_complete && !array->has_variable_length;
}

bool ctypes_compatible_unqualified(const CType *a, const CType *b)
{
    if (a->plain == b->plain || a->kind == CTYPE_ERROR || b->kind == CTYPE_ERROR)
        return true;
    if (a->kind != b->kind)
        return false;
    switch (a->kind) {
    case CTYPE_POINTER: return ctypes_compatible(a->element, b->element);
    case CTYPE_ARRAY:
        if (has_constant_length(a) && has_constant_length(b) && a->length != b->length)
            return false;
        return ctypes_compatible_unqualified(a->element, b->element);
    case CTYPE_VECTOR: return a->length == b->length && a->element->kind == b->element->kind;
    case CTYPE_COMPLEX: return a->element->kind == b->element->kind;
    case CTYPE_FUNCTION: return functions_compatible(a, b);
    default: return !a->tag || !b->tag;
    }
}

bool ctypes_compatible(const CType *a, const CType *b)
{
    return a->qualifiers == b->qualifiers && a->address_space == b->address_space &&
           ctypes_compatible_unqualified(a, b);
}

/* For compatible types. */
static bool say_the_same(const CType *a, const CType *b)
{
    for (; a->plain != b->plain && a->kind == b->kind; a = a->element, b = b->element) {
        if (!a->element)
            return false;
        if (a->is_complete != b->is_complete || a->has_prototype != b->has_prototype || a->has_variable_length ||
            b->has_variable_length)
            return false;
        for (uint32_t i = 0; a->has_prototype && i < a->parameter_count; i++) {
            if (!a->parameters[i]->is_variably_modified && !say_the_same(a->parameters[i], b->parameters[i]))
                return false;
        }
    }
    return true;
}

bool ctypes_identical(const CType *a, const CType *b)
{
    return ctypes_compatible(a, b) && say_the_same(a, b);
}

static const CType *composite_function(CTypes *types, const CType *a, const CType *b)
{
    const CType *fuller = a->has_prototype || (!b->has_prototype && a->parameter_count) ? a : b;
    CType *type = ctype_copy(types, fuller);
    type->plain = type;
    type->element = ctype_composite(types, a->element, b->element);
    type->is_noreturn = a->is_noreturn || b->is_noreturn;
    if (a->has_prototype && b->has_prototype) {
        const CType **parameters = arena_uninitialized(types->arena, const CType *, a->parameter_count);
        for (uint32_t i = 0; i < a->parameter_count; i++)
            parameters[i] = ctype_composite(types, a->parameters[i], b->parameters[i]);
        type->parameters = parameters;
    }
    return type;
}

const CType *ctype_composite(CTypes *types, const CType *a, const CType *b)
{
    if (a->plain == b->plain || a->kind != b->kind)
        return a;
    if (a->kind == CTYPE_FUNCTION)
        return composite_function(types, a, b);
    if (a->kind != CTYPE_POINTER && a->kind != CTYPE_ARRAY)
        return a;
    const CType *element = ctype_composite(types, a->element, b->element);
    if (a->kind == CTYPE_POINTER)
        return element == a->element
                   ? a
                   : requalified(types, ctype_pointer(types, element), a->qualifiers, a->address_space);
    const CType *fuller = has_constant_length(a) || (a->is_complete && !has_constant_length(b)) ? a : b;
    if (element == fuller->element)
        return fuller;
    return has_constant_length(fuller) ? ctype_array(types, element, fuller->length)
                                       : with_element_type(types, fuller, element);
}
