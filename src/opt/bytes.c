#include "opt/bytes.h"

#include <string.h>

enum { LARGEST_SCALAR = 16 };

bool can_extract_part(Type whole, uint64_t offset, Type part)
{
    uint32_t whole_size = type_size(whole), part_size = type_size(part);
    if (type_kind(whole) == TYPE_I1 || type_kind(part) == TYPE_I1)
        return whole == part;
    if (whole_size == part_size)
        return whole == part || (type_kind(whole) != TYPE_F80 && type_kind(part) != TYPE_F80);
    if (!is_power_of_two(part_size) || type_kind(whole) == TYPE_F80)
        return false;
    if (!is_vector(whole))
        return true;
    return part_size <= 8 && offset % part_size == 0 && whole_size % part_size == 0 &&
           whole_size / part_size <= MAX_LANES;
}

Value extract_part(Builder *b, Value whole, uint64_t offset, Type part)
{
    Type type = type_of(b->fn, whole), bits = integer_type(8 * type_size(part));
    uint32_t size = type_size(part);
    if (type_size(type) == size)
        return build_reinterpret(b, part, whole);
    if (is_vector(type)) {
        if (type_size(element_type(type)) != size)
            whole = build_reinterpret(b, vector_type(bits, type_size(type) / size), whole);
        return build_reinterpret(b, part, build_extract(b, whole, (uint32_t)(offset / size)));
    }
    Value shifted =
        build_binary_const(b, OP_LSHR, build_reinterpret(b, as_integer(type), whole), (int64_t)(8 * offset));
    return build_reinterpret(b, part, build_convert(b, OP_TRUNC, bits, shifted));
}

Value repeat_byte(Builder *b, Value byte, Type type)
{
    if (is_const(b->fn, byte)) {
        uint8_t bytes[MAX_LANES * LARGEST_SCALAR];
        memset(bytes, (int)immediate_of(b->fn, byte), wide_const_size(type));
        return const_from_bytes(b->fn, type, bytes);
    }
    if (type_size(type) > 8 || !is_power_of_two(type_size(type)))
        return NO_VALUE;
    Value widened = build_convert(b, OP_ZEXT, integer_type(type_bits(type)), byte);
    return build_reinterpret(b, type, build_binary_const(b, OP_MUL, widened, (int64_t)(UINT64_MAX / UINT8_MAX)));
}
