/* Evaluates operations on constants, lane by lane.
 *
 * Whatever would trap, make a NaN (whose bits differ between machines) or need more than a double is left alone. */
#include "base/floats.h"
#include "ir/fold/rules.h"

#include <assert.h>
#include <math.h>
#include <string.h>

__extension__ typedef unsigned __int128 Wide;
__extension__ typedef __int128 SignedWide;

static Wide wide_mask(uint32_t bits)
{
    return bits >= 128 ? ~(Wide)0 : ((Wide)1 << bits) - 1;
}

static SignedWide as_signed(Wide x, uint32_t bits)
{
    return (SignedWide)(x << (128 - bits)) >> (128 - bits);
}

static Wide read_lane(const Function *fn, Value constant, uint32_t lane)
{
    if (is_const(fn, constant))
        return immediate_of(fn, constant);
    size_t size = type_size(element_type(type_of(fn, constant)));
    Wide bits = 0;
    memcpy(&bits, wide_const_bytes(fn, constant).at + lane * size, size);
    return bits;
}

static bool compare_integers(Predicate predicate, Wide x, Wide y, uint32_t bits)
{
    bool is_less = predicate_is_signed(predicate) ? as_signed(x, bits) < as_signed(y, bits) : x < y;
    switch (predicate) {
    case ICMP_EQ: return x == y;
    case ICMP_NE: return x != y;
    case ICMP_UGT:
    case ICMP_SGT: return !is_less && x != y;
    case ICMP_UGE:
    case ICMP_SGE: return !is_less;
    case ICMP_ULT:
    case ICMP_SLT: return is_less;
    default: assert(IS_AMONG(predicate, ICMP_ULE, ICMP_SLE)); return is_less || x == y;
    }
}

static Wide reverse_groups(Wide x, uint32_t bits, uint32_t group)
{
    Wide reversed = 0;
    for (uint32_t i = 0; i < bits; i += group)
        reversed = reversed << group | (x >> i & wide_mask(group));
    return reversed;
}

static uint32_t count_low_zeros(Wide x, uint32_t bits)
{
    uint32_t count = (uint64_t)x ? trailing_zeros((uint64_t)x) : 64 + trailing_zeros((uint64_t)(x >> 64));
    return min_u32(count, bits);
}

static bool evaluate_division(Opcode op, Wide x, Wide y, uint32_t bits, Wide *result)
{
    SignedWide dividend = as_signed(x, bits), divisor = as_signed(y, bits);
    if (!y || ((op == OP_SDIV || op == OP_SREM) && divisor == -1 && x == (Wide)1 << (bits - 1)))
        return false;
    if (op == OP_UDIV || op == OP_UREM)
        *result = op == OP_UDIV ? x / y : x % y;
    else
        *result = (Wide)(op == OP_SDIV ? dividend / divisor : dividend % divisor);
    return true;
}

/* Of at most 64 bits, so that the exact result fits. */
static Wide evaluate_with_carry(Opcode op, Wide x, Wide y, uint32_t bits)
{
    SignedWide sx = as_signed(x, bits), sy = as_signed(y, bits);
    switch (op) {
    case OP_UMULH: return x * y >> bits;
    case OP_SMULH: return (Wide)(sx * sy >> bits);
    case OP_UADD_OVERFLOWS: return (x + y) >> bits != 0;
    case OP_USUB_OVERFLOWS: return x < y;
    case OP_UMUL_OVERFLOWS: return x * y >> bits != 0;
    case OP_SADD_OVERFLOWS: return as_signed(x + y, bits) != sx + sy;
    case OP_SSUB_OVERFLOWS: return as_signed(x - y, bits) != sx - sy;
    default: assert(op == OP_SMUL_OVERFLOWS); return as_signed(x * y, bits) != sx * sy;
    }
}

/* `bits` is the width of the first operand. */
static bool evaluate_integer(const Inst *inst, const Wide *in, uint32_t bits, Wide *result)
{
    Wide x = in[0], y = in[1];
    uint32_t count = (uint32_t)y & (bits - 1), turn = (uint32_t)in[2] & (bits - 1);
    switch ((Opcode)inst->op) {
    case OP_ADD:
    case OP_PTR_ADD: *result = x + y; break;
    case OP_SUB: *result = x - y; break;
    case OP_MUL: *result = x * y; break;
    case OP_SDIV:
    case OP_UDIV:
    case OP_SREM:
    case OP_UREM: return evaluate_division((Opcode)inst->op, x, y, bits, result);
    case OP_AND: *result = x & y; break;
    case OP_OR: *result = x | y; break;
    case OP_XOR: *result = x ^ y; break;
    case OP_SHL: *result = x << count; break;
    case OP_LSHR: *result = x >> count; break;
    case OP_ASHR: *result = (Wide)(as_signed(x, bits) >> count); break;
    case OP_SMIN: *result = compare_integers(ICMP_SLT, x, y, bits) ? x : y; break;
    case OP_SMAX: *result = compare_integers(ICMP_SLT, x, y, bits) ? y : x; break;
    case OP_UMIN: *result = x < y ? x : y; break;
    case OP_UMAX: *result = x < y ? y : x; break;
    case OP_FSHL: *result = turn ? x << turn | y >> (bits - turn) : x; break;
    case OP_FSHR: *result = turn ? x << (bits - turn) | y >> turn : y; break;
    case OP_ABS: *result = as_signed(x, bits) < 0 ? -x : x; break;
    case OP_POPCOUNT: *result = count_ones((uint64_t)x) + count_ones((uint64_t)(x >> 64)); break;
    case OP_CLZ: *result = count_low_zeros(reverse_groups(x, bits, 1), bits); break;
    case OP_CTZ: *result = count_low_zeros(x, bits); break;
    case OP_BSWAP: *result = reverse_groups(x, bits, 8); break;
    case OP_BITREVERSE: *result = reverse_groups(x, bits, 1); break;
    case OP_ICMP: *result = compare_integers((Predicate)inst->detail, x, y, bits); break;
    case OP_SELECT: *result = x ? y : in[2]; break;
    case OP_SEXT: *result = (Wide)as_signed(x, bits); break;
    case OP_TRUNC:
    case OP_ZEXT:
    case OP_PTRTOINT:
    case OP_INTTOPTR: *result = x; break;
    case OP_SPACE_CAST: return false;
    default:
        if (bits > 64)
            return false;
        *result = evaluate_with_carry((Opcode)inst->op, x, y, bits);
    }
    return true;
}

static double decode_float(Type type, uint64_t bits)
{
    if (type_kind(type) == TYPE_F16)
        return widen_float((uint32_t)bits, HALF_FORMAT);
    if (type_kind(type) == TYPE_F64)
        return double_from_bits(bits);
    return float_from_bits((uint32_t)(type_kind(type) == TYPE_BF16 ? bits << 16 : bits));
}

bool match_float(const Function *fn, Value value, double *number)
{
    if (!is_const(fn, value))
        return false;
    *number = decode_float(type_of(fn, value), immediate_of(fn, value));
    return !isnan(*number);
}

static Wide encode_float(Function *fn, Type type, double number)
{
    return read_lane(fn, const_float(fn, element_type(type), number), 0);
}

/* NaN if the result is not known. A double holds more than twice the digits of each narrower type, so
 * rounding a sum, product, quotient or root twice does no harm. */
static double compute_float(const Function *fn, const Inst *inst, double x, double y, double z)
{
    bool is_single = type_kind(inst->type) == TYPE_F32;
    switch ((Opcode)inst->op) {
    case OP_FADD: return x + y;
    case OP_FSUB: return x - y;
    case OP_FMUL: return x * y;
    case OP_FDIV: return x / y;
    case OP_FMIN: return x == y && signbit(x) != signbit(y) ? NAN : fmin(x, y);
    case OP_FMAX: return x == y && signbit(x) != signbit(y) ? NAN : fmax(x, y);
    case OP_FMA:
    case OP_FMULADD: {
        if (element_bits(inst->type) < 32)
            return NAN;
        double fused = is_single ? fmaf((float)x, (float)y, (float)z) : fma(x, y, z);
        double product = is_single ? (float)(x * y) : x * y;
        double apart = is_single ? (float)(product + z) : product + z;
        return inst->op == OP_FMA || target_is_gpu(fn->module->target) || fused == apart ? fused : NAN;
    }
    case OP_SQRT: return x < 0 ? NAN : sqrt(x);
    case OP_FLOOR: return floor(x);
    case OP_CEIL: return ceil(x);
    case OP_FTRUNC: return trunc(x);
    case OP_RINT: return rint(x);
    default: return x; /* a conversion */
    }
}

static bool convert_to_integer(double x, uint32_t bits, bool is_signed, Wide *result)
{
    double limit = ldexp(1, (int)min_u32(bits, 64) - is_signed);
    if (!(x < limit && trunc(x) >= (is_signed ? -limit : 0)))
        return false;
    *result = x < 0 ? (Wide)(SignedWide)(int64_t)x : (uint64_t)x;
    return true;
}

static bool convert_to_float(Function *fn, const Inst *inst, Wide x, uint32_t bits, Wide *result)
{
    bool is_negative = inst->op == OP_SITOFP && as_signed(x, bits) < 0;
    Wide magnitude = is_negative ? -(Wide)as_signed(x, bits) : x;
    TypeKind kind = type_kind(inst->type);
    if (magnitude >> (kind == TYPE_F32 || kind == TYPE_F64 ? 64 : 53))
        return false;
    double number = kind == TYPE_F32 ? (float)(uint64_t)magnitude : (double)(uint64_t)magnitude;
    *result = encode_float(fn, inst->type, is_negative ? -number : number);
    return true;
}

static bool evaluate_float(Function *fn, const Inst *inst, const Wide *in, Type source, Wide *result)
{
    Wide sign = (Wide)1 << (element_bits(source) - 1);
    switch ((Opcode)inst->op) {
    case OP_FNEG: *result = in[0] ^ sign; return true;
    case OP_FABS: *result = in[0] & ~sign; return true;
    case OP_COPYSIGN: *result = (in[0] & ~sign) | (in[1] & sign); return true;
    default: break;
    }
    if (element_bits(source) > 64)
        return false;
    double x = decode_float(source, (uint64_t)in[0]), y = decode_float(source, (uint64_t)in[1]);
    if (inst->op == OP_FPTOSI || inst->op == OP_FPTOUI)
        return convert_to_integer(x, element_bits(inst->type), inst->op == OP_FPTOSI, result);
    if (inst->op == OP_FCMP) {
        Predicate outcome = isunordered(x, y) ? FCMP_UNO : x < y ? FCMP_OLT : x > y ? FCMP_OGT : FCMP_OEQ;
        *result = (inst->detail & outcome) != 0;
        return true;
    }
    double number = compute_float(fn, inst, x, y, decode_float(source, (uint64_t)in[2]));
    if (isnan(number))
        return false;
    *result = encode_float(fn, inst->type, number);
    return true;
}

static bool evaluate_lane(Function *fn, const Inst *inst, uint32_t lane, Wide *result)
{
    Wide in[INLINE_OPERANDS] = {0};
    for (uint32_t i = 0; i < opcode_table[inst->op].operand_count; i++)
        in[i] = read_lane(fn, inst->args[i], is_vector(type_of(fn, inst->args[i])) ? lane : 0);
    Type source = type_of(fn, inst->args[0]);
    if (is_float(source))
        return evaluate_float(fn, inst, in, source, result);
    if (inst->op == OP_SITOFP || inst->op == OP_UITOFP)
        return convert_to_float(fn, inst, in[0], element_bits(source), result);
    return evaluate_integer(inst, in, element_bits(source), result);
}

/* Lanes lie side by side, the first one lowest; a mask's take a bit each. */
static Value evaluate_bitcast(Function *fn, Type to, Value constant)
{
    Type from = type_of(fn, constant);
    uint8_t packed[MAX_LANES * sizeof(Wide)];
    memset(packed, 0, type_size(from));
    for (size_t i = 0, size = type_size(element_type(from)); i < type_lanes(from); i++) {
        Wide lane = read_lane(fn, constant, (uint32_t)i);
        if (type_kind(from) == TYPE_I1)
            packed[i / 8] |= (uint8_t)(lane << i % 8);
        else
            memcpy(packed + i * size, &lane, size);
    }
    if (type_kind(to) != TYPE_I1)
        return const_from_bytes(fn, to, packed);
    uint8_t mask[MAX_LANES];
    for (uint32_t i = 0; i < type_lanes(to); i++)
        mask[i] = packed[i / 8] >> i % 8 & 1;
    return const_from_bytes(fn, to, mask);
}

Value evaluate_constant(Function *fn, const Inst *inst)
{
    if (function_has(fn, ATTR_STRICT_FP) && opcode_has((Opcode)inst->op, TRAIT_ROUNDS))
        return NO_VALUE;
    if (inst->op == OP_BITCAST)
        return evaluate_bitcast(fn, inst->type, inst->args[0]);
    Wide result;
    if (!is_vector(inst->type) && element_bits(inst->type) <= 64)
        return evaluate_lane(fn, inst, 0, &result) ? const_bits(fn, inst->type, (uint64_t)result) : NO_VALUE;

    uint8_t bytes[MAX_LANES * sizeof(Wide)];
    for (size_t i = 0, size = type_size(element_type(inst->type)); i < type_lanes(inst->type); i++) {
        if (!evaluate_lane(fn, inst, (uint32_t)i, &result))
            return NO_VALUE;
        result &= wide_mask(element_bits(inst->type));
        memcpy(bytes + i * size, &result, size);
    }
    return const_from_bytes(fn, inst->type, bytes);
}

/* The first address in the variable that ends after `offset`, or null. */
static const DataAddress *address_after(const Global *global, uint64_t offset)
{
    uint32_t low = 0, high = global->addresses.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (global->addresses.at[middle].offset + global->addresses.at[middle].size <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low < global->addresses.count ? &global->addresses.at[low] : NULL;
}

Value fold_constant_load(Function *fn, Type type, const Global *global, int64_t offset)
{
    uint64_t start = (uint64_t)offset, size = type_size(type);
    if (global->kind != GLOBAL_VARIABLE || !definition_is_final(global) || type_kind(type) == TYPE_I1 ||
        (global->attributes & (ATTR_CONSTANT | ATTR_UNINITIALIZED)) != ATTR_CONSTANT || start > global->size ||
        size > global->size - start)
        return NO_VALUE;
    const DataAddress *address = address_after(global, start);
    if (address && address->offset < start + size) {
        bool is_whole = address->offset == start && address->size == size && !address->block &&
                        address->space == address->target->space &&
                        type == pointer_type(fn->module->target, address->target->space);
        return is_whole ? const_global(fn, address->target, address->addend) : NO_VALUE;
    }
    uint8_t bytes[MAX_LANES * sizeof(Wide)];
    memset(bytes, 0, size);
    if (start < global->data.size)
        memcpy(bytes, global->data.at + start, min_u64(size, global->data.size - start));
    return const_from_bytes(fn, type, bytes);
}
