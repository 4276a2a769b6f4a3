/* Vectors of 32 bytes under AVX without AVX2, which computes with floats in them but not with integers.
 *
 * There the level is CPU_BASELINE, and most such values are two parts. One that AVX can make in one step is *whole*
 * instead: it has one register, and is selected at CPU_AVX2, where that is its shape. A user that is selected at the
 * other level takes it apart, or joins the parts that it needs. */
#include "backend/x86/select/vector/vector.h"

static bool is_32_bytes(Type type)
{
    return is_vector(type) && !is_mask(type) && type_size(type) == 32;
}

static bool has_first_avx_only(const Selector *s)
{
    return s->function->level == CPU_BASELINE && has_feature(s->features, FEATURE_AVX);
}

void x86_choose_whole_values(Selector *s)
{
    const Function *fn = s->fn;
    for (Value value = 1; has_first_avx_only(s) && value < fn->value_count; value++) {
        Opcode op = op_of(fn, value);
        Type type = type_of(fn, value);
        bool is_float_step = IS_AMONG(type_kind(type), TYPE_F32, TYPE_F64) &&
                             (opcode_has(op, TRAIT_FLOAT_ARITHMETIC) || IS_AMONG(op, OP_LOAD, OP_SPLAT, OP_PHI));
        bool arrives_whole = op == OP_PARAM || op == OP_CALL || names_instruction(fn, value);
        s->values[value].is_whole = is_32_bytes(type) && (is_float_step || arrives_whole);
    }
}

CpuLevel x86_level_for(const Selector *s, Value value)
{
    const Function *fn = s->fn;
    if (!has_first_avx_only(s) || op_of(fn, value) == OP_CALL)
        return s->function->level;
    Value data = op_of(fn, value) == OP_STORE ? operand(fn, value, 1) : value;
    if (data != value && op_of(fn, data) == OP_BITCAST)
        data = operand(fn, data, 0);
    return s->values[data].is_whole || names_instruction(fn, value) ? CPU_AVX2 : CPU_BASELINE;
}

VectorShape x86_held_shape(const Selector *s, Value value)
{
    Type type = type_of(s->fn, value);
    if (is_mask(type))
        return x86_shape_of(s, value);
    return x86_shape_of_type(s->values[value].is_whole ? CPU_AVX2 : s->function->level, type);
}

Virtual x86_part_at_level(Selector *s, Value value, Virtual first, uint32_t part)
{
    bool wants_whole = s->level != s->function->level;
    if (s->values[value].is_whole == wants_whole || !is_32_bytes(type_of(s->fn, value)))
        return first + part;
    if (wants_whole)
        return EMIT(s, X86_INSERT128, .length = SIZE_256, .in = {first}, .rm = in_register(first + 1), .immediate = 1);
    return part ? EMIT(s, X86_EXTRACT128, .length = SIZE_256, .in = {first}, .immediate = 1) : first;
}

Virtual x86_use_whole_register(Selector *s, Value value, uint32_t index)
{
    Type type = type_of(s->fn, value);
    X86Size part = x86_shape_of_type(s->level, type).part;
    if (x86_register_shape(s, type).part == part)
        return x86_use_part(s, value, index);
    if (!is_32_bytes(type)) {
        Virtual low = x86_use_part(s, value, 2 * index), high = x86_use_part(s, value, 2 * index + 1);
        return x86_concatenate(s, low, high, part);
    }
    s->level = CPU_AVX2;
    Virtual reg = use(s, value);
    s->level = CPU_BASELINE;
    return reg;
}

void x86_define_whole_register(Selector *s, Value value, uint32_t index, Virtual reg)
{
    Type type = type_of(s->fn, value);
    X86Size part = x86_held_shape(s, value).part;
    if (x86_register_shape(s, type).part == part) {
        x86_define_part(s, value, index, reg);
        return;
    }
    for (uint32_t half = 0; half < 2; half++)
        x86_define_part(s, value, 2 * index + half, x86_extract_piece(s, reg, part + 1, half << part, part));
}
