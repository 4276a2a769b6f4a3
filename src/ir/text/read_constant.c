/* Constants, read into bytes and addresses. An operand is then made from those. */
#include "base/floats.h"
#include "ir/text/reader.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

__extension__ typedef unsigned __int128 Wide;

enum { MAX_INITIALIZED_BYTES = 1 << 30 };

/* A number, or an address plus that number. */
typedef struct Scalar {
    Wide bits;
    TextAddress address;
} Scalar;

Global *referenced_global(Reader *r, const Name *name, AddressSpace space)
{
    Global *global = module_find(r->module, name);
    if (!global) {
        global = module_add(r->module, GLOBAL_VARIABLE, name);
        global->space = space;
        global->loc = r->next.loc;
    }
    return global;
}

static Wide parse_digits(Reader *r, Lexeme number, const char *digits, uint32_t base)
{
    Wide bits = 0;
    if (!*digits || digits[strspn(digits, base == 10 ? "0123456789" : "0123456789abcdefABCDEF")])
        refuse_at(r, number.loc, "malformed number '%s'", number.name->text);
    for (; *digits; digits++)
        bits = bits * base + (uint32_t)(*digits <= '9' ? *digits - '0' : (*digits | 32) - 'a' + 10);
    return bits;
}

static double parse_decimal(Reader *r, Lexeme number)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    char *end;
    double value = strtod_l(number.name->text, &end, plain);
    freelocale(plain);
    if (*end)
        refuse_at(r, number.loc, "malformed number '%s'", number.name->text);
    return value;
}

static Wide read_float(Reader *r, Type type)
{
    Lexeme number = take_lexeme(r);
    const char *text = number.name->text;
    bool is_hex = text[0] == '0' && text[1] == 'x';
    if (is_hex && text[2] && strchr("HRKL", text[2])) {
        Wide bits = parse_digits(r, number, text + 3, 16);
        return text[2] == 'L' ? bits << 64 | bits >> 64 : bits;
    }
    double value =
        is_hex ? double_from_bits((uint64_t)parse_digits(r, number, text + 2, 16)) : parse_decimal(r, number);
    switch (type) {
    case TYPE_F16: return narrow_float(value, HALF_FORMAT);
    case TYPE_BF16: return narrow_float(value, BFLOAT_FORMAT);
    case TYPE_F32: return narrow_float(value, SINGLE_FORMAT);
    case TYPE_F64: return double_to_bits(value);
    default: refuse_at(r, number.loc, "a constant of this type must be given by its bits");
    }
}

static Wide read_integer(Reader *r)
{
    Lexeme number = take_lexeme(r);
    const char *text = number.name->text;
    if (text[0] == 'u' || text[0] == 's')
        return parse_digits(r, number, text + 3, 16);
    return text[0] == '-' ? -parse_digits(r, number, text + 1, 10) : parse_digits(r, number, text, 10);
}

static Scalar read_scalar(Reader *r, TextType *type);

static Scalar read_typed_scalar(Reader *r, TextType **type)
{
    *type = read_type(r);
    return read_scalar(r, *type);
}

static Scalar read_element_address(Reader *r)
{
    read_flags(r);
    expect_text(r, "(");
    TextType *indexed = measure_type(r, read_type(r)), *type;
    expect_text(r, ",");
    Scalar base = read_typed_scalar(r, &type);
    uint64_t offset = 0;
    for (bool is_first = true; accept_text(r, ","); is_first = false) {
        Scalar index = read_typed_scalar(r, &type);
        if (index.address.address.target)
            refuse(r, "an index that is an address is not supported in a constant");
        uint64_t position = (uint64_t)sign_extend((uint64_t)index.bits, lane_width(type));
        if (is_first)
            offset = position * indexed->size;
        else
            indexed = member_type(r, indexed, position, &offset);
    }
    expect_text(r, ")");
    base.bits += offset;
    return base;
}

static Scalar read_cast(Reader *r, bool changes_space)
{
    TextType *from;
    expect_text(r, "(");
    Scalar scalar = read_typed_scalar(r, &from);
    expect_text(r, "to");
    Type to = read_type(r)->leaf;
    expect_text(r, ")");
    if (changes_space) {
        scalar.address.address.space = type_space(to);
        if (!scalar.address.address.target && type_kind(to) == TYPE_PTR32)
            scalar.bits = UINT32_MAX;
    }
    return scalar;
}

static Scalar read_sum(Reader *r, bool subtracts)
{
    TextType *type;
    read_flags(r);
    expect_text(r, "(");
    Scalar left = read_typed_scalar(r, &type);
    expect_text(r, ",");
    Scalar right = read_typed_scalar(r, &type);
    if (right.address.address.target) {
        left.address.is_relative = right.address.address.target == r->variable && !left.address.label;
        if (!subtracts || (!left.address.is_relative && (!left.address.label || !right.address.label)))
            refuse(r, "this arithmetic on addresses is not supported in a constant");
        left.address.minus_label = right.address.label;
    }
    expect_text(r, ")");
    left.bits += subtracts ? -right.bits : right.bits;
    return left;
}

static Scalar read_global_address(Reader *r, AddressSpace space)
{
    Scalar scalar = {.address = {.loc = r->next.loc, .address.space = space}};
    scalar.address.address.target = referenced_global(r, expect_lexeme(r, LEXEME_GLOBAL, "a global").name, space);
    return scalar;
}

static Scalar read_unwrapped_scalar(Reader *r, TextType *type)
{
    static const char *const zeros[] = {"false", "null", "zeroinitializer", "undef", "poison"};
    static const char *const casts[] = {"bitcast", "ptrtoint", "inttoptr", "trunc"};

    if (r->next.kind == LEXEME_NUMBER)
        return (Scalar){.bits = is_float(type->leaf) ? read_float(r, type->leaf) : read_integer(r)};
    if (r->next.kind == LEXEME_GLOBAL)
        return read_global_address(r, type_space(type->leaf));
    if (accept_text(r, "true"))
        return (Scalar){.bits = 1};
    if (accept_one_of(r, zeros, COUNT_OF(zeros)) >= 0)
        return (Scalar){0};
    if (accept_text(r, "getelementptr"))
        return read_element_address(r);
    bool changes_space = accept_text(r, "addrspacecast"), subtracts = at_text(r, "sub");
    if (changes_space || accept_one_of(r, casts, COUNT_OF(casts)) >= 0)
        return read_cast(r, changes_space);
    if (accept_text(r, "add") || accept_text(r, "sub"))
        return read_sum(r, subtracts);
    if (!accept_text(r, "blockaddress"))
        refuse(r, "'%s' is not supported as a value", r->next.name->text);
    expect_text(r, "(");
    Scalar scalar = read_global_address(r, SPACE_GENERIC);
    expect_text(r, ",");
    scalar.address.label = expect_lexeme(r, LEXEME_LOCAL, "a label").name;
    expect_text(r, ")");
    return scalar;
}

static Scalar read_scalar(Reader *r, TextType *type)
{
    if (type->form != FORM_LEAF || is_vector(type->leaf) || type->leaf == TYPE_VOID)
        refuse(r, "the constant does not suit its type");
    enter_nesting(r);
    Scalar scalar = read_unwrapped_scalar(r, type);
    r->depth--;
    if (!scalar.address.address.target)
        scalar.bits &= ~(Wide)0 >> (128 - lane_width(type));
    return scalar;
}

static uint8_t *data_bytes(Reader *r, ConstantData *data, uint64_t offset, uint64_t size)
{
    if (offset + size > MAX_INITIALIZED_BYTES)
        refuse(r, "initial values past %d bytes are not supported", MAX_INITIALIZED_BYTES);
    buffer_fill(&data->bytes, 0, offset + size - min_u64(offset + size, data->bytes.size));
    return data->bytes.at + offset;
}

static void store_scalar(Reader *r, ConstantData *data, uint64_t offset, Type type, Scalar scalar)
{
    if (!scalar.address.address.target) {
        memcpy(data_bytes(r, data, offset, type_size(type)), &scalar.bits, type_size(type));
        return;
    }
    DataAddress *address = &scalar.address.address;
    address->offset = offset;
    address->addend = (int64_t)scalar.bits;
    address->size = (uint8_t)type_size(type);
    array_push(r->arena, &data->addresses, scalar.address);
}

static void read_members(Reader *r, TextType *type, uint64_t offset, ConstantData *data)
{
    bool is_struct = type->form == FORM_STRUCT, is_array = type->form == FORM_ARRAY;
    uint64_t count = is_struct ? type->members.count : is_array ? type->length : type_lanes(type->leaf);
    if (type->is_packed)
        expect_text(r, "<");
    expect_text(r, is_struct ? "{" : is_array ? "[" : "<");
    for (uint64_t i = 0; i < count; i++) {
        if (i)
            expect_text(r, ",");
        uint64_t member_offset = offset;
        TextType *member = type->form == FORM_LEAF && count == 1 ? type : member_type(r, type, i, &member_offset);
        read_type(r);
        read_constant_data(r, member, member_offset, data);
    }
    expect_text(r, is_struct ? "}" : is_array ? "]" : ">");
    if (type->is_packed)
        expect_text(r, ">");
}

static void read_unpacked_data(Reader *r, TextType *type, uint64_t offset, ConstantData *data)
{
    enter_nesting(r);
    if (accept_text(r, "undef") || accept_text(r, "poison")) {
        if (data->undefined_byte)
            memset(data_bytes(r, data, offset, type->size), data->undefined_byte, type->size);
    } else if (accept_text(r, "c")) {
        if (r->next.kind != LEXEME_STRING || r->next.name->length != type->size)
            refuse(r, "expected a string as long as its type");
        memcpy(data_bytes(r, data, offset, type->size), take_lexeme(r).name->text, type->size);
    } else if (accept_text(r, "splat")) {
        TextType *element;
        expect_text(r, "(");
        Scalar scalar = read_typed_scalar(r, &element);
        if (element->leaf != element_type(type->leaf))
            refuse(r, "the constant does not suit its type");
        expect_text(r, ")");
        for (uint32_t lane = 0; lane < type_lanes(type->leaf); lane++)
            store_scalar(r, data, offset + lane * element->size, element->leaf, scalar);
    } else if (r->next.kind == LEXEME_PUNCTUATION) {
        read_members(r, type, offset, data);
    } else if (!accept_text(r, "zeroinitializer")) {
        store_scalar(r, data, offset, type->leaf, read_scalar(r, type));
    }
    r->depth--;
}

void read_constant_data(Reader *r, TextType *type, uint64_t offset, ConstantData *data)
{
    if (!is_bit_packed(measure_type(r, type))) {
        read_unpacked_data(r, type, offset, data);
        return;
    }
    ConstantData lanes = {.bytes = buffer_make(r->arena)};
    read_unpacked_data(r, type, 0, &lanes);
    if (lanes.addresses.count)
        refuse(r, "an address does not fit in a lane of this width");
    repack_constant(type, data_bytes(r, data, offset, packed_size(type)),
                    data_bytes(r, &lanes, 0, wide_const_size(type->leaf)), true);
}

static Value leaf_constant(Reader *r, Leaf leaf, ConstantData *data)
{
    Type type = leaf.type->leaf;
    if (!is_bit_packed(leaf.type))
        return const_from_bytes(r->fn, type, data_bytes(r, data, leaf.offset, wide_const_size(type)));
    uint8_t *lanes = arena_uninitialized(r->arena, uint8_t, wide_const_size(type));
    repack_constant(leaf.type, lanes, data_bytes(r, data, leaf.offset, packed_size(leaf.type)), false);
    return const_from_bytes(r->fn, type, lanes);
}

static Value block_address_value(Reader *r, const TextAddress *text, const Name *label)
{
    if (text->address.target != r->fn->global)
        refuse_at(r, text->loc, "the address of another function's block is not supported");
    return const_block_address(r->fn, labelled_block(r, (Lexeme){.name = label, .loc = text->loc}));
}

static Value address_value(Reader *r, const TextAddress *text, Type type)
{
    Builder *b = &r->prologue;
    Value value = text->label ? build_offset(b, block_address_value(r, text, text->label), text->address.addend)
                              : const_global(r->fn, text->address.target, text->address.addend);
    value = build_convert(b, OP_SPACE_CAST, pointer_type(r->module->target, (AddressSpace)text->address.space), value);
    if (type_of(r->fn, value) == type)
        return value;
    value = build_reinterpret(b, as_integer(type_of(r->fn, value)), value);
    if (text->minus_label)
        value = build_binary(b, OP_SUB, value,
                             build_reinterpret(b, TYPE_I64, block_address_value(r, text, text->minus_label)));
    return build_reinterpret(b, type, build_resize(b, as_integer(type), value, false));
}

Operand read_constant_operand(Reader *r, TextType *type)
{
    Leaves leaves = leaves_of(r, type);
    Operand result = {type, arena_uninitialized(r->arena, Value, leaves.count)};
    bool is_undefined = at_text(r, "undef") || at_text(r, "poison");
    /* An undefined lane of a shuffle's selector is -1. */
    ConstantData data = {.bytes = buffer_make(r->arena),
                         .undefined_byte = type->form == FORM_LEAF && type_kind(type->leaf) == TYPE_I32 ? 0xff : 0};
    read_constant_data(r, type, 0, &data);

    for (uint32_t i = 0, next = 0; i < leaves.count; i++) {
        Type leaf = leaves.at[i].type->leaf, element = element_type(leaf);
        uint64_t offset = leaves.at[i].offset, size = packed_size(leaves.at[i].type);
        Value value = is_undefined ? const_undef(r->fn, leaf) : leaf_constant(r, leaves.at[i], &data);
        for (; next < data.addresses.count && data.addresses.at[next].address.offset < offset + size; next++) {
            const TextAddress *address = &data.addresses.at[next];
            uint32_t lane = (uint32_t)((address->address.offset - offset) / type_size(element));
            value = build_insert(&r->prologue, value, address_value(r, address, element), lane);
        }
        result.leaves[i] = value;
    }
    return result;
}
