/* Vectors whose lanes are not whole bytes, or not a power of two of them. In LLVM's memory and bitcasts such lanes
 * lie bit to bit; in the IR's values each has a whole element. */
#include "ir/text/reader.h"

#include <string.h>

bool is_bit_packed(const TextType *type)
{
    return type->form == FORM_LEAF && is_vector(type->leaf) && (type->odd_bits || type_kind(type->leaf) == TYPE_I1);
}

uint32_t packed_size(const TextType *type)
{
    return (lane_width(type) * type_lanes(type->leaf) + 7) / 8;
}

BitString bits_of_lanes(Reader *r, const TextType *type, Value value)
{
    BitString string = {.count = type_lanes(type->leaf), .width = lane_width(type)};
    string.pieces = arena_uninitialized(r->arena, Value, string.count);
    for (uint32_t lane = 0; lane < string.count; lane++)
        string.pieces[lane] =
            build_reinterpret(&r->b, as_integer(element_type(type->leaf)), build_extract(&r->b, value, lane));
    return string;
}

Value bits_at(Reader *r, BitString string, uint32_t start, uint32_t width)
{
    Builder *b = &r->b;
    Type type = integer_type(width);
    Value field = NO_VALUE;
    for (uint32_t i = start / string.width; i < string.count && i * string.width < start + width; i++) {
        uint32_t first = i * string.width;
        Value piece =
            first < start ? build_binary_const(b, OP_LSHR, string.pieces[i], start - first) : string.pieces[i];
        piece = build_resize(b, type, piece, false);
        if (first > start)
            piece = build_binary_const(b, OP_SHL, piece, first - start);
        field = field ? build_binary(b, OP_OR, field, piece) : piece;
    }
    return field ? field : const_int(r->fn, type, 0);
}

Value lanes_from_bits(Reader *r, const TextType *type, BitString string)
{
    Value result = const_undef(r->fn, type->leaf);
    for (uint32_t lane = 0, width = lane_width(type); lane < type_lanes(type->leaf); lane++) {
        Value element = build_reinterpret(&r->b, element_type(type->leaf), bits_at(r, string, lane * width, width));
        result = build_insert(&r->b, result, element, lane);
    }
    return wrapped_value(r, type, result);
}

void repack_constant(const TextType *type, uint8_t *to, const uint8_t *from, bool packs)
{
    uint32_t width = lane_width(type), element = 8 * type_size(element_type(type->leaf));
    memset(to, 0, packs ? packed_size(type) : wide_const_size(type->leaf));
    for (uint32_t packed = 0; packed < width * type_lanes(type->leaf); packed++) {
        uint32_t spread = packed / width * element + packed % width;
        uint32_t source = packs ? spread : packed, target = packs ? packed : spread;
        to[target / 8] |= (uint8_t)((from[source / 8] >> source % 8 & 1) << target % 8);
    }
}

/* As LLVM does on x86-64, a mask fills a 128-bit register if bytes allow. */
Type type_in_call(Type type)
{
    if (!is_vector(type) || type_kind(type) != TYPE_I1)
        return type;
    return with_element(type, integer_type(max_u32(8, 128 >> log2_ceil(type_lanes(type)))));
}

Value value_in_call(Reader *r, const TextType *type, Value value, Param param)
{
    if (param.attributes & PARAM_SIGN_EXTENDED)
        value = signed_value(r, type, value);
    return type->leaf == type_in_call(type->leaf) ? value : build_resize(&r->b, type_in_call(type->leaf), value, true);
}

Operand received_operand(Reader *r, Operand passed)
{
    Leaves leaves = leaves_of(r, passed.type);
    Operand result = {passed.type, arena_uninitialized(r->arena, Value, leaves.count)};
    for (uint32_t i = 0; i < leaves.count; i++) {
        const TextType *type = leaves.at[i].type;
        result.leaves[i] = wrapped_value(r, type, build_convert(&r->b, OP_TRUNC, type->leaf, passed.leaves[i]));
    }
    return result;
}
