/* Expansion: IR that no instruction matches becomes IR that does.
 *
 * Needs:  scalar IR with address spaces inferred.
 * Keeps:  the control-flow graph, except for atomics that become loops or test their address.
 * Method: visit values by number, so that what an expansion adds is visited too.
 * Cost:   linear. */
#include "backend/amdgpu/backend.h"
#include "backend/gpu/gpu.h"
#include "ir/analysis/known_bits.h"
#include "ir/cfg.h"
#include "ir/match.h"

static Value high_word(Builder *b, Value x)
{
    return build_convert(b, OP_TRUNC, TYPE_I32, build_binary_const(b, OP_LSHR, x, 32));
}

static Value pair_to_double(Builder *b, Opcode op, Value x)
{
    Value high = build_convert(b, op, TYPE_F64, high_word(b, x));
    Value low = build_convert(b, OP_UITOFP, TYPE_F64, build_convert(b, OP_TRUNC, TYPE_I32, x));
    return build_ternary(b, OP_FMA, high, const_float(b->fn, TYPE_F64, 0x1p32), low);
}

/* Bits that a double would round away are folded into the lowest that it keeps, so rounding again is right. */
static Value pair_to_odd_double(Builder *b, Opcode op, Value x)
{
    enum { LOST = 0x7ff, EXACT_HIGH_WORDS = 1 << 21 };
    Value low = build_convert(b, OP_TRUNC, TYPE_I32, x), high = high_word(b, x);
    Value sticky =
        build_binary(b, OP_OR, low, build_binary_const(b, OP_ADD, build_binary_const(b, OP_AND, low, LOST), LOST));
    Value biased = op == OP_SITOFP ? build_binary_const(b, OP_ADD, high, EXACT_HIGH_WORDS / 2) : high;
    low = build_select(b, build_compare_const(b, ICMP_ULT, biased, EXACT_HIGH_WORDS), low,
                       build_binary_const(b, OP_AND, sticky, ~LOST));
    return build_ternary(b, OP_FMA, build_convert(b, op, TYPE_F64, high), const_float(b->fn, TYPE_F64, 0x1p32),
                         build_convert(b, OP_UITOFP, TYPE_F64, low));
}

static Value expand_integer_to_float(Builder *b, Opcode op, Type to, Value x)
{
    const Function *fn = b->fn;
    if (type_of(fn, x) != TYPE_I64)
        return type_bits(to) > 16 ? NO_VALUE : build_convert(b, OP_FPTRUNC, to, build_convert(b, op, TYPE_F32, x));
    if (known_bits(fn, x).zeros >> 32 == UINT32_MAX)
        return build_convert(b, OP_UITOFP, to, build_convert(b, OP_TRUNC, TYPE_I32, x));
    if (op == OP_SITOFP && known_sign_bits(fn, x) > 32)
        return build_convert(b, OP_SITOFP, to, build_convert(b, OP_TRUNC, TYPE_I32, x));
    return to == TYPE_F64 ? pair_to_double(b, op, x) : build_convert(b, OP_FPTRUNC, to, pair_to_odd_double(b, op, x));
}

static Value expand_float_to_integer(Builder *b, Opcode op, Type to, Value x)
{
    if (type_bits(type_of(b->fn, x)) == 16)
        return build_convert(b, op, to, build_convert(b, OP_FPEXT, TYPE_F32, x));
    if (to != TYPE_I64)
        return to == TYPE_I1 ? build_convert(b, OP_TRUNC, to, build_convert(b, op, TYPE_I32, x)) : NO_VALUE;

    Value whole = build_convert(b, OP_FPEXT, TYPE_F64, build_unary(b, OP_FTRUNC, x));
    Value high = build_unary(b, OP_FLOOR, build_binary(b, OP_FMUL, whole, const_float(b->fn, TYPE_F64, 0x1p-32)));
    Value low = build_ternary(b, OP_FMA, high, const_float(b->fn, TYPE_F64, -0x1p32), whole);
    high = build_binary_const(b, OP_SHL, build_convert(b, OP_ZEXT, TYPE_I64, build_convert(b, op, TYPE_I32, high)), 32);
    return build_binary(b, OP_OR, high,
                        build_convert(b, OP_ZEXT, TYPE_I64, build_convert(b, OP_FPTOUI, TYPE_I32, low)));
}

static Value expand_float_resize(Builder *b, Opcode op, Type to, Value x)
{
    Type from = type_of(b->fn, x);
    if (from == TYPE_F64 && to != TYPE_F32)
        return build_convert(b, op, to, build_narrowed_to_odd(b, TYPE_F32, x));
    if (to == TYPE_F64 && from != TYPE_F32)
        return build_convert(b, op, to, build_convert(b, op, TYPE_F32, x));
    return NO_VALUE;
}

static bool needs_promotion(Opcode op, Type type)
{
    bool only_sets_sign = op == OP_FNEG || op == OP_FABS || op == OP_COPYSIGN;
    switch (type) {
    case TYPE_I1: return opcode_has(op, TRAIT_ARITHMETIC) && !opcode_has(op, TRAIT_BITWISE);
    case TYPE_I8:
    case TYPE_I16: return opcode_has(op, TRAIT_BIT_POSITIONS | TRAIT_OVERFLOW_TEST);
    case TYPE_F16: return op == OP_FDIV || op == OP_SQRT || opcode_has(op, TRAIT_TO_WHOLE);
    case TYPE_BF16: return opcode_has(op, TRAIT_ARITHMETIC | TRAIT_COMPARISON) && !only_sets_sign;
    default: return false;
    }
}

static bool needs_expansion(Opcode op, Type type)
{
    bool takes_only_words = opcode_has(op, TRAIT_MIN_MAX) || op == OP_ABS || op == OP_FSHL || op == OP_FSHR;
    return opcode_has(op, TRAIT_OVERFLOW_TEST) || (type == TYPE_I64 && takes_only_words);
}

static Value expand_value(Builder *b, Value value)
{
    const Function *fn = b->fn;
    Opcode op = op_of(fn, value);
    Type type = type_of(fn, value);
    Value x = left_of(fn, value), without_bfloat = build_bfloat_conversion(b, value);

    if (without_bfloat)
        return without_bfloat;
    if (converts_from_integer(op))
        return expand_integer_to_float(b, op, type, x);
    if (converts_to_integer(op))
        return expand_float_to_integer(b, op, type, x);
    if (op == OP_FPTRUNC || op == OP_FPEXT)
        return expand_float_resize(b, op, type, x);
    if (needs_promotion(op, type_of(fn, x)))
        return build_promoted(b, value, TYPE_I32);
    if (opcode_has(op, TRAIT_DIVISION))
        return build_division(b, value);
    return needs_expansion(op, type) ? build_expanded(b, value) : NO_VALUE;
}

static void try_to_expand(Function *fn, Value value, bool is_verbatim)
{
    Builder b = builder_before(fn, value);
    b.is_verbatim = is_verbatim;
    Value replacement = expand_value(&b, value);
    if (replacement)
        replace_value(fn, value, replacement);
}

static AddressSpace space_accessed(const Function *fn, Value access)
{
    return type_space(type_of(fn, left_of(fn, access)));
}

/* Floating-point atomics in hardware fail on fine-grained and remote memory, which a pointer may always name. CDNA 3
 * and RDNA 4 cure that for any scope but the system's, and keep subnormal numbers. */
static bool adds_in_any_memory(const Function *fn, Value atomic)
{
    const AmdProcessor *processor = fn->module->target.processor;
    if (inst_of(fn, atomic)->access.scope == SCOPE_SYSTEM)
        return false;
    if (processor->family == AMD_RDNA4)
        return type_of(fn, atomic) == TYPE_F32;
    return processor->family == AMD_CDNA3;
}

static bool has_atomic_instruction(const Function *fn, Value atomic)
{
    Type type = type_of(fn, atomic);
    AtomicOperation operation = inst_of(fn, atomic)->access.operation;

    if (type_size(type) < 4 || op_of(fn, atomic) == OP_CMPXCHG)
        return type_size(type) >= 4;
    if (!is_float(type) || operation == ATOMIC_XCHG)
        return operation != ATOMIC_NAND;
    if (space_accessed(fn, atomic) != SPACE_SHARED)
        return operation == ATOMIC_FADD && adds_in_any_memory(fn, atomic);
    return type == TYPE_F32 || operation != ATOMIC_FADD || amd_has(fn->module->target.processor, DS_ADD_F64);
}

/* An exchange, unlike a plain write, tells a race checker that the store is atomic. */
static void exchange_instead(Function *fn, Value store)
{
    Builder b = builder_before(fn, store);
    Access access = inst_of(fn, store)->access;
    Value data = right_of(fn, store);

    access.operation = ATOMIC_XCHG;
    build_memory(&b, OP_ATOMIC_RMW, type_of(fn, data), access, VALUES(left_of(fn, store), data));
    remove_value(fn, store);
}

static void add_negative_instead(Function *fn, Value atomic)
{
    Builder b = builder_before(fn, atomic);
    Value negative = build_unary(&b, OP_FNEG, right_of(fn, atomic));
    set_operand(fn, atomic, 1, negative);
    inst_of(fn, atomic)->access.operation = ATOMIC_FADD;
}

static void expand_atomics(Function *fn)
{
    for (Value value = 1; value < fn->value_count; value++) {
        if (op_of(fn, value) == OP_STORE && block_of(fn, value) && inst_of(fn, value)->access.ordering &&
            (space_accessed(fn, value) == SPACE_SHARED || space_accessed(fn, value) == SPACE_GENERIC))
            exchange_instead(fn, value);
    }
    for (Value value = 1; value < fn->value_count; value++) {
        if (!is_atomic_update(fn, value) || !block_of(fn, value))
            continue;
        if (op_of(fn, value) == OP_ATOMIC_RMW && inst_of(fn, value)->access.operation == ATOMIC_FSUB)
            add_negative_instead(fn, value);
        if (!has_atomic_instruction(fn, value))
            expand_atomic(fn, value);
    }
}

bool expand_for_speed(Function *fn)
{
    uint32_t count = fn->value_count;
    expand_allocations(fn);
    expand_atomics(fn);
    for (Value value = 1; value < fn->value_count; value++) {
        if (opcode_has(op_of(fn, value), TRAIT_DIVISION) && block_of(fn, value))
            try_to_expand(fn, value, false);
    }
    return fn->value_count != count;
}

void expand_for_selection(Function *fn)
{
    for (Value value = 1; value < fn->value_count; value++) {
        if (opcode_has(op_of(fn, value), TRAIT_LANEWISE) && block_of(fn, value))
            try_to_expand(fn, value, true);
    }
    make_operands_uniform(fn);
}
