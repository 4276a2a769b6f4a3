/* Keeping bytes and shorts narrow, though C promotes them to int.
 *
 * Method: the low bits of a sum or product depend only on the low bits of its operands. A shift to the right, a
 *         comparison and the like need operands whose whole value fits. Averages and saturating sums need one bit more
 *         than their lanes have, and x86 has instructions for them. */
#include "parallel/packs/packer.h"

#include "ir/intrinsics/x86.h"

#include <assert.h>

enum { SMALLEST_IDIOM_BITS = 64, BLOCK_BITS = 128 };

bool pack_fits(Packer *p, const Pack *pack, uint32_t bits, bool is_signed)
{
    for (uint32_t i = 0; i < pack->count; i++) {
        bool is_repeated = i && pack->lanes[i].value == pack->lanes[i - 1].value;
        if (!is_repeated && !span_fits(span_of(&p->spans, pack->lanes[i].value), bits, is_signed))
            return false;
    }
    return true;
}

static bool operands_fit(Packer *p, const Shape *shape, uint32_t bits, bool is_signed)
{
    for (uint32_t i = 0; i < shape->operand_count; i++) {
        if (!pack_fits(p, &shape->operands[i], bits, is_signed))
            return false;
    }
    return true;
}

static bool are_constants_below(const Function *fn, const Pack *pack, uint64_t limit)
{
    for (uint32_t i = 0; i < pack->count; i++) {
        if (!is_const(fn, pack->lanes[i].value) || immediate_of(fn, pack->lanes[i].value) >= limit)
            return false;
    }
    return true;
}

/* Whether lanes of this width give the low bits of the result. If so, makes the operation the one that they need. */
static bool try_width(Packer *p, Shape *shape, uint32_t bits)
{
    Opcode op = shape->inst.op;
    bool lacks_bytes = op == OP_MUL || opcode_has(op, TRAIT_SHIFT | TRAIT_DIVISION);
    if ((lacks_bytes && bits == 8) ||
        (opcode_has(op, TRAIT_SHIFT) && !are_constants_below(p->fn, &shape->operands[1], bits)))
        return false;
    if (opcode_has(op, TRAIT_BITWISE) || IS_AMONG(op, OP_ADD, OP_SUB, OP_MUL, OP_SHL, OP_SELECT))
        return true;
    if (bits > 16 || (!opcode_has(op, TRAIT_SHIFT | TRAIT_DIVISION | TRAIT_MIN_MAX) && op != OP_ICMP && op != OP_ABS))
        return false;
    /* Extending the sign keeps both orders. */
    if ((op == OP_ICMP || op == OP_ABS || unsigned_form(op) != op) && operands_fit(p, shape, bits, true))
        return true;
    if (op == OP_ABS || !operands_fit(p, shape, bits, false))
        return false;
    shape->inst.op = unsigned_form(op);
    if (op == OP_ICMP)
        shape->inst.detail = predicate_as_unsigned(shape->inst.detail);
    return true;
}

Type narrow_shape(Packer *p, Shape *shape, Type wanted)
{
    bool compares = opcode_has(shape->inst.op, TRAIT_COMPARISON);
    Type own = compares ? type_of(p->fn, shape->operands[0].lanes[0].value) : shape->inst.type;
    if (!is_integer(own) || opcode_has(shape->inst.op, TRAIT_CONVERSION))
        return own;
    for (uint32_t bits = compares ? 8 : element_bits(wanted); bits < element_bits(own); bits *= 2) {
        if (try_width(p, shape, bits)) {
            shape->inst.flags = 0;
            return integer_type(bits);
        }
    }
    return own;
}

/* ---- Idioms ---- */

static Value fill_block(Builder *b, Value vector)
{
    Type type = type_of(b->fn, vector);
    int32_t lanes[BLOCK_BITS / 8];
    uint32_t count = BLOCK_BITS / element_bits(type);
    if (type_lanes(type) >= count)
        return vector;
    for (uint32_t i = 0; i < count; i++)
        lanes[i] = i < type_lanes(type) ? (int32_t)i : -1;
    return build_shuffle(b, vector, const_undef(b->fn, type), count, lanes);
}

Value build_x86_operation(Builder *b, const char *mnemonic, Type result, ValueList sources)
{
    for (uint32_t i = 0; i < sources.count; i++)
        sources.at[i] = fill_block(b, sources.at[i]);
    Type whole = vector_type(result, max_u32(type_lanes(result), BLOCK_BITS / element_bits(result)));
    return build_slice(b, build_x86_instruction(b, mnemonic, (X86Use){0}, whole, sources), 0, type_lanes(result));
}

Value build_on_registers(Packer *p, Builder *b, const char *mnemonic, Type element, Value x, Value y)
{
    Type type = type_of(p->fn, x);
    uint32_t half = type_lanes(type) / 2;
    if (type_bits(type) <= vector_bits(p->level))
        return build_x86_operation(b, mnemonic, vector_type(element, type_bits(type) / element_bits(element)),
                                   VALUES(x, y));
    Value results[2];
    for (uint32_t i = 0; i < 2; i++) {
        Value part = build_slice(b, x, i * half, half);
        results[i] = build_on_registers(p, b, mnemonic, element, part, build_slice(b, y, i * half, half));
    }
    return build_joined(p, b, results[0], results[1]);
}

static bool is_everywhere(const Function *fn, const Pack *pack, int64_t number)
{
    for (uint32_t i = 0; i < pack->count; i++) {
        if (!is_const(fn, pack->lanes[i].value) || signed_const(fn, pack->lanes[i].value) != number)
            return false;
    }
    return true;
}

/* Whether all lanes are `op` of something and the constant. */
static bool match_bound(Packer *p, const Shape *shape, Opcode op, int64_t number)
{
    return (shape->inst.op == op || shape->inst.op == unsigned_form(op)) &&
           is_everywhere(p->fn, &shape->operands[1], number);
}

/* Takes the 1 out of `a + b + 1`, wherever it is. */
static bool match_rounded_sum(Packer *p, const Pack *pack, Shape *sum)
{
    Shape outer;
    if (!find_shape(p, pack, &outer) || outer.inst.op != OP_ADD)
        return false;
    if (is_everywhere(p->fn, &outer.operands[1], 1))
        return find_shape(p, &outer.operands[0], sum) && sum->inst.op == OP_ADD;
    for (uint32_t side = 0; side < 2; side++) {
        if (find_shape(p, &outer.operands[side], sum) && match_bound(p, sum, OP_ADD, 1)) {
            sum->operands[1] = outer.operands[!side];
            return true;
        }
    }
    return false;
}

/* The instruction's name without its last letter, or null. Leaves its operands in `inner`. */
static const char *match_idiom(Packer *p, const Shape *shape, uint32_t bits, Shape *inner)
{
    int64_t most = (int64_t)low_bits_mask(bits), least_signed = -most / 2 - 1;
    if (match_bound(p, shape, OP_ASHR, 1))
        return match_rounded_sum(p, &shape->operands[0], inner) && operands_fit(p, inner, bits, false) ? "pavg" : NULL;
    if (!opcode_has(shape->inst.op, TRAIT_MIN_MAX) || !find_shape(p, &shape->operands[0], inner))
        return NULL;
    if (match_bound(p, shape, OP_SMIN, most) && inner->inst.op == OP_ADD && operands_fit(p, inner, bits, false))
        return "paddus";
    bool is_signed = inner->inst.op == OP_SMIN || inner->inst.op == OP_SMAX;
    if (shape->inst.op == OP_SMAX && match_bound(p, shape, OP_SMAX, 0) && inner->inst.op == OP_SUB)
        return operands_fit(p, inner, bits, false) ? "psubus" : NULL;
    if (!is_signed || !IS_AMONG((Opcode)shape->inst.op, OP_SMIN, OP_SMAX) || shape->inst.op == inner->inst.op)
        return NULL;
    const Shape *upper = shape->inst.op == OP_SMIN ? shape : inner, *lower = upper == shape ? inner : shape;
    if (!match_bound(p, upper, OP_SMIN, most / 2) || !match_bound(p, lower, OP_SMAX, least_signed))
        return NULL;
    Pack clamped = inner->operands[0];
    if (!find_shape(p, &clamped, inner) || !IS_AMONG((Opcode)inner->inst.op, OP_ADD, OP_SUB) ||
        !operands_fit(p, inner, bits, true))
        return NULL;
    return inner->inst.op == OP_ADD ? "padds" : "psubs";
}

/* The high half of a product with a reciprocal, if a short one is exact for every short. */
static Value build_short_quotient(Packer *p, const Shape *shape, Type wanted, Value user)
{
    const Pack *dividends = &shape->operands[0];
    uint64_t divisor = immediate_of(p->fn, shape->operands[1].lanes[0].value);
    if (divisor > UINT16_MAX || is_power_of_two(divisor) || dividends->count < 4 || !pack_fits(p, dividends, 16, false))
        return NO_VALUE;
    uint32_t shift = log2_floor(divisor);
    uint64_t scale = (uint64_t)1 << (16 + shift), reciprocal = scale / divisor + 1;
    if ((reciprocal * divisor - scale) * UINT16_MAX >= scale)
        return NO_VALUE;
    Value x = build_pack(p, dividends, TYPE_I16, user);
    Builder storage, *b = builder_for(p, user, &storage);
    Value high = build_on_registers(p, b, "pmulhuw", TYPE_I16, x, const_bits(p->fn, type_of(p->fn, x), reciprocal));
    return build_resize(b, vector_type(wanted, dividends->count), build_binary_const(b, OP_LSHR, high, shift), false);
}

/* SSE2 cannot multiply ints, but it can multiply pairs of shorts and add them, where one of each pair is zero. */
static Value build_product_of_shorts(Packer *p, const Shape *shape, Value user)
{
    if (shape->operands[0].count < 4 || !operands_fit(p, shape, 16, true))
        return NO_VALUE;
    Value x = build_pack(p, &shape->operands[0], TYPE_I16, user),
          y = build_pack(p, &shape->operands[1], TYPE_I16, user);
    Builder storage, *b = builder_for(p, user, &storage);
    Type ints = with_element(type_of(p->fn, x), TYPE_I32);
    x = build_convert(b, OP_ZEXT, ints, x);
    return build_on_registers(p, b, "pmaddwd", TYPE_I32, x, build_convert(b, OP_ZEXT, ints, y));
}

/* Halves the width of each lane with an instruction that takes two blocks of 16 bytes. */
static Value build_saturated(Packer *p, Builder *b, const char *mnemonic, Value vector)
{
    Type type = type_of(p->fn, vector), half = integer_type(element_bits(type) / 2);
    uint32_t count = type_lanes(type), per_block = BLOCK_BITS / element_bits(type);
    if (count <= per_block)
        return build_slice(
            b, build_x86_operation(b, mnemonic, vector_type(half, 2 * per_block), VALUES(vector, vector)), 0, count);
    Value low = build_slice(b, vector, 0, count / 2), high = build_slice(b, vector, count / 2, count / 2);
    if (count == 2 * per_block)
        return build_x86_operation(b, mnemonic, vector_type(half, count), VALUES(low, high));
    low = build_saturated(p, b, mnemonic, low);
    return build_joined(p, b, low, build_saturated(p, b, mnemonic, high));
}

/* A value that is clamped to the range of the wanted type. AVX-512 does as well without this. */
static Value build_clamp(Packer *p, const Shape *shape, Type wanted, Value user)
{
    Shape inner;
    if (p->level == CPU_AVX512 || !opcode_has(shape->inst.op, TRAIT_MIN_MAX) ||
        !find_shape(p, &shape->operands[0], &inner))
        return NO_VALUE;
    const Shape *lower = inner.inst.op == OP_SMAX ? &inner : shape, *upper = lower == shape ? &inner : shape;
    int64_t most = (int64_t)low_bits_mask(element_bits(wanted));
    bool to_unsigned = wanted == TYPE_I8 && lower->inst.op == OP_SMAX && is_everywhere(p->fn, &lower->operands[1], 0);
    bool is_signed_order = upper->inst.op == OP_SMIN || (upper->inst.op == OP_UMIN && to_unsigned && upper == shape);
    if (lower->inst.op != OP_SMAX || !is_signed_order ||
        !is_everywhere(p->fn, &upper->operands[1], to_unsigned ? most : most / 2) ||
        (!to_unsigned && !is_everywhere(p->fn, &lower->operands[1], -most / 2 - 1)))
        return NO_VALUE;
    bool is_short = pack_fits(p, &inner.operands[0], 16, true);
    Value x = build_pack(p, &inner.operands[0], is_short ? TYPE_I16 : TYPE_I32, user);
    Builder storage, *b = builder_for(p, user, &storage);
    if (!is_short)
        x = build_saturated(p, b, "packssdw", x);
    return wanted == TYPE_I16 ? x : build_saturated(p, b, to_unsigned ? "packuswb" : "packsswb", x);
}

Value build_narrow_idiom(Packer *p, const Shape *shape, Type wanted, Value user)
{
    uint32_t bits = element_bits(wanted);
    if (shape->inst.op == OP_MUL && wanted == TYPE_I32 && p->level == CPU_BASELINE)
        return build_product_of_shorts(p, shape, user);
    if (unsigned_form(shape->inst.op) == OP_UDIV)
        return build_short_quotient(p, shape, wanted, user);
    if (shape->inst.type != TYPE_I32 || bits > 16 || bits * shape->operands[0].count < SMALLEST_IDIOM_BITS)
        return NO_VALUE;
    Shape inner;
    const char *name = match_idiom(p, shape, bits, &inner);
    if (!name)
        return build_clamp(p, shape, wanted, user);
    Value x = build_pack(p, &inner.operands[0], wanted, user), y = build_pack(p, &inner.operands[1], wanted, user);
    Builder storage;
    const char *mnemonic = arena_printf(p->arena, "%s%c", name, bits == 8 ? 'b' : 'w');
    return build_on_registers(p, builder_for(p, user, &storage), mnemonic, wanted, x, y);
}
