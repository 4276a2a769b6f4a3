/* Integers of up to 64 bits. Those under 32 bits are computed in 32. */
#include "backend/x86/select/selector.h"
#include "ir/match.h"

X86Opcode x86_arithmetic_opcode(Opcode op)
{
    switch (op) {
    case OP_ADD:
    case OP_PTR_ADD: return X86_ADD;
    case OP_SUB: return X86_SUB;
    case OP_AND: return X86_AND;
    case OP_OR: return X86_OR;
    case OP_XOR: return X86_XOR;
    default: return X86_NO_OPCODE;
    }
}

static Virtual emit_with_source(Selector *s, X86Opcode opcode, X86Size size, Value x, Value y)
{
    bool swaps = x86_rows[opcode].traits & COMMUTES && x86_is_foldable_load(s, x) && !x86_is_foldable_load(s, y);
    Virtual first = use(s, swaps ? y : x);
    return EMIT(s, opcode, .size = size, .in = {first}, .rm = x86_source_of(s, swaps ? x : y, size));
}

static Virtual emit_arithmetic(Selector *s, Value value)
{
    X86Opcode opcode = x86_arithmetic_opcode(op_of(s->fn, value));
    X86Size size = working_size(type_of(s->fn, value));
    Value x = operand(s->fn, value, 0), y = operand(s->fn, value, 1);
    int64_t immediate;
    if (!x86_is_immediate(s, y, &immediate))
        return emit_with_source(s, opcode, size, x, y);
    if (opcode == X86_XOR && immediate == -1)
        return x86_emit_unary(s, X86_NOT, size, use(s, x));
    return x86_emit_immediate(s, opcode + X86_FORM_IMM, size, use(s, x), immediate);
}

static Virtual select_add(Selector *s, Value value)
{
    Type type = type_of(s->fn, value);
    Address sum;
    if (!x86_match_sum(s, value, &sum))
        return emit_arithmetic(s, value);
    return is_pointer(type) ? x86_address_register(s, sum)
                            : EMIT(s, X86_LEA, .size = working_size(type), .rm = in_memory(sum));
}

static Virtual select_and(Selector *s, Value value)
{
    const Function *fn = s->fn;
    Value x = operand(fn, value, 0), y = operand(fn, value, 1);
    X86Size size = working_size(type_of(fn, value));
    if (is_const(fn, y) && immediate_of(fn, y) <= UINT32_MAX) {
        uint64_t bits = immediate_of(fn, y);
        if (bits == UINT8_MAX || bits == UINT16_MAX || bits == UINT32_MAX) {
            X86Opcode opcode = bits == UINT8_MAX ? X86_MOVZB : bits == UINT16_MAX ? X86_MOVZW : X86_MOV;
            return EMIT(s, opcode, .size = SIZE_32, .rm = x86_source_of(s, x, log2_floor(count_ones(bits) / 8)));
        }
        return x86_emit_immediate(s, X86_AND_IMM, SIZE_32, use(s, x), (int32_t)bits);
    }
    for (uint32_t side = 0; side < 2 && x86_has_row(s->features, X86_ANDN) && !is_const(fn, y); side++) {
        Value inverted = operand(fn, value, side);
        if (is_absorbable(s, inverted, OP_XOR) && x86_complemented(s, inverted))
            return emit_with_source(s, X86_ANDN, size, x86_complemented(s, inverted), operand(fn, value, !side));
    }
    return emit_arithmetic(s, value);
}

static Virtual emit_scaled_sum(Selector *s, X86Size size, Virtual base, Virtual index, uint32_t scale)
{
    return EMIT(s, X86_LEA, .size = size,
                .rm = in_memory((Address){.base = base, .index = index, .scale = (uint8_t)scale}));
}

Virtual x86_multiply_by_lea(Selector *s, X86Size size, Virtual x, int64_t factor)
{
    return emit_scaled_sum(s, size, x, x, log2_floor((uint64_t)factor));
}

static Virtual select_multiply(Selector *s, Value value)
{
    X86Size size = working_size(type_of(s->fn, value));
    Value x = operand(s->fn, value, 0), y = operand(s->fn, value, 1);
    int64_t factor;
    bool is_small = x86_is_immediate(s, y, &factor);
    /* A long constant waits in a register before its loop, so the product must not take that register. */
    if (!is_small && is_const(s->fn, y) && loop_of(&s->loops, s->block)) {
        Virtual first = use(s, x);
        return EMIT(s, X86_IMUL, .size = size, .in = {first}, .rm = in_register(use(s, y)), .keeps_order = true);
    }
    if (!is_small)
        return emit_with_source(s, X86_IMUL, size, x, y);
    uint32_t shift = trailing_zeros((uint64_t)factor) % 64;
    int64_t odd = factor >> shift;
    if (!is_lea_factor(odd))
        return EMIT(s, X86_IMUL_IMM, .size = size, .rm = x86_source_of(s, x, size), .immediate = factor);
    Virtual reg = x86_multiply_by_lea(s, size, use(s, x), odd);
    return shift ? x86_emit_immediate(s, X86_SHL_IMM, size, reg, shift) : reg;
}

Pair x86_emit_wide_multiply(Selector *s, X86Opcode opcode, X86Size size, Virtual x, Source y)
{
    Pair product = {x86_new_register(s, FILE_GENERAL, size), x86_new_register(s, FILE_GENERAL, size)};
    EMIT(s, opcode, .size = size, .rm = y,
         .implied = OPERAND_LIST(fixed_use(x, RAX), fixed_def(product.low, RAX), fixed_def(product.high, RDX)));
    return product;
}

static Virtual select_high_product(Selector *s, Value value)
{
    bool is_signed = op_of(s->fn, value) == OP_SMULH;
    uint32_t bits = element_bits(type_of(s->fn, value));
    Virtual x = x86_use_extended(s, operand(s->fn, value, 0), is_signed, SIZE_64);
    Virtual y = x86_use_extended(s, operand(s->fn, value, 1), is_signed, SIZE_64);
    if (bits == 64)
        return x86_emit_wide_multiply(s, is_signed ? X86_IMUL_WIDE : X86_MUL_WIDE, SIZE_64, x, in_register(y)).high;
    return x86_emit_immediate(s, X86_SHR_IMM, SIZE_64, x86_emit_binary(s, X86_IMUL, SIZE_64, x, y), bits);
}

static Virtual select_division(Selector *s, Value value)
{
    Opcode op = op_of(s->fn, value);
    bool is_signed = op == OP_SDIV || op == OP_SREM;
    X86Size size = working_size(type_of(s->fn, value));
    Virtual x = x86_use_extended(s, operand(s->fn, value, 0), is_signed, size);
    Virtual y = x86_use_extended(s, operand(s->fn, value, 1), is_signed, size);
    Virtual quotient = x86_new_register(s, FILE_GENERAL, size), remainder = x86_new_register(s, FILE_GENERAL, size);
    x86_emit_raw(s, PSEUDO_DIVIDE, (X86Modifiers){.size = size, .variant = is_signed},
                 OPERAND_LIST(fixed_def(quotient, RAX), with_flags(fixed_def(remainder, RDX), OPERAND_EARLY),
                              fixed_use(x, RAX), use_operand(y)),
                 NULL);
    return op == OP_SDIV || op == OP_UDIV ? quotient : remainder;
}

/* The processor reduces a count modulo the width by itself. */
static Virtual use_count(Selector *s, Value count, X86Size size)
{
    const Function *fn = s->fn;
    uint64_t needed = (8U << size) - 1;
    if (op_of(fn, count) == OP_ZEXT && type_of(fn, operand(fn, count, 0)) != TYPE_I1)
        count = operand(fn, count, 0);
    if (op_of(fn, count) == OP_AND && is_const(fn, operand(fn, count, 1)) &&
        (immediate_of(fn, operand(fn, count, 1)) & needed) == needed)
        count = operand(fn, count, 0);
    return use(s, count);
}

/* `(x >> a & mask) << b` takes one shift and one mask. Returns 0 for anything else. */
static Virtual move_bit_field(Selector *s, Value field, uint64_t left)
{
    const Function *fn = s->fn;
    Value shifted, x;
    uint64_t mask, right;
    if (is_absorbable(s, field, OP_ZEXT))
        field = left_of(fn, field);
    if (!is_absorbable(s, field, OP_AND) || !match_with_const(fn, field, OP_AND, &shifted, &mask) ||
        !is_absorbable(s, shifted, OP_LSHR) || !match_with_const(fn, shifted, OP_LSHR, &x, &right))
        return 0;
    uint32_t bits = element_bits(type_of(fn, x));
    if (bits < 32 || bits > 64 || right < left || right >= bits || mask > (uint64_t)INT32_MAX >> left)
        return 0;
    Virtual reg = use(s, x);
    if (right > left)
        reg = x86_emit_immediate(s, X86_SHR_IMM, working_size(type_of(fn, x)), reg, (int64_t)(right - left));
    return x86_emit_immediate(s, X86_AND_IMM, SIZE_32, reg, (int64_t)(mask << left));
}

static Virtual select_shift(Selector *s, Value value)
{
    const Function *fn = s->fn;
    Opcode op = op_of(fn, value);
    X86Size size = working_size(type_of(fn, value));
    X86Opcode opcode = op == OP_SHL ? X86_SHL : op == OP_LSHR ? X86_SHR : X86_SAR;
    Value shifted = operand(fn, value, 0), count = operand(fn, value, 1);
    Virtual field = op == OP_SHL && is_const(fn, count) ? move_bit_field(s, shifted, immediate_of(fn, count)) : 0;
    if (field)
        return field;
    bool outlives = is_needed(s, shifted);
    Virtual x = op == OP_SHL ? use(s, shifted) : x86_use_extended(s, shifted, op == OP_ASHR, size);
    if (is_const(fn, count)) {
        uint32_t bits = immediate_of(fn, count) & ((8U << size) - 1);
        if (op == OP_SHL && bits == 1)
            return x86_emit_binary(s, X86_ADD, size, x, x);
        if (op == OP_SHL && bits <= 3 && outlives)
            return emit_scaled_sum(s, size, 0, x, bits);
        return x86_emit_immediate(s, opcode + X86_FORM_SHIFT_IMM, size, x, bits);
    }
    if (x86_has_row(s->features, X86_SHLX))
        opcode = op == OP_SHL ? X86_SHLX : op == OP_LSHR ? X86_SHRX : X86_SARX;
    return EMIT(s, opcode, .size = size, .in = {use_count(s, count, size)}, .rm = in_register(x));
}

/* Rotations at any width, and funnel shifts at 32 and 64 bits. */
static Virtual select_funnel_shift(Selector *s, Value value)
{
    const Function *fn = s->fn;
    bool is_left = op_of(fn, value) == OP_FSHL;
    X86Size size = element_size(type_of(fn, value));
    Value kept = operand(fn, value, !is_left), other = operand(fn, value, is_left), count = operand(fn, value, 2);
    Request request = {.size = size, .rm = in_register(use(s, kept))};
    request.opcode = kept == other ? (is_left ? X86_ROL : X86_ROR) : is_left ? X86_SHLD : X86_SHRD;
    if (kept != other)
        request.in[0] = use(s, other);
    if (!is_const(fn, count)) {
        request.in[kept != other] = use_count(s, count, max_u32(size, SIZE_32));
        return x86_emit(s, &request);
    }
    bool uses_rorx = kept == other && size >= SIZE_32 && x86_has_row(s->features, X86_RORX);
    request.opcode = uses_rorx ? X86_RORX : request.opcode + X86_FORM_SHIFT_IMM;
    request.immediate = (uses_rorx && is_left ? -immediate_of(fn, count) : immediate_of(fn, count)) % (8U << size);
    return x86_emit(s, &request);
}

static Virtual emit_conditional_move(Selector *s, X86Condition condition, X86Size size, Virtual if_true,
                                     Virtual if_false)
{
    return EMIT(s, X86_CMOV, .size = size, .condition = condition, .in = {if_false}, .rm = in_register(if_true));
}

static Virtual select_extreme(Selector *s, Value value)
{
    static const uint8_t replaces[] = {[OP_SMIN] = CC_G, [OP_SMAX] = CC_L, [OP_UMIN] = CC_AE, [OP_UMAX] = CC_B};
    Type type = type_of(s->fn, value);
    bool swaps = is_const(s->fn, operand(s->fn, value, 1)) || is_needed(s, operand(s->fn, value, 0));
    Virtual x = use(s, operand(s->fn, value, swaps)), y = use(s, operand(s->fn, value, !swaps));
    x86_emit_binary(s, X86_CMP, element_size(type), x, y);
    return emit_conditional_move(s, replaces[op_of(s->fn, value)], working_size(type), y, x);
}

static Virtual select_absolute(Selector *s, Value value)
{
    X86Size size = working_size(type_of(s->fn, value));
    Virtual x = x86_use_extended(s, operand(s->fn, value, 0), true, size);
    return emit_conditional_move(s, CC_S, size, x, x86_emit_unary(s, X86_NEG, size, x));
}

/* At 32 and 64 bits. */
static Virtual select_bit_count(Selector *s, Value value)
{
    Opcode op = op_of(s->fn, value);
    X86Size size = working_size(type_of(s->fn, value));
    Virtual x = use(s, operand(s->fn, value, 0));
    X86Opcode count = op == OP_POPCOUNT ? X86_POPCNT : op == OP_CLZ ? X86_LZCNT : X86_TZCNT;
    if (x86_has_row(s->features, count))
        return x86_emit_unary(s, count, size, x);
    assert(op != OP_POPCOUNT);
    int64_t bits = 8 << size;
    Virtual position = x86_emit_unary(s, op == OP_CLZ ? X86_BSR : X86_BSF, size, x);
    if (!(inst_of(s->fn, value)->flags & FLAG_NONZERO))
        position = emit_conditional_move(s, CC_E, SIZE_32, x86_constant_register(s, op == OP_CLZ ? 2 * bits - 1 : bits),
                                         position);
    return op == OP_CLZ ? x86_emit_immediate(s, X86_XOR_IMM, SIZE_32, position, bits - 1) : position;
}

static Virtual compute_integer(Selector *s, Value value)
{
    const Function *fn = s->fn;
    Type type = type_of(fn, value);
    Value x = operand(fn, value, 0);
    switch (op_of(fn, value)) {
    case OP_ADD:
    case OP_PTR_ADD: return select_add(s, value);
    case OP_SUB:
        if (const_equals(fn, x, 0))
            return x86_emit_unary(s, X86_NEG, working_size(type), use(s, operand(fn, value, 1)));
        return emit_arithmetic(s, value);
    case OP_AND: return select_and(s, value);
    case OP_OR:
    case OP_XOR: return emit_arithmetic(s, value);
    case OP_MUL: return select_multiply(s, value);
    case OP_SMULH:
    case OP_UMULH: return select_high_product(s, value);
    case OP_SDIV:
    case OP_UDIV:
    case OP_SREM:
    case OP_UREM: return select_division(s, value);
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR: return select_shift(s, value);
    case OP_FSHL:
    case OP_FSHR: return select_funnel_shift(s, value);
    case OP_SMIN:
    case OP_SMAX:
    case OP_UMIN:
    case OP_UMAX: return select_extreme(s, value);
    case OP_ABS: return select_absolute(s, value);
    case OP_POPCOUNT:
    case OP_CLZ:
    case OP_CTZ: return select_bit_count(s, value);
    case OP_BSWAP:
        if (type == TYPE_I16)
            return x86_emit_immediate(s, X86_ROL_IMM, SIZE_16, use(s, x), 8);
        return x86_emit_unary(s, X86_BSWAP, working_size(type), use(s, x));
    case OP_TRUNC: return x86_emit_immediate(s, X86_AND_IMM, SIZE_32, use(s, x), 1); /* others need no instruction */
    case OP_ZEXT: return x86_use_extended(s, x, false, working_size(type));
    case OP_SEXT: return x86_use_extended(s, x, true, working_size(type));
    default: assert(!"an integer operation that legalization should have removed"); return 0;
    }
}

void x86_select_integer(Selector *s, Value value)
{
    x86_define(s, value, compute_integer(s, value));
}

bool x86_select_update_in_memory(Selector *s, Value store)
{
    const Function *fn = s->fn;
    Value pointer = operand(fn, store, 0), value = operand(fn, store, 1);
    X86Opcode opcode = x86_arithmetic_opcode(op_of(fn, value));
    X86Size size = element_size(type_of(fn, value));
    if (!opcode || !is_absorbable(s, value, op_of(fn, value)) || !is_general(type_of(fn, value)) || size > SIZE_64)
        return false;
    for (uint32_t side = 0; side < (x86_rows[opcode].traits & COMMUTES ? 2U : 1U); side++) {
        Value old = operand(fn, value, side), other = operand(fn, value, !side);
        if (!x86_is_foldable_load(s, old) || operand(fn, old, 0) != pointer)
            continue;
        int64_t immediate;
        if (x86_is_immediate(s, other, &immediate))
            EMIT(s, opcode + X86_FORM_IMM, .size = size, .rm = in_memory(x86_match_address(s, pointer)),
                 .immediate = immediate);
        else
            EMIT(s, opcode + X86_FORM_TO, .size = size, .in = {use(s, other)},
                 .rm = in_memory(x86_match_address(s, pointer)));
        return true;
    }
    return false;
}
