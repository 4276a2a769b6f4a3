/* Constants, interned in each function so that equal ones are one value. */
#include "base/floats.h"
#include "ir/ir.h"

#include <assert.h>
#include <string.h>

enum { WIDEST_ELEMENT = 16, WIDEST_CONSTANT = MAX_LANES * WIDEST_ELEMENT };

/* The entry that holds the constant, or the free one where it belongs. */
static Value *probe(const Function *fn, const Inst *wanted)
{
    uint64_t kind = (uint64_t)wanted->detail << 32 | (uint32_t)wanted->type << 8 | wanted->op;
    uint64_t hash = hash_mix(hash_mix(0, kind), (uint64_t)wanted->immediate.high << 32 | wanted->immediate.low);
    uint32_t mask = fn->constant_capacity - 1;
    for (uint32_t i = (uint32_t)hash & mask;; i = (i + 1) & mask) {
        if (!fn->constants[i] || memcmp(inst_of(fn, fn->constants[i]), wanted, sizeof *wanted) == 0)
            return &fn->constants[i];
    }
}

static void grow_table(Function *fn)
{
    ValueList old = {fn->constants, fn->constant_capacity};
    fn->constant_capacity = max_u32(4 * old.count, 32);
    fn->constants = arena_zeroed(&fn->arena, Value, fn->constant_capacity);
    for (uint32_t i = 0; i < old.count; i++) {
        if (old.at[i])
            *probe(fn, inst_of(fn, old.at[i])) = old.at[i];
    }
}

static Value intern_constant(Function *fn, Opcode op, Type type, uint64_t immediate, uint32_t detail)
{
    Inst wanted = {
        .op = op, .type = type, .immediate = {(uint32_t)immediate, (uint32_t)(immediate >> 32), 0}, .detail = detail};
    if (fn->constant_count >= fn->constant_capacity / 2)
        grow_table(fn);
    Value *entry = probe(fn, &wanted);
    if (!*entry) {
        *entry = add_inst(fn, wanted, NO_VALUES, 0);
        fn->constant_count++;
    }
    return *entry;
}

Value const_from_bytes(Function *fn, Type type, const void *bytes)
{
    uint32_t element_size = type_size(element_type(type)), size = wide_const_size(type);
    if (element_size <= sizeof(uint64_t) &&
        memcmp(bytes, (const uint8_t *)bytes + element_size, size - element_size) == 0) {
        uint64_t bits = 0;
        memcpy(&bits, bytes, element_size);
        return const_bits(fn, type, bits);
    }
    return intern_constant(fn, OP_WIDE_CONST, type, 0, intern_wide_constant(fn->module, (Bytes){bytes, size}));
}

static Value repeat_wide_element(Function *fn, Type type, const void *element)
{
    uint8_t bytes[WIDEST_CONSTANT];
    size_t element_size = type_size(element_type(type));
    for (size_t lane = 0; lane < type_lanes(type); lane++)
        memcpy(bytes + lane * element_size, element, element_size);
    return const_from_bytes(fn, type, bytes);
}

Value const_bits(Function *fn, Type type, uint64_t bits)
{
    uint32_t width = element_bits(type);
    assert(width);
    if (width > 64)
        return repeat_wide_element(fn, type, (uint64_t[]){bits, 0});
    return intern_constant(fn, OP_CONST, type, bits & low_bits_mask(width), 0);
}

Value const_int(Function *fn, Type type, int64_t number)
{
    if (type_kind(type) == TYPE_I128)
        return repeat_wide_element(fn, type, (int64_t[]){number, number >> 63});
    return const_bits(fn, type, (uint64_t)number);
}

Value const_float(Function *fn, Type type, double number)
{
    switch (type_kind(type)) {
    case TYPE_F16: return const_bits(fn, type, narrow_float(number, HALF_FORMAT));
    case TYPE_BF16: return const_bits(fn, type, narrow_float(number, BFLOAT_FORMAT));
    case TYPE_F32: return const_bits(fn, type, narrow_float(number, SINGLE_FORMAT));
    case TYPE_F64: return const_bits(fn, type, double_to_bits(number));
    case TYPE_F80: return repeat_wide_element(fn, type, &(long double){number});
    default: {
        assert(type_kind(type) == TYPE_F128);
        uint64_t words[2];
        double_to_quad(number, words);
        return repeat_wide_element(fn, type, words);
    }
    }
}

Value const_from_lanes(Function *fn, Type type, const uint64_t *lanes)
{
    uint8_t bytes[WIDEST_CONSTANT];
    size_t element_size = type_size(element_type(type));
    for (size_t lane = 0; lane < type_lanes(type); lane++) {
        uint64_t words[2] = {lanes[lane] & low_bits_mask(element_bits(type)), 0};
        memcpy(bytes + lane * element_size, words, element_size);
    }
    return const_from_bytes(fn, type, bytes);
}

uint64_t const_lane(const Function *fn, Value constant, uint32_t lane)
{
    if (is_const(fn, constant))
        return immediate_of(fn, constant);
    assert(op_of(fn, constant) == OP_WIDE_CONST && lane < type_lanes(type_of(fn, constant)));
    size_t element_size = type_size(element_type(type_of(fn, constant)));
    uint64_t bits = 0;
    memcpy(&bits, wide_const_bytes(fn, constant).at + lane * element_size, min_u64(element_size, sizeof bits));
    return bits;
}

Value const_undef(Function *fn, Type type)
{
    return intern_constant(fn, OP_UNDEF, type, 0, 0);
}

Value const_global(Function *fn, const Global *global, int64_t offset)
{
    return intern_constant(fn, OP_GLOBAL, pointer_type(fn->module->target, global->space), (uint64_t)offset,
                           global->id);
}

Value const_block_address(Function *fn, Block block)
{
    block_info(fn, block)->is_address_taken = true;
    return intern_constant(fn, OP_BLOCK_ADDRESS, TYPE_PTR, 0, block);
}
