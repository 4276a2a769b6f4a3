#include "ir/analysis/known_bits.h"

#include "ir/intrinsics/intrinsic.h"
#include "ir/match.h"

#include <assert.h>

enum { SEARCH_DEPTH = 4 };

static uint64_t high_bits_mask(uint32_t count, uint32_t bits)
{
    return low_bits_mask(bits) & ~low_bits_mask(bits - min_u32(count, bits));
}

static uint32_t high_zero_count(KnownBits known, uint32_t bits)
{
    return min_u32(leading_zeros(~known.zeros << (64 - bits)), bits);
}

static KnownBits at_most(uint64_t greatest, uint32_t bits)
{
    return (KnownBits){.zeros = low_bits_mask(bits) & ~low_bits_mask(64 - leading_zeros(greatest))};
}

/* A bit of a sum is known where both addends' bits and the carry into it are. */
static KnownBits known_sum(KnownBits x, KnownBits y, uint64_t carry, uint64_t mask)
{
    uint64_t greatest = ~x.zeros + ~y.zeros + carry, least = x.ones + y.ones + carry;
    uint64_t known_carries = ~(greatest ^ x.zeros ^ y.zeros) | (least ^ x.ones ^ y.ones);
    uint64_t known = (x.zeros | x.ones) & (y.zeros | y.ones) & known_carries & mask;
    return (KnownBits){~least & known, least & known};
}

static KnownBits known_shift(Opcode op, KnownBits x, uint64_t count, uint32_t bits)
{
    uint64_t mask = low_bits_mask(bits);
    if (count >= bits)
        return (KnownBits){0};
    if (op == OP_SHL)
        return (KnownBits){(x.zeros << count | low_bits_mask((uint32_t)count)) & mask, x.ones << count & mask};
    if (op == OP_LSHR)
        return (KnownBits){x.zeros >> count | high_bits_mask((uint32_t)count, bits), x.ones >> count};
    return (KnownBits){(uint64_t)(sign_extend(x.zeros, bits) >> count) & mask,
                       (uint64_t)(sign_extend(x.ones, bits) >> count) & mask};
}

static KnownBits known_of_binary(const Inst *inst, KnownBits x, KnownBits y)
{
    uint32_t bits = element_bits(inst->type);
    uint64_t mask = low_bits_mask(bits), sign = high_bits_mask(1, bits);
    uint64_t kept_sign = inst->flags & FLAG_NSW ? x.zeros & y.zeros & sign : 0;
    KnownBits result = {0};
    switch ((Opcode)inst->op) {
    case OP_AND: return (KnownBits){x.zeros | y.zeros, x.ones & y.ones};
    case OP_OR: return (KnownBits){x.zeros & y.zeros, x.ones | y.ones};
    case OP_XOR: return (KnownBits){(x.zeros & y.zeros) | (x.ones & y.ones), (x.zeros & y.ones) | (x.ones & y.zeros)};
    case OP_ADD:
        result = known_sum(x, y, 0, mask);
        result.zeros |= kept_sign & ~result.ones;
        return result;
    case OP_SUB: return known_sum(x, (KnownBits){y.ones, y.zeros}, 1, mask);
    case OP_MUL: {
        uint32_t high = high_zero_count(x, bits) + high_zero_count(y, bits);
        result.zeros = (low_bits_mask(trailing_zeros(~x.zeros) + trailing_zeros(~y.zeros)) & mask) | kept_sign;
        result.zeros |= high > bits ? high_bits_mask(high - bits, bits) : 0;
        return result;
    }
    case OP_UDIV: return at_most((~x.zeros & mask) / max_u64(y.ones, 1), bits);
    case OP_UREM: return at_most(min_u64(~x.zeros & mask, (~y.zeros - 1) & mask), bits);
    case OP_SDIV: return x.zeros & y.zeros & sign ? at_most(~x.zeros & mask, bits) : result;
    case OP_SREM: return x.zeros & sign ? at_most(~x.zeros & mask, bits) : result;
    case OP_UMIN: return at_most(min_u64(~x.zeros & mask, ~y.zeros & mask), bits);
    case OP_SMAX: return (KnownBits){(x.zeros & y.zeros) | ((x.zeros | y.zeros) & sign), x.ones & y.ones};
    default:
        assert(IS_AMONG(inst->op, OP_UMAX, OP_SMIN, OP_SELECT));
        return (KnownBits){x.zeros & y.zeros, x.ones & y.ones}; /* it is one of the two */
    }
}

/* The greatest result of a GPU's index queries, or UINT64_MAX. */
static uint64_t intrinsic_limit(const Function *fn, Value value)
{
    enum { LARGEST_BLOCK = 1024, LARGEST_WAVE = 64 };
    switch ((Intrinsic)inst_of(fn, value)->detail) {
    case INTRINSIC_THREAD_ID: return LARGEST_BLOCK - 1;
    case INTRINSIC_BLOCK_SIZE: return LARGEST_BLOCK;
    case INTRINSIC_LANE_ID: return LARGEST_WAVE - 1;
    case INTRINSIC_LANE_COUNT: return LARGEST_WAVE;
    case INTRINSIC_BLOCK_ID:
    case INTRINSIC_GRID_SIZE: return INT32_MAX;
    default: return UINT64_MAX;
    }
}

static KnownBits find_bits(const Function *fn, Value value, uint32_t depth)
{
    const Inst *inst = inst_of(fn, value);
    uint32_t bits = element_bits(inst->type);
    uint64_t mask = low_bits_mask(bits), count;
    if (inst->op == OP_CONST)
        return (KnownBits){~immediate_of(fn, value) & mask, immediate_of(fn, value)};
    if (!depth-- || bits > 64)
        return (KnownBits){0};

    switch ((Opcode)inst->op) {
    case OP_AND:
    case OP_OR:
    case OP_XOR:
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
    case OP_UDIV:
    case OP_UREM:
    case OP_SDIV:
    case OP_SREM:
    case OP_UMIN:
    case OP_UMAX:
    case OP_SMIN:
    case OP_SMAX:
        return known_of_binary(inst, find_bits(fn, left_of(fn, value), depth),
                               find_bits(fn, right_of(fn, value), depth));
    case OP_SELECT:
        return known_of_binary(inst, find_bits(fn, operand(fn, value, 1), depth),
                               find_bits(fn, operand(fn, value, 2), depth));
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR: {
        KnownBits x = find_bits(fn, left_of(fn, value), depth);
        if (match_const(fn, right_of(fn, value), &count))
            return known_shift((Opcode)inst->op, x, count, bits);
        return (KnownBits){.zeros = inst->op == OP_SHL ? low_bits_mask(trailing_zeros(~x.zeros))
                                                       : high_bits_mask(high_zero_count(x, bits), bits)};
    }
    case OP_TRUNC:
    case OP_ZEXT:
    case OP_SEXT:
    case OP_SPLAT: {
        KnownBits x = find_bits(fn, left_of(fn, value), depth);
        uint32_t from = element_bits(type_of(fn, left_of(fn, value)));
        if (inst->op == OP_SEXT)
            x = (KnownBits){(uint64_t)sign_extend(x.zeros, from), (uint64_t)sign_extend(x.ones, from)};
        else
            x.zeros |= ~low_bits_mask(from);
        return (KnownBits){x.zeros & mask, x.ones & mask};
    }
    case OP_POPCOUNT:
    case OP_CLZ:
    case OP_CTZ: return at_most(bits, bits);
    case OP_INTRINSIC: return at_most(intrinsic_limit(fn, value), bits);
    default: return (KnownBits){0};
    }
}

KnownBits known_bits(const Function *fn, Value value)
{
    return find_bits(fn, value, SEARCH_DEPTH);
}

static uint32_t find_sign_bits(const Function *fn, Value value, uint32_t depth)
{
    uint32_t bits = element_bits(type_of(fn, value));
    uint64_t count;
    if (bits > 64 || !depth)
        return 1;
    Opcode op = op_of(fn, value);
    if (op == OP_SEXT)
        return bits - element_bits(type_of(fn, left_of(fn, value))) + find_sign_bits(fn, left_of(fn, value), depth - 1);
    if (op == OP_ASHR && match_const(fn, right_of(fn, value), &count) && count < bits)
        return min_u32(bits, (uint32_t)count + find_sign_bits(fn, left_of(fn, value), depth - 1));
    KnownBits known = find_bits(fn, value, depth);
    return max_u32(1, max_u32(high_zero_count(known, bits), high_zero_count((KnownBits){known.ones, 0}, bits)));
}

uint32_t known_sign_bits(const Function *fn, Value value)
{
    return find_sign_bits(fn, value, SEARCH_DEPTH);
}

bool is_known_nonnegative(const Function *fn, Value value)
{
    uint32_t bits = element_bits(type_of(fn, value));
    return bits <= 64 && known_bits(fn, value).zeros >> (bits - 1);
}

static bool is_nonnull(const Function *fn, Value pointer, uint32_t depth)
{
    const Inst *inst = inst_of(fn, pointer);
    if (type_space(inst->type) != SPACE_GENERIC && type_space(inst->type) != SPACE_GLOBAL)
        return false; /* an object there may have the address zero */
    switch ((Opcode)inst->op) {
    case OP_SLOT:
    case OP_ALLOCA:
    case OP_BLOCK_ADDRESS: return true;
    case OP_GLOBAL: return global_of(fn, pointer)->linkage != LINKAGE_WEAK || global_of(fn, pointer)->is_defined;
    case OP_PARAM: {
        const Param *param = &fn->global->signature->params[inst->detail];
        return param->attributes & PARAM_NONNULL || param->passing != PASS_DIRECT;
    }
    case OP_PTR_ADD: return depth && inst->flags & FLAG_INBOUNDS && is_nonnull(fn, left_of(fn, pointer), depth - 1);
    default: return is_const(fn, pointer) && immediate_of(fn, pointer);
    }
}

bool is_known_nonzero(const Function *fn, Value value)
{
    return is_pointer(type_of(fn, value)) ? is_nonnull(fn, value, SEARCH_DEPTH) : known_bits(fn, value).ones != 0;
}

static Range find_range(const Function *fn, Value value, uint32_t depth)
{
    uint32_t bits = element_bits(type_of(fn, value));
    uint64_t constant;
    Value x;
    if (match_const(fn, value, &constant))
        return range_between(constant, constant, bits);
    if (!depth)
        return full_range(bits);
    Opcode op = op_of(fn, value);
    if (op == OP_SEXT || op == OP_ZEXT)
        return range_resized(find_range(fn, left_of(fn, value), depth - 1), bits, op == OP_SEXT);
    if (op == OP_SELECT)
        return range_union(find_range(fn, operand(fn, value, 1), depth - 1),
                           find_range(fn, operand(fn, value, 2), depth - 1));
    if (match_with_const(fn, value, OP_UREM, &x, &constant) && constant)
        return range_between(0, constant - 1, bits);
    if (match_with_const(fn, value, OP_SREM, &x, &constant) && sign_extend(constant, bits) > 0)
        return range_between(1 - constant, constant - 1, bits);

    KnownBits known = find_bits(fn, value, depth);
    Range range = range_between(known.ones, ~known.zeros, bits);
    if (match_with_const(fn, value, OP_ADD, &x, &constant))
        return range_intersection(range, range_shifted(find_range(fn, x, depth - 1), constant));
    if (opcode_has(op, TRAIT_MIN_MAX) && is_const(fn, right_of(fn, value))) {
        Range bounded = range;
        range_satisfying(min_max_predicate(op), find_range(fn, right_of(fn, value), 0), &bounded);
        return range_intersection(range, bounded);
    }
    return range;
}

Range known_range(const Function *fn, Value value)
{
    return find_range(fn, value, SEARCH_DEPTH);
}
