/* Masks: comparisons, logic, blends and tests.
 *
 * A mask is computed in the lane size of the comparison it comes from. A user that needs another size says so, and
 * the mask is converted once, where it is defined. */
#include "backend/x86/select/vector/vector.h"

#include <assert.h>

enum { UNKNOWN_SIZE = 0xff, SIZE_CHOOSING_ROUNDS = 2 };

/* Logic follows its operands, and a phi the first input whose size is known. */
static uint8_t natural_size(const Selector *s, Value value)
{
    const Function *fn = s->fn;
    ValueList operands = operands_of(fn, value);
    if (op_of(fn, value) == OP_ICMP || op_of(fn, value) == OP_FCMP)
        return element_size(type_of(fn, operands.at[0]));
    /* Bits from a general register or from a named instruction fit one mask register. */
    if (s->level == CPU_AVX512 && (op_of(fn, value) == OP_BITCAST || op_of(fn, value) == OP_INTRINSIC))
        return SIZE_8;
    uint8_t size = UNKNOWN_SIZE;
    for (uint32_t i = 0; i < operands.count; i++) {
        if (is_mask(type_of(fn, operands.at[i])) && block_of(fn, operands.at[i]))
            size = min_u32(size, s->values[operands.at[i]].mask_size);
    }
    return size;
}

void x86_choose_mask_sizes(Selector *s)
{
    const Function *fn = s->fn;
    ValueArray masks = {0};
    for (uint32_t i = 0; i < s->loops.order.count; i++) {
        for_each_value (fn, s->loops.order.at[i], value) {
            if (!is_mask(type_of(fn, value)))
                continue;
            array_push(s->scratch, &masks, value);
            s->values[value].mask_size = UNKNOWN_SIZE;
        }
    }
    for (uint32_t round = 0; round < SIZE_CHOOSING_ROUNDS; round++) {
        for (uint32_t i = 0; i < masks.count; i++)
            s->values[masks.at[i]].mask_size = natural_size(s, masks.at[i]);
    }
    for (uint32_t i = 0; i < masks.count; i++) {
        if (s->values[masks.at[i]].mask_size == UNKNOWN_SIZE)
            s->values[masks.at[i]].mask_size = SIZE_32;
    }
}

Virtual x86_constant_mask(Selector *s, VectorShape shape, uint64_t bits)
{
    bits &= low_bits_mask(shape.lanes);
    if (!bits || bits == low_bits_mask(shape.lanes))
        return x86_filled_register(s, s->level == CPU_AVX512 ? FILE_MASK : FILE_VECTOR, max_u32(shape.part, SIZE_128),
                                   bits);
    if (s->level == CPU_AVX512) {
        EMIT(s, X86_KMOV, .rm = in_memory(x86_pooled_constant(s, &bits, sizeof bits)));
        return x86_hoist_constant(s);
    }
    uint8_t bytes[32] = {0};
    for (uint32_t i = 0; i < 1U << shape.part; i++)
        bytes[i] = bits >> (i >> shape.lane) & 1 ? UINT8_MAX : 0;
    return x86_vector_from_bytes(s, bytes, shape.part);
}

Virtual x86_use_mask_part(Selector *s, Value mask, X86Size lane, uint32_t part)
{
    const Function *fn = s->fn;
    Type type = type_of(fn, mask);
    VectorShape shape = x86_shape_of_lanes(s->level, type_lanes(type), lane);
    if (is_floating(fn, mask)) {
        uint64_t bits = 0;
        for (uint32_t i = 0; i < shape.lanes && (is_const(fn, mask) || op_of(fn, mask) == OP_WIDE_CONST); i++)
            bits |= const_lane(fn, mask, (part * shape.lanes + i) % type_lanes(type)) << i;
        return x86_constant_mask(s, shape, bits);
    }
    VectorShape own = x86_shape_of(s, mask);
    if (s->level == CPU_AVX512 ? own.count == shape.count : own.lane == lane)
        return x86_use_part(s, mask, part);
    MapValue *first = map_slot(s->scratch, &s->converted_masks, pair_key(mask, lane));
    if (!first->number) {
        first->number = s->machine->values.count;
        for (uint32_t i = 0; i < shape.count; i++)
            x86_new_register(s, x86_file_of(s, type), shape.part);
        s->values[mask].other_mask_sizes |= 1 << lane;
    }
    return (Virtual)first->number + part;
}

static Parts regroup_mask_registers(Selector *s, Parts from, VectorShape shape)
{
    Parts to = new_parts(s, shape);
    if (shape.lanes < from.shape.lanes) {
        for (uint32_t i = 0; i < shape.count; i++) {
            uint32_t skipped = i * shape.lanes % from.shape.lanes;
            to.at[i] = from.at[i * shape.lanes / from.shape.lanes];
            if (skipped)
                to.at[i] = x86_emit_immediate(s, X86_KSHIFTR, 0, to.at[i], skipped);
        }
        return to;
    }
    for (uint32_t lanes = from.shape.lanes, count = from.shape.count; lanes < shape.lanes; lanes *= 2, count /= 2) {
        for (uint32_t i = 0; i < count / 2; i++)
            from.at[i] =
                x86_emit_binary(s, X86_KUNPCKBW + log2_floor(lanes / 8), 0, from.at[2 * i + 1], from.at[2 * i]);
    }
    return (Parts){shape, from.at};
}

void x86_convert_mask(Selector *s, Value mask)
{
    for (uint32_t left = s->values[mask].other_mask_sizes; left; left &= left - 1) {
        X86Size lane = trailing_zeros(left);
        Parts parts = x86_use_parts(s, mask);
        parts = s->level == CPU_AVX512 ? regroup_mask_registers(s, parts, reshaped(s, parts.shape, lane))
                                       : x86_resize_lanes(s, parts, lane, true, true);
        Virtual first = (Virtual)map_get(&s->converted_masks, pair_key(mask, lane)).number;
        for (uint32_t i = 0; i < parts.shape.count; i++)
            x86_set_alias(s, first + i, parts.at[i]);
    }
    s->values[mask].other_mask_sizes = 0;
}

/* ---- Comparisons ---- */

static Virtual invert(Selector *s, VectorShape shape, Virtual mask)
{
    if (s->level == CPU_AVX512)
        return x86_emit_unary(s, X86_KNOT, 0, mask);
    return x86_emit_vector(s, X86_PXOR, shape.part, mask, x86_filled_register(s, FILE_VECTOR, shape.part, true));
}

static Virtual flip_signs(Selector *s, Value x, uint32_t part)
{
    VectorShape shape = x86_shape_of(s, x);
    uint64_t sign = (uint64_t)1 << ((8 << shape.lane) - 1);
    if (is_const(s->fn, x))
        return x86_splat_register(s, shape.part, shape.lane, immediate_of(s->fn, x) ^ sign);
    Virtual reg = x86_use_part(s, x, part);
    return EMIT(s, X86_PXOR, .length = shape.part, .in = {reg},
                .rm = x86_splat_source(s, X86_PXOR, shape.part, shape.lane, sign));
}

/* Before AVX-512 there are only "equal" and "signed greater". */
static Virtual compare_into_vector(Selector *s, Predicate predicate, Value x, Value y, uint32_t part)
{
    VectorShape shape = x86_shape_of(s, x);
    switch (predicate) {
    case ICMP_EQ: return x86_emit_lanewise(s, (Request){.opcode = X86_PCMPEQB + shape.lane}, x, y, part);
    case ICMP_SGT: return x86_emit_lanewise(s, (Request){.opcode = X86_PCMPGTB + shape.lane}, x, y, part);
    case ICMP_UGT: {
        Virtual first = flip_signs(s, x, part);
        return x86_emit_vector(s, X86_PCMPGTB + shape.lane, shape.part, first, flip_signs(s, y, part));
    }
    case ICMP_SLT:
    case ICMP_ULT: return compare_into_vector(s, predicate_swapped(predicate), y, x, part);
    default:
        assert(IS_AMONG(predicate, ICMP_NE, ICMP_SGE, ICMP_SLE, ICMP_UGE, ICMP_ULE));
        return invert(s, shape, compare_into_vector(s, predicate_negated(predicate), x, y, part));
    }
}

/* With AVX-512, lanes that `within` disables come out disabled. */
static Virtual compare(Selector *s, Value value, uint32_t part, Virtual within)
{
    static const uint8_t codes[] = {[ICMP_EQ] = 0, [ICMP_ULT] = 1, [ICMP_SLT] = 1, [ICMP_ULE] = 2, [ICMP_SLE] = 2,
                                    [ICMP_NE] = 4, [ICMP_UGE] = 5, [ICMP_SGE] = 5, [ICMP_UGT] = 6, [ICMP_SGT] = 6};
    const Function *fn = s->fn;
    Predicate predicate = inst_of(fn, value)->detail;
    Value x = operand(fn, value, 0), y = operand(fn, value, 1);
    X86Size lane = element_size(type_of(fn, x));
    Request request = {.mask = within};
    if (op_of(fn, value) == OP_FCMP) {
        uint32_t code;
        bool swaps;
        x86_float_compare_code(s, predicate, &code, &swaps);
        request.opcode = (s->level == CPU_AVX512 ? X86_CMPPS_K : X86_CMPPS) + (lane == SIZE_64);
        request.immediate = code;
        return x86_emit_lanewise(s, request, swaps ? y : x, swaps ? x : y, part);
    }
    if (s->level < CPU_AVX512)
        return compare_into_vector(s, predicate, x, y, part);
    if (predicate <= ICMP_NE && const_equals(fn, y, 0) && is_absorbable(s, x, OP_AND)) {
        request.opcode = (predicate == ICMP_NE ? X86_PTESTMB : X86_PTESTNMB) + lane;
        return x86_emit_lanewise(s, request, operand(fn, x, 0), operand(fn, x, 1), part);
    }
    request.opcode = (predicate_is_signed(predicate) ? X86_PCMPB_K : X86_PCMPUB_K) + lane;
    request.immediate = codes[predicate];
    return x86_emit_lanewise(s, request, x, y, part);
}

/* ---- Logic ---- */

static Virtual combine(Selector *s, X86Opcode on_vectors, X86Opcode on_masks, VectorShape shape, Virtual x, Virtual y)
{
    return s->level == CPU_AVX512 ? x86_emit_binary(s, on_masks, 0, x, y)
                                  : x86_emit_vector(s, on_vectors, shape.part, x, y);
}

static Virtual compute_logic(Selector *s, Value value, uint32_t part)
{
    const Function *fn = s->fn;
    Opcode op = op_of(fn, value);
    VectorShape shape = x86_shape_of(s, value);
    if (x86_complemented(s, value))
        return invert(s, shape, x86_use_mask_part(s, x86_complemented(s, value), shape.lane, part));
    for (uint32_t side = 2; op == OP_AND && side--;) {
        Value x = operand(fn, value, side), other = operand(fn, value, !side);
        bool is_comparison = is_absorbable(s, x, OP_ICMP) || is_absorbable(s, x, OP_FCMP);
        if (s->level == CPU_AVX512 && is_comparison && x86_shape_of(s, x).count == shape.count)
            return compare(s, x, part, x86_use_mask_part(s, other, shape.lane, part));
        if (x86_complemented(s, x) && block_of(fn, x) == s->block) {
            Virtual excluded = x86_use_mask_part(s, x86_complemented(s, x), shape.lane, part);
            return combine(s, X86_PANDN, X86_KANDN, shape, excluded, x86_use_mask_part(s, other, shape.lane, part));
        }
    }
    Virtual x = x86_use_mask_part(s, operand(fn, value, 0), shape.lane, part),
            y = x86_use_mask_part(s, operand(fn, value, 1), shape.lane, part);
    return combine(s,
                   op == OP_AND  ? X86_PAND
                   : op == OP_OR ? X86_POR
                                 : X86_PXOR,
                   op == OP_AND  ? X86_KAND
                   : op == OP_OR ? X86_KOR
                                 : X86_KXOR,
                   shape, x, y);
}

static Virtual compute_mask(Selector *s, Value value, uint32_t part)
{
    VectorShape shape = x86_shape_of(s, value);
    Value x = operand(s->fn, value, 0);
    switch (op_of(s->fn, value)) {
    case OP_ICMP:
    case OP_FCMP: return compare(s, value, part, 0);
    case OP_SPLAT: {
        Virtual all = x86_use_extended(s, x, true, SIZE_64);
        return s->level == CPU_AVX512 ? x86_emit_unary(s, X86_KMOV_IN, 0, all) : x86_broadcast_general(s, shape, all);
    }
    case OP_BITCAST:
        return x86_emit_unary(s, X86_KMOV_IN, 0,
                              part ? x86_emit_immediate(s, X86_SHR_IMM, SIZE_64, use(s, x), part * shape.lanes)
                                   : use(s, x));
    default: return compute_logic(s, value, part);
    }
}

void x86_select_mask(Selector *s, Value value)
{
    for (uint32_t part = 0, count = x86_shape_of(s, value).count; part < count; part++)
        x86_define_part(s, value, part, compute_mask(s, value, part));
}

/* ---- Into general registers and flags ---- */

/* There is no instruction for the signs of 16-bit lanes. */
static VectorShape shape_for_signs(const Selector *s, Value mask)
{
    VectorShape shape = x86_shape_of(s, mask);
    return shape.lane == SIZE_16 && s->level < CPU_AVX512 ? reshaped(s, shape, SIZE_8) : shape;
}

static Virtual read_signs(Selector *s, VectorShape shape, Virtual reg)
{
    if (s->level == CPU_AVX512)
        return x86_emit_unary(s, X86_KMOV_OUT, 0, reg);
    return x86_emit_vector_unary(s, shape.lane == SIZE_8 ? X86_PMOVMSKB : X86_MOVMSKPS + (shape.lane == SIZE_64),
                                 shape.part, reg, 0);
}

static Virtual keep_low_bits(Selector *s, Virtual x, uint32_t count)
{
    if (count < 32)
        return x86_emit_immediate(s, X86_AND_IMM, SIZE_32, x, (int64_t)low_bits_mask(count));
    return count < 64 ? x86_emit_binary(s, X86_AND, SIZE_64, x, x86_constant_register(s, (int64_t)low_bits_mask(count)))
                      : x;
}

Virtual x86_mask_bits(Selector *s, Value mask)
{
    VectorShape shape = shape_for_signs(s, mask);
    uint32_t lanes = type_lanes(type_of(s->fn, mask));
    Virtual all = 0;
    for (uint32_t first = 0; first < lanes; first += shape.lanes) {
        Virtual bits = read_signs(s, shape, x86_use_mask_part(s, mask, shape.lane, first / shape.lanes));
        if (s->level == CPU_AVX512 || shape.part < SIZE_128 || lanes - first < shape.lanes)
            bits = keep_low_bits(s, bits, min_u32(shape.lanes, lanes - first));
        all = first ? x86_emit_binary(s, X86_OR, SIZE_64, all, x86_emit_immediate(s, X86_SHL_IMM, SIZE_64, bits, first))
                    : bits;
    }
    return all;
}

X86Condition x86_test_mask(Selector *s, Value mask, bool wants_all)
{
    if (x86_complemented(s, mask))
        return x86_test_mask(s, x86_complemented(s, mask), !wants_all) ^ 1;
    VectorShape shape = shape_for_signs(s, mask);
    uint32_t lanes = type_lanes(type_of(s->fn, mask));
    Virtual bits;
    if (!is_power_of_two(lanes) || (s->level == CPU_AVX512 ? shape.lanes < 8 : shape.part < SIZE_128)) {
        bits = x86_mask_bits(s, mask);
    } else {
        Virtual last = x86_use_mask_part(s, mask, shape.lane, shape.count - 1),
                rest = x86_use_mask_part(s, mask, shape.lane, 0);
        bool tests_last = s->level == CPU_AVX512 && !wants_all;
        for (uint32_t part = 1; part + tests_last < shape.count; part++)
            rest = combine(s, wants_all ? X86_PAND : X86_POR, wants_all ? X86_KAND : X86_KOR, shape, rest,
                           x86_use_mask_part(s, mask, shape.lane, part));
        if (s->level == CPU_AVX512) {
            x86_emit_binary(s, X86_KORTESTB + log2_floor(shape.lanes / 8), 0, rest, tests_last ? last : rest);
            return wants_all ? CC_B : CC_NE;
        }
        bits = read_signs(s, shape, rest);
        lanes = shape.lanes;
    }
    x86_compare_with_constant(s, in_register(bits), lanes > 32 ? SIZE_64 : SIZE_32,
                              wants_all ? (int64_t)low_bits_mask(lanes) : 0, CC_E);
    return wants_all ? CC_E : CC_NE;
}

/* ---- Blends ---- */

Virtual x86_blend(Selector *s, VectorShape shape, Virtual mask, Source if_true, Virtual if_false)
{
    if (s->level == CPU_AVX512)
        return EMIT(s, X86_PBLENDMB + shape.lane, .length = shape.part, .in = {if_false}, .rm = if_true, .mask = mask);
    if (s->level == CPU_AVX2)
        return EMIT(s, shape.lane < SIZE_32 ? X86_PBLENDVB : X86_BLENDVPS + (shape.lane == SIZE_64),
                    .length = shape.part, .in = {if_false, mask}, .rm = if_true);
    Virtual kept = EMIT(s, X86_ANDPS, .in = {mask}, .rm = if_true);
    return x86_emit_vector(s, X86_ORPS, SIZE_128, kept, x86_emit_vector(s, X86_ANDNPS, SIZE_128, mask, if_false));
}

/* The last operation on the chosen side, done under the mask. */
static Virtual merge_operation(Selector *s, Virtual mask, Value operation, Value otherwise, uint32_t part)
{
    Request request = {.opcode = x86_lanewise_opcode(s, operation), .mask = mask};
    request.merge = const_equals(s->fn, otherwise, 0) ? 0 : x86_use_part(s, otherwise, part);
    return x86_emit_lanewise(s, request, operand(s->fn, operation, 0), operand(s->fn, operation, 1), part);
}

static Virtual blend_part(Selector *s, Value condition, Value if_true, Value if_false, uint32_t part)
{
    const Function *fn = s->fn;
    VectorShape shape = x86_shape_of(s, if_true);
    Virtual mask = x86_use_mask_part(s, condition, shape.lane, part);
    uint32_t offset = part << shape.part;
    if (s->level == CPU_AVX512) {
        bool can_merge = shape.lane >= SIZE_32 && x86_lanewise_opcode(s, if_true) && !function_has(fn, ATTR_STRICT_FP);
        if (can_merge && is_absorbable(s, if_true, op_of(fn, if_true)))
            return merge_operation(s, mask, if_true, if_false, part);
        X86Opcode move = X86_MOVDQU8 + shape.lane;
        if (const_equals(fn, if_false, 0))
            return EMIT(s, move, .length = shape.part, .rm = x86_piece_source(s, if_true, offset, shape.part, move),
                        .mask = mask);
    } else if (const_equals(fn, if_false, 0) || const_equals(fn, if_true, 0)) {
        bool keeps_true = const_equals(fn, if_false, 0);
        X86Opcode opcode = keeps_true ? X86_ANDPS : X86_ANDNPS;
        return EMIT(s, opcode, .length = shape.part, .in = {mask},
                    .rm = x86_piece_source(s, keeps_true ? if_true : if_false, offset, shape.part, opcode));
    }
    Virtual other = x86_use_part(s, if_false, part);
    return x86_blend(s, shape, mask, x86_piece_source(s, if_true, offset, shape.part, X86_PBLENDMB + shape.lane),
                     other);
}

void x86_select_blend(Selector *s, Value value)
{
    const Function *fn = s->fn;
    if (is_float(type_of(fn, value)) && x86_select_float_choice(s, value))
        return;
    Value condition = operand(fn, value, 0);
    bool swaps = x86_complemented(s, condition) && !is_needed(s, condition);
    for (uint32_t part = 0, count = x86_shape_of(s, value).count; part < count; part++)
        x86_define_part(s, value, part,
                        blend_part(s, swaps ? x86_complemented(s, condition) : condition, operand(fn, value, 1 + swaps),
                                   operand(fn, value, 2 - swaps), part));
}
