/* Copies and fills as loads and stores, since GPUs have no library to call: in line if short, else in a loop over the
 * widest unit that the alignment and the size allow. */
#include "backend/gpu/gpu.h"
#include "ir/analysis/known_bits.h"
#include "ir/cfg.h"

enum { WIDEST_UNIT = 16, MAX_UNITS_IN_LINE = 32 };

typedef struct Bulk {
    Opcode op;
    Access access;
    Value to, source, size; /* the source of a fill is its byte */
} Bulk;

static Type unit_type(uint32_t size)
{
    return size > 4 ? vector_type(TYPE_I32, size / 4) : integer_type(8 * size);
}

static Value address_at(Builder *b, Value base, Value offset)
{
    return build_ptr_add(b, base, build_resize(b, as_integer(type_of(b->fn, base)), offset, false), FLAG_INBOUNDS);
}

static Value read_unit(Builder *b, const Bulk *bulk, uint32_t size, Value offset, Access access)
{
    Type type = unit_type(size);
    if (bulk->op != OP_MEMSET)
        return build_load(b, type, address_at(b, bulk->source, offset), access);
    Value word = build_binary_const(b, OP_MUL, build_resize(b, element_type(type), bulk->source, false), 0x01010101);
    return build_splat(b, type_lanes(type), word);
}

/* A move reads everything before it writes. */
static void expand_in_line(Builder *b, const Bulk *bulk, uint64_t size, uint32_t unit)
{
    Value units[MAX_UNITS_IN_LINE + 4];
    for (uint32_t round = 0; round < (bulk->op == OP_MEMMOVE ? 2U : 1U); round++) {
        uint32_t count = 0;
        for (uint64_t offset = 0, step; offset < size; offset += step, count++) {
            Value at = const_bits(b->fn, TYPE_I64, offset);
            Access access = access_at_offset(bulk->access, offset);
            step = min_u32(unit, 1U << log2_floor(size - offset));
            if (round == 0)
                units[count] = read_unit(b, bulk, (uint32_t)step, at, access);
            if (round == 1 || bulk->op != OP_MEMMOVE)
                build_store(b, address_at(b, bulk->to, at), units[count], access);
        }
    }
}

static Value generic_bits(Builder *b, Value pointer)
{
    return build_reinterpret(b, TYPE_I64, build_convert(b, OP_SPACE_CAST, TYPE_PTR, pointer));
}

static void expand_as_loop(Function *fn, Value value, const Bulk *bulk, uint32_t unit)
{
    Builder b = builder_before(fn, value);
    Block before = b.block, after = split_block(fn, value), body = add_block(fn);
    Value zero = const_bits(fn, TYPE_I64, 0);

    builder_move_to_end(&b, before);
    Value runs_backward = bulk->op == OP_MEMMOVE
                              ? build_compare(&b, ICMP_UGT, generic_bits(&b, bulk->to), generic_bits(&b, bulk->source))
                              : const_bits(fn, TYPE_I1, false);
    build_branch(&b, build_compare(&b, ICMP_NE, bulk->size, zero), body, after);

    builder_move_to_end(&b, body);
    Value done = add_phi(fn, body, TYPE_I64),
          next = build_binary_flagged(&b, OP_ADD, FLAG_NUW, done, const_bits(fn, TYPE_I64, unit));
    Value offset = build_select(&b, runs_backward, build_binary(&b, OP_SUB, bulk->size, next), done);
    Access access = access_at_offset(bulk->access, unit);
    Value data = read_unit(&b, bulk, unit, offset, access);
    build_store(&b, address_at(&b, bulk->to, offset), data, access);
    build_branch(&b, build_compare(&b, ICMP_NE, next, bulk->size), body, after);
    append_operand(fn, done, zero);
    append_operand(fn, done, next);
}

static void expand(Function *fn, Value value)
{
    Bulk bulk = {op_of(fn, value), inst_of(fn, value)->access, operand(fn, value, 0), operand(fn, value, 1),
                 operand(fn, value, 2)};
    uint32_t unit = min_u32(access_align(bulk.access), WIDEST_UNIT);
    if (is_const(fn, bulk.size) && immediate_of(fn, bulk.size) <= (uint64_t)unit * MAX_UNITS_IN_LINE) {
        Builder b = builder_before(fn, value);
        expand_in_line(&b, &bulk, immediate_of(fn, bulk.size), unit);
    } else {
        expand_as_loop(fn, value, &bulk,
                       1U << min_u32(log2_floor(unit), trailing_zeros(~known_bits(fn, bulk.size).zeros)));
    }
    remove_value(fn, value);
}

bool expand_bulk_memory(Function *fn)
{
    bool has_changed = false;
    for (Value value = fn->value_count; value-- > 1;) {
        Opcode op = op_of(fn, value);
        if (block_of(fn, value) && (op == OP_MEMCPY || op == OP_MEMMOVE || op == OP_MEMSET)) {
            expand(fn, value);
            has_changed = true;
        }
    }
    return has_changed;
}
