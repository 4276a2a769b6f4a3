/* Lvalues: what they designate, with what is known of its alignment and aliasing; and reading and writing it. */
#include "lower/lowering.h"

#include <assert.h>

Place place_at(const FunctionLowering *fl, Value address, const CType *type)
{
    return (Place){.address = address,
                   .access = access_for_type(fl->unit, type),
                   .type = type,
                   .may_alias = type->may_alias,
                   .is_big_endian = type->qualifiers & QUALIFIER_BIG_ENDIAN};
}

/* A part of `whole` at `address`, which is a multiple of `step` bytes further on. */
static Place part_of(const FunctionLowering *fl, Place whole, Value address, uint64_t step, const CType *type)
{
    Place place = place_at(fl, address, type);
    place.access.align_log2 = access_at_offset(whole.access, step).align_log2;
    place.access.is_volatile |= (whole.type->qualifiers & QUALIFIER_VOLATILE) != 0;
    place.may_alias |= whole.may_alias || whole.type->kind == CTYPE_UNION || whole.type->kind == CTYPE_VECTOR;
    if (place.may_alias)
        place.access.alias_type = ALIAS_ANY;
    return place;
}

Place place_inside(FunctionLowering *fl, Place whole, uint64_t offset, const CType *type)
{
    return part_of(fl, whole, build_offset(&fl->b, whole.address, (int64_t)offset), offset, type);
}

Place variable_place(FunctionLowering *fl, const Decl *variable)
{
    Place place = place_at(fl, variable_address(fl, variable), variable->type);
    place.access.align_log2 = log2_floor(variable->alignment) & 31;
    return place;
}

static Place member_place(FunctionLowering *fl, const Expr *expr)
{
    assert(ctype_is_record(expr->operand->type));
    const Member *member = expr->member;
    Place record = lower_place(fl, expr->operand);
    if (member->is_bit_field)
        return bit_field_place(fl, record, member->run_offset, member, expr->type);
    Place place = place_inside(fl, record, member->offset, expr->type);
    if (place.access.alias_type != ALIAS_ANY && member->name && expr->type->kind != CTYPE_COMPLEX) {
        const Name *tag = record.type->tag->name;
        uint64_t hash = hash_mix(hash_mix(tag ? tag->hash : 0, member->name->hash), member->offset);
        place.access.alias_member = (hash % low_bits_mask(ALIAS_MEMBER_BITS) + 1) & low_bits_mask(ALIAS_MEMBER_BITS);
    }
    return place;
}

static bool is_array_decay(const Expr *expr)
{
    return expr->kind == EXPR_ADDRESS && expr->operand->type->kind == CTYPE_ARRAY && expr->is_implicit;
}

/* An element of an array that the expression names is known to lie in the same union or packed struct. */
static Place pointee_place(FunctionLowering *fl, const Expr *pointer, const CType *type)
{
    bool is_indexed = pointer->kind == EXPR_POINTER_ADD;
    const Expr *base = is_indexed ? pointer->left : pointer;
    if (!is_array_decay(base))
        return place_at(fl, lower_value(fl, pointer), type);
    Place array = lower_place(fl, base->operand);
    Rvalue address = {.value = array.address};
    if (is_indexed)
        address = lower_operation(fl, EXPR_POINTER_ADD, pointer->type, address, lower_rvalue(fl, pointer->right));
    uint64_t step = type->has_variable_size ? type->alignment : type->size;
    if (!is_indexed || pointer->right->kind == EXPR_INTEGER)
        step *= is_indexed ? (uint64_t)pointer->right->integer : 0;
    return part_of(fl, array, address.value, step, type);
}

/* ---- Lanes of vectors ---- */

static Place vector_operand(FunctionLowering *fl, const Expr *expr, bool keeps_lanes)
{
    Place place = lower_place(fl, expr);
    if (!place.vector || keeps_lanes)
        return place;
    return spill(fl, load_place(fl, place), expr->type);
}

/* The lane's own address. An index that is out of range stays within the vector. */
static Place lane_in_memory(FunctionLowering *fl, Place place)
{
    assert(is_power_of_two(place.vector->size / place.type->size));
    uint64_t size = place.type->size;
    Place vector = place;
    vector.type = place.vector;
    Value lane = build_binary_const(&fl->b, OP_AND, place.lane, (int64_t)(place.vector->size / size - 1));
    Type offset_type = as_integer(type_of(fl->fn, place.address));
    Value offset = build_binary_const(&fl->b, OP_MUL, build_resize(&fl->b, offset_type, lane, false), (int64_t)size);
    return part_of(fl, vector, build_ptr_add(&fl->b, place.address, offset, FLAG_INBOUNDS), size, place.type);
}

/* A variable is read and written whole, so that it can become a value. In other memory the neighbours of a lane
 * may belong to another thread. */
static Place lane_place(FunctionLowering *fl, Place vector, Value lane, const CType *type)
{
    Place place = vector;
    place.vector = vector.vector ? vector.vector : vector.type;
    place.type = type;
    place.lanes = NULL;
    place.lane = lane;
    bool is_variable = op_of(fl->fn, place.address) == OP_SLOT && place.vector->length > 1 && !place.access.is_volatile;
    return is_variable ? place : lane_in_memory(fl, place);
}

static Place element_place(FunctionLowering *fl, const Expr *expr)
{
    assert(expr->left->type->kind == CTYPE_VECTOR);
    bool is_constant_lane =
        expr->right->kind == EXPR_INTEGER && (Uint128)expr->right->integer < expr->left->type->length;
    Place vector = vector_operand(fl, expr->left, is_constant_lane);
    Value lane = vector.lanes ? const_int(fl->fn, TYPE_I32, vector.lanes[(size_t)expr->right->integer])
                              : build_resize(&fl->b, TYPE_I32, lower_value(fl, expr->right), true);
    return lane_place(fl, vector, lane, expr->type);
}

static Place swizzle_place(FunctionLowering *fl, const Expr *expr)
{
    Place place = vector_operand(fl, expr->operand, true);
    uint64_t count = expr->type->kind == CTYPE_VECTOR ? expr->type->length : 1;
    const CType *vector = place.vector ? place.vector : place.type;
    uint8_t *lanes = arena_uninitialized(&fl->arena, uint8_t, count);
    for (uint64_t i = 0; i < count; i++) {
        /* The upper half of three lanes names a fourth, whose value does not matter. */
        uint8_t lane = expr->lanes[i];
        lanes[i] = lane >= place.type->length ? (uint8_t)vector->length : place.lanes ? place.lanes[lane] : lane;
    }
    if (count == 1)
        return lane_place(fl, place, const_int(fl->fn, TYPE_I32, lanes[0]), expr->type);
    place.vector = vector;
    place.type = expr->type;
    place.lanes = lanes;
    return place;
}

static Value load_lanes(FunctionLowering *fl, Place place)
{
    assert(place.lane || (place.lanes && place.type->length <= MAX_LANES));
    Type type = lower_type(fl->unit, place.vector);
    Value vector = build_load(&fl->b, type, place.address, place.access);
    if (place.lane)
        return build_inst(&fl->b, (Inst){.op = OP_EXTRACT, .type = element_type(type)}, VALUES(vector, place.lane));
    if (!is_vector(type))
        return build_splat(&fl->b, (uint32_t)place.type->length, vector);
    int32_t lanes[MAX_LANES];
    for (uint32_t i = 0; i < place.type->length; i++)
        lanes[i] = place.lanes[i] < type_lanes(type) ? place.lanes[i] : -1;
    return build_shuffle(&fl->b, vector, vector, (uint32_t)place.type->length, lanes);
}

static void store_lanes(FunctionLowering *fl, Place place, Value value)
{
    Type type = lower_type(fl->unit, place.vector);
    Value vector = build_load(&fl->b, type, place.address, place.access);
    if (place.lane)
        vector = build_inst(&fl->b, (Inst){.op = OP_INSERT, .type = type}, VALUES(vector, value, place.lane));
    for (uint32_t i = 0; place.lanes && i < place.type->length; i++) {
        if (place.lanes[i] < type_lanes(type))
            vector = build_insert(&fl->b, vector, build_extract(&fl->b, value, i), place.lanes[i]);
    }
    build_store(&fl->b, place.address, vector, place.access);
}

/* ---- Any lvalue ---- */

static Place compound_literal_place(FunctionLowering *fl, const Decl *literal)
{
    Place place = variable_place(fl, literal);
    if (literal->storage != STORAGE_AUTOMATIC)
        return place;
    /* It outlives the statement, and so has no end marker. */
    if (fl->marks_lifetimes && op_of(fl->fn, place.address) == OP_SLOT)
        build_inst(&fl->b, (Inst){.op = OP_SLOT_BEGIN}, VALUES(place.address));
    lower_initializer(fl, place, literal->initializer);
    return place;
}

Place lower_place(FunctionLowering *fl, const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_DECL: return variable_place(fl, expr->decl);
    case EXPR_MEMBER: return member_place(fl, expr);
    case EXPR_DEREF: return pointee_place(fl, expr->operand, expr->type);
    case EXPR_STRING:
        return place_at(fl, const_global(fl->fn, global_for_string(fl->unit, expr->string), 0), expr->type);
    case EXPR_COMPOUND_LITERAL: return compound_literal_place(fl, expr->decl);
    case EXPR_REAL:
    case EXPR_IMAG:
        return place_inside(fl, lower_place(fl, expr->operand), expr->kind == EXPR_IMAG ? expr->type->size : 0,
                            expr->type);
    case EXPR_ELEMENT: return element_place(fl, expr);
    case EXPR_SWIZZLE: return swizzle_place(fl, expr);
    default: return spill(fl, lower_rvalue(fl, expr), expr->type);
    }
}

Value lower_address(FunctionLowering *fl, const Expr *expr)
{
    Value address;
    if (expr->kind == EXPR_DECL) {
        address = variable_address(fl, expr->decl);
    } else {
        Place place = lower_place(fl, expr);
        address = place.lane ? lane_in_memory(fl, place).address : place.address;
    }
    return convert_pointer(fl, address,
                           pointer_type(fl->unit->module->target, (AddressSpace)expr->type->address_space));
}

void copy_place(FunctionLowering *fl, Place to, Place from)
{
    Access access = {.align_log2 = min_u32(to.access.align_log2, from.access.align_log2) & 31,
                     .is_volatile = to.access.is_volatile | from.access.is_volatile};
    Value size = lower_size(fl, to.type);
    if (!const_equals(fl->fn, size, 0))
        build_memory(&fl->b, OP_MEMCPY, TYPE_VOID, access, VALUES(to.address, from.address, size));
}

static Value load_record(FunctionLowering *fl, Place place)
{
    if (!place.access.is_volatile && type_of(fl->fn, place.address) == TYPE_PTR &&
        access_align(place.access) >= place.type->plain->alignment)
        return place.address;
    Place copy = new_temporary(fl, place.type);
    copy_place(fl, copy, place);
    return copy.address;
}

Value reorder_bytes(FunctionLowering *fl, Place place, Value number)
{
    Type type = type_of(fl->fn, number);
    if (!place.is_big_endian || type == TYPE_I8)
        return number;
    Value bits = build_reinterpret(&fl->b, as_integer(type), number);
    return build_reinterpret(&fl->b, type, build_unary(&fl->b, OP_BSWAP, bits));
}

static Rvalue reorder_parts(FunctionLowering *fl, Place place, Rvalue number)
{
    if (!place.is_big_endian)
        return number;
    Value real = reorder_bytes(fl, place, number.value);
    return (Rvalue){real, number.imaginary ? reorder_bytes(fl, place, number.imaginary) : NO_VALUE};
}

Rvalue load_place(FunctionLowering *fl, Place place)
{
    const CType *type = place.type;
    if (type->qualifiers & QUALIFIER_ATOMIC)
        return atomic_load_place(fl, place, SEQUENTIALLY_CONSISTENT);
    if (place.bit_field || place.vector)
        return (Rvalue){.value = place.vector ? load_lanes(fl, place) : load_bit_field(fl, place)};
    if (type->kind == CTYPE_VOID)
        return (Rvalue){0};
    if (is_aggregate(type) && type->kind != CTYPE_COMPLEX)
        return (Rvalue){.value = load_record(fl, place)};
    Type value_type = lower_type(fl->unit, type);
    Rvalue result = {.value = build_load(&fl->b, value_type, place.address, place.access)};
    if (type->kind == CTYPE_COMPLEX) {
        Value address = build_offset(&fl->b, place.address, (int64_t)type->element->size);
        result.imaginary = build_load(&fl->b, value_type, address, access_at_offset(place.access, type->element->size));
    }
    return reorder_parts(fl, place, result);
}

Rvalue store_place(FunctionLowering *fl, Place place, Rvalue value)
{
    const CType *type = place.type;
    if (type->qualifiers & QUALIFIER_ATOMIC) {
        atomic_store_place(fl, place, value, SEQUENTIALLY_CONSISTENT);
    } else if (place.bit_field) {
        value.value = store_bit_field(fl, place, value.value);
    } else if (place.vector) {
        store_lanes(fl, place, value.value);
    } else if (type->kind == CTYPE_COMPLEX) {
        Rvalue stored = reorder_parts(fl, place, value);
        build_store(&fl->b, place.address, stored.value, place.access);
        Value address = build_offset(&fl->b, place.address, (int64_t)type->element->size);
        build_store(&fl->b, address, stored.imaginary, access_at_offset(place.access, type->element->size));
    } else if (is_aggregate(type)) {
        copy_place(fl, place, place_at(fl, value.value, type->plain));
    } else {
        build_store(&fl->b, place.address, reorder_bytes(fl, place, value.value), place.access);
    }
    return value;
}

Place spill(FunctionLowering *fl, Rvalue value, const CType *type)
{
    if (is_aggregate(type) && type->kind != CTYPE_COMPLEX)
        return place_at(fl, value.value, type->plain);
    Place place = new_temporary(fl, type);
    store_place(fl, place, value);
    return place;
}
